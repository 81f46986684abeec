//! Side-effect analysis: a summary of what each function can do, with all that it calls.
//!
//! A function that only computes is as movable as `a + b`, once it is known to end. Summaries start from each
//! function's own statements, and flow from callees to callers until nothing changes.

use crate::program::block::Statement;
use crate::program::function::Function;
use crate::program::graph::Graph;
use crate::program::linking::Program;
use rustc_hash::FxHashMap;
use std::rc::Rc;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Summary {
    pub loads: bool,
    /// It stores, allocates or frees.
    pub writes: bool,
    pub prints: bool,
    /// It has a loop, or it can call itself.
    pub may_not_end: bool,
}

impl Summary {
    fn join(self, other: Summary) -> Summary {
        Summary {
            loads: self.loads || other.loads,
            writes: self.writes || other.writes,
            prints: self.prints || other.prints,
            may_not_end: self.may_not_end || other.may_not_end,
        }
    }

    /// Whether the same arguments always give the same result, and nothing else happens.
    pub fn is_pure(self) -> bool {
        !self.loads && !self.writes && !self.prints
    }

    /// Why a call has to be made even if its result is not used, as words to follow the function's name.
    pub fn reason_to_keep(self) -> Option<&'static str> {
        if self.prints {
            Some("prints")
        } else if self.writes {
            Some("writes to memory")
        } else if self.may_not_end {
            Some("may not end")
        } else {
            None
        }
    }

    fn of_own_statements(function: &Function) -> Summary {
        let mut summary = Summary {
            may_not_end: Graph::of(function).has_cycle(),
            ..Summary::default()
        };
        for statement in function.blocks.0.iter().flat_map(|block| &block.statements) {
            match statement {
                Statement::Load { .. } => summary.loads = true,
                Statement::Store { .. } | Statement::Allocate { .. } | Statement::Free(_) => {
                    summary.writes = true
                }
                Statement::Print(_) => summary.prints = true,
                _ => {}
            }
        }
        summary
    }
}

#[derive(Clone, Debug, Default)]
pub struct Effects(FxHashMap<Rc<str>, Summary>);

impl Effects {
    pub fn of(program: &Program) -> Effects {
        let order = program.bottom_up(&program.names());
        let mut summaries = FxHashMap::<Rc<str>, Summary>::default();
        let mut callers = FxHashMap::<Rc<str>, Vec<Rc<str>>>::default();
        for name in &order {
            let function = program.callee(name);
            let mut summary = Summary::of_own_statements(function);
            for callee in function.callees() {
                // Callees come first, so one that has no summary yet closes a cycle of calls.
                summary.may_not_end |= !summaries.contains_key(&callee);
                callers.entry(callee).or_default().push(name.clone());
            }
            summaries.insert(name.clone(), summary);
        }

        let mut pending = order;
        while let Some(callee) = pending.pop() {
            for caller in callers.get(&callee).into_iter().flatten() {
                let joined = summaries[caller].join(summaries[&callee]);
                if summaries.insert(caller.clone(), joined) != Some(joined) {
                    pending.push(caller.clone());
                }
            }
        }
        Effects(summaries)
    }

    pub fn of_callee(&self, name: &str) -> Summary {
        self.0[name]
    }
}
