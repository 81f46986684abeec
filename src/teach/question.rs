//! An exercise in the words that a student reads.

use super::exercise::{Exercise, Field, Kind};
use crate::diagnostic::{counted, listed};
use crate::session::Session;
use crate::syntax::opening;

/// An input: each variable's name and value.
pub type Sample = Vec<(String, String)>;

/// `x = 1, y = 2`, or with other words between.
pub fn joined(sample: &Sample, equals: &str, and: &str) -> String {
    let equation = |(name, value): &(String, String)| format!("{name}{equals}{value}");
    let equations: Vec<String> = sample.iter().map(equation).collect();
    equations.join(and)
}

#[derive(Clone, Debug)]
pub struct Question {
    pub name: String,
    pub points: u32,
    /// The author's words, if any, and then what is asked.
    pub text: String,
    /// The set-up, the expression or rule, and any goal.
    pub lines: Vec<Line>,
    /// What an answer looks like.
    pub form: &'static str,
    pub is_stepped: bool,
}

/// A line of code in a question, or a program of several.
#[derive(Clone, Debug)]
pub struct Line {
    pub label: &'static str,
    pub code: String,
}

impl Kind {
    /// What stands before the expression or rule that the exercise is about.
    fn subject_label(self) -> &'static str {
        match self {
            Kind::Simplify => "simplify",
            Kind::Type => "type of",
            Kind::Value => "value of",
            Kind::Next | Kind::Reach => "start",
            Kind::Break | Kind::Repair => "rule",
            Kind::Live | Kind::Dominators | Kind::Phis => "in",
            Kind::Optimize => "optimize",
        }
    }

    fn form_of_answer(self) -> &'static str {
        match self {
            Kind::Simplify => "an expression",
            Kind::Type => "a type, such as u8",
            Kind::Value => "a literal",
            Kind::Next => "the whole expression after that one step, or the rule's name",
            Kind::Break => "NAME = VALUE for each variable, with commas between",
            Kind::Repair => "a condition",
            Kind::Reach => "the rule of each move, with commas between",
            Kind::Live => "variables with commas between, or `none`",
            Kind::Dominators | Kind::Phis => "blocks with commas between, or `none`",
            Kind::Optimize => "statements on one line, with `;` between them",
        }
    }
}

impl Exercise {
    /// `samples` are inputs that a guard has to let through. Their condition is not shown, since it
    /// would be an answer.
    pub(super) fn question(&self, samples: &[Sample]) -> Question {
        let mut text = self.task(samples);
        if let Some(ask) = self.field("ask") {
            text += &format!(" {}", ask.prose());
        }
        Question {
            name: self.name.clone(),
            points: self.points,
            text,
            lines: self.lines(samples),
            form: self.kind.form_of_answer(),
            is_stepped: self.kind == Kind::Reach,
        }
    }

    /// What is asked.
    fn task(&self, samples: &[Sample]) -> String {
        match self.kind {
            Kind::Simplify => format!(
                "Write this{}{}{}.",
                self.limit("operation"),
                self.cost_limit(),
                self.using()
            ),
            Kind::Type => "What is the type of this?".to_owned(),
            Kind::Value => "What is the value of this?".to_owned(),
            Kind::Next => "Which step does the optimizer take first?".to_owned(),
            Kind::Break => "Find an input on which the two sides of this rule differ.".to_owned(),
            Kind::Repair => self.repair_task(samples),
            Kind::Reach => format!("Reach the goal from the start{}.", self.limit("move")),
            Kind::Live => format!(
                "Which variables are live at the start of `{}`?",
                self.place().prose()
            ),
            Kind::Dominators => format!(
                "Which blocks dominate `{}`? Count it among them.",
                self.place().prose()
            ),
            Kind::Phis => format!(
                "Which blocks need a phi for `{}`? Leave out any where it is dead.",
                self.place().prose()
            ),
            Kind::Optimize => format!(
                "Do the same as this{}{}{}.",
                self.limit("instruction"),
                self.cost_limit(),
                self.run_limit()
            ),
        }
    }

    fn repair_task(&self, samples: &[Sample]) -> String {
        let mut task = "Write a guard".to_owned();
        if let Some(names) = self.quoted_words("about") {
            task += &format!(" on {names}");
        }
        task += " that makes this rule right";
        if let Some(most) = self.limits.count {
            task += &format!(", with at most {}", counted(most, "operation"));
        }
        task += &format!("{}{}.", self.cost_limit(), self.using());
        if self.field("covers").is_some() {
            task += match samples {
                [] => " It must not be stricter than it has to be.",
                _ => " It must allow the inputs shown, and the others of their kind.",
            };
        }
        task
    }

    /// " in at most 2 moves", or nothing.
    fn limit(&self, noun: &str) -> String {
        match self.limits.count {
            Some(0) => format!(" with no {noun}"),
            Some(most) => format!(" in at most {}", counted(most, noun)),
            None => String::new(),
        }
    }

    /// " at a cost of at most 5", or nothing.
    fn cost_limit(&self) -> String {
        self.limits
            .cost
            .map(|most| format!(" at a cost of at most {most}"))
            .unwrap_or_default()
    }

    /// ", executing at most 40 instructions on `(10)`", or nothing.
    fn run_limit(&self) -> String {
        let Some(most) = self.limits.executed else {
            return String::new();
        };
        let inputs = listed(
            self.all("on").map(|field| format!("`{}`", field.prose())),
            "and",
        );
        format!(
            ", executing at most {} for the arguments {inputs}",
            counted(most as usize, "instruction")
        )
    }

    /// ", using only `+` and `<<`", or nothing.
    fn using(&self) -> String {
        match self.quoted_words("using") {
            Some(operations) => format!(", using only {operations}"),
            None => String::new(),
        }
    }

    /// The words of a field, as code in a sentence.
    fn quoted_words(&self, name: &'static str) -> Option<String> {
        let words = self.field(name)?.words();
        Some(listed(words.map(|word| format!("`{word}`")), "and"))
    }

    fn lines(&self, samples: &[Sample]) -> Vec<Line> {
        let mut lines = Vec::new();
        let mut add = |label, code| lines.push(Line { label, code });
        for set_up in self.all("with") {
            add("with", code(set_up));
        }
        let subject = if self.kind.is_on_program() {
            self.subject.verbatim()
        } else {
            code(&self.subject)
        };
        add(self.kind.subject_label(), subject);
        if let Some(goal) = self.field("goal") {
            add("goal", code(goal));
        }
        if !samples.is_empty() {
            let inputs: Vec<String> = samples.iter().map(|one| joined(one, " = ", ", ")).collect();
            add("must allow", format!("{}; …", inputs.join("; ")));
        }
        lines
    }
}

/// A field without the comments, which are the author's own. Only a program keeps its line breaks.
fn code(field: &Field) -> String {
    if opening(field.value()).is_some() {
        return field.verbatim();
    }
    let mut lines = Vec::new();
    for line in field.value().lines() {
        let (code, _comment) = line.split_once('#').unwrap_or((line, ""));
        lines.push(code.trim());
    }
    // The lines are either statements of their own, or one that goes on.
    let statements = Session::splitter().split(field.value());
    let is_script = statements.len() >= lines.len();
    lines.join(if is_script { "; " } else { " " })
}
