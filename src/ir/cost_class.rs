//! The classes of operation that a cost table gives a price to.

/// Operations that take about the same time on a processor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CostClass {
    Add,
    Logic,
    Shift,
    Compare,
    Select,
    Convert,
    Count,
    Mul,
    Div,
    FloatAdd,
    FloatMul,
    Fma,
    FloatDiv,
    Library,
    Load,
    Call,
}

use CostClass::*;

impl CostClass {
    /// Every class, in the order of the declaration.
    pub const ALL: [CostClass; 16] = [
        Add, Logic, Shift, Compare, Select, Convert, Count, Mul, Div, FloatAdd, FloatMul, Fma,
        FloatDiv, Library, Load, Call,
    ];

    /// The word for the class in `:cost` and in a file of costs.
    pub fn name(self) -> &'static str {
        match self {
            Add => "add",
            Logic => "logic",
            Shift => "shift",
            Compare => "compare",
            Select => "select",
            Convert => "convert",
            Count => "count",
            Mul => "mul",
            Div => "div",
            FloatAdd => "fadd",
            FloatMul => "fmul",
            Fma => "fma",
            FloatDiv => "fdiv",
            Library => "libm",
            Load => "load",
            Call => "call",
        }
    }

    pub fn from_name(name: &str) -> Option<CostClass> {
        CostClass::ALL
            .into_iter()
            .find(|class| class.name() == name)
    }

    /// The operations of the class, in words.
    pub fn covers(self) -> &'static str {
        match self {
            Add => "integer +, - and negation",
            Logic => "&, |, ^, ~ and conditions",
            Shift => "shifts and rotations",
            Compare => "comparisons",
            Select => "?:, min, max, abs and the like",
            Convert => "conversions, packing and moving lanes",
            Count => "popcount, clz, ctz and bitreverse",
            Mul => "integer * and mulhi",
            Div => "integer /, % and **",
            FloatAdd => "float +, - and rounding",
            FloatMul => "float *",
            Fma => "fma",
            FloatDiv => "float / and %, sqrt, rcp and rsqrt",
            Library => "exp, log, sin, ** and the like",
            Load => "array elements and fields",
            Call => "opaque functions",
        }
    }
}
