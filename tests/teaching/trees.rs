//! `:tree`.

use crate::home::{Home, assert_says};
use serde_json::Value;

fn parts(statements: &str, field: &str) -> Vec<String> {
    let run = Home::new().run(&["--json", "-e", statements]);
    let text = |part: &Value| part[field].as_str().unwrap_or("-").to_owned();
    run.objects("tree")[0]["parts"]
        .as_array()
        .unwrap()
        .iter()
        .map(text)
        .collect()
}

#[test]
fn conversions_are_nodes_and_each_node_has_its_type() {
    assert_eq!(
        parts("n: i16; x: f32; :tree n + x", "label"),
        ["+", "as f32", "n", "x"]
    );
    assert_eq!(
        parts("n: i16; x: f32; :tree n + x", "type"),
        ["f32", "f32", "i16", "f32"]
    );
}

#[test]
fn nodes_show_the_values_and_facts_that_are_known() {
    assert_eq!(
        parts("x, y: u8; :tree x * 2 + y at x = 200", "value"),
        ["-", "144", "200", "-", "-"]
    );
    assert_eq!(
        parts("x, y: u8; :tree x - y at x = y, y = 1", "value"),
        ["-", "-", "1"]
    );
    assert_eq!(
        parts("n: i32; :tree {n, +, 2}<L> * 3 at n = 1, L = 4", "value"),
        ["27", "9", "1", "-", "-"]
    );
    assert_eq!(
        parts("x: u8; :tree --facts (x << 4) + 1", "facts")[..2],
        ["0b????0001", "0b????0000"]
    );
}

#[test]
fn a_tree_that_would_not_fit_is_an_outline_and_sharing_never_blows_it_up() {
    let lets: String = (0..80)
        .map(|at| format!("let t{} = t{at} * t{at} in ", at + 1))
        .collect();
    let run = Home::new().run(&["-e", &format!("t0: u8; :tree {lets}t80")]);
    assert_says(&run.out, "(shared, see above)");
    assert_says(
        &run.out,
        "80 operations; more than 18446744073709551615 without sharing",
    );
    let long = Home::new()
        .write("long", format!(":tree x{} at x = 1", " + x".repeat(50_000)))
        .run(&["long"]);
    assert!(
        long.status == 0 && long.out.lines().count() < 2100,
        "{}",
        long.errors
    );
}
