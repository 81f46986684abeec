//! Pairs what opens with what closes: `(` and `)`, `[` and `]`, `{` and `}`, `?` and `:`, `let` and `in`.
//!
//! The grammar is flat and does not pair them, so this is where `(a]` is found to be wrong.
//! A closing token with nothing open is no error here: it may belong to a command, as in `:loop L (i = 0)`.

use super::{Builder, Next, Waiting, is_number, operands};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::ir::{Declared, Kinds, Precedence, Type};
use crate::syntax::grammar::{Rule, Token};
use crate::syntax::{Annotation, Form, Symbol, types};

/// Something that has opened, and holds one expression or several.
#[derive(Clone, Copy)]
pub(super) struct Enclosure<'a> {
    pub opener: Opener<'a>,
    /// Where the text of the whole starts: for a call, at its name.
    start: usize,
    /// Where its own operands start on the stack of operands.
    first_operand: usize,
}

#[derive(Clone, Copy)]
pub(super) enum Opener<'a> {
    Group,
    Call(&'a str),
    Bitcast(Type),
    Subscript,
    Recurrence,
    /// `?`
    Choice,
    /// `let name =`
    Let(Token<'a>),
}

impl<'a> Builder<'a, '_, '_> {
    /// Opens a bracket that stands at `at`, before all of its operands.
    #[inline]
    pub(super) fn open(&mut self, opener: Opener<'a>, at: usize) -> Result<()> {
        self.deepen(Span::new(at, at + 1))?;
        self.enclose(opener, at, self.operands.len());
        Ok(())
    }

    #[inline]
    fn enclose(&mut self, opener: Opener<'a>, start: usize, first_operand: usize) {
        let enclosure = Enclosure {
            opener,
            start,
            first_operand,
        };
        self.waiting.push(Waiting::Enclosure(enclosure));
    }

    pub(super) fn open_let(&mut self) {
        let start = self.tokens.enter();
        self.tokens.take_if(Rule::let_keyword);
        let name = self.tokens.take();
        self.tokens.take_if(Rule::equals);
        self.tokens.leave();
        self.enclose(Opener::Let(name), start, self.operands.len());
    }

    pub(super) fn open_bitcast(&mut self) -> Result<()> {
        let start = self.tokens.enter();
        let target = types::value_type(self.tokens.take())?;
        self.tokens.leave();
        self.open(Opener::Bitcast(target), start)
    }

    /// Reads the `(` or the `()` after `name`.
    pub(super) fn open_call(&mut self, name: Token<'a>) -> Result<Next> {
        if let Some(brackets) = self.tokens.take_if(Rule::no_arguments) {
            let callee = self.tree.intern(name.text);
            self.push_leaf(Form::Call(callee), name.span.to(brackets.span));
            return Ok(Next::Operator);
        }
        let bracket = self.tokens.take();
        self.deepen(bracket.span)?;
        self.enclose(
            Opener::Call(name.text),
            name.span.start,
            self.operands.len(),
        );
        Ok(Next::Operand)
    }

    /// Handles an infix that is no operation.
    pub(super) fn punctuation(&mut self, token: Token) -> Result<Next> {
        let at = token.span.start;
        match token.text {
            "," => self.comma(token.span),
            "?" => {
                self.reduce_before(Precedence::Choice);
                self.enclose(Opener::Choice, at, self.operands.len());
                Ok(Next::Operand)
            }
            ":" => self.colon(at),
            "in" => self.close_let(at),
            "[" => {
                self.deepen(token.span)?;
                let array = self.operands.len() - 1;
                self.enclose(Opener::Subscript, self.operands[array].span.start, array);
                Ok(Next::Operand)
            }
            "(" => Err(self.not_a_function(at)),
            _ => unreachable!("the grammar has no other infix"),
        }
    }

    /// Completes the expression inside the innermost enclosure, and returns that enclosure.
    #[inline]
    fn innermost(&mut self) -> Option<Enclosure<'a>> {
        self.reduce_all();
        match self.waiting.last() {
            Some(&Waiting::Enclosure(enclosure)) => Some(enclosure),
            _ => None,
        }
    }

    fn innermost_opener(&mut self) -> Option<Opener<'a>> {
        Some(self.innermost()?.opener)
    }

    /// For a token at `at` that the innermost enclosure has no use for.
    fn misplaced(&self, at: usize) -> Result<Next> {
        if self.waiting.is_empty() {
            return Ok(Next::Stop(at));
        }
        Err(self.stuck(at, &[Rule::infix]))
    }

    /// Ends the innermost enclosure, whose text ends at `end`, with a node on its operands.
    fn close_with(&mut self, form: Form, enclosure: Enclosure, end: usize) -> Next {
        self.waiting.pop();
        self.depth -= 1;
        let own = &self.operands[enclosure.first_operand..];
        let whole = operands::node(self.tree, form, own, Span::new(enclosure.start, end));
        self.operands.truncate(enclosure.first_operand);
        self.operands.push(whole);
        Next::Operator
    }

    /// Handles the `)` at `at`.
    pub(super) fn close_round(&mut self, at: usize) -> Result<Next> {
        let Some(enclosure) = self.innermost() else {
            return self.misplaced(at);
        };
        let end = at + 1;
        match enclosure.opener {
            Opener::Group => {
                self.waiting.pop();
                self.depth -= 1;
                let inner = &mut self.operands[enclosure.first_operand];
                *inner = inner.enclosed_by(Span::new(enclosure.start, end));
                Ok(Next::Operator)
            }
            Opener::Call(name) => {
                let callee = self.tree.intern(name);
                Ok(self.close_with(Form::Call(callee), enclosure, end))
            }
            Opener::Bitcast(target) => Ok(self.close_with(Form::Bitcast(target), enclosure, end)),
            _ => self.misplaced(at),
        }
    }

    fn comma(&mut self, comma: Span) -> Result<Next> {
        match self.innermost_opener() {
            Some(Opener::Call(_) | Opener::Subscript) => Ok(Next::Operand),
            _ => self.misplaced(comma.start),
        }
    }

    /// The `,)` of `f(a, b,)`.
    pub(super) fn last_comma(&mut self) -> Result<Next> {
        let span = self.tokens.take().span;
        match self.innermost_opener() {
            Some(Opener::Call(_)) => self.close_round(span.end - 1),
            _ => self.misplaced(span.start),
        }
    }

    pub(super) fn close_subscript(&mut self) -> Result<Next> {
        let span = self.tokens.take().span;
        match self.innermost() {
            Some(enclosure) if matches!(enclosure.opener, Opener::Subscript) => {
                Ok(self.close_with(Form::Subscript, enclosure, span.end))
            }
            _ => self.misplaced(span.start),
        }
    }

    /// The `, +,` of a recurrence.
    pub(super) fn step(&mut self) -> Result<Next> {
        let span = self.tokens.take().span;
        match self.innermost_opener() {
            Some(Opener::Recurrence) => Ok(Next::Operand),
            // There the `+` is a prefix, and its operand is what is missing.
            Some(Opener::Call(_) | Opener::Subscript) => {
                Err(self.stuck(span.end - 1, &[Rule::prefix]))
            }
            _ => self.misplaced(span.start),
        }
    }

    /// `}<L>`
    pub(super) fn close_recurrence(&mut self) -> Result<Next> {
        let at = self.tokens.enter();
        let name = self.tokens.take();
        let end = self.tokens.leave();
        if let Some(enclosure) = self.innermost()
            && matches!(enclosure.opener, Opener::Recurrence)
            && self.operands.len() - enclosure.first_operand > 1
        {
            let form = Form::Recurrence(self.tree.intern(name.text));
            return Ok(self.close_with(form, enclosure, end));
        }
        self.misplaced(at)
    }

    /// At its `in`, a `let` binds its name, and then waits for its body as a prefix would.
    fn close_let(&mut self, at: usize) -> Result<Next> {
        let Some(Enclosure {
            opener: Opener::Let(name),
            start,
            ..
        }) = self.innermost()
        else {
            return self.misplaced(at);
        };
        self.waiting.pop();
        let name = name.text;
        let value = self.pop().at;
        let shadowed = self.bound.insert(name, value);
        self.waiting.push(Waiting::Let {
            name,
            shadowed,
            start,
        });
        Ok(Next::Operand)
    }

    /// The `:` of `c ? a : b`, or of `(x: u8)`.
    fn colon(&mut self, at: usize) -> Result<Next> {
        match self.innermost_opener() {
            Some(Opener::Choice) => {
                self.waiting.pop();
                self.waiting.push(Waiting::Choice);
                Ok(Next::Operand)
            }
            Some(Opener::Group) => self.simple_annotation(at),
            _ => self.misplaced(at),
        }
    }

    /// The word after the colon of `(x: u8)`, which the grammar took for an operand.
    fn simple_annotation(&mut self, colon: usize) -> Result<Next> {
        if self.tokens.next_byte() == Some(b'(') || self.tokens.peek() != Some(Rule::atom) {
            return Err(self.stuck(colon + 1, &[Rule::type_]));
        }
        let word = self.tokens.take();
        if is_number(word) {
            return Err(self.stuck(colon + 1, &[Rule::type_]));
        }
        self.expect_end_of_group(word.span.end)?;

        let variable = self.annotated_variable()?;
        let annotation = match Kinds::from_name(word.text) {
            Some(kinds) => Annotation::Kind(kinds),
            None => Annotation::Type(Declared::Value(types::value_type(word)?)),
        };
        Ok(self.annotate(variable, annotation))
    }

    /// The `: f32[]` of `(a: f32[])`, and likewise for a record or a function.
    pub(super) fn compound_annotation(&mut self) -> Result<Next> {
        let at = self.tokens.enter();
        if !matches!(self.innermost_opener(), Some(Opener::Group)) {
            return self.misplaced(at);
        }
        let variable = self.annotated_variable()?;
        let declared = types::declared(self.tokens)?;
        let end = self.tokens.leave();
        self.expect_end_of_group(end)?;
        Ok(self.annotate(variable, Annotation::Type(declared)))
    }

    fn expect_end_of_group(&self, at: usize) -> Result<()> {
        if self.tokens.next_byte() == Some(b')') {
            Ok(())
        } else {
            Err(self.stuck(at, &[]))
        }
    }

    /// The variable before the colon of an annotation.
    fn annotated_variable(&self) -> Result<Symbol> {
        let operand = self.operands[self.operands.len() - 1];
        match self.tree[operand.at].form {
            Form::Name(symbol) if operand.is_verbatim => Ok(symbol),
            _ => {
                let error =
                    Diagnostic::new(operand.span, "only a variable can be declared in place");
                Err(error.help("to convert, write `u8(…)` or `… as u8`"))
            }
        }
    }

    fn annotate(&mut self, variable: Symbol, annotation: Annotation) -> Next {
        let span = self.operands[self.operands.len() - 1].span;
        self.tree.annotations.push((variable, annotation, span));
        Next::Operator
    }
}
