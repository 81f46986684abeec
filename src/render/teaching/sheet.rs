//! The sheet that students fill in: a file of answers, with the questions as comments.

use crate::diagnostic::counted;
use crate::render::page::{MARGIN, Page};
use crate::render::styled::Style;
use crate::teach::Question;

/// With the `# ` of a comment, a line takes 100 columns.
const WIDTH: usize = 98;
const CODE_COLUMN: usize = 14;
const INSTRUCTION: &str = "Write each answer after its exercise's name and colon.";

/// It holds no hint and no solution.
pub fn text(title: Option<&str>, questions: &[Question]) -> String {
    let mut heading = Page::new(WIDTH);
    if let Some(title) = title {
        heading.paragraph(0, Style::Plain, title);
    }
    heading.paragraph(0, Style::Plain, INSTRUCTION);

    let mut sheet = as_comment(&heading);
    for question in questions {
        let comment = as_comment(&question_page(question));
        sheet += &format!("\n{comment}{}:\n", question.name);
    }
    sheet
}

fn question_page(question: &Question) -> Page {
    let mut page = Page::new(WIDTH);
    let points = counted(question.points as usize, "point");
    page.paragraph(0, Style::Plain, &format!("{} ({points})", question.text));
    for line in &question.lines {
        labelled(&mut page, line.label, &line.code);
    }
    labelled(&mut page, "answer", question.form);
    page
}

fn labelled(page: &mut Page, label: &str, text: &str) {
    page.tab(MARGIN).plain(label).tab(CODE_COLUMN);
    page.wrap(CODE_COLUMN, &[(Style::Plain, text)]);
}

fn as_comment(page: &Page) -> String {
    let lines = page.text().as_str().lines();
    lines.map(|line| format!("# {line}\n")).collect()
}
