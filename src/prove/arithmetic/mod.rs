//! Shows that a formula cannot hold by reasoning about numbers instead of bits.
//!
//! Each comparison, and each place where a value may wrap, is a fork. Along one path through the forks every term is
//! a polynomial, and the path is closed if the formula is false on it or what it has assumed is contradictory.

mod facts;
mod integers;
mod linear;
mod polynomial;
mod products;
mod reals;
mod simplex;

use super::settings::Cancel;
use super::term::{Formula, Kind, REAL, Sign, Term, Terms};
use facts::{Fact, Facts, Finding, Relation, at_most, less};
use polynomial::Polynomial;
use reals::Fraction;
use rustc_hash::FxHashMap;

/// Following a path recurses on terms, so deeper formulas are left to other methods.
const DEPTH_LIMIT: usize = 200;
/// The work, in rows and summands, that counts as one solver conflict.
const WORK_A_CONFLICT: u64 = 25;
const PRODUCT_SIZE_LIMIT: u64 = 20_000;

enum Stop {
    Closed,
    GaveUp,
}

type Step<T> = Result<T, Stop>;

/// The branch taken at a fork, and how many there are.
type Fork = (usize, usize);

/// Whether `formula` is shown to hold for no input. Takes from `effort` what it uses.
pub fn is_impossible(formula: &Formula, effort: &mut u64, cancel: Cancel) -> bool {
    let mut depths = Vec::with_capacity(formula.terms.size());
    for node in formula.terms.nodes() {
        depths.push(
            node.args
                .iter()
                .map(|arg| depths[arg.index()] + 1)
                .max()
                .unwrap_or(0),
        );
    }
    if depths[formula.root.index()] > DEPTH_LIMIT {
        return false;
    }
    let is_signed = formula.has(|node| {
        matches!(node.kind, Kind::Less(sign) | Kind::Div(sign) | Kind::Rem(sign) | Kind::Shr(sign) | Kind::Extend(sign)
            | Kind::MulHigh(sign) | Kind::FromInt(sign) if sign == Sign::Signed)
            || node.kind == Kind::ProductFits
    });
    let (mut forks, mut work) = (Vec::new(), 0);
    let is_closed = loop {
        let mut path = Path {
            terms: &formula.terms,
            usual_sign: if is_signed {
                Sign::Signed
            } else {
                Sign::Unsigned
            },
            forks: &mut forks,
            passed: 0,
            work: &mut work,
            work_limit: effort.saturating_mul(WORK_A_CONFLICT),
            cancel,
            facts: Facts::default(),
            known: Known::default(),
        };
        if matches!(path.close(formula.root), Stop::GaveUp) {
            break false;
        }
        while forks
            .pop_if(|(taken, count)| *taken + 1 == *count)
            .is_some()
        {}
        match forks.last_mut() {
            Some((taken, _)) => *taken += 1,
            None => break true,
        }
    };
    *effort = effort.saturating_sub(work / WORK_A_CONFLICT);
    is_closed
}

/// One path. It follows `forks` as far as they go, and takes the first branch of each new one.
struct Path<'a> {
    terms: &'a Terms,
    /// How bits are read where either sign would do.
    usual_sign: Sign,
    forks: &'a mut Vec<Fork>,
    passed: usize,
    work: &'a mut u64,
    work_limit: u64,
    cancel: Cancel<'a>,
    facts: Facts,
    known: Known,
}

/// What has been worked out on a path.
#[derive(Default)]
struct Known {
    truths: FxHashMap<Term, bool>,
    residues: FxHashMap<Term, Polynomial>,
    wrapped: FxHashMap<(Polynomial, Sign, u32), Polynomial>,
    divisions: FxHashMap<[Polynomial; 2], [Polynomial; 2]>,
    powers_of_two: FxHashMap<Term, Polynomial>,
    reals: FxHashMap<Term, Fraction>,
    /// Each function of real numbers that has been applied, with its operands and its result.
    calls: Vec<(Kind, Vec<Fraction>, Polynomial)>,
}

impl Path<'_> {
    fn close(&mut self, root: Term) -> Stop {
        match self.truth(root) {
            Ok(true) => self.find_contradiction().err().unwrap_or(Stop::GaveUp),
            Ok(false) => Stop::Closed,
            Err(stop) => stop,
        }
    }

    /// Forks on signs, so that inequalities can be multiplied, until there is a contradiction or no sign is open.
    fn find_contradiction(&mut self) -> Step<()> {
        let (zero, mut tried) = (Polynomial::default(), Vec::new());
        loop {
            let Finding::Open(unsigned) = self.facts.examine(true, self.work) else {
                return Err(Stop::Closed);
            };
            let branches = match (
                self.facts.take_disequality(),
                unsigned.into_iter().find(|value| !tried.contains(value)),
            ) {
                (Some(value), _) => vec![vec![less(&zero, &value)], vec![less(&value, &zero)]],
                (_, Some(value)) => {
                    tried.push(value.clone());
                    vec![
                        vec![less(&zero, &value)],
                        vec![less(&value, &zero)],
                        vec![(value, Relation::Zero)],
                    ]
                }
                _ => return Ok(()),
            };
            self.fork(branches)?;
        }
    }

    fn charge(&mut self, work: u64) -> Step<()> {
        *self.work += work;
        if *self.work > self.work_limit || (self.cancel)() {
            Err(Stop::GaveUp)
        } else {
            Ok(())
        }
    }

    /// Assumes the facts of one branch, and says which. Together the branches have to cover every case.
    fn fork(&mut self, mut branches: Vec<Vec<Fact>>) -> Step<usize> {
        self.charge(
            branches
                .iter()
                .flatten()
                .map(|fact| fact.0.size())
                .sum::<u64>()
                + 1,
        )?;
        let is_open = |&at: &usize| {
            !branches[at]
                .iter()
                .any(|fact| self.facts.plainly_excludes(fact))
        };
        let open: Vec<usize> = (0..branches.len()).filter(is_open).collect();
        let (taken, is_new) = match open[..] {
            [] => return Err(Stop::Closed),
            [only] => (only, false),
            _ => {
                if self.passed == self.forks.len() {
                    self.forks.push((0, open.len()));
                }
                self.passed += 1;
                (
                    open[self.forks[self.passed - 1].0],
                    self.passed == self.forks.len(),
                )
            }
        };
        let assumed = branches.swap_remove(taken);
        let needs_check = is_new && !assumed.is_empty();
        assumed.into_iter().for_each(|fact| self.facts.add(fact));
        if needs_check && matches!(self.facts.examine(false, self.work), Finding::Contradiction) {
            return Err(Stop::Closed);
        }
        Ok(taken)
    }

    fn is_less(&mut self, a: &Polynomial, b: &Polynomial) -> Step<bool> {
        Ok(self.fork(vec![vec![at_most(b, a)], vec![less(a, b)]])? == 1)
    }

    fn is_negative(&mut self, value: &Polynomial) -> Step<bool> {
        self.is_less(value, &Polynomial::default())
    }

    fn is_zero(&mut self, value: &Polynomial) -> Step<bool> {
        Ok(self.fork(vec![
            vec![(value.clone(), Relation::NonZero)],
            vec![(value.clone(), Relation::Zero)],
        ])? == 1)
    }

    fn product(&mut self, a: &Polynomial, b: &Polynomial) -> Step<Polynomial> {
        let size = a.size() * b.size();
        self.charge(size)?;
        if size > PRODUCT_SIZE_LIMIT {
            Err(Stop::GaveUp)
        } else {
            Ok(a * b)
        }
    }

    fn truth(&mut self, term: Term) -> Step<bool> {
        if let Some(&known) = self.known.truths.get(&term) {
            return Ok(known);
        }
        self.charge(1)?;
        let (terms, node) = (self.terms, &self.terms[term]);
        let truth = match (node.kind, &node.args[..]) {
            (Kind::Const(bits), _) => bits == 1,
            (Kind::Not, &[a]) => !self.truth(a)?,
            (Kind::And, &[a, b]) => self.truth(a)? && self.truth(b)?,
            (Kind::Or, &[a, b]) => self.truth(a)? || self.truth(b)?,
            (Kind::Xor, &[a, b]) => self.truth(a)? != self.truth(b)?,
            (Kind::Select, _) => {
                let arm = self.chosen_arm(term)?;
                self.truth(arm)?
            }
            (Kind::Eq | Kind::Less(_) | Kind::ProductFits, &[a, b]) => {
                self.compare_integers(node.kind, a, b)?
            }
            (Kind::FLess | Kind::FEq | Kind::FSame, &[a, b]) if terms.width(a) == REAL => {
                self.compare_reals(node.kind, a, b)?
            }
            _ => self.fork(vec![Vec::new(), Vec::new()])? == 1,
        };
        self.known.truths.insert(term, truth);
        Ok(truth)
    }

    fn chosen_arm(&mut self, select: Term) -> Step<Term> {
        let args = &self.terms[select].args;
        Ok(if self.truth(args[0])? {
            args[1]
        } else {
            args[2]
        })
    }
}
