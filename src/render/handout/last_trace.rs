//! Remembers the trace that `:export` writes: the latest, or the steps made in the stepper.

use super::derivation::{Derivation, Frame};
use super::section::{Body, Section};
use crate::diagnostic::counted;
use crate::render::Context;
use crate::rewrite::{Costs, RuleId, RuleSet, Trace};
use crate::session::answer::State;
use crate::session::commands::pictures::Picture;
use crate::session::{Answer, Report};
use crate::syntax::print;
use crate::typing::Findings;
use std::rc::Rc;

#[derive(Debug, Default)]
pub struct LastTrace {
    latest: Latest,
    /// It outlasts other traces, since the stepper can go on after them.
    stepped: Stepped,
}

#[derive(Debug, Default)]
enum Latest {
    #[default]
    Nothing,
    /// Few traces are exported, so it is rendered only on demand.
    Report(Rc<Report>),
    Rendered(Box<Section>),
    Stepped,
}

impl LastTrace {
    /// Takes over a report that has been shown, if it has a trace or a tree.
    pub fn keep(&mut self, report: Rc<Report>, context: Context) {
        let names_users_rule = match &report.answer {
            Ok(Answer::Simplified(found)) => {
                let mut held_back = found.held_back.iter();
                has_users_rule(&found.trace) || held_back.any(|note| is_users(note.rule))
            }
            Ok(Answer::Comparison(found)) => {
                found.sides.iter().any(|(_, trace)| has_users_rule(trace))
            }
            Ok(Answer::Picture(Picture::Tree(_))) => false,
            Ok(Answer::Program(_)) => context.rules.ids().next().is_some_and(is_users),
            Ok(Answer::State(state)) => {
                self.stepped.follow(&report, state, context.rules);
                self.latest = Latest::Stepped;
                return;
            }
            _ => return,
        };
        // The user's rules and cost table may be replaced or forgotten before the export.
        self.latest = if names_users_rule || context.rules.costs != Costs::OPERATIONS {
            Latest::Rendered(Box::new(Section::of(&report, context)))
        } else {
            Latest::Report(report)
        };
    }

    pub fn section(&self, context: Context) -> Option<Section> {
        match &self.latest {
            Latest::Nothing => None,
            Latest::Report(report) => Some(Section::of(report, context)),
            Latest::Rendered(section) => Some(Section::clone(section)),
            Latest::Stepped => Some(Section {
                body: Body::Derivations(vec![self.stepped.derivation.clone()]),
                ..self.stepped.start.clone()
            }),
        }
    }
}

fn is_users(rule: RuleId) -> bool {
    matches!(rule, RuleId::User(_))
}

fn has_users_rule(trace: &Trace) -> bool {
    trace.steps.kept.iter().any(|step| is_users(step.rule))
}

/// The way from where the stepper started to where it stands.
#[derive(Debug, Default)]
struct Stepped {
    /// The statement that started it.
    start: Section,
    derivation: Derivation,
}

impl Stepped {
    fn follow(&mut self, report: &Report, state: &State, rules: &RuleSet) {
        let arena = &state.arena;
        let whole = print(arena, state.whole);
        let frames = &mut self.derivation.frames;
        if state.depth == 0 {
            *frames = vec![Frame::typed(arena, state.whole, &[], &Findings::default())];
            self.start = Section {
                statement: format!(":step {whole}"),
                ..Section::around(report)
            };
        }

        // `:back` drops frames. New ones are added only if no step before them was omitted.
        let earlier_frames = 1 + state.depth - state.progress.fired.len();
        frames.truncate(earlier_frames);
        if frames.len() == earlier_frames {
            for step in &state.progress.steps.kept {
                frames.push(Frame::of_step(arena, step, None, rules));
            }
        }

        let steps_shown = frames.len().saturating_sub(1);
        let derivation = &mut self.derivation;
        derivation.steps_omitted = state.depth.saturating_sub(steps_shown);
        derivation.result = whole;
        derivation.ty = arena.ty(state.whole).to_string();
        derivation.remarks = vec![format!("{} in the stepper", counted(state.depth, "step"))];
    }
}
