use super::{assert_none, difference, script};
use crate::diagnostic::Cancel;
use crate::eval::edges::Trials;
use crate::ir::{Assumption, Assumptions, Op};
use crate::prove::{Budget, Verdict};
use crate::rewrite::{self, Detail, RuleId, RuleSet, example, simplify};
use crate::rule::RuleInfo;
use crate::session::checking::{Prover, rule_typings};

fn built_in(rules: &RuleSet) -> Vec<RuleId> {
    rules
        .ids()
        .filter(|rule| matches!(rule, RuleId::BuiltIn(_)))
        .collect()
}

/// An instance's left side under the conditions that bear on its truth, and its right side.
fn both_sides(
    instance: &crate::rule::Instance,
    assumptions: Assumptions,
) -> (rewrite::Problem, crate::ir::Id) {
    let mut arena = crate::ir::Arena::default();
    let [root, right] =
        [instance.left(), instance.right].map(|part| instance.build(&mut arena, part, &[], 1));
    let mut givens: Vec<_> = instance
        .conditions
        .iter()
        .map(|&part| instance.build(&mut arena, part, &[], 1))
        .collect();
    givens.retain(|&given| {
        arena
            .walk(given)
            .into_iter()
            .all(|id| arena.op(id).notation() != crate::ir::Notation::Condition)
    });
    (
        rewrite::Problem {
            arena,
            root,
            givens,
            assumptions,
            cancel: Cancel::default(),
        },
        right,
    )
}

#[test]
fn each_rule_holds_on_edge_values_at_each_type() {
    let (rules, mut faults) = (RuleSet::new(true), Vec::new());
    // Rounding is allowed under real-math, so those rules are the prover's to check, in exact arithmetic.
    for rule in built_in(&rules)
        .into_iter()
        .filter(|&rule| !rules.info(rule).assuming.has(Assumption::RealMath))
    {
        for (problem, right) in rules
            .instances(rule)
            .iter()
            .map(|instance| both_sides(instance, rules.info(rule).assuming))
        {
            faults.extend(
                difference(&problem, &problem.arena, &[right], 300).map(|(_, input)| {
                    format!("{}: {}: {input}", rules.name(rule), script(&problem))
                }),
            );
        }
    }
    assert_none(faults);
}

/// For the rules whose simplest example is not found, or is rewritten by something else first.
const HARDER_EXAMPLES: &str = "
    p: bool; p & !p; p | !p
    u: u8; (u >> 3) / 3; rotl(u, 3) == 5; rotl(u, 3) != 5
    t: u8; (u & 15) * (t & 15) + ((u >> 4) * (t & 15) + (u & 15) * (t >> 4) << 4)
    i: i8; i % 3 < 0 ? i % 3 + 3 : i % 3; i % 3 >= 0 ? i % 3 : i % 3 + 3; (i8(u8(i) >> 2) ^ 32) - 32
    (i & 15 ^ -8) + 8; i8(u8(i) >> 2) / 5; i & 15 == 0 ? i : i + 16 & -16
    m: boolx2; v, w, z: f32x2; m ? (m ? v : w) : z; m ? v : m ? w : z
    a, b, c: f32; :assume no-nan; (a < b) & (a < c); (a <= b) & (a <= c); (a > b) & (a > c); (a >= b) & (a >= c)
    given b * c < 0.0; copysign(a, b * c)
    :assume real-math; a ** 5.0 * a; a ** 5.0 / a";

#[test]
fn each_rule_fires() {
    let (rules, mut faults) = (RuleSet::new(true), Vec::new());
    let traces = crate::Workbench::new()
        .run(HARDER_EXAMPLES)
        .unwrap()
        .concat();
    let is_shown = |rule: RuleId| traces.contains(&format!(r#""rule":"{}""#, rules.name(rule)));
    for rule in built_in(&rules).into_iter().filter(|&rule| !is_shown(rule)) {
        let (info, mut with_options) = (rules.info(rule), None);
        for (name, _) in info.options.iter().filter(|(_, is_needed)| *is_needed) {
            with_options
                .get_or_insert_with(|| rules.clone())
                .set_option(name, true);
        }
        let examples: Vec<_> = rules
            .instances(rule)
            .iter()
            .filter_map(|instance| example(instance, info.assuming))
            .collect();
        let fires = |problem: &rewrite::Problem| {
            simplify(
                problem.clone(),
                with_options.as_ref().unwrap_or(&rules),
                Detail::NONE,
            )
            .unwrap()
            .fired
            .contains_key(&rule)
        };
        let is_explored = |problem: &rewrite::Problem| {
            rewrite::why(problem.clone(), &rules, rule).unwrap().reason == rewrite::Reason::Fires
        };
        if !examples.iter().any(|problem| {
            if info.pass == "explore" {
                is_explored(problem)
            } else {
                fires(problem)
            }
        }) {
            faults.push(format!(
                "{} does not fire on {}",
                info.name,
                examples.first().map(script).unwrap_or_default()
            ));
        }
    }
    assert_none(faults);
}

#[test]
fn the_rules_have_no_lints() {
    let rules = RuleSet::new(true);
    assert_none(
        rewrite::lints(&rules, &built_in(&rules), &Cancel::default())
            .unwrap()
            .into_iter()
            .map(|lint| lint.message)
            .collect(),
    );
}

/// Ways to break a rule's text: another constant or operator, or without its guard or its assumptions.
fn mutants(text: &str) -> Vec<String> {
    const SWAPS: [(&str, &str); 12] = [
        (" 0", " 1"),
        (" 1", " 2"),
        (" + ", " - "),
        (" - ", " + "),
        (" * ", " + "),
        (" & ", " | "),
        (" | ", " ^ "),
        (" < ", " <= "),
        (" >= ", " > "),
        (" == ", " != "),
        (" >> ", " << "),
        ("min(", "max("),
    ];
    let (claim, assuming) = text
        .split_once(" assuming ")
        .map_or((text, String::new()), |(claim, names)| {
            (claim, format!(" assuming {names}"))
        });
    let mut mutants: Vec<String> = SWAPS
        .iter()
        .filter(|(old, _)| claim.contains(old))
        .map(|(old, new)| claim.replacen(old, new, 1) + &assuming)
        .collect();
    mutants.extend(
        claim
            .split_once(" if ")
            .map(|(unguarded, _)| format!("{unguarded}{assuming}")),
    );
    mutants.extend((!assuming.is_empty()).then(|| claim.to_owned()));
    mutants
}

#[test]
fn a_broken_rule_is_refuted_or_really_true() {
    const STRIDE: usize = 4;
    let (rules, mut faults, mut refuted) = (RuleSet::new(true), Vec::new(), 0);
    let prover = Prover {
        budget: Budget::QUICK,
        timeout: None,
        solver: None,
        cancel: Cancel::default(),
    };
    let stride = if std::env::var_os("PLEAT_FUZZ_CASES").is_some() {
        1
    } else {
        STRIDE
    };
    for text in built_in(&rules)
        .into_iter()
        .step_by(stride)
        .flat_map(|rule| mutants(&rules.info(rule).text))
    {
        let Ok(typings) = rule_typings(&RuleInfo {
            text: text.as_str().into(),
            ..RuleInfo::default()
        }) else {
            continue;
        };
        let assuming = crate::syntax::parse_claim(&text, 0, &mut Default::default())
            .map_or(Assumptions::NONE, |claim| claim.assuming);
        let verdict = prover.prove(&typings[..1], assuming, false).outcome.verdict;
        refuted += usize::from(verdict == Verdict::Refuted);
        if verdict == Verdict::Refuted || assuming.has(Assumption::RealMath) {
            continue;
        }
        // The evaluator has its own look at each mutant that survives.
        let mut claim = typings[0].clone();
        let condition = claim.condition.map(|condition| {
            claim.arena.transform(condition, |arena, _, id| {
                if matches!(arena.op(id), Op::IsConst | Op::UsedOnce | Op::OptionIsOn) {
                    arena.int(crate::ir::Type::BOOL, 1)
                } else {
                    id
                }
            })
        });
        let trials = Trials::new(
            &claim.arena,
            &[claim.left, claim.right, condition.unwrap_or(claim.left)],
        );
        let is_wrong = |values: &crate::eval::Evaluation| {
            condition.is_none_or(|id| values.value(id)[0].is_true())
                && values.keeps(&claim.arena, claim.left, assuming)
                && !values.allows(&claim.arena, claim.left, claim.right, assuming)
        };
        if trials.find(5_000, is_wrong).is_some() {
            faults.push(format!("{text} is {}, but wrong", verdict.name()));
        }
    }
    assert_none(faults);
    assert!(refuted > 200, "only {refuted} mutants were refuted");
}
