//! Runs the `pleat` command as its users do.

mod abbreviating;
mod algebra;
mod bril;
mod c_dialect;
mod checking;
mod emitting;
mod explaining;
mod faults;
mod fuzz;
mod layers;
mod limits;
mod manual;
mod mechanisms;
mod notes;
mod passes;
mod pasting;
mod programs;
#[cfg(unix)]
mod prompt;
mod python_dialect;
mod saving;
mod scripts;
mod searching;
mod values;

use serde_json::Value;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

struct Finished {
    stdout: String,
    stderr: String,
    status: i32,
}

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn pleat(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_pleat"));
    command
        .args(arguments)
        .current_dir(root())
        .env("COLUMNS", "100")
        .env_remove("NO_COLOR");
    command
}

fn finish(command: &mut Command, input: impl AsRef<[u8]>) -> Finished {
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let input = input.as_ref().to_vec();
    let writer = std::thread::spawn(move || stdin.write_all(&input));
    let output = child.wait_with_output().unwrap();
    // A script may rightly stop reading early.
    let _ = writer.join().unwrap();
    let text = |bytes: Vec<u8>| String::from_utf8(bytes).unwrap();
    Finished {
        status: output.status.code().expect("no signal ends pleat"),
        stdout: text(output.stdout),
        stderr: text(output.stderr),
    }
}

fn run(arguments: &[&str], input: impl AsRef<[u8]>) -> Finished {
    finish(&mut pleat(arguments), input)
}

/// Both streams as one, as a terminal shows them.
fn transcript(arguments: &[&str], input: &str) -> String {
    let (mut reader, writer) = std::io::pipe().unwrap();
    let mut child = pleat(arguments)
        .stdin(Stdio::piped())
        .stdout(writer.try_clone().unwrap())
        .stderr(writer)
        .spawn()
        .unwrap();
    child
        .stdin
        .take()
        .unwrap()
        .write_all(input.as_bytes())
        .unwrap();
    let text = std::io::read_to_string(&mut reader).unwrap();
    child.wait().unwrap();
    text
}

impl Finished {
    fn objects(&self) -> Vec<Value> {
        self.stdout
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }
}

/// The last JSON object that a script prints.
fn answer(script: &str) -> Value {
    run(&["--json"], script).objects().pop().unwrap()
}

fn files_in(folder: &Path, extension: &str) -> Vec<std::path::PathBuf> {
    let paths = std::fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let mut found: Vec<_> = paths
        .flat_map(|path| {
            if path.is_dir() {
                files_in(&path, extension)
            } else {
                vec![path]
            }
        })
        .collect();
    found.retain(|path| path.extension().is_some_and(|own| own == extension));
    found.sort();
    found
}

/// Writes a file into `folder`, and returns its path.
fn write(folder: &tempfile::TempDir, name: &str, contents: impl AsRef<[u8]>) -> String {
    let path = folder.path().join(name);
    std::fs::write(&path, contents).unwrap();
    path.to_str().unwrap().to_owned()
}

/// The seeds of a property that gets `default` cases in an ordinary run.
fn seeds(default: u64) -> std::ops::Range<u64> {
    let setting = |name: &str| {
        std::env::var(name)
            .ok()
            .map(|text| text.parse::<u64>().unwrap())
    };
    let first = setting("PLEAT_FUZZ_SEED").unwrap_or(0);
    first..first + setting("PLEAT_FUZZ_CASES").unwrap_or(default)
}

/// The first of these programs that is installed.
fn installed(names: &[&'static str]) -> Option<&'static str> {
    let found = names
        .iter()
        .copied()
        .find(|name| Command::new(name).arg("--version").output().is_ok());
    if found.is_none() {
        assert!(
            std::env::var_os("PLEAT_REQUIRE_TOOLS").is_none(),
            "none of {names:?} is installed"
        );
        eprintln!("skipped: none of {names:?} is installed");
    }
    found
}
