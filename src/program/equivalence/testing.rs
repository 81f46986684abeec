//! Differential testing: runs two functions on the same inputs, and compares all that can be seen.
//!
//! The inputs are seeded, so a verdict is the same on every machine. The first are tiny, so that a counterexample is
//! easy to follow. Later ones mix in edge values. Now and then two arrays of one type are the same array.

use super::{Difference, Pair};
use crate::diagnostic::listed;
use crate::eval::inputs::{mix, pick};
use crate::ir::{Declared, Scalar, Value};
use crate::program::function::{Function, Language};
use crate::program::interpret::{Datum, Input, Limits, Memory, Run, Stop, run};

pub const LONGEST_ARRAY: u64 = 12;

/// How far a search goes.
#[derive(Clone, Copy, Debug)]
pub struct Effort {
    pub inputs: u64,
    /// What the first function may execute on one input.
    pub instructions: u64,
}

impl Effort {
    /// For each step of a trace.
    pub const QUICK: Effort = Effort {
        inputs: 64,
        instructions: 2_000,
    };
    pub const STANDARD: Effort = Effort {
        inputs: 1_000,
        instructions: 10_000,
    };
    pub const THOROUGH: Effort = Effort {
        inputs: 20_000,
        instructions: 100_000,
    };
}

pub enum Comparison {
    Same,
    Different(Difference),
    /// The first failed or ran too long, so there is nothing to compare.
    LeftUnfinished,
    RightUnfinished,
}

/// Makes the values of one input.
struct Generator {
    state: u64,
    /// Numbers are below this, unless they are edge values.
    bound: u64,
    has_edge_values: bool,
    language: Language,
}

impl Generator {
    fn below(&mut self, bound: u64) -> u64 {
        self.state = mix(self.state);
        self.state % bound
    }

    fn value(&mut self, scalar: Scalar) -> Value {
        let small = self.below(self.bound) as i32;
        if scalar == Scalar::U32 && self.language == Language::Bril {
            return Value::whole(scalar, i32::from(b'a') + small);
        }
        match self.below(6) {
            0 | 1 if self.has_edge_values => pick(scalar, self.state).canonical(),
            2 if self.bound > 2 && !scalar.is_unsigned() => Value::whole(scalar, -small),
            _ => Value::whole(scalar, small),
        }
    }

    fn datum(&mut self, declared: &Declared, memory: &mut Memory, depth: u32) -> Datum {
        match declared {
            Declared::Value(ty) => {
                Datum::Value((0..ty.lanes).map(|_| self.value(ty.scalar)).collect())
            }
            Declared::Array(element) => {
                // Arrays of arrays of arrays would multiply up.
                let longest = if depth < 2 {
                    self.bound.min(LONGEST_ARRAY)
                } else {
                    1
                };
                let length = if self.below(4) == 0 {
                    self.below(longest + 1)
                } else {
                    longest
                };
                let elements = (0..length)
                    .map(|_| self.datum(element, memory, depth + 1))
                    .collect();
                Datum::Pointer(memory.add(elements))
            }
            _ => unreachable!("a program holds only values and arrays"),
        }
    }
}

/// Up to `count` inputs for `function`.
pub fn inputs(function: &Function, count: u64) -> impl Iterator<Item = Input> {
    let count = if function.parameters.is_empty() {
        1
    } else {
        count
    };
    (0..count).map(move |number| {
        let mut generator = Generator {
            state: number,
            bound: if number % 16 == 15 {
                100
            } else {
                (2 + number / 8).min(LONGEST_ARRAY)
            },
            has_edge_values: number >= count / 2,
            language: function.language,
        };
        let mut input = Input::default();
        for (position, &parameter) in function.parameters.iter().enumerate() {
            let declared = function.declared(parameter);
            let other = generator.below(position.max(1) as u64) as usize;
            let may_alias = other < position
                && matches!(declared, Declared::Array(_))
                && function.declared(function.parameters[other]) == declared;
            let argument = if may_alias && generator.below(2) == 0 {
                input.arguments[other].clone()
            } else {
                generator.datum(declared, &mut input.memory, 0)
            };
            input.arguments.push(argument);
        }
        input
    })
}

/// Each parameter with its value.
pub fn describe_input(function: &Function, input: &Input) -> Vec<(String, String)> {
    let name = |position: usize| {
        function
            .arena
            .name(function.parameters[position])
            .to_owned()
    };
    let mut described = Vec::new();
    for (position, argument) in input.arguments.iter().enumerate() {
        let same = input.arguments[..position]
            .iter()
            .position(|earlier| matches!(argument, Datum::Pointer(_)) && earlier == argument);
        described.push((
            name(position),
            same.map_or_else(|| input.memory.text(argument, function.language), name),
        ));
    }
    described
}

/// What can be seen of a run that came to its end, each part as words to follow the function's name.
fn observations(function: &Function, input: &Input, run: &Run, values: &[Datum]) -> [String; 3] {
    let text = |datum: &Datum| run.memory.text(datum, function.language);
    let result = match &function.outputs {
        Some(outputs) => {
            let each = outputs
                .iter()
                .zip(values)
                .map(|(&output, value)| format!("{} = {}", function.show(output), text(value)));
            format!("ends with {}", listed(each, "and"))
        }
        None => format!("returns {}", values.first().map(text).unwrap_or_default()),
    };
    let printed = match &run.printed[..] {
        [] => "prints nothing".to_owned(),
        lines => format!("prints {}", lines.join(", then ")),
    };
    let mut arrays = Vec::new();
    for (&parameter, argument) in function.parameters.iter().zip(&input.arguments) {
        if let Datum::Pointer(_) = argument {
            arrays.push(format!("{} = {}", function.show(parameter), text(argument)));
        }
    }
    [result, printed, format!("leaves {}", listed(arrays, "and"))]
}

pub fn compare(pair: Pair, input: &Input, instructions: u64) -> Comparison {
    /// The second function may be this many times slower.
    const PATIENCE: u64 = 50;
    let limits = Limits {
        instructions,
        ..Limits::default()
    };
    let left = run(pair.program, pair.left, input.clone(), limits, pair.cancel);
    let Ok(left_values) = &left.ending else {
        return Comparison::LeftUnfinished;
    };
    let right = run(
        pair.program,
        pair.right,
        input.clone(),
        Limits {
            instructions: PATIENCE * instructions,
            ..limits
        },
        pair.cancel,
    );

    let expected = observations(pair.left, input, &left, left_values);
    let different = |left: &str, right: String| {
        Comparison::Different(Difference {
            inputs: describe_input(pair.left, input),
            left: left.to_owned(),
            right,
        })
    };
    match &right.ending {
        Err(Stop::Error(message)) => different(
            "comes to its end",
            format!("stops with an error: {message}"),
        ),
        Err(_) => Comparison::RightUnfinished,
        Ok(right_values) => {
            // The names are those of the first, so that only values can differ.
            let found = observations(pair.left, input, &right, right_values);
            match expected
                .iter()
                .zip(found)
                .find(|(own, other)| *own != other)
            {
                Some((own, other)) => different(own, other),
                None => Comparison::Same,
            }
        }
    }
}
