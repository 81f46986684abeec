//! The library's public face. All of it is a promise to its users, so it stays small and speaks in text.

#![deny(missing_docs)]

use crate::diagnostic::{Diagnostic, Span};
use crate::ir::Id;
use crate::render::json;
use crate::rewrite::RuleSet;
use crate::session::{NoFiles, Session, Settings, Source, Typed};
use crate::syntax::{self, RawStatement, Ref, Statement, Tree, print};
use std::fmt;
use std::rc::Rc;

/// A session: declarations, named expressions, facts, rules and settings. It reads and writes no files.
pub struct Workbench {
    session: Session,
    source: Source,
}

/// An expression that has been read, and has no types yet.
#[derive(Clone, Debug)]
pub struct Expression {
    statement: RawStatement,
    tree: Tree,
    root: Ref,
}

/// An expression with its types. It displays with each conversion written out.
#[derive(Clone, Debug)]
pub struct TypedExpression {
    statement: RawStatement,
    typed: Typed<Id>,
}

/// What simplifying an expression gave.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Simplified {
    /// The simplified expression.
    pub result: String,
    /// Its type.
    pub ty: String,
    /// The distinct operations of the input.
    pub operations_before: usize,
    /// The distinct operations of the result.
    pub operations_after: usize,
    /// The first steps: 1,000 unless `:set steps` says otherwise.
    pub steps: Vec<Step>,
    /// The number of steps after those.
    pub steps_omitted: usize,
    /// What the user should know, such as a division by zero or rules that loop.
    pub warnings: Vec<String>,
}

/// One rewrite.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Step {
    /// The name of the rule or mechanism.
    pub rule: String,
    /// The part that was rewritten.
    pub before: String,
    /// What it became.
    pub after: String,
    /// The assumptions that the step rests on.
    pub assumes: Vec<String>,
}

/// What is wrong with some text, and where.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Error {
    /// The cause, and what to do about it.
    pub message: String,
    /// The line, from 1.
    pub line: usize,
    /// The character in that line, from 1.
    pub column: usize,
}

impl Workbench {
    /// A workbench with the built-in rules and no assumptions.
    pub fn new() -> Workbench {
        Workbench {
            session: Session::new(Settings::default(), RuleSet::new(true), Rc::new(NoFiles)),
            source: Source::default(),
        }
    }

    /// Runs statements and commands up to the first that fails, and returns the lines that `pleat --json` prints for them.
    ///
    /// This is how to declare variables, define rules, make assumptions and use any command.
    pub fn run(&mut self, statements: &str) -> Result<Vec<String>, Error> {
        let (mut lines, mut failure) = (Vec::new(), None);
        for statement in Session::splitter().split(statements) {
            self.session.run(
                &statement,
                &mut self.source,
                &mut |session, report| match &report.answer {
                    Ok(_) => lines.extend(json::objects(&report, session).iter().map(json::line)),
                    Err(error) => failure = Some(Error::at(&statement, error)),
                },
            );
            if let Some(failure) = failure {
                return Err(failure);
            }
        }
        Ok(lines)
    }

    /// Reads, types and simplifies one expression.
    pub fn simplify(&mut self, expression: &str) -> Result<Simplified, Error> {
        let typed = self.infer(expression.parse()?)?;
        self.rewrite(typed)
    }

    /// Gives an expression its types, under the present declarations.
    pub fn infer(&mut self, expression: Expression) -> Result<TypedExpression, Error> {
        let Expression {
            statement,
            tree,
            root,
        } = expression;
        let typed = self.session.expression(tree, root);
        let warnings = self.session.take_warnings();
        let mut typed = typed.map_err(|error| Error::at(&statement, &error))?;
        typed.findings.warnings = warnings;
        Ok(TypedExpression { statement, typed })
    }

    /// Simplifies a typed expression, under the present rules and assumptions.
    pub fn rewrite(&mut self, expression: TypedExpression) -> Result<Simplified, Error> {
        let TypedExpression { statement, typed } = expression;
        let found = self
            .session
            .simplify_plainly(typed, statement.span())
            .map_err(|error| Error::at(&statement, &error))?;
        let (trace, warnings) = (&found.trace, self.session.take_warnings());
        let step = |step: &crate::rewrite::Step| Step {
            rule: self.session.rules.name(step.rule).to_owned(),
            before: print(&trace.arena, step.before),
            after: print(&trace.arena, step.after),
            assumes: step
                .assumes
                .names()
                .into_iter()
                .map(str::to_owned)
                .collect(),
        };
        Ok(Simplified {
            result: found.result.to_string(),
            ty: trace.arena.ty(trace.result).to_string(),
            operations_before: trace.arena.count_operations(trace.input),
            operations_after: trace.arena.count_operations(trace.result),
            steps: trace.steps.kept.iter().map(step).collect(),
            steps_omitted: trace.steps.omitted,
            warnings: found
                .findings
                .warnings
                .iter()
                .chain(&warnings)
                .map(Diagnostic::full_message)
                .collect(),
        })
    }
}

impl Default for Workbench {
    fn default() -> Workbench {
        Workbench::new()
    }
}

impl fmt::Debug for Workbench {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_struct("Workbench").finish_non_exhaustive()
    }
}

impl std::str::FromStr for Expression {
    type Err = Error;

    fn from_str(text: &str) -> Result<Expression, Error> {
        let mut statements = Session::splitter().split(text).into_iter();
        let statement = statements.next().ok_or_else(|| Error {
            message: "expected an expression".to_owned(),
            line: 1,
            column: 1,
        })?;
        let not_one = |at: &RawStatement| {
            Error::at(
                at,
                &Diagnostic::new(Span::default(), "expected one expression")
                    .help("`Workbench::run` takes other statements"),
            )
        };
        let mut tree = Tree::default();
        let parsed = statement
            .fault
            .clone()
            .map_or_else(|| syntax::parse_statement(statement.text(), &mut tree), Err);
        match (
            parsed.map_err(|error| Error::at(&statement, &error))?,
            statements.next(),
        ) {
            (Statement::Expression(root), None) => Ok(Expression {
                statement,
                tree,
                root,
            }),
            (Statement::Expression(_), Some(second)) => Err(not_one(&second)),
            _ => Err(not_one(&statement)),
        }
    }
}

impl TypedExpression {
    /// The name of its type.
    pub fn ty(&self) -> String {
        self.typed.arena.ty(self.typed.roots).to_string()
    }
}

impl fmt::Display for TypedExpression {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&print(&self.typed.arena, self.typed.roots))
    }
}

impl Error {
    fn at(statement: &RawStatement, diagnostic: &Diagnostic) -> Error {
        let (line, column) = statement.position(diagnostic.span.start);
        Error {
            message: diagnostic.full_message(),
            line,
            column,
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}:{}: {}", self.line, self.column, self.message)
    }
}

impl std::error::Error for Error {}
