//! Python's expressions: its precedences, and the node for each of its operators.

use super::Foreign;
use super::builder::{Language, Level, Operand, Shape};
use super::python_bools::counted;
use super::tokens::{Kind, Token};
use crate::diagnostic::{Diagnostic, Result, Span, excerpt};
use crate::ir::{Op, Scalar};
use crate::syntax::{Annotation, Fallback, Form, Literal, Number, Ref, Symbol, Tree};
use rustc_hash::FxHashMap;
use std::f64::consts;

const NOT: Level = 3;
const PREFIX: Level = 11;

pub(super) struct Python;

impl Language for Python {
    fn choice_words(&self) -> [&'static str; 2] {
        ["if", "else"]
    }

    fn infix_of(&self, text: &str) -> Option<(Op, Level)> {
        Some(match text {
            "or" => (Op::LogicOr, 1),
            "and" => (Op::LogicAnd, 2),
            "==" => (Op::Eq, 4),
            "!=" => (Op::Ne, 4),
            "<" => (Op::Lt, 4),
            "<=" => (Op::Le, 4),
            ">" => (Op::Gt, 4),
            ">=" => (Op::Ge, 4),
            "|" => (Op::Or, 5),
            "^" => (Op::Xor, 6),
            "&" => (Op::And, 7),
            "<<" => (Op::Shl, 8),
            ">>" => (Op::Shr, 8),
            "+" => (Op::Add, 9),
            "-" => (Op::Sub, 9),
            "*" => (Op::Mul, 10),
            "/" => (Op::Div, 10),
            "//" => (Op::FloorDiv, 10),
            "%" => (Op::Mod, 10),
            "**" => (Op::Pow, 12),
            _ => return None,
        })
    }

    fn prefix_level(&self, token: Token) -> Option<Level> {
        match token.text {
            "not" => Some(NOT),
            "-" | "+" | "~" => Some(PREFIX),
            _ => None,
        }
    }

    fn refusal(&self, token: Token) -> Option<Diagnostic> {
        let (message, help) = match token.text {
            "&&" | "||" | "!" | "?" => (
                "this operator is not Python's",
                "write `and`, `or`, `not` and `a if condition else b`, or go back with `:dialect pleat`",
            ),
            "[" | "{" => (
                "pleat does not read lists, sets or dictionaries",
                "a vector is `vec(a, b, c)`",
            ),
            "'" | "\"" => (
                "pleat does not read strings",
                "declare a symbol as in `x: f64`",
            ),
            "@" => (
                "pleat has no matrix product",
                "`dot(a, b)` takes two vectors",
            ),
            "=" => (
                "pleat does not read keyword arguments",
                "write `==` to compare",
            ),
            "import" => (
                "pleat needs no `import`",
                "`math.`, `np.` and SymPy's names are known",
            ),
            "is" | "in" | "for" | "lambda" | "def" | "return" => {
                let message = format!("pleat does not read Python's `{}`", token.text);
                return Some(Diagnostic::new(token.span(), message));
            }
            _ => return None,
        };
        Some(Diagnostic::new(token.span(), message).help(help))
    }

    fn value(&self, _: &mut Tree, operand: Operand) -> Result<Ref> {
        match operand.shape {
            Shape::Pair { .. } => Err(misplaced_tuple(operand.span)),
            Shape::Absent => Err(Diagnostic::new(
                operand.span,
                "`None` can only be a bound of `np.clip`",
            )),
            _ => Ok(operand.at),
        }
    }

    fn condition(&self, tree: &mut Tree, operand: Operand) -> Result<Ref> {
        self.value(tree, operand)
    }

    fn atom(&self, tree: &mut Tree, token: Token) -> Result<Option<Operand>> {
        let span = token.span();
        let atom = match (token.kind, token.text.split_once('.')) {
            (Kind::Number, _) => Operand::literal(tree, number(token)?, span),
            (Kind::Name, _) if token.text == "None" => {
                Operand::literal(tree, float(f64::NAN), span).with(Shape::Absent)
            }
            (Kind::Name, Some((_, member))) => {
                let Some(constant) = constant_of_module(member) else {
                    let message = format!("unknown constant `{}`", excerpt(token.text));
                    return Err(Diagnostic::new(span, message));
                };
                Operand::literal(tree, constant, span)
            }
            (Kind::Name, None) => Operand::name(tree, token)?,
            _ => return Ok(None),
        };
        Ok(Some(atom))
    }

    fn prefix(&self, tree: &mut Tree, token: Token, operand: Operand) -> Result<Operand> {
        let span = token.span().to(operand.span);
        let arg = self.value(tree, operand)?;
        let op = match token.text {
            "not" => return Ok(Operand::new(tree, Form::LogicNot, &[arg], span)),
            "+" => return Ok(Operand { span, ..operand }.with(Shape::Plain)),
            "~" => Op::Not,
            _ => match operand.negated(tree, span) {
                Some(literal) => return Ok(literal),
                None => Op::Neg,
            },
        };
        let args = counted(tree, op, [arg]);
        Ok(Operand::foreign(tree, Foreign::Operator(op), &args, span))
    }

    fn infix(&self, tree: &mut Tree, left: Operand, op: Op, right: Operand) -> Result<Operand> {
        let span = left.span.to(right.span);
        let args = [self.value(tree, left)?, self.value(tree, right)?];
        if !op.is_comparison() {
            let args = counted(tree, op, args);
            return Ok(Operand::foreign(tree, Foreign::Operator(op), &args, span));
        }

        let whole = match left.shape {
            Shape::Comparison { right: middle } if !left.has_brackets => {
                tree.remark("Python's comparisons chain");
                let link_span = tree[middle].span.to(right.span);
                let link =
                    Operand::foreign(tree, Foreign::Operator(op), &[middle, args[1]], link_span);
                Operand::new(
                    tree,
                    Form::Operator(Op::LogicAnd),
                    &[left.at, link.at],
                    span,
                )
            }
            _ => Operand::foreign(tree, Foreign::Operator(op), &args, span),
        };
        Ok(whole.with(Shape::Comparison { right: args[1] }))
    }

    fn choice(
        &self,
        tree: &mut Tree,
        [then, condition, otherwise]: [Operand; 3],
    ) -> Result<Operand> {
        let args = [
            self.value(tree, condition)?,
            self.value(tree, then)?,
            self.value(tree, otherwise)?,
        ];
        let span = then.span.to(otherwise.span);
        Ok(Operand::new(tree, Form::Operator(Op::Select), &args, span))
    }

    fn call(
        &self,
        tree: &mut Tree,
        callee: Token,
        args: &[Operand],
        span: Span,
    ) -> Result<Operand> {
        let is_absent = |operand: &Operand| operand.shape == Shape::Absent;
        let is_clip = matches!(callee.text, "np.clip" | "numpy.clip");
        let (name, args) = match args {
            [first, ..]
                if matches!(first.shape, Shape::Pair { .. })
                    && callee.text.ends_with("Piecewise") =>
            {
                return piecewise(tree, args, span);
            }
            &[x, low, high] if is_clip && is_absent(&high) => ("np.maximum", &[x, low][..]),
            &[x, low, high] if is_clip && is_absent(&low) => ("np.minimum", &[x, high][..]),
            _ if callee.text == "CSE" => ("cse", args),
            _ => (callee.text, args),
        };
        let values = self.values(tree, args)?;
        let callee = tree.intern(name);
        Ok(Operand::foreign(tree, Foreign::Call(callee), &values, span))
    }

    fn tuple(&self, tree: &mut Tree, parts: &[Operand], span: Span) -> Result<Operand> {
        let &[value, condition] = parts else {
            return Err(misplaced_tuple(span));
        };
        self.value(tree, value)?;
        let condition = self.value(tree, condition)?;
        Ok(Operand { span, ..value }.with(Shape::Pair { condition }))
    }

    /// Says what each name is if it is not declared: SymPy's constant, an integer or an `f64`.
    fn finish(&self, tree: &mut Tree, first: usize) {
        let mut is_integer = vec![false; tree.size() - first];
        let mut names = FxHashMap::<Symbol, Scalar>::default();
        for at in tree.refs().skip(first).rev() {
            let wants_integer = is_integer[at.index() - first];
            if let Form::Name(symbol) = tree[at].form {
                let scalar = names.entry(symbol).or_insert(Scalar::F64);
                if wants_integer {
                    *scalar = Scalar::I64;
                }
            }
            for arg in integer_operands(tree, at, wants_integer) {
                is_integer[arg.index() - first] = true;
            }
        }

        for (symbol, scalar) in names {
            let fallback = match constant_of_sympy(tree.name(symbol)) {
                Some(constant) => Fallback::Constant(constant),
                None => Fallback::Variable(scalar),
            };
            tree.annotations
                .push((symbol, Annotation::Fallback(fallback), Span::default()));
        }
    }
}

/// The operands of `at` that have to be integers. Those of a sum have to if the sum does.
fn integer_operands(tree: &Tree, at: Ref, wants_integer: bool) -> &[Ref] {
    use Op::{Add, And, FloorDiv, Mod, Mul, Neg, Not, Or, Pow, Select, Shl, Shr, Sub, Xor};
    let args = &tree[at].args[..];
    match tree[at].form {
        Form::Subscript => &args[1..],
        Form::Operator(Select) if wants_integer => &args[1..],
        Form::Foreign(_, Foreign::Operator(op)) => match op {
            And | Or | Xor | Not | Shl | Shr => args,
            Add | Sub | Mul | FloorDiv | Mod | Neg | Pow if wants_integer => args,
            _ => &[],
        },
        Form::Foreign(_, Foreign::Call(callee)) if wants_integer => match tree.name(callee) {
            "min" | "max" | "abs" | "Min" | "Max" | "Abs" | "Mod" | "cse" => args,
            _ => &[],
        },
        _ => &[],
    }
}

/// SymPy's `Piecewise((value, condition), …)`, which is NaN where no condition holds.
fn piecewise(tree: &mut Tree, pieces: &[Operand], span: Span) -> Result<Operand> {
    let mut rest: Option<Operand> = None;
    for &piece in pieces.iter().rev() {
        let Shape::Pair { condition } = piece.shape else {
            return Err(Diagnostic::new(
                piece.span,
                "a piece is written `(value, condition)`",
            ));
        };
        let is_true = matches!(&tree[condition].form, Form::Literal(literal) if literal.number == Number::Int(1));
        let otherwise = match rest {
            _ if is_true => {
                rest = Some(Operand { span, ..piece }.with(Shape::Plain));
                continue;
            }
            Some(later) => later,
            None => Operand::literal(tree, float(f64::NAN), span),
        };
        let args = [condition, piece.at, otherwise.at];
        rest = Some(Operand::new(tree, Form::Operator(Op::Select), &args, span));
    }
    Ok(rest.expect("there is a piece"))
}

fn misplaced_tuple(span: Span) -> Diagnostic {
    Diagnostic::new(span, "pleat reads a tuple only as a piece of `Piecewise`").help(
        "`:cse`, `:ssa`, `:hoist` and `:emit` take several results, without brackets around them",
    )
}

fn number(token: Token) -> Result<Literal> {
    let literal = Literal::read(token.text, token.span())?;
    if let Some(scalar) = literal.suffix {
        let message = format!("`{}` is not a number in Python", excerpt(token.text));
        let help = format!("give a number a type as in `{scalar}(1)`");
        return Err(Diagnostic::new(token.span(), message).help(help));
    }
    Ok(literal)
}

fn float(value: f64) -> Literal {
    Literal {
        number: Number::Float(value.to_string().to_lowercase().into()),
        suffix: None,
    }
}

fn constant_of_module(member: &str) -> Option<Literal> {
    Some(float(match member {
        "e" => consts::E,
        "tau" => consts::TAU,
        "inf" => f64::INFINITY,
        "nan" => f64::NAN,
        _ => return constant_of_sympy(member),
    }))
}

fn constant_of_sympy(name: &str) -> Option<Literal> {
    Some(match name {
        "pi" | "π" => float(consts::PI),
        "E" => float(consts::E),
        "oo" => float(f64::INFINITY),
        "I" => Literal {
            number: Number::Imaginary("1".into()),
            suffix: None,
        },
        _ => return None,
    })
}
