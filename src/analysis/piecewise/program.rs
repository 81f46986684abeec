//! The operations above a subject as straight-line code on lines, prepared once and run on each span.

use super::Subject;
use super::line::{Line, Obstacle};
use super::span::Span;
use crate::eval;
use crate::ir::{Arena, Id, Value};

const MOST_OPERANDS: usize = 3;
/// The register that holds the subject. That of each operation follows, the root's first, and then the constants.
const SUBJECT: usize = 0;
const ROOT: usize = 1;

pub struct Program<'a> {
    arena: &'a Arena,
    /// Operands come before their users.
    instructions: Vec<Instruction>,
    registers: Vec<Line>,
}

struct Instruction {
    id: Id,
    /// The registers that it reads. Those past its last operand are not used.
    inputs: [usize; MOST_OPERANDS],
    output: usize,
}

impl<'a> Program<'a> {
    pub fn new(arena: &'a Arena, subject: &Subject) -> Option<Program<'a>> {
        let operations = &subject.operations[..];
        let mut instructions = Vec::with_capacity(operations.len());
        let mut registers = Vec::with_capacity(ROOT + MOST_OPERANDS * operations.len());
        registers.resize(ROOT + operations.len(), Line::IDENTITY);

        for (position, &id) in operations.iter().enumerate().rev() {
            if arena.args(id).len() > MOST_OPERANDS {
                return None;
            }
            let mut inputs = [SUBJECT; MOST_OPERANDS];
            for (input, &arg) in inputs.iter_mut().zip(arena.args(id)) {
                if let Some(constant) = arena.int_value(arg) {
                    *input = registers.len();
                    registers.push(Line::constant(constant));
                } else if let Some(position) = operations.iter().position(|&other| other == arg) {
                    *input = ROOT + position;
                }
            }
            instructions.push(Instruction {
                id,
                inputs,
                output: ROOT + position,
            });
        }

        Some(Program {
            arena,
            instructions,
            registers,
        })
    }

    /// The one line that the root follows on all of `span`, or what stands in the way.
    pub fn run(&mut self, span: Span) -> Result<Line, Obstacle> {
        let arena = self.arena;
        self.registers[SUBJECT] = if span.from == span.to {
            Line::constant(span.from)
        } else {
            Line::IDENTITY
        };

        for &Instruction { id, inputs, output } in &self.instructions {
            let operands = arena.args(id);
            let [a, b, c] = inputs;
            let lines = [&self.registers[a], &self.registers[b], &self.registers[c]];
            let lines = &lines[..operands.len()];

            self.registers[output] = if lines.iter().all(|line| line.is_constant()) {
                fold(arena, id, lines)
            } else {
                span.apply(
                    arena.op(id),
                    arena.scalar(operands[0]),
                    arena.scalar(id),
                    lines,
                )?
            };
        }
        Ok(self.registers[ROOT])
    }
}

/// The operation `id` on constant lines.
fn fold(arena: &Arena, id: Id, lines: &[&Line]) -> Line {
    let scalar = arena.scalar(id);
    let mut values = [Value::zero(scalar); MOST_OPERANDS];
    for (position, &operand) in arena.args(id).iter().enumerate() {
        values[position] = Value::from_int(arena.scalar(operand), lines[position].offset);
    }
    let result = eval::apply(arena.op(id), scalar, &values[..lines.len()]);
    Line::constant(result.int())
}
