//! `given`: takes in a fact, unless it cannot hold.
//!
//! From facts that contradict each other the optimizer could conclude anything, so each new one is
//! checked against those before it: first by looking for an input that meets them all, then by the
//! range analysis, and last by the prover. A fact is refused only where that is certain.

use super::input::{MOST_GIVENS, Typed, name_at};
use super::last_result::Standalone;
use super::scope::Given;
use super::{Answer, Session};
use crate::analysis::Knowledge;
use crate::diagnostic::{Diagnostic, Result, Span, excerpt, listed};
use crate::eval::{self, Evaluation, Trials};
use crate::ir::{Arena, Assumptions, Declared, Id, Op, Type};
use crate::prove::Verdict;
use crate::rule::TypedClaim;
use crate::syntax::{Ref, Tree, print};
use crate::typing::Setting;
use std::rc::Rc;

/// A fact about a new variable closes no circle of facts, so it is checked against only this many
/// others. Otherwise each link of `v0 < v1; v1 < v2; …` would put the whole chain to the prover again.
const NEIGHBOURS: usize = 4;
/// The nodes that the search for an input may evaluate.
const NODES_EVALUATED: usize = 2_000;

impl Session {
    pub(super) fn give(&mut self, tree: Tree, root: Ref) -> Result<Answer> {
        let span = tree[root].span;
        let mut typed = self.type_condition(tree, root)?;
        let condition = eval::fold_all(&mut typed.arena, typed.roots);
        self.check_can_hold(&typed.arena, condition, &typed.givens, span)?;

        let given = given_of(&typed.arena, condition);
        let mut done = format!("given {}", excerpt(&given.text));
        // A fact is about one type, so it fixes those that were only assumed.
        for (name, scalar) in &typed.findings.assumed {
            self.scope.declare(name, Declared::Value((*scalar).into()));
            done += &format!("; {name} is now declared as {scalar}");
        }
        self.scope.give(given);
        Ok(Answer::Done(done))
    }

    /// Types a new fact, with the earlier ones that it could contradict.
    fn type_condition(&mut self, tree: Tree, root: Ref) -> Result<Typed<Id>> {
        self.declare_in_place(&tree);
        let mut input = self.inline_names(tree, &[root])?;
        let most = if self.brings_in_new_variable(&input.tree) {
            NEIGHBOURS
        } else {
            MOST_GIVENS
        };
        self.scope.add_givens(&mut input, most);

        let root = input.roots[0];
        let setting = Setting {
            condition: Some(root),
            ..Setting::default()
        };
        self.typed(&input, setting, |typer| typer.root_condition(root))
    }

    /// Whether `tree` has a variable that no fact is about, and at most one that some fact is about.
    fn brings_in_new_variable(&self, tree: &Tree) -> bool {
        let variables = tree.refs().filter_map(|at| name_at(tree, at));
        let (mut old, new): (Vec<&str>, Vec<&str>) =
            variables.partition(|name| self.scope.has_givens_about(name));
        old.dedup();
        old.len() <= 1 && !new.is_empty()
    }

    /// An error if no input meets both `condition` and the `earlier` facts.
    fn check_can_hold(
        &self,
        arena: &Arena,
        condition: Id,
        earlier: &[Id],
        span: Span,
    ) -> Result<()> {
        const MOST_NAMED: usize = 3;
        let all = [earlier, &[condition]].concat();
        if self.can_hold(arena, &all)? {
            return Ok(());
        }

        let quoted = |id: Id| format!("`{}`", excerpt(&print(arena, id)));
        let error = Diagnostic::new(span, format!("{} cannot hold", quoted(condition)));
        if !self.can_hold(arena, &[condition])? {
            return Err(error);
        }
        let first_few = earlier.iter().copied().take(MOST_NAMED);
        let mut others: Vec<String> = first_few.map(quoted).collect();
        if earlier.len() > MOST_NAMED {
            others.push("the facts after them".to_owned());
        }
        Err(error.help(format!("it contradicts {}", listed(others, "and"))))
    }

    /// False only where it is certain that no input meets all of `conditions`.
    fn can_hold(&self, arena: &Arena, conditions: &[Id]) -> Result<bool> {
        let can_hold = if has_example(arena, conditions) {
            true
        } else {
            let has_consistent_ranges = Knowledge::default().assume_all(arena, conditions);
            has_consistent_ranges && !self.is_proved_impossible(arena, conditions)
        };
        self.cancel.check()?;
        Ok(can_hold)
    }

    fn is_proved_impossible(&self, arena: &Arena, conditions: &[Id]) -> bool {
        let mut arena = arena.clone();
        let Some(all) = arena.conjunction(conditions.iter().copied()) else {
            return false;
        };
        let never = arena.int(Type::BOOL, 0);
        let claim = TypedClaim::new(arena, all, never, None);
        self.prover().quick().verdict(&claim, Assumptions::NONE) == Verdict::Proved
    }
}

/// Whether a short search finds an input that meets all of `conditions`.
fn has_example(arena: &Arena, conditions: &[Id]) -> bool {
    let trials = Trials::new(arena, conditions);
    let attempts = NODES_EVALUATED.div_ceil(trials.cost());
    let meets_all = |values: &Evaluation| conditions.iter().all(|&id| values.holds(id));
    trials.find(attempts, meets_all).is_some()
}

fn given_of(arena: &Arena, condition: Id) -> Given {
    let mut variables = Vec::new();
    for id in arena.walk(condition) {
        if matches!(arena.op(id), Op::Var | Op::Recurrence) {
            variables.push(arena.name(id).into());
        }
    }
    let expression = Standalone::of_node(arena, condition);
    Given {
        text: expression.text.to_string(),
        condition: Rc::new(expression.into_named()),
        variables,
    }
}
