//! The file system, as a session sees it, and the ways of writing that cannot lose a user's file.

use super::child;
use super::crew::AllCores;
use super::lines::read_text;
use crate::diagnostic::Cancel;
use crate::search::Crew;
use crate::session::{Clock, Host};
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::time::Instant;

/// The most bytes of a file that is read whole.
const FILE_LIMIT: usize = 256 << 20;

pub struct Files;

impl Host for Files {
    fn clock(&self) -> Option<Clock> {
        static START: LazyLock<Instant> = LazyLock::new(Instant::now);
        Some(|| START.elapsed())
    }

    fn crew(&self) -> Box<dyn Crew> {
        Box::new(AllCores::new())
    }

    fn read(&self, path: &str, beside: Option<&str>) -> io::Result<(String, String)> {
        let folder = beside.and_then(|file| Path::new(file).parent());
        let path = match folder.map(|folder| folder.join(path)) {
            Some(neighbour) if neighbour.exists() => neighbour,
            _ => with_home(path),
        };
        Ok((read_whole(&path)?, identity(&path)))
    }

    fn write(&self, path: &str, contents: &str, may_replace: bool) -> io::Result<()> {
        write_whole(&with_home(path), contents.as_bytes(), may_replace)
    }

    /// The program answers in a file, since what it runs may print anything.
    fn run_python(&self, program: &str, argument: &str, cancel: &Cancel) -> io::Result<String> {
        let folder = tempfile::tempdir()?;
        let script = folder.path().join("stand_in.py");
        let answer = folder.path().join("answer");
        let complaints = folder.path().join("complaints");
        fs::write(&script, program)?;

        let mut command = Command::new("python3");
        // `-B` keeps compiled modules out of the user's checkout.
        command.arg("-B").arg(&script).arg(argument).arg(&answer);
        command.stdin(Stdio::null()).stdout(Stdio::null());
        command.stderr(File::create(&complaints)?);
        let python = child::spawn(&mut command).map_err(python_does_not_start)?;

        // Ctrl-C reaches Python too, which may end before the wait has noticed.
        let status = match child::wait_unless(python, || Ok(cancel.is_set()))? {
            Some(status) if !cancel.is_set() => status,
            _ => return Err(io::Error::other("interrupted")),
        };
        read_whole(&answer).map_err(|_| {
            let mut fault = format!("python3 ended without an answer ({status})");
            if let Some(last) = read_whole(&complaints).unwrap_or_default().lines().last() {
                fault += &format!(": {last}");
            }
            io::Error::other(fault)
        })
    }
}

fn python_does_not_start(error: io::Error) -> io::Error {
    match error.kind() {
        ErrorKind::NotFound => io::Error::other("python3 is not installed, or not on the PATH"),
        _ => io::Error::other(format!("python3 does not start: {error}")),
    }
}

fn read_whole(path: &Path) -> io::Result<String> {
    read_text(File::open(path)?, FILE_LIMIT)
}

/// A name that is the same for every path to a file.
pub fn identity(path: &Path) -> String {
    resolved(path).to_string_lossy().into_owned()
}

/// `path` with its links followed, or as it is if nothing is there.
fn resolved(path: &Path) -> PathBuf {
    fs::canonicalize(path).unwrap_or_else(|_| path.to_owned())
}

/// No shell has expanded a `~` that was typed at the prompt.
fn with_home(path: &str) -> PathBuf {
    if let Some(rest) = path.strip_prefix("~/")
        && let Some(home) = dirs::home_dir()
    {
        return home.join(rest);
    }
    path.into()
}

/// Where pleat keeps the file `name` for this user, if they have a home.
pub fn data_file(name: &str) -> Option<PathBuf> {
    Some(dirs::data_dir()?.join("pleat").join(name))
}

/// Opens a file without changing it. It is made, and its folder too, if it is not there.
pub fn open_or_create(path: &Path) -> io::Result<File> {
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder)?;
    }
    File::options().append(true).create(true).open(path)
}

/// Writes a new file beside `path` and renames it, so that a failure leaves what was there.
pub fn write_whole(path: &Path, contents: &[u8], may_replace: bool) -> io::Result<()> {
    // Renaming onto a link would replace the link, and onto a device the device.
    let path = resolved(path);
    let earlier = fs::metadata(&path).ok();
    if earlier.as_ref().is_some_and(|earlier| !earlier.is_file()) {
        return Err(io::Error::other("it is not a plain file"));
    }

    let folder = match path.parent() {
        Some(folder) if !folder.as_os_str().is_empty() => folder,
        _ => Path::new("."),
    };
    let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    if let Some(earlier) = earlier {
        file.as_file().set_permissions(earlier.permissions())?;
    }
    file.as_file_mut().write_all(contents)?;
    file.as_file().sync_all()?;

    if may_replace {
        file.persist(path)?;
    } else {
        file.persist_noclobber(path)?;
    }
    Ok(())
}

/// Renames a damaged file, so that it is neither used nor lost, and returns its new path.
pub fn set_aside(path: &Path) -> io::Result<PathBuf> {
    let numbered = |number: usize| path.with_extension(format!("damaged-{number}"));
    let mut number = 1;
    while numbered(number).exists() {
        number += 1;
    }
    fs::rename(path, numbered(number))?;
    Ok(numbered(number))
}
