//! Tells that two cases are equal by their wires, without simplifying them.
//!
//! `((a >> 3) & (b << 2)) != 0` and `((a >> 5) & b) != 0` are spelt differently, but both ask whether some bit of `b` is
//! set together with the bit five places higher in `a`.

use crate::analysis::wiring::{BitTest, Wire, Wiring, ZERO};
use crate::ir::{Arena, Id, Op};

/// A normal form for expressions that have one shape, and differ in their shift counts.
#[derive(PartialEq, Eq)]
pub enum Wires {
    Moved(Box<Wiring>),
    Tested(BitTest),
    /// For `(left & right) == 0` or `!= 0`: the bits of the two sources that meet.
    Meeting {
        sources: [Option<Id>; 2],
        pairs: Vec<[Wire; 2]>,
    },
}

impl Wires {
    pub fn of(arena: &Arena, id: Id) -> Option<Wires> {
        // How many operations a form took does not bear on its value.
        if !arena.op(id).is_comparison() {
            let wiring = Wiring {
                operations: 0,
                ..Wiring::of(arena, id)
            };
            return Some(Wires::Moved(Box::new(wiring)));
        }
        Wires::of_meeting(arena, id).or_else(|| {
            let test = BitTest::of(arena, id)?;
            Some(Wires::Tested(BitTest {
                operations: 0,
                ..test
            }))
        })
    }

    fn of_meeting(arena: &Arena, id: Id) -> Option<Wires> {
        let [masked, zero] = arena.as_op(id, arena.op(id))?;
        let operands: [Id; 2] = arena.as_op(arena.under_sign_casts(masked), Op::And)?;
        if arena.int_value(zero) != Some(0) || !matches!(arena.op(id), Op::Eq | Op::Ne) {
            return None;
        }
        let [left, right] = operands.map(|operand| Wiring::of(arena, operand));
        let mut pairs = Vec::new();
        for (&a, &b) in left.bits().iter().zip(right.bits()) {
            if a != ZERO && b != ZERO {
                pairs.push([a, b]);
            }
        }
        pairs.sort_unstable();
        pairs.dedup();
        let sources = [left.source, right.source];
        Some(Wires::Meeting { sources, pairs })
    }
}
