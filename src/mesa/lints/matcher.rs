//! Matches a search against a model shader, as NIR's matcher would.
//!
//! It is a depth-first match that backtracks over the two orders of each commutative opcode. The model does not hold
//! all that NIR knows, so each test has three outcomes. Whether `'#b(is_odd)'` matches a folded constant is unsure, and
//! so is then the whole match. A match that is sure, or a failure, is one that NIR would have too.

use super::shader::{Instruction, Kind, Shader, literal_bits};
use super::{Entry, WORK_LIMIT, commuted};
use crate::mesa::nir::helpers::IS_NOT_CONST;
use crate::mesa::nir::{Base, Flag, Helper};
use crate::mesa::notation::{
    Exactness, Form, Formula, Literal, Node, NodeIndex, OptionValue, Variable,
};

/// Kleene's three-valued logic. In this order, a conjunction is the least of its parts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Truth {
    No,
    Unsure,
    Yes,
}

impl Truth {
    fn and(self, other: Truth) -> Truth {
        self.min(other)
    }
}

impl From<bool> for Truth {
    fn from(holds: bool) -> Truth {
        if holds { Truth::Yes } else { Truth::No }
    }
}

/// A node of the search, and an instruction.
#[derive(Clone, Copy)]
struct Pair {
    at: NodeIndex,
    instruction: Instruction,
}

/// One way in which a search matches, or may match.
#[derive(Clone, Default)]
pub struct Match {
    pairs: Vec<Pair>,
    pub is_unsure: bool,
}

impl Match {
    /// The instruction that the variable of this name stands for.
    pub fn binding(&self, rule: &Entry, name: &str) -> Option<Instruction> {
        let is_named = |pair: &&Pair| rule.node(pair.at).variable_name() == Some(name);
        Some(self.pairs.iter().find(is_named)?.instruction)
    }

    /// The rule's choice of sizes that the matched instructions have, if it has such a one.
    pub fn sizes<'a>(&self, rule: &'a Entry, shader: &Shader) -> Option<&'a [u32]> {
        let fits = |sizes: &&[u32]| {
            let mut pairs = self.pairs.iter();
            pairs.all(|pair| sizes[pair.at] == shader.definitions[pair.instruction].size)
        };
        rule.inference.sizings.iter().map(Vec::as_slice).find(fits)
    }

    /// Whether an opcode of the search matched an exact instruction, and minds that.
    pub fn has_exact_instruction(&self, rule: &Entry, shader: &Shader) -> bool {
        self.pairs
            .iter()
            .any(|pair| match rule.node(pair.at).exactness() {
                None | Some(Exactness::Ignored) => false,
                Some(_) => shader.is_exact(pair.instruction),
            })
    }
}

pub struct Matcher<'a> {
    shader: &'a Shader<'a>,
    rule: &'a Entry,
    work_left: u32,
}

impl<'a> Matcher<'a> {
    pub fn new(shader: &'a Shader, rule: &'a Entry) -> Matcher<'a> {
        Matcher {
            shader,
            rule,
            work_left: WORK_LIMIT,
        }
    }

    /// How the rule fires at `site`, or may fire. `None` if it surely does not.
    pub fn match_at(mut self, site: Instruction) -> Option<Match> {
        let transform = &self.rule.transform;
        let root = Pair {
            at: transform.search,
            instruction: site,
        };
        let mut found = self.solve(Match::default(), vec![root])?;

        let is_inexact = transform.search_nodes().iter().any(Node::is_inexact);
        if is_inexact && found.has_exact_instruction(self.rule, self.shader) {
            return None;
        }
        match self.condition_holds() {
            Truth::No => return None,
            Truth::Unsure => found.is_unsure = true,
            Truth::Yes => {}
        }
        Some(found)
    }

    /// The driver is taken to set the options that the shader's first rule demands, and no others.
    fn condition_holds(&self) -> Truth {
        if self.rule.transform.condition.is_none() {
            return Truth::Yes;
        }
        let Some(formula) = self.rule.transform.options() else {
            return Truth::Unsure;
        };
        let first_formula = self.shader.start.transform.options();
        let demands = first_formula
            .as_ref()
            .map(Formula::demands)
            .unwrap_or_default();
        formula
            .holds_with(|name| demands.contains(&OptionValue { name, is_on: true }))
            .into()
    }

    /// Extends `found` by the pairs on the stack `goals`, and all that is under them.
    fn solve(&mut self, mut found: Match, mut goals: Vec<Pair>) -> Option<Match> {
        while let Some(pair) = goals.pop() {
            if self.work_left == 0 {
                found.is_unsure = true;
                return Some(found);
            }
            self.work_left -= 1;

            match self.node_matches(pair, &found) {
                Truth::No => return None,
                Truth::Unsure => found.is_unsure = true,
                Truth::Yes => {}
            }
            found.pairs.push(pair);

            let sources = self.rule.node(pair.at).sources();
            let operands = &self.shader.definitions[pair.instruction].sources;
            if self.rule.commutes(pair.at) {
                let mut goals_in_order = goals.clone();
                push_goals(&mut goals_in_order, sources, operands);
                if let Some(found) = self.solve(found.clone(), goals_in_order) {
                    return Some(found);
                }
                push_goals(&mut goals, sources, &commuted(operands));
            } else {
                push_goals(&mut goals, sources, operands);
            }
        }

        let has_legal_sizes = found.sizes(self.rule, self.shader).is_some();
        if has_legal_sizes { Some(found) } else { None }
    }

    /// Whether a node matches an instruction, their sources aside.
    fn node_matches(&self, pair: Pair, found: &Match) -> Truth {
        let node = self.rule.node(pair.at);
        match &node.form {
            Form::Operation { .. } => self.operation_matches(pair),
            Form::Literal(literal) => self.literal_matches(*literal, pair.instruction),
            Form::Variable(variable) => match found.binding(self.rule, &variable.name) {
                Some(earlier) => (earlier == pair.instruction).into(),
                None => self.variable_matches(node, variable, pair.instruction),
            },
        }
    }

    fn operation_matches(&self, pair: Pair) -> Truth {
        if self.rule.family(pair.at) != self.shader.family(pair.instruction) {
            return Truth::No;
        }
        let node = self.rule.node(pair.at);
        let mut truth = if node.swizzle.is_empty() {
            Truth::Yes
        } else {
            Truth::Unsure
        };
        for flag in node.flags() {
            truth = truth.and(self.flag_holds(flag, pair.instruction));
        }
        truth
    }

    fn flag_holds(&self, flag: Flag, instruction: Instruction) -> Truth {
        if flag == Flag::UsedOnce {
            return (self.shader.use_count(instruction) == 1).into();
        }
        // No instruction of the model preserves special values, and its result is used as the first rule asks.
        let is_given = instruction == self.shader.root()
            && self.shader.start.transform.search_root().has(flag);
        if is_given || flag.is_float_mark() || flag == Flag::ManyCommutative {
            Truth::Yes
        } else {
            Truth::Unsure
        }
    }

    fn literal_matches(&self, literal: Literal, instruction: Instruction) -> Truth {
        let definition = &self.shader.definitions[instruction];
        let bits = match definition.kind {
            Kind::Literal(bits) => bits,
            Kind::Folded(_) => return Truth::Unsure,
            Kind::Input(_) | Kind::Operation { .. } => return Truth::No,
        };

        let difference = literal_bits(literal, definition.size) ^ bits;
        let sign_bit = 1 << (definition.size - 1);
        if literal.is_float_zero() && difference == sign_bit {
            // Whether one zero matches the other depends on the version of NIR.
            return Truth::Unsure;
        }
        (difference == 0).into()
    }

    /// Whether the first use of a variable matches.
    fn variable_matches(
        &self,
        node: &Node,
        variable: &Variable,
        instruction: Instruction,
    ) -> Truth {
        if variable.is_constant && !self.shader.is_constant(instruction) {
            return Truth::No;
        }
        let mut truth = Truth::Yes;
        for helper in node.helpers() {
            truth = truth.and(self.helper_holds(helper, instruction));
        }
        if let Some(base) = variable.base {
            truth = truth.and(self.has_base(base, instruction));
        }
        truth
    }

    fn helper_holds(&self, helper: &Helper, instruction: Instruction) -> Truth {
        let is_constant = self.shader.is_constant(instruction);
        if *helper == IS_NOT_CONST {
            return (!is_constant).into();
        }
        let Some(input) = self.shader.input(instruction) else {
            return Truth::Unsure;
        };

        if input.has_helper(helper) {
            Truth::Yes
        } else if input.conditions.is_empty() && !is_constant {
            // Range analysis knows nothing of an arbitrary input.
            helper.holds_of_any_input().into()
        } else {
            Truth::Unsure
        }
    }

    fn has_base(&self, base: Base, instruction: Instruction) -> Truth {
        match self.shader.input(instruction).and_then(Node::variable) {
            Some(input) => (input.base == Some(base)).into(),
            None => Truth::Unsure,
        }
    }
}

/// Pushes each source with its operand, so that the first is on top.
fn push_goals(goals: &mut Vec<Pair>, sources: &[NodeIndex], operands: &[Instruction]) {
    for (&at, &instruction) in sources.iter().zip(operands).rev() {
        goals.push(Pair { at, instruction });
    }
}
