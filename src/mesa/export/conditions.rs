//! Puts each of a rule's conditions where NIR has a place for it.
//!
//! pleat writes one condition after the rule. NIR spreads it out: `const(b) && b & 1 == 1` becomes `'#b(is_odd)'` at
//! the variable, and a test of options becomes the rule's C condition. To find the helper that says a condition, each
//! helper's test is built on the variable. Equal expressions are one node, so comparing ids then tells.

use super::Result;
use crate::diagnostic::{excerpt, listed};
use crate::ir::{Arena, Id, Op};
use crate::mesa::inference::source_ports;
use crate::mesa::nir::helpers::{HELPERS, IS_POS_POWER_OF_TWO};
use crate::mesa::nir::{Base, Condition, Flag, Helper, Opcode};
use crate::mesa::notation::{Form, Node, NodeIndex, Transform};
use crate::mesa::translate::templates;
use crate::syntax::print;

/// The parts of a condition that `&&` joins, from left to right.
pub fn conjuncts(arena: &Arena, condition: Id) -> Vec<Id> {
    crate::algebra::chain::operands(arena, condition, |id| arena.op(id) == Op::LogicAnd).to_vec()
}

/// Writes `conditions` into `rule`, or fails if one has no place. `origins` has the expression of each of its nodes.
pub fn place(
    rule: &mut Transform,
    origins: &[Id],
    arena: Arena,
    conditions: Vec<Id>,
) -> Result<()> {
    let mut unplaced = Unplaced { arena, conditions };
    rule.condition = unplaced.take_options();

    for (at, &origin) in origins[..=rule.search].iter().enumerate() {
        let used_as = base_read(rule, at);
        unplaced.place_on(&mut rule.nodes[at], origin, used_as);
    }

    if unplaced.conditions.is_empty() {
        return Ok(());
    }
    let quoted = |&id: &Id| format!("`{}`", excerpt(&print(&unplaced.arena, id)));
    let left_over = listed(unplaced.conditions.iter().map(quoted), "and");
    Err(format!("NIR has no helper for {left_over}"))
}

/// How the user of the search's node at `at` reads it.
fn base_read(rule: &Transform, at: NodeIndex) -> Option<Base> {
    let user = rule
        .search_nodes()
        .iter()
        .find(|node| node.sources().contains(&at))?;
    let opcode = Opcode::find(user.opcode_name()?)?;
    let (_, port) = source_ports(user, opcode).find(|&(source, _)| source == at)?;
    port.base
}

/// The conditions that have no place yet.
struct Unplaced {
    arena: Arena,
    conditions: Vec<Id>,
}

impl Unplaced {
    /// Takes out the conditions that are about options only, and gives them as C.
    fn take_options(&mut self) -> Option<String> {
        let mut tests = Vec::new();
        for condition in std::mem::take(&mut self.conditions) {
            match options_in_c(&self.arena, condition) {
                Some(test) => tests.push(test),
                None => self.conditions.push(condition),
            }
        }
        if tests.is_empty() {
            None
        } else {
            Some(tests.join(" && "))
        }
    }

    /// Moves to `node` the conditions that it can say of its expression `origin`.
    fn place_on(&mut self, node: &mut Node, origin: Id, used_as: Option<Base>) {
        // The writer gives a variable its size at its first use, which is also where NIR tests it.
        let is_first_use = node.size.is_some();
        match &mut node.form {
            Form::Variable(variable) if is_first_use => {
                variable.is_constant = self.take("const(a)", origin);
                for helper in HELPERS {
                    if helper.needs_constant && !variable.is_constant {
                        continue;
                    }
                    if self.take_helper(helper, origin, used_as) {
                        node.conditions.push(Condition::Helper(helper));
                        break;
                    }
                }
            }
            Form::Operation { .. } => {
                let is_used_once = self.take(Flag::UsedOnce.test(), origin);
                if is_used_once {
                    node.conditions.push(Condition::Flag(Flag::UsedOnce));
                }
            }
            Form::Variable(_) | Form::Literal(_) => {}
        }
    }

    /// Takes out the conditions that `helper` says of `variable`, and tells whether they were there.
    fn take_helper(&mut self, helper: &Helper, variable: Id, used_as: Option<Base>) -> bool {
        let test = helper.test(used_as);
        let scalar = self.arena.scalar(variable);
        let reads_own_type = helper.is_about_shape() || test.base.scalar(scalar.bits()) == scalar;
        if reads_own_type && self.take(test.text, variable) {
            return true;
        }
        // NIR's test leaves out the least signed value. A rule stays right if it asks for more than it needs.
        *helper == IS_POS_POWER_OF_TWO && self.take("popcount(a) == 1", variable)
    }

    /// Takes out the parts of the condition that `template` states of `subject`, if all of them are there.
    fn take(&mut self, template: &str, subject: Id) -> bool {
        let Ok(wanted) = templates::build(&mut self.arena, template, &[subject]) else {
            return false;
        };
        let parts = conjuncts(&self.arena, wanted);
        if !parts.iter().all(|part| self.conditions.contains(part)) {
            return false;
        }
        self.conditions
            .retain(|condition| !parts.contains(condition));
        true
    }
}

/// A condition in C, if it is about options only.
fn options_in_c(arena: &Arena, id: Id) -> Option<String> {
    let operand = |position: usize| options_in_c(arena, arena.arg(id, position));
    match arena.op(id) {
        Op::OptionIsOn => Some(format!("options->{}", arena.name(id))),
        Op::Not => Some(format!("!{}", operand(0)?)),
        Op::LogicAnd => Some(format!("({} && {})", operand(0)?, operand(1)?)),
        Op::LogicOr => Some(format!("({} || {})", operand(0)?, operand(1)?)),
        _ => None,
    }
}
