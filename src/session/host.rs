//! What a session needs from outside itself: files, Python, threads and the time.

use crate::diagnostic::Cancel;
use crate::search::{Alone, Crew};
use std::io;
use std::time::Duration;

/// Tells the time since some fixed moment.
pub type Clock = fn() -> Duration;

pub trait Host {
    /// The text of a file, and a name that is the same for every path to it. `beside` is the file that asks, if any.
    fn read(&self, path: &str, beside: Option<&str>) -> io::Result<(String, String)>;

    /// Writes a whole file or nothing, and fails with `AlreadyExists` unless it may replace one.
    fn write(&self, path: &str, contents: &str, may_replace: bool) -> io::Result<()>;

    /// Runs a Python program on two arguments, `argument` and the path of a new file, and gives what it wrote there.
    fn run_python(&self, program: &str, argument: &str, cancel: &Cancel) -> io::Result<String>;

    /// The clock that a timeout is measured on. Without one, only its budget of work ends a proof.
    fn clock(&self) -> Option<Clock>;

    /// Those who do the work of one search.
    fn crew(&self) -> Box<dyn Crew> {
        Box::new(Alone)
    }
}

/// A host that keeps a session away from all files, and from the time.
#[derive(Clone, Copy, Debug)]
pub struct NoFiles;

fn no_access<T>() -> io::Result<T> {
    Err(io::Error::other("this session has no access to files"))
}

impl Host for NoFiles {
    fn read(&self, _: &str, _: Option<&str>) -> io::Result<(String, String)> {
        no_access()
    }

    fn write(&self, _: &str, _: &str, _: bool) -> io::Result<()> {
        no_access()
    }

    fn run_python(&self, _: &str, _: &str, _: &Cancel) -> io::Result<String> {
        no_access()
    }

    fn clock(&self) -> Option<Clock> {
        None
    }
}
