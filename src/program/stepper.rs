//! The stepper for programs: the optimizer's steps one at a time, with the first step of each other pass as a choice.
//!
//! The optimizer runs ahead once, and keeps the function after each step, so going on and going back cost nothing. Only
//! a choice other than its own makes it run again, from there.

use super::function::Function;
use super::linking::Program;
use super::passes::{Detail, Optimized, Options, Step, optimize};
use crate::diagnostic::Result;
use crate::ir::Assumptions;
use std::rc::Rc;

/// The steps that are worked out at a time.
const PLANNED_STEPS: usize = 200;

#[derive(Clone)]
struct Position {
    plan: Rc<Optimized>,
    /// How many of the plan's steps are behind.
    taken: usize,
    /// How many steps are behind in all.
    depth: usize,
}

#[derive(Clone)]
pub struct Stepper {
    program: Program,
    position: Position,
    history: Vec<Position>,
}

/// The first `steps` steps from `function` on.
fn plan(
    program: &Program,
    function: &Rc<Function>,
    options: &Options,
    steps: usize,
) -> Result<Optimized> {
    let detail = Detail {
        steps,
        keeps_functions: true,
        explains_everything: false,
    };
    optimize(
        program,
        function,
        &Options {
            detail,
            ..options.clone()
        },
    )
}

/// A promise is about the program as it was written, and not about what steps have made of it.
fn without_promises<'a>(options: &Options<'a>) -> Options<'a> {
    Options {
        assumptions: Assumptions::NONE,
        ..options.clone()
    }
}

fn function_after(step: &Step) -> Rc<Function> {
    step.function.clone().expect("a plan keeps its functions")
}

impl Stepper {
    pub fn start(program: Program, function: &Rc<Function>, options: &Options) -> Result<Stepper> {
        let plan = Rc::new(plan(&program, function, options, PLANNED_STEPS)?);
        Ok(Stepper {
            program,
            position: Position {
                plan,
                taken: 0,
                depth: 0,
            },
            history: Vec::new(),
        })
    }

    pub fn depth(&self) -> usize {
        self.position.depth
    }

    /// The optimizer's own next step.
    pub fn next_step(&self) -> Option<&Step> {
        self.position.plan.steps.get(self.position.taken)
    }

    /// The function as it stands.
    pub fn function(&self) -> Rc<Function> {
        let Position { plan, taken, .. } = &self.position;
        match taken.checked_sub(1) {
            _ if self.next_step().is_none() => plan.result.clone(),
            Some(last) => function_after(&plan.steps[last]),
            None => plan.input.clone(),
        }
    }

    /// The optimizer's own next step, and then the first that each other pass could make now.
    pub fn moves(&self, options: &Options) -> Result<Vec<Step>> {
        let Some(own) = self.next_step() else {
            return Ok(Vec::new());
        };
        let mut moves = vec![own.clone()];
        let function = self.function();
        for &pass in options.passes.iter().filter(|&&pass| pass != own.pass) {
            let alone = Options {
                passes: vec![pass],
                ..without_promises(options)
            };
            let first = plan(&self.program, &function, &alone, 1)?.steps.pop();
            moves.extend(first.filter(|step| step.pass == pass));
        }
        Ok(moves)
    }

    /// Takes the optimizer's own steps until `should_stop` holds for the next one, and returns them.
    pub fn advance(
        &mut self,
        options: &Options,
        mut should_stop: impl FnMut(&Step) -> bool,
    ) -> Result<Vec<Step>> {
        /// Each new plan starts the optimizer afresh, so the number of them has a limit.
        const MOST_STEPS: usize = 10 * PLANNED_STEPS;
        let start = self.position.clone();
        let mut taken: Vec<Step> = Vec::new();
        while let Some(step) = self.next_step().cloned()
            && taken.len() < MOST_STEPS
            && (taken.is_empty() || !should_stop(&step))
        {
            self.position.taken += 1;
            self.position.depth += 1;
            if self.next_step().is_none() && self.position.plan.steps_omitted > 0 {
                self.plan_after(&step, options)?;
            }
            taken.push(step);
        }
        if !taken.is_empty() {
            self.history.push(start);
        }
        Ok(taken)
    }

    /// Takes a move that is not the optimizer's own.
    pub fn take(&mut self, step: &Step, options: &Options) -> Result<()> {
        let start = self.position.clone();
        self.plan_after(step, options)?;
        self.position.depth += 1;
        self.history.push(start);
        Ok(())
    }

    fn plan_after(&mut self, step: &Step, options: &Options) -> Result<()> {
        self.position.plan = Rc::new(plan(
            &self.program,
            &function_after(step),
            &without_promises(options),
            PLANNED_STEPS,
        )?);
        self.position.taken = 0;
        Ok(())
    }

    /// Undoes the last `advance` or `take`, and says whether there was one.
    pub fn back(&mut self) -> bool {
        let Some(earlier) = self.history.pop() else {
            return false;
        };
        self.position = earlier;
        true
    }
}
