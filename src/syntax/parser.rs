//! The parser's entry points, and the reading of statements out of the grammar's tokens.

use super::builder::{self, Reading};
use super::grammar::{Rule, Source, Tokens};
use super::{Ref, Tree, mistakes, types};
use crate::diagnostic::{Diagnostic, Result, Span, excerpt, listed};
use crate::ir::{Assumption, Assumptions, Declared};

#[derive(Debug)]
pub enum Statement<'a> {
    Declaration {
        names: Vec<(&'a str, Span)>,
        declared: Declared,
    },
    Naming {
        name: &'a str,
        span: Span,
        value: Ref,
    },
    Given(Ref),
    Pass(&'a str),
    Rule {
        name: &'a str,
        span: Span,
        claim: Claim,
    },
    Expression(Ref),
}

/// `LHS => RHS if CONDITION assuming A, B`.
#[derive(Clone, Copy, Debug)]
pub struct Claim {
    pub left: Ref,
    pub right: Ref,
    pub condition: Option<Ref>,
    pub assuming: Assumptions,
}

/// `name(parameter: kind, …) -> result = body`.
#[derive(Debug)]
pub struct FunctionDefinition<'a> {
    pub parameters: Vec<(&'a str, &'a str)>,
    pub result: Option<&'a str>,
    pub body: Ref,
}

/// Parses all of `text`, and adds its expressions to `tree`.
pub fn parse_statement<'a>(text: &'a str, tree: &mut Tree) -> Result<Statement<'a>> {
    let source = Source::new(text, 0);
    let parsed =
        Parser::start(Rule::statement, &source, tree).and_then(|mut parser| parser.statement());
    parsed.map_err(|error| mistakes::or_foreign(text, 0, error))
}

/// Parses the expression that starts at `start`, and returns it with the position of what follows.
pub fn parse_argument(text: &str, start: usize, tree: &mut Tree) -> Result<(Ref, usize)> {
    let source = Source::new(text, start);
    let parsed =
        Parser::start(Rule::argument, &source, tree).and_then(|mut parser| parser.argument());
    parsed.map_err(|error| mistakes::or_foreign(text, start, error))
}

/// Parses a claim from `start` to the end.
pub fn parse_claim(text: &str, start: usize, tree: &mut Tree) -> Result<Claim> {
    let source = Source::new(text, start);
    let parsed =
        Parser::start(Rule::claim_argument, &source, tree).and_then(|mut parser| parser.claim());
    parsed.map_err(|error| mistakes::or_foreign(text, start, error))
}

pub fn parse_definition<'a>(text: &'a str, tree: &mut Tree) -> Result<FunctionDefinition<'a>> {
    let source = Source::new(text, 0);
    Parser::start(Rule::definition, &source, tree)?.definition()
}

/// Whether `word` is one that cannot be a name.
pub fn is_reserved(word: &str) -> bool {
    Source::new(word, 0).run(Rule::name).is_err()
}

/// The assumption called `name`, or an error that helps to find it.
pub fn assumption(name: &str, span: Span) -> Result<Assumption> {
    if let Some(assumption) = Assumption::from_name(name) {
        return Ok(assumption);
    }
    let names = Assumption::ALL.map(Assumption::name);
    let unknown = Diagnostic::new(span, format!("unknown assumption `{}`", excerpt(name)));
    let help = format!("the assumptions are {}", listed(names, "and"));
    Err(unknown.help(help).suggest(name, names))
}

/// Each method reads the tokens of the grammar's rule of the same name.
struct Parser<'a, 's> {
    tokens: Tokens<'a, 's>,
    tree: &'s mut Tree,
}

impl<'a, 's> Parser<'a, 's> {
    fn start(entry: Rule, source: &'s Source<'a>, tree: &'s mut Tree) -> Result<Self> {
        match source.run(entry) {
            Ok(tokens) => Ok(Parser { tokens, tree }),
            Err(failure) => Err(mistakes::explain(source, failure)),
        }
    }

    fn statement(&mut self) -> Result<Statement<'a>> {
        let kind = self.tokens.peek();
        if kind == Some(Rule::expression) {
            return self.expression_or_let();
        }
        self.tokens.enter();
        match kind {
            Some(Rule::declaration) => self.declaration(),
            Some(Rule::naming) => self.naming(),
            Some(Rule::rule_definition) => self.rule_definition(),
            Some(Rule::pass) => {
                self.tokens.take_if(Rule::pass_keyword);
                Ok(Statement::Pass(self.tokens.take().text))
            }
            Some(Rule::given) => {
                self.tokens.take_if(Rule::given_keyword);
                Ok(Statement::Given(self.expression()?))
            }
            _ => unreachable!("the grammar has no other statement"),
        }
    }

    fn expression_or_let(&mut self) -> Result<Statement<'a>> {
        let start = self.tokens.position();
        match builder::read(&mut self.tokens, self.tree)? {
            Reading::Whole(root) => Ok(Statement::Expression(root)),
            Reading::Naming { name, value } => Ok(Statement::Naming {
                name: name.text,
                span: name.span,
                value,
            }),
            reading => Err(self.unfinished(reading, start)),
        }
    }

    fn declaration(&mut self) -> Result<Statement<'a>> {
        let mut names = Vec::new();
        while let Some(name) = self.tokens.take_if(Rule::name) {
            names.push((name.text, name.span));
        }
        let declared = types::declared(&mut self.tokens)?;
        Ok(Statement::Declaration { names, declared })
    }

    fn naming(&mut self) -> Result<Statement<'a>> {
        let name = self.tokens.take();
        self.tokens.take_if(Rule::equals);
        Ok(Statement::Naming {
            name: name.text,
            span: name.span,
            value: self.expression()?,
        })
    }

    fn rule_definition(&mut self) -> Result<Statement<'a>> {
        self.tokens.take_if(Rule::rule_keyword);
        let name = self.tokens.take();
        Ok(Statement::Rule {
            name: name.text,
            span: name.span,
            claim: self.claim()?,
        })
    }

    fn claim(&mut self) -> Result<Claim> {
        let left = self.expression()?;
        self.tokens.take_if(Rule::arrow);
        let right = self.expression()?;

        let mut condition = None;
        if self.tokens.take_if(Rule::if_keyword).is_some() {
            condition = Some(self.expression()?);
        }
        let mut assuming = Assumptions::NONE;
        self.tokens.take_if(Rule::assuming_keyword);
        while let Some(name) = self.tokens.take_if(Rule::label) {
            assuming |= assumption(name.text, name.span)?;
        }
        Ok(Claim {
            left,
            right,
            condition,
            assuming,
        })
    }

    fn definition(&mut self) -> Result<FunctionDefinition<'a>> {
        self.tokens.take_if(Rule::name);
        let mut parameters = Vec::new();
        while self.tokens.peek() == Some(Rule::parameter) {
            self.tokens.enter();
            let name = self.tokens.take();
            let kind = self.tokens.take();
            self.tokens.leave();
            parameters.push((name.text, kind.text));
        }
        let result = self.tokens.take_if(Rule::name).map(|name| name.text);
        let body = self.expression()?;
        Ok(FunctionDefinition {
            parameters,
            result,
            body,
        })
    }

    fn argument(&mut self) -> Result<(Ref, usize)> {
        let start = self.tokens.position();
        let text = self.tokens.source.text;
        match builder::read(&mut self.tokens, self.tree)? {
            Reading::Stopped { root, at } if text[at..].starts_with([',', ')', '}', ':']) => {
                Ok((root, at))
            }
            Reading::Whole(root) if self.tokens.peek() == Some(Rule::argument_end) => {
                Ok((root, self.tokens.position()))
            }
            reading => Err(self.unfinished(reading, start)),
        }
    }

    fn expression(&mut self) -> Result<Ref> {
        let start = self.tokens.position();
        match builder::read(&mut self.tokens, self.tree)? {
            Reading::Whole(root) => Ok(root),
            reading => Err(self.unfinished(reading, start)),
        }
    }

    /// The error for the expression at `start`, which did not end where it had to.
    fn unfinished(&self, reading: Reading, start: usize) -> Diagnostic {
        let source = self.tokens.source;
        if let Reading::Stopped { at, .. } = reading {
            return mistakes::stuck_at(source, at, &[Rule::infix]);
        }
        // The grammar tells where it got stuck only when it fails, so have it try for all the rest.
        match Source::new(source.text, start).run(Rule::whole_expression) {
            Ok(_) => mistakes::stuck_at(source, source.text.len(), &[Rule::infix]),
            Err(failure) => mistakes::explain(source, failure),
        }
    }
}
