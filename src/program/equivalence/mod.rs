//! Translation validation: whether one function can take the place of another.
//!
//! The claim is *refinement*. On each input where the first comes to its end, the second does too, and prints, returns
//! and stores the same. Where the first stops with an error, nothing is asked. Two arrays may be one and the same.
//!
//! `testing.rs` runs both on many inputs. If that finds no difference and neither has a loop, `symbolic.rs` turns them
//! into expressions and `proof.rs` hands those to the prover.
//!
//! Invariant: a claim is refuted only by an input that the interpreter has run through both.

mod proof;
mod symbolic;
pub mod testing;
mod world;

use super::block::{End, Var};
use super::function::Function;
use super::interpret::Input;
use super::linking::Program;
use crate::diagnostic::{Cancel, counted};
use crate::prove::{self, Method, Verdict};
use testing::{Comparison, Effort};

/// Two functions that take the same inputs, and the program that they call.
#[derive(Clone, Copy)]
pub struct Pair<'a> {
    pub program: &'a Program,
    pub left: &'a Function,
    pub right: &'a Function,
    pub cancel: &'a Cancel,
}

/// An input on which two functions differ.
#[derive(Clone, Debug)]
pub struct Difference {
    /// Each parameter's name and value. An array that is the same as an earlier one has that one's name as its value.
    pub inputs: Vec<(String, String)>,
    /// What each does, as words to follow its name.
    pub left: String,
    pub right: String,
}

impl Difference {
    pub fn input_text(&self) -> String {
        input_text(&self.inputs)
    }
}

/// "x = 1, y = 2".
fn input_text(inputs: &[(String, String)]) -> String {
    let each: Vec<String> = inputs
        .iter()
        .map(|(name, value)| format!("{name} = {value}"))
        .collect();
    if each.is_empty() {
        "its only run".to_owned()
    } else {
        each.join(", ")
    }
}

#[derive(Clone, Debug)]
pub struct Judgement {
    pub verdict: Verdict,
    pub method: Option<Method>,
    pub difference: Option<Difference>,
    /// For a verdict that is neither a proof nor a refutation: why, and how far the search went.
    pub message: String,
}

impl Judgement {
    fn refuted(difference: Difference, method: Option<Method>) -> Judgement {
        Judgement {
            verdict: Verdict::Refuted,
            method,
            difference: Some(difference),
            message: String::new(),
        }
    }
}

pub fn judge(pair: Pair, effort: Effort, settings: &prove::Settings) -> Judgement {
    let mut compared = 0;
    let mut unfinished: Option<Input> = None;
    for input in testing::inputs(pair.left, effort.inputs) {
        match testing::compare(pair, &input, effort.instructions) {
            Comparison::Same => compared += 1,
            Comparison::Different(difference) => {
                return Judgement::refuted(difference, Some(Method::Search));
            }
            Comparison::RightUnfinished => {
                unfinished = Some(input);
                break;
            }
            Comparison::LeftUnfinished => {}
        }
    }

    let obstacle = match proof::attempt(pair, settings) {
        Ok(judgement) => return judgement,
        Err(obstacle) => obstacle,
    };
    let mut verdict = Verdict::Unknown;
    let search = if let Some(input) = unfinished {
        let inputs = input_text(&testing::describe_input(pair.left, &input));
        format!(
            "At {inputs} the first ends, and the second was still running after far more instructions."
        )
    } else if compared == 0 {
        "No input was found on which the first comes to its end.".to_owned()
    } else {
        verdict = Verdict::Tested;
        format!(
            "They agree on {}, with arrays of up to {} elements and runs of up to {} instructions.",
            counted(compared, "input"),
            testing::LONGEST_ARRAY,
            effort.instructions
        )
    };
    let message = format!("There is no proof, because {obstacle}. {search}");
    Judgement {
        verdict,
        method: Some(Method::Search),
        difference: None,
        message,
    }
}

/// Gives two bare blocks the same inputs and outputs, by name and in one order. The error says why they cannot have.
pub fn align_blocks(left: &mut Function, right: &mut Function) -> Result<(), String> {
    add_inputs(left, right)?;
    add_inputs(right, left)?;
    let same_names = |variables: &[Var], right: &mut Function| -> Vec<Var> {
        variables
            .iter()
            .map(|&own| {
                right
                    .arena
                    .variable(left.arena.name(own), left.arena.ty(own))
            })
            .collect()
    };
    right.parameters = same_names(&left.parameters, right);

    let wanted = same_names(left.outputs.as_deref().unwrap_or_default(), right);
    let own = right.outputs.clone().unwrap_or_default();
    if let Some(&missing) = wanted.iter().find(|output| !own.contains(output)) {
        let ty = right.arena.ty(missing);
        return Err(format!(
            "`{}`, of type {ty}, has to be live at the end",
            right.arena.name(missing)
        ));
    }
    for block in &mut right.blocks.0 {
        if let End::Exit(outputs) = &mut block.end {
            outputs.clone_from(&wanted);
        }
    }
    right.outputs = Some(wanted);
    Ok(())
}

/// Makes each input of `from` one of `to` too.
fn add_inputs(from: &Function, to: &mut Function) -> Result<(), String> {
    for &input in &from.parameters {
        let name = from.arena.name(input);
        let declared = from.declared(input);
        match to
            .parameters
            .iter()
            .find(|&&own| to.arena.name(own) == name)
        {
            Some(&own) if to.declared(own) == declared => {}
            Some(&own) => {
                return Err(format!(
                    "the input `{name}` is {declared} in one, and {} in the other",
                    to.declared(own)
                ));
            }
            None => {
                let added = to.declare(name, declared.clone());
                to.parameters.push(added);
            }
        }
    }
    Ok(())
}
