//! A LaTeX document in which each derivation is aligned mathematics, with a rule's name beside each line.

use super::section::{Body, Derivation, Section};
use super::tex_text::{code, prose, words};
use super::{Dialect, math};
use crate::syntax::Printed;

/// The box makes a page even of a document with nothing in it.
pub const DIALECT: Dialect = Dialect {
    begin,
    section,
    end: "\\mbox{}\n\\end{document}\n",
};

/// The characters of code that fit on a line.
const CODE_WIDTH: usize = 96;
/// TeX holds a whole display in memory, so a long derivation is set in several.
const ROWS_OF_A_DISPLAY: usize = 200;

fn begin(_: &str) -> String {
    r"\documentclass{article}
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

"
    .to_owned()
}

fn paragraph(text: &str) -> String {
    if text.trim().is_empty() {
        String::new()
    } else {
        prose(text) + "\n\n"
    }
}

fn listing(text: &str) -> String {
    let mut lines = String::new();
    for line in text.lines() {
        let characters: Vec<char> = line.chars().chain(line.is_empty().then_some(' ')).collect();
        for piece in characters.chunks(CODE_WIDTH) {
            lines += &format!(
                "\\mbox{{{}}}\\par\\nopagebreak[3]\n",
                code(&piece.iter().collect::<String>())
            );
        }
    }
    if lines.is_empty() {
        lines
    } else {
        format!("\\begin{{listing}}\n{lines}\\end{{listing}}\n\n")
    }
}

fn section(section: &Section, _: usize) -> String {
    let statement = if section.statement.is_empty() {
        String::new()
    } else {
        format!("» {}\n", section.statement)
    };
    let (answer, after) = match &section.body {
        Body::Nothing => ("", String::new()),
        Body::Title(title) => ("", format!("\\section*{{{}}}\n\n", words(title))),
        Body::Derivations(derivations) => ("", derivations.iter().map(derivation).collect()),
        Body::Text(text) | Body::Drawing { text, .. } => (&**text, String::new()),
    };
    let complaints: String = section
        .complaints
        .iter()
        .map(|text| paragraph(text))
        .collect();
    paragraph(&section.comment) + &listing(&(statement + answer)) + &complaints + &after
}

/// The rows of one expression: the first after `relation`, and with `name` beside it.
fn rows(relation: &str, printed: &Printed, name: &str) -> impl Iterator<Item = String> {
    math::lines(printed)
        .into_iter()
        .enumerate()
        .map(move |(at, line)| match at {
            0 => format!("& {relation} {line} & \\rulename{{{}}} &", words(name)),
            _ => format!("& \\qquad {line} &&"),
        })
}

fn derivation(derivation: &Derivation) -> String {
    let mut all: Vec<String> = Vec::new();
    let because = |text: &str| format!("& \\stepnote{{{}}} &&", prose(text));
    for (number, frame) in derivation.frames.iter().enumerate() {
        let (relation, name) = match number {
            0 => ("\\mathrel{\\phantom{=}}", frame.rule.clone()),
            _ => (
                if frame.is_inexact { "\\approx" } else { "=" },
                format!("{} ({number})", frame.rule),
            ),
        };
        all.extend(rows(relation, &frame.expression, &name));
        all.push(because(&format!("{} {}", frame.sentence, frame.caution)));
    }
    if let Some(omission) = derivation.omission() {
        all.push(because(&omission));
        // The steps that were left out may have been inexact, so this claims no equality.
        all.extend(rows(
            "\\to",
            &Printed {
                text: derivation.result.clone(),
                marks: Vec::new(),
            },
            "result",
        ));
    }
    // A page may not end between an expression and its sentence.
    let joined = |rows: &[String]| {
        let ending = |row: &String| {
            if row.contains("\\stepnote{") {
                " \\\\\n"
            } else {
                " \\\\*\n"
            }
        };
        let text: String = rows.iter().map(|row| row.clone() + ending(row)).collect();
        format!(
            "\\begin{{flalign*}}\n{}\n\\end{{flalign*}}\n",
            text.trim_end().trim_end_matches(['*', '\\']).trim_end()
        )
    };
    let title = if derivation.title.is_empty() {
        String::new()
    } else {
        format!("\\textbf{{{}}}\n", words(&derivation.title))
    };
    let remarks: String = derivation
        .remarks
        .iter()
        .map(|remark| paragraph(remark))
        .collect();
    title
        + &all
            .chunks(ROWS_OF_A_DISPLAY)
            .map(joined)
            .collect::<String>()
        + &remarks
}
