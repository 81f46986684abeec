//! Turns a rule into claims for the prover, and into patterns for the optimizer.

use super::building::{Builder, Reading, join};
use super::inference::{Inference, infer};
use super::options::Formula;
use super::transform::{At, Base, Form, Literal, Transform};
use crate::diagnostic::{Diagnostic, Result, excerpt};
use crate::ir::{Assumption, Assumptions, Id, Op, Scalar};
use crate::rule::{self, Dialect, Rule, RuleInfo, TypedClaim};
use crate::syntax::print;
use rustc_hash::FxHashSet;

const PLAIN: Reading = Reading {
    is_signed: true,
    passes_floats: false,
    has_either_zero: false,
    has_hidden_lanes: false,
};

/// Each mark, and the assumption that it stands for.
pub const MARKS: [(&str, Assumption); 4] = [
    ("nsz", Assumption::NoSignedZero),
    ("nnan", Assumption::NoNan),
    ("ninf", Assumption::NoInf),
    ("~", Assumption::RealMath),
];

/// A rule at one choice of sizes.
#[derive(Clone, Debug)]
pub struct Case {
    pub claim: TypedClaim,
    /// When the search, and when the replacement, rests on a result that NIR leaves undefined.
    pub undefined: [Option<Id>; 2],
    /// That the conversions which the rule may take back lose nothing.
    pub lossless: Option<Id>,
    /// Those of the instruction at the root.
    pub lanes: u8,
    /// Whether a zero in the search stands for both of them.
    pub has_either_zero: bool,
    /// A part of the replacement that is read wider than it is, and the variable that stands for the lanes it lacks.
    pub widened: Option<(At, String)>,
}

impl Transform {
    pub(super) fn options(&self) -> Option<Formula> {
        self.condition.as_deref().and_then(Formula::read)
    }

    /// Whether it fires only for a driver that asks for it.
    pub fn is_lowering(&self) -> bool {
        self.condition.is_some()
            && self
                .options()
                .is_none_or(|formula| !formula.holds_by_default())
    }

    /// What a user has to assume before it may fire: all that its marks stand for.
    pub fn assumptions(&self) -> Assumptions {
        let mut needed = self.tolerance();
        for node in self.searched() {
            let marks = MARKS
                .into_iter()
                .filter(|(mark, _)| node.has(mark))
                .map(|(_, assumption)| assumption);
            let no_wrap = node.has("no_signed_wrap").then_some(Assumption::NoOverflow);
            marks
                .chain(no_wrap)
                .for_each(|assumption| needed |= assumption);
        }
        if self.nodes[self.search].has("is_only_used_as_float_nsz") {
            needed |= Assumption::NoSignedZero;
        }
        needed
    }

    /// What it may assume of every value. A mark on one instruction is part of its claims instead.
    pub fn tolerance(&self) -> Assumptions {
        let is_inexact = self
            .searched()
            .iter()
            .any(|node| node.is_inexact() || node.has("contract"));
        let mut allowed = if is_inexact {
            Assumption::RealMath.into()
        } else {
            Assumptions::NONE
        };
        // Before there were marks, a rule asked about the shader's float mode.
        for (name, _) in self
            .options()
            .iter()
            .flat_map(Formula::demands)
            .filter(|(_, is_on)| !is_on)
        {
            let kept = [
                ("zero", Assumption::NoSignedZero),
                ("nan", Assumption::NoNan),
                ("inf", Assumption::NoInf),
            ];
            let is_named = |(word, _): &(&str, _)| {
                name.starts_with("float_control_") && name.split('_').any(|own| own == *word)
            };
            kept.into_iter()
                .filter(is_named)
                .for_each(|(_, assumption)| allowed |= assumption);
        }
        allowed
    }

    fn inferred(&self, dialect: &Dialect) -> Result<Inference> {
        let fault = |message: String| Diagnostic::new(self.nodes[self.search].span, message);
        if let Some(when) = &self.when {
            return Err(fault(format!(
                "pleat cannot read the C of `when('{}')`",
                excerpt(when)
            )));
        }
        if let Some(opcode) = &dialect.changed_opcode {
            return Err(fault(format!(
                "`{opcode}` has other sizes in this version of NIR than pleat knows"
            )));
        }
        infer(self, dialect)
    }

    /// What there is to prove, under its tolerance: a claim for each legal choice of sizes and lanes.
    pub fn cases(&self, dialect: &Dialect) -> Result<Vec<Case>> {
        let Inference {
            by_lanes, sizings, ..
        } = self.inferred(dialect)?;
        let (root, assuming) = (&self.nodes[self.search], self.tolerance().implied());
        let is_mode = |name: &str| {
            name.starts_with("denorm_flush_to_zero") || name.starts_with("rounding_mode_rtz")
        };
        if let Some((mode, _)) = self
            .options()
            .iter()
            .flat_map(Formula::demands)
            .find(|&(name, is_on)| is_on && is_mode(name))
        {
            return Err(Diagnostic::new(
                root.span,
                format!("pleat has no model of the float mode `{mode}`"),
            ));
        }
        let matches_either_zero = !dialect.tells_zeros_apart
            && !assuming.has(Assumption::NoSignedZero)
            && self
                .searched()
                .iter()
                .any(|node| node.form == Form::Literal(Literal::Float(0.0)));
        let (mut cases, mut seen) = (Vec::new(), FxHashSet::default());
        for has_either_zero in [false, true]
            .into_iter()
            .take(1 + usize::from(matches_either_zero))
        {
            let reading = Reading {
                has_either_zero,
                has_hidden_lanes: true,
                ..PLAIN
            };
            for (facts, sizes) in by_lanes
                .iter()
                .flat_map(|facts| sizings.iter().map(move |sizes| (facts, sizes)))
            {
                let mut builder = Builder::run(self, facts, sizes, reading)?;
                if !builder.is_illegal(self.search)? {
                    let case = self.case(builder, assuming)?;
                    cases.extend(seen.insert(fingerprint(&case.claim)).then_some(case));
                }
            }
        }
        Ok(cases)
    }

    fn case(&self, mut builder: Builder, assuming: Assumptions) -> Result<Case> {
        let root = &self.nodes[self.search];
        let base = builder.common_base();
        let compared = |builder: &mut Builder, side: At| {
            let whole = builder.read_as(side, base);
            let used = [
                ("only_lower_8_bits_used", Scalar::U8),
                ("only_lower_16_bits_used", Scalar::U16),
            ];
            let has_more = |low: Scalar| builder.arena.scalar(whole).bits() > low.bits();
            let Some((_, low)) = used
                .into_iter()
                .find(|&(name, low)| root.has(name) && has_more(low))
            else {
                return whole;
            };
            let bits = builder.read_as(side, Base::Uint);
            builder.arena.cast(bits, low)
        };
        let left = compared(&mut builder, self.search);
        let right = compared(&mut builder, self.replacement());
        let has_either_zero = !builder.zeros.is_empty();
        let mut conditions = builder.conditions(true)?;
        conditions.append(&mut builder.zeros);
        conditions.extend(builder.marks_are_kept()?);
        let undefined = [
            builder.undefined(self.search)?,
            builder.undefined(self.replacement())?,
        ];
        let lossless = builder
            .lossless(|opcode| assuming.has(Assumption::RealMath) || opcode.name.ends_with("mp"))?;
        let condition = join(&mut builder.arena, Op::LogicAnd, conditions);
        let alternatives = if assuming.has(Assumption::NoSignedZero) {
            Vec::new()
        } else {
            builder.with_other_zeros(right, |builder| compared(builder, self.search))?
        };
        let lanes = builder.facts[self.search].lanes;
        let claim = TypedClaim {
            arena: builder.arena,
            left,
            right,
            condition,
            alternatives,
        };
        Ok(Case {
            claim,
            undefined,
            lossless,
            lanes,
            has_either_zero,
            widened: builder.widened,
        })
    }

    /// The rule for the optimizer. Its description is the rule as algebra.
    pub fn compile(&self, dialect: &Dialect, mut info: RuleInfo<'static>) -> Result<Rule> {
        let Inference {
            facts,
            mut by_lanes,
            sizings,
        } = self.inferred(dialect)?;
        // A rule on scalars applies lane by lane anyway.
        if by_lanes
            .first()
            .is_some_and(|facts| facts[self.search].lanes == 1)
        {
            by_lanes.truncate(1);
        }
        let options = self.options();
        let passes_on = facts.iter().any(|own| own.held_as.is_none());
        let readings = [
            PLAIN,
            Reading {
                is_signed: false,
                ..PLAIN
            },
            Reading {
                passes_floats: true,
                ..PLAIN
            },
        ];
        let (mut typings, mut seen) = (Vec::new(), FxHashSet::default());
        for (facts, sizes) in by_lanes
            .iter()
            .flat_map(|facts| sizings.iter().map(move |sizes| (facts, sizes)))
        {
            for &reading in &readings[..2 + usize::from(passes_on)] {
                let mut builder = Builder::run(self, facts, sizes, reading)?;
                if builder.is_illegal(self.search)? || builder.is_illegal(self.replacement())? {
                    break;
                }
                let ((left, right), mut conditions) = (builder.sides(), builder.conditions(false)?);
                conditions.extend(options.as_ref().map(|formula| builder.options(formula)));
                let condition = join(&mut builder.arena, Op::LogicAnd, conditions);
                let claim = TypedClaim::new(builder.arena, left, right, condition);
                typings.extend(seen.insert(fingerprint(&claim)).then_some(claim));
            }
        }
        (info.assuming, info.text) = (self.assumptions(), self.to_string().into());
        info.options = options
            .iter()
            .flat_map(Formula::names)
            .map(|name| (name.to_owned(), false))
            .collect();
        info.description = typings
            .first()
            .map(|claim| algebra(claim, info.assuming))
            .unwrap_or_default()
            .into();
        let relaxed = facts[..=self.search]
            .iter()
            .filter_map(|own| own.opcode)
            .find(|opcode| opcode.is("relaxed"));
        let obstacle = match (relaxed, &self.condition) {
            (Some(opcode), _) => Some(format!(
                "pleat's expressions have no `{}`, only the plain operation",
                opcode.name
            )),
            (_, Some(text)) if options.is_none() => Some(format!(
                "pleat cannot read the condition `{}`",
                excerpt(text)
            )),
            _ if typings.is_empty() => Some("no bit size fits its search".to_owned()),
            _ => None,
        };
        if obstacle.is_some() {
            typings.clear();
        }
        let mut rule = rule::from_nir(typings, info);
        let idle = || {
            rule.instances
                .is_empty()
                .then(|| "once its opcodes are written out, it changes nothing".to_owned())
        };
        rule.info.obstacle = obstacle.or_else(idle);
        rule.info.dialect = Some(dialect.clone());
        Ok(rule)
    }
}

/// Equal only for claims that are alike.
fn fingerprint(claim: &TypedClaim) -> Vec<impl Eq + std::hash::Hash + use<>> {
    claim
        .nodes_with_alternatives()
        .into_iter()
        .chain(claim.roots())
        .map(|id| claim.arena[id])
        .collect()
}

/// A claim in the pleat language.
fn algebra(claim: &TypedClaim, assuming: Assumptions) -> String {
    let mut text = format!(
        "{} => {}",
        print(&claim.arena, claim.left),
        print(&claim.arena, claim.right)
    );
    text.extend(
        claim
            .condition
            .map(|condition| format!(" if {}", print(&claim.arena, condition))),
    );
    text.extend((!assuming.is_empty()).then(|| format!(" assuming {assuming}")));
    text
}
