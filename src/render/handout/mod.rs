//! Traces as documents. Each format writes the same sections, one at a time, so a long script streams.

mod dot;
mod graph;
mod html;
mod last_trace;
mod latex;
mod markdown;
mod math;
mod section;
mod svg;
mod tex_text;

pub use last_trace::LastTrace;
pub use section::{Body, Section};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Text,
    #[value(alias = "md")]
    Markdown,
    #[value(alias = "tex")]
    Latex,
    Html,
    Dot,
}

impl Format {
    /// The format that the ending of `path` stands for.
    pub fn of_file(path: &str) -> Result<Format, String> {
        match path
            .rsplit_once('.')
            .map(|(_, ending)| ending.to_lowercase())
            .as_deref()
        {
            Some("md" | "markdown") => Ok(Format::Markdown),
            Some("tex") => Ok(Format::Latex),
            Some("html" | "htm") => Ok(Format::Html),
            Some("dot" | "gv") => Ok(Format::Dot),
            _ => Err(format!(
                "{path} does not end in .md, .tex, .html or .dot, so it names no format"
            )),
        }
    }
}

/// How one format is written.
struct Dialect {
    /// Takes the document's title.
    begin: fn(&str) -> String,
    /// Takes a number that no other section has.
    section: fn(&Section, usize) -> String,
    end: &'static str,
}

pub struct Writer {
    dialect: &'static Dialect,
    sections: usize,
}

impl Writer {
    /// `None` for terminal text, which is no document.
    pub fn new(format: Format) -> Option<Writer> {
        let dialect = match format {
            Format::Text => return None,
            Format::Markdown => &markdown::DIALECT,
            Format::Latex => &latex::DIALECT,
            Format::Html => &html::DIALECT,
            Format::Dot => &dot::DIALECT,
        };
        Some(Writer {
            dialect,
            sections: 0,
        })
    }

    pub fn has_begun(&self) -> bool {
        self.sections > 0
    }

    /// The text that adds `section` to the document.
    pub fn section(&mut self, section: &Section) -> String {
        let title = if let Body::Title(title) = &section.body {
            title
        } else {
            UNTITLED
        };
        let opening = if self.has_begun() {
            String::new()
        } else {
            (self.dialect.begin)(title)
        };
        self.sections += 1;
        opening + &(self.dialect.section)(section, self.sections)
    }

    pub fn end(self) -> String {
        (if self.has_begun() {
            String::new()
        } else {
            (self.dialect.begin)(UNTITLED)
        }) + self.dialect.end
    }
}

const UNTITLED: &str = "pleat trace";

/// A whole document of one section.
pub fn document(format: Format, section: &Section) -> String {
    Writer::new(format)
        .map(|mut writer| writer.section(section) + &writer.end())
        .unwrap_or_default()
}
