//! The rules and mechanisms in force, and the switches on them.

pub(super) mod built_in;
mod plan;

pub use plan::CaseRules;
pub(super) use plan::{EXPLORING_PASS, LATE_PASS, MAIN, Plan};

use super::costs::Costs;
use super::matching::{Candidates, Shape, SharedPatterns};
use super::mechanisms::MECHANISMS;
use crate::ir::CostClass;
use crate::rule::{Instance, Rule, RuleInfo};
use rustc_hash::{FxHashMap, FxHashSet};
use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;

/// A rule or a mechanism, by its position among those of its kind. Of two rules, the lesser is tried first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum RuleId {
    User(u32),
    Mechanism(u32),
    BuiltIn(u32),
}

impl RuleId {
    pub fn is_users(self) -> bool {
        matches!(self, RuleId::User(_))
    }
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
    /// By name, the position of each of the user's rules that a later one may replace.
    user_numbers: FxHashMap<String, u32>,
    patterns: SharedPatterns,
    disabled: FxHashSet<RuleId>,
    options: BTreeSet<String>,
    /// Made from the fields above when first needed, and dropped when one of them changes.
    plan: OnceCell<Rc<Plan>>,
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
            patterns: SharedPatterns::default(),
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
        let next_number = self.user.len() as u32;
        let name = rule.info.name.to_string();
        let number = *self.user_numbers.entry(name).or_insert(next_number);

        let instances = rule.instances.into_iter();
        let instances = instances
            .map(|instance| self.patterns.share(instance))
            .collect();
        let rule = Rc::new(UserRule {
            info: rule.info,
            instances,
        });
        match self.user.get_mut(number as usize) {
            Some(earlier) => *earlier = rule,
            None => self.user.push(rule),
        }

        let id = RuleId::User(number);
        self.set_enabled(id, true);
        id
    }

    /// Keeps the rules so far from being replaced by later ones of the same names.
    pub fn keep_namesakes_apart(&mut self) {
        self.user_numbers.clear();
    }

    /// Every rule and mechanism: the user's first.
    pub fn ids(&self) -> impl Iterator<Item = RuleId> + use<'_> {
        let user = (0..self.user.len() as u32).map(RuleId::User);
        let mechanisms = (0..MECHANISMS.len() as u32)
            .map(RuleId::Mechanism)
            .filter(|&mechanism| self.has_built_ins || self.is_folding(mechanism));
        let built_in_count = if self.has_built_ins {
            built_in::count()
        } else {
            0
        };
        let built_in = (0..built_in_count as u32).map(RuleId::BuiltIn);
        user.chain(mechanisms).chain(built_in)
    }

    pub fn info(&self, rule: RuleId) -> Cow<'_, RuleInfo<'static>> {
        match rule {
            RuleId::User(number) => Cow::Borrowed(&self.user[number as usize].info),
            RuleId::BuiltIn(number) => Cow::Borrowed(built_in::info(number)),
            RuleId::Mechanism(number) => Cow::Owned(MECHANISMS[number as usize].info()),
        }
    }

    pub fn name(&self, rule: RuleId) -> &str {
        match rule {
            RuleId::User(number) => &self.user[number as usize].info.name,
            RuleId::BuiltIn(number) => &built_in::info(number).name,
            RuleId::Mechanism(number) => MECHANISMS[number as usize].name,
        }
    }

    pub fn find(&self, name: &str) -> Option<RuleId> {
        self.ids().find(|&rule| self.name(rule) == name)
    }

    /// The rules with this name or, if there are none, with this topic or pass.
    pub fn select(&self, word: &str) -> Vec<RuleId> {
        let named: Vec<RuleId> = self.ids().filter(|&rule| self.name(rule) == word).collect();
        if !named.is_empty() {
            return named;
        }
        let is_in_group = |&rule: &RuleId| {
            let info = self.info(rule);
            word == "all" || info.topic() == word || info.pass == word
        };
        self.ids().filter(is_in_group).collect()
    }

    /// The names of all topics and passes.
    pub fn groups(&self) -> BTreeSet<String> {
        let mut groups = BTreeSet::new();
        for rule in self.ids() {
            let info = self.info(rule);
            groups.insert(info.topic().to_owned());
            groups.insert(info.pass.to_string());
        }
        groups.remove("");
        groups
    }

    /// The rule at each choice of types. A mechanism has no patterns.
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
            self.disabled.remove(&rule);
        } else {
            self.disabled.insert(rule);
        }
        self.plan.take();
    }

    /// The options that are on.
    pub fn options(&self) -> &BTreeSet<String> {
        &self.options
    }

    /// The options that some rule asks for.
    pub fn known_options(&self) -> BTreeSet<String> {
        let options = self.ids().flat_map(|rule| self.info(rule).options.clone());
        options.map(|(name, _)| name).collect()
    }

    pub fn set_option(&mut self, name: &str, is_on: bool) {
        if is_on {
            self.options.insert(name.to_owned());
        } else {
            self.options.remove(name);
        }
        self.plan.take();
    }

    /// Also turns fusing on or off, as the costs suggest.
    pub fn set_costs(&mut self, costs: Costs) {
        self.costs = costs;
        let fusing_pays =
            costs[CostClass::Fma] < costs[CostClass::FloatMul] + costs[CostClass::FloatAdd];
        self.set_option("fuse_fma", self.has_built_ins && fusing_pays);
    }

    /// Whether the rule is on, and so is each option that it needs.
    pub(super) fn is_active(&self, rule: RuleId) -> bool {
        let is_on = |option: &str| self.options.contains(option);
        self.is_enabled(rule) && self.info(rule).required_options().all(is_on)
    }

    pub(super) fn user_rules(&self) -> impl Iterator<Item = (RuleId, &UserRule)> {
        let numbered = (0..).zip(&self.user);
        numbered.map(|(number, rule)| (RuleId::User(number), &**rule))
    }

    pub(super) fn plan(&self) -> &Plan {
        self.plan.get_or_init(|| Rc::new(Plan::new(self)))
    }

    /// The rules that are worth trying on a node of this shape.
    pub(super) fn candidates(&self, shape: Shape) -> Candidates {
        self.plan().index.candidates(self, shape)
    }
}
