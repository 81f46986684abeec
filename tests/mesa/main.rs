//! Mesa's notation and rule files, through the `pleat` command.

mod checking;
mod exporting;
mod loading;
mod pasting;
mod rewriting;

use serde_json::Value;
use std::fs;
use std::process::{Command, Output};
use tempfile::TempDir;

const EXAMPLE: &str = "examples/mesa/algebraic.py";

fn command(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_pleat"));
    command.args(arguments);
    command
}

fn pleat(arguments: &[&str]) -> Output {
    command(arguments).output().unwrap()
}

fn status(arguments: &[&str]) -> Option<i32> {
    pleat(arguments).status.code()
}

/// What the command prints with `--json`.
fn objects(arguments: &[&str]) -> Vec<Value> {
    let output = command(arguments).arg("--json").output().unwrap();
    let printed = String::from_utf8(output.stdout).unwrap();
    let lines = printed.lines();
    lines
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

fn last_object(arguments: &[&str]) -> Value {
    objects(arguments).pop().unwrap()
}

/// The last answer of a script that starts with no rules.
fn last_answer(script: &str) -> Value {
    last_object(&["--no-builtin-rules", "-e", script])
}

/// One field of each step of an answer.
fn step_fields<'a>(answer: &'a Value, field: &str) -> Vec<&'a str> {
    let steps = answer["steps"].as_array().unwrap();
    steps
        .iter()
        .map(|step| step[field].as_str().unwrap())
        .collect()
}

/// Asserts that `words` stand somewhere in a JSON value.
#[track_caller]
fn assert_mentions(value: &Value, words: &str) {
    assert!(value.to_string().contains(words), "no `{words}` in {value}");
}

/// Whether a test that executes a rule file has to be skipped.
fn lacks_python() -> bool {
    let is_missing = Command::new("python3").arg("--version").output().is_err();
    if is_missing {
        eprintln!("skipped: python3 is not installed");
    }
    is_missing
}

/// The number of the first line of [`EXAMPLE`] that has this text.
fn example_line(text: &str) -> usize {
    let example = fs::read_to_string(EXAMPLE).unwrap();
    let index = example.lines().position(|line| line.contains(text));
    index.expect(text) + 1
}

/// A file in a temporary folder of its own.
struct RuleFile {
    folder: TempDir,
    path: String,
}

impl RuleFile {
    fn new(name: &str, text: &str) -> RuleFile {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join(name).to_str().unwrap().to_owned();
        fs::write(&path, text).unwrap();
        RuleFile { folder, path }
    }
}
