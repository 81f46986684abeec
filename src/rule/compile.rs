//! Types a rule at every type that it stands for, and turns each typing into an instance.

use super::{Instance, Part, Pattern, PatternNode, Payload, Rule, RuleInfo};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::eval;
use crate::ir::{Arena, Declared, Id, Notation, Op, Scalar};
use crate::syntax::{Claim, Form, Ref, Tree};
use crate::typing::{Declarations, Setting, Typer};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// Matching and building recurse on a rule's nodes.
const NODE_LIMIT: usize = 1000;
const TYPING_LIMIT: usize = 20_000;

/// A claim at one choice of types.
#[derive(Clone, Debug)]
pub struct TypedClaim {
    pub arena: Arena,
    pub left: Id,
    pub right: Id,
    pub condition: Option<Id>,
    /// The other values that the left side may take, where a zero's sign is left open. The right side has to equal one.
    pub alternatives: Vec<Id>,
}

impl TypedClaim {
    pub fn new(arena: Arena, left: Id, right: Id, condition: Option<Id>) -> TypedClaim {
        TypedClaim {
            arena,
            left,
            right,
            condition,
            alternatives: Vec::new(),
        }
    }

    /// The two sides and the condition.
    pub fn roots(&self) -> Vec<Id> {
        [self.left, self.right]
            .into_iter()
            .chain(self.condition)
            .collect()
    }

    /// Every node of the two sides and the condition, operands first.
    pub fn nodes(&self) -> Vec<Id> {
        self.arena.walk_until(&self.roots(), |_| false)
    }

    /// The same, and then those of the alternatives.
    pub fn nodes_with_alternatives(&self) -> Vec<Id> {
        self.arena
            .walk_until(&[self.roots(), self.alternatives.clone()].concat(), |_| {
                false
            })
    }

    /// The claim with `change` made to each of its expressions.
    pub fn map(mut self, mut change: impl FnMut(&mut Arena, Id) -> Id) -> TypedClaim {
        let sides = [&mut self.left, &mut self.right];
        for root in sides
            .into_iter()
            .chain(&mut self.condition)
            .chain(&mut self.alternatives)
        {
            *root = change(&mut self.arena, *root);
        }
        self
    }
}

/// The rule that `claim` states. Of `declarations` it sees the functions only: its variables are its own.
pub fn compile(
    tree: &Tree,
    claim: &Claim,
    declarations: &Declarations,
    mut info: RuleInfo<'static>,
) -> Result<Rule> {
    if tree.size() > NODE_LIMIT {
        return Err(Diagnostic::new(
            tree[claim.left].span,
            format!("this rule passes the limit of {NODE_LIMIT} parts"),
        ));
    }
    check_variables(tree, claim)?;
    let functions = called_functions(tree, declarations);
    let spans = [
        claim.left,
        claim.right,
        claim.condition.unwrap_or(claim.right),
    ]
    .map(|root| tree[root].span);
    let mut instances = Vec::new();
    for typed in typed_claims(tree, claim, &functions)? {
        instances.extend(instance(typed, spans)?);
    }
    info.assuming = claim.assuming;
    info.functions = functions;
    info.options = instances.first().map(options).unwrap_or_default();
    Ok(Rule { info, instances })
}

/// The rule that has these typings of one of Mesa's tuples. Writing out the opcodes may leave a typing nothing to match
/// or nothing to change, and then it is left out.
pub fn from_nir(typings: Vec<TypedClaim>, mut info: RuleInfo<'static>) -> Rule {
    let is_rewrite = |typed: &TypedClaim| {
        typed.left != typed.right
            && !typed
                .arena
                .args(typed.arena.under_sign_casts(typed.left))
                .is_empty()
    };
    let instances = typings
        .into_iter()
        .filter(is_rewrite)
        .filter_map(|typed| instance(typed, Default::default()).ok()?);
    let instances: Vec<Instance> = instances
        .map(|instance| Instance {
            is_nir: true,
            ..instance
        })
        .collect();
    info.options = instances.first().map(options).unwrap_or(info.options);
    Rule { info, instances }
}

/// The declarations of the functions that `tree` calls.
fn called_functions(tree: &Tree, declarations: &Declarations) -> Declarations {
    let callees = tree.refs().filter_map(|at| {
        if let Form::Call(callee) = tree[at].form {
            declarations.get_key_value(tree.name(callee))
        } else {
            None
        }
    });
    callees
        .filter(|(_, declared)| matches!(declared, Declared::Function(_)))
        .map(|(name, declared)| (name.clone(), declared.clone()))
        .collect()
}

/// Each way to type `claim`. Typings that need a conversion count only if there are no others.
pub fn typed_claims(
    tree: &Tree,
    claim: &Claim,
    declarations: &Declarations,
) -> Result<Vec<TypedClaim>> {
    let setting = Setting {
        condition: claim.condition,
        sides: Some((claim.left, claim.right)),
        is_generic: true,
    };
    let (start, classes) = Typer::start(tree, declarations, setting)?;
    let choices: Vec<Vec<Scalar>> = classes.iter().map(|class| class.types()).collect();
    let total = choices
        .iter()
        .fold(1usize, |total, types| total.saturating_mul(types.len()));
    if total > TYPING_LIMIT {
        let error = Diagnostic::new(
            tree[claim.left].span,
            format!("this stands for more than the limit of {TYPING_LIMIT} combinations of types"),
        );
        return Err(error.help("give some variables one type, as in `(a: i32)`"));
    }
    let attempt = |types: &[Scalar]| {
        let mut typer = start.clone();
        typer.finish(&classes, types)?;
        let (left, right) = typer.sides(claim.left, claim.right)?;
        let (left_type, right_type) = (typer.arena.ty(left), typer.arena.ty(right));
        if left_type != right_type {
            let error = Diagnostic::new(
                tree[claim.right].span,
                format!("the right side has type {right_type}, and the left side {left_type}"),
            );
            return Err(error.help("both sides must have one type"));
        }
        let condition = claim
            .condition
            .map(|condition| typer.root_condition(condition))
            .transpose()?;
        let is_plain = typer.findings.conversions.is_empty() && !typer.findings.has_idle_conversion;
        Ok((
            is_plain,
            TypedClaim::new(typer.arena, left, right, condition),
        ))
    };
    let mut typings: Vec<(bool, TypedClaim)> = (0..total)
        .filter_map(|mut number| {
            let mut next =
                |types: &Vec<Scalar>| (types[number % types.len()], number /= types.len()).0;
            attempt(&choices.iter().map(&mut next).collect::<Vec<_>>()).ok()
        })
        .collect();
    if typings.is_empty() {
        typings.push(attempt(
            &classes
                .iter()
                .map(|class| class.default_type())
                .collect::<Vec<_>>(),
        )?);
    }
    let has_plain = typings.iter().any(|(is_plain, _)| *is_plain);
    Ok(typings
        .into_iter()
        .filter(|(is_plain, _)| *is_plain == has_plain)
        .map(|(_, typed)| typed)
        .collect())
}

fn check_variables(tree: &Tree, claim: &Claim) -> Result<()> {
    let variables_under = |roots: &[Ref]| {
        let mut is_reached = vec![false; tree.size()];
        roots
            .iter()
            .for_each(|root| is_reached[root.index()] = true);
        let mut found = Vec::new();
        for at in tree.refs().rev() {
            match tree[at].form {
                _ if !is_reached[at.index()] => {}
                Form::Name(symbol) if tree.name(symbol) != "pi" => {
                    found.push((tree.name(symbol), tree[at].span))
                }
                Form::Call(callee) if tree.name(callee) == "option" => {}
                _ => tree[at]
                    .args
                    .iter()
                    .for_each(|arg| is_reached[arg.index()] = true),
            }
        }
        found
    };
    let bound: Vec<&str> = variables_under(&[claim.left])
        .into_iter()
        .map(|(name, _)| name)
        .collect();
    let used = variables_under(&[claim.right, claim.condition.unwrap_or(claim.right)]);
    used.iter()
        .rev()
        .find(|(name, _)| !bound.contains(name))
        .map_or(Ok(()), |&(name, span)| {
            Err(unbound(name, span).suggest(name, &bound))
        })
}

fn unbound(name: &str, span: Span) -> Diagnostic {
    Diagnostic::new(
        span,
        format!("the variable `{name}` is not bound by the pattern"),
    )
    .help("a rule can only use what its left side matches")
}

/// The instance for one typing, or `None` where the types alone make the condition false.
/// `spans` are those of the two sides and the condition.
fn instance(typed: TypedClaim, spans: [Span; 3]) -> Result<Option<Instance>> {
    let TypedClaim {
        mut arena,
        left,
        right,
        condition,
        ..
    } = typed;
    let mut folded = |root: Id| eval::fold_all(&mut arena, root);
    let (left, right, condition) = (folded(left), folded(right), condition.map(folded));
    let mut conditions = condition.map_or_else(Vec::new, |condition| conjuncts(&arena, condition));
    conditions.retain(|&condition| arena.int_value(condition) != Some(1));
    if conditions
        .iter()
        .any(|&condition| arena.int_value(condition) == Some(0))
    {
        return Ok(None);
    }
    let order = arena.walk_until(&[&[left, right], &conditions[..]].concat(), |_| false);
    let parts: FxHashMap<Id, Part> = order.iter().copied().zip(0..).collect();
    let pattern_size = usize::from(parts[&left]) + 1;
    let span_of = |id: Id| match () {
        _ if parts[&id] <= parts[&left] => spans[0],
        _ if parts[&id] <= parts[&right] => spans[1],
        _ => spans[2],
    };
    let is_wildcard = |id: Id| arena.op(id) == Op::Var && arena.ty(id).lanes > 0;
    let is_condition_term = |id: &Id| arena.op(*id).notation() == Notation::Condition;
    let mut holds_condition_term = rustc_hash::FxHashSet::default();
    for &id in &order {
        let (op, args) = (arena.op(id), arena.args(id));
        let is_over_term = args.iter().any(|arg| holds_condition_term.contains(arg));
        let fault = match op {
            Op::Var if is_wildcard(id) && parts[&id] > parts[&left] => {
                return Err(unbound(arena.name(id), span_of(id)));
            }
            Op::Recurrence => "a rule cannot hold a recurrence",
            Op::UsedOnce if parts[&args[0]] > parts[&left] => {
                "`used_once` takes a part of the pattern, written just as it is there"
            }
            _ if is_condition_term(&id) && parts[&id] <= parts[&left].max(parts[&right]) => {
                "`const`, `used_once` and `option` belong after `if`"
            }
            _ if is_over_term
                && !matches!(op, Op::And | Op::Or | Op::LogicAnd | Op::LogicOr | Op::Not) =>
            {
                "`const`, `used_once` and `option` combine only through `&&`, `||` and `!`"
            }
            _ => {
                holds_condition_term.extend((is_over_term || is_condition_term(&id)).then_some(id));
                continue;
            }
        };
        return Err(Diagnostic::new(span_of(id), fault));
    }
    let node = |&id: &Id| {
        let payload = match (arena.op(id), arena.value(id)) {
            (_, Some(value)) => Payload::Constant(Box::new(value)),
            _ if is_wildcard(id) => Payload::Wildcard,
            (Op::Var | Op::Field | Op::OptionIsOn, _) => Payload::Name(arena.name(id).into()),
            _ => Payload::Detail(arena[id].detail),
        };
        PatternNode {
            op: arena.op(id),
            ty: arena.ty(id),
            args: arena.args(id).iter().map(|arg| parts[arg]).collect(),
            payload,
        }
    };
    let names: Vec<&str> = order
        .iter()
        .filter(|&&id| is_wildcard(id))
        .map(|&id| arena.name(id))
        .collect();
    Ok(Some(Instance {
        pattern: Arc::new(Pattern {
            nodes: order[..pattern_size].iter().map(node).collect(),
        }),
        others: order[pattern_size..].iter().map(node).collect(),
        right: parts[&right],
        conditions: conditions
            .iter()
            .map(|condition| parts[condition])
            .collect(),
        is_nir: false,
        variables: names.join(" ").into(),
        is_lanewise: order.iter().all(|&id| {
            arena.ty(id).lanes == 1 && (arena.op(id).is_lanewise() || arena.args(id).is_empty())
        }),
    }))
}

fn conjuncts(arena: &Arena, condition: Id) -> Vec<Id> {
    let (mut found, mut pending, mut seen) = (
        Vec::new(),
        vec![condition],
        rustc_hash::FxHashSet::default(),
    );
    while let Some(id) = pending.pop() {
        match arena.as_op(id, Op::LogicAnd) {
            _ if !seen.insert(id) => {}
            Some([first, second]) => pending.extend([second, first]),
            None => found.push(id),
        }
    }
    found
}

fn options(instance: &Instance) -> Vec<(String, bool)> {
    let parts = instance.left() + 1..instance.left() + 1 + instance.others.len() as Part;
    let option = |part: Part| match instance.node(part) {
        PatternNode {
            op: Op::OptionIsOn,
            payload: Payload::Name(name),
            ..
        } => Some((name.to_string(), instance.conditions.contains(&part))),
        _ => None,
    };
    parts.filter_map(option).collect()
}
