//! How each kind of exercise judges its answers.

use crate::home::{Home, assert_says};

/// Grades each answer to the exercise with these fields, and checks its outcome and a part of its reason.
#[track_caller]
fn judges(fields: &str, cases: &[(&str, &str, &str)]) {
    let home = Home::new();
    home.write(
        "exercises",
        format!("exercise e\n{}\n", fields.replace(" | ", "\n")),
    );
    for (at, (answer, ..)) in cases.iter().enumerate() {
        home.write(&format!("class/{at:02}"), format!("e: {answer}"));
    }
    let run = home.run(&["grade", "--json", "exercises", "class"]);
    let marks = run.objects("mark");
    assert_eq!(marks.len(), cases.len(), "{run:?}");
    for (mark, (_, outcome, reason)) in marks.iter().zip(cases) {
        assert_eq!(mark["outcome"], *outcome, "{mark}");
        assert_eq!(mark["points"], u8::from(*outcome == "right"));
        assert_says(mark["reason"].as_str().unwrap(), reason);
    }
}

#[test]
fn a_simplification_is_judged_by_meaning_and_then_by_size() {
    judges(
        "with: x, y: i8 | simplify: (x + 0) * 2 + y * 0 | at-most: 1",
        &[
            ("x + x", "right", "proved"),
            ("x << 1", "right", "1 operation"),
            ("`2 × x`;  # doubled", "right", ""),
            (
                "x − −x",
                "too-large",
                "has 2 operations, and the limit is 1",
            ),
            ("x * (1 + 1)", "too-large", ""),
            (
                "x * 3",
                "wrong",
                "at x = 1, y = 0, the expression is 2 and the answer is 3",
            ),
            ("x == 77 ? 0 : x * 2", "wrong", "at x = 77"),
            ("x << 1 + 0 * x + 1", "wrong", "in it, `0 * x` is 0"),
            ("x * 2 + x * (1 / 2) + 1", "wrong", "note that"),
            ("t = x; t + t", "invalid", "let t ="),
            ("x * 2.0", "wrong", "has type f64"),
            ("2x", "invalid", "2 * x"),
            ("z", "invalid", "no variable `z`"),
            ("", "missing", ""),
        ],
    );
    judges(
        "with: x: u8 | simplify: x * 8 | at-most: 1 | using: <<",
        &[
            ("x << 3", "right", ""),
            ("x * 8", "wrong", "uses `*`"),
            ("imul(x, 8)", "wrong", "uses `*`"),
        ],
    );
}

#[test]
fn only_the_exercises_own_facts_and_assumptions_count() {
    let cases = |outcome| [("x", outcome, "")];
    judges(
        "with: x: f32 | simplify: x + 0.0 | at-most: 0",
        &[("x", "wrong", "x = -0.0")],
    );
    judges(
        "with: x: f32; :assume no-signed-zero | simplify: x + 0.0 | at-most: 0",
        &cases("right"),
    );
    judges(
        "with: x: i32; given 0 <= x && x < 8 | simplify: x % 8 | at-most: 0",
        &cases("right"),
    );
    judges(
        "with: x: i32; given x < 8 | simplify: x % 8 | at-most: 0",
        &cases("wrong"),
    );
}

#[test]
fn an_answer_without_a_proof_is_never_called_proved() {
    let home = Home::new();
    home.write(
        "exercises",
        "exercise e\nwith: x: f64\nsimplify: sin(x) > 2.0\nat-most: 0",
    )
    .write("answers", "e: false");
    let run = home.run(&["grade", "--json", "exercises", "answers"]);
    assert_eq!(
        [
            run.fields("mark", "outcome"),
            run.fields("mark", "evidence")
        ],
        [["right"], ["tested"]]
    );
    assert_says(
        &home.run(&["grade", "exercises", "answers"]).out,
        "1 of 1, 1 answer only tested",
    );
}

#[test]
fn types_and_values_are_predicted_in_any_spelling() {
    judges(
        "with: n: i32; x: f32 | type: n + x",
        &[
            ("f64", "right", ""),
            ("Float64", "right", ""),
            ("f32", "wrong", "`n` is i32 and `x` is f32"),
            ("double", "invalid", "f64"),
            ("n + x", "invalid", "not the name of a type"),
        ],
    );
    judges(
        "with: x: i8 | value: x * 2 at x = 127",
        &[
            ("-2", "right", ""),
            ("0xfe", "right", ""),
            ("2", "wrong", ""),
            ("127i8 * 2", "invalid", "literal"),
            ("i8(254i32)", "invalid", "literal"),
        ],
    );
    judges(
        "with: x: f32 | value: -x at x = 0.0",
        &[
            ("-0.0", "right", ""),
            ("0.0", "wrong", ""),
            ("-inf", "wrong", ""),
        ],
    );
    judges(
        "with: x: f32 | value: x / x at x = 0.0",
        &[("nan", "right", "")],
    );
    judges(
        "with: x: u8 | value: vec(x, x + 1) at x = 255",
        &[("vec(255, 0)", "right", ""), ("255", "wrong", "")],
    );
}

#[test]
fn the_next_step_is_one_step_and_the_optimizers_own() {
    judges(
        "with: x, y: i32; :disable all; :enable add-zero, mul-one, sub-self | next: (x + 0) - y * 1",
        &[
            ("x - y * 1", "right", ""),
            ("(x) - 1*y", "right", ""),
            ("add-zero", "right", ""),
            ("x + 0 - y", "wrong", "takes another first"),
            ("mul-one", "wrong", "takes another first"),
            ("sub-self", "wrong", "does not apply"),
            ("x - y", "wrong", "no single step"),
            ("y * 1 - x", "wrong", "at x ="),
            ("0 + x - y * 1", "wrong", "before the step"),
        ],
    );
}

#[test]
fn a_breaking_input_must_meet_the_guard_and_the_promises() {
    judges(
        "with: x, c: u8 | break: x % c => x & (c - 1) if c != 0",
        &[
            (
                "x = 1, c = 3",
                "right",
                "left side is 1 and the right side is 0",
            ),
            ("at c == 3 && x == 0x01", "right", ""),
            ("x = 5, c = 4", "wrong", "both sides are 1"),
            ("x = 1, c = 0", "wrong", "does not apply"),
            ("x=1 c=3", "invalid", "expected a comma"),
            ("x = 1", "invalid", "`c` has no value"),
            ("x = 1, x = 2, c = 3", "invalid", "two values"),
            ("x = c, c = 3", "invalid", "constant"),
            ("x = 300, c = 3", "invalid", "does not fit"),
            ("x = 1, c = 3) + 1", "invalid", ""),
        ],
    );
    judges(
        "with: x: i8 | break: (x + 1) / 2 => x / 2 assuming no-overflow",
        &[
            ("1", "right", ""),
            ("127", "wrong", "ruled out by no-overflow"),
        ],
    );
    judges(
        "with: x: f32 | break: x * 1.0 => -x",
        &[("nan", "wrong", "both sides"), ("0.0", "right", "-0.0")],
    );
}

#[test]
fn a_guard_must_be_sound_and_able_to_hold() {
    judges(
        "with: x, c: u8 | repair: x % c => x & (c - 1)",
        &[
            ("if popcount(c) == 1", "right", "proved"),
            ("c & (c - 1) == 0", "wrong", "c = 0"),
            ("false", "wrong", "can never hold"),
            ("c * c == 2", "wrong", "can never hold"),
            ("x % c == x & (c - 1)", "wrong", "left side itself"),
            ("!const(c) || c == 2", "invalid", "when a rule pays"),
            ("true assuming no-undefined", "invalid", "condition alone"),
        ],
    );
    judges(
        "with: x: i8; given x < 0 | repair: x / 2 => x >> 1",
        &[("x >= 0", "wrong", "can never hold")],
    );
    judges(
        "with: x: u64 | repair: x => 5",
        &[
            ("x * x == 2", "wrong", "can never hold"),
            ("x * 3 == 15", "right", ""),
        ],
    );
    judges(
        "with: x, c: u8 | repair: x % c => x & (c - 1) | about: c | covers: c == 2 || c == 8 | at-most: 2",
        &[
            ("c == 2", "wrong", "must allow c = 8"),
            ("x == 0", "wrong", "may read only `c`"),
            ("c == 2 || c == 8", "too-large", "3 operations"),
        ],
    );
}

#[test]
fn moves_reach_the_goal_at_whichever_places_they_need() {
    judges(
        "with: x, y: i32; :disable all; :enable add-zero, sub-add-cancel, mul-one | reach: (x + 0) * (y + 0) | goal: y * (0 + x) | at-most: 1",
        &[
            ("add-zero", "right", "1 move"),
            ("2", "right", ""),
            ("1", "wrong", "ends at `x * (y + 0)`"),
            ("add-zero add-zero", "wrong", "ends at `x * y`"),
            ("mul-one", "wrong", "move 1, mul-one, does not apply"),
            ("7", "wrong", "no move numbered 7"),
            ("add-zreo", "invalid", "did you mean `add-zero`?"),
        ],
    );
    let sums: Vec<String> = (1..=8).map(|index| format!("(a[{index}] + 0)")).collect();
    let start = sums.join(" * ");
    let goal = sums
        .join(" * ")
        .replace(" + 0", "")
        .replacen("a[1]", "a[1] + 0", 1);
    judges(
        &format!("with: a: i32[]; :disable all; :enable add-zero | reach: {start} | goal: {goal}"),
        &[
            (&"add-zero ".repeat(7), "right", "7 moves"),
            (&"add-zero ".repeat(8), "wrong", "not the goal"),
        ],
    );
    judges(
        "with: x: i32; :disable all; :enable add-zero, fold | reach: (x + 0) * 0 | goal: 0 | at-most: 1",
        &[
            ("add-zero, fold", "too-large", "takes 2 moves"),
            ("fold", "right", ""),
        ],
    );
}

#[test]
fn a_faulty_exercise_is_refused_at_its_line() {
    for (fields, line, cause) in [
        ("with: x: u8 | simplfy: x", 3, "did you mean `simplify`?"),
        ("with: x: u8 | simplify: x", 1, "needs `at-most:`"),
        (
            "with: x: u8 |  | simplify: x + 1",
            1,
            "does not say what to do",
        ),
        ("type: 1 |  | hint: too late", 4, "belongs to no exercise"),
        ("type: y + 1", 2, "no variable `y`"),
        ("type: 1 | type: 2", 3, "twice"),
        ("type: 1 | goal: 2", 3, "does not go with"),
        ("type: 1 | points: many", 3, "whole number"),
        (
            "type: 1 | exercise E | type: 2",
            3,
            "an earlier exercise has this name",
        ),
        ("with: :assume nothing | type: 1", 2, "unknown assumption"),
        (
            "with: x: u8 | simplify: x | at-most: 1 | using: shift",
            5,
            "no operation",
        ),
        ("with: x: u8 | next: x", 3, "no rewrite applies"),
        ("with: x: u8 | value: x + 1", 3, "`x` has no value"),
        ("with: a: u8[] | break: a[0] => a[1]", 3, "arrays"),
        ("with: x: u8 | repair: x => x > 1", 3, "type"),
    ] {
        let home = Home::new();
        home.write(
            "faulty",
            format!("exercise e\n{}\n", fields.replace(" | ", "\n")),
        )
        .write("answers", "");
        for run in [
            home.run(&["grade", "faulty", "answers"]),
            home.run(&["learn", "faulty"]),
        ] {
            assert_eq!((run.status, &*run.out), (2, ""), "{fields}");
            assert_says(&run.errors, cause);
            assert_says(&run.errors, &format!("faulty:{line}:"));
        }
    }
}

#[test]
fn checking_finds_bad_solutions_and_exercises_that_nobody_can_solve() {
    let home = Home::new();
    let text = "exercise a\nwith: x: u8\nsimplify: x + x\nat-most: 1\nsolution: x\nwrong: x * 2\n\n\
        exercise b\nwith: x: u8\nbreak: x + x => x * 2\n\nexercise c\nwith: x: u8\nbreak: x + x => x";
    let run = home
        .write("exercises", text)
        .run(&["grade", "--check", "--json", "exercises"]);
    assert_eq!(run.status, 1);
    assert_eq!(
        run.objects("error")
            .iter()
            .map(|error| error["line"].as_u64().unwrap())
            .collect::<Vec<_>>(),
        [5, 6, 1, 8]
    );
}
