//! Term indexing: finds the few rules that are worth trying on a node, in a time that does not grow with their number.
//!
//! A node's *shape* is its operation, its type and its operands' operations: for `(x << 1) + 3`, an `i32` sum of a
//! shift and a constant. A pattern's *signature* is what it asks of a shape. Patterns lie in buckets by their root, and
//! those of a bucket that fit a shape are listed when the shape is first seen. So the index is a one-level tree
//! automaton whose states are built on demand.
//!
//! Invariant: a rule that can fire at a node is among the candidates for its shape.

use super::features::Features;
use crate::ir::{Arena, Assumptions, Id, Op, Scalar};
use crate::rewrite::rules::{EXPLORING_PASS, RuleId, RuleSet, built_in};
use crate::rewrite::workspace::Workspace;
use crate::rule::{Instance, Key, Part, Pattern, Payload, View};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::RefCell;
use std::rc::Rc;
use std::sync::{Arc, OnceLock};

const OPERANDS_SEEN: usize = 3;

#[derive(Debug)]
pub struct Index {
    user_buckets: FxHashMap<Key, Vec<Entry>>,
    /// The candidates for each shape that has been seen.
    states: RefCell<FxHashMap<PackedShape, Candidates>>,
}

/// An instance of a rule, as a bucket keeps it.
#[derive(Debug)]
pub struct Entry {
    pub rule: RuleId,
    pub instance: Arc<Instance>,
    signature: PatternSignature,
    needs: OnceLock<Features>,
}

/// An instance of a rule, with all that the matcher needs to know of the rule.
#[derive(Clone, Debug)]
pub struct Candidate {
    pub rule: RuleId,
    pub instance: Arc<Instance>,
    pub assuming: Assumptions,
    /// Whether it may add operations. A built-in rule may only if an option or saturation asked for it.
    pub may_grow: bool,
    /// The features that a node must have to match.
    pub needs: Features,
}

/// In the order in which they are tried.
pub type Candidates = Rc<[Candidate]>;

impl Index {
    pub fn new(rules: &RuleSet) -> Index {
        let mut user_buckets = FxHashMap::<Key, Vec<Entry>>::default();
        for (id, rule) in rules.user_rules() {
            for instance in &rule.instances {
                let bucket = user_buckets.entry(instance.key()).or_default();
                bucket.push(Entry::new(id, instance.clone()));
            }
        }
        Index {
            user_buckets,
            states: RefCell::default(),
        }
    }

    pub fn candidates(&self, rules: &RuleSet, shape: Shape) -> Candidates {
        let mut states = self.states.borrow_mut();
        let state = states.entry(shape.packed());
        state
            .or_insert_with(|| self.build_state(rules, shape))
            .clone()
    }

    fn build_state(&self, rules: &RuleSet, shape: Shape) -> Candidates {
        let mut buckets = vec![self.user_bucket(shape.key)];
        // A pattern that is one variable matches any operation.
        let wildcard = Key::wildcard(shape.result);
        if wildcard != shape.key {
            buckets.push(self.user_bucket(wildcard));
        }
        if rules.has_built_ins() {
            buckets.push(built_in::bucket(shape.key));
        }

        let pass = &rules.plan().passes[usize::from(shape.pass)];
        let mut candidates = Vec::new();
        for entry in buckets.into_iter().flatten() {
            if shape.fits(&entry.signature)
                && *rules.info(entry.rule).pass == **pass
                && rules.is_active(entry.rule)
            {
                let mut candidate = Candidate::new(rules, entry.rule, entry.instance.clone());
                candidate.needs = entry.needs();
                candidates.push(candidate);
            }
        }
        candidates.sort_by_key(|candidate| candidate.rule);
        candidates.into()
    }

    fn user_bucket(&self, key: Key) -> &[Entry] {
        self.user_buckets.get(&key).map_or(&[], Vec::as_slice)
    }
}

impl Entry {
    pub fn new(rule: RuleId, instance: Arc<Instance>) -> Entry {
        Entry {
            rule,
            signature: PatternSignature::of(&instance),
            instance,
            needs: OnceLock::new(),
        }
    }

    fn needs(&self) -> Features {
        *self
            .needs
            .get_or_init(|| Features::of_pattern(&self.instance))
    }
}

impl Candidate {
    pub fn new(rules: &RuleSet, rule: RuleId, instance: Arc<Instance>) -> Candidate {
        let info = rules.info(rule);
        let needs_option = info.options.iter().any(|(_, is_needed)| *is_needed);
        Candidate {
            rule,
            instance,
            assuming: info.assuming,
            may_grow: rule.is_users() || needs_option || info.pass == EXPLORING_PASS,
            needs: Features::default(),
        }
    }
}

/// What the index sees of a node.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pass: u16,
    key: Key,
    /// The node's type, without its sign.
    result: Scalar,
    /// Each operand's operation, under any sign casts. One that is missing counts as a variable.
    operands: [Op; OPERANDS_SEEN],
    /// The type of the first operand that is no condition, or `None` where sign casts may hide the type.
    computes_on: Option<Scalar>,
}

/// A shape in a form that is quick to hash.
type PackedShape = (u16, u64);

impl Shape {
    pub fn of(work: &Workspace, node: Id, pass: usize) -> Shape {
        let arena = &work.arena;
        let view = View::of(arena.op(node));
        let args = arena.args(node);

        let mut operands = [Op::Var; OPERANDS_SEEN];
        for (position, seen) in operands.iter_mut().enumerate().take(args.len()) {
            *seen = operation_seen(arena, args[view.position(position)]);
        }
        let computes_on = if work.uses.has_sign_casts() {
            None
        } else {
            let typed = args.get(first_value_operand(view.op)).unwrap_or(&node);
            Some(arena.scalar(*typed))
        };
        Shape {
            pass: pass as u16,
            key: Key::of(arena, node),
            result: arena.scalar(node).signed(),
            operands,
            computes_on,
        }
    }

    fn packed(&self) -> PackedShape {
        let Key(op, scalar) = self.key;
        let [first, second, third] = self.operands;
        let computes_on = self.computes_on.map_or(u8::MAX, |scalar| scalar as u8);
        let bytes = [
            op as u8,
            scalar as u8,
            self.result as u8,
            first as u8,
            second as u8,
            third as u8,
            computes_on,
            0,
        ];
        (self.pass, u64::from_le_bytes(bytes))
    }

    fn fits(&self, signature: &PatternSignature) -> bool {
        if signature.result != self.result {
            return false;
        }
        if let (Some(found), Some(wanted)) = (self.computes_on, signature.computes_on)
            && found != wanted
        {
            return false;
        }
        let [first, second, third] = self.operands;
        signature.takes([first, second, third])
            || (signature.is_commutative && signature.takes([second, first, third]))
    }
}

fn operation_seen(arena: &Arena, operand: Id) -> Op {
    let operand = arena.under_sign_casts(operand);
    if arena.is_literal(operand) {
        Op::Const
    } else {
        View::of(arena.op(operand)).op
    }
}

/// The position of the first operand of `op` that is not the condition of a choice.
fn first_value_operand(op: Op) -> usize {
    if op == Op::Select { 1 } else { 0 }
}

/// What a pattern asks of a shape; `None` where anything will do.
#[derive(Debug)]
struct PatternSignature {
    result: Scalar,
    computes_on: Option<Scalar>,
    operands: [Option<Op>; OPERANDS_SEEN],
    is_commutative: bool,
}

impl PatternSignature {
    fn of(instance: &Instance) -> PatternSignature {
        let root = instance.node(instance.left());
        let mut signature = PatternSignature {
            result: root.ty.scalar.signed(),
            computes_on: None,
            operands: [None; OPERANDS_SEEN],
            is_commutative: false,
        };
        if root.payload == Payload::Wildcard || instance.is_sign_cast(instance.left()) {
            return signature;
        }

        let view = View::of(root.op);
        for position in 0..root.args.len().min(OPERANDS_SEEN) {
            signature.operands[position] =
                operation_wanted(instance, root.args[view.position(position)]);
        }
        let typed = match root.args.get(first_value_operand(root.op)) {
            Some(&operand) => instance.node(operand),
            None => root,
        };
        signature.computes_on = Some(typed.ty.scalar);
        signature.is_commutative = view.op.is_commutative();
        signature
    }

    fn takes(&self, operands: [Op; OPERANDS_SEEN]) -> bool {
        self.operands
            .iter()
            .zip(operands)
            .all(|(&wanted, found)| match wanted {
                None => true,
                // A vector of constants is seen as a constant.
                Some(Op::Vec) => matches!(found, Op::Vec | Op::Const),
                Some(op) => op == found,
            })
    }
}

fn operation_wanted(instance: &Instance, operand: Part) -> Option<Op> {
    let operand = instance.under_sign_casts(operand);
    let node = instance.node(operand);
    if node.payload != Payload::Wildcard {
        Some(View::of(node.op).op)
    } else if instance.must_be_constant(operand) {
        Some(Op::Const)
    } else {
        None
    }
}

/// Makes patterns that differ only in their variables' names one object, so that a pointer tells that they are equal.
#[derive(Clone, Debug, Default)]
pub struct SharedPatterns(FxHashSet<Arc<Pattern>>);

impl SharedPatterns {
    pub fn share(&mut self, mut instance: Instance) -> Arc<Instance> {
        if let Some(known) = self.0.get(&instance.pattern) {
            instance.pattern = known.clone();
        } else {
            self.0.insert(instance.pattern.clone());
        }
        Arc::new(instance)
    }
}
