//! Seeded claims: a tempting rewrite of random operands, inside a random context.

use fastrand::Rng;
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Domain {
    /// `x: f16`.
    Half,
    /// `x, y: i8` or `u8`.
    Integers { is_signed: bool },
    /// `v: i8x2`.
    Vector,
}

/// An operation, a variable or a literal, and its operands.
#[derive(Clone, Debug, PartialEq)]
pub struct Expression {
    pub head: &'static str,
    pub operands: Vec<Expression>,
    /// The same for equal parts of one side.
    pub number: usize,
}

#[derive(Clone)]
pub struct Claim {
    pub domain: Domain,
    pub left: Expression,
    pub right: Expression,
    pub condition: Expression,
    pub assumptions: Vec<&'static str>,
}

/// Forms in prefix notation. `A` and `B` stand for parts, and `H` for the hole of a context.
struct Forms {
    parts: &'static [&'static str],
    rewrites: &'static [(&'static str, &'static str)],
    contexts: &'static [&'static str],
    conditions: &'static [&'static str],
}

const FLOATS: Forms = Forms {
    parts: &[
        "x", "x", "x", "neg x", "abs x", "+ x 0", "- x 1", "* x 0", "* x x", "- x x", "max x 0",
        "min x -0", "0", "-0", "1", "sign x", "/ 1 x",
    ],
    rewrites: &[
        ("+ A 0", "A"),
        ("- 0 A", "neg A"),
        ("* A 0", "0"),
        ("/ 0 A", "0"),
        ("/ A A", "1"),
        ("- A A", "0"),
        ("* A 1", "A"),
        ("neg - A B", "- B A"),
        ("** A 2", "* A A"),
        ("** A -1", "/ 1 A"),
        ("? > ** A 2 0 1 0", "1"),
        ("copysign 1 A", "sign A"),
        ("copysign 1 A", "? < A 0 -1 1"),
        ("? < A 0 -1 1", "copysign 1 A"),
        ("copysign A A", "A"),
        ("copysign A B", "* abs A copysign 1 B"),
        ("? < A 0 neg A A", "abs A"),
        ("? < A B A B", "min A B"),
        ("? == A B A B", "B"),
        ("? != A 0 / B A 0", "/ B A"),
        ("? != A 0 / A A 0", "abs sign A"),
        ("/ 1 neg A", "neg / 1 A"),
        ("/ 1 A", "abs / 1 A"),
        ("/ * A B B", "A"),
        ("+ + A A A", "* A 3"),
        ("? == * A A 2 1 0", "0"),
    ],
    contexts: &[
        "H",
        "H",
        "H",
        "/ 1 H",
        "copysign 2 H",
        "+ H 1",
        "- / 1 H / 1 x",
        "? == x 0 1 H",
        "* H copysign 1 x",
        "** H -1",
    ],
    conditions: &[
        "true",
        "true",
        "true",
        "== x x",
        "!= x 0",
        ">= x 0",
        "== x 0",
        "< abs x 3",
    ],
};

const INTEGERS: Forms = Forms {
    parts: &[
        "x",
        "x",
        "y",
        "y",
        "+ x 1",
        "& y 7",
        "- x y",
        "* x 2",
        "abs y",
        "0",
        "1",
        "3",
        "? < x y x y",
    ],
    rewrites: &[
        ("/ A A", "1"),
        ("% A A", "0"),
        ("/ * A B B", "A"),
        ("+ * / A B B % A B", "A"),
        ("? > + A 1 A 1 0", "1"),
        ("? >= abs A 0 1 0", "1"),
        ("/ neg A 2", "neg / A 2"),
        ("? >= B 8 0 << A B", "<< A B"),
        (">> A B", "? >= B 8 0 >> A B"),
        ("? != B 0 / A B 7", "/ A B"),
        ("? != B 0 / A B 7", "? all == B 0 7 / A B"),
        ("? != B 0 / A B 7", "? any == B 0 7 / A B"),
        ("? && != B 0 > / A B 0 1 0", "? > / A B 0 1 0"),
        ("? || == B 0 > / A B 0 1 0", "? > / A B 0 1 0"),
        ("? < A 100 + A 27 0", "? all < A 100 + A 27 0"),
        ("? > A 0 ? > + A 1 A 1 0 1", "1"),
        ("? > A 0 swap / B B 1", "1"),
        ("first / A A", "1"),
        ("? < - A B 0 1 0", "? < A B 1 0"),
    ],
    contexts: &[
        "H",
        "H",
        "H",
        "+ H x",
        "? > x 0 H 0",
        "? == y 0 1 H",
        "swap H",
        "? != swap x 0 H y",
        "? any > x 0 H y",
    ],
    conditions: &[
        "true",
        "true",
        "true",
        "all != y 0",
        "any != x y",
        "all >= x 0",
    ],
};

fn arity(head: &str) -> usize {
    match head {
        "?" => 3,
        "neg" | "abs" | "sign" | "swap" | "first" | "all" | "any" => 1,
        "x" | "y" | "true" => 0,
        _ if head.parse::<f64>().is_ok() => 0,
        _ => 2,
    }
}

fn read(
    words: &mut dyn Iterator<Item = &'static str>,
    holes: &[(&str, &Expression)],
) -> Expression {
    let head = words.next().unwrap();
    match holes.iter().find(|(name, _)| *name == head) {
        Some((_, part)) => (*part).clone(),
        None => Expression {
            head,
            operands: (0..arity(head)).map(|_| read(words, holes)).collect(),
            number: 0,
        },
    }
}

fn number(expression: &mut Expression, known: &mut Vec<Expression>) {
    expression
        .operands
        .iter_mut()
        .for_each(|operand| number(operand, known));
    let is_same = |other: &Expression| {
        (other.head, &other.operands) == (expression.head, &expression.operands)
    };
    expression.number = known.iter().position(is_same).unwrap_or(known.len());
    known.push(expression.clone());
}

impl Claim {
    pub fn seeded(seed: u64, domains: &[Domain], assumptions: &[&[&'static str]]) -> Claim {
        let mut rng = Rng::with_seed(seed);
        let domain = *rng.choice(domains).unwrap();
        let forms = if domain == Domain::Half {
            FLOATS
        } else {
            INTEGERS
        };
        let build =
            |form: &'static str, holes: &[(&str, &Expression)]| read(&mut form.split(' '), holes);
        let [a, b] = [(); 2].map(|()| build(rng.choice(forms.parts).unwrap(), &[]));
        let (from, to) = *rng.choice(forms.rewrites).unwrap();
        let context = *rng.choice(forms.contexts).unwrap();
        let [mut left, right] =
            [from, to].map(|form| build(context, &[("H", &build(form, &[("A", &a), ("B", &b)]))]));
        number(&mut left, &mut Vec::new());
        let condition = build(rng.choice(forms.conditions).unwrap(), &[]);
        Claim {
            domain,
            left,
            right,
            condition,
            assumptions: rng.choice(assumptions).unwrap().to_vec(),
        }
    }

    pub fn assumes(&self, name: &str) -> bool {
        self.assumptions.contains(&name)
    }

    /// The same claim, under just what `real-math` implies.
    pub fn of_floats(&self) -> Claim {
        Claim {
            assumptions: vec!["no-nan", "no-inf", "no-signed-zero"],
            ..self.clone()
        }
    }

    fn text(&self, expression: &Expression) -> String {
        let operands: Vec<String> = expression
            .operands
            .iter()
            .map(|operand| self.text(operand))
            .collect();
        let is_vector = self.domain == Domain::Vector;
        match (expression.head, &operands[..]) {
            ("x", []) if is_vector => "v".to_owned(),
            ("y", []) if is_vector => "v.yx".to_owned(),
            (name @ ("x" | "y" | "true"), []) => name.to_owned(),
            (literal, []) => match self.domain {
                Domain::Half => format!("({literal}.0f16)"),
                Domain::Integers { is_signed } => {
                    format!("{literal}{}8", if is_signed { 'i' } else { 'u' })
                }
                Domain::Vector => format!("vec({literal}i8, {literal}i8)"),
            },
            ("swap", [a]) if is_vector => format!("({a}).yx"),
            ("first", [a]) if is_vector => format!("({a}).xx"),
            ("swap" | "first" | "all" | "any", [a]) if !is_vector => a.clone(),
            ("neg", [a]) => format!("(-({a}))"),
            ("?", [condition, a, b]) => format!("({condition} ? {a} : {b})"),
            (name, _) if name.starts_with(char::is_alphabetic) => {
                format!("{name}({})", operands.join(", "))
            }
            (symbol, _) => format!("({})", operands.join(&format!(" {symbol} "))),
        }
    }
}

impl fmt::Display for Claim {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let declaration = match self.domain {
            Domain::Half => "x: f16",
            Domain::Integers { is_signed: true } => "x, y: i8",
            Domain::Integers { is_signed: false } => "x, y: u8",
            Domain::Vector => "v: i8x2",
        };
        let [left, right, condition] =
            [&self.left, &self.right, &self.condition].map(|side| self.text(side));
        let assuming = if self.assumptions.is_empty() {
            ""
        } else {
            " assuming "
        };
        write!(
            out,
            "{declaration}; :prove {left} => {right} if {condition}{assuming}{}",
            self.assumptions.join(", ")
        )
    }
}
