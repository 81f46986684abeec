//! A small truth table in one sentence, so that a step can be checked without `:explain`.

use super::Rows;
use super::circuit::{Circuit, Inputs};
use crate::diagnostic::listed;
use crate::ir::{Scalar, Value};
use crate::rewrite::workspace::Workspace;
use crate::syntax::value_text;

/// With more leaves than this, the rows are too many for a sentence.
const MOST_LEAVES_LISTED: usize = 3;

/// "With p and q at 00, 01, 10, 11, both forms give 0, 0, 1, 1." `values` has the value in each row.
pub fn describe(work: &Workspace, circuit: &Circuit, values: &[Value], possible: Rows) -> String {
    let leaves = &circuit.leaves;
    let names = listed(leaves.iter().map(|&leaf| work.text(leaf)), "and");
    if leaves.len() > MOST_LEAVES_LISTED {
        return format!("Both forms have the same truth table in {names}, as :explain shows.");
    }
    if let (Inputs::Conditions, &[if_false, if_true]) = (circuit.inputs, values) {
        let if_true = value_text(if_true);
        let if_false = value_text(if_false);
        return format!("Both forms are {if_true} when {names} is true, and else {if_false}.");
    }

    let mut inputs = Vec::new();
    let mut outputs = Vec::new();
    for number in 0..values.len() {
        // The first leaf is written first, and is the lowest bit of a row.
        let row = (0..leaves.len()).fold(0, |row, bit| row << 1 | number >> bit & 1);
        if possible >> row & 1 == 1 {
            inputs.push(format!("{number:0width$b}", width = leaves.len()));
            outputs.push(output_text(circuit.inputs, values[row]));
        }
    }
    let subject = match circuit.inputs {
        Inputs::Conditions => names,
        Inputs::Bits => format!("each bit of {names}"),
    };
    let others = if inputs.len() < values.len() {
        " The other cases cannot occur."
    } else {
        ""
    };
    let inputs = inputs.join(", ");
    let outputs = outputs.join(", ");
    format!("The truth table: with {subject} at {inputs}, both forms give {outputs}.{others}")
}

fn output_text(inputs: Inputs, value: Value) -> String {
    if inputs == Inputs::Bits || value.scalar == Scalar::Bool {
        return u8::from(value.bits != 0).to_string();
    }
    value_text(value)
}
