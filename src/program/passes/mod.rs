//! The optimizer for programs: passes that each make steps, and the order in which they run.
//!
//! A function is brought into SSA form, the passes take turns until none has anything left to do, and it is brought
//! out again. One pass makes work for another: `gvn` leaves a copy, `copy-propagation` leaves it unread, and `dce`
//! removes it. Each file is one pass, or one part of one.

mod branches;
mod closed_form;
mod copies;
mod dead_code;
mod dead_stores;
mod forwarding;
mod induction;
mod inlining;
mod invariants;
mod log;
mod numbering;
mod rotation;
mod sccp;
mod simplify;
mod sinking;
mod tail_calls;
mod threading;
mod trip_count;
mod work;

pub use log::{Change, Detail, HeldBack, Rewrites, Step};

use super::block::{BlockId, End};
use super::facts::Effects;
use super::function::{Function, Language};
use super::graph::Graph;
use super::linking::Program;
use crate::diagnostic::{Cancel, Diagnostic, Result, Span, excerpt, listed};
use crate::ir::Assumptions;
use crate::rewrite::RuleSet;
use log::Log;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;
use std::rc::Rc;
use work::{Callees, Work};

/// Passes that feed each other could go on for long, so the rounds have a limit.
const MOST_ROUNDS: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Pass {
    Inline,
    TailCalls,
    Lvn,
    CopyPropagation,
    Sccp,
    Gvn,
    Memory,
    Dce,
    Licm,
    Simplify,
    ClosedForm,
    Induction,
    SimplifyCfg,
    /// Entering and leaving SSA form, which is always done.
    Ssa,
}

impl Pass {
    /// Those that can be chosen, in the order of a round.
    pub const ALL: [Pass; 13] = [
        Pass::Inline,
        Pass::TailCalls,
        Pass::Lvn,
        Pass::CopyPropagation,
        Pass::Sccp,
        Pass::Gvn,
        Pass::Memory,
        Pass::Dce,
        Pass::Licm,
        Pass::Simplify,
        Pass::ClosedForm,
        Pass::Induction,
        Pass::SimplifyCfg,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Pass::Inline => "inline",
            Pass::TailCalls => "tail-calls",
            Pass::Lvn => "lvn",
            Pass::CopyPropagation => "copy-propagation",
            Pass::Sccp => "sccp",
            Pass::Gvn => "gvn",
            Pass::Memory => "memory",
            Pass::Dce => "dce",
            Pass::Licm => "licm",
            Pass::Simplify => "simplify",
            Pass::ClosedForm => "closed-form",
            Pass::Induction => "induction",
            Pass::SimplifyCfg => "simplify-cfg",
            Pass::Ssa => "ssa",
        }
    }

    /// What it needs in order to do anything, as words to follow "there is no".
    pub fn looks_for(self) -> &'static str {
        match self {
            Pass::Inline => "call of another function",
            Pass::TailCalls => "call of the function itself",
            Pass::Lvn => "value that is computed twice in one block",
            Pass::CopyPropagation => "copy that is read",
            Pass::Sccp => "variable or condition that is always the same constant",
            Pass::Gvn => "value that was already computed on every path to it",
            Pass::Memory => "load of a value that is known, and no store that nothing can read",
            Pass::Dce => "statement whose result is never needed",
            Pass::Licm => "statement in a loop",
            Pass::Simplify => "statement that the expression optimizer can improve",
            Pass::ClosedForm => "innermost loop",
            Pass::Induction => "product of a loop's counter that is computed in every iteration",
            Pass::SimplifyCfg => "branch, jump or block to spare",
            Pass::Ssa => "variable that is assigned twice",
        }
    }

    pub fn find(name: &str) -> Option<Pass> {
        Pass::ALL.into_iter().find(|pass| pass.name() == name)
    }

    /// The pass called `name`, or an error that helps to find it.
    pub fn read(name: &str, span: Span) -> Result<Pass> {
        let names = Pass::ALL.map(Pass::name);
        Pass::find(name).ok_or_else(|| {
            let error = Diagnostic::new(span, format!("unknown pass `{}`", excerpt(name)));
            error
                .help(format!("the passes are {}", listed(names, "and")))
                .suggest(name, names)
        })
    }

    fn run(self, work: &mut Work) {
        match self {
            Pass::Inline => inlining::run(work),
            Pass::TailCalls => tail_calls::run(work),
            Pass::Lvn => numbering::run(work, numbering::Scope::Block),
            Pass::CopyPropagation => copies::run(work),
            Pass::Sccp => sccp::run(work),
            Pass::Gvn => numbering::run(work, numbering::Scope::Dominators),
            Pass::Memory => {
                forwarding::run(work);
                dead_stores::run(work);
            }
            Pass::Dce => {
                dead_code::run(work);
                sinking::run(work);
            }
            Pass::Licm => invariants::run(work),
            Pass::Simplify => simplify::run(work),
            Pass::ClosedForm => closed_form::run(work),
            Pass::Induction => induction::run(work),
            Pass::SimplifyCfg => {
                branches::run(work);
                threading::run(work);
            }
            Pass::Ssa => work.enter_ssa(),
        }
    }
}

/// All that a caller decides about optimizing.
#[derive(Clone)]
pub struct Options<'a> {
    /// The passes of one round, in order.
    pub passes: Vec<Pass>,
    pub rules: &'a RuleSet,
    pub assumptions: Assumptions,
    pub detail: Detail,
    pub cancel: &'a Cancel,
}

/// The usual round, less the passes that are turned off.
pub fn all_but(disabled: &BTreeSet<Pass>) -> Vec<Pass> {
    Pass::ALL
        .into_iter()
        .filter(|pass| !disabled.contains(pass))
        .collect()
}

/// What came of optimizing one function.
#[derive(Debug)]
pub struct Optimized {
    pub input: Rc<Function>,
    pub result: Rc<Function>,
    pub steps: Vec<Step>,
    pub steps_omitted: usize,
    pub held_back: Vec<HeldBack>,
}

/// Optimizes `function`, which calls those of `program`.
pub fn optimize(
    program: &Program,
    function: &Rc<Function>,
    options: &Options,
) -> Result<Optimized> {
    let callees = Callees {
        program,
        effects: &Effects::of(program),
        called_once: &FxHashSet::default(),
    };
    optimize_among(&callees, function, options)
}

/// Optimizes each function, callees first, so that what is inlined is optimized already.
///
/// A Bril program that has a `main` is complete, so a function that it no longer calls is left out.
pub fn optimize_all(program: &Program, options: &Options) -> Result<(Program, Vec<Optimized>)> {
    let roots = roots(program);
    let mut calls = FxHashMap::<Rc<str>, usize>::default();
    for callee in program
        .functions()
        .iter()
        .flat_map(|function| function.callees())
    {
        *calls.entry(callee).or_default() += 1;
    }
    for root in &roots {
        calls.remove(root);
    }
    let called_once = calls
        .into_iter()
        .filter(|&(_, count)| count == 1)
        .map(|(name, _)| name)
        .collect();

    let effects = Effects::of(program);
    let mut result = program.clone();
    let mut traces = Vec::new();
    for name in program.bottom_up(&roots) {
        let callees = Callees {
            program: &result,
            effects: &effects,
            called_once: &called_once,
        };
        let optimized = optimize_among(&callees, program.callee(&name), options)?;
        result.define(optimized.result.clone());
        traces.push(optimized);
    }
    Ok((result.reachable_from(&roots), traces))
}

/// The functions that have to stay: all but those which exist for a Bril program's `main` to call.
fn roots(program: &Program) -> Vec<Rc<str>> {
    let mut roots = program.names();
    if let Some(main) = program
        .find("main")
        .filter(|main| main.language == Language::Bril)
    {
        let helpers: FxHashSet<Rc<str>> = program
            .bottom_up(std::slice::from_ref(&main.name))
            .into_iter()
            .collect();
        roots.retain(|name| *name == main.name || !helpers.contains(name));
    }
    roots
}

fn optimize_among(callees: &Callees, input: &Rc<Function>, options: &Options) -> Result<Optimized> {
    /// Besides doubling, a function may grow by this many instructions.
    const GROWTH: usize = 200;
    let mut work = Work {
        function: (**input).clone(),
        callees,
        options,
        log: Log::new(input, options.detail),
        pass: Pass::SimplifyCfg,
        changes: 0,
        growth: GROWTH + input.size(),
        simplified: simplify::Memo::default(),
    };
    work.function.close_gaps();
    work.remove_unreachable();
    work.pass = Pass::Ssa;
    work.enter_ssa();
    if options.passes.contains(&Pass::Simplify) && !options.assumptions.is_empty() {
        work.pass = Pass::Simplify;
        simplify::run_with_assumptions(&mut work);
    }

    run_rounds(&mut work)?;
    // A rotated loop is harder to read, so it comes after all that can be done without it.
    if options.passes.contains(&Pass::SimplifyCfg) {
        for _ in 0..MOST_ROUNDS {
            let before = work.changes;
            work.pass = Pass::SimplifyCfg;
            rotation::run(&mut work);
            if work.changes == before {
                break;
            }
            run_rounds(&mut work)?;
        }
    }

    work.leave_ssa();
    let result = if work.changes == 0 {
        input.clone()
    } else {
        Rc::new(tidied(work.function))
    };
    let Log {
        steps,
        omitted,
        held_back,
        ..
    } = work.log;
    Ok(Optimized {
        input: input.clone(),
        result,
        steps,
        steps_omitted: omitted,
        held_back,
    })
}

/// Runs the passes in turn until all of them in a row have changed nothing.
fn run_rounds(work: &mut Work) -> Result<()> {
    let passes = &work.options.passes;
    let mut idle = 0;
    for &pass in passes.iter().cycle().take(MOST_ROUNDS * passes.len()) {
        if idle == passes.len() {
            break;
        }
        work.options.cancel.check()?;
        let before = work.changes;
        work.pass = pass;
        work.log.held_back.retain(|note| note.pass != pass);
        pass.run(work);
        work.function.close_gaps();
        idle = if work.changes == before { idle + 1 } else { 0 };
    }
    work.options.cancel.check()
}

/// The function with its blocks in reading order, and with no jump to the block that comes next anyway.
fn tidied(mut function: Function) -> Function {
    let mut order = Graph::of(&function).order;
    order.sort_by_key(|&block| matches!(function.blocks[block].end, End::Exit(_)));
    function.reorder(&order);
    for (position, block) in function.blocks.0.iter_mut().enumerate() {
        let is_last = position + 1 == order.len();
        block.falls_through = block.end == End::Jump(BlockId(position + 1))
            || (is_last && block.end == End::Return(None));
    }
    function.expanded.clear();
    function
}
