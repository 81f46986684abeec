//! Gives every part of a tree its type, and builds its nodes with each conversion explicit.

mod aggregate;
mod call;
pub mod defined;
mod operation;
mod reason;
mod undeclared;
mod weak;

pub use call::{HELPERS, function_names};
pub use reason::{Conversion, explain_type};
pub use undeclared::Class;

use crate::diagnostic::{Diagnostic, Result, Span, excerpt};
use crate::ir::{Arena, Declared, Id, Scalar, Type};
use crate::syntax::{Annotation, Form, Literal, Number, Ref, Symbol, Tree};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use undeclared::Member;
use weak::{Weak, WeakId};

pub type Declarations = FxHashMap<String, Declared>;

/// What an expression is, once its operands are known.
#[derive(Clone, Debug)]
enum Term {
    Typed(Id),
    /// Its type is still to come from what it meets.
    Weak(WeakId),
    Aggregate(Id, Declared),
    /// The name in `option(NAME)`, which is no variable.
    OptionName(Symbol),
}

#[derive(Clone, Debug)]
struct Operand {
    term: Term,
    span: Span,
}

type Operands = SmallVec<[Operand; 3]>;

/// What typing found, besides nodes.
#[derive(Clone, Debug, Default)]
pub struct Findings {
    /// The undeclared variables, with the types that they were given.
    pub assumed: Vec<(String, Scalar)>,
    /// The conversions that nobody wrote.
    pub conversions: Vec<Conversion>,
    pub warnings: Vec<Diagnostic>,
    /// Whether a rule's `int(…)` or `float(…)` was given the type that its operand has already.
    pub has_idle_conversion: bool,
}

/// Where a tree's roots stand, which bears on the types of undeclared variables.
#[derive(Clone, Copy, Debug, Default)]
pub struct Setting {
    /// A root that is used as a condition.
    pub condition: Option<Ref>,
    /// Two roots that must have one type.
    pub sides: Option<(Ref, Ref)>,
    /// Whether this is a rule or a claim, which stands for every type of each variable's kind.
    pub is_generic: bool,
}

#[derive(Clone)]
pub struct Typer<'a> {
    tree: &'a Tree,
    declarations: &'a Declarations,
    setting: Setting,
    pub arena: Arena,
    pub findings: Findings,
    /// By symbol.
    variables: Vec<Option<Declared>>,
    /// The type that each `int(…)` and `float(…)` of a rule converts to.
    conversion_targets: FxHashMap<Ref, Scalar>,
    /// By tree node; `None` while it waits for an undeclared variable.
    terms: Vec<Option<Term>>,
    weak: Vec<Weak>,
    settled: FxHashMap<(WeakId, Scalar), Id>,
}

impl<'a> Typer<'a> {
    /// Types all of `tree`, with default types for undeclared variables.
    pub fn run(
        tree: &'a Tree,
        declarations: &'a Declarations,
        setting: Setting,
    ) -> Result<Typer<'a>> {
        let (mut typer, classes) = Typer::start(tree, declarations, setting)?;
        if !classes.is_empty() {
            let defaults: Vec<Scalar> = classes.iter().map(Class::default_type).collect();
            typer.finish(&classes, &defaults)?;
        }
        Ok(typer)
    }

    /// Types what does not depend on an undeclared variable, and groups those variables by the type that they must share.
    pub fn start(
        tree: &'a Tree,
        declarations: &'a Declarations,
        setting: Setting,
    ) -> Result<(Typer<'a>, Vec<Class>)> {
        // A huge tree may have few distinct parts.
        let expected = tree.size().min(1 << 12);
        let mut typer = Typer {
            tree,
            declarations,
            setting,
            arena: Arena::with_capacity(expected * 2),
            findings: Findings::default(),
            variables: Vec::new(),
            conversion_targets: FxHashMap::default(),
            terms: vec![None; tree.size()],
            weak: Vec::with_capacity(expected / 2),
            settled: FxHashMap::default(),
        };
        typer.declare_variables()?;
        let is_complete = typer.type_ready_nodes()?;
        let classes = if is_complete {
            Vec::new()
        } else {
            undeclared::classes(&typer)
        };
        Ok((typer, classes))
    }

    /// Gives each class its type, and types the rest.
    pub fn finish(&mut self, classes: &[Class], types: &[Scalar]) -> Result<()> {
        for (class, &scalar) in classes.iter().zip(types) {
            for &member in &class.members {
                match member {
                    Member::Variable(symbol) => {
                        self.variables[symbol.index()] = Some(Declared::Value(scalar.into()));
                        self.findings
                            .assumed
                            .push((self.tree.name(symbol).to_owned(), scalar));
                    }
                    Member::Conversion(at) => drop(self.conversion_targets.insert(at, scalar)),
                }
            }
        }
        self.type_ready_nodes().map(drop)
    }

    /// The node of a root, with the default type if it is weak.
    pub fn root(&mut self, at: Ref) -> Result<Id> {
        self.typed(&self.operand(at))
    }

    /// The node of a root, which takes the type `ty` if it is weak.
    pub fn root_meeting(&mut self, at: Ref, ty: Type) -> Result<Id> {
        let operand = self.operand(at);
        match operand.term {
            Term::Weak(_) if self.can_settle(&operand, ty.scalar) => {
                let id = self.convert(&operand, ty.scalar)?;
                Ok(if self.arena.ty(id).is_vector() {
                    id
                } else {
                    self.arena.broadcast(id, ty.lanes)
                })
            }
            _ => self.typed(&operand),
        }
    }

    /// The nodes of two roots, a weak one taking its type from the other.
    pub fn sides(&mut self, left: Ref, right: Ref) -> Result<(Id, Id)> {
        let operands = [self.operand(left), self.operand(right)];
        let ty = match (&operands[0].term, &operands[1].term) {
            (Term::Typed(id), _) | (_, Term::Typed(id)) => self.arena.ty(*id),
            _ => Type::new(self.default_of(&operands)?, self.lanes(&operands)?),
        };
        Ok((self.root_meeting(left, ty)?, self.root_meeting(right, ty)?))
    }

    pub fn root_condition(&mut self, at: Ref) -> Result<Id> {
        self.condition(&self.operand(at))
    }

    /// The type of a root, which may be an array, a record or a function.
    pub fn root_type(&mut self, at: Ref) -> Result<Declared> {
        match self.operand(at).term {
            Term::Aggregate(_, declared) => Ok(declared),
            _ => self.root(at).map(|id| Declared::Value(self.arena.ty(id))),
        }
    }

    /// The node of any part of the tree; a weak part gets its default type.
    pub fn part(&mut self, at: Ref) -> Option<Id> {
        match self.operand(at).term {
            Term::Aggregate(id, _) => Some(id),
            _ => self.root(at).ok(),
        }
    }

    /// Whether a part of the tree is an array, a record or a function.
    pub fn is_aggregate(&self, at: Ref) -> bool {
        matches!(self.terms[at.index()], Some(Term::Aggregate(..)))
    }

    /// What the variable `symbol` is declared or assumed to be.
    pub fn variable(&self, symbol: Symbol) -> Option<&Declared> {
        self.variables[symbol.index()].as_ref()
    }

    fn declare_variables(&mut self) -> Result<()> {
        let tree = self.tree;
        self.variables = tree
            .symbols()
            .map(|symbol| self.declarations.get(tree.name(symbol)).cloned())
            .collect();
        let mut in_place: FxHashMap<Symbol, &Annotation> = FxHashMap::default();
        for (symbol, annotation, span) in &tree.annotations {
            let (name, variable) = (tree.name(*symbol), &mut self.variables[symbol.index()]);
            match annotation {
                Annotation::Assumed(ty) => {
                    variable.get_or_insert_with(|| {
                        self.findings.assumed.push((name.to_owned(), ty.scalar));
                        Declared::Value(*ty)
                    });
                    continue;
                }
                Annotation::Type(declared) => *variable = Some(declared.clone()),
                Annotation::Kind(_) if self.setting.is_generic => *variable = None,
                Annotation::Kind(kinds) => {
                    let error = Diagnostic::new(
                        *span,
                        format!(
                            "only a rule or a claim can stand for all {}",
                            kinds.describe()
                        ),
                    );
                    return Err(error.help(format!(
                        "give `{name}` one type, such as `{}`",
                        Class::default_of(*kinds)
                    )));
                }
            }
            if in_place
                .insert(*symbol, annotation)
                .is_some_and(|earlier| earlier != annotation)
            {
                return Err(Diagnostic::new(
                    *span,
                    format!("`{name}` is declared twice in this statement, in different ways"),
                ));
            }
        }
        for at in tree.refs().filter(|_| self.setting.is_generic) {
            if let (Form::Call(callee), &[arg]) = (&tree[at].form, &tree[at].args[..])
                && let (Form::Name(name), "option") = (&tree[arg].form, tree.name(*callee))
            {
                self.terms[arg.index()] = Some(Term::OptionName(*name));
            }
        }
        Ok(())
    }

    /// Types each node whose operands have types, and says whether that was all of them.
    fn type_ready_nodes(&mut self) -> Result<bool> {
        let (tree, mut is_complete) = (self.tree, true);
        for at in tree.refs() {
            if self.terms[at.index()].is_some() {
                continue;
            }
            let node = &tree[at];
            let term = match &node.form {
                Form::Name(symbol) => self.name(*symbol, node.span),
                _ if node
                    .args
                    .iter()
                    .any(|arg| self.terms[arg.index()].is_none()) =>
                {
                    None
                }
                Form::Call(callee)
                    if self.generic_conversion(*callee).is_some()
                        && !self.conversion_targets.contains_key(&at) =>
                {
                    None
                }
                _ => {
                    self.check_weak_limit(node.span)?;
                    self.warn_of_misreadings(at);
                    Some(match node.args[..] {
                        [] => self.form(tree, at, &[], node.span)?,
                        [a, b] => {
                            self.form(tree, at, &[self.operand(a), self.operand(b)], node.span)?
                        }
                        _ => {
                            let operands: Operands =
                                node.args.iter().map(|&arg| self.operand(arg)).collect();
                            self.form(tree, at, &operands, node.span)?
                        }
                    })
                }
            };
            is_complete &= term.is_some();
            self.terms[at.index()] = term;
        }
        Ok(is_complete)
    }

    fn operand(&self, at: Ref) -> Operand {
        Operand {
            term: self.terms[at.index()]
                .clone()
                .expect("operands are typed before their users"),
            span: self.tree[at].span,
        }
    }

    fn name(&mut self, symbol: Symbol, span: Span) -> Option<Term> {
        let name = self.tree.name(symbol);
        match &self.variables[symbol.index()] {
            Some(Declared::Value(ty)) => Some(Term::Typed(self.arena.variable(name, *ty))),
            Some(declared) => Some(Term::Aggregate(
                self.arena.variable(name, Type::AGGREGATE),
                declared.clone(),
            )),
            None if matches!(name, "pi" | "π")
                && !self
                    .tree
                    .annotations
                    .iter()
                    .any(|(annotated, ..)| *annotated == symbol) =>
            {
                Some(
                    self.weak_literal(Number::Float(std::f64::consts::PI.to_string().into()), span),
                )
            }
            None => None,
        }
    }

    /// Types one node of `tree`, which is the statement's or a defined function's.
    fn form(&mut self, tree: &Tree, at: Ref, operands: &[Operand], span: Span) -> Result<Term> {
        match &tree[at].form {
            Form::Literal(Literal { number, suffix }) => {
                let term = self.weak_literal(number.clone(), span);
                match suffix {
                    Some(scalar) => self
                        .convert(&Operand { term, span }, *scalar)
                        .map(Term::Typed),
                    None => Ok(term),
                }
            }
            Form::Name(symbol) => Err(Diagnostic::new(
                span,
                format!("`{}` has no meaning here", excerpt(tree.name(*symbol))),
            )),
            Form::Operator(op) => self.operation(*op, operands, span),
            Form::LogicNot => {
                let condition = self.condition(&operands[0])?;
                Ok(Term::Typed(
                    self.arena.apply(crate::ir::Op::Not, &[condition]),
                ))
            }
            Form::Call(callee) if std::ptr::eq(tree, self.tree) => {
                self.call_in_scope(at, *callee, operands, span)
            }
            Form::Call(callee) => self.call(tree.name(*callee), operands, span),
            Form::Conversion(ty) => self.explicit_conversion(&operands[0], *ty),
            Form::Bitcast(ty) => self.bitcast(&operands[0], *ty, span),
            Form::Subscript => self.subscript(operands, span),
            Form::Lookup(field) => self.lookup(&operands[0], tree.name(*field), span),
            Form::Recurrence(name) => self.recurrence(tree.name(*name), operands, span),
        }
    }

    /// Text that is valid, and most likely does not mean what its writer thinks.
    fn warn_of_misreadings(&mut self, at: Ref) {
        let (tree, node) = (self.tree, &self.tree[at]);
        match (&node.form, &node.args[..]) {
            (
                Form::Literal(Literal {
                    number: Number::Imaginary(_) | Number::Complex(_),
                    ..
                }),
                _,
            ) if self.declarations.contains_key("j") || tree.has_name("j") => {
                let warning = Diagnostic::new(
                    node.span,
                    "this is an imaginary number, not a multiple of the variable `j`",
                );
                self.warn(warning.help("write `* j` to multiply"));
            }
            (Form::Operator(crate::ir::Op::Xor), &[base, exponent]) if !self.setting.is_generic => {
                let is_undeclared = |symbol: &Symbol| {
                    !self.declarations.contains_key(tree.name(*symbol))
                        && tree.annotations.is_empty()
                };
                let is_power = matches!(
                    &tree[exponent].form,
                    Form::Literal(Literal {
                        number: Number::Int(2..),
                        suffix: None
                    })
                );
                let base = if let Form::Operator(_) = tree[base].form {
                    *tree[base].args.last().unwrap_or(&base)
                } else {
                    base
                };
                if is_power
                    && matches!(&tree[base].form, Form::Name(symbol) if is_undeclared(symbol))
                {
                    self.warn(
                        Diagnostic::new(node.span, "`^` is xor, not a power")
                            .help("write `**` for a power"),
                    );
                }
            }
            _ => {}
        }
    }

    fn warn(&mut self, warning: Diagnostic) {
        const MOST_WARNINGS: usize = 10;
        let warnings = &mut self.findings.warnings;
        if warnings.len() < MOST_WARNINGS
            && warnings
                .iter()
                .all(|earlier| earlier.message != warning.message)
        {
            warnings.push(warning);
        }
    }
}
