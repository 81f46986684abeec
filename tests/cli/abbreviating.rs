//! A long part that stands several times is named once, in text and in handouts but not in JSON.

use super::{answer, run};

const PART: &str = "min(a * b, c * d + e * f)";

fn text(flags: &[&str], script: &str) -> String {
    let finished = run(flags, script);
    assert_eq!(finished.status, 0, "{script}");
    finished.stdout
}

/// The expression of the line `= EXPRESSION : TYPE`.
fn result(trace: &str) -> &str {
    let (_, line) = trace.split_once("\n  = ").expect("a result");
    line.split(" : i32").next().unwrap()
}

#[test]
fn lines_and_sentences_use_the_name() {
    let trace = text(&[], &format!("let s = {PART} in ((s * y + s * z) ^ 0) | s"));
    assert!(trace.contains(&format!("where t = {PART}\n")), "{trace}");
    assert!(trace.contains("was t * y + t * z."), "{trace}");
    let in_definition_and_result = 2;
    assert_eq!(
        trace.matches("min(").count(),
        in_definition_and_result,
        "{trace}"
    );
}

#[test]
fn the_result_reads_back_even_if_the_first_name_is_taken() {
    let script = format!("let s = {PART} in (s ^ t) / (s | 0) / s");
    let trace = text(&[], &script);
    assert!(result(&trace).starts_with("let t2 = "), "{trace}");
    assert_eq!(answer(result(&trace))["input"], answer(&script)["result"]);
}

#[test]
fn a_step_inside_the_part_shows_its_new_form() {
    let script = "let s = min(a * b, (c + 0) * d + e * f) in (s ^ y) / s";
    for format in ["text", "markdown", "dot"] {
        let trace = text(&["--format", format], script);
        assert!(trace.contains("where t = min(a * b,"), "{trace}");
        assert!(trace.contains("now t = min(a * b, c * d"), "{trace}");
    }
    assert!(text(&["--format", "latex"], script).contains(r"\text{now t = }"));
    assert!(
        text(&["--format", "html"], script).contains("now <code>t = min(a * b, <mark>c</mark>")
    );
}

#[test]
fn a_step_at_one_use_leaves_the_name_to_the_others() {
    let trace = text(
        &[],
        &format!("let s = {PART} & 255 in (s / 3) ^ (s & 15) ^ (y / s)"),
    );
    let (steps, _) = trace.split_once("\n  = ").unwrap();
    for line in steps.lines().filter(|line| line.contains(" t = ")) {
        assert!(line.ends_with("& 255"), "{trace}");
    }
    assert!(steps.contains("y / t"), "{trace}");
}

#[test]
fn short_parts_and_parts_that_stand_once_have_no_name() {
    for script in [
        "(a + b) * (a + b) + 0",
        &format!("({PART} ^ max(g * h, i * j + k * l) ^ m * n) + 0"),
    ] {
        assert!(!text(&[], script).contains("where"), "{script}");
    }
}

#[test]
fn json_and_quiet_answers_are_whole() {
    let script = format!("let s = {PART} & 255 in (s / 8) ^ (y / s) ^ (z / s)");
    let found = answer(&script);
    let step = &found["steps"][0];
    assert_eq!(step["before"], format!("({PART} & 255) / 8"));
    assert!(step["note"].as_str().unwrap().contains(PART), "{step}");
    assert_eq!(text(&["-q"], &script).trim(), found["result"]);
}

#[test]
fn an_opened_step_says_what_its_names_stand_for() {
    let script = format!("let s = {PART} & 255 in (s / 8) ^ (y / s) ^ (z / s); :explain 1");
    let opened = text(&[], &script);
    assert!(opened.contains("before   t / 8\n"), "{opened}");
    assert!(
        opened.contains(&format!("where    t = {PART} & 255\n")),
        "{opened}"
    );
}

#[test]
fn a_derivative_keeps_its_names_while_it_is_simplified() {
    let trace = text(
        &[],
        "f, g: f64; :diff let s = sin(g * g + g * 3.0 + 1.0) in s * f * f + s * f / s wrt f",
    );
    let (steps, _) = trace.split_once("\n  = ").unwrap();
    assert_eq!(steps.matches("where t =").count(), 1, "{trace}");
    for line in steps.lines().filter(|line| line.contains("sin(")) {
        assert!(line.contains(" t = "), "{trace}");
    }
}

#[test]
fn deep_sharing_gives_a_short_trace() {
    let mut script = "let s0 = x + 0 in ".to_owned();
    for level in 1..60 {
        let below = level - 1;
        script += &format!("let s{level} = s{below} / (s{below} ^ y) in ");
    }
    let trace = text(&[], &(script + "s59"));
    assert!(trace.lines().count() < 30, "{trace}");
}
