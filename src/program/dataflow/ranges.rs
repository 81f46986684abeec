//! Range analysis: an interval for each integer variable, by abstract interpretation.
//!
//! Each assignment is evaluated on intervals, with the analysis that `:facts` shows, and each side of a branch adds what
//! its condition says. For `i = 0; while i < 10 { i += 1 }` the header sees `0..=0`, then `0..=1`, and so on without end
//! in sight. So a bound that moves is widened to the end of its type, and narrowing then brings back `0..=10`.

use super::solver::{Description, Direction, Problem};
use crate::analysis::Knowledge;
use crate::ir::{Arena, Id, Op};
use crate::program::block::{BlockId, Statement, Var};
use crate::program::facts::Guard;
use crate::program::function::{Function, copy_with_names};
use std::collections::BTreeMap;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Bounds {
    low: i128,
    high: i128,
}

/// A variable that is left out may have any value.
type Variables = BTreeMap<Var, Bounds>;

pub struct Ranges<'a>(&'a Function);

/// One expression in an arena of its own, with what is known of its variables.
struct Question {
    arena: Arena,
    knowledge: Knowledge,
    root: Id,
}

impl<'a> Ranges<'a> {
    pub fn new(function: &'a Function) -> Ranges<'a> {
        Ranges(function)
    }

    fn is_integer(&self, id: Id) -> bool {
        let ty = self.0.arena.ty(id);
        ty.lanes == 1 && ty.scalar.is_machine_int()
    }

    fn whole_range(&self, variable: Var) -> Bounds {
        let scalar = self.0.arena.scalar(variable);
        Bounds {
            low: scalar.least(),
            high: scalar.greatest(),
        }
    }

    fn assign(&self, variables: &mut Variables, variable: Var, bounds: Option<Bounds>) {
        match bounds.filter(|&own| own != self.whole_range(variable)) {
            Some(bounds) => variables.insert(variable, bounds),
            None => variables.remove(&variable),
        };
    }

    fn ask(&self, root: Id, variables: &Variables) -> Question {
        let mut arena = Arena::default();
        let mut givens = Vec::new();
        for variable in self.0.variables_in(&[root]) {
            if let Some(bounds) = variables.get(&variable) {
                let own = copy_with_names(&self.0.arena, variable, &mut arena);
                let [low, high] =
                    [bounds.low, bounds.high].map(|bound| arena.int(arena.ty(own), bound));
                givens.push(arena.apply(Op::Ge, &[own, low]));
                givens.push(arena.apply(Op::Le, &[own, high]));
            }
        }
        let root = copy_with_names(&self.0.arena, root, &mut arena);
        let mut knowledge = Knowledge::default();
        knowledge.assume_all(&arena, &givens);
        Question {
            arena,
            knowledge,
            root,
        }
    }

    fn evaluate(&self, value: Id, variables: &Variables) -> Option<Bounds> {
        if !self.is_integer(value) {
            return None;
        }
        let mut question = self.ask(value, variables);
        Some(question.bounds(question.root))
    }

    /// The variables where `guard` holds, or `None` if it cannot.
    fn refined(&self, guard: Guard, variables: &Variables) -> Option<Variables> {
        let mut question = self.ask(guard.condition, variables);
        let decided = question.knowledge.decide(&question.arena, question.root);
        question.knowledge.enter_guarded();
        if decided.is_some_and(|(truth, _)| truth != guard.holds)
            || !question
                .knowledge
                .assume(&question.arena, question.root, guard.holds)
        {
            return None;
        }
        let mut refined = variables.clone();
        for variable in self
            .0
            .variables_in(&[guard.condition])
            .into_iter()
            .filter(|&own| self.is_integer(own))
        {
            let own = copy_with_names(&self.0.arena, variable, &mut question.arena);
            self.assign(&mut refined, variable, Some(question.bounds(own)));
        }
        Some(refined)
    }

    /// The condition of a branch on a variable that the block's last statement computes, as Bril has them.
    fn written_out(&self, guard: Guard) -> Guard {
        match self.0.blocks[guard.block].statements.last() {
            Some(&Statement::Assign { target, value })
                if target == guard.condition
                    && !self.0.variables_in(&[value]).contains(&target) =>
            {
                Guard {
                    condition: value,
                    ..guard
                }
            }
            _ => guard,
        }
    }

    /// What `combine` makes of the bounds of each variable that has some on both sides.
    fn combined(
        &self,
        one: &Variables,
        other: &Variables,
        combine: impl Fn(Var, Bounds, Bounds) -> Bounds,
    ) -> Variables {
        let mut both = Variables::new();
        for (&variable, &own) in one {
            self.assign(
                &mut both,
                variable,
                other
                    .get(&variable)
                    .map(|&theirs| combine(variable, own, theirs)),
            );
        }
        both
    }
}

impl Question {
    fn bounds(&mut self, id: Id) -> Bounds {
        let (low, high) = self.knowledge.facts(&self.arena, id).range();
        Bounds { low, high }
    }
}

impl Problem for Ranges<'_> {
    /// `None` where no run has been seen to come.
    type Fact = Option<Variables>;

    const WIDENS: bool = true;

    fn description(&self) -> Description {
        Description {
            title: "ranges",
            meaning: "Bounds that each integer keeps on every path. A variable that can have any value is left out.",
            direction: Direction::Forward,
            lattice: "an interval for each variable; at a loop's header, a bound that moves is widened to the end of its type",
            meet: "IN has the smallest intervals that hold those of all predecessors, each under its side of the branch",
            transfer: "an assignment is evaluated on intervals",
        }
    }

    fn top(&self) -> Self::Fact {
        None
    }

    fn boundary(&self) -> Self::Fact {
        Some(Variables::new())
    }

    fn meet(&self, one: Self::Fact, other: &Self::Fact) -> Self::Fact {
        match (one, other) {
            (Some(one), Some(other)) => Some(self.combined(&one, other, |_, a, b| Bounds {
                low: a.low.min(b.low),
                high: a.high.max(b.high),
            })),
            (one, _) => one.or_else(|| other.clone()),
        }
    }

    fn transfer(&mut self, block: BlockId, fact: &Self::Fact) -> Self::Fact {
        let mut variables = fact.clone()?;
        for statement in &self.0.blocks[block].statements {
            let bounds = match *statement {
                Statement::Assign { value, .. } => self.evaluate(value, &variables),
                _ => None,
            };
            if let Some(target) = statement.target() {
                self.assign(&mut variables, target, bounds);
            }
        }
        Some(variables)
    }

    fn along_edge(&mut self, from: BlockId, to: BlockId, fact: &Self::Fact) -> Self::Fact {
        let mut before = fact.clone()?;
        if let Some(guard) = Guard::of_edge(self.0, from, to) {
            before = self.refined(self.written_out(guard), &before)?;
        }
        let mut after = before.clone();
        for phi in &self.0.blocks[to].phis {
            self.assign(
                &mut after,
                phi.target,
                self.evaluate(phi.inputs[&from], &before),
            );
        }
        Some(after)
    }

    fn widen(&self, old: &Self::Fact, new: Self::Fact) -> Self::Fact {
        let (Some(old), Some(new)) = (old, &new) else {
            return new.or_else(|| old.clone());
        };
        Some(self.combined(old, new, |variable, old, new| {
            let whole = self.whole_range(variable);
            Bounds {
                low: if new.low < old.low {
                    whole.low
                } else {
                    old.low
                },
                high: if new.high > old.high {
                    whole.high
                } else {
                    old.high
                },
            }
        }))
    }

    fn show(&self, fact: &Self::Fact) -> Vec<String> {
        let Some(variables) = fact else {
            return vec!["not reached".to_owned()];
        };
        let mut texts = Vec::new();
        for (&variable, &Bounds { low, high }) in variables {
            let name = self.0.arena.name(variable);
            let whole = self.whole_range(variable);
            texts.push(match (low == whole.low, high == whole.high) {
                _ if low == high => format!("{name} = {low}"),
                (true, _) => format!("{name} <= {high}"),
                (_, true) => format!("{name} >= {low}"),
                _ => format!("{name} in {low}..={high}"),
            });
        }
        texts.sort();
        texts
    }
}
