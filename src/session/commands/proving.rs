//! `:prove`, `:smt` and `:verify`.

use super::{Command, Takes, rules, typed_argument};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::ir::{Assumptions, Id, Op};
use crate::rewrite::RuleId;
use crate::rule::{RuleInfo, TypedClaim, typed_claims};
use crate::session::arguments::Arguments;
use crate::session::checking::rule_typings;
use crate::session::checking::written::Written;
use crate::session::input::Typed;
use crate::session::programs::shared;
use crate::session::{Answer, Session, moved_to};
use crate::syntax::{Claim, Form, Tree};
use crate::{mesa, prove};

pub const COMMANDS: &[Command] = &[
    Command {
        usage: ":prove LHS => RHS [if COND] [assuming A, B]",
        help: "Proves a claim, or finds an input that breaks it. An undeclared variable is tried at every type of its kind. It also takes the name of a rule, one of Mesa's tuples, or two functions. `:set budget thorough` lets it work longer.",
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
        help: "Simplifies an expression or a function, and marks each step proved or tested. Alone, it does so for the last one; `on` does so for all that follow.",
        example: "x: u8; :verify (x << 4 | 3) & 15",
        takes: Takes::Expression,
        run: verify,
    },
];

/// A claim at each of its types, and all that it may assume.
pub(super) struct Claimed {
    pub typings: Vec<TypedClaim>,
    pub assuming: Assumptions,
}

/// Reads the rest of a command as a tuple, the name of a rule, or a claim.
pub(super) fn read_claim(session: &mut Session, arguments: &mut Arguments) -> Result<Claimed> {
    let span = arguments.span();
    if let Some(info) = tuple_argument(session, arguments)? {
        let typings = rule_typings(&info).map_err(|error| moved_to(span, error))?;
        let tolerance = mesa::read(&info.text, 0)?.tolerance();
        let assuming = tolerance | session.settings.assumptions;
        return Ok(Claimed { typings, assuming });
    }
    if is_one_label(*arguments) {
        let rule = rules::read_rule(&session.rules, arguments)?;
        return claim_of_rule(session, rule, span);
    }
    let (tree, claim) = resolve_claim(session, arguments)?;
    Ok(Claimed {
        typings: typed_claims(&tree, &claim, &session.scope.declarations)?,
        assuming: claim.assuming | session.settings.assumptions,
    })
}

/// The rule that the rest of a command is or names, if that is one of Mesa's. It reads nothing.
pub(super) fn tuple_argument(
    session: &Session,
    arguments: &mut Arguments,
) -> Result<Option<RuleInfo<'static>>> {
    let rest = arguments.rest();
    if mesa::is_tuple(rest) {
        let rule =
            session.compile_tuple(arguments.text, arguments.position(), RuleInfo::default())?;
        return Ok(Some(rule.info));
    }
    if let Some(rule) = session.rules.find(rest) {
        let info = session.rules.info(rule);
        if info.dialect.is_some() {
            return Ok(Some(info.into_owned()));
        }
    }
    Ok(None)
}

pub(super) fn is_one_label(mut ahead: Arguments) -> bool {
    ahead.label().is_some() && ahead.is_at_end()
}

/// A rule stands on its own, so the session's facts and assumptions do not count for it.
fn claim_of_rule(session: &Session, rule: RuleId, span: Span) -> Result<Claimed> {
    let info = stated_rule(session, rule, span)?;
    Ok(Claimed {
        typings: rule_typings(&info).map_err(|error| moved_to(span, error))?,
        assuming: info.assuming,
    })
}

/// What there is to tell of a rule that is no mechanism.
pub(super) fn stated_rule(
    session: &Session,
    rule: RuleId,
    span: Span,
) -> Result<RuleInfo<'static>> {
    let info = session.rules.info(rule);
    if let RuleId::Mechanism(_) = rule {
        let message = format!("{} is a mechanism, which no one claim states", info.name);
        return Err(
            Diagnostic::new(span, message).help("`:verify EXPR` checks the steps that it makes")
        );
    }
    Ok(info.into_owned())
}

/// Reads the rest of a command as a claim, with the session's names and facts put in.
pub(super) fn resolve_claim(
    session: &mut Session,
    arguments: &mut Arguments,
) -> Result<(Tree, Claim)> {
    let mut tree = Tree::default();
    let claim = arguments.claim(&mut tree)?;
    let mut roots = vec![claim.left, claim.right];
    roots.extend(claim.condition);
    let mut input = session.resolve(tree, &roots)?;

    // The facts join the claim's own condition.
    let own_condition = &input.roots[2..];
    let mut condition = None;
    for &part in input.givens.iter().chain(own_condition) {
        let and = Form::Operator(Op::LogicAnd);
        condition = Some(match condition {
            Some(so_far) => input.tree.push(and, &[so_far, part], Span::default()),
            None => part,
        });
    }

    let resolved = Claim {
        left: input.roots[0],
        right: input.roots[1],
        condition,
        assuming: claim.assuming,
    };
    Ok((input.tree, resolved))
}

fn prove_claim(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    if session.is_function_next(*arguments) && session.rules.find(arguments.rest()).is_none() {
        return shared::prove(session, arguments);
    }
    let prover = session.prover();
    let proof = match tuple_argument(session, arguments)? {
        Some(info) => prover.check_tuple(&info, session.settings.assumptions, &[]),
        None if is_one_label(*arguments) => {
            let span = arguments.span();
            let info = stated_rule(session, rules::read_rule(&session.rules, arguments)?, span)?;
            let proof = prover.check(&info, Assumptions::NONE);
            proof.map_err(|error| moved_to(span, error))?
        }
        None => {
            let (tree, claim) = resolve_claim(session, arguments)?;
            let assuming = claim.assuming | session.settings.assumptions;
            let declarations = &session.scope.declarations;
            prover.prove_written(
                &Written {
                    tree,
                    claim,
                    declarations,
                },
                assuming,
            )?
        }
    };
    session.cancel.check()?;

    if let Some(error) = &proof.outcome.solver_error {
        let message = format!("the outside solver failed: {error}");
        let warning = Diagnostic::new(arguments.span(), message);
        session.warn(warning.help("this verdict is the embedded prover's"));
    }
    Ok(Answer::Proof(Box::new(proof)))
}

fn smt_lib(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    let claim = read_claim(session, arguments)?;
    let mut scripts = Vec::new();
    for typing in &claim.typings {
        let script = prove::smt_lib(typing, claim.assuming);
        scripts.push(script.map_err(|message| Diagnostic::new(arguments.span(), message))?);
    }
    Ok(Answer::Code {
        kind: "smt",
        text: scripts.join("(reset)\n"),
    })
}

fn verify(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    let typed = match arguments.rest() {
        word @ ("on" | "off") => {
            session.settings.verifies = word == "on";
            return Ok(Answer::Done(format!("verify is {word}")));
        }
        _ if session.is_function_next(*arguments) => return shared::verify(session, arguments),
        "" => last_expression_again(session, arguments.span())?,
        _ => typed_argument(session, arguments)?,
    };

    let usual = std::mem::replace(&mut session.settings.verifies, true);
    let simplified = session.simplify(typed, arguments.span());
    session.settings.verifies = usual;
    Ok(Answer::simplified(simplified?))
}

/// Reads the last expression again as the user wrote it, with `_` as it was then.
fn last_expression_again(session: &mut Session, span: Span) -> Result<Typed<Id>> {
    let Some(last) = session.last_expression.clone() else {
        let error = Diagnostic::new(span, "no expression has been simplified yet");
        return Err(error.help("write `:verify EXPR`"));
    };
    if last.earlier_result.is_some() {
        session.scope.last = last.earlier_result;
    }
    let mut written = Arguments::new(last.statement.text(), 0, "EXPR").in_dialect(last.dialect);
    typed_argument(session, &mut written).map_err(|error| moved_to(span, error))
}
