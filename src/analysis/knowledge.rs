//! Facts about nodes, from their operations and from what has been stated about them.
//!
//! A statement holds everywhere, or within a scope: an arm of a `select` may rely on the condition, and on
//! the promises of what is computed in that arm. One node can stand both inside and outside such an arm, so
//! nothing is ever stored on the node itself.

use super::facts::Facts;
use super::integer::{self, IntFacts};
use super::linear::{Linear, Terms};
use super::relations::Bounds;
use super::samples::{Excluded, Samples};
use crate::eval::Hazard;
use crate::ir::{Arena, Assumption, Assumptions, Id, Op, Table, Type, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::hash::Hash;

/// How far below a node the statements of a scope are looked for.
const SCOPED_DEPTH: u32 = 6;

#[derive(Clone, Debug, Default)]
pub struct Knowledge {
    /// What holds everywhere, once worked out.
    everywhere: Table<Option<Facts>>,
    /// What holds in the scope with this serial number.
    in_scope: Table<Option<(u32, Facts)>>,
    pub(super) stated: Stated<Id, Facts>,
    /// Operations that are promised not to overflow.
    pub(super) exact: Stated<Id, ()>,
    pub(super) relations: Stated<Terms, Bounds>,
    scopes: Vec<Scope>,
    scopes_opened: u32,
    samples: Samples,
    /// The samples that break a statement which holds everywhere.
    excluded: Excluded,
}

#[derive(Clone, Copy, Debug, Default)]
struct Scope {
    serial: u32,
    /// The depth of the outermost scope whose statements hold here.
    floor: usize,
    has_statements: bool,
    trail_lengths: [usize; 3],
    excluded: Excluded,
}

/// Statements by subject, those of scopes with the depth at which they were made.
#[derive(Clone, Debug)]
pub(super) struct Stated<K, V> {
    global: FxHashMap<K, V>,
    scoped: FxHashMap<K, (usize, V)>,
    /// What each scoped statement replaced.
    trail: Vec<(K, Option<(usize, V)>)>,
}

/// Where a statement is to hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Reach {
    Everywhere,
    /// In the innermost scope, which has this depth and floor.
    Scope {
        depth: usize,
        floor: usize,
    },
}

impl<K, V> Default for Stated<K, V> {
    fn default() -> Self {
        Stated {
            global: FxHashMap::default(),
            scoped: FxHashMap::default(),
            trail: Vec::new(),
        }
    }
}

impl<K: Clone + Eq + Hash, V: Copy> Stated<K, V> {
    pub fn is_empty(&self) -> bool {
        self.global.is_empty() && self.scoped.is_empty()
    }

    /// The statements about `key` that hold within `reach`.
    pub fn get(&self, key: &K, reach: Reach) -> impl Iterator<Item = V> + use<K, V> {
        let scoped = match reach {
            Reach::Scope { floor, .. } => self
                .scoped
                .get(key)
                .filter(|(depth, _)| *depth >= floor)
                .map(|&(_, value)| value),
            Reach::Everywhere => None,
        };
        self.global.get(key).copied().into_iter().chain(scoped)
    }

    pub fn set(&mut self, key: K, value: V, reach: Reach) {
        match reach {
            Reach::Everywhere => drop(self.global.insert(key, value)),
            Reach::Scope { depth, .. } => self
                .trail
                .push((key.clone(), self.scoped.insert(key, (depth, value)))),
        }
    }

    fn undo_to(&mut self, length: usize) {
        for (key, earlier) in self.trail.drain(length..).rev() {
            match earlier {
                Some(earlier) => self.scoped.insert(key, earlier),
                None => self.scoped.remove(&key),
            };
        }
    }
}

impl Knowledge {
    /// Opens a scope within the present one, for a part that a condition guards.
    pub fn enter_guarded(&mut self) {
        let outer = self.scopes.last().copied().unwrap_or_default();
        self.open(outer);
    }

    /// Opens a scope that sees no other, for a part that is used in several places.
    pub fn enter_shared(&mut self) {
        self.open(Scope {
            floor: self.scopes.len() + 1,
            ..Scope::default()
        });
    }

    fn open(&mut self, scope: Scope) {
        self.scopes_opened += 1;
        let trail_lengths = [
            self.stated.trail.len(),
            self.exact.trail.len(),
            self.relations.trail.len(),
        ];
        self.scopes.push(Scope {
            serial: self.scopes_opened,
            trail_lengths,
            ..scope
        });
    }

    pub fn leave(&mut self) {
        if let Some(Scope {
            trail_lengths: [stated, exact, relations],
            ..
        }) = self.scopes.pop()
        {
            self.stated.undo_to(stated);
            self.exact.undo_to(exact);
            self.relations.undo_to(relations);
        }
    }

    /// Leaves every scope, and works facts out anew from here on, with all that has been stated since.
    pub fn refresh(&mut self) {
        while !self.scopes.is_empty() {
            self.leave();
        }
        if self.has_statements() {
            self.everywhere.clear();
        }
    }

    /// Whether more is known here than everywhere.
    pub fn has_scoped_statements(&self) -> bool {
        self.scopes.last().is_some_and(|scope| scope.has_statements)
    }

    /// Whether anything has been stated, in a scope or everywhere.
    pub fn has_statements(&self) -> bool {
        !(self.stated.is_empty() && self.exact.is_empty() && self.relations.is_empty())
    }

    /// Whether something was stated of `id` itself that holds here.
    pub fn is_stated(&self, id: Id) -> bool {
        self.stated.get(&id, self.here()).next().is_some()
    }

    pub fn is_in_scope(&self) -> bool {
        !self.scopes.is_empty()
    }

    pub(super) fn here(&self) -> Reach {
        self.scopes
            .last()
            .map_or(Reach::Everywhere, |scope| Reach::Scope {
                depth: self.scopes.len(),
                floor: scope.floor,
            })
    }

    pub(super) fn note_statement(&mut self) {
        if let Some(scope) = self.scopes.last_mut() {
            scope.has_statements = true;
        }
    }

    /// Drops what was worked out in this scope before its latest statements.
    pub(super) fn forget_scoped_facts(&mut self) {
        self.scopes_opened += 1;
        match self.scopes.last_mut() {
            Some(scope) => scope.serial = self.scopes_opened,
            None => self.everywhere.clear(),
        }
    }

    /// States `facts` of `id` here, and returns whether that is consistent with what is known.
    pub(super) fn state(&mut self, arena: &Arena, id: Id, facts: Facts) -> bool {
        let known = self.facts(arena, id);
        let Some(met) = known.meet(facts) else {
            self.exclude(None);
            return false;
        };
        if met.domain != known.domain {
            self.stated.set(id, met, self.here());
            let breaks = |all, (input, value)| {
                all | u8::from(!met.allows(Value::from_int(met.scalar, value))) << input
            };
            let broken = self
                .samples
                .of(arena, id, self.excluded_here())
                .map(|values| values.fold(0, breaks));
            self.exclude(broken);
            self.note_statement();
            match self.scopes.last() {
                Some(scope) => self.in_scope[id] = Some((scope.serial, met)),
                None => self.everywhere[id] = Some(met),
            }
        }
        true
    }

    /// States that the operation `id` does not overflow here.
    pub(super) fn state_exact(&mut self, arena: &Arena, id: Id) {
        self.exact.set(id, (), self.here());
        self.note_statement();
        let wrapping = self.samples.wraps_at(arena, id);
        self.exclude(wrapping);
    }

    /// Sets aside the samples that break a statement; all of them, if that cannot be told.
    fn exclude(&mut self, broken: Option<Excluded>) {
        *self
            .scopes
            .last_mut()
            .map_or(&mut self.excluded, |scope| &mut scope.excluded) |= broken.unwrap_or(!0);
    }

    fn excluded_here(&self) -> Excluded {
        self.excluded | self.scopes.last().map_or(0, |scope| scope.excluded)
    }

    /// Whether some sample that is possible here has `a` below `b`, equal to it, and above it.
    pub(super) fn seen_orders(&mut self, arena: &Arena, a: Id, b: Id) -> [bool; 3] {
        self.samples.orders(arena, a, b, self.excluded_here())
    }

    /// Whether the two are equal at each sample at which a condition has this truth. An equation that no sample
    /// meets says nothing, and gives false.
    pub fn are_seen_to_agree(
        &mut self,
        arena: &Arena,
        [a, b]: [Id; 2],
        (condition, truth): (Id, bool),
    ) -> bool {
        let Some(values) = self.samples.of(arena, condition, 0) else {
            return false;
        };
        let elsewhere = values.fold(0, |all, (input, value)| {
            all | u8::from((value != 0) != truth) << input
        });
        let [below, equal, above] = self.samples.orders(arena, a, b, elsewhere);
        !below && !above && (equal || !matches!(arena.op(condition), Op::Eq | Op::Ne))
    }

    pub fn are_seen_to_differ(&mut self, arena: &Arena, a: Id, b: Id) -> bool {
        let [below, _, above] = self.seen_orders(arena, a, b);
        below || above
    }

    pub fn is_seen_to_vary(&mut self, arena: &Arena, id: Id) -> bool {
        self.samples.varies(arena, id, self.excluded_here())
    }

    /// Whether `a op b` holds at one sample that is possible here, and fails at another.
    pub fn is_seen_both_ways(&mut self, arena: &Arena, op: Op, a: Id, b: Id) -> bool {
        let [below, equal, above] = self.seen_orders(arena, a, b);
        match op {
            Op::Lt | Op::Ge => below && (equal || above),
            Op::Le | Op::Gt => above && (equal || below),
            _ => equal && (below || above),
        }
    }

    pub(super) fn is_seen_below(&mut self, arena: &Arena, sum: &Linear, least: i128) -> bool {
        self.samples
            .goes_below(arena, sum, least, self.excluded_here())
    }

    pub(super) fn is_seen_to_wrap(&mut self, arena: &Arena, id: Id) -> bool {
        self.samples
            .wraps_at(arena, id)
            .is_some_and(|wrapping| wrapping & !self.excluded_here() != 0)
    }

    /// Carries what was stated of `old` over to `new`, which has the same value here.
    pub fn carry_over(&mut self, arena: &Arena, old: Id, new: Id) {
        if !self.stated.is_empty() {
            for facts in self.stated.get(&old, self.here()) {
                self.state(arena, new, facts);
            }
        }
    }

    /// What is known of `id` here.
    pub fn facts(&mut self, arena: &Arena, id: Id) -> Facts {
        if self.has_scoped_statements() {
            self.scoped_facts(arena, id, SCOPED_DEPTH)
        } else {
            self.global_facts(arena, id)
        }
    }

    #[inline]
    fn global_facts(&mut self, arena: &Arena, id: Id) -> Facts {
        self.everywhere[id].unwrap_or_else(|| self.new_global_facts(arena, id))
    }

    fn new_global_facts(&mut self, arena: &Arena, id: Id) -> Facts {
        let mut pending: SmallVec<[Id; 16]> = smallvec::smallvec![id];
        while let Some(&next) = pending.last() {
            let waiting = pending.len();
            let mut args: SmallVec<[Facts; 3]> = SmallVec::new();
            for &arg in arena.args(next) {
                match self.everywhere[arg] {
                    Some(facts) => args.push(facts),
                    None => pending.push(arg),
                }
            }
            if pending.len() == waiting {
                pending.pop();

                self.everywhere[next] = Some(self.work_out(arena, next, &args, Reach::Everywhere));
            }
        }
        self.everywhere[id].unwrap_or(Facts::unknown(arena.scalar(id)))
    }

    fn scoped_facts(&mut self, arena: &Arena, id: Id, depth: u32) -> Facts {
        let serial = self.scopes.last().map_or(0, |scope| scope.serial);
        match self.in_scope[id] {
            Some((own, facts)) if own == serial => return facts,
            _ if depth == 0 || arena.op(id) == Op::Const => return self.global_facts(arena, id),
            _ => {}
        }
        let args: SmallVec<[Facts; 3]> = arena
            .args(id)
            .iter()
            .map(|&arg| self.scoped_facts(arena, arg, depth - 1))
            .collect();
        let facts = self.work_out(arena, id, &args, self.here());
        self.in_scope[id] = Some((serial, facts));
        facts
    }

    fn work_out(&self, arena: &Arena, id: Id, args: &[Facts], reach: Reach) -> Facts {
        let (node, operands) = (arena[id], arena.args(id));
        let scalar = node.ty.scalar;
        let mut facts = match node.op {
            Op::Const => {
                return arena
                    .value(id)
                    .map_or(Facts::unknown(scalar), Facts::exactly);
            }
            Op::Splat | Op::Swizzle | Op::Vec | Op::Any | Op::All => args
                .iter()
                .copied()
                .reduce(Facts::join)
                .unwrap_or(Facts::unknown(scalar)),
            Op::MixedCompare => {
                let range = |at: usize| {
                    arena
                        .int_value(operands[at])
                        .map_or(args[at].range(), |value| (value, value))
                };
                Facts::of_truth(integer::compare_ranges(
                    node.comparison(),
                    range(0),
                    range(1),
                ))
                .resting_on(args[0].rests_on | args[1].rests_on)
            }
            Op::Recurrence if scalar.is_int() => {
                let step_zeros = args[1..]
                    .iter()
                    .filter_map(Facts::int)
                    .map(|step| step.trailing_zeros())
                    .min()
                    .unwrap_or(0);
                let fixed = 1u64.checked_shl(step_zeros).unwrap_or(0).wrapping_sub(1);
                let start = args[0].int().and_then(|start| {
                    IntFacts::with_bits(scalar.bits(), start.zeros & fixed, start.ones & fixed)
                });
                args.iter().fold(
                    start.map_or(Facts::unknown(scalar), |start| Facts::of_int(scalar, start)),
                    |facts, arg| facts.resting_on(arg.rests_on),
                )
            }
            Op::Dot | Op::Recurrence => Facts::unknown(scalar),
            op if op.is_lanewise() && !args.is_empty() => Facts::transfer(
                op,
                scalar,
                args,
                operands.len() > 1 && operands[0] == operands[1],
            ),
            _ => Facts::unknown(scalar),
        };
        if Hazard::can_overflow(node.op, scalar) && self.exact.get(&id, reach).next().is_some() {
            let (first, last) = (args[0], args[args.len() - 1]);
            if let Some((low, high)) = integer::exact_range(node.op, first.range(), last.range()) {
                let unwrapped = IntFacts::between(
                    scalar.bits(),
                    (low.max(scalar.least()), high.min(scalar.greatest())),
                );
                facts = facts
                    .meet(
                        Facts::of_int(scalar, unwrapped)
                            .resting_on(first.rests_on | last.rests_on | Assumption::NoOverflow),
                    )
                    .unwrap_or(facts);
            }
        }
        self.stated
            .get(&id, reach)
            .fold(facts, |facts, stated| facts.meet(stated).unwrap_or(facts))
    }

    /// The facts of `id`, with all that [`Knowledge::decide`] can add for a condition.
    pub fn decided_facts(&mut self, arena: &Arena, id: Id) -> Facts {
        match (arena.ty(id) == Type::BOOL)
            .then(|| self.decide(arena, id))
            .flatten()
        {
            Some((truth, rests_on)) => Facts::of_truth(Some(truth)).resting_on(rests_on),
            None => self.facts(arena, id),
        }
    }

    /// Whether `condition` is known to hold or to fail here, and the assumptions that this rests on.
    pub fn decide(&mut self, arena: &Arena, condition: Id) -> Option<(bool, Assumptions)> {
        self.decide_within(arena, condition, SCOPED_DEPTH)
    }

    fn decide_within(
        &mut self,
        arena: &Arena,
        condition: Id,
        depth: u32,
    ) -> Option<(bool, Assumptions)> {
        let facts = self.facts(arena, condition);
        if let Some(truth) = facts.truth() {
            return Some((truth, facts.rests_on));
        }
        match (
            arena.op(condition),
            arena.args(condition),
            depth.checked_sub(1)?,
        ) {
            (Op::Not, &[inner], depth) => self
                .decide_within(arena, inner, depth)
                .map(|(truth, rests_on)| (!truth, rests_on)),
            (op @ (Op::LogicAnd | Op::LogicOr), &[first, second], depth) => {
                let decisive = op == Op::LogicOr;
                let first_known = self.decide_within(arena, first, depth);
                if first_known.is_some_and(|(truth, _)| truth == decisive) {
                    return first_known;
                }
                // The second operand matters only where the first has not decided.
                self.enter_guarded();
                self.assume(arena, first, !decisive);
                let second_known = self.decide_within(arena, second, depth);
                self.leave();
                match (second_known?, first_known) {
                    ((truth, _), _) if truth == decisive => second_known,
                    ((truth, rests_on), Some((_, also))) => Some((truth, rests_on | also)),
                    _ => None,
                }
            }
            (Op::Eq, _, _) if super::shapes::holds(arena, condition) => {
                Some((true, Assumptions::NONE))
            }
            (op, &[a, b], _) if op.is_comparison() => self.compare_linearly(arena, op, a, b),
            _ => None,
        }
    }
}
