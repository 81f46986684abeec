//! A LaTeX document. Each derivation is aligned mathematics, with a rule's name beside each line.

use super::derivation::Derivation;
use super::section::{Body, Section};
use super::tex_text::{code, prose, words};
use super::{Markup, math};
use crate::syntax::Printed;

/// The characters of code that fit on a line.
const CODE_WIDTH: usize = 96;
/// TeX holds a whole display in memory, so a long derivation is set in several.
const ROWS_OF_A_DISPLAY: usize = 200;

const PREAMBLE: &str = r"\documentclass{article}
\usepackage[margin=2cm]{geometry}
\usepackage{amsmath,color}
\allowdisplaybreaks
\raggedright
\setlength{\parskip}{0.6em}
\definecolor{changed}{rgb}{0,0.42,0.12}
\newcommand{\changed}[1]{{\color{changed}\underline{#1}}}
\newcommand{\rulename}[1]{\text{\textsf{#1}}}
\newcommand{\stepnote}[1]{\rlap{\quad\parbox[t]{0.8\linewidth}{\raggedright\footnotesize #1\strut}}}
\newenvironment{listing}{\par\small\ttfamily\frenchspacing\vspace{\parskip}\setlength{\parskip}{0pt}}{\par}
\begin{document}

";

pub struct Latex;

impl Markup for Latex {
    fn opening(&self, _: &str) -> String {
        PREAMBLE.to_owned()
    }

    fn section(&self, out: &mut String, section: &Section, _: usize) {
        paragraph(out, &section.comment);
        listing(out, &section.transcript());
        for complaint in &section.complaints {
            paragraph(out, complaint);
        }
        match &section.body {
            Body::Title(title) => *out += &format!("\\section*{{{}}}\n\n", words(title)),
            Body::Heading(heading) => *out += &format!("\\subsection*{{{}}}\n\n", prose(heading)),
            Body::List { items, is_numbered } => {
                let environment = if *is_numbered { "enumerate" } else { "itemize" };
                *out += &format!("\\begin{{{environment}}}\n");
                for item in items {
                    *out += &format!("\\item {}\n", prose(item));
                }
                *out += &format!("\\end{{{environment}}}\n\n");
            }
            Body::Derivations(derivations) => {
                for one in derivations {
                    derivation(out, one);
                }
            }
            Body::Nothing | Body::Text(_) | Body::Drawing { .. } | Body::Flow { .. } => {}
        }
    }

    /// The box makes a page even of a document with nothing in it.
    fn closing(&self) -> &'static str {
        "\\mbox{}\n\\end{document}\n"
    }
}

fn paragraph(out: &mut String, text: &str) {
    if !text.trim().is_empty() {
        *out += &prose(text);
        *out += "\n\n";
    }
}

/// Adds `text` in the typewriter font, with long lines cut.
fn listing(out: &mut String, text: &str) {
    if text.is_empty() {
        return;
    }
    *out += "\\begin{listing}\n";
    for line in text.lines() {
        let line = if line.is_empty() { " " } else { line };
        let characters: Vec<char> = line.chars().collect();
        for piece in characters.chunks(CODE_WIDTH) {
            let piece = code(&String::from_iter(piece));
            *out += &format!("\\mbox{{{piece}}}\\par\\nopagebreak[3]\n");
        }
    }
    *out += "\\end{listing}\n\n";
}

fn derivation(out: &mut String, derivation: &Derivation) {
    if !derivation.title.is_empty() {
        *out += &format!("\\textbf{{{}}}\n", words(&derivation.title));
    }
    for some in Rows::of(derivation).rows.chunks(ROWS_OF_A_DISPLAY) {
        display(out, some);
    }
    for remark in &derivation.remarks {
        paragraph(out, remark);
    }
}

fn display(out: &mut String, rows: &[Row]) {
    *out += "\\begin{flalign*}\n";
    for (index, row) in rows.iter().enumerate() {
        *out += &row.latex;
        let is_last = index + 1 == rows.len();
        *out += match row.may_end_page {
            _ if is_last => "\n",
            true => " \\\\\n",
            false => " \\\\*\n",
        };
    }
    *out += "\\end{flalign*}\n";
}

struct Row {
    latex: String,
    /// A page may not end between an expression and its sentence.
    may_end_page: bool,
}

/// The rows of a derivation's mathematics.
#[derive(Default)]
struct Rows {
    rows: Vec<Row>,
}

impl Rows {
    fn of(derivation: &Derivation) -> Rows {
        let mut rows = Rows::default();
        for (number, frame) in derivation.frames.iter().enumerate() {
            if number == 0 {
                rows.expression(
                    r"\mathrel{\phantom{=}}",
                    &frame.snapshot.expression,
                    &frame.rule,
                );
            } else {
                let relation = if frame.is_inexact { r"\approx" } else { "=" };
                let name = format!("{} ({number})", frame.rule);
                rows.expression(relation, &frame.snapshot.expression, &name);
            }
            for definition in frame.snapshot.news() {
                let opening = format!(r"\quad \text{{{}}}", definition.opening());
                rows.expression(&opening, &definition.value, "");
            }
            rows.note(&format!("{} {}", frame.sentence, frame.caution));
        }
        if let Some(omission) = derivation.omission() {
            rows.note(&omission);
            let result = Printed {
                text: derivation.result.clone(),
                marks: Vec::new(),
            };
            // The steps that were left out may have been inexact, so this claims no equality.
            rows.expression(r"\to", &result, "result");
        }
        rows
    }

    /// Adds an expression after `relation`, with `name` beside its first line.
    fn expression(&mut self, relation: &str, printed: &Printed, name: &str) {
        for (index, line) in math::lines(printed).into_iter().enumerate() {
            let latex = match index {
                0 => format!(r"& {relation} {line} & \rulename{{{}}} &", words(name)),
                _ => format!(r"& \qquad {line} &&"),
            };
            self.rows.push(Row {
                latex,
                may_end_page: false,
            });
        }
    }

    fn note(&mut self, text: &str) {
        self.rows.push(Row {
            latex: format!(r"& \stepnote{{{}}} &&", prose(text)),
            may_end_page: true,
        });
    }
}
