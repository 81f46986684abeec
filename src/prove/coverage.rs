//! Says in words which types a verdict covers.

use super::{Outcome, TypingOutcome, Verdict};
use crate::diagnostic::{counted, excerpt, listed};
use crate::ir::{Kinds, Scalar, Type};

/// From the widest, with what stands for all the types of each.
const KIND_NAMES: [(Kinds, &str); 6] = [
    (Kinds::ANY, "every type"),
    (Kinds::INT, "integers"),
    (Kinds::SIGNED, "signed integers"),
    (Kinds::UNSIGNED, "unsigned integers"),
    (Kinds::FLOAT, "floats"),
    (Kinds::COMPLEX, "complex numbers"),
];

impl TypingOutcome {
    /// The one type of its variables, or each variable with its own.
    pub fn label(&self) -> String {
        match self.only_type() {
            Some(ty) => ty.to_string(),
            None => {
                let variables: Vec<String> = self
                    .variables
                    .iter()
                    .map(|(name, ty)| format!("{name}: {ty}"))
                    .collect();
                format!("({})", variables.join(", "))
            }
        }
    }

    fn only_type(&self) -> Option<Type> {
        let first = self.variables.first().map_or(self.ty, |&(_, ty)| ty);
        self.variables
            .iter()
            .all(|&(_, ty)| ty == first)
            .then_some(first)
    }
}

/// "i8, u8 and i16", or the first few of many choices.
pub fn types_in_words(typings: &[&TypingOutcome]) -> String {
    const MOST_SHOWN: usize = 14;
    let mut seen = rustc_hash::FxHashSet::default();
    let labels: Vec<String> = typings
        .iter()
        .map(|typing| typing.label())
        .filter(|own| seen.insert(own.clone()))
        .collect();
    let most = if typings.iter().any(|typing| typing.only_type().is_none()) {
        2
    } else {
        MOST_SHOWN
    };
    let more =
        (labels.len() > most).then(|| counted(labels.len() - most, "more choice") + " of types");
    listed(
        labels
            .iter()
            .take(most)
            .map(|label| excerpt(label))
            .chain(more),
        "and",
    )
}

impl Outcome {
    /// The types at which the claim is proved, in few words: "bool", "floats", "a: integers; c: bool".
    pub fn coverage(&self) -> String {
        let proved: Vec<&TypingOutcome> = self
            .typings
            .iter()
            .filter(|typing| typing.verdict == Verdict::Proved)
            .collect();
        if let Some(types) = proved
            .iter()
            .map(|typing| typing.only_type())
            .collect::<Option<Vec<Type>>>()
        {
            return set_in_words(&types, "and");
        }
        let mut groups: Vec<(Vec<&str>, String)> = Vec::new();
        for (name, _) in &proved[0].variables {
            let variables = proved.iter().flat_map(|typing| &typing.variables);
            let types: Vec<Type> = variables
                .filter(|(own, _)| own == name)
                .map(|&(_, ty)| ty)
                .collect();
            let words = set_in_words(&types, "or");
            match groups.iter_mut().find(|(_, own)| *own == words) {
                Some((names, _)) => names.push(name),
                None => groups.push((vec![name], words)),
            }
        }
        groups
            .iter()
            .map(|(names, words)| format!("{}: {words}", names.join(", ")))
            .collect::<Vec<_>>()
            .join("; ")
    }
}

/// `types`, with one word for each kind that they have all of.
fn set_in_words(types: &[Type], conjunction: &str) -> String {
    let mut rest = types.to_vec();
    rest.sort_unstable();
    rest.dedup();
    let mut words = Vec::new();
    for (kinds, name) in KIND_NAMES {
        if kinds
            .scalars()
            .all(|scalar: Scalar| rest.contains(&scalar.into()))
        {
            rest.retain(|ty| ty.is_vector() || !kinds.has(ty.scalar));
            words.push(name.to_owned());
        }
    }
    listed(
        words.into_iter().chain(rest.iter().map(Type::to_string)),
        conjunction,
    )
}
