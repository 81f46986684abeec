//! Seeded claims, on which each method that is trusted has to agree with trying every input.

use super::typed;
use crate::eval::edges::Trials;
use crate::ir::{Assumption, Assumptions};
use crate::prove::arithmetic::is_impossible;
use crate::prove::cases::structural_split;
use crate::prove::circuit::{Detail, blast};
use crate::prove::compute::{Batch, ROWS, holds};
use crate::prove::exact;
use crate::prove::lower::{Goal, Source};
use crate::prove::normal::normalise;
use crate::prove::sat::{Batsat, Encoding, Sat};
use crate::prove::search::search;
use crate::prove::term::{Formula, Model};
use crate::prove::zero_signs::Choices;
use fastrand::Rng;

/// Forms in which each `_` is an operand.
struct Grammar {
    leaves: &'static [&'static str],
    forms: &'static [&'static str],
}

const RING: Grammar = Grammar {
    leaves: &[
        "a",
        "b",
        "a",
        "b",
        "T(1)",
        "T(2)",
        "T(3)",
        "T(64)",
        "maxval(a)",
    ],
    forms: &[
        "(_ + _)",
        "(_ - _)",
        "(_ * _)",
        "(-_)",
        "(~_)",
        "(_ << _)",
        "(_ % 6)",
        "(_ / 6)",
        "T(i32(_) * i32(_))",
        "T(u16(_) + 255)",
        "(_ == _ ? _ : _)",
    ],
};

const INTEGERS: Grammar = Grammar {
    leaves: &[
        "a",
        "b",
        "a",
        "b",
        "T(0)",
        "T(1)",
        "T(3)",
        "~T(0)",
        "minval(a)",
        "maxval(a)",
    ],
    forms: &[
        "(_ + _)",
        "(_ - _)",
        "(_ * _)",
        "(_ / _)",
        "(_ % _)",
        "(-_)",
        "(~_)",
        "(_ << _)",
        "(_ >> _)",
        "(_ & 7)",
        "(_ & -4)",
        "abs(_)",
        "min(_, _)",
        "mulhi(_, _)",
        "floordiv(_, _)",
        "mod(_, _)",
        "add_sat(_, _)",
        "T(signed(_) / 3)",
        "T(unsigned(_) >> 2)",
        "T((i32(_) + i32(_)) / 2)",
        "clz(_)",
    ],
};

const FLOATS: Grammar = Grammar {
    leaves: &["a", "b", "a", "b", "T(0.0)", "T(1.0)", "T(-2.0)", "T(0.5)"],
    forms: &[
        "(_ + _)",
        "(_ - _)",
        "(_ * _)",
        "(_ / _)",
        "(-_)",
        "abs(_)",
        "min(_, _)",
        "max(_, _)",
        "sqrt(_)",
        "floor(_)",
        "ceil(_)",
        "trunc(_)",
        "round(_)",
        "sign(_)",
        "copysign(_, _)",
        "(_ < _ ? _ : _)",
        "T(i8(_))",
        "exp(_)",
        "rcp(_)",
        "(_ % _)",
        "(_ ** 2.0)",
    ],
};

impl Grammar {
    fn expression(&self, rng: &mut Rng, depth: u32) -> String {
        if depth == 0 || rng.u8(..5) == 0 {
            return self.leaves[rng.usize(..self.leaves.len())].to_owned();
        }
        let form = self.forms[rng.usize(..self.forms.len())].replace("_sat", "@");
        let fill = |letter: char| {
            if letter == '_' {
                self.expression(rng, depth - 1)
            } else {
                letter.to_string()
            }
        };
        form.chars()
            .map(fill)
            .collect::<String>()
            .replace('@', "_sat")
    }

    fn comparison(&self, rng: &mut Rng) -> String {
        let operator = ["<", "<=", "==", "!="][rng.usize(..4)];
        format!(
            "{} {operator} {}",
            self.expression(rng, 2),
            self.expression(rng, 1)
        )
    }

    /// A claim about `a` and `b`. Comparisons under conditions are often true, and often nearly so.
    fn claim(&self, rng: &mut Rng, ty: &str, assuming: &str) -> String {
        let sides = match rng.bool() {
            true => format!("{} => {}", self.expression(rng, 3), self.expression(rng, 2)),
            false => format!("{} => true", self.comparison(rng)),
        };
        let condition = if rng.u8(..3) > 0 {
            self.comparison(rng)
        } else {
            "true".to_owned()
        };
        format!("{sides} if (true || (a: T) == (b: T)) && {condition} {assuming}").replace('T', ty)
    }
}

fn goal(text: &str) -> Goal {
    let (typings, assuming) = typed(text);
    Goal::new(&typings[0], assuming).unwrap()
}

/// For each value of two 8-bit inputs, whether the formula holds.
fn truth_table(formula: &Formula) -> Vec<bool> {
    let (mut batch, mut table) = (
        Batch::new(&formula.terms, &[formula.root]),
        vec![false; 1 << 16],
    );
    for first in (0..table.len()).step_by(ROWS) {
        batch.run(|number, row| ((first + row) >> (8 * number) & 255) as u64);
        batch
            .rows_where(formula.root)
            .for_each(|row| table[first + row] = true);
    }
    table
}

fn integer_claims(grammar: &Grammar, count: u64) -> impl Iterator<Item = (String, Formula)> {
    (0..count).map(|seed| {
        let assuming =
            ["", "", "assuming no-overflow", "assuming no-undefined"][seed as usize / 2 % 4];
        let text = grammar.claim(
            &mut Rng::with_seed(seed),
            ["i8", "u8"][seed as usize % 2],
            assuming,
        );
        let goal = goal(&text);
        (text, Formula::of(&goal.terms, goal.failure))
    })
}

#[test]
fn normalising_keeps_the_meaning() {
    let mut shortened = 0;
    for (text, formula) in integer_claims(&RING, 500) {
        let normal = normalise(&formula);
        assert!(truth_table(&formula) == truth_table(&normal), "{text}");
        shortened += usize::from(normal.cone().len() < formula.cone().len());
    }
    assert!(shortened > 50, "{shortened}");
}

#[test]
fn the_cases_of_a_split_make_up_the_whole() {
    let splits = integer_claims(&RING, 100)
        .filter_map(|(text, formula)| Some((structural_split(&formula)?, text, formula)));
    let mut count = 0;
    for (split, text, formula) in splits {
        let join = |all: Vec<bool>, case: Formula| {
            all.iter()
                .zip(truth_table(&case))
                .map(|(all, own)| all | own)
                .collect()
        };
        assert!(
            split.cases(&formula).fold(vec![false; 1 << 16], join) == truth_table(&formula),
            "{text}"
        );
        count += 1;
    }
    assert!(count > 20, "{count}");
}

#[test]
fn arithmetic_and_outlines_rule_out_only_what_cannot_hold() {
    let (mut by_arithmetic, mut by_outline) = (0, 0);
    for (text, formula) in
        integer_claims(&INTEGERS, 1200).filter(|(_, formula)| !formula.is_false())
    {
        let blasted = blast(&formula, Detail::Outline, |_| false).unwrap();
        let outline = Encoding::new(
            Batsat::new(&|| false),
            &blasted.circuit,
            &blasted.conditions,
            &[],
        )
        .solver
        .solve(&mut 2000);
        let proofs = [
            is_impossible(&formula, &mut 1000, &|| false),
            outline == Some(false),
        ];
        assert!(
            proofs == [false; 2] || !truth_table(&formula).contains(&true),
            "{text}: {proofs:?}"
        );
        by_arithmetic += usize::from(proofs[0]);
        by_outline += usize::from(proofs[1]);
    }
    assert!(
        by_arithmetic > 100 && by_outline > 50,
        "{by_arithmetic}, {by_outline}"
    );
}

#[test]
fn arithmetic_rules_out_no_failure_among_the_rationals() {
    let (mut proved, mut refuted) = (0, 0);
    for seed in 0..500 {
        let text = FLOATS.claim(&mut Rng::with_seed(seed), "f32", "assuming real-math");
        let goal = goal(&text);
        let cone = goal.terms.cone(&[goal.failure]);
        let fails = |model: &Model| {
            exact::is_true(&exact::evaluate(&goal.terms, &cone, model), goal.failure)
        };
        let is_refuted = search(&goal, 2048, None, &|| false, fails)
            .failure
            .is_some();
        let is_proved = is_impossible(&Formula::of(&goal.terms, goal.failure), &mut 1000, &|| {
            false
        });
        assert!(!(is_refuted && is_proved), "{text}");
        (proved, refuted) = (
            proved + usize::from(is_proved),
            refuted + usize::from(is_refuted),
        );
    }
    assert!(proved > 50 && refuted > 50, "{proved}, {refuted}");
}

#[test]
fn the_promises_are_the_evaluators() {
    for seed in 0..600 {
        let mut rng = Rng::with_seed(seed);
        let text = if seed % 3 == 0 {
            INTEGERS.claim(&mut rng, "i16", "")
        } else {
            FLOATS.claim(&mut rng, "f16", "")
        };
        let chosen = Assumption::ALL
            .into_iter()
            .filter(|&assumption| assumption != Assumption::RealMath && rng.bool());
        let (assuming, claim) = (
            chosen.fold(Assumptions::NONE, |set, next| set | next),
            &typed(&text).0[0],
        );
        let choices = Choices::of(claim, assuming);
        let (goal, condition) = (
            Goal::new(&choices.claim, assuming).unwrap(),
            claim.condition.unwrap(),
        );
        let mismatch =
            Trials::new(&claim.arena, &[claim.left, claim.right, condition]).find(200, |run| {
                let bits = |source: Source| {
                    if let Source::Node { id, .. } = source {
                        run.value(id)[0].bits as u64
                    } else {
                        0
                    }
                };
                let model = goal
                    .inputs
                    .iter()
                    .map(|input| bits(input.source))
                    .enumerate()
                    .collect();
                let premise = run.value(condition)[0].is_true()
                    && run.keeps(&claim.arena, claim.left, assuming);
                let failure =
                    premise && !run.allows(&claim.arena, claim.left, claim.right, assuming);
                [goal.premise, goal.failure].map(|root| holds(&goal.terms, root, &model))
                    != [premise, failure]
            });
        assert!(
            mismatch.is_none(),
            "{text} assuming {assuming}: {:?}",
            mismatch.map(|found| found.0)
        );
    }
}
