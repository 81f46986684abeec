//! Verdicts, counterexamples and findings as text.

use super::Tally;
use crate::diagnostic::{counted, listed};
use crate::mesa::Class;
use crate::prove::{
    Counterexample, Method, Observation, Outcome, TypingOutcome, Verdict, types_in_words,
};
use crate::render::page::{Page, Style};
use crate::rewrite::{Lint, RuleSet};
use crate::session::ValueStyle;
use crate::session::checking::{Proof, Subject};
use rustc_hash::FxHashMap;
use unicode_width::UnicodeWidthStr;

const OF_FLOATS: &str = "It holds for floats as they round, so real-math allows it. This is not a statement about real numbers.";

pub fn style(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Proved => Style::Good,
        Verdict::Refuted => Style::Bad,
        _ => Style::Caution,
    }
}

/// A verdict with its grounds, from column `indent` on.
pub fn proof(page: &mut Page, proof: &Proof, indent: usize, values: ValueStyle) {
    let outcome = &proof.outcome;
    let assuming = if proof.assuming.is_empty() {
        String::new()
    } else {
        format!("assuming {},", listed(proof.assuming.names(), "and"))
    };
    match &outcome.counterexample {
        Some(found) => counterexample(page, proof, found, indent, values),
        None => by_type(page, weakest(outcome), &assuming, indent),
    }
    if outcome.verdict == Verdict::Refuted {
        let others = weakest(outcome)
            .filter(|typing| typing.verdict != Verdict::Refuted && !typing.is_vacuous);
        by_type(page, others, &assuming, indent);
    }
    if outcome.is_of_floats() {
        page.paragraph(indent, Style::Caution, OF_FLOATS);
    }
    match (&proof.triage, &outcome.message) {
        (Some(triage), _) => {
            _ = page.paragraph(
                indent,
                Style::Plain,
                &format!("{}. {}", triage.class.heading(), triage.advice),
            )
        }
        (None, Some(message)) if outcome.typings.is_empty() => {
            let reason = format!("since {message}");
            page.tab(indent).wrap(
                indent + 2,
                &[
                    (style(outcome.verdict), outcome.verdict.name()),
                    (Style::Plain, &reason),
                ],
            );
        }
        _ => repair(page, outcome, indent),
    }
    if outcome.is_cancelled && outcome.verdict != Verdict::Proved {
        page.paragraph(
            indent,
            Style::Faint,
            "The time ran out before the budget did.",
        );
    }
}

/// The typings, without those that read like one with a weaker verdict. A conversion's result or a zero's sign can tell
/// typings apart where the variables' types do not.
fn weakest(outcome: &Outcome) -> impl Iterator<Item = &TypingOutcome> {
    let weakness = |typing: &TypingOutcome| match typing.verdict {
        _ if typing.is_vacuous => 0,
        Verdict::Proved => 1,
        Verdict::Tested => 2,
        Verdict::Unknown | Verdict::Unsupported => 3,
        Verdict::Refuted => 4,
    };
    let mut by_label = FxHashMap::<String, u8>::default();
    for typing in &outcome.typings {
        let worst = by_label.entry(typing.label()).or_default();
        *worst = weakness(typing).max(*worst);
    }
    outcome
        .typings
        .iter()
        .filter(move |typing| weakness(typing) == by_label[&typing.label()])
}

/// A line for each verdict and method, with the types that it covers.
fn by_type<'a>(
    page: &mut Page,
    typings: impl Iterator<Item = &'a TypingOutcome>,
    assuming: &str,
    indent: usize,
) {
    let mut groups: Vec<Vec<&TypingOutcome>> = Vec::new();
    for typing in typings {
        let is_alike = |other: &TypingOutcome| {
            (other.verdict, other.method, &other.message)
                == (typing.verdict, typing.method, &typing.message)
        };
        match groups.iter_mut().find(|group| is_alike(group[0])) {
            Some(group) => group.push(typing),
            None => groups.push(vec![typing]),
        }
    }
    for group in groups {
        let (first, inputs) = (
            group[0],
            group
                .iter()
                .map(|typing| typing.inputs_tested as usize)
                .sum(),
        );
        let grounds = match (first.verdict, first.method, &first.message) {
            (Verdict::Tested, ..) => format!("on {}; that is no proof", counted(inputs, "input")),
            (.., Some(message)) => format!("since {message}"),
            (_, method, _) => format!("by {}", method.map_or("", Method::description)),
        };
        page.tab(indent).wrap(
            indent + 2,
            &[
                (style(first.verdict), first.verdict.name()),
                (
                    Style::Plain,
                    &format!("for {}, {assuming} {grounds}", types_in_words(&group)),
                ),
            ],
        );
    }
}

fn counterexample(
    page: &mut Page,
    proof: &Proof,
    found: &Counterexample,
    indent: usize,
    values: ValueStyle,
) {
    // A float's bits show its sign and its rounding. An integer's matter to bitwise operations, and are read best when few.
    let pattern = |seen: &Observation| {
        let scalar = seen.ty.scalar;
        let shown = match values {
            ValueStyle::Bits => &seen.bits,
            _ if scalar.is_int() && proof.is_about_bits && scalar.bits() <= 16 => {
                return Some(format!("({}, {})", seen.hex.as_ref()?, seen.bits.as_ref()?));
            }
            _ if values == ValueStyle::Hex
                || (scalar.is_float() && !found.is_real_math)
                || (scalar.is_int() && proof.is_about_bits) =>
            {
                &seen.hex
            }
            _ => &None,
        };
        shown.as_ref().map(|text| format!("({text})"))
    };
    let typings = &proof.outcome.typings;
    let is_generic = typings
        .iter()
        .any(|typing| typing.variables != typings[found.typing].variables);
    let input = |seen: &Observation| {
        let ty = if is_generic {
            format!(": {}", seen.ty)
        } else {
            String::new()
        };
        format!(
            "{}{ty} = {} {}",
            seen.expression,
            seen.value,
            pattern(seen).unwrap_or_default()
        )
        .trim_end()
        .to_owned()
    };
    let inputs = if found.inputs.is_empty() {
        String::new()
    } else {
        format!(
            "at {}",
            found
                .inputs
                .iter()
                .map(input)
                .collect::<Vec<_>>()
                .join(", ")
        )
    };
    let exact = if found.is_real_math {
        "in exact arithmetic"
    } else {
        ""
    };
    page.tab(indent).wrap(
        indent + 2,
        &[
            (Style::Bad, "refuted"),
            (Style::Plain, &inputs),
            (Style::Faint, exact),
        ],
    );
    let all = || found.left.iter().chain(&found.right);
    let column = indent
        + 6
        + all()
            .map(|seen| seen.expression.width())
            .filter(|&width| width <= page.width / 2)
            .max()
            .unwrap_or(0);
    let value_width = all()
        .map(|seen| seen.value.len())
        .max()
        .unwrap_or(0)
        .min(24);
    for side in [&found.left, &found.right] {
        for (at, seen) in side.iter().enumerate() {
            let style = if at + 1 == side.len() {
                Style::Strong
            } else {
                Style::Faint
            };
            if page.tab(indent + 4).put(style, &seen.expression).column() + 2 > column {
                page.end();
            }
            page.tab(column)
                .put(Style::Faint, "is ")
                .put(style, &format!("{:>value_width$} ", seen.value))
                .put(Style::Faint, &pattern(seen).unwrap_or_default())
                .end();
        }
    }
}

fn repair(page: &mut Page, outcome: &Outcome, indent: usize) {
    if let Some(needed) = outcome.tested_with {
        page.paragraph(
            indent,
            Style::Plain,
            &format!(
                "Assuming {}, it is tested but not proved.",
                listed(needed.names(), "and")
            ),
        );
    }
    if let Some(needed) = outcome.holds_with {
        page.paragraph(
            indent,
            Style::Plain,
            &format!("It holds assuming {}.", listed(needed.names(), "and")),
        );
    }
}

/// One rule of `pleat check`: a line, and the grounds unless it is proved. Then the line says for which types.
pub fn checked(page: &mut Page, subject: &Subject, found: &Proof, is_known: bool) {
    const INDENT: usize = 12;
    let (info, verdict) = (&subject.info, found.outcome.verdict);
    page.put(style(verdict), verdict.name())
        .tab(INDENT)
        .put(Style::Name, &info.name)
        .put(Style::Faint, &format!("  {}:{}", info.file, info.line));
    if is_known {
        page.put(Style::Faint, "  (in the baseline)").end();
    } else if verdict == Verdict::Proved && found.triage.is_none() {
        let caveat = if found.outcome.is_of_floats() {
            ", as they round and not as real numbers"
        } else {
            ""
        };
        page.plain("  ").wrap(
            INDENT,
            &[(
                Style::Plain,
                &format!("for {}{caveat}", found.outcome.coverage()),
            )],
        );
    } else {
        page.end().paragraph(INDENT, Style::Plain, &info.text);
        proof(page, found, INDENT, ValueStyle::Decimal);
    }
}

/// What stands above the rules of one class in the report on Mesa's rules.
pub fn class_heading(page: &mut Page, class: Class, rules: usize) {
    page.end()
        .put(
            Style::Strong,
            &format!("{}: {}", class.heading(), counted(rules, "rule")),
        )
        .end();
}

pub fn lint(page: &mut Page, lint: &Lint, rules: &RuleSet, is_known: bool) {
    let places: Vec<String> = lint
        .rules
        .iter()
        .map(|&rule| rules.info(rule))
        .map(|info| format!("{}:{}", info.file, info.line))
        .collect();
    let known = if is_known { "(in the baseline)" } else { "" };
    page.put(Style::Caution, lint.kind.name()).tab(12).wrap(
        12,
        &[
            (Style::Plain, &lint.message),
            (Style::Faint, &format!("({})", places.join(", "))),
            (Style::Faint, known),
        ],
    );
}

pub fn summary(page: &mut Page, tally: &Tally, lints: usize) {
    let counts: Vec<String> = tally
        .counts()
        .map(|(verdict, count)| format!("{count} {}", verdict.name()))
        .collect();
    page.paragraph(
        0,
        Style::Strong,
        &format!(
            "{}: {}; {}",
            counted(tally.total(), "rule"),
            counts.join(", "),
            counted(lints, "lint")
        ),
    );
}
