//! Lowering: brings an expression down to scalar operations that C and LLVM agree with pleat about.
//!
//! pleat's `a / b` is 0 for `b == 0`, where a machine traps. So it becomes a division by
//! `b == 0 ? 1 : b`, and a choice that mends the result. The new nodes go in an arena of their own.
//!
//! Invariant: no vector or complex number is left, every shift count is in range, and no division can trap.

mod complex;
mod float;
mod integer;
mod lanes;
mod machine;

use super::function::{Function, Parameter};
use super::guards::with_short_circuits;
use super::names::{Names, Role};
use super::schedule::schedule;
use crate::diagnostic::excerpt;
use crate::eval;
use crate::ir::{Arena, Id, Ids, Op};
use crate::syntax::print;
use rustc_hash::FxHashMap;

/// The changed names that are pointed out.
const MOST_COMMENTS: usize = 100;

struct Lowering {
    arena: Arena,
    names: Names,
    /// Why the node in hand cannot be lowered. A derived operation's definition has no way to return that.
    refusal: Option<&'static str>,
}

pub fn lower(source: &Arena, root: Id, name: &str) -> Result<Function, String> {
    let mut source = source.clone();
    let text = excerpt(&print(&source, root));
    let root = without_weak_constants(&mut source, root);
    let root = with_short_circuits(&mut source, root);

    let nodes = source.walk(root);
    let mut lowering = Lowering {
        arena: Arena::default(),
        names: first_names(&source, &nodes, name),
        refusal: None,
    };
    let lanes = lowering.all_nodes(&source, &nodes)?;
    let Lowering { arena, names, .. } = lowering;

    let mut results = Vec::new();
    for &lane in &lanes[&root] {
        match arena.as_op::<2>(lane, Op::Complex) {
            Some(parts) => results.extend(parts),
            None => results.push(lane),
        }
    }
    let body = schedule(&arena, &results).map_err(|reason| refused(&text, &reason))?;
    let used = arena.walk_all(&results);
    let mut comments = vec![text];
    comments.extend(comments_on_names(&arena, &used, &names));
    Ok(Function {
        name: name.to_owned(),
        comments,
        prefix: names.temporary_prefix(),
        parameters: parameters(&arena, &used),
        arena,
        body,
        results,
    })
}

impl Lowering {
    /// The lanes of each of `nodes`, which lists operands first.
    fn all_nodes(&mut self, source: &Arena, nodes: &[Id]) -> Result<FxHashMap<Id, Ids>, String> {
        let mut lanes = FxHashMap::<Id, Ids>::default();
        for &id in nodes {
            let args = source.args(id).iter();
            let operands: Vec<&[Id]> = args.map(|arg| &lanes[arg][..]).collect();
            let failure = |reason| refused(&excerpt(&print(source, id)), reason);
            let own = self.node(source, id, &operands).map_err(failure)?;
            if let Some(reason) = self.refusal {
                return Err(failure(reason));
            }
            lanes.insert(id, own);
        }
        Ok(lanes)
    }
}

fn refused(text: &str, reason: &str) -> String {
    format!("`{text}` cannot be emitted: {reason}")
}

/// `root`, with the arithmetic on constants of no width done, since no machine has such a type.
fn without_weak_constants(arena: &mut Arena, root: Id) -> Id {
    arena.transform(root, |arena, _, id| {
        let is_weak = arena.scalar(id).is_weak() || arena.op(id) == Op::Settle;
        if is_weak && let Some((literal, _)) = eval::fold(arena, id) {
            return literal;
        }
        id
    })
}

/// The names to start with. Called functions get theirs first, since what links to the code knows them by those.
fn first_names(source: &Arena, nodes: &[Id], function_name: &str) -> Names {
    let mut float_operations = Vec::new();
    for &id in nodes {
        if let Some(&first) = source.args(id).first()
            && source.scalar(first).part().is_float()
        {
            float_operations.push((source.op(id), source.scalar(first)));
        }
    }
    let mut names = Names::new(function_name, float_operations.into_iter());

    for &id in nodes {
        if source.op(id) == Op::Call
            && let [callee, arguments @ ..] = source.args(id)
            && source.op(*callee) == Op::Var
        {
            let ports = arguments.iter().chain([&id]);
            let types = ports.map(|&port| source.scalar(port)).collect();
            names.spelling(source.name(*callee), &Role::Function(types));
        }
    }
    names
}

/// The variables and arrays among `nodes`. A function's name is neither.
fn parameters(arena: &Arena, nodes: &[Id]) -> Vec<Parameter> {
    let mut elements = FxHashMap::default();
    for &id in nodes {
        if let Some([array, _]) = arena.as_op(id, Op::Index) {
            elements.insert(array, arena.scalar(id));
        }
    }

    let mut parameters = Vec::new();
    for &variable in nodes.iter().filter(|&&id| arena.op(id) == Op::Var) {
        let element = elements.get(&variable).copied();
        if arena.ty(variable).lanes > 0 || element.is_some() {
            parameters.push(Parameter { variable, element });
        }
    }
    parameters.sort_by_key(|parameter| arena.name(parameter.variable));
    parameters
}

/// "v_int_ is int.", for each changed name that `nodes` use.
fn comments_on_names(arena: &Arena, nodes: &[Id], names: &Names) -> Vec<String> {
    let mut comments = Vec::new();
    for change in names.changes.iter().take(MOST_COMMENTS) {
        let is_it = |&id: &Id| arena.op(id) == Op::Var && arena.name(id) == change.spelling;
        if nodes.iter().any(is_it) {
            comments.push(format!("{} is {}.", change.spelling, change.meaning));
        }
    }
    comments
}
