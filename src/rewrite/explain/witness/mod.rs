//! The search for a witness: an input on which a held-back step gives a wrong value.
//!
//! `add-gt-self` would turn `i + 1 > i` into `true`, and `i = 2147483647` shows why it needs
//! `no-overflow`. The method is random testing with shrinking, as in property-based testing:
//!
//! 1. Evaluate the expression before and after the step on batches of inputs, likeliest first.
//! 2. Shrink: make each value of the input as simple as it can be while the step stays wrong.
//! 3. Confirm the input with the scalar evaluator.
//!
//! Every traced statement may search, so the search is short, and several steps share it. It may
//! miss a witness, but one that it gives is true: the input meets the givens and keeps the user's
//! promises, and on it the expression is right before the step and wrong after it.

mod batches;
mod cause;
mod overflow;

use crate::eval::{self, Environment, Evaluation, Lanes, Trials};
use crate::ir::{Arena, Assumptions, Id, Value};
use crate::rewrite::simplify::Problem;
use crate::syntax::{print, value_text};

/// The most node values that a search computes, if it has to go one input at a time.
const NODES_EVALUATED: usize = 30_000;

/// A step that may be wrong.
#[derive(Clone, Copy, Debug)]
pub struct Suspect {
    /// The whole expression before the step.
    pub before: Id,
    /// The whole expression after it.
    pub after: Id,
    /// The part that the step rewrote.
    pub old_part: Id,
    /// What it put in that part's place.
    pub new_part: Id,
}

/// An input on which one of the suspects is wrong.
#[derive(Debug)]
pub struct Witness {
    /// The position of that suspect.
    pub suspect: usize,
    /// Each variable, from left to right, with its value.
    values: Vec<(Id, Lanes)>,
}

/// A witness, with the value of every node on it.
#[derive(Debug)]
pub struct Confirmed {
    pub witness: Witness,
    evaluation: Evaluation,
}

impl Confirmed {
    /// What goes wrong in `original`, whose rewrite `suspect` needs these assumptions. A clause to follow "where".
    pub fn cause(
        &self,
        arena: &mut Arena,
        original: Id,
        suspect: Suspect,
        needs: Assumptions,
    ) -> String {
        cause::describe(arena, &self.evaluation, original, suspect.after, needs)
    }
}

impl Witness {
    /// Each variable's name and value, as the user would write them.
    pub fn describe(&self, arena: &mut Arena) -> Vec<(String, String)> {
        let mut described = Vec::new();
        for (variable, lanes) in &self.values {
            let text = value_as_text(arena, lanes);
            described.push((arena.name(*variable).to_owned(), text));
        }
        described
    }
}

fn value_as_text(arena: &mut Arena, lanes: &[Value]) -> String {
    match *lanes {
        [only] if !only.scalar.is_complex() => value_text(only),
        _ => {
            let literal = eval::lanes_to_node(arena, lanes);
            print(arena, literal)
        }
    }
}

/// A witness against the earliest of `suspects` for which one is found.
/// `arena` holds their nodes and those of `problem`.
pub fn find(problem: &Problem, arena: &Arena, suspects: &[Suspect]) -> Option<Confirmed> {
    if suspects.is_empty() {
        return None;
    }
    let mut roots = vec![problem.root];
    for suspect in suspects {
        roots.extend([suspect.before, suspect.after]);
        roots.extend([suspect.old_part, suspect.new_part]);
    }
    roots.extend(&problem.givens);

    let question = Question {
        problem,
        arena,
        suspects,
        trials: Trials::new(arena, &roots),
    };
    match batches::Search::new(&question) {
        Some(search) => search.run(),
        None => question.search_one_by_one(),
    }
}

/// What a search is asked.
struct Question<'a> {
    problem: &'a Problem,
    arena: &'a Arena,
    suspects: &'a [Suspect],
    /// Has the nodes and the variables of the problem and of all the suspects.
    trials: Trials<'a>,
}

impl Question<'_> {
    /// Whether the evaluated input is a witness against the suspect at this position.
    fn is_broken(&self, suspect: usize, evaluation: &Evaluation) -> bool {
        let Problem {
            root,
            assumptions,
            ref givens,
            ..
        } = *self.problem;
        let Suspect { before, after, .. } = self.suspects[suspect];
        let is_right = |form: Id| evaluation.allows(self.arena, root, form, assumptions);

        givens.iter().all(|&given| evaluation.holds(given))
            && !is_right(after)
            && is_right(before)
            && evaluation.keeps(self.arena, root, assumptions)
    }

    /// `witness` with its values, if the scalar evaluator agrees that it is one.
    fn confirm(&self, witness: Witness) -> Option<Confirmed> {
        let input = Environment {
            variables: witness.values.iter().cloned().collect(),
            ..Environment::default()
        };
        let evaluation = Evaluation::run(self.arena, self.trials.nodes(), &input).ok()?;
        if !self.is_broken(witness.suspect, &evaluation) {
            return None;
        }
        Some(Confirmed {
            witness,
            evaluation,
        })
    }

    /// The search for what a batch cannot hold, such as vectors and arrays. Its first inputs are
    /// the simplest, so it does without shrinking.
    fn search_one_by_one(&self) -> Option<Confirmed> {
        let count = NODES_EVALUATED / self.trials.cost();
        let mut best = None;
        // Only a suspect before that of the best witness is still of interest.
        let mut open = self.suspects.len();
        self.trials.find(count, |evaluation| {
            if let Some(suspect) = (0..open).find(|&suspect| self.is_broken(suspect, evaluation)) {
                best = Some(Confirmed {
                    witness: self.witness_in(suspect, evaluation),
                    evaluation: evaluation.clone(),
                });
                open = suspect;
            }
            open == 0
        });
        best
    }

    fn witness_in(&self, suspect: usize, evaluation: &Evaluation) -> Witness {
        let with_value = |&variable: &Id| (variable, evaluation.value(variable).into());
        Witness {
            suspect,
            values: self.trials.variables().iter().map(with_value).collect(),
        }
    }
}
