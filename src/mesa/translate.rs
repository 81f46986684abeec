//! Turns a rule into claims for the prover, and into patterns for the optimizer.

use super::building::{Builder, Reading, join};
use super::inference::{Inference, infer};
use super::options::Formula;
use super::transform::{Base, Form, Literal, Transform};
use crate::diagnostic::{Diagnostic, Result, excerpt};
use crate::eval::Hazard;
use crate::ir::{Assumption, Assumptions, Id, Op, Scalar};
use crate::rule::{self, Dialect, Rule, RuleInfo, TypedClaim};
use crate::syntax::print;
use rustc_hash::FxHashSet;

const PLAIN: Reading = Reading { is_signed: true, passes_floats: false, has_either_zero: false };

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
}

impl Transform {
    fn options(&self) -> Option<Formula> {
        self.condition.as_deref().and_then(Formula::read)
    }

    /// Whether it fires only for a driver that asks for it.
    pub fn is_lowering(&self) -> bool {
        self.condition.is_some() && self.options().is_none_or(|formula| !formula.holds_by_default())
    }

    /// What its marks allow.
    pub fn assumptions(&self) -> Assumptions {
        let mut allowed = Assumptions::NONE;
        for node in self.searched() {
            let marks = MARKS.into_iter().filter(|(mark, _)| node.has(mark)).map(|(_, assumption)| assumption);
            let inexact = (node.is_inexact() || node.has("contract")).then_some(Assumption::RealMath);
            let no_wrap = node.has("no_signed_wrap").then_some(Assumption::NoOverflow);
            marks.chain(inexact).chain(no_wrap).for_each(|assumption| allowed |= assumption);
        }
        if self.nodes[self.search].has("is_only_used_as_float_nsz") {
            allowed |= Assumption::NoSignedZero;
        }
        // Before there were marks, a rule asked about the shader's float mode.
        for (name, _) in self.options().iter().flat_map(Formula::demands).filter(|(_, is_on)| !is_on) {
            let kept = [("zero", Assumption::NoSignedZero), ("nan", Assumption::NoNan), ("inf", Assumption::NoInf)];
            let is_named =
                |(word, _): &(&str, _)| name.starts_with("float_control_") && name.split('_').any(|own| own == *word);
            kept.into_iter().filter(is_named).for_each(|(_, assumption)| allowed |= assumption);
        }
        allowed
    }

    fn inferred(&self, dialect: &Dialect) -> Result<Inference> {
        let fault = |message: String| Diagnostic::new(self.nodes[self.search].span, message);
        if let Some(when) = &self.when {
            return Err(fault(format!("pleat cannot read the C of `when('{}')`", excerpt(when))));
        }
        if let Some(opcode) = &dialect.changed_opcode {
            return Err(fault(format!("`{opcode}` has other sizes in this version of NIR than pleat knows")));
        }
        infer(self, dialect)
    }

    /// What there is to prove: a claim for each legal choice of sizes.
    pub fn cases(&self, dialect: &Dialect) -> Result<Vec<Case>> {
        let Inference { facts, sizings } = self.inferred(dialect)?;
        let (root, assuming) = (&self.nodes[self.search], self.assumptions().implied());
        let is_mode = |name: &str| name.starts_with("denorm_flush_to_zero") || name.starts_with("rounding_mode_rtz");
        if let Some((mode, _)) =
            self.options().iter().flat_map(Formula::demands).find(|&(name, is_on)| is_on && is_mode(name))
        {
            return Err(Diagnostic::new(root.span, format!("pleat has no model of the float mode `{mode}`")));
        }
        let matches_either_zero = !dialect.tells_zeros_apart
            && !assuming.has(Assumption::NoSignedZero)
            && self.searched().iter().any(|node| node.form == Form::Literal(Literal::Float(0.0)));
        let readings = [PLAIN, Reading { has_either_zero: true, ..PLAIN }];
        let (mut cases, mut seen) = (Vec::new(), FxHashSet::default());
        for &reading in &readings[..1 + usize::from(matches_either_zero)] {
            for sizes in &sizings {
                let mut builder = Builder::run(self, &facts, sizes, reading)?;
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
        let (mut left, mut right) = builder.sides();
        let used = [("only_lower_8_bits_used", Scalar::U8), ("only_lower_16_bits_used", Scalar::U16)];
        if let Some(&(_, low)) =
            used.iter().find(|(name, low)| root.has(name) && builder.arena.scalar(left).bits() > low.bits())
        {
            let sides = [self.search, self.replacement()].map(|side| builder.read_as(side, Base::Uint));
            (left, right) = sides.map(|side| builder.arena.cast(side, low)).into();
        }
        if assuming.has(Assumption::NoOverflow) {
            let is_marked = |id: Id| {
                self.searched().iter().zip(&builder.values).any(|(node, &own)| own == id && node.has("no_signed_wrap"))
            };
            let arena = &builder.arena;
            let may_wrap = |&id: &Id| arena.op(id) != Op::Div && Hazard::can_overflow(arena.op(id), arena.scalar(id));
            if !arena.walk(left).into_iter().filter(may_wrap).all(is_marked) {
                return Err(Diagnostic::new(
                    root.span,
                    "pleat has no model of `no_signed_wrap` beside arithmetic that may wrap",
                ));
            }
        }
        let mut conditions = builder.conditions(true)?;
        conditions.append(&mut builder.zeros);
        let undefined = [builder.undefined(self.search)?, builder.undefined(self.replacement())?];
        let lossless = builder.lossless(|opcode| assuming.has(Assumption::RealMath) || opcode.name.ends_with("mp"))?;
        let condition = join(&mut builder.arena, Op::LogicAnd, conditions);
        Ok(Case { claim: TypedClaim { arena: builder.arena, left, right, condition }, undefined, lossless })
    }

    /// The rule for the optimizer. Its description is the rule as algebra.
    pub fn compile(&self, dialect: &Dialect, mut info: RuleInfo<'static>) -> Result<Rule> {
        let Inference { facts, sizings } = self.inferred(dialect)?;
        let options = self.options();
        let passes_on = facts.iter().any(|own| own.held_as.is_none());
        let readings = [PLAIN, Reading { is_signed: false, ..PLAIN }, Reading { passes_floats: true, ..PLAIN }];
        let (mut typings, mut seen) = (Vec::new(), FxHashSet::default());
        for sizes in &sizings {
            for &reading in &readings[..2 + usize::from(passes_on)] {
                let mut builder = Builder::run(self, &facts, sizes, reading)?;
                if builder.is_illegal(self.search)? || builder.is_illegal(self.replacement())? {
                    break;
                }
                let ((left, right), mut conditions) = (builder.sides(), builder.conditions(false)?);
                conditions.extend(options.as_ref().map(|formula| builder.options(formula)));
                let condition = join(&mut builder.arena, Op::LogicAnd, conditions);
                let claim = TypedClaim { arena: builder.arena, left, right, condition };
                typings.extend(seen.insert(fingerprint(&claim)).then_some(claim));
            }
        }
        (info.assuming, info.text) = (self.assumptions(), self.to_string().into());
        info.options = options.iter().flat_map(Formula::names).map(|name| (name.to_owned(), false)).collect();
        info.description = typings.first().map(|claim| algebra(claim, info.assuming)).unwrap_or_default().into();
        let relaxed = facts[..=self.search].iter().filter_map(|own| own.opcode).find(|opcode| opcode.is("relaxed"));
        let obstacle = match (relaxed, &self.condition) {
            (Some(opcode), _) => {
                Some(format!("pleat's expressions have no `{}`, only the plain operation", opcode.name))
            }
            (_, Some(text)) if options.is_none() => {
                Some(format!("pleat cannot read the condition `{}`", excerpt(text)))
            }
            _ if typings.is_empty() => Some("no bit size fits its search".to_owned()),
            _ => None,
        };
        if obstacle.is_some() {
            typings.clear();
        }
        let mut rule = rule::from_nir(typings, info);
        let idle =
            || rule.instances.is_empty().then(|| "once its opcodes are written out, it changes nothing".to_owned());
        rule.info.obstacle = obstacle.or_else(idle);
        rule.info.dialect = Some(dialect.clone());
        Ok(rule)
    }
}

/// Equal only for claims that are alike.
fn fingerprint(claim: &TypedClaim) -> Vec<impl Eq + std::hash::Hash + use<>> {
    let (arena, roots) = (&claim.arena, [claim.left, claim.right, claim.condition.unwrap_or(claim.left)]);
    arena.walk_until(&roots, |_| false).into_iter().chain(roots).map(|id| arena[id]).collect()
}

/// A claim in the pleat language.
fn algebra(claim: &TypedClaim, assuming: Assumptions) -> String {
    let mut text = format!("{} => {}", print(&claim.arena, claim.left), print(&claim.arena, claim.right));
    text.extend(claim.condition.map(|condition| format!(" if {}", print(&claim.arena, condition))));
    text.extend((!assuming.is_empty()).then(|| format!(" assuming {assuming}")));
    text
}
