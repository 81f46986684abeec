//! A formula, which is a condition on the inputs, and a model, which gives each input a value.

use super::{Args, Kind, REAL, Term, Terms};

/// A condition on the inputs, with the terms that it is made of.
#[derive(Clone, Debug)]
pub struct Formula {
    pub terms: Terms,
    pub root: Term,
}

impl Formula {
    /// A copy of what lies under `root`, and of nothing else.
    pub fn of(terms: &Terms, root: Term) -> Formula {
        Formula::rebuild(terms, root, |_, _, copy| copy)
    }

    /// Copies what lies under `root`, operands first. `change` is given the new terms, an old
    /// term and its copy, and returns what is to stand for that term.
    pub fn rebuild(
        old: &Terms,
        root: Term,
        mut change: impl FnMut(&mut Terms, Term, Term) -> Term,
    ) -> Formula {
        let mut terms = Terms::default();
        // By the old term's index. Each entry is written before a user of that term reads it.
        let mut copies = vec![root; root.index() + 1];
        for term in old.cone(&[root]) {
            let node = &old[term];
            let args: Args = node.args.iter().map(|arg| copies[arg.index()]).collect();
            let copy = terms.make(node.kind, node.width, &args);
            copies[term.index()] = change(&mut terms, term, copy);
        }

        let root = copies[root.index()];
        Formula { terms, root }
    }

    pub fn is_false(&self) -> bool {
        self.terms.value(self.root) == Some(0)
    }

    /// The terms that the formula depends on, operands first.
    pub fn cone(&self) -> Vec<Term> {
        self.terms.cone(&[self.root])
    }

    /// The number of terms that the formula depends on.
    pub fn size(&self) -> usize {
        self.cone().len()
    }

    /// Whether the formula depends on an operation of a wanted kind.
    pub fn has(&self, is_wanted: impl Fn(Kind) -> bool) -> bool {
        let cone = self.cone();
        cone.iter().any(|&term| is_wanted(self.terms[term].kind))
    }

    pub fn has_real_numbers(&self) -> bool {
        let cone = self.cone();
        cone.iter().any(|&term| self.terms.width(term) == REAL)
    }
}

/// The bits of each input, by its number. An input that was never set is zero.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Model(Vec<u64>);

impl Model {
    pub fn get(&self, input: usize) -> u64 {
        self.0.get(input).copied().unwrap_or(0)
    }

    pub fn set(&mut self, input: usize, bits: u64) {
        if input >= self.0.len() {
            self.0.resize(input + 1, 0);
        }
        self.0[input] = bits;
    }
}
