//! The abstract interpreter: it finds the facts of each node, from its operands' facts and from what has been stated.
//!
//! A *statement* comes from a `given`, from a promise such as `no-overflow`, or from a condition that guards the
//! place in hand. In `x < 10 ? x + 1 : 0` on a `u8`, the first arm may rely on `x` being in `0..=9`, so there `x + 1`
//! is in `1..=10`. Facts are worked out on demand, operands first, and cached. An expression has no cycle, so that
//! one pass is all: there is no fixed point to iterate to, as there would be in a program with loops.
//!
//! Invariant: what is answered holds *here*, in the innermost open scope. One node can stand both inside and outside
//! a guarded arm, so what a scope adds is kept apart from what holds everywhere, and is gone when the scope is left.
//! A cached fact may be older than a statement, and so less sharp than it could be, but it is never wrong.

mod backward;
mod conditions;
mod decide;
mod exact_forms;
mod inequalities;
mod promises;
mod refutation;
mod scopes;
mod statements;
mod sums;
mod transfer;

use super::facts::Facts;
use super::samples::{InputSet, Samples};
use crate::algebra::linear::Terms;
use crate::ir::{Arena, Id, Op, Table, Value};
use exact_forms::ExactForm;
use rustc_hash::FxHashMap;
use scopes::Scope;
use smallvec::{SmallVec, smallvec};
use statements::{Reach, Statements};
use sums::Bounds;

pub use inequalities::needs_each;

/// How far below a node the statements of a scope are looked for.
const SCOPED_DEPTH: u32 = 6;

/// All that is known of the nodes of one arena.
#[derive(Clone, Debug)]
pub struct Knowledge {
    stated_facts: Statements<Id, Facts>,
    /// The operations that are promised not to overflow.
    stated_exact: Statements<Id, ()>,
    /// Bounds on sums of several terms, by their direction.
    stated_bounds: Statements<Terms, Bounds>,

    /// The open scopes, outermost first.
    scopes: Vec<Scope>,
    last_stamp: u32,
    /// Changes whenever more may be known everywhere.
    version: u32,

    /// The cache of what holds everywhere.
    global_facts: Table<Option<Facts>>,
    /// Whether that cache is older than a statement.
    has_stale_facts: bool,
    /// The cache of what holds in a scope.
    scoped_facts: Table<Option<ScopedFacts>>,
    /// The cache of exact forms. They rest on facts, so it is emptied whenever what is known here changes.
    exact_forms: FxHashMap<Id, ExactForm>,

    samples: Samples,
    /// The samples that break no statement which holds everywhere.
    possible_samples: InputSet,
}

/// Facts that hold in the scope which has this stamp.
#[derive(Clone, Copy, Debug)]
struct ScopedFacts {
    stamp: u32,
    facts: Facts,
}

impl Default for Knowledge {
    fn default() -> Knowledge {
        Knowledge {
            stated_facts: Statements::default(),
            stated_exact: Statements::default(),
            stated_bounds: Statements::default(),
            scopes: Vec::new(),
            last_stamp: 0,
            version: 0,
            global_facts: Table::default(),
            has_stale_facts: false,
            scoped_facts: Table::default(),
            exact_forms: FxHashMap::default(),
            samples: Samples::default(),
            possible_samples: InputSet::ALL,
        }
    }
}

impl Knowledge {
    /// What is known of `id` here.
    pub fn facts(&mut self, arena: &Arena, id: Id) -> Facts {
        match self.scopes.last() {
            Some(scope) if scope.has_statements => {
                self.facts_in_scope(arena, id, scope.stamp, SCOPED_DEPTH)
            }
            _ => self.facts_everywhere(arena, id),
        }
    }

    #[inline]
    fn facts_everywhere(&mut self, arena: &Arena, id: Id) -> Facts {
        match self.global_facts[id] {
            Some(facts) => facts,
            None => self.interpret(arena, id),
        }
    }

    /// Works out what holds everywhere of `root`, and of each node under it that is not cached. It keeps its own
    /// stack, since an expression may be deeper than the machine's.
    fn interpret(&mut self, arena: &Arena, root: Id) -> Facts {
        let mut waiting: SmallVec<[Id; 16]> = smallvec![];
        let mut id = root;
        loop {
            let mut args: SmallVec<[Facts; 3]> = SmallVec::new();
            let position = waiting.len();
            waiting.push(id);
            for &arg in arena.args(id) {
                match self.global_facts[arg] {
                    Some(facts) => args.push(facts),
                    None => waiting.push(arg),
                }
            }

            if args.len() == arena.args(id).len() {
                let facts = self.transfer(arena, id, &args, Reach::Everywhere);
                self.global_facts[id] = Some(facts);
                waiting.truncate(position);
                if id == root {
                    return facts;
                }
            }
            id = waiting.pop().unwrap_or(root);
        }
    }

    /// The facts of `id` in the innermost scope. More than `depth` levels down, what holds everywhere has to do.
    fn facts_in_scope(&mut self, arena: &Arena, id: Id, stamp: u32, depth: u32) -> Facts {
        if let Some(cached) = &self.scoped_facts[id]
            && cached.stamp == stamp
        {
            return cached.facts;
        }
        if depth == 0 || arena.op(id) == Op::Const {
            return self.facts_everywhere(arena, id);
        }

        let mut args: SmallVec<[Facts; 3]> = SmallVec::new();
        for &arg in arena.args(id) {
            args.push(self.facts_in_scope(arena, arg, stamp, depth - 1));
        }
        let facts = self.transfer(arena, id, &args, self.here());
        self.scoped_facts[id] = Some(ScopedFacts { stamp, facts });
        facts
    }

    /// States `facts` of `id` here. Returns false if they contradict what is known.
    fn state(&mut self, arena: &Arena, id: Id, facts: Facts) -> bool {
        let known = self.facts(arena, id);
        let Some(facts) = known.meet(facts) else {
            self.keep_samples(InputSet::NONE);
            return false;
        };
        if facts.domain == known.domain {
            return true;
        }

        self.stated_facts.insert(id, facts, self.here());
        self.note_statement();
        match self.scopes.last() {
            Some(&Scope { stamp, .. }) => {
                self.scoped_facts[id] = Some(ScopedFacts { stamp, facts })
            }
            None => self.global_facts[id] = Some(facts),
        }

        let is_allowed = |value: i128| facts.allows(Value::from_int(facts.scalar, value));
        let allowed = self.samples.inputs_where(arena, id, is_allowed);
        self.keep_samples(allowed.unwrap_or(InputSet::NONE));
        true
    }

    /// Carries what was stated of `old` over to `new`, which has the same value here.
    pub fn carry_over(&mut self, arena: &Arena, old: Id, new: Id) {
        if self.stated_facts.is_empty() {
            return;
        }
        for facts in self.stated_facts.get(&old, self.here()) {
            self.state(arena, new, facts);
        }
    }

    /// While this stays the same, so does what is known everywhere.
    pub fn version(&self) -> u32 {
        self.version
    }

    /// Whether anything has been stated, in an open scope or everywhere.
    pub fn has_statements(&self) -> bool {
        !self.stated_facts.is_empty()
            || !self.stated_exact.is_empty()
            || !self.stated_bounds.is_empty()
    }

    /// Whether something that holds here was stated of `id` itself.
    pub fn is_stated(&self, id: Id) -> bool {
        self.stated_facts.contains(&id, self.here())
    }
}
