//! Where the stepper stands: the steps just made, the expression, and the moves to choose from.

use super::trace::{self, Columns};
use super::{MARGIN, assumed, result};
use crate::diagnostic::{counted, excerpt};
use crate::render::page::{Page, Style};
use crate::session::Session;
use crate::session::answer::State;
use crate::syntax::{print, print_untyped};

pub fn state(page: &mut Page, state: &State, session: &Session) {
    position(page, state, session);
    if state.depth == 0 && state.moves.kept.len() + state.moves.omitted > 0 {
        page.paragraph(
            MARGIN,
            Style::Faint,
            ":next takes [1], :apply N another; :back undoes, :run finishes, :stop leaves",
        );
    }
}

/// The same without a word about commands.
pub fn position(page: &mut Page, state: &State, session: &Session) {
    let (arena, progress) = (&state.arena, &state.progress);
    assumed(page, &state.assumed);
    let columns = Columns::fitting(&progress.steps.kept, state.depth, session);
    for (step, number) in progress
        .steps
        .kept
        .iter()
        .zip(state.depth + 1 - progress.fired.len()..)
    {
        trace::step(page, arena, step, (number, None), columns, session);
    }
    trace::omitted(page, progress.steps.omitted, "step");
    let (text, ty) = (print(arena, state.whole), arena.ty(state.whole).to_string());
    if state.moves.kept.is_empty() && state.moves.omitted == 0 {
        return result(
            page,
            &text,
            &ty,
            &format!("no move is left, after {}", counted(state.depth, "step")),
        );
    }
    if let Some(rule) = progress.stopped_before {
        page.paragraph(
            MARGIN,
            Style::Caution,
            &format!("stopped at the breakpoint {}", session.rules.name(rule)),
        );
    }
    page.tab(MARGIN)
        .put(Style::Faint, "now  ")
        .put(Style::Strong, &text)
        .put(Style::Faint, " : ")
        .put(Style::Type, &ty)
        .end();
    let number_width = state.moves.kept.len().to_string().len() + 2;
    let columns = Columns::fitting(&state.moves.kept, 0, session);
    let (name_column, column) = (
        MARGIN + number_width + 1,
        columns.expression - columns.name + MARGIN + number_width + 1,
    );
    for (one, number) in state.moves.kept.iter().zip(1..) {
        let [before, after] = [one.before, one.after].map(|id| excerpt(&print_untyped(arena, id)));
        let assumes = if one.assumes.is_empty() {
            String::new()
        } else {
            format!("(assumes {})", one.assumes)
        };
        page.tab(MARGIN)
            .put(Style::Strong, &format!("[{number}]"))
            .tab(name_column)
            .put(Style::Name, session.rules.name(one.rule))
            .plain(" ")
            .tab(column);
        page.wrap(
            column,
            &[
                (Style::Plain, &before),
                (Style::Faint, "→"),
                (Style::Marked, &after),
                (Style::Caution, &assumes),
            ],
        );
    }
    trace::omitted(page, state.moves.omitted, "move");
}
