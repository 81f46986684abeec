//! A whole script's answers as one document: what `pleat --format` or `pleat --json` writes of it.

use super::Reply;
use super::files;
use super::script::Document;
use crate::diagnostic::placeless;
use crate::render::handout::{Format, Prose, Section, Writer};
use crate::render::json;
use crate::session::commands::pictures::Picture;
use crate::session::{Answer, Report, Session, Settings, Source};
use crate::syntax::RawStatement;

/// Each format's name, and the ending of its files.
pub const FORMATS: [(&str, &str); 5] = [
    ("HTML", "html"),
    ("Markdown", "md"),
    ("LaTeX", "tex"),
    ("Graphviz", "dot"),
    ("JSON", JSON),
];
const JSON: &str = "jsonl";

struct Transcript {
    /// `None` for JSON.
    writer: Option<Writer>,
    text: String,
    has_quit: bool,
}

pub fn write(document: &Document, ending: &str) -> Reply {
    let writer = match ending {
        JSON => None,
        _ => Writer::new(Format::of_file(&format!(".{ending}")).map_err(placeless)?),
    };
    let settings = Settings {
        abbreviates: writer.is_some(),
        ..Settings::default()
    };
    let mut session = document.switches.session(settings)?;
    let mut transcript = Transcript {
        writer,
        text: String::new(),
        has_quit: false,
    };
    files::open(&document.files);

    let mut splitter = session.own_splitter();
    let mut source = Source::default();
    let mut prose = Prose::default();
    for line in document.text.lines() {
        splitter.dialect = session.settings.dialect;
        if transcript.writer.is_some() && !transcript.has_quit {
            transcript.add_all(prose.before_line(line, &mut splitter));
        }
        let mut statements = Vec::new();
        splitter.push_line(line, &mut statements);
        transcript.run(&mut session, statements, &mut source);
    }
    transcript.run(&mut session, splitter.finish(), &mut source);
    transcript.add_all(prose.before_blank());
    files::take_written();

    let ending = transcript.writer.map(Writer::end).unwrap_or_default();
    Ok((transcript.text + &ending).into())
}

impl Transcript {
    fn run(
        &mut self,
        session: &mut Session,
        statements: impl IntoIterator<Item = RawStatement>,
        source: &mut Source,
    ) {
        for statement in statements {
            if !self.has_quit {
                session.run(&statement, source, &mut |session, report| {
                    self.add(session, &report)
                });
            }
        }
    }

    fn add(&mut self, session: &Session, report: &Report) {
        match report.answer {
            Ok(Answer::Picture(Picture::Export(_))) => return,
            Ok(Answer::Quit) => self.has_quit = true,
            _ => {}
        }
        if self.writer.is_some() {
            return self.add_all([Section::of(report, session.into())]);
        }
        for object in json::objects(report, session.into()) {
            self.text += &(json::line(&object) + "\n");
        }
    }

    fn add_all(&mut self, sections: impl IntoIterator<Item = Section>) {
        if let Some(writer) = &mut self.writer {
            self.text
                .extend(sections.into_iter().map(|section| writer.section(&section)));
        }
    }
}
