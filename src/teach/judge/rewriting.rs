//! Answers that the prover judges: a smaller expression, and a rule's guard.

use super::Judge;
use super::equality::{self, Equality, FULL, undecided};
use super::reading::{self, TypedRule, conjunction};
use crate::diagnostic::{Result, counted, excerpt, listed};
use crate::ir::{Arena, Assumptions, Id, Op, Scalar, Type};
use crate::prove::Budget;
use crate::rule::TypedClaim;
use crate::syntax::print;
use crate::teach::exercise::Field;
use crate::teach::mark::{Evidence, Mark, Outcome};

/// What `using:` calls the operations that have no spelling in the operator table.
const OTHER_SPELLINGS: [(Op, &str); 6] = [
    (Op::Index, "[]"),
    (Op::Field, "."),
    (Op::Swizzle, "."),
    (Op::Call, "call"),
    (Op::Recurrence, "{}"),
    (Op::Not, "!"),
];

fn spelling(arena: &Arena, id: Id) -> &'static str {
    let op = if arena.op(id) == Op::MixedCompare {
        arena[id].comparison()
    } else {
        arena.op(id)
    };
    let other = OTHER_SPELLINGS
        .iter()
        .find(|(own, _)| *own == op && (op != Op::Not || arena.scalar(id) == Scalar::Bool));
    other.map_or(op.spelling(), |(_, spelling)| spelling)
}

pub fn check_using(field: &Field) -> Result<()> {
    let known = || {
        Op::ALL
            .iter()
            .map(|op| op.spelling())
            .chain(OTHER_SPELLINGS.map(|(_, spelling)| spelling))
    };
    field
        .words()
        .find(|word| known().all(|spelling| spelling != *word))
        .map_or(Ok(()), |word| {
            let error = field.error(format!("`{}` is no operation", excerpt(word)));
            Err(error
                .help("list operators and functions with spaces between, as in `<< + as min`")
                .suggest(word, known()))
        })
}

impl Judge<'_> {
    pub(super) fn mark_simplified(&self, answer: &str) -> Result<Mark> {
        let claim = self.typed_beside(answer)?;
        let (size, excess) = (
            claim.arena.count_operations(claim.right),
            self.excess(&claim.arena, claim.right),
        );
        let budget = if excess.is_some() {
            Budget::QUICK
        } else {
            FULL
        };
        Ok(match (self.equal_answer(claim, budget), excess) {
            (Err(mark), _) if mark.outcome == Outcome::Wrong => Mark {
                reason: mark.reason + &self.warning(answer),
                ..mark
            },
            (Err(mark), None) => mark,
            (Err(_), Some((_, excess))) => Mark::wrong(format!("the answer {excess}")),
            (Ok((evidence, how)), Some((outcome, excess))) => Mark::new(
                outcome,
                Some(evidence),
                format!("it is equal ({how}), but {excess}"),
            ),
            (Ok((evidence, how)), None) => {
                let reason = format!(
                    "it is equal ({how}), and has {}",
                    counted(size, "operation")
                );
                Mark::new(Outcome::Right, Some(evidence), reason)
            }
        })
    }

    /// What the prompt would have warned of in `answer`, which may be why it is wrong.
    fn warning(&self, answer: &str) -> String {
        let first = self
            .typed(answer)
            .ok()
            .and_then(|typed| typed.findings.warnings.into_iter().next());
        first
            .map(|warning| format!("; note that {}", warning.full_message()))
            .unwrap_or_default()
    }

    /// How `root` breaks the limits on an answer's operations, if it does.
    fn excess(&self, arena: &Arena, root: Id) -> Option<(Outcome, String)> {
        let operations: Vec<Id> = arena
            .walk(root)
            .into_iter()
            .filter(|&id| arena.is_operation(id))
            .collect();
        if let Some(using) = self.exercise.field("using")
            && let Some(&id) = operations
                .iter()
                .find(|&&id| using.words().all(|word| word != spelling(arena, id)))
        {
            let (allowed, part) = (
                listed(using.words().map(|word| format!("`{word}`")), "and"),
                print(arena, id),
            );
            let used = spelling(arena, id);
            return Some((
                Outcome::Wrong,
                format!(
                    "uses `{used}` in `{}`; it may use only {allowed}",
                    excerpt(&part)
                ),
            ));
        }
        let most = self
            .exercise
            .at_most
            .filter(|&most| operations.len() > most)?;
        Some((
            Outcome::TooLarge,
            format!(
                "has {}, and the limit is {most}",
                counted(operations.len(), "operation")
            ),
        ))
    }

    pub(super) fn check_about(&self, field: &Field) -> Result<()> {
        let unknown = field
            .words()
            .find(|word| self.session.names().all(|name| name != *word));
        unknown.map_or(Ok(()), |word| {
            Err(field.error(format!("this exercise has no variable `{}`", excerpt(word))))
        })
    }

    pub(super) fn mark_guard(&self, answer: &str) -> Result<Mark> {
        let answer = reading::without_keyword(answer, "if");
        if answer.contains("=>") || answer.split_whitespace().any(|word| word == "assuming") {
            return Err(reading::error(&answer, "a guard is a condition alone")
                .help("the rule and its assumptions stay as they are; write only what would follow `if`"));
        }
        let covers = self.exercise.field("covers").map(Field::value);
        let TypedRule {
            claim,
            assuming,
            conditions,
        } = self.typed_rule(&[&*answer].into_iter().chain(covers).collect::<Vec<_>>())?;
        let guard = conditions[0];
        if let Some(reason) = self.overreach(&claim, guard) {
            return Ok(Mark::wrong(reason));
        }
        let excess = self.excess(&claim.arena, guard);
        let budget = if excess.is_some() {
            Budget::QUICK
        } else {
            FULL
        };
        let (mut evidence, mut how) = match self.equality(under(&claim, guard), assuming, budget) {
            Equality::Holds(evidence, how) => (evidence, how),
            Equality::Fails(found) => {
                let difference = equality::difference(&found, "the left side", "the right side");
                return Ok(Mark::wrong(format!(
                    "the guard lets a wrong case through: {difference}"
                )));
            }
            Equality::Vacuous => {
                return Ok(Mark::wrong(
                    "the guard can never hold, so the rule would never fire",
                ));
            }
            Equality::Unknown(reason) => return Ok(undecided(reason)),
        };
        if let Some(&covered) = conditions.get(1) {
            let mut allows = under(&claim, covered);
            (allows.left, allows.right) = (allows.arena.int(Type::BOOL, 1), guard);
            match self.equality(allows, Assumptions::NONE, budget) {
                Equality::Holds(Evidence::Tested, tested) => {
                    (evidence, how) = (Evidence::Tested, tested)
                }
                Equality::Holds(..) | Equality::Vacuous => {}
                Equality::Fails(found) => {
                    let input = equality::input(&found);
                    return Ok(Mark::wrong(format!(
                        "the guard is too strict: it must allow {input}, and does not"
                    )));
                }
                Equality::Unknown(reason) => return Ok(undecided(reason)),
            }
        }
        Ok(match excess {
            Some((outcome, excess)) => Mark::new(
                outcome,
                Some(evidence),
                format!("the guard makes the rule right ({how}), but {excess}"),
            ),
            None => Mark::new(
                Outcome::Right,
                Some(evidence),
                format!("the guard makes the rule right ({how})"),
            ),
        })
    }

    /// What a guard reads that it may not.
    fn overreach(&self, claim: &TypedClaim, guard: Id) -> Option<String> {
        let (arena, parts) = (&claim.arena, claim.arena.walk(guard));
        if let Some(about) = self.exercise.field("about") {
            let is_barred = |&&id: &&Id| {
                arena.op(id) == Op::Var && about.words().all(|name| name != arena.name(id))
            };
            if let Some(&id) = parts.iter().find(is_barred) {
                let allowed = listed(about.words().map(|name| format!("`{name}`")), "and");
                return Some(format!(
                    "the guard reads `{}`, and may read only {allowed}",
                    arena.name(id)
                ));
            }
        }
        (arena.is_operation(claim.left) && parts.contains(&claim.left)).then(|| {
            "the guard computes the left side itself, which is what the rule is there to save"
                .to_owned()
        })
    }
}

/// `claim` with one more condition.
fn under(claim: &TypedClaim, condition: Id) -> TypedClaim {
    let mut claim = claim.clone();
    claim.condition = conjunction(
        &mut claim.arena,
        claim.condition.into_iter().chain([condition]),
    );
    claim
}
