//! Lowering: brings an expression down to scalar operations that C and LLVM agree with pleat about.
//!
//! pleat's `a / b` is 0 for `b == 0`, where a machine traps. So it becomes a division by
//! `b == 0 ? 1 : b`, and a choice that mends the result. The new nodes go in an arena of their own.
//!
//! Invariant: no vector is left, nor a complex number except for Python. Every shift count is in range, and no division can trap.

mod complex;
mod float;
mod integer;
mod lanes;
mod machine;

use super::Target;
use super::function::{Function, Output, Parameter};
use super::guards::{has_guarded_read, with_short_circuits};
use super::names::{Names, Role};
use super::schedule::{Statement, schedule};
use crate::diagnostic::excerpt;
use crate::eval;
use crate::ir::{Arena, Id, Ids, Op};
use crate::syntax::print;
use rustc_hash::FxHashMap;

/// The changed names that are pointed out.
const MOST_COMMENTS: usize = 100;

struct Lowering {
    target: Target,
    arena: Arena,
    names: Names,
    /// Why the node in hand cannot be lowered. A derived operation's definition has no way to return that.
    refusal: Option<&'static str>,
}

pub fn lower(source: &Arena, roots: &[Id], target: Target, name: &str) -> Result<Function, String> {
    let mut source = source.clone();
    let mut comments = Vec::new();
    let mut prepared = Vec::new();
    for &root in roots {
        comments.push(excerpt(&print(&source, root)));
        let root = without_weak_constants(&mut source, root);
        prepared.push(with_short_circuits(&mut source, root));
    }

    let nodes = source.walk_all(&prepared);
    let mut lowering = Lowering {
        target,
        arena: Arena::default(),
        names: first_names(&source, &nodes, target, name),
        refusal: None,
    };
    let output_names = lowering.names.of_outputs(roots.len());
    let lanes = lowering.all_nodes(&source, &nodes)?;

    let mut outputs = Vec::new();
    let mut results = Vec::new();
    for (root, name) in prepared.iter().zip(output_names) {
        let parts = lowering.parts_of_result(&lanes[root]);
        results.extend(&parts);
        outputs.push(Output { name, parts });
    }
    let Lowering { arena, names, .. } = lowering;
    let used = arena.walk_all(&results);
    let body = if target == Target::Python {
        // Code for whole arrays cannot branch.
        let operations = used
            .iter()
            .copied()
            .filter(|&id| !arena.args(id).is_empty());
        operations.map(Statement::Compute).collect()
    } else {
        schedule(&arena, &results).map_err(|reason| refused(&comments[0], &reason))?
    };
    comments.extend(comments_on_names(&arena, &used, &names));
    Ok(Function {
        name: name.to_owned(),
        comments,
        prefix: names.temporary_prefix(),
        parameters: parameters(&arena, &used),
        has_guarded_read: prepared.iter().any(|&root| has_guarded_read(&source, root)),
        arena,
        body,
        outputs,
    })
}

impl Lowering {
    /// Whether the language has complex numbers, so that they need not be taken apart.
    fn keeps_complex(&self) -> bool {
        self.target == Target::Python
    }

    fn parts_of_result(&self, lanes: &[Id]) -> Vec<Id> {
        let mut parts = Vec::new();
        for &lane in lanes {
            match self.arena.as_op::<2>(lane, Op::Complex) {
                Some(both) if !self.keeps_complex() => parts.extend(both),
                _ => parts.push(lane),
            }
        }
        parts
    }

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
fn first_names(source: &Arena, nodes: &[Id], target: Target, function_name: &str) -> Names {
    let mut float_operations = Vec::new();
    for &id in nodes {
        if let Some(&first) = source.args(id).first()
            && source.scalar(first).part().is_float()
        {
            float_operations.push((source.op(id), source.scalar(first)));
        }
    }
    let mut names = Names::new(target, function_name, float_operations.into_iter());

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
        if arena.op(id) == Op::Index {
            elements.insert(arena.arg(id, 0), arena.scalar(id));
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
