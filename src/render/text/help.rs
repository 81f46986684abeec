//! `:help`: headings, prose, examples to try, and lists of terms.

use super::table::{Row, line_up};
use crate::render::page::{MARGIN, Page};
use crate::render::styled::Style;
use crate::session::answer::Paragraph;

pub fn write(page: &mut Page, paragraphs: &[Paragraph]) {
    let mut previous = None;
    for paragraph in paragraphs {
        let follows_terms = matches!(previous, Some(&Paragraph::Terms(_)));
        let is_later_heading = previous.is_some() && matches!(paragraph, Paragraph::Heading(_));
        if follows_terms || is_later_heading {
            page.end();
        }
        write_paragraph(page, paragraph);
        previous = Some(paragraph);
    }
}

fn write_paragraph(page: &mut Page, paragraph: &Paragraph) {
    match paragraph {
        Paragraph::Heading(text) => page.paragraph(MARGIN, Style::Strong, text),
        Paragraph::Text(text) => page.paragraph(MARGIN, Style::Plain, text),
        Paragraph::Example(text) => {
            page.tab(MARGIN + 2).put(Style::Faint, "» ");
            page.put(Style::Literal, text).end();
        }
        Paragraph::Terms(terms) => {
            let mut rows: Vec<Row> = Vec::new();
            for (term, meaning) in terms {
                rows.push(vec![(Style::Name, term), (Style::Plain, meaning)]);
            }
            line_up(page, &rows);
        }
    }
}

/// The help as one string, for JSON.
pub fn plain_help(paragraphs: &[Paragraph]) -> String {
    const WIDTH: usize = 100;
    let mut page = Page::new(WIDTH);
    write(&mut page, paragraphs);
    page.text().as_str().to_owned()
}
