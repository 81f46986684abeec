//! A rule set arranged for the engine: the passes in their order, and what to try on each operation.

use super::{RuleId, RuleSet, built_in};
use crate::ir::Op;
use crate::rewrite::costs::Costs;
use crate::rewrite::matching::Index;
use crate::rewrite::mechanisms::{Attempt, MECHANISMS, Stage, cases, constant_last, regroup};
use crate::rule::MAIN_PASS;
use crate::rule::archive::Group;
use rustc_hash::FxHashSet;
use std::cell::OnceCell;
use std::rc::Rc;

/// The position of the main pass.
pub const MAIN: usize = 0;
/// The pass that lowers operations to cheaper ones, under a cost model.
pub const LATE_PASS: &str = "late";
/// The pass that only saturation runs.
pub const EXPLORING_PASS: &str = "explore";
/// The built-in passes that follow the main one and the user's own.
const LAST_PASSES: [&str; 3] = ["before-fma", LATE_PASS, EXPLORING_PASS];

#[derive(Debug)]
pub struct Plan {
    /// The names of the passes that have a rule which is on.
    pub passes: Vec<Rc<str>>,
    late_pass: Option<usize>,
    exploring_pass: Option<usize>,
    /// By operation and stage, the mechanisms that are on and can apply.
    attempts: Vec<[Vec<(RuleId, &'static Attempt)>; Stage::COUNT]>,
    /// The mechanism that regroups chains, if it is on.
    pub regrouping: Option<RuleId>,
    /// Whether the mechanism `constant-last` is on.
    pub puts_constants_last: bool,
    /// Whether some rule's pattern is a lone variable or constant, so that leaves are sites too.
    pub matches_leaves: bool,
    pub case_rules: Rc<CaseRules>,
    pub(super) index: Index,
}

impl Plan {
    pub(super) fn new(rules: &RuleSet) -> Plan {
        let passes = passes_in_order(rules);
        let position = |name: &str| passes.iter().position(|pass| **pass == *name);
        let is_on = |rule: RuleId| rules.has_built_ins && rules.is_enabled(rule);
        let mut instances = rules.user.iter().flat_map(|rule| &rule.instances);
        Plan {
            late_pass: position(LATE_PASS),
            exploring_pass: position(EXPLORING_PASS),
            passes,
            attempts: attempts_by_operation(rules),
            regrouping: Some(regroup::MECHANISM.id()).filter(|&rule| is_on(rule)),
            puts_constants_last: is_on(constant_last::MECHANISM.id()),
            matches_leaves: instances
                .any(|instance| matches!(instance.key().op, Op::Var | Op::Const)),
            case_rules: Rc::new(CaseRules {
                disabled: rules.disabled.clone(),
                rules: OnceCell::new(),
            }),
            index: Index::new(rules),
        }
    }

    /// The mechanisms to try on `op`. After the main pass only folding goes on, since the others would undo a lowering.
    pub fn attempts(&self, stage: Stage, op: Op, pass: usize) -> &[(RuleId, &'static Attempt)] {
        let is_due = match stage {
            Stage::Constants | Stage::DecidingOperand => true,
            Stage::BeforeRules | Stage::Facts | Stage::AfterRules | Stage::Tidying => pass == MAIN,
            Stage::Expanding | Stage::Factoring => true,
            Stage::Late => Some(pass) == self.late_pass,
        };
        if !is_due {
            return &[];
        }
        &self.attempts[op as usize][stage as usize]
    }

    /// How many of the passes the default engine runs: all but the exploring one, which is last.
    pub fn ordinary_passes(&self) -> usize {
        self.exploring_pass.unwrap_or(self.passes.len())
    }

    pub fn exploring_pass(&self) -> Option<usize> {
        self.exploring_pass
    }
}

/// The main pass, then the user's own as they first appear, then the last ones.
fn passes_in_order(rules: &RuleSet) -> Vec<Rc<str>> {
    let mut passes: Vec<Rc<str>> = vec![MAIN_PASS.into()];
    let has = |passes: &[Rc<str>], name: &str| passes.iter().any(|pass| **pass == *name);
    for (id, rule) in rules.user_rules() {
        let pass = &*rule.info.pass;
        if !has(&passes, pass) && rules.is_active(id) {
            passes.push(pass.into());
        }
    }
    if rules.has_built_ins {
        for group in built_in::groups() {
            if !has(&passes, group.pass) && has_active_rule(rules, group) {
                passes.push(group.pass.into());
            }
        }
    }

    let reduces_strength = rules.has_built_ins && rules.costs != Costs::OPERATIONS;
    if reduces_strength && !has(&passes, LATE_PASS) {
        passes.push(LATE_PASS.into());
    }
    passes.sort_by_key(|pass| LAST_PASSES.iter().position(|&last| last == &**pass));
    passes
}

fn has_active_rule(rules: &RuleSet, group: &Group) -> bool {
    let is_on = |option: &&str| rules.options.contains(*option);
    let mut members = group.rules.clone().map(RuleId::BuiltIn);
    group.required_options.iter().all(is_on) && members.any(|rule| rules.is_enabled(rule))
}

fn attempts_by_operation(rules: &RuleSet) -> Vec<[Vec<(RuleId, &'static Attempt)>; Stage::COUNT]> {
    let mut attempts = vec![<[Vec<_>; Stage::COUNT]>::default(); Op::ALL.len()];
    for rule in rules.ids() {
        let RuleId::Mechanism(number) = rule else {
            continue;
        };
        if !rules.is_enabled(rule) {
            continue;
        }
        for attempt in MECHANISMS[number as usize].attempts {
            for &op in attempt.on {
                attempts[op as usize][attempt.stage as usize].push((rule, attempt));
            }
        }
    }
    attempts
}

/// What the mechanism `cases` may simplify each case with: the built-in rewrites that are on, but for itself.
#[derive(Debug)]
pub struct CaseRules {
    disabled: FxHashSet<RuleId>,
    rules: OnceCell<RuleSet>,
}

impl CaseRules {
    pub fn get(&self) -> &RuleSet {
        self.rules.get_or_init(|| {
            let mut rules = RuleSet::new(true);
            rules.disabled = self.disabled.clone();
            rules.disabled.insert(cases::MECHANISM.id());
            rules
        })
    }
}
