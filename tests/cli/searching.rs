//! `:best`, `:solve`, `:guard` and `:generalize`.

use super::{answer, finish, pleat, run, seeds};
use serde_json::Value;

const VARIABLES: &str = "x, y, z: u32; a, b: i8; u, v: u8; f: f32; p, q, r: bool";

fn asked(command: &str) -> Value {
    answer(&format!("{VARIABLES}\n{command}"))
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("no text: {value}"))
}

#[track_caller]
fn assert_best(command: &str, expected: &str) {
    let found = asked(command);
    assert_eq!(found["result"], expected, "{command}: {found}");
    assert_eq!(found["verdict"], "proved", "{command}");
}

#[test]
fn the_search_finds_what_no_rule_knows() {
    assert_best(":best x == 0 ? 0 : x ^ (1 << ctz(x))", "x & (x - 1)");
    assert_best(":best x == 0 ? 0 : 1u32 << ctz(x)", "x & -x");
}

#[test]
fn it_finds_constants_that_stand_nowhere_in_the_input() {
    let found = asked(":best ((x ^ 0x1234) & 0xff00) + ((x ^ 0x4321) & 0xf0)");
    assert_eq!(found["ops_after"], 2, "{found}");
    assert_eq!(found["verdict"], "proved");
}

#[test]
fn it_says_how_far_it_searched() {
    let least = asked(":best x & (x - 1)");
    assert_eq!(
        (&least["searched"], &least["least"]),
        (&1.into(), &true.into())
    );

    let long = asked(":best rotl(x * y + z, y) ^ (clz(x + z) * (y >> (z & 7)))");
    assert_eq!(long["least"], false);
    assert!(long["searched"].as_u64() < long["ops_after"].as_u64().map(|all| all - 1));
}

#[test]
fn it_keeps_to_the_operations_that_are_allowed() {
    assert_best(":best x ^ y with &, |, ~", "~(x & y) & (x | y)");
    assert_best(":best abs(a) with ^, -, >>", "(a ^ (a >> 7)) - (a >> 7)");
    assert_eq!(asked(":best x + y with &")["forbidden"][0], "+");
    assert!(text(&asked(":best x with frob")["message"]).contains("`frob`"));
}

#[test]
fn it_follows_givens_and_costs() {
    assert_best("given u < 2\n:best popcount(u) * u", "u");
    assert_ne!(asked(":best popcount(u) * u")["result"], "u");
    assert_best(":cost cpu\n:best x * 9", "(x << 3) + x");
    assert_best(":best (x << 3) + x", "x * 9");
}

#[test]
fn a_form_that_is_wrong_on_one_input_is_not_taken() {
    let found = asked(":best x * y == 0x9e3779b9 && x == 0x12345679 ? 1 : z");
    assert_ne!(found["result"], "z");
    // They differ only at -0.0.
    assert_ne!(asked(":best f < 0.0 ? -f : f")["result"], "abs(f)");
}

#[test]
fn a_form_that_lacks_a_proof_is_named_and_not_taken() {
    let input = "popcount(x & y) + popcount(x | y) - popcount(y)";
    let found = asked(&format!(":best {input}"));
    assert_eq!(found["result"], input);
    assert_eq!(found["unproved"], "popcount(x)");
    assert_eq!(found["least"], false);
    assert_eq!(asked(":best x & (x - 1)").get("unproved"), None);
}

#[test]
fn a_division_comes_in_only_on_request() {
    let input = "mulhi(x, 0xaaaaaaab) >> 1";
    assert_best(&format!(":best {input}"), input);
    assert_best(&format!(":best {input} with /"), "x / 3");
}

#[test]
fn the_answer_is_the_same_on_any_number_of_cores() {
    let script = "x, y: u16; :best (x & y) + ((x ^ y) >> 1) + ((x ^ y) & 1)";
    let on = |threads: &str| {
        let mut command = pleat(&["--json"]);
        finish(command.env("RAYON_NUM_THREADS", threads), script).stdout
    };
    assert_eq!(on("1"), on("5"));
}

#[test]
fn the_engine_best_searches_every_expression() {
    let found = run(
        &["--engine", "best", "--quiet"],
        "x: u32; x == 0 ? 0 : 1u32 << ctz(x)",
    );
    assert_eq!(found.stdout, "x & -x\n");
}

#[test]
fn mixed_boolean_arithmetic_is_read_off_its_table() {
    assert_eq!(asked("(x ^ y) + 2 * (x & y)")["result"], "x + y");
    assert_best(":best (x & y) * (x | y) + (x & ~y) * (~x & y)", "x * y");
    let masked = asked(":best (x | 0x5a5a) + (y ^ 0x5a5a) + (x & 0x5a5a) + 2 * (y & 0x5a5a)");
    assert_eq!(masked["ops_after"], 2, "{masked}");
}

#[test]
fn the_prover_decides_it_at_64_bits() {
    let claim = "(x & y) * (x | y) + (x & ~y) * (~x & y) => x * y";
    let proved = answer(&format!("x, y: u64; :prove {claim}"));
    assert_eq!(
        (text(&proved["verdict"]), text(&proved["method"])),
        ("proved", "conjunctions")
    );
    let near_miss = answer(&format!(
        "x, y: u64; :prove {claim} + (x & y & 0x8000000000000000)"
    ));
    assert_eq!(near_miss["verdict"], "refuted");
}

fn random_expression(random: &mut fastrand::Rng, depth: u32) -> String {
    if depth == 0 {
        let constant = format!("u8({})", random.u8(..));
        return random
            .choice(["u", "v", "u", "v", &constant])
            .unwrap()
            .to_owned();
    }
    let [left, right] = [(); 2].map(|()| {
        let own = random.u32(depth.saturating_sub(2)..depth);
        random_expression(random, own)
    });
    match random
        .choice([
            "+", "-", "*", "&", "|", "^", "&", "|", ">>", "~", "min", "?",
        ])
        .unwrap()
    {
        "~" => format!("~{left}"),
        "min" => format!("min({left}, {right})"),
        "?" => format!("(u < {left} ? {right} : v)"),
        operator => format!("({left} {operator} {right})"),
    }
}

/// On two bytes the prover can try every input, which rests on none of the search's reasoning.
#[test]
fn every_result_equals_its_input() {
    for seed in seeds(60) {
        let input = random_expression(&mut fastrand::Rng::with_seed(seed), 4);
        let found = asked(&format!(":set budget quick\n:best {input}"));
        let result = text(&found["result"]);
        assert!(
            found["ops_after"].as_u64() <= found["ops_before"].as_u64(),
            "{input}"
        );
        assert_eq!(
            asked(&format!(":prove {input} => {result}"))["verdict"],
            "proved",
            "{input}"
        );
    }
}

#[test]
fn solving_finds_values_that_hold_for_all_inputs() {
    let found = asked(":solve u / 10 => u8((u16(u) * m) >> s) for m, s");
    let [m, s] = ["m", "s"].map(|name| text(&found["values"][name]).parse::<i64>().unwrap());
    for u in 0..256 {
        assert_eq!((((u * m) & 0xffff) >> (s & 15)) & 0xff, u / 10, "{found}");
    }
    assert_eq!(
        asked(":solve x * 5 * m => x for m")["values"]["m"],
        0xcccc_cccd_u32.to_string()
    );
    assert_eq!(
        asked(":solve f * c => f / 4.0 for c")["values"]["c"],
        "0.25"
    );
}

#[test]
fn solving_finds_the_multiplier_of_a_wide_division() {
    let found = asked(":solve x / 10 => u32((u64(x) * m) >> s) for m, s");
    assert_eq!(found["values"]["m"], 0xcccc_cccd_u32.to_string());
    assert_eq!(
        (text(&found["values"]["s"]), text(&found["verdict"])),
        ("35", "proved")
    );
}

#[test]
fn solving_says_when_no_value_will_do() {
    let found = asked(":solve x * m => x + 1 for m");
    assert_eq!(found["verdict"], "refuted");
    assert!(found.get("values").is_none());
    assert!(text(&asked(":solve x => y for w")["message"]).contains("`w` is no variable"));
    assert!(text(&asked(":solve x => y")["message"]).contains("`for`"));
}

#[test]
fn a_guard_is_short_and_the_weakest() {
    for (claim, expected) in [
        ("u / c => u >> ctz(c) wrt c", "popcount(c) == 1"),
        ("(u | c) - c => u", "(u & c) == 0"),
        ("x + 0 => x", "true"),
    ] {
        let found = asked(&format!(":guard {claim}"));
        assert_eq!(found["guard"], expected, "{found}");
        assert_eq!(
            (&found["verdict"], &found["weakest"]),
            (&"proved".into(), &true.into())
        );
    }
}

#[test]
fn a_claim_that_never_holds_has_no_guard() {
    let found = asked(":guard x => x + 1");
    assert_eq!(found["verdict"], "refuted");
    assert!(found.get("guard").is_none());
}

#[test]
fn a_refuted_claim_is_offered_a_guard_under_which_it_is_proved() {
    for claim in ["a / 2 => a >> 1", "u % c => u & (c - 1)"] {
        let refuted = asked(&format!(":prove {claim}"));
        assert_eq!(refuted["verdict"], "refuted");
        let guard = text(&refuted["guard"]);
        assert_eq!(
            asked(&format!(":prove {claim} if {guard}"))["verdict"],
            "proved"
        );
    }
}

#[test]
fn a_generalized_rule_can_be_pasted_and_fires_on_other_constants() {
    let found = asked(":generalize (u << 3) >> 3 => u & 31");
    assert_eq!(found["verdict"], "proved");
    let script = format!("{}\nw: u64; (w << 20) >> 20", text(&found["rule"]));
    let used = run(&["--json", "--no-builtin-rules"], script)
        .objects()
        .pop()
        .unwrap();
    assert_eq!(used["result"], "w & 0xfffffffffff");
}

#[test]
fn a_wrong_rewrite_is_not_generalized() {
    let error = asked(":generalize x * 3 => x");
    assert!(text(&error["message"]).starts_with("this rewrite is wrong at x = 1"));
}
