//! A session that is saved and loaded answers as it did.

use super::run;
use fastrand::Rng;
use serde_json::Value;

const NAMES: [&str; 5] = ["a", "b", "t", "x", "y"];

/// The answers to `questions` in the session that `statements` make, and in a new one that loads what that saved.
fn before_and_after(statements: &str, questions: &str) -> [Vec<Value>; 2] {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("saved.pleat");
    let answers = |start: String| {
        let mut objects = run(
            &["--json", "-q"],
            format!("{start}\n:eval 424242\n{questions}"),
        )
        .objects();
        let mut answers = objects.split_off(
            objects
                .iter()
                .position(|object| object["value"] == "424242")
                .unwrap(),
        );
        answers
            .iter_mut()
            .for_each(|answer| drop(answer.as_object_mut().unwrap().remove("line")));
        (objects, answers)
    };
    let (_, before) = answers(format!("{statements}\n:save {}", path.display()));
    let (loading, after) = answers(format!(":load {}", path.display()));
    let saved = std::fs::read_to_string(path).unwrap();
    // A tuple answers with how it was read, in a script as anywhere.
    let is_harmless = |object: &Value| object["kind"] == "warning" || object["kind"] == "rule";
    assert!(
        loading.iter().all(is_harmless),
        "{statements}\n\n{saved}\n{loading:?}"
    );
    [before, after]
}

#[test]
fn names_keep_the_meaning_that_they_had() {
    for (statements, question, field, expected) in [
        (
            "a = 1; b = a + 1; a = 2; x: u8",
            ":eval x + b at x = 255",
            "value",
            "1",
        ),
        (
            "x: i32; t = x + 1; x = 5; u = t * 2; t = 0",
            ":deps u",
            "deps",
            r#"["x"]"#,
        ),
        ("t = (x: u8) + 1; x: f32", ":type t", "type", "f32"),
        ("x: i32; t = x & 1; x: f32", "x: u8; :type t", "type", "u8"),
        ("y * 1.0; t = _", ":type t", "type", "f64"),
        ("x: u8; x + 0", ":type _", "type", "u8"),
        ("x + 0; t = _; :forget _", ":type _", "kind", "error"),
        (
            "t = y; y = 1; :loop L (a = 0) { a += t }",
            ":type _",
            "kind",
            "error",
        ),
        (
            "x: i32; t = x; x = 5; y: i32; given t > y && y > 0",
            "t > 0",
            "result",
            "true",
        ),
        (
            "f: fn(i32) -> i32; rule r: f(a) => a; f: fn(f32) -> f32",
            "f(1.0)",
            "result",
            "f(1.0)",
        ),
        (
            "f: fn(u8) -> u8; rule r: f(a) >> 8 => f(a); f: fn(u32) -> u32",
            ":prove r",
            "verdict",
            "proved",
        ),
        (
            ":set mesa 26; rule r: (('fadd', a, -0.0), a); :set mesa 24",
            ":prove r",
            "verdict",
            "proved",
        ),
    ] {
        let [before, after] = before_and_after(statements, question);
        assert_eq!(before, after, "{statements}");
        assert_eq!(
            after.last().unwrap()[field].to_string().trim_matches('"'),
            expected,
            "{statements}"
        );
    }
}

fn expression(rng: &mut Rng, depth: u32) -> String {
    let name = rng.choice(NAMES).unwrap();
    match rng.u8(..if depth == 0 { 7 } else { 14 }) {
        0..=3 => name.to_owned(),
        4 => rng
            .choice(["0", "1", "200", "1.5", "2u8", "0.5f32"])
            .unwrap()
            .to_owned(),
        5 => "_".to_owned(),
        6 => format!("({name}: {})", rng.choice(["u8", "i32", "f32"]).unwrap()),
        7 => format!("f({})", expression(rng, depth - 1)),
        _ => {
            let operator = rng.choice(["+", "+", "*", "-", "&", "/"]).unwrap();
            format!(
                "({} {operator} {})",
                expression(rng, depth - 1),
                expression(rng, depth - 1)
            )
        }
    }
}

fn statement(rng: &mut Rng) -> String {
    let name = rng.choice(NAMES).unwrap();
    let ty = rng.choice(["u8", "i32", "i64", "f32"]).unwrap();
    match rng.u8(..20) {
        0..=6 => format!("{name} = {}", expression(rng, 2)),
        7..=9 => format!("{name}: {ty}"),
        10 | 11 => format!("given {} > {}", expression(rng, 1), rng.u8(..9)),
        12 | 13 => expression(rng, 2),
        14 => format!("f: fn({ty}) -> {ty}"),
        15 => format!(
            "# Number {0}.\nrule r{0}: {1}",
            rng.u8(..3),
            rng.choice(["f(a) => a", "a * 1 => a + 0", "f(f(a)) => f(a)"])
                .unwrap()
        ),
        16 => format!(
            ":loop L ({name} = 0) {{ {name} += {} }}",
            expression(rng, 0)
        ),
        17 => format!(":forget {}", rng.choice([name, name, "_"]).unwrap()),
        _ => {
            let settings = [
                ":assume no-overflow",
                ":assume real-math",
                ":disable mul-one",
                ":disable r0",
                ":cost cpu",
                "pass last",
                ":set values hex",
            ];
            rng.choice(settings).unwrap().to_owned()
        }
    }
}

#[test]
fn a_random_session_answers_the_same_once_saved_and_loaded() {
    let each = NAMES
        .map(|name| format!(":eval {name} + 200 at L = 3\n:deps {name}\n:eval {name} > 0\n:eval f(f({name} * 1))\n"))
        .concat();
    let questions = format!(
        ":type _\n:deps _\n{each}:prove r0\n:prove r1\n:rule r2\n:set\n:assume\nx, y: i16\n{each}"
    );
    for seed in super::seeds(150) {
        let mut rng = Rng::with_seed(seed);
        let statements: Vec<String> = (0..rng.usize(3..24)).map(|_| statement(&mut rng)).collect();
        let [before, after] = before_and_after(&statements.join("\n"), &questions);
        for (mut before, mut after) in before.into_iter().zip(after) {
            // A loaded rule stands in a file.
            for answer in [&mut before, &mut after] {
                answer
                    .as_object_mut()
                    .unwrap()
                    .retain(|field, _| !matches!(field.as_str(), "file" | "place" | "topic"));
            }
            assert_eq!(before, after, "seed {seed}:\n{}", statements.join("\n"));
        }
    }
}
