//! An exercise in the words that a student reads.

use super::exercise::{Exercise, Field, Kind};
use crate::diagnostic::{counted, listed};

/// An input: each variable's name and value.
pub type Sample = Vec<(String, String)>;

/// `x = 1, y = 2`, or with other words between.
pub fn joined(sample: &Sample, equals: &str, and: &str) -> String {
    sample
        .iter()
        .map(|(name, value)| format!("{name}{equals}{value}"))
        .collect::<Vec<_>>()
        .join(and)
}

#[derive(Clone, Debug)]
pub struct Question {
    pub name: String,
    pub points: u32,
    /// The author's words, if any, and then what is asked.
    pub text: String,
    /// The set-up, the expression or rule, and any goal, each after a label.
    pub lines: Vec<(&'static str, String)>,
    /// What an answer looks like.
    pub form: &'static str,
    pub is_stepped: bool,
}

impl Exercise {
    /// `samples` are inputs that a guard has to let through. Their condition is not shown, since it would be an answer.
    pub(super) fn question(&self, samples: &[Sample]) -> Question {
        let quoted = |name| {
            self.field(name)
                .map(|field| listed(field.words().map(|word| format!("`{word}`")), "and"))
        };
        let size = |noun: &str| match self.at_most {
            Some(0) => format!(" with no {noun}"),
            Some(most) => format!(" in at most {}", counted(most, noun)),
            None => String::new(),
        };
        let using = quoted("using")
            .map(|operations| format!(", using only {operations}"))
            .unwrap_or_default();
        let (task, label, form) = match self.kind {
            Kind::Simplify => (
                format!("Write this{}{using}.", size("operation")),
                "simplify",
                "an expression",
            ),
            Kind::Type => (
                "What is the type of this?".to_owned(),
                "type of",
                "a type, such as u8",
            ),
            Kind::Value => (
                "What is the value of this?".to_owned(),
                "value of",
                "a literal",
            ),
            Kind::Next => (
                "Which step does the optimizer take first?".to_owned(),
                "start",
                "the whole expression after that one step, or the rule's name",
            ),
            Kind::Break => (
                "Find an input on which the two sides of this rule differ.".to_owned(),
                "rule",
                "NAME = VALUE for each variable, with commas between",
            ),
            Kind::Repair => {
                let about = quoted("about")
                    .map(|names| format!(" on {names}"))
                    .unwrap_or_default();
                let limit = self
                    .at_most
                    .map(|most| format!(", with at most {}", counted(most, "operation")));
                let mut task = format!(
                    "Write a guard{about} that makes this rule right{}{using}.",
                    limit.unwrap_or_default()
                );
                if self.field("covers").is_some() {
                    task += match samples {
                        [] => " It must not be stricter than it has to be.",
                        _ => " It must allow the inputs shown, and the others of their kind.",
                    };
                }
                (task, "rule", "a condition")
            }
            Kind::Reach => (
                format!("Reach the goal from the start{}.", size("move")),
                "start",
                "the rule of each move, with commas between",
            ),
        };
        let mut lines: Vec<_> = self
            .all("with")
            .map(|field| ("with", code(field)))
            .collect();
        lines.push((label, code(&self.subject)));
        lines.extend(self.field("goal").map(|field| ("goal", code(field))));
        let shown: Vec<String> = samples
            .iter()
            .map(|sample| joined(sample, " = ", ", "))
            .collect();
        lines.extend(
            (!shown.is_empty()).then(|| ("must allow", format!("{}; …", shown.join("; ")))),
        );
        let text = self
            .field("ask")
            .map_or(task.clone(), |ask| format!("{task} {}", ask.prose()));
        Question {
            name: self.name.clone(),
            points: self.points,
            text,
            lines,
            form,
            is_stepped: self.kind == Kind::Reach,
        }
    }
}

/// A field as one line, without the comments, which are the author's own.
fn code(field: &Field) -> String {
    let lines = field
        .value()
        .lines()
        .flat_map(|line| line.split('#').next())
        .map(str::trim);
    lines
        .collect::<Vec<_>>()
        .join(if field.value().lines().count() > 1 && is_script(field) {
            "; "
        } else {
            " "
        })
}

/// Whether the lines of a field are statements of their own.
fn is_script(field: &Field) -> bool {
    crate::session::Session::splitter()
        .split(field.value())
        .len()
        >= field.value().lines().count()
}
