//! Tables: cells lined up in columns, as far as the page is wide enough.

use super::omitted;
use crate::render::page::{MARGIN, Page, Piece, widest, width};
use crate::render::styled::Style;
use crate::session::answer::{Cell, Layout, Table};

/// The space between two columns.
const GAP: usize = 2;
/// The room that is kept for what follows a column, unless that needs less.
const ROOM_FOR_THE_REST: usize = 30;

/// A row's cells. All rows of a table have as many.
pub type Row<'a> = Vec<Piece<'a>>;

pub fn write(page: &mut Page, table: &Table) {
    let texts: Vec<Vec<String>> = table.rows.iter().map(|row| cell_texts(row)).collect();
    if texts.is_empty() {
        page.paragraph(MARGIN, Style::Faint, &table.if_empty);
    } else {
        line_up(page, &styled_rows(table, &texts));
    }
    omitted(page, table.rows_omitted, "line");
}

fn cell_texts(row: &[Cell]) -> Vec<String> {
    let text = |cell: &Cell| match cell {
        Cell::Text(text) => text.clone(),
        Cell::Count(count) => count.to_string(),
    };
    row.iter().map(text).collect()
}

/// The rows to show, for a table whose cells read as `texts`.
fn styled_rows<'a>(table: &'a Table, texts: &'a [Vec<String>]) -> Vec<Row<'a>> {
    let row_in = |style: Style, cells: &'a [String]| -> Row<'a> {
        cells.iter().map(|cell| (style, cell.as_str())).collect()
    };
    let mut rows = Vec::new();
    match table.layout {
        Layout::Record => {
            for (name, value) in table.columns.iter().zip(&texts[0]) {
                if !value.is_empty() {
                    rows.push(vec![(Style::Faint, &**name), (Style::Plain, value)]);
                }
            }
        }
        Layout::Headed => {
            rows.push(row_in(Style::Faint, &table.columns));
            for cells in texts {
                rows.push(row_in(Style::Plain, cells));
            }
        }
        Layout::Plain => {
            for cells in texts {
                let mut row = row_in(Style::Name, &cells[..1]);
                row.extend(row_in(Style::Plain, &cells[1..]));
                rows.push(row);
            }
        }
    }
    rows
}

/// Lines cells up. From the first column that does not fit, the rest of a row is wrapped as one text.
pub fn line_up(page: &mut Page, rows: &[Row]) {
    let starts = column_starts(rows, page.width);
    let last = starts.len() - 1;
    for row in rows {
        for (&start, &(style, text)) in starts.iter().zip(&row[..last]) {
            page.tab(start).put(style, text).plain(" ");
        }
        // After a cell that overhangs its column by far, the rest would read as part of it.
        if page.column() > starts[last] && page.room() < ROOM_FOR_THE_REST {
            page.end();
        }
        page.tab(starts[last]).wrap(starts[last], &row[last..]);
    }
}

/// Where each column starts, for as many as fit.
fn column_starts(rows: &[Row], page_width: usize) -> Vec<usize> {
    let count = rows.first().map_or(0, Vec::len);
    let cells = |column: usize| rows.iter().map(move |row| row[column].1);
    let widths: Vec<usize> = (0..count).map(|at| widest(cells(at)) + GAP).collect();

    let mut starts = vec![MARGIN];
    for column in 0..count.saturating_sub(1) {
        let next_start = starts[column] + widths[column];
        let rest = widths[column + 1..].iter().sum::<usize>() - GAP;
        if next_start + rest.min(ROOM_FOR_THE_REST) <= page_width {
            starts.push(next_start);
        } else if column == 0 {
            // The first column always stands apart. Its widest cells overhang it.
            let ends = cells(0).map(|cell| MARGIN + width(cell) + GAP);
            let fitting = ends.filter(|end| end + ROOM_FOR_THE_REST <= page_width);
            starts.push(fitting.max().unwrap_or(MARGIN + GAP));
        } else {
            break;
        }
    }
    starts
}
