//! Answers that give a smaller expression, and the limits that an exercise sets on an answer's operations.

use super::Judge;
use super::equality::FULL;
use crate::diagnostic::{Result, counted, excerpt, listed};
use crate::ir::{Arena, Id, Op, Scalar};
use crate::prove::Budget;
use crate::syntax::print;
use crate::teach::exercise::Field;
use crate::teach::mark::{Mark, Outcome};

/// What `using:` calls the operations that have no spelling in the operator table.
const OTHER_SPELLINGS: [(Op, &str); 6] = [
    (Op::Index, "[]"),
    (Op::Field, "."),
    (Op::Swizzle, "."),
    (Op::Call, "call"),
    (Op::Recurrence, "{}"),
    (Op::Not, "!"),
];

/// How an answer breaks the limits on its operations.
pub struct Excess {
    pub outcome: Outcome,
    /// It goes on from "the answer".
    pub complaint: String,
}

/// An answer that cannot earn the mark is worth little of the prover's work.
pub fn budget_for(excess: Option<&Excess>) -> Budget {
    match excess {
        Some(_) => Budget::QUICK,
        None => FULL,
    }
}

/// What `using:` calls the operation of `id`.
fn spelling(arena: &Arena, id: Id) -> &'static str {
    let op = match arena.op(id) {
        Op::MixedCompare => arena[id].comparison(),
        Op::Not if arena.scalar(id) != Scalar::Bool => return Op::Not.spelling(),
        op => op,
    };
    let other = OTHER_SPELLINGS.iter().find(|(own, _)| *own == op);
    other.map_or(op.spelling(), |(_, spelling)| spelling)
}

pub fn check_using(field: &Field) -> Result<()> {
    let mut known: Vec<&str> = Op::ALL.iter().map(|op| op.spelling()).collect();
    known.extend(OTHER_SPELLINGS.map(|(_, spelling)| spelling));
    let Some(unknown) = field.words().find(|word| !known.contains(word)) else {
        return Ok(());
    };
    let error = field.error(format!("`{}` is no operation", excerpt(unknown)));
    let help = "list operators and functions with spaces between, as in `<< + as min`";
    Err(error.help(help).suggest(unknown, known))
}

/// "`a`, `b` and `c`".
pub fn listed_words(field: &Field) -> String {
    listed(field.words().map(|word| format!("`{word}`")), "and")
}

impl Judge<'_> {
    pub(super) fn mark_simplified(&self, answer: &str) -> Result<Mark> {
        let claim = self.typed_beside(answer)?;
        let size = counted(claim.arena.count_operations(claim.right), "operation");
        let excess = self.excess(&claim.arena, claim.right);
        let equality = self.equal_answer(claim, budget_for(excess.as_ref()));
        Ok(match (equality, excess) {
            (Ok(support), None) => support.mark(
                Outcome::Right,
                format!("it is equal ({support}), and has {size}"),
            ),
            (Ok(support), Some(Excess { outcome, complaint })) => {
                support.mark(outcome, format!("it is equal ({support}), but {complaint}"))
            }
            (Err(mut mark), _) if mark.outcome == Outcome::Wrong => {
                if let Some(warning) = self.warning(answer) {
                    mark.reason += &format!("; note that {warning}");
                }
                mark
            }
            (Err(undecided), None) => undecided,
            (Err(_), Some(excess)) => Mark::wrong(format!("the answer {}", excess.complaint)),
        })
    }

    /// What the prompt would have warned of in `answer`, which may be why it is wrong.
    fn warning(&self, answer: &str) -> Option<String> {
        let typed = self.typed(answer).ok()?;
        Some(typed.findings.warnings.first()?.full_message())
    }

    pub(super) fn excess(&self, arena: &Arena, root: Id) -> Option<Excess> {
        let mut operations = arena.walk(root);
        operations.retain(|&id| arena.is_operation(id));

        if let Some(using) = self.exercise.field("using") {
            let is_barred = |&&id: &&Id| using.words().all(|word| word != spelling(arena, id));
            if let Some(&barred) = operations.iter().find(is_barred) {
                let used = spelling(arena, barred);
                let part = excerpt(&print(arena, barred));
                let allowed = listed_words(using);
                return Some(Excess {
                    outcome: Outcome::Wrong,
                    complaint: format!("uses `{used}` in `{part}`; it may use only {allowed}"),
                });
            }
        }

        let cost = self.session.rules.costs.of(arena, root);
        if let Some(most) = self.exercise.limits.cost.filter(|&most| cost > most) {
            return Some(Excess {
                outcome: Outcome::TooLarge,
                complaint: format!("costs {cost}, and the limit is {most}"),
            });
        }
        let most = self.exercise.limits.count?;
        if operations.len() <= most {
            return None;
        }
        let size = counted(operations.len(), "operation");
        Some(Excess {
            outcome: Outcome::TooLarge,
            complaint: format!("has {size}, and the limit is {most}"),
        })
    }
}
