//! What a rule's marks and its condition say of the rule as a whole, in terms of pleat's assumptions.

use crate::ir::{Assumption, Assumptions};
use crate::mesa::nir::{Flag, Mark};
use crate::mesa::notation::{FloatMode, Transform};

impl Transform {
    /// Whether it fires only for a driver that asks for it. Such a rule, a lowering, replaces an opcode that the
    /// hardware lacks: `(('fsub', a, b), ('fadd', a, ('fneg', b)), 'options->lower_fsub')`.
    pub fn is_lowering(&self) -> bool {
        if self.condition.is_none() {
            return false;
        }
        let is_on_by_default = self
            .options()
            .is_some_and(|formula| formula.holds_with(|_| false));
        !is_on_by_default
    }

    /// What a proof of the rule may assume of every value. A mark such as `nnan` is not among these, since it speaks
    /// of one instruction only. It becomes a condition of the rule's claims.
    pub fn tolerance(&self) -> Assumptions {
        let mut tolerance = Assumptions::NONE;
        for node in self.search_nodes() {
            if node.is_inexact() || node.has(Flag::Contract) {
                tolerance |= Assumption::RealMath;
            }
        }

        // Where a version of NIR has no such marks, a rule asks that the shader does not preserve special values.
        if let Some(formula) = self.options() {
            for option in formula.demands() {
                if let Some(FloatMode::Preserves(assumptions)) = FloatMode::read(option.name)
                    && !option.is_on
                {
                    tolerance |= assumptions;
                }
            }
        }
        tolerance
    }

    /// What a user has to assume before the rule may fire. pleat's expressions have no marks on single operations, so
    /// each mark asks for its assumption of all of them.
    pub fn assumptions(&self) -> Assumptions {
        let mut needed = self.tolerance();
        for node in self.search_nodes() {
            for mark in Mark::ALL {
                if node.has_mark(mark) {
                    needed |= mark.assumption();
                }
            }
            if node.has(Flag::NoSignedWrap) {
                needed |= Assumption::NoOverflow;
            }
        }
        if self.search_root().has(Flag::OnlyUsedAsFloatNsz) {
            needed |= Assumption::NoSignedZero;
        }
        needed
    }
}
