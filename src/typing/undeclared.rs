//! Works out the types of undeclared variables from how they are used.

use super::call::canonical_name;
use super::weak::weak_kind;
use super::{Term, Typer, defined};
use crate::ir::{Declared, Kinds, Op, Scalar, Signature, Type};
use crate::syntax::{Annotation, Form, Ref, Symbol};
use rustc_hash::FxHashMap;

/// Undeclared variables that are combined with each other, and so have one type.
#[derive(Clone, Debug)]
pub struct Class {
    pub(super) members: Vec<Member>,
    /// The type of what they are combined with.
    bound: Option<Scalar>,
    /// The kinds that their operations allow.
    allowed: Kinds,
    /// The kinds that their uses suggest.
    suggested: Kinds,
    /// Whether a rule named the kinds, so that all of them are meant.
    is_annotated: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Member {
    Variable(Symbol),
    /// The result of a rule's `int(…)` or `float(…)`.
    Conversion(Ref),
}

impl Class {
    fn kinds(&self) -> Kinds {
        if self.is_annotated {
            return self.allowed;
        }
        let suggested = [Kinds::BOOL, Kinds::COMPLEX, Kinds::FLOAT]
            .map(|kinds| kinds.intersect(self.suggested));
        let choices = suggested
            .into_iter()
            .chain([Kinds::INT, Kinds::FLOAT, Kinds::ANY]);
        choices
            .map(|kinds| kinds.intersect(self.allowed))
            .find(|&kinds| kinds != Kinds::NONE)
            .unwrap_or(Kinds::INT)
    }

    pub(super) fn default_of(kinds: Kinds) -> Scalar {
        [Scalar::I32, Scalar::U32, Scalar::F64, Scalar::Complex128]
            .into_iter()
            .find(|&scalar| kinds.has(scalar))
            .unwrap_or(Scalar::Bool)
    }

    pub fn default_type(&self) -> Scalar {
        self.bound
            .unwrap_or_else(|| Class::default_of(self.kinds()))
    }

    /// Every type that the class stands for in a rule.
    pub fn types(&self) -> Vec<Scalar> {
        self.bound
            .map_or_else(|| self.kinds().scalars().collect(), |bound| vec![bound])
    }

    fn accepts(&self, scalar: Scalar) -> bool {
        // In `x * 0.5 + i`, the literal says more about `x` than `i` does.
        self.allowed.has(scalar)
            && !(self.suggested.has(Scalar::F64) && weak_kind(scalar) == Scalar::WeakInt)
    }
}

/// What is known of a part's type before the undeclared variables have theirs.
#[derive(Clone, Debug)]
enum Guess {
    /// A weak type, for a weak part.
    Scalar(Scalar),
    Aggregate(Declared),
    Class(usize),
    Unknown,
}

pub(super) fn classes(typer: &Typer) -> Vec<Class> {
    let mut inference = Inference {
        typer,
        classes: Vec::new(),
        parents: Vec::new(),
        guesses: Vec::new(),
        named: FxHashMap::default(),
    };
    for at in typer.tree.refs() {
        let guess = match &typer.terms[at.index()] {
            Some(Term::Aggregate(_, declared)) => Guess::Aggregate(declared.clone()),
            Some(_) => typer
                .type_of(&typer.operand(at))
                .map_or(Guess::Unknown, |ty| Guess::Scalar(ty.scalar)),
            None => inference.guess(at),
        };
        inference.guesses.push(guess);
    }
    if let Some((left, right)) = typer.setting.sides {
        inference.combine(&[left, right], Kinds::ANY);
    }
    if let Some(condition) = typer.setting.condition {
        inference.suggest(condition, Kinds::BOOL);
    }
    let roots = inference
        .classes
        .into_iter()
        .zip(inference.parents)
        .enumerate()
        .filter(|(index, (_, parent))| index == parent);
    roots
        .map(|(_, (class, _))| class)
        .filter(|class| !class.members.is_empty())
        .collect()
}

struct Inference<'a> {
    typer: &'a Typer<'a>,
    /// A union-find forest; only the classes at its roots are current.
    classes: Vec<Class>,
    parents: Vec<usize>,
    guesses: Vec<Guess>,
    /// The class of each variable, and of each conversion of one, such as `int(a)`.
    named: FxHashMap<(Symbol, Option<Symbol>), usize>,
}

impl Inference<'_> {
    fn guess(&mut self, at: Ref) -> Guess {
        let tree = self.typer.tree;
        let args = &tree[at].args[..];
        match &tree[at].form {
            Form::Literal(_) => Guess::Unknown,
            Form::Name(symbol) => self.variable(*symbol),
            Form::Operator(op) => self.operation(*op, args),
            Form::LogicNot => self.operation(Op::LogicAnd, args),
            Form::Call(callee) => self.call(at, *callee, args),
            Form::Conversion(ty) => Guess::Scalar(ty.scalar),
            Form::Bitcast(ty) => {
                let other = if ty.scalar.is_float() {
                    Scalar::int(true, ty.scalar.bits())
                } else {
                    Scalar::float(ty.scalar.bits())
                };
                self.bind_if_open(args[0], other.unwrap_or(ty.scalar));
                Guess::Scalar(ty.scalar)
            }
            Form::Recurrence(_) => self.combine(args, Kinds::NUMBER),
            Form::Subscript | Form::Lookup(_) => {
                args[1..]
                    .iter()
                    .for_each(|&index| drop(self.combine(&[index], Kinds::INT)));
                match (&self.guesses[args[0].index()], &tree[at].form) {
                    (Guess::Aggregate(Declared::Array(element)), _) => declared_guess(element),
                    (Guess::Aggregate(Declared::Record(fields)), Form::Lookup(field)) => fields
                        .iter()
                        .find(|(name, _)| name == tree.name(*field))
                        .map_or(Guess::Unknown, |(_, declared)| declared_guess(declared)),
                    (vector, _) => vector.clone(),
                }
            }
        }
    }

    fn add_class(&mut self, allowed: Kinds, is_annotated: bool, member: Option<Member>) -> usize {
        self.classes.push(Class {
            members: member.into_iter().collect(),
            bound: None,
            allowed,
            suggested: Kinds::NONE,
            is_annotated,
        });
        self.parents.push(self.parents.len());
        self.parents.len() - 1
    }

    fn variable(&mut self, symbol: Symbol) -> Guess {
        if !self.named.contains_key(&(symbol, None)) {
            let annotated =
                self.typer
                    .tree
                    .annotations
                    .iter()
                    .find_map(|annotation| match annotation {
                        (name, Annotation::Kind(kinds), _) if *name == symbol => Some(*kinds),
                        _ => None,
                    });
            let class = self.add_class(
                annotated.unwrap_or(Kinds::ANY),
                annotated.is_some(),
                Some(Member::Variable(symbol)),
            );
            self.named.insert((symbol, None), class);
        }
        Guess::Class(self.named[&(symbol, None)])
    }

    fn operation(&mut self, op: Op, args: &[Ref]) -> Guess {
        if op
            .arity()
            .is_some_and(|arity| arity < args.len() || (arity > args.len() && op != Op::LogicAnd))
            || args.is_empty()
        {
            return Guess::Unknown;
        }
        match (op, op.signature()) {
            (Op::Any | Op::All, _) | (_, Signature::Logic) => {
                args.iter().for_each(|&arg| self.suggest(arg, Kinds::BOOL));
                Guess::Scalar(Scalar::Bool)
            }
            (Op::Select, _) => {
                self.suggest(args[0], Kinds::BOOL);
                self.combine(&args[1..], Kinds::ANY)
            }
            (_, Signature::Comparison) => {
                self.combine(args, op.domain());
                Guess::Scalar(Scalar::Bool)
            }
            (_, Signature::Shift) => {
                let count_has_own_kind = self
                    .class_of(args[1])
                    .is_some_and(|class| self.classes[class].is_annotated);
                let is_typed =
                    |guess: &Guess| matches!(guess, Guess::Scalar(scalar) if !scalar.is_weak());
                if !count_has_own_kind && !is_typed(&self.guesses[args[1].index()]) {
                    self.combine(args, Kinds::INT);
                }
                self.combine(&args[1..], Kinds::INT);
                self.combine(&args[..1], Kinds::INT)
            }
            (Op::Complex | Op::FromReal, _) | (_, Signature::Floating | Signature::FloatTest) => {
                args.iter().for_each(|&arg| self.suggest(arg, Kinds::FLOAT));
                match (self.combine(args, Kinds::REAL), op.signature()) {
                    (_, Signature::FloatTest) => Guess::Scalar(Scalar::Bool),
                    (Guess::Scalar(scalar), Signature::Floating) if scalar.is_weak() => {
                        Guess::Scalar(Scalar::WeakFloat)
                    }
                    (Guess::Scalar(scalar), Signature::Floating) => {
                        Guess::Scalar(scalar.promote(Scalar::F16))
                    }
                    (guess, Signature::Floating) => guess,
                    (Guess::Scalar(scalar), _) => Guess::Scalar(scalar.complex()),
                    _ => self.some_type_of(Kinds::COMPLEX),
                }
            }
            (Op::Real | Op::Imag | Op::Conj | Op::Abs, _) => {
                if op != Op::Abs {
                    self.suggest(args[0], Kinds::COMPLEX);
                }
                let is_complex = self
                    .class_of(args[0])
                    .is_some_and(|class| self.classes[class].kinds() == Kinds::COMPLEX);
                match self.combine(args, Kinds::ANY) {
                    guess if op == Op::Conj => guess,
                    Guess::Scalar(scalar) => Guess::Scalar(scalar.part()),
                    _ if is_complex => self.some_type_of(Kinds::FLOAT),
                    guess => guess,
                }
            }
            (Op::Pack | Op::UnpackLow | Op::UnpackHigh, _) => {
                self.combine(args, Kinds::UNSIGNED);
                self.some_type_of(Kinds::UNSIGNED)
            }
            _ => self.combine(args, op.domain()),
        }
    }

    fn call(&mut self, at: Ref, callee: Symbol, args: &[Ref]) -> Guess {
        let name = self.typer.tree.name(callee);
        if let Some(Declared::Function(signature)) = self.typer.variable(callee) {
            args.iter()
                .zip(&signature.0)
                .for_each(|(&arg, parameter)| self.bind_if_open(arg, parameter.scalar));
            return declared_guess(&signature.1);
        }
        if let Some(kinds) = self.typer.generic_conversion(callee) {
            let mut class = self.add_class(kinds, true, Some(Member::Conversion(at)));
            if let Some(Form::Name(variable)) = args.first().map(|&arg| &self.typer.tree[arg].form)
            {
                let earlier = *self.named.entry((*variable, Some(callee))).or_insert(class);
                class = self.merge(earlier, class);
            }
            return Guess::Class(class);
        }
        if let Some(op) = Op::function(canonical_name(name)) {
            return self.operation(op, args);
        }
        match (name, args, defined::find(name)) {
            ("const" | "used_once", ..) => Guess::Scalar(Scalar::Bool),
            ("bitwidth", ..) => Guess::Scalar(Scalar::WeakInt),
            ("cse" | "minval" | "maxval", &[arg], _) => self.guesses[arg.index()].clone(),
            ("signed" | "unsigned", ..) => match self.combine(args, Kinds::INT) {
                Guess::Scalar(scalar) => Guess::Scalar(if name == "signed" {
                    scalar.signed()
                } else {
                    scalar.unsigned()
                }),
                _ => self.some_type_of(if name == "signed" {
                    Kinds::SIGNED
                } else {
                    Kinds::UNSIGNED
                }),
            },
            (_, _, Some(definition)) => self.defined_call(definition, args),
            _ => Type::from_name(name).map_or(Guess::Unknown, |ty| Guess::Scalar(ty.scalar)),
        }
    }

    fn defined_call(&mut self, definition: &'static str, args: &[Ref]) -> Guess {
        let (kinds, keeps_type) = defined::signature(definition);
        let of_kind = |wanted: fn(&str) -> bool| -> Vec<Ref> {
            args.iter()
                .zip(&kinds)
                .filter(|(_, kind)| wanted(kind))
                .map(|(&arg, _)| arg)
                .collect()
        };
        for (&arg, kind) in args.iter().zip(&kinds) {
            if let Some(scalar) = Scalar::from_name(kind) {
                self.bind_if_open(arg, scalar);
            }
        }
        let integers = self.combine(
            &of_kind(defined::shares_own_type),
            if kinds.contains(&"bits") {
                Kinds::BITS
            } else {
                Kinds::INT
            },
        );
        let floats = self.combine(&of_kind(|kind| kind == "float"), Kinds::FLOAT);
        let others = self.combine(&of_kind(|kind| kind == "any"), Kinds::ANY);
        let body = definition.split_once(" = ").map_or("", |(_, body)| body);
        match Scalar::from_name(body.split('(').next().unwrap_or_default()) {
            _ if keeps_type => integers,
            Some(scalar) => Guess::Scalar(scalar),
            None if [" < ", " >= ", " == ", " != "]
                .iter()
                .any(|comparison| body.contains(comparison)) =>
            {
                Guess::Scalar(Scalar::Bool)
            }
            None if kinds.contains(&"any") => others,
            None => floats,
        }
    }

    /// A result whose type follows from an undeclared variable's without being the same.
    fn some_type_of(&mut self, kinds: Kinds) -> Guess {
        Guess::Class(self.add_class(kinds, false, None))
    }

    /// Notes that `args` are promoted to one type, which must be of `domain`, and guesses that type.
    fn combine(&mut self, args: &[Ref], domain: Kinds) -> Guess {
        let (mut merged, mut strong, mut weak) = (None, None, None);
        for &arg in args {
            match (self.class_of(arg), &self.guesses[arg.index()]) {
                (Some(class), _) => {
                    merged = Some(merged.map_or(class, |merged| self.merge(merged, class)))
                }
                (None, &Guess::Scalar(scalar)) if scalar.is_weak() => weak = weak.max(Some(scalar)),
                (None, &Guess::Scalar(scalar)) => {
                    strong = Some(strong.map_or(scalar, |strong: Scalar| strong.promote(scalar)))
                }
                _ => {}
            }
        }
        let Some(index) = merged else {
            return match (strong, weak) {
                (Some(strong), Some(weak))
                    if weak > weak_kind(strong) || strong == Scalar::Bool =>
                {
                    Guess::Scalar(super::weak::default_type(weak, (0, 0)))
                }
                _ => strong.or(weak).map_or(Guess::Unknown, Guess::Scalar),
            };
        };
        let class = &mut self.classes[index];
        let allowed = class
            .allowed
            .intersect(domain)
            .intersect(if weak.is_some() {
                Kinds::NUMBER
            } else {
                Kinds::ANY
            });
        if allowed != Kinds::NONE {
            class.allowed = allowed;
        }
        class.suggested = class.suggested
            | weak
                .filter(|weak| !weak.is_int())
                .map_or(Kinds::NONE, Scalar::kind);
        class.bound = class
            .bound
            .or(strong.filter(|&strong| class.accepts(strong)));
        match (class.bound, strong) {
            (Some(bound), Some(strong)) => Guess::Scalar(bound.promote(strong)),
            _ => Guess::Class(index),
        }
    }

    fn merge(&mut self, a: usize, b: usize) -> usize {
        let (mut a, mut b) = (self.root(a), self.root(b));
        let allowed = self.classes[a].allowed.intersect(self.classes[b].allowed);
        let are_bound_apart =
            matches!((self.classes[a].bound, self.classes[b].bound), (Some(a), Some(b)) if a != b);
        if a == b || allowed == Kinds::NONE || are_bound_apart {
            return a;
        }
        if self.classes[a].members.len() < self.classes[b].members.len() {
            (a, b) = (b, a);
        }
        let members = std::mem::take(&mut self.classes[b].members);
        let absorbed = self.classes[b].clone();
        let class = &mut self.classes[a];
        class.members.extend(members);
        class.bound = class
            .bound
            .or(absorbed.bound)
            .filter(|&bound| allowed.has(bound));
        (class.allowed, class.suggested) = (allowed, class.suggested | absorbed.suggested);
        class.is_annotated |= absorbed.is_annotated;
        self.parents[b] = a;
        a
    }

    fn root(&mut self, mut class: usize) -> usize {
        while self.parents[class] != class {
            self.parents[class] = self.parents[self.parents[class]];
            class = self.parents[class];
        }
        class
    }

    fn class_of(&mut self, at: Ref) -> Option<usize> {
        if let Guess::Class(class) = self.guesses[at.index()] {
            Some(self.root(class))
        } else {
            None
        }
    }

    fn suggest(&mut self, at: Ref, kinds: Kinds) {
        if let Some(class) = self.class_of(at) {
            self.classes[class].suggested = self.classes[class].suggested | kinds;
        }
    }

    fn bind_if_open(&mut self, at: Ref, scalar: Scalar) {
        if let Some(class) = self
            .class_of(at)
            .map(|class| &mut self.classes[class])
            .filter(|class| !class.is_annotated && class.accepts(scalar))
        {
            class.bound.get_or_insert(scalar);
        }
    }
}

fn declared_guess(declared: &Declared) -> Guess {
    match declared {
        Declared::Value(ty) => Guess::Scalar(ty.scalar),
        _ => Guess::Aggregate(declared.clone()),
    }
}
