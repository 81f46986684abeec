//! The prover's own language: scalar terms over bit-vectors that have a width and no sign.
//!
//! A `bool` is one bit and a float is its bits, so a signed and an unsigned claim that do the same
//! thing are the same terms. Under `real-math` a float is a term of width [`REAL`].

use super::compute::compute;
use crate::ir::Op;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::ops::Index;

/// The width of a real number. Such a constant holds the bits of an `f64`.
pub const REAL: u32 = 0;

/// A node of [`Terms`]. Its operands have smaller numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Term(u32);

impl Term {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sign {
    Unsigned,
    Signed,
}

/// Each operation means what the evaluator's does: division by zero is 0, and arithmetic gives the canonical NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Const(u64),
    Input(usize),
    Not,
    And,
    Or,
    Xor,
    Add,
    Sub,
    Mul,
    MulHigh(Sign),
    /// Whether the signed product does not overflow.
    ProductFits,
    Div(Sign),
    Rem(Sign),
    /// A count has the width of what it shifts, and is taken modulo that width.
    Shl,
    Shr(Sign),
    Eq,
    Less(Sign),
    Select,
    Extend(Sign),
    Truncate,
    Popcount,
    Clz,
    Reverse,
    /// The 64-bit operand choose this number.
    Binomial(usize),
    FNeg,
    FAbs,
    FAdd,
    FMul,
    FDiv,
    FRem,
    Fma,
    FSqrt,
    /// `floor`, `ceil`, `trunc` or `round`.
    FWhole(Op),
    FLess,
    FEq,
    /// Equal bits, or two NaNs.
    FSame,
    IsNan,
    IsInf,
    FConvert,
    FromInt(Sign),
    ToInt(Sign),
    /// A function of the math library, of which a solver knows only that it is a function.
    Library(Op),
    /// The real or the imaginary part of such a function of complex operands, which are given as their parts.
    ComplexLibrary(Op, usize),
    /// The number that a finite float stands for.
    ToReal,
}

impl Kind {
    /// Whether the first two operands may be swapped.
    pub fn is_commutative(self) -> bool {
        use Kind::*;
        matches!(
            self,
            And | Or
                | Xor
                | Add
                | Mul
                | MulHigh(_)
                | ProductFits
                | Eq
                | FAdd
                | FMul
                | Fma
                | FEq
                | FSame
        )
    }

    /// Whether no circuit computes it.
    pub fn is_uninterpreted(self) -> bool {
        matches!(
            self,
            Kind::Library(_) | Kind::ComplexLibrary(..) | Kind::Binomial(2..)
        )
    }

    pub fn multiplies_integers(self) -> bool {
        matches!(
            self,
            Kind::Mul | Kind::MulHigh(_) | Kind::ProductFits | Kind::Div(_) | Kind::Rem(_)
        )
    }

    pub fn is_float_arithmetic(self) -> bool {
        matches!(
            self,
            Kind::FAdd | Kind::FMul | Kind::FDiv | Kind::FRem | Kind::Fma | Kind::FSqrt
        )
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Node {
    pub kind: Kind,
    pub width: u32,
    pub args: SmallVec<[Term; 4]>,
}

/// `width` bits, all set.
pub fn mask(width: u32) -> u64 {
    u64::MAX >> (64 - width)
}

/// The number that `bits` stand for in two's complement.
pub fn signed(bits: u64, width: u32) -> i64 {
    (bits << (64 - width)) as i64 >> (64 - width)
}

/// Shared terms. Building one folds constants, sorts commutative operands and drops neutral ones.
#[derive(Clone, Debug, Default)]
pub struct Terms {
    nodes: Vec<Node>,
    shared: FxHashMap<Node, Term>,
}

impl Terms {
    pub fn size(&self) -> usize {
        self.nodes.len()
    }

    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    pub fn width(&self, term: Term) -> u32 {
        self[term].width
    }

    /// The bits of a constant that is no real number.
    pub fn value(&self, term: Term) -> Option<u64> {
        match self[term] {
            Node {
                kind: Kind::Const(bits),
                width: 1..,
                ..
            } => Some(bits),
            _ => None,
        }
    }

    pub fn constant(&mut self, width: u32, bits: u64) -> Term {
        let bits = if width == REAL {
            bits
        } else {
            bits & mask(width)
        };
        self.share(Node {
            kind: Kind::Const(bits),
            width,
            args: SmallVec::new(),
        })
    }

    pub fn truth(&mut self, value: bool) -> Term {
        self.constant(1, value.into())
    }

    /// An operation whose result has the width of its last operand.
    pub fn op(&mut self, kind: Kind, args: &[Term]) -> Term {
        self.make(kind, self.width(args[args.len() - 1]), args)
    }

    /// An operation whose result is a `bool`.
    pub fn test(&mut self, kind: Kind, args: &[Term]) -> Term {
        self.make(kind, 1, args)
    }

    /// `kind` of `term` and a constant of its width.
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
        let start = self.truth(true);
        conditions
            .into_iter()
            .fold(start, |all, condition| self.and(all, condition))
    }

    pub fn any(&mut self, conditions: impl IntoIterator<Item = Term>) -> Term {
        let start = self.truth(false);
        conditions
            .into_iter()
            .fold(start, |any, condition| self.or(any, condition))
    }

    pub fn select(&mut self, condition: Term, then: Term, otherwise: Term) -> Term {
        self.op(Kind::Select, &[condition, then, otherwise])
    }

    pub fn negate(&mut self, term: Term) -> Term {
        let zero = self.constant(self.width(term), 0);
        self.op(Kind::Sub, &[zero, term])
    }

    pub fn is_negative(&mut self, term: Term) -> Term {
        self.with_constant(Kind::Less(Sign::Signed), term, 0)
    }

    pub fn resize(&mut self, term: Term, sign: Sign, width: u32) -> Term {
        match self.width(term).cmp(&width) {
            std::cmp::Ordering::Less => self.make(Kind::Extend(sign), width, &[term]),
            std::cmp::Ordering::Equal => term,
            std::cmp::Ordering::Greater => self.make(Kind::Truncate, width, &[term]),
        }
    }

    pub fn make(&mut self, kind: Kind, width: u32, args: &[Term]) -> Term {
        let mut args = SmallVec::<[Term; 4]>::from_slice(args);
        if kind.is_float_arithmetic() {
            args.iter_mut().for_each(|arg| *arg = self.unsettled(*arg));
        }
        if kind.is_commutative() {
            args[..2].sort_by_key(|&arg| (self.value(arg).is_some(), arg));
        }
        if !args.is_empty() && width != REAL && args.iter().all(|&arg| self.value(arg).is_some()) {
            let values =
                [0, 1, 2, 3].map(|at| args.get(at).and_then(|&arg| self.value(arg)).unwrap_or(0));
            return self.constant(width, compute(kind, self.width(args[0]), width, values));
        }
        self.shortcut(kind, width, &args)
            .unwrap_or_else(|| self.share(Node { kind, width, args }))
    }

    /// A conversion to the same type only makes a NaN the canonical one, as arithmetic does anyway.
    fn unsettled(&self, term: Term) -> Term {
        match &self[term] {
            Node {
                kind: Kind::FConvert,
                width,
                args,
            } if self.width(args[0]) == *width => args[0],
            _ => term,
        }
    }

    fn shortcut(&mut self, kind: Kind, width: u32, args: &[Term]) -> Option<Term> {
        use Kind::*;
        let (&first, &last) = (args.first()?, args.last()?);
        let constant = self.value(last);
        let is_full = constant.is_some_and(|bits| bits == mask(self.width(last)));
        Some(match kind {
            Not | FNeg if self[first].kind == kind => self[first].args[0],
            Select if args[1] == last => last,
            Select => args[if self.value(first)? == 1 { 1 } else { 2 }],
            And | Or if first == last => first,
            And | Mul if constant == Some(0) => last,
            Or | Xor | Add | Sub | Shl | Shr(_) if constant == Some(0) => first,
            Mul if constant == Some(1) => first,
            And if is_full => first,
            Or if is_full => last,
            FAdd if constant.is_some_and(|bits| bits == 1 << (width - 1)) => {
                self.op(FConvert, &[first])
            }
            FConvert if self.width(first) == width && self[first].kind.is_float_arithmetic() => {
                first
            }
            Eq | FSame if first == last => self.truth(true),
            Xor | Sub | Less(_) if first == last => self.constant(width, 0),
            IsNan | IsInf if self.width(first) == REAL => self.truth(false),
            _ => return None,
        })
    }

    fn share(&mut self, node: Node) -> Term {
        let nodes = &mut self.nodes;
        *self.shared.entry(node).or_insert_with_key(|node| {
            nodes.push(node.clone());
            Term(nodes.len() as u32 - 1)
        })
    }

    /// Every term under `roots` once, operands first.
    pub fn cone(&self, roots: &[Term]) -> Vec<Term> {
        let mut is_reached = vec![false; roots.iter().max().map_or(0, |root| root.index() + 1)];
        roots
            .iter()
            .for_each(|root| is_reached[root.index()] = true);
        let mut found = Vec::new();
        for at in (0..is_reached.len()).rev() {
            if is_reached[at] {
                self.nodes[at]
                    .args
                    .iter()
                    .for_each(|arg| is_reached[arg.index()] = true);
                found.push(Term(at as u32));
            }
        }
        found.reverse();
        found
    }

    /// The number and the width of each input under `root`.
    pub fn inputs(&self, root: Term) -> Vec<(usize, u32)> {
        let input = |term: Term| match self[term].kind {
            Kind::Input(number) => Some((number, self.width(term))),
            _ => None,
        };
        self.cone(&[root]).into_iter().filter_map(input).collect()
    }

    /// The conditions that all have to hold for `root` to.
    pub fn conjuncts(&self, root: Term) -> Vec<Term> {
        let (mut found, mut pending, mut seen) =
            (Vec::new(), vec![root], rustc_hash::FxHashSet::default());
        while let Some(term) = pending.pop() {
            match self[term].kind {
                _ if !seen.insert(term) => {}
                Kind::And => pending.extend(self[term].args.iter().rev()),
                _ => found.push(term),
            }
        }
        found
    }
}

impl Index<Term> for Terms {
    type Output = Node;

    fn index(&self, term: Term) -> &Node {
        &self.nodes[term.index()]
    }
}

/// A condition on the inputs, with the terms that it is made of.
#[derive(Clone, Debug)]
pub struct Formula {
    pub terms: Terms,
    pub root: Term,
}

impl Formula {
    /// A copy of what lies under `root`. `change` gets each old term and its copy, and picks what stands for it.
    pub fn rebuild(
        old: &Terms,
        root: Term,
        mut change: impl FnMut(&mut Terms, Term, Term) -> Term,
    ) -> Formula {
        let (mut terms, mut copies) = (Terms::default(), vec![root; root.index() + 1]);
        for term in old.cone(&[root]) {
            let args: SmallVec<[Term; 4]> = old[term]
                .args
                .iter()
                .map(|arg| copies[arg.index()])
                .collect();
            let copy = terms.make(old[term].kind, old[term].width, &args);
            copies[term.index()] = change(&mut terms, term, copy);
        }
        Formula {
            terms,
            root: copies[root.index()],
        }
    }

    pub fn of(terms: &Terms, root: Term) -> Formula {
        Formula::rebuild(terms, root, |_, _, copy| copy)
    }

    pub fn is_false(&self) -> bool {
        self.terms.value(self.root) == Some(0)
    }

    pub fn cone(&self) -> Vec<Term> {
        self.terms.cone(&[self.root])
    }

    pub fn has(&self, is_wanted: impl Fn(&Node) -> bool) -> bool {
        self.cone()
            .into_iter()
            .any(|term| is_wanted(&self.terms[term]))
    }
}

/// The bits of each input, by its number. Those past the end are zero.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Model(Vec<u64>);

impl Model {
    pub fn get(&self, input: usize) -> u64 {
        self.0.get(input).copied().unwrap_or(0)
    }

    pub fn set(&mut self, input: usize, bits: u64) {
        if input >= self.0.len() {
            self.0.resize(input + 1, 0);
        }
        self.0[input] = bits;
    }
}

impl FromIterator<(usize, u64)> for Model {
    fn from_iter<I: IntoIterator<Item = (usize, u64)>>(values: I) -> Model {
        let mut model = Model::default();
        values
            .into_iter()
            .for_each(|(input, bits)| model.set(input, bits));
        model
    }
}
