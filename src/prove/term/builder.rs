//! Builds terms, and simplifies each as it is built.
//!
//! Constants are folded, commutative operands are sorted, and neutral operands are dropped. So
//! `(b + a) * 1` and `a + b` are one term, and a claim that they are equal is true as soon as it
//! is built. That is the method that a verdict calls `structure`. These laws are trusted, so they
//! are few, and none comes from the rewrite rules that the prover checks.

use super::{Args, Kind, Node, REAL, Sign, Term, Terms, mask};
use crate::prove::compute::{Operands, compute};
use std::cmp::Ordering;

impl Terms {
    pub fn constant(&mut self, width: u32, mut bits: u64) -> Term {
        if width != REAL {
            bits &= mask(width);
        }
        self.share(Node {
            kind: Kind::Const(bits),
            width,
            args: Args::new(),
        })
    }

    pub fn truth(&mut self, value: bool) -> Term {
        self.constant(1, value.into())
    }

    pub fn input(&mut self, number: usize, width: u32) -> Term {
        self.make(Kind::Input(number), width, &[])
    }

    /// An operation whose result has the width of its last operand.
    pub fn op(&mut self, kind: Kind, args: &[Term]) -> Term {
        let last = args[args.len() - 1];
        self.make(kind, self.width(last), args)
    }

    /// An operation whose result is a `bool`.
    pub fn test(&mut self, kind: Kind, args: &[Term]) -> Term {
        self.make(kind, 1, args)
    }

    /// `kind` of `term` and a constant of its width, such as `term & 7` or `term == 0`.
    pub fn with_constant(&mut self, kind: Kind, term: Term, bits: u64) -> Term {
        let constant = self.constant(self.width(term), bits);
        if matches!(kind, Kind::Eq | Kind::Less(_)) {
            self.test(kind, &[term, constant])
        } else {
            self.op(kind, &[term, constant])
        }
    }

    pub fn not(&mut self, term: Term) -> Term {
        self.op(Kind::Not, &[term])
    }

    pub fn and(&mut self, a: Term, b: Term) -> Term {
        self.op(Kind::And, &[a, b])
    }

    pub fn or(&mut self, a: Term, b: Term) -> Term {
        self.op(Kind::Or, &[a, b])
    }

    pub fn all(&mut self, conditions: impl IntoIterator<Item = Term>) -> Term {
        let mut all = self.truth(true);
        for condition in conditions {
            all = self.and(all, condition);
        }
        all
    }

    pub fn any(&mut self, conditions: impl IntoIterator<Item = Term>) -> Term {
        let mut any = self.truth(false);
        for condition in conditions {
            any = self.or(any, condition);
        }
        any
    }

    pub fn select(&mut self, condition: Term, then: Term, otherwise: Term) -> Term {
        self.op(Kind::Select, &[condition, then, otherwise])
    }

    pub fn negate(&mut self, term: Term) -> Term {
        let zero = self.constant(self.width(term), 0);
        self.op(Kind::Sub, &[zero, term])
    }

    /// Whether the top bit is set.
    pub fn is_negative(&mut self, term: Term) -> Term {
        self.with_constant(Kind::Less(Sign::Signed), term, 0)
    }

    /// `term` at another width: extended as `sign` says, or truncated.
    pub fn resize(&mut self, term: Term, sign: Sign, width: u32) -> Term {
        match self.width(term).cmp(&width) {
            Ordering::Less => self.make(Kind::Extend(sign), width, &[term]),
            Ordering::Equal => term,
            Ordering::Greater => self.make(Kind::Truncate, width, &[term]),
        }
    }

    /// A term that equals `kind` of `args`, and has `width` bits.
    pub fn make(&mut self, kind: Kind, width: u32, args: &[Term]) -> Term {
        let mut args = Args::from_slice(args);
        if kind.is_float_arithmetic() {
            for arg in &mut args {
                *arg = self.without_idle_conversion(*arg);
            }
        }
        if kind.is_commutative() {
            // A constant goes second, which is where `simplify` looks for one.
            args[..2].sort_by_key(|&arg| (self.value(arg).is_some(), arg));
        }

        if let Some(bits) = self.fold(kind, width, &args) {
            return self.constant(width, bits);
        }
        if let Some(simpler) = self.simplify(kind, width, &args) {
            return simpler;
        }
        self.share(Node { kind, width, args })
    }

    /// Looks through a conversion of a float to its own type. That only makes a NaN the canonical
    /// one, which the arithmetic that uses it does anyway.
    fn without_idle_conversion(&self, term: Term) -> Term {
        let node = &self[term];
        if node.kind == Kind::FConvert && self.width(node.args[0]) == node.width {
            node.args[0]
        } else {
            term
        }
    }

    /// Constant folding: the bits of the result, if every operand is a constant.
    fn fold(&self, kind: Kind, width: u32, args: &[Term]) -> Option<u64> {
        if args.is_empty() || width == REAL {
            return None;
        }
        let mut operands = Operands::default();
        for (operand, &arg) in operands.iter_mut().zip(args) {
            *operand = self.value(arg)?;
        }
        Some(compute(kind, self.width(args[0]), width, operands))
    }

    /// A simpler term with the same value, if one law gives it.
    fn simplify(&mut self, kind: Kind, width: u32, args: &[Term]) -> Option<Term> {
        use Kind::*;
        let first = *args.first()?;
        let last = *args.last()?;
        let constant = self.value(last);
        let is_all_ones = constant.is_some_and(|bits| bits == mask(self.width(last)));

        let simpler = match kind {
            Not | FNeg if self[first].kind == kind => self[first].args[0],
            Select if args[1] == args[2] => args[2],
            Select if self.value(first) == Some(1) => args[1],
            Select if self.value(first) == Some(0) => args[2],
            And | Or if first == last => first,
            And | Mul if constant == Some(0) => last,
            Or | Xor | Add | Sub | Shl | Shr(_) if constant == Some(0) => first,
            Mul if constant == Some(1) => first,
            And if is_all_ones => first,
            Or if is_all_ones => last,
            // `x + -0.0` is `x`, except that a NaN becomes the canonical one.
            FAdd if constant.is_some_and(|bits| is_negative_zero(bits, width)) => {
                self.op(FConvert, &[first])
            }
            FConvert if self.width(first) == width && self[first].kind.is_float_arithmetic() => {
                first
            }
            Eq | FSame if first == last => self.truth(true),
            Xor | Sub | Less(_) if first == last => self.constant(width, 0),
            IsNan | IsInf if self.is_real(first) => self.truth(false),
            _ => return None,
        };
        Some(simpler)
    }
}

fn is_negative_zero(float: u64, width: u32) -> bool {
    float == 1 << (width - 1)
}
