//! Guards for claims as they are written, which may stand for several types.
//!
//! A guard is learnt at one typing, the narrowest that is wrong. It is then written in terms of the
//! width, and has to be proved at all the others.

use super::Prover;
use super::written::{Written, input_bits, names, types_in_words, variables};
use crate::diagnostic::{Diagnostic, Result};
use crate::ir::{Assumptions, Id, Op, Value};
use crate::prove::{Budget, Outcome, Verdict};
use crate::rule::TypedClaim;
use crate::search::{self, Alone, Effort, Question, Spelling, Strength, Wish, generic_text};
use crate::syntax::print;

/// With more typings than this, nobody waits to hear whether a guard is the weakest at each.
const MOST_TYPINGS_COMPARED: usize = 8;
/// The work that is spent on a guard that nobody asked for.
const UNASKED: Budget = Budget {
    conflicts: 16_000,
    ..Budget::QUICK
};
const MOST_VARIABLES_UNASKED: usize = 3;

/// What `:guard` found.
#[derive(Clone, Debug)]
pub struct Guarded {
    /// The variables that the guard is on.
    pub variables: Vec<String>,
    pub guard: Option<String>,
    /// On the claim under the guard. With no guard, `Refuted` says that none exists.
    pub verdict: Verdict,
    pub is_weakest: bool,
    /// Values outside the guard at which the claim holds too.
    pub also_at: Vec<(String, Value)>,
    /// The types that it is for, if the claim stands for others too.
    pub only_for: Option<String>,
}

impl Guarded {
    pub fn none(variables: &[&str], verdict: Verdict) -> Guarded {
        Guarded {
            variables: variables.iter().map(ToString::to_string).collect(),
            guard: None,
            verdict,
            is_weakest: false,
            also_at: Vec::new(),
            only_for: None,
        }
    }
}

/// A request for a guard on some variables.
pub struct Request<'a> {
    pub written: &'a Written<'a>,
    pub typings: &'a [TypedClaim],
    pub assuming: Assumptions,
    pub variables: &'a [&'a str],
    pub wish: Wish,
}

impl Prover {
    pub fn guard(&self, request: &Request, effort: &mut Effort) -> Result<Guarded> {
        let [only] = request.typings else {
            return self.generic_guard(request, effort);
        };
        Ok(learn(request, only, &request.wish, effort)?.0)
    }

    fn generic_guard(&self, request: &Request, effort: &mut Effort) -> Result<Guarded> {
        let prover = Prover {
            budget: effort.budget.reduced().min(self.budget),
            ..self.quick()
        };
        let outcome = prover.outcome(request.typings, request.assuming);
        let mut answer = Guarded::none(request.variables, outcome.verdict);
        if stands(&outcome) {
            answer.guard = Some("true".to_owned());
            answer.is_weakest = true;
            return Ok(answer);
        }

        let wish = Wish {
            is_generic: true,
            ..request.wish.clone()
        };
        let mut fallback = None;
        let mut texts = Vec::new();
        for typing in narrowest_refuted(request.typings, &outcome) {
            let (own, text) = effort.within(effort.left() / 2, |effort| {
                learn(request, typing, &wish, effort)
            })?;
            texts.extend(text);
            fallback.get_or_insert(Guarded {
                only_for: Some(types_in_words(typing)),
                ..own
            });
        }
        if let [first, second] = &texts[..] {
            texts.push(format!("({first}) && ({second})"));
        }

        for text in texts {
            let typings = request
                .written
                .with_guard(&text)
                .and_then(|guarded| guarded.typings());
            let Some(typings) = typings
                .ok()
                .filter(|all| all.len() == request.typings.len())
            else {
                continue;
            };
            let outcome = prover.outcome(&typings, request.assuming);
            if stands(&outcome) && !outcome.typings.iter().any(|typing| typing.is_vacuous) {
                answer.is_weakest = is_weakest_at_each(request, &typings, effort);
                answer.verdict = outcome.verdict;
                answer.guard = Some(text);
                return Ok(answer);
            }
        }
        Ok(fallback.unwrap_or(Guarded::none(request.variables, Verdict::Unknown)))
    }

    /// A short condition under which a refuted claim is proved at all its types, if one is found quickly.
    /// It is on the rule's constants if that will do, else on all variables, else on the last, which is often a constant too.
    pub fn offer_guard(
        &self,
        written: &Written,
        typings: &[TypedClaim],
        assuming: Assumptions,
    ) -> Option<String> {
        let claim = typings.first()?;
        let arena = &claim.arena;
        let constants = claim
            .nodes()
            .into_iter()
            .filter(|&id| arena.op(id) == Op::IsConst);
        let constants: Vec<Id> = constants
            .map(|id| arena.arg(id, 0))
            .filter(|&id| arena.op(id) == Op::Var)
            .collect();
        let all = variables(claim);
        let last = Vec::from_iter(all.last().copied());
        let mut choices = vec![constants, all, last];
        choices.retain(|choice| (1..=MOST_VARIABLES_UNASKED).contains(&choice.len()));
        choices.dedup();

        choices.iter().find_map(|choice| {
            let request = Request {
                written,
                typings,
                assuming,
                variables: &names(claim, choice),
                wish: Wish {
                    most_operations: 4,
                    takes_part: false,
                    is_generic: false,
                    point: None,
                },
            };
            let found = self
                .guard(&request, &mut Effort::new(UNASKED, &Alone, &self.cancel))
                .ok()?;
            let is_sure = found.verdict == Verdict::Proved && found.only_for.is_none();
            found.guard.filter(|_| is_sure)
        })
    }
}

fn stands(outcome: &Outcome) -> bool {
    matches!(outcome.verdict, Verdict::Proved | Verdict::Tested)
}

/// The guard at one typing, and its text for other widths.
fn learn(
    request: &Request,
    typing: &TypedClaim,
    wish: &Wish,
    effort: &mut Effort,
) -> Result<(Guarded, Option<String>)> {
    let span = request.written.tree[request.written.claim.left].span;
    let mut question = Question::new(typing, request.assuming, request.variables)
        .map_err(|message| Diagnostic::new(span, message))?;
    let guard = match search::find_guard(&mut question, wish, effort) {
        Ok(guard) => guard,
        Err(true) => return Ok((Guarded::none(request.variables, Verdict::Refuted), None)),
        Err(false) => return Ok((Guarded::none(request.variables, Verdict::Unknown), None)),
    };

    let arena = &question.claim.arena;
    let mut answer = Guarded::none(request.variables, guard.verdict);
    answer.guard = Some(print(arena, guard.condition));
    answer.is_weakest = guard.strength == Strength::Weakest;
    if let Strength::Misses(point) = guard.strength {
        let names = question
            .constants
            .iter()
            .map(|&id| arena.name(id).to_owned());
        answer.also_at = names.zip(point).collect();
    }
    let generic = generic_text(
        arena,
        guard.condition,
        &question.constants,
        &[],
        Spelling::ByWidth,
    );
    Ok((answer, Some(generic)))
}

/// Of the typings that are refuted, the narrowest of each kind of type.
fn narrowest_refuted<'a>(typings: &'a [TypedClaim], outcome: &Outcome) -> Vec<&'a TypedClaim> {
    let verdicts = typings.iter().zip(&outcome.typings);
    let refuted = verdicts.filter(|(_, found)| found.verdict == Verdict::Refuted);
    let mut refuted: Vec<&TypedClaim> = refuted.map(|(typing, _)| typing).collect();
    refuted.sort_by_key(|typing| input_bits(typing));

    let kind = |typing: &TypedClaim| {
        variables(typing)
            .first()
            .map(|&id| typing.arena.scalar(id).kind())
    };
    let mut narrowest = Vec::<&TypedClaim>::new();
    for typing in refuted {
        if narrowest.len() < 2 && narrowest.iter().all(|other| kind(other) != kind(typing)) {
            narrowest.push(typing);
        }
    }
    narrowest
}

/// Whether the last part of each typing's condition is proved to be the weakest guard.
fn is_weakest_at_each(request: &Request, guarded: &[TypedClaim], effort: &mut Effort) -> bool {
    let is_weakest = |typing: &TypedClaim| {
        let mut claim = typing.clone();
        let mut guard = claim.condition.take().expect("it has a guard");
        if request.written.claim.condition.is_some() {
            claim.condition = Some(claim.arena.arg(guard, 0));
            guard = claim.arena.arg(guard, 1);
        }
        let question = Question::new(&claim, request.assuming, request.variables);
        question.is_ok_and(|mut question| {
            search::strength(&mut question, guard, effort) == Strength::Weakest
        })
    };
    request.wish.takes_part
        && guarded.len() <= MOST_TYPINGS_COMPARED
        && guarded.iter().all(is_weakest)
}
