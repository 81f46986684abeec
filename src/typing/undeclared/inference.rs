//! The pass that gathers what each use of an undeclared variable says about its type.

use super::class::{Class, ClassId, Forest, Member};
use crate::ir::{Declared, Kinds, Op, Scalar, Signature};
use crate::syntax::{Annotation, Foreign, Form, Ref, Symbol, Tree};
use crate::typing::builtin::{Builtin, Helper};
use crate::typing::defined::{Definition, Returns, Takes};
use crate::typing::dialects::CFunction;
use crate::typing::promotion::promote_with;
use crate::typing::weak::{Extremes, default_type, weak_kind};
use crate::typing::{Term, Typer};
use rustc_hash::FxHashMap;

/// Groups the variables that keep `typer` from typing its whole tree.
pub(in crate::typing) fn classes(typer: &Typer) -> Vec<Class> {
    let mut inference = Inference {
        typer,
        forest: Forest::default(),
        guesses: Vec::new(),
        variables: FxHashMap::default(),
        conversions: FxHashMap::default(),
    };
    for at in typer.tree.refs() {
        let guess = match typer.terms[at.index()] {
            Some(Term::Typed(id)) => Guess::Scalar(typer.arena.scalar(id)),
            Some(Term::Weak(id)) => Guess::Scalar(typer.weak[id.index()].ty.scalar),
            Some(Term::Aggregate(id)) => Guess::Aggregate(typer.aggregates[&id].clone()),
            Some(Term::OptionName(_)) => Guess::Unknown,
            None => inference.guess(at),
        };
        inference.guesses.push(guess);
    }

    if let Some((left, right)) = typer.setting.sides {
        inference.unify(&[left, right], Kinds::ANY);
    }
    if let Some(condition) = typer.setting.condition {
        inference.suggest(&[condition], Kinds::BOOL);
    }
    inference.forest.into_classes()
}

/// What is known of a part's type before the undeclared variables have theirs.
#[derive(Clone, Debug)]
enum Guess {
    /// This type in each lane. A weak part has a weak type.
    Scalar(Scalar),
    Aggregate(Declared),
    /// Whichever type this class gets.
    Class(ClassId),
    Unknown,
}

impl Guess {
    const BOOL: Guess = Guess::Scalar(Scalar::Bool);

    fn declared(declared: &Declared) -> Guess {
        match declared {
            Declared::Value(ty) => Guess::Scalar(ty.scalar),
            _ => Guess::Aggregate(declared.clone()),
        }
    }
}

struct Inference<'a> {
    typer: &'a Typer<'a>,
    forest: Forest,
    /// By tree node.
    guesses: Vec<Guess>,
    variables: FxHashMap<Symbol, ClassId>,
    /// By function and variable, since each `int(a)` of a rule has the same type.
    conversions: FxHashMap<(Symbol, Symbol), ClassId>,
}

impl Inference<'_> {
    fn guess(&mut self, at: Ref) -> Guess {
        let node = &self.typer.tree[at];
        let args = &node.args[..];
        match node.form {
            Form::Literal(_) => Guess::Unknown,
            Form::Name(symbol) => self.variable(symbol),
            Form::Operator(op) => self.operation(op, args),
            Form::LogicNot => self.conditions(args),
            Form::Call(callee) => self.call(at, callee, args),
            Form::Conversion(ty) => Guess::Scalar(ty.scalar),
            Form::Bitcast(ty) => self.bitcast(args[0], ty.scalar),
            Form::Recurrence(_) => self.unify(args, Kinds::NUMBER),
            Form::Subscript => {
                for &index in &args[1..] {
                    self.unify(&[index], Kinds::INT);
                }
                self.member(args[0], None)
            }
            Form::Lookup(field) => self.member(args[0], Some(field)),
            Form::Foreign(_, foreign) => self.foreign(at, foreign, args),
        }
    }

    /// Only C leaves variables to inference, since Python has a type for each.
    fn foreign(&mut self, at: Ref, foreign: Foreign, args: &[Ref]) -> Guess {
        match foreign {
            Foreign::Operator(op) => self.operation(op, args),
            Foreign::Assign(_) | Foreign::PostAssign(_) => Guess::Unknown,
            Foreign::SizeOf => Guess::Scalar(Scalar::WeakInt),
            Foreign::Promotion => match self.guesses[args[0].index()].clone() {
                Guess::Scalar(Scalar::Bool) => Guess::Scalar(Scalar::I32),
                guess => guess,
            },
            Foreign::Call(callee) => match CFunction::named(self.typer.tree.name(callee)) {
                Some(function) if self.typer.variable(callee).is_none() => {
                    for &arg in args {
                        self.bind_if_open(arg, function.parameter.unwrap_or(Scalar::F64));
                    }
                    Guess::Scalar(function.result)
                }
                _ => self.call(at, callee, args),
            },
        }
    }

    fn variable(&mut self, symbol: Symbol) -> Guess {
        if let Some(&class) = self.variables.get(&symbol) {
            return Guess::Class(class);
        }
        let annotation = annotated_kinds(self.typer.tree, symbol);
        let class = Class::of(Member::Variable(symbol), annotation);
        let class = self.forest.add(class);
        self.variables.insert(symbol, class);
        Guess::Class(class)
    }

    /// A bitcast most likely goes between an integer and a float.
    fn bitcast(&mut self, arg: Ref, target: Scalar) -> Guess {
        let source = if target.is_float() {
            Scalar::int(true, target.bits())
        } else {
            Scalar::float(target.bits())
        };
        self.bind_if_open(arg, source.unwrap_or(target));
        Guess::Scalar(target)
    }

    /// An element of an array, a `field` of a record, or lanes of a vector.
    fn member(&self, base: Ref, field: Option<Symbol>) -> Guess {
        match (&self.guesses[base.index()], field) {
            (Guess::Aggregate(Declared::Array(element)), _) => Guess::declared(element),
            (Guess::Aggregate(Declared::Record(fields)), Some(field)) => {
                let wanted = self.typer.tree.name(field);
                match fields.iter().find(|(name, _)| name == wanted) {
                    Some((_, declared)) => Guess::declared(declared),
                    None => Guess::Unknown,
                }
            }
            (vector, _) => vector.clone(),
        }
    }

    fn operation(&mut self, op: Op, args: &[Ref]) -> Guess {
        // The typer reports a wrong number of operands.
        if args.is_empty() || op.arity().is_some_and(|arity| arity != args.len()) {
            return Guess::Unknown;
        }
        match op.signature() {
            Signature::Same if op == Op::Conj => {
                self.suggest(args, Kinds::COMPLEX);
                self.unify(args, op.domain())
            }
            Signature::Same => self.unify(args, op.domain()),
            Signature::Floating => match self.floats(args) {
                Guess::Scalar(scalar) if scalar.is_weak() => {
                    Guess::Scalar(scalar.max(Scalar::WeakFloat))
                }
                Guess::Scalar(scalar) => Guess::Scalar(scalar.promote(Scalar::F16)),
                guess => guess,
            },
            Signature::FloatTest => {
                self.floats(args);
                Guess::BOOL
            }
            Signature::Comparison => {
                self.unify(args, op.domain());
                Guess::BOOL
            }
            Signature::Logic => self.conditions(args),
            Signature::Shift => self.shift(args[0], args[1]),
            Signature::Part => self.part(op, args[0]),
            Signature::Own => self.with_own_rule(op, args),
        }
    }

    fn with_own_rule(&mut self, op: Op, args: &[Ref]) -> Guess {
        match op {
            Op::Any | Op::All => self.conditions(args),
            Op::Select => {
                self.conditions(&args[..1]);
                self.unify(&args[1..], Kinds::ANY)
            }
            Op::Complex | Op::FromReal => match self.floats(args) {
                Guess::Scalar(scalar) => Guess::Scalar(scalar.complex()),
                _ => self.some_type_of(Kinds::COMPLEX),
            },
            Op::Pack | Op::UnpackLow | Op::UnpackHigh => {
                self.unify(args, Kinds::UNSIGNED);
                self.some_type_of(Kinds::UNSIGNED)
            }
            _ => self.unify(args, op.domain()),
        }
    }

    fn conditions(&mut self, args: &[Ref]) -> Guess {
        self.suggest(args, Kinds::BOOL);
        Guess::BOOL
    }

    /// The operands of a function of floats, which takes integers too.
    fn floats(&mut self, args: &[Ref]) -> Guess {
        self.suggest(args, Kinds::FLOAT);
        self.unify(args, Kinds::REAL)
    }

    /// A count shares the value's type, unless it has a type or a kind of its own.
    fn shift(&mut self, value: Ref, count: Ref) -> Guess {
        let is_count_independent = match self.guesses[count.index()] {
            Guess::Scalar(scalar) => !scalar.is_weak(),
            Guess::Class(class) => self.forest.find(class).is_annotated,
            _ => false,
        };
        if !is_count_independent {
            self.unify(&[value, count], Kinds::INT);
        }
        self.unify(&[count], Kinds::INT);
        self.unify(&[value], Kinds::INT)
    }

    /// `real`, `imag` and `abs`.
    fn part(&mut self, op: Op, arg: Ref) -> Guess {
        if op != Op::Abs {
            self.suggest(&[arg], Kinds::COMPLEX);
        }
        let is_complex = self
            .class_of(arg)
            .is_some_and(|class| class.kinds() == Kinds::COMPLEX);
        match self.unify(&[arg], Kinds::ANY) {
            Guess::Scalar(scalar) => Guess::Scalar(scalar.part()),
            _ if is_complex => self.some_type_of(Kinds::FLOAT),
            guess => guess,
        }
    }

    fn call(&mut self, at: Ref, callee: Symbol, args: &[Ref]) -> Guess {
        if let Some(Declared::Function(signature)) = self.typer.variable(callee) {
            let (parameters, result) = &**signature;
            for (&arg, parameter) in args.iter().zip(parameters) {
                self.bind_if_open(arg, parameter.scalar);
            }
            return Guess::declared(result);
        }
        if let Some(kinds) = self.typer.generic_conversion(callee) {
            return self.generic_conversion(at, callee, kinds);
        }
        match Builtin::find(self.typer.tree.name(callee)) {
            Some(Builtin::Operation(op @ (Op::Min | Op::Max))) => self.unify(args, op.domain()),
            Some(Builtin::Operation(op)) => self.operation(op, args),
            Some(Builtin::Shorthand(_)) => match args {
                // `arg` alone has one operand, and is about complex numbers.
                &[arg] => self.part(Op::Real, arg),
                _ => self.floats(args),
            },
            Some(Builtin::Conversion(ty)) => Guess::Scalar(ty.scalar),
            Some(Builtin::Helper(helper)) => self.helper(helper, args),
            Some(Builtin::Condition(Op::IsConst | Op::UsedOnce)) => Guess::BOOL,
            Some(Builtin::Defined(text)) => self.defined_call(&Definition::read(text), args),
            Some(Builtin::Condition(_) | Builtin::Predicate(_)) | None => Guess::Unknown,
        }
    }

    /// A rule's `int(…)` or `float(…)`, which stands for a conversion to each type of `kinds`.
    fn generic_conversion(&mut self, at: Ref, callee: Symbol, kinds: Kinds) -> Guess {
        let tree = self.typer.tree;
        let class = Class::of(Member::Conversion(at), Some(kinds));
        let mut class = self.forest.add(class);
        if let Some(&arg) = tree[at].args.first()
            && let Form::Name(variable) = tree[arg].form
        {
            let first = *self.conversions.entry((callee, variable)).or_insert(class);
            class = self.forest.union(first, class);
        }
        Guess::Class(class)
    }

    fn helper(&mut self, helper: Helper, args: &[Ref]) -> Guess {
        match helper {
            Helper::BitWidth => Guess::Scalar(Scalar::WeakInt),
            Helper::Cse | Helper::MinValue | Helper::MaxValue => match args {
                [arg] => self.guesses[arg.index()].clone(),
                _ => Guess::Unknown,
            },
            Helper::Signed => match self.unify(args, Kinds::INT) {
                Guess::Scalar(scalar) => Guess::Scalar(scalar.signed()),
                _ => self.some_type_of(Kinds::SIGNED),
            },
            Helper::Unsigned => match self.unify(args, Kinds::INT) {
                Guess::Scalar(scalar) => Guess::Scalar(scalar.unsigned()),
                _ => self.some_type_of(Kinds::UNSIGNED),
            },
        }
    }

    /// The parameters of one kind share a type, and the result has one of those or a fixed one.
    fn defined_call(&mut self, definition: &Definition, args: &[Ref]) -> Guess {
        let parameters = &definition.parameters;
        for (&arg, parameter) in args.iter().zip(parameters) {
            if let Takes::Exactly(scalar) = parameter.takes {
                self.bind_if_open(arg, scalar);
            }
        }

        let has_parameter = |takes| parameters.iter().any(|parameter| parameter.takes == takes);
        let own_kinds = if has_parameter(Takes::Bits) {
            Kinds::BITS
        } else {
            Kinds::INT
        };
        let integers = definition.select(args, Takes::shares_own_type);
        let floats = definition.select(args, |takes| takes == Takes::Float);
        let others = definition.select(args, |takes| takes == Takes::Any);
        let own_type = self.unify(&integers, own_kinds);
        let float_type = self.unify(&floats, Kinds::FLOAT);
        let other_type = self.unify(&others, Kinds::ANY);

        match definition.returns {
            Returns::Own => own_type,
            Returns::Float => float_type,
            Returns::Body => match fixed_result(definition) {
                Some(scalar) => Guess::Scalar(scalar),
                None if has_parameter(Takes::Any) => other_type,
                None => float_type,
            },
        }
    }

    /// A result whose type follows from an undeclared variable's without being the same.
    fn some_type_of(&mut self, kinds: Kinds) -> Guess {
        Guess::Class(self.forest.add(Class::within(kinds)))
    }

    /// Notes that `args` are promoted to one type, which must be of `domain`, and guesses that type.
    fn unify(&mut self, args: &[Ref], domain: Kinds) -> Guess {
        let mut merged = None;
        let mut strong = None;
        let mut weak = None;
        for &arg in args {
            match self.guesses[arg.index()] {
                Guess::Class(class) => {
                    merged = Some(self.forest.union(merged.unwrap_or(class), class));
                }
                Guess::Scalar(scalar) if scalar.is_weak() => weak = weak.max(Some(scalar)),
                Guess::Scalar(scalar) => strong = Some(promote_with(strong, scalar)),
                Guess::Aggregate(_) | Guess::Unknown => {}
            }
        }
        let Some(id) = merged else {
            return promoted(strong, weak);
        };

        let class = self.forest.find(id);
        match weak {
            // What is combined with a literal is a number, and no `bool`.
            Some(_) => class.narrow(domain.intersect(Kinds::NUMBER)),
            None => class.narrow(domain),
        }
        if let Some(weak) = weak
            && !weak.is_int()
        {
            class.suggest(weak.kind());
        }
        if let Some(strong) = strong {
            class.bind(strong);
        }
        match (class.bound, strong) {
            (Some(bound), Some(strong)) => Guess::Scalar(bound.promote(strong)),
            _ => Guess::Class(id),
        }
    }

    fn class_of(&mut self, at: Ref) -> Option<&mut Class> {
        match self.guesses[at.index()] {
            Guess::Class(class) => Some(self.forest.find(class)),
            _ => None,
        }
    }

    fn suggest(&mut self, args: &[Ref], kinds: Kinds) {
        for &arg in args {
            if let Some(class) = self.class_of(arg) {
                class.suggest(kinds);
            }
        }
    }

    /// Binds the class of `at` to `scalar`, unless a rule has said which types it stands for.
    fn bind_if_open(&mut self, at: Ref, scalar: Scalar) {
        if let Some(class) = self.class_of(at)
            && !class.is_annotated
        {
            class.bind(scalar);
        }
    }
}

/// The kinds that a rule gives `variable`, as `(a: signed)` does.
fn annotated_kinds(tree: &Tree, variable: Symbol) -> Option<Kinds> {
    for (symbol, annotation, _) in &tree.annotations {
        if let Annotation::Kind(kinds) = annotation
            && *symbol == variable
        {
            return Some(*kinds);
        }
    }
    None
}

/// The type that typed operands of type `strong` and weak ones of type `weak` promote to.
fn promoted(strong: Option<Scalar>, weak: Option<Scalar>) -> Guess {
    match (strong, weak) {
        (Some(strong), Some(weak)) if weak > weak_kind(strong) || strong == Scalar::Bool => {
            Guess::Scalar(default_type(weak, Extremes::ZERO))
        }
        (Some(scalar), _) | (None, Some(scalar)) => Guess::Scalar(scalar),
        (None, None) => Guess::Unknown,
    }
}

/// The type of a definition's body, where the root of its tree settles that for all operands:
/// `a < b` is a `bool`, and `u32(…)` is a `u32`.
fn fixed_result(definition: &Definition) -> Option<Scalar> {
    let op = match definition.tree[definition.body].form {
        Form::Conversion(ty) | Form::Bitcast(ty) => return Some(ty.scalar),
        Form::LogicNot => return Some(Scalar::Bool),
        Form::Operator(op) => op,
        Form::Call(callee) => match Builtin::find(definition.tree.name(callee))? {
            Builtin::Conversion(ty) => return Some(ty.scalar),
            Builtin::Operation(op) => op,
            _ => return None,
        },
        _ => return None,
    };
    match (op, op.signature()) {
        (Op::Any | Op::All, _)
        | (_, Signature::Comparison | Signature::Logic | Signature::FloatTest) => {
            Some(Scalar::Bool)
        }
        _ => None,
    }
}
