//! The statements and the arguments of commands, in any dialect.

use super::Dialect;
use super::builder::{self, check_name, language, unexpected};
use super::c::{self, Declarator};
use super::tokens::{Kind, Tokens};
use crate::diagnostic::{Result, Span};
use crate::ir::Assumptions;
use crate::syntax::grammar::{Rule, Source};
use crate::syntax::{self, Claim, Form, Ref, Statement, Tree};

/// What may follow an expression in a command.
const AFTER_ARGUMENT: [&str; 13] = [
    "", ",", ")", "}", ":", "=>", "⇒", "→", "at", "wrt", "with", "from", "vs",
];

/// A statement of C or Python.
#[derive(Debug)]
pub enum ForeignStatement<'a> {
    /// One that pleat's language has too.
    Shared(Statement<'a>),
    /// `x = E`, `x += E` or `x++`.
    Assignment {
        name: &'a str,
        value: Ref,
        /// The value, in the dialect: `x + (E)`.
        text: String,
    },
    Declaration(Vec<Declarator<'a>>),
}

impl Dialect {
    /// Parses all of `text`, and adds its expressions to `tree`.
    pub fn parse_statement<'a>(
        self,
        text: &'a str,
        tree: &mut Tree,
    ) -> Result<ForeignStatement<'a>> {
        if self == Dialect::Pleat || Source::new(text, 0).run(Rule::shared_statement).is_ok() {
            return syntax::parse_statement(text, tree).map(ForeignStatement::Shared);
        }
        let mut tokens = Tokens::new(self, text, 0);
        let statement = if tokens.peek().kind == Kind::TypeName {
            ForeignStatement::Declaration(c::declaration(&mut tokens)?)
        } else if starts_fact(&tokens) {
            tokens.take();
            ForeignStatement::Shared(Statement::Given(condition(&mut tokens, tree)?))
        } else if let Some(assignment) = assignment(&mut tokens, tree)? {
            assignment
        } else {
            ForeignStatement::Shared(Statement::Expression(value(&mut tokens, tree)?))
        };
        end(&tokens)?;
        Ok(statement)
    }

    /// Parses the expression that starts at `start`, and returns it with the position of what follows.
    pub fn parse_argument(self, text: &str, start: usize, tree: &mut Tree) -> Result<(Ref, usize)> {
        if self == Dialect::Pleat {
            return syntax::parse_argument(text, start, tree);
        }
        let mut tokens = Tokens::new(self, text, start);
        let root = value(&mut tokens, tree)?;
        if !AFTER_ARGUMENT.contains(&tokens.peek().text) {
            return Err(unexpected(&tokens, "an operator"));
        }
        Ok((root, tokens.position()))
    }

    /// The same for the value of a variable. In C too, a bare number there has no type of its own,
    /// so that it is read at the variable's.
    pub fn parse_value(self, text: &str, start: usize, tree: &mut Tree) -> Result<(Ref, usize)> {
        let mut trial = Tree::default();
        let is_bare_number = self == Dialect::C
            && syntax::parse_argument(text, start, &mut trial)
                .is_ok_and(|(root, _)| matches!(&trial[root].form, Form::Literal(literal) if literal.suffix.is_none()));
        if is_bare_number {
            return syntax::parse_argument(text, start, tree);
        }
        self.parse_argument(text, start, tree)
    }

    /// Parses a claim from `start` to the end.
    pub fn parse_claim(self, text: &str, start: usize, tree: &mut Tree) -> Result<Claim> {
        if self == Dialect::Pleat {
            return syntax::parse_claim(text, start, tree);
        }
        let mut tokens = Tokens::new(self, text, start);
        let left = value(&mut tokens, tree)?;
        if !matches!(tokens.peek().text, "=>" | "⇒" | "→") {
            return Err(unexpected(&tokens, "`=>` and the right side"));
        }
        tokens.take();

        let (right, guard) = builder::guarded_expression(&mut tokens, tree)?;
        let right = language(self).value(tree, right)?;
        let condition = match guard {
            Some(guard) => Some(language(self).condition(tree, guard)?),
            None if tokens.take_if("if") => Some(condition(&mut tokens, tree)?),
            None => None,
        };
        let assuming = if tokens.take_if("assuming") {
            assumptions(text, tokens.position())?
        } else {
            end(&tokens)?;
            Assumptions::NONE
        };
        Ok(Claim {
            left,
            right,
            condition,
            assuming,
        })
    }
}

/// Reads an expression that is used as a number.
pub(super) fn value(tokens: &mut Tokens, tree: &mut Tree) -> Result<Ref> {
    let operand = builder::expression(tokens, tree)?;
    language(tokens.dialect).value(tree, operand)
}

/// Reads an expression that is used as a condition.
pub(super) fn condition(tokens: &mut Tokens, tree: &mut Tree) -> Result<Ref> {
    let operand = builder::expression(tokens, tree)?;
    language(tokens.dialect).condition(tree, operand)
}

fn end(tokens: &Tokens) -> Result<()> {
    if tokens.peek().kind == Kind::End {
        return Ok(());
    }
    Err(unexpected(
        tokens,
        "an operator or the end of the statement",
    ))
}

/// As in pleat's language, `given - 1` subtracts from a variable, and `given -1 < i` states a fact.
fn starts_fact(tokens: &Tokens) -> bool {
    let first = tokens.peek();
    let second = tokens.ahead(1);
    if first.text != "given" {
        return false;
    }
    match second.text {
        "-" | "+" => {
            let touches_operand = second.span().end == tokens.ahead(2).span().start;
            touches_operand && first.span().end < second.span().start
        }
        "(" | "!" | "~" | "not" | "sizeof" => true,
        _ => !matches!(second.kind, Kind::Symbol | Kind::End),
    }
}

/// Reads an assignment to a name, if one comes next.
fn assignment<'a>(
    tokens: &mut Tokens<'a>,
    tree: &mut Tree,
) -> Result<Option<ForeignStatement<'a>>> {
    let language = language(tokens.dialect);
    let is_prefix = matches!(tokens.peek().text, "++" | "--");
    let name = tokens.ahead(usize::from(is_prefix));
    let operator = tokens.ahead(usize::from(!is_prefix)).text;
    let is_step = matches!(operator, "++" | "--");
    let combining = match operator.strip_suffix('=') {
        _ if is_step => &operator[..1],
        Some(rest) if !matches!(rest, "=" | "!" | "<" | ">") => rest,
        _ => return Ok(None),
    };
    if name.kind != Kind::Name {
        return Ok(None);
    }
    check_name(name)?;
    tokens.take();
    tokens.take();

    tree.dialect = tokens.dialect;
    let first_node = tree.size();
    let start = tokens.position();
    let (mut assigned, mut text) = if is_step {
        (c::one(tree, name.span()), "1".to_owned())
    } else {
        let right = builder::expression(tokens, tree)?;
        (right, tokens.text_from(start).to_owned())
    };
    if let Some((op, _)) = language.infix_of(combining) {
        let earlier = builder::Operand::name(tree, name)?;
        assigned.has_brackets = true;
        assigned = language.infix(tree, earlier, op, assigned)?;
        language.finish(tree, first_node);
        text = format!("{} {combining} ({text})", name.text);
    }
    Ok(Some(ForeignStatement::Assignment {
        name: name.text,
        value: language.value(tree, assigned)?,
        text,
    }))
}

/// Reads `A, B` from `start` to the end.
fn assumptions(text: &str, mut start: usize) -> Result<Assumptions> {
    let mut assumptions = Assumptions::NONE;
    for name in text[start..].split(',') {
        assumptions |= syntax::assumption(name.trim(), Span::new(start, start + name.len()))?;
        start += name.len() + ",".len();
    }
    Ok(assumptions)
}
