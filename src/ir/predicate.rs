//! The tests of how a value is computed or used, which the conditions of Mesa's rules have.
//!
//! They are all one operation, [`Op::Predicate`](super::Op), whose detail says which. So no
//! interpreter of the IR knows of them: only the matcher gives them a meaning.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Predicate {
    /// It is a product of floats, perhaps negated.
    IsProduct,
    /// It is the sign of a float, perhaps negated.
    IsSign,
    /// Its users compute with it as a float, and do not read its bits.
    UsedAsFloat,
    /// Something other than `sat` uses it.
    UsedUnsaturated,
    /// Only additions use it.
    OnlyAdded,
    /// Its users ignore its high bits.
    LowBitsUsed,
}

impl Predicate {
    /// In the order of the declaration.
    pub const ALL: [Predicate; 6] = [
        Predicate::IsProduct,
        Predicate::IsSign,
        Predicate::UsedAsFloat,
        Predicate::UsedUnsaturated,
        Predicate::OnlyAdded,
        Predicate::LowBitsUsed,
    ];

    /// How a rule's condition calls it.
    pub fn name(self) -> &'static str {
        match self {
            Predicate::IsProduct => "is_fmul",
            Predicate::IsSign => "is_fsign",
            Predicate::UsedAsFloat => "is_only_used_as_float",
            Predicate::UsedUnsaturated => "is_used_by_non_fsat",
            Predicate::OnlyAdded => "is_only_added",
            Predicate::LowBitsUsed => "only_low_bits_used",
        }
    }

    /// What its node has for a detail.
    pub fn detail(self) -> u32 {
        self as u32
    }

    pub fn of_detail(detail: u32) -> Predicate {
        Predicate::ALL[detail as usize]
    }
}
