//! A claim as it was written, before its undeclared variables have types.

use crate::diagnostic::{Result, Span};
use crate::ir::{Id, Op};
use crate::rule::{TypedClaim, typed_claims};
use crate::syntax::{self, Claim, Form, Tree};
use crate::typing::Declarations;

#[derive(Clone)]
pub struct Written<'a> {
    pub tree: Tree,
    pub claim: Claim,
    pub declarations: &'a Declarations,
}

impl<'a> Written<'a> {
    pub fn parse(text: &str, declarations: &'a Declarations) -> Result<Written<'a>> {
        let mut tree = Tree::default();
        let claim = syntax::parse_claim(text, 0, &mut tree)?;
        Ok(Written {
            tree,
            claim,
            declarations,
        })
    }

    /// The claim at each choice of types that it stands for.
    pub fn typings(&self) -> Result<Vec<TypedClaim>> {
        typed_claims(&self.tree, &self.claim, self.declarations)
    }

    /// The same claim, with `guard` as the last part of its condition.
    pub fn with_guard(&self, guard: &str) -> Result<Written<'a>> {
        let mut guarded = self.clone();
        let tree = &mut guarded.tree;
        let (mut condition, _) = syntax::parse_argument(guard, 0, tree)?;
        if let Some(own) = self.claim.condition {
            condition = tree.push(
                Form::Operator(Op::LogicAnd),
                &[own, condition],
                Span::default(),
            );
        }
        guarded.claim.condition = Some(condition);
        Ok(guarded)
    }
}

/// The variables of a claim, in the order in which they first stand.
pub fn variables(claim: &TypedClaim) -> Vec<Id> {
    let mut nodes = claim.nodes();
    nodes.retain(|&id| claim.arena.op(id) == Op::Var && claim.arena.ty(id).lanes > 0);
    nodes
}

pub fn names<'a>(claim: &'a TypedClaim, variables: &[Id]) -> Vec<&'a str> {
    variables.iter().map(|&id| claim.arena.name(id)).collect()
}

/// The bits in all variables of a claim.
pub fn input_bits(claim: &TypedClaim) -> u32 {
    let variables = variables(claim).into_iter();
    variables.map(|id| claim.arena.scalar(id).bits()).sum()
}

/// Of several typings, the one that an expression would have: with few types, and the default ones.
pub fn usual_typing(typings: &[TypedClaim]) -> &TypedClaim {
    use crate::ir::Scalar::{F64, I32};
    let oddness = |claim: &&TypedClaim| {
        let variables = variables(claim).into_iter();
        let mut types: Vec<_> = variables.map(|id| claim.arena.scalar(id)).collect();
        let unusual = types
            .iter()
            .filter(|scalar| ![I32, F64].contains(scalar))
            .count();
        types.sort_unstable();
        types.dedup();
        (types.len(), unusual)
    };
    typings
        .iter()
        .min_by_key(oddness)
        .expect("a claim has a typing")
}

/// "x: u8, c: u8".
pub fn types_in_words(claim: &TypedClaim) -> String {
    let typed = |id: Id| format!("{}: {}", claim.arena.name(id), claim.arena.ty(id));
    let typed: Vec<String> = variables(claim).into_iter().map(typed).collect();
    typed.join(", ")
}
