//! Text to trees with spans, and expressions back to text.
//!
//! | File | Job |
//! | --- | --- |
//! | `splitter.rs`, `opening.rs` | Cuts lines into statements. |
//! | `grammar.rs` | Runs `grammar/pleat.pest`, which gives tokens. |
//! | `parser.rs`, `builder/`, `types.rs`, `literal.rs` | Read statements, expressions, types and numbers out of the tokens. |
//! | `dialects/` | Reads C and Python into the same trees. |
//! | `mistakes/` | Says why text did not parse. |
//! | `tree.rs`, `named.rs` | An expression as it was written, and one that has a name. |
//! | `printer/`, `brackets.rs` | Nodes back to text. |

mod brackets;
mod builder;
mod dialects;
mod grammar;
mod literal;
mod mistakes;
mod named;
mod opening;
mod parser;
mod printer;
mod splitter;
mod tree;
mod types;

pub use dialects::{Declarator, Dialect, Foreign, ForeignStatement, Initializer, c_tokens};
pub use literal::{Literal, Number, complex_sum_text, value_text};
pub use named::{Declaration, Named, Origin};
pub use opening::{Opening, opening};
pub use parser::{
    Claim, Statement, assumption, is_reserved, parse_argument, parse_claim, parse_definition,
    parse_statement,
};
pub use printer::{
    Abbreviation, Place, Printed, Width, integer_literal, print, print_abbreviated,
    print_definition, print_marked, print_untyped, swizzle_text,
};
pub use splitter::{RawStatement, Splitter, is_space, is_word_char};
pub use tree::{Annotation, Fallback, Form, Ref, Symbol, Tree};
pub use types::unknown_type;
