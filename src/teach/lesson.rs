//! A lesson: a script whose comments are its paragraphs, with exercises among the statements.

use super::exercise::{self, Exercise, Fault, Line};
use crate::diagnostic::Diagnostic;
use crate::session::Session;
use crate::syntax::{self, RawStatement, Splitter, Tree};
use rustc_hash::FxHashSet;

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
        let mut lines = Vec::new();
        for (number, text) in (1..).zip(text.split(['\n', '\r'])) {
            lines.push(Line { number, text });
        }

        let mut reader = Reader {
            rest: &lines,
            splitter: Session::splitter(),
            parts: Vec::new(),
        };
        reader.read_all()?;
        let mut parts = reader.parts;
        let title = title(&lines);
        if title.is_some() {
            // It has been read as the first paragraph.
            parts.remove(0);
        }
        let lesson = Lesson { title, parts };
        lesson.check_names()?;
        Ok(lesson)
    }

    pub fn exercises(&self) -> impl Iterator<Item = &Exercise> {
        self.parts.iter().filter_map(|part| match part {
            Part::Exercise(exercise) => Some(&**exercise),
            Part::Paragraph(_) | Part::Statement(_) => None,
        })
    }

    /// The position of the part that follows the exercise called `name`.
    pub fn position_after(&self, name: &str) -> Option<usize> {
        let is_it = |part: &Part| matches!(part, Part::Exercise(exercise) if exercise.name == name);
        self.parts.iter().position(is_it).map(|at| at + 1)
    }

    /// Answers and progress find an exercise by its name, in any case.
    fn check_names(&self) -> Result<(), Fault> {
        let mut seen = FxHashSet::default();
        for Exercise { name, heading, .. } in self.exercises() {
            if !seen.insert(name.to_lowercase()) {
                return Err(heading.refusal("an earlier exercise has this name"));
            }
        }
        Ok(())
    }
}

struct Reader<'a> {
    rest: &'a [Line<'a>],
    /// It gets a line for each line of the file, so that its statements have the right numbers.
    splitter: Splitter,
    parts: Vec<Part>,
}

impl<'a> Reader<'a> {
    fn read_all(&mut self) -> Result<(), Fault> {
        while let Some(line) = self.rest.first() {
            if Exercise::starts_at(line.text) {
                self.exercise()?;
            } else if !self.splitter.is_open() && words_of(line.text).is_some() {
                self.paragraph()?;
            } else {
                self.rest = &self.rest[1..];
                self.split(line.text)?;
            }
        }
        if let Some(statement) = self.splitter.finish() {
            self.parts.push(Part::Statement(checked(statement)?));
        }
        Ok(())
    }

    fn exercise(&mut self) -> Result<(), Fault> {
        let lines = self.take_block(|line| !line.trim().is_empty() && !Exercise::starts_at(line));
        let exercise = Exercise::read(lines[0], &lines[1..])?;
        for _ in lines {
            self.split("")?;
        }
        self.parts.push(Part::Exercise(Box::new(exercise)));
        Ok(())
    }

    fn paragraph(&mut self) -> Result<(), Fault> {
        let mut words = Vec::new();
        for line in self.take_block(|line| words_of(line).is_some()) {
            words.extend(words_of(line.text));
            self.split(line.text)?;
        }
        // The comment directly above a rule is its description, and stays with it.
        let is_description = self.rest.first().is_some_and(|next| is_rule(next.text));
        if !is_description {
            self.parts.push(Part::Paragraph(words.join(" ")));
        }
        Ok(())
    }

    /// The next line, with those after it that belong to it.
    fn take_block(&mut self, belongs: fn(&str) -> bool) -> &'a [Line<'a>] {
        let followers = self.rest[1..].iter().take_while(|line| belongs(line.text));
        let (block, rest) = self.rest.split_at(1 + followers.count());
        self.rest = rest;
        block
    }

    /// Hands a line to the splitter, and keeps the statements that it ends.
    fn split(&mut self, line: &str) -> Result<(), Fault> {
        let mut ended = Vec::new();
        self.splitter.push_line(line, &mut ended);
        for statement in ended {
            self.parts.push(Part::Statement(checked(statement)?));
        }
        Ok(())
    }
}

fn title(lines: &[Line]) -> Option<String> {
    let texts = lines.iter().map(|line| line.text.trim());
    let mut texts = texts.skip_while(|text| text.is_empty());
    let title = words_of(texts.next()?)?;
    match texts.next() {
        None | Some("" | "#") => Some(title.to_owned()),
        Some(_) => None,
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
