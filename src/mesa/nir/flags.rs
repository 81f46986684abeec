//! The conditions on an instruction, as in `('fmul(is_used_once,nsz)', a, b)`.

use crate::ir::Assumption;

/// A name in the brackets of an opcode in a search.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flag {
    // These ask who uses the result. They decide whether a rewrite pays, and not whether it is right.
    UsedOnce,
    UsedMoreThanOnce,
    HasMultipleUses,
    UsedByIf,
    NotUsedByIf,
    OnlyUsedByIf,
    UsedByNonFsat,
    OnlyUsedAsFloat,
    OnlyUsedByFadd,
    OnlyUsedByIadd,
    NotOnlyUsedByFadd,

    // These say that the users ignore a part of the result, so the replacement may get that part wrong.
    OnlyUsedAsFloatNsz,
    OnlyLower8BitsUsed,
    OnlyLower16BitsUsed,

    // These are promises about the instruction's own sources and result.
    NoSignedWrap,
    NoUnsignedWrap,
    NoSignedZero,
    NoNan,
    NoInf,
    /// The instruction may be fused with others, and so round differently.
    Contract,

    /// Tells Mesa's build to accept a search with many commutative opcodes. It tests nothing.
    ManyCommutative,
}

const NAMES: [(Flag, &str); 21] = [
    (Flag::UsedOnce, "is_used_once"),
    (Flag::NotUsedByIf, "is_not_used_by_if"),
    (Flag::UsedByIf, "is_used_by_if"),
    (Flag::OnlyUsedByIf, "is_only_used_by_if"),
    (Flag::UsedByNonFsat, "is_used_by_non_fsat"),
    (Flag::OnlyUsedAsFloat, "is_only_used_as_float"),
    (Flag::OnlyUsedAsFloatNsz, "is_only_used_as_float_nsz"),
    (Flag::OnlyUsedByFadd, "is_only_used_by_fadd"),
    (Flag::OnlyUsedByIadd, "is_only_used_by_iadd"),
    (Flag::NotOnlyUsedByFadd, "is_not_only_used_by_fadd"),
    (Flag::OnlyLower8BitsUsed, "only_lower_8_bits_used"),
    (Flag::OnlyLower16BitsUsed, "only_lower_16_bits_used"),
    (Flag::NoSignedWrap, "no_signed_wrap"),
    (Flag::NoUnsignedWrap, "no_unsigned_wrap"),
    (Flag::ManyCommutative, "many-comm-expr"),
    (Flag::NoSignedZero, "nsz"),
    (Flag::NoNan, "nnan"),
    (Flag::NoInf, "ninf"),
    (Flag::Contract, "contract"),
    (Flag::UsedMoreThanOnce, "is_used_more_than_once"),
    (Flag::HasMultipleUses, "has_multiple_uses"),
];

impl Flag {
    pub fn find(name: &str) -> Option<Flag> {
        let (flag, _) = NAMES.into_iter().find(|(_, known)| *known == name)?;
        Some(flag)
    }

    pub fn names() -> impl Iterator<Item = &'static str> {
        NAMES.into_iter().map(|(_, name)| name)
    }

    pub fn name(self) -> &'static str {
        let row = NAMES.into_iter().find(|(flag, _)| *flag == self);
        let (_, name) = row.expect("`NAMES` has a row for each flag");
        name
    }

    /// What pleat's optimizer asks of the instruction `a` before the rule fires, in the pleat language.
    pub fn test(self) -> &'static str {
        match self {
            Flag::UsedOnce => "used_once(a)",
            Flag::UsedMoreThanOnce | Flag::HasMultipleUses => "!used_once(a)",
            Flag::UsedByNonFsat => "is_used_by_non_fsat(a)",
            Flag::OnlyUsedAsFloat | Flag::OnlyUsedAsFloatNsz => "is_only_used_as_float(a)",
            Flag::OnlyUsedByFadd | Flag::OnlyUsedByIadd => "is_only_added(a)",
            Flag::NotOnlyUsedByFadd => "!is_only_added(a)",
            Flag::OnlyLower8BitsUsed | Flag::OnlyLower16BitsUsed => "only_low_bits_used(a)",

            // An expression has no `if` statement.
            Flag::UsedByIf | Flag::OnlyUsedByIf => "false",
            Flag::NotUsedByIf => "true",

            // A promise becomes an assumption of the rule, or a condition of its own.
            Flag::NoSignedWrap
            | Flag::NoUnsignedWrap
            | Flag::NoSignedZero
            | Flag::NoNan
            | Flag::NoInf
            | Flag::Contract
            | Flag::ManyCommutative => "true",
        }
    }

    /// Whether it only loosens what a float instruction has to compute.
    pub fn is_float_mark(self) -> bool {
        matches!(
            self,
            Flag::NoSignedZero | Flag::NoNan | Flag::NoInf | Flag::Contract
        )
    }
}

/// A mark that can repair a rule on floats. `(('fadd', a, 0.0), a)` is wrong for `-0.0`, and right as `'fadd(nsz)'`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    NoSignedZero,
    NoNan,
    NoInf,
    /// `~`, which stands before the opcode, and lets the whole rule treat floats as real numbers.
    Inexact,
}

impl Mark {
    pub const ALL: [Mark; 4] = [Mark::NoSignedZero, Mark::NoNan, Mark::NoInf, Mark::Inexact];

    /// The flag that spells it, if it stands in brackets.
    pub fn flag(self) -> Option<Flag> {
        match self {
            Mark::NoSignedZero => Some(Flag::NoSignedZero),
            Mark::NoNan => Some(Flag::NoNan),
            Mark::NoInf => Some(Flag::NoInf),
            Mark::Inexact => None,
        }
    }

    pub fn name(self) -> &'static str {
        self.flag().map_or("~", Flag::name)
    }

    /// The assumption of pleat's that says the same of every value.
    pub fn assumption(self) -> Assumption {
        match self {
            Mark::NoSignedZero => Assumption::NoSignedZero,
            Mark::NoNan => Assumption::NoNan,
            Mark::NoInf => Assumption::NoInf,
            Mark::Inexact => Assumption::RealMath,
        }
    }
}
