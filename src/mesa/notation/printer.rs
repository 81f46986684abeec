//! Prints a rule as Mesa would write it. The text reads back as the same rule.

use super::labels::{LANE_LETTERS, SHORT_LANE_LETTERS};
use super::{Exactness, Form, Literal, Node, NodeIndex, Transform};
use crate::mesa::nir::{Base, Condition};
use std::fmt::{self, Display, Formatter};

/// The variables that Mesa's file declares in Python, so that they need no quotes.
const BARE_VARIABLES: [&str; 5] = ["a", "b", "c", "d", "e"];

impl Transform {
    /// The tuple, variable or literal at `at`.
    pub fn text(&self, at: NodeIndex) -> String {
        fmt::from_fn(|out| self.write_node(at, out)).to_string()
    }

    fn write_node(&self, at: NodeIndex, out: &mut Formatter) -> fmt::Result {
        let node = &self.nodes[at];
        match &node.form {
            Form::Literal(literal) => write!(out, "{literal}"),
            Form::Variable(variable) => {
                let hash = if variable.is_constant { "#" } else { "" };
                let label = format!("{hash}{}{}", variable.name, suffixes(node));
                if BARE_VARIABLES.contains(&label.as_str()) {
                    write!(out, "{label}")
                } else {
                    write!(out, "'{label}'")
                }
            }
            Form::Operation {
                opcode,
                exactness,
                sources,
            } => {
                let opening = match exactness {
                    Exactness::Plain => "('",
                    Exactness::Inexact => "('~",
                    Exactness::Exact => "('!",
                    Exactness::Ignored => "ignore_exact('",
                };
                write!(out, "{opening}{opcode}{}'", suffixes(node))?;
                for &source in sources {
                    write!(out, ", ")?;
                    self.write_node(source, out)?;
                }
                write!(out, ")")
            }
        }
    }
}

/// What follows the name in a label: `@bool32(helper).x`.
fn suffixes(node: &Node) -> String {
    let mut text = String::new();

    let base = node.variable().and_then(|variable| variable.base);
    if base.is_some() || node.size.is_some() {
        text.push('@');
        text += base.map_or("", Base::name);
    }
    if let Some(size) = node.size {
        text += &size.to_string();
    }

    if !node.conditions.is_empty() {
        let names: Vec<&str> = node.conditions.iter().map(Condition::name).collect();
        text += &format!("({})", names.join(","));
    }

    if !node.swizzle.is_empty() {
        let is_short = node.swizzle.iter().all(|&lane| lane < 4);
        let letters = if is_short {
            SHORT_LANE_LETTERS
        } else {
            LANE_LETTERS
        };
        text.push('.');
        for &lane in &node.swizzle {
            text.extend(letters.chars().nth(lane.into()));
        }
    }
    text
}

impl Display for Transform {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let search = self.text(self.search);
        let replacement = self.text(self.replacement());
        write!(out, "({search}, {replacement}")?;
        if let Some(condition) = &self.condition {
            write!(out, ", '{condition}'")?;
        }
        if let Some(when) = &self.when {
            write!(out, ", when('{when}')")?;
        }
        write!(out, ")")
    }
}

impl Display for Literal {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match *self {
            Literal::Bool(true) => write!(out, "True"),
            Literal::Bool(false) => write!(out, "False"),
            Literal::Int(value) if looks_like_mask(value) => write!(out, "{value:#x}"),
            Literal::Int(value) => write!(out, "{value}"),
            Literal::Float(value) if value.is_nan() => write!(out, "float('nan')"),
            Literal::Float(value) if value.is_infinite() => write!(out, "float('{value}')"),
            Literal::Float(value) => write!(out, "{value:?}"),
        }
    }
}

/// Whether an integer reads better in hexadecimal: `0xff` does, and `32` and `1000` do not.
fn looks_like_mask(value: i128) -> bool {
    value > 0xffff || (value >= 0xff && value % 10 != 0)
}
