//! One HTML file that needs nothing else. It holds every step; its script only hides all but one.

use super::derivation::{Change, Derivation, Frame, pieces};
use super::section::{Body, Section};
use super::{Markup, flow, svg};
use crate::diagnostic::excerpt;
use crate::render::code_spans::{self, Stretch};
use crate::render::controls::harmless;
use crate::render::styled::{Style, StyledText};
use crate::syntax::Printed;

const STYLE_SHEET: &str = include_str!("handout.css");
/// The page may load nothing.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'";

pub struct Html;

impl Markup for Html {
    fn opening(&self, title: &str) -> String {
        let title = escaped(title);
        format!(
            r#"<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{POLICY}">
<title>{title}</title>
<style>
{STYLE_SHEET}</style>
</head>
<body>
<main>
"#
        )
    }

    fn section(&self, out: &mut String, section: &Section, _: usize) {
        paragraph(out, "comment", &section.comment);
        element(out, "pre", "statement", &escaped(&section.statement));
        for complaint in &section.complaints {
            paragraph(out, "caution", complaint);
        }
        match &section.body {
            Body::Nothing => {}
            Body::Title(title) => element(out, "h1", "title", &escaped(title)),
            Body::Heading(heading) => element(out, "h2", "heading", &prose(heading)),
            Body::List { items, is_numbered } => {
                let items: String = items
                    .iter()
                    .map(|item| format!("<li>{}</li>", prose(item)))
                    .collect();
                element(out, if *is_numbered { "ol" } else { "ul" }, "list", &items);
            }
            Body::Derivations(derivations) => {
                for one in derivations {
                    derivation(out, one);
                }
            }
            Body::Drawing {
                graph: Some(graph),
                caption,
                ..
            } => {
                let drawn = svg::draw(graph, &excerpt(&section.statement));
                *out += &format!("<figure>{drawn}\n");
                element(out, "figcaption", "remark", &escaped(caption));
                *out += "</figure>\n";
            }
            Body::Flow {
                graph,
                replaces_text: true,
                ..
            } if let Some(drawn) = flow::draw(graph, &excerpt(&section.statement)) => {
                *out += &format!("<figure>{drawn}</figure>\n");
            }
            Body::Text(text) | Body::Drawing { text, .. } | Body::Flow { text, .. } => {
                element(out, "pre", "answer", &painted(text));
            }
        }
    }

    fn closing(&self) -> &'static str {
        concat!(
            "</main>\n<script>\n",
            include_str!("handout.js"),
            "</script>\n</body>\n</html>\n"
        )
    }
}

/// `text` as the content of an element or of a quoted attribute.
pub fn escaped(text: &str) -> String {
    let lines: Vec<_> = text.split('\n').map(harmless).collect();
    lines
        .join("\n")
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}

/// `text` with each styled span in an element, whose class the style sheet colours.
fn painted(text: &StyledText) -> String {
    let mut html = String::new();
    for (style, span) in text.spans() {
        let span = escaped(span);
        match style {
            Style::Plain => html += &span,
            _ => html += &format!("<span class=\"{}\">{span}</span>", style.name()),
        }
    }
    html
}

/// Adds an element that holds `html`, unless that is empty.
fn element(out: &mut String, tag: &str, class: &str, html: &str) {
    if !html.is_empty() {
        *out += &format!("<{tag} class=\"{class}\">{html}</{tag}>\n");
    }
}

fn code(text: &str) -> String {
    format!("<code>{}</code>", escaped(text))
}

fn paragraph(out: &mut String, class: &str, text: &str) {
    element(out, "p", class, &prose(text));
}

/// Running text. What stands between backticks is set as code.
fn prose(text: &str) -> String {
    let mut html = String::new();
    for stretch in code_spans::split(text) {
        html += &match stretch {
            Stretch::Prose(text) => escaped(text),
            Stretch::Code(text) => code(text),
        };
    }
    html
}

fn derivation(out: &mut String, derivation: &Derivation) {
    let ty = format!("<span class=\"type\">: {}</span>", escaped(&derivation.ty));
    *out += "<section class=\"derivation\">\n";
    element(out, "h2", "setting", &escaped(&derivation.title));

    *out += "<ol>\n";
    for (number, one) in derivation.frames.iter().enumerate() {
        frame(out, one, number, &ty);
    }
    *out += "</ol>\n<footer>\n";

    if let Some(omission) = derivation.omission() {
        paragraph(out, "remark", &omission);
    }
    let result = format!("= {} {ty}", code(&derivation.result));
    element(out, "p", "result", &result);
    for remark in &derivation.remarks {
        paragraph(out, "remark", remark);
    }
    *out += "</footer>\n</section>\n";
}

/// One item of the list of steps. `ty` is HTML already.
fn frame(out: &mut String, frame: &Frame, number: usize, ty: &str) {
    *out += "<li>\n<h3>";
    if number > 0 {
        *out += &format!("<span class=\"number\">{number}</span> ");
    }
    *out += &format!("{}</h3>\n", escaped(&frame.rule));

    let relation = match number {
        0 => "",
        _ if frame.is_inexact => "≈ ",
        _ => "= ",
    };
    let expression = marked(&frame.snapshot.expression);
    let line = format!("<span class=\"relation\">{relation}</span><code>{expression}</code> {ty}");
    element(out, "p", "expression", &line);

    *out += "<div>\n";
    // The page shows one step at a time, so each has all of its definitions.
    for definition in &frame.snapshot.definitions {
        let keyword = definition.keyword();
        let value = marked(&definition.value);
        let line = format!("{keyword} <code>{} = {value}</code>", definition.name);
        element(out, "p", "definition", &line);
    }
    if let Some(Change { before, after }) = &frame.change {
        let change = format!("{} becomes {}", code(before), code(after));
        element(out, "p", "change", &change);
    }
    paragraph(out, "sentence", &frame.sentence);
    paragraph(out, "caution", &frame.caution);
    *out += "</div>\n<figure>";

    if let Some(graph) = &frame.graph {
        let description = format!("the graph of {}", excerpt(&frame.snapshot.expression.text));
        *out += &svg::draw(graph, &description);
    } else {
        *out += "<p class=\"remark\">The graph is too large to draw.</p>";
    }
    *out += "</figure>\n</li>\n";
}

fn marked(printed: &Printed) -> String {
    let mut html = String::new();
    for piece in pieces(printed) {
        if piece.is_marked {
            html += &format!("<mark>{}</mark>", escaped(piece.text));
        } else {
            html += &escaped(piece.text);
        }
    }
    html
}
