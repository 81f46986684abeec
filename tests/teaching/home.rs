//! A folder that stands for a user's home, and runs of `pleat` in it.

use serde_json::Value;
use std::fs::{self, File};
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

pub struct Home(tempfile::TempDir);

#[derive(Debug, PartialEq)]
pub struct Run {
    pub status: i32,
    pub out: String,
    pub errors: String,
}

pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

impl Home {
    pub fn new() -> Home {
        Home(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Home {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_pleat"));
        command
            .args(arguments)
            .current_dir(self.path(""))
            .env_remove("COLUMNS");
        command
            .env("HOME", self.path(""))
            .env("XDG_DATA_HOME", self.path("data"));
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Run {
        self.run_with(arguments, "")
    }

    pub fn run_with(&self, arguments: &[&str], input: &str) -> Run {
        let mut file: File = tempfile::tempfile().unwrap();
        file.write_all(input.as_bytes())
            .and_then(|()| file.rewind())
            .unwrap();
        let done = self.command(arguments).stdin(file).output().unwrap();
        let [out, errors] =
            [done.stdout, done.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        let run = Run {
            status: done.status.code().unwrap(),
            out,
            errors,
        };
        assert!(run.status <= 2, "{run:?}");
        run
    }
}

impl Run {
    /// The JSON objects of one kind.
    pub fn objects(&self, kind: &str) -> Vec<Value> {
        let all = self
            .out
            .lines()
            .map(|line| serde_json::from_str::<Value>(line).unwrap());
        all.filter(|object| object["kind"] == kind).collect()
    }

    /// One text field of each of those.
    pub fn fields(&self, kind: &str, name: &str) -> Vec<String> {
        self.objects(kind)
            .iter()
            .map(|object| object[name].as_str().unwrap_or_default().to_owned())
            .collect()
    }
}

/// Asserts that `text` has `part`, wherever its lines were wrapped.
#[track_caller]
pub fn assert_says(text: &str, part: &str) {
    let unwrapped = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(
        unwrapped(text).contains(&unwrapped(part)),
        "`{part}` is not in:\n{text}"
    );
}
