//! Graphviz: one graph, with a box (a "cluster") for each step of each trace, for each `:tree`, and for each
//! answer about a function.

use super::Markup;
use super::derivation::Derivation;
use super::graph::{Graph, Node};
use super::section::{Body, Section};
use crate::diagnostic::excerpt;
use crate::render::controls::harmless;
use crate::render::page::Page;
use crate::render::program::drawing::FlowGraph;
use crate::render::styled::Style;

const OPENING: &str = r#"digraph pleat {
  graph [fontname="monospace", fontsize=11, labeljust=l, color=gray60, ordering=out, ranksep=0.25];
  node [fontname="monospace", shape=box, style="rounded,filled", fillcolor=white];
  edge [arrowsize=0.6, fontname="monospace", fontsize=9];
"#;

/// In a label, these end a line that is flush left, and one that is centred.
const FLUSH_LEFT: &str = r"\l";
const CENTRED: &str = r"\n";

pub struct Dot;

impl Markup for Dot {
    fn opening(&self, _: &str) -> String {
        OPENING.to_owned()
    }

    fn section(&self, out: &mut String, section: &Section, number: usize) {
        match &section.body {
            Body::Derivations(derivations) => {
                for (side, one) in derivations.iter().enumerate() {
                    derivation(out, one, &section.comment, &format!("{number}_{side}"));
                }
            }
            Body::Drawing { graph, caption, .. } => {
                let caption = [&*section.comment, &excerpt(&section.statement), caption];
                cluster(out, &number.to_string(), &caption, graph.as_ref());
            }
            Body::Flow { graph, .. } => flow(out, &number.to_string(), section, graph),
            Body::Nothing
            | Body::Title(_)
            | Body::Heading(_)
            | Body::List { .. }
            | Body::Text(_) => {}
        }
    }

    fn closing(&self) -> &'static str {
        "}\n"
    }
}

/// A cluster for each frame. Their names start with `name`.
fn derivation(out: &mut String, derivation: &Derivation, comment: &str, name: &str) {
    let omission = derivation.omission().unwrap_or_default();
    for (number, frame) in derivation.frames.iter().enumerate() {
        let heading = match number {
            0 => frame.rule.clone(),
            _ => format!("{number}  {}", frame.rule),
        };
        let is_last = number + 1 == derivation.frames.len();
        let mut lines = vec![excerpt(&frame.snapshot.expression.text)];
        for definition in frame.snapshot.news() {
            lines.push(definition.opening() + &excerpt(&definition.value.text));
        }

        let comment = if number == 0 { comment } else { "" };
        let mut caption = vec![comment, &derivation.title, &heading];
        caption.extend(lines.iter().map(String::as_str));
        caption.extend([&*frame.sentence, &frame.caution]);
        if is_last {
            caption.push(&omission);
        }
        let name = format!("{name}_{number}");
        cluster(out, &name, &caption, frame.graph.as_ref());
    }
}

fn cluster(out: &mut String, name: &str, caption: &[&str], graph: Option<&Graph>) {
    *out += &format!("  subgraph cluster_{name} {{\n");
    *out += &format!("    label={};\n", caption_label(caption));
    if let Some(graph) = graph {
        nodes(out, name, graph);
        edges(out, name, graph);
    } else {
        *out += &format!("    n{name} [label=\"too large to draw\", shape=plaintext];\n");
    }
    *out += "  }\n";
}

fn flow(out: &mut String, name: &str, section: &Section, graph: &FlowGraph) {
    /// Graphviz refuses a string of more than 16 KiB.
    const MOST_LINES: usize = 40;
    *out += &format!("  subgraph cluster_{name} {{\n");
    *out += &format!(
        "    label={};\n",
        caption_label(&[&section.comment, &excerpt(&section.statement)])
    );
    for (position, own) in graph.boxes.iter().enumerate() {
        let title = format!("{}:", own.title);
        let mut lines: Vec<&str> = [&title]
            .into_iter()
            .chain(&own.lines)
            .map(String::as_str)
            .collect();
        if lines.len() > MOST_LINES {
            lines.splice(MOST_LINES - 2..lines.len() - 1, ["…"]);
        }
        *out += &format!(
            "    n{name}_{position} [label={}];\n",
            label(lines.into_iter(), FLUSH_LEFT)
        );
        for (successor, side) in own.successors.iter().zip(["true", "false"]) {
            let attributes = if own.successors.len() > 1 {
                format!(" [label=\" {side}\"]")
            } else {
                String::new()
            };
            *out += &format!("    n{name}_{position} -> n{name}_{successor}{attributes};\n");
        }
    }
    *out += "  }\n";
}

fn nodes(out: &mut String, cluster: &str, graph: &Graph) {
    let uses = graph.uses();
    for (index, node) in graph.nodes.iter().enumerate() {
        *out += &format!("    n{cluster}_{index} [label={}", node_label(node));
        if node.is_marked {
            *out += ", fillcolor=palegreen, penwidth=2";
        }
        if uses[index] > 1 {
            *out += ", color=darkorange3, peripheries=2";
        }
        *out += "];\n";
    }
}

fn edges(out: &mut String, cluster: &str, graph: &Graph) {
    for (user, node) in graph.nodes.iter().enumerate() {
        for (operand, number) in node.operands.iter().zip(1..) {
            *out += &format!("    n{cluster}_{user} -> n{cluster}_{operand}");
            // Graphviz may draw operands out of order, so their edges are numbered.
            if node.operands.len() > 1 {
                *out += &format!(" [label=\" {number}\"]");
            }
            *out += ";\n";
        }
    }
}

fn caption_label(paragraphs: &[&str]) -> String {
    const CAPTION_WIDTH: usize = 36;
    /// Graphviz refuses a string of more than 16 KiB.
    const LONGEST_PARAGRAPH: usize = 500;
    let mut page = Page::new(CAPTION_WIDTH);
    for text in paragraphs {
        let mut kept: String = text.chars().take(LONGEST_PARAGRAPH).collect();
        if kept.len() < text.len() {
            kept.push('…');
        }
        page.paragraph(0, Style::Plain, &kept);
    }
    label(page.text().as_str().lines(), FLUSH_LEFT)
}

fn node_label(node: &Node) -> String {
    let lines = [&node.label, &node.ty].into_iter().chain(&node.notes);
    label(lines.map(String::as_str), CENTRED)
}

/// The lines that are not empty as one quoted label, each ended by `ending`.
fn label<'a>(lines: impl Iterator<Item = &'a str>, ending: &str) -> String {
    let mut label = String::new();
    for line in lines.filter(|line| !line.is_empty()) {
        // Graphviz reads backslashes and HTML entities even between quotes.
        label += &harmless(line)
            .replace('\\', "\\\\")
            .replace('"', "\\\"")
            .replace('&', "&amp;");
        label += ending;
    }
    format!("\"{label}\"")
}
