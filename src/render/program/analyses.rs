//! The graph, its dominators, SSA form and the value-number tables, as text.

use super::drawing::FlowGraph;
use super::sentences::{labels, why_phi};
use super::{listing, omitted, set_text, table};
use crate::diagnostic::{counted, listed};
use crate::program::Function;
use crate::program::block::{BlockId, PerBlock};
use crate::program::graph::{Shape, Visit};
use crate::program::value_table::{Line, ValueTable};
use crate::render::page::{MARGIN, Page};
use crate::render::styled::Style;
use crate::session::programs::findings::Ssa;

pub fn graph(page: &mut Page, function: &Function, most: usize) {
    let flow = FlowGraph::of(function);
    if !flow.draw(page) {
        for own in flow.boxes.iter().take(most) {
            let successors = set_text(own.successors.iter().map(|&next| &flow.boxes[next].title));
            page.tab(MARGIN)
                .put(Style::Name, &own.title)
                .put(Style::Faint, &format!(" → {successors}"))
                .end();
            for line in &own.lines {
                page.tab(MARGIN + 4).plain(line).end();
            }
        }
        omitted(page, flow.boxes.len().saturating_sub(most), "block");
    }
    let edges: usize = flow.boxes.iter().map(|own| own.successors.len()).sum();
    let summary = format!(
        "{} and {}. A block starts at a leader: the first statement, a label or the target of a jump, or what follows a jump.",
        counted(flow.boxes.len(), "block"),
        counted(edges, "edge")
    );
    page.paragraph(MARGIN, Style::Faint, &summary);
}

/// The dominator tree in preorder, each block with its name behind the branches that lead to it.
fn tree_lines(function: &Function, shape: &Shape) -> Vec<(BlockId, String)> {
    /// Deeper levels are not indented further.
    const DEEPEST: usize = 16;
    let dominators = &shape.dominators;
    let mut lines = Vec::new();
    let mut stems: Vec<&str> = Vec::new();
    for &visit in &dominators.tour {
        let Visit::Enter(block) = visit else {
            stems.pop();
            continue;
        };
        let is_last = dominators.parents[block]
            .map(|parent| dominators.children[parent].last() == Some(&block));
        let [branch, stem] = match is_last {
            None => ["", ""],
            Some(true) => ["└ ", "  "],
            Some(false) => ["├ ", "│ "],
        };
        lines.push((
            block,
            format!(
                "{}{branch}{}",
                stems[..stems.len().min(DEEPEST)].concat(),
                function.label(block)
            ),
        ));
        stems.push(stem);
    }
    lines
}

pub fn dominators(page: &mut Page, function: &Function, most: usize) {
    let shape = Shape::of(function);
    let frontiers: PerBlock<Vec<BlockId>> = shape.dominators.frontiers(&shape.graph);
    let lines = tree_lines(function, &shape);
    let mut rows = Vec::new();
    for (block, line) in lines.iter().take(most) {
        let parent = shape.dominators.parents[*block];
        rows.push(vec![
            line.clone(),
            set_text(labels(function, &shape.graph.predecessors[*block])),
            set_text(labels(function, parent.as_slice())),
            set_text(labels(function, &frontiers[*block])),
        ]);
    }
    table(
        page,
        MARGIN,
        &["tree", "predecessors", "idom", "frontier"],
        &rows,
    );
    omitted(page, lines.len().saturating_sub(most), "block");
    let meaning = "A block dominates those below it in the tree: every path to them goes through it. Its frontier has the joins where that ends.";
    page.paragraph(MARGIN, Style::Faint, meaning);
    loops(page, function, &shape, most);

    let unreachable = function.unreachable_blocks();
    if !unreachable.is_empty() {
        let text = format!(
            "left out, since nothing leads there: {}",
            set_text(labels(function, &unreachable))
        );
        page.paragraph(MARGIN, Style::Faint, &text);
    }
}

fn loops(page: &mut Page, function: &Function, shape: &Shape, most: usize) {
    let mut ids = shape.loops.inner_first();
    ids.sort_by_key(|&id| shape.graph.rank(shape.loops[id].header));
    for &id in ids.iter().take(most) {
        let own = &shape.loops[id];
        let header = function.label(own.header);
        let mut blocks = shape.loops.blocks(id, &shape.graph);
        blocks.sort();
        let edges = labels(function, &own.latches)
            .into_iter()
            .map(|latch| format!("{latch} → {header}"));
        let plural = if own.latches.len() == 1 { "" } else { "s" };
        let mut text = format!(
            "{}, closed by the back edge{plural} {}",
            set_text(labels(function, &blocks)),
            listed(edges, "and")
        );
        if let Some(parent) = own.parent {
            text += &format!(
                "; it is inside the loop at {}",
                function.label(shape.loops[parent].header)
            );
        }
        page.tab(MARGIN).wrap(
            MARGIN + 2,
            &[
                (Style::Strong, &format!("loop at {header}:")),
                (Style::Plain, &text),
            ],
        );
    }
    omitted(page, ids.len().saturating_sub(most), "loop");
    for edge in shape.irreducible_edges(function).into_iter().take(most) {
        let [from, to] = edge.map(|block| function.label(block));
        let text = format!(
            "{from} → {to} closes a cycle that has more than one way in, since {to} does not dominate {from}. That is no natural loop."
        );
        page.tab(MARGIN).wrap(
            MARGIN + 2,
            &[(Style::Caution, "irreducible:"), (Style::Plain, &text)],
        );
    }
}

pub fn ssa(page: &mut Page, found: &Ssa, most: usize) {
    let Ssa {
        function,
        conversion,
    } = found;
    listing(page, function, MARGIN);
    let mut meetings = conversion.meetings.clone();
    meetings.sort_by_key(|meeting| (meeting.phi.is_none(), meeting.block));
    for meeting in meetings.iter().take(most) {
        let block = function.label(meeting.block);
        let subject = match meeting.phi {
            Some(position) => format!(
                "{} in {block}:",
                function.show(function.blocks[meeting.block].phis[position].target)
            ),
            None => format!("no phi for {} in {block}:", function.show(meeting.variable)),
        };
        page.tab(MARGIN).wrap(
            MARGIN + 2,
            &[
                (Style::Name, &subject),
                (Style::Faint, &why_phi(function, meeting)),
            ],
        );
    }
    omitted(page, meetings.len().saturating_sub(most), "reason");
    if conversion.renamed.is_empty() {
        page.paragraph(
            MARGIN,
            Style::Faint,
            "Each variable is assigned once, so this is in SSA form already.",
        );
    } else if meetings.is_empty() {
        page.paragraph(
            MARGIN,
            Style::Faint,
            "No two assignments of a variable meet, so no phi is needed.",
        );
    }
    for &variable in conversion.zeroed.iter().take(most) {
        let text = format!(
            "On some path {} has no value, so it is given one at the start.",
            function.show(variable)
        );
        page.paragraph(MARGIN, Style::Faint, &text);
    }
}

pub fn numbering(page: &mut Page, function: &Function, tables: &[ValueTable], most: usize) {
    let mut room = most;
    for own in tables.iter().filter(|own| !own.lines.is_empty()) {
        let shown = own.lines.len().min(room);
        room -= shown;
        if shown == 0 {
            continue;
        }
        if tables.len() > 1 {
            page.tab(MARGIN)
                .put(Style::Strong, function.label(own.block))
                .end();
        }
        let rows: Vec<Vec<String>> = own.lines[..shown]
            .iter()
            .map(|line| numbered_line(own, line))
            .collect();
        table(
            page,
            MARGIN,
            &["statement", "gets", "what the table says"],
            &rows,
        );
        let entries = own
            .entries
            .iter()
            .zip(1..)
            .take(own.lines[shown - 1].added.end - 1);
        let rows: Vec<Vec<String>> = entries
            .map(|(entry, number)| {
                vec![
                    format!("#{number}"),
                    entry.value.clone(),
                    set_text(&entry.holders),
                ]
            })
            .collect();
        table(
            page,
            MARGIN + 2,
            &["number", "value", "held at the end by"],
            &rows,
        );
    }
    let lines: usize = tables.iter().map(|own| own.lines.len()).sum();
    omitted(page, lines.saturating_sub(most), "line");
    if lines == 0 {
        page.paragraph(MARGIN, Style::Faint, "there is nothing to number");
    }
}

fn numbered_line(own: &ValueTable, line: &Line) -> Vec<String> {
    let mut remarks = line.remarks.clone();
    if !line.added.is_empty() {
        let added = line
            .added
            .clone()
            .map(|number| format!("#{number} = {}", own.entries[number - 1].value));
        remarks.push(format!("new: {}", set_text(added)));
    }
    if remarks.is_empty() && line.number.is_some() {
        remarks.push("a copy, so no new number".to_owned());
    }
    vec![
        line.statement.clone(),
        line.number
            .map(|number| format!("#{number}"))
            .unwrap_or_default(),
        remarks.join("; "),
    ]
}
