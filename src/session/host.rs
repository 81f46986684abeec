//! What a session needs from outside itself.

use crate::diagnostic::Cancel;
use std::io;

pub trait Host {
    /// The text of a file, and a name that is the same for every path to it. `beside` is the file that asks, if any.
    fn read(&self, path: &str, beside: Option<&str>) -> io::Result<(String, String)>;

    /// Writes a whole file or nothing, and fails with `AlreadyExists` unless it may replace one.
    fn write(&self, path: &str, contents: &str, may_replace: bool) -> io::Result<()>;

    /// Runs a Python program on two arguments, `argument` and the path of a new file, and gives what it wrote there.
    fn run_python(&self, program: &str, argument: &str, cancel: &Cancel) -> io::Result<String>;
}

/// A host that keeps a session away from all files.
#[derive(Clone, Copy, Debug)]
pub struct NoFiles;

impl Host for NoFiles {
    fn read(&self, _: &str, _: Option<&str>) -> io::Result<(String, String)> {
        Err(io::Error::other("this session has no access to files"))
    }

    fn write(&self, path: &str, _: &str, _: bool) -> io::Result<()> {
        self.read(path, None).map(drop)
    }

    fn run_python(&self, _: &str, argument: &str, _: &Cancel) -> io::Result<String> {
        self.read(argument, None).map(|(text, _)| text)
    }
}
