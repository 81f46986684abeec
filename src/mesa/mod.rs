//! The rewrite rules of Mesa, the open-source graphics drivers: read, proved, run, and written back.
//!
//! Mesa compiles shaders through an intermediate representation called NIR, and keeps its peephole rules as Python
//! tuples. This one says that `a * 8` may become `a << 3`, unless the driver has the option `lower_bitops`:
//!
//! ```text
//! (('imul', 'a@32', 8), ('ishl', a, 3), '!options->lower_bitops')
//!  the search           the replacement  the condition, in C
//! ```
//!
//! | NIR's word | Meaning |
//! | --- | --- |
//! | transform | One such rule. |
//! | opcode | An operation. Values are bare bits, and the opcode says how to read them: `iadd` or `fadd`. |
//! | source | An operand. |
//! | size | A value's width in bits. `'a@32'` fixes one; a rule without any stands for every legal size. |
//! | lane | One component of a vector. A swizzle picks lanes: `'v.yx'`. |
//! | helper | A named test of a variable: `'b(is_odd)'`. `'#b'` matches only constants. |
//! | mark | A licence to be inexact: `'~fadd'` may round differently, and `'fadd(nsz)'` may change a zero's sign. |
//! | pass | A list of rules, of which the first that matches wins. |
//!
//! A rule goes through the folders in this order. `docs/mesa.md` is the user's view.
//!
//! | Folder | Job |
//! | --- | --- |
//! | `nir` | What NIR's opcodes, helpers and marks mean. |
//! | `notation` | Text to a `Transform`, and back. `file.rs` reads all the rules of one of Mesa's files. |
//! | `inference` | The sizes, lanes and types that a transform leaves open. |
//! | `translate` | A transform to claims for the prover, and to a rule for the optimizer. |
//! | `triage` | The verdict, and for a wrong rule the kind of its fault and the repair. |
//! | `lints` | Rules that repeat, hide or undo each other. |
//! | `export` | The other way: pleat's expressions and rules to tuples. |

pub mod export;
mod file;
mod inference;
mod lints;
mod nir;
mod notation;
#[cfg(test)]
mod tests;
mod translate;
mod triage;
mod version;

pub use file::{STAND_IN, rules_of};
pub use lints::{Earlier, Entry, Overlap, Preemption, cycles};
pub use notation::{is_tuple, read};
pub use triage::{Class, Triage};
