//! Matches one rule at one node. When it does not fire, the same run says what stopped it.
//!
//! Casts between the signed and the unsigned type of one width keep the bits, so the matcher looks through
//! them, and checks the sign only at operations whose result depends on it.

mod nir;

use super::index::Candidate;
use super::rules::RuleSet;
use super::workspace::{Proposal, Site, Workspace};
use crate::eval::{self, Hazard};
use crate::ir::{Arena, Assumption, Assumptions, Id, Notation, Op, Scalar, Signature, Value};
use crate::rule::{Instance, Part, PatternNode, Payload, View, with_sign};
use smallvec::{SmallVec, smallvec};

/// The comparisons that one match may make. Each commutative node doubles the orders to try.
const WORK_LIMIT: u32 = 20_000;

pub type Bound = SmallVec<[Option<Id>; 16]>;

/// What stopped a match, from the furthest miss to the nearest.
#[derive(Clone, Debug)]
pub enum Miss {
    /// `found` is not what `part` asks for, after this many operations had matched.
    Shape {
        matched: u32,
        part: Part,
        found: Id,
        earlier: Option<Id>,
    },
    /// The condition `part` is false, or not known to be true.
    Condition {
        part: Part,
        is_false: bool,
        bound: Bound,
    },
    /// The result would have more operations, or be the same.
    NoGain {
        after: Id,
    },
    /// `uncovered` is the operation that the promise does not cover, where it was made.
    Assumption {
        assumption: Assumption,
        uncovered: Option<Id>,
    },
    Option {
        part: Part,
    },
}

impl Miss {
    pub fn nearness(&self) -> (u32, u32) {
        match self {
            Miss::Shape { matched, .. } => (0, *matched),
            Miss::Condition { part, .. } => (2, (*part).into()),
            Miss::NoGain { .. } => (3, 0),
            Miss::Assumption { .. } => (4, 0),
            Miss::Option { .. } => (5, 0),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Fire,
    /// Also keep the nearest miss.
    Explain,
    /// Compare operations and constants only, whatever their types.
    ShapeOnly,
}

pub struct Matcher<'a> {
    work: &'a mut Workspace,
    rules: &'a RuleSet,
    candidate: &'a Candidate,
    instance: &'a Instance,
    site: Site,
    mode: Mode,
    lanes: u8,
    bound: Bound,
    /// The pairs that are left to match.
    goals: SmallVec<[(Part, Id); 16]>,
    work_left: u32,
    /// Whether the pattern matched, whatever became of the conditions.
    pub has_shape: bool,
    pub miss: Option<Miss>,
}

/// What the matcher has met on its way to a goal.
#[derive(Clone, Copy, Default)]
struct Progress {
    matched: u32,
    crossed_cast: bool,
    changed_sign: bool,
}

impl<'a> Matcher<'a> {
    pub fn new(
        work: &'a mut Workspace,
        rules: &'a RuleSet,
        candidate: &'a Candidate,
        site: Site,
        mode: Mode,
    ) -> Matcher<'a> {
        let instance = &*candidate.instance;
        let (lanes, bound) = (
            work.arena.ty(site.node).lanes,
            smallvec![None; instance.pattern.nodes.len()],
        );
        let goals = smallvec![(instance.left(), site.node)];
        Matcher {
            work,
            rules,
            candidate,
            instance,
            site,
            mode,
            lanes,
            bound,
            goals,
            work_left: WORK_LIMIT,
            has_shape: false,
            miss: None,
        }
    }

    pub fn run(&mut self) -> Option<Proposal> {
        self.solve(Progress::default())
    }

    fn solve(&mut self, progress: Progress) -> Option<Proposal> {
        let Some((part, id)) = self.goals.pop() else {
            // Without a cast in between, the other sign is simply another type.
            if progress.changed_sign
                && !progress.crossed_cast
                && self.mode != Mode::ShapeOnly
                && !self.instance.is_nir
            {
                return None;
            }
            self.has_shape = true;
            return if self.mode == Mode::ShapeOnly {
                None
            } else {
                self.finish()
            };
        };
        self.work_left = self.work_left.checked_sub(1)?;
        let earlier = self.bound[usize::from(part)];
        let proposal = self.try_goal(part, id, earlier, progress);
        self.bound[usize::from(part)] = earlier;
        self.goals.push((part, id));
        proposal
    }

    fn try_goal(
        &mut self,
        part: Part,
        id: Id,
        earlier: Option<Id>,
        mut progress: Progress,
    ) -> Option<Proposal> {
        let (instance, arena) = (self.instance, &self.work.arena);
        let (pattern, bare) = (instance.node(part), arena.under_sign_casts(id));
        progress.crossed_cast |= bare != id;
        let is_cast = instance.is_sign_cast(part);
        let is_transparent = is_cast || pattern.payload == Payload::Wildcard;
        let id = if is_transparent || part == instance.left() {
            id
        } else {
            bare
        };
        let is_repeat = earlier.is_some() && pattern.op != Op::Const;
        let fits = match earlier {
            Some(earlier) if is_repeat => is_same(arena, earlier, id),
            _ => {
                self.has_type(pattern, id, is_transparent)
                    && (is_transparent || self.has_operation(pattern, id))
            }
        };
        if !fits {
            let miss = Miss::Shape {
                matched: progress.matched,
                part,
                found: id,
                earlier: earlier.filter(|_| is_repeat),
            };
            return self.note(|_| miss);
        }
        progress.changed_sign |= arena.scalar(id) != pattern.ty.scalar;
        progress.matched += u32::from(!is_transparent || is_repeat);
        if is_repeat {
            return self.solve(progress);
        }
        self.bound[usize::from(part)] = Some(id);
        let (waiting, mut args) = (self.goals.len(), arena.operands(id));
        let (own_view, view) = (View::of(pattern.op), View::of(arena.op(id)));
        // Only a count's low bits matter, so a constant one may be read at the width that NIR gives it.
        if instance.is_nir
            && pattern.op.signature() == Signature::Shift
            && let Some(count) = arena.int_value(args[1])
        {
            let ty = arena
                .ty(args[1])
                .with(instance.node(pattern.args[1]).ty.scalar);
            args[1] = self.work.arena.int(ty, count);
        }
        let may_swap = !is_transparent && view.op.is_commutative() && args[0] != args[1];
        for is_swapped in [false, true].into_iter().take(1 + usize::from(may_swap)) {
            for at in (0..pattern.args.len()).rev() {
                let position = if is_swapped && at < 2 { 1 - at } else { at };
                self.goals.push((
                    pattern.args[own_view.position(at)],
                    if is_cast {
                        id
                    } else {
                        args[view.position(position)]
                    },
                ));
            }
            let proposal = self.solve(progress);
            self.goals.truncate(waiting);
            if proposal.is_some() {
                return proposal;
            }
        }
        None
    }

    fn has_type(&self, pattern: &PatternNode, id: Id, is_transparent: bool) -> bool {
        let arena = &self.work.arena;
        let (ty, lanes) = (
            arena.ty(id),
            if self.instance.is_lanewise {
                self.lanes
            } else {
                pattern.ty.lanes
            },
        );
        if self.mode == Mode::ShapeOnly {
            return true;
        }
        if ty.scalar.signed() != pattern.ty.scalar.signed()
            || ty.lanes != lanes
            || (lanes == 0 && is_transparent)
        {
            return false;
        }
        if is_transparent || pattern.op == Op::Const || pattern.op.ignores_sign() {
            return true;
        }
        let operands = pattern.args.iter().zip(arena.args(id));
        let mut operands =
            operands.map(|(&part, &arg)| (self.instance.node(part).ty.scalar, arena.scalar(arg)));
        match (pattern.op, operands.clone().next()) {
            // Between integers, only the sign of an operand that is widened matters.
            (Op::Cast, Some((from, found))) if from.is_int() && ty.scalar.is_int() => {
                from == found || from.bits() >= ty.scalar.bits()
            }
            (Op::Cast, Some((Scalar::Bool, Scalar::Bool))) if self.instance.is_nir => true,
            (Op::Cast, Some(_)) if ty.scalar == Scalar::Bool => true,
            (Op::Shr, _) => ty.scalar == pattern.ty.scalar,
            _ => ty.scalar == pattern.ty.scalar && operands.all(|(own, found)| own == found),
        }
    }

    fn has_operation(&self, pattern: &PatternNode, id: Id) -> bool {
        let arena = &self.work.arena;
        View::of(arena.op(id)).op == View::of(pattern.op).op
            && arena.args(id).len() == pattern.args.len()
            && match &pattern.payload {
                Payload::Constant(wanted) => arena.value(id).is_some_and(|found| match self.mode {
                    Mode::ShapeOnly if !found.scalar.is_weak() => {
                        eval::convert(**wanted, Scalar::Complex128)
                            == eval::convert(found, Scalar::Complex128)
                    }
                    _ => found.bits == wanted.bits,
                }),
                Payload::Detail(detail) => arena[id].detail == *detail,
                Payload::Name(name) => arena.name(id) == &**name,
                Payload::Wildcard => true,
            }
    }

    /// The pattern has matched: tries the conditions and the assumptions, and builds the right side.
    fn finish(&mut self) -> Option<Proposal> {
        let instance = self.instance;
        let is_option = |&part: &Part| is_about_options(instance, part);
        let mut evidence = Evidence::default();
        for &part in instance.conditions.iter().filter(|part| !is_option(part)) {
            let truth = self.truth(part, &mut evidence);
            if truth != Some(true) {
                return self.note(|matcher| Miss::Condition {
                    part,
                    is_false: truth.is_some(),
                    bound: matcher.bound.clone(),
                });
            }
        }
        for assumption in self.candidate.assuming.iter() {
            match self.cover(assumption) {
                Ok(rests_on) => {
                    (evidence.rests_on, evidence.is_analysed) = (
                        evidence.rests_on | rests_on,
                        evidence.is_analysed || !rests_on.has(assumption),
                    )
                }
                Err(uncovered) => {
                    return self.note(|_| Miss::Assumption {
                        assumption,
                        uncovered,
                    });
                }
            }
        }
        let after = self.right_side();
        if after == self.site.node
            || !(self.candidate.may_grow || self.work.gain(self.site, after) >= 0)
        {
            return self.note(|_| Miss::NoGain { after });
        }
        if let Some(&part) = instance
            .conditions
            .iter()
            .find(|&part| is_option(part) && self.truth(*part, &mut evidence) != Some(true))
        {
            return self.note(|_| Miss::Option { part });
        }
        let node = self.site.node;
        Some(
            Proposal::new(after)
                .assuming(evidence.rests_on)
                .noting(self.work, |work| evidence.note(work, node)),
        )
    }

    fn build(&mut self, part: Part) -> Id {
        self.instance
            .build(&mut self.work.arena, part, &self.bound, self.lanes)
    }

    fn right_side(&mut self) -> Id {
        let (built, own) = (
            self.build(self.instance.right),
            self.work.arena.scalar(self.site.node),
        );
        if !self.instance.is_nir {
            return self.work.arena.reinterpret(built, own);
        }
        // NIR has opcodes of its own for what pleat writes out, so one of its rules may lead back to where it began.
        let after = with_sign(&mut self.work.arena, built, own);
        if nir::leads_back(&self.work.arena, after, self.site.node) {
            self.site.node
        } else {
            after
        }
    }

    /// Whether the condition `part` holds, where that can be told.
    fn truth(&mut self, part: Part, evidence: &mut Evidence) -> Option<bool> {
        let node = self.instance.node(part);
        if let Some(truth) = self.postulated(part) {
            return truth;
        }
        match (View::of(node.op).op, &node.args[..], &node.payload) {
            (Op::IsConst, &[operand], _) => {
                let id = self
                    .bound
                    .get(usize::from(operand))
                    .copied()
                    .flatten()
                    .unwrap_or_else(|| self.build(operand));
                Some(self.work.arena.is_literal(id))
            }
            (Op::UsedOnce, &[operand], _) => self.bound[usize::from(operand)]
                .map(|id| id == self.site.node || self.work.is_unshared(id)),
            (Op::OptionIsOn, _, Payload::Name(name)) => {
                Some(self.rules.options().contains(&**name))
            }
            (op, &[operand], _) if op.notation() == Notation::Condition => {
                self.surroundings(op, operand)
            }
            (Op::Not, &[operand], _) => self.truth(operand, evidence).map(|truth| !truth),
            (op @ (Op::And | Op::Or), &[first, second], _) => {
                let (decisive, first) = (Some(op == Op::Or), self.truth(first, evidence));
                let second = if first == decisive {
                    first
                } else {
                    self.truth(second, evidence)
                };
                if second == decisive {
                    second
                } else {
                    first.and(second)
                }
            }
            _ => self.constant(part, 8).map(Value::is_true).or_else(|| {
                if let (true, &[a, b]) = (node.op.is_comparison(), &node.args[..]) {
                    let (a, b) = (self.build(a), self.build(b));
                    if self
                        .work
                        .knowledge
                        .is_seen_both_ways(&self.work.arena, node.op, a, b)
                    {
                        return None;
                    }
                }
                let condition = self.build(part);
                let (truth, rests_on) = self.work.knowledge.decide(&self.work.arena, condition)?;
                evidence.rests_on |= rests_on;
                evidence.conditions.push((condition, truth));
                Some(truth)
            }),
        }
    }

    /// What the workspace's postulates make of `part`, if they settle it. They leave `const`, `used_once` and `option` open.
    fn postulated(&mut self, part: Part) -> Option<Option<bool>> {
        self.work.postulates.as_ref()?;
        let (id, arena) = (self.build(part), &self.work.arena);
        let postulates = self.work.postulates.as_ref()?;
        let is_of_literal = arena
            .as_op(id, Op::IsConst)
            .is_some_and(|[operand]| arena.is_literal(operand));
        let is_of_operation = arena
            .as_op(id, Op::IsConst)
            .is_some_and(|[operand]| arena.op(operand) != Op::Var);
        match arena.op(id) {
            _ if postulates.contains(&id) || is_of_literal => Some(Some(true)),
            _ if is_of_operation
                || postulates
                    .iter()
                    .any(|&other| arena.as_op(other, Op::Not) == Some([id])) =>
            {
                Some(Some(false))
            }
            Op::UsedOnce if arena.arg(id, 0) == self.site.node => Some(Some(true)),
            op => (op.notation() == crate::ir::Notation::Condition).then_some(None),
        }
    }

    /// The value of `part` where it depends on constants only. This spares building it.
    fn constant(&self, part: Part, depth: u32) -> Option<Value> {
        let node = self.instance.node(part);
        match &node.payload {
            Payload::Constant(value) => Some(**value),
            Payload::Wildcard => Some(Value {
                scalar: node.ty.scalar,
                ..self.work.arena.value(self.bound[usize::from(part)]?)?
            }),
            Payload::Detail(0) if self.instance.is_lanewise && node.op != Op::MixedCompare => {
                let mut operands = [Value::from_bool(false); 3];
                for (operand, &arg) in operands.iter_mut().zip(&node.args) {
                    *operand = self.constant(arg, depth.checked_sub(1)?)?;
                }
                Some(eval::apply(
                    node.op,
                    node.ty.scalar,
                    operands.get(..node.args.len())?,
                ))
            }
            _ => None,
        }
    }

    /// What shows that the matched operations keep `assumption`, or the operation for which nothing does.
    fn cover(&mut self, assumption: Assumption) -> Result<Assumptions, Option<Id>> {
        let is_assumed = self.work.assumptions.has(assumption);
        let is_about_floats =
            !matches!(assumption, Assumption::NoOverflow | Assumption::NoUndefined);
        if (is_about_floats && self.work.assumptions.has(Assumption::RealMath))
            || (is_assumed && assumption == Assumption::NoSignedZero)
        {
            return Ok(assumption.into());
        }
        match assumption {
            Assumption::RealMath => return Err(None),
            Assumption::NoSignedZero => return self.keeps_zero_sign().ok_or(None),
            _ => {}
        }
        let mut rests_on = Assumptions::NONE;
        for (pattern, id) in self.instance.pattern.nodes.iter().zip(&self.bound) {
            let Some(id) = id.filter(|_| is_about_floats || pattern.payload != Payload::Wildcard)
            else {
                continue;
            };
            let has_other_sign = assumption == Assumption::NoOverflow
                && Hazard::can_overflow(pattern.op, pattern.ty.scalar)
                && self.work.arena.scalar(id) != pattern.ty.scalar;
            let kept = if has_other_sign {
                None
            } else {
                self.work.knowledge.keeps(&self.work.arena, id, assumption)
            };
            rests_on |= kept.ok_or(is_assumed.then_some(id))?;
        }
        Ok(rests_on)
    }

    /// A rule that is right but for the sign of a zero result is exact where neither side can be -0.0.
    fn keeps_zero_sign(&mut self) -> Option<Assumptions> {
        let scalar = self.work.arena.scalar(self.site.node);
        if !scalar.is_float()
            || self
                .instance
                .pattern
                .nodes
                .iter()
                .any(|node| node.op.shows_zero_sign().is_some())
        {
            return None;
        }
        let node = Some(self.site.node);
        let mut without_negative_zero = |id: Option<Id>| {
            let id = id.unwrap_or_else(|| self.right_side());
            let facts = self.work.knowledge.facts(&self.work.arena, id);
            (!facts.allows(Value::from_float(scalar, -0.0))).then_some(facts.rests_on)
        };
        Some(without_negative_zero(node)? | without_negative_zero(None)?)
    }

    fn note(&mut self, miss: impl FnOnce(&Self) -> Miss) -> Option<Proposal> {
        if self.mode != Mode::Fire {
            let miss = miss(self);
            if self
                .miss
                .as_ref()
                .is_none_or(|nearest| nearest.nearness() < miss.nearness())
            {
                self.miss = Some(miss);
            }
        }
        None
    }
}

fn is_about_options(instance: &Instance, part: Part) -> bool {
    let node = instance.node(part);
    let is_logic = matches!(node.op, Op::Not | Op::LogicAnd | Op::LogicOr);
    node.op == Op::OptionIsOn
        || (is_logic && node.args.iter().all(|&arg| is_about_options(instance, arg)))
}

/// Whether two nodes have the same bits.
fn is_same(arena: &Arena, a: Id, b: Id) -> bool {
    let are_twins =
        || arena.ty(a).with(arena.scalar(a).signed()) == arena.ty(b).with(arena.scalar(b).signed());
    let bits = |id: Id| arena.value(id).map(|value| value.bits);
    arena.under_sign_casts(a) == arena.under_sign_casts(b)
        || (bits(a).is_some() && bits(a) == bits(b) && are_twins())
}

/// What a step needed from the analyses.
#[derive(Default)]
struct Evidence {
    rests_on: Assumptions,
    conditions: SmallVec<[(Id, bool); 2]>,
    /// Whether analysis stood in for an assumption.
    is_analysed: bool,
}

impl Evidence {
    fn note(&self, work: &mut Workspace, node: Id) -> String {
        let known = self
            .conditions
            .iter()
            .filter(|(_, truth)| *truth)
            .map(|&(condition, _)| work.text(condition));
        match crate::diagnostic::listed(known, "and") {
            known if !known.is_empty() => format!("Here {known}."),
            _ if self.is_analysed || !self.conditions.is_empty() => work.state_facts(node),
            _ => String::new(),
        }
    }
}
