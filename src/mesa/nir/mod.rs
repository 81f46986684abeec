//! NIR's vocabulary: its opcodes, and the conditions that a rule may put in brackets.

mod flags;
pub mod helpers;
mod opcodes;
pub mod partial;
mod signatures;

pub use flags::{Flag, Mark};
pub use helpers::Helper;
pub use opcodes::{Base, Opcode, Port, Trait};

/// What a replacement may ask of the instructions that it makes. None of it bears on their values.
const PRESERVATIONS: [&str; 3] = ["preserve_sz", "preserve_nan_inf", "preserve_nan_inf_sz"];

/// One of the names in the brackets of a variable or an opcode.
#[derive(Clone, Debug, PartialEq)]
pub enum Condition {
    /// A test of a variable: `'b(is_odd)'`.
    Helper(&'static Helper),
    /// A test of an instruction: `('fmul(is_used_once)', a, b)`.
    Flag(Flag),
    /// A request of the replacement: `('fmul(preserve_sz)', a, b)`.
    Preservation(&'static str),
    /// A name that pleat does not know. The rule can still be printed, and inference refuses it.
    Unknown(String),
}

impl Condition {
    pub fn read(name: &str) -> Condition {
        if let Some(helper) = Helper::find(name) {
            Condition::Helper(helper)
        } else if let Some(flag) = Flag::find(name) {
            Condition::Flag(flag)
        } else if let Some(known) = PRESERVATIONS.into_iter().find(|known| *known == name) {
            Condition::Preservation(known)
        } else {
            Condition::Unknown(name.to_owned())
        }
    }

    pub fn name(&self) -> &str {
        match self {
            Condition::Helper(helper) => helper.name,
            Condition::Flag(flag) => flag.name(),
            Condition::Preservation(name) => name,
            Condition::Unknown(name) => name,
        }
    }

    /// The names that a search may use.
    pub fn searchable_names() -> impl Iterator<Item = &'static str> {
        let helpers = helpers::HELPERS.iter().map(|helper| helper.name);
        helpers.chain(Flag::names())
    }
}
