//! The answers that are on the page, each with the session that gave it, so that it can be asked more of.

use super::Reply;
use super::files::{self, OpenFiles};
use crate::diagnostic::{Diagnostic, Result, excerpt, placeless};
use crate::render::handout::{LastTrace, export};
use crate::render::views;
use crate::session::commands::pictures::Picture;
use crate::session::{Answer, Report, Session, Source};
use crate::syntax::RawStatement;
use rustc_hash::FxHashMap;
use serde_json::{Value, json};
use std::rc::{Rc, Weak};

/// The most answers that one statement shows, where it loads a script.
const MOST_SHOWN: usize = 500;

pub struct Output {
    pub id: u32,
    pub report: Rc<Report>,
    /// As it was just after the statement.
    pub session: Session,
    /// The name and text of each file that the statement wrote.
    written: Vec<(String, String)>,
}

/// Finds each output by its id, for as long as something keeps it.
#[derive(Default)]
pub struct Outputs {
    by_id: FxHashMap<u32, Weak<Output>>,
    last_id: u32,
}

impl Outputs {
    pub fn add(&mut self, report: Report, session: &Session) -> Rc<Output> {
        const SWEPT_EVERY: u32 = 1024;
        self.last_id += 1;
        if self.last_id.is_multiple_of(SWEPT_EVERY) {
            self.by_id.retain(|_, output| output.strong_count() > 0);
        }
        let output = Rc::new(Output {
            id: self.last_id,
            report: Rc::new(report),
            session: session.clone(),
            written: files::take_written(),
        });
        self.by_id.insert(output.id, Rc::downgrade(&output));
        output
    }

    /// Runs a statement. `earlier` are the outputs so far, of which `:export` writes the last trace.
    pub fn run<'a>(
        &mut self,
        session: &mut Session,
        statement: &RawStatement,
        source: &mut Source,
        earlier: impl Iterator<Item = &'a Rc<Output>> + Clone,
    ) -> Vec<Rc<Output>> {
        let mut outputs = Vec::<Rc<Output>>::new();
        session.run(statement, source, &mut |session, mut report| {
            if let Ok(Answer::Picture(Picture::Export(export))) = &report.answer {
                let mut last = LastTrace::default();
                earlier
                    .clone()
                    .for_each(|output| output.offer_to(&mut last));
                outputs.iter().for_each(|output| output.offer_to(&mut last));
                report =
                    export::carry_out(&report, export, last.section(session.into()), &OpenFiles);
            }
            if outputs.len() == MOST_SHOWN {
                outputs.pop();
            }
            let is_silent =
                matches!(report.answer, Ok(Answer::Nothing)) && report.warnings.is_empty();
            if !is_silent {
                outputs.push(self.add(report, session));
            }
        });
        outputs
    }

    fn get(&self, id: u32) -> Result<Rc<Output>> {
        let found = self.by_id.get(&id).and_then(Weak::upgrade);
        found.ok_or_else(|| placeless("that answer is no longer at hand; run the script again"))
    }

    pub fn inspect(&self, id: u32, frame: usize) -> Reply {
        let output = self.get(id)?;
        let answer = output.report.answer.as_ref().ok();
        Ok(answer
            .and_then(|answer| views::inspect(answer, frame))
            .into())
    }

    pub fn aside(&mut self, id: u32, text: &str, width: usize) -> Reply {
        let mut session = self.get(id)?.session.clone();
        let outputs = self.run_all(&mut session, text);
        Ok(painted(&outputs, width))
    }

    /// Runs the statements of `text`, whatever came before.
    pub fn run_all(&mut self, session: &mut Session, text: &str) -> Vec<Rc<Output>> {
        let mut outputs = Vec::new();
        for statement in session.own_splitter().split(text) {
            let own = self.run(session, &statement, &mut Source::default(), outputs.iter());
            outputs.extend(own);
        }
        outputs
    }
}

impl Output {
    fn offer_to(&self, last: &mut LastTrace) {
        last.keep(self.report.clone(), (&self.session).into());
    }

    /// Its warnings and its error, each with its severity.
    pub fn complaints(&self) -> impl Iterator<Item = (&Diagnostic, &'static str)> {
        let warnings = self.report.warnings.iter().map(|own| (own, "warning"));
        let error = self.report.answer.as_ref().err();
        warnings.chain(error.map(|own| (own, "error")))
    }

    pub fn json(&self, width: usize) -> Value {
        let Report {
            answer,
            source,
            statement,
            ..
        } = &*self.report;
        let complaints = self.complaints();
        let complaints = complaints.map(|(own, severity)| views::complaint(own, severity));
        let mut view = answer
            .as_ref()
            .ok()
            .and_then(|answer| views::view(answer, &self.session, width));
        if let Some((name, text)) = self.written.last() {
            view = Some(json!({"kind": "file", "name": name, "text": text}));
        }
        json!({
            "id": self.id,
            "view": view,
            "complaints": complaints.collect::<Value>(),
            // What comes from a loaded file says where.
            "origin": (!source.is_empty()).then(|| json!({
                "place": format!("{source}:{}", statement.line),
                "statement": views::code(&excerpt(statement.text())),
            })),
        })
    }
}

pub fn painted(outputs: &[Rc<Output>], width: usize) -> Value {
    outputs.iter().map(|output| output.json(width)).collect()
}
