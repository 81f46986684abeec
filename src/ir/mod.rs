//! Types, values, the operator table and the arena of shared nodes.

mod arena;
mod assumption;
pub mod derived;
mod op;
mod types;
mod value;

pub use arena::{Arena, Id, Ids, Swizzle, Table};
pub use assumption::{Assumption, Assumptions};
pub use op::{Notation, Op, Precedence, Signature};
pub use types::{Declared, Kinds, Scalar, Type};
pub use value::Value;
