//! `given`: takes in a fact, unless it cannot hold.

use super::checking::conjunction;
use super::input::{MOST_GIVENS, Typed};
use super::scope::Given;
use super::{Answer, Session};
use crate::analysis::Knowledge;
use crate::diagnostic::{Diagnostic, Result, excerpt, listed};
use crate::eval::{self, edges::Trials};
use crate::ir::{Arena, Assumptions, Declared, Id, Op, Type};
use crate::prove::Verdict;
use crate::rule::TypedClaim;
use crate::syntax::{self, Form, Named, Ref, Tree, print};
use crate::typing::Setting;

/// A fact about a new variable closes no circle of facts, so it is held against its neighbours only. Otherwise each link
/// of `v0 < v1; v1 < v2; …` would put the whole chain to the prover again.
const NEIGHBOURS: usize = 4;
/// The nodes that the search for an example may evaluate.
const NODES_EVALUATED: usize = 2_000;

impl Session {
    pub(super) fn give(&mut self, tree: Tree, root: Ref) -> Result<Answer> {
        let span = tree[root].span;
        self.declare_in_place(&tree);
        let mut input = self.inline_names(tree, &[root])?;
        let most = if self.has_new_variable(&input.tree) {
            NEIGHBOURS
        } else {
            MOST_GIVENS
        };
        input.givens = self
            .scope
            .add_givens(&mut input.tree, &mut input.roots, most);
        let setting = Setting {
            condition: Some(input.roots[0]),
            ..Setting::default()
        };
        let Typed {
            mut arena,
            findings,
            givens: earlier,
            roots: condition,
        } = self.typed(&input, setting, |typer| {
            typer.root_condition(input.roots[0])
        })?;
        let condition = eval::fold_all(&mut arena, condition);
        let text = print(&arena, condition);
        if !self.can_hold(&arena, &[&earlier[..], &[condition]].concat())? {
            let error = Diagnostic::new(span, format!("`{}` cannot hold", excerpt(&text)));
            if !self.can_hold(&arena, &[condition])? {
                return Err(error);
            }
            let others = earlier
                .iter()
                .take(3)
                .map(|&given| format!("`{}`", excerpt(&print(&arena, given))));
            let rest = (earlier.len() > 3).then(|| "the facts after them".to_owned());
            return Err(error.help(format!(
                "it contradicts {}",
                listed(others.chain(rest), "and")
            )));
        }
        // A fact is about one type, so it fixes those that were only assumed.
        let mut done = format!("given {}", excerpt(&text));
        for (name, scalar) in &findings.assumed {
            self.scope.declare(name, Declared::Value((*scalar).into()));
            done += &format!("; {name} is now declared as {scalar}");
        }
        let mut tree = Tree::default();
        let (root, _) = syntax::parse_argument(&text, 0, &mut tree)?;
        let named = arena
            .walk(condition)
            .into_iter()
            .filter(|&id| matches!(arena.op(id), Op::Var | Op::Recurrence));
        let variables = named.map(|id| arena.name(id).into()).collect();
        let condition = Named {
            tree,
            root,
            uses: Default::default(),
            origin: Default::default(),
        }
        .into();
        self.scope.give(Given {
            condition,
            text,
            variables,
        });
        Ok(Answer::Done(done))
    }

    /// Whether `tree` relates one variable that facts are about, at most, to some that none is about.
    fn has_new_variable(&self, tree: &Tree) -> bool {
        let variable = |at: Ref| {
            if let Form::Name(symbol) = tree[at].form {
                Some(tree.name(symbol))
            } else {
                None
            }
        };
        let (mut old, new): (Vec<&str>, Vec<&str>) = tree
            .refs()
            .filter_map(variable)
            .partition(|name| self.scope.has_givens_about(name));
        old.dedup();
        old.len() <= 1 && !new.is_empty()
    }

    /// False only where it is certain that no input meets all of `conditions`.
    fn can_hold(&self, arena: &Arena, conditions: &[Id]) -> Result<bool> {
        let trials = Trials::new(arena, conditions);
        let holds =
            |values: &eval::Evaluation| conditions.iter().all(|&condition| values.holds(condition));
        let can_hold = trials
            .find(NODES_EVALUATED.div_ceil(trials.cost()), holds)
            .is_some()
            || (Knowledge::default().assume_all(arena, conditions)
                && !self.is_impossible(arena, conditions));
        self.cancel.check().map(|()| can_hold)
    }

    fn is_impossible(&self, arena: &Arena, conditions: &[Id]) -> bool {
        let mut arena = arena.clone();
        let Some(all) = conjunction(&mut arena, conditions) else {
            return false;
        };
        let never = arena.int(Type::BOOL, 0);
        self.prover()
            .quick()
            .verdict(TypedClaim::new(arena, all, never, None), Assumptions::NONE)
            == Verdict::Proved
    }
}
