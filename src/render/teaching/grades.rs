//! Students' marks, as a table and as JSON.

use crate::diagnostic::counted;
use crate::render::controls::harmless;
use crate::render::json::Object;
use crate::render::page::{MARGIN, Page, widest};
use crate::render::styled::Style;
use crate::teach::{Evidence, Mark, Outcome, Score};

/// The space between two columns.
const GAP: usize = 2;

/// Each student's marks, and for a class the totals once more.
pub fn table(page: &mut Page, scores: &[Score]) {
    for (index, score) in scores.iter().enumerate() {
        if index > 0 {
            page.end();
        }
        page.put(Style::Strong, &score.student).plain(": ");
        total(page, score);
        marks(page, score);
        for note in &score.notes {
            let pieces = [(Style::Caution, "note:"), (Style::Plain, note)];
            page.tab(MARGIN).wrap(MARGIN + 2, &pieces);
        }
    }
    if scores.len() > 1 {
        totals(page, scores);
    }
}

/// A line for each exercise: its name, the points, the outcome, the evidence and the reason.
fn marks(page: &mut Page, score: &Score) {
    let answers = &score.answers;
    let points_column = MARGIN + widest(answers.iter().map(|graded| &graded.exercise)) + GAP;
    let digits = widest(answers.iter().map(|graded| graded.out_of.to_string()));
    for graded in answers {
        let mark = &graded.mark;
        let style = match mark.outcome {
            Outcome::Right => Style::Good,
            Outcome::TooLarge | Outcome::Undecided => Style::Caution,
            Outcome::Wrong | Outcome::Invalid | Outcome::Missing => Style::Bad,
        };
        let points = format!("{:>digits$}/{:<digits$}  ", graded.points, graded.out_of);
        let evidence = mark.evidence.map_or("", Evidence::name);
        page.tab(MARGIN).put(Style::Name, &graded.exercise);
        page.tab(points_column).plain(&points);
        page.put(style, &format!("{:<11}", mark.outcome.name()));
        page.put(Style::Faint, &format!("{evidence:<8}"));
        page.wrap(page.column(), &[(Style::Plain, &mark.reason)]);
    }
}

fn totals(page: &mut Page, scores: &[Score]) {
    let students = scores.iter().map(|score| harmless(&score.student));
    let column = MARGIN + widest(students) + GAP;
    page.end().put(Style::Strong, "Totals").end();
    for score in scores {
        page.tab(MARGIN).plain(&score.student).tab(column);
        total(page, score);
    }
}

/// "7 of 9, 1 answer undecided", which ends the line.
fn total(page: &mut Page, score: &Score) {
    let points = format!("{} of {}", score.points(), score.out_of());
    page.put(Style::Strong, &points);
    let doubts = [
        (count(score, is_only_tested), "only tested"),
        (count(score, is_undecided), "undecided"),
    ];
    for (answers, doubt) in doubts {
        if answers > 0 {
            let text = format!(", {} {doubt}", counted(answers, "answer"));
            page.put(Style::Caution, &text);
        }
    }
    page.end();
}

fn count(score: &Score, test: fn(&Mark) -> bool) -> usize {
    let answers = score.answers.iter();
    answers.filter(|graded| test(&graded.mark)).count()
}

fn is_only_tested(mark: &Mark) -> bool {
    mark.is_right() && mark.evidence == Some(Evidence::Tested)
}

/// Such a mark waits for a person.
fn is_undecided(mark: &Mark) -> bool {
    mark.outcome == Outcome::Undecided
}

pub fn mark_json(exercise: &str, mark: &Mark) -> Object<'static> {
    Object::new("mark")
        .with("exercise", exercise)
        .with("outcome", mark.outcome.name())
        .with("evidence", mark.evidence.map(Evidence::name))
        .with("reason", &*mark.reason)
}

/// An object for each mark, and then one for the total.
pub fn json(score: &Score) -> Vec<Object<'static>> {
    let mut objects = Vec::new();
    for graded in &score.answers {
        let mark = mark_json(&graded.exercise, &graded.mark)
            .with("student", &*score.student)
            .with("answer", &*graded.answer)
            .with("points", graded.points)
            .with("out_of", graded.out_of);
        objects.push(mark);
    }
    let total = Object::new("score")
        .with("student", &*score.student)
        .with("points", score.points())
        .with("out_of", score.out_of())
        .with("tested", count(score, is_only_tested))
        .with("undecided", count(score, is_undecided))
        .with("notes", &score.notes[..]);
    objects.push(total);
    objects
}
