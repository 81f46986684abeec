//! Draws a control-flow graph: the blocks as boxes in a column, in the order of the text.
//!
//! An edge to the next box goes straight down. Any other runs in a *lane* beside the column, on the right if it leads
//! down and on the left if it leads back up. Lanes are given out as registers are, shortest interval first, so an inner
//! loop's edge runs inside that of the loop around it.
//!
//! Invariant: two edges share a stretch of lane only if they lead to the same box.

use crate::diagnostic::excerpt;
use crate::program::Function;
use crate::program::graph::Graph;
use crate::render::page::{MARGIN, Page, widest, width};
use crate::render::styled::Style;

/// A larger graph could not be followed by eye.
pub const MOST_BOXES: usize = 80;
const MOST_LANES: usize = 10;

#[derive(Clone, Debug)]
pub struct FlowBox {
    pub title: String,
    pub lines: Vec<String>,
    /// The positions of the boxes that can come next.
    pub successors: Vec<usize>,
}

#[derive(Clone, Debug)]
pub struct FlowGraph {
    pub boxes: Vec<FlowBox>,
}

/// The edges that reach one box from one side.
#[derive(Clone, Debug)]
pub struct Route {
    pub sources: Vec<usize>,
    pub target: usize,
    pub leads_back: bool,
    /// From 0, next to the boxes.
    pub lane: usize,
}

impl Route {
    /// The first and the last place that it passes, where box `n` has its top at `2n` and its bottom at `2n + 1`.
    fn extent(&self) -> [usize; 2] {
        let places = || {
            self.sources
                .iter()
                .map(|source| 2 * source + 1)
                .chain([2 * self.target])
        };
        [places().min().unwrap_or(0), places().max().unwrap_or(0)]
    }
}

impl FlowGraph {
    pub fn of(function: &Function) -> FlowGraph {
        let graph = Graph::of(function);
        let order = function.block_ids();
        let mut positions = function.blocks.table(0);
        for (position, &block) in order.iter().enumerate() {
            positions[block] = position;
        }
        let mut boxes = Vec::new();
        for block in order {
            let end = &function.blocks[block].end;
            let mut lines = function.writer().body(block);
            if !function.blocks[block].falls_through
                || lines.is_empty()
                || end.successors().is_empty()
            {
                lines.push(function.writer().end(end));
            }
            let remark = if graph.is_reachable(block) {
                ""
            } else {
                " (unreachable)"
            };
            boxes.push(FlowBox {
                title: format!("{}{remark}", function.label(block)),
                lines: lines.iter().map(|line| excerpt(line)).collect(),
                successors: end
                    .successors()
                    .into_iter()
                    .map(|next| positions[next])
                    .collect(),
            });
        }
        FlowGraph { boxes }
    }

    /// The edges that need a lane, unless the graph is too large to draw.
    pub fn routes(&self) -> Option<Vec<Route>> {
        if self.boxes.len() > MOST_BOXES {
            return None;
        }
        let mut routes: Vec<Route> = Vec::new();
        for (source, own) in self.boxes.iter().enumerate() {
            for &target in own
                .successors
                .iter()
                .filter(|&&target| target != source + 1)
            {
                let leads_back = target <= source;
                match routes
                    .iter_mut()
                    .find(|route| route.target == target && route.leads_back == leads_back)
                {
                    Some(route) => route.sources.push(source),
                    None => routes.push(Route {
                        sources: vec![source],
                        target,
                        leads_back,
                        lane: 0,
                    }),
                }
            }
        }
        routes.sort_by_key(|route| route.extent()[1] - route.extent()[0]);
        for number in 0..routes.len() {
            let [first, last] = routes[number].extent();
            let is_in_the_way = |other: &&Route| {
                other.leads_back == routes[number].leads_back
                    && other.extent()[0] <= last
                    && first <= other.extent()[1]
            };
            let taken: Vec<usize> = routes[..number]
                .iter()
                .filter(is_in_the_way)
                .map(|other| other.lane)
                .collect();
            routes[number].lane = (0..MOST_LANES).find(|lane| !taken.contains(lane))?;
        }
        Some(routes)
    }

    /// The columns that the widest title or line takes.
    pub fn text_width(&self) -> usize {
        widest(
            self.boxes
                .iter()
                .flat_map(|own| own.lines.iter().chain([&own.title])),
        )
    }

    /// Draws it with the characters of a terminal, and says whether it was small enough.
    pub fn draw(&self, page: &mut Page) -> bool {
        let Some(routes) = self.routes() else {
            return false;
        };
        // Each box has a row for its top, one for each line, and one for its bottom.
        let mut tops = vec![0];
        for own in &self.boxes {
            tops.push(tops[tops.len() - 1] + own.lines.len() + 2);
        }
        let [left, right] = [true, false].map(|side| Gutter::of(&routes, side, &tops));
        let inner = self.text_width().max(8) + 6;

        for (position, own) in self.boxes.iter().enumerate() {
            let is_entered =
                position > 0 && self.boxes[position - 1].successors.contains(&position);
            for (number, row) in (tops[position]..tops[position + 1]).enumerate() {
                page.tab(MARGIN).put(Style::Faint, &left.row(row));
                let end = page.column() + inner;
                if number == 0 {
                    let rest = "─".repeat(inner - 5 - width(&own.title));
                    page.put(
                        Style::Faint,
                        if is_entered {
                            "┌─▼ "
                        } else {
                            "┌── "
                        },
                    )
                    .put(Style::Name, &own.title);
                    page.put(Style::Faint, &format!(" {rest}┐"));
                } else if let Some(line) = own.lines.get(number - 1) {
                    page.put(Style::Faint, "│ ")
                        .plain(line)
                        .tab(end)
                        .put(Style::Faint, "│");
                } else {
                    let exit = if own.successors.contains(&(position + 1)) {
                        "┬"
                    } else {
                        "─"
                    };
                    page.put(Style::Faint, &format!("└─{exit}{}┘", "─".repeat(inner - 3)));
                }
                page.put(Style::Faint, &right.row(row)).end();
            }
        }
        true
    }
}

/// The ways in which lines leave one cell of a gutter.
#[derive(Clone, Copy, Default)]
struct Cell {
    up: bool,
    down: bool,
    inward: bool,
    outward: bool,
    is_arrow: bool,
}

/// The lanes on one side of the boxes. Column 0 is next to them.
struct Gutter {
    is_left: bool,
    rows: Vec<Vec<Cell>>,
}

impl Gutter {
    fn of(routes: &[Route], is_left: bool, tops: &[usize]) -> Gutter {
        let own: Vec<&Route> = routes
            .iter()
            .filter(|route| route.leads_back == is_left)
            .collect();
        let column_of = |route: &Route| 2 * route.lane + 2;
        let columns = own
            .iter()
            .map(|route| column_of(route) + 1)
            .max()
            .unwrap_or(0);
        let mut rows = vec![vec![Cell::default(); columns]; tops[tops.len() - 1]];
        for route in own {
            let column = column_of(route);
            // An edge leaves from a box's last line, and arrives at its top.
            let mut stops: Vec<usize> = route
                .sources
                .iter()
                .map(|source| tops[source + 1] - 2)
                .collect();
            stops.push(tops[route.target]);
            stops.sort_unstable();
            for row in stops[0]..stops[stops.len() - 1] {
                rows[row][column].down = true;
                rows[row + 1][column].up = true;
            }
            for row in stops {
                rows[row][column].inward = true;
                for cell in &mut rows[row][..column] {
                    cell.inward = true;
                    cell.outward = true;
                }
            }
            rows[tops[route.target]][0].is_arrow = true;
        }
        Gutter { is_left, rows }
    }

    fn row(&self, row: usize) -> String {
        let characters = self.rows[row].iter().map(|&cell| self.character(cell));
        if self.is_left {
            characters.rev().collect()
        } else {
            characters.collect()
        }
    }

    fn character(&self, cell: Cell) -> char {
        let [left, right] = if self.is_left {
            [cell.outward, cell.inward]
        } else {
            [cell.inward, cell.outward]
        };
        match (cell.up, cell.down, left, right) {
            _ if cell.is_arrow && self.is_left => '►',
            _ if cell.is_arrow => '◄',
            (false, false, false, false) => ' ',
            (_, _, false, false) => '│',
            (false, false, _, _) => '─',
            (true, true, true, true) => '┼',
            (true, true, true, false) => '┤',
            (true, true, false, true) => '├',
            (false, true, true, true) => '┬',
            (true, false, true, true) => '┴',
            (false, true, true, false) => '┐',
            (false, true, false, true) => '┌',
            (true, false, true, false) => '┘',
            (true, false, false, true) => '└',
        }
    }
}
