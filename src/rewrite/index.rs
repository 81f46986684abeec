//! Finds the few rules that are worth trying on a node, in a time that does not grow with their number.
//!
//! A node's shape is its operation, its type and its operands' operations. The rules that fit a shape are
//! worked out when it is first seen, so the index is an automaton whose states are built on demand.

use super::built_in;
use super::features::Features;
use super::rules::{RuleId, RuleSet};
use crate::ir::{Arena, Assumptions, Id, Op, Scalar};
use crate::rule::{Instance, Key, Pattern, Payload, View};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::RefCell;
use std::rc::Rc;
use std::sync::{Arc, OnceLock};

const OPERANDS_SEEN: usize = 3;

#[derive(Clone, Copy, Debug)]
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

/// An instance as the index keeps it.
#[derive(Debug)]
pub struct Entry {
    pub rule: RuleId,
    pub instance: Arc<Instance>,
    outline: Outline,
    needs: OnceLock<Features>,
}

impl Entry {
    pub fn new(rule: RuleId, instance: Arc<Instance>) -> Entry {
        Entry {
            rule,
            outline: Outline::of(&instance),
            instance,
            needs: OnceLock::new(),
        }
    }
}

#[derive(Debug)]
pub struct Index {
    user: FxHashMap<Key, Vec<Entry>>,
    states: RefCell<FxHashMap<(u16, u64), Candidates>>,
}

impl Shape {
    pub fn of(arena: &Arena, id: Id, pass: usize, has_sign_casts: bool) -> Shape {
        let (view, args) = (View::of(arena.op(id)), arena.args(id));
        let mut operands = [Op::Var; OPERANDS_SEEN];
        for (position, seen) in operands.iter_mut().enumerate().take(args.len()) {
            let operand = arena.under_sign_casts(args[view.position(position)]);
            *seen = if arena.is_literal(operand) {
                Op::Const
            } else {
                View::of(arena.op(operand)).op
            };
        }
        let typed = args
            .get(usize::from(view.op == Op::Select))
            .copied()
            .unwrap_or(id);
        let computes_on = (!has_sign_casts).then(|| arena.scalar(typed));
        Shape {
            pass: pass as u16,
            key: Key::of(arena, id),
            result: arena.scalar(id).signed(),
            operands,
            computes_on,
        }
    }

    /// All of it in a form that is quick to hash.
    fn packed(&self) -> (u16, u64) {
        let ([a, b, c], Key(op, scalar)) = (self.operands.map(|op| op as u8), self.key);
        let computes_on = self.computes_on.map_or(u8::MAX, |scalar| scalar as u8);
        (
            self.pass,
            u64::from_le_bytes([
                op as u8,
                scalar as u8,
                self.result as u8,
                a,
                b,
                c,
                computes_on,
                0,
            ]),
        )
    }

    fn fits(&self, outline: &Outline) -> bool {
        let fits_in = |order: [usize; OPERANDS_SEEN]| {
            outline.operands.iter().zip(order).all(|(wanted, at)| {
                wanted.is_none_or(|op| {
                    op == self.operands[at] || (op == Op::Vec && self.operands[at] == Op::Const)
                })
            })
        };
        outline.result == self.result
            && self
                .computes_on
                .zip(outline.computes_on)
                .is_none_or(|(own, wanted)| own == wanted)
            && (fits_in([0, 1, 2]) || (outline.is_commutative && fits_in([1, 0, 2])))
    }
}

/// What a pattern asks of a shape; `None` where anything will do.
#[derive(Debug)]
struct Outline {
    result: Scalar,
    computes_on: Option<Scalar>,
    operands: [Option<Op>; OPERANDS_SEEN],
    is_commutative: bool,
}

impl Outline {
    fn of(instance: &Instance) -> Outline {
        let root = instance.node(instance.left());
        let (view, result) = (View::of(root.op), root.ty.scalar.signed());
        if root.payload == Payload::Wildcard || instance.is_sign_cast(instance.left()) {
            return Outline {
                result,
                computes_on: None,
                operands: [None; OPERANDS_SEEN],
                is_commutative: false,
            };
        }
        let operand = |at: usize| {
            let part = instance
                .under_sign_casts(root.args[view.position((at < root.args.len()).then_some(at)?)]);
            match instance.node(part) {
                node if node.payload == Payload::Wildcard => {
                    instance.must_be_constant(part).then_some(Op::Const)
                }
                node => Some(View::of(node.op).op),
            }
        };
        let typed = root
            .args
            .get(usize::from(root.op == Op::Select))
            .map_or(root, |&part| instance.node(part));
        let (computes_on, operands) = (Some(typed.ty.scalar), std::array::from_fn(operand));
        Outline {
            result,
            computes_on,
            operands,
            is_commutative: view.op.is_commutative(),
        }
    }
}

impl Index {
    pub fn new(rules: &RuleSet) -> Index {
        let mut user = FxHashMap::<Key, Vec<_>>::default();
        for (id, rule) in rules.user_rules() {
            for instance in &rule.instances {
                user.entry(instance.key())
                    .or_default()
                    .push(Entry::new(id, instance.clone()));
            }
        }
        Index {
            user,
            states: RefCell::default(),
        }
    }

    pub fn candidates(&self, rules: &RuleSet, shape: Shape) -> Candidates {
        self.states
            .borrow_mut()
            .entry(shape.packed())
            .or_insert_with(|| self.work_out(rules, shape))
            .clone()
    }

    fn work_out(&self, rules: &RuleSet, shape: Shape) -> Candidates {
        let wildcard = Some(Key::wildcard(shape.result)).filter(|&key| key != shape.key);
        let user = [Some(shape.key), wildcard]
            .into_iter()
            .filter_map(|key| self.user.get(&key?))
            .flatten();
        let built_in = if rules.has_built_ins() {
            built_in::shelf(shape.key)
        } else {
            &[]
        };
        let pass = &rules.plan().passes[usize::from(shape.pass)];
        let mut candidates: Vec<Candidate> = user
            .chain(built_in)
            .filter(|entry| {
                shape.fits(&entry.outline)
                    && *rules.info(entry.rule).pass == **pass
                    && rules.is_active(entry.rule)
            })
            .map(|entry| Candidate {
                needs: *entry
                    .needs
                    .get_or_init(|| Features::of_pattern(&entry.instance)),
                ..Candidate::new(rules, entry.rule, entry.instance.clone())
            })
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
        Candidate {
            rule,
            needs: Features::default(),
            instance,
            assuming: info.assuming,
            may_grow,
        }
    }
}

/// Makes patterns that differ only in their variables' names one object.
pub fn with_shared_pattern(
    mut instance: Instance,
    patterns: &mut FxHashSet<Arc<Pattern>>,
) -> Arc<Instance> {
    match patterns.get(&instance.pattern) {
        Some(known) => instance.pattern = known.clone(),
        None => drop(patterns.insert(instance.pattern.clone())),
    }
    Arc::new(instance)
}
