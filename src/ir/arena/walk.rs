//! Post-order traversal of the DAG: a depth-first search that lists a node after its operands.
//!
//! `(x + 1) * (x + 1)` gives `x`, `1`, `x + 1` and the product. A shared node is listed once, so
//! the time is linear in the DAG and not in the tree that it stands for. The search keeps its own
//! stack, because an expression may be deeper than the thread's.

use super::Arena;
use crate::ir::{Id, Ids};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

/// Most expressions have no more nodes than this.
const USUAL_SIZE: usize = 32;

/// What the search still has to do.
enum Task {
    /// Visit the node's operands, and then list it.
    Enter(Id),
    List(Id),
}

/// The nodes that a search has seen.
///
/// Low ids have a bit each, so that a walk in an arena of the usual size hashes nothing. High ids
/// are hashed, so that a short walk in a huge arena does not pay for the arena's size.
#[derive(Default)]
struct Seen {
    low: [u64; 16],
    high: FxHashSet<Id>,
}

impl Seen {
    /// Adds `id`, and says whether it is new.
    #[inline]
    fn insert(&mut self, id: Id) -> bool {
        let Some(word) = self.low.get_mut(id.index() / 64) else {
            return self.high.insert(id);
        };
        let bit = 1 << (id.index() % 64);
        let is_new = *word & bit == 0;
        *word |= bit;
        is_new
    }
}

impl Arena {
    /// Every node under `root` once: operands first, left to right, and `root` last.
    pub fn walk(&self, root: Id) -> Vec<Id> {
        self.walk_all(&[root])
    }

    /// Like [`Arena::walk`], for several roots.
    pub fn walk_all(&self, roots: &[Id]) -> Vec<Id> {
        self.walk_until(roots, |_| false)
    }

    /// Like [`Arena::walk_all`], but neither lists nor enters a node for which `is_outside` holds.
    pub fn walk_until(&self, roots: &[Id], mut is_outside: impl FnMut(Id) -> bool) -> Vec<Id> {
        let mut order = Vec::with_capacity(USUAL_SIZE);
        let mut seen = Seen::default();
        let mut stack = SmallVec::<[Task; USUAL_SIZE]>::new();
        // What is pushed last is visited first.
        for &root in roots.iter().rev() {
            stack.push(Task::Enter(root));
        }

        while let Some(task) = stack.pop() {
            match task {
                Task::List(id) => order.push(id),
                Task::Enter(id) => {
                    if is_outside(id) || !seen.insert(id) {
                        continue;
                    }
                    stack.push(Task::List(id));
                    for &arg in self.args(id).iter().rev() {
                        stack.push(Task::Enter(arg));
                    }
                }
            }
        }
        order
    }

    /// Rebuilds `root` from its leaves up. `rewrite` gets each old node and the same operation on
    /// the new operands, and gives the node that takes the old one's place.
    pub fn transform(&mut self, root: Id, rewrite: impl FnMut(&mut Arena, Id, Id) -> Id) -> Id {
        self.transform_all(&[root], rewrite)[0]
    }

    /// The same for several roots. What they share is rewritten once.
    pub fn transform_all(
        &mut self,
        roots: &[Id],
        mut rewrite: impl FnMut(&mut Arena, Id, Id) -> Id,
    ) -> Vec<Id> {
        let mut results = FxHashMap::<Id, Id>::default();
        for id in self.walk_all(roots) {
            let args: Ids = self.args(id).iter().map(|arg| results[arg]).collect();
            let rebuilt = self.with_args(id, &args);
            let result = rewrite(self, id, rebuilt);
            results.insert(id, result);
        }
        roots.iter().map(|root| results[root]).collect()
    }
}

#[cfg(test)]
mod tests {
    use crate::ir::{Arena, Op, Scalar};

    #[test]
    fn a_shared_node_is_listed_once_whether_its_id_is_low_or_high() {
        let mut arena = Arena::default();
        let mut chain = vec![arena.variable("x", Scalar::I32.into())];
        for link in 0..3000 {
            chain.push(arena.apply(Op::Add, &[chain[link], chain[link]]));
        }
        assert_eq!(arena.walk(chain[3000]), chain);
    }
}
