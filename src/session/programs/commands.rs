//! The commands that are for programs alone.

use super::calling::call;
use super::findings::{Finding, Optimization, OutOfSsa};
use super::library::Linked;
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::program::Program;
use crate::program::dataflow::Kind;
use crate::program::equivalence::testing::Effort;
use crate::program::equivalence::{Pair, judge};
use crate::program::passes::{self, Detail, Optimized, Options, Pass};
use crate::program::ssa::{into_ssa, out_of_ssa};
use crate::program::value_table::value_table;
use crate::prove::Verdict;
use crate::session::arguments::{Arguments, Word};
use crate::session::commands::{Command, Takes};
use crate::session::{Answer, Session};

pub const COMMANDS: &[Command] = &[
    Command {
        usage: ":call F(ARGS)",
        help: "Runs a function, and shows what it prints and returns, and how many instructions it executed. An array is written [1, 2, 3]. `:call block(x = 1)` runs the last bare block.",
        example: "fn twice(x: i32) -> i32 { return x + x }; :call twice(21)",
        takes: Takes::Expression,
        run: call,
    },
    Command {
        usage: ":opt [F] [with PASS, …]",
        help: "Optimizes a function, and shows each step with its reason. Without a name, it is the last function or block. The passes are inline, tail-calls, lvn, copy-propagation, sccp, gvn, memory, dce, licm, simplify, closed-form, induction and simplify-cfg.",
        example: "fn f(x: i32) -> i32 { y = x * x; return y + x * x }; :opt f with lvn",
        takes: Takes::Function,
        run: optimize,
    },
    Command {
        usage: ":cfg [F]",
        help: "Draws the basic blocks of a function, and the edges between them.",
        example: "fn f(n: i32) { while n > 0 { n -= 1 } }; :cfg f",
        takes: Takes::Function,
        run: |session, arguments| {
            Ok(Finding::Graph(session.last_function(arguments)?.function).into())
        },
    },
    Command {
        usage: ":dominators [F]",
        help: "Shows the dominator tree, each block's dominance frontier, and the natural loops.",
        example: "fn f(n: i32) { while n > 0 { n -= 1 } }; :dominators f",
        takes: Takes::Function,
        run: |session, arguments| {
            Ok(Finding::Dominators(session.last_function(arguments)?.function).into())
        },
    },
    Command {
        usage: ":dataflow KIND [F]",
        help: "Solves a dataflow problem, and shows IN and OUT of each block, round by round. The kinds are live, reaching, available, busy, constants and ranges.",
        example: "fn f(n: i32) { while n > 0 { n -= 1 } }; :dataflow live f",
        takes: Takes::Words(&[
            "live",
            "reaching",
            "available",
            "busy",
            "constants",
            "ranges",
        ]),
        run: dataflow,
    },
    Command {
        usage: ":numbering [F]",
        help: "Fills in the value-number table of each block, line by line.",
        example: "fn f(a: i32, b: i32) -> i32 { x = a + b; y = b + a; return x * y }; :numbering f",
        takes: Takes::Function,
        run: numbering,
    },
    Command {
        usage: ":unssa [F]",
        help: "Takes a function out of SSA form: its phis become copies, where versions cannot share a name.",
        example: "fn f(c: bool) -> i32 { A: if c goto C; B: goto C; C: x = phi(A: 1, B: 2); return x }; :unssa f",
        takes: Takes::Function,
        run: leave_ssa,
    },
];

impl Session {
    pub(super) fn link(&self, name: Word) -> Result<Linked> {
        self.library.link(
            name.text.trim_start_matches('@'),
            name.span,
            &self.scope.declarations,
        )
    }

    /// Reads the name of a function. Where there is none, it is the last one that was defined.
    pub(in crate::session) fn function_argument(
        &self,
        arguments: &mut Arguments,
    ) -> Result<Linked> {
        let mut ahead = *arguments;
        ahead.symbol("@");
        if let Some(name) = ahead
            .label()
            .filter(|name| self.library.has(name.text) || !matches!(name.text, "with" | "vs"))
        {
            *arguments = ahead;
            return self.link(name);
        }
        let span = arguments.span();
        let Some(last) = self.library.last() else {
            let error = Diagnostic::new(span, "no function has been defined yet");
            return Err(error.help(
                "write one as in `fn f(x: i32) -> i32 { return x + 1 }`, or `:load` a file",
            ));
        };
        self.link(Word { text: &last, span })
    }

    /// The same, where it ends the command.
    pub(super) fn last_function(&self, arguments: &mut Arguments) -> Result<Linked> {
        let linked = self.function_argument(arguments)?;
        arguments.end()?;
        Ok(linked)
    }

    /// The words that can follow a command on a function.
    pub fn function_and_pass_names(&self) -> Vec<String> {
        self.library
            .names()
            .chain(Pass::ALL.map(Pass::name))
            .map(str::to_owned)
            .collect()
    }

    pub fn disable_pass(&mut self, pass: Pass) {
        self.library.disabled.insert(pass);
    }

    pub fn is_pass_enabled(&self, pass: Pass) -> bool {
        !self.library.disabled.contains(&pass)
    }

    /// The optimizer as the session's settings have it.
    pub fn pass_options(&self) -> Options<'_> {
        Options {
            passes: passes::all_but(&self.library.disabled),
            rules: &self.rules,
            assumptions: self.settings.assumptions,
            detail: Detail {
                steps: self.settings.optional_detail().steps,
                keeps_functions: self.settings.verifies || self.settings.has_full_steps,
                explains_everything: false,
            },
            cancel: &self.cancel,
        }
    }

    /// What a bare block does as soon as it is typed.
    pub(super) fn optimize_block(&mut self, span: Span) -> Result<Answer> {
        let name = self
            .library
            .last()
            .expect("the block has just been defined");
        let linked = self.link(Word { text: &name, span })?;
        if self.settings.starts_stepper {
            return self.start_program_stepper(linked);
        }
        self.optimize_function(linked, None, span)
    }

    pub(super) fn optimize_function(
        &mut self,
        linked: Linked,
        chosen: Option<Vec<Pass>>,
        span: Span,
    ) -> Result<Answer> {
        let mut options = self.pass_options();
        options.passes = chosen.unwrap_or(options.passes);
        let optimized = passes::optimize(&linked.program, &linked.function, &options)?;
        let verdicts = self.verify_steps(&linked.program, &optimized, span)?;
        Ok(Finding::Optimization(Optimization {
            optimized,
            assumed: linked.assumed,
            verdicts,
        })
        .into())
    }

    /// The verdict on each step, if the settings ask for those. Warnings point at `span`.
    pub fn verify_steps(
        &mut self,
        program: &Program,
        optimized: &Optimized,
        span: Span,
    ) -> Result<Vec<Verdict>> {
        if !self.settings.verifies {
            return Ok(Vec::new());
        }
        let prover = self.prover().quick();
        let mut verdicts = Vec::new();
        let mut before = &optimized.input;
        for (step, number) in optimized.steps.iter().zip(1..) {
            let Some(after) = &step.function else {
                break;
            };
            let pair = Pair {
                program,
                left: before,
                right: after,
                cancel: &self.cancel,
            };
            let mut judgement =
                prover.with_settings(|settings| judge(pair, Effort::QUICK, &settings));
            self.cancel.check()?;
            // The interpreter knows of no promises, so it cannot refute a step that rests on one.
            if judgement.verdict == Verdict::Refuted && !step.assumes().is_empty() {
                judgement.verdict = Verdict::Unknown;
            } else if let Some(difference) = judgement.difference {
                let message = format!(
                    "step {number}, {}, is refuted at {}",
                    step.rule,
                    difference.input_text()
                );
                self.warn(Diagnostic::new(span, message));
            }
            verdicts.push(judgement.verdict);
            before = after;
        }
        Ok(verdicts)
    }
}

fn optimize(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    let linked = session.function_argument(arguments)?;
    let mut chosen = None;
    if arguments.keyword("with") {
        if arguments.is_at_end() {
            return Err(arguments.expected("a pass"));
        }
        let words = arguments.labels()?;
        chosen = Some(
            words
                .iter()
                .map(|word| Pass::read(word.text, word.span))
                .collect::<Result<_>>()?,
        );
    }
    arguments.end()?;
    session.optimize_function(linked, chosen, arguments.span())
}

fn dataflow(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    let kind = arguments.choice(&Kind::NAMED)?;
    let function = session.last_function(arguments)?.function;
    let solution = kind
        .solve(&function)
        .map_err(|message| Diagnostic::new(arguments.span(), message))?;
    Ok(Finding::Dataflow(function, solution).into())
}

fn numbering(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    let function = session.last_function(arguments)?.function;
    let tables = function
        .block_ids()
        .into_iter()
        .map(|block| value_table(&function, block))
        .collect();
    Ok(Finding::Numbering(function, tables).into())
}

fn leave_ssa(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    let mut function = session.last_function(arguments)?.function.reachable_part();
    into_ssa(&mut function);
    let departure = out_of_ssa(&mut function);
    Ok(Finding::OutOfSsa(OutOfSsa {
        function,
        departure,
    })
    .into())
}
