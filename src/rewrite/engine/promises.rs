//! Turns the user's assumptions into facts about the operations that they wrote.
//!
//! Under `no-overflow`, writing `x + 1` promises that this sum does not overflow where it is evaluated. It promises
//! nothing of a sum that a rewrite makes. So only the first sweep, which is over the user's own expression, states
//! promises, and it states each in the scope where C would evaluate the operation.

use crate::ir::{Assumption, Id, Op, Table};
use crate::rewrite::workspace::Workspace;
use smallvec::{SmallVec, smallvec};

#[derive(Clone, Debug, Default)]
pub struct Promises {
    /// For each operation that the user wrote: the same operation on its simplified operands.
    rebuilt: Table<Option<Id>>,
}

impl Promises {
    /// Whether some assumption says anything of values. `no-signed-zero` only allows a change of result.
    pub fn are_made(work: &Workspace) -> bool {
        !work
            .assumptions
            .without(Assumption::NoSignedZero)
            .is_empty()
    }

    /// States the promises of a variable in the present scope.
    pub fn state_of_leaf(work: &mut Workspace, leaf: Id) {
        work.knowledge.promise(&work.arena, leaf, work.assumptions);
    }

    /// States the promises of the operation that the user wrote as `written`, and that is `rebuilt` by now.
    pub fn state(&mut self, work: &mut Workspace, written: Id, rebuilt: Id) {
        work.knowledge
            .promise(&work.arena, rebuilt, work.assumptions);
        self.rebuilt[written] = Some(rebuilt);
    }

    /// States the promises of a shared part again, at one of its uses, as far as a fixed amount of work goes.
    pub fn state_again(&self, work: &mut Workspace, written: Id) {
        // In reverse, operands come before their users.
        for &part in always_evaluated(work, written).iter().rev() {
            let promised = match work.arena.op(part) {
                Op::Var => Some(part),
                _ => self.rebuilt[part],
            };
            if let Some(promised) = promised {
                work.knowledge
                    .promise(&work.arena, promised, work.assumptions);
            }
        }
    }
}

const MOST_RESTATED: usize = 32;

/// The first parts of `root`, level by level, that are evaluated whenever it is.
fn always_evaluated(work: &Workspace, root: Id) -> SmallVec<[Id; MOST_RESTATED]> {
    let arena = &work.arena;
    let mut reached: SmallVec<_> = smallvec![root];
    let mut next = 0;
    while next < reached.len() && reached.len() < MOST_RESTATED {
        let user = reached[next];
        let unguarded = (arena.args(user).iter().enumerate())
            .filter(|&(position, _)| arena.op(user).guard_of(position).is_none())
            .map(|(_, &operand)| operand);
        let varying = unguarded.filter(|&operand| arena.op(operand) != Op::Const);
        reached.extend(varying.take(MOST_RESTATED));
        next += 1;
    }
    reached
}
