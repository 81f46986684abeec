//! Reads the statements of a function in C, by recursive descent, into the same outline as pleat's own.
//!
//! `for (int i = 0; i < n; i++) S` becomes a scope that holds the declaration and a loop.

use super::outline::{Kind, Line, Local, Loop, Outline, Parameter, Start};
use super::parser::{DEEPEST_NESTING, too_deep};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::ir::Declared;
use crate::syntax::Dialect;
use crate::syntax::c_tokens::{self as c, Shaped, Tokens, skip_expression, unexpected};

/// The one function that `text` is.
pub(super) fn function(text: &str) -> Result<Outline> {
    let mut parser = Parser {
        tokens: Tokens::new(Dialect::C, text, 0),
        depth: 0,
    };
    parser.function()
}

struct Parser<'a> {
    tokens: Tokens<'a>,
    /// How many statements the one in hand is inside.
    depth: usize,
}

impl Parser<'_> {
    fn function(&mut self) -> Result<Outline> {
        let (name, result) = match c::type_named(self.tokens.take())? {
            Some(element) => {
                let Shaped { name, declared, .. } = c::declarator(&mut self.tokens, element)?;
                (name.span(), Some(declared))
            }
            None => (self.name("the function's name")?, None),
        };
        let parameters = self.parameters()?;
        self.require("{")?;
        let body = self.until_brace()?;
        let span = self.tokens.span_from(0);
        if self.tokens.peek().kind != c::Kind::End {
            return Err(unexpected(&self.tokens, "a new line after the function"));
        }
        Ok(Outline {
            span,
            name,
            parameters,
            result,
            outputs: None,
            body: vec![Line {
                span,
                kind: Kind::Scope(body),
            }],
            end: Span::new(span.end - 1, span.end),
        })
    }

    fn parameters(&mut self) -> Result<Vec<Parameter>> {
        let mut parameters = Vec::new();
        // `(void)` looks just like a cast.
        let first = self.tokens.peek();
        if first.kind == c::Kind::Cast && c::type_named(first)?.is_none() {
            self.tokens.take();
            return Ok(parameters);
        }
        self.require("(")?;
        while !self.tokens.take_if(")") {
            if !parameters.is_empty() {
                self.require(",")?;
            }
            if self.tokens.peek().kind != c::Kind::TypeName {
                return Err(unexpected(&self.tokens, "a parameter's type"));
            }
            let element = c::type_of_value(self.tokens.take())?;
            let Shaped { name, declared, .. } = c::declarator(&mut self.tokens, element)?;
            parameters.push(Parameter {
                name: name.span(),
                declared,
            });
        }
        Ok(parameters)
    }

    /// The statements up to a `}`, which it reads too.
    fn until_brace(&mut self) -> Result<Vec<Line>> {
        let mut lines = Vec::new();
        while !self.tokens.take_if("}") {
            if self.tokens.peek().kind == c::Kind::End {
                return Err(unexpected(&self.tokens, "`}`"));
            }
            lines.extend(self.statement()?);
        }
        Ok(lines)
    }

    /// One statement, with its labels. `int a, b;` and `i++, j--;` give a line for each part.
    fn statement(&mut self) -> Result<Vec<Line>> {
        if self.depth == DEEPEST_NESTING {
            return Err(too_deep(self.tokens.position()));
        }
        let mut lines = Vec::new();
        while self.tokens.peek().kind == c::Kind::Name && self.tokens.ahead(1).text == ":" {
            let span = self.tokens.take().span();
            self.tokens.take();
            let kind = Kind::Label(span);
            lines.push(Line { span, kind });
        }

        let start = self.tokens.position();
        self.depth += 1;
        match self.keyword_statement()? {
            Some(kind) => {
                let span = self.tokens.span_from(start);
                lines.push(Line { span, kind });
            }
            None => lines.extend(self.simple_statement()?),
        }
        self.depth -= 1;
        Ok(lines)
    }

    /// A statement that starts with a keyword or a brace, if one comes next.
    fn keyword_statement(&mut self) -> Result<Option<Kind>> {
        let read: fn(&mut Self) -> Result<Kind> = match self.tokens.peek().text {
            "{" => |own| Ok(Kind::Scope(own.until_brace()?)),
            "if" => Self::if_else,
            "while" => Self::while_loop,
            "do" => Self::do_loop,
            "for" => Self::for_loop,
            "break" => |own| own.ended(Kind::Break),
            "continue" => |own| own.ended(Kind::Continue),
            "goto" => |own| {
                let label = own.name("a label")?;
                own.ended(Kind::Goto(label))
            },
            "return" => |own| {
                let value = own.expression_unless(";")?;
                own.ended(Kind::Return(value))
            },
            _ => return Ok(None),
        };
        self.tokens.take();
        read(self).map(Some)
    }

    /// A declaration, expressions or nothing, and the `;`.
    fn simple_statement(&mut self) -> Result<Vec<Line>> {
        let lines = if self.tokens.peek().kind == c::Kind::TypeName {
            self.declaration()?
        } else {
            self.effects_unless(";")?
        };
        self.require(";")?;
        Ok(lines)
    }

    fn if_else(&mut self) -> Result<Kind> {
        let condition = self.condition()?;
        let then = self.statement()?;
        let mut otherwise = None;
        if self.tokens.take_if("else") {
            otherwise = Some(self.statement()?);
        }
        Ok(Kind::If {
            condition,
            then,
            otherwise,
        })
    }

    fn while_loop(&mut self) -> Result<Kind> {
        Ok(Kind::Loop(Loop {
            condition: Some(self.condition()?),
            is_tested_first: true,
            body: self.statement()?,
            step: Vec::new(),
        }))
    }

    fn do_loop(&mut self) -> Result<Kind> {
        let body = self.statement()?;
        self.require("while")?;
        let condition = Some(self.condition()?);
        self.ended(Kind::Loop(Loop {
            condition,
            is_tested_first: false,
            body,
            step: Vec::new(),
        }))
    }

    fn for_loop(&mut self) -> Result<Kind> {
        let start = self.tokens.position();
        self.require("(")?;
        let mut lines = self.simple_statement()?;
        let condition = self.expression_unless(";")?;
        self.require(";")?;
        let step = self.effects_unless(")")?;
        self.require(")")?;

        let kind = Kind::Loop(Loop {
            condition,
            is_tested_first: true,
            body: self.statement()?,
            step,
        });
        let span = self.tokens.span_from(start);
        lines.push(Line { span, kind });
        Ok(Kind::Scope(lines))
    }

    fn declaration(&mut self) -> Result<Vec<Line>> {
        let words = self.tokens.take();
        let has_word = |wanted: &str| words.text.split_whitespace().any(|word| word == wanted);
        if has_word("extern") || (has_word("static") && !has_word("const")) {
            let message =
                "pleat does not read a `static` or `extern` variable, which outlives the call";
            return Err(Diagnostic::new(words.span(), message).help("make it a parameter"));
        }

        let element = c::type_of_value(words)?;
        let mut lines = Vec::new();
        loop {
            let Shaped {
                name,
                declared,
                lengths,
            } = c::declarator(&mut self.tokens, element)?;
            let start = self.start(name.span(), &declared, &lengths)?;
            let span = self.tokens.span_from(name.span().start);
            let kind = Kind::Declare(Local {
                name: name.span(),
                declared,
                start,
            });
            lines.push(Line { span, kind });
            if !self.tokens.take_if(",") {
                return Ok(lines);
            }
        }
    }

    /// Reads the initializer of the variable `name`, if it has one.
    fn start(&mut self, name: Span, declared: &Declared, lengths: &[Span]) -> Result<Start> {
        let has_initializer = self.tokens.take_if("=");
        let length = match (lengths, declared) {
            ([], _) if has_initializer => {
                return Ok(Start::Value(skip_expression(&mut self.tokens)?));
            }
            ([], _) => return Ok(Start::Unset),
            (&[length], Declared::Array(element)) if matches!(**element, Declared::Value(_)) => {
                length
            }
            _ => {
                let error = Diagnostic::new(name, "a local array has one dimension here");
                return Err(error.help("lay the rows end to end, and write `a[i * n + j]`"));
            }
        };

        let length = Some(length).filter(|length| !length.of(self.tokens.text).trim().is_empty());
        let elements = match length {
            _ if has_initializer => Some(self.elements()?),
            Some(_) => None,
            None => {
                return Err(Diagnostic::new(
                    name,
                    "this array needs a length, or elements",
                ));
            }
        };
        Ok(Start::Array { length, elements })
    }

    /// Reads `{1, 2, 3}`.
    fn elements(&mut self) -> Result<Vec<Span>> {
        self.require("{")?;
        let mut elements = Vec::new();
        while let Some(element) = self.expression_unless("}")? {
            elements.push(element);
            if !self.tokens.take_if(",") {
                break;
            }
        }
        self.require("}")?;
        Ok(elements)
    }

    /// Expressions with commas between, or none if `end` comes next.
    fn effects_unless(&mut self, end: &str) -> Result<Vec<Line>> {
        let mut lines = Vec::new();
        let mut has_more = self.tokens.peek().text != end;
        while has_more {
            let span = skip_expression(&mut self.tokens)?;
            let kind = Kind::Effect(span);
            lines.push(Line { span, kind });
            has_more = self.tokens.take_if(",");
        }
        Ok(lines)
    }

    fn expression_unless(&mut self, end: &str) -> Result<Option<Span>> {
        if self.tokens.peek().text == end {
            return Ok(None);
        }
        skip_expression(&mut self.tokens).map(Some)
    }

    /// An expression in brackets.
    fn condition(&mut self) -> Result<Span> {
        self.require("(")?;
        let condition = skip_expression(&mut self.tokens)?;
        self.require(")")?;
        Ok(condition)
    }

    fn name(&mut self, what: &str) -> Result<Span> {
        if self.tokens.peek().kind != c::Kind::Name {
            return Err(unexpected(&self.tokens, what));
        }
        let name = self.tokens.take();
        c::check_name(name)?;
        Ok(name.span())
    }

    /// Reads the `;` that ends a statement of this kind.
    fn ended(&mut self, kind: Kind) -> Result<Kind> {
        self.require(";")?;
        Ok(kind)
    }

    fn require(&mut self, text: &str) -> Result<()> {
        if self.tokens.take_if(text) {
            return Ok(());
        }
        Err(unexpected(&self.tokens, &format!("`{text}`")))
    }
}
