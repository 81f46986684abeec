//! A lesson: a script whose comments are its paragraphs, with exercises among the statements.

use super::exercise::{self, Exercise, Fault};
use crate::diagnostic::Diagnostic;
use crate::session::Session;
use crate::syntax::{self, RawStatement, Tree};

#[derive(Debug)]
pub struct Lesson {
    /// The first line, if that is a comment that stands alone.
    pub title: Option<String>,
    pub parts: Vec<Part>,
}

#[derive(Debug)]
pub enum Part {
    Paragraph(String),
    Statement(RawStatement),
    Exercise(Box<Exercise>),
}

impl Lesson {
    pub fn read(text: &str) -> Result<Lesson, Fault> {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let all: Vec<(usize, &str)> = (1..).zip(text.split(['\n', '\r'])).collect();
        let (mut splitter, mut parts, mut rest) = (Session::splitter(), Vec::new(), &all[..]);
        while let Some(&(_, line)) = rest.first() {
            let run = |belongs: fn(&str) -> bool| {
                1 + rest[1..]
                    .iter()
                    .take_while(|(_, line)| belongs(line))
                    .count()
            };
            let (mut ended, mut part, mut length) = (Vec::new(), None, 1);
            if Exercise::starts_at(line) {
                length = run(|line| !line.trim().is_empty() && !Exercise::starts_at(line));
                part = Some(Part::Exercise(Box::new(Exercise::read(
                    rest[0],
                    &rest[1..length],
                )?)));
                // The splitter counts lines.
                (0..length).for_each(|_| splitter.push_line("", &mut ended));
            } else {
                if !splitter.is_open() && words_of(line).is_some() {
                    length = run(|line| words_of(line).is_some());
                    let lines: Vec<&str> = rest[..length]
                        .iter()
                        .filter_map(|(_, line)| words_of(line))
                        .collect();
                    // The comment directly above a rule is its description, and stays with it.
                    let is_description = rest.get(length).is_some_and(|(_, next)| is_rule(next));
                    part = (!is_description).then(|| Part::Paragraph(lines.join(" ")));
                }
                rest[..length]
                    .iter()
                    .for_each(|(_, line)| splitter.push_line(line, &mut ended));
            }
            rest = &rest[length..];
            ended.extend(rest.is_empty().then(|| splitter.finish()).flatten());
            for statement in ended {
                parts.push(Part::Statement(checked(statement)?));
            }
            parts.extend(part);
        }
        let mut lines = all
            .iter()
            .map(|(_, line)| line)
            .skip_while(|line| line.trim().is_empty());
        let title = lines
            .next()
            .and_then(|line| words_of(line))
            .map(str::to_owned);
        let title = title.filter(|_| {
            lines
                .next()
                .is_none_or(|line| matches!(line.trim(), "" | "#"))
        });
        parts.drain(..usize::from(title.is_some()));
        let lesson = Lesson { title, parts };
        lesson.check_names().map(|()| lesson)
    }

    pub fn exercises(&self) -> impl Iterator<Item = &Exercise> {
        self.parts.iter().filter_map(|part| {
            if let Part::Exercise(exercise) = part {
                Some(&**exercise)
            } else {
                None
            }
        })
    }

    /// The position of the part that follows the exercise called `name`.
    pub fn position_after(&self, name: &str) -> Option<usize> {
        let is_it = |part: &Part| matches!(part, Part::Exercise(exercise) if exercise.name == name);
        self.parts.iter().position(is_it).map(|at| at + 1)
    }

    /// Answers and progress find an exercise by its name, in any case.
    fn check_names(&self) -> Result<(), Fault> {
        let mut seen = rustc_hash::FxHashSet::default();
        self.exercises()
            .find(|exercise| !seen.insert(exercise.name.to_lowercase()))
            .map_or(Ok(()), |again| {
                Err(again
                    .heading
                    .fault(again.heading.error("an earlier exercise has this name")))
            })
    }
}

/// The text of a comment line that has any.
fn words_of(line: &str) -> Option<&str> {
    let words = line
        .trim_start()
        .strip_prefix('#')?
        .trim_start_matches('#')
        .trim();
    (!words.is_empty()).then_some(words)
}

fn is_rule(line: &str) -> bool {
    line.split_whitespace().next() == Some("rule")
}

/// A field that a blank line cut off from its exercise must not be lost without a word.
fn checked(mut statement: RawStatement) -> Result<RawStatement, Fault> {
    if !is_rule(statement.text()) {
        statement.comment.clear();
    }
    let text = statement.text();
    if exercise::is_field(text) && syntax::parse_statement(text, &mut Tree::default()).is_err() {
        let diagnostic = Diagnostic::new(statement.span(), "this field belongs to no exercise");
        let help = "an exercise starts with `exercise NAME` and ends at a blank line";
        return Err(Fault {
            diagnostic: diagnostic.help(help),
            place: Box::new(statement),
        });
    }
    Ok(statement)
}
