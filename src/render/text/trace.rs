//! A trace: the typed expression, each step with its change marked, and the result.

use super::{MARGIN, assumed, result};
use crate::diagnostic::{counted, excerpt, listed};
use crate::ir::{Arena, Id};
use crate::prove::Verdict;
use crate::render::page::{Page, Style};
use crate::rewrite::{HeldBack, RuleId, Step, Trace};
use crate::session::Session;
use crate::session::answer::{Comparison, Simplified};
use crate::syntax::{Printed, print, print_marked, print_untyped};
use crate::typing::Findings;

/// The columns of a list of steps.
#[derive(Clone, Copy)]
pub struct Columns {
    pub name: usize,
    pub expression: usize,
}

impl Columns {
    pub fn fitting(steps: &[Step], last_number: usize, session: &Session) -> Columns {
        const LONGEST_NAME: usize = 18;
        let name = MARGIN + last_number.to_string().len() + 2;
        let longest = steps
            .iter()
            .map(|step| session.rules.name(step.rule).len())
            .max()
            .unwrap_or(0);
        Columns {
            name,
            expression: name + longest.clamp(2, LONGEST_NAME) + 2,
        }
    }

    /// Starts a line with a step's number and name, and goes to the column after them.
    pub fn start(self, page: &mut Page, number: usize, name: &str) {
        page.put(Style::Faint, &format!("{number:>0$}  ", self.name - 2))
            .put(Style::Name, name);
        if page.column() >= self.expression {
            page.end();
        }
        page.tab(self.expression);
    }
}

pub fn simplified(page: &mut Page, found: &Simplified, session: &Session) {
    let trace = &found.trace;
    let columns = Columns::fitting(&trace.steps.kept, trace.steps.kept.len(), session);
    assumed(page, &found.findings.assumed);
    if !trace.steps.kept.is_empty() || !found.findings.conversions.is_empty() {
        typed(page, &trace.arena, trace.input, &found.findings, columns);
    }
    for (at, one) in trace.steps.kept.iter().enumerate() {
        step(
            page,
            &trace.arena,
            one,
            (at + 1, found.verdicts.get(at).copied()),
            columns,
            session,
        );
    }
    omitted(page, trace.steps.omitted, "step");
    outcome(page, trace, &found.result, session);
    found
        .held_back
        .iter()
        .for_each(|note| held_back(page, note, session));
}

fn typed(page: &mut Page, arena: &Arena, input: Id, findings: &Findings, columns: Columns) {
    const MOST_REASONS: usize = 4;
    let ty = arena.ty(input).to_string();
    let is_converted = |id: Id| {
        findings
            .conversions
            .iter()
            .take(64)
            .any(|conversion| conversion.node == id)
    };
    let room = page
        .tab(MARGIN)
        .put(Style::Faint, "typed")
        .tab(columns.expression)
        .room()
        .saturating_sub(ty.len() + 3);
    let marks = page.marked(&print_marked(arena, input, |_, id| is_converted(id)), room);
    page.put(Style::Faint, " : ").put(Style::Type, &ty).end();
    let mut reasons = Vec::new();
    for reason in findings
        .conversions
        .iter()
        .take(64)
        .map(|conversion| conversion.explain(arena))
    {
        if reasons.len() < MOST_REASONS && !reasons.contains(&reason) {
            reasons.push(reason);
        }
    }
    if !marks.is_empty() {
        page.underline(&marks)
            .remark(columns.expression, &[(Style::Faint, &reasons.join("; "))]);
    }
}

/// The steps of `trace` from the one at `first` on.
pub fn all_steps(
    page: &mut Page,
    trace: &Trace,
    first: usize,
    columns: Columns,
    session: &Session,
) {
    for (at, one) in trace.steps.kept.iter().enumerate().skip(first) {
        step(page, &trace.arena, one, (at + 1, None), columns, session);
    }
    omitted(page, trace.steps.omitted, "step");
}

pub fn omitted(page: &mut Page, count: usize, noun: &str) {
    if count > 0 {
        page.paragraph(
            MARGIN,
            Style::Faint,
            &format!(
                "… and {}; `:set steps all` shows them",
                counted(count, &format!("more {noun}"))
            ),
        );
    }
}

/// The expression after `step`, with the change marked.
pub fn changed(arena: &Arena, step: &Step) -> Printed {
    let (node, place) = step.changed;
    let mut printed = print_marked(arena, step.context, |own, id| {
        id == node && place.is_none_or(|place| place == own)
    });
    if printed.marks.is_empty() {
        printed = print_marked(arena, step.context, |_, id| id == node);
    }
    if !step.is_whole {
        printed.marks.iter_mut().for_each(|mark| {
            (mark.start, mark.end) = (mark.start + "… ".len(), mark.end + "… ".len())
        });
        printed.text = format!("… {} …", printed.text);
    }
    printed
}

pub fn step(
    page: &mut Page,
    arena: &Arena,
    step: &Step,
    (number, verdict): (usize, Option<Verdict>),
    columns: Columns,
    session: &Session,
) {
    columns.start(page, number, session.rules.name(step.rule));
    let (printed, room) = (changed(arena, step), page.room());
    let marks = page.marked(&printed, room);
    let before = print_untyped(arena, step.before);
    let is_plain = step.path.is_empty() || step.note.starts_with(&excerpt(&before));
    let was = if is_plain {
        String::new()
    } else {
        format!("was {}.", excerpt(&before))
    };
    let assumes = if step.assumes.is_empty() {
        String::new()
    } else {
        format!("Assumes {}.", listed(step.assumes.names(), "and"))
    };
    let mark = verdict
        .map(|verdict| format!("[{}]", verdict.name()))
        .unwrap_or_default();
    page.end().underline(&marks).remark(
        columns.expression,
        &[
            (Style::Plain, &was),
            (Style::Faint, &sentence(step, session)),
            (Style::Caution, &assumes),
            (
                verdict.map_or(Style::Plain, crate::render::proof::text::style),
                &mark,
            ),
        ],
    );
}

/// Why a step is right, in words.
pub fn sentence(step: &Step, session: &Session) -> String {
    let info = session.rules.info(step.rule);
    let place = if matches!(step.rule, RuleId::User(_)) && !info.file.is_empty() {
        format!("({}:{})", info.file, info.line)
    } else {
        String::new()
    };
    let general = match step.rule {
        RuleId::Mechanism(_) if !step.note.is_empty() => "",
        _ if info.description.is_empty() => &info.text,
        _ => step.sentence.as_deref().unwrap_or(&info.description),
    };
    let is_open_ended =
        !general.is_empty() && !step.note.is_empty() && !general.ends_with(['.', '!', '?']);
    let general = format!("{general}{}", if is_open_ended { "." } else { "" });
    [&*general, &step.note, &place]
        .iter()
        .filter(|part| !part.is_empty())
        .copied()
        .collect::<Vec<_>>()
        .join(" ")
}

fn outcome(page: &mut Page, trace: &Trace, text: &str, session: &Session) {
    let (arena, has_steps) = (
        &trace.arena,
        trace.steps.kept.len() + trace.steps.omitted > 0,
    );
    let (before, after) = (
        arena.count_operations(trace.input),
        arena.count_operations(trace.result),
    );
    let remark = match before {
        _ if has_steps => format!("{} → {after}", counted(before, "operation")),
        0 => String::new(),
        _ => "no rewrite applies".to_owned(),
    };
    let remark = match session.rules.costs {
        costs if costs == crate::rewrite::Costs::OPERATIONS || before == 0 => remark,
        costs if has_steps => {
            format!(
                "{remark}, cost {} → {}",
                costs.of(arena, trace.input),
                costs.of(arena, trace.result)
            )
        }
        costs => format!("{remark}; cost {}", costs.of(arena, trace.input)),
    };
    result(page, text, &arena.ty(trace.result).to_string(), &remark);
    if let Some(search) = trace.search {
        let size = format!(
            "{} and {}",
            counted(search.rounds, "round"),
            counted(search.nodes, "node")
        );
        page.paragraph(
            MARGIN,
            Style::Faint,
            &format!("saturation stopped after {size}: {}", search.reason().1),
        );
    }
}

pub fn held_back(page: &mut Page, note: &HeldBack, session: &Session) {
    const MOST_VALUES: usize = 8;
    let rewrite = if note.after == note.result {
        format!("would give {}", excerpt(&note.after))
    } else {
        format!(
            "would turn {} into {}",
            excerpt(&note.before),
            excerpt(&note.after)
        )
    };
    let fault = match note.breaks_at.as_deref() {
        None => "pleat has not shown that to be exact, though it found no input that breaks it"
            .to_owned(),
        Some([]) => "that changes the value".to_owned(),
        Some(input) => {
            let values: Vec<String> = input
                .iter()
                .take(MOST_VALUES)
                .map(|(name, value)| format!("{name} = {value}"))
                .collect();
            format!(
                "is wrong for {}{}",
                values.join(", "),
                if input.len() > MOST_VALUES {
                    ", …"
                } else {
                    ""
                }
            )
        }
    };
    let cause = match &note.cause {
        Some(cause) if note.breaks_at.as_deref() == Some(&[]) => format!(": {cause}"),
        Some(cause) => format!(", where {cause}"),
        None => String::new(),
    };
    let text = format!(
        "{rewrite}, but {fault}{cause}. Allow it with :assume {}",
        note.needs
    );
    page.tab(MARGIN).wrap(
        MARGIN + 2,
        &[
            (Style::Caution, "held back:"),
            (Style::Name, session.rules.name(note.rule)),
            (Style::Plain, &text),
        ],
    );
}

pub fn comparison(page: &mut Page, comparison: &Comparison, session: &Session) {
    let ([(_, first), (_, second)], shared) = (&comparison.sides, comparison.shared_steps);
    let both = [&first.steps.kept[..], &second.steps.kept].concat();
    let columns = Columns::fitting(
        &both,
        first.steps.kept.len().max(second.steps.kept.len()),
        session,
    );
    typed(
        page,
        &first.arena,
        first.input,
        &Findings::default(),
        columns,
    );
    for (one, number) in first.steps.kept[..shared].iter().zip(1..) {
        step(page, &first.arena, one, (number, None), columns, session);
    }
    if both.len() == 2 * shared
        && print(&first.arena, first.result) == print(&second.arena, second.result)
    {
        outcome(page, first, &print(&first.arena, first.result), session);
        page.paragraph(
            MARGIN,
            Style::Caution,
            "The traces are the same under both settings.",
        );
        return;
    }
    page.paragraph(
        MARGIN,
        Style::Caution,
        &if shared == 0 {
            "The traces part at once.".to_owned()
        } else {
            format!("The traces part after step {shared}.")
        },
    );
    for (name, trace) in &comparison.sides {
        page.end()
            .paragraph(MARGIN, Style::Strong, &format!("{name}:"));
        all_steps(page, trace, shared, columns, session);
        outcome(page, trace, &print(&trace.arena, trace.result), session);
    }
}
