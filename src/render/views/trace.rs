//! The views of an expression's steps: a finished trace, and the stepper.

use super::{action, omission, written};
use crate::diagnostic::{counted, excerpt};
use crate::ir::Arena;
use crate::prove::Verdict;
use crate::render::snapshot::{self, Snapshot};
use crate::render::styled::Style;
use crate::render::text::trace::{afterword, remark, was};
use crate::render::{Context, narration, program};
use crate::rewrite::{HeldBack, RuleSet, Step, Steps};
use crate::session::answer::{Simplified, State};
use crate::syntax::{print, print_untyped};
use serde_json::{Value, json};

/// Of a longer expression, a step shows this many characters around its change.
const LONGEST_SHOWN: usize = 320;

pub fn simplified(found: &Simplified, context: Context) -> Value {
    let trace = &*found.trace;
    let arena = &trace.arena;
    let findings = &found.findings;
    let input = Snapshot::typed(arena, trace.input, snapshot::first_names(trace), findings);
    let mut frames = vec![json!({
        "rule": narration::input_label(findings),
        "expression": lines(&input),
        "sentence": narration::typing_remarks(arena, findings),
    })];
    for (position, step) in trace.steps.kept.iter().enumerate() {
        let verdict = found.verdicts.get(position).copied();
        frames.push(frame(arena, step, position + 1, verdict, context.rules));
    }

    let notes = [
        narration::assumed_types(&findings.assumed),
        program::expansions(&findings.expanded),
    ];
    let held_back = |note: &HeldBack| {
        json!({
            "rule": context.rules.name(note.rule),
            "text": narration::held_back_reason(note),
            "needs": note.needs.names(),
        })
    };
    json!({
        "kind": "trace",
        "notes": notes.iter().flatten().collect::<Vec<_>>(),
        "frames": frames,
        "omission": omission(trace.steps.omitted, "step"),
        "result": snapshot::result(trace, &found.result),
        "type": arena.ty(trace.result).to_string(),
        "remark": remark(found, context.rules.costs),
        "afterword": afterword(found),
        "heldBack": found.held_back.iter().map(held_back).collect::<Value>(),
    })
}

fn frame(
    arena: &Arena,
    step: &Step,
    number: usize,
    verdict: Option<Verdict>,
    rules: &RuleSet,
) -> Value {
    json!({
        "number": number,
        "rule": rules.name(step.rule),
        "expression": lines(&Snapshot::after(arena, step)),
        "was": was(arena, step),
        "sentence": narration::sentence(step, rules),
        "caution": narration::assumptions(step),
        "verdict": verdict.map(Verdict::name),
        "explain": format!(":explain {number}"),
    })
}

/// An expression with its change marked, and below it what its new names stand for.
fn lines(snapshot: &Snapshot) -> Value {
    written(usize::MAX, |page| {
        page.marked(&snapshot.expression, LONGEST_SHOWN);
        for definition in snapshot.news() {
            page.end().put(Style::Faint, &definition.opening());
            page.marked(&definition.value, LONGEST_SHOWN);
        }
    })
}

pub fn stepper(state: &State, context: Context) -> Value {
    let arena = &state.arena;
    let rules = context.rules;
    let first_number = state.depth - state.progress.fired.len() + 1;
    let steps = state.progress.steps.kept.iter().zip(first_number..);
    let frames = steps.map(|(step, number)| frame(arena, step, number, None, rules));

    let first_expansion = state.move_count() + 1;
    let mut moves = offers(arena, &state.moves, 1, rules);
    moves.extend(offers(arena, &state.expansions, first_expansion, rules));
    let mut notes = Vec::from_iter(narration::assumed_types(&state.assumed));
    notes.extend(omission(state.moves.omitted, "move"));
    let breakpoint = state.progress.stopped_before;
    notes.extend(breakpoint.map(|rule| format!("stopped at the breakpoint {}", rules.name(rule))));

    let now = written(usize::MAX, |page| {
        page.put(Style::Strong, &print(arena, state.whole));
        page.put(Style::Faint, " : ")
            .put(Style::Type, &arena.ty(state.whole).to_string());
    });
    let position = Position {
        depth: state.depth,
        has_moves: state.move_count() > 0,
        frames: frames.collect(),
        now,
        moves,
        notes,
    };
    position.view()
}

fn offers(arena: &Arena, moves: &Steps, first_number: usize, rules: &RuleSet) -> Vec<Value> {
    let one = |(step, number): (&Step, usize)| {
        let [before, after] =
            [step.before, step.after].map(|id| excerpt(&print_untyped(arena, id)));
        let change = written(usize::MAX, |page| {
            page.plain(&before)
                .put(Style::Faint, " → ")
                .put(Style::Marked, &after);
            if !step.assumes.is_empty() {
                page.put(Style::Caution, &format!(" (assumes {})", step.assumes));
            }
        });
        offer(number, rules.name(step.rule), change)
    };
    moves.kept.iter().zip(first_number..).map(one).collect()
}

pub fn offer(number: usize, rule: &str, change: Value) -> Value {
    json!({"number": number, "rule": rule, "change": change, "statement": format!(":apply {number}")})
}

/// Where either stepper stands.
pub struct Position {
    pub depth: usize,
    pub has_moves: bool,
    /// The steps that were just made.
    pub frames: Vec<Value>,
    pub now: Value,
    pub moves: Vec<Value>,
    pub notes: Vec<String>,
}

impl Position {
    pub fn view(mut self) -> Value {
        let mut actions = Vec::new();
        if self.depth > 0 {
            actions.push(action("Undo", ":back"));
        }
        if self.has_moves {
            actions.push(action("Run to the end", ":run"));
        } else {
            self.notes.push(format!(
                "the optimizer stops here, after {}",
                counted(self.depth, "step")
            ));
        }
        json!({
            "kind": "stepper",
            "frames": self.frames,
            "now": self.now,
            "moves": self.moves,
            "notes": self.notes,
            "actions": actions,
        })
    }
}
