//! What is said about a trace, in words that the terminal and the handouts share.

use crate::diagnostic::{counted, excerpt, listed};
use crate::ir::{Arena, Id};
use crate::prove::Verdict;
use crate::rewrite::{HeldBack, RuleId, RuleSet, Step};
use crate::session::answer::Assumed;
use crate::syntax::Dialect;
use crate::typing::Findings;

/// Only this many of an expression's implicit conversions are marked and explained.
const MOST_CONVERSIONS: usize = 64;

/// "not declared, so assumed x, y: i32; f: f32", if any variable was not declared.
pub fn assumed_types(assumed: &Assumed) -> Option<String> {
    const MOST_NAMES: usize = 12;
    if assumed.is_empty() {
        return None;
    }
    let shown = &assumed[..assumed.len().min(MOST_NAMES)];

    let mut scalars = Vec::new();
    let mut declarations = Vec::new();
    for (_, scalar) in shown {
        if scalars.contains(&scalar) {
            continue;
        }
        scalars.push(scalar);
        let alike = shown.iter().filter(|(_, other)| other == scalar);
        let names: Vec<&str> = alike.map(|(name, _)| name.as_str()).collect();
        declarations.push(format!("{}: {scalar}", names.join(", ")));
    }

    let mut text = format!("not declared, so assumed {}", declarations.join("; "));
    if assumed.len() > shown.len() {
        text += &format!(", and {} more", assumed.len() - shown.len());
    }
    Some(text)
}

/// Whether `id` is a conversion that typing put in.
pub fn is_conversion(findings: &Findings, id: Id) -> bool {
    let mut conversions = findings.conversions.iter().take(MOST_CONVERSIONS);
    conversions.any(|conversion| conversion.node == id)
}

/// Why typing put its conversions in, with no reason given twice.
pub fn conversion_reasons(arena: &Arena, findings: &Findings) -> Vec<String> {
    let mut reasons = Vec::new();
    let conversions = &findings.conversions;
    for (position, conversion) in conversions.iter().enumerate().take(MOST_CONVERSIONS) {
        let reason = conversion.explain(arena);
        let mut earlier = conversions[..position].iter();
        let is_told = earlier.any(|other| other.is_mirror_of(conversion, arena));
        if !is_told && !reasons.contains(&reason) {
            reasons.push(reason);
        }
    }
    reasons
}

/// The first few of those reasons, and how the dialect differs.
pub fn typing_remarks(arena: &Arena, findings: &Findings) -> String {
    const MOST_REASONS: usize = 4;
    let mut reasons = conversion_reasons(arena, findings);
    reasons.truncate(MOST_REASONS);
    reasons.extend(findings.remarks.iter().map(ToString::to_string));
    reasons.join("; ")
}

/// Says how many steps, moves or lines were left out, if any were.
pub fn omission(count: usize, noun: &str) -> Option<String> {
    (count > 0).then(|| {
        let more = counted(count, &format!("more {noun}"));
        format!("… and {more}; `:set steps all` shows them")
    })
}

/// What stands before the input of a trace.
pub fn input_label(findings: &Findings) -> &'static str {
    match findings.dialect {
        Dialect::Pleat => "typed",
        Dialect::C | Dialect::Python => "read as",
    }
}

/// Why a step is right: what its rule says in general, and then its note on this expression.
pub fn sentence(step: &Step, rules: &RuleSet) -> String {
    let has_note = !step.note.is_empty();
    // A mechanism's note says all that its description would.
    if has_note && matches!(step.rule, RuleId::Mechanism(_)) {
        return step.note.clone();
    }

    let info = rules.info(step.rule);
    let mut sentence = if info.description.is_empty() {
        info.text.to_string()
    } else {
        step.sentence
            .as_deref()
            .unwrap_or(&info.description)
            .to_owned()
    };
    if has_note {
        if !sentence.ends_with(['.', '!', '?']) {
            sentence.push('.');
        }
        sentence.push(' ');
        sentence.push_str(&step.note);
    }
    if matches!(step.rule, RuleId::User(_)) && !info.file.is_empty() {
        sentence += &format!(" ({}:{})", info.file, info.line);
    }
    sentence
}

/// "Assumes no-nan and no-inf.", if the step assumes anything.
pub fn assumptions(step: &Step) -> Option<String> {
    if step.assumes.is_empty() {
        return None;
    }
    Some(format!("Assumes {}.", listed(step.assumes.names(), "and")))
}

/// "[proved]".
pub fn verdict_tag(verdict: Verdict) -> String {
    format!("[{}]", verdict.name())
}

/// What a rule that was held back would do, why it may not, and how to allow it.
/// The sentence goes on from the rule's name.
pub fn held_back(note: &HeldBack) -> String {
    format!(
        "{} Allow it with :assume {}",
        held_back_reason(note),
        note.needs
    )
}

/// The same, without how to allow it.
pub fn held_back_reason(note: &HeldBack) -> String {
    let after = excerpt(&note.after);
    let rewrite = if note.after == note.result {
        format!("would give {after}")
    } else {
        format!("would turn {} into {after}", excerpt(&note.before))
    };
    let fault = match note.breaks_at.as_deref() {
        None => "pleat has not shown that to be exact, though it found no input that breaks it"
            .to_owned(),
        Some([]) => "that changes the value".to_owned(),
        Some(input) => format!("is wrong for {}", assignments(input)),
    };
    let cause = match &note.cause {
        Some(cause) if note.breaks_at.as_deref() == Some(&[]) => format!(": {cause}"),
        Some(cause) => format!(", where {cause}"),
        None => String::new(),
    };
    format!("{rewrite}, but {fault}{cause}.")
}

/// "x = 1, y = 2".
fn assignments(input: &[(String, String)]) -> String {
    const MOST_VALUES: usize = 8;
    let mut texts = Vec::new();
    for (name, value) in input.iter().take(MOST_VALUES) {
        texts.push(format!("{name} = {value}"));
    }
    if input.len() > MOST_VALUES {
        texts.push("…".to_owned());
    }
    texts.join(", ")
}
