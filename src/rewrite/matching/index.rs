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
use crate::rule::archive::BucketEntry;
use crate::rule::{
    Instance, Key, OPERANDS_SEEN, Pattern, PatternSignature, View, first_value_operand,
};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::RefCell;
use std::rc::Rc;
use std::sync::{Arc, OnceLock};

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
    source: Source,
    signature: PatternSignature,
    needs: OnceLock<Features>,
}

/// Where an entry's instance is.
#[derive(Debug)]
enum Source {
    Compiled(Arc<Instance>),
    /// That of a built-in rule is decoded once its signature has fitted a node.
    Archived {
        encoded: &'static [u8],
        decoded: OnceLock<Arc<Instance>>,
    },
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
                let mut candidate = Candidate::new(rules, entry.rule, entry.instance().clone());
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
            source: Source::Compiled(instance),
            needs: OnceLock::new(),
        }
    }

    pub fn archived(entry: BucketEntry<'static>) -> Entry {
        Entry {
            rule: RuleId::BuiltIn(entry.rule),
            signature: entry.signature,
            source: Source::Archived {
                encoded: entry.instance,
                decoded: OnceLock::new(),
            },
            needs: OnceLock::new(),
        }
    }

    pub fn instance(&self) -> &Arc<Instance> {
        match &self.source {
            Source::Compiled(instance) => instance,
            Source::Archived { encoded, decoded } => {
                decoded.get_or_init(|| built_in::decode_instance(encoded))
            }
        }
    }

    fn needs(&self) -> Features {
        *self
            .needs
            .get_or_init(|| Features::of_pattern(self.instance()))
    }
}

impl Candidate {
    pub fn new(rules: &RuleSet, rule: RuleId, instance: Arc<Instance>) -> Candidate {
        let info = rules.info(rule);
        let needs_option = info.required_options().next().is_some();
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
        let Key { op, scalar } = self.key;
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
        signature.takes(self.operands)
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
