//! What a lesson says between its statements, as terminal text, JSON or part of a handout.

use super::{grades, prose};
use crate::diagnostic::counted;
use crate::render::handout::{Body, Section};
use crate::render::json::{Object, list};
use crate::render::page::{MARGIN, Page, Piece, widest, width};
use crate::render::styled::Style;
use crate::teach::{Mark, Outcome, Question};
use serde_json::json;

#[derive(Debug)]
pub enum Notice<'a> {
    /// A line of the list of lessons.
    Listed(Listed),
    Title(&'a str),
    Paragraph(&'a str),
    /// A statement of the lesson, before its answer.
    Typed(&'a str),
    Question {
        question: &'a Question,
        number: usize,
        total: usize,
    },
    Marked {
        exercise: &'a str,
        mark: &'a Mark,
    },
    Hint {
        number: usize,
        total: usize,
        text: &'a str,
    },
    Solution(&'a str),
    /// What the author says of an exercise that is over.
    Explanation(&'a str),
    /// How to go on, or where the student stands.
    Remark(&'a str),
}

#[derive(Debug)]
pub struct Listed {
    pub number: usize,
    pub name: &'static str,
    pub title: String,
    pub solved: usize,
    pub exercises: usize,
    pub is_begun: bool,
}

impl Notice<'_> {
    pub fn write(&self, page: &mut Page) {
        match *self {
            Notice::Listed(ref listed) => listed.write(page),
            Notice::Title(title) => {
                let rule = "─".repeat(width(title).min(page.width));
                page.put(Style::Strong, title).end();
                page.put(Style::Faint, &rule).end();
            }
            Notice::Paragraph(text) => prose::write(page, 0, None, (Style::Plain, text)),
            Notice::Typed(text) => {
                for (index, line) in text.lines().enumerate() {
                    let prompt = if index == 0 { "» " } else { "  " };
                    page.put(Style::Faint, prompt);
                    page.put(Style::Literal, line).end();
                }
            }
            Notice::Question {
                question,
                number,
                total,
            } => {
                page.put(Style::Strong, &format!("Exercise {number} of {total}"));
                page.plain("  ").put(Style::Faint, &question.name).end();
                write_question(page, question);
            }
            Notice::Marked { mark, .. } => {
                let reason = format!("{}.", mark.reason);
                prose::write(page, MARGIN, Some(verdict(mark)), (Style::Plain, &reason));
            }
            Notice::Hint {
                number,
                total,
                text,
            } => {
                let label = (Style::Caution, &*format!("Hint {number} of {total}:"));
                prose::write(page, MARGIN, Some(label), (Style::Plain, text));
            }
            Notice::Solution(text) => {
                let label = (Style::Caution, "A solution:");
                prose::write(page, MARGIN, Some(label), (Style::Literal, text));
            }
            Notice::Explanation(text) => prose::write(page, MARGIN, None, (Style::Plain, text)),
            Notice::Remark(text) => prose::write(page, MARGIN, None, (Style::Faint, text)),
        }
    }

    pub fn json(&self) -> Object<'static> {
        match *self {
            Notice::Listed(ref listed) => listed.json(),
            Notice::Title(text) => Object::new("title").with("text", text),
            Notice::Paragraph(text) => Object::new("paragraph").with("text", text),
            Notice::Typed(text) => Object::new("statement").with("text", text),
            Notice::Question { question, .. } => question_json(question),
            Notice::Marked { exercise, mark } => grades::mark_json(exercise, mark),
            Notice::Hint {
                number,
                total,
                text,
            } => Object::new("hint")
                .with("number", number)
                .with("of", total)
                .with("text", text),
            Notice::Solution(text) => Object::new("solution").with("text", text),
            Notice::Explanation(text) => Object::new("explanation").with("text", text),
            Notice::Remark(text) => Object::new("remark").with("text", text),
        }
    }

    /// What a handout shows of this, if anything.
    pub fn section(&self) -> Option<Section> {
        let mut section = Section::default();
        match *self {
            Notice::Title(text) => section.body = Body::Title(text.to_owned()),
            Notice::Paragraph(text) => section.comment = text.to_owned(),
            Notice::Question { .. } | Notice::Listed(_) => {
                section.body = Body::of_page(|page| self.write(page));
            }
            _ => return None,
        }
        Some(section)
    }
}

impl Listed {
    fn write(&self, page: &mut Page) {
        const TITLE_COLUMN: usize = 24;
        const PROGRESS_COLUMN: usize = 58;
        page.put(Style::Faint, &format!("{:>2}  ", self.number));
        page.put(Style::Name, self.name);
        page.tab(TITLE_COLUMN).plain(&self.title).plain(" ");
        page.tab(PROGRESS_COLUMN);

        let solved = format!("{} of {} solved", self.solved, self.exercises);
        if !self.is_begun {
            page.put(Style::Faint, &counted(self.exercises, "exercise"));
        } else if self.solved == self.exercises {
            page.put(Style::Good, &solved);
        } else {
            page.put(Style::Caution, &solved);
        }
        page.end();
    }

    fn json(&self) -> Object<'static> {
        Object::new("lesson")
            .with("number", self.number)
            .with("name", self.name)
            .with("title", &*self.title)
            .with("exercises", self.exercises)
            .with("solved", self.solved)
    }
}

/// A question's text, and its lines of code beside their labels.
fn write_question(page: &mut Page, question: &Question) {
    const LABEL_COLUMN: usize = 2 * MARGIN;
    prose::write(page, MARGIN, None, (Style::Plain, &question.text));
    let code_column = LABEL_COLUMN + widest(question.lines.iter().map(|line| line.label)) + 2;
    for line in &question.lines {
        page.tab(LABEL_COLUMN).put(Style::Faint, line.label);
        page.code(code_column, Style::Literal, &line.code);
    }
}

fn question_json(question: &Question) -> Object<'static> {
    let lines = list(
        &question.lines,
        |line| json!({"label": line.label, "code": line.code}),
    );
    Object::new("exercise")
        .with("exercise", &*question.name)
        .with("text", &*question.text)
        .with("form", question.form)
        .with("lines", lines)
}

/// What a mark's reason follows.
pub fn verdict(mark: &Mark) -> Piece<'static> {
    match mark.outcome {
        Outcome::Right => (Style::Good, "Right:"),
        Outcome::TooLarge => (Style::Caution, "Nearly:"),
        Outcome::Undecided => (Style::Caution, "Undecided:"),
        Outcome::Wrong | Outcome::Invalid | Outcome::Missing => (Style::Bad, "Not yet:"),
    }
}
