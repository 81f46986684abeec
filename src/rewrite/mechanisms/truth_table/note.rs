//! A small truth table in one sentence, so that a step can be checked without `:explain`.

use super::Rows;
use super::circuit::{Circuit, Inputs};
use crate::diagnostic::listed;
use crate::ir::{Arena, Id, Op, Scalar, Value};
use crate::rewrite::mechanisms::absorb_sign::flipped_for_free;
use crate::rewrite::workspace::Workspace;
use crate::syntax::value_text;

/// With more leaves than this, the rows are too many for a sentence.
const MOST_LEAVES_LISTED: usize = 3;

/// "Where p and q are FF, FT, TF, TT, both forms give F, F, T, T." `values` has the value in each row.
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
    let others = if inputs.len() < values.len() {
        " The other cases cannot occur."
    } else {
        ""
    };
    let mut inputs = inputs.join(", ");
    let outputs = outputs.join(", ");
    let subject = match circuit.inputs {
        Inputs::Conditions => {
            inputs = inputs.replace('0', "F").replace('1', "T");
            format!("{names} are")
        }
        Inputs::Bits => format!("the bits of {names} are"),
    };
    format!("The truth table: where {subject} {inputs}, both forms give {outputs}.{others}")
}

fn output_text(inputs: Inputs, value: Value) -> String {
    match inputs {
        Inputs::Bits => u8::from(value.bits != 0).to_string(),
        Inputs::Conditions if value.scalar != Scalar::Bool => value_text(value),
        Inputs::Conditions if value.is_true() => "T".to_owned(),
        Inputs::Conditions => "F".to_owned(),
    }
}

/// " Here -x is ~(x - 1).", for each integer leaf whose opposite `after` has in another spelling.
pub fn opposites(work: &mut Workspace, circuit: &Circuit, after: Id) -> String {
    const DEEPEST: u32 = 4;
    let mut sentences = String::new();
    for &leaf in &circuit.leaves {
        if circuit.inputs == Inputs::Bits
            && let Some(opposite) = flipped_for_free(work, leaf)
            && !circuit.leaves.contains(&opposite)
            && has_part(&work.arena, after, opposite, DEEPEST)
        {
            let flipped = work.arena.apply(Op::Not, &[leaf]);
            sentences += &format!(" Here {} is {}.", work.text(opposite), work.text(flipped));
        }
    }
    sentences
}

fn has_part(arena: &Arena, id: Id, part: Id, depth: u32) -> bool {
    let is_under = |&operand: &Id| has_part(arena, operand, part, depth - 1);
    id == part || (depth > 0 && arena.args(id).iter().any(is_under))
}
