//! Grammar-based generation of claims about two variables, `a` and `b`.

use fastrand::Rng;

/// Stands for an operand in a form.
const HOLE: char = '#';

/// The texts that expressions are made of. In each, `T` stands for the type of the variables.
pub struct Grammar {
    leaves: &'static [&'static str],
    forms: &'static [&'static str],
}

/// What the polynomial normal form multiplies out.
pub const RING: Grammar = Grammar {
    leaves: &[
        "a",
        "b",
        "a",
        "b",
        "T(1)",
        "T(2)",
        "T(3)",
        "T(64)",
        "maxval(a)",
    ],
    forms: &[
        "(# + #)",
        "(# - #)",
        "(# * #)",
        "(-#)",
        "(~#)",
        "(# << #)",
        "(# % 6)",
        "(# / 6)",
        "T(i32(#) * i32(#))",
        "T(u16(#) + 255)",
        "(# == # ? # : #)",
    ],
};

/// What the arithmetic method reads as whole numbers.
pub const INTEGERS: Grammar = Grammar {
    leaves: &[
        "a",
        "b",
        "a",
        "b",
        "T(0)",
        "T(1)",
        "T(3)",
        "~T(0)",
        "minval(a)",
        "maxval(a)",
    ],
    forms: &[
        "(# + #)",
        "(# - #)",
        "(# * #)",
        "(# / #)",
        "(# % #)",
        "(-#)",
        "(~#)",
        "(# << #)",
        "(# >> #)",
        "(# & 7)",
        "(# & -4)",
        "abs(#)",
        "min(#, #)",
        "mulhi(#, #)",
        "floordiv(#, #)",
        "mod(#, #)",
        "add_sat(#, #)",
        "T(signed(#) / 3)",
        "T(unsigned(#) >> 2)",
        "T((i32(#) + i32(#)) / 2)",
        "clz(#)",
    ],
};

pub const FLOATS: Grammar = Grammar {
    leaves: &["a", "b", "a", "b", "T(0.0)", "T(1.0)", "T(-2.0)", "T(0.5)"],
    forms: &[
        "(# + #)",
        "(# - #)",
        "(# * #)",
        "(# / #)",
        "(-#)",
        "abs(#)",
        "min(#, #)",
        "max(#, #)",
        "sqrt(#)",
        "floor(#)",
        "ceil(#)",
        "trunc(#)",
        "round(#)",
        "sign(#)",
        "copysign(#, #)",
        "(# < # ? # : #)",
        "T(i8(#))",
        "exp(#)",
        "rcp(#)",
        "(# % #)",
        "(# ** 2.0)",
    ],
};

impl Grammar {
    /// Half of the claims say that a comparison holds. Under a condition those are often true, and
    /// often nearly so.
    pub fn claim(&self, rng: &mut Rng, ty: &str, assuming: &str) -> String {
        let sides = if rng.bool() {
            let left = self.expression(rng, 3);
            let right = self.expression(rng, 2);
            format!("{left} => {right}")
        } else {
            format!("{} => true", self.comparison(rng))
        };
        let condition = if rng.u8(..3) > 0 {
            self.comparison(rng)
        } else {
            "true".to_owned()
        };
        // This is always true, and gives both variables their type.
        let declaration = "(true || (a: T) == (b: T))";
        format!("{sides} if {declaration} && {condition} {assuming}").replace('T', ty)
    }

    fn comparison(&self, rng: &mut Rng) -> String {
        let operator = choose(rng, &["<", "<=", "==", "!="]);
        let left = self.expression(rng, 2);
        let right = self.expression(rng, 1);
        format!("{left} {operator} {right}")
    }

    fn expression(&self, rng: &mut Rng, depth: u32) -> String {
        if depth == 0 || rng.u8(..5) == 0 {
            return choose(rng, self.leaves).to_owned();
        }
        let mut text = String::new();
        for character in choose(rng, self.forms).chars() {
            if character == HOLE {
                text += &self.expression(rng, depth - 1);
            } else {
                text.push(character);
            }
        }
        text
    }
}

fn choose(rng: &mut Rng, choices: &[&'static str]) -> &'static str {
    choices[rng.usize(..choices.len())]
}
