//! What a handout says of one statement, as text and graphs that every format can write.

use super::derivation::Derivation;
use super::graph::Graph;
use crate::render::page::Page;
use crate::render::program::drawing::FlowGraph;
use crate::render::styled::StyledText;
use crate::render::{Context, text, tree};
use crate::rewrite::RuleSet;
use crate::session::answer::Comparison;
use crate::session::commands::pictures::Picture;
use crate::session::programs::findings::Finding;
use crate::session::{Answer, Report};
use crate::typing::Findings;

/// The width of answers that a handout shows as the terminal would.
const TEXT_WIDTH: usize = 84;

#[derive(Clone, Debug, Default)]
pub struct Section {
    /// The comment above the statement.
    pub comment: String,
    pub statement: String,
    pub body: Body,
    /// Warnings, and the error if there is one.
    pub complaints: Vec<String>,
}

#[derive(Clone, Debug, Default)]
pub enum Body {
    #[default]
    Nothing,
    Title(String),
    Heading(String),
    List {
        items: Vec<String>,
        is_numbered: bool,
    },
    Derivations(Vec<Derivation>),
    /// A graph with its caption, and the same as text for the formats that cannot draw.
    Drawing {
        graph: Option<Graph>,
        caption: String,
        text: StyledText,
    },
    /// The graph of the function that an answer is about, and the answer as text.
    Flow {
        graph: FlowGraph,
        /// Whether the graph says all that the text does.
        replaces_text: bool,
        text: StyledText,
    },
    /// An answer as the terminal shows it.
    Text(StyledText),
}

impl Section {
    pub fn of(report: &Report, context: Context) -> Section {
        let body = match &report.answer {
            Ok(answer) => Body::of(answer, context),
            Err(_) => Body::Nothing,
        };
        Section {
            body,
            ..Section::around(report)
        }
    }

    /// All but the body.
    pub(super) fn around(report: &Report) -> Section {
        let mut complaints = Vec::new();
        for warning in &report.warnings {
            complaints.push(format!("warning: {}", warning.full_message()));
        }
        if let Err(error) = &report.answer {
            complaints.push(format!("error: {}", error.full_message()));
        }
        Section {
            comment: report.statement.comment.clone(),
            statement: report.statement.text().to_owned(),
            body: Body::Nothing,
            complaints,
        }
    }

    /// The statement after a prompt, and below it the answer if that is text.
    pub(super) fn transcript(&self) -> String {
        let mut transcript = String::new();
        if !self.statement.is_empty() {
            transcript += &format!("» {}\n", self.statement);
        }
        if let Body::Text(text) | Body::Drawing { text, .. } | Body::Flow { text, .. } = &self.body
        {
            transcript += text.as_str();
        }
        transcript
    }
}

impl Body {
    fn of(answer: &Answer, context: Context) -> Body {
        match answer {
            Answer::Simplified(found) => {
                Body::Derivations(vec![Derivation::of_simplified(found, context.rules)])
            }
            Answer::Comparison(found) => Body::Derivations(sides(found, context.rules)),
            Answer::Picture(Picture::Tree(drawing)) => Body::Drawing {
                graph: Graph::of_drawing(drawing),
                caption: tree::summary(drawing),
                text: written(|page| tree::text::draw(page, drawing)),
            },
            Answer::Program(found) if let Some(function) = found.function() => Body::Flow {
                graph: FlowGraph::of(function),
                replaces_text: matches!(**found, Finding::Graph(_)),
                text: written(|page| text::write(page, answer, context)),
            },
            _ => Body::of_page(|page| text::write(page, answer, context)),
        }
    }

    /// What `write` puts on a page.
    pub fn of_page(write: impl FnOnce(&mut Page)) -> Body {
        let text = written(write);
        if text.as_str().is_empty() {
            Body::Nothing
        } else {
            Body::Text(text)
        }
    }
}

fn sides(comparison: &Comparison, rules: &RuleSet) -> Vec<Derivation> {
    let mut sides = Vec::new();
    for (setting, trace) in &comparison.sides {
        sides.push(Derivation {
            title: setting.clone(),
            ..Derivation::of(trace, &Findings::default(), &[], rules)
        });
    }
    sides
}

fn written(write: impl FnOnce(&mut Page)) -> StyledText {
    let mut page = Page::new(TEXT_WIDTH);
    write(&mut page);
    let mut text = page.text().clone();
    text.trim_end('\n');
    text
}
