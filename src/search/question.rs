//! A claim with some variables singled out as constants: for which of their values does it hold,
//! whatever the other variables are?
//!
//! A value for each constant is a *point*. A point is bad if some *witness*, a value for each other
//! variable, breaks the claim there. A witness may depend on the point, as `x = c - 1` does, and then
//! one of them rules out many points.

use super::Effort;
use super::enumerate::Leaf;
use crate::eval::batch::{self, Batch, Rows, each_row, has_column};
use crate::eval::inputs::{Generator, Slot};
use crate::eval::{self, fold_all, substitute};
use crate::ir::{Arena, Assumption, Assumptions, Id, Notation, Op, Signature, Type, Value};
use crate::prove::{Values, Verdict};
use crate::rule::TypedClaim;
use crate::syntax::print;
use smallvec::SmallVec;
use std::cmp::Ordering;

const BLOCK: usize = Rows::BITS as usize;
/// With no more bits than this in the other variables, every value of theirs is a witness.
const FEW_BITS: u32 = 8;
const RANDOM_WITNESSES: usize = 96;
const MOST_RELATED: usize = 48;
/// One proof gets one share in so many of the budget.
const SHARE_OF_A_PROOF: u64 = 8;

pub type Point = SmallVec<[Value; 4]>;
/// For each variable that is no constant, a literal or a small expression in the constants.
pub type Witness = SmallVec<[Id; 2]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Label {
    /// No witness breaks the claim.
    Good,
    Bad,
    /// No witness meets its condition and its promises.
    Vacuous,
}

#[derive(Clone)]
pub struct Question {
    pub claim: TypedClaim,
    pub assuming: Assumptions,
    pub constants: Vec<Id>,
    /// The other variables.
    pub free: Vec<Id>,
    pub witnesses: Vec<Witness>,
    /// Whether the witnesses are all that there are.
    pub has_all_witnesses: bool,
}

impl Question {
    /// The error says what of the claim no search can work on.
    pub fn new(
        claim: &TypedClaim,
        assuming: Assumptions,
        names: &[&str],
    ) -> Result<Question, String> {
        let mut claim = claim.clone().map(fold_all);
        let conditions = claim
            .condition
            .map_or(Vec::new(), |all| value_conditions(&claim.arena, all));
        claim.condition = claim.arena.conjunction(conditions);

        let arena = &claim.arena;
        let nodes = claim.nodes();
        let is_plain = |&&id: &&Id| {
            has_column(arena, id)
                && (!arena.scalar(id).is_weak() || matches!(arena.op(id), Op::Const | Op::Select))
        };
        if let Some(&part) = nodes.iter().rfind(|id| !is_plain(id)) {
            return Err(format!(
                "`{}` is no plain integer, bool or float",
                print(arena, part)
            ));
        }
        let mut free: Vec<Id> = nodes
            .into_iter()
            .filter(|&id| arena.op(id) == Op::Var)
            .collect();
        let mut constants = Vec::new();
        for &name in names {
            if let Some(position) = free.iter().position(|&id| arena.name(id) == name) {
                constants.push(free.remove(position));
            }
        }

        let mut question = Question {
            has_all_witnesses: bits_in(arena, &free) <= FEW_BITS,
            claim,
            assuming,
            constants,
            free,
            witnesses: Vec::new(),
        };
        question.choose_witnesses();
        Ok(question)
    }

    fn choose_witnesses(&mut self) {
        let mut generator = self.generator(&self.free);
        let mut inputs: Vec<Point> = Vec::new();
        if self.has_all_witnesses {
            inputs = all_points(&self.claim.arena, &self.free);
            // Neighbours break the same points, so a shuffle finds the bad ones sooner.
            inputs.sort_by_cached_key(|input| {
                input
                    .first()
                    .map(|value| eval::inputs::mix(value.bits as u64))
            });
        } else {
            inputs.resize_with(RANDOM_WITNESSES, || generator.next_input().into());
        }
        let literals: Vec<Witness> = inputs.iter().map(|input| self.literals(input)).collect();

        let (first, rest) = literals.split_at(literals.len().min(8));
        let mut witnesses = first.to_vec();
        let related: Vec<Vec<Id>> = self
            .free
            .clone()
            .into_iter()
            .map(|id| self.related_terms(id))
            .collect();
        let longest = related.iter().map(Vec::len).max().unwrap_or(0);
        for number in 0..longest.min(MOST_RELATED) {
            for (position, terms) in related.iter().enumerate() {
                // The other variables are 0 in one witness, and anything in another.
                let zeros = self
                    .free
                    .iter()
                    .map(|&id| Value::zero(self.claim.arena.scalar(id)));
                let zeros = self.literals(&zeros.collect::<Point>());
                for mut witness in [zeros, literals[number % literals.len()].clone()] {
                    witness[position] = terms.get(number).copied().unwrap_or(witness[position]);
                    witnesses.push(witness);
                }
            }
        }
        witnesses.extend_from_slice(rest);
        for witness in witnesses {
            if !self.witnesses.contains(&witness) {
                self.witnesses.push(witness);
            }
        }
    }

    fn literals(&mut self, values: &[Value]) -> Witness {
        values
            .iter()
            .map(|&value| self.claim.arena.constant(value, 1))
            .collect()
    }

    /// A generator of values for `variables`, which knows the claim's literals.
    pub fn generator(&self, variables: &[Id]) -> Generator {
        let arena = &self.claim.arena;
        let slots = variables.iter().map(|&id| Slot::any(arena.scalar(id)));
        Generator::new(slots.collect(), self.literals_of_claim())
    }

    pub fn literals_of_claim(&self) -> Vec<Value> {
        let nodes = self.claim.nodes().into_iter();
        let values = nodes.filter_map(|id| self.claim.arena.value(id));
        values.filter(|value| !value.scalar.is_weak()).collect()
    }

    /// Small expressions in the other constants that have the type of `variable`, simplest first.
    pub fn related_terms(&mut self, variable: Id) -> Vec<Id> {
        let arena = &mut self.claim.arena;
        let ty = arena.ty(variable);
        let mut plain = self.constants.clone();
        plain.retain(|&id| id != variable && arena.scalar(id).is_int() == ty.scalar.is_int());
        if !ty.scalar.is_int() {
            plain.retain(|&id| arena.ty(id) == ty);
            return plain;
        }
        let plain: Vec<Id> = plain
            .into_iter()
            .map(|id| arena.cast(id, ty.scalar))
            .collect();
        let one = arena.int(ty, 1);

        let mut terms = plain.clone();
        for &a in &plain {
            terms.extend([Op::Sub, Op::Add].map(|op| arena.apply(op, &[a, one])));
            terms.extend([Op::Not, Op::Neg].map(|op| arena.apply(op, &[a])));
            terms.push(arena.apply(Op::Shl, &[one, a]));
        }
        for op in [
            Op::Sub,
            Op::Add,
            Op::Xor,
            Op::And,
            Op::Or,
            Op::Shl,
            Op::Shr,
            Op::Mul,
        ] {
            for &a in &plain {
                let others = plain
                    .iter()
                    .filter(|&&b| a < b || (a > b && !op.is_commutative()));
                terms.extend(others.map(|&b| arena.apply(op, &[a, b])));
            }
        }
        terms
    }

    /// The value at `point` of an expression in the constants. It is small, so this may recurse.
    pub fn value_at(&self, term: Id, point: &[Value]) -> Value {
        let arena = &self.claim.arena;
        if let Some(position) = self.constants.iter().position(|&own| own == term) {
            return point[position];
        }
        arena.value(term).unwrap_or_else(|| {
            let operands: Point = arena
                .args(term)
                .iter()
                .map(|&arg| self.value_at(arg, point))
                .collect();
            let op = match arena.op(term) {
                Op::MixedCompare => arena[term].comparison(),
                op => op,
            };
            eval::apply(op, arena.scalar(term), &operands)
        })
    }

    /// These expressions in the constants as the leaves of a bank, with a row for each of `points`.
    pub fn leaves(&self, nodes: &[Id], points: &[&Point]) -> Vec<Leaf> {
        let leaf = |&node: &Id| {
            let bits = |point: &&Point| self.value_at(node, point).bits as u64;
            Leaf {
                node,
                values: points.iter().map(bits).collect(),
                keeps: 0,
            }
        };
        nodes.iter().map(leaf).collect()
    }

    /// What the witnesses say of each point.
    pub fn label(&self, points: &[Point], effort: &mut Effort) -> Vec<Label> {
        let claim = &self.claim;
        let nodes = claim.nodes();
        let mut batch = Batch::new(&claim.arena, &nodes, BLOCK).expect("every node has a column");
        let mut labels = vec![Label::Vacuous; points.len()];
        let mut open: Vec<usize> = (0..points.len()).collect();
        for witness in &self.witnesses {
            effort.charge((open.len().next_multiple_of(BLOCK) * nodes.len()) as u64);
            for block in open.chunks(BLOCK) {
                let points = block.iter().map(|&number| &points[number]);
                self.set_inputs(&mut batch, points, witness);
                batch.run(block.len());

                let mut counted = Rows::MAX >> (BLOCK - block.len());
                if let Some(condition) = claim.condition {
                    counted &= batch.rows_where(condition);
                }
                if !self.is_unconditional() {
                    counted = batch.rows_that_keep(claim.left, self.assuming, counted);
                }
                let broken = batch.rows_that_differ(claim.left, claim.right, self.assuming);
                for row in each_row(counted) {
                    labels[block[row]] = if broken >> row & 1 == 1 {
                        Label::Bad
                    } else {
                        Label::Good
                    };
                }
            }
            open.retain(|&number| labels[number] != Label::Bad);
        }
        labels
    }

    /// How the left side compares with the right at the first witness that tells them apart. Both are integers.
    pub fn order_of_sides(&self, point: &Point, effort: &mut Effort) -> Ordering {
        let claim = &self.claim;
        let nodes = claim.nodes();
        let mut batch = Batch::new(&claim.arena, &nodes, 1).expect("every node has a column");
        for witness in &self.witnesses {
            effort.charge((BLOCK * nodes.len()) as u64);
            self.set_inputs(&mut batch, std::iter::once(point), witness);
            batch.run(1);
            let is_met = claim
                .condition
                .is_none_or(|id| batch.rows_where(id) & 1 == 1);
            let [left, right] = [claim.left, claim.right].map(|side| batch.value(side, 0).int());
            if is_met && left != right {
                return left.cmp(&right);
            }
        }
        Ordering::Equal
    }

    /// Each constant that is a shift's count, with the width of what it shifts.
    pub fn counts(&self) -> Vec<(Id, u32)> {
        let arena = &self.claim.arena;
        let mut shifts = self.claim.nodes();
        shifts.retain(|&id| arena.op(id).signature() == Signature::Shift);
        let counts = shifts
            .iter()
            .map(|&id| (arena.arg(id, 1), arena.scalar(id).bits()));
        counts
            .filter(|(count, _)| self.constants.contains(count))
            .collect()
    }

    fn set_inputs<'a>(
        &self,
        batch: &mut Batch,
        points: impl Iterator<Item = &'a Point> + Clone,
        witness: &Witness,
    ) {
        let variables = self.constants.iter().chain(&self.free);
        for (&variable, &term) in variables.zip(self.constants.iter().chain(witness)) {
            let column = batch.column_mut(variable);
            if let Some(literal) = self.claim.arena.value(term) {
                column.fill(batch::entry(literal));
                continue;
            }
            for (entry, point) in column.iter_mut().zip(points.clone()) {
                *entry = batch::entry(self.value_at(term, point));
            }
        }
    }

    /// Whether the claim fails wherever its condition holds and its sides differ: no promise excuses an input.
    pub fn is_unconditional(&self) -> bool {
        let arena = &self.claim.arena;
        let reads_float_bits = |id: Id| matches!(arena.op(id), Op::Bitcast | Op::Copysign);
        self.assuming.is_empty() && !self.claim.nodes().into_iter().any(reads_float_bits)
    }

    /// The condition on the constants that `witness` does not break the claim.
    pub fn instance(&mut self, witness: &Witness) -> Id {
        let claim = &mut self.claim;
        let arena = &mut claim.arena;
        let zeros_are_equal = self.assuming.implied().has(Assumption::NoSignedZero);
        let mut holds = same(arena, claim.left, claim.right, zeros_are_equal);
        if let Some(condition) = claim.condition {
            let is_excused = arena.apply(Op::Not, &[condition]);
            holds = arena.apply(Op::LogicOr, &[is_excused, holds]);
        }
        let term = |id: Id| {
            self.free
                .iter()
                .position(|&own| own == id)
                .map(|position| witness[position])
        };
        let instance = substitute(arena, holds, term);
        fold_all(arena, instance)
    }

    /// The prover's verdict on the claim where `guard` holds. A counterexample's point is returned,
    /// and its witness is kept.
    pub fn check(&mut self, guard: Id, effort: &mut Effort) -> (Verdict, Option<Point>) {
        let mut claim = self.claim.clone();
        claim.condition = claim
            .arena
            .conjunction(claim.condition.into_iter().chain([guard]));
        self.check_claim(&claim, effort)
    }

    /// The same at one point.
    pub fn check_at(&mut self, point: &Point, effort: &mut Effort) -> Verdict {
        let literals = self.literals(point);
        let literal = |id: Id| {
            self.constants
                .iter()
                .position(|&own| own == id)
                .map(|position| literals[position])
        };
        let claim = self
            .claim
            .clone()
            .map(|arena, root| substitute(arena, root, literal));
        self.check_claim(&claim, effort).0
    }

    fn check_claim(&mut self, claim: &TypedClaim, effort: &mut Effort) -> (Verdict, Option<Point>) {
        let attempt = effort.ask(
            claim,
            self.assuming,
            effort.share(SHARE_OF_A_PROOF),
            Values::Raw,
        );
        if attempt.verdict != Verdict::Refuted {
            return (attempt.verdict, None);
        }
        let witness = self.literals(&values_in(&self.claim.arena, &attempt.input, &self.free));
        self.witnesses.retain(|own| *own != witness);
        self.witnesses.insert(0, witness);
        (
            attempt.verdict,
            Some(values_in(
                &self.claim.arena,
                &attempt.input,
                &self.constants,
            )),
        )
    }
}

/// The values that `input` gives `variables`. One that it leaves open is 0.
pub fn values_in(arena: &Arena, input: &[(Id, Value)], variables: &[Id]) -> Point {
    let value = |&variable: &Id| match input.iter().find(|(own, _)| *own == variable) {
        Some(&(_, value)) => value.canonical(),
        None => Value::zero(arena.scalar(variable)),
    };
    variables.iter().map(value).collect()
}

pub fn bits_in(arena: &Arena, variables: &[Id]) -> u32 {
    variables.iter().map(|&id| arena.scalar(id).bits()).sum()
}

/// Every way to give values to a few small variables.
pub fn all_points(arena: &Arena, variables: &[Id]) -> Vec<Point> {
    let point = |mut number: u128| {
        let next = |&id: &Id| {
            let value = Value::from_bits(arena.scalar(id), number);
            number >>= arena.scalar(id).bits();
            value.canonical()
        };
        variables.iter().map(next).collect()
    };
    (0..1 << bits_in(arena, variables)).map(point).collect()
}

/// The parts of a condition, without those like `const(c)` that are not about values.
fn value_conditions(arena: &Arena, all: Id) -> Vec<Id> {
    let mut conditions = Vec::new();
    let mut pending = vec![all];
    while let Some(id) = pending.pop() {
        if matches!(arena.op(id), Op::LogicAnd | Op::And) {
            pending.extend(arena.args(id).iter().rev());
        } else if arena.op(id).notation() != Notation::Condition {
            conditions.push(id);
        }
    }
    conditions
}

/// The condition that two values are the same, where all NaNs are.
pub fn same(arena: &mut Arena, a: Id, b: Id, zeros_are_equal: bool) -> Id {
    let mut are_equal = arena.apply(Op::Eq, &[a, b]);
    let scalar = arena.scalar(a);
    if !scalar.is_float() {
        return are_equal;
    }
    if !zeros_are_equal {
        // Only their reciprocals tell the two zeros apart.
        let reciprocals = [a, b].map(|id| arena.apply(Op::Rcp, &[id]));
        let have_one_sign = arena.apply(Op::Eq, &reciprocals);
        are_equal = arena.apply(Op::LogicAnd, &[are_equal, have_one_sign]);
    }
    let are_nan = [a, b].map(|id| arena.node(Op::IsNan, Type::BOOL, &[id]));
    let are_both_nan = arena.apply(Op::LogicAnd, &are_nan);
    arena.apply(Op::LogicOr, &[are_equal, are_both_nan])
}
