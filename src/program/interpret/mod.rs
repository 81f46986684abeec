//! The interpreter: what a program means, and how many instructions it executes. Every pass is held to it.
//!
//! It keeps its own stack of calls, so a deep recursion meets the stated limit and not that of the machine.

mod datum;
mod expressions;

pub use datum::{Datum, Memory, Pointer};

use super::block::{BlockId, ENTRY, End, PerBlock, Site, Statement};
use super::function::Function;
use super::linking::Program;
use crate::diagnostic::{Cancel, excerpt};
use crate::ir::Id;
use datum::Misuse;
use expressions::{Evaluator, Variables};
use rustc_hash::FxHashMap;

/// How far a run may go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    pub instructions: u64,
    pub call_depth: usize,
}

impl Default for Limits {
    fn default() -> Limits {
        Limits {
            instructions: 10_000_000,
            call_depth: 10_000,
        }
    }
}

/// The arguments of a run, and the arrays that they point into.
#[derive(Clone, Debug, Default)]
pub struct Input {
    pub arguments: Vec<Datum>,
    pub memory: Memory,
}

/// Why a run did not come to its end.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The program did what it may not. The text says what, and where.
    Error(String),
    OutOfInstructions,
    OutOfDepth,
    OutOfRoom(String),
    Interrupted,
}

impl From<Misuse> for Stop {
    fn from(misuse: Misuse) -> Stop {
        match misuse {
            Misuse::Error(message) => Stop::Error(message),
            Misuse::OutOfRoom(message) => Stop::OutOfRoom(message),
        }
    }
}

/// All that can be seen of a run.
#[derive(Clone, Debug)]
pub struct Run {
    /// A line for each `print`.
    pub printed: Vec<String>,
    pub executed: u64,
    /// The value that was returned, if any, or a bare block's outputs.
    pub ending: Result<Vec<Datum>, Stop>,
    pub memory: Memory,
}

/// One call that has not returned.
struct Frame<'a> {
    function: &'a Function,
    /// The statement in hand.
    site: Site,
    variables: Variables,
}

/// What is worked out once for each function that is called.
struct Prepared {
    /// By position in the block, the terminator last.
    costs: PerBlock<Vec<u64>>,
    evaluator: Evaluator,
}

/// What the machine does after a statement.
enum Next<'a> {
    Continue,
    Call(Frame<'a>),
    Return(Vec<Datum>),
}

struct Machine {
    memory: Memory,
    printed: Vec<String>,
    executed: u64,
}

/// Runs `function`, which calls those of `program`.
pub fn run(
    program: &Program,
    function: &Function,
    input: Input,
    limits: Limits,
    cancel: &Cancel,
) -> Run {
    let mut machine = Machine {
        memory: input.memory,
        printed: Vec::new(),
        executed: 0,
    };
    let ending = machine.run(
        program,
        Frame::new(function, input.arguments),
        limits,
        cancel,
    );
    Run {
        printed: machine.printed,
        executed: machine.executed,
        ending,
        memory: machine.memory,
    }
}

impl<'a> Frame<'a> {
    fn new(function: &'a Function, arguments: Vec<Datum>) -> Frame<'a> {
        let mut variables = Variables::default();
        for (&parameter, argument) in function.parameters.iter().zip(arguments) {
            variables.set(function, parameter, argument);
        }
        Frame {
            function,
            site: Site {
                block: ENTRY,
                position: 0,
            },
            variables,
        }
    }

    /// Ends the statement in hand, which has given `result`.
    fn complete(&mut self, result: Option<Datum>) {
        if let Some(target) = self
            .function
            .statement(self.site)
            .and_then(Statement::target)
        {
            self.variables
                .set(self.function, target, result.unwrap_or_default());
        }
        self.site.position += 1;
    }

    /// Follows the edge to `block`, whose phis all read before any of them assigns.
    fn go_to(&mut self, block: BlockId) {
        let phis = &self.function.blocks[block].phis;
        let inputs = phis.iter().map(|phi| {
            self.variables
                .atom(self.function, phi.inputs[&self.site.block])
        });
        let values: Vec<Datum> = inputs.collect();
        for (phi, value) in phis.iter().zip(values) {
            self.variables.set(self.function, phi.target, value);
        }
        self.site = Site { block, position: 0 };
    }

    /// `stop`, with the place added if it is an error.
    fn placed(&self, stop: Stop) -> Stop {
        let Stop::Error(message) = stop else {
            return stop;
        };
        let function = self.function;
        let statement = excerpt(&function.writer().site(self.site));
        let block = function.label(self.site.block);
        Stop::Error(format!(
            "{message}, at `{statement}` in {block} of {}",
            function.name
        ))
    }
}

impl Prepared {
    fn new(function: &Function) -> Prepared {
        let mut costs = function.blocks.table(Vec::new());
        for id in function.blocks.ids() {
            let block = &function.blocks[id];
            costs[id] = block
                .statements
                .iter()
                .map(|own| function.cost_of(own) as u64)
                .collect();
            costs[id].push(function.cost_of_end(block) as u64);
        }
        Prepared {
            costs,
            evaluator: Evaluator::default(),
        }
    }
}

impl Machine {
    fn run<'a>(
        &mut self,
        program: &'a Program,
        mut frame: Frame<'a>,
        limits: Limits,
        cancel: &Cancel,
    ) -> Result<Vec<Datum>, Stop> {
        let mut prepared = FxHashMap::<*const Function, Prepared>::default();
        let mut callers: Vec<Frame> = Vec::new();
        loop {
            let function = frame.function;
            let own = prepared
                .entry(function)
                .or_insert_with(|| Prepared::new(function));
            match self.run_frame(program, &mut frame, own, limits, cancel) {
                Err(stop) => return Err(frame.placed(stop)),
                Ok(Next::Continue) => {}
                Ok(Next::Call(_)) if callers.len() + 1 >= limits.call_depth => {
                    return Err(Stop::OutOfDepth);
                }
                Ok(Next::Call(callee)) => callers.push(std::mem::replace(&mut frame, callee)),
                Ok(Next::Return(mut values)) => {
                    let Some(caller) = callers.pop() else {
                        return Ok(values);
                    };
                    frame = caller;
                    frame.complete(values.pop());
                }
            }
        }
    }

    /// Runs one function until it calls or returns.
    fn run_frame<'a>(
        &mut self,
        program: &'a Program,
        frame: &mut Frame<'a>,
        prepared: &mut Prepared,
        limits: Limits,
        cancel: &Cancel,
    ) -> Result<Next<'a>, Stop> {
        loop {
            self.executed += prepared.costs[frame.site.block][frame.site.position];
            if self.executed > limits.instructions {
                return Err(Stop::OutOfInstructions);
            }
            let next = match frame.function.statement(frame.site) {
                Some(statement) => {
                    self.execute(program, frame, statement, &mut prepared.evaluator)?
                }
                None if cancel.is_set() => return Err(Stop::Interrupted),
                None => leave_block(frame, &mut prepared.evaluator)?,
            };
            if !matches!(next, Next::Continue) {
                return Ok(next);
            }
        }
    }

    fn execute<'a>(
        &mut self,
        program: &'a Program,
        frame: &mut Frame<'a>,
        statement: &Statement,
        evaluator: &mut Evaluator,
    ) -> Result<Next<'a>, Stop> {
        let function = frame.function;
        let mut evaluate = |id: Id| evaluator.evaluate(function, &frame.variables, id);
        let mut result = None;
        match statement {
            Statement::Assign { value, .. } => result = Some(evaluate(*value)?),
            Statement::Load { address, .. } => {
                let element = self.memory.element(pointer(evaluate(*address)?)?)?;
                if *element == Datum::Undefined {
                    return Err(Stop::Error(
                        "nothing has been stored in that element".to_owned(),
                    ));
                }
                result = Some(element.clone());
            }
            Statement::Store { address, value } => {
                let address = pointer(evaluate(*address)?)?;
                *self.memory.element(address)? = defined(evaluate(*value)?)?;
            }
            Statement::Call {
                callee, arguments, ..
            } => {
                let mut values = Vec::new();
                for &argument in arguments {
                    values.push(defined(evaluate(argument)?)?);
                }
                return Ok(Next::Call(Frame::new(program.callee(callee), values)));
            }
            Statement::Print(values) => {
                let mut texts = Vec::new();
                for &value in values {
                    texts.push(match defined(evaluate(value)?)? {
                        Datum::Pointer(_) => "[pointer]".to_owned(),
                        value => self.memory.text(&value, function.language),
                    });
                }
                self.printed.push(texts.join(" "));
            }
            Statement::Allocate { length, .. } => {
                let length = number(evaluate(*length)?)?;
                result = Some(Datum::Pointer(self.memory.allocate(length)?));
            }
            Statement::Free(array) => self.memory.free(pointer(evaluate(*array)?)?)?,
            Statement::Undefine(_) | Statement::Gap => {}
        }
        frame.complete(result);
        Ok(Next::Continue)
    }
}

fn leave_block<'a>(frame: &mut Frame<'a>, evaluator: &mut Evaluator) -> Result<Next<'a>, Stop> {
    let function = frame.function;
    let mut evaluate = |id: Id| defined(evaluator.evaluate(function, &frame.variables, id)?);
    let next = match function.blocks[frame.site.block].end {
        End::Jump(target) => target,
        End::Branch {
            condition,
            then,
            otherwise,
        } => match number(evaluate(condition)?)? {
            0 => otherwise,
            _ => then,
        },
        End::Return(Some(value)) => return Ok(Next::Return(vec![evaluate(value)?])),
        End::Return(None) if function.result.is_some() => {
            return Err(Stop::Error("the function ends without a value".to_owned()));
        }
        End::Return(None) => return Ok(Next::Return(Vec::new())),
        End::Exit(ref outputs) => {
            let values = outputs.iter().map(|&output| evaluate(output));
            return Ok(Next::Return(values.collect::<Result<_, _>>()?));
        }
        End::Removed => unreachable!("no edge leads to a block that was removed"),
    };
    frame.go_to(next);
    Ok(Next::Continue)
}

fn no_value() -> Stop {
    Stop::Error("a variable that has no value is used".to_owned())
}

fn defined(datum: Datum) -> Result<Datum, Stop> {
    match datum {
        Datum::Undefined => Err(no_value()),
        _ => Ok(datum),
    }
}

fn pointer(datum: Datum) -> Result<Pointer, Stop> {
    match datum {
        Datum::Pointer(pointer) => Ok(pointer),
        _ => Err(no_value()),
    }
}

/// The number that an integer or a `bool` stands for.
fn number(datum: Datum) -> Result<i128, Stop> {
    match datum {
        Datum::Value(lanes) => Ok(lanes[0].int()),
        _ => Err(no_value()),
    }
}
