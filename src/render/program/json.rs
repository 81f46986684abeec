//! The answers about programs as JSON objects. Scripts rely on these fields: add to them, and never rename or drop one.

use super::sentences::{labels, why_phi};
use crate::program::Function;
use crate::program::dataflow::{Direction, Row, Solution};
use crate::program::graph::{Graph, Shape};
use crate::program::passes::{Change, Optimized, Step};
use crate::program::value_table::ValueTable;
use crate::prove::{Method, Verdict};
use crate::render::json::{Object, list};
use crate::render::{Context, narration};
use crate::session::programs::findings::{Call, Equivalence, Finding, Ssa, WhyPass};
use crate::syntax::print;
use serde_json::{Value, json};

pub fn object(finding: &Finding, context: Context) -> Object<'static> {
    let steps = |steps: &[Step]| list(steps, |own| step(own, None, context));
    match finding {
        Finding::Call(found) => call(found),
        Finding::Graph(function) => graph(function),
        Finding::Dominators(function) => dominators(function),
        Finding::Dataflow(function, solution) => dataflow(function, solution),
        Finding::Ssa(found) => ssa(found),
        Finding::OutOfSsa(found) => about("unssa", &found.function)
            .with("result", found.function.text())
            .with("copies", found.departure.copies),
        Finding::Numbering(function, tables) => about("numbering", function)
            .with("blocks", list(tables, |own| value_table(function, own))),
        Finding::Optimization(found) => {
            let assumed: Value = found
                .assumed
                .iter()
                .map(|(name, scalar)| (name, scalar.name()))
                .collect();
            with_trace(
                about("optimize", &found.optimized.input),
                &found.optimized,
                &found.verdicts,
                context,
            )
            .with_any("assumed", assumed)
        }
        Finding::Why(found) => why(found).with("steps", steps(&found.steps)),
        Finding::Comparison(found) => {
            let sides = list(&found.sides, |(name, own)| {
                with_trace(Object::plain().with("setting", &**name), own, &[], context)
            });
            Object::new("compare")
                .with("shared_steps", found.shared_steps)
                .with("sides", sides)
        }
        Finding::Equivalence(found) => verdict(found),
        Finding::State(found) => about("state", &found.function)
            .with("result", found.function.text())
            .with("depth", found.depth)
            .with("steps", steps(&found.just_taken))
            .with("moves", steps(&found.moves)),
    }
}

fn about(kind: &str, function: &Function) -> Object<'static> {
    Object::new(kind).with("function", &*function.name)
}

fn fields(pairs: &[(String, String)]) -> Value {
    pairs.iter().cloned().collect()
}

fn call(found: &Call) -> Object<'static> {
    let (value, ty) = found.result.clone().unzip();
    Object::new("call")
        .with("value", value)
        .with("type", ty)
        .with("printed", &found.printed[..])
        .with("executed", found.executed)
        .with_any("variables", fields(&found.variables))
}

fn graph(function: &Function) -> Object<'static> {
    let graph = Graph::of(function);
    let blocks = list(function.block_ids(), |id| {
        let block = &function.blocks[id];
        let mut statements = function.writer().body(id);
        if function.cost_of_end(block) > 0 {
            statements.push(function.writer().end(&block.end));
        }
        json!({
            "name": &*block.name,
            "statements": statements,
            "successors": labels(function, &block.end.successors()),
            "reachable": graph.is_reachable(id),
        })
    });
    about("cfg", function).with("blocks", blocks)
}

fn dominators(function: &Function) -> Object<'static> {
    let shape = Shape::of(function);
    let frontiers = shape.dominators.frontiers(&shape.graph);
    let reachable = function
        .block_ids()
        .into_iter()
        .filter(|&block| shape.graph.is_reachable(block));
    let blocks = list(reachable, |block| {
        let parent = shape.dominators.parents[block].map(|own| function.label(own));
        json!({"name": function.label(block), "idom": parent, "frontier": labels(function, &frontiers[block])})
    });
    let mut ids = shape.loops.inner_first();
    ids.sort_by_key(|&id| shape.graph.rank(shape.loops[id].header));
    let loops = list(ids, |id| {
        let own = &shape.loops[id];
        json!({
            "header": function.label(own.header),
            "blocks": labels(function, &shape.loops.blocks(id, &shape.graph)),
            "latches": labels(function, &own.latches),
            "depth": own.depth,
        })
    });
    let irreducible = list(shape.irreducible_edges(function), |edge| {
        labels(function, &edge)
    });
    about("dominators", function)
        .with("blocks", blocks)
        .with("loops", loops)
        .with_any("irreducible", irreducible)
}

fn dataflow(function: &Function, solution: &Solution) -> Object<'static> {
    let rows = |rows: &[Row]| {
        list(
            rows,
            |row| json!({"name": function.label(row.block), "in": row.at_start, "out": row.at_end}),
        )
    };
    let description = &solution.description;
    about("dataflow", function)
        .with("problem", description.title)
        .with(
            "direction",
            if description.direction == Direction::Forward {
                "forward"
            } else {
                "backward"
            },
        )
        .with("lattice", description.lattice)
        .with("meet", description.meet)
        .with("transfer", description.transfer)
        .with_any("definitions", fields(&solution.legend))
        .with("blocks", rows(&solution.rows))
        .with("rounds", solution.rounds.len())
        .with("changes", list(&solution.rounds, |round| rows(&round.rows)))
}

fn ssa(found: &Ssa) -> Object<'static> {
    let function = &found.function;
    let mut phis = Vec::new();
    for meeting in &found.conversion.meetings {
        if let Some(position) = meeting.phi {
            phis.push(json!({
                "block": function.label(meeting.block),
                "variable": function.arena.name(meeting.variable),
                "statement": function.writer().phi(&function.blocks[meeting.block].phis[position]),
                "reason": why_phi(function, meeting),
            }));
        }
    }
    about("ssa", function)
        .with("result", function.text())
        .with("phis", phis)
}

fn value_table(function: &Function, table: &ValueTable) -> Value {
    let lines = list(
        &table.lines,
        |line| json!({"statement": line.statement, "number": line.number, "remarks": line.remarks}),
    );
    let entries = list(
        table.entries.iter().zip(1..),
        |(entry, number)| json!({"number": number, "value": entry.value, "holders": entry.holders}),
    );
    json!({"name": function.label(table.block), "lines": lines, "table": entries})
}

fn step(step: &Step, verdict: Option<Verdict>, context: Context) -> Object<'static> {
    let mut rewrites = Vec::new();
    let mut sentences = vec![step.note.clone()];
    if let Some(own) = &step.rewrites {
        for inner in &own.steps {
            let [before, after] = [inner.before, inner.after].map(|id| print(&own.arena, id));
            rewrites.push(
                json!({"rule": context.rules.name(inner.rule), "before": before, "after": after}),
            );
            sentences.push(narration::sentence(inner, context.rules));
        }
    }
    let mut blocks: Vec<&str> = step.hunks.iter().map(|hunk| &*hunk.block).collect();
    blocks.dedup();
    let whole = step
        .function
        .as_ref()
        .filter(|_| context.settings.has_full_steps);
    Object::plain()
        .with("pass", step.pass.name())
        .with("rule", &*step.rule)
        .with("blocks", blocks)
        .with("before", step.lines(Change::Removed).join("\n"))
        .with("after", step.lines(Change::Added).join("\n"))
        .with("note", sentences.join(" ").trim())
        .with("assumes", step.assumes().names())
        .with_any("rewrites", rewrites)
        .with_some("verdict", verdict.map(Verdict::name))
        .with_some("program", whole.map(|function| function.text()))
}

fn with_trace(
    object: Object<'static>,
    optimized: &Optimized,
    verdicts: &[Verdict],
    context: Context,
) -> Object<'static> {
    let object = object
        .with("input", optimized.input.text())
        .with("result", optimized.result.text())
        .with("instructions_before", optimized.input.size())
        .with("instructions_after", optimized.result.size())
        .with_any("expanded", &optimized.input.expanded[..]);
    if context.settings.is_quiet {
        return object;
    }
    let steps = list(optimized.steps.iter().enumerate(), |(position, own)| {
        step(own, verdicts.get(position).copied(), context)
    });
    let held_back = list(
        &optimized.held_back,
        |note| json!({"pass": note.pass.name(), "message": note.message}),
    );
    object
        .with("steps", steps)
        .with_any("steps_omitted", optimized.steps_omitted)
        .with_any("held_back", held_back)
}

fn why(found: &WhyPass) -> Object<'static> {
    let summary = format!("{} {}", found.pass.name(), found.summary());
    let sentences: Vec<&str> = [&summary]
        .into_iter()
        .chain(&found.held_back)
        .map(String::as_str)
        .collect();
    Object::new("why")
        .with("reason", found.reason())
        .with("message", sentences.join(" "))
        .with("rule", found.pass.name())
        .with("held_back", &found.held_back[..])
}

fn verdict(found: &Equivalence) -> Object<'static> {
    let judgement = &found.judgement;
    let object = Object::new("verdict")
        .with("verdict", judgement.verdict.name())
        .with_some("method", judgement.method.map(Method::name))
        .with_any("message", &*judgement.message);
    match &judgement.difference {
        Some(own) => object
            .with("counterexample", fields(&own.inputs))
            .with("left", &*own.left)
            .with("right", &*own.right),
        None => object,
    }
}
