//! Rewrites a bitwise expression of up to four operands, or anything that only a few conditions decide, from its
//! truth table.

use super::build;
use crate::eval::{self, batch};
use crate::ir::{Arena, Assumptions, Id, Op, Scalar, Type, Value};
use crate::rewrite::workspace::{Proposal, Site, Workspace};
use crate::rule::View;
use smallvec::SmallVec;
use std::sync::OnceLock;

const MOST_LEAVES: usize = 4;
const MOST_OPERATIONS: usize = 20;
/// The table of each leaf: one bit for each row.
const COLUMNS: [u16; MOST_LEAVES] = [0xaaaa, 0xcccc, 0xf0f0, 0xff00];

type Leaves = SmallVec<[Id; MOST_LEAVES]>;

/// The cheapest way to compute a function of three leaves: an operation on other such functions.
#[derive(Clone, Copy, Debug)]
struct Recipe {
    cost: u8,
    op: Op,
    operands: [u8; 3],
}

/// Conditions also have `==` and `?:`.
fn recipes(is_condition: bool) -> &'static [Recipe; 256] {
    static TABLES: [OnceLock<[Recipe; 256]>; 2] = [OnceLock::new(), OnceLock::new()];
    TABLES[usize::from(is_condition)].get_or_init(|| {
        let mut table = [Recipe {
            cost: u8::MAX,
            op: Op::Var,
            operands: [0; 3],
        }; 256];
        let mut levels: Vec<Vec<u8>> =
            vec![COLUMNS[..3].iter().map(|&column| column as u8).collect()];
        levels[0]
            .iter()
            .chain(&[0, 0xff])
            .for_each(|&function| table[usize::from(function)].cost = 0);
        while table.iter().any(|recipe| recipe.cost == u8::MAX) {
            let (cost, mut level) = (levels.len(), Vec::new());
            let mut offer = |function: u8, op: Op, operands: [u8; 3]| {
                if table[usize::from(function)].cost == u8::MAX {
                    table[usize::from(function)] = Recipe {
                        cost: cost as u8,
                        op,
                        operands,
                    };
                    level.push(function);
                }
            };
            let pairs = |total: usize| {
                (0..=total)
                    .rev()
                    .flat_map(|own| {
                        levels[own]
                            .iter()
                            .flat_map(|&a| levels[total - own].iter().map(move |&b| (a, b)))
                            .collect::<Vec<_>>()
                    })
                    .collect::<Vec<_>>()
            };
            for (a, b) in pairs(cost - 1) {
                [(a & b, Op::And), (a | b, Op::Or), (a ^ b, Op::Xor)]
                    .into_iter()
                    .for_each(|(function, op)| offer(function, op, [a, b, 0]));
            }
            levels[cost - 1]
                .iter()
                .for_each(|&a| offer(!a, Op::Not, [a, 0, 0]));
            for (a, b) in if is_condition {
                pairs(cost - 1)
            } else {
                Vec::new()
            } {
                offer(!(a ^ b), Op::Eq, [a, b, 0]);
                levels[0]
                    .iter()
                    .for_each(|&leaf| offer(leaf & a | !leaf & b, Op::Select, [leaf, a, b]));
                levels[0]
                    .iter()
                    .for_each(|&leaf| offer(a & leaf | !a & b, Op::Select, [a, leaf, b]));
                levels[0]
                    .iter()
                    .for_each(|&leaf| offer(a & b | !a & leaf, Op::Select, [a, b, leaf]));
            }
            levels.push(level);
        }
        table
    })
}

/// An expression cut at its leaves.
#[derive(Default)]
struct Circuit {
    leaves: Leaves,
    /// Operands first.
    operations: SmallVec<[Id; 8]>,
    /// Whether there is more to it than a chain of `&` or of `|` over different leaves.
    is_promising: bool,
}

impl Circuit {
    fn read(&mut self, arena: &Arena, id: Id, is_inside: &impl Fn(Id) -> bool) -> Option<()> {
        if self.leaves.contains(&id) || self.operations.contains(&id) {
            self.is_promising = true;
        } else if is_inside(id) {
            let (op, first) = (
                View::of(arena.op(id)).op,
                self.operations
                    .first()
                    .map(|&first| View::of(arena.op(first)).op),
            );
            self.is_promising |= op != Op::Const
                && (!matches!(op, Op::And | Op::Or) || first.is_some_and(|first| first != op));
            // This stands in for the node while its operands are read, and bounds the depth.
            self.operations.insert(0, id);
            (self.operations.len() <= MOST_OPERATIONS).then_some(())?;
            arena
                .args(id)
                .iter()
                .try_for_each(|&arg| self.read(arena, arg, is_inside))?;
            self.operations.retain(|own| *own != id);
            self.operations.push(id);
        } else {
            self.leaves.push(id);
        }
        (self.leaves.len() <= MOST_LEAVES).then_some(())
    }

    /// The root's value in each row.
    fn table(&self, arena: &Arena) -> SmallVec<[Value; 16]> {
        let is_whole =
            |&id: &Id| arena.scalar(id).is_machine_int() || arena.scalar(id) == Scalar::Bool;
        let (rows, mut entries) = (1 << self.leaves.len(), [[0; 16]; MOST_LEAVES]);
        for (at, &leaf) in self.leaves.iter().enumerate() {
            entries[at] = std::array::from_fn(|row| -((row >> at & 1) as i64));
            batch::wrap(&mut entries[at], arena.scalar(leaf));
        }
        let inputs: SmallVec<[_; MOST_LEAVES]> = self
            .leaves
            .iter()
            .zip(&entries)
            .map(|(&leaf, own)| (leaf, &own[..rows]))
            .collect();
        let scalar = arena.scalar(self.operations[self.operations.len() - 1]);
        let are_whole = self.operations.iter().all(is_whole);
        match are_whole
            .then(|| batch::run(arena, self.operations.iter().copied(), &inputs))
            .flatten()
        {
            Some(column) => column
                .into_iter()
                .map(|entry| Value::from_int(scalar, entry.into()))
                .collect(),
            None => (0..rows).map(|row| self.at(arena, row)).collect(),
        }
    }

    /// The root's value where the leaves are all ones or all zeros as the bits of `row` say.
    fn at(&self, arena: &Arena, row: usize) -> Value {
        let mut values = SmallVec::<[Value; MOST_OPERATIONS]>::new();
        for &id in &self.operations {
            let value_of = |arg: &Id| match self.leaves.iter().position(|leaf| leaf == arg) {
                Some(at) => Value::from_int(arena.scalar(*arg), -((row >> at & 1) as i128)),
                None => {
                    values[self
                        .operations
                        .iter()
                        .position(|own| own == arg)
                        .unwrap_or(0)]
                }
            };
            let args: SmallVec<[Value; 3]> = arena.args(id).iter().map(value_of).collect();
            values.push(
                arena
                    .value(id)
                    .unwrap_or_else(|| eval::apply(arena.op(id), arena.scalar(id), &args))
                    .canonical(),
            );
        }
        values[values.len() - 1]
    }
}

/// Whether constants and conditions alone decide `id`.
fn is_decided_by_conditions(arena: &Arena, id: Id, depth: u32) -> bool {
    let is_decided = |&arg: &Id| {
        arena.scalar(arg) == Scalar::Bool
            || arena.op(arg) == Op::Const
            || (depth > 0 && is_decided_by_conditions(arena, arg, depth - 1))
    };
    arena.op(id).is_lanewise()
        && !matches!(
            arena.op(id),
            Op::Recurrence | Op::MixedCompare | Op::Bitcast
        )
        && !arena.scalar(id).is_weak()
        && arena.args(id).iter().all(is_decided)
}

pub fn simplify(work: &mut Workspace, site: Site) -> Option<Proposal> {
    const DEEPEST: u32 = 4;
    let (arena, node) = (&work.arena, site.node);
    let is_bitwise = |id: Id| {
        matches!(arena.op(id), Op::And | Op::Or | Op::Xor | Op::Not)
            || (arena.is_sign_cast(id) && id != node)
    };
    let is_of_conditions = is_decided_by_conditions(arena, node, DEEPEST);
    let mut circuit = Circuit::default();
    if is_of_conditions {
        circuit.read(arena, node, &|id| {
            arena.op(id) == Op::Const || is_decided_by_conditions(arena, id, DEEPEST)
        })?;
    } else if is_bitwise(node) && arena.scalar(node).is_machine_int() {
        circuit.read(arena, node, &is_bitwise)?;
    } else if matches!(arena.op(node), Op::Add | Op::Sub) && arena.scalar(node).is_machine_int() {
        // Each bit of a sum's terms adds the same multiple of its weight, so a sum that is 0 or -1 on each row is bitwise,
        // and one that is 0 or 1 is the negation of that.
        let sums = outer_sums(arena, node)?;
        circuit.read(arena, node, &|id| is_bitwise(id) || sums.contains(&id))?;
        let has_sum_inside = circuit
            .operations
            .iter()
            .any(|&id| is_bitwise(id) && arena.args(id).iter().any(|arg| sums.contains(arg)));
        (!has_sum_inside).then_some(())?;
    }
    // One operation can only go where its two conditions are related, as in `(a < b) ^ (b <= a)`.
    let fewest = if is_of_conditions && circuit.leaves.len() == 2 && arena.args(node).len() == 2 {
        1
    } else {
        2
    };
    if circuit
        .operations
        .iter()
        .filter(|&&id| arena.is_operation(id))
        .count()
        < fewest
        || !circuit.is_promising
    {
        return None;
    }
    let (ty, leaves) = (arena.ty(node), circuit.leaves.clone());
    let values = circuit.table(arena);
    let is_negated = !is_of_conditions && values.iter().any(|value| value.bits == 1);
    if !is_of_conditions
        && values.iter().any(|value| {
            value.bits != 0 && value.bits != if is_negated { 1 } else { ty.scalar.mask() }
        })
    {
        return None;
    }
    let (possible, rests_on) = possible_rows(work, &leaves, is_of_conditions);
    let mut occurring = (0..values.len())
        .filter(|row| possible >> row & 1 == 1)
        .map(|row| values[row]);
    let first = occurring.next()?;
    let (other, is_bool) = (
        occurring.clone().find(|&value| value != first),
        ty.scalar == Scalar::Bool,
    );
    let after = match other {
        None => work.arena.constant(first, ty.lanes),
        Some(other) if occurring.any(|value| value != first && value != other) => return None,
        Some(other) => {
            let (low, high) = if first.bits < other.bits {
                (first, other)
            } else {
                (other, first)
            };
            let table = (0..16).fold(0, |table, row| {
                table | u16::from(values[row % values.len()] == high) << row
            });
            let typed: Leaves = leaves
                .iter()
                .map(|&leaf| {
                    if is_of_conditions {
                        leaf
                    } else {
                        work.arena.reinterpret(leaf, ty.scalar)
                    }
                })
                .collect();
            let finish = |work: &mut Workspace, found: Id, is_opposite: bool| match is_opposite {
                _ if is_negated => work.arena.apply(Op::Neg, &[found]),
                _ if is_bool || !is_of_conditions => found,
                true => build::choose(work, found, low, high),
                false => build::choose(work, found, high, low),
            };
            let forms = [(table, false), (!table, true)]
                .into_iter()
                .take(if is_bool || !is_of_conditions { 1 } else { 2 });
            let forms = forms.filter_map(|(table, is_opposite)| {
                cheapest(work, &typed, table, possible)
                    .map(|found| finish(work, found, is_opposite))
            });
            forms
                .collect::<SmallVec<[Id; 2]>>()
                .into_iter()
                .rev()
                .max_by_key(|&after| work.gain(site, after))?
        }
    };
    let note = |work: &mut Workspace| {
        let names = crate::diagnostic::listed(leaves.iter().map(|&leaf| work.text(leaf)), "and");
        if is_of_conditions {
            format!("Both forms agree in each case of {names}.")
        } else {
            format!("Bit by bit, both forms have the same truth table in {names}.")
        }
    };
    (work.gain(site, after) > 0).then(|| Proposal::new(after).assuming(rests_on).noting(work, note))
}

/// The additions, subtractions, negations and their constants at the top of `root`, if some term is bitwise.
fn outer_sums(arena: &Arena, root: Id) -> Option<SmallVec<[Id; 8]>> {
    let (mut sums, mut at, mut has_bitwise): (SmallVec<[Id; 8]>, _, _) =
        (smallvec::smallvec![root], 0, false);
    while let Some(&id) = sums.get(at).filter(|_| sums.len() < 8) {
        has_bitwise |= arena
            .args(id)
            .iter()
            .any(|&arg| matches!(arena.op(arg), Op::And | Op::Or | Op::Xor));
        sums.extend(
            arena
                .args(id)
                .iter()
                .copied()
                .filter(|&arg| matches!(arena.op(arg), Op::Add | Op::Sub | Op::Neg | Op::Const)),
        );
        at += 1;
    }
    (has_bitwise && at == sums.len()).then_some(sums)
}

/// The rows that can occur, where one leaf says something of another.
fn possible_rows(work: &mut Workspace, leaves: &[Id], are_conditions: bool) -> (u16, Assumptions) {
    let (arena, mut possible, mut rests_on) = (&work.arena, u16::MAX, Assumptions::NONE);
    for (a, b) in super::chains::pairs(leaves.len()) {
        let (own, other) = (leaves[a], leaves[b]);
        if let Some((own, other)) = arena.value(own).zip(arena.value(other)) {
            // Two constants: a row occurs if some bit has it.
            for (own_bit, other_bit) in [(false, false), (false, true), (true, false), (true, true)]
            {
                let side = |bits: u128, is_set: bool| if is_set { bits } else { !bits };
                if side(own.bits, own_bit) & side(other.bits, other_bit) & own.scalar.mask() == 0 {
                    possible &= !(side(COLUMNS[a].into(), own_bit)
                        & side(COLUMNS[b].into(), other_bit))
                        as u16;
                }
            }
        }
        let operands = |id: Id| {
            arena
                .args(id)
                .iter()
                .map(|&arg| arena.under_sign_casts(arg))
                .filter(|&arg| arena.op(arg) != Op::Const)
        };
        if !are_conditions
            || arena.ty(own) != Type::BOOL
            || !operands(own).any(|arg| operands(other).any(|own| own == arg))
        {
            continue;
        }
        for truth in [true, false] {
            work.knowledge.enter_guarded();
            work.knowledge.assume(arena, own, truth);
            if let Some((implied, also)) = work.knowledge.decide(arena, other) {
                possible &= !(if truth { COLUMNS[a] } else { !COLUMNS[a] }
                    & if implied { !COLUMNS[b] } else { COLUMNS[b] });
                rests_on |= also;
            }
            work.knowledge.leave();
        }
    }
    (possible, rests_on)
}

/// `table` with the leaf at `at` fixed, as a table of the three others.
fn with_fixed(table: u16, at: usize, bit: usize) -> u8 {
    (0..8).fold(0, |fixed, row: usize| {
        fixed
            | ((table >> ((row >> at << (at + 1)) | bit << at | row & ((1 << at) - 1)) & 1) as u8)
                << row
    })
}

/// An expression that has `table` on the `possible` rows: a recipe for three leaves, perhaps joined with the fourth.
fn cheapest(work: &mut Workspace, leaves: &[Id], table: u16, possible: u16) -> Option<Id> {
    let is_condition = work.arena.scalar(leaves[0]) == Scalar::Bool;
    let recipes = recipes(is_condition);
    let free_to_flip = (0..leaves.len())
        .filter(|&at| {
            is_condition
                && work.is_unshared(leaves[at])
                && build::opposite(work, leaves[at]).is_some()
        })
        .fold(0, |all, at| all | 1 << at);
    let mut best = None::<(u8, usize, usize, u8, Option<Op>)>;
    for flips in (0..16usize).filter(|flips| flips & !free_to_flip == 0) {
        let flipped =
            |table: u16| (0..16).fold(0, |all, row| all | (table >> (row ^ flips) & 1) << row);
        let (table, possible) = (flipped(table), flipped(possible));
        for apart in (0..MOST_LEAVES).rev().take(if leaves.len() == MOST_LEAVES {
            MOST_LEAVES
        } else {
            1
        }) {
            let [clear, set, clear_counts, set_counts] =
                [(table, 0), (table, 1), (possible, 0), (possible, 1)]
                    .map(|(table, bit)| with_fixed(table, apart, bit));
            let ways = [
                (
                    None,
                    (clear ^ set) & clear_counts & set_counts == 0,
                    clear & clear_counts | set & set_counts,
                    clear_counts | set_counts,
                ),
                (Some(Op::And), clear & clear_counts == 0, set, set_counts),
                (Some(Op::Or), !set & set_counts == 0, clear, clear_counts),
                (
                    Some(Op::Xor),
                    (clear ^ !set) & clear_counts & set_counts == 0,
                    clear & clear_counts | !set & set_counts,
                    clear_counts | set_counts,
                ),
            ];
            for (join, _, wanted, counts) in ways
                .into_iter()
                .filter(|&(join, fits, ..)| fits && (join.is_none() || apart < leaves.len()))
            {
                let fillings = std::iter::successors(Some(!counts), |&free| {
                    (free != 0).then(|| (free - 1) & !counts)
                });
                let usable = fillings
                    .map(|free| wanted & counts | free)
                    .filter(|&function| {
                        (leaves.len()..3).all(|at| {
                            with_fixed(function.into(), at, 0) == with_fixed(function.into(), at, 1)
                        })
                    });
                for function in usable {
                    let cost = recipes[usize::from(function)].cost + u8::from(join.is_some());
                    best = best
                        .filter(|best| best.0 <= cost)
                        .or(Some((cost, flips, apart, function, join)));
                }
            }
        }
    }
    let (_, flips, apart, function, join) = best?;
    let mut operands: Leaves = leaves
        .iter()
        .enumerate()
        .map(|(at, &leaf)| {
            if flips >> at & 1 == 1 {
                build::not(work, leaf)
            } else {
                leaf
            }
        })
        .collect();
    let last = (apart < operands.len()).then(|| operands.remove(apart));
    let built = cook(work, recipes, function, &operands, work.arena.ty(leaves[0]));
    Some(
        join.zip(last)
            .map_or(built, |(op, last)| gate(work, op, &[built, last])),
    )
}

fn cook(
    work: &mut Workspace,
    recipes: &[Recipe; 256],
    function: u8,
    leaves: &[Id],
    ty: Type,
) -> Id {
    let recipe = recipes[usize::from(function)];
    if recipe.cost == 0 {
        let leaf = leaves
            .iter()
            .zip(COLUMNS)
            .find(|&(_, column)| column as u8 == function);
        return leaf.map_or_else(
            || work.arena.int(ty, if function == 0xff { -1 } else { 0 }),
            |(&leaf, _)| leaf,
        );
    }
    let operands: SmallVec<[Id; 3]> = recipe.operands[..recipe.op.arity().unwrap_or(1)]
        .iter()
        .map(|&operand| cook(work, recipes, operand, leaves, ty))
        .collect();
    gate(work, recipe.op, &operands)
}

fn gate(work: &mut Workspace, op: Op, operands: &[Id]) -> Id {
    let is_condition = work.arena.ty(operands[0]) == Type::BOOL;
    work.build(
        if is_condition && op == Op::And {
            Op::LogicAnd
        } else if is_condition && op == Op::Or {
            Op::LogicOr
        } else {
            op
        },
        operands,
    )
}
