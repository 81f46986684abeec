//! Says in words which types a verdict covers.

use super::{Outcome, TypingOutcome, Verdict};
use crate::diagnostic::{counted, excerpt, listed};
use crate::ir::{Kinds, Type};
use rustc_hash::FxHashSet;

/// The words that stand for all the types of a kind, from the widest kind down.
const KIND_NAMES: [(Kinds, &str); 6] = [
    (Kinds::ANY, "every type"),
    (Kinds::INT, "integers"),
    (Kinds::SIGNED, "signed integers"),
    (Kinds::UNSIGNED, "unsigned integers"),
    (Kinds::FLOAT, "floats"),
    (Kinds::COMPLEX, "complex numbers"),
];

/// The most labels in a list, where each is one type and where some name each variable.
const MOST_SHORT_LABELS: usize = 14;
const MOST_LONG_LABELS: usize = 2;

impl TypingOutcome {
    /// The one type of its variables, or each variable with its own: "i8", "(a: i8, c: bool)".
    pub fn label(&self) -> String {
        if let Some(ty) = self.only_type() {
            return ty.to_string();
        }
        let mut declarations = Vec::new();
        for (name, ty) in &self.variables {
            declarations.push(format!("{name}: {ty}"));
        }
        format!("({})", declarations.join(", "))
    }

    /// The type that all its variables have, or that of its sides if it has no variable.
    fn only_type(&self) -> Option<Type> {
        let Some(&(_, first)) = self.variables.first() else {
            return Some(self.ty);
        };
        if self.variables.iter().all(|&(_, ty)| ty == first) {
            Some(first)
        } else {
            None
        }
    }
}

/// "i8, u8 and i16", or the first few of many choices.
pub fn types_in_words(typings: &[&TypingOutcome]) -> String {
    let mut seen = FxHashSet::default();
    let mut labels = Vec::new();
    for typing in typings {
        let label = typing.label();
        if seen.insert(label.clone()) {
            labels.push(excerpt(&label));
        }
    }

    let most = if typings.iter().all(|typing| typing.only_type().is_some()) {
        MOST_SHORT_LABELS
    } else {
        MOST_LONG_LABELS
    };
    if labels.len() > most {
        let rest = counted(labels.len() - most, "more choice");
        labels.truncate(most);
        labels.push(format!("{rest} of types"));
    }
    listed(labels, "and")
}

/// Variables that range over the same types.
struct Group<'a> {
    names: Vec<&'a str>,
    types: String,
}

impl Outcome {
    /// The types at which the claim is proved, in few words: "floats", "a: integers; c: bool".
    pub fn coverage(&self) -> String {
        let is_proved = |typing: &&TypingOutcome| typing.verdict == Verdict::Proved;
        let proved: Vec<&TypingOutcome> = self.typings.iter().filter(is_proved).collect();
        let only_types: Option<Vec<Type>> = proved.iter().map(|own| own.only_type()).collect();
        if let Some(types) = only_types {
            return set_in_words(types, "and");
        }

        let mut parts = Vec::new();
        for group in groups(&proved) {
            parts.push(format!("{}: {}", group.names.join(", "), group.types));
        }
        parts.join("; ")
    }
}

fn groups<'a>(typings: &[&'a TypingOutcome]) -> Vec<Group<'a>> {
    let mut groups: Vec<Group> = Vec::new();
    for (name, _) in &typings[0].variables {
        let types = set_in_words(types_of(name, typings), "or");
        match groups.iter_mut().find(|group| group.types == types) {
            Some(group) => group.names.push(name),
            None => groups.push(Group {
                names: vec![name],
                types,
            }),
        }
    }
    groups
}

fn types_of(variable: &str, typings: &[&TypingOutcome]) -> Vec<Type> {
    let mut types = Vec::new();
    for (name, ty) in typings.iter().flat_map(|typing| &typing.variables) {
        if name == variable {
            types.push(*ty);
        }
    }
    types
}

/// `types`, with one word for each kind that they have all of.
fn set_in_words(mut types: Vec<Type>, conjunction: &str) -> String {
    types.sort_unstable();
    types.dedup();

    let mut words = Vec::new();
    for (kinds, name) in KIND_NAMES {
        if kinds.scalars().all(|scalar| types.contains(&scalar.into())) {
            types.retain(|ty| ty.is_vector() || !kinds.has(ty.scalar));
            words.push(name.to_owned());
        }
    }
    words.extend(types.iter().map(Type::to_string));
    listed(words, conjunction)
}
