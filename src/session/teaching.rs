//! What exercises need of a session: to type text over its variables without changing it.

use super::{Session, Typed};
use crate::diagnostic::Result;
use crate::ir::{Declared, Id, Type};
use crate::rewrite::Stepper;
use crate::syntax::{Ref, Tree};
use crate::typing::{Setting, Typer};

impl Session {
    /// Types `roots` into one arena, and lets `take` pick their nodes. A declaration made in place is not kept.
    pub fn type_together<T>(
        &self,
        tree: Tree,
        roots: &[Ref],
        take: impl FnOnce(&mut Typer, &[Ref]) -> Result<T>,
    ) -> Result<Typed<T>> {
        let input = self.resolve_names(tree, roots)?;
        self.typed_quietly(&input, Setting::default(), |typer| {
            take(typer, &input.roots)
        })
    }

    /// The type of the variable `name`, if it is declared as a scalar or a vector.
    pub fn variable_type(&self, name: &str) -> Option<Type> {
        match self.scope.variable(name) {
            Some(Declared::Value(ty)) => Some(*ty),
            _ => None,
        }
    }

    /// A stepper under this session's rules and assumptions, apart from the session's own.
    pub fn separate_stepper(&self, typed: Typed<Id>) -> Stepper {
        Stepper::new(self.problem_of(typed), &self.rules)
    }
}
