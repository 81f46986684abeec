//! The loop that types a tree, and the questions that callers ask of the result.
//!
//! A tree lists operands before their users, so one loop types it from the leaves up. A part that
//! depends on an undeclared variable is passed over. Once inference has given those variables
//! types, a second run of the loop types the rest.

use super::undeclared::{self, Class, Member};
use super::weak::{Weak, WeakId};
use super::{Declarations, Findings, Operand, Operands, Setting, Term, dialects};
use crate::diagnostic::{Diagnostic, Result, Span, excerpt};
use crate::ir::{Arena, Declared, Id, Kinds, Op, Scalar, Type};
use crate::syntax::{Annotation, Fallback, Form, Literal, Number, Ref, Symbol, Tree};
use rustc_hash::FxHashMap;

/// Turns one tree into typed nodes.
#[derive(Clone)]
pub struct Typer<'a> {
    pub(super) tree: &'a Tree,
    pub(super) declarations: &'a Declarations,
    pub(super) setting: Setting,
    pub arena: Arena,
    pub findings: Findings,
    /// By symbol.
    variables: Vec<Variable>,
    /// By tree node; `None` while the node waits for an undeclared variable.
    pub(super) terms: Vec<Option<Term>>,
    /// The type of each node that is an array, a record or a function.
    pub(super) aggregates: FxHashMap<Id, Declared>,
    /// The type that each `int(…)` and `float(…)` of a rule converts to.
    pub(super) conversion_targets: FxHashMap<Ref, Scalar>,
    /// By [`WeakId`].
    pub(super) weak: Vec<Weak>,
    /// The node that a weak operation became, for each type that it has met.
    pub(super) settled: FxHashMap<(WeakId, Scalar), Id>,
}

#[derive(Clone)]
struct Variable {
    declared: Option<Declared>,
    /// What its first use became, which the other uses share.
    term: Option<Term>,
    /// The place among the tree's annotations of what a dialect takes it for.
    fallback: Option<usize>,
}

impl<'a> Typer<'a> {
    /// Types all of `tree`, with default types for undeclared variables.
    pub fn run(
        tree: &'a Tree,
        declarations: &'a Declarations,
        setting: Setting,
    ) -> Result<Typer<'a>> {
        let mut typer = Typer::new(tree, declarations, setting);
        let classes = typer.first_pass()?;
        if !classes.is_empty() {
            let defaults: Vec<Scalar> = classes.iter().map(Class::default_type).collect();
            typer.finish(&classes, &defaults)?;
        }
        Ok(typer)
    }

    /// Types what does not depend on an undeclared variable, and groups those variables by the
    /// type that they must share. The caller chooses the types, and calls [`Typer::finish`].
    pub fn start(
        tree: &'a Tree,
        declarations: &'a Declarations,
        setting: Setting,
    ) -> Result<(Typer<'a>, Vec<Class>)> {
        let mut typer = Typer::new(tree, declarations, setting);
        let classes = typer.first_pass()?;
        Ok((typer, classes))
    }

    /// Gives each class its type, and types the rest.
    pub fn finish(&mut self, classes: &[Class], types: &[Scalar]) -> Result<()> {
        for (class, &scalar) in classes.iter().zip(types) {
            for &member in &class.members {
                match member {
                    Member::Variable(symbol) => self.assume(symbol, scalar.into()),
                    Member::Conversion(at) => {
                        self.conversion_targets.insert(at, scalar);
                    }
                }
            }
        }
        self.type_ready_nodes()
    }

    /// The node of a root, with the default type if it is weak.
    pub fn root(&mut self, at: Ref) -> Result<Id> {
        self.typed(&self.operand(at))
    }

    /// The node of a root, which takes the type `ty` if it is weak.
    pub fn root_meeting(&mut self, at: Ref, ty: Type) -> Result<Id> {
        let operand = self.operand(at);
        if !self.can_settle(&operand, ty.scalar) {
            return self.typed(&operand);
        }
        let id = self.convert(&operand, ty.scalar)?;
        if self.arena.ty(id).is_vector() {
            return Ok(id);
        }
        Ok(self.arena.broadcast(id, ty.lanes))
    }

    /// The nodes of two roots, a weak one taking its type from the other.
    pub fn sides(&mut self, left: Ref, right: Ref) -> Result<(Id, Id)> {
        let operands = [self.operand(left), self.operand(right)];
        let ty = match (operands[0].term, operands[1].term) {
            (Term::Typed(id), _) | (_, Term::Typed(id)) => self.arena.ty(id),
            _ => Type::new(self.default_of(&operands)?, self.lanes(&operands)?),
        };
        Ok((self.root_meeting(left, ty)?, self.root_meeting(right, ty)?))
    }

    /// The node of a root that is used as a condition.
    pub fn root_condition(&mut self, at: Ref) -> Result<Id> {
        self.condition(&self.operand(at))
    }

    /// The type of a root, which may be an array, a record or a function.
    pub fn root_type(&mut self, at: Ref) -> Result<Declared> {
        if let Term::Aggregate(id) = self.operand(at).term {
            return Ok(self.aggregates[&id].clone());
        }
        let id = self.root(at)?;
        Ok(Declared::Value(self.arena.ty(id)))
    }

    /// The node of any part of the tree; a weak part gets its default type.
    pub fn part(&mut self, at: Ref) -> Option<Id> {
        match self.operand(at).term {
            Term::Aggregate(id) => Some(id),
            _ => self.root(at).ok(),
        }
    }

    /// Whether a part of the tree is an array, a record or a function.
    pub fn is_aggregate(&self, at: Ref) -> bool {
        matches!(self.terms[at.index()], Some(Term::Aggregate(_)))
    }

    /// What the variable `symbol` is declared or assumed to be.
    pub fn variable(&self, symbol: Symbol) -> Option<&Declared> {
        self.variables[symbol.index()].declared.as_ref()
    }

    fn new(tree: &'a Tree, declarations: &'a Declarations, setting: Setting) -> Typer<'a> {
        // A huge tree may have few distinct parts.
        let expected_nodes = tree.size().min(1 << 12);
        let variables = tree.symbols().map(|symbol| Variable {
            declared: declarations.get(tree.name(symbol)).cloned(),
            term: None,
            fallback: None,
        });
        let mut arena = Arena::with_capacity(expected_nodes * 2);
        arena.bases = super::bases::written_in(tree);
        Typer {
            tree,
            declarations,
            setting,
            arena,
            findings: Findings {
                dialect: tree.dialect,
                remarks: tree.remarks.clone(),
                ..Findings::default()
            },
            variables: variables.collect(),
            terms: vec![None; tree.size()],
            aggregates: FxHashMap::default(),
            conversion_targets: FxHashMap::default(),
            weak: Vec::new(),
            settled: FxHashMap::default(),
        }
    }

    /// Types what it can, and returns the classes of the variables that hold up the rest.
    fn first_pass(&mut self) -> Result<Vec<Class>> {
        self.apply_annotations()?;
        if self.setting.is_generic {
            self.mark_option_names();
        }
        self.type_ready_nodes()?;

        if self.terms.iter().all(Option::is_some) {
            return Ok(Vec::new());
        }
        Ok(undeclared::classes(self))
    }

    /// Takes in the declarations that the tree makes in place, such as `(x: u8)`.
    fn apply_annotations(&mut self) -> Result<()> {
        let tree = self.tree;
        let mut written: FxHashMap<Symbol, &Annotation> = FxHashMap::default();
        for (place, &(symbol, ref annotation, span)) in tree.annotations.iter().enumerate() {
            let name = tree.name(symbol);
            let declared = match annotation {
                Annotation::Assumed(ty) => {
                    if self.variable(symbol).is_none() {
                        self.assume(symbol, *ty);
                    }
                    continue;
                }
                Annotation::Fallback(fallback) => {
                    // One use as an integer outweighs the others.
                    let known = &mut self.variables[symbol.index()].fallback;
                    if known.is_none() || *fallback != Fallback::Variable(Scalar::F64) {
                        *known = Some(place);
                    }
                    continue;
                }
                Annotation::Type(declared) => Some(declared.clone()),
                Annotation::Kind(_) if self.setting.is_generic => None,
                Annotation::Kind(kinds) => return Err(kind_outside_rule(name, *kinds, span)),
            };
            self.variables[symbol.index()].declared = declared;

            let earlier = written.insert(symbol, annotation);
            if earlier.is_some_and(|earlier| earlier != annotation) {
                let message =
                    format!("`{name}` is declared twice in this statement, in different ways");
                return Err(Diagnostic::new(span, message));
            }
        }
        Ok(())
    }

    /// Gives an undeclared variable a type, and notes that for the answer.
    fn assume(&mut self, symbol: Symbol, ty: Type) {
        self.variables[symbol.index()].declared = Some(Declared::Value(ty));
        let name = self.tree.name(symbol).to_owned();
        self.findings.assumed.push((name, ty.scalar));
    }

    /// Keeps the name in `option(NAME)` from being taken for an undeclared variable.
    fn mark_option_names(&mut self) {
        let tree = self.tree;
        for at in tree.refs() {
            if let Form::Call(callee) = tree[at].form
                && tree.name(callee) == Op::OptionIsOn.spelling()
                && let [arg] = tree[at].args[..]
                && let Form::Name(option) = tree[arg].form
            {
                self.terms[arg.index()] = Some(Term::OptionName(option));
            }
        }
    }

    /// Types each node that has no type yet, and whose operands do.
    fn type_ready_nodes(&mut self) -> Result<()> {
        let tree = self.tree;
        let mut operands = Operands::new();
        for at in tree.refs() {
            if self.terms[at.index()].is_some() {
                continue;
            }
            let node = &tree[at];
            if let Form::Name(symbol) = node.form {
                self.terms[at.index()] = self.name(symbol, node.span);
                continue;
            }
            if !self.is_ready(at) {
                continue;
            }

            self.check_weak_limit(node.span)?;
            self.warn_of_misreadings(at);
            operands.clear();
            for &arg in &node.args {
                operands.push(self.operand(arg));
            }
            let term = match node.form {
                Form::Call(callee) => self.call_in_scope(at, callee, &operands, node.span),
                _ => self.form(tree, at, &operands, node.span),
            };
            let term = term.map_err(|error| dialects::with_hint_for_modules(error, tree))?;
            self.terms[at.index()] = Some(term);
        }
        Ok(())
    }

    /// Whether all is known that the type of the node `at` depends on.
    fn is_ready(&self, at: Ref) -> bool {
        let node = &self.tree[at];
        if let Form::Call(callee) = node.form
            && self.generic_conversion(callee).is_some()
            && !self.conversion_targets.contains_key(&at)
        {
            return false;
        }
        let has_type = |arg: &Ref| self.terms[arg.index()].is_some();
        node.args.iter().all(has_type)
    }

    pub(super) fn operand(&self, at: Ref) -> Operand {
        Operand {
            term: self.terms[at.index()].expect("operands are typed before their users"),
            span: self.tree[at].span,
        }
    }

    /// A use of a name, or `None` if it is an undeclared variable.
    fn name(&mut self, symbol: Symbol, span: Span) -> Option<Term> {
        let variable = &self.variables[symbol.index()];
        if variable.term.is_some() {
            return variable.term;
        }
        let Some(declared) = variable.declared.clone() else {
            return self.undeclared_name(symbol, span);
        };

        let name = self.tree.name(symbol);
        let id = self.arena.variable(name, declared.node_type());
        let term = self.term_of(id, declared);
        self.variables[symbol.index()].term = Some(term);
        Some(term)
    }

    /// What the name stands for in its dialect, or `None` if inference has to find its type.
    fn undeclared_name(&mut self, symbol: Symbol, span: Span) -> Option<Term> {
        let place = self.variables[symbol.index()].fallback;
        match place.map(|place| &self.tree.annotations[place].1) {
            Some(Annotation::Fallback(Fallback::Constant(literal))) => {
                self.literal(literal, span).ok()
            }
            Some(&Annotation::Fallback(Fallback::Variable(scalar))) => {
                self.assume(symbol, scalar.into());
                self.name(symbol, span)
            }
            _ => self.named_constant(symbol, span),
        }
    }

    /// `pi` is a weak constant, unless a rule makes it a variable by giving it a kind.
    fn named_constant(&mut self, symbol: Symbol, span: Span) -> Option<Term> {
        if !matches!(self.tree.name(symbol), "pi" | "π") {
            return None;
        }
        let annotations = &self.tree.annotations;
        if annotations.iter().any(|(other, ..)| *other == symbol) {
            return None;
        }
        let digits = std::f64::consts::PI.to_string();
        Some(self.weak_literal(Number::Float(digits.into()), span))
    }

    /// The term for a node that is declared to be a value, an array, a record or a function.
    pub(super) fn term_of(&mut self, id: Id, declared: Declared) -> Term {
        if let Declared::Value(_) = declared {
            return Term::Typed(id);
        }
        self.aggregates.insert(id, declared);
        Term::Aggregate(id)
    }

    /// Types one node of `tree`, which is the statement's or a defined function's. Declarations
    /// do not reach into a defined function, so names and calls have only their built-in meaning.
    pub(super) fn form(
        &mut self,
        tree: &Tree,
        at: Ref,
        operands: &[Operand],
        span: Span,
    ) -> Result<Term> {
        match &tree[at].form {
            Form::Literal(literal) => self.literal(literal, span),
            Form::Name(symbol) => {
                let message = format!("`{}` has no meaning here", excerpt(tree.name(*symbol)));
                Err(Diagnostic::new(span, message))
            }
            Form::Operator(op) => self.operation(*op, operands, span),
            Form::LogicNot => {
                let condition = self.condition(&operands[0])?;
                Ok(Term::Typed(self.arena.apply(Op::Not, &[condition])))
            }
            Form::Call(callee) => self.call(tree.name(*callee), operands, span),
            Form::Conversion(ty) => self.explicit_conversion(&operands[0], *ty),
            Form::Bitcast(ty) => self.bitcast(&operands[0], *ty, span),
            Form::Subscript => self.subscript(operands, span),
            Form::Lookup(field) => self.lookup(&operands[0], tree.name(*field), span),
            Form::Recurrence(name) => self.recurrence(tree.name(*name), operands, span),
            Form::Foreign(dialect, foreign) => self.foreign(*dialect, *foreign, operands, span),
        }
    }

    fn literal(&mut self, literal: &Literal, span: Span) -> Result<Term> {
        let term = self.weak_literal(literal.number.clone(), span);
        let Some(scalar) = literal.suffix else {
            return Ok(term);
        };
        let id = self.convert(&Operand { term, span }, scalar)?;
        Ok(Term::Typed(id))
    }
}

/// The error for `(x: signed)` in a statement that is no rule or claim.
fn kind_outside_rule(name: &str, kinds: Kinds, span: Span) -> Diagnostic {
    let all = kinds.describe();
    let example = Class::default_of(kinds);
    let message = format!("only a rule or a claim can stand for all {all}");
    Diagnostic::new(span, message).help(format!("give `{name}` one type, such as `{example}`"))
}
