//! The abstract syntax of a program. Names and expressions are places in its text.

use crate::diagnostic::Span;
use crate::ir::{Declared, Op};
use crate::program::function::Signature;

#[derive(Clone, Debug)]
pub enum Definition {
    Function(Outline),
    Formula {
        name: Span,
        parameters: Vec<Span>,
        value: Span,
    },
}

/// A function, or a bare block.
#[derive(Clone, Debug)]
pub struct Outline {
    /// All of the definition.
    pub span: Span,
    /// For a bare block, the word `block`.
    pub name: Span,
    pub parameters: Vec<Parameter>,
    pub result: Option<Declared>,
    /// The names after `live`, if this is a bare block.
    pub outputs: Option<Vec<Span>>,
    pub body: Vec<Line>,
    /// The brace that closes the body.
    pub end: Span,
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: Span,
    pub declared: Declared,
}

/// A statement as it was written.
#[derive(Clone, Debug)]
pub struct Line {
    pub span: Span,
    pub kind: Kind,
}

#[derive(Clone, Debug)]
pub enum Kind {
    Label(Span),
    /// A label only if some `goto` names it.
    Number(Span),
    Goto(Span),
    IfGoto {
        condition: Span,
        then: Span,
        otherwise: Option<Span>,
    },
    If {
        condition: Span,
        then: Vec<Line>,
        otherwise: Option<Vec<Line>>,
    },
    While {
        condition: Span,
        body: Vec<Line>,
    },
    For {
        counter: Span,
        start: Span,
        end: Span,
        body: Vec<Line>,
    },
    Break,
    Continue,
    Return(Option<Span>),
    Print(Vec<Span>),
    Free(Span),
    Assign(Assignment),
    /// `operator` is the `+` of `+=`.
    Store {
        element: Span,
        operator: Option<Op>,
        value: Span,
    },
    Expression(Span),
    /// C's braces, at whose end the names that were declared between them go.
    Scope(Vec<Line>),
    Declare(Local),
    Loop(Loop),
    /// An expression of C, of which only the assignments and the calls count.
    Effect(Span),
}

/// A local variable of C.
#[derive(Clone, Debug)]
pub struct Local {
    pub name: Span,
    pub declared: Declared,
    pub start: Start,
}

/// What a local variable starts as.
#[derive(Clone, Debug)]
pub enum Start {
    Unset,
    Value(Span),
    /// `t[length] = {elements}`, which has at least one of the two.
    Array {
        length: Option<Span>,
        elements: Option<Vec<Span>>,
    },
}

/// C's `while`, `for` or `do`.
#[derive(Clone, Debug)]
pub struct Loop {
    /// `None` if the loop has no end of its own.
    pub condition: Option<Span>,
    pub is_tested_first: bool,
    pub body: Vec<Line>,
    /// What `for` does after each round.
    pub step: Vec<Line>,
}

#[derive(Clone, Debug)]
pub struct Assignment {
    pub name: Span,
    pub declared: Option<Declared>,
    /// The `+` of `+=`.
    pub operator: Option<Op>,
    pub source: Assigned,
}

#[derive(Clone, Debug)]
pub enum Assigned {
    Expression(Span),
    Phi(Vec<PhiInput>),
    Allocation {
        element: Declared,
        length: Span,
    },
    Undefined(Declared),
    /// `&a[i]`, by the place of `a[i]`.
    Address(Span),
}

#[derive(Clone, Copy, Debug)]
pub struct PhiInput {
    pub label: Span,
    pub value: Span,
}

impl Outline {
    pub fn signature(&self) -> Signature {
        Signature {
            parameters: self
                .parameters
                .iter()
                .map(|own| own.declared.clone())
                .collect(),
            result: self.result.clone(),
        }
    }

    /// Every statement, however deeply it is nested, in the order of the text.
    pub fn all_lines(&self) -> Vec<&Line> {
        let mut lines = Vec::new();
        let mut pending: Vec<&Line> = self.body.iter().rev().collect();
        while let Some(line) = pending.pop() {
            lines.push(line);
            match &line.kind {
                Kind::If {
                    then, otherwise, ..
                } => {
                    pending.extend(otherwise.iter().flatten().rev());
                    pending.extend(then.iter().rev());
                }
                Kind::While { body, .. } | Kind::For { body, .. } => {
                    pending.extend(body.iter().rev())
                }
                Kind::Scope(body) | Kind::Loop(Loop { body, .. }) => {
                    pending.extend(body.iter().rev())
                }
                _ => {}
            }
        }
        lines
    }
}
