//! A rule as Mesa writes it: the tree, its reader and its printer.

mod constants;
mod formula;
mod formula_reader;
mod labels;
mod printer;
mod reader;
mod tokens;
mod transform;

pub use formula::{FloatMode, Formula, OptionValue};
pub use reader::{is_tuple, read};
pub use transform::{Exactness, Form, Literal, Node, NodeIndex, Transform, Variable};

/// The deepest that tuples may nest, since much of what walks a rule recurses.
pub const DEPTH_LIMIT: usize = 200;
/// The most nodes that a rule may have.
pub const NODE_LIMIT: usize = 5_000;
