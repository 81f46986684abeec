//! A control-flow graph as SVG, with the boxes and lanes that the terminal has. Lengths are in pixels.

use super::html::escaped;
use crate::render::program::drawing::{FlowGraph, Route};

/// The most that a character takes, in the fonts of `handout.css`.
const CHARACTER: usize = 10;
const LINE: usize = 22;
const PADDING: usize = 10;
const BETWEEN_BOXES: usize = 26;
const LANE: usize = 18;
const ARROW: usize = 6;

struct Picture {
    /// The two sides of the column of boxes.
    left: usize,
    right: usize,
    tops: Vec<usize>,
    bottoms: Vec<usize>,
    svg: String,
}

/// `None` if the graph is too large. `description` is for those who cannot see the picture.
pub fn draw(graph: &FlowGraph, description: &str) -> Option<String> {
    let routes = graph.routes()?;
    let gutter = |leads_back: bool| {
        let own = routes.iter().filter(|route| route.leads_back == leads_back);
        LANE * own.map(|route| route.lane + 1).max().unwrap_or(0) + ARROW
    };
    let left = gutter(true);
    let right = left + graph.text_width() * CHARACTER + 2 * PADDING;
    let mut picture = Picture {
        left,
        right,
        tops: Vec::new(),
        bottoms: Vec::new(),
        svg: String::new(),
    };

    let mut top = ARROW;
    for own in &graph.boxes {
        let height = LINE * (1 + own.lines.len()) + PADDING;
        picture.svg += &format!(
            r#"<rect x="{left}" y="{top}" width="{}" height="{height}" rx="4"/>"#,
            right - left
        );
        picture.text("label", &own.title, top + LINE);
        for (line, number) in own.lines.iter().zip(2..) {
            picture.text("code", line, top + number * LINE);
        }
        picture.tops.push(top);
        picture.bottoms.push(top + height);
        top += height + BETWEEN_BOXES;
    }
    for (position, own) in graph.boxes.iter().enumerate() {
        if own.successors.contains(&(position + 1)) {
            picture.edge_to_next(position);
        }
    }
    for route in &routes {
        picture.route(route);
    }

    let width = right + gutter(false);
    let height = top - BETWEEN_BOXES + ARROW;
    let size =
        format!(r#"viewBox="0 0 {width} {height}" style="--width:{width};--height:{height}""#);
    Some(format!(
        r#"<svg class="flow" role="img" aria-label="{}" {size}>{}</svg>"#,
        escaped(description),
        picture.svg
    ))
}

impl Picture {
    fn text(&mut self, class: &str, text: &str, baseline: usize) {
        self.svg += &format!(
            r#"<text class="{class}" x="{}" y="{baseline}">{}</text>"#,
            self.left + PADDING,
            escaped(text)
        );
    }

    fn edge_to_next(&mut self, position: usize) {
        let middle = (self.left + self.right) / 2;
        let [from, to] = [self.bottoms[position], self.tops[position + 1]];
        self.svg += &format!(
            r#"<path d="M{middle} {from}V{to}m-{ARROW} -{ARROW}l{ARROW} {ARROW}l{ARROW} -{ARROW}"/>"#
        );
    }

    fn route(&mut self, route: &Route) {
        let distance = LANE * (route.lane + 1);
        let [side, lane] = if route.leads_back {
            [self.left, self.left - distance]
        } else {
            [self.right, self.right + distance]
        };
        let barb = if route.leads_back {
            side - ARROW
        } else {
            side + ARROW
        };
        let arrival = self.tops[route.target] + LINE * 2 / 3;
        for &source in &route.sources {
            let departure = self.bottoms[source] - LINE * 2 / 3;
            self.svg += &format!(r#"<path d="M{side} {departure}H{lane}V{arrival}H{side}"/>"#);
        }
        self.svg += &format!(
            r#"<path d="M{barb} {}L{side} {arrival}L{barb} {}"/>"#,
            arrival - ARROW,
            arrival + ARROW
        );
    }
}
