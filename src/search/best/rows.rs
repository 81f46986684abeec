//! Picks the few samples on which a bank is built.
//!
//! Fewer rows make the search quicker, and rows that show the target's every side make it find
//! fewer forms that are wrong. The first rows matter most, since they see every form.

use super::samples::Samples;
use super::window::Window;
use crate::ir::{Arena, Scalar};
use rustc_hash::FxHashMap;

/// The most rows of a bank: `pairs.rs` keeps a bit for each.
pub const MOST_ROWS: usize = 128;
const FOR_A_NUMBER: usize = 20;
const FOR_A_CONDITION: usize = 40;
/// The latest so many counterexamples are always among them.
const COUNTEREXAMPLES: usize = 8;

pub fn first_rows(arena: &Arena, samples: &Samples, window: &Window) -> Vec<usize> {
    let is_condition = arena.scalar(window.target) == Scalar::Bool;
    let wanted = if is_condition {
        FOR_A_CONDITION
    } else {
        FOR_A_NUMBER
    };
    let by_value = rows_by_value(samples.column(window.target));

    let mut rows = Vec::new();
    // The target's values take turns: those of random inputs come first, and the common ones last.
    for turn in 0..wanted {
        let groups = by_value
            .iter()
            .take(wanted / 2)
            .chain(most_common(&by_value, 3));
        for group in groups {
            add(&mut rows, spread(group, turn), wanted);
        }
        if turn == 0 {
            // After the random inputs come those of edge values.
            let edges = (32..samples.rows()).step_by(4).take(wanted / 4);
            edges.for_each(|row| add(&mut rows, row, wanted));
        }
    }

    for condition in window.conditions(arena) {
        for group in rows_by_value(samples.column(condition)) {
            if !group.iter().any(|row| rows.contains(row)) {
                add(&mut rows, group[0], MOST_ROWS / 2);
            }
        }
    }
    for &row in samples.counterexamples.iter().rev().take(COUNTEREXAMPLES) {
        add(&mut rows, row, MOST_ROWS);
    }
    rows
}

/// The values that the target has most often, if it has some in many rows.
pub fn frequent_values(samples: &Samples, window: &Window) -> Vec<u64> {
    let column = samples.column(window.target);
    let by_value = rows_by_value(column);
    let frequent = most_common(&by_value, 2).filter(|group| group.len() > column.len() / 6);
    frequent.map(|group| column[group[0]]).collect()
}

pub fn add(rows: &mut Vec<usize>, row: usize, most: usize) {
    if rows.len() < most && !rows.contains(&row) {
        rows.push(row);
    }
}

/// The rows that have each value, in the order in which the values first come.
fn rows_by_value(column: &[u64]) -> Vec<Vec<usize>> {
    let mut positions = FxHashMap::<u64, usize>::default();
    let mut groups = Vec::<Vec<usize>>::new();
    for (row, &bits) in column.iter().enumerate() {
        let position = *positions.entry(bits).or_insert(groups.len());
        groups.resize_with(groups.len().max(position + 1), Vec::new);
        groups[position].push(row);
    }
    groups
}

fn most_common(groups: &[Vec<usize>], count: usize) -> impl Iterator<Item = &Vec<usize>> {
    let mut ranked: Vec<&Vec<usize>> = groups.iter().collect();
    ranked.sort_by_key(|group| std::cmp::Reverse(group.len()));
    ranked.into_iter().take(count)
}

/// The first rows of a group are alike, so after a few turns the others are taken in strides.
fn spread(group: &[usize], turn: usize) -> usize {
    const STRIDE: usize = 37;
    let position = if turn < 4 { turn } else { turn * STRIDE };
    group[position % group.len()]
}
