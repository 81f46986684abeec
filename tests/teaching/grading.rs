//! `pleat grade` on the example assignment, and on what students hand in.

use crate::home::{Home, assert_says, in_repository};
use std::fs;

const EXERCISES: &str = "week-1.exercises";

fn with_assignment() -> Home {
    let home = Home::new();
    for name in [EXERCISES, "answers/answers-1.txt", "answers/answers-2.txt"] {
        home.write(
            name,
            fs::read(in_repository("examples/assignment").join(name)).unwrap(),
        );
    }
    home
}

fn points(home: &Home, answers: &str) -> Vec<u64> {
    let scores = home
        .run(&["grade", "--json", EXERCISES, answers])
        .objects("score");
    scores
        .iter()
        .map(|score| score["points"].as_u64().unwrap())
        .collect()
}

#[test]
fn the_commands_of_the_manual_work() {
    let home = with_assignment();
    let manual = fs::read_to_string(in_repository("docs/teaching.md")).unwrap();
    let commands: Vec<&str> = manual
        .lines()
        .filter_map(|line| line.strip_prefix("   pleat "))
        .collect();
    assert_eq!(commands.len(), 6);
    for command in commands {
        let run = home.run(&command.split(' ').collect::<Vec<_>>());
        assert!(
            run.status == 0 && run.errors.is_empty() && !run.out.is_empty(),
            "{command}: {run:?}"
        );
    }
}

#[test]
fn the_table_json_and_csv_give_the_same_marks() {
    let home = with_assignment();
    let json = home.run(&["grade", "--json", EXERCISES, "answers"]);
    let outcomes = json.fields("mark", "outcome");
    assert_eq!(outcomes[..7], ["right"; 7]);
    assert_eq!(
        outcomes[7..],
        [
            "too-large",
            "wrong",
            "wrong",
            "right",
            "wrong",
            "wrong",
            "missing"
        ]
    );
    assert_eq!(points(&home, "answers"), [9, 1]);
    let table = home.run(&["grade", EXERCISES, "answers"]).out;
    assert_says(&table, "answers-1.txt: 9 of 9 tidy 1/1 right proved");
    let csv = home.run(&["grade", "--csv", EXERCISES, "answers"]).out;
    let rows: Vec<_> = csv::Reader::from_reader(csv.as_bytes())
        .into_records()
        .map(Result::unwrap)
        .collect();
    assert_eq!(rows.len(), outcomes.len());
    for (row, mark) in rows.iter().zip(json.objects("mark")) {
        assert_eq!(
            [&row[1], &row[5], &row[7]],
            ["exercise", "outcome", "reason"].map(|name| mark[name].as_str().unwrap())
        );
        assert_eq!(row[3], mark["points"].to_string());
        assert_says(&table, &row[7]);
    }
}

#[test]
fn the_sheet_gives_nothing_away_and_can_be_filled_in() {
    let home = with_assignment();
    let sheet = home.run(&["grade", "--sheet", EXERCISES]).out;
    assert!(
        sheet.contains("x * 9") && !sheet.contains("x << 3") && !sheet.contains("x < 64"),
        "{sheet}"
    );
    home.write(
        "filled",
        sheet
            .replace("\ntidy:", "\ntidy:\n  x")
            .replace("\ntimes-nine:", "\nTimes-Nine : (x << 3) +\nx"),
    );
    let run = home.run(&["grade", "--json", EXERCISES, "filled"]);
    assert_eq!(
        run.fields("mark", "outcome")[..3],
        ["right", "right", "missing"]
    );
    assert_eq!(run.objects("score")[0]["notes"], serde_json::json!([]));
}

#[test]
fn an_answer_is_only_an_answer() {
    let home = Home::new();
    home.write(
        EXERCISES,
        "exercise a\nwith: x: f32\nsimplify: x + 0.0\nat-most: 0\n\nexercise b\ntype: 1",
    );
    let deep = format!("a: {}x{}", "(".repeat(50_000), ")".repeat(50_000));
    let long = format!("a: {}x", "-".repeat(990));
    let attempts = [
        ":assume no-signed-zero\na: x",
        "a: :assume no-signed-zero; x",
        "a: x assuming no-signed-zero",
        "given x > 1.0\na: x",
        "a: (x: u8)",
        "x: u8\na: x",
        "a: _",
        "a: :save written",
        ":export written.html\n:quit",
        "a: :load secret",
        "a: rule r: x => x",
        "a: 9 ** 9 ** 9 ** 9 ** 9",
        "a: (x +",
        &deep,
        &long,
    ];
    home.write("secret", "the secret");
    for (at, attempt) in attempts.iter().enumerate() {
        home.write(&format!("class/{at:02}"), format!("{attempt}\nb: i32"));
    }
    let run = home.run(&[
        "grade",
        "--json",
        "--assume",
        "no-signed-zero",
        EXERCISES,
        "class",
    ]);
    assert_eq!(run.status, 0);
    assert_eq!(
        run.objects("score")
            .iter()
            .filter(|score| score["points"] == 1)
            .count(),
        attempts.len(),
        "{}",
        run.out
    );
    assert!(
        !run.out.contains("the secret")
            && !home.path("written").exists()
            && !home.path("written.html").exists()
    );
}

#[test]
fn no_line_is_dropped_without_a_note() {
    let home = with_assignment();
    let run = home
        .write("answers-3", "my answers\ntidy: y\ntidy: x\ntimes-nien: x\n")
        .run(&["grade", EXERCISES, "answers-3"]);
    for note in [
        "1 of 9",
        "line 1: `my answers` is left out",
        "line 3: tidy is answered again",
        "did you mean `times-nine`?",
    ] {
        assert_says(&run.out, note);
    }
}

#[cfg(unix)]
#[test]
fn a_file_that_cannot_be_read_holds_up_no_other() {
    let home = with_assignment();
    std::os::unix::fs::symlink("answers-1.txt", home.path("answers/link")).unwrap();
    assert!(
        std::process::Command::new("mkfifo")
            .arg(home.path("answers/pipe"))
            .status()
            .unwrap()
            .success()
    );
    home.write("answers/huge", "#\n".repeat(1 << 20))
        .write("answers/zipped", b"PK\x03\x04\x14\0\x06\0");
    let run = home.run(&["grade", "--json", EXERCISES, "answers", "absent"]);
    assert_eq!((run.status, run.objects("score").len()), (2, 2));
    for cause in [
        "link: it is a link",
        "pipe: it is no plain file",
        "limit of 1 MiB",
        "not plain text",
        "absent",
    ] {
        assert_says(&run.errors, cause);
    }
}

#[test]
fn what_students_write_steers_no_terminal_and_no_spreadsheet() {
    let home = with_assignment();
    home.write(
        "=class/@1",
        "tidy: =cmd|' /c calc'!A0\npromotion: \x1b[2J\"a\",b\nnegation: -128\n\x1b]0;title\x07",
    );
    for format in ["--csv", "--json", "--color=never"] {
        let run = home.run(&["grade", format, EXERCISES, "=class"]);
        assert!(!(run.out + &run.errors).contains(['\x1b', '\x07']));
    }
    let csv = home.run(&["grade", "--csv", EXERCISES, "=class"]).out;
    let rows: Vec<_> = csv::Reader::from_reader(csv.as_bytes())
        .into_records()
        .map(Result::unwrap)
        .collect();
    assert!(
        rows.iter()
            .flatten()
            .all(|cell| !cell.starts_with(['=', '+', '-', '@'])),
        "{csv}"
    );
    assert_eq!(
        [&rows[2][2], &rows[4][2], &rows[4][3]],
        ["'?[2J\"a\",b", "'-128", "1"]
    );
}

#[test]
fn files_give_the_same_marks_however_they_are_saved() {
    let ways: [fn(&str) -> Vec<u8>; 6] = [
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        |text| text.trim_end().replace('\n', "\r").into(),
        |text| {
            format!("\u{feff}{text}")
                .encode_utf16()
                .flat_map(u16::to_le_bytes)
                .collect()
        },
        |text| {
            [
                b"# d\xe9j\xe0\n",
                text.replace("  ", "\t").replace(": ", ":\t").as_bytes(),
            ]
            .concat()
        },
        |text| {
            text.replace(' ', "\u{a0}")
                .replace(" - ", " − ")
                .replace("-128", "−128")
                .replace('*', "×")
                .into()
        },
        |text| text.replace("\n  ", "\n").replace('\n', " \n").into(),
    ];
    for saved in ways {
        let home = with_assignment();
        for name in [EXERCISES, "answers/answers-1.txt", "answers/answers-2.txt"] {
            home.write(name, saved(&home.read(name)));
        }
        assert_eq!(points(&home, "answers"), [9, 1]);
    }
}

#[test]
fn scrambled_answers_all_get_a_mark() {
    let home = with_assignment();
    let mut random = fastrand::Rng::with_seed(4);
    let names = [
        "tidy",
        "times-nine",
        "promotion",
        "first-step",
        "negation",
        "shift-back",
        "by-hand",
    ];
    let scraps: Vec<&str> =
        "x y 1 -128 0.5 = == , ; ( ) + * << é − at if fold add-zero u8 {0,+,1}<L> vec( ` # : \u{a0} let in"
            .split(' ')
            .collect();
    for student in 0..300 {
        let mut answer = || {
            (0..random.usize(1..7))
                .map(|_| {
                    [
                        scraps[random.usize(..scraps.len())],
                        [" ", ""][random.usize(..2)],
                    ]
                    .concat()
                })
                .collect::<String>()
        };
        home.write(
            &format!("class/{student}"),
            names.map(|name| format!("{name}: {}\n", answer())).concat(),
        );
    }
    let run = home.run(&["grade", "--json", EXERCISES, "class"]);
    assert_eq!(
        (run.status, run.objects("mark").len()),
        (0, 300 * names.len()),
        "{}",
        run.errors
    );
}

#[test]
fn a_sheet_shows_sample_inputs_and_pasting_them_earns_nothing() {
    let home = with_assignment();
    let sheet = home.run(&["grade", "--sheet", EXERCISES]).out;
    let shown = sheet
        .lines()
        .find_map(|line| line.split_once("must allow  "))
        .unwrap()
        .1
        .trim();
    assert!(
        shown.matches("x = ").count() == 3 && !sheet.contains("x < 64"),
        "{sheet}"
    );
    let as_condition = shown
        .trim_end_matches("; …")
        .replace(" = ", " == ")
        .replace(';', " ||");
    for answer in [shown, &as_condition] {
        home.write("pasted.txt", format!("shift-back: {answer}"));
        assert_eq!(points(&home, "pasted.txt"), [0], "{answer}");
    }
}

#[test]
fn check_reports_an_answer_that_can_be_copied_from_the_question() {
    let home = Home::new();
    for (fields, copied) in [
        (
            "simplify: x * 2\n  at-most: 1\n  solution: x << 1",
            Some("x * 2"),
        ),
        (
            "ask: Is `x << 1` right?\n  simplify: x + x + 0\n  at-most: 1\n  solution: x * 2",
            Some("x << 1"),
        ),
        ("repair: x + 0 => x\n  solution: x > 1", Some("x")),
        (
            "repair: x / x => 1\n  covers: x == 1 || x == 2\n  solution: x != 0",
            None,
        ),
    ] {
        home.write(
            "one.exercises",
            format!("exercise one\n  with: x: u8\n  {fields}\n"),
        );
        let run = home.run(&["grade", "--check", "one.exercises"]);
        assert_eq!(run.status, i32::from(copied.is_some()), "{run:?}");
        assert!(
            copied.is_none_or(|answer| run.errors.contains(&format!("`{answer}` earns the mark"))),
            "{run:?}"
        );
    }
}
