//! A graph as SVG inside a page, whose style sheet gives it its colours.

use super::graph::{Graph, Node};
use super::html::escaped;
use crate::render::teaching::layout;
use unicode_width::UnicodeWidthStr;

/// The most that a character of a label or of a smaller line takes, in the fonts of `handout.css`.
const LABEL_CHARACTER: usize = 10;
const SMALL_CHARACTER: usize = 7;
const LABEL_LINE: usize = 24;
const SMALL_LINE: usize = 14;
const PADDING: usize = 8;
const GAP: usize = 14;
const BETWEEN_LEVELS: usize = 26;
/// Room for the outlines.
const BORDER: usize = 3;

fn small_lines(node: &Node) -> impl Iterator<Item = (&'static str, &String)> {
    let ty = Some(("type", &node.ty)).filter(|(_, ty)| !ty.is_empty());
    ty.into_iter()
        .chain(node.notes.iter().map(|note| ("note", note)))
}

fn size(node: &Node) -> (usize, usize) {
    let small = small_lines(node).map(|(_, line)| line.width() * SMALL_CHARACTER);
    let width = small.fold(node.label.width().max(2) * LABEL_CHARACTER, usize::max);
    (
        width + 2 * PADDING,
        LABEL_LINE + SMALL_LINE * small_lines(node).count() + 2,
    )
}

/// Each node's level: one below its lowest user, so that every edge goes down.
fn levels(graph: &Graph) -> Vec<usize> {
    let (mut waiting, mut levels, mut ready) = (graph.uses(), vec![0; graph.nodes.len()], vec![0]);
    while let Some(user) = ready.pop() {
        for &operand in &graph.nodes[user].operands {
            waiting[operand] -= 1;
            levels[operand] = levels[operand].max(levels[user] + 1);
            ready.extend((waiting[operand] == 0).then_some(operand));
        }
    }
    levels
}

/// The tree that places the nodes. An edge that skips a level gets a thin node there, so that it crosses no other.
struct Skeleton {
    children: Vec<Vec<usize>>,
    /// For each node and operand, the thin nodes on the way.
    routes: Vec<Vec<Vec<usize>>>,
}

impl Skeleton {
    fn of(graph: &Graph, levels: &[usize]) -> Skeleton {
        let count = graph.nodes.len();
        let (mut children, mut routes, mut is_placed) = (
            vec![Vec::new(); count],
            vec![Vec::new(); count],
            vec![false; count],
        );
        for (user, node) in graph.nodes.iter().enumerate() {
            for &operand in &node.operands {
                let route: Vec<usize> = (children.len()..)
                    .take(levels[operand] - levels[user] - 1)
                    .collect();
                children.resize(children.len() + route.len(), Vec::new());
                [user]
                    .iter()
                    .chain(&route)
                    .zip(&route)
                    .for_each(|(&above, &below)| children[above].push(below));
                if route.is_empty() && !std::mem::replace(&mut is_placed[operand], true) {
                    children[user].push(operand);
                }
                routes[user].push(route);
            }
        }
        Skeleton { children, routes }
    }
}

/// A curve that leaves `from` and reaches `to` going straight down.
fn curve(from: (usize, usize), to: (usize, usize)) -> String {
    let bend = to.1 - BETWEEN_LEVELS / 2;
    format!("V{}C{} {bend} {} {bend} {2} {}", from.1, from.0, to.0, to.1)
}

/// `description` is for those who cannot see it.
pub fn draw(graph: &Graph, description: &str) -> String {
    let (mut widths, heights): (Vec<usize>, Vec<usize>) = graph.nodes.iter().map(size).unzip();
    let (levels, uses) = (levels(graph), graph.uses());
    let Skeleton { children, routes } = Skeleton::of(graph, &levels);
    widths.resize(children.len(), 2);
    let (centres, width) = layout::centres(&widths, &children, GAP);
    let row = heights.iter().max().unwrap_or(&0) + BETWEEN_LEVELS;
    let (x, y) = (
        |at: usize| BORDER + centres[at],
        |at: usize| BORDER + levels[at] * row,
    );
    let (width, height) = (
        width + 2 * BORDER,
        (0..levels.len())
            .map(|at| y(at) + heights[at] + BORDER)
            .max()
            .unwrap_or(0),
    );
    let mut svg = format!(
        "<svg role=\"img\" aria-label=\"{}\" viewBox=\"0 0 {width} {height}\" style=\"--width:{width};--height:{height}\">",
        escaped(description)
    );
    for (at, node) in graph.nodes.iter().enumerate() {
        for (position, &operand) in node.operands.iter().enumerate() {
            // Edges leave in the order of the operands.
            let along = |own: usize| {
                x(own) - widths[own] / 2 + widths[own] * (position + 1) / (node.operands.len() + 1)
            };
            let is_repeated = node
                .operands
                .iter()
                .filter(|&&other| other == operand)
                .count()
                > 1;
            let end = if is_repeated {
                along(operand)
            } else {
                x(operand)
            };
            let (mut path, mut column) =
                (format!("M{} {}", along(at), y(at) + heights[at]), along(at));
            for (next, below) in routes[at][position]
                .iter()
                .map(|&thin| x(thin))
                .chain([end])
                .zip(1..)
            {
                let top = y(at) + below * row;
                path += &curve((column, top - BETWEEN_LEVELS), (next, top));
                column = next;
            }
            svg += &format!(
                "<path{} d=\"{path}\"/>",
                if uses[operand] > 1 {
                    " class=\"shared\""
                } else {
                    ""
                }
            );
        }
    }
    for (at, node) in graph.nodes.iter().enumerate() {
        let classes = [("changed", node.is_marked), ("shared", uses[at] > 1)];
        let classes: Vec<&str> = classes
            .iter()
            .filter(|(_, is_on)| *is_on)
            .map(|(class, _)| *class)
            .collect();
        let class = if classes.is_empty() {
            String::new()
        } else {
            format!(" class=\"{}\"", classes.join(" "))
        };
        svg += &format!(
            "<g{class} transform=\"translate({} {})\"><rect x=\"-{}\" width=\"{}\" height=\"{}\" rx=\"7\"/><text y=\"18\">{}</text>",
            x(at),
            y(at),
            widths[at] / 2,
            widths[at],
            heights[at],
            escaped(&node.label)
        );
        for ((class, line), number) in small_lines(node).zip(1..) {
            svg += &format!(
                "<text class=\"{class}\" y=\"{}\">{}</text>",
                19 + SMALL_LINE * number,
                escaped(line)
            );
        }
        svg += "</g>";
    }
    svg + "</svg>"
}
