//! Graphviz: one graph, with a box for each step of each trace and for each `:tree`.

use super::Dialect;
use super::graph::Graph;
use super::section::{Body, Section};
use crate::diagnostic::excerpt;
use crate::render::page::{Page, Style, harmless};

pub const DIALECT: Dialect = Dialect {
    begin,
    section,
    end: "}\n",
};

fn begin(_: &str) -> String {
    "digraph pleat {\n  graph [fontname=\"monospace\", fontsize=11, labeljust=l, color=gray60, ordering=out, ranksep=0.25];\n  \
     node [fontname=\"monospace\", shape=box, style=\"rounded,filled\", fillcolor=white];\n  edge [arrowsize=0.6, fontname=\"monospace\", fontsize=9];\n"
        .to_owned()
}

/// `lines` as one label, each ended by `ending`. Graphviz reads backslashes and HTML entities even between quotes.
fn label<'a>(lines: impl IntoIterator<Item = &'a str>, ending: &str) -> String {
    let escaped = |line: &str| {
        harmless(line)
            .replace('\\', "\\\\")
            .replace('"', "\\\"")
            .replace('&', "&amp;")
            + ending
    };
    format!(
        "\"{}\"",
        lines
            .into_iter()
            .filter(|line| !line.is_empty())
            .map(escaped)
            .collect::<String>()
    )
}

fn section(section: &Section, number: usize) -> String {
    match &section.body {
        Body::Derivations(derivations) => {
            let mut clusters = String::new();
            for (side, derivation) in derivations.iter().enumerate() {
                for (step, frame) in derivation.frames.iter().enumerate() {
                    let heading = if step == 0 {
                        frame.rule.clone()
                    } else {
                        format!("{step}  {}", frame.rule)
                    };
                    let (comment, expression) = (
                        if step == 0 { &*section.comment } else { "" },
                        excerpt(&frame.expression.text),
                    );
                    let omission = derivation
                        .omission()
                        .filter(|_| step + 1 == derivation.frames.len())
                        .unwrap_or_default();
                    let caption = [
                        comment,
                        &derivation.title,
                        &heading,
                        &expression,
                        &frame.sentence,
                        &frame.caution,
                        &omission,
                    ];
                    clusters += &cluster(
                        &format!("{number}_{side}_{step}"),
                        &caption,
                        frame.graph.as_ref(),
                    );
                }
            }
            clusters
        }
        Body::Drawing { graph, caption, .. } => cluster(
            &number.to_string(),
            &[&section.comment, &excerpt(&section.statement), caption],
            graph.as_ref(),
        ),
        Body::Nothing | Body::Title(_) | Body::Text(_) => String::new(),
    }
}

fn cluster(name: &str, caption: &[&str], graph: Option<&Graph>) -> String {
    const CAPTION_WIDTH: usize = 36;
    /// Graphviz refuses a string of more than 16 KiB.
    const LONGEST_TEXT: usize = 500;
    let mut page = Page::new(CAPTION_WIDTH, false);
    for text in caption.iter().filter(|text| !text.is_empty()) {
        let kept: String = text.chars().take(LONGEST_TEXT).collect();
        page.paragraph(
            0,
            Style::Plain,
            &(kept.clone() + if kept.len() < text.len() { "…" } else { "" }),
        );
    }
    let mut text = format!(
        "  subgraph cluster_{name} {{\n    label={};\n",
        label(page.finish().lines(), "\\l")
    );
    let Some(graph) = graph else {
        return text
            + &format!("    n{name} [label=\"too large to draw\", shape=plaintext];\n  }}\n");
    };
    for ((at, node), uses) in graph.nodes.iter().enumerate().zip(graph.uses()) {
        let lines = [&node.label, &node.ty]
            .into_iter()
            .chain(&node.notes)
            .map(String::as_str);
        let marked = if node.is_marked {
            ", fillcolor=palegreen, penwidth=2"
        } else {
            ""
        };
        let shared = if uses > 1 {
            ", color=darkorange3, peripheries=2"
        } else {
            ""
        };
        text += &format!(
            "    n{name}_{at} [label={}{marked}{shared}];\n",
            label(lines, "\\n")
        );
    }
    for (at, node) in graph.nodes.iter().enumerate() {
        // Graphviz may draw operands out of order, so their edges are numbered.
        for (operand, number) in node.operands.iter().zip(1..) {
            let position = if node.operands.len() > 1 {
                format!(" [label=\" {number}\"]")
            } else {
                String::new()
            };
            text += &format!("    n{name}_{at} -> n{name}_{operand}{position};\n");
        }
    }
    text + "  }\n"
}
