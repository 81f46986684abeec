//! The library's public face. All of it is a promise to its users, so it stays small and speaks in text.

#![deny(missing_docs)]

use crate::diagnostic::{Diagnostic, Span};
use crate::ir::{Arena, Id};
use crate::render::json;
use crate::rewrite::{self, RuleSet};
use crate::session::{NoFiles, Report, Session, Settings, Source, Typed};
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
        let built_in_rules = RuleSet::new(true);
        Workbench {
            session: Session::new(Settings::default(), built_in_rules, Rc::new(NoFiles)),
            source: Source::default(),
        }
    }

    /// Runs statements and commands up to the first that fails, and returns the lines that `pleat --json` prints for them.
    ///
    /// This is how to declare variables, define rules, make assumptions and use any command.
    pub fn run(&mut self, statements: &str) -> Result<Vec<String>, Error> {
        let mut lines = Vec::new();
        for statement in self.session.own_splitter().split(statements) {
            let mut failure = None;
            let mut take = |session: &Session, report: Report| match &report.answer {
                Ok(_) => {
                    let objects = json::objects(&report, session.into());
                    lines.extend(objects.iter().map(json::line));
                }
                Err(error) => failure = Some(Error::at(&statement, error)),
            };
            self.session.run(&statement, &mut self.source, &mut take);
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
        // The warnings travel with the expression, and none may stay behind for the next statement.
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
        let mut warnings = found.findings.warnings;
        warnings.extend(self.session.take_warnings());

        let trace = &found.trace;
        let arena = &trace.arena;
        let steps = trace.steps.kept.iter();
        Ok(Simplified {
            result: found.result.to_string(),
            ty: arena.ty(trace.result).to_string(),
            operations_before: arena.count_operations(trace.input),
            operations_after: arena.count_operations(trace.result),
            steps: steps.map(|step| self.describe(arena, step)).collect(),
            steps_omitted: trace.steps.omitted,
            warnings: warnings.iter().map(Diagnostic::full_message).collect(),
        })
    }

    fn describe(&self, arena: &Arena, step: &rewrite::Step) -> Step {
        let assumes = step.assumes.names().into_iter();
        Step {
            rule: self.session.rules.name(step.rule).to_owned(),
            before: print(arena, step.before),
            after: print(arena, step.after),
            assumes: assumes.map(str::to_owned).collect(),
        }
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
        let Some(statement) = statements.next() else {
            return Err(Error {
                message: "expected an expression".to_owned(),
                line: 1,
                column: 1,
            });
        };
        if let Some(fault) = &statement.fault {
            return Err(Error::at(&statement, fault));
        }

        let mut tree = Tree::default();
        let parsed = syntax::parse_statement(statement.text(), &mut tree)
            .map_err(|error| Error::at(&statement, &error))?;
        let Statement::Expression(root) = parsed else {
            return Err(Error::not_one_expression(&statement));
        };
        if let Some(second) = statements.next() {
            return Err(Error::not_one_expression(&second));
        }
        Ok(Expression {
            statement,
            tree,
            root,
        })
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

    fn not_one_expression(statement: &RawStatement) -> Error {
        let diagnostic = Diagnostic::new(Span::default(), "expected one expression")
            .help("`Workbench::run` takes other statements");
        Error::at(statement, &diagnostic)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}:{}: {}", self.line, self.column, self.message)
    }
}

impl std::error::Error for Error {}
