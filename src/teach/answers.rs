//! A student's file of answers: `NAME: ANSWER` for each exercise. Whatever it holds, it can be read.

use super::exercise::{Exercise, Kind, is_name_char};
use crate::diagnostic::{closest, excerpt};
use crate::session::Session;
use crate::syntax::Splitter;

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
        let mut reader = Reader {
            exercises,
            entries: Vec::new(),
            notes: Vec::new(),
            last_answer: None,
        };
        for (number, line) in (1..).zip(text.lines()) {
            let code = line.split('#').next().unwrap_or_default();
            reader.read_line(code.trim_matches(is_blank), number);
        }
        reader.finish()
    }
}

/// An answer as the file has it.
struct Entry {
    /// The exercise's position.
    exercise: usize,
    line: usize,
    text: String,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Note {
    line: usize,
    text: String,
}

struct Reader<'a> {
    exercises: &'a [&'a Exercise],
    entries: Vec<Entry>,
    notes: Vec<Note>,
    /// It has read the last entry, and knows whether a bracket is open. `None` if no further line may join that.
    last_answer: Option<Splitter>,
}

impl Reader<'_> {
    fn read_line(&mut self, code: &str, line: usize) {
        if code.is_empty() {
            return;
        }
        let labelled = split_label(code);
        let starts_answer =
            labelled.is_some_and(|(label, _)| find(label, self.exercises).is_some());
        if !starts_answer && self.continue_program(code) {
            return;
        }
        if let Some((label, answer)) = labelled
            && let Some(exercise) = find(label, self.exercises)
        {
            let text = answer.to_owned();
            self.entries.push(Entry {
                exercise,
                line,
                text,
            });
            let splitter = self.last_answer.insert(Session::splitter());
            splitter.push_line(answer, &mut Vec::new());
            return;
        }

        if let Some(splitter) = &mut self.last_answer
            && let Some(Entry { text, .. }) = self.entries.last_mut()
        {
            let reads_on = text.is_empty() || text.ends_with(',') || goes_on(code);
            if splitter.is_open() || (labelled.is_none() && reads_on) {
                if !text.is_empty() {
                    text.push(' ');
                }
                text.push_str(code);
                splitter.push_line(code, &mut Vec::new());
                return;
            }
        }

        let text = stray(code, labelled.map(|(label, _)| label), self.exercises);
        self.notes.push(Note { line, text });
        self.last_answer = None;
    }

    /// A program goes on up to the next answer, and keeps its line breaks. Says whether one is being read.
    fn continue_program(&mut self, code: &str) -> bool {
        let Some(Entry { exercise, text, .. }) = self.entries.last_mut() else {
            return false;
        };
        if self.exercises[*exercise].kind != Kind::Optimize {
            return false;
        }
        if !text.is_empty() {
            text.push('\n');
        }
        text.push_str(code);
        true
    }

    fn finish(mut self) -> Answers {
        let mut texts = vec![String::new(); self.exercises.len()];
        self.entries.retain(|entry| !entry.text.is_empty());
        for entry in self.entries {
            if !texts[entry.exercise].is_empty() {
                let name = &self.exercises[entry.exercise].name;
                self.notes.push(Note {
                    line: entry.line,
                    text: format!("{name} is answered again, and the last answer counts"),
                });
            }
            texts[entry.exercise] = entry.text;
        }

        self.notes.sort();
        let mut notes = Vec::new();
        for Note { line, text } in self.notes.iter().take(MOST_NOTES) {
            notes.push(format!("line {line}: {text}"));
        }
        if self.notes.len() > MOST_NOTES {
            notes.push(format!(
                "and {} more such lines",
                self.notes.len() - MOST_NOTES
            ));
        }
        Answers { texts, notes }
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
    let fits_name = |c: char| is_name_char(c) || matches!(c, '−' | '–');
    if label.is_empty() || !label.chars().all(fits_name) {
        return None;
    }
    Some((label, answer.trim_matches(is_blank)))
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
    let unknown = format!("no exercise is called `{}`", excerpt(label));
    match closest(label, exercises.iter().map(|exercise| &exercise.name)) {
        Some(name) => format!("{unknown}; did you mean `{name}`?"),
        None => unknown,
    }
}
