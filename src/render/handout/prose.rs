//! A script's comments as the prose of a handout: its title, headings, lists and paragraphs.
//!
//! ```text
//! # Week 3               the first line, if it stands alone, is the title
//!
//! ## Folding             a heading
//! # - one                a list, or `1.` for a numbered one
//! # - two
//! ```

use super::section::{Body, Section};
use crate::syntax::Splitter;

/// Collects one run of comment lines at a time.
#[derive(Debug, Default)]
pub struct Prose {
    lines: Vec<String>,
    /// Whether anything but blank lines has come before.
    has_begun: bool,
}

/// What one comment line is.
enum Line<'a> {
    Heading(&'a str),
    Item { text: &'a str, is_numbered: bool },
    Words(&'a str),
}

impl Line<'_> {
    /// `comment` is what follows the first `#`.
    fn of(comment: &str) -> Line<'_> {
        let text = comment.trim();
        let (marker, rest) = text.split_once(' ').unwrap_or((text, ""));
        let is_number = marker
            .strip_suffix(['.', ')'])
            .is_some_and(|digits| digits.parse::<u8>().is_ok());
        match marker {
            _ if marker.bytes().all(|byte| byte == b'#') && !marker.is_empty() => {
                Line::Heading(rest.trim_matches(['#', ' ']))
            }
            "-" | "*" => Line::Item {
                text: rest.trim(),
                is_numbered: false,
            },
            _ if is_number => Line::Item {
                text: rest.trim(),
                is_numbered: true,
            },
            _ => Line::Words(text),
        }
    }
}

impl Prose {
    /// The comments that end with `line`, unless they simply describe the statement that starts there.
    /// `splitter` is about to read the line.
    pub fn before_line(&mut self, line: &str, splitter: &mut Splitter) -> Vec<Section> {
        if splitter.is_open() || self.take(line) {
            return Vec::new();
        }
        let mut sections = if line.trim().is_empty() {
            self.before_blank()
        } else {
            self.before_statement()
        };
        if line.trim_start().starts_with("rule ") {
            // The comment above a rule is its description, whatever its form.
            sections.clear();
        } else if !sections.is_empty() {
            splitter.forget_comment();
        }
        sections
    }

    /// Takes a line that is outside any statement, and says whether it is a comment.
    fn take(&mut self, line: &str) -> bool {
        let Some(comment) = line.trim_start().strip_prefix('#') else {
            return false;
        };
        if !comment.starts_with('!') {
            self.lines.push(comment.to_owned());
        }
        true
    }

    /// Ends a run at a statement. One plain paragraph stays with the statement, and then there are no sections.
    fn before_statement(&mut self) -> Vec<Section> {
        self.has_begun = true;
        let mut sections = self.before_blank();
        if let [
            Section {
                body: Body::Nothing,
                ..
            },
        ] = sections[..]
        {
            sections.clear();
        }
        sections
    }

    /// Ends a run at a blank line, or at the end of the script.
    pub fn before_blank(&mut self) -> Vec<Section> {
        let lines = std::mem::take(&mut self.lines);
        let mut sections: Vec<Section> = Vec::new();
        let mut may_go_on = false;
        for (position, comment) in lines.iter().enumerate() {
            let stands_alone = lines
                .get(position + 1)
                .is_none_or(|next| next.trim().is_empty());
            let last = sections.last_mut().filter(|_| may_go_on);
            let mut new = Section::default();
            may_go_on = true;
            match (Line::of(comment), last) {
                (Line::Words("") | Line::Heading(""), _) => may_go_on = false,
                (Line::Words(text) | Line::Heading(text), _) if !self.has_begun && stands_alone => {
                    new.body = Body::Title(text.to_owned())
                }
                (Line::Heading(text), _) => new.body = Body::Heading(text.to_owned()),
                (
                    Line::Item { text, is_numbered },
                    Some(Section {
                        body:
                            Body::List {
                                items,
                                is_numbered: own,
                            },
                        ..
                    }),
                ) if *own == is_numbered => {
                    items.push(text.to_owned());
                }
                (Line::Item { text, is_numbered }, _) => {
                    new.body = Body::List {
                        items: vec![text.to_owned()],
                        is_numbered,
                    }
                }
                (
                    Line::Words(text),
                    Some(Section {
                        body: Body::List { items, .. },
                        ..
                    }),
                ) => {
                    let item = items.pop().unwrap_or_default();
                    items.push(format!("{item} {text}"));
                }
                (
                    Line::Words(text),
                    Some(Section {
                        body: Body::Nothing,
                        comment,
                        ..
                    }),
                ) => *comment += &format!(" {text}"),
                (Line::Words(text), _) => new.comment = text.to_owned(),
            }
            if !new.comment.is_empty() || !matches!(new.body, Body::Nothing) {
                self.has_begun = true;
                sections.push(new);
            }
        }
        sections
    }
}
