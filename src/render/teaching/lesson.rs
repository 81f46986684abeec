//! What a lesson says between its statements, as terminal text, JSON or part of a handout.

use crate::diagnostic::counted;
use crate::render::handout::{Body, Section};
use crate::render::page::{Page, Style};
use crate::teach::{Mark, Outcome, Question};
use serde_json::{Value, json};
use unicode_width::UnicodeWidthStr;

const MARGIN: usize = 2;
/// Longer lines of prose are hard to read.
const WIDEST_PROSE: usize = 88;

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

/// Wraps `text` after `label`. What stands between backticks is code, and stays on one line if it is short.
fn prose(page: &mut Page, indent: usize, label: (Style, &str), style: Style, text: &str) {
    let limit = page.width.min(WIDEST_PROSE);
    let mut words: Vec<Vec<(Style, &str)>> = vec![vec![label], Vec::new()];
    for (piece, is_code) in super::code_spans(text) {
        let quote = is_code.then_some((Style::Faint, "`"));
        words
            .last_mut()
            .into_iter()
            .for_each(|word| word.extend(quote));
        for (position, part) in piece
            .split(|c| c == ' ' && (!is_code || piece.width() > limit / 2))
            .enumerate()
        {
            words.extend((position > 0).then(Vec::new));
            words
                .last_mut()
                .into_iter()
                .for_each(|word| word.push((if is_code { Style::Literal } else { style }, part)));
        }
        words
            .last_mut()
            .into_iter()
            .for_each(|word| word.extend(quote));
    }
    page.tab(indent);
    for word in &words {
        let width: usize = word.iter().map(|(_, piece)| piece.width()).sum();
        if width > 0 && page.column() > indent {
            if page.column() + 1 + width > limit {
                page.end().tab(indent)
            } else {
                page.plain(" ")
            };
        }
        word.iter()
            .for_each(|&(style, piece)| _ = page.put(style, piece));
    }
    page.end();
}

fn verdict(mark: &Mark) -> (Style, &'static str) {
    match mark.outcome {
        Outcome::Right => (Style::Good, "Right:"),
        Outcome::TooLarge => (Style::Caution, "Nearly:"),
        Outcome::Undecided => (Style::Caution, "Undecided:"),
        Outcome::Wrong | Outcome::Invalid | Outcome::Missing => (Style::Bad, "Not yet:"),
    }
}

const NO_LABEL: (Style, &str) = (Style::Plain, "");

impl Notice<'_> {
    pub fn write(&self, page: &mut Page) {
        match self {
            Notice::Listed(listed) => {
                page.put(Style::Faint, &format!("{:>2}  ", listed.number))
                    .put(Style::Name, listed.name)
                    .tab(24);
                page.plain(&listed.title).plain(" ").tab(58);
                let style = if listed.solved == listed.exercises {
                    Style::Good
                } else {
                    Style::Caution
                };
                match listed.is_begun {
                    true => page.put(
                        style,
                        &format!("{} of {} solved", listed.solved, listed.exercises),
                    ),
                    false => page.put(Style::Faint, &counted(listed.exercises, "exercise")),
                }
                .end();
            }
            Notice::Title(title) => {
                let rule = "─".repeat(title.width().min(page.width));
                page.put(Style::Strong, title)
                    .end()
                    .put(Style::Faint, &rule)
                    .end();
            }
            Notice::Paragraph(text) => prose(page, 0, NO_LABEL, Style::Plain, text),
            Notice::Typed(text) => {
                for (at, line) in text.lines().enumerate() {
                    page.put(Style::Faint, if at == 0 { "» " } else { "  " })
                        .put(Style::Literal, line)
                        .end();
                }
            }
            Notice::Question {
                question,
                number,
                total,
            } => {
                page.put(Style::Strong, &format!("Exercise {number} of {total}"));
                page.put(Style::Faint, &format!("  {}", question.name))
                    .end();
                prose(page, MARGIN, NO_LABEL, Style::Plain, &question.text);
                let column = 2 * MARGIN
                    + 2
                    + question
                        .lines
                        .iter()
                        .map(|(label, _)| label.len())
                        .max()
                        .unwrap_or(0);
                for (label, code) in &question.lines {
                    page.tab(2 * MARGIN)
                        .put(Style::Faint, label)
                        .tab(column)
                        .wrap(column, &[(Style::Literal, code)]);
                }
            }
            Notice::Marked { mark, .. } => prose(
                page,
                MARGIN,
                verdict(mark),
                Style::Plain,
                &format!("{}.", mark.reason),
            ),
            Notice::Hint {
                number,
                total,
                text,
            } => prose(
                page,
                MARGIN,
                (Style::Caution, &format!("Hint {number} of {total}:")),
                Style::Plain,
                text,
            ),
            Notice::Solution(text) => prose(
                page,
                MARGIN,
                (Style::Caution, "A solution:"),
                Style::Literal,
                text,
            ),
            Notice::Explanation(text) => prose(page, MARGIN, NO_LABEL, Style::Plain, text),
            Notice::Remark(text) => prose(page, MARGIN, NO_LABEL, Style::Faint, text),
        }
    }

    pub fn json(&self) -> Value {
        match self {
            Notice::Listed(Listed {
                number,
                name,
                title,
                solved,
                exercises,
                ..
            }) => json!({
                "kind": "lesson", "number": number, "name": name, "title": title, "exercises": exercises, "solved": solved,
            }),
            Notice::Title(text) => json!({"kind": "title", "text": text}),
            Notice::Paragraph(text) => json!({"kind": "paragraph", "text": text}),
            Notice::Typed(text) => json!({"kind": "statement", "text": text}),
            Notice::Question { question, .. } => json!({
                "kind": "exercise", "exercise": question.name, "text": question.text, "form": question.form,
                "lines": question.lines.iter().map(|(label, code)| json!({"label": label, "code": code})).collect::<Value>(),
            }),
            Notice::Marked { exercise, mark } => super::grades::mark_json(exercise, mark),
            Notice::Hint {
                number,
                total,
                text,
            } => {
                json!({"kind": "hint", "number": number, "of": total, "text": text})
            }
            Notice::Solution(text) => json!({"kind": "solution", "text": text}),
            Notice::Explanation(text) => json!({"kind": "explanation", "text": text}),
            Notice::Remark(text) => json!({"kind": "remark", "text": text}),
        }
    }

    /// What a handout shows of this, if anything.
    pub fn section(&self) -> Option<Section> {
        let body = match self {
            Notice::Title(text) => Body::Title((*text).to_owned()),
            Notice::Paragraph(text) => {
                return Some(Section {
                    comment: (*text).to_owned(),
                    ..Section::default()
                });
            }
            Notice::Question { .. } | Notice::Listed(_) => Body::of_page(|page| self.write(page)),
            _ => return None,
        };
        Some(Section {
            body,
            ..Section::default()
        })
    }
}
