//! CommonMark: a numbered list of steps, each with its expression in a code block.

use super::Dialect;
use super::section::{Body, Derivation, Frame, Section};
use crate::render::page::harmless;
use crate::render::teaching::code_spans;
use unicode_width::UnicodeWidthStr;

pub const DIALECT: Dialect = Dialect {
    begin: |_| String::new(),
    section,
    end: "",
};

/// `text` on one line, with a backslash before all that could start markup, a link or mathematics.
fn escaped(text: &str) -> String {
    let (text, mut escaped) = (harmless(text), String::new());
    for (at, c) in text.char_indices() {
        let (before, after) = (&text[..at], &text[at + c.len_utf8()..]);
        let is_special = match c {
            '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '&' | '|' | '~' | '$' | '#' | '@'
            | '{' | '}' | '^' => true,
            '-' | '+' | '=' => at == 0,
            '.' | ')' => {
                before.bytes().all(|byte| byte.is_ascii_digit()) || before.ends_with("www")
            }
            ':' => after.starts_with("//"),
            _ => false,
        };
        escaped.extend(is_special.then_some('\\').into_iter().chain([c]));
    }
    escaped
}

/// Running text, in which code between backticks stays code.
fn prose(text: &str) -> String {
    let piece = |(piece, is_code)| {
        if is_code {
            format!("`{}`", harmless(piece))
        } else {
            escaped(piece)
        }
    };
    code_spans(text.trim()).map(piece).collect()
}

/// A fenced block that nothing in `text` can close.
fn code(text: &str, indent: usize) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let (fence, margin) = ("`".repeat(longest.max(2) + 1), " ".repeat(indent));
    let lines: String = text
        .lines()
        .map(|line| format!("{margin}{}\n", harmless(line)))
        .collect();
    format!("{margin}{fence}\n{lines}{margin}{fence}\n\n")
}

fn paragraph(text: &str) -> String {
    if text.trim().is_empty() {
        String::new()
    } else {
        prose(text) + "\n\n"
    }
}

fn section(section: &Section, _: usize) -> String {
    let statement = if section.statement.is_empty() {
        String::new()
    } else {
        format!("» {}\n", section.statement)
    };
    let (answer, after) = match &section.body {
        Body::Nothing => ("", String::new()),
        Body::Title(title) => ("", format!("# {}", paragraph(title))),
        Body::Derivations(derivations) => ("", derivations.iter().map(derivation).collect()),
        Body::Text(text) | Body::Drawing { text, .. } => (&**text, String::new()),
    };
    let block = Some(statement + answer)
        .filter(|block| !block.is_empty())
        .map(|block| code(&block, 0));
    let complaints: String = section
        .complaints
        .iter()
        .map(|text| format!("> {}", paragraph(text)))
        .collect();
    paragraph(&section.comment) + &block.unwrap_or_default() + &complaints + &after
}

fn derivation(derivation: &Derivation) -> String {
    let title = if derivation.title.is_empty() {
        String::new()
    } else {
        format!("### {}", paragraph(&derivation.title))
    };
    let frames: String = derivation
        .frames
        .iter()
        .enumerate()
        .map(|(number, one)| frame(one, number))
        .collect();
    let remarks: String = derivation
        .remarks
        .iter()
        .map(|remark| paragraph(remark))
        .collect();
    let result = code(&format!("= {} : {}", derivation.result, derivation.ty), 0);
    title + &frames + &paragraph(&derivation.omission().unwrap_or_default()) + &result + &remarks
}

fn frame(frame: &Frame, number: usize) -> String {
    let bullet = if number == 0 {
        String::new()
    } else {
        format!("{number}. ")
    };
    let marks =
        |(text, is_marked): (&str, bool)| if is_marked { "^" } else { " " }.repeat(text.width());
    let underline: String = frame.pieces().into_iter().map(marks).collect();
    let change = frame
        .change
        .as_ref()
        .map(|[before, after]| format!(" `{before}` becomes `{after}`."));
    let words = prose(&format!("{} {}", frame.sentence, frame.caution));
    let heading = format!(
        "{bullet}**{}**:{} {words}",
        escaped(&frame.rule),
        change.unwrap_or_default()
    );
    format!(
        "{}\n\n{}",
        heading.trim_end(),
        code(
            &format!("{}\n{}", frame.expression.text, underline.trim_end()),
            bullet.len()
        )
    )
}
