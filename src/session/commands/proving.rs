//! `:prove`, `:smt` and `:verify`.

use super::{Command, Takes};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::ir::{Assumptions, Op};
use crate::prove;
use crate::rewrite::RuleId;
use crate::rule::{TypedClaim, typed_claims};
use crate::session::arguments::Arguments;
use crate::session::checking::rule_typings;
use crate::session::{Answer, Session};
use crate::syntax::{Claim, Form, Tree};

pub const COMMANDS: &[Command] = &[
    Command {
        usage: ":prove LHS => RHS [if COND] [assuming A, B]",
        help: "Proves a claim, or finds an input that breaks it. An undeclared variable is tried at every type of its kind. It also takes the name of a rule, or one of Mesa's tuples. `:set budget thorough` lets it work longer.",
        example: ":prove (x: f32) + 0.0 => x",
        takes: Takes::Expression,
        run: prove_claim,
    },
    Command {
        usage: ":smt LHS => RHS [if COND] [assuming A, B]",
        help: "Prints a claim as SMT-LIB, for another solver. `unsat` means that it holds.",
        example: ":smt (x: u8) * 2 => x << 1",
        takes: Takes::Expression,
        run: smt_lib,
    },
    Command {
        usage: ":verify [EXPR|on|off]",
        help: "Simplifies an expression, and marks each step proved or tested. Alone, it does so for the last one; `on` does so for all that follow.",
        example: "x: u8; :verify (x << 4 | 3) & 15",
        takes: Takes::Expression,
        run: verify,
    },
];

/// A claim at each of its types, and all that it may assume.
pub(super) fn read_claim(
    session: &mut Session,
    arguments: &mut Arguments,
) -> Result<(Vec<TypedClaim>, Assumptions)> {
    if let Some(info) = super::nir::tuple_argument(session, arguments)? {
        let typings = rule_typings(&info).map_err(|error| Diagnostic {
            span: arguments.span(),
            ..error
        })?;
        return Ok((
            typings,
            crate::mesa::read(&info.text, 0)?.tolerance() | session.settings.assumptions,
        ));
    }
    let rest = arguments.rest();
    if !rest.is_empty()
        && rest
            .chars()
            .all(|c| c.is_alphanumeric() || "-_.:".contains(c))
    {
        let rule = super::rules::find(&session.rules, arguments)?;
        if let RuleId::Mechanism(_) = rule {
            return Err(Diagnostic::new(
                arguments.span(),
                format!("{rest} is a mechanism, which no one claim states"),
            )
            .help("`:verify EXPR` checks the steps that it makes"));
        }
        let info = session.rules.info(rule);
        let typings = rule_typings(&info).map_err(|error| Diagnostic {
            span: arguments.span(),
            ..error
        })?;
        return Ok((typings, info.assuming));
    }
    let mut tree = Tree::default();
    let claim = arguments.claim(&mut tree)?;
    session.claim_typings(tree, claim)
}

impl Session {
    /// Types a claim under the session's names, declarations, facts and assumptions.
    pub(in crate::session) fn claim_typings(
        &mut self,
        tree: Tree,
        claim: Claim,
    ) -> Result<(Vec<TypedClaim>, Assumptions)> {
        let roots: Vec<_> = [claim.left, claim.right]
            .into_iter()
            .chain(claim.condition)
            .collect();
        let mut input = self.resolve(tree, &roots)?;
        let conditions = input.givens.iter().chain(input.roots.get(2)).copied();
        let condition = conditions.reduce(|all, one| {
            input
                .tree
                .push(Form::Operator(Op::LogicAnd), &[all, one], Span::default())
        });
        let resolved = Claim {
            left: input.roots[0],
            right: input.roots[1],
            condition,
            ..claim
        };
        Ok((
            typed_claims(&input.tree, &resolved, &self.scope.declarations)?,
            claim.assuming | self.settings.assumptions,
        ))
    }
}

fn prove_claim(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    let proof = match super::nir::tuple_argument(session, arguments)? {
        Some(info) => session
            .prover()
            .check_tuple(&info, session.settings.assumptions, &[]),
        None => {
            let (typings, assuming) = read_claim(session, arguments)?;
            session.prover().prove(&typings, assuming, true)
        }
    };
    session.cancel.check()?;
    if let Some(error) = &proof.outcome.solver_error {
        session.warn(
            Diagnostic::new(
                arguments.span(),
                format!("the outside solver failed: {error}"),
            )
            .help("this verdict is the embedded prover's"),
        );
    }
    Ok(Answer::Proof(Box::new(proof)))
}

fn smt_lib(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    let (typings, assuming) = read_claim(session, arguments)?;
    let scripts = typings.iter().map(|claim| {
        prove::smt_lib(claim, assuming)
            .map_err(|message| Diagnostic::new(arguments.span(), message))
    });
    Ok(Answer::Code {
        kind: "smt",
        text: scripts.collect::<Result<Vec<_>>>()?.join("(reset)\n"),
    })
}

fn verify(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    if let word @ ("on" | "off") = arguments.rest() {
        session.settings.verifies = word == "on";
        return Ok(Answer::Done(format!("verify is {word}")));
    }
    let typed = if arguments.is_at_end() {
        let missing = || {
            Diagnostic::new(arguments.span(), "no expression has been simplified yet")
                .help("write `:verify EXPR`")
        };
        let (statement, last) = session.last_simplified.clone().ok_or_else(missing)?;
        session.scope.last = last;
        let (tree, root) = Arguments::new(statement.text(), 0, "").last_expression()?;
        session.expression(tree, root).map_err(|error| Diagnostic {
            span: arguments.span(),
            ..error
        })?
    } else {
        let (tree, root) = arguments.last_expression()?;
        session.expression(tree, root)?
    };
    let verified = std::mem::replace(&mut session.settings.verifies, true);
    let found = session.simplify(typed, arguments.span());
    session.settings.verifies = verified;
    found.map(Answer::simplified)
}
