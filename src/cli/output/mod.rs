//! Shows reports in the format that the flags chose: text, JSON or a handout.
//!
//! Answers go to standard output. Errors and warnings go to standard error, except in JSON.

mod streams;

use super::files::Files;
use super::flags::Flags;
use super::{Stop, placeless};
use crate::diagnostic::Diagnostic;
use crate::render::diagnostics::{Place, Severity};
use crate::render::handout::{self, LastTrace, Section, export};
use crate::render::page::{MARGIN, Page};
use crate::render::styled::Style;
use crate::render::{Context, json, text};
use crate::session::commands::pictures::Picture;
use crate::session::{Answer, Report, Session};
use streams::Streams;

pub struct Output {
    pub streams: Streams,
    pub is_json: bool,
    /// Whether each line of input gets exactly one object.
    pub is_dialogue: bool,
    /// In a dialogue, what the line in hand has been answered so far.
    reply: Option<json::Reply>,
    /// Whether a person is at the prompt, and wants to hear that a setting took effect.
    pub is_interactive: bool,
    pub has_failure: bool,
    /// Every answer is laid out on this one page, in turn.
    page: Page,
    last_answer: Option<Length>,
    /// What writes the answers, if they go into a document.
    handout: Option<handout::Writer>,
    last_trace: LastTrace,
}

/// A long answer is set apart from its neighbours by blank lines.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Length {
    Short,
    Long,
}

impl Output {
    pub fn new(flags: &Flags) -> Output {
        Output {
            streams: Streams::new(flags.color),
            is_json: flags.json,
            reply: None,
            is_dialogue: flags.dialogue,
            is_interactive: false,
            has_failure: false,
            page: Page::default(),
            last_answer: None,
            handout: handout::Writer::new(flags.format).filter(|_| !flags.json),
            last_trace: LastTrace::default(),
        }
    }

    pub fn is_handout(&self) -> bool {
        self.handout.is_some()
    }

    /// Shows what `write` puts on a page as wide as the output.
    pub fn write_page(&mut self, write: impl FnOnce(&mut Page)) {
        self.page.restart(self.streams.width());
        write(&mut self.page);
        self.streams.write_styled(self.page.text());
    }

    pub fn write_json(&mut self, object: &impl serde::Serialize) {
        self.streams.write(&(json::line(object) + "\n"));
    }

    /// Adds to the document, if the answers go into one.
    pub fn write_section(&mut self, section: &Section) {
        if let Some(writer) = &mut self.handout {
            self.streams.write(&writer.section(section));
        }
    }

    /// Shows what came of one statement.
    pub fn report(&mut self, session: &Session, report: &Report) {
        let context = Context::from(session);
        if let Ok(Answer::Picture(Picture::Export(export))) = &report.answer {
            let outcome =
                export::carry_out(report, export, self.last_trace.section(context), &Files);
            return self.report(session, &outcome);
        }
        self.has_failure |= report.is_failure();
        if let Some(reply) = &mut self.reply {
            return reply.add(report, context);
        }
        if self.is_json {
            for object in json::objects(report, context) {
                self.write_json(&object);
            }
            return;
        }

        let place = Place {
            statement: &report.statement,
            file: &report.source,
        };
        for warning in &report.warnings {
            self.complain(warning, Severity::Warning, Some(place));
        }
        if self.is_handout() {
            self.write_section(&Section::of(report, context));
        }
        match &report.answer {
            Err(error) => self.complain(error, Severity::Error, Some(place)),
            Ok(_) if self.is_handout() => {}
            Ok(answer) => self.write_answer(answer, context),
        }
    }

    /// Holds back the reports from here on, for one reply.
    pub fn begin_reply(&mut self) {
        self.reply = Some(json::Reply::default());
    }

    pub fn send_reply(&mut self) -> Result<(), Stop> {
        if let Some(reply) = self.reply.take() {
            self.write_json(&reply.into_object());
        }
        self.streams.flush()
    }

    /// Takes over a report that has been shown, in case `:export` asks for it.
    pub fn keep(&mut self, session: &Session, report: Report) {
        self.last_trace.keep(report.into(), session.into());
    }

    fn write_answer(&mut self, answer: &Answer, context: Context) {
        let is_quiet = context.settings.is_quiet;
        self.page.restart(self.streams.width());
        match answer {
            Answer::Done(text) if self.is_interactive && !is_quiet => {
                self.page.paragraph(MARGIN, Style::Faint, text);
            }
            _ => text::write(&mut self.page, answer, context),
        }
        let text = self.page.text();
        if text.as_str().is_empty() {
            return;
        }

        let is_long = !is_quiet && text.as_str().trim_end().contains('\n');
        let needs_gap = match self.last_answer {
            None => false,
            Some(Length::Short) => is_long,
            Some(Length::Long) => true,
        };
        // A script's blank line goes before an answer, so that its output does not end in one.
        // At the prompt it goes after, where the next prompt comes.
        if needs_gap && !self.is_interactive {
            self.streams.write("\n");
        }
        self.streams.write_styled(text);
        if is_long && self.is_interactive {
            self.streams.write("\n");
        }
        self.last_answer = Some(if is_long { Length::Long } else { Length::Short });
    }

    pub fn complain(&mut self, diagnostic: &Diagnostic, severity: Severity, place: Option<Place>) {
        // If the reader has gone, the work has to end, and it ends unfinished.
        if self.streams.complain(diagnostic, severity, place).is_err() {
            self.has_failure = true;
        }
    }

    /// Gives a warning that is about no statement.
    pub fn warn(&mut self, message: impl Into<String>) {
        self.complain(&placeless(message), Severity::Warning, None);
    }

    /// Ends the document, if the answers went into one, and flushes.
    pub fn finish(&mut self) -> Result<(), Stop> {
        if let Some(writer) = self.handout.take() {
            self.streams.write(&writer.end());
        }
        self.streams.flush()
    }

    /// Says why the program stops.
    pub fn refuse(&mut self, reason: &Diagnostic) {
        if self.is_json {
            self.write_json(&json::failure(&reason.full_message()));
        }
        // What has been written so far should still open.
        if let Some(writer) = self.handout.take()
            && writer.has_begun()
        {
            self.streams.write(&writer.end());
        }
        self.complain(reason, Severity::Error, None);
    }
}
