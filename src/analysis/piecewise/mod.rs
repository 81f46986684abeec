//! An expression that depends on one integer, as an exact piecewise linear function of it.
//!
//! The integer is the *subject*: a node that every path from the root to a variable leads through, which in graph
//! terms *dominates* the variables. The expression is evaluated symbolically, on a whole span of the subject's
//! values at once, with a [`Line`] for each node. Where an operation is not one line on the span, it names the value
//! at which it breaks, and each half is tried again. For `x: u8`, `min(x + 200, 210)` breaks at 10, where the `min`
//! changes sides, and at 56, where the sum wraps: it is `x + 200` on `0..=9`, 210 on `10..=55`, and `x - 56` above.
//!
//! Invariant: unlike facts, the result is no approximation. On each stretch, the line gives the expression's value
//! for every value of the subject that its facts allow.

mod line;
mod program;
mod span;

use super::Facts;
use super::integer::{IntFacts, low_bits};
use super::interval::Interval;
use crate::eval::batch;
use crate::ir::{Arena, Id, Op, Scalar};
use line::Obstacle;
use program::Program;
use smallvec::{SmallVec, smallvec};
use span::Span;

pub use line::Line;

const MOST_OPERATIONS: usize = 14;
const MOST_STRETCHES: usize = 40;
/// A subject with no more values than this can be tried at each.
const FEW_VALUES: i128 = 256;

/// One piece of a function: the line that it follows on `from..=to`.
#[derive(Clone, Copy, Debug)]
pub struct Stretch {
    pub from: i128,
    pub to: i128,
    pub line: Line,
}

impl Stretch {
    /// The bounds of its values. A line is monotonic, so they are at the ends.
    pub fn values(&self) -> Interval {
        Interval::spanning(self.line.at(self.from), self.line.at(self.to))
    }
}

/// A part that all of an expression depends on, and nothing else.
#[derive(Clone, Debug)]
pub struct Subject {
    pub id: Id,
    /// The operations above it, the root first.
    pub operations: SmallVec<[Id; MOST_OPERATIONS]>,
}

/// The subjects of `root`, nearest first. Those of `(x + y) * 2 < 9` are `(x + y) * 2` and `x + y`.
pub fn subjects(arena: &Arena, root: Id) -> SmallVec<[Subject; 2]> {
    let mut found = SmallVec::new();
    let mut operations: SmallVec<[Id; MOST_OPERATIONS]> = SmallVec::new();
    // Every path from the root to a variable leads through `id` or through one of these, which are sorted. Users
    // have greater ids than their operands, so the last is under none of the others, and is the next to be opened.
    let mut frontier: SmallVec<[Id; 8]> = SmallVec::new();
    let mut variables_met = 0;

    let mut id = root;
    while operations.len() < MOST_OPERATIONS && can_be_followed(arena, id) {
        operations.push(id);
        for &arg in arena.args(id) {
            let op = arena.op(arg);
            if op == Op::Const {
                continue;
            }
            if let Err(position) = frontier.binary_search(&arg) {
                frontier.insert(position, arg);
                if op == Op::Var {
                    variables_met += 1;
                }
            }
        }
        // A variable cannot be opened, so with two of them the frontier never narrows to one node again.
        if variables_met > 1 {
            break;
        }

        let Some(next) = frontier.pop() else {
            break;
        };
        id = next;
        if frontier.is_empty() && can_be_subject(arena, id) {
            let operations = SmallVec::from_slice(&operations);
            found.push(Subject { id, operations });
        }
    }
    found
}

fn can_be_subject(arena: &Arena, id: Id) -> bool {
    arena.scalar(id).is_machine_int() && !arena.is_sign_cast(id)
}

/// Whether `id` is a scalar operation from integers to an integer.
fn can_be_followed(arena: &Arena, id: Id) -> bool {
    let is_integer = |scalar: Scalar| scalar == Scalar::Bool || scalar.is_machine_int();
    arena.op(id).needs_only_operands()
        && is_integer(arena.scalar(arena.arg(id, 0)))
        && is_integer(arena.scalar(id))
        && !arena.ty(id).is_vector()
}

impl Subject {
    /// The root as a function of the subject, on the values that `known` allows, from the least on.
    pub fn function(&self, arena: &Arena, known: &Facts) -> Option<Vec<Stretch>> {
        let possible = known.int()?;
        let Interval { low, high } = known.interval();
        let has_few_values = high - low < FEW_VALUES;
        let mut program = Program::new(arena, self)?;

        let mut stretches = Vec::new();
        // Those that hold no possible value are left out, but they were work too.
        let mut stretches_left_out = 0;
        // The lowest span is last.
        let mut pending: SmallVec<[Span; 8]> = smallvec![Span {
            from: low,
            to: high
        }];
        while let Some(span) = pending.pop() {
            let may_split = stretches.len() + stretches_left_out + pending.len() < MOST_STRETCHES;
            match program.run(span) {
                Ok(line) => match trimmed(span, &possible) {
                    Some(Span { from, to }) => stretches.push(Stretch { from, to, line }),
                    None => stretches_left_out += 1,
                },
                Err(Obstacle::BreaksAt(at)) if may_split => {
                    pending.push(Span { from: at, ..span });
                    pending.push(Span { to: at - 1, ..span });
                }
                Err(_) if has_few_values => {
                    self.tabulate(arena, span, &possible, &mut stretches)?
                }
                Err(_) => return None,
            }
        }

        if stretches.is_empty() {
            return None;
        }
        Some(stretches)
    }

    /// Evaluates the root at each possible value of `span`, and adds a stretch for each.
    fn tabulate(
        &self,
        arena: &Arena,
        span: Span,
        possible: &IntFacts,
        stretches: &mut Vec<Stretch>,
    ) -> Option<()> {
        let count = (span.to - span.from + 1) as i64;
        let mut inputs: Vec<i64> = (0..count)
            .map(|step| (span.from as i64).wrapping_add(step))
            .collect();
        if *possible != IntFacts::unknown(possible.width()) {
            inputs.retain(|&word| possible.allows(word as u64 & possible.mask()));
        }

        let operands_first = self.operations.iter().rev().copied();
        let results = batch::run(arena, operands_first, &[(self.id, &inputs)])?;

        let subject_type = arena.scalar(self.id);
        let result_type = arena.scalar(self.operations[0]);
        stretches.extend(inputs.iter().zip(&results).map(|(&input, &result)| {
            let x = batch::number(input, subject_type);
            let line = Line::constant(batch::number(result, result_type));
            Stretch {
                from: x,
                to: x,
                line,
            }
        }));
        Some(())
    }
}

/// Known low bits leave only every so many values: with the bits `…01`, the span `0..=7` shrinks to `1..=5`.
/// `None` if no possible value is left.
fn trimmed(span: Span, possible: &IntFacts) -> Option<Span> {
    let low_mask = i128::from(low_bits(possible.known_bits().trailing_ones()));
    let wanted = i128::from(possible.ones);
    let from = span.from + ((wanted - span.from) & low_mask);
    let to = span.to - ((span.to - wanted) & low_mask);

    let is_possible_point = from == to && possible.allows(from as u64 & possible.mask());
    (from < to || is_possible_point).then_some(Span { from, to })
}
