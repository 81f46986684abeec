//! A trace as a handout tells it: a frame for the typed input, and one after each step.

use super::graph::Graph;
use crate::diagnostic::counted;
use crate::ir::{Arena, Assumption, Id};
use crate::prove::Verdict;
use crate::render::snapshot::{self, Snapshot};
use crate::render::{narration, search};
use crate::rewrite::{Costs, RuleSet, Step, Trace};
use crate::session::answer::Simplified;
use crate::syntax::{Abbreviation, Printed, print};
use crate::typing::Findings;

#[derive(Clone, Debug, Default)]
pub struct Derivation {
    /// What sets it apart, where a statement has several.
    pub title: String,
    /// Frame 0 is the typed input, and frame N the expression after step N.
    pub frames: Vec<Frame>,
    pub steps_omitted: usize,
    pub result: String,
    pub ty: String,
    pub remarks: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Frame {
    /// A rule's name, or "typed".
    pub rule: String,
    pub snapshot: Snapshot,
    /// The part that was rewritten, unless that is the whole.
    pub change: Option<Change>,
    pub sentence: String,
    /// What the step assumes, and the prover's verdict on it.
    pub caution: String,
    /// Whether rounding may change.
    pub is_inexact: bool,
    pub graph: Option<Graph>,
}

#[derive(Clone, Debug)]
pub struct Change {
    pub before: String,
    pub after: String,
}

/// A stretch of an expression.
pub struct Piece<'a> {
    pub text: &'a str,
    pub is_marked: bool,
}

impl Derivation {
    pub fn of_simplified(found: &Simplified, rules: &RuleSet) -> Derivation {
        let mut derivation = Derivation::of(&found.trace, &found.findings, &found.verdicts, rules);
        if let Some(best) = &found.best {
            let mut sentences = vec![search::standing(best, rules.costs)];
            sentences.extend(search::reservations(best));
            derivation.remarks.push(sentences.join(" "));
        }
        if let Some(assumed) = narration::assumed_types(&found.findings.assumed) {
            derivation.remarks.push(assumed);
        }
        for note in &found.held_back {
            let rule = rules.name(note.rule);
            let remark = format!("held back: {rule} {}", narration::held_back(note));
            derivation.remarks.push(remark);
        }
        derivation
    }

    pub fn of(
        trace: &Trace,
        findings: &Findings,
        verdicts: &[Verdict],
        rules: &RuleSet,
    ) -> Derivation {
        let arena = &trace.arena;
        let mut frames = vec![Frame::typed(
            arena,
            trace.input,
            snapshot::first_names(trace),
            findings,
        )];
        for (index, step) in trace.steps.kept.iter().enumerate() {
            let verdict = verdicts.get(index).copied();
            frames.push(Frame::of_step(arena, step, verdict, rules));
        }

        let mut remarks = vec![gain(trace, rules.costs)];
        if let Some(search) = trace.search {
            let (_, reason) = search.reason();
            remarks.push(format!("saturation stopped: {reason}"));
        }
        Derivation {
            title: String::new(),
            frames,
            steps_omitted: trace.steps.omitted,
            result: snapshot::result(trace, &print(arena, trace.result)),
            ty: arena.ty(trace.result).to_string(),
            remarks,
        }
    }

    /// What to say in place of the steps that were not kept.
    pub fn omission(&self) -> Option<String> {
        match self.steps_omitted {
            0 => None,
            count => Some(format!("… and {}", counted(count, "more step"))),
        }
    }
}

/// "2 steps; 3 operations → 1", with the costs too if the user chose a table of them.
fn gain(trace: &Trace, costs: Costs) -> String {
    let arena = &trace.arena;
    let steps = trace.steps.kept.len() + trace.steps.omitted;
    let mut text = if steps == 0 {
        "no rewrite applies".to_owned()
    } else {
        let before = counted(arena.count_operations(trace.input), "operation");
        let after = arena.count_operations(trace.result);
        format!("{}; {before} → {after}", counted(steps, "step"))
    };
    if costs != Costs::OPERATIONS {
        let before = costs.of(arena, trace.input);
        let after = costs.of(arena, trace.result);
        text += &format!("; cost {before} → {after}");
    }
    text
}

impl Frame {
    /// The input, with the conversions that typing put in marked and explained.
    pub fn typed(arena: &Arena, input: Id, names: &[Abbreviation], findings: &Findings) -> Frame {
        let is_conversion = |_, id: Id| narration::is_conversion(findings, id);
        let mut clauses = narration::conversion_reasons(arena, findings);
        clauses.extend(findings.remarks.iter().map(ToString::to_string));
        clauses.push(format!("the expression has type {}.", arena.ty(input)));
        let mut sentence = clauses.join("; ");
        // A clause may also start with a variable's name, which has to keep its case.
        if sentence.starts_with("the ") {
            sentence.replace_range(..1, "T");
        }
        Frame {
            rule: narration::input_label(findings).to_owned(),
            snapshot: Snapshot::typed(arena, input, names, findings),
            change: None,
            sentence,
            caution: String::new(),
            is_inexact: false,
            graph: Graph::of(arena, input, is_conversion),
        }
    }

    pub fn of_step(arena: &Arena, step: &Step, verdict: Option<Verdict>, rules: &RuleSet) -> Frame {
        let change = if step.path.is_empty() {
            None
        } else {
            Some(Change {
                before: snapshot::old_part(arena, step),
                after: snapshot::new_part(arena, step),
            })
        };
        let cautions = [
            narration::assumptions(step),
            verdict.map(narration::verdict_tag),
        ];
        let cautions: Vec<String> = cautions.into_iter().flatten().collect();
        Frame {
            rule: rules.name(step.rule).to_owned(),
            snapshot: Snapshot::after(arena, step),
            change,
            sentence: narration::sentence(step, rules),
            caution: cautions.join(" "),
            is_inexact: step.assumes.has(Assumption::RealMath),
            graph: Graph::after(arena, step),
        }
    }
}

/// An expression, cut at the ends of its marks.
pub fn pieces(Printed { text, marks }: &Printed) -> Vec<Piece<'_>> {
    let mut pieces = Vec::new();
    let mut add = |text, is_marked| pieces.push(Piece { text, is_marked });
    let mut done = 0;
    for mark in marks {
        add(&text[done..mark.start], false);
        add(mark.of(text), true);
        done = mark.end;
    }
    add(&text[done..], false);
    pieces.retain(|piece| !piece.text.is_empty());
    pieces
}
