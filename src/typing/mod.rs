//! Type checking and elaboration: gives every part of a tree its type, and builds its nodes with
//! each conversion explicit.
//!
//! Types flow from operands to their users. With `i: i32` and `x: f32`, `i + x` becomes
//! `f64(i) + f64(x)`. A literal has no type until it meets one, so it waits as a weak term, and an
//! undeclared variable gets its type from a pass of inference between two passes of typing.
//! In the nodes that come out, no operation converts its operands by itself.
//!
//! | File | Job |
//! | --- | --- |
//! | `typer.rs` | The loop over the tree, and what callers can ask afterwards. |
//! | `promotion.rs` | The common type of operands, and the conversions to it. |
//! | `weak.rs`, `settling.rs` | Weak literals: how they combine, and how they get a type. |
//! | `operation.rs`, `aggregate.rs` | The typing rule of each operation. |
//! | `builtin.rs`, `call.rs`, `defined.rs`, `shorthand.rs` | What `name(…)` means. |
//! | `dialects/` | What the operators and functions of C and Python mean. |
//! | `undeclared/`, `unknown.rs` | Type inference for undeclared variables, and stand-ins for other undeclared names. |
//! | `bases.rs` | The base that each literal was written in. |
//! | `domain.rs`, `warnings.rs`, `reason.rs` | Errors, warnings and explanations. |

mod aggregate;
mod bases;
mod builtin;
mod call;
mod carets;
pub mod defined;
mod dialects;
mod domain;
mod operation;
mod promotion;
mod reason;
mod settling;
mod shorthand;
mod typer;
mod undeclared;
mod unknown;
mod warnings;
mod weak;

pub use builtin::{HELPERS, function_names, is_built_in, is_rule_term};
pub use dialects::{CFunction, common_type_in_c};
pub use reason::{Conversion, explain_type};
pub use shorthand::SHORTHANDS;
pub use typer::Typer;

use crate::diagnostic::{Diagnostic, Span};
use crate::ir::{Declared, Id, Scalar};
use crate::syntax::{Dialect, Ref, Symbol};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use weak::WeakId;

/// What each declared name is.
pub type Declarations = FxHashMap<String, Declared>;

/// What a part of the tree has become.
#[derive(Clone, Copy, Debug)]
enum Term {
    /// A scalar or a vector.
    Typed(Id),
    /// Its type is still to come from what it meets.
    Weak(WeakId),
    /// An array, a record or a function. [`Typer::aggregates`] has its type.
    Aggregate(Id),
    /// The name in `option(NAME)`, which is no variable.
    OptionName(Symbol),
}

/// A term, and the place that an error about it points at.
#[derive(Clone, Copy, Debug)]
struct Operand {
    term: Term,
    span: Span,
}

type Operands = SmallVec<[Operand; 3]>;

/// What typing found, besides nodes.
#[derive(Clone, Debug, Default)]
pub struct Findings {
    /// The undeclared variables, with the types that they were given.
    pub assumed: Vec<(String, Scalar)>,
    /// The conversions that nobody wrote.
    pub conversions: Vec<Conversion>,
    pub warnings: Vec<Diagnostic>,
    /// The definition of each function of one expression that was expanded before typing.
    pub expanded: Vec<String>,
    /// What the statement was read as.
    pub dialect: Dialect,
    /// How that differs from what its text would mean in pleat's language, conversions aside.
    pub remarks: Vec<&'static str>,
    /// Whether a rule's `int(…)` or `float(…)` was given the type that its operand has already.
    pub has_idle_conversion: bool,
}

/// Where a tree's roots stand, which bears on the types of undeclared variables.
#[derive(Clone, Copy, Debug, Default)]
pub struct Setting {
    /// A root that is used as a condition.
    pub condition: Option<Ref>,
    /// Two roots that must have one type.
    pub sides: Option<(Ref, Ref)>,
    /// Whether this is a rule or a claim, which stands for every type of each variable's kind.
    pub is_generic: bool,
    /// Whether functions, arrays and records need no declarations.
    pub allows_unknown_names: bool,
}
