//! Marks as CSV that is safe to open in a spreadsheet.
//!
//! A spreadsheet runs a cell that starts with `=` as a formula, and reads `1/2` as a date. Students
//! write the answers, so each cell that might be taken for anything but text gets an apostrophe.

use crate::render::controls::harmless;
use crate::teach::{Evidence, Score};
use csv::{QuoteStyle, WriterBuilder};

const COLUMNS: [&str; 8] = [
    "student", "exercise", "answer", "points", "out_of", "outcome", "evidence", "reason",
];
const MONTHS: [&str; 12] = [
    "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec",
];

/// A row for each student and exercise, so that a sum over a student's rows is the total.
pub fn csv(scores: &[Score]) -> csv::Result<String> {
    let mut writer = WriterBuilder::new()
        .quote_style(QuoteStyle::NonNumeric)
        .from_writer(Vec::new());
    writer.write_record(COLUMNS)?;
    for score in scores {
        for graded in &score.answers {
            writer.write_record([
                &*as_text(&score.student),
                &as_text(&graded.exercise),
                &as_text(&graded.answer),
                &graded.points.to_string(),
                &graded.out_of.to_string(),
                graded.mark.outcome.name(),
                graded.mark.evidence.map_or("", Evidence::name),
                &as_text(&graded.mark.reason),
            ])?;
        }
    }
    writer.flush()?;
    Ok(String::from_utf8_lossy(writer.get_ref()).into_owned())
}

/// `text`, with the apostrophes that keep it text.
fn as_text(text: &str) -> String {
    let text = harmless(text);
    let mut cell = String::new();
    if !reads_as_text(&text) {
        cell.push('\'');
    }
    // Where the semicolon is the separator, each one starts a cell.
    for (semicolons_before, piece) in text.split(';').enumerate() {
        if semicolons_before > 0 {
            cell += if is_formula(piece) { ";'" } else { ";" };
        }
        cell += piece;
    }
    cell
}

/// Whether no spreadsheet takes `text` for a formula, a number, a date or a truth value.
fn reads_as_text(text: &str) -> bool {
    let lower = text.trim_end().to_lowercase();
    let has_digit = lower.contains(|c: char| c.is_ascii_digit());
    let is_date = has_digit && MONTHS.iter().any(|month| lower.starts_with(month));
    let is_value = matches!(&*lower, "true" | "false" | "inf" | "infinity" | "nan");
    text.is_empty() || (text.starts_with(char::is_alphabetic) && !is_date && !is_value)
}

fn is_formula(cell: &str) -> bool {
    let cell = cell.trim_start_matches([' ', '"']);
    cell.starts_with(['=', '+', '-', '@'])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_spreadsheet_takes_each_cell_as_text() {
        for text in [
            "=1+1", "+x", "-x", "@SUM(A1)", " =1", "＝1", "1/2", "007", "1e3", "TRUE", "mar-1",
            "(1)", "'x",
        ] {
            assert_eq!(as_text(text), format!("'{text}"));
        }
        assert_eq!(
            ["x + 1", "", "\t=1", "x;=1", "a\x1b[2J"].map(as_text),
            ["x + 1", "", "' =1", "x;'=1", "a?[2J"]
        );
    }
}
