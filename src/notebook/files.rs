//! The files that a session on the page can read: those that the user has opened.
//!
//! What a statement writes is not kept. It becomes a download in that statement's answer.

use crate::diagnostic::Cancel;
use crate::program::bril::Notation;
use crate::session::{Clock, Host};
use crate::teach::{Lesson, Progress, Unusable};
use serde_json::{Value, json};
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io;

/// The text of each file, by its name.
pub type Texts = BTreeMap<String, String>;

// An exercise makes a host of its own from a plain function, so a host cannot carry these.
thread_local! {
    static OPEN: RefCell<Texts> = const { RefCell::new(Texts::new()) };
    static WRITTEN: RefCell<Vec<(String, String)>> = const { RefCell::new(Vec::new()) };
}

pub fn open(files: &Texts) {
    OPEN.set(files.clone());
}

/// The name and text of each file that has been written since this was last asked.
pub fn take_written() -> Vec<(String, String)> {
    WRITTEN.take()
}

pub struct OpenFiles;

fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

impl Host for OpenFiles {
    fn read(&self, path: &str, _: Option<&str>) -> io::Result<(String, String)> {
        let name = file_name(path);
        if name.ends_with(".py") {
            return Err(no_python());
        }
        match OPEN.with_borrow(|files| files.get(name).cloned()) {
            Some(text) => Ok((text, name.to_owned())),
            None => Err(io::Error::other(
                "a page can read only the files that you give it with Open",
            )),
        }
    }

    fn write(&self, path: &str, contents: &str, _: bool) -> io::Result<()> {
        WRITTEN
            .with_borrow_mut(|files| files.push((file_name(path).to_owned(), contents.to_owned())));
        Ok(())
    }

    fn run_python(&self, _: &str, _: &str, _: &Cancel) -> io::Result<String> {
        Err(no_python())
    }

    fn clock(&self) -> Option<Clock> {
        None
    }
}

fn no_python() -> io::Error {
    io::Error::other(
        "Mesa's file is a Python program, which a browser cannot run; the pleat command can, and single tuples work here",
    )
}

/// What a file is: a lesson, progress, a script with its dialect, or something for a script to load.
pub fn classify(name: &str, text: &str) -> Value {
    let (_, ending) = name.rsplit_once('.').unwrap_or_default();
    let ending = ending.to_lowercase();
    let has_exercises =
        || Lesson::read(text).is_ok_and(|lesson| lesson.exercises().next().is_some());
    let loading =
        |command: &str| json!({"kind": "loaded", "statement": format!("{command} {name}")});
    match ending.as_str() {
        "lesson" | "exercises" => json!({"kind": "lesson"}),
        "json" if matches!(Progress::read(text), Ok(_) | Err(Unusable::Newer(_))) => {
            json!({"kind": "progress"})
        }
        "rules" | "py" => loading(":load"),
        "costs" => loading(":cost"),
        "c" | "h" => json!({"kind": "script", "dialect": "c"}),
        _ if Notation::of_file(name, text).is_some() => {
            json!({"kind": "loaded", "statement": format!(":load {name}\n:opt")})
        }
        _ if has_exercises() => json!({"kind": "lesson"}),
        _ => json!({"kind": "script"}),
    }
}
