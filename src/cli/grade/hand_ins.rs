//! Reads the files that students have handed in. Nothing about them can be trusted.

use crate::cli::files;
use crate::cli::lines::read_text;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

/// In bytes.
const SIZE_LIMIT: usize = 1 << 20;

pub struct HandIn {
    /// The file's path stands for the student's name.
    pub student: String,
    pub text: io::Result<String>,
}

impl HandIn {
    fn new(path: &Path, text: io::Result<String>) -> HandIn {
        HandIn {
            student: path.to_string_lossy().into_owned(),
            text,
        }
    }
}

/// The file at `path`, or each in that folder. `exercises` is the identity of the file of exercises.
pub fn at(path: &Path, exercises: &str) -> Vec<HandIn> {
    let hand_in = |path: &Path| HandIn::new(path, read_answers(path));
    if !path.is_dir() {
        return vec![hand_in(path)];
    }
    match files_in(path, exercises) {
        Ok(paths) => paths.iter().map(|path| hand_in(path)).collect(),
        Err(error) => vec![HandIn::new(path, Err(error))],
    }
}

/// The paths in `folder`, in order, but for hidden files and the exercises.
fn files_in(folder: &Path, exercises: &str) -> io::Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let path = entry.path();
        let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        // A link to the exercises stays in, to be refused as the link that it is.
        let is_exercises = !path.is_symlink() && files::identity(&path) == exercises;
        if !is_hidden && !is_exercises {
            paths.push(path);
        }
    }
    if paths.is_empty() {
        return Err(io::Error::other("the folder holds no answers"));
    }
    paths.sort();
    Ok(paths)
}

/// What a student hands in could be a link to someone else's file, or a pipe that never ends.
fn read_answers(path: &Path) -> io::Result<String> {
    let kind = fs::symlink_metadata(path)?.file_type();
    if !kind.is_file() {
        let what = if kind.is_symlink() {
            "a link"
        } else if kind.is_dir() {
            "a folder"
        } else {
            "no plain file"
        };
        let fault = format!("it is {what}, and answers are read from plain files only");
        return Err(io::Error::other(fault));
    }

    let text = read_text(File::open(path)?, SIZE_LIMIT)?;
    let is_document = text.starts_with("%PDF") || text.starts_with(r"{\rtf");
    if is_document || text.contains('\0') {
        return Err(io::Error::other("it is not plain text"));
    }
    Ok(text)
}
