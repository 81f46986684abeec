//! A closer look at one point of a trace: its graph, and the type and the facts of each part.

use super::program::flow;
use crate::analysis::Knowledge;
use crate::diagnostic::{Span, excerpt};
use crate::ir::{Arena, Id};
use crate::render::handout::graph::Graph;
use crate::render::handout::svg::Picture;
use crate::render::narration::is_conversion;
use crate::render::snapshot::{self, Snapshot};
use crate::session::Answer;
use crate::session::programs::findings::Finding;
use crate::syntax::{Abbreviation, Printed, print, print_abbreviated, print_marked};
use serde_json::{Value, json};

/// Frame 0 is the input, and frame N is what step N gave. `None` if that is too large to draw.
pub fn inspect(answer: &Answer, frame: usize) -> Option<Value> {
    match answer {
        Answer::Simplified(found) => {
            let trace = &*found.trace;
            let arena = &trace.arena;
            let shown = match frame.checked_sub(1) {
                None => Shown {
                    root: trace.input,
                    names: snapshot::first_names(trace),
                    printed: Snapshot::typed(
                        arena,
                        trace.input,
                        snapshot::first_names(trace),
                        &found.findings,
                    )
                    .expression,
                    graph: Graph::of(arena, trace.input, |_, id| {
                        is_conversion(&found.findings, id)
                    })?,
                },
                Some(position) => {
                    let step = trace.steps.kept.get(position)?;
                    Shown {
                        root: step.context,
                        names: step.names_after(),
                        printed: Snapshot::after(arena, step).expression,
                        graph: Graph::after(arena, step)?,
                    }
                }
            };
            Some(shown.view(arena, &trace.givens))
        }
        Answer::State(state) => {
            let shown = Shown {
                root: state.whole,
                names: &[],
                printed: print_marked(&state.arena, state.whole, |_, _| false),
                graph: Graph::of(&state.arena, state.whole, |_, _| false)?,
            };
            Some(shown.view(&state.arena, &[]))
        }
        Answer::Program(found) => {
            let blocks = match (&**found, frame.checked_sub(1)) {
                (Finding::Optimization(found), None) => flow(&found.optimized.input, None),
                (Finding::Optimization(found), Some(position)) => {
                    let step = found.optimized.steps.get(position)?;
                    flow(step.function.as_deref()?, Some(step))
                }
                (Finding::State(state), _) => flow(&state.function, state.just_taken.last()),
                _ => None,
            };
            Some(json!({"kind": "flow", "blocks": blocks?}))
        }
        _ => None,
    }
}

/// An expression as a step shows it.
struct Shown<'a> {
    root: Id,
    names: &'a [Abbreviation],
    printed: Printed,
    graph: Graph,
}

impl Shown<'_> {
    fn view(&self, arena: &Arena, givens: &[Id]) -> Value {
        let mut ids = Vec::new();
        for id in self.graph.nodes.iter().filter_map(|node| node.id) {
            if !ids.contains(&id) {
                ids.push(id);
            }
        }
        // Only what holds wherever a part stands is told: no arm's condition, and no promise.
        let mut knowledge = Knowledge::default();
        knowledge.assume_all(arena, givens);
        let part = |&id: &Id| {
            let is_value = arena.ty(id).lanes > 0;
            let has_facts = is_value && !arena.is_literal(id) && !arena.scalar(id).is_weak();
            json!({
                "text": excerpt(&print(arena, id)),
                "type": is_value.then(|| arena.ty(id).to_string()),
                "facts": has_facts.then(|| knowledge.facts(arena, id).in_prose()),
            })
        };
        json!({
            "kind": "expression",
            "parts": ids.iter().map(part).collect::<Value>(),
            "pieces": self.pieces(arena, &ids),
            "graph": self.drawing(&ids),
        })
    }

    /// The text, cut wherever a part begins or ends. Each piece has the parts that it lies in, outermost first.
    fn pieces(&self, arena: &Arena, ids: &[Id]) -> Value {
        let Printed { text, marks } = &self.printed;
        let mut places = Vec::new();
        for (number, &part) in ids.iter().enumerate() {
            let own = print_abbreviated(arena, self.root, self.names, |_, id| id == part).marks;
            places.extend(own.into_iter().map(|span| (span, number)));
        }
        places.sort_by_key(|(span, _)| std::cmp::Reverse(span.end - span.start));

        let spans = places.iter().map(|(span, _)| span).chain(marks);
        let mut cuts: Vec<usize> = spans.flat_map(|span| [span.start, span.end]).collect();
        cuts.extend([0, text.len()]);
        cuts.sort_unstable();
        cuts.dedup();
        let piece = |ends: &[usize]| {
            let covers = |span: &Span| span.start <= ends[0] && ends[1] <= span.end;
            let around = places.iter().filter(|(span, _)| covers(span));
            json!({
                "text": &text[ends[0]..ends[1]],
                "isMarked": marks.iter().any(covers),
                "parts": around.map(|&(_, number)| number).collect::<Value>(),
            })
        };
        cuts.windows(2).map(piece).collect()
    }

    fn drawing(&self, ids: &[Id]) -> Value {
        let picture = Picture::of(&self.graph);
        let mut nodes = Vec::new();
        let mut edges = Vec::new();
        for (index, node) in self.graph.nodes.iter().enumerate() {
            nodes.push(json!({
                "label": node.label,
                "type": node.ty,
                "part": ids.iter().position(|&id| Some(id) == node.id),
                "isMarked": node.is_marked,
                "isShared": picture.uses[index] > 1,
                "centre": picture.centre(index),
                "top": picture.top(index),
                "width": picture.widths[index],
                "height": picture.heights[index],
            }));
            edges.extend((0..node.operands.len()).map(|position| picture.path(index, position)));
        }
        let [width, height] = picture.size();
        json!({"width": width, "height": height, "nodes": nodes, "edges": edges})
    }
}
