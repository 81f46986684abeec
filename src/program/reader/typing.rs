//! Gives the names and the pure expressions of a program their types, with the typer that the prompt uses.

use super::effects::Parsed;
use super::lowering::Lowering;
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::eval;
use crate::ir::{Declared, Id, Type};
use crate::program::block::Var;
use crate::program::function::{copy_with_names, keep_bases};
use crate::syntax::{Dialect, Form, Ref, Tree};
use crate::typing::{Setting, Typer, common_type_in_c};

pub(super) fn is_named_constant(name: &str) -> bool {
    matches!(name, "pi" | "π")
}

/// Whether a program's variable can have this type.
fn is_storable(declared: &Declared) -> bool {
    match declared {
        Declared::Value(_) => true,
        Declared::Array(element) => is_storable(element),
        _ => false,
    }
}

impl Lowering<'_> {
    /// Makes the variable that `name` stands for from here on.
    pub fn introduce(&mut self, name: &str, declared: Declared) -> Var {
        let variable = self.function.declare(name, declared);
        self.scope.insert(name.to_owned(), variable);
        self.register(variable);
        variable
    }

    /// Tells the typer of a variable.
    pub fn register(&mut self, variable: Var) {
        let name = self.function.arena.name(variable).to_owned();
        self.declarations
            .insert(name, self.function.declared(variable).clone());
    }

    pub fn temporary(&mut self, declared: Declared) -> Var {
        let spare = self
            .spare_temporary
            .take_if(|spare| *self.function.declared(*spare) == declared);
        let variable = spare.unwrap_or_else(|| self.function.temporary(declared));
        self.register(variable);
        variable
    }

    /// Makes an input of a bare block.
    pub fn input(&mut self, name: &str, declared: &Declared, span: Span) -> Result<Var> {
        self.check_is_no_counter(name, span)?;
        if !is_storable(declared) {
            let message = format!(
                "`{name}` has the type {declared}, and a program holds only values and arrays"
            );
            return Err(Diagnostic::new(span, message));
        }
        Ok(self.introduce(name, declared.clone()))
    }

    fn check_is_no_counter(&self, name: &str, span: Span) -> Result<()> {
        if self.old_counters.contains_key(name) && !self.assigned.contains(name) {
            return Err(Diagnostic::new(
                span,
                format!("`{name}` counts a `for` loop, and has no value outside it"),
            ));
        }
        Ok(())
    }

    pub fn leaf(&self, variable: Var, span: Span, tree: &mut Tree) -> Ref {
        let symbol = tree.intern(self.function.arena.name(variable));
        tree.push(Form::Name(symbol), &[], span)
    }

    /// Adds a use of `name` to `tree`. If it has no type yet, the typer will infer one.
    pub fn name(&mut self, name: &str, span: Span, tree: &mut Tree) -> Result<Ref> {
        if !self.scope.contains_key(name) {
            self.check_is_no_counter(name, span)?;
            if self.is_bare_block() {
                if let Some(declared) = self.surroundings.declarations.get(name) {
                    self.input(name, declared, span)?;
                }
            } else if !self.assigned.contains(name) && !is_named_constant(name) {
                let error = Diagnostic::new(
                    span,
                    format!("`{name}` has no value: it is no parameter, and nothing assigns it"),
                );
                return Err(error.suggest(name, self.scope.keys()));
            }
        }
        let own_name = match self.scope.get(name) {
            Some(&variable) => self.function.arena.name(variable),
            None => name,
        };
        let symbol = tree.intern(own_name);
        self.note_read(tree.name(symbol), span);
        Ok(tree.push(Form::Name(symbol), &[], span))
    }

    /// The expression at `at`, converted to `wanted` if that is given.
    pub fn value(&mut self, parsed: &Parsed, at: Ref, wanted: Option<&Declared>) -> Result<Id> {
        let mut tree = Tree::default();
        let root = self.pure_part(parsed, at, &mut tree)?;
        self.typed(&tree, root, wanted)
    }

    /// An expression that has to be an integer. `what` is for the error.
    pub fn integer(&mut self, parsed: &Parsed, at: Ref, what: &str) -> Result<Id> {
        let value = self.value(parsed, at, None)?;
        match self.function.type_of(value) {
            Declared::Value(ty) if ty.scalar.is_int() && !ty.is_vector() => Ok(value),
            other => Err(Diagnostic::new(
                parsed.tree[at].span,
                format!("{what} is an integer, not {other}"),
            )),
        }
    }

    pub fn condition(&mut self, parsed: &Parsed, at: Ref) -> Result<Id> {
        let mut tree = Tree::default();
        let root = self.pure_part(parsed, at, &mut tree)?;
        let setting = Setting {
            condition: Some(root),
            ..Setting::default()
        };
        let [condition] =
            self.run_typer(&tree, setting, |typer| Ok([typer.root_condition(root)?]))?;
        if self.function.arena.ty(condition) != Type::BOOL {
            let error = Diagnostic::new(
                tree[root].span,
                "a branch takes one condition, not a vector of them",
            );
            return Err(error.help("use `any(…)` or `all(…)`"));
        }
        Ok(condition)
    }

    /// Types a pure expression, and converts it to `wanted` if that is given.
    pub fn typed(&mut self, tree: &Tree, root: Ref, wanted: Option<&Declared>) -> Result<Id> {
        let [value] = self.run_typer(tree, Setting::default(), |typer| {
            let node = match wanted {
                _ if typer.is_aggregate(root) => typer.part(root).expect("an array has a node"),
                Some(&Declared::Value(ty)) => typer.root_meeting(root, ty)?,
                _ => typer.root(root)?,
            };
            Ok([node])
        })?;
        match wanted {
            Some(wanted) => self.converted(value, wanted, tree[root].span),
            None => Ok(value),
        }
    }

    /// Types two pure expressions, and converts them to the type in which they meet.
    pub fn typed_alike(&mut self, tree: &Tree, [left, right]: [Ref; 2]) -> Result<[Id; 2]> {
        let setting = Setting {
            sides: Some((left, right)),
            ..Setting::default()
        };
        let sides = self.run_typer(tree, setting, |typer| {
            Ok(<[Id; 2]>::from(typer.sides(left, right)?))
        })?;
        let [one, other] = sides.map(|side| self.function.arena.ty(side));
        let scalar = match self.source.dialect {
            Dialect::C => common_type_in_c(one.scalar, other.scalar),
            _ => one.scalar.promote(other.scalar),
        };
        let common = Declared::Value(Type::new(scalar, one.lanes.max(other.lanes)));
        Ok([
            self.converted(sides[0], &common, tree[left].span)?,
            self.converted(sides[1], &common, tree[right].span)?,
        ])
    }

    /// `value` as a `wanted`, if it promotes to that. C converts to any type.
    pub fn converted(&mut self, value: Id, wanted: &Declared, span: Span) -> Result<Id> {
        let own = self.function.type_of(value);
        if own == *wanted {
            return Ok(value);
        }
        let error = Diagnostic::new(
            span,
            format!("this has the type {own}, where {wanted} is needed"),
        );
        let (Declared::Value(from), Declared::Value(to)) = (&own, wanted) else {
            return Err(error);
        };
        if from.is_vector() && from.lanes != to.lanes {
            return Err(error);
        }
        if self.source.dialect == Dialect::C && !from.scalar.is_complex() {
            let converted = self.function.arena.cast(value, to.scalar);
            return Ok(eval::folded(&mut self.function.arena, converted));
        }
        if from.scalar.promote(to.scalar) != to.scalar {
            let help = format!(
                "convert it with `{}(…)`, or give the variable its type where it is first assigned, as in `x: {own} = 0`",
                to.scalar
            );
            return Err(error.help(help));
        }
        let arena = &mut self.function.arena;
        let converted = arena.cast(value, to.scalar);
        Ok(arena.broadcast(converted, to.lanes))
    }

    /// Types `tree`, and copies the nodes that `take` picks into the function.
    fn run_typer<const N: usize>(
        &mut self,
        tree: &Tree,
        setting: Setting,
        take: impl FnOnce(&mut Typer) -> Result<[Id; N]>,
    ) -> Result<[Id; N]> {
        let mut typer = Typer::run(tree, &self.declarations, setting)?;
        let roots = take(&mut typer)?;
        let arena = typer.arena;
        let findings = typer.findings;
        if arena
            .walk_all(&roots)
            .into_iter()
            .any(|id| arena.op(id).is_opaque())
        {
            let last = tree.refs().next_back().map(|at| tree[at].span);
            let error = Diagnostic::new(
                last.unwrap_or_default(),
                "a function of one expression cannot read an array in a program",
            );
            return Err(error.help("define it with `fn`"));
        }

        self.warnings.extend(findings.warnings);
        for (name, scalar) in findings.assumed {
            let variable = self.introduce(&name, Declared::Value(scalar.into()));
            if self.is_bare_block() {
                self.assumed.push((name, scalar));
            } else {
                self.guessed.insert(variable);
            }
        }
        keep_bases(&arena, &roots, &mut self.function.arena);
        Ok(roots.map(|root| copy_with_names(&arena, root, &mut self.function.arena)))
    }
}
