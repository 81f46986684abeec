//! Keeps progress in the data folder. A file that cannot be understood is never written over.

use crate::cli::files::{set_aside, write_whole};
use crate::cli::lines::read_text;
use crate::cli::output::Output;
use crate::diagnostic::{Diagnostic, Span};
use crate::render::diagnostics::Severity;
use crate::teach::{Progress, Unusable};
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

const SIZE_LIMIT: usize = 16 << 20;

pub struct ProgressFile {
    /// `None` where progress cannot be kept.
    path: Option<PathBuf>,
    progress: Progress,
}

impl ProgressFile {
    /// Progress that starts from nothing and ends with the process.
    pub fn unkept() -> ProgressFile {
        ProgressFile {
            path: None,
            progress: Progress::default(),
        }
    }

    pub fn open(output: &mut Output) -> ProgressFile {
        let mut file = ProgressFile::unkept();
        match dirs::data_dir().map(|folder| folder.join("pleat").join("progress.json")) {
            None => warn(
                output,
                "progress is not kept: there is no home folder".to_owned(),
            ),
            Some(path) => match read(&path, output) {
                Ok(progress) => {
                    file = ProgressFile {
                        path: Some(path),
                        progress: progress.unwrap_or_default(),
                    }
                }
                Err(error) => warn(
                    output,
                    format!(
                        "progress is not kept: cannot use {}: {error}",
                        path.display()
                    ),
                ),
            },
        }
        file
    }

    pub fn get(&self) -> &Progress {
        &self.progress
    }

    /// Makes `change` to what the file holds now, so that two lessons at once keep each other's progress.
    pub fn update(&mut self, output: &mut Output, change: impl Fn(&mut Progress)) {
        change(&mut self.progress);
        let Some(path) = self.path.clone() else {
            return;
        };
        let mut save = || {
            path.parent().map_or(Ok(()), fs::create_dir_all)?;
            // The file itself is replaced at each write, so it cannot hold the lock.
            let lock = File::options()
                .append(true)
                .create(true)
                .open(path.with_extension("lock"))?;
            lock.lock().or_else(|error| {
                if error.kind() == ErrorKind::Unsupported {
                    Ok(())
                } else {
                    Err(error)
                }
            })?;
            if let Some(mut stored) = read(&path, output)? {
                change(&mut stored);
                self.progress = stored;
            }
            write_whole(&path, self.progress.text()?.as_bytes(), true)
        };
        if let Err(error) = save() {
            self.path = None;
            warn(
                output,
                format!(
                    "progress is not kept from here on: cannot write {}: {error}",
                    path.display()
                ),
            );
        }
    }
}

/// The stored progress, or `None` if there is none or it was damaged and has been set aside.
fn read(path: &Path, output: &mut Output) -> io::Result<Option<Progress>> {
    let text = match File::open(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        opened => read_text(opened?, SIZE_LIMIT)?,
    };
    match Progress::read(&text) {
        Ok(progress) => Ok(Some(progress)),
        Err(Unusable::Newer(version)) => Err(io::Error::other(format!(
            "a later release of pleat wrote it, in version {version}; it is left as it is"
        ))),
        Err(Unusable::Damaged(reason)) => {
            let kept = set_aside(path)?;
            warn(
                output,
                format!(
                    "the progress file was damaged ({reason}), and is set aside as {}",
                    kept.display()
                ),
            );
            Ok(None)
        }
    }
}

fn warn(output: &mut Output, message: String) {
    output.complain(
        &Diagnostic::new(Span::default(), message),
        Severity::Warning,
        None,
    );
}
