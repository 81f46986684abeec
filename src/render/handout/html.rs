//! One HTML file that needs nothing else. It holds every step; its script only hides all but one.

use super::section::{Body, Derivation, Frame, Section};
use super::{Dialect, svg};
use crate::diagnostic::excerpt;
use crate::render::page::harmless;
use crate::render::teaching::code_spans;

pub const DIALECT: Dialect = Dialect {
    begin,
    section,
    end: concat!(
        "</main>\n<script>\n",
        include_str!("handout.js"),
        "</script>\n</body>\n</html>\n"
    ),
};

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

fn begin(title: &str) -> String {
    format!(
        "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <meta http-equiv=\"Content-Security-Policy\" \
         content=\"default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n\
         <title>{}</title>\n<style>\n{}</style>\n</head>\n<body>\n<main>\n",
        escaped(title),
        include_str!("handout.css")
    )
}

/// An element with `text` in it, or nothing for no text.
fn element(tag: &str, class: &str, text: &str) -> String {
    if text.is_empty() {
        String::new()
    } else {
        format!("<{tag} class=\"{class}\">{}</{tag}>\n", escaped(text))
    }
}

fn paragraph(class: &str, text: &str) -> String {
    let piece = |(piece, is_code)| {
        if is_code {
            format!("<code>{}</code>", escaped(piece))
        } else {
            escaped(piece)
        }
    };
    let content: String = code_spans(text).map(piece).collect();
    if text.is_empty() {
        content
    } else {
        format!("<p class=\"{class}\">{content}</p>\n")
    }
}

fn section(section: &Section, _: usize) -> String {
    let body = match &section.body {
        Body::Nothing => String::new(),
        Body::Title(title) => element("h1", "title", title),
        Body::Derivations(derivations) => derivations.iter().map(derivation).collect(),
        Body::Drawing {
            graph: Some(graph),
            caption,
            ..
        } => {
            let drawn = svg::draw(graph, &excerpt(&section.statement));
            format!(
                "<figure>{drawn}\n{}</figure>\n",
                element("figcaption", "remark", caption)
            )
        }
        Body::Text(text) | Body::Drawing { text, .. } => element("pre", "answer", text),
    };
    let complaints: String = section
        .complaints
        .iter()
        .map(|text| paragraph("caution", text))
        .collect();
    paragraph("comment", &section.comment)
        + &element("pre", "statement", &section.statement)
        + &complaints
        + &body
}

fn derivation(derivation: &Derivation) -> String {
    let frames: String = derivation
        .frames
        .iter()
        .enumerate()
        .map(|(number, one)| frame(one, number, &derivation.ty))
        .collect();
    let remarks: String = derivation
        .remarks
        .iter()
        .map(|remark| paragraph("remark", remark))
        .collect();
    format!(
        "<section class=\"derivation\">\n{}<ol>\n{frames}</ol>\n<footer>\n{}\
         <p class=\"result\">= <code>{}</code> {}</p>\n{remarks}</footer>\n</section>\n",
        element("h2", "setting", &derivation.title),
        paragraph("remark", &derivation.omission().unwrap_or_default()),
        escaped(&derivation.result),
        typed(&derivation.ty),
    )
}

fn typed(ty: &str) -> String {
    format!("<span class=\"type\">: {}</span>", escaped(ty))
}

fn frame(frame: &Frame, number: usize, ty: &str) -> String {
    let piece = |(text, is_marked)| {
        if is_marked {
            format!("<mark>{}</mark>", escaped(text))
        } else {
            escaped(text)
        }
    };
    let expression: String = frame.pieces().into_iter().map(piece).collect();
    let change = frame.change.as_ref().map(|[before, after]| {
        format!(
            "<p class=\"change\"><code>{}</code> becomes <code>{}</code></p>\n",
            escaped(before),
            escaped(after)
        )
    });
    let figure = match &frame.graph {
        Some(graph) => svg::draw(
            graph,
            &format!("the graph of {}", excerpt(&frame.expression.text)),
        ),
        None => "<p class=\"remark\">The graph is too large to draw.</p>".to_owned(),
    };
    format!(
        "<li>\n<h3>{}{}</h3>\n<p class=\"expression\"><span class=\"relation\">{}</span><code>{expression}</code> {}</p>\n\
         <div>\n{}{}{}</div>\n<figure>{figure}</figure>\n</li>\n",
        if number == 0 {
            String::new()
        } else {
            format!("<span class=\"number\">{number}</span> ")
        },
        escaped(&frame.rule),
        if number == 0 {
            ""
        } else if frame.is_inexact {
            "≈ "
        } else {
            "= "
        },
        typed(ty),
        change.unwrap_or_default(),
        paragraph("sentence", &frame.sentence),
        paragraph("caution", &frame.caution),
    )
}
