//! The trace that `:export` writes.

use super::section::{Body, Derivation, Frame, Section};
use crate::diagnostic::counted;
use crate::rewrite::{Costs, RuleId, Trace};
use crate::session::answer::State;
use crate::session::commands::pictures::Picture;
use crate::session::{Answer, Report, Session};
use crate::syntax::print;
use crate::typing::Findings;

#[derive(Debug, Default)]
pub struct LastTrace {
    latest: Latest,
    /// The statement that started the stepper, and the steps made since.
    stepped: (Section, Derivation),
}

#[derive(Debug, Default)]
enum Latest {
    #[default]
    Nothing,
    /// Few traces are exported, so it is rendered only on demand.
    Report(Box<Report>),
    Rendered(Section),
    Stepped,
}

impl LastTrace {
    pub fn keep(&mut self, report: Report, session: &Session) {
        let is_users = |rule: RuleId| matches!(rule, RuleId::User(_));
        let has_users = |trace: &Trace| trace.steps.kept.iter().any(|step| is_users(step.rule));
        // The user's rules and cost table may be replaced or forgotten before the export.
        let may_go_stale = match &report.answer {
            Ok(Answer::Simplified(found)) => {
                has_users(&found.trace) || found.held_back.iter().any(|note| is_users(note.rule))
            }
            Ok(Answer::Comparison(found)) => found.sides.iter().any(|(_, trace)| has_users(trace)),
            Ok(Answer::Picture(Picture::Tree(_))) => false,
            Ok(Answer::State(state)) => return self.follow(&report, state, session),
            _ => return,
        };
        self.latest = match may_go_stale || session.rules.costs != Costs::OPERATIONS {
            true => Latest::Rendered(Section::of(&report, session)),
            false => Latest::Report(Box::new(report)),
        };
    }

    pub fn section(&self, session: &Session) -> Option<Section> {
        match &self.latest {
            Latest::Nothing => None,
            Latest::Report(report) => Some(Section::of(report, session)),
            Latest::Rendered(section) => Some(section.clone()),
            Latest::Stepped => Some(Section {
                body: Body::Derivations(vec![self.stepped.1.clone()]),
                ..self.stepped.0.clone()
            }),
        }
    }

    fn follow(&mut self, report: &Report, state: &State, session: &Session) {
        let ((around, derivation), arena) = (&mut self.stepped, &state.arena);
        let earlier_steps = state.depth - state.progress.fired.len();
        if state.depth == 0 {
            derivation.frames = vec![Frame::typed(arena, state.whole, &Findings::default())];
            *around = Section {
                statement: format!(":step {}", print(arena, state.whole)),
                ..Section::around(report)
            };
        }
        derivation.frames.truncate(1 + earlier_steps);
        if derivation.frames.len() == 1 + earlier_steps {
            let steps = state.progress.steps.kept.iter();
            derivation
                .frames
                .extend(steps.map(|step| Frame::of_step(arena, step, None, session)));
        }
        derivation.steps_omitted = (1 + state.depth).saturating_sub(derivation.frames.len().max(1));
        (derivation.result, derivation.ty) =
            (print(arena, state.whole), arena.ty(state.whole).to_string());
        derivation.remarks = vec![format!("{} in the stepper", counted(state.depth, "step"))];
        self.latest = Latest::Stepped;
    }
}
