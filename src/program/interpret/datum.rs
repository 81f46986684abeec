//! What a variable holds during a run, the memory that arrays live in, and how `print` writes a value.

use crate::eval::Lanes;
use crate::ir::{Scalar, Value};
use crate::program::cost::character;
use crate::program::function::Language;
use crate::syntax::value_text;

/// The most elements that a run may have allocated at one time.
const MOST_ELEMENTS: usize = 1 << 24;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Datum {
    /// The variable has not been assigned, or the element has not been stored.
    #[default]
    Undefined,
    Value(Lanes),
    Pointer(Pointer),
}

/// A place in an array, or outside it. Only using it is checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pointer {
    pub array: usize,
    pub offset: i64,
}

/// Each array by its number, or `None` once it has been freed.
#[derive(Clone, Debug, Default)]
pub struct Memory {
    arrays: Vec<Option<Vec<Datum>>>,
    elements: usize,
}

/// Why memory could not be used.
pub enum Misuse {
    /// The program is wrong.
    Error(String),
    OutOfRoom(String),
}

impl Memory {
    pub fn add(&mut self, elements: Vec<Datum>) -> Pointer {
        self.elements += elements.len();
        self.arrays.push(Some(elements));
        Pointer {
            array: self.arrays.len() - 1,
            offset: 0,
        }
    }

    pub(super) fn allocate(&mut self, length: i128) -> Result<Pointer, Misuse> {
        if length <= 0 {
            return Err(Misuse::Error(format!(
                "an array cannot have {length} elements"
            )));
        }
        if length > MOST_ELEMENTS.saturating_sub(self.elements) as i128 {
            return Err(Misuse::OutOfRoom(format!(
                "the arrays pass the limit of {MOST_ELEMENTS} elements"
            )));
        }
        Ok(self.add(vec![Datum::Undefined; length as usize]))
    }

    pub(super) fn free(&mut self, pointer: Pointer) -> Result<(), Misuse> {
        if pointer.offset != 0 {
            return Err(Misuse::Error(
                "only the start of an array can be freed".to_owned(),
            ));
        }
        let Some(elements) = self.arrays[pointer.array].take() else {
            return Err(Misuse::Error("the array has been freed already".to_owned()));
        };
        self.elements -= elements.len();
        Ok(())
    }

    pub(super) fn element(&mut self, pointer: Pointer) -> Result<&mut Datum, Misuse> {
        let Some(elements) = &mut self.arrays[pointer.array] else {
            return Err(Misuse::Error("the array has been freed".to_owned()));
        };
        let length = elements.len();
        let position = usize::try_from(pointer.offset).ok();
        position
            .and_then(|position| elements.get_mut(position))
            .ok_or_else(|| {
                Misuse::Error(format!(
                    "the index {} is out of bounds, in an array of length {length}",
                    pointer.offset
                ))
            })
    }

    /// A value as the language prints it. An array is written from the element that is pointed at.
    pub fn text(&self, datum: &Datum, language: Language) -> String {
        match datum {
            Datum::Undefined => "undef".to_owned(),
            Datum::Value(lanes) if language == Language::Bril => bril_text(lanes[0]),
            Datum::Value(lanes) => lanes_text(lanes),
            Datum::Pointer(pointer) => {
                let elements = self.arrays[pointer.array].iter().flatten();
                let from_there = elements.skip(usize::try_from(pointer.offset).unwrap_or(0));
                let texts: Vec<String> = from_there
                    .map(|element| self.text(element, language))
                    .collect();
                format!("[{}]", texts.join(", "))
            }
        }
    }
}

fn lanes_text(lanes: &[Value]) -> String {
    let texts: Vec<String> = lanes
        .iter()
        .map(|lane| value_text(lane.canonical()))
        .collect();
    match &texts[..] {
        [only] => only.clone(),
        _ => format!("vec({})", texts.join(", ")),
    }
}

fn bril_text(value: Value) -> String {
    match value.scalar {
        Scalar::U32 => character(value.int()).map(String::from).unwrap_or_default(),
        Scalar::F64 => bril_float_text(value.float()),
        _ => value_text(value),
    }
}

/// Bril prints 17 decimals, and an exponent from ten digits on either side of the point.
fn bril_float_text(number: f64) -> String {
    if number.is_nan() {
        return "NaN".to_owned();
    }
    if number.is_infinite() {
        return if number < 0.0 {
            "-Infinity"
        } else {
            "Infinity"
        }
        .to_owned();
    }
    if number == 0.0 || libm::log10(number.abs()).abs() < 10.0 {
        return format!("{number:.17}");
    }
    let text = format!("{number:.17e}");
    if number.abs() > 1.0 {
        text.replace('e', "e+")
    } else {
        text
    }
}
