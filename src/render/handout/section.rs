//! What a handout says of one statement, as plain text and graphs that every format can write.

use super::graph::Graph;
use crate::diagnostic::{Diagnostic, counted, excerpt, listed};
use crate::ir::{Arena, Assumption, Id};
use crate::prove::Verdict;
use crate::render::page::Page;
use crate::render::teaching::tree;
use crate::render::text::{self, trace};
use crate::rewrite::{Costs, Step, Trace};
use crate::session::answer::Simplified;
use crate::session::commands::pictures::Picture;
use crate::session::{Answer, Report, Session};
use crate::syntax::{Printed, print, print_marked, print_untyped};
use crate::typing::Findings;

/// The width of answers that a handout shows as the terminal would.
const TEXT_WIDTH: usize = 84;

#[derive(Clone, Debug, Default)]
pub struct Section {
    /// The comment above the statement.
    pub comment: String,
    pub statement: String,
    pub body: Body,
    /// Warnings, and the error if there is one.
    pub complaints: Vec<String>,
}

#[derive(Clone, Debug, Default)]
pub enum Body {
    #[default]
    Nothing,
    Title(String),
    Derivations(Vec<Derivation>),
    /// A graph with its caption, and the same as text for the formats that cannot draw.
    Drawing {
        graph: Option<Graph>,
        caption: String,
        text: String,
    },
    Text(String),
}

#[derive(Clone, Debug, Default)]
pub struct Derivation {
    /// What sets it apart, where a statement has several.
    pub title: String,
    /// The typed input, and then the expression after each step.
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
    pub expression: Printed,
    /// The part that was rewritten, and what it became, unless that is the whole.
    pub change: Option<[String; 2]>,
    pub sentence: String,
    /// What the step assumes, and the prover's verdict on it.
    pub caution: String,
    /// Whether rounding may change.
    pub is_inexact: bool,
    pub graph: Option<Graph>,
}

impl Body {
    pub fn of_page(write: impl FnOnce(&mut Page)) -> Body {
        Some(written(write))
            .filter(|text| !text.is_empty())
            .map_or(Body::Nothing, Body::Text)
    }
}

fn written(write: impl FnOnce(&mut Page)) -> String {
    let mut page = Page::new(TEXT_WIDTH, false);
    write(&mut page);
    page.finish().trim_end().to_owned()
}

/// What `write` puts on a page, as one line.
fn sentence(write: impl FnOnce(&mut Page)) -> String {
    written(write)
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
}

impl Section {
    pub fn of(report: &Report, session: &Session) -> Section {
        let body = match &report.answer {
            Ok(Answer::Simplified(found)) => {
                Body::Derivations(vec![Derivation::of_simplified(found, session)])
            }
            Ok(Answer::Comparison(found)) => {
                let side = |(title, trace): &(String, Trace)| Derivation {
                    title: title.clone(),
                    ..Derivation::of(trace, &Findings::default(), &[], session)
                };
                Body::Derivations(found.sides.iter().map(side).collect())
            }
            Ok(Answer::Picture(Picture::Tree(drawing))) => Body::Drawing {
                graph: Graph::of_drawing(drawing),
                caption: tree::summary(drawing),
                text: written(|page| tree::draw(page, drawing)),
            },
            Ok(answer) => Body::of_page(|page| text::write(page, answer, session)),
            Err(_) => Body::Nothing,
        };
        Section {
            body,
            ..Section::around(report)
        }
    }

    /// All but the body.
    pub(super) fn around(report: &Report) -> Section {
        let complaint = |severity: &str, diagnostic: &Diagnostic| {
            format!("{severity}: {}", diagnostic.full_message())
        };
        let warnings = report
            .warnings
            .iter()
            .map(|warning| complaint("warning", warning));
        Section {
            comment: report.statement.comment.clone(),
            statement: report.statement.text().to_owned(),
            body: Body::Nothing,
            complaints: warnings
                .chain(
                    report
                        .answer
                        .as_ref()
                        .err()
                        .map(|error| complaint("error", error)),
                )
                .collect(),
        }
    }
}

impl Derivation {
    fn of_simplified(found: &Simplified, session: &Session) -> Derivation {
        let mut derivation =
            Derivation::of(&found.trace, &found.findings, &found.verdicts, session);
        let assumed = sentence(|page| text::assumed(page, &found.findings.assumed));
        let held_back = found
            .held_back
            .iter()
            .map(|note| sentence(|page| trace::held_back(page, note, session)));
        derivation.remarks.extend(
            [assumed]
                .into_iter()
                .chain(held_back)
                .filter(|remark| !remark.is_empty()),
        );
        derivation
    }

    fn of(
        trace: &Trace,
        findings: &Findings,
        verdicts: &[Verdict],
        session: &Session,
    ) -> Derivation {
        let (arena, steps) = (&trace.arena, &trace.steps);
        let frame = |(at, step)| Frame::of_step(arena, step, verdicts.get(at).copied(), session);
        let frames = [Frame::typed(arena, trace.input, findings)]
            .into_iter()
            .chain(steps.kept.iter().enumerate().map(frame));
        let [before, after] = [trace.input, trace.result].map(|root| arena.count_operations(root));
        let remark = match steps.kept.len() + steps.omitted {
            0 => "no rewrite applies".to_owned(),
            count => format!(
                "{}; {} → {after}",
                counted(count, "step"),
                counted(before, "operation")
            ),
        };
        let costs = Some(session.rules.costs).filter(|&costs| costs != Costs::OPERATIONS);
        let cost = costs.map(|costs| {
            format!(
                "; cost {} → {}",
                costs.of(arena, trace.input),
                costs.of(arena, trace.result)
            )
        });
        let search = trace
            .search
            .map(|search| format!("saturation stopped: {}", search.reason().1));
        Derivation {
            title: String::new(),
            frames: frames.collect(),
            steps_omitted: steps.omitted,
            result: print(arena, trace.result),
            ty: arena.ty(trace.result).to_string(),
            remarks: [remark + &cost.unwrap_or_default()]
                .into_iter()
                .chain(search)
                .collect(),
        }
    }

    /// What to say in place of the steps that were not kept.
    pub fn omission(&self) -> Option<String> {
        (self.steps_omitted > 0)
            .then(|| format!("… and {}", counted(self.steps_omitted, "more step")))
    }
}

impl Frame {
    pub(super) fn typed(arena: &Arena, input: Id, findings: &Findings) -> Frame {
        const MOST_CONVERSIONS: usize = 64;
        let conversions = &findings.conversions[..findings.conversions.len().min(MOST_CONVERSIONS)];
        let is_converted = |_, id: Id| conversions.iter().any(|conversion| conversion.node == id);
        let mut reasons: Vec<String> = Vec::new();
        for reason in conversions
            .iter()
            .map(|conversion| conversion.explain(arena))
        {
            reasons.extend((!reasons.contains(&reason)).then_some(reason));
        }
        reasons.push(format!("the expression has type {}.", arena.ty(input)));
        let sentence = reasons.join("; ");
        Frame {
            rule: "typed".to_owned(),
            expression: print_marked(arena, input, is_converted),
            change: None,
            sentence: sentence
                .strip_prefix("the ")
                .map_or(sentence.clone(), |rest| format!("The {rest}")),
            caution: String::new(),
            is_inexact: false,
            graph: Graph::of(arena, input, is_converted),
        }
    }

    pub(super) fn of_step(
        arena: &Arena,
        step: &Step,
        verdict: Option<Verdict>,
        session: &Session,
    ) -> Frame {
        let (node, place) = step.changed;
        let graph = Graph::of(arena, step.context, |own, id| {
            id == node && place.is_none_or(|place| place == own)
        })
        .filter(Graph::has_mark)
        .or_else(|| Graph::of(arena, step.context, |_, id| id == node));
        let assumes = (!step.assumes.is_empty())
            .then(|| format!("Assumes {}.", listed(step.assumes.names(), "and")));
        let verdict = verdict.map(|verdict| format!("[{}]", verdict.name()));
        Frame {
            rule: session.rules.name(step.rule).to_owned(),
            expression: trace::changed(arena, step),
            change: (!step.path.is_empty())
                .then(|| [step.before, step.after].map(|id| excerpt(&print_untyped(arena, id)))),
            sentence: trace::sentence(step, session),
            caution: assumes
                .into_iter()
                .chain(verdict)
                .collect::<Vec<_>>()
                .join(" "),
            is_inexact: step.assumes.has(Assumption::RealMath),
            graph: graph.filter(|_| step.is_whole),
        }
    }

    /// The expression in pieces, each with whether it is marked.
    pub fn pieces(&self) -> Vec<(&str, bool)> {
        let (text, mut pieces, mut at) = (&self.expression.text, Vec::new(), 0);
        for mark in &self.expression.marks {
            pieces.extend([(&text[at..mark.start], false), (mark.of(text), true)]);
            at = mark.end;
        }
        pieces
            .into_iter()
            .chain([(&text[at..], false)])
            .filter(|(piece, _)| !piece.is_empty())
            .collect()
    }
}
