//! CommonMark: a numbered list of steps, each with its expression in a code block.

use super::Markup;
use super::derivation::{Change, Derivation, Frame, pieces};
use super::section::{Body, Section};
use crate::render::code_spans::{self, Stretch};
use crate::render::controls::harmless;
use crate::render::page::width;
use crate::syntax::Printed;

pub struct Markdown;

impl Markup for Markdown {
    fn opening(&self, _: &str) -> String {
        String::new()
    }

    fn section(&self, out: &mut String, section: &Section, _: usize) {
        paragraph(out, "", &section.comment);
        code_block(out, &section.transcript(), 0);
        for complaint in &section.complaints {
            paragraph(out, "> ", complaint);
        }
        match &section.body {
            Body::Title(title) => paragraph(out, "# ", title),
            Body::Heading(heading) => paragraph(out, "## ", heading),
            Body::List { items, is_numbered } => {
                for (item, number) in items.iter().zip(1..) {
                    let marker = if *is_numbered {
                        format!("{number}.")
                    } else {
                        "-".to_owned()
                    };
                    *out += &format!("{marker} {}\n", prose(item));
                }
                out.push('\n');
            }
            Body::Derivations(derivations) => {
                for one in derivations {
                    derivation(out, one);
                }
            }
            Body::Nothing | Body::Text(_) | Body::Drawing { .. } | Body::Flow { .. } => {}
        }
    }

    fn closing(&self) -> &'static str {
        ""
    }
}

fn derivation(out: &mut String, derivation: &Derivation) {
    paragraph(out, "### ", &derivation.title);
    for (number, one) in derivation.frames.iter().enumerate() {
        frame(out, one, number);
    }
    if let Some(omission) = derivation.omission() {
        paragraph(out, "", &omission);
    }
    let result = format!("= {} : {}", derivation.result, derivation.ty);
    code_block(out, &result, 0);
    for remark in &derivation.remarks {
        paragraph(out, "", remark);
    }
}

/// A step's rule and sentence, and then its expression with carets under the change.
fn frame(out: &mut String, frame: &Frame, number: usize) {
    let bullet = match number {
        0 => String::new(),
        _ => format!("{number}. "),
    };
    let mut heading = format!("{bullet}**{}**: ", escaped(&frame.rule));
    if let Some(Change { before, after }) = &frame.change {
        heading += &format!("`{before}` becomes `{after}`. ");
    }
    heading += &prose(&format!("{} {}", frame.sentence, frame.caution));
    *out += heading.trim_end();
    *out += "\n\n";

    let mut lines = with_carets("", &frame.snapshot.expression);
    for definition in frame.snapshot.news() {
        lines += &with_carets(&definition.opening(), &definition.value);
    }
    code_block(out, &lines, bullet.len());
}

/// A line with `opening` and `printed`, and one with carets under its marks if it has any.
fn with_carets(opening: &str, printed: &Printed) -> String {
    let line = format!("{opening}{}\n", printed.text);
    if printed.marks.is_empty() {
        return line;
    }
    let mut carets = " ".repeat(width(opening));
    for piece in pieces(printed) {
        let filler = if piece.is_marked { "^" } else { " " };
        carets += &filler.repeat(width(piece.text));
    }
    format!("{line}{}\n", carets.trim_end())
}

/// Adds `text` after `prefix`, which makes it a heading or a quotation. Blank text adds nothing.
fn paragraph(out: &mut String, prefix: &str, text: &str) {
    if !text.trim().is_empty() {
        *out += &format!("{prefix}{}\n\n", prose(text));
    }
}

/// Adds a fenced block, with a longer fence than any in `text`. Empty text adds nothing.
fn code_block(out: &mut String, text: &str, indent: usize) {
    const SHORTEST_FENCE: usize = 3;
    if text.is_empty() {
        return;
    }
    let runs_of_backticks = text.split(|c| c != '`').map(str::len);
    let longest_run = runs_of_backticks.max().unwrap_or(0);
    let fence = "`".repeat(SHORTEST_FENCE.max(longest_run + 1));
    let margin = " ".repeat(indent);

    *out += &format!("{margin}{fence}\n");
    for line in text.lines() {
        *out += &format!("{margin}{}\n", harmless(line));
    }
    *out += &format!("{margin}{fence}\n\n");
}

/// Running text, in which code between backticks stays code.
fn prose(text: &str) -> String {
    let mut markdown = String::new();
    for stretch in code_spans::split(text.trim()) {
        markdown += &match stretch {
            Stretch::Prose(text) => escaped(text),
            Stretch::Code(text) => format!("`{}`", harmless(text)),
        };
    }
    markdown
}

/// `text` on one line, with a backslash before all that could start markup, a link or mathematics.
fn escaped(text: &str) -> String {
    let text = harmless(text);
    let mut escaped = String::new();
    for (position, character) in text.char_indices() {
        let before = &text[..position];
        let after = &text[position + character.len_utf8()..];
        if is_special(before, character, after) {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}

fn is_special(before: &str, character: char, after: &str) -> bool {
    match character {
        // These start a list, or underline a heading.
        '-' | '+' | '=' => before.is_empty(),
        // `1.` starts a list, and `www.` a link.
        '.' | ')' => before.bytes().all(|byte| byte.is_ascii_digit()) || before.ends_with("www"),
        ':' => after.starts_with("//"),
        _ => r"\`*_[]<>&|~$#@{}^".contains(character),
    }
}
