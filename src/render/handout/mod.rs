//! Traces as documents: Markdown, LaTeX, HTML and Graphviz.
//!
//! A statement's report becomes a [`Section`], which holds only text and graphs. Each format is a
//! [`Markup`] that writes the same sections, one at a time, so a long script streams.

mod derivation;
mod dot;
pub mod export;
mod flow;
pub(super) mod graph;
mod html;
mod last_trace;
mod latex;
mod layers;
mod markdown;
mod math;
mod prose;
mod section;
pub(super) mod svg;
mod tex_text;

pub use last_trace::LastTrace;
pub use prose::Prose;
pub use section::{Body, Section};

const UNTITLED: &str = "pleat trace";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// For the terminal. It is no document.
    Text,
    Markdown,
    Latex,
    Html,
    Dot,
}

impl Format {
    /// The format that the ending of `path` stands for.
    pub fn of_file(path: &str) -> Result<Format, String> {
        let (_, ending) = path.rsplit_once('.').unwrap_or_default();
        match ending.to_lowercase().as_str() {
            "md" | "markdown" => Ok(Format::Markdown),
            "tex" => Ok(Format::Latex),
            "html" | "htm" => Ok(Format::Html),
            "dot" | "gv" => Ok(Format::Dot),
            _ => Err(format!(
                "{path} does not end in .md, .tex, .html or .dot, so it names no format"
            )),
        }
    }
}

/// How one format is written.
trait Markup {
    /// What comes before the first section.
    fn opening(&self, title: &str) -> String;
    /// Adds `section` to `out`. No other section has its `number`.
    fn section(&self, out: &mut String, section: &Section, number: usize);
    /// What comes after the last section.
    fn closing(&self) -> &'static str;
}

/// Writes one document, piece by piece.
pub struct Writer {
    markup: &'static dyn Markup,
    sections: usize,
}

impl Writer {
    /// `None` for [`Format::Text`].
    pub fn new(format: Format) -> Option<Writer> {
        let markup: &dyn Markup = match format {
            Format::Text => return None,
            Format::Markdown => &markdown::Markdown,
            Format::Latex => &latex::Latex,
            Format::Html => &html::Html,
            Format::Dot => &dot::Dot,
        };
        Some(Writer {
            markup,
            sections: 0,
        })
    }

    pub fn has_begun(&self) -> bool {
        self.sections > 0
    }

    /// The text that adds `section` to the document.
    pub fn section(&mut self, section: &Section) -> String {
        let mut text = match &section.body {
            Body::Title(title) => self.opening_if_due(title),
            _ => self.opening_if_due(UNTITLED),
        };
        self.sections += 1;
        self.markup.section(&mut text, section, self.sections);
        text
    }

    /// The text that ends the document.
    pub fn end(self) -> String {
        self.opening_if_due(UNTITLED) + self.markup.closing()
    }

    fn opening_if_due(&self, title: &str) -> String {
        if self.has_begun() {
            String::new()
        } else {
            self.markup.opening(title)
        }
    }
}

/// A whole document of one section.
fn document(format: Format, section: &Section) -> String {
    let Some(mut writer) = Writer::new(format) else {
        return String::new();
    };
    writer.section(section) + &writer.end()
}
