//! What the prover has to say of a claim, as plain data.

use crate::ir::{Assumptions, Type, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Proved,
    Refuted,
    /// No proof, and no counterexample among inputs that met the condition.
    Tested,
    /// No input meets the condition, or none was found that does.
    Unknown,
    /// The claim uses something that the prover has no model of.
    Unsupported,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Verdict::Proved => "proved",
            Verdict::Refuted => "refuted",
            Verdict::Tested => "tested",
            Verdict::Unknown => "unknown",
            Verdict::Unsupported => "unsupported",
        }
    }
}

/// How a verdict was reached. The cheapest method comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Method {
    Search,
    Structure,
    Polynomials,
    Conjunctions,
    Enumeration,
    Sat,
    Arithmetic,
    Cases,
    OutsideSolver,
}

impl Method {
    pub fn name(self) -> &'static str {
        match self {
            Method::Search => "search",
            Method::Structure => "structure",
            Method::Polynomials => "polynomials",
            Method::Conjunctions => "conjunctions",
            Method::Enumeration => "enumeration",
            Method::Sat => "sat",
            Method::Arithmetic => "arithmetic",
            Method::Cases => "cases",
            Method::OutsideSolver => "solver",
        }
    }

    /// Words that can follow "proved by" or "refuted by".
    pub fn description(self) -> &'static str {
        match self {
            Method::Search => "trying edge values and seeded inputs",
            Method::Structure => "expanding the definitions",
            Method::Polynomials => "multiplying out",
            Method::Conjunctions => "multiplying out, with bitwise terms as sums of conjunctions",
            Method::Enumeration => "trying every input",
            Method::Sat => "bit-blasting to SAT",
            Method::Arithmetic => "reasoning about equations and inequalities",
            Method::Cases => "splitting into cases",
            Method::OutsideSolver => "the outside solver",
        }
    }
}

/// The verdict on a claim at all the types that it stands for.
#[derive(Clone, Debug)]
pub struct Outcome {
    pub verdict: Verdict,
    /// The method of the counterexample, or the costliest that a proof needed. `Search` for a
    /// tested claim.
    pub method: Option<Method>,
    /// One for each typing, in the order given.
    pub typings: Vec<TypingOutcome>,
    /// Of the first typing that is refuted.
    pub counterexample: Option<Counterexample>,
    /// A smallest set under which a refuted claim is proved. It stands alone, in place of what the
    /// claim assumed.
    pub holds_with: Option<Assumptions>,
    /// The first set, if it comes before `holds_with`, under which the claim is neither refuted nor
    /// proved.
    pub tested_with: Option<Assumptions>,
    /// Why the verdict is `Unknown` or `Unsupported`.
    pub message: Option<String>,
    /// What went wrong with the outside solver. The verdict is then the embedded prover's.
    pub solver_error: Option<String>,
    /// Whether the cancel hook cut the work short. What is proved or refuted is so all the same.
    pub is_cancelled: bool,
}

impl Outcome {
    /// Whether the verdict, under `real-math`, rests on the claim's being exact for floats.
    pub fn is_of_floats(&self) -> bool {
        matches!(self.verdict, Verdict::Proved | Verdict::Tested)
            && self.typings.iter().any(|typing| typing.is_of_floats)
    }
}

/// The verdict at one typing, which is one choice of a type for each variable.
#[derive(Clone, Debug)]
pub struct TypingOutcome {
    /// Each variable's name and type.
    pub variables: Vec<(String, Type)>,
    /// The type of the two sides.
    pub ty: Type,
    pub verdict: Verdict,
    pub method: Option<Method>,
    /// The inputs that the search tried and that met the condition and the promises.
    pub inputs_tested: u64,
    /// Whether a claim under `real-math` stands because it is exact for floats. It may be false of
    /// real numbers.
    pub is_of_floats: bool,
    /// Whether no input can meet the condition and the promises. The verdict is then `Unknown`, and
    /// the claim as a whole does not stand for this typing.
    pub is_vacuous: bool,
    pub message: Option<String>,
}

/// An input at which a claim fails, with what each side computes there.
#[derive(Clone, Debug)]
pub struct Counterexample {
    /// An index into the typings.
    pub typing: usize,
    /// Variables, opaque reads, and the iterations of loops.
    pub inputs: Vec<Observation>,
    /// The operations of the left side, operands first and the whole side last. A huge side has
    /// only its outermost.
    pub left: Vec<Observation>,
    pub right: Vec<Observation>,
    /// Whether floats were computed as exact rationals.
    pub is_real_math: bool,
    /// Whether the exact sides are so close that rounding a constant can account for it.
    pub is_within_rounding: bool,
}

/// The value of one expression.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Observation {
    pub expression: String,
    pub ty: Type,
    /// Reads back at `ty`. Under `real-math` an operation may also give `1/3`, `about 1.414` or
    /// `undefined`.
    pub value: String,
    /// The same value, unless it was computed under `real-math`.
    pub lanes: Vec<Value>,
    /// `0x80000000`, for a scalar integer or float that has bits.
    pub hex: Option<String>,
    /// The same bits, spaced into bytes, or into a float's sign, exponent and fraction.
    pub bits: Option<String>,
}
