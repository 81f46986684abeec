//! A rule as Mesa writes it: a search, a replacement and perhaps a condition on the driver's options.

use crate::diagnostic::Span;
use std::fmt::{self, Write};

/// The position of a node in its [`Transform`].
pub type At = usize;

/// The letters that name a vector's lanes. `xyzw` name the first four too.
const LANE_LETTERS: &str = "abcdefghijklmnop";

/// The marks among an opcode's conditions, which loosen what the rule promises and test nothing of the values.
pub const FLOAT_MARKS: [&str; 4] = ["nsz", "nnan", "ninf", "contract"];

#[derive(Clone, Debug, Default)]
pub struct Transform {
    /// Sources come before their users: first the search's nodes, then the replacement's. No node has two users.
    pub nodes: Vec<Node>,
    pub search: At,
    /// In C, over the driver's options.
    pub condition: Option<String>,
    /// In C, over the values that were matched.
    pub when: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Node {
    pub form: Form,
    pub size: Option<u32>,
    /// What stands in brackets: helpers and marks.
    pub conditions: Vec<String>,
    pub swizzle: Vec<u8>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Form {
    Literal(Literal),
    Variable {
        name: String,
        is_constant: bool,
        base: Option<Base>,
    },
    Operation {
        opcode: String,
        exactness: Exactness,
        sources: Vec<At>,
    },
}

/// The Python type decides how a literal is matched and built, whatever the opcode reads.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Literal {
    Bool(bool),
    Int(i128),
    Float(f64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exactness {
    Plain,
    /// `~`
    Inexact,
    /// `!`
    Exact,
    /// `ignore_exact(…)`
    Ignored,
}

/// How an opcode reads or writes bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Base {
    Int,
    Uint,
    Float,
    Bool,
}

impl Base {
    pub const NAMED: [(&str, Base); 4] = [
        ("int", Base::Int),
        ("uint", Base::Uint),
        ("float", Base::Float),
        ("bool", Base::Bool),
    ];

    pub fn name(self) -> &'static str {
        Base::NAMED[self as usize].0
    }
}

pub fn lane_of(letter: char) -> Option<u8> {
    "xyzw"
        .find(letter)
        .or_else(|| LANE_LETTERS.find(letter))
        .map(|lane| lane as u8)
}

impl Node {
    pub fn new(form: Form) -> Node {
        Node {
            form,
            size: None,
            conditions: Vec::new(),
            swizzle: Vec::new(),
            span: Span::default(),
        }
    }

    pub fn sources(&self) -> &[At] {
        if let Form::Operation { sources, .. } = &self.form {
            sources
        } else {
            &[]
        }
    }

    pub fn opcode(&self) -> Option<&str> {
        if let Form::Operation { opcode, .. } = &self.form {
            Some(opcode)
        } else {
            None
        }
    }

    pub fn variable(&self) -> Option<&str> {
        if let Form::Variable { name, .. } = &self.form {
            Some(name)
        } else {
            None
        }
    }

    pub fn has(&self, condition: &str) -> bool {
        self.conditions.iter().any(|own| own == condition)
    }

    pub fn is_inexact(&self) -> bool {
        matches!(
            self.form,
            Form::Operation {
                exactness: Exactness::Inexact,
                ..
            }
        )
    }

    /// What stands between the quotes.
    fn label(&self) -> String {
        let (mut label, base) = match &self.form {
            Form::Literal(_) => return String::new(),
            Form::Variable {
                name,
                is_constant,
                base,
            } => (
                ["", "#"][usize::from(*is_constant)].to_owned() + name,
                *base,
            ),
            Form::Operation {
                opcode, exactness, ..
            } => (
                ["", "~", "!", ""][*exactness as usize].to_owned() + opcode,
                None,
            ),
        };
        if base.is_some() || self.size.is_some() {
            label += &format!("@{}", base.map_or("", Base::name));
            label.extend(self.size.map(|size| size.to_string()));
        }
        if !self.conditions.is_empty() {
            label += &format!("({})", self.conditions.join(","));
        }
        let letters = if self.swizzle.iter().all(|&lane| lane < 4) {
            "xyzw"
        } else {
            LANE_LETTERS
        };
        label.extend(self.swizzle.first().map(|_| '.'));
        label.extend(
            self.swizzle
                .iter()
                .filter_map(|&lane| letters.chars().nth(lane.into())),
        );
        label
    }
}

impl Transform {
    pub fn push(&mut self, node: Node) -> At {
        self.nodes.push(node);
        self.nodes.len() - 1
    }

    pub fn replacement(&self) -> At {
        self.nodes.len() - 1
    }

    pub fn searched(&self) -> &[Node] {
        &self.nodes[..=self.search]
    }

    pub fn has_opcode(&self, name: &str) -> bool {
        self.nodes.iter().any(|node| node.opcode() == Some(name))
    }

    /// Where a variable first stands.
    pub fn first_use(&self, name: &str) -> Option<At> {
        self.searched()
            .iter()
            .position(|node| node.variable() == Some(name))
    }

    /// The tuple at `at`.
    pub fn text(&self, at: At) -> String {
        let mut text = String::new();
        self.write(at, &mut text);
        text
    }

    fn write(&self, at: At, out: &mut String) {
        let (node, label) = (&self.nodes[at], self.nodes[at].label());
        match &node.form {
            Form::Literal(literal) => _ = write!(out, "{literal}"),
            // Mesa's file gives these five letters names in Python.
            Form::Variable { .. } if matches!(&*label, "a" | "b" | "c" | "d" | "e") => {
                out.push_str(&label)
            }
            Form::Variable { .. } => _ = write!(out, "'{label}'"),
            Form::Operation {
                exactness, sources, ..
            } => {
                _ = write!(
                    out,
                    "{}('{label}'",
                    if *exactness == Exactness::Ignored {
                        "ignore_exact"
                    } else {
                        ""
                    }
                );
                for &source in sources {
                    out.push_str(", ");
                    self.write(source, out);
                }
                out.push(')');
            }
        }
    }
}

impl fmt::Display for Transform {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(
            out,
            "({}, {}",
            self.text(self.search),
            self.text(self.replacement())
        )?;
        if let Some(condition) = &self.condition {
            write!(out, ", '{condition}'")?;
        }
        if let Some(when) = &self.when {
            write!(out, ", when('{when}')")?;
        }
        out.write_char(')')
    }
}

impl fmt::Display for Literal {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Literal::Bool(value) => out.write_str(if value { "True" } else { "False" }),
            Literal::Int(value) if value >= 255 && value % 10 != 0 || value > 0xffff => {
                write!(out, "{value:#x}")
            }
            Literal::Int(value) => write!(out, "{value}"),
            Literal::Float(value) if value.is_nan() => out.write_str("float('nan')"),
            Literal::Float(value) if value.is_infinite() => write!(out, "float('{value}')"),
            Literal::Float(value) => write!(out, "{value:?}"),
        }
    }
}
