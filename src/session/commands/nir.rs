//! `:nir`: expressions, rules and claims in Mesa's notation.

use super::proving::{read_claim, tuple_argument};
use super::{Command, Takes, typed_argument};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::ir::Assumptions;
use crate::mesa::export;
use crate::prove::Verdict;
use crate::rule::RuleInfo;
use crate::session::arguments::Arguments;
use crate::session::{Answer, Session};
use crate::syntax::Tree;

pub const COMMANDS: &[Command] = &[Command {
    usage: ":nir EXPR|RULE|LHS => RHS",
    help: "Writes an expression, a rule or a claim as Mesa's tuples. The other way needs no command: paste a tuple, alone or after `:prove`. `:load nir_opt_algebraic.py` loads Mesa's own file, which it executes with python3.",
    example: ":nir (x: f32) * 2.0 => x + x",
    takes: Takes::Expression,
    run: write_tuples,
}];

fn write_tuples(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    let text = if let Some(info) = tuple_argument(session, arguments)? {
        info.text.into_owned()
    } else if names_rule(session, arguments.rest()) || is_claim(*arguments) {
        write_rules(session, arguments)?
    } else {
        let typed = typed_argument(session, arguments)?;
        export::expression(&typed.arena, typed.roots)
            .map_err(|message| Diagnostic::new(arguments.span(), message))?
    };
    Ok(Answer::Code { kind: "nir", text })
}

/// A variable or a named expression hides a rule of the same name.
fn names_rule(session: &Session, name: &str) -> bool {
    session.rules.find(name).is_some() && !session.scope.has(name)
}

/// Whether an expression and an arrow come next.
fn is_claim(mut ahead: Arguments) -> bool {
    ahead.expression(&mut Tree::default()).is_ok() && ahead.arrow()
}

/// A rule or a claim as tuples, one a line. NIR may need several for its types.
fn write_rules(session: &mut Session, arguments: &mut Arguments) -> Result<String> {
    let span = arguments.span();
    let claim = read_claim(session, arguments)?;
    let export::Exported { rules, obstacle } = export::claim(&claim.typings, claim.assuming)
        .map_err(|message| Diagnostic::new(span, message))?;
    if let Some(obstacle) = obstacle {
        let message = format!("some of its types are left out: {obstacle}");
        session.warn(Diagnostic::new(span, message));
    }

    let tuples: Vec<String> = rules.iter().map(ToString::to_string).collect();
    for tuple in &tuples {
        check_as_nir_reads_it(session, tuple, span)?;
    }
    Ok(tuples.join("\n"))
}

/// Checks the very text that the user will paste into Mesa. A right rule can be wrong there, since
/// NIR's matcher is looser than pleat's: its `0.0` also matches `-0.0`.
fn check_as_nir_reads_it(session: &mut Session, tuple: &str, span: Span) -> Result<()> {
    let rule = session
        .compile_tuple(tuple, 0, RuleInfo::default())
        .map_err(|error| {
            let message = format!("NIR would not take {tuple}: {}", error.message);
            Diagnostic::new(span, message)
        })?;
    let prover = session.prover().quick();
    let proof = prover.check_tuple(&rule.info, Assumptions::NONE, &[]);
    if proof.outcome.verdict == Verdict::Refuted {
        let warning = Diagnostic::new(span, "as NIR reads it, this rule is refuted");
        session.warn(warning.help(format!("see `:prove {tuple}`")));
    }
    Ok(())
}
