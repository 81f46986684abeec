//! What each pass on programs does, and what it has to leave.

use super::run;
use serde_json::Value;

/// The trace of a function with this body under `passes`, with each step checked.
fn optimized(body: &str, passes: &str) -> Value {
    let script = format!(
        "fn small(x: i32) -> i32 {{ return x * x }}\nfn loud(x: i32) -> i32 {{ print x; return x }}\n\
         fn f(a: i32[], b: i32[], n: i32, k: i32) -> i32 {{ {body} }}\n:opt f with {passes}"
    );
    let finished = run(&["--json", "--verify"], script);
    assert_eq!(finished.status, 0, "{body}: {}", finished.stdout);
    finished.objects().pop().unwrap()
}

fn has_step(trace: &Value, rule: &str) -> bool {
    trace["steps"]
        .as_array()
        .unwrap()
        .iter()
        .any(|step| step["rule"] == rule)
}

/// Each body makes a step of its rule under `passes`.
fn fires(passes: &str, cases: &[(&str, &str)]) {
    for (rule, body) in cases {
        let trace = optimized(body, passes);
        assert!(has_step(&trace, rule), "{body}: {trace}");
    }
}

/// No body makes a step of `rule`, and a note with these words says why.
fn holds(passes: &str, rule: &str, cases: &[(&str, &str)]) {
    for (words, body) in cases {
        let trace = optimized(body, passes);
        assert!(!has_step(&trace, rule), "{body}: {trace}");
        assert!(
            trace["held_back"].to_string().contains(words),
            "{body}: {trace}"
        );
    }
}

#[test]
fn value_numbering() {
    fires(
        "lvn",
        &[
            ("reuse", "x = n + k; y = k + n; return x * y"),
            (
                "reuse",
                "m = n; x = n < k; y = k > m; return i32(x) + i32(y)",
            ),
            ("name", "print (n + k) * 2; return (n + k) * 3"),
            ("reuse-call", "return small(n) + small(n)"),
        ],
    );
    holds(
        "lvn",
        "reuse",
        &[
            ("", "x = n + k; n = 1; return x + (n + k)"),
            ("", "x = n + k; if n > 0 { print n + k }; return x"),
        ],
    );
    holds("lvn", "reuse-call", &[("", "return loud(n) + loud(n)")]);
    fires(
        "gvn",
        &[("reuse", "x = n + k; if n > 0 { print n + k }; return x")],
    );
    holds(
        "gvn",
        "reuse",
        &[("", "if n > 0 { print n + k }; return n + k")],
    );
}

#[test]
fn copies_and_constants() {
    fires("copy-propagation", &[("copy", "x = n; y = x; return y")]);
    let trace = optimized(
        "x = 1; while n > 0 { if x != 1 { x = 2 }; n -= 1 }; return x",
        "sccp",
    );
    assert!(
        trace["result"].as_str().unwrap().contains("return 1"),
        "{trace}"
    );
}

#[test]
fn dead_code() {
    fires(
        "dce",
        &[
            ("dead", "x = a[n]; y = small(x); return 0"),
            ("dead-cycle", "s = 0; for i in 0..n { s += i }; return 0"),
            ("sink", "x = n * k; if k > 0 { return x }; return 0"),
        ],
    );
    holds("dce", "dead", &[("it prints", "x = loud(n); return 0")]);
    holds(
        "dce",
        "sink",
        &[("", "x = a[0]; b[0] = 1; if k > 0 { return x }; return 0")],
    );
}

#[test]
fn the_graph() {
    fires(
        "simplify-cfg",
        &[
            ("same-target", "if n > 0 { }; return k"),
            ("join", "goto L; L: return k"),
            (
                "thread",
                "p = false; if n > 0 { print 1; p = true }; if p { print 2 }; return 0",
            ),
            (
                "thread",
                "if n > 5 { print 1 }; if n > 0 { print 2 }; return 0",
            ),
            ("rotate", "while n > 0 { n -= k * k + 1 }; return n"),
        ],
    );
}

#[test]
fn the_expression_optimizer_sees_branches_and_definitions() {
    for (body, line) in [
        ("if n >= 0 { return abs(n) }; return k", "return n\n"),
        ("t = n + k; u = t - k; return u", "u = n\n"),
    ] {
        let trace = optimized(body, "simplify");
        assert!(trace["result"].as_str().unwrap().contains(line), "{trace}");
    }
}

#[test]
fn invariant_code() {
    fires(
        "licm",
        &[
            (
                "hoist",
                "s = 0; for i in 0..n { s += i * (k + 1) }; return s",
            ),
            ("hoist", "i = 0; while i < a[0] { i += 1 }; return i"),
            (
                "preheader",
                "if n > 9 goto E; L: n += k * k + 1; if n < 9 goto L; E: return n",
            ),
        ],
    );
    fires(
        "licm, simplify-cfg",
        &[("hoist", "s = 0; for i in 0..n { s += a[k] }; return s")],
    );
    holds(
        "licm",
        "hoist",
        &[
            (
                "may be left before",
                "s = 0; for i in 0..n { s += a[k] }; return s",
            ),
            (
                "may write",
                "i = 0; while i < a[0] { b[i] = 0; i += 1 }; return i",
            ),
            (
                "has to come first",
                "L: print n; n += a[0]; if n < 3 goto L; return n",
            ),
        ],
    );
}

#[test]
fn induction_variables() {
    fires(
        "induction",
        &[
            (
                "strength-reduction",
                "for i in 0..n { print k + i * n }; return 0",
            ),
            (
                "strength-reduction",
                "for i in 0..3 { for j in 0..n { print a[j * 3 + i] } }; return 0",
            ),
            (
                "same-recurrence",
                "j = 0; for i in 0..n { print j; j += 1 }; return 0",
            ),
        ],
    );
    holds(
        "induction",
        "strength-reduction",
        &[("", "for i in 0..n { if i == k { print i * n } }; return 0")],
    );
}

#[test]
fn closed_forms() {
    fires(
        "closed-form",
        &[
            (
                "final-value",
                "s = k; for i in k..n { s += i * i + 3 }; return s",
            ),
            (
                "final-value",
                "s = 0; while n != 0 { s += k; n -= 1 }; return s",
            ),
            ("dead-loop", "for i in 0..n { }; return 0"),
        ],
    );
    holds(
        "closed-form",
        "dead-loop",
        &[
            (
                "never ends if n is 2147483647",
                "i = 0; while i <= n { i += 1 }; return 0",
            ),
            ("may not end", "while n != 0 { n -= 2 }; return 0"),
        ],
    );
}

#[test]
fn a_closed_form_is_exact_where_the_sum_wraps() {
    let function = "fn f(n: i32) -> i32 { s = 0; for i in 0..n { s += i * i + i }; return s }\n";
    let optimized = run(&["-q"], format!("{function}:opt")).stdout;
    let last: i128 = 2_000_000_000;
    let wrapped = (last * (last + 1) * (last + 2) / 3) as i32;
    assert_eq!(
        run(&["-q"], format!("{optimized}:call f(2000000001)")).stdout,
        format!("{wrapped}\n")
    );
}

#[test]
fn memory() {
    fires(
        "memory",
        &[
            (
                "forward",
                "a[n] = k; b2 = a[n + 1]; a[n + 1] = 0; return a[n] + b2",
            ),
            (
                "forward",
                "if k > 0 { a[n] = 1 } else { a[n] = k * 2 }; return a[n]",
            ),
            (
                "forward",
                "c = alloc<i32>(1); x = a[n]; c[0] = 1; return a[n] + c[0] + x",
            ),
            ("dead-store", "a[n] = 1; b[k] = 2; a[n] = 3; return 0"),
            (
                "dead-store",
                "c = alloc<i32>(2); c[0] = k; x = c[n]; c[1] = 1; if x > 0 { print x }; free c; return 0",
            ),
            ("unread-array", "c = alloc<i32>(2); c[1] = k; return 0"),
        ],
    );
    holds(
        "memory",
        "forward",
        &[(
            "a and b are one array",
            "x = a[n]; b[k] = 1; return x + a[n]",
        )],
    );
    holds(
        "memory",
        "dead-store",
        &[("", "a[n] = 1; x = b[k]; a[n] = 3; return x")],
    );
}

#[test]
fn calls() {
    fires("inline", &[("inline", "return small(n) + loud(k)")]);
    fires(
        "tail-calls",
        &[
            (
                "tail-call",
                "if k == 0 { return n }; return f(b, a, k, n % k)",
            ),
            (
                "accumulator",
                "if n <= 0 { return 1 }; return n * f(a, b, n - 1, k)",
            ),
        ],
    );
    holds(
        "tail-calls",
        "accumulator",
        &[(
            "more to do",
            "if n <= 0 { return 1 }; return n - f(a, b, n - 1, k)",
        )],
    );
}
