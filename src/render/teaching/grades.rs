//! Marks as a table, JSON or CSV, and the sheet that students fill in.

use crate::diagnostic::counted;
use crate::render::page::{Page, Style, harmless};
use crate::teach::{Evidence, Mark, Outcome, Question, Score};
use serde_json::{Value, json};
use unicode_width::UnicodeWidthStr;

const MARGIN: usize = 2;

fn evidence(mark: &Mark) -> &'static str {
    mark.evidence.map_or("", Evidence::name)
}

/// How many of a student's marks rest on testing alone, and how many wait for a person.
fn doubts(score: &Score) -> (usize, usize) {
    let count = |test: fn(&Mark) -> bool| {
        score
            .answers
            .iter()
            .filter(|graded| test(&graded.mark))
            .count()
    };
    (
        count(|mark| mark.is_right() && mark.evidence == Some(Evidence::Tested)),
        count(|mark| mark.outcome == Outcome::Undecided),
    )
}

fn total(page: &mut Page, score: &Score) {
    let (tested, undecided) = doubts(score);
    page.put(
        Style::Strong,
        &format!("{} of {}", score.points(), score.out_of()),
    );
    for (count, what) in [(tested, "only tested"), (undecided, "undecided")]
        .into_iter()
        .filter(|(count, _)| *count > 0)
    {
        page.put(
            Style::Caution,
            &format!(", {} {what}", counted(count, "answer")),
        );
    }
    page.end();
}

/// Each student's marks, and for a class the totals once more.
pub fn table(page: &mut Page, scores: &[Score]) {
    for (at, score) in scores.iter().enumerate() {
        if at > 0 {
            page.end();
        }
        total(page.put(Style::Strong, &score.student).plain(": "), score);
        let name_width = score
            .answers
            .iter()
            .map(|graded| graded.exercise.width())
            .max()
            .unwrap_or(0);
        let digits = score
            .answers
            .iter()
            .map(|graded| graded.out_of.to_string().len())
            .max()
            .unwrap_or(1);
        for graded in &score.answers {
            let style = match graded.mark.outcome {
                Outcome::Right => Style::Good,
                Outcome::TooLarge | Outcome::Undecided => Style::Caution,
                _ => Style::Bad,
            };
            page.tab(MARGIN)
                .put(Style::Name, &graded.exercise)
                .tab(MARGIN + name_width + 2);
            page.plain(&format!(
                "{:>digits$}/{:<digits$}  ",
                graded.points, graded.out_of
            ));
            page.put(style, &format!("{:<11}", graded.mark.outcome.name()));
            let column = page
                .put(Style::Faint, &format!("{:<8}", evidence(&graded.mark)))
                .column();
            page.wrap(column, &[(Style::Plain, &graded.mark.reason)]);
        }
        for note in &score.notes {
            page.tab(MARGIN).wrap(
                MARGIN + 2,
                &[(Style::Caution, "note:"), (Style::Plain, note)],
            );
        }
    }
    if scores.len() > 1 {
        let column = MARGIN
            + 2
            + scores
                .iter()
                .map(|score| harmless(&score.student).width())
                .max()
                .unwrap_or(0);
        page.end().put(Style::Strong, "Totals").end();
        scores
            .iter()
            .for_each(|score| total(page.tab(MARGIN).plain(&score.student).tab(column), score));
    }
}

pub fn mark_json(exercise: &str, mark: &Mark) -> Value {
    json!({
        "kind": "mark",
        "exercise": exercise,
        "outcome": mark.outcome.name(),
        "evidence": mark.evidence.map(Evidence::name),
        "reason": mark.reason,
    })
}

/// An object for each mark, and then one for the total.
pub fn json(score: &Score) -> Vec<Value> {
    let marks = score.answers.iter().map(|graded| {
        let mut object = mark_json(&graded.exercise, &graded.mark);
        object["student"] = json!(score.student);
        object["answer"] = json!(graded.answer);
        object["points"] = json!(graded.points);
        object["out_of"] = json!(graded.out_of);
        object
    });
    let (tested, undecided) = doubts(score);
    let total = json!({
        "kind": "score", "student": score.student, "points": score.points(), "out_of": score.out_of(),
        "tested": tested, "undecided": undecided, "notes": score.notes,
    });
    marks.chain([total]).collect()
}

/// A row for each student and exercise, so that a sum over a student's rows is the total.
pub fn csv(scores: &[Score]) -> csv::Result<String> {
    let mut writer = csv::WriterBuilder::new()
        .quote_style(csv::QuoteStyle::NonNumeric)
        .from_writer(Vec::new());
    writer.write_record([
        "student", "exercise", "answer", "points", "out_of", "outcome", "evidence", "reason",
    ])?;
    for score in scores {
        for graded in &score.answers {
            let [student, exercise, answer, reason] = [
                &score.student,
                &graded.exercise,
                &graded.answer,
                &graded.mark.reason,
            ]
            .map(|text| as_text(text));
            let [points, out_of] = [graded.points, graded.out_of].map(|points| points.to_string());
            let (outcome, evidence) = (graded.mark.outcome.name(), evidence(&graded.mark));
            writer.write_record([
                &*student, &exercise, &answer, &points, &out_of, outcome, evidence, &reason,
            ])?;
        }
    }
    writer.flush()?;
    Ok(String::from_utf8_lossy(writer.get_ref()).into_owned())
}

/// `text`, after an apostrophe if a spreadsheet might take it for a formula, a number, a date or a truth value.
fn as_text(text: &str) -> String {
    const MONTHS: [&str; 12] = [
        "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec",
    ];
    let text = harmless(text);
    let lower = text.trim_end().to_lowercase();
    let is_date = MONTHS.iter().any(|month| lower.starts_with(month))
        && lower.contains(|c: char| c.is_ascii_digit());
    let is_plain = text.starts_with(char::is_alphabetic)
        && !is_date
        && !matches!(&*lower, "true" | "false" | "inf" | "infinity" | "nan");
    // Where the semicolon is the separator, each one starts a cell.
    let later_cell = |piece: &str| {
        let is_formula = piece
            .trim_start_matches([' ', '"'])
            .starts_with(['=', '+', '-', '@']);
        format!(";{}{piece}", if is_formula { "'" } else { "" })
    };
    let mut pieces = text.split(';');
    let first = [
        if is_plain || text.is_empty() { "" } else { "'" },
        pieces.next().unwrap_or_default(),
    ]
    .concat();
    [first].into_iter().chain(pieces.map(later_cell)).collect()
}

/// A file of answers that holds the questions as comments, and no hint or solution.
pub fn sheet(title: Option<&str>, questions: &[Question]) -> String {
    const WIDTH: usize = 98;
    let comment = |write: &dyn Fn(&mut Page)| {
        let mut page = Page::new(WIDTH, false);
        write(&mut page);
        page.finish()
            .lines()
            .map(|line| format!("# {line}\n"))
            .collect::<String>()
    };
    let mut sheet = comment(&|page| {
        title
            .iter()
            .for_each(|title| _ = page.paragraph(0, Style::Plain, title));
        page.paragraph(
            0,
            Style::Plain,
            "Write each answer after its exercise's name and colon.",
        );
    });
    for question in questions {
        sheet.push('\n');
        sheet += &comment(&|page| {
            let points = counted(question.points as usize, "point");
            page.paragraph(0, Style::Plain, &format!("{} ({points})", question.text));
            for (label, code) in question
                .lines
                .iter()
                .map(|(label, code)| (*label, &**code))
                .chain([("answer", question.form)])
            {
                page.tab(MARGIN)
                    .plain(label)
                    .tab(14)
                    .wrap(14, &[(Style::Plain, code)]);
            }
        });
        sheet += &format!("{}:\n", question.name);
    }
    sheet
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
