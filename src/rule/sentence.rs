//! A rule's sentence, as a template that each step fills in.
//!
//! A variable of the rule in braces is a *hole*. Where `a + b - b => a` has matched `x + 7 - 7`,
//! "Adding {b} and subtracting it again cancel." is shown as "Adding 7 and subtracting it again
//! cancel." The hole `{c:power}` shows a constant as a power of two: "2**3" for 8.
//!
//! Braces around anything else are ordinary text, so a comment may speak of `{0, +, 1}<L>`.

/// The characters that make the text around a hole a formula.
const OPERATORS: [char; 11] = ['+', '-', '*', '/', '%', '&', '|', '^', '~', '<', '>'];

/// What stands for `{c:power}` where there is no number to show.
pub const SOME_POWER: &str = "a power of two";

/// A place in a sentence for what a variable matched.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hole<'a> {
    pub variable: &'a str,
    pub form: HoleForm,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HoleForm {
    /// Among words.
    Prose,
    /// Beside an operator, where a compound expression needs brackets.
    Operand,
    /// As a power of two.
    Power,
}

/// `sentence` with the text that `text_of` gives in place of each hole. Where that is `None`, the
/// braces held no variable, and stay.
pub fn fill(sentence: &str, mut text_of: impl FnMut(Hole) -> Option<String>) -> String {
    let mut filled = String::with_capacity(sentence.len());
    let mut copied = 0;
    for (open, _) in sentence.match_indices('{') {
        let Some((inside, after)) = sentence[open + 1..].split_once('}') else {
            break;
        };
        let hole = Hole::read(&sentence[..open], inside, after);
        if let Some(text) = text_of(hole) {
            filled.push_str(&sentence[copied..open]);
            filled.push_str(&text);
            copied = sentence.len() - after.len();
        }
    }
    filled.push_str(&sentence[copied..]);
    filled
}

impl<'a> Hole<'a> {
    /// The hole that has `inside` between its braces.
    fn read(before: &str, inside: &'a str, after: &str) -> Hole<'a> {
        if let Some(variable) = inside.strip_suffix(":power") {
            return Hole {
                variable,
                form: HoleForm::Power,
            };
        }
        let is_operand =
            before.trim_end().ends_with(OPERATORS) || after.trim_start().starts_with(OPERATORS);
        let form = if is_operand {
            HoleForm::Operand
        } else {
            HoleForm::Prose
        };
        Hole {
            variable: inside,
            form,
        }
    }

    /// The hole as it is shown beside the rule's text, where the letters have their meaning.
    pub fn as_letter(self) -> String {
        match self.form {
            HoleForm::Prose => format!("`{}`", self.variable),
            HoleForm::Operand => self.variable.to_owned(),
            HoleForm::Power => SOME_POWER.to_owned(),
        }
    }
}

/// Those of `variables` for which `sentence` has a hole.
pub fn mentioned<'a>(sentence: &str, variables: impl Iterator<Item = &'a str>) -> Vec<String> {
    let has_hole = |name: &&str| {
        sentence.contains(&format!("{{{name}}}")) || sentence.contains(&format!("{{{name}:power}}"))
    };
    variables.filter(has_hole).map(str::to_owned).collect()
}
