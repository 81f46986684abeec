use super::{answer, run};

fn sum_of(count: usize, term: impl Fn(usize) -> String) -> String {
    (0..count).map(term).collect::<Vec<_>>().join(" + ")
}

#[test]
fn nesting_works_up_to_the_limit_and_is_refused_past_it() {
    for (open, close) in [
        ("(", ")"),
        ("sin(", ")"),
        ("-", ""),
        ("2 ** ", ""),
        ("y * (1 + ", ")"),
    ] {
        let nested = |depth: usize| format!("{}x{}", open.repeat(depth), close.repeat(depth));
        let commands = [
            "",
            ":type --tree ",
            ":facts ",
            ":deps ",
            ":cse ",
            ":ssa ",
            ":why * ",
            ":step ",
            ":emit c ",
        ];
        let found = run(
            &["--json"],
            format!(
                ":set steps 20; x, y: f64\n{}",
                commands
                    .map(|command| format!("{command}{}\n", nested(10_000)))
                    .concat()
            ),
        )
        .objects();
        assert!(
            found.len() == commands.len() && found.iter().all(|object| object["kind"] != "error"),
            "{open}"
        );
        let found = run(&["--json"], format!("{}\n1 + 1", nested(200_000))).objects();
        assert!(
            found[0]["message"].as_str().unwrap().contains("10000") && found[1]["result"] == "2",
            "{open}: {}",
            found[0]
        );
    }
}

#[test]
fn long_flat_statements_are_simplified() {
    let found = answer(&sum_of(30_000, |at| format!("(v{at} + 0)")));
    assert_eq!(
        (
            &found["ops_after"],
            found["steps"].as_array().unwrap().len() as u64
                + found["steps_omitted"].as_u64().unwrap()
        ),
        (&29_999.into(), 30_000)
    );
    let lets: String = (1..30_000)
        .map(|at| format!("let t{at} = t{} + 1 in ", at - 1))
        .collect();
    assert_eq!(
        answer(&format!("let t0 = x in {lets}t29999"))["result"],
        "x + 29999"
    );
    let names: String = (1..20_000)
        .map(|at| format!("t{at} = t{} + 1\n", at - 1))
        .collect();
    assert_eq!(
        answer(&format!("t0 = x\n{names}t19999"))["result"],
        "x + 19999"
    );
}

#[test]
fn a_thousand_steps_are_shown_unless_more_are_asked_for() {
    let sum = sum_of(1_200, |at| format!("v{at} * 1"));
    let found = answer(&sum);
    assert_eq!(
        (
            found["steps"].as_array().unwrap().len(),
            &found["steps_omitted"]
        ),
        (1_000, &200.into())
    );
    assert_eq!(
        answer(&format!(":set steps all; {sum}"))["steps"]
            .as_array()
            .unwrap()
            .len(),
        1_200
    );
    assert!(
        answer(&format!(":step {sum}"))["moves_omitted"]
            .as_u64()
            .unwrap()
            >= 200
    );
}

#[test]
fn too_many_literals_are_refused_and_the_next_statement_runs() {
    let found = run(&["--json"], format!("{}1\n1 + 1", "1+".repeat(1 << 22))).objects();
    assert!(
        found[0]["message"]
            .as_str()
            .unwrap()
            .contains("8388608 literals")
            && found[1]["result"] == "2"
    );
}

#[test]
fn a_statement_past_16_mib_is_refused_and_the_next_one_runs() {
    let found = run(&["--json"], format!("{}x\n1 + 1", "x + ".repeat(5 << 20))).objects();
    assert!(found[0]["message"].as_str().unwrap().contains("16 MiB") && found[1]["result"] == "2");
}

#[test]
fn long_chains_of_facts_and_of_recurrence_terms_are_taken_in() {
    let facts: String = (0..1_000)
        .map(|at| format!("given v{at} < v{}\n", at + 1))
        .collect();
    assert_eq!(answer(&format!("{facts}v998 < v999"))["result"], "true");
    let circle = answer(
        "given a < b; given b < c; given c < d; given d < e; given e < f; given f < g; given g < a",
    );
    assert!(
        circle["message"].as_str().unwrap().contains("cannot hold"),
        "{circle}"
    );
    // The sum of 20 choose k, for every k.
    assert_eq!(
        answer(&format!(
            ":eval {{1{}}}<L> at L = 20",
            ", +, 1".repeat(60_000)
        ))["value"],
        (1 << 20).to_string()
    );
}
