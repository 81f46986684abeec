//! Builds the tree of a C or Python expression, by the shunting-yard algorithm of `syntax/builder/`.
//!
//! The two languages differ in their tables of precedence, and in the nodes that they make. Both are
//! behind the trait [`Language`]. `c ? a : b` and `a if c else b` have the same shape: the first word
//! opens a bracket, which the second closes.
//!
//! Invariant: nothing recurses, and the operands of all that is waiting are on the stack of operands.

use super::tokens::{Kind, Token, Tokens};
use super::{Dialect, Foreign, c, python};
use crate::diagnostic::{Diagnostic, Result, Span, excerpt};
use crate::ir::Op;
use crate::syntax::builder::NESTING_LIMIT;
use crate::syntax::{Form, Literal, Ref, Tree};

/// How tightly an operator binds. A language's own operators start at 1.
pub(super) type Level = i8;
const ASSIGNMENT: Level = -1;
const CHOICE: Level = 0;

/// What is particular to C or to Python.
pub(super) trait Language {
    /// The two words of a choice.
    fn choice_words(&self) -> [&'static str; 2];
    fn infix_of(&self, text: &str) -> Option<(Op, Level)>;
    fn prefix_level(&self, token: Token) -> Option<Level>;
    /// Why `token` cannot stand where it does, if it starts something that pleat does not read.
    fn refusal(&self, token: Token) -> Option<Diagnostic>;

    /// The node of `operand`, for a user that takes it as a number.
    fn value(&self, tree: &mut Tree, operand: Operand) -> Result<Ref>;
    fn values(&self, tree: &mut Tree, operands: &[Operand]) -> Result<Vec<Ref>> {
        let value = |&operand: &Operand| self.value(tree, operand);
        operands.iter().map(value).collect()
    }
    /// The node of `operand`, for a user that takes it as a condition.
    fn condition(&self, tree: &mut Tree, operand: Operand) -> Result<Ref>;

    fn atom(&self, tree: &mut Tree, token: Token) -> Result<Option<Operand>>;
    fn prefix(&self, tree: &mut Tree, token: Token, operand: Operand) -> Result<Operand>;
    fn infix(&self, tree: &mut Tree, left: Operand, op: Op, right: Operand) -> Result<Operand>;
    /// `parts` are in the order of the text.
    fn choice(&self, tree: &mut Tree, parts: [Operand; 3]) -> Result<Operand>;
    fn call(&self, tree: &mut Tree, callee: Token, args: &[Operand], span: Span)
    -> Result<Operand>;
    /// Two or more expressions in round brackets.
    fn tuple(&self, tree: &mut Tree, parts: &[Operand], span: Span) -> Result<Operand>;
    /// Is called once the expression is whole. Its nodes are those from number `first` on.
    fn finish(&self, tree: &mut Tree, first: usize);
}

pub(super) fn language(dialect: Dialect) -> &'static dyn Language {
    match dialect {
        Dialect::C => &c::C,
        _ => &python::Python,
    }
}

/// A part of an expression that has been read.
#[derive(Clone, Copy)]
pub(super) struct Operand {
    pub at: Ref,
    /// With its brackets.
    pub span: Span,
    pub shape: Shape,
    pub has_brackets: bool,
}

/// What a user of an operand has to know of it, besides its node.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Shape {
    Plain,
    /// A number as it was written, which a minus may join.
    Number,
    /// A comparison, with its right side, from which a chain goes on.
    Comparison {
        right: Ref,
    },
    /// `&&`, `||` or `!`.
    Logic,
    /// Python's `(value, condition)`. The node is the value's.
    Pair {
        condition: Ref,
    },
    /// Python's `None`.
    Absent,
}

impl Operand {
    pub fn new(tree: &mut Tree, form: Form, args: &[Ref], span: Span) -> Operand {
        Operand {
            at: tree.push(form, args, span),
            span,
            shape: Shape::Plain,
            has_brackets: false,
        }
    }

    pub fn foreign(tree: &mut Tree, foreign: Foreign, args: &[Ref], span: Span) -> Operand {
        Operand::new(tree, Form::Foreign(tree.dialect, foreign), args, span)
    }

    pub fn literal(tree: &mut Tree, literal: Literal, span: Span) -> Operand {
        Operand::new(tree, Form::Literal(literal), &[], span).with(Shape::Number)
    }

    /// A variable, or one of the constants that pleat has a word for.
    pub fn name(tree: &mut Tree, token: Token) -> Result<Operand> {
        if let Some(constant) = Literal::constant(token.text) {
            return Ok(Operand::literal(tree, constant, token.span()));
        }
        check_name(token)?;
        let symbol = tree.intern(token.text);
        Ok(Operand::new(tree, Form::Name(symbol), &[], token.span()))
    }

    pub fn with(self, shape: Shape) -> Operand {
        Operand { shape, ..self }
    }

    /// Whether it is a comparison with no brackets around it.
    pub fn is_bare_comparison(self) -> bool {
        matches!(self.shape, Shape::Comparison { .. }) && !self.has_brackets
    }

    /// The literal that a minus before it makes of this number, if it does make one.
    pub fn negated(self, tree: &mut Tree, span: Span) -> Option<Operand> {
        let Form::Literal(literal) = &tree[self.at].form else {
            return None;
        };
        let wraps = literal.suffix.is_some_and(|scalar| scalar.is_unsigned());
        if self.shape != Shape::Number || self.has_brackets || wraps {
            return None;
        }
        let negated = literal.negated()?;
        let node = tree.node_mut(self.at);
        node.form = Form::Literal(negated);
        node.span = span;
        Some(Operand { span, ..self }.with(Shape::Plain))
    }
}

/// An error for a name that results, which are in pleat's language, could not have.
pub fn check_name(token: Token) -> Result<()> {
    let is_keyword = matches!(
        token.text,
        "let" | "in" | "as" | "assuming" | "and" | "or" | "not"
    );
    if is_keyword || Literal::constant(token.text).is_some() {
        let message = format!("`{}` is a reserved word in pleat's results", token.text);
        return Err(Diagnostic::new(token.span(), message).help("choose another name"));
    }
    Ok(())
}

/// The error for the next token, where `wanted` should have come.
pub fn unexpected(tokens: &Tokens, wanted: &str) -> Diagnostic {
    let token = tokens.peek();
    if let Some(refusal) = language(tokens.dialect).refusal(token) {
        return refusal;
    }
    let found = excerpt(&token.text.escape_debug().to_string());
    let message = match token.kind {
        Kind::End => format!("expected {wanted}, and the statement ends"),
        _ => format!("expected {wanted}, found `{found}`"),
    };
    let title = tokens.dialect.title();
    let help = format!("this is read as {title}; `:dialect pleat` goes back to pleat's language");
    Diagnostic::new(token.span(), message).help(help)
}

/// Reads one expression, up to the first token that cannot belong to it.
pub(super) fn expression(tokens: &mut Tokens, tree: &mut Tree) -> Result<Operand> {
    let mut builder = Builder::read(tokens, tree)?;
    builder.finish()
}

/// The same for the right side of a claim, with the claim's condition if an `if` has no `else`.
pub(super) fn guarded_expression(
    tokens: &mut Tokens,
    tree: &mut Tree,
) -> Result<(Operand, Option<Operand>)> {
    let mut builder = Builder::read(tokens, tree)?;
    let mut condition = None;
    if builder
        .innermost()
        .is_some_and(|open| open.opener.text == "if")
    {
        builder.pop();
        condition = builder.operands.pop();
    }
    Ok((builder.finish()?, condition))
}

struct Builder<'a, 'b> {
    language: &'static dyn Language,
    tokens: &'b mut Tokens<'a>,
    tree: &'b mut Tree,
    /// The size of the tree before this expression.
    first_node: usize,
    waiting: Vec<Waiting<'a>>,
    operands: Vec<Operand>,
    /// How many of those that are waiting count towards [`NESTING_LIMIT`].
    depth: usize,
}

/// What has begun, and lacks its last operand.
#[derive(Clone, Copy)]
enum Waiting<'a> {
    Infix(Op, Level),
    Prefix(Token<'a>, Level),
    /// C's `=`, or with an operator its `+=`.
    Assignment(Option<Op>),
    /// A choice that has both its words.
    Choice,
    Open(Enclosure<'a>),
}

#[derive(Clone, Copy)]
struct Enclosure<'a> {
    /// A bracket, or the first word of a choice.
    opener: Token<'a>,
    callee: Option<Token<'a>>,
    /// How many operands there were when it opened.
    height: usize,
}

impl Waiting<'_> {
    fn nests(self) -> bool {
        !matches!(self, Waiting::Choice) && !matches!(self, Waiting::Infix(op, _) if op != Op::Pow)
    }
}

/// What the builder looks for after a token that follows an operand.
enum Next {
    Operand,
    Operator,
    Nothing,
}

impl<'a, 'b> Builder<'a, 'b> {
    /// Reads as far as it can. Only enclosures, and what is below them, are left waiting.
    fn read(tokens: &'b mut Tokens<'a>, tree: &'b mut Tree) -> Result<Self> {
        tree.dialect = tokens.dialect;
        let mut builder = Builder {
            language: language(tokens.dialect),
            first_node: tree.size(),
            tokens,
            tree,
            waiting: Vec::new(),
            operands: Vec::new(),
            depth: 0,
        };
        let mut next = Next::Operand;
        loop {
            next = match next {
                Next::Operand => builder.before_operand()?,
                Next::Operator => builder.after_operand()?,
                Next::Nothing => break,
            };
        }
        builder.apply_from(ASSIGNMENT)?;
        Ok(builder)
    }

    fn finish(&mut self) -> Result<Operand> {
        self.apply_from(ASSIGNMENT)?;
        if let Some(open) = self.innermost() {
            let closer = self.closer_of(open.opener);
            if self.tokens.peek().kind != Kind::End {
                return Err(unexpected(
                    self.tokens,
                    &format!("an operator or `{closer}`"),
                ));
            }
            let message = format!("this `{}` has no `{closer}`", open.opener.text);
            return Err(Diagnostic::new(open.opener.span(), message));
        }
        self.language.finish(self.tree, self.first_node);
        Ok(self.take_operand())
    }

    fn before_operand(&mut self) -> Result<Next> {
        let token = self.tokens.peek();
        if let Some(level) = self.language.prefix_level(token) {
            self.push(Waiting::Prefix(token, level))?;
        } else if token.text == "(" {
            self.open(None)?;
        } else if token.kind == Kind::Name && self.tokens.ahead(1).text == "(" {
            self.tokens.take();
            self.open(Some(token))?;
            if self.tokens.peek().text == ")" {
                return self.close();
            }
        } else if let Some(atom) = self.language.atom(self.tree, token)? {
            self.tokens.take();
            self.operands.push(atom);
            return Ok(Next::Operator);
        } else {
            return Err(unexpected(self.tokens, "an expression"));
        }
        Ok(Next::Operand)
    }

    fn after_operand(&mut self) -> Result<Next> {
        let text = self.tokens.peek().text;
        let is_c = self.tokens.dialect == Dialect::C && self.tokens.peek().kind == Kind::Symbol;
        let [first_word, second_word] = self.language.choice_words();
        if let Some((op, level)) = self.language.infix_of(text) {
            // Only `**` groups from the right.
            self.apply_from(if op == Op::Pow { level + 1 } else { level })?;
            self.push(Waiting::Infix(op, level))?;
            return Ok(Next::Operand);
        }
        match text {
            "[" => self.open(None)?,
            "++" | "--" if is_c => {
                let operator = self.tokens.take();
                let target = self.take_operand();
                self.operands.push(c::postfix(self.tree, target, operator)?);
                return Ok(Next::Operator);
            }
            _ if is_c && text.ends_with('=') => {
                self.apply_from(CHOICE)?;
                let combining = self.language.infix_of(text.trim_end_matches('='));
                self.push(Waiting::Assignment(combining.map(|(op, _)| op)))?;
            }
            "." => return self.lookup(),
            "," => return self.comma(),
            _ if text == first_word => {
                self.apply_from(CHOICE + 1)?;
                self.open(None)?;
            }
            _ if text == second_word || matches!(text, ")" | "]") => return self.close(),
            _ => return Ok(Next::Nothing),
        }
        Ok(Next::Operand)
    }

    fn lookup(&mut self) -> Result<Next> {
        self.tokens.take();
        if self.tokens.peek().kind != Kind::Name {
            return Err(unexpected(self.tokens, "a field's name"));
        }
        let field = self.tokens.take();
        let base = self.take_operand();
        let form = Form::Lookup(self.tree.intern(field.text));
        let args = self.language.values(self.tree, &[base])?;
        let span = base.span.to(field.span());
        self.operands
            .push(Operand::new(self.tree, form, &args, span));
        Ok(Next::Operator)
    }

    fn comma(&mut self) -> Result<Next> {
        self.apply_from(ASSIGNMENT)?;
        if !self
            .innermost()
            .is_some_and(|open| matches!(open.opener.text, "(" | "["))
        {
            return Ok(Next::Nothing);
        }
        self.tokens.take();
        if self.tokens.peek().text == ")" {
            return Ok(Next::Operator);
        }
        Ok(Next::Operand)
    }

    /// Reads the next token, which opens an enclosure.
    fn open(&mut self, callee: Option<Token<'a>>) -> Result<()> {
        self.push(Waiting::Open(Enclosure {
            opener: self.tokens.peek(),
            callee,
            height: self.operands.len(),
        }))
    }

    /// Reads the next token, if it closes the innermost enclosure.
    fn close(&mut self) -> Result<Next> {
        self.apply_from(ASSIGNMENT)?;
        let closer = self.tokens.peek();
        let Some(open) = self.innermost() else {
            return Ok(Next::Nothing);
        };
        if self.closer_of(open.opener) != closer.text {
            return Ok(Next::Nothing);
        }
        self.pop();
        if !matches!(closer.text, ")" | "]") {
            self.push(Waiting::Choice)?;
            return Ok(Next::Operand);
        }

        self.tokens.take();
        let span = open.opener.span().to(closer.span());
        let mut parts = self.operands.split_off(open.height);
        let whole = match (open.callee, &parts[..]) {
            (Some(callee), _) => {
                self.language
                    .call(self.tree, callee, &parts, callee.span().to(span))?
            }
            _ if closer.text == "]" => {
                let base = self.take_operand();
                parts.insert(0, base);
                let args = self.language.values(self.tree, &parts)?;
                Operand::new(self.tree, Form::Subscript, &args, base.span.to(span))
            }
            (None, &[inner]) => Operand {
                span,
                has_brackets: true,
                ..inner
            },
            (None, _) => self.language.tuple(self.tree, &parts, span)?,
        };
        self.operands.push(whole);
        Ok(Next::Operator)
    }

    /// Applies the waiting operators, down to an enclosure or to one that is looser than `lowest`.
    fn apply_from(&mut self, lowest: Level) -> Result<()> {
        while let Some(&top) = self.waiting.last() {
            let applied = match top {
                Waiting::Infix(op, level) if level >= lowest => {
                    let right = self.take_operand();
                    let left = self.take_operand();
                    self.language.infix(self.tree, left, op, right)?
                }
                Waiting::Prefix(token, level) if level >= lowest => {
                    let operand = self.take_operand();
                    self.language.prefix(self.tree, token, operand)?
                }
                Waiting::Assignment(op) if lowest == ASSIGNMENT => {
                    let value = self.take_operand();
                    let target = self.take_operand();
                    c::assignment(self.tree, target, op, value)?
                }
                Waiting::Choice if lowest <= CHOICE => {
                    let last = self.take_operand();
                    let middle = self.take_operand();
                    let first = self.take_operand();
                    self.language.choice(self.tree, [first, middle, last])?
                }
                _ => break,
            };
            self.pop();
            self.operands.push(applied);
        }
        Ok(())
    }

    /// Reads the next token, which is that of `waiting`.
    fn push(&mut self, waiting: Waiting<'a>) -> Result<()> {
        let token = self.tokens.take();
        self.depth += usize::from(waiting.nests());
        if self.depth > NESTING_LIMIT {
            let message = format!("the expression nests past the limit of {NESTING_LIMIT} levels");
            return Err(Diagnostic::new(token.span(), message).help("name its parts"));
        }
        self.waiting.push(waiting);
        Ok(())
    }

    fn pop(&mut self) {
        if self.waiting.pop().is_some_and(Waiting::nests) {
            self.depth -= 1;
        }
    }

    /// The enclosure on top of what is waiting.
    fn innermost(&self) -> Option<Enclosure<'a>> {
        match self.waiting.last() {
            Some(&Waiting::Open(open)) => Some(open),
            _ => None,
        }
    }

    fn closer_of(&self, opener: Token) -> &'static str {
        match opener.text {
            "(" => ")",
            "[" => "]",
            _ => self.language.choice_words()[1],
        }
    }

    fn take_operand(&mut self) -> Operand {
        self.operands
            .pop()
            .expect("operands and operators take turns")
    }
}
