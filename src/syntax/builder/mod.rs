//! Builds a tree from the grammar's tokens, by Dijkstra's shunting-yard algorithm.
//!
//! An operator waits on a stack until its right operand is complete, which it is when an operator
//! that binds less tightly comes, or a closing bracket. In `a + b * c - d`, `+` and `*` both wait;
//! the `-` applies `*` and then `+`, and waits in their place. An opening bracket waits on the same
//! stack, and shields what is below it. So nothing recurses, however deep the expression.
//!
//! Invariant: above the topmost bracket, each waiting infix operator binds at least as tightly as
//! the one below it, and has its left operand on the stack of operands.
//!
//! This file has the loop and the operators. `enclosures` pairs the brackets, and `operands` makes
//! the nodes.

mod enclosures;
mod operands;

use super::brackets::precedence;
use super::grammar::{Rule, Token, Tokens};
use super::{Form, Literal, Ref, Tree, mistakes, types};
use crate::diagnostic::{Diagnostic, Result, Span, excerpt};
use crate::ir::{Op, Precedence};
use enclosures::{Enclosure, Opener};
use operands::{Operand, Prefix, infix_operation};
use rustc_hash::FxHashMap;

/// The deepest that brackets, calls, prefix operators and `**` may nest.
/// A browser gives WebAssembly a small stack.
pub(super) const NESTING_LIMIT: usize = if cfg!(target_family = "wasm") {
    1_000
} else {
    10_000
};

/// How the reading of an expression ended.
pub(super) enum Reading<'a> {
    /// It was read to its end.
    Whole(Ref),
    /// It stopped at a `,`, a `:` or a closing bracket that belongs to nothing inside it.
    Stopped { root: Ref, at: usize },
    /// It is `let name = value`, with no `in`.
    Naming { name: Token<'a>, value: Ref },
    /// Its tokens ran out with a bracket open.
    Unclosed,
}

/// Reads the grammar's `expression` into `tree`.
pub(super) fn read<'a>(tokens: &mut Tokens<'a, '_>, tree: &mut Tree) -> Result<Reading<'a>> {
    const USUAL_DEPTH: usize = 16;
    const MOST_RESERVED: usize = 256;
    let start = tokens.enter();
    // Few expressions have more than a node for every two bytes.
    tree.reserve(MOST_RESERVED.min((tokens.source.text.len() - start) / 2));
    let mut builder = Builder {
        tokens,
        tree,
        waiting: Vec::with_capacity(USUAL_DEPTH),
        operands: Vec::with_capacity(USUAL_DEPTH),
        bound: FxHashMap::default(),
        depth: 0,
    };
    builder.expression()
}

struct Builder<'a, 's, 'b> {
    tokens: &'b mut Tokens<'a, 's>,
    tree: &'b mut Tree,
    waiting: Vec<Waiting<'a>>,
    /// The operands of what is waiting, and on top the one that was read last.
    operands: Vec<Operand>,
    /// What each name that a `let` has bound stands for now.
    bound: FxHashMap<&'a str, Ref>,
    /// How many of those that are waiting count towards [`NESTING_LIMIT`].
    depth: usize,
}

/// What has begun, and lacks its last operand.
#[derive(Clone, Copy)]
enum Waiting<'a> {
    Infix(Op, Precedence),
    Prefix {
        prefix: Prefix,
        start: usize,
    },
    /// `c ? a :`
    Choice,
    /// `let name = value in`
    Let {
        name: &'a str,
        shadowed: Option<Ref>,
        start: usize,
    },
    Enclosure(Enclosure<'a>),
}

/// What the builder looks for after a token that follows an operand.
enum Next {
    Operand,
    Operator,
    /// Nothing: the token at this position belongs to what is around the expression.
    Stop(usize),
}

impl Waiting<'_> {
    /// Whether the operand just read belongs to this, and not to an operator of `next` precedence.
    #[inline]
    fn binds_before(&self, next: Precedence) -> bool {
        match *self {
            // Only `**` groups from the right.
            Waiting::Infix(_, own) => own > next || (own == next && own != Precedence::Power),
            Waiting::Prefix {
                prefix: Prefix::Not,
                ..
            } => next < Precedence::Comparison,
            Waiting::Prefix { .. } => next < Precedence::Prefix,
            Waiting::Choice | Waiting::Let { .. } => next == Precedence::Let,
            Waiting::Enclosure(_) => false,
        }
    }
}

impl<'a> Builder<'a, '_, '_> {
    fn expression(&mut self) -> Result<Reading<'a>> {
        self.operand()?;
        loop {
            let next = if let Some(at) = self.tokens.take_round_bracket() {
                self.close_round(at)?
            } else if let Some(rule) = self.tokens.peek() {
                self.after_operand(rule)?
            } else {
                return Ok(self.finish());
            };
            match next {
                Next::Operand => self.operand()?,
                Next::Operator => {}
                Next::Stop(at) => {
                    let root = self.pop().at;
                    return Ok(Reading::Stopped { root, at });
                }
            }
        }
    }

    fn finish(&mut self) -> Reading<'a> {
        self.tokens.leave();
        self.reduce_all();
        let value = self.pop().at;
        match self.waiting[..] {
            [] => Reading::Whole(value),
            [
                Waiting::Enclosure(Enclosure {
                    opener: Opener::Let(name),
                    ..
                }),
            ] => Reading::Naming { name, value },
            _ => Reading::Unclosed,
        }
    }

    /// Reads brackets that open and prefixes, up to and with a name or a literal.
    fn operand(&mut self) -> Result<()> {
        loop {
            if let Some(at) = self.tokens.take_round_bracket() {
                self.open(Opener::Group, at)?;
                continue;
            }
            match self.tokens.peek() {
                Some(Rule::atom) => {
                    let atom = self.tokens.take();
                    if is_number(atom) {
                        return self.literal(atom);
                    }
                    if let Next::Operator = self.name(atom)? {
                        return Ok(());
                    }
                }
                Some(Rule::constant) => {
                    let constant = self.tokens.take();
                    return self.literal(constant);
                }
                Some(Rule::prefix) => {
                    let token = self.tokens.take();
                    self.deepen(token.span)?;
                    let prefix = Prefix::read(token.text);
                    let start = token.span.start;
                    self.waiting.push(Waiting::Prefix { prefix, start });
                }
                Some(Rule::binding) => self.open_let(),
                Some(Rule::bitcast) => self.open_bitcast()?,
                Some(Rule::recurrence) => {
                    let brace = self.tokens.take();
                    self.open(Opener::Recurrence, brace.span.start)?;
                }
                _ => unreachable!("the grammar has nothing else where an operand starts"),
            }
        }
    }

    fn literal(&mut self, token: Token) -> Result<()> {
        let literal = Literal::read(token.text, token.span)?;
        self.push_leaf(Form::Literal(literal), token.span);
        Ok(())
    }

    /// A variable, a use of a `let`, or the start of a call.
    fn name(&mut self, mut name: Token<'a>) -> Result<Next> {
        if self.tokens.peek() == Some(Rule::lookup)
            && is_library_prefix(name, self.tokens.source.text)
        {
            self.tree.drops_module = true;
            self.tokens.enter();
            name.text = self.tokens.take().text;
            name.span.end = self.tokens.leave();
        }
        if self.tokens.next_byte() == Some(b'(') && self.tokens.peek().is_some() {
            return self.open_call(name);
        }

        if let Some(&value) = self.bound.get(name.text) {
            self.operands.push(Operand::bound_to(value, name.span));
        } else {
            let symbol = self.tree.intern(name.text);
            self.push_leaf(Form::Name(symbol), name.span);
        }
        Ok(Next::Operator)
    }

    fn after_operand(&mut self, rule: Rule) -> Result<Next> {
        match rule {
            Rule::infix => {
                let token = self.tokens.take();
                match infix_operation(token.text) {
                    Some(op) => self.infix(op, token.span),
                    None => self.punctuation(token),
                }
            }
            Rule::lookup => self.lookup(),
            Rule::conversion => self.conversion(),
            Rule::no_arguments => Err(self.not_a_function(self.tokens.position())),
            Rule::last_comma => self.last_comma(),
            Rule::subscript_end => self.close_subscript(),
            Rule::step => self.step(),
            Rule::recurrence_end => self.close_recurrence(),
            Rule::annotation => self.compound_annotation(),
            _ => unreachable!("the grammar has nothing else after an operand"),
        }
    }

    fn infix(&mut self, op: Op, span: Span) -> Result<Next> {
        let own = precedence(op);
        if own == Precedence::Comparison {
            self.reduce_before(Precedence::Or);
            if let Some(Waiting::Infix(_, Precedence::Comparison)) = self.waiting.last() {
                let error = Diagnostic::new(span, "comparisons do not chain");
                return Err(error.help("write `a < b && b < c`, or add brackets"));
            }
        } else {
            self.reduce_before(own);
        }
        if op == Op::Pow {
            self.deepen(span)?;
        }
        self.waiting.push(Waiting::Infix(op, own));
        Ok(Next::Operand)
    }

    /// `.field`
    fn lookup(&mut self) -> Result<Next> {
        self.tokens.enter();
        let field = self.tree.intern(self.tokens.take().text);
        let end = self.tokens.leave();
        self.apply_postfix(Form::Lookup(field), end);
        Ok(Next::Operator)
    }

    /// `as T`
    fn conversion(&mut self) -> Result<Next> {
        self.tokens.enter();
        self.tokens.take_if(Rule::as_keyword);
        let ty = types::value_type(self.tokens.take())?;
        let end = self.tokens.leave();
        self.reduce_before(Precedence::Conversion);
        self.apply_postfix(Form::Conversion(ty), end);
        Ok(Next::Operator)
    }

    /// Applies the waiting operators that bind before one of `next` precedence.
    #[inline]
    fn reduce_before(&mut self, next: Precedence) {
        while let Some(operator) = self.waiting.pop_if(|top| top.binds_before(next)) {
            self.apply(operator);
        }
    }

    /// Applies all waiting operators, down to the innermost open bracket.
    fn reduce_all(&mut self) {
        self.reduce_before(Precedence::Let);
    }

    fn apply(&mut self, operator: Waiting<'a>) {
        let last = self.pop();
        let applied = match operator {
            Waiting::Infix(op, _) => {
                if op == Op::Pow {
                    self.depth -= 1;
                }
                let left = self.pop();
                operands::binary(self.tree, left, op, last)
            }
            Waiting::Prefix { prefix, start } => {
                self.depth -= 1;
                operands::unary(self.tree, self.tokens.source.text, prefix, start, last)
            }
            Waiting::Choice => {
                let chosen = self.pop();
                let condition = self.pop();
                let form = Form::Operator(Op::Select);
                let span = condition.span.to(last.span);
                operands::node(self.tree, form, &[condition, chosen, last], span)
            }
            Waiting::Let {
                name,
                shadowed,
                start,
            } => {
                match shadowed {
                    Some(outer) => self.bound.insert(name, outer),
                    None => self.bound.remove(name),
                };
                last.enclosed_by(Span::new(start, last.span.end))
            }
            Waiting::Enclosure(_) => unreachable!("only its closing bracket ends an enclosure"),
        };
        self.operands.push(applied);
    }

    fn apply_postfix(&mut self, form: Form, end: usize) {
        let operand = self.pop();
        let span = Span::new(operand.span.start, end);
        let applied = operands::node(self.tree, form, &[operand], span);
        self.operands.push(applied);
    }

    #[inline]
    fn push_leaf(&mut self, form: Form, span: Span) {
        let leaf = operands::node(self.tree, form, &[], span);
        self.operands.push(leaf);
    }

    #[inline]
    fn pop(&mut self) -> Operand {
        self.operands
            .pop()
            .expect("operands and operators take turns")
    }

    /// Counts one more level of nesting, which opens at `span`.
    #[inline]
    fn deepen(&mut self, span: Span) -> Result<()> {
        self.depth += 1;
        if self.depth > NESTING_LIMIT {
            return Err(too_deep(span));
        }
        Ok(())
    }

    /// The error for a `(` at `bracket`, after an operand that is no name.
    fn not_a_function(&mut self, bracket: usize) -> Diagnostic {
        let callee = self.pop();
        let text = excerpt(callee.span.of(self.tokens.source.text));
        let help = match self.tree[callee.at].form {
            Form::Lookup(_) => {
                "there are no methods or modules; `:help functions` lists the functions"
            }
            _ => "write `*` to multiply",
        };
        let span = Span::new(bracket, bracket + 1);
        Diagnostic::new(span, format!("`{text}` is not a function")).help(help)
    }

    /// The error for what stands at `at`, in place of one of the rules `expected`.
    fn stuck(&self, at: usize, expected: &[Rule]) -> Diagnostic {
        mistakes::stuck_at(self.tokens.source, at, expected)
    }
}

#[cold]
fn too_deep(span: Span) -> Diagnostic {
    let message = format!("nesting passes the limit of {NESTING_LIMIT} levels");
    Diagnostic::new(span, message).help("name the inner parts with `let t = … in …`")
}

fn is_number(atom: Token) -> bool {
    matches!(atom.text.as_bytes(), [b'0'..=b'9' | b'.', ..])
}

/// Whether `name` is the `np` of `np.abs(x)` or `np.pi`, and not a record whose field is read.
fn is_library_prefix(name: Token, text: &str) -> bool {
    if !matches!(name.text, "np" | "numpy" | "math") {
        return false;
    }
    let member = text[name.span.end..].trim_start_matches('.');
    let after = member.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
    after.starts_with('(') || &member[..member.len() - after.len()] == "pi"
}
