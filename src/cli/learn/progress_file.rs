//! Keeps progress in the data folder. A file that cannot be understood is never written over.

use crate::cli::files::{data_file, open_or_create, set_aside, write_whole};
use crate::cli::lines::read_text;
use crate::cli::output::Output;
use crate::teach::{Progress, Unusable};
use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

/// In bytes.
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

    /// The user's progress. If it cannot be kept, that is a warning, and the lesson goes on.
    pub fn open(output: &mut Output) -> ProgressFile {
        let Some(path) = data_file("progress.json") else {
            output.warn("progress is not kept: there is no home folder");
            return ProgressFile::unkept();
        };
        match read(&path, output) {
            Ok(progress) => ProgressFile {
                path: Some(path),
                progress: progress.unwrap_or_default(),
            },
            Err(error) => {
                let path = path.display();
                output.warn(format!("progress is not kept: cannot use {path}: {error}"));
                ProgressFile::unkept()
            }
        }
    }

    pub fn get(&self) -> &Progress {
        &self.progress
    }

    /// Makes `change`, and stores it.
    pub fn update(&mut self, output: &mut Output, change: impl Fn(&mut Progress)) {
        change(&mut self.progress);
        let Some(path) = self.path.clone() else {
            return;
        };
        if let Err(error) = self.store(&path, output, change) {
            self.path = None;
            let path = path.display();
            output.warn(format!(
                "progress is not kept from here on: cannot write {path}: {error}"
            ));
        }
    }

    /// Makes `change` to what the file holds now, so that two lessons at once keep each other's progress.
    fn store(
        &mut self,
        path: &Path,
        output: &mut Output,
        change: impl Fn(&mut Progress),
    ) -> io::Result<()> {
        // The file itself is replaced at each write, so it cannot hold the lock.
        let lock = open_or_create(&path.with_extension("lock"))?;
        if let Err(error) = lock.lock()
            && error.kind() != ErrorKind::Unsupported
        {
            return Err(error);
        }
        if let Some(mut stored) = read(path, output)? {
            change(&mut stored);
            self.progress = stored;
        }
        let may_replace = true;
        write_whole(path, self.progress.text()?.as_bytes(), may_replace)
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
            let kept = kept.display();
            output.warn(format!(
                "the progress file was damaged ({reason}), and is set aside as {kept}"
            ));
            Ok(None)
        }
    }
}
