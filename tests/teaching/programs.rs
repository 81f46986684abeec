//! Exercises on programs, sheets as handouts, and the prose of a script.

use crate::home::{Home, assert_says};

const EXERCISES: &str = "# Week 9

exercise live
  live:
    fn f(n: i32) -> i32 {
    at:   s = 0
    next: if n == 0 goto goal
          s += n; n -= 1; goto next
    goal: return s
    }
  at: next

exercise block
  with: a, b: u8
  optimize: block { t = a + b; u = b + a; x = t * u } live x
  at-most: 2
  solution: t = a + b; x = t * t

exercise loop
  optimize: fn f(n: i32, k: i32) { for i in 0..n { print k * k * k } }
  on: (10, 2)
  runs-at-most: 60
  solution: c = k * k * k; for i in 0..n { print c }

exercise cheap
  with: x: u32; :cost cpu
  simplify: x * 9
  cost-at-most: 2
  solution: (x << 3) + x
";

fn outcomes(answers: &str) -> Vec<String> {
    let home = Home::new();
    home.write("week.exercises", EXERCISES)
        .write("answers.txt", answers);
    home.run(&["grade", "--json", "week.exercises", "answers.txt"])
        .fields("mark", "outcome")
}

#[test]
fn a_program_is_graded_by_its_meaning_and_may_take_several_lines() {
    let right = "live: {s, n}\nblock:\n  s = b + a\n  x = s * s\nloop: fn g(m: i32, j: i32) {\n  c = j * j * j\n\
                 L: if m <= 0 goto E\n  print c; m -= 1; goto L\nE:\n}\ncheap: x + (x << 3)";
    assert_eq!(outcomes(right), ["right"; 4]);
    let wrong = "live: s\nblock: x = a * b\nloop: print k * k * k\ncheap: x << 3";
    assert_eq!(outcomes(wrong), ["wrong"; 4]);
    let too_large = "live: s, m\nblock: x = (a + b) * (b + a)\nloop: for i in 0..n { print k * k * k }\ncheap: x * 9";
    assert_eq!(
        outcomes(too_large),
        ["invalid", "too-large", "too-large", "too-large"]
    );
}

#[test]
fn an_answer_can_neither_call_the_question_nor_run_commands() {
    let answers = "block: x = 1 } live x; :disable all; block {\nloop: f(n, k)";
    assert_eq!(
        outcomes(answers),
        ["missing", "invalid", "invalid", "missing"]
    );
}

#[test]
fn a_faulty_exercise_on_a_program_is_refused() {
    let home = Home::new();
    assert_eq!(
        home.write("week", EXERCISES)
            .run(&["grade", "--check", "week"])
            .status,
        0
    );
    for (old, new, words) in [
        ("at: next", "at: nxt", "did you mean `next`"),
        ("on: (10, 2)", "on: (10)", "takes 2 arguments"),
        ("  runs-at-most: 60\n", "", "go together"),
        ("  at-most: 2\n", "", "needs `at-most:`"),
    ] {
        let run = home
            .write("week", EXERCISES.replacen(old, new, 1))
            .run(&["grade", "--sheet", "week"]);
        assert_says(&run.errors, words);
    }
}

#[test]
fn a_sheet_can_be_a_handout_and_keeps_a_programs_lines() {
    let home = Home::new();
    home.write("week", EXERCISES);
    let sheet = |format: &str| {
        home.run(&["grade", "--sheet", "--format", format, "week"])
            .out
    };
    assert!(sheet("text").contains("at:   s = 0\n"));
    assert!(
        sheet("html").contains("<title>Week 9</title>")
            && sheet("html").contains(">loop (1 point)</h2>")
    );
    assert!(
        sheet("latex").contains("\\subsection*{cheap (1 point)}")
            && sheet("latex").ends_with("\\end{document}\n")
    );
    assert!(!sheet("html").contains("t * t"));
}

#[test]
fn a_handout_keeps_a_scripts_title_headings_and_lists() {
    let script = "# Loops\n\n## The graph\n# Look for:\n# - the header,\n#   which is first\n# - the latch\n\
                  fn f(n: i32) {\n# no heading\n\nwhile n > 0 { n -= 1 } }\n# Here it is.\n:cfg\n\n# 1. Done.\n";
    let handout = |format: &str| Home::new().run_with(&["--format", format], script).out;
    let markdown = handout("markdown");
    assert!(markdown.starts_with("# Loops\n\n## The graph\n\nLook for:\n\n- the header, which is first\n- the latch\n\n```"), "{markdown}");
    assert!(
        markdown.contains("Here it is.\n\n```") && markdown.ends_with("1. Done.\n\n"),
        "{markdown}"
    );
    assert!(
        handout("html").contains("<li>the latch</li>")
            && handout("html").contains("<svg class=\"flow\"")
    );
    assert!(handout("latex").contains("\\begin{itemize}") && !handout("latex").contains("[U+"));
    assert!(handout("dot").contains("[label=\" true\"]"));
}
