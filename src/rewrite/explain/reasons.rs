//! The sentences with which `:why` says what stopped a rule.

use crate::diagnostic::{counted, listed};
use crate::ir::{Arena, Assumptions, Id, Type};
use crate::rewrite::matching::{Bindings, Candidate, Miss};
use crate::rewrite::workspace::{Site, Workspace};
use crate::rule::{Instance, Part, Payload};
use crate::syntax::{print, value_text};
use std::collections::BTreeSet;

pub fn of_miss(work: &mut Workspace, candidate: &Candidate, miss: &Miss, site: Site) -> String {
    let instance = &*candidate.instance;
    let pattern = |part: Part| pattern_text(instance, part);
    match *miss {
        Miss::Shape {
            part,
            found,
            earlier: Some(earlier),
            ..
        } => {
            format!(
                "`{}` would have to be both `{}` and `{}`",
                pattern(part),
                work.text(earlier),
                work.text(found)
            )
        }
        Miss::Shape { part, found, .. } => format!(
            "`{}` has `{}` where the pattern `{}` has `{}`",
            work.text(site.node),
            work.text(found),
            pattern(instance.left()),
            pattern(part)
        ),
        Miss::Condition {
            part,
            is_false,
            ref bindings,
        } => {
            let verdict = if is_false {
                "is false"
            } else {
                "is not known to be true"
            };
            let values = bindings_text(work, instance, part, bindings);
            format!("the condition `{}` {verdict}{values}", pattern(part))
        }
        Miss::NoGain { after } if after == site.node => {
            "it matches, but would change nothing".to_owned()
        }
        Miss::NoGain { after } => {
            let added = counted(-work.gain(site, after) as usize, "operation");
            let after = work.text(after);
            format!("`{after}` would add {added}, since what it replaces is still used elsewhere")
        }
        Miss::Assumption {
            assumption,
            uncovered: Some(operation),
        } => {
            let name = assumption.name();
            let operation = work.text(operation);
            format!("it needs {name} of `{operation}`, and the promise does not cover that here")
        }
        Miss::Assumption { .. } => missing(candidate.assuming.without(work.assumptions)),
        Miss::Option { part } => match &instance.node(part).payload {
            Payload::Name(name) => {
                format!("it needs the option {name}; turn it on with :option {name}")
            }
            _ => format!(
                "it needs `{}`; `:option` turns options on and off",
                pattern(part)
            ),
        },
    }
}

pub fn missing(assumptions: Assumptions) -> String {
    let names = listed(assumptions.names(), "and");
    format!("it needs {names}; allow it with :assume {assumptions}")
}

/// For a node that has a rule's shape at none of the rule's types. `candidates` are its instances, at least one.
pub fn wrong_type(work: &Workspace, candidates: &[Candidate], node: Id) -> String {
    let arena = &work.arena;
    let parts = arena.args(node).iter().chain([&node]);
    let found: BTreeSet<Type> = parts.map(|&part| arena.ty(part)).collect();
    let instances = candidates.iter().map(|candidate| &candidate.instance);
    let wanted: BTreeSet<Type> = instances
        .map(|instance| instance.node(first_variable(instance)).ty)
        .collect();

    let instance = &candidates[0].instance;
    format!(
        "`{}` has the shape, but computes in {}; in the rule, `{}` is {}",
        work.text(node),
        listed(found.iter().map(Type::to_string), "and"),
        pattern_text(instance, first_variable(instance)),
        listed(wanted.iter().map(Type::to_string), "or")
    )
}

/// The first variable of the pattern, or all of it if it has none.
fn first_variable(instance: &Instance) -> Part {
    instance
        .variables()
        .next()
        .map_or(instance.left(), |(part, _)| part)
}

/// What the variables of `condition` matched, as in " for c = 6".
pub fn bindings_text(
    work: &Workspace,
    instance: &Instance,
    condition: Part,
    bindings: &Bindings,
) -> String {
    let mut mentioned = BTreeSet::new();
    let mut pending = vec![condition];
    while let Some(part) = pending.pop() {
        if mentioned.insert(part) {
            pending.extend(&instance.node(part).args);
        }
    }

    let mut values = Vec::new();
    for (part, name) in instance.variables() {
        if mentioned.contains(&part)
            && let Some(node) = bindings[usize::from(part)]
        {
            values.push(format!("{name} = {}", work.text(node)));
        }
    }
    if values.is_empty() {
        return String::new();
    }
    format!(" for {}", values.join(", "))
}

/// A part of a rule as text. A constant alone is written without its type.
pub fn pattern_text(instance: &Instance, part: Part) -> String {
    if let Payload::Constant(value) = &instance.node(part).payload
        && !value.scalar.is_complex()
    {
        return value_text(**value);
    }
    let mut arena = Arena::default();
    let id = instance.build(&mut arena, part, &[], 1);
    print(&arena, id)
}
