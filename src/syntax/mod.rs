//! Text to trees with spans, and expressions back to text.

mod brackets;
mod builder;
mod literal;
mod mistakes;
mod parser;
mod printer;
mod splitter;
mod tree;

pub use builder::unknown_type;
pub use literal::{Literal, Number, complex_sum_text, value_text};

pub use parser::{
    Claim, Statement, assumption, parse_argument, parse_claim, parse_definition, parse_statement,
};
pub use printer::{
    Place, Printed, Width, integer_literal, print, print_marked, print_untyped, swizzle_text,
};
pub use splitter::{RawStatement, Splitter};
pub use tree::{Annotation, Declaration, Form, Named, Origin, Ref, Symbol, Tree};
