//! A rule's condition, as a propositional formula over the driver's options.
//!
//! A driver tells NIR what its hardware lacks by setting options, and a rule's condition asks about them:
//! `'options->lower_fsat && !options->lower_fminmax'`. `formula_reader.rs` makes the formula from that C.

use crate::ir::{Assumption, Assumptions};

#[derive(Clone, Debug, PartialEq)]
pub enum Formula {
    /// The option of this name is on.
    Option(String),
    Not(Box<Formula>),
    /// A conjunction. That of no parts is true.
    All(Vec<Formula>),
    /// A disjunction. That of no parts is false.
    Any(Vec<Formula>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct OptionValue<'a> {
    pub name: &'a str,
    pub is_on: bool,
}

impl Formula {
    /// The options that it names, once for each place where they stand.
    pub fn names(&self) -> Vec<&str> {
        match self {
            Formula::Option(name) => vec![name],
            Formula::Not(inner) => inner.names(),
            Formula::All(parts) | Formula::Any(parts) => {
                parts.iter().flat_map(Formula::names).collect()
            }
        }
    }

    /// The values that options plainly must have for it to hold. `a && !b` demands two, and `a || b` none.
    pub fn demands(&self) -> Vec<OptionValue<'_>> {
        self.demands_for(true)
    }

    fn demands_for(&self, truth: bool) -> Vec<OptionValue<'_>> {
        let parts = match self {
            Formula::Option(name) => return vec![OptionValue { name, is_on: truth }],
            Formula::Not(inner) => return inner.demands_for(!truth),
            // Each part of a true conjunction is true, and each part of a false disjunction is false.
            Formula::All(parts) if truth || parts.len() == 1 => parts,
            Formula::Any(parts) if !truth || parts.len() == 1 => parts,
            _ => return Vec::new(),
        };
        parts
            .iter()
            .flat_map(|part| part.demands_for(truth))
            .collect()
    }

    /// Whether it holds for a driver that sets the options for which `is_on` holds, and no others.
    pub fn holds_with(&self, is_on: impl Fn(&str) -> bool) -> bool {
        self.truth(&|name| Some(is_on(name))) == Some(true)
    }

    /// Whether it holds wherever these options have these values, whatever the others are.
    pub fn follows_from(&self, known: &[OptionValue]) -> bool {
        let value_of = |name: &str| {
            let option = known.iter().find(|option| option.name == name)?;
            Some(option.is_on)
        };
        self.truth(&value_of) == Some(true)
    }

    /// Its value in Kleene's three-valued logic, where `None` is unknown.
    fn truth(&self, value_of: &dyn Fn(&str) -> Option<bool>) -> Option<bool> {
        let parts = match self {
            Formula::Option(name) => return value_of(name),
            Formula::Not(inner) => return Some(!inner.truth(value_of)?),
            Formula::All(parts) | Formula::Any(parts) => parts,
        };

        // One true part decides a disjunction, and one false part a conjunction.
        let decisive = matches!(self, Formula::Any(_));
        let mut result = Some(!decisive);
        for part in parts {
            match part.truth(value_of) {
                Some(truth) if truth == decisive => return Some(decisive),
                Some(_) => {}
                None => result = None,
            }
        }
        result
    }
}

/// An option that is about how a shader computes with floats, and not about the hardware.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FloatMode {
    FlushesDenormals,
    RoundsTowardZero,
    /// The shader cares about some special values. With the option off, a rule may make these assumptions.
    Preserves(Assumptions),
}

impl FloatMode {
    /// Reads the mode in an option's name, such as `float_control_signed_zero_inf_nan_preserve_32`.
    pub fn read(option: &str) -> Option<FloatMode> {
        if option.starts_with("denorm_flush_to_zero") {
            return Some(FloatMode::FlushesDenormals);
        }
        if option.starts_with("rounding_mode_rtz") {
            return Some(FloatMode::RoundsTowardZero);
        }

        let mut assumptions = Assumptions::NONE;
        for word in option.strip_prefix("float_control_")?.split('_') {
            match word {
                "zero" => assumptions |= Assumption::NoSignedZero,
                "nan" => assumptions |= Assumption::NoNan,
                "inf" => assumptions |= Assumption::NoInf,
                _ => {}
            }
        }
        Some(FloatMode::Preserves(assumptions))
    }
}
