//! Finds the few rules that are worth trying on a node, in a time that does not grow with their number.
//!
//! A node's shape is its operation, its type and its operands' operations. The rules that fit a shape are
//! worked out when it is first seen, so the index is an automaton whose states are built on demand.

use super::built_in;
use super::features::Features;
use super::rules::{RuleId, RuleSet};
use crate::ir::{Arena, Assumptions, Id, Op, Scalar};
use crate::rule::{Instance, Key, Part, Pattern, Payload, View};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

const OPERANDS_SEEN: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    pass: u16,
    key: Key,
    result: Scalar,
    operands: [Op; OPERANDS_SEEN],
    /// The type of the first operand that is no condition, or `None` where sign casts may hide the type.
    computes_on: Option<Scalar>,
}

#[derive(Clone, Debug)]
pub struct Candidate {
    pub rule: RuleId,
    pub instance: Arc<Instance>,
    pub assuming: Assumptions,
    /// A built-in rule may add operations only if an option asked for it.
    pub may_grow: bool,
    pub needs: Features,
}

/// In the order in which they are tried.
pub type Candidates = Rc<[Candidate]>;

#[derive(Debug)]
pub struct Index {
    user: FxHashMap<Key, Vec<(RuleId, Arc<Instance>)>>,
    states: RefCell<FxHashMap<Shape, Candidates>>,
}

impl Shape {
    pub fn of(arena: &Arena, id: Id, pass: usize, has_sign_casts: bool) -> Shape {
        let (view, args) = (View::of(arena.op(id)), arena.args(id));
        let mut operands = [Op::Var; OPERANDS_SEEN];
        for (position, seen) in operands.iter_mut().enumerate().take(args.len()) {
            let operand = arena.under_sign_casts(args[view.position(position)]);
            *seen = if arena.is_literal(operand) { Op::Const } else { View::of(arena.op(operand)).op };
        }
        let typed = args.get(usize::from(view.op == Op::Select)).copied().unwrap_or(id);
        let computes_on = (!has_sign_casts).then(|| arena.scalar(typed));
        Shape { pass: pass as u16, key: Key::of(arena, id), result: arena.scalar(id).signed(), operands, computes_on }
    }

    fn fits(&self, instance: &Instance) -> bool {
        let root = instance.node(instance.left());
        if root.payload == Payload::Wildcard || instance.is_sign_cast(instance.left()) {
            return root.ty.scalar.signed() == self.result;
        }
        let view = View::of(root.op);
        let typed = root.args.get(usize::from(root.op == Op::Select)).map_or(root, |&part| instance.node(part));
        let fits_in = |order: [usize; OPERANDS_SEEN]| {
            (0..root.args.len().min(OPERANDS_SEEN))
                .all(|at| accepts(instance, root.args[view.position(at)], self.operands[order[at]]))
        };
        root.ty.scalar.signed() == self.result
            && self.computes_on.is_none_or(|scalar| scalar == typed.ty.scalar)
            && (fits_in([0, 1, 2]) || (view.op.is_commutative() && fits_in([1, 0, 2])))
    }
}

/// Whether `part` can match an operand whose operation is `op`.
fn accepts(instance: &Instance, part: Part, op: Op) -> bool {
    let part = instance.under_sign_casts(part);
    match instance.node(part) {
        node if node.payload == Payload::Wildcard => op == Op::Const || !instance.must_be_constant(part),
        node => View::of(node.op).op == op || (node.op == Op::Vec && op == Op::Const),
    }
}

impl Index {
    pub fn new(rules: &RuleSet) -> Index {
        let mut user = FxHashMap::<Key, Vec<_>>::default();
        for (id, rule) in rules.user_rules() {
            for instance in &rule.instances {
                user.entry(instance.key()).or_default().push((id, instance.clone()));
            }
        }
        Index { user, states: RefCell::default() }
    }

    pub fn candidates(&self, rules: &RuleSet, shape: Shape) -> Candidates {
        self.states.borrow_mut().entry(shape).or_insert_with(|| self.work_out(rules, shape)).clone()
    }

    fn work_out(&self, rules: &RuleSet, shape: Shape) -> Candidates {
        let wildcard = Some(Key::wildcard(shape.result)).filter(|&key| key != shape.key);
        let user = [Some(shape.key), wildcard].into_iter().filter_map(|key| self.user.get(&key?)).flatten();
        let built_in = if rules.has_built_ins() { built_in::shelf(shape.key) } else { &[] };
        let pass = &rules.plan().passes[usize::from(shape.pass)];
        let mut candidates: Vec<Candidate> = user
            .map(|(rule, instance)| (*rule, instance))
            .chain(built_in.iter().map(|(number, instance)| (RuleId::BuiltIn(*number), instance)))
            .filter(|&(rule, instance)| {
                shape.fits(instance) && *rules.info(rule).pass == **pass && rules.is_active(rule)
            })
            .map(|(rule, instance)| Candidate::new(rules, rule, instance.clone()))
            .collect();
        candidates.sort_by_key(|candidate| candidate.rule);
        candidates.into()
    }
}

impl Candidate {
    pub fn new(rules: &RuleSet, rule: RuleId, instance: Arc<Instance>) -> Candidate {
        let info = rules.info(rule);
        let may_grow = matches!(rule, RuleId::User(_))
            || info.pass == super::rules::EXPLORING_PASS
            || info.options.iter().any(|(_, is_needed)| *is_needed);
        Candidate { rule, needs: Features::of_pattern(&instance), instance, assuming: info.assuming, may_grow }
    }
}

/// Makes patterns that differ only in their variables' names one object.
pub fn with_shared_pattern(mut instance: Instance, patterns: &mut FxHashSet<Arc<Pattern>>) -> Arc<Instance> {
    match patterns.get(&instance.pattern) {
        Some(known) => instance.pattern = known.clone(),
        None => drop(patterns.insert(instance.pattern.clone())),
    }
    Arc::new(instance)
}
