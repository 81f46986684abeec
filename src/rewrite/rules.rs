//! The rules and mechanisms in force, and the switches on them.

use super::built_in;
use super::costs::Costs;
use super::index::{Candidates, Index, Shape, with_shared_pattern};
use super::mechanisms::{MECHANISMS, Run, Stage, cases};
use crate::ir::Op;
use crate::rule::{Instance, MAIN_PASS, Pattern, Rule, RuleInfo};
use rustc_hash::{FxHashMap, FxHashSet};
use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;

pub(super) const LATE_PASS: &str = "late";
/// The pass that only saturation runs.
pub(super) const EXPLORING_PASS: &str = "explore";
/// The built-in passes that follow the main one and the user's own.
const LAST_PASSES: [&str; 3] = ["before-fma", LATE_PASS, EXPLORING_PASS];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum RuleId {
    User(u32),
    Mechanism(u32),
    BuiltIn(u32),
}

#[derive(Debug)]
pub(super) struct UserRule {
    pub info: RuleInfo<'static>,
    pub instances: Vec<Arc<Instance>>,
}

#[derive(Clone, Debug)]
pub struct RuleSet {
    /// Whether equality saturation follows the main pass.
    pub saturates: bool,
    /// Change it with [`RuleSet::set_costs`].
    pub costs: Costs,
    has_built_ins: bool,
    user: Vec<Rc<UserRule>>,
    user_numbers: FxHashMap<String, u32>,
    patterns: FxHashSet<Arc<Pattern>>,
    disabled: FxHashSet<RuleId>,
    options: BTreeSet<String>,
    /// Worked out from the fields above when first needed.
    plan: OnceCell<Rc<Plan>>,
}

#[derive(Debug)]
pub(super) struct Plan {
    /// The passes that have a rule which is on.
    pub passes: Vec<Rc<str>>,
    /// By stage and operation, the mechanisms that are on and can apply.
    attempts: Vec<Vec<(RuleId, Run)>>,
    /// The mechanism that regroups chains, if it is on.
    pub regrouping: Option<RuleId>,
    /// Whether some rule's pattern is a lone variable or constant.
    pub matches_leaves: bool,
    pub case_rules: Rc<CaseRules>,
    index: Index,
}

/// What `cases` may simplify each case with: the built-in rewrites that are on, but for itself.
#[derive(Debug)]
pub struct CaseRules {
    disabled: FxHashSet<RuleId>,
    rules: OnceCell<RuleSet>,
}

impl CaseRules {
    pub fn get(&self) -> &RuleSet {
        self.rules.get_or_init(|| {
            let mut rules = RuleSet {
                disabled: self.disabled.clone(),
                ..RuleSet::new(true)
            };
            rules.disabled.extend(rules.find(cases::NAME));
            rules
        })
    }
}

impl Plan {
    fn slot(stage: Stage, op: Op) -> usize {
        op as usize * Stage::COUNT + stage as usize
    }

    /// After the main pass only folding goes on, since the other mechanisms would undo a lowering.
    pub fn attempts(&self, stage: Stage, op: Op, pass: usize) -> &[(RuleId, Run)] {
        let is_due = if stage == Stage::Late {
            *self.passes[pass] == *LATE_PASS
        } else {
            pass == 0 || stage.is_folding()
        };
        if is_due {
            &self.attempts[Plan::slot(stage, op)]
        } else {
            &[]
        }
    }

    /// How many of the passes the default engine runs.
    pub fn ordinary_passes(&self) -> usize {
        self.passes.len()
            - usize::from(
                self.passes
                    .last()
                    .is_some_and(|pass| **pass == *EXPLORING_PASS),
            )
    }
}

impl RuleSet {
    /// Without the built-in rules, only folding is left.
    pub fn new(has_built_ins: bool) -> RuleSet {
        RuleSet {
            saturates: false,
            costs: Costs::OPERATIONS,
            has_built_ins,
            user: Vec::new(),
            user_numbers: FxHashMap::default(),
            patterns: FxHashSet::default(),
            disabled: FxHashSet::default(),
            options: BTreeSet::new(),
            plan: OnceCell::new(),
        }
    }

    pub fn has_built_ins(&self) -> bool {
        self.has_built_ins
    }

    /// Adds a rule of the user's. One of the same name is replaced where it stands.
    pub fn add(&mut self, rule: Rule) -> RuleId {
        let instances = rule
            .instances
            .into_iter()
            .map(|instance| with_shared_pattern(instance, &mut self.patterns))
            .collect();
        let number = *self
            .user_numbers
            .entry(rule.info.name.to_string())
            .or_insert(self.user.len() as u32);
        let rule = Rc::new(UserRule {
            info: rule.info,
            instances,
        });
        match self.user.get_mut(number as usize) {
            Some(earlier) => *earlier = rule,
            None => self.user.push(rule),
        }
        self.set_enabled(RuleId::User(number), true);
        RuleId::User(number)
    }

    /// From here on, a rule no longer replaces an earlier one of its name.
    pub fn keep_namesakes_apart(&mut self) {
        self.user_numbers.clear();
    }

    /// Every rule and mechanism: the user's first.
    pub fn ids(&self) -> impl Iterator<Item = RuleId> + use<'_> {
        let mechanisms = MECHANISMS
            .iter()
            .zip(0..)
            .filter(|(mechanism, _)| self.has_built_ins || mechanism.is_folding());
        let built_in = if self.has_built_ins {
            built_in::rules().len() as u32
        } else {
            0
        };
        (0..self.user.len() as u32)
            .map(RuleId::User)
            .chain(mechanisms.map(|(_, number)| RuleId::Mechanism(number)))
            .chain((0..built_in).map(RuleId::BuiltIn))
    }

    pub fn info(&self, rule: RuleId) -> Cow<'_, RuleInfo<'static>> {
        match rule {
            RuleId::User(number) => Cow::Borrowed(&self.user[number as usize].info),
            RuleId::BuiltIn(number) => Cow::Borrowed(&built_in::rules()[number as usize]),
            RuleId::Mechanism(number) => Cow::Owned(MECHANISMS[number as usize].info()),
        }
    }

    pub fn name(&self, rule: RuleId) -> &str {
        match rule {
            RuleId::User(number) => &self.user[number as usize].info.name,
            RuleId::BuiltIn(number) => &built_in::rules()[number as usize].name,
            RuleId::Mechanism(number) => MECHANISMS[number as usize].name,
        }
    }

    pub fn find(&self, name: &str) -> Option<RuleId> {
        self.ids().find(|&rule| self.name(rule) == name)
    }

    /// The rules with this name or, if there are none, with this topic or pass.
    pub fn select(&self, word: &str) -> Vec<RuleId> {
        let named: Vec<RuleId> = self.ids().filter(|&rule| self.name(rule) == word).collect();
        let is_in_group = |&rule: &RuleId| {
            word == "all" || self.info(rule).topic() == word || self.info(rule).pass == word
        };
        if named.is_empty() {
            self.ids().filter(is_in_group).collect()
        } else {
            named
        }
    }

    /// The names of all topics and passes.
    pub fn groups(&self) -> BTreeSet<String> {
        let groups = self.ids().flat_map(|rule| {
            [
                self.info(rule).topic().to_owned(),
                self.info(rule).pass.to_string(),
            ]
        });
        groups.filter(|group| !group.is_empty()).collect()
    }

    pub fn instances(&self, rule: RuleId) -> Vec<Arc<Instance>> {
        match rule {
            RuleId::User(number) => self.user[number as usize].instances.clone(),
            RuleId::BuiltIn(number) => built_in::instances(number),
            RuleId::Mechanism(_) => Vec::new(),
        }
    }

    pub(super) fn is_folding(&self, rule: RuleId) -> bool {
        matches!(rule, RuleId::Mechanism(number) if MECHANISMS[number as usize].is_folding())
    }

    pub fn is_enabled(&self, rule: RuleId) -> bool {
        !self.disabled.contains(&rule)
    }

    pub fn set_enabled(&mut self, rule: RuleId, is_enabled: bool) {
        if is_enabled {
            self.disabled.remove(&rule)
        } else {
            self.disabled.insert(rule)
        };
        self.plan.take();
    }

    /// The options that are on.
    pub fn options(&self) -> &BTreeSet<String> {
        &self.options
    }

    /// The options that some rule asks for.
    pub fn known_options(&self) -> BTreeSet<String> {
        self.ids()
            .flat_map(|rule| self.info(rule).options.clone())
            .map(|(name, _)| name)
            .collect()
    }

    pub fn set_option(&mut self, name: &str, is_on: bool) {
        if is_on {
            self.options.insert(name.to_owned())
        } else {
            self.options.remove(name)
        };
        self.plan.take();
    }

    /// Also turns fusing on or off, as the costs suggest.
    pub fn set_costs(&mut self, costs: Costs) {
        self.costs = costs;
        self.set_option(
            "fuse_fma",
            self.has_built_ins && costs.get("fma") < costs.get("fmul") + costs.get("fadd"),
        );
    }

    /// Whether the rule is on, and so is each option that it needs.
    pub(super) fn is_active(&self, rule: RuleId) -> bool {
        self.is_enabled(rule)
            && self
                .info(rule)
                .options
                .iter()
                .all(|(name, is_needed)| !is_needed || self.options.contains(name))
    }

    pub(super) fn user_rules(&self) -> impl Iterator<Item = (RuleId, &UserRule)> {
        self.user
            .iter()
            .zip(0..)
            .map(|(rule, number)| (RuleId::User(number), &**rule))
    }

    pub(super) fn plan(&self) -> &Plan {
        self.plan.get_or_init(|| {
            let mut passes: Vec<Rc<str>> = vec![MAIN_PASS.into()];
            for rule in self
                .ids()
                .filter(|rule| !matches!(rule, RuleId::Mechanism(_)))
            {
                let info = self.info(rule);
                if passes.iter().all(|pass| **pass != *info.pass) && self.is_active(rule) {
                    passes.push((*info.pass).into());
                }
            }
            if self.has_built_ins
                && self.costs != Costs::OPERATIONS
                && passes.iter().all(|pass| **pass != *LATE_PASS)
            {
                passes.push(LATE_PASS.into());
            }
            passes.sort_by_key(|pass| LAST_PASSES.iter().position(|late| *late == &**pass));
            let mut attempts = vec![Vec::new(); Stage::COUNT * Op::ALL.len()];
            for rule in self.ids() {
                let RuleId::Mechanism(number) = rule else {
                    continue;
                };
                for attempt in MECHANISMS[number as usize]
                    .attempts
                    .iter()
                    .filter(|_| self.is_enabled(rule))
                {
                    for &op in attempt.on {
                        attempts[Plan::slot(attempt.stage, op)].push((rule, attempt.run));
                    }
                }
            }
            let regrouping = self
                .ids()
                .find(|&rule| matches!(rule, RuleId::Mechanism(_)) && self.name(rule) == "regroup")
                .filter(|&rule| self.is_enabled(rule));
            let mut instances = self.user.iter().flat_map(|rule| &rule.instances);
            let matches_leaves =
                instances.any(|instance| matches!(instance.key().0, Op::Var | Op::Const));
            let case_rules = Rc::new(CaseRules {
                disabled: self.disabled.clone(),
                rules: OnceCell::new(),
            });
            Rc::new(Plan {
                passes,
                attempts,
                regrouping,
                matches_leaves,
                case_rules,
                index: Index::new(self),
            })
        })
    }

    pub(super) fn candidates(&self, shape: Shape) -> Candidates {
        self.plan().index.candidates(self, shape)
    }
}
