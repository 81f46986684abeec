//! Evaluates the expressions of a running function, with the evaluator that gives all of pleat its meaning.

use super::{Datum, Pointer, Stop, number};
use crate::eval::{Lanes, apply_node, literal_lanes};
use crate::ir::{Id, Op, Scalar, Table, Value};
use crate::program::block::Var;
use crate::program::cost::character;
use crate::program::function::{Function, Language};
use smallvec::SmallVec;

/// The variables of one call, by the numbers of their names.
#[derive(Default)]
pub struct Variables(Vec<Datum>);

impl Variables {
    pub fn set(&mut self, function: &Function, variable: Var, datum: Datum) {
        let slot = function.arena[variable].detail as usize;
        if slot >= self.0.len() {
            self.0.resize(slot + 1, Datum::Undefined);
        }
        self.0[slot] = datum;
    }

    /// The value of a variable or a literal.
    pub fn atom(&self, function: &Function, id: Id) -> Datum {
        match literal_lanes(&function.arena, id) {
            Some(lanes) => Datum::Value(lanes),
            None => self
                .0
                .get(function.arena[id].detail as usize)
                .cloned()
                .unwrap_or_default(),
        }
    }
}

/// What is kept from one evaluation in a function to the next.
#[derive(Default)]
pub struct Evaluator {
    /// The nodes under each root that has been evaluated, operands first.
    orders: Table<Vec<Id>>,
    values: Table<Lanes>,
}

impl Evaluator {
    /// A variable that has no value may be copied, and may be the base of an address. Any other use is an error.
    pub fn evaluate(
        &mut self,
        function: &Function,
        variables: &Variables,
        root: Id,
    ) -> Result<Datum, Stop> {
        let arena = &function.arena;
        if function.is_atom(root) {
            return Ok(variables.atom(function, root));
        }
        if let Some([array, index]) = arena.as_op(root, Op::Index) {
            let index = number(self.evaluate(function, variables, index)?)?;
            let Datum::Pointer(Pointer { array, offset }) = variables.atom(function, array) else {
                return Ok(Datum::Undefined);
            };
            let offset = offset.wrapping_add(index as i64);
            return Ok(Datum::Pointer(Pointer { array, offset }));
        }

        if self.orders[root].is_empty() {
            self.orders[root] = arena.walk(root);
        }
        for &id in &self.orders[root] {
            self.values[id] = compute(function, variables, &self.values, id)?;
        }
        Ok(Datum::Value(self.values[root].clone()))
    }
}

/// The value of one node, from those of its operands.
fn compute(
    function: &Function,
    variables: &Variables,
    values: &Table<Lanes>,
    id: Id,
) -> Result<Lanes, Stop> {
    let arena = &function.arena;
    if function.is_variable(id) {
        return match variables.atom(function, id) {
            Datum::Value(lanes) => Ok(lanes),
            _ => Err(Stop::Error(format!("`{}` has no value", arena.name(id)))),
        };
    }
    let operands: SmallVec<[&[Value]; 3]> =
        arena.args(id).iter().map(|&arg| &values[arg][..]).collect();
    if function.language == Language::Bril {
        check_bril_operation(arena.op(id), arena.scalar(id), &operands)?;
    }
    Ok(apply_node(arena, id, &operands).expect("loads and calls are statements"))
}

/// Where pleat gives a value, Bril has two errors.
fn check_bril_operation(op: Op, result: Scalar, operands: &[&[Value]]) -> Result<(), Stop> {
    match (op, result, operands) {
        (Op::Div, Scalar::I64, [_, divisor]) if divisor[0].int() == 0 => Err(Stop::Error(
            "Bril does not allow a division by zero".to_owned(),
        )),
        (Op::Cast, Scalar::U32, [code]) if character(code[0].int()).is_none() => Err(Stop::Error(
            format!("no character has the code {}", code[0].int()),
        )),
        _ => Ok(()),
    }
}
