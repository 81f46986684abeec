//! What `:ssa`, `:why`, `:compare`, `:prove`, `:verify` and `:emit` do when they are given a function.
//!
//! A name means a function only if no variable or named expression has it, so no script on expressions changes.

use super::findings::{Comparison, Equivalence, Finding, Ssa, WhyPass};
use super::library::Linked;
use crate::diagnostic::{Diagnostic, Result};
use crate::emit::Target;
use crate::program::bril::{self, Notation};
use crate::program::equivalence::testing::Effort;
use crate::program::equivalence::{Pair, align_blocks, judge};
use crate::program::native;
use crate::program::passes::{self, Change, Detail, Options, Pass, Step};
use crate::program::ssa::into_ssa;
use crate::program::{Function, Program, Signature};
use crate::prove::Budget;
use crate::session::arguments::Arguments;
use crate::session::{Answer, Session};

impl Session {
    fn means_function(&self, name: &str) -> bool {
        self.library.has(name) && !self.scope.has(name)
    }

    /// Whether what comes next is a function: its name, or nothing where a function was defined last.
    pub(in crate::session) fn is_function_next(&self, mut ahead: Arguments) -> bool {
        let ends_here = |mut rest: Arguments| {
            rest.is_at_end() || rest.keyword("with") || rest.keyword("vs") || rest.arrow()
        };
        let mut after_name = ahead;
        match after_name.label() {
            Some(name) if self.means_function(name.text) => ends_here(after_name),
            _ => {
                self.library.is_latest
                    && self.library.last().is_some()
                    && (ahead.is_at_end() || (ahead.keyword("with") && ahead.label().is_some()))
            }
        }
    }
}

pub fn ssa(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    let mut function = session.last_function(arguments)?.function.reachable_part();
    let conversion = into_ssa(&mut function);
    Ok(Finding::Ssa(Ssa {
        function,
        conversion,
    })
    .into())
}

/// The pass that `:why` is asked about, if it is one and no rule has its name.
pub fn read_pass(session: &Session, arguments: &mut Arguments) -> Option<Pass> {
    let mut ahead = *arguments;
    let name = ahead.label()?.text;
    let pass = Pass::find(name)
        .filter(|_| session.rules.find(name).is_none() || session.is_function_next(ahead))?;
    *arguments = ahead;
    Some(pass)
}

pub fn why(session: &mut Session, pass: Pass, arguments: &mut Arguments) -> Result<Answer> {
    let Linked {
        program, function, ..
    } = session.last_function(arguments)?;
    let detail = Detail {
        steps: session.settings.steps_shown,
        keeps_functions: false,
        explains_everything: true,
    };
    let alone = passes::optimize(
        &program,
        &function,
        &Options {
            passes: vec![pass],
            detail,
            ..session.pass_options()
        },
    )?;
    let mut steps = alone.steps;
    let has_versions = steps
        .iter()
        .take_while(|step| step.pass != pass)
        .any(|step| step.pass == Pass::Ssa);
    // The ways into SSA form and out of it are left out, and its repairs in between are not.
    let own_end = steps
        .iter()
        .rposition(|step| step.pass == pass)
        .map_or(0, |last| last + 1);
    steps.truncate(own_end);
    steps.drain(..steps.iter().position(|step| step.pass == pass).unwrap_or(0));
    Ok(Finding::Why(WhyPass {
        pass,
        is_disabled: session.library.disabled.contains(&pass),
        name: function.name.clone(),
        has_versions,
        steps,
        held_back: alone
            .held_back
            .into_iter()
            .map(|note| note.message)
            .collect(),
    })
    .into())
}

/// Optimizes a function under two settings, each with its name.
pub fn compare(linked: &Linked, sides: [(String, Options); 2]) -> Result<Answer> {
    let [left, right] = sides.map(|(name, options)| {
        Ok((
            name,
            passes::optimize(&linked.program, &linked.function, &options)?,
        ))
    });
    let sides = [left?, right?];
    let is_same = |(a, b): &(&Step, &Step)| {
        a.pass == b.pass
            && [Change::Removed, Change::Added]
                .iter()
                .all(|&change| a.lines(change) == b.lines(change))
    };
    let shared_steps = sides[0]
        .1
        .steps
        .iter()
        .zip(&sides[1].1.steps)
        .take_while(is_same)
        .count();
    Ok(Finding::Comparison(Comparison {
        sides,
        shared_steps,
    })
    .into())
}

pub fn verify(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    let linked = session.last_function(arguments)?;
    let usual = std::mem::replace(&mut session.settings.verifies, true);
    let answer = session.optimize_function(linked, None, arguments.span());
    session.settings.verifies = usual;
    answer
}

fn signature_text(Signature { parameters, result }: &Signature) -> String {
    let parameters: Vec<String> = parameters.iter().map(ToString::to_string).collect();
    let result = result
        .as_ref()
        .map(|result| format!(" -> {result}"))
        .unwrap_or_default();
    format!("({}){result}", parameters.join(", "))
}

impl Session {
    /// Whether `right` can take the place of `left`. The error says why they cannot be compared.
    pub fn judge_functions(
        &self,
        program: &Program,
        left: &Function,
        right: &Function,
    ) -> std::result::Result<Equivalence, String> {
        let mut left = left.clone();
        let mut right = right.clone();
        match (&left.outputs, &right.outputs) {
            (Some(_), Some(_)) => align_blocks(&mut left, &mut right)?,
            (None, None) if left.signature() == right.signature() => {}
            (None, None) => {
                let [one, other] = [&left, &right]
                    .map(|own| format!("`{}` is {}", own.name, signature_text(&own.signature())));
                return Err(format!("the two have different types: {one}, and {other}"));
            }
            _ => return Err("a bare block cannot be compared with a function".to_owned()),
        }
        let effort = match self.settings.budget {
            Budget::QUICK => Effort::QUICK,
            Budget::THOROUGH => Effort::THOROUGH,
            _ => Effort::STANDARD,
        };
        let pair = Pair {
            program,
            left: &left,
            right: &right,
            cancel: &self.cancel,
        };
        let judgement = self
            .prover()
            .with_settings(|settings| judge(pair, effort, &settings));
        Ok(Equivalence {
            names: [left.name.clone(), right.name.clone()],
            judgement,
        })
    }
}

pub fn prove(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    let Linked {
        mut program,
        function: left,
        ..
    } = session.function_argument(arguments)?;
    if !arguments.arrow() {
        return Err(arguments.expected("`=>` and another function"));
    }
    let name = arguments.required_label("the name of a function")?;
    arguments.end()?;
    session.library.link_into(
        &mut program,
        name.text,
        name.span,
        &session.scope.declarations,
    )?;

    let span = arguments.span();
    let found = session
        .judge_functions(&program, &left, program.callee(name.text))
        .map_err(|message| Diagnostic::new(span, message))?;
    session.cancel.check()?;
    if found.judgement.difference.is_some() && !session.settings.assumptions.is_empty() {
        session.warn(Diagnostic::new(
            span,
            "functions are compared on every input, whatever is assumed",
        ));
    }
    Ok(Finding::Equivalence(found).into())
}

pub fn emit(session: &mut Session, target: Target, arguments: &mut Arguments) -> Result<Answer> {
    let linked = session.last_function(arguments)?;
    let text = native::write(&linked.program, target)
        .map_err(|message| Diagnostic::new(arguments.span(), message))?;
    Ok(Answer::Code { kind: "emit", text })
}

pub fn emit_bril(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    let linked = session.last_function(arguments)?;
    let text = bril::write(&linked.program, Notation::Text)
        .map_err(|message| Diagnostic::new(arguments.span(), message))?;
    Ok(Answer::Code { kind: "emit", text })
}
