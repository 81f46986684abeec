//! The intermediate representation (IR): types, values, the operator table, and the arena that
//! holds expressions as a graph of shared nodes.

mod arena;
mod assumption;
mod bases;
mod core_ops;
mod cost_class;
mod declared;
pub mod derived;
mod families;
mod kinds;
mod node;
mod op;
mod predicate;
mod scalar;
mod table;
mod types;
mod value;

pub use arena::Arena;
pub use assumption::{Assumption, Assumptions};
pub use bases::{Base, Bases, Role};
pub use core_ops::{FloatOp, IntOp};
pub use cost_class::CostClass;
pub use declared::Declared;
pub use families::Families;
pub use kinds::Kinds;
pub use node::{Id, Ids, Swizzle};
pub use op::{Notation, Op, Precedence, Signature};
pub use predicate::Predicate;
pub use scalar::Scalar;
pub use table::Table;
pub use types::Type;
pub use value::Value;
