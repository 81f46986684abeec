//! The statements that only C and Python have: declarations with initializers, and assignments.
//!
//! An assignment names an expression, in which the name still has its earlier meaning. So after
//! `v |= v >> 1; v |= v >> 2`, `v` is one expression of the variable `v`.

use super::{Answer, Session};
use crate::diagnostic::{Diagnostic, Result};
use crate::ir::Declared;
use crate::syntax::{Declarator, Dialect, Form, Initializer, Ref, Tree};
use crate::typing::Findings;

impl Session {
    pub(super) fn assign(
        &mut self,
        name: &str,
        mut tree: Tree,
        mut root: Ref,
        text: &str,
    ) -> Result<Answer> {
        // C converts the value to the variable's type.
        if tree.dialect == Dialect::C
            && let Some(&Declared::Value(ty)) = self.scope.declarations.get(name)
        {
            tree.intern(name);
            root = tree.push(Form::Conversion(ty), &[root], tree[root].span);
        }
        self.name_expression(name, tree, root, text)
    }

    pub(super) fn declare_all(&mut self, declarators: Vec<Declarator>) -> Result<Answer> {
        for Declarator {
            name,
            declared,
            initializer,
        } in declarators
        {
            self.scope.declare(name, declared);
            match initializer {
                Some(Initializer::Value { tree, root, text }) => {
                    self.assign(name, tree, root, text)?;
                }
                Some(Initializer::Elements(span)) => {
                    let message = format!("pleat does not keep the elements of `{name}`");
                    self.warn(Diagnostic::new(span, message).help("each one counts as unknown"));
                }
                None => {}
            }
        }
        Ok(Answer::Nothing)
    }

    /// Has the first trace in a dialect say what that assumes.
    pub(super) fn tell_of_dialect(&mut self, findings: &mut Findings) {
        let assumed = self.settings.assumed_for_dialect;
        if self.has_told_of_dialect
            || assumed.is_empty()
            || assumed != findings.dialect.assumptions()
        {
            return;
        }
        self.has_told_of_dialect = true;
        findings.remarks.push(
            "what C leaves undefined is assumed not to happen: no-overflow and no-undefined are on",
        );
    }
}
