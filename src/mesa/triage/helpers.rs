//! Looks for one of Mesa's helpers that makes a wrong rule right.
//!
//! `(('udiv', a, '#b'), ('ushr', a, ('find_lsb', b)))` is wrong for most `b`, and right with
//! `'#b(is_pos_power_of_two)'`. Each helper is tried on each variable, and the prover decides.

use super::inquiry::{Inquiry, Standing};
use crate::ir::Assumptions;
use crate::mesa::nir::{Condition, Helper};
use crate::mesa::notation::Transform;
use crate::prove::{Budget, Settings, Verdict};
use crate::rule::Dialect;
use std::fmt;

/// Those that let most values through come first, so that the first that will do is a weak one.
const TRIED: [&str; 23] = [
    "is_a_number",
    "is_not_zero",
    "is_finite",
    "is_finite_not_zero",
    "is_not_negative",
    "is_gt_zero",
    "is_lt_zero",
    "is_5lsb_not_zero",
    "is_odd",
    "is_unsigned_multiple_of_2",
    "is_unsigned_multiple_of_4",
    "is_unsigned_multiple_of_8",
    "is_unsigned_multiple_of_16",
    "is_unsigned_multiple_of_32",
    "is_integral",
    "is_zero_to_one",
    "is_upper_half_zero",
    "is_lower_half_zero",
    "is_bitcount2",
    "is_const_bitmask",
    "is_pos_power_of_two",
    "is_neg_power_of_two",
    "is_ult_32",
];

/// A helper on a variable, with which a rule stands.
pub struct HelperGuard {
    pub variable: String,
    pub helper: &'static str,
    pub verdict: Verdict,
    /// The rule with it.
    pub rule: String,
}

/// As it is written in a tuple: `b(is_odd)`.
impl fmt::Display for HelperGuard {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}({})", self.variable, self.helper)
    }
}

impl Transform {
    /// The variables of the search, each once.
    pub fn variable_names(&self) -> Vec<&str> {
        let named = self.search_nodes().iter().enumerate();
        let names = named.filter_map(|(at, node)| {
            node.variable_name()
                .filter(|_| self.binder_of(at) == Some(at))
        });
        names.collect()
    }

    /// The first helper on one of `variables` with which the rule stands where NIR defines its search.
    pub fn helper_guard(
        &self,
        dialect: &Dialect,
        variables: &[&str],
        settings: &Settings,
    ) -> Option<HelperGuard> {
        // A hundred variants are tried, and nearly all are refuted at once.
        let settings = Settings {
            budget: settings.budget.min(Budget {
                conflicts: 48_000,
                ..Budget::QUICK
            }),
            solver: None,
            ..*settings
        };
        let inquiry = Inquiry::new(self, dialect, &[], Assumptions::NONE, &settings);
        let mut places: Vec<_> = variables
            .iter()
            .filter_map(|&name| Some((name, self.first_use(name)?)))
            .collect();
        // A test of a constant is the likeliest to be missing, and the cheapest to make.
        places.sort_by_key(|&(_, at)| !self.nodes[at].is_constant());
        for (variable, at) in places {
            for helper in TRIED.into_iter().filter_map(Helper::find) {
                if (helper.needs_constant && !self.nodes[at].is_constant()) || (settings.cancel)() {
                    continue;
                }
                let mut guarded = self.clone();
                guarded.nodes[at].conditions.push(Condition::Helper(helper));
                if let Some(standing) = inquiry.ask_about(&guarded).standing() {
                    // This one holds of every integer. Like any helper it leaves out the size of one bit, which is no repair.
                    let count = |rule: &Transform| rule.cases(dialect).map_or(0, |all| all.len());
                    if helper.name == "is_a_number" && count(&guarded) < count(self) {
                        return None;
                    }
                    return Some(HelperGuard {
                        variable: variable.to_owned(),
                        helper: helper.name,
                        verdict: match standing {
                            Standing::Proved => Verdict::Proved,
                            Standing::Tested => Verdict::Tested,
                        },
                        rule: guarded.to_string(),
                    });
                }
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_helper_that_is_tried_exists() {
        for name in TRIED {
            assert!(Helper::find(name).is_some(), "{name}");
        }
    }
}
