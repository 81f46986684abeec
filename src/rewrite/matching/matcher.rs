//! Pattern matching modulo commutativity, by backtracking.
//!
//! A *goal* is a part of the pattern with the node that it has to match. The matcher takes goals from a stack: a
//! variable binds to its node, and an operation adds a goal for each operand. At a commutative operation it tries both
//! orders. So `(a & b) | a` against `y | (x & y)` fails in the written order, and succeeds with both swapped: `a` is
//! `y`, and `b` is `x`. The conditions are tried when no goal is left, and one that fails backtracks too.
//!
//! Casts between the signed and the unsigned type of one width keep the bits, so the matcher looks through
//! them, and checks the sign only at operations whose result depends on it.
//!
//! Invariant: a call that fails leaves the goals and the bindings as it found them.

use super::conditions::{Evidence, is_about_options};
use super::index::Candidate;
use super::miss::Miss;
use super::nir;
use crate::eval;
use crate::ir::{Arena, Id, Ids, Op, Scalar, Value};
use crate::rewrite::explain::sentence;
use crate::rewrite::rules::RuleSet;
use crate::rewrite::workspace::{Proposal, Site, Workspace};
use crate::rule::{Instance, Language, Part, PatternNode, Payload, View};
use smallvec::{SmallVec, smallvec};

/// The goals that one match may try. Each commutative node doubles the orders to try.
const WORK_LIMIT: u32 = 20_000;

/// For each part of the pattern, the node that it has matched.
pub type Bindings = SmallVec<[Option<Id>; 16]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Fire,
    /// Also keep the nearest miss.
    Explain,
    /// Compare operations and constants only, whatever their types.
    ShapeOnly,
}

/// An attempt to fire one instance of a rule at one site.
pub struct Matcher<'a> {
    pub(super) work: &'a mut Workspace,
    pub(super) rules: &'a RuleSet,
    pub(super) candidate: &'a Candidate,
    pub(super) instance: &'a Instance,
    pub(super) site: Site,
    pub(super) bindings: Bindings,
    mode: Mode,
    /// The lanes of the node at the site.
    lanes: u8,
    goals: SmallVec<[Goal; 16]>,
    work_left: u32,
    /// Whether the pattern matched, whatever became of the conditions.
    pub has_shape: bool,
    /// The nearest miss, unless the mode is `Fire`.
    pub miss: Option<Miss>,
    /// The bindings with which the rule fired, if the mode is `Explain`.
    pub fired_with: Option<Bindings>,
}

#[derive(Clone, Copy)]
struct Goal {
    part: Part,
    node: Id,
}

/// What the matcher has met on its way to a goal.
#[derive(Clone, Copy, Default)]
struct Progress {
    /// How many operations and repeated variables have matched.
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
        Matcher {
            lanes: work.arena.ty(site.node).lanes,
            work,
            rules,
            candidate,
            instance,
            site,
            bindings: smallvec![None; instance.pattern.nodes.len()],
            mode,
            goals: smallvec![Goal {
                part: instance.left(),
                node: site.node
            }],
            work_left: WORK_LIMIT,
            has_shape: false,
            miss: None,
            fired_with: None,
        }
    }

    pub fn run(&mut self) -> Option<Proposal> {
        self.solve(Progress::default())
    }

    pub(super) fn bound(&self, part: Part) -> Option<Id> {
        *self.bindings.get(usize::from(part))?
    }

    /// Meets all the goals that are left, and then fires.
    fn solve(&mut self, progress: Progress) -> Option<Proposal> {
        let Some(goal) = self.goals.pop() else {
            return self.on_match(progress);
        };
        self.work_left = self.work_left.checked_sub(1)?;

        let slot = usize::from(goal.part);
        let earlier = self.bindings[slot];
        let proposal = match earlier {
            // A constant is checked again, since it may stand with either sign.
            Some(earlier) if self.instance.node(goal.part).op != Op::Const => {
                self.match_again(goal, earlier, progress)
            }
            _ => self.match_first(goal, progress),
        };
        self.bindings[slot] = earlier;
        self.goals.push(goal);
        proposal
    }

    /// Meets a goal whose part has not matched yet.
    fn match_first(&mut self, goal: Goal, mut progress: Progress) -> Option<Proposal> {
        let part = goal.part;
        let pattern = self.instance.node(part);
        let is_sign_cast = self.instance.is_sign_cast(part);
        let takes_any_node = is_sign_cast || pattern.payload == Payload::Wildcard;
        let node = self.look_through_casts(goal, takes_any_node, &mut progress);

        let fits = self.has_type(pattern, node, takes_any_node)
            && (takes_any_node || self.has_operation(pattern, node));
        if !fits {
            let matched = progress.matched;
            return self.fail(|_| Miss::Shape {
                matched,
                part,
                found: node,
                earlier: None,
            });
        }

        self.bindings[usize::from(part)] = Some(node);
        if is_sign_cast {
            return self.solve_with(
                Goal {
                    part: pattern.args[0],
                    node,
                },
                progress,
            );
        }
        if takes_any_node {
            return self.solve(progress);
        }
        progress.matched += 1;
        self.match_operands(pattern, node, progress)
    }

    /// Meets a goal whose part stands in the pattern twice, and has matched `earlier`.
    fn match_again(&mut self, goal: Goal, earlier: Id, mut progress: Progress) -> Option<Proposal> {
        let part = goal.part;
        let is_variable = self.instance.node(part).payload == Payload::Wildcard;
        let takes_any_node = is_variable || self.instance.is_sign_cast(part);
        let node = self.look_through_casts(goal, takes_any_node, &mut progress);
        if !has_same_bits(&self.work.arena, earlier, node) {
            let matched = progress.matched;
            return self.fail(|_| Miss::Shape {
                matched,
                part,
                found: node,
                earlier: Some(earlier),
            });
        }
        progress.matched += 1;
        self.solve(progress)
    }

    /// The node to compare with the goal's part. An operation is compared with what lies under any sign casts, except
    /// at the root, which the rewrite replaces.
    #[inline]
    fn look_through_casts(&self, goal: Goal, takes_any_node: bool, progress: &mut Progress) -> Id {
        let arena = &self.work.arena;
        let bare = arena.under_sign_casts(goal.node);
        let keeps_casts = takes_any_node || goal.part == self.instance.left();
        let node = if keeps_casts { goal.node } else { bare };
        progress.crossed_cast |= bare != goal.node;
        progress.changed_sign |= arena.scalar(node) != self.instance.node(goal.part).ty.scalar;
        node
    }

    fn match_operands(
        &mut self,
        pattern: &PatternNode,
        node: Id,
        progress: Progress,
    ) -> Option<Proposal> {
        let view = View::of(self.work.arena.op(node));
        let mut operands = self.operands(pattern, node);
        if view.is_mirrored != View::of(pattern.op).is_mirrored {
            // `a > b` matches the pattern `b < a`.
            operands.swap(0, 1);
        }
        if let Some(proposal) = self.match_in_order(pattern, &operands, progress) {
            return Some(proposal);
        }
        if !view.op.is_commutative() || operands[0] == operands[1] {
            return None;
        }
        operands.swap(0, 1);
        self.match_in_order(pattern, &operands, progress)
    }

    fn operands(&mut self, pattern: &PatternNode, node: Id) -> Ids {
        let arena = &mut self.work.arena;
        match self.instance.language {
            Language::Pleat => arena.operands(node),
            Language::Nir => nir::operands(arena, self.instance, pattern, node),
        }
    }

    /// Matches each operand of the pattern with the node at the same position.
    fn match_in_order(
        &mut self,
        pattern: &PatternNode,
        operands: &[Id],
        progress: Progress,
    ) -> Option<Proposal> {
        let waiting = self.goals.len();
        let view = View::of(pattern.op);
        // The last goal is met first.
        for viewed in (0..pattern.args.len()).rev() {
            let position = view.position(viewed);
            self.goals.push(Goal {
                part: pattern.args[position],
                node: operands[position],
            });
        }
        let proposal = self.solve(progress);
        self.goals.truncate(waiting);
        proposal
    }

    fn solve_with(&mut self, goal: Goal, progress: Progress) -> Option<Proposal> {
        let waiting = self.goals.len();
        self.goals.push(goal);
        let proposal = self.solve(progress);
        self.goals.truncate(waiting);
        proposal
    }

    fn has_type(&self, pattern: &PatternNode, node: Id, takes_any_node: bool) -> bool {
        if self.mode == Mode::ShapeOnly {
            return true;
        }
        let ty = self.work.arena.ty(node);
        let lanes = if self.instance.is_lanewise {
            self.lanes
        } else {
            pattern.ty.lanes
        };
        if ty.scalar.signed() != pattern.ty.scalar.signed() || ty.lanes != lanes {
            return false;
        }
        if takes_any_node {
            // What has no lanes is an array or a function, which is not a value.
            return lanes != 0;
        }
        pattern.op == Op::Const || pattern.op.ignores_sign() || self.has_signs(pattern, node)
    }

    /// Whether `node` has the signs on which the result of the pattern's operation depends.
    fn has_signs(&self, pattern: &PatternNode, node: Id) -> bool {
        let arena = &self.work.arena;
        let result = arena.scalar(node);
        let wanted = |part: Part| self.instance.node(part).ty.scalar;

        if pattern.op == Op::Cast
            && let Some(&operand) = arena.args(node).first()
        {
            let from = wanted(pattern.args[0]);
            let found = arena.scalar(operand);
            if from.is_int() && result.is_int() {
                // Between integers, only the sign of an operand that is widened matters.
                return from == found || from.bits() >= result.bits();
            }
            let converts_bool = from == Scalar::Bool && found == Scalar::Bool;
            let has_signs = self.instance.language.types_have_signs();
            if result == Scalar::Bool || (converts_bool && !has_signs) {
                return true;
            }
        }
        if result != pattern.ty.scalar {
            return false;
        }
        // The sign of a shift's count does not matter.
        let mut operands = pattern.args.iter().zip(arena.args(node));
        pattern.op == Op::Shr
            || operands.all(|(&part, &operand)| wanted(part) == arena.scalar(operand))
    }

    fn has_operation(&self, pattern: &PatternNode, node: Id) -> bool {
        let arena = &self.work.arena;
        if View::of(arena.op(node)).op != View::of(pattern.op).op
            || arena.args(node).len() != pattern.args.len()
        {
            return false;
        }
        match &pattern.payload {
            Payload::Constant(wanted) => arena
                .value(node)
                .is_some_and(|found| self.is_same_constant(**wanted, found)),
            Payload::Detail(detail) => arena[node].detail == *detail,
            Payload::Name(name) => arena.name(node) == &**name,
            Payload::Wildcard => true,
        }
    }

    fn is_same_constant(&self, wanted: Value, found: Value) -> bool {
        if self.mode == Mode::ShapeOnly && !found.scalar.is_weak() {
            let as_number = |value| eval::convert(value, Scalar::Complex128);
            return as_number(wanted) == as_number(found);
        }
        found.bits == wanted.bits
    }

    /// No goal is left.
    fn on_match(&mut self, progress: Progress) -> Option<Proposal> {
        if self.mode == Mode::ShapeOnly {
            self.has_shape = true;
            return None;
        }
        // Without a cast in between, the other sign is simply another type.
        let is_other_type = progress.changed_sign && !progress.crossed_cast;
        if is_other_type && self.instance.language.types_have_signs() {
            return None;
        }
        self.has_shape = true;
        self.fire()
    }

    /// Tries the conditions, the assumptions, the gain and the options. In that order, the first that fails is the one
    /// that `:why` should name: it would be no use to turn on an option for a rule whose condition is false.
    fn fire(&mut self) -> Option<Proposal> {
        let instance = self.instance;
        let mut evidence = Evidence::default();

        for &part in &instance.conditions {
            if is_about_options(instance, part) {
                continue;
            }
            let truth = self.truth(part, &mut evidence);
            if truth != Some(true) {
                let is_false = truth == Some(false);
                return self.fail(|matcher| Miss::Condition {
                    part,
                    is_false,
                    bindings: matcher.bindings.clone(),
                });
            }
        }

        for assumption in self.candidate.assuming.iter() {
            match self.justify(assumption) {
                Ok(rests_on) => {
                    evidence.rests_on |= rests_on;
                    evidence.is_analysed |= !rests_on.has(assumption);
                }
                Err(uncovered) => {
                    return self.fail(|_| Miss::Assumption {
                        assumption,
                        uncovered,
                    });
                }
            }
        }

        let before = self.site.node;
        let after = self.right_side();
        if after == before || (!self.candidate.may_grow && self.work.gain(self.site, after) < 0) {
            return self.fail(|_| Miss::NoGain { after });
        }

        for &part in &instance.conditions {
            if is_about_options(instance, part) && self.truth(part, &mut evidence) != Some(true) {
                return self.fail(|_| Miss::Option { part });
            }
        }

        if self.mode == Mode::Explain {
            self.fired_with = Some(self.bindings.clone());
        }
        let mut proposal = Proposal::new(after).assuming(evidence.rests_on);
        if self.work.explains {
            let info = self.rules.info(self.candidate.rule);
            proposal.sentence = sentence::filled_in(self.work, &info, instance, &self.bindings);
        }
        Some(proposal.noting(self.work, |work| evidence.note(work, before)))
    }

    /// A part of the rule, with what its variables have matched.
    pub(super) fn build(&mut self, part: Part) -> Id {
        self.instance
            .build(&mut self.work.arena, part, &self.bindings, self.lanes)
    }

    /// The rule's right side, in the type of the node that it replaces.
    pub(super) fn right_side(&mut self) -> Id {
        let mut built = self.build(self.instance.right);
        if self.is_at_logic() && !self.candidate.rule.is_users() {
            built = self.spelt_as_logic(built);
        }
        let arena = &mut self.work.arena;
        let before = self.site.node;
        match self.instance.language {
            Language::Pleat => arena.reinterpret(built, arena.scalar(before)),
            Language::Nir => nir::replacement(arena, before, built),
        }
    }

    /// Gives up on this way of matching, and keeps `miss` if it is the nearest so far.
    fn fail(&mut self, miss: impl FnOnce(&Self) -> Miss) -> Option<Proposal> {
        if self.mode == Mode::Fire {
            return None;
        }
        let miss = miss(self);
        let nearest = self.miss.as_ref().map(Miss::nearness);
        if Some(miss.nearness()) > nearest {
            self.miss = Some(miss);
        }
        None
    }
}

/// Whether two nodes are equal, but for their signs.
pub(super) fn has_same_bits(arena: &Arena, a: Id, b: Id) -> bool {
    if arena.under_sign_casts(a) == arena.under_sign_casts(b) {
        return true;
    }
    let (Some(first), Some(second)) = (arena.value(a), arena.value(b)) else {
        return false;
    };
    first.bits == second.bits
        && first.scalar.signed() == second.scalar.signed()
        && arena.ty(a).lanes == arena.ty(b).lanes
}
