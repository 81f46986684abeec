//! Flattens one typing of a rule into an [`Instance`]: a list of nodes that needs no arena.
//!
//! Constants are folded first, so `bitwidth(a) - 1` is a number. The condition is split at `&&`.
//! Then the nodes are numbered in post-order: those of the left side, those that the right side
//! adds, and those that the conditions add. For `a * 2 => a + a if a > 0`:
//!
//! ```text
//! pattern   0: a    1: 2    2: Mul(0, 1)
//! others    3: Add(0, 0)    4: 0    5: Gt(0, 4)        right: 3    conditions: [5]
//! ```
//!
//! So a node is in the pattern exactly when its number is at most that of the left side's root.

use super::{Instance, Language, Part, Pattern, PatternNode, Payload, TypedClaim};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::eval;
use crate::ir::{Arena, Id, Notation, Op};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

/// Where the three parts of a rule are written.
#[derive(Clone, Copy, Default)]
pub(super) struct Spans {
    pub left: Span,
    pub right: Span,
    pub condition: Span,
}

/// The instance for one typing, or `None` where the types alone make the condition false.
pub(super) fn flatten(
    typed: TypedClaim,
    language: Language,
    spans: Spans,
) -> Result<Option<Instance>> {
    let claim = typed.map(eval::fold_all);
    let arena = &claim.arena;

    let mut conditions = Vec::new();
    for condition in conjuncts(arena, claim.condition) {
        match arena.int_value(condition) {
            Some(0) => return Ok(None),
            Some(_) => {}
            None => conditions.push(condition),
        }
    }

    let mut roots = vec![claim.left, claim.right];
    roots.extend(&conditions);
    let order = arena.walk_all(&roots);
    let parts: FxHashMap<Id, Part> = order.iter().copied().zip(0..).collect();
    let numbered = Numbered {
        arena,
        left: parts[&claim.left],
        right: parts[&claim.right],
        order,
        parts,
    };
    numbered.check(spans)?;
    Ok(Some(numbered.instance(&conditions, language)))
}

/// The distinct conditions that `condition` joins with `&&`, from left to right.
fn conjuncts(arena: &Arena, condition: Option<Id>) -> Vec<Id> {
    let mut found = Vec::new();
    let mut seen = FxHashSet::default();
    let mut pending = Vec::from_iter(condition);
    while let Some(id) = pending.pop() {
        if !seen.insert(id) {
            continue;
        }
        match arena.as_op(id, Op::LogicAnd) {
            Some([first, second]) => pending.extend([second, first]),
            None => found.push(id),
        }
    }
    found
}

pub(super) fn unbound_variable(name: &str, span: Span) -> Diagnostic {
    let message = format!("the variable `{name}` is not bound by the pattern");
    Diagnostic::new(span, message).help("a rule can only use what its left side matches")
}

/// A rule's nodes with their numbers.
struct Numbered<'a> {
    arena: &'a Arena,
    /// The node of each number.
    order: Vec<Id>,
    /// The number of each node.
    parts: FxHashMap<Id, Part>,
    left: Part,
    right: Part,
}

impl Numbered<'_> {
    fn is_in_pattern(&self, id: Id) -> bool {
        self.parts[&id] <= self.left
    }

    fn is_in_a_side(&self, id: Id) -> bool {
        self.parts[&id] <= self.left.max(self.right)
    }

    /// Whether `id` is a variable of the rule. The name of a function is not.
    fn is_wildcard(&self, id: Id) -> bool {
        self.arena.op(id) == Op::Var && self.arena.ty(id).lanes > 0
    }

    fn span_of(&self, id: Id, spans: Spans) -> Span {
        if self.is_in_pattern(id) {
            spans.left
        } else if self.is_in_a_side(id) {
            spans.right
        } else {
            spans.condition
        }
    }

    /// Refuses what the matcher could not run.
    fn check(&self, spans: Spans) -> Result<()> {
        // The nodes that are, or have under them, a term such as `const(a)`.
        let mut with_terms = FxHashSet::default();
        for &id in &self.order {
            let span = self.span_of(id, spans);
            if self.is_wildcard(id) && !self.is_in_pattern(id) {
                return Err(unbound_variable(self.arena.name(id), span));
            }
            if let Some(fault) = self.fault(id, &with_terms) {
                return Err(Diagnostic::new(span, fault));
            }
            if self.is_term(id) || self.has_operand_in(id, &with_terms) {
                with_terms.insert(id);
            }
        }
        Ok(())
    }

    fn fault(&self, id: Id, with_terms: &FxHashSet<Id>) -> Option<&'static str> {
        let op = self.arena.op(id);
        let is_connective = matches!(op, Op::And | Op::Or | Op::LogicAnd | Op::LogicOr | Op::Not);
        if op == Op::Recurrence {
            Some("a rule cannot hold a recurrence")
        } else if op == Op::UsedOnce && !self.is_in_pattern(self.arena.arg(id, 0)) {
            Some("`used_once` takes a part of the pattern, written just as it is there")
        } else if self.is_term(id) && self.is_in_a_side(id) {
            Some("`const`, `used_once` and `option` belong after `if`")
        } else if !is_connective && self.has_operand_in(id, with_terms) {
            Some("`const`, `used_once` and `option` combine only through `&&`, `||` and `!`")
        } else {
            None
        }
    }

    /// Whether `id` asks about the match and not about a value, as `const(a)` does.
    fn is_term(&self, id: Id) -> bool {
        self.arena.op(id).notation() == Notation::Condition
    }

    fn has_operand_in(&self, id: Id, nodes: &FxHashSet<Id>) -> bool {
        self.arena.args(id).iter().any(|arg| nodes.contains(arg))
    }

    fn instance(&self, conditions: &[Id], language: Language) -> Instance {
        let (pattern, others) = self.order.split_at(usize::from(self.left) + 1);
        let flattened = |ids: &[Id]| ids.iter().map(|&id| self.pattern_node(id)).collect();
        let wildcards = pattern.iter().filter(|&&id| self.is_wildcard(id));
        let names: Vec<&str> = wildcards.map(|&id| self.arena.name(id)).collect();
        Instance {
            pattern: Arc::new(Pattern {
                nodes: flattened(pattern),
            }),
            others: flattened(others),
            right: self.right,
            conditions: conditions.iter().map(|id| self.parts[id]).collect(),
            variables: names.join(" ").into(),
            is_lanewise: self.order.iter().all(|&id| self.is_lanewise(id)),
            language,
        }
    }

    fn is_lanewise(&self, id: Id) -> bool {
        let is_leaf = self.arena.args(id).is_empty();
        self.arena.ty(id).lanes == 1 && (is_leaf || self.arena.op(id).is_lanewise())
    }

    fn pattern_node(&self, id: Id) -> PatternNode {
        let node = self.arena[id];
        let payload = if let Some(value) = self.arena.value(id) {
            Payload::Constant(Box::new(value))
        } else if self.is_wildcard(id) {
            Payload::Wildcard
        } else if matches!(node.op, Op::Var | Op::Field | Op::OptionIsOn) {
            // A name's number means nothing in another arena.
            Payload::Name(self.arena.name(id).into())
        } else {
            Payload::Detail(node.detail)
        };
        let args = self.arena.args(id).iter();
        PatternNode {
            op: node.op,
            ty: node.ty,
            args: args.map(|arg| self.parts[arg]).collect(),
            payload,
        }
    }
}
