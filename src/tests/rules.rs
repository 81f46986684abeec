//! Each built-in rule holds, fires, draws no lint, and has a sentence about the step in hand.

use super::{assert_none, built_in, difference, problem_of, script, untraced};
use crate::Workbench;
use crate::diagnostic::Cancel;
use crate::ir::{Arena, Assumption, Assumptions, Id, Notation, Op};
use crate::rewrite::{self, Problem, Reason, RuleId, RuleSet, example};
use crate::rule::{Instance, sentence};
use crate::syntax::{self, Form, Ref, Tree};
use serde_json::Value;
use std::borrow::Cow;
use std::collections::BTreeSet;

/// An instance's left side as a problem, under the conditions that bear on its truth, and its right side.
fn both_sides(instance: &Instance, assumptions: Assumptions) -> (Problem, Id) {
    let mut arena = Arena::default();
    let left = instance.build(&mut arena, instance.left(), &[], 1);
    let right = instance.build(&mut arena, instance.right, &[], 1);

    let mut givens = Vec::new();
    for &condition in &instance.conditions {
        let given = instance.build(&mut arena, condition, &[], 1);
        // `const(c)` and the like say when the rule pays, and have no value.
        let is_about_form = |id: Id| arena.op(id).notation() == Notation::Condition;
        if !arena.walk(given).into_iter().any(is_about_form) {
            givens.push(given);
        }
    }
    let problem = Problem {
        givens,
        assumptions,
        ..problem_of(arena, left)
    };
    (problem, right)
}

#[test]
fn each_rule_holds_on_edge_values_at_each_type() {
    const INPUTS: usize = 300;
    let rules = RuleSet::new(true);
    let mut faults = Vec::new();
    for rule in built_in(&rules) {
        let info = rules.info(rule);
        // Rounding is allowed under real-math, so those rules are the prover's to check, in exact arithmetic.
        if info.assuming.has(Assumption::RealMath) {
            continue;
        }
        for instance in rules.instances(rule) {
            let (problem, right) = both_sides(&instance, info.assuming);
            if let Some(found) = difference(&problem, &problem.arena, &[right], INPUTS) {
                faults.push(format!(
                    "{}: {}: {}",
                    info.name,
                    script(&problem),
                    found.how
                ));
            }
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
    :assume real-math; a ** 5.0 * a; a ** 5.0 / a
    :disable truth-table; i8(p) ^ 1; 1.0 - f16(p)";

/// The rules in the steps and the notes that the harder examples give.
fn shown_by_harder_examples() -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for line in Workbench::new().run(HARDER_EXAMPLES).unwrap() {
        let answer: Value = serde_json::from_str(&line).unwrap();
        for list in ["steps", "held_back"] {
            for entry in answer[list].as_array().into_iter().flatten() {
                names.insert(entry["rule"].as_str().unwrap().to_owned());
            }
        }
    }
    names
}

/// Whether `rule` fires on `problem`, with the options that it asks for.
fn fires(rules: &RuleSet, rule: RuleId, problem: &Problem) -> bool {
    let info = rules.info(rule);
    // Only saturation runs this pass, so the matcher is asked directly.
    if info.pass == "explore" {
        let why = rewrite::why(problem.clone(), rules, rule).unwrap();
        return why.reason == Reason::Fires;
    }

    let mut rules = Cow::Borrowed(rules);
    for (option, must_be_on) in &info.options {
        if *must_be_on {
            rules.to_mut().set_option(option, true);
        }
    }
    untraced(problem, &rules).fired.contains_key(&rule)
}

#[test]
fn each_rule_fires() {
    let rules = RuleSet::new(true);
    let shown = shown_by_harder_examples();
    let mut faults = Vec::new();
    for rule in built_in(&rules) {
        let info = rules.info(rule);
        if shown.contains(&*info.name) {
            continue;
        }
        let mut examples = Vec::new();
        for instance in rules.instances(rule) {
            examples.extend(example(&instance, info.assuming));
        }
        if !examples.iter().any(|problem| fires(&rules, rule, problem)) {
            let first = examples.first().map(script).unwrap_or_default();
            faults.push(format!("{} does not fire on {first}", info.name));
        }
    }
    assert_none(faults);
}

#[test]
fn the_rules_have_no_lints() {
    let rules = RuleSet::new(true);
    let lints = rewrite::lints(&rules, &built_in(&rules), &Cancel::default()).unwrap();
    assert_none(lints.into_iter().map(|lint| lint.message).collect());
}

/// The first word of `sentence` that is a lone letter, and not the article.
fn bare_letter(sentence: &str) -> Option<&str> {
    /// An article cannot stand before one of these.
    const AFTER_A_NAME: [&str; 20] = [
        "adds", "and", "are", "by", "can", "does", "equals", "fails", "from", "has", "holds", "if",
        "in", "is", "just", "only", "or", "to", "twice", "with",
    ];
    let words: Vec<&str> = sentence.split(' ').collect();
    for (position, &word) in words.iter().enumerate() {
        let bare = word.trim_end_matches("'s");
        let bare = bare.trim_matches(|c: char| !c.is_alphanumeric());
        if bare.len() != 1 || !bare.starts_with(char::is_alphabetic) {
            continue;
        }
        let next = words.get(position + 1).copied().unwrap_or_default();
        let starts_noun = next.starts_with(|c: char| c.is_alphanumeric() || c == '~')
            && !AFTER_A_NAME.contains(&next);
        let is_article = matches!(word, "a" | "A" | "\"a") && starts_noun;
        if !is_article {
            return Some(word);
        }
    }
    None
}

#[test]
fn a_letter_is_told_from_the_article() {
    assert_eq!(bare_letter("A sum is a number."), None);
    assert_eq!(bare_letter("It stays within a only then."), Some("a"));
    assert_eq!(bare_letter("Some of a's bits go."), Some("a's"));
    assert_eq!(bare_letter("It is a + 1."), Some("a"));
    assert_eq!(bare_letter("Flip ~b."), Some("~b."));
}

#[test]
fn no_sentence_has_a_letter_that_is_not_filled_in() {
    let rules = RuleSet::new(true);
    let mut faults = Vec::new();
    for rule in rules.ids() {
        let info = rules.info(rule);
        let filled = sentence::fill(&info.description, |hole| {
            let is_variable = info.holes.iter().any(|name| name == hole.variable);
            is_variable.then(|| "it".to_owned())
        });
        if filled.contains(['{', '}']) || bare_letter(&filled).is_some() {
            faults.push(format!("{}: {filled}", info.name));
        }
    }
    assert_none(faults);
}

/// The binary operator at `node`, and the number of brackets around it in `text`.
fn operator_and_depth(tree: &Tree, node: Ref, text: &str) -> Option<(Op, usize)> {
    let (Form::Operator(op), &[_, right]) = (&tree[node].form, &tree[node].args[..]) else {
        return None;
    };
    let before = text[..tree[right].span.start].trim_end_matches(['(', ' ']);
    Some((
        *op,
        before.matches('(').count() - before.matches(')').count(),
    ))
}

/// `:explain` and `:why` show a rule as it is written, and to a C programmer `a & b == b` is `a & (b == b)`.
#[test]
fn no_rule_mixes_a_bitwise_operator_with_another_without_brackets() {
    let is_bitwise = |op| matches!(op, Op::And | Op::Or | Op::Xor | Op::Shl | Op::Shr);
    let rules = RuleSet::new(true);
    let mut faults = Vec::new();
    for rule in rules
        .ids()
        .filter(|rule| matches!(rule, RuleId::BuiltIn(_)))
    {
        let text = &*rules.info(rule).text;
        let mut tree = Tree::default();
        syntax::parse_claim(text, 0, &mut tree).unwrap();
        for node in tree.refs() {
            let Some((outer, depth)) = operator_and_depth(&tree, node, text) else {
                continue;
            };
            for &operand in &tree[node].args {
                if let Some((inner, inner_depth)) = operator_and_depth(&tree, operand, text)
                    && inner_depth == depth
                    && inner != outer
                    && (is_bitwise(inner) || is_bitwise(outer))
                {
                    faults.push(text.to_owned());
                }
            }
        }
    }
    assert_none(faults);
}
