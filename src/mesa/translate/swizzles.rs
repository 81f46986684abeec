//! Picks the lanes of a value that its user reads.
//!
//! In NIR each source has a swizzle, which says for each lane of the user which lane of the value it gets. A rule may
//! write one, as in `'v.yx'`. Otherwise lane 0 gets lane 0, lane 1 gets lane 1, and so on, whether or not the value
//! has that many.

use super::builder::{Builder, MissingLanes};
use crate::ir::{Id, Ids, Op, Swizzle, Type};
use crate::mesa::notation::NodeIndex;

/// pleat's swizzle gives up to this many lanes, from among the first so many.
const SWIZZLE_LANES: u8 = 4;

impl Builder<'_> {
    /// The lanes of `whole`, the value of the node at `at`, that its user reads.
    pub fn lanes_read(&mut self, at: NodeIndex, whole: Id) -> Id {
        let ty = self.arena.ty(whole);
        let count = self.facts[at].lanes;
        let lanes: Vec<u8> = (0..count)
            .map(|lane| self.source_lane(at, ty, lane))
            .collect();

        let is_identity = lanes.iter().copied().eq(0..ty.lanes);
        if is_identity {
            return whole;
        }

        let read = Type::new(ty.scalar, count);
        let reachable = ty.lanes.min(SWIZZLE_LANES);
        if ty.is_vector() && count <= SWIZZLE_LANES && lanes.iter().all(|&lane| lane < reachable) {
            return self
                .arena
                .detailed(Op::Swizzle, read, Swizzle::new(lanes).0, &[whole]);
        }

        let mut parts = Ids::new();
        for lane in lanes {
            parts.push(self.one_lane(at, whole, lane));
        }
        if read.is_vector() {
            self.arena.node(Op::Vec, read, &parts)
        } else {
            parts[0]
        }
    }

    /// Which lane of the node at `at`, whose type is `ty`, its user gets as `lane`.
    fn source_lane(&self, at: NodeIndex, ty: Type, lane: u8) -> u8 {
        let opcode = self.facts[at].opcode;
        // `fdot3_replicated` gives one number, and gives it in every lane.
        let is_replicated =
            opcode.is_some_and(|opcode| opcode.result.lanes.is_none()) && !ty.is_vector();
        if is_replicated {
            return 0;
        }

        let swizzle = &self.transform.nodes[at].swizzle;
        let source = match swizzle[..] {
            [] => lane,
            [only] if opcode.is_some() => only,
            _ => swizzle.get(usize::from(lane)).copied().unwrap_or(0),
        };
        if source < ty.lanes || self.reading.has_hidden_lanes {
            source
        } else {
            0
        }
    }

    fn one_lane(&mut self, at: NodeIndex, whole: Id, lane: u8) -> Id {
        let ty = self.arena.ty(whole);
        if lane >= ty.lanes {
            self.missing_lane(at, ty.lane())
        } else if ty.is_vector() {
            self.arena
                .detailed(Op::Swizzle, ty.lane(), Swizzle::new([lane]).0, &[whole])
        } else {
            whole
        }
    }

    /// A variable for a lane that the node lacks. Past the lanes that a variable matched, NIR reads lane 0 of the
    /// vector that they came from, which may hold anything. Past those of an instruction there is nothing to read.
    fn missing_lane(&mut self, at: NodeIndex, ty: Type) -> Id {
        let filler = match self.transform.nodes[at].variable_name() {
            Some(name) => format!("{name}_lane0"),
            None => "no_lane".to_owned(),
        };
        let variable = self.arena.variable(&filler, ty);
        if !self.transform.is_in_search(at) && self.missing_lanes.is_none() {
            self.missing_lanes = Some(MissingLanes { at, filler });
        }
        variable
    }
}
