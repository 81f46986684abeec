//! The steps of the passes as text: each with its reason, and below it the lines that it changed.
//!
//! ```text
//!   2  licm  Nothing in the loop assigns k, and k * 4 cannot fail.
//!        B0  + t2 = k * 4
//!              goto B1
//!        B2  - s.3 = s.2 + t1 * (k * 4)
//!            + s.3 = s.2 + t1 * t2
//! ```

use super::{expansions, listing, omitted};
use crate::diagnostic::{counted, excerpt};
use crate::program::passes::{Change, Optimized, Pass, Rewrites, Step};
use crate::prove::Verdict;
use crate::render::page::{MARGIN, Page, widest, width};
use crate::render::styled::Style;
use crate::render::{Context, narration, proof, text};
use crate::session::programs::findings::{Comparison, Optimization, State, WhyPass};
use crate::syntax::print_untyped;

/// The most lines of one step that are shown.
const MOST_LINES: usize = 60;

/// Writes numbered steps, whose names start in one column.
struct StepWriter<'a> {
    context: Context<'a>,
    name_column: usize,
}

impl<'a> StepWriter<'a> {
    fn new(context: Context<'a>, last_number: usize) -> StepWriter<'a> {
        StepWriter {
            context,
            name_column: MARGIN + last_number.to_string().len() + 2,
        }
    }

    fn steps(&self, page: &mut Page, steps: &[Step], first_number: usize, verdicts: &[Verdict]) {
        for (position, step) in steps.iter().enumerate() {
            self.step(
                page,
                step,
                &(first_number + position).to_string(),
                verdicts.get(position).copied(),
            );
        }
    }

    fn step(&self, page: &mut Page, step: &Step, number: &str, verdict: Option<Verdict>) {
        page.tab(self.name_column.saturating_sub(2 + number.len()))
            .put(Style::Faint, number);
        page.tab(self.name_column)
            .put(Style::Name, step.pass.name())
            .plain("  ");
        let tag = verdict.map(narration::verdict_tag).unwrap_or_default();
        let indent = self.name_column + 2;
        page.wrap(
            indent,
            &[
                (Style::Plain, &step.note),
                (verdict.map_or(Style::Plain, proof::text::style), &tag),
            ],
        );
        if let Some(rewrites) = &step.rewrites {
            self.rewrites(page, rewrites, indent);
        }
        changed_lines(page, step, indent);
    }

    fn rewrites(&self, page: &mut Page, rewrites: &Rewrites, indent: usize) {
        let rules = self.context.rules;
        for step in &rewrites.steps {
            let [before, after] =
                [step.before, step.after].map(|id| excerpt(&print_untyped(&rewrites.arena, id)));
            let pieces = [
                (Style::Name, &*format!("{}:", rules.name(step.rule))),
                (Style::Plain, &format!("{before} → {after}.")),
                (Style::Faint, &narration::sentence(step, rules)),
                (
                    Style::Caution,
                    &narration::assumptions(step).unwrap_or_default(),
                ),
            ];
            page.tab(indent).wrap(indent + 2, &pieces);
        }
    }
}

fn changed_lines(page: &mut Page, step: &Step, indent: usize) {
    let sign_column = indent + widest(step.hunks.iter().map(|hunk| &hunk.block)) + 2;
    let mut room = MOST_LINES;
    let mut previous = None;
    for hunk in &step.hunks {
        let label = if previous.replace(&hunk.block) == Some(&hunk.block) {
            "…"
        } else {
            &hunk.block
        };
        for (number, (change, line)) in hunk.lines.iter().take(room).enumerate() {
            if number == 0 {
                page.tab(indent).put(Style::Faint, label);
            }
            let (style, sign) = match change {
                Change::Kept => (Style::Faint, "  "),
                Change::Removed => (Style::Bad, "- "),
                Change::Added => (Style::Good, "+ "),
            };
            let fits = sign_column + 2 + width(line) <= 2 * page.width;
            page.tab(sign_column)
                .put(style, sign)
                .put(style, &if fits { line.clone() } else { excerpt(line) })
                .end();
        }
        room = room.saturating_sub(hunk.lines.len());
    }
    let lines: usize = step.hunks.iter().map(|hunk| hunk.lines.len()).sum();
    if lines > MOST_LINES {
        page.paragraph(
            indent,
            Style::Faint,
            &format!("… and {}", counted(lines - MOST_LINES, "more line")),
        );
    }
}

fn held_back(page: &mut Page, pass: Pass, message: &str) {
    let pieces = [
        (Style::Caution, "held back:"),
        (Style::Name, &format!("{}:", pass.name())),
        (Style::Plain, message),
    ];
    page.tab(MARGIN).wrap(MARGIN + 2, &pieces);
}

/// The steps of one function, and what they left alone.
pub fn steps(page: &mut Page, optimized: &Optimized, verdicts: &[Verdict], context: Context) {
    StepWriter::new(context, optimized.steps.len()).steps(page, &optimized.steps, 1, verdicts);
    omitted(page, optimized.steps_omitted, "step");
}

/// "9 instructions → 6", and the same for those in loops if there are any.
pub fn gain(optimized: &Optimized) -> String {
    if optimized.steps.len() + optimized.steps_omitted == 0 {
        return format!(
            "no pass changes it; {}",
            counted(optimized.input.size(), "instruction")
        );
    }
    let mut text = format!(
        "{} → {}",
        counted(optimized.input.size(), "instruction"),
        optimized.result.size()
    );
    let [before, after] =
        [&optimized.input, &optimized.result].map(|function| function.size_in_loops());
    if before + after > 0 {
        text += &format!("; in loops, {before} → {after}");
    }
    text
}

pub fn held_back_notes(page: &mut Page, optimized: &Optimized) {
    const MOST_NOTES: usize = 12;
    for note in optimized.held_back.iter().take(MOST_NOTES) {
        held_back(page, note.pass, &note.message);
    }
    if optimized.held_back.len() > MOST_NOTES {
        page.paragraph(
            MARGIN,
            Style::Faint,
            "… and more; `:why PASS` lists all that a pass holds back",
        );
    }
}

/// All that is said of a step below its note: the rewrites in it, and the lines that it changed.
pub fn details(page: &mut Page, step: &Step, context: Context) {
    if let Some(rewrites) = &step.rewrites {
        StepWriter::new(context, 0).rewrites(page, rewrites, 0);
    }
    changed_lines(page, step, 0);
}

fn result(page: &mut Page, optimized: &Optimized) {
    listing(page, &optimized.result, MARGIN);
    page.paragraph(MARGIN, Style::Faint, &gain(optimized));
}

pub fn optimization(page: &mut Page, found: &Optimization, context: Context) {
    /// A longer function is not shown before its steps.
    const LONGEST_OPENING: usize = 200;
    let optimized = &found.optimized;
    text::assumed_types(page, &found.assumed);
    if let Some(sentence) = expansions(&optimized.input.expanded) {
        page.tab(MARGIN).wrap(
            MARGIN + 2,
            &[(Style::Name, "expand"), (Style::Plain, &sentence)],
        );
    }
    // Steps speak of blocks and temporaries that the source does not have.
    let has_steps = !optimized.steps.is_empty();
    if has_steps && optimized.input.blocks.0.len() > 1 && optimized.input.size() <= LONGEST_OPENING
    {
        listing(page, &optimized.input, MARGIN);
        page.end();
    }
    steps(page, optimized, &found.verdicts, context);
    if has_steps {
        page.end();
    }
    result(page, optimized);
    held_back_notes(page, optimized);
}

pub fn why(page: &mut Page, found: &WhyPass, context: Context) {
    page.tab(MARGIN).wrap(
        MARGIN + 2,
        &[
            (Style::Name, found.pass.name()),
            (Style::Plain, &found.summary()),
        ],
    );
    StepWriter::new(context, found.steps.len()).steps(page, &found.steps, 1, &[]);
    for message in &found.held_back {
        page.tab(MARGIN).wrap(
            MARGIN + 2,
            &[(Style::Caution, "held back:"), (Style::Plain, message)],
        );
    }
}

pub fn comparison(page: &mut Page, found: &Comparison, context: Context) {
    let shared = found.shared_steps;
    if shared > 0 {
        page.paragraph(
            MARGIN,
            Style::Faint,
            &format!("both start with the same {}", counted(shared, "step")),
        );
    }
    for (name, optimized) in &found.sides {
        page.end().paragraph(MARGIN, Style::Strong, name);
        // The step at which they part is the one that matters.
        let parting = optimized.steps.get(shared..=shared).unwrap_or_default();
        StepWriter::new(context, shared + 1).steps(page, parting, shared + 1, &[]);
        let later = optimized.steps.len() + optimized.steps_omitted - shared - parting.len();
        if later > 0 {
            page.paragraph(
                MARGIN,
                Style::Faint,
                &format!("… and after {}:", counted(later, "more step")),
            );
        }
        result(page, optimized);
    }
}

pub fn state(page: &mut Page, state: &State, context: Context) {
    const COMMANDS: &str =
        ":next takes [1], :apply N another; :back undoes, :run finishes, :stop leaves";
    StepWriter::new(context, state.depth).steps(
        page,
        &state.just_taken,
        state.depth + 1 - state.just_taken.len(),
        &[],
    );
    if !state.just_taken.is_empty() {
        page.end();
    }
    listing(page, &state.function, MARGIN);
    if state.moves.is_empty() {
        return page.paragraph(
            MARGIN,
            Style::Faint,
            &format!("no move is left, after {}", counted(state.depth, "step")),
        );
    }
    let note_column = MARGIN + 6 + widest(state.moves.iter().map(|step| step.pass.name()));
    for (step, number) in state.moves.iter().zip(1..) {
        page.tab(MARGIN)
            .put(Style::Faint, &format!("[{number}] "))
            .put(Style::Name, step.pass.name());
        page.tab(note_column)
            .wrap(note_column, &[(Style::Plain, &summary(step))]);
    }
    if state.depth == 0 {
        page.paragraph(MARGIN, Style::Faint, COMMANDS);
    }
}

/// A move in a line: the one statement that it changes, or else its reason.
pub fn summary(step: &Step) -> String {
    match (
        &step.lines(Change::Removed)[..],
        &step.lines(Change::Added)[..],
    ) {
        ([before], [after]) if before != after => {
            format!("{} → {}", excerpt(before), excerpt(after))
        }
        ([before], []) => format!("removes {}", excerpt(before)),
        _ => step.note.clone(),
    }
}
