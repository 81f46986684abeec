//! Feeds the readers damaged copies of real input. `PLEAT_FUZZ_CASES` and `PLEAT_FUZZ_SEED` make the run longer or different.

use super::{files_in, root};
use fastrand::Rng;

const PIECES: &[&str] = &[
    "(",
    ")",
    "[",
    "]",
    "{",
    "}",
    ",",
    ":",
    "=>",
    "=",
    "?",
    "-",
    "**",
    "<<",
    ".",
    "'",
    "#",
    "@",
    "~",
    "\n",
    "0",
    "0x",
    "1e",
    "255u8",
    "-128i8",
    "nan",
    "2j",
    "99999999999999999999999999999999999999999",
    "let t = ",
    " in ",
    " if ",
    " at ",
    " as ",
    "vec(",
    "f32x4",
    "<L>",
    ", +, ",
    "_",
    "é",
    "×",
    "\u{0}",
    "--",
];

/// Rules in Mesa's notation, with each of its marks.
const TUPLES: &[&str] = &[
    "(('~fadd', 'a@32', ('fmul(is_used_once)', '#b', 0.0)), a, 'options->lower_x')",
    "(('imul', 'a@8', '#b(is_pos_power_of_two)'), ('ishl', a, ('find_lsb', b)), '!options->lower_bitops')",
    "(('!fneg(nsz,nnan)', ('fneg@16', 'a.x')), 'a.x')",
    "(('bcsel', 'a@bool', True, False), ('ior', a, ('ult', 'b@8', 0xff)))",
    "(('u2u8', ('iand', 'a@16', -1)), ('u2u8', a), '(options->x && !options->y) || options->z')",
];

fn damaged(rng: &mut Rng, samples: &[String]) -> String {
    let mut text: Vec<char> = samples[rng.usize(..samples.len())].chars().collect();
    for _ in 0..rng.u32(..4) {
        let from = rng.usize(..=text.len());
        let to = (from + rng.usize(..4)).min(text.len());
        let other = &samples[rng.usize(..samples.len())];
        let piece: Vec<char> = match rng.u32(..3) {
            0 => Vec::new(),
            1 => PIECES[rng.usize(..PIECES.len())].chars().collect(),
            _ => other
                .chars()
                .skip(rng.usize(..other.len()))
                .take(rng.usize(..12))
                .collect(),
        };
        text.splice(from..to, piece);
    }
    text.into_iter().collect()
}

#[test]
fn no_statement_panics() {
    let mut samples: Vec<String> = include_str!("mistakes.txt")
        .lines()
        .map(str::to_owned)
        .collect();
    for path in [
        files_in(&root().join("docs"), "md"),
        files_in(&root().join("examples"), "pleat"),
    ]
    .concat()
    {
        let text = std::fs::read_to_string(&path).unwrap();
        let is_script = path.extension().is_some_and(|own| own == "pleat");
        samples.extend(
            text.lines()
                .filter_map(|line| {
                    line.trim_start()
                        .strip_prefix("» ")
                        .or(is_script.then_some(line))
                })
                .map(str::to_owned),
        );
    }
    samples.extend(
        TUPLES
            .iter()
            .flat_map(|tuple| ["", ":prove "].map(|command| format!("{command}{tuple}"))),
    );
    samples.retain(|sample| {
        !sample.is_empty() && !sample.starts_with('#') && !sample.contains("budget")
    });
    let mut bench = pleat::Workbench::new();
    let mut answered = 0;
    for seed in super::seeds(6_000) {
        if seed % 20 == 0 {
            bench = pleat::Workbench::new();
            bench
                .run(&format!(":set budget quick; {}", samples[0]))
                .unwrap();
        }
        let text = damaged(&mut Rng::with_seed(seed), &samples);
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| bench.run(&text)));
        answered += usize::from(
            outcome
                .unwrap_or_else(|_| panic!("seed {seed}: {text:?}"))
                .is_ok(),
        );
    }
    assert!(answered > 0);
}
