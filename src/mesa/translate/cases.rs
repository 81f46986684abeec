//! Turns a rule into what there is to prove: one claim for each legal choice of sizes and lanes.
//!
//! `(('iand', a, '#b(is_odd)'), a)` has a case for each size of integer, and each claims `a & b => a if b & 1 == 1`.
//! The rule is right if all of its cases are.

use super::builder::{Builder, MissingLanes, Reading};
use super::conditions::Purpose;
use super::logic::conjunction;
use super::{fingerprint, infer_if_modelled};
use crate::diagnostic::{Diagnostic, Result};
use crate::ir::{Assumption, Assumptions, Id, Scalar};
use crate::mesa::nir::{Base, Flag, Opcode, Trait};
use crate::mesa::notation::{FloatMode, Literal, NodeIndex, Transform};
use crate::rule::{Dialect, TypedClaim};
use rustc_hash::FxHashSet;

/// A rule at one choice of sizes and lanes. The conditions besides the claim are nodes of its arena.
#[derive(Clone, Debug)]
pub struct Case {
    pub claim: TypedClaim,
    /// When the search rests on a result that NIR leaves undefined, if it ever does.
    pub search_undefined: Option<Id>,
    pub replacement_undefined: Option<Id>,
    /// That the conversions which the rule may take back lose nothing, if it has such.
    pub lossless: Option<Id>,
    /// The lanes of the instruction at the root.
    pub lanes: u8,
    /// Whether a zero in the search stands for both `0.0` and `-0.0`.
    pub has_either_zero: bool,
    pub missing_lanes: Option<MissingLanes>,
}

impl Transform {
    /// The rule's cases, which are to be proved under its [`Transform::tolerance`].
    pub fn cases(&self, dialect: &Dialect) -> Result<Vec<Case>> {
        let inference = infer_if_modelled(self, dialect)?;
        self.check_float_mode()?;
        let assuming = self.tolerance().implied();

        let mut cases = Vec::new();
        let mut seen = FxHashSet::default();
        for reading in self.readings_to_prove(dialect, assuming) {
            for facts in &inference.by_lanes {
                for sizes in &inference.sizings {
                    let mut builder = Builder::run(self, facts, sizes, reading)?;
                    if builder.is_always_undefined(self.search)? {
                        continue;
                    }
                    let case = builder.into_case(assuming)?;
                    if seen.insert(fingerprint(&case.claim)) {
                        cases.push(case);
                    }
                }
            }
        }
        Ok(cases)
    }

    /// Refuses a rule that is for floats which compute in another way than pleat's.
    fn check_float_mode(&self) -> Result<()> {
        let Some(formula) = self.options() else {
            return Ok(());
        };
        for option in formula.demands() {
            let mode = FloatMode::read(option.name);
            let is_unmodelled = matches!(
                mode,
                Some(FloatMode::FlushesDenormals | FloatMode::RoundsTowardZero)
            );
            if option.is_on && is_unmodelled {
                let message = format!("pleat has no model of the float mode `{}`", option.name);
                return Err(Diagnostic::new(self.search_root().span, message));
            }
        }
        Ok(())
    }

    /// The rule as it is written, and then, where NIR lets a `0.0` of its search match `-0.0`, with either zero.
    fn readings_to_prove(&self, dialect: &Dialect, assuming: Assumptions) -> Vec<Reading> {
        let as_written = Reading {
            has_hidden_lanes: true,
            ..Reading::PLAIN
        };
        let mut readings = vec![as_written];

        let mut literals = self.search_nodes().iter().filter_map(|node| node.literal());
        let has_zero = literals.any(Literal::is_float_zero);
        if has_zero && !dialect.tells_zeros_apart && !assuming.has(Assumption::NoSignedZero) {
            readings.push(Reading {
                has_either_zero: true,
                ..as_written
            });
        }
        readings
    }
}

impl Builder<'_> {
    fn into_case(mut self, assuming: Assumptions) -> Result<Case> {
        let search = self.transform.search;
        let replacement = self.transform.replacement();
        let base = self.common_base();
        let left = self.compared_bits(search, base);
        let right = self.compared_bits(replacement, base);

        let mut conditions = self.conditions(Purpose::Proving)?;
        conditions.extend(&self.zero_conditions);
        conditions.extend(self.promises_are_kept()?);

        let search_undefined = self.undefined_when(search)?;
        let replacement_undefined = self.undefined_when(replacement)?;
        let may_be_taken_back = |conversion: &Opcode| {
            assuming.has(Assumption::RealMath) || conversion.is(Trait::MediumPrecision)
        };
        let lossless = self.conversions_are_lossless(may_be_taken_back)?;

        let condition = conjunction(&mut self.arena, conditions);
        let alternatives = if assuming.has(Assumption::NoSignedZero) {
            Vec::new()
        } else {
            self.alternatives(base, right)?
        };
        Ok(Case {
            claim: TypedClaim {
                arena: self.arena,
                left,
                right,
                condition,
                alternatives,
            },
            search_undefined,
            replacement_undefined,
            lossless,
            lanes: self.facts[search].lanes,
            has_either_zero: !self.zero_conditions.is_empty(),
            missing_lanes: self.missing_lanes,
        })
    }

    /// The part of a side that has to be right: all of it as `base`, or only the low bits that its users read.
    pub fn compared_bits(&mut self, side: NodeIndex, base: Base) -> Id {
        let whole = self.read_as(side, base);
        let size = self.arena.scalar(whole).bits();
        let root = self.transform.search_root();

        let used = if root.has(Flag::OnlyLower8BitsUsed) && size > 8 {
            Scalar::U8
        } else if root.has(Flag::OnlyLower16BitsUsed) && size > 16 {
            Scalar::U16
        } else {
            return whole;
        };
        let bits = self.read_as(side, Base::Uint);
        self.arena.cast(bits, used)
    }
}
