//! A trace: the typed expression, each step with its change marked, and the result.
//!
//! ```text
//!   typed        (x + 0) * y : i32
//!   1  add-zero  x * y
//!                ‾ was x + 0. Adding 0 changes nothing.
//!   = x * y : i32    2 operations → 1
//! ```

use super::{assumed_types, omitted, result};
use crate::diagnostic::{Span, counted};
use crate::ir::Arena;
use crate::prove::Verdict;
use crate::render::page::{MARGIN, Page, Piece, widest};
use crate::render::snapshot::{self, Definition, Snapshot};
use crate::render::styled::Style;
use crate::render::{narration, program, proof, search};
use crate::rewrite::{Costs, HeldBack, RuleSet, Step, Trace};
use crate::session::answer::Simplified;
use crate::syntax::Dialect;
use crate::typing::Findings;

/// The space between two columns.
const GAP: usize = 2;

/// Where the rules' names and the expressions start, in a list of steps.
#[derive(Clone, Copy)]
pub struct Columns {
    pub name: usize,
    pub expression: usize,
}

impl Columns {
    /// The columns for `steps`, which are numbered up to `last_number`.
    pub fn fitting<'a>(
        steps: impl IntoIterator<Item = &'a Step>,
        last_number: usize,
        rules: &RuleSet,
    ) -> Columns {
        let name = MARGIN + last_number.to_string().len() + GAP;
        Columns {
            name,
            expression: name + name_width(steps, rules),
        }
    }
}

/// The width of the column of rules' names, with its gap. A very long name overhangs it.
pub fn name_width<'a>(steps: impl IntoIterator<Item = &'a Step>, rules: &RuleSet) -> usize {
    const NARROWEST: usize = 2;
    const WIDEST: usize = 18;
    let names = steps.into_iter().map(|step| rules.name(step.rule));
    widest(names).clamp(NARROWEST, WIDEST) + GAP
}

/// Writes the steps of one arena.
pub struct StepWriter<'a> {
    pub arena: &'a Arena,
    pub rules: &'a RuleSet,
    pub columns: Columns,
}

impl<'a> StepWriter<'a> {
    /// A writer whose columns fit the steps of `trace`.
    pub fn of(trace: &'a Trace, rules: &'a RuleSet) -> StepWriter<'a> {
        let steps = &trace.steps.kept;
        StepWriter {
            arena: &trace.arena,
            rules,
            columns: Columns::fitting(steps, steps.len(), rules),
        }
    }

    /// The input of `trace`, with the conversions that typing put in marked and explained.
    pub fn typed(&self, page: &mut Page, trace: &Trace, findings: &Findings) {
        let ty = self.arena.ty(trace.input).to_string();
        let names = snapshot::first_names(trace);
        let input = Snapshot::typed(self.arena, trace.input, names, findings);

        page.tab(MARGIN)
            .put(Style::Faint, narration::input_label(findings));
        page.tab(self.columns.expression);
        let room = page.room().saturating_sub(" : ".len() + ty.len());
        let marks = page.marked(&input.expression, room);
        page.put(Style::Faint, " : ").put(Style::Type, &ty).end();

        let reasons = narration::typing_remarks(self.arena, findings);
        let mut remark = Vec::new();
        if input.has_marks() || !findings.remarks.is_empty() {
            remark.push((Style::Faint, &*reasons));
        }
        self.finish(page, marks, &input, &remark);
    }

    /// What the names stand for with which `trace` starts.
    pub fn first_definitions(&self, page: &mut Page, trace: &Trace) {
        let names = snapshot::first_names(trace);
        let input = Snapshot::typed(self.arena, trace.input, names, &Findings::default());
        self.finish(page, Vec::new(), &input, &[]);
    }

    /// Writes what follows an expression's line, which has `marks`: the new definitions, with an underline below each
    /// line that has marks, and `remark` beside the last of those.
    fn finish(&self, page: &mut Page, mut marks: Vec<Span>, shown: &Snapshot, remark: &[Piece]) {
        let mut definitions: Vec<&Definition> = shown.news().collect();
        let last_marked = definitions
            .iter()
            .rposition(|one| !one.value.marks.is_empty());
        let after_remark = definitions.split_off(last_marked.map_or(0, |last| last + 1));

        for definition in definitions {
            if !marks.is_empty() {
                page.underline(&marks).end();
            }
            marks = self.definition(page, definition);
        }
        if !remark.is_empty() {
            page.underline(&marks);
            page.remark(self.columns.expression, remark);
        }
        for definition in after_remark {
            self.definition(page, definition);
        }
    }

    /// Writes "where t = …", and returns the columns of its marks.
    fn definition(&self, page: &mut Page, definition: &Definition) -> Vec<Span> {
        page.tab(self.columns.expression);
        page.put(Style::Faint, &definition.opening());
        let value = &definition.value;
        if value.marks.is_empty() {
            page.wrap(page.column(), &[(Style::Plain, &value.text)]);
            return Vec::new();
        }
        let marks = page.marked(value, page.room());
        page.end();
        marks
    }

    /// `steps`, numbered from `first_number` on.
    pub fn steps(&self, page: &mut Page, steps: &[Step], first_number: usize) {
        for (step, number) in steps.iter().zip(first_number..) {
            self.step(page, step, number, None);
        }
    }

    fn step(&self, page: &mut Page, step: &Step, number: usize, verdict: Option<Verdict>) {
        self.start_line(page, number, self.rules.name(step.rule));
        let shown = Snapshot::after(self.arena, step);
        let mut marks = Vec::new();
        if shown.is_expression_new {
            marks = page.marked(&shown.expression, page.room());
            page.end();
        }

        let was = was(self.arena, step).unwrap_or_default();
        let sentence = narration::sentence(step, self.rules);
        let assumptions = narration::assumptions(step).unwrap_or_default();
        let tag = verdict.map(narration::verdict_tag).unwrap_or_default();
        let remark = [
            (Style::Plain, &*was),
            (Style::Faint, &sentence),
            (Style::Caution, &assumptions),
            (verdict.map_or(Style::Plain, proof::text::style), &tag),
        ];
        self.finish(page, marks, &shown, &remark);
    }

    /// Writes a step's number and its rule's name, and goes to the column after them.
    fn start_line(&self, page: &mut Page, number: usize, name: &str) {
        let number = number.to_string();
        page.tab(self.columns.name.saturating_sub(GAP + number.len()));
        page.put(Style::Faint, &number).plain("  ");
        page.put(Style::Name, name);
        if page.column() >= self.columns.expression {
            page.end();
        }
        page.tab(self.columns.expression);
    }
}

/// "was x + 0.", unless the line above or the step's note shows that already.
pub fn was(arena: &Arena, step: &Step) -> Option<String> {
    if step.path.is_empty() {
        return None;
    }
    let before = snapshot::old_part(arena, step);
    if step.note.starts_with(&before) {
        return None;
    }
    Some(format!("was {before}."))
}

pub fn simplified(page: &mut Page, found: &Simplified, rules: &RuleSet) {
    let trace = &*found.trace;
    let steps = &trace.steps;
    let mut writer = StepWriter::of(trace, rules);
    let after_label = MARGIN + narration::input_label(&found.findings).len() + GAP;
    writer.columns.expression = writer.columns.expression.max(after_label);

    assumed_types(page, &found.findings.assumed);
    let expansions = program::expansions(&found.findings.expanded);
    if let Some(sentence) = &expansions {
        page.tab(MARGIN).put(Style::Name, "expand");
        let column = writer.columns.expression.max(page.column() + GAP);
        page.tab(column).wrap(column, &[(Style::Faint, sentence)]);
    }
    let is_translated = found.findings.dialect != Dialect::Pleat || expansions.is_some();
    if is_translated || !steps.kept.is_empty() || !found.findings.conversions.is_empty() {
        writer.typed(page, trace, &found.findings);
    }
    for (index, step) in steps.kept.iter().enumerate() {
        let verdict = found.verdicts.get(index).copied();
        writer.step(page, step, index + 1, verdict);
    }
    omitted(page, steps.omitted, "step");
    let ty = trace.arena.ty(trace.result).to_string();
    let text = snapshot::result(trace, &found.result);
    result(page, &text, &ty, &remark(found, rules.costs));
    if let Some(text) = afterword(found) {
        page.paragraph(
            MARGIN + 2 * usize::from(found.best.is_some()),
            Style::Faint,
            &text,
        );
    }
    for note in &found.held_back {
        held_back(page, note, rules);
    }
}

/// The result, whose text is `text`, with what was gained.
pub fn outcome(page: &mut Page, trace: &Trace, text: &str, costs: Costs) {
    let ty = trace.arena.ty(trace.result).to_string();
    result(
        page,
        &snapshot::result(trace, text),
        &ty,
        &gain(trace, costs),
    );
    if let Some(text) = saturation(trace) {
        page.paragraph(MARGIN, Style::Faint, &text);
    }
}

/// What stands beside a result: what was gained, and after `:best` its verdict.
pub fn remark(found: &Simplified, costs: Costs) -> String {
    let trace = &*found.trace;
    let Some(best) = &found.best else {
        return gain(trace, costs);
    };
    let gain = if trace.result == trace.input {
        counted(trace.arena.count_operations(trace.input), "operation")
    } else {
        gain(trace, costs)
    };
    format!("{gain}, {}", search::standing(best, costs))
}

/// How far the search went, if there was one.
pub fn afterword(found: &Simplified) -> Option<String> {
    let Some(best) = &found.best else {
        return saturation(&found.trace);
    };
    Some(search::reservations(best).join(" ")).filter(|text| !text.is_empty())
}

fn saturation(trace: &Trace) -> Option<String> {
    let search = trace.search?;
    let rounds = counted(search.rounds, "round");
    let nodes = counted(search.nodes, "node");
    let (_, reason) = search.reason();
    Some(format!(
        "saturation stopped after {rounds} and {nodes}: {reason}"
    ))
}

/// "3 operations → 1", with the costs too if the user chose a table of them.
fn gain(trace: &Trace, costs: Costs) -> String {
    let arena = &trace.arena;
    let before = arena.count_operations(trace.input);
    let shows_cost = costs != Costs::OPERATIONS && before > 0;

    let has_steps = trace.steps.kept.len() + trace.steps.omitted > 0;
    if has_steps {
        let after = arena.count_operations(trace.result);
        let mut text = format!("{} → {after}", counted(before, "operation"));
        if shows_cost {
            let cost_before = costs.of(arena, trace.input);
            let cost_after = costs.of(arena, trace.result);
            text += &format!(", cost {cost_before} → {cost_after}");
        }
        text
    } else if shows_cost {
        format!("no rewrite applies; cost {}", costs.of(arena, trace.input))
    } else if before > 0 {
        "no rewrite applies".to_owned()
    } else {
        String::new()
    }
}

fn held_back(page: &mut Page, note: &HeldBack, rules: &RuleSet) {
    let pieces = [
        (Style::Caution, "held back:"),
        (Style::Name, rules.name(note.rule)),
        (Style::Plain, &narration::held_back(note)),
    ];
    page.tab(MARGIN).wrap(MARGIN + 2, &pieces);
}
