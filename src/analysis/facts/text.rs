//! Facts in words, for `:facts` and for the notes on steps.

use super::{Domain, Facts};
use crate::analysis::float::FloatFacts;
use crate::analysis::integer::IntFacts;
use crate::analysis::interval::Interval;
use crate::ir::Value;
use crate::syntax::value_text;

/// A bit pattern that starts with a longer run of one digit is shortened.
const LONGEST_RUN: usize = 8;

/// A class of floats that has a name.
#[derive(Clone, Copy)]
enum Class {
    NotNan,
    NotInfinite,
    NotNegative,
    NotPositive,
    NotZero,
    NotNegativeZero,
    Whole,
}

impl Class {
    const ALL: [Class; 7] = [
        Class::NotNan,
        Class::NotInfinite,
        Class::NotNegative,
        Class::NotPositive,
        Class::NotZero,
        Class::NotNegativeZero,
        Class::Whole,
    ];

    fn name(self) -> &'static str {
        match self {
            Class::NotNan => "not NaN",
            Class::NotInfinite => "not infinite",
            Class::NotNegative => "not negative",
            Class::NotPositive => "not positive",
            Class::NotZero => "not zero",
            Class::NotNegativeZero => "not -0.0",
            Class::Whole => "whole",
        }
    }

    /// Whether the class is listed for `facts`. "Not -0.0" is left out where "not zero" says more.
    fn applies_to(self, facts: FloatFacts) -> bool {
        match self {
            Class::NotNan => !facts.may_be_nan,
            Class::NotInfinite => !facts.may_be_infinite(),
            Class::NotNegative => facts.low >= 0.0,
            Class::NotPositive => facts.high <= 0.0,
            Class::NotZero => !facts.may_be_zero(),
            Class::NotNegativeZero => !facts.may_be_negative_zero && facts.may_be_positive_zero,
            Class::Whole => facts.is_whole,
        }
    }
}

impl Facts {
    /// The bits of an integer from the top, as `0`, `1` or `?`, if any is known.
    pub fn bit_pattern(&self) -> Option<String> {
        let facts = self.int()?;
        if facts.known_bits() == 0 || facts.width() == 1 {
            return None;
        }

        let digit = |position: u32| {
            let bit = 1 << position;
            if facts.ones & bit != 0 {
                '1'
            } else if facts.zeros & bit != 0 {
                '0'
            } else {
                '?'
            }
        };
        Some((0..facts.width()).rev().map(digit).collect())
    }

    /// The lower and the upper bound as text, where they say more than the type does.
    pub fn bounds_text(&self) -> Option<(String, String)> {
        match self.domain {
            Domain::Int(_) if self.interval() != Interval::of_type(self.scalar) => {
                let Interval { low, high } = self.interval();
                Some((low.to_string(), high.to_string()))
            }
            Domain::Float(facts) if facts.low > f64::NEG_INFINITY || facts.high < f64::INFINITY => {
                let text = |value: f64| value_text(Value::from_float(self.scalar.part(), value));
                Some((text(facts.low), text(facts.high)))
            }
            _ => None,
        }
    }

    /// The names of the classes that a float is known to be in.
    pub fn classes(&self) -> Vec<&'static str> {
        let Some(facts) = self.float() else {
            return Vec::new();
        };
        let classes = Class::ALL
            .into_iter()
            .filter(|class| class.applies_to(facts));
        classes.map(Class::name).collect()
    }

    /// The facts in a few words, to follow "is"; empty if nothing is known.
    pub fn describe(&self) -> String {
        if let Some(value) = self.constant() {
            return value_text(value);
        }
        let phrases = match self.domain {
            Domain::Int(facts) => self.integer_phrases(facts),
            Domain::Float(facts) => self.float_phrases(facts),
            Domain::Weak => Vec::new(),
        };
        phrases.join(", ")
    }

    /// The same for a sentence: "at least 6" and "a multiple of 4", where a table has a range and bits.
    pub fn in_prose(&self) -> String {
        if self.constant().is_none()
            && let Some(facts) = self.int()
            && let Some(phrase) = self.plain_phrase(facts)
        {
            return phrase;
        }
        self.describe()
    }

    /// Everyday words for an integer's facts, if those say all that is known.
    fn plain_phrase(&self, facts: IntFacts) -> Option<String> {
        let of_type = Interval::of_type(self.scalar);
        let Interval { low, high } = self.interval();
        let mut bounds = match (low == of_type.low, high == of_type.high) {
            (true, true) => None,
            (true, false) if low < 0 => Some(format!("at most {high}")),
            (false, true) => Some(format!("at least {low}")),
            _ => self.bounds_phrase(),
        };

        let by_bounds = IntFacts::within(facts.width(), self.interval());
        let other_bits = facts.known_bits() & !by_bounds.known_bits();
        if other_bits == 0 {
            let has_gap = by_bounds.allows(0) && !facts.allows(0);
            return if has_gap { None } else { bounds };
        }

        let zeros = facts.trailing_zeros();
        let low_bits = match zeros {
            0 if other_bits == 1 => "odd".to_owned(),
            _ if other_bits >> zeros != 0 => return None,
            1 => "even".to_owned(),
            _ => format!("a multiple of {}", 1u64 << zeros),
        };
        let by_bits = Facts::with_bits(
            self.scalar,
            facts.zeros & other_bits,
            facts.ones & other_bits,
        )?;
        if by_bits.interval() == self.interval() {
            bounds = None;
        }
        Some(match bounds {
            Some(bounds) => format!("{low_bits} and {bounds}"),
            None => low_bits,
        })
    }

    fn bounds_phrase(&self) -> Option<String> {
        let (low, high) = self.bounds_text()?;
        Some(format!("in {low}..{high}"))
    }

    /// The bounds and the bits, without the one that follows from the other.
    fn integer_phrases(&self, facts: IntFacts) -> Vec<String> {
        let mut phrases = Vec::new();

        let by_bounds = IntFacts::within(facts.width(), self.interval());
        let bounds_say_all = by_bounds.zeros == facts.zeros && by_bounds.ones == facts.ones;
        if bounds_say_all {
            phrases.extend(self.bounds_phrase());
            if by_bounds.allows(0) && !facts.allows(0) {
                phrases.push("not zero".to_owned());
            }
            return phrases;
        }

        let by_bits = Facts::with_bits(self.scalar, facts.zeros, facts.ones);
        let bits_say_all = by_bits.is_none_or(|by_bits| by_bits.interval() == self.interval());
        if !bits_say_all {
            phrases.extend(self.bounds_phrase());
        }
        if let Some(pattern) = self.bit_pattern() {
            phrases.push(format!("0b{}", shortened(&pattern)));
        }
        phrases
    }

    /// The bounds, and the classes that do not follow from them.
    fn float_phrases(&self, facts: FloatFacts) -> Vec<String> {
        let mut phrases = Vec::new();

        // "Not infinite" is shorter than the two ends of the type.
        let greatest = Value::greatest(self.scalar.part()).float();
        let is_any_finite = facts.low == -greatest && facts.high == greatest;
        if !is_any_finite {
            phrases.extend(self.bounds_phrase());
        }

        let has_bounds = !phrases.is_empty();
        for class in Class::ALL {
            let adds_to_bounds = match class {
                Class::NotInfinite | Class::NotNegative | Class::NotPositive => !has_bounds,
                Class::NotNegativeZero => facts.low < 0.0,
                Class::NotNan | Class::NotZero | Class::Whole => true,
            };
            if class.applies_to(facts) && adds_to_bounds {
                phrases.push(class.name().to_owned());
            }
        }
        phrases
    }
}

/// A bit pattern with a long leading run written as `0…0`.
fn shortened(pattern: &str) -> String {
    let first = &pattern[..1];
    let rest = pattern.trim_start_matches(first);
    if pattern.len() - rest.len() > LONGEST_RUN {
        format!("{first}…{first}{rest}")
    } else {
        pattern.to_owned()
    }
}
