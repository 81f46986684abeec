//! The names that can be called without being declared.

use super::defined;
use super::shorthand::{SHORTHANDS, Shorthand};
use crate::ir::{Op, Predicate, Scalar, Type};
use rustc_hash::FxHashMap;
use std::sync::LazyLock;

/// Functions of an operand's type, which let one rule serve every width: name, help and example.
pub const HELPERS: [(&str, &str, &str); 5] = [
    (
        "bitwidth",
        "The number of bits in the operand's type, as a weak constant.",
        "bitwidth(1u16)",
    ),
    (
        "minval",
        "The least finite value of the operand's type.",
        "minval(1i8)",
    ),
    (
        "maxval",
        "The greatest finite value of the operand's type.",
        "maxval(1.0f16)",
    ),
    (
        "signed",
        "The same bits, as the signed type of the same width.",
        "signed(255u8)",
    ),
    (
        "unsigned",
        "The same bits, as the unsigned type of the same width.",
        "unsigned(-1i8)",
    ),
];

/// Names from NumPy, C and shading languages, and pleat's name for the same function.
const SYNONYMS: [(&str, &str); 23] = [
    ("arcsin", "asin"),
    ("arccos", "acos"),
    ("arctan2", "atan2"),
    ("arcsinh", "asinh"),
    ("arccosh", "acosh"),
    ("arctanh", "atanh"),
    ("angle", "arg"),
    ("absolute", "abs"),
    ("fabsf", "abs"),
    ("where", "select"),
    ("clip", "clamp"),
    ("rint", "round"),
    ("power", "pow"),
    ("ln", "log"),
    ("arctan", "atan"),
    ("conjugate", "conj"),
    ("floor_divide", "floordiv"),
    ("sqrtf", "sqrt"),
    ("saturate", "sat"),
    ("mix", "lerp"),
    ("vec2", "vec"),
    ("vec3", "vec"),
    ("vec4", "vec"),
];

/// Every built-in name that can be called, types aside.
pub fn function_names() -> impl Iterator<Item = &'static str> {
    let operations = Op::functions().map(Op::spelling);
    let helpers = HELPERS.iter().map(|(name, ..)| *name);
    operations
        .chain(["pow", "dble", "cse", "bitcast"])
        .chain(helpers)
        .chain(SHORTHANDS.iter().map(|shorthand| shorthand.name))
        .chain(defined::names())
}

/// Whether `name(…)` means something without a declaration.
pub fn is_built_in(name: &str) -> bool {
    Builtin::find(name).is_some()
}

/// What a built-in name means before a `(`.
#[derive(Clone, Copy)]
pub(super) enum Builtin {
    Operation(Op),
    /// A type's name, as in `u8(x)`.
    Conversion(Type),
    Helper(Helper),
    Shorthand(&'static Shorthand),
    /// A test that only a rule's condition may make, such as `const(a)`.
    Condition(Op),
    /// The same, from Mesa's rules.
    Predicate(Predicate),
    /// A function of `rules/nir.defs`, with the text of its definition.
    Defined(&'static str),
}

/// A function that typing works out by itself, so that it has no node. See [`HELPERS`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Helper {
    /// `cse(x)` is `x`: equal parts are shared in any case.
    Cse,
    BitWidth,
    MinValue,
    MaxValue,
    Signed,
    Unsigned,
}

/// Whether `name` is a function that only a rule's condition may call, such as `const`.
pub fn is_rule_term(name: &str) -> bool {
    matches!(
        Builtin::find(name),
        Some(Builtin::Condition(_) | Builtin::Predicate(_))
    )
}

impl Builtin {
    pub fn find(name: &str) -> Option<Builtin> {
        static TABLE: LazyLock<FxHashMap<&str, Builtin>> = LazyLock::new(Builtin::table);
        if let Some(&builtin) = TABLE.get(name) {
            return Some(builtin);
        }
        match Type::from_name(name) {
            Some(ty) => Some(Builtin::Conversion(ty)),
            None => defined::find(name).map(Builtin::Defined),
        }
    }

    /// All but the defined functions and the rarer spellings of types.
    fn table() -> FxHashMap<&'static str, Builtin> {
        let mut table = FxHashMap::from_iter([
            ("pow", Builtin::Operation(Op::Pow)),
            ("dble", Builtin::Operation(Op::Real)),
            ("cse", Builtin::Helper(Helper::Cse)),
            ("bitwidth", Builtin::Helper(Helper::BitWidth)),
            ("minval", Builtin::Helper(Helper::MinValue)),
            ("maxval", Builtin::Helper(Helper::MaxValue)),
            ("signed", Builtin::Helper(Helper::Signed)),
            ("unsigned", Builtin::Helper(Helper::Unsigned)),
        ]);
        for op in Op::functions() {
            table.insert(op.spelling(), Builtin::Operation(op));
        }
        for op in [Op::IsConst, Op::UsedOnce, Op::OptionIsOn] {
            table.insert(op.spelling(), Builtin::Condition(op));
        }
        for shorthand in &SHORTHANDS {
            table.insert(shorthand.name, Builtin::Shorthand(shorthand));
        }
        for predicate in Predicate::ALL {
            table.insert(predicate.name(), Builtin::Predicate(predicate));
        }
        for scalar in Scalar::ALL {
            table.insert(scalar.name(), Builtin::Conversion(scalar.into()));
        }
        for (synonym, own) in SYNONYMS {
            table.insert(synonym, table[own]);
        }
        table
    }
}
