//! The views of a function: its control-flow graph, its passes, and dataflow round by round.

use super::trace::{Position, offer};
use super::{action, code, omission, written};
use crate::program::Function;
use crate::program::dataflow::{Kind, Solution};
use crate::program::passes::{Change, Pass, Step};
use crate::prove::Verdict;
use crate::render::program::drawing::{FlowBox, FlowGraph, MOST_BOXES};
use crate::render::program::{dataflow, expansions, set_text, trace};
use crate::render::{Context, narration};
use crate::session::Session;
use crate::session::programs::findings::{Optimization, State};
use serde_json::{Value, json};

/// With more rounds than this, dataflow is shown as text.
const MOST_ROUNDS: usize = 64;

/// The blocks of `function`, with the lines that `step` added marked. `None` if they are too many to draw.
pub fn flow(function: &Function, step: Option<&Step>) -> Option<Value> {
    let graph = FlowGraph::of(function);
    let hunks = step.map_or(&[][..], |step| &step.hunks);
    let block = |(own, id): (&FlowBox, _)| {
        let hunks = || {
            hunks
                .iter()
                .filter(|hunk| *hunk.block == *function.label(id))
        };
        let line = |text: &String| {
            let mut lines = hunks().flat_map(|hunk| &hunk.lines);
            let is_new = lines.any(|(change, own)| *change == Change::Added && own == text);
            json!({"text": text, "isMarked": is_new})
        };
        json!({
            "title": own.title,
            "lines": own.lines.iter().map(line).collect::<Value>(),
            "successors": own.successors,
            "isMarked": hunks().next().is_some(),
        })
    };
    let blocks = graph.boxes.iter().zip(function.block_ids());
    (graph.boxes.len() <= MOST_BOXES).then(|| blocks.map(block).collect())
}

/// What else can be asked about a function.
fn analyses(function: &Function) -> Vec<Value> {
    let name = &function.name;
    let mut actions = vec![
        action("Dominators", &format!(":dominators {name}")),
        action("SSA", &format!(":ssa {name}")),
    ];
    for (kind, _) in Kind::NAMED {
        actions.push(action(
            &format!("Dataflow: {kind}"),
            &format!(":dataflow {kind} {name}"),
        ));
    }
    actions
}

pub fn graph(function: &Function) -> Option<Value> {
    let mut actions = vec![action("Optimize", &format!(":opt {}", function.name))];
    actions.extend(analyses(function));
    Some(json!({"kind": "flow", "blocks": flow(function, None)?, "actions": actions}))
}

fn frame(
    step: &Step,
    number: usize,
    verdict: Option<Verdict>,
    context: Context,
    width: usize,
) -> Value {
    json!({
        "number": number,
        "rule": step.pass.name(),
        "sentence": step.note,
        "details": written(width, |page| trace::details(page, step, context)),
        "verdict": verdict.map(Verdict::name),
    })
}

pub fn optimization(found: &Optimization, session: &Session, width: usize) -> Value {
    let optimized = &found.optimized;
    let mut frames = vec![json!({"rule": "as written", "sentence": ""})];
    for (position, step) in optimized.steps.iter().enumerate() {
        let verdict = found.verdicts.get(position).copied();
        frames.push(frame(step, position + 1, verdict, session.into(), width));
    }
    let pass = |pass: Pass| {
        let steps = optimized.steps.iter().filter(|step| step.pass == pass);
        json!({"name": pass.name(), "steps": steps.count(), "isOn": session.is_pass_enabled(pass)})
    };
    let held_back = optimized.held_back.iter();
    let held_back =
        held_back.map(|note| json!({"rule": note.pass.name(), "text": note.message, "needs": []}));
    let notes = [
        narration::assumed_types(&found.assumed),
        expansions(&optimized.input.expanded),
    ];
    json!({
        "kind": "optimization",
        "notes": notes.iter().flatten().collect::<Vec<_>>(),
        "frames": frames,
        "omission": omission(optimized.steps_omitted, "step"),
        "passes": Pass::ALL.map(pass),
        "result": code(optimized.result.text().trim_end()),
        "remark": trace::gain(optimized),
        "heldBack": held_back.collect::<Value>(),
        "actions": analyses(&optimized.input),
    })
}

pub fn stepper(state: &State, context: Context, width: usize) -> Value {
    let steps = state
        .just_taken
        .iter()
        .zip(state.depth + 1 - state.just_taken.len()..);
    let one = |(step, number): (&Step, usize)| {
        offer(
            number,
            step.pass.name(),
            json!([["plain", trace::summary(step)]]),
        )
    };
    let position = Position {
        depth: state.depth,
        has_moves: !state.moves.is_empty(),
        frames: steps
            .map(|(step, number)| frame(step, number, None, context, width))
            .collect(),
        now: code(state.function.text().trim_end()),
        moves: state.moves.iter().zip(1..).map(one).collect(),
        notes: Vec::new(),
    };
    position.view()
}

/// For each round, what every block has by then. `None` if there is too much to draw.
pub fn dataflow(
    function: &Function,
    solution: &Solution,
    context: Context,
    width: usize,
) -> Option<Value> {
    let blocks = flow(function, None).filter(|_| solution.rounds.len() <= MOST_ROUNDS)?;
    let order = function.block_ids();
    let mut facts = vec![json!({"in": "", "out": "", "isChanged": false}); order.len()];
    let mut rounds = Vec::new();
    for (round, number) in solution.rounds.iter().zip(1..) {
        for (own, &block) in facts.iter_mut().zip(&order) {
            own["isChanged"] = false.into();
            if let Some(row) = round.rows.iter().find(|row| row.block == block) {
                *own = json!({"in": set_text(&row.at_start), "out": set_text(&row.at_end), "isChanged": true});
            }
        }
        let title = match (round.rows.is_empty(), round.is_narrowing) {
            (true, _) => format!("Round {number} changes nothing, so this is a fixed point."),
            (false, true) => format!("Round {number}, narrowing."),
            (false, false) => format!("Round {number}."),
        };
        rounds.push(json!({"title": title, "facts": facts}));
    }
    let most = context.settings.steps_shown;
    Some(json!({
        "kind": "dataflow",
        "problem": written(width, |page| dataflow::problem(page, function, solution, most)),
        "blocks": blocks,
        "rounds": rounds,
    }))
}
