//! `_`, the last simplified result.
//!
//! Few results are used again, so keeping one has to cost next to nothing: the session holds on to
//! the trace that the answer has anyway, until the next result takes its place. Only a statement
//! that uses `_` turns those nodes into a tree (see `untyping`), and types it with its own.

use super::answer::Assumed;
use super::untyping;
use crate::diagnostic::Span;
use crate::emit::has_guarded_read;
use crate::ir::{Arena, Id, Type};
use crate::rewrite::Trace;
use crate::syntax::{Annotation, Form, Named, Origin, Ref, Tree, print};
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// The name of the last result.
pub const LAST: &str = "_";

/// An expression that stands on its own: it needs no arena, and each name in it is a variable.
#[derive(Clone, Debug)]
pub struct Standalone {
    pub tree: Tree,
    pub root: Ref,
    /// For showing and saving it.
    pub text: Rc<str>,
}

#[derive(Clone, Debug)]
pub struct LastResult {
    stored: Stored,
    /// `None` where `:remember` was given no type.
    ty: Option<Type>,
    /// The types that its undeclared variables had, which they keep unless they are declared.
    assumed: Assumed,
}

#[derive(Clone, Debug)]
enum Stored {
    /// The result of a run of the optimizer.
    Trace { trace: Rc<Trace>, text: Rc<str> },
    /// Where the stepper stands, or what `:remember` was told.
    Trees {
        result: Rc<Standalone>,
        guarded_input: Option<Rc<Standalone>>,
    },
}

/// The expression `_`, for a command that is given no other.
pub fn reference() -> (Tree, Ref) {
    let mut tree = Tree::default();
    let symbol = tree.intern(LAST);
    let root = tree.push(Form::Name(symbol), &[], Span::new(0, LAST.len()));
    (tree, root)
}

impl Standalone {
    pub fn of_node(arena: &Arena, node: Id) -> Standalone {
        let (tree, root) = untyping::tree_of(arena, node);
        let text = print(arena, node).into();
        Standalone { tree, root, text }
    }

    /// The expression in the form that can be put in place of a name.
    pub fn into_named(self) -> Named {
        Named {
            tree: self.tree,
            root: self.root,
            uses: FxHashMap::default(),
            origin: Origin::default(),
        }
    }

    /// Converts the expression to the scalar type of `ty`, so that it has that type wherever it is
    /// put. A lone `1` would otherwise be weak.
    pub fn convert_to(&mut self, ty: Type) {
        let conversion = Form::Conversion(ty.lane());
        self.root = self.tree.push(conversion, &[self.root], Span::default());
    }
}

impl LastResult {
    pub fn of_trace(trace: Rc<Trace>, assumed: Assumed) -> LastResult {
        let text = print(&trace.arena, trace.result).into();
        LastResult {
            ty: Some(trace.arena.ty(trace.result)),
            stored: Stored::Trace { trace, text },
            assumed,
        }
    }

    /// The node `result`, which was reached from the node `input`.
    pub fn of_nodes(arena: &Arena, input: Id, result: Id, assumed: Assumed) -> LastResult {
        LastResult::of_trees(
            Standalone::of_node(arena, result),
            input_if_guarded(arena, input),
            Some(arena.ty(result)),
            assumed,
        )
    }

    pub fn of_trees(
        result: Standalone,
        guarded_input: Option<Standalone>,
        ty: Option<Type>,
        assumed: Assumed,
    ) -> LastResult {
        let stored = Stored::Trees {
            result: Rc::new(result),
            guarded_input: guarded_input.map(Rc::new),
        };
        LastResult {
            stored,
            ty,
            assumed,
        }
    }

    pub fn text(&self) -> &Rc<str> {
        match &self.stored {
            Stored::Trace { text, .. } => text,
            Stored::Trees { result, .. } => &result.text,
        }
    }

    /// The run that gave this result, if one did.
    pub fn trace(&self) -> Option<&Rc<Trace>> {
        match &self.stored {
            Stored::Trace { trace, .. } => Some(trace),
            Stored::Trees { .. } => None,
        }
    }

    /// What `_` stands for.
    pub fn named(&self) -> Rc<Named> {
        let mut named = self.with_types(self.result());
        named.origin.text = self.remember_arguments();
        Rc::new(named)
    }

    /// What the result was simplified from, if that reads an array or calls a function only under
    /// some condition. `:emit` must not lose such a guard.
    pub fn named_guarded_input(&self) -> Option<Rc<Named>> {
        let input = self.guarded_input()?;
        Some(Rc::new(self.with_types(input)))
    }

    /// What follows `:remember` to make this the last result again.
    pub fn remember_arguments(&self) -> String {
        let mut arguments = self.text().to_string();
        if let Some(ty) = self.ty {
            arguments += &format!(" : {ty}");
        }
        if let Some(input) = self.guarded_input() {
            arguments += &format!(" from {}", input.text);
        }
        for (position, (name, scalar)) in self.assumed.iter().enumerate() {
            let separator = if position == 0 { " with " } else { ", " };
            arguments += &format!("{separator}{name}: {scalar}");
        }
        arguments
    }

    fn result(&self) -> Standalone {
        match &self.stored {
            Stored::Trace { trace, text } => {
                let (tree, root) = untyping::tree_of(&trace.arena, trace.result);
                let text = text.clone();
                Standalone { tree, root, text }
            }
            Stored::Trees { result, .. } => Standalone::clone(result),
        }
    }

    fn guarded_input(&self) -> Option<Standalone> {
        match &self.stored {
            Stored::Trace { trace, .. } => input_if_guarded(&trace.arena, trace.input),
            Stored::Trees { guarded_input, .. } => guarded_input.as_deref().cloned(),
        }
    }

    /// `expression` with the result's type, and with the types of its undeclared variables.
    fn with_types(&self, mut expression: Standalone) -> Named {
        if let Some(ty) = self.ty {
            expression.convert_to(ty);
        }
        let tree = &mut expression.tree;
        for (name, scalar) in &self.assumed {
            if tree.has_name(name) {
                let symbol = tree.intern(name);
                let annotation = Annotation::Assumed((*scalar).into());
                tree.annotations.push((symbol, annotation, Span::default()));
            }
        }
        expression.into_named()
    }
}

fn input_if_guarded(arena: &Arena, input: Id) -> Option<Standalone> {
    if has_guarded_read(arena, input) {
        Some(Standalone::of_node(arena, input))
    } else {
        None
    }
}
