//! Pattern subsumption: whether a general search matches every instruction that a special one does.
//!
//! The general search is matched against the special one as if that were an instruction, with backtracking over the
//! two orders of each commutative opcode. `('imul', a, '#b')` subsumes `('imul', 3, x)`, with `a` for `x` and `b` for 3.
//! The other way round it holds only where `b` is 3, and such constants are part of the answer.
//!
//! The answer errs toward no. Helpers are compared by name, so it does not see that a power of two is not zero.

use super::{Entry, WORK_LIMIT, commuted};
use crate::mesa::nir::helpers::IS_NOT_CONST;
use crate::mesa::nir::{Condition, Flag};
use crate::mesa::notation::{Form, Literal, Node, NodeIndex, Variable};

/// A value of one of the special search's `#` variables.
#[derive(Clone, Debug)]
pub struct TakenConstant {
    pub variable: String,
    pub bits: i128,
}

/// A node of the general rule, and one of the special rule.
#[derive(Clone, Copy)]
struct Pair {
    general: NodeIndex,
    special: NodeIndex,
}

/// One way in which the search of `general` matches that of `special`.
#[derive(Clone)]
pub struct Subsumption<'a> {
    general: &'a Entry,
    special: &'a Entry,
    /// The nodes that have been matched.
    pairs: Vec<Pair>,
    /// The values that the special search's variables need for it.
    pub constants: Vec<TakenConstant>,
}

impl<'a> Subsumption<'a> {
    pub fn find(general: &'a Entry, special: &'a Entry) -> Option<Subsumption<'a>> {
        // An inexact rule leaves exact instructions to the rules after it.
        let extra_tolerance = general
            .transform
            .tolerance()
            .without(special.transform.tolerance());
        if !extra_tolerance.is_empty() {
            return None;
        }

        let start = Subsumption {
            general,
            special,
            pairs: Vec::new(),
            constants: Vec::new(),
        };
        let roots = Pair {
            general: general.transform.search,
            special: special.transform.search,
        };
        let mut work_left = WORK_LIMIT;
        start.solve(vec![roots], &mut work_left)
    }

    /// Whether it holds whatever values the special search's variables have.
    pub fn is_total(&self) -> bool {
        self.constants.is_empty()
    }

    /// Matches the pairs on the stack `goals`, and all that is under them.
    fn solve(mut self, mut goals: Vec<Pair>, work_left: &mut u32) -> Option<Subsumption<'a>> {
        while let Some(pair) = goals.pop() {
            *work_left = work_left.checked_sub(1)?;
            if !self.match_node(pair) {
                return None;
            }
            self.pairs.push(pair);

            let general_sources = self.general.node(pair.general).sources();
            let special_sources = self.special.node(pair.special).sources();
            if self.general.commutes(pair.general) {
                let mut swapped_goals = goals.clone();
                swapped_goals.extend(pairs(general_sources, &commuted(special_sources)).rev());
                if let Some(found) = self.clone().solve(swapped_goals, work_left)
                    && found.is_total()
                {
                    return Some(found);
                }
            }
            goals.extend(pairs(general_sources, special_sources).rev());
        }
        if self.covers_sizes() {
            Some(self)
        } else {
            None
        }
    }

    /// Matches two nodes, their sources aside. A constant that this takes is noted.
    fn match_node(&mut self, pair: Pair) -> bool {
        let general = self.general.node(pair.general);
        let special = self.special.node(pair.special);
        match (&general.form, &special.form) {
            (Form::Operation { .. }, Form::Operation { .. }) => {
                self.general.family(pair.general) == self.special.family(pair.special)
                    && general.swizzle == special.swizzle
                    && asks_no_more(general, special)
            }
            (Form::Literal(wanted), Form::Literal(literal)) => wanted == literal,
            (Form::Literal(Literal::Int(bits)), Form::Variable(variable)) => {
                self.declaration(pair.special).is_constant()
                    && self.take_constant(&variable.name, *bits)
            }
            (Form::Variable(variable), _) => self.variable_matches(variable, pair),
            _ => false,
        }
    }

    /// The node that says what the special node at `at` matches. For a variable that is its first use.
    fn declaration(&self, at: NodeIndex) -> &'a Node {
        let declared_at = self.special.transform.binder_of(at).unwrap_or(at);
        self.special.node(declared_at)
    }

    /// Notes that `variable` needs these bits, and says whether it can have them.
    fn take_constant(&mut self, variable: &str, bits: i128) -> bool {
        if let Some(earlier) = self
            .constants
            .iter()
            .find(|taken| taken.variable == variable)
        {
            return earlier.bits == bits;
        }
        let variable = variable.to_owned();
        self.constants.push(TakenConstant { variable, bits });
        true
    }

    fn variable_matches(&self, variable: &Variable, pair: Pair) -> bool {
        let general = self.general.node(pair.general);
        let special = self.special.node(pair.special);

        // A repeated variable has to meet the same variable again. Two tuples that are written alike may still be
        // two instructions.
        if let Some(earlier) = self.binding(&variable.name) {
            let has_tests = variable.is_constant || !general.conditions.is_empty();
            let is_same_variable = earlier.variable_name().is_some()
                && earlier.variable_name() == special.variable_name();
            return !has_tests && is_same_variable;
        }

        let declared = self.declaration(pair.special);
        if variable.is_constant && !declared.is_constant() {
            return false;
        }
        let declared_base = declared.variable().and_then(|declared| declared.base);
        if variable.base.is_some() && variable.base != declared_base {
            return false;
        }
        let only_asks_for_no_constant = general.conditions == [Condition::Helper(&IS_NOT_CONST)];
        let is_operation = special.opcode_name().is_some();
        (is_operation && only_asks_for_no_constant) || asks_no_more(general, declared)
    }

    /// The special node that the general variable of this name stands for.
    fn binding(&self, name: &str) -> Option<&'a Node> {
        let is_named = |pair: &&Pair| self.general.node(pair.general).variable_name() == Some(name);
        let pair = self.pairs.iter().find(is_named)?;
        Some(self.special.node(pair.special))
    }

    /// Whether each of the special rule's choices of sizes is one of the general rule's.
    fn covers_sizes(&self) -> bool {
        let agree = |general: &[u32], special: &[u32]| {
            self.pairs
                .iter()
                .all(|pair| general[pair.general] == special[pair.special])
        };
        let general_sizings = &self.general.inference.sizings;
        let mut special_sizings = self.special.inference.sizings.iter();
        special_sizings.all(|special| {
            general_sizings
                .iter()
                .any(|general| agree(general, special))
        })
    }

    /// Whether the two replacements are alike, up to the variables' names and the order of commutative sources.
    pub fn has_same_replacement(&self) -> bool {
        self.are_alike(Pair {
            general: self.general.transform.replacement(),
            special: self.special.transform.replacement(),
        })
    }

    fn are_alike(&self, pair: Pair) -> bool {
        let general = self.general.node(pair.general);
        let special = self.special.node(pair.special);
        if general.swizzle != special.swizzle {
            return false;
        }

        match (&general.form, &special.form) {
            (Form::Literal(a), Form::Literal(b)) => a == b,
            (Form::Variable(a), Form::Variable(b)) => {
                self.binding(&a.name).and_then(Node::variable_name) == Some(&b.name)
            }
            (Form::Operation { opcode: a, .. }, Form::Operation { opcode: b, .. }) if a == b => {
                let all_alike = |sources: &[NodeIndex]| {
                    pairs(general.sources(), sources).all(|pair| self.are_alike(pair))
                };
                all_alike(special.sources())
                    || (self.general.commutes(pair.general)
                        && all_alike(&commuted(special.sources())))
            }
            _ => false,
        }
    }
}

fn pairs(general: &[NodeIndex], special: &[NodeIndex]) -> impl DoubleEndedIterator<Item = Pair> {
    let both = general.iter().zip(special);
    both.map(|(&general, &special)| Pair { general, special })
}

/// Whether `special` has each condition of `general` that tests something. `contract` is part of a rule's tolerance.
fn asks_no_more(general: &Node, special: &Node) -> bool {
    general.conditions.iter().all(|condition| match condition {
        Condition::Flag(Flag::ManyCommutative | Flag::Contract) => true,
        _ => special.conditions.contains(condition),
    })
}
