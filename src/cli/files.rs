//! The file system, as a session sees it.

use super::lines::read_text;
use crate::diagnostic::Cancel;
use crate::session::{Clock, Host};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::time::{Duration, Instant};
use wait_timeout::ChildExt;

/// The most bytes of a file that is read whole.
const FILE_LIMIT: usize = 256 << 20;

pub struct Files;

impl Host for Files {
    fn clock(&self) -> Option<Clock> {
        static START: LazyLock<Instant> = LazyLock::new(Instant::now);
        Some(|| START.elapsed())
    }

    fn read(&self, path: &str, beside: Option<&str>) -> io::Result<(String, String)> {
        let neighbour = beside
            .and_then(|file| Some(Path::new(file).parent()?.join(path)))
            .filter(|neighbour| neighbour.exists());
        let path = neighbour.unwrap_or_else(|| with_home(path));
        Ok((read_text(File::open(&path)?, FILE_LIMIT)?, identity(&path)))
    }

    fn write(&self, path: &str, contents: &str, may_replace: bool) -> io::Result<()> {
        write_whole(&with_home(path), contents.as_bytes(), may_replace)
    }

    fn run_python(&self, program: &str, argument: &str, cancel: &Cancel) -> io::Result<String> {
        let folder = tempfile::tempdir()?;
        let [script, answer, complaints] =
            ["stand_in.py", "answer", "complaints"].map(|name| folder.path().join(name));
        fs::write(&script, program)?;
        let mut python = Command::new("python3");
        // `-B` keeps compiled modules out of the user's checkout.
        python.arg("-B").arg(&script).arg(argument).arg(&answer);
        python
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(File::create(&complaints)?);
        let mut child = super::child::spawn(&mut python).map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => {
                io::Error::other("python3 is not installed, or not on the PATH")
            }
            _ => io::Error::other(format!("python3 does not start: {error}")),
        })?;
        let status = loop {
            let status = child.wait_timeout(Duration::from_millis(50))?;
            if cancel.is_set() {
                child.kill().and_then(|()| child.wait())?;
                return Err(io::Error::other("interrupted"));
            }
            if let Some(status) = status {
                break status;
            }
        };
        File::open(&answer)
            .and_then(|file| read_text(file, FILE_LIMIT))
            .map_err(|_| {
                let said = File::open(&complaints)
                    .and_then(|file| read_text(file, FILE_LIMIT))
                    .unwrap_or_default();
                let last = said
                    .lines()
                    .last()
                    .map(|line| format!(": {line}"))
                    .unwrap_or_default();
                io::Error::other(format!("python3 ended without an answer ({status}){last}"))
            })
    }
}

/// A name that is the same for every path to a file.
pub fn identity(path: &Path) -> String {
    fs::canonicalize(path)
        .unwrap_or_else(|_| path.to_owned())
        .to_string_lossy()
        .into_owned()
}

/// No shell has expanded a `~` that was typed at the prompt.
fn with_home(path: &str) -> PathBuf {
    path.strip_prefix("~/")
        .and_then(|rest| Some(dirs::home_dir()?.join(rest)))
        .unwrap_or_else(|| path.into())
}

/// Writes a new file beside `path` and renames it, so that a failure leaves what was there.
pub fn write_whole(path: &Path, contents: &[u8], may_replace: bool) -> io::Result<()> {
    // Renaming onto a link would replace the link, and onto a device the device.
    let path = &fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let earlier = fs::metadata(path).ok();
    if earlier.as_ref().is_some_and(|earlier| !earlier.is_file()) {
        return Err(io::Error::other("it is not a plain file"));
    }
    let folder = path
        .parent()
        .filter(|folder| !folder.as_os_str().is_empty())
        .unwrap_or(Path::new("."));
    let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    if let Some(earlier) = earlier {
        file.as_file().set_permissions(earlier.permissions())?;
    }
    file.as_file_mut().write_all(contents)?;
    file.as_file().sync_all()?;
    if may_replace {
        file.persist(path)
    } else {
        file.persist_noclobber(path)
    }
    .map(drop)
    .map_err(|failure| failure.error)
}

/// Renames a damaged file, so that it is neither used nor lost, and returns its new path.
pub fn set_aside(path: &Path) -> io::Result<PathBuf> {
    let mut names = (1..).map(|number| path.with_extension(format!("damaged-{number}")));
    let free = names.find(|name| !name.exists()).unwrap_or_default();
    fs::rename(path, &free).map(|()| free)
}
