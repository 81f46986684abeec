//! What the searches found, as text and as JSON.

use super::json::Object;
use super::page::{MARGIN, Page};
use super::styled::Style;
use super::{proof, text, values};
use crate::diagnostic::{counted, listed};
use crate::ir::{Op, Value};
use crate::prove::Verdict;
use crate::rewrite::Costs;
use crate::search::Best;
use crate::session::answer::{Found, Solved};
use crate::session::checking::{General, Guarded};

/// "proved. No form with 1 operation exists."
pub fn standing(best: &Best, costs: Costs) -> String {
    let mut text = format!("{}.", best.verdict.name());
    let below = best.extent.below;
    if below > 1 || (below == 1 && best.extent.is_least) {
        let size = match below - 1 {
            most if costs != Costs::OPERATIONS => format!("of cost {most} or less"),
            0 => "without an operation".to_owned(),
            1 => "with 1 operation".to_owned(),
            most => format!("with {most} operations or fewer"),
        };
        text += &format!(" No form {size} exists.");
    }
    text
}

/// The limits of what [`standing`] says, a sentence each.
pub fn reservations(best: &Best) -> Vec<String> {
    let mut sentences = Vec::new();
    let extent = &best.extent;
    if extent.below > 1 {
        let operations = spellings(&extent.operations).join(" ");
        let constants = match constants(&extent.constants) {
            none if none.is_empty() => String::new(),
            some => format!(", with the constants {}", listed(some, "and")),
        };
        sentences.push(format!(
            "That is among the operations {operations}{constants}."
        ));
    }
    if best.is_interrupted {
        sentences.push("The search was stopped, and this is its best so far.".to_owned());
    } else if let Some(form) = &best.unproved {
        sentences.push(format!(
            "{form} is cheaper and passed every test, but is not taken without a proof."
        ));
    } else if !extent.is_least && best.forbidden.is_empty() {
        sentences.push("A cheaper form may lie beyond the search.".to_owned());
    }
    if !best.forbidden.is_empty() {
        let operations = listed(spellings(&best.forbidden), "or");
        sentences.push(format!("No form was found without {operations}."));
    }
    sentences
}

/// Operators come before names.
fn spellings(operations: &[Op]) -> Vec<&'static str> {
    let mut operations = operations.to_vec();
    operations.sort_by_key(|op| op.spelling().starts_with(char::is_alphabetic));
    let mut spellings = Vec::new();
    for spelling in operations.iter().map(|op| op.spelling()) {
        if !spellings.contains(&spelling) && !spelling.is_empty() {
            spellings.push(spelling);
        }
    }
    spellings
}

fn constants(values: &[Value]) -> Vec<String> {
    let mut texts = Vec::new();
    for text in values.iter().map(|&value| number(value)) {
        if !texts.contains(&text) && text != "true" && text != "false" {
            texts.push(text);
        }
    }
    texts
}

/// A value as a literal. A large integer is likelier a mask than a number.
fn number(value: Value) -> String {
    const LARGEST_IN_DECIMAL: i128 = 9999;
    if value.scalar.is_int() && value.int() > LARGEST_IN_DECIMAL {
        return format!("{:#x}", value.bits);
    }
    values::text(&[value])
}

pub fn with_best<'a>(object: Object<'a>, best: &Best) -> Object<'a> {
    let extent = &best.extent;
    let mut object = object
        .with("verdict", best.verdict.name())
        .with("searched", extent.below.saturating_sub(1))
        .with("least", extent.is_least)
        .with("operations", spellings(&extent.operations))
        .with("constants", constants(&extent.constants))
        .with_any("forbidden", spellings(&best.forbidden));
    if let Some(form) = &best.unproved {
        object = object.with("unproved", form.as_str());
    }
    if best.is_interrupted {
        object = object.with("interrupted", true);
    }
    object
}

fn assignments<'a>(pairs: impl IntoIterator<Item = (&'a String, &'a Value)>) -> String {
    let assignment = |(name, &value): (&String, &Value)| format!("{name} = {}", number(value));
    pairs
        .into_iter()
        .map(assignment)
        .collect::<Vec<_>>()
        .join(", ")
}

fn fields<'a>(pairs: impl IntoIterator<Item = (&'a String, &'a Value)>) -> serde_json::Value {
    let field = |(name, &value): (&'a String, &Value)| (name, values::text(&[value]));
    pairs.into_iter().map(field).collect()
}

fn pairs(list: &[(String, Value)]) -> impl Iterator<Item = (&String, &Value)> {
    list.iter().map(|(name, value)| (name, value))
}

pub fn write(page: &mut Page, found: &Found) {
    match found {
        Found::Values(solved) => solution(page, solved),
        Found::Guard(guarded) => guard(page, guarded),
        Found::Rule(general) => rule(page, general),
    }
}

/// The answer alone, for `--quiet`.
pub fn line(found: &Found) -> String {
    match found {
        Found::Values(solved) if solved.values.is_empty() => solved.verdict.name().to_owned(),
        Found::Values(solved) => assignments(solved.unknowns.iter().zip(&solved.values)),
        Found::Guard(guarded) => guarded
            .guard
            .clone()
            .unwrap_or(guarded.verdict.name().to_owned()),
        Found::Rule(general) => format!("rule {}: {}", general.name, general.text),
    }
}

/// "holds if c > 0, proved." and then `rest`.
fn holds(page: &mut Page, opening: &str, what: &str, verdict: Verdict, rest: &str) {
    let pieces = [
        (Style::Plain, opening),
        (Style::Strong, &format!("{what},")),
        (proof::text::style(verdict), &format!("{}.", verdict.name())),
        (Style::Plain, rest),
    ];
    page.tab(MARGIN).wrap(MARGIN + 2, &pieces);
}

/// Says that nothing was found, and whether it is proved that nothing exists.
fn nothing(page: &mut Page, verdict: Verdict, names: &[String], sought: &str) {
    let names = listed(names, "and");
    let rest = match verdict {
        Verdict::Refuted if names.is_empty() => {
            "and it has no variable to put a condition on.".to_owned()
        }
        Verdict::Refuted => format!("for every value of {names}."),
        _ => format!("whether {sought} {names} would do: none was found."),
    };
    let pieces = [
        (proof::text::style(verdict), verdict.name()),
        (Style::Plain, &*rest),
    ];
    page.tab(MARGIN).wrap(MARGIN + 2, &pieces);
}

fn solution(page: &mut Page, solved: &Solved) {
    text::assumed_types(page, &solved.assumed);
    if solved.values.is_empty() {
        return nothing(page, solved.verdict, &solved.unknowns, "some value of");
    }
    let values = assignments(solved.unknowns.iter().zip(&solved.values));
    holds(page, "holds at", &values, solved.verdict, "");
}

fn guard(page: &mut Page, guarded: &Guarded) {
    match guarded.guard.as_deref() {
        None => nothing(
            page,
            guarded.verdict,
            &guarded.variables,
            "some condition on",
        ),
        Some("true") => holds(
            page,
            "holds",
            "as it stands",
            guarded.verdict,
            "It needs no condition.",
        ),
        Some(condition) => holds(
            page,
            "holds if",
            condition,
            guarded.verdict,
            &strength(guarded),
        ),
    }
    if let Some(types) = &guarded.only_for {
        let text = format!(
            "That is for {types}. No one condition was found for all the types of the claim."
        );
        page.paragraph(MARGIN, Style::Caution, &text);
    }
}

fn strength(guarded: &Guarded) -> String {
    if guarded.is_weakest {
        "No weaker condition will do.".to_owned()
    } else if guarded.also_at.is_empty() {
        "A weaker condition may do.".to_owned()
    } else {
        let values = assignments(pairs(&guarded.also_at));
        format!("It is not the weakest: the claim holds at {values} too.")
    }
}

fn rule(page: &mut Page, general: &General) {
    // One line, however long, so that it can be pasted.
    page.tab(MARGIN).put(Style::Faint, "rule ");
    page.put(Style::Name, &general.name).plain(": ");
    page.put(Style::Strong, &general.text).end();

    let outcome = &general.outcome;
    let mut rest = match outcome.verdict {
        Verdict::Proved => format!("for {}.", outcome.coverage()),
        _ => format!(
            "at {}; that is no proof.",
            counted(outcome.typings.len(), "typing")
        ),
    };
    if !general.case.is_empty() {
        rest += &format!(
            " The rewrite is its case {}.",
            assignments(pairs(&general.case))
        );
    }
    let verdict = (proof::text::style(outcome.verdict), outcome.verdict.name());
    page.tab(MARGIN)
        .wrap(MARGIN + 2, &[verdict, (Style::Plain, &rest)]);
}

pub fn object(found: &Found) -> Object<'static> {
    match found {
        Found::Values(solved) => Object::new("solve")
            .with_any("values", fields(solved.unknowns.iter().zip(&solved.values)))
            .with("verdict", solved.verdict.name())
            .with_any("assumed", super::json::assumed_types(&solved.assumed)),
        Found::Guard(guarded) => Object::new("guard")
            .with_some("guard", guarded.guard.as_deref())
            .with("verdict", guarded.verdict.name())
            .with("weakest", guarded.is_weakest)
            .with_any("also_holds_at", fields(pairs(&guarded.also_at)))
            .with_some("only_for", guarded.only_for.as_deref()),
        Found::Rule(general) => Object::new("generalize")
            .with("rule", line(found))
            .with("verdict", general.outcome.verdict.name())
            .with_any("case", fields(pairs(&general.case)))
            .with("types", proof::json::typings(&general.outcome)),
    }
}
