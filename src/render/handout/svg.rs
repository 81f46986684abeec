//! A graph as SVG inside a page, whose style sheet gives it its colours. Lengths are in pixels.

use super::graph::{Graph, Node};
use super::html::escaped;
use super::layers::Layers;
use crate::render::page::{widest, width};
use crate::render::tree::layout::Layout;

/// The most that a character of a label or of a smaller line takes, in the fonts of `handout.css`.
const LABEL_CHARACTER: usize = 10;
const SMALL_CHARACTER: usize = 7;
const LABEL_LINE: usize = 24;
const SMALL_LINE: usize = 14;
/// How far below a node's top its label stands.
const LABEL_BASELINE: usize = 18;
const PADDING: usize = 8;
const DUMMY_WIDTH: usize = 2;
const GAP: usize = 14;
const BETWEEN_LEVELS: usize = 26;
/// Room for the outlines.
const BORDER: usize = 3;

/// `description` is for those who cannot see the picture.
pub fn draw(graph: &Graph, description: &str) -> String {
    let picture = Picture::of(graph);
    let nodes = 0..graph.nodes.len();
    let [width, height] = picture.size();

    let mut svg = format!(r#"<svg role="img" aria-label="{}""#, escaped(description));
    svg += &format!(r#" viewBox="0 0 {width} {height}""#);
    svg += &format!(r#" style="--width:{width};--height:{height}">"#);
    // The edges go first, so that the nodes cover them.
    for user in nodes.clone() {
        for position in 0..graph.nodes[user].operands.len() {
            picture.edge(&mut svg, user, position);
        }
    }
    for node in nodes {
        picture.node(&mut svg, node);
    }
    svg + "</svg>"
}

/// A line under a node's label.
struct SmallLine<'a> {
    class: &'static str,
    text: &'a str,
}

fn small_lines(node: &Node) -> Vec<SmallLine<'_>> {
    let mut lines = Vec::new();
    let mut add = |class, text| lines.push(SmallLine { class, text });
    if !node.ty.is_empty() {
        add("type", &node.ty);
    }
    for note in &node.notes {
        add("note", note);
    }
    lines
}

fn node_width(node: &Node) -> usize {
    let label = width(&node.label).max(2) * LABEL_CHARACTER;
    let small = widest(small_lines(node).iter().map(|line| line.text)) * SMALL_CHARACTER;
    label.max(small) + 2 * PADDING
}

fn node_height(node: &Node) -> usize {
    LABEL_LINE + SMALL_LINE * small_lines(node).len() + 2
}

/// A graph whose nodes have their sizes and places.
pub struct Picture<'a> {
    graph: &'a Graph,
    pub uses: Vec<usize>,
    layers: Layers,
    layout: Layout,
    pub widths: Vec<usize>,
    pub heights: Vec<usize>,
    /// From the top of one level to the top of the next.
    level_height: usize,
}

impl Picture<'_> {
    pub fn of(graph: &Graph) -> Picture<'_> {
        let layers = Layers::of(graph);
        let mut widths: Vec<usize> = graph.nodes.iter().map(node_width).collect();
        widths.resize(layers.children.len(), DUMMY_WIDTH);
        let heights: Vec<usize> = graph.nodes.iter().map(node_height).collect();
        Picture {
            graph,
            uses: graph.uses(),
            layout: Layout::of(&widths, &layers.children, GAP),
            level_height: heights.iter().max().unwrap_or(&0) + BETWEEN_LEVELS,
            layers,
            widths,
            heights,
        }
    }

    /// Its width and its height.
    pub fn size(&self) -> [usize; 2] {
        let bottoms = (0..self.graph.nodes.len()).map(|node| self.bottom(node));
        [
            self.layout.width + 2 * BORDER,
            bottoms.max().unwrap_or(0) + BORDER,
        ]
    }

    pub fn centre(&self, node: usize) -> usize {
        BORDER + self.layout.centres[node]
    }

    pub fn top(&self, node: usize) -> usize {
        BORDER + self.layers.levels[node] * self.level_height
    }

    fn bottom(&self, node: usize) -> usize {
        self.top(node) + self.heights[node]
    }

    /// Where edge number `position` of `count` meets `node`, if they are spread evenly along it.
    fn port(&self, node: usize, position: usize, count: usize) -> usize {
        let left = self.centre(node) - self.widths[node] / 2;
        left + self.widths[node] * (position + 1) / (count + 1)
    }

    /// The path of the edge from `user` to its operand at `position`.
    pub fn path(&self, user: usize, position: usize) -> String {
        let operands = &self.graph.nodes[user].operands;
        let operand = operands[position];
        // The two edges of `x * x` end apart, so that both can be seen.
        let is_repeated = operands.iter().filter(|&&other| other == operand).count() > 1;
        let end = if is_repeated {
            self.port(operand, position, operands.len())
        } else {
            self.centre(operand)
        };
        let dummies = self.layers.routes[user][position].iter();
        let stops = dummies.map(|&dummy| self.centre(dummy)).chain([end]);

        let mut x = self.port(user, position, operands.len());
        let mut y = self.top(user);
        let mut path = format!("M{x} {}", self.bottom(user));
        for next_x in stops {
            // Straight down through this level, and then a curve across the space below it.
            y += self.level_height;
            let curve_start = y - BETWEEN_LEVELS;
            let bend = y - BETWEEN_LEVELS / 2;
            path += &format!("V{curve_start}C{x} {bend} {next_x} {bend} {next_x} {y}");
            x = next_x;
        }
        path
    }

    fn edge(&self, svg: &mut String, user: usize, position: usize) {
        let operand = self.graph.nodes[user].operands[position];
        let path = self.path(user, position);
        *svg += "<path";
        if self.uses[operand] > 1 {
            *svg += r#" class="shared""#;
        }
        *svg += &format!(r#" d="{path}"/>"#);
    }

    fn node(&self, svg: &mut String, index: usize) {
        let node = &self.graph.nodes[index];
        let is_shared = self.uses[index] > 1;
        *svg += match (node.is_marked, is_shared) {
            (true, true) => r#"<g class="changed shared""#,
            (true, false) => r#"<g class="changed""#,
            (false, true) => r#"<g class="shared""#,
            (false, false) => "<g",
        };
        let x = self.centre(index);
        let y = self.top(index);
        *svg += &format!(r#" transform="translate({x} {y})">"#);

        let width = self.widths[index];
        let height = self.heights[index];
        let half = width / 2;
        *svg += &format!(r#"<rect x="-{half}" width="{width}" height="{height}" rx="7"/>"#);

        let label = escaped(&node.label);
        *svg += &format!(r#"<text y="{LABEL_BASELINE}">{label}</text>"#);
        let mut baseline = LABEL_BASELINE + 1;
        for SmallLine { class, text } in small_lines(node) {
            baseline += SMALL_LINE;
            let text = escaped(text);
            *svg += &format!(r#"<text class="{class}" y="{baseline}">{text}</text>"#);
        }
        *svg += "</g>";
    }
}
