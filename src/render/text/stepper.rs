//! Where the stepper stands: the steps just made, the expression, and the moves to choose from.

use super::trace::{Columns, StepWriter, name_width};
use super::{assumed_types, omitted, result, typed_text};
use crate::diagnostic::{counted, excerpt};
use crate::ir::Arena;
use crate::render::page::{MARGIN, Page};
use crate::render::styled::Style;
use crate::rewrite::{RuleSet, Steps};
use crate::session::answer::State;
use crate::syntax::{print, print_untyped};

/// The position and, at the start, the commands that go on from it.
pub fn state(page: &mut Page, state: &State, rules: &RuleSet) {
    const COMMANDS: &str =
        ":next takes [1], :apply N another; :back undoes, :run finishes, :stop leaves";
    position(page, state, rules);
    if !state.expansions.kept.is_empty() {
        let offer = "The optimizer would not multiply out here, but you can:";
        page.paragraph(MARGIN, Style::Faint, offer);
        let first_number = state.move_count() + 1;
        moves(page, &state.arena, &state.expansions, first_number, rules);
    }
    if state.depth == 0 && state.move_count() > 0 {
        page.paragraph(MARGIN, Style::Faint, COMMANDS);
    }
}

pub fn position(page: &mut Page, state: &State, rules: &RuleSet) {
    assumed_types(page, &state.assumed);
    steps_just_made(page, state, rules);

    let text = print(&state.arena, state.whole);
    let ty = state.arena.ty(state.whole).to_string();
    if state.move_count() == 0 {
        let steps = counted(state.depth, "step");
        let remark = if state.expansions.kept.is_empty() {
            format!("no move is left, after {steps}")
        } else {
            format!("the optimizer stops here, after {steps}")
        };
        result(page, &text, &ty, &remark);
        return;
    }

    if let Some(rule) = state.progress.stopped_before {
        let notice = format!("stopped at the breakpoint {}", rules.name(rule));
        page.paragraph(MARGIN, Style::Caution, &notice);
    }
    page.tab(MARGIN).put(Style::Faint, "now  ");
    typed_text(page, &text, &ty);
    page.end();
    moves(page, &state.arena, &state.moves, 1, rules);
}

fn steps_just_made(page: &mut Page, state: &State, rules: &RuleSet) {
    let steps = &state.progress.steps;
    let writer = StepWriter {
        arena: &state.arena,
        rules,
        columns: Columns::fitting(&steps.kept, state.depth, rules),
    };
    let earlier_steps = state.depth - state.progress.fired.len();
    writer.steps(page, &steps.kept, earlier_steps + 1);
    omitted(page, steps.omitted, "step");
}

/// `[1] add-zero  x + 0 → x`, for each move.
fn moves(page: &mut Page, arena: &Arena, list: &Steps, first_number: usize, rules: &RuleSet) {
    let moves = &list.kept;
    let last_number = first_number + moves.len() - 1;
    let name_column = MARGIN + format!("[{last_number}] ").len();
    let change_column = name_column + name_width(moves, rules);
    for (offered, number) in moves.iter().zip(first_number..) {
        page.tab(MARGIN).put(Style::Strong, &format!("[{number}]"));
        page.tab(name_column);
        page.put(Style::Name, rules.name(offered.rule)).plain(" ");

        let before = excerpt(&print_untyped(arena, offered.before));
        let after = excerpt(&print_untyped(arena, offered.after));
        let assumes = if offered.assumes.is_empty() {
            String::new()
        } else {
            format!("(assumes {})", offered.assumes)
        };
        let change = [
            (Style::Plain, &*before),
            (Style::Faint, "→"),
            (Style::Marked, &after),
            (Style::Caution, &assumes),
        ];
        page.tab(change_column).wrap(change_column, &change);
    }
    omitted(page, list.omitted, "move");
}
