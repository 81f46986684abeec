//! Tells whether an input keeps the user's promises.
//!
//! A promise covers only what C would evaluate. In `w != 0 ? v / w : 7` the division is evaluated just in the lanes
//! where `w != 0`, so a zero in another lane breaks nothing. Those lanes are marked from the root down.

use super::{Evaluation, Hazard};
use crate::ir::{Arena, Assumption, Assumptions, Id, Op, Swizzle, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// A set of lanes, one bit each.
type LaneMask = u32;

const ALL_LANES: LaneMask = LaneMask::MAX;

impl Evaluation {
    /// Whether anything is promised about `root` on this input, by a user who assumes `assumptions`.
    pub fn keeps(&self, arena: &Arena, root: Id, assumptions: Assumptions) -> bool {
        let assumptions = assumptions.implied();
        self.evaluated_lanes(arena, root)
            .into_iter()
            .all(|(id, lane)| {
                let value = self.value(id)[lane];
                let breaks_a_promise = (assumptions.has(Assumption::NoNan)
                    && value.any_float(f64::is_nan))
                    || (assumptions.has(Assumption::NoInf) && value.any_float(f64::is_infinite))
                    || self
                        .hazard(arena, id, lane)
                        .is_some_and(|hazard| assumptions.has(hazard.excluded_by()));
                !breaks_a_promise && !self.reads_nan_bits(arena, id, lane)
            })
    }

    /// The hazards under `root`, leaving out what C would not evaluate.
    pub fn hazards(&self, arena: &Arena, root: Id) -> Vec<(Id, Hazard)> {
        let lanes = self.evaluated_lanes(arena, root).into_iter();
        let mut found: Vec<_> = lanes
            .filter_map(|(id, lane)| Some((id, self.hazard(arena, id, lane)?)))
            .collect();
        found.dedup();
        found
    }

    fn hazard(&self, arena: &Arena, id: Id, lane: usize) -> Option<Hazard> {
        if !arena.op(id).needs_only_operands() {
            return None;
        }
        let operands: SmallVec<[Value; 3]> = arena
            .args(id)
            .iter()
            .map(|&arg| self.value(arg)[lane])
            .collect();
        Hazard::of(arena.op(id), arena.scalar(id), &operands)
    }

    /// Whether the value may depend on which NaN some operation gave.
    fn reads_nan_bits(&self, arena: &Arena, id: Id, lane: usize) -> bool {
        let operand = match arena.op(id) {
            Op::Bitcast => arena.arg(id, 0),
            Op::Copysign => arena.arg(id, 1),
            _ => return false,
        };
        self.value(operand)[lane].any_float(f64::is_nan)
    }

    /// Each node and lane under `root` that C would evaluate, operands first.
    fn evaluated_lanes(&self, arena: &Arena, root: Id) -> Vec<(Id, usize)> {
        let mut masks = FxHashMap::from_iter([(root, ALL_LANES)]);
        let mut evaluated = Vec::new();
        for id in arena.walk(root).into_iter().rev() {
            let lanes = self.value(id).len();
            let mask = masks[&id] & !(ALL_LANES << lanes);
            evaluated.extend(
                (0..lanes)
                    .rev()
                    .filter(|lane| mask >> lane & 1 == 1)
                    .map(|lane| (id, lane)),
            );
            for (position, &operand) in arena.args(id).iter().enumerate() {
                *masks.entry(operand).or_default() |= self.operand_lanes(arena, id, mask, position);
            }
        }
        evaluated.reverse();
        evaluated
    }

    /// The lanes of the operand at `position` that are evaluated for the lanes `mask` of `id`.
    fn operand_lanes(&self, arena: &Arena, id: Id, mask: LaneMask, position: usize) -> LaneMask {
        let node = arena[id];
        let args = arena.args(id);
        if let Some(wanted) = node.op.guard_of(position) {
            let guards = self.value(args[0]).iter().enumerate();
            let chosen: LaneMask = guards
                .map(|(lane, guard)| LaneMask::from(guard.is_true() == wanted) << lane)
                .sum();
            return mask & chosen;
        }
        match node.op {
            _ if mask == 0 => 0,
            Op::Vec => {
                mask >> args[..position]
                    .iter()
                    .map(|&part| self.value(part).len())
                    .sum::<usize>()
            }
            // A lane that the swizzle drops is computed all the same.
            Op::Swizzle => {
                let mut read = 0;
                let mut needed = 0;
                for (lane, source) in Swizzle(node.detail).lanes(node.ty.lanes).enumerate() {
                    read |= 1 << source;
                    needed |= (mask >> lane & 1) << source;
                }
                needed | !read
            }
            op if op.is_lanewise() => mask,
            _ => ALL_LANES,
        }
    }
}
