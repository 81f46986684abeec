//! A student's file of answers: `NAME: ANSWER` for each exercise. Whatever it holds, it can be read.

use super::exercise::{Exercise, is_name_char};
use crate::diagnostic::{closest, excerpt};
use crate::session::Session;

const MOST_NOTES: usize = 20;

#[derive(Clone, Debug, Default)]
pub struct Answers {
    /// One for each exercise, empty where there is none.
    pub texts: Vec<String>,
    /// What was not taken as an answer, and why.
    pub notes: Vec<String>,
}

impl Answers {
    pub fn read(text: &str, exercises: &[&Exercise]) -> Answers {
        let mut entries: Vec<(usize, usize, String)> = Vec::new();
        let (mut notes, mut may_go_on, mut splitter) = (Vec::new(), false, Session::splitter());
        for (number, line) in (1..).zip(text.lines()) {
            let code = line
                .split('#')
                .next()
                .unwrap_or_default()
                .trim_matches(is_blank);
            let labelled = split_label(code);
            let position = labelled.and_then(|(label, _)| find(label, exercises));
            match (position.zip(labelled), entries.last_mut()) {
                _ if code.is_empty() => continue,
                (Some((position, (_, answer))), _) => {
                    entries.push((position, number, answer.to_owned()));
                    splitter = Session::splitter();
                    splitter.push_line(answer, &mut Vec::new());
                    may_go_on = true;
                }
                (_, Some((.., answer)))
                    if may_go_on
                        && (splitter.is_open()
                            || labelled.is_none()
                                && (answer.is_empty()
                                    || answer.ends_with(',')
                                    || goes_on(code))) =>
                {
                    answer.extend([if answer.is_empty() { "" } else { " " }, code]);
                    splitter.push_line(code, &mut Vec::new());
                }
                _ => {
                    notes.push((
                        number,
                        stray(code, labelled.map(|(label, _)| label), exercises),
                    ));
                    may_go_on = false;
                }
            }
        }
        let mut texts = vec![String::new(); exercises.len()];
        for (position, number, answer) in entries
            .into_iter()
            .filter(|(.., answer)| !answer.is_empty())
        {
            if !texts[position].is_empty() {
                notes.push((
                    number,
                    format!(
                        "{} is answered again, and the last answer counts",
                        exercises[position].name
                    ),
                ));
            }
            texts[position] = answer;
        }
        notes.sort();
        let more = (notes.len() > MOST_NOTES)
            .then(|| format!("and {} more such lines", notes.len() - MOST_NOTES));
        let notes = notes
            .into_iter()
            .take(MOST_NOTES)
            .map(|(number, note)| format!("line {number}: {note}"));
        Answers {
            texts,
            notes: notes.chain(more).collect(),
        }
    }
}

fn is_blank(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}')
}

/// Whether a line starts with what can only follow an operand.
fn goes_on(code: &str) -> bool {
    code.starts_with(|c| "+-*/%&|^<>?−×".contains(c))
}

/// The label of `NAME: ANSWER` or `exercise NAME: ANSWER`, and the answer.
fn split_label(code: &str) -> Option<(&str, &str)> {
    let (label, answer) = code.split_once([':', '：'])?;
    let label = match label.trim().split_once(char::is_whitespace) {
        Some((first, name)) if first.eq_ignore_ascii_case("exercise") => name.trim(),
        _ => label.trim(),
    };
    let is_name = !label.is_empty()
        && label
            .chars()
            .all(|c| is_name_char(c) || matches!(c, '−' | '–'));
    is_name.then(|| (label, answer.trim_matches(is_blank)))
}

fn find(label: &str, exercises: &[&Exercise]) -> Option<usize> {
    let label = label.to_lowercase().replace(['−', '–'], "-");
    exercises
        .iter()
        .position(|exercise| exercise.name.to_lowercase() == label)
}

fn stray(code: &str, label: Option<&str>, exercises: &[&Exercise]) -> String {
    let Some(label) = label else {
        return format!(
            "`{}` is left out: an answer is written `NAME: ANSWER`",
            excerpt(code)
        );
    };
    let near = closest(label, exercises.iter().map(|exercise| &exercise.name));
    let near = near
        .map(|name| format!("; did you mean `{name}`?"))
        .unwrap_or_default();
    format!("no exercise is called `{}`{near}", excerpt(label))
}
