//! A dataflow problem as text: its statement, what each block does, each round, and the solution.

use super::{omitted, set_text, table};
use crate::program::Function;
use crate::program::dataflow::{Direction, Row, Solution};
use crate::render::page::{MARGIN, Page};
use crate::render::styled::Style;

/// The problem, with what each block does: all that comes before the first round.
pub fn problem(page: &mut Page, function: &Function, solution: &Solution, most: usize) {
    statement(page, function, solution);
    for (name, meaning) in solution.legend.iter().take(most) {
        page.tab(MARGIN + 2)
            .put(Style::Name, name)
            .tab(MARGIN + 7)
            .plain(meaning)
            .end();
    }
    if let Some(local) = &solution.local_sets {
        let row = |row: &Row| {
            vec![
                function.label(row.block).to_owned(),
                set_text(&local.sets[row.block][0]),
                set_text(&local.sets[row.block][1]),
            ]
        };
        let rows: Vec<Vec<String>> = solution.rows.iter().take(most).map(row).collect();
        page.end();
        table(
            page,
            MARGIN,
            &["block", local.names[0], local.names[1]],
            &rows,
        );
    }
}

pub fn write(page: &mut Page, function: &Function, solution: &Solution, most: usize) {
    problem(page, function, solution, most);
    let mut room = most;
    for (round, number) in solution.rounds.iter().zip(1..) {
        if round.rows.is_empty() {
            page.end().paragraph(
                MARGIN,
                Style::Faint,
                &format!("Round {number} changes nothing, so this is a fixed point."),
            );
        } else if room > 0 {
            let heading = if round.is_narrowing {
                format!("round {number}, narrowing")
            } else {
                format!("round {number}")
            };
            facts(
                page,
                function,
                &heading,
                &round.rows[..round.rows.len().min(room)],
            );
            room = room.saturating_sub(round.rows.len());
        }
    }
    let rows_in_rounds: usize = solution.rounds.iter().map(|round| round.rows.len()).sum();
    omitted(page, rows_in_rounds.saturating_sub(most), "row");
    if solution.rows.len() > 1 {
        facts(
            page,
            function,
            "solution",
            &solution.rows[..solution.rows.len().min(most)],
        );
        omitted(page, solution.rows.len().saturating_sub(most), "block");
    }
}

fn statement(page: &mut Page, function: &Function, solution: &Solution) {
    const COLUMN: usize = MARGIN + 11;
    let description = &solution.description;
    page.paragraph(
        MARGIN,
        Style::Strong,
        &format!("{} of {}", description.title, function.name),
    );
    page.paragraph(MARGIN, Style::Plain, description.meaning);
    let direction = match description.direction {
        Direction::Forward => {
            "forward; a round visits the blocks from the entry on, and lists those that change"
        }
        Direction::Backward => {
            "backward; a round visits the blocks from the end on, and lists those that change"
        }
    };
    let parts = [
        ("direction", direction),
        ("lattice", description.lattice),
        ("meet", description.meet),
        ("transfer", description.transfer),
    ];
    for (name, text) in parts {
        page.tab(MARGIN)
            .put(Style::Faint, name)
            .tab(COLUMN)
            .wrap(COLUMN, &[(Style::Plain, text)]);
    }
}

fn facts(page: &mut Page, function: &Function, heading: &str, rows: &[Row]) {
    let cells = |row: &Row| {
        vec![
            function.label(row.block).to_owned(),
            set_text(&row.at_start),
            set_text(&row.at_end),
        ]
    };
    page.end();
    table(
        page,
        MARGIN,
        &[heading, "IN", "OUT"],
        &rows.iter().map(cells).collect::<Vec<_>>(),
    );
}
