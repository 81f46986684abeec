//! Reads C and Python into the same tree as pleat's own language.
//!
//! The same text means different things in the three: `x & 1 == 0`, `3 / 2`, a `u8` plus a `u8`. What
//! differs in grouping is settled here. What depends on types is left in the tree as a [`Foreign`]
//! form, which `typing/dialects/` writes out in pleat's operations. Nothing after typing meets one.
//!
//! | File | Job |
//! | --- | --- |
//! | `tokens.rs` | Runs `grammar/c.pest` or `grammar/python.pest`. |
//! | `builder.rs` | Brackets and precedence, for both languages. |
//! | `c/`, `python.rs` | Each language's operators, literals and declarations. |
//! | `statements.rs` | Assignments, facts and claims. |
//! | `comments.rs` | Takes C's comments out of lines, before they are cut into statements. |

mod builder;
mod c;
pub(super) mod comments;
mod python;
mod python_bools;
mod statements;
mod tokens;

pub(super) use c::scalar_of_c_type;
pub use c::{Declarator, Initializer};
pub use statements::ForeignStatement;

/// What the reader of C's functions needs, to find its way through their statements.
pub mod c_tokens {
    pub use super::builder::{check_name, unexpected};
    pub use super::c::declarations::{Shaped, declarator};
    pub use super::c::types::{named as type_named, of_value as type_of_value};
    pub use super::c::{skip_expression, starts_function};
    pub use super::tokens::{Kind, Tokens};
}

use super::Symbol;
use crate::ir::{Assumption, Assumptions, Op};

/// The language that expressions are read in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Dialect {
    #[default]
    Pleat,
    C,
    Python,
}

impl Dialect {
    pub const NAMED: [(&str, Dialect); 3] = [
        ("pleat", Dialect::Pleat),
        ("c", Dialect::C),
        ("python", Dialect::Python),
    ];

    pub fn from_name(name: &str) -> Option<Dialect> {
        let (_, dialect) = Dialect::NAMED.iter().find(|(own, _)| *own == name)?;
        Some(*dialect)
    }

    /// The word after `:dialect`.
    pub fn name(self) -> &'static str {
        Dialect::NAMED[self as usize].0
    }

    /// The language's name in a sentence.
    pub fn title(self) -> &'static str {
        match self {
            Dialect::Pleat => "pleat",
            Dialect::C => "C",
            Dialect::Python => "Python",
        }
    }

    /// The lines that run `statement`, which is in this dialect, in a script that is in pleat's.
    pub fn script_for(self, statement: &str) -> String {
        match self {
            Dialect::Pleat => statement.to_owned(),
            _ => format!(":dialect {}\n{statement}\n:dialect pleat", self.name()),
        }
    }

    /// What the language lets a compiler assume.
    pub fn assumptions(self) -> Assumptions {
        match self {
            Dialect::C => Assumptions::NONE | Assumption::NoOverflow | Assumption::NoUndefined,
            Dialect::Pleat | Dialect::Python => Assumptions::NONE,
        }
    }
}

/// An operation that has the meaning which C or Python gives it.
#[derive(Clone, Copy, Debug)]
pub enum Foreign {
    /// Python's `//` is [`Op::FloorDiv`], and its `%` is [`Op::Mod`].
    Operator(Op),
    /// The name may have a module before it, as in `np.floor`.
    Call(Symbol),
    /// C's integer promotion alone: a unary `+`, or a comparison that is used as a number.
    Promotion,
    SizeOf,
    /// C's `a = b`, or with an operator `a += b` and `++a`. Only a function can hold one.
    Assign(Option<Op>),
    /// `a++` or `a--`, which has the value from before. Its operands are `a` and 1.
    PostAssign(Op),
}
