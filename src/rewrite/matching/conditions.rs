//! Decides a rule's conditions, once its pattern has matched.
//!
//! The logic has three values: true, false and unknown, which is `None`. A rule fires only on true. So `if a >= 0`
//! holds for `a = x & 7`, by the ranges of the analyses; and for `a = x` neither it nor `if !(a >= 0)` does.

use super::matcher::Matcher;
use crate::diagnostic::listed;
use crate::eval;
use crate::ir::{Assumptions, Id, Notation, Op, Predicate, Value};
use crate::rewrite::workspace::Workspace;
use crate::rule::{Instance, Part, Payload, View};
use smallvec::SmallVec;

/// How deep a condition on constants is computed without building it.
const CONSTANT_DEPTH: u32 = 8;

/// What a step needed from the analyses.
#[derive(Default)]
pub struct Evidence {
    pub rests_on: Assumptions,
    /// The conditions that the analyses decided, and how.
    conditions: SmallVec<[(Id, bool); 2]>,
    /// Whether analysis stood in for an assumption.
    pub is_analysed: bool,
}

impl Evidence {
    /// A sentence that says why the rule may fire at `node`; empty where the pattern shows that.
    pub fn note(&self, work: &mut Workspace, node: Id) -> String {
        let holding = self.conditions.iter().filter(|(_, truth)| *truth);
        let known = listed(holding.map(|&(condition, _)| work.text(condition)), "and");
        if !known.is_empty() {
            format!("Here {known}.")
        } else if self.is_analysed || !self.conditions.is_empty() {
            let facts = work.facts_under(node);
            facts.map_or_else(String::new, |facts| format!("Here {facts}."))
        } else {
            String::new()
        }
    }
}

/// What the conditions that a lint takes for granted say of another.
enum Postulated {
    Decided(bool),
    /// It asks how a variable is computed or used, and a postulated variable could be anything.
    Unknowable,
    NotMentioned,
}

impl Matcher<'_> {
    /// Whether the condition `part` holds, where that can be told.
    pub(super) fn truth(&mut self, part: Part, evidence: &mut Evidence) -> Option<bool> {
        match self.postulated(part) {
            Postulated::Decided(truth) => return Some(truth),
            Postulated::Unknowable => return None,
            Postulated::NotMentioned => {}
        }
        let node = self.instance.node(part);
        match (View::of(node.op).op, &node.args[..], &node.payload) {
            (Op::IsConst, &[operand], _) => {
                let id = self.bound(operand).unwrap_or_else(|| self.build(operand));
                Some(self.work.arena.is_literal(id))
            }
            (Op::UsedOnce, &[operand], _) => {
                let id = self.bound(operand)?;
                Some(id == self.site.node || self.work.is_unshared(id))
            }
            (Op::OptionIsOn, _, Payload::Name(name)) => {
                Some(self.rules.options().contains(&**name))
            }
            (Op::Predicate, &[operand], &Payload::Detail(detail)) => {
                self.surroundings(Predicate::of_detail(detail), operand)
            }
            (Op::Not, &[operand], _) => Some(!self.truth(operand, evidence)?),
            (Op::And, &[first, second], _) => self.either_is(false, [first, second], evidence),
            (Op::Or, &[first, second], _) => self.either_is(true, [first, second], evidence),
            _ => match self.constant(part, CONSTANT_DEPTH) {
                Some(value) => Some(value.is_true()),
                None => self.ask_analyses(part, evidence),
            },
        }
    }

    /// Once the rule has fired: the conditions that let it, with each `&&` split and each `||` cut to a side that holds.
    pub fn grounds(&mut self) -> Vec<Part> {
        let Some(bindings) = self.fired_with.clone() else {
            return Vec::new();
        };
        self.bindings = bindings;
        let mut grounds = Vec::new();
        let mut pending: Vec<Part> = self.instance.conditions.iter().rev().copied().collect();
        while let Some(part) = pending.pop() {
            let node = self.instance.node(part);
            match (View::of(node.op).op, &node.args[..]) {
                (Op::And, &[first, second]) => pending.extend([second, first]),
                (Op::Or, &[first, second]) => {
                    let first_holds = self.truth(first, &mut Evidence::default()) == Some(true);
                    pending.push(if first_holds { first } else { second });
                }
                _ => grounds.push(part),
            }
        }
        grounds
    }

    /// The truth of a conjunction or a disjunction, which one side decides alone by being `decisive`.
    fn either_is(
        &mut self,
        decisive: bool,
        [first, second]: [Part; 2],
        evidence: &mut Evidence,
    ) -> Option<bool> {
        let first = self.truth(first, evidence);
        if first == Some(decisive) {
            return first;
        }
        let second = self.truth(second, evidence);
        if second == Some(decisive) {
            return second;
        }
        first.and(second)
    }

    fn ask_analyses(&mut self, part: Part, evidence: &mut Evidence) -> Option<bool> {
        let node = self.instance.node(part);
        // The samples often show both outcomes, and then no reasoning can decide.
        if node.op.is_comparison()
            && let &[left, right] = &node.args[..]
        {
            let left = self.build(left);
            let right = self.build(right);
            if self
                .work
                .knowledge
                .is_seen_both_ways(&self.work.arena, node.op, left, right)
            {
                return None;
            }
        }
        let condition = self.build(part);
        let (truth, rests_on) = self.work.knowledge.decide(&self.work.arena, condition)?;
        evidence.rests_on |= rests_on;
        evidence.conditions.push((condition, truth));
        Some(truth)
    }

    fn postulated(&mut self, part: Part) -> Postulated {
        if self.work.postulates.is_none() {
            return Postulated::NotMentioned;
        }
        let condition = self.build(part);
        let arena = &self.work.arena;
        let postulates = self.work.postulates.as_deref().unwrap_or_default();
        if postulates.contains(&condition) {
            return Postulated::Decided(true);
        }
        if let Some([operand]) = arena.as_op(condition, Op::IsConst)
            && arena.op(operand) != Op::Var
        {
            return Postulated::Decided(arena.is_literal(operand));
        }
        let is_its_negation = |&other: &Id| arena.as_op(other, Op::Not) == Some([condition]);
        if postulates.iter().any(is_its_negation) {
            return Postulated::Decided(false);
        }
        if arena.as_op(condition, Op::UsedOnce) == Some([self.site.node]) {
            return Postulated::Decided(true);
        }
        if arena.op(condition).notation() == Notation::Condition {
            return Postulated::Unknowable;
        }
        Postulated::NotMentioned
    }

    /// The value of `part` where it depends on constants only. This spares building it.
    fn constant(&self, part: Part, depth: u32) -> Option<Value> {
        let node = self.instance.node(part);
        match &node.payload {
            Payload::Constant(value) => Some(**value),
            Payload::Wildcard => {
                // The constant may have matched with the other sign.
                let bits = self.work.arena.value(self.bound(part)?)?.bits;
                Some(Value {
                    scalar: node.ty.scalar,
                    bits,
                })
            }
            Payload::Detail(0) if self.instance.is_lanewise && node.op != Op::MixedCompare => {
                let mut values = [Value::from_bool(false); 3];
                let operands = values.get_mut(..node.args.len())?;
                for (operand, &arg) in operands.iter_mut().zip(&node.args) {
                    *operand = self.constant(arg, depth.checked_sub(1)?)?;
                }
                Some(eval::apply(node.op, node.ty.scalar, operands))
            }
            _ => None,
        }
    }
}

/// Whether the condition `part` asks about options and nothing else.
pub fn is_about_options(instance: &Instance, part: Part) -> bool {
    let node = instance.node(part);
    match node.op {
        Op::OptionIsOn => true,
        Op::Not | Op::LogicAnd | Op::LogicOr => {
            node.args.iter().all(|&arg| is_about_options(instance, arg))
        }
        _ => false,
    }
}
