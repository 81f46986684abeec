//! The sheet that students fill in: a file of answers, with the questions as comments.

use crate::diagnostic::counted;
use crate::render::handout::{Body, Section};
use crate::render::page::{MARGIN, Page};
use crate::render::styled::Style;
use crate::teach::Question;

/// With the `# ` of a comment, a line takes 100 columns.
const WIDTH: usize = 98;
const CODE_COLUMN: usize = 14;
const INSTRUCTION: &str = "Write each answer after its exercise's name and colon.";

/// It holds no hint and no solution.
pub fn text(title: Option<&str>, questions: &[Question]) -> String {
    filled_in(title, questions, |_| "")
}

/// The same, with a student's answer to each question.
pub fn filled_in<'a>(
    title: Option<&str>,
    questions: &[Question],
    answer: impl Fn(&Question) -> &'a str,
) -> String {
    let mut heading = Page::new(WIDTH);
    if let Some(title) = title {
        heading.paragraph(0, Style::Plain, title);
    }
    heading.paragraph(0, Style::Plain, INSTRUCTION);

    let mut sheet = as_comment(&heading);
    for question in questions {
        let comment = as_comment(&question_page(question));
        let line = format!("{}: {}", question.name, answer(question));
        sheet += &format!("\n{comment}{}\n", line.trim_end());
    }
    sheet
}

fn question_page(question: &Question) -> Page {
    let mut page = Page::new(WIDTH);
    let points = counted(question.points as usize, "point");
    page.paragraph(0, Style::Plain, &format!("{} ({points})", question.text));
    code_lines(&mut page, question);
    page
}

fn code_lines(page: &mut Page, question: &Question) {
    for line in &question.lines {
        labelled(page, line.label, &line.code);
    }
    labelled(page, "answer", question.form);
}

/// The same sheet as a handout, with a heading for each exercise.
pub fn sections(title: Option<&str>, questions: &[Question]) -> Vec<Section> {
    let of_body = |body| Section {
        body,
        ..Section::default()
    };
    let mut sections = Vec::from_iter(title.map(|title| of_body(Body::Title(title.to_owned()))));
    sections.push(Section {
        comment: "Hand in a file with `NAME: ANSWER` for each exercise.".to_owned(),
        ..Section::default()
    });
    for question in questions {
        let points = counted(question.points as usize, "point");
        sections.push(of_body(Body::Heading(format!(
            "{} ({points})",
            question.name
        ))));
        sections.push(Section {
            comment: question.text.clone(),
            ..of_body(Body::of_page(|page| code_lines(page, question)))
        });
    }
    sections
}

fn labelled(page: &mut Page, label: &str, text: &str) {
    page.tab(MARGIN).plain(label);
    page.code(CODE_COLUMN, Style::Plain, text);
}

fn as_comment(page: &Page) -> String {
    let lines = page.text().as_str().lines();
    lines.map(|line| format!("# {line}\n")).collect()
}
