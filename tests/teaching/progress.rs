//! The file that keeps a student's progress.

use crate::home::{Home, assert_says};
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

const FILE: &str = "data/pleat/progress.json";

fn stored(home: &Home) -> Value {
    serde_json::from_str(&home.read(FILE)).unwrap()
}

#[test]
fn a_lesson_goes_on_after_the_last_exercise_with_its_declarations() {
    let home = Home::new();
    home.run_with(&["learn", "types"], "i16\n:quit\n");
    let run = home.run(&["learn", "--json"]);
    assert_eq!(run.fields("exercise", "exercise")[0], "through-complex");
    assert_eq!(run.fields("type", "type"), ["f32", "f64"]);
    let again = home.run(&["learn", "--json", "types", "--restart"]);
    assert_eq!(again.fields("exercise", "exercise")[0], "mixed-signs");
    let standing = json!({"solved": ["mixed-signs"], "after": "mixed-signs", "finished": false});
    assert_eq!(
        stored(&home),
        json!({"version": 1, "last": "types", "lessons": {"types": standing}})
    );
}

/// Every later release has to pass this with the text as it stands.
#[test]
fn version_1_opens_and_what_is_unknown_in_it_is_kept() {
    let home = Home::new();
    let text = r#"{"version": 1, "last": "folding", "theme": "dark", "lessons": {
        "folding": {"solved": ["first-step", "dropped"], "after": "dropped", "finished": false, "stars": 2},
        "retired": {"solved": ["a"], "finished": true}}}"#;
    let run = home.write(FILE, text).run_with(&["learn"], "fold\n");
    assert_says(&run.out, "1 of 4 solved");
    let after = stored(&home);
    assert_eq!(
        [&after["theme"], &after["lessons"]["folding"]["stars"]],
        [&json!("dark"), &json!(2)]
    );
    assert_eq!(
        [
            &after["lessons"]["retired"]["solved"][0],
            &after["lessons"]["folding"]["after"]
        ],
        ["a", "first-step"]
    );
}

#[test]
fn a_damaged_file_is_set_aside_and_reported() {
    let home = Home::new();
    let damages: [&[u8]; 5] = [
        b"{\"version\": 1, \"less",
        b"",
        b"\xff\x00\x01",
        b"[]",
        br#"{"version": 1, "lessons": 3}"#,
    ];
    for (damaged, number) in damages.iter().zip(1..) {
        let run = home
            .write(FILE, damaged)
            .run_with(&["learn", "1"], "fold\n");
        assert_says(&run.errors, &format!("progress.damaged-{number}"));
        assert_eq!(
            std::fs::read(home.path(&format!("data/pleat/progress.damaged-{number}"))).unwrap(),
            *damaged
        );
        assert_eq!(
            stored(&home)["lessons"]["folding"]["solved"],
            json!(["first-step"])
        );
    }
}

#[test]
fn a_later_version_is_left_alone() {
    let home = Home::new();
    let text = r#"{"version": 2, "course": []}"#;
    let run = home.write(FILE, text).run_with(&["learn", "1"], "fold\n");
    assert_says(&run.errors, "a later release");
    assert_says(&run.out, "Right:");
    assert_eq!(home.read(FILE), text);
}

#[test]
fn a_lesson_runs_where_progress_cannot_be_kept() {
    let run = Home::new()
        .write("data", "a file in place of the folder")
        .run_with(&["learn", "1"], "fold\nx + x\n");
    assert_eq!(
        (
            run.errors.matches("progress is not kept").count(),
            run.out.matches("Right:").count()
        ),
        (1, 2)
    );
}

#[test]
fn a_write_that_fails_halfway_leaves_the_old_file() {
    let home = Home::new();
    home.run_with(&["learn", "1"], "fold\n");
    let before = home.read(FILE);
    // With no room for a byte, the shell's children get an error from each write to a file.
    let script = "trap '' XFSZ; ulimit -f 0; echo 'x + x' | \"$0\" learn 1";
    let mut shell = std::process::Command::new("sh");
    shell
        .args(["-c", script, env!("CARGO_BIN_EXE_pleat")])
        .env("XDG_DATA_HOME", home.path("data"));
    assert_says(
        &String::from_utf8_lossy(&shell.output().unwrap().stderr),
        "progress is not kept from here on",
    );
    assert_eq!(home.read(FILE), before);
}

#[test]
fn two_lessons_at_once_keep_each_others_progress() {
    let home = Home::new();
    let mut first = home
        .command(&["learn", "1"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(first.stdout.take().unwrap())
        .lines()
        .map(Result::unwrap);
    assert!(lines.any(|line| line.starts_with("Exercise 1")));
    home.run_with(&["learn", "2"], "i16\n");
    first.stdin.take().unwrap().write_all(b"fold\n").unwrap();
    lines.for_each(drop);
    assert!(first.wait().unwrap().success());
    let lessons = &stored(&home)["lessons"];
    assert_eq!(
        [
            &lessons["folding"]["solved"][0],
            &lessons["types"]["solved"][0]
        ],
        ["first-step", "mixed-signs"]
    );
}
