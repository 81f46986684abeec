//! Tells whether an input keeps the user's promises.
//!
//! A promise covers only what C would evaluate. In `w != 0 ? v / w : 7` the division is evaluated
//! just in the lanes where `w != 0`, so a zero in another lane breaks nothing.
//!
//! Those lanes are found by a backward pass, like liveness analysis: every lane of the root is
//! evaluated, and each node hands its own lanes on to its operands, less those that a guard turns
//! away. Users come before their operands in that pass, so a node's set is complete when it is read.

use super::lanes::lane_hazard;
use super::{Evaluation, Hazard};
use crate::ir::{Arena, Assumption, Assumptions, Id, Op, Swizzle, Value};
use rustc_hash::FxHashMap;

/// A set of lanes, one bit each.
type LaneMask = u32;

const ALL_LANES: LaneMask = LaneMask::MAX;

/// Whether computing `value`, and running into `hazard` on the way, is something that
/// `assumptions` rule out. They must include those that they imply.
pub(super) fn breaks_promise(
    value: Value,
    hazard: Option<Hazard>,
    assumptions: Assumptions,
) -> bool {
    (assumptions.has(Assumption::NoNan) && value.any_float(f64::is_nan))
        || (assumptions.has(Assumption::NoInf) && value.any_float(f64::is_infinite))
        || hazard.is_some_and(|hazard| assumptions.has(hazard.excluded_by()))
}

/// The operand of `id` whose bits show in the result. Nothing is promised of a NaN's bits, so
/// nothing is promised of an input on which this operand is a NaN.
pub(super) fn operand_read_as_bits(arena: &Arena, id: Id) -> Option<Id> {
    match arena.op(id) {
        Op::Bitcast => Some(arena.arg(id, 0)),
        Op::Copysign => Some(arena.arg(id, 1)),
        _ => None,
    }
}

impl Evaluation {
    /// Whether this input keeps what `assumptions` promise of `root`, and `root` reads no NaN's
    /// bits. A rewrite has to be right only on such inputs.
    pub fn keeps(&self, arena: &Arena, root: Id, assumptions: Assumptions) -> bool {
        let assumptions = assumptions.implied();
        for (id, lane) in self.evaluated_lanes(arena, root) {
            let hazard = self.hazard(arena, id, lane);
            if breaks_promise(self.value(id)[lane], hazard, assumptions) {
                return false;
            }
            if let Some(operand) = operand_read_as_bits(arena, id)
                && self.value(operand)[lane].any_float(f64::is_nan)
            {
                return false;
            }
        }
        true
    }

    /// The hazards under `root`, leaving out what C would not evaluate.
    pub fn hazards(&self, arena: &Arena, root: Id) -> Vec<(Id, Hazard)> {
        let mut found = Vec::new();
        for (id, lane) in self.evaluated_lanes(arena, root) {
            if let Some(hazard) = self.hazard(arena, id, lane) {
                found.push((id, hazard));
            }
        }
        found.dedup();
        found
    }

    fn hazard(&self, arena: &Arena, id: Id, lane: usize) -> Option<Hazard> {
        lane_hazard(arena, id, &self.operands(arena, id), lane)
    }

    /// Each node and lane under `root` that C would evaluate, operands first.
    fn evaluated_lanes(&self, arena: &Arena, root: Id) -> Vec<(Id, usize)> {
        let mut masks = FxHashMap::from_iter([(root, ALL_LANES)]);
        let mut evaluated = Vec::new();
        for id in arena.walk(root).into_iter().rev() {
            let count = self.value(id).len();
            let mask = masks[&id] & !(ALL_LANES << count);
            for lane in (0..count).rev() {
                if mask >> lane & 1 == 1 {
                    evaluated.push((id, lane));
                }
            }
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
        if mask == 0 {
            return 0;
        }
        if let Some(wanted) = node.op.guard_of(position) {
            return mask & self.lanes_where(args[0], wanted);
        }
        match node.op {
            Op::Vec => {
                let earlier_parts = args[..position].iter();
                let first_lane: usize = earlier_parts.map(|&part| self.value(part).len()).sum();
                mask >> first_lane
            }
            Op::Swizzle => swizzled_lanes(Swizzle(node.detail), node.ty.lanes, mask),
            op if op.is_lanewise() => mask,
            _ => ALL_LANES,
        }
    }

    /// The lanes in which `condition` has the value `wanted`.
    fn lanes_where(&self, condition: Id, wanted: bool) -> LaneMask {
        let mut mask = 0;
        for (lane, value) in self.value(condition).iter().enumerate() {
            if value.is_true() == wanted {
                mask |= 1 << lane;
            }
        }
        mask
    }
}

/// The lanes of a swizzle's operand that are evaluated for the lanes `mask` of its `count`.
fn swizzled_lanes(swizzle: Swizzle, count: u8, mask: LaneMask) -> LaneMask {
    let mut read: LaneMask = 0;
    let mut needed = 0;
    for (lane, source) in swizzle.lanes(count).enumerate() {
        read |= 1 << source;
        if mask >> lane & 1 == 1 {
            needed |= 1 << source;
        }
    }
    // A lane that the swizzle drops is computed all the same.
    needed | !read
}
