//! The built-in course, and lessons that a teacher writes.

use crate::home::{Home, assert_says, in_repository};
use std::fs;

/// The text of each built-in lesson, in order.
fn course() -> Vec<String> {
    let mut paths: Vec<_> = fs::read_dir(in_repository("lessons"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    paths.sort();
    paths
        .iter()
        .map(|path| fs::read_to_string(path).unwrap())
        .collect()
}

/// For each exercise, the values of its fields called `name`.
fn fields<'a>(lesson: &'a str, name: &str) -> Vec<Vec<&'a str>> {
    let values = |exercise: &'a str| {
        exercise
            .lines()
            .filter_map(|line| line.strip_prefix(&format!("  {name}: ")))
            .collect()
    };
    lesson.split("\nexercise ").skip(1).map(values).collect()
}

#[test]
fn every_lesson_is_played_with_wrong_answers_hints_and_right_ones() {
    let home = Home::new();
    let course = course();
    assert_eq!(course.len(), 20);
    for (lesson, number) in course.iter().zip(1..) {
        let mut input = String::new();
        let mut expected = Vec::new();
        let [wrong, hints, solutions] =
            ["wrong", "hint", "solution"].map(|name| fields(lesson, name));
        assert!(solutions.len() >= 3, "lesson {number}");
        for ((wrong, hints), solutions) in wrong.iter().zip(&hints).zip(&solutions) {
            assert!(!wrong.is_empty() && !hints.is_empty(), "lesson {number}");
            // After a comma a lone rule is a whole answer, and not one move.
            let is_moves = solutions[0].contains(", ") && !solutions[0].contains(['=', '{', '(']);
            input.extend(
                wrong
                    .iter()
                    .map(|answer| format!("{answer}{}\n", if is_moves { "," } else { "" })),
            );
            input += &format!("{}{}\n", ":hint\n".repeat(hints.len()), solutions[0]);
            expected.extend(wrong.iter().map(|_| false).chain([true]));
        }
        // With no lesson named, it goes on to the next.
        let run = home.run_with(&["learn", "--json"], &input);
        assert_eq!(
            (run.status, run.objects("error")),
            (0, vec![]),
            "lesson {number}"
        );
        assert_says(
            &run.fields("title", "text")[0],
            &format!("Lesson {number} of 20"),
        );
        let outcomes = run.fields("mark", "outcome");
        assert_eq!(
            outcomes
                .iter()
                .map(|outcome| outcome == "right")
                .collect::<Vec<_>>(),
            expected,
            "{}",
            run.out
        );
        // Programs with loops are only tested.
        assert!(
            run.fields("mark", "evidence")
                .iter()
                .all(|evidence| evidence == "proved" || number > 12),
            "{}",
            run.out
        );
        assert_eq!(run.fields("hint", "text"), hints.concat());
        let checked = home.run(&["grade", "--check", &number.to_string()]);
        assert_eq!((checked.status, &*checked.errors), (0, ""));
    }
    let list = home.run(&["learn", "--list", "--json"]).objects("lesson");
    assert!(
        list.len() == 20
            && list
                .iter()
                .all(|lesson| lesson["solved"] == lesson["exercises"])
    );
    assert_says(&home.run(&["learn"]).out, "You have solved every exercise");
    assert_eq!(home.run(&["learn", "--list"]).out.lines().count(), 20);
}

/// The paragraphs speak of these, so the engine has to go on showing them.
#[test]
fn each_lesson_shows_what_its_text_points_at() {
    let points: [&[&str]; 20] = [
        &["= x + 10 : i32", "x * 1 + x * (4 - 4)", "= x : i32"],
        &[
            "f32(n) + x : f32",
            "abs(fromreal(f32(n))) f32",
            "abs(fromreal(f64(m))) f64",
            "= 144",
        ],
        &[
            "= x + 8 : i32",
            "= 3 + x + 5 : i32 no rewrite applies",
            "no (shape)",
            "= x * 6",
        ],
        &[
            "2 operations; 3 without sharing",
            "3 operations → 2",
            "4 operations; 15 without sharing",
        ],
        &[
            "proved for i32",
            "= (x << 3) - x : i32",
            "cost 3 → 2",
            "= x * 7 : i32",
        ],
        &["refuted at x = -1 (0xff, 11111111)", "0b11111111"],
        &[
            "refuted at",
            "if x < 69 proved",
            "= 7",
            ">> 11) proved",
            "rounds up to 205, by too little",
            "= mulhi(w,",
        ],
        &[
            "= -128",
            "is wrong for x = 127",
            "= true : bool",
            "refuted at x = 0",
            "Assumes no-undefined",
        ],
        &[
            "is wrong for x = -0.0",
            "0b1_00000000_0000",
            "= x : f32",
            "= 1.0 : f32",
            "0x00000000",
            "Assumes real-math",
        ],
        &[
            "0b????0011",
            "= 3u8",
            "in 5..14",
            "= i : i32",
            "& u8 in 0..1",
            "=> 0 proved",
        ],
        &["= a[{n, +, 4}<L>]", "k1: i32 =", "s = {0, +, 1, +, 2}<L>"],
        &[
            "= (x << 3) - x * 7",
            "[2] factor-sub",
            "= x : i32",
            "they undo each other",
            "= x : i32 3 operations → 0",
            "v = 1",
            "c = 3",
        ],
        &[
            "b + a is #3 again",
            "new: #5 = #2 + #4",
            "t is a copy of s",
            "a.1 is 7",
            "Nothing reads u",
        ],
        &[
            "(unreachable)",
            "does nothing but go to",
            "a test at the bottom",
            "x > 5 is true here",
        ],
        &["round 2 IN OUT body n, p, x n, p, x", "join - a + b, a * b"],
        &[
            "join has a phi for n, and head is in its dominance frontier",
            "a value is saved in t1",
            "n = n - 1",
        ],
        &["B5 n = ?, x = ?", "x.2 != 1 is false", "return 1"],
        &[
            "k * 4 cannot fail",
            "the loop may be left before it has run",
            "{j, +, width}",
            "trips / 2",
        ],
        &[
            "a and b are one array",
            "b = a",
            "is known by `a[i] = v`",
            "return x }",
        ],
        &[
            "no rewrite applies",
            "= x & (x - 1)",
            "No form with 1 operation exists",
            "refuted at x = 4294967295",
            "m = 205, s = 11",
            "popcount(c) == 1",
            "rule shr-shl-to-and",
            "= x * y + (x & y) * 3",
        ],
    ];
    for (points, number) in points.iter().zip(1..) {
        let run = Home::new().run(&["learn", &number.to_string()]);
        assert!(
            run.status == 0 && !run.errors.contains("error"),
            "{}",
            run.errors
        );
        points
            .iter()
            .for_each(|point| assert_says(&(run.out.clone() + &run.errors), point));
    }
}

const OWN: &str = "# Halves\n\n# Some prose.\n:load half.rules\nx: u8\nx / 2\n\n\
    exercise one\n  with: y: u8; :load half.rules\n  next: y / 2\n  hint: First.\n  hint: Second,\n    in two lines.\n\n\
    x / 2 + 0\n\n\
    exercise two\n  with: y: u8; :disable all; :enable add-zero, mul-one\n  reach: (y + 0) * 1 + 0\n  goal: y + 0\n  at-most: 2\n";

fn with_own_lesson() -> Home {
    let home = Home::new();
    home.write("course/own.lesson", OWN)
        .write("course/half.rules", "rule half: (a: u8) / 2 => a >> 1");
    home
}

#[test]
fn a_teachers_lesson_runs_by_path_with_hints_one_at_a_time_and_moves_by_hand() {
    let input = "hint\n:hint\n:hint\nhalf\n9\nadd-zero\n:run\n1\n1\n1\n:back\n:back\n:back\n:back\nmul-one\n:next\n";
    let run = with_own_lesson().run_with(&["learn", "course/own.lesson"], input);
    for part in [
        "Halves ────── Some prose.",
        "hint Hint 1 of 2: First. answer » :hint Hint 2 of 2: Second, in two lines. answer » :hint There is no further",
        "Right: half gives `y >> 1`",
        "type a number from 1 to 3",
        "add-zero applies in several places",
        "Here you choose each move",
        "Right: it reaches the goal in 2 moves",
        "2 of 2 exercises solved",
    ] {
        assert_says(&run.out, part);
    }
}

#[test]
fn experiments_reach_neither_the_lesson_nor_the_mark() {
    let input =
        ":try x: f32\n:disable all\n:try rule cheat: (a: u8) / 2 => a\ny\n:solution\n:skip\n";
    let run = with_own_lesson().run_with(&["learn", "--json", "course/own.lesson"], input);
    assert_eq!(run.fields("mark", "outcome"), ["wrong"]);
    assert_eq!(run.fields("solution", "text"), ["y >> 1"]);
    assert_eq!(run.fields("simplify", "result"), ["x >> 1", "x >> 1"]);
    assert_says(
        &run.out,
        "0 of 2 exercises solved. Still open: one and two.",
    );
}

#[test]
fn a_lesson_that_is_not_there_is_named() {
    for (word, help) in [
        ("empty", "holds no paragraph"),
        ("flaots", "did you mean `floats`?"),
        ("99", "--list"),
        ("no/such.lesson", "cannot read"),
    ] {
        let run = Home::new().write("empty", "").run(&["learn", word]);
        assert_eq!(run.status, 2);
        assert_says(&run.errors, help);
    }
}

#[test]
fn damaged_lessons_are_read_or_refused_without_a_panic() {
    let home = Home::new();
    let course = course();
    let mut random = fastrand::Rng::with_seed(8);
    let scraps = [
        "\n",
        "\n\n",
        ":",
        "#",
        "exercise ",
        "(",
        "é",
        "\t",
        " at ",
        "=>",
        "\0",
        "  goal: ",
        "\u{a0}",
        "`",
    ];
    let mut refused = 0;
    for _ in 0..150 {
        let mut text = random.choice(&course).unwrap().clone();
        for _ in 0..random.usize(1..6) {
            let start = text.floor_char_boundary(random.usize(..text.len()));
            let end = text.floor_char_boundary(start + random.usize(..12));
            text.replace_range(start..end, random.choice(scraps).unwrap());
        }
        let run = home
            .write("damaged", text)
            .run(&["grade", "--sheet", "damaged"]);
        assert!(
            run.status == 0 || run.errors.contains("damaged:"),
            "{run:?}"
        );
        refused += usize::from(run.status == 2);
    }
    assert!((10..140).contains(&refused), "{refused}");
}

#[cfg(unix)]
#[test]
fn on_a_terminal_it_waits_between_paragraphs_and_goes_on_where_it_was_left() {
    let home = Home::new();
    let start = || {
        let mut command = home.command(&["learn"]);
        command.env("TERM", "dumb");
        rexpect::session::spawn_command(command, Some(120_000)).unwrap()
    };
    let mut terminal = start();
    for (awaited, line) in [
        ("more ", "x - x"),
        ("= 0 : i32", ""),
        ("more ", ""),
        ("more ", ""),
        ("Exercise 1 of 4", "1 * y"),
    ] {
        terminal.exp_string(awaited).unwrap();
        terminal.send_line(line).unwrap();
    }
    terminal.exp_string("Exercise 2 of 4").unwrap();
    terminal.send_line(":quit").unwrap();
    terminal.exp_eof().unwrap();
    let mut terminal = start();
    let before = terminal.exp_string("Exercise 2 of 4").unwrap();
    assert!(
        before.contains("1 of 4 solved") && !before.contains("Exercise 1"),
        "{before}"
    );
}
