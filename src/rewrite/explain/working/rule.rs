//! A rule's part in a step: what its variables matched, and why each condition and assumption is met.

use super::Section;
use crate::ir::{Id, Notation, Op};
use crate::rewrite::explain::reasons::{bindings_text, pattern_text};
use crate::rewrite::explain::steps::Step;
use crate::rewrite::matching::{Bindings, Candidate, Matcher, Mode};
use crate::rewrite::rules::RuleSet;
use crate::rewrite::workspace::{Site, Workspace};
use crate::rule::{Instance, Part};
use std::sync::Arc;

/// How an instance of the rule has matched.
struct Match {
    instance: Arc<Instance>,
    bindings: Bindings,
    /// The conditions that let it fire.
    grounds: Vec<Part>,
    lanes: u8,
}

/// There are none for a mechanism, or for a rule that has been changed since the step.
pub fn sections(work: &mut Workspace, rules: &RuleSet, step: &Step, site: Site) -> Vec<Section> {
    // Saturation also uses a rule from right to left.
    let found = Match::find(work, rules, step, site, step.after)
        .or_else(|| Match::find(work, rules, step, Site::root(step.after), step.before));
    let Some(found) = found else {
        return Vec::new();
    };
    let mut sections = Vec::new();
    sections.extend(found.bindings(work));
    sections.extend(found.conditions(work, rules, step));
    sections
}

impl Match {
    /// The match of the step's rule at `site` that gives `result`.
    fn find(
        work: &mut Workspace,
        rules: &RuleSet,
        step: &Step,
        site: Site,
        result: Id,
    ) -> Option<Match> {
        for instance in rules.instances(step.rule) {
            let mut candidate = Candidate::new(rules, step.rule, instance.clone());
            // That the step pays is settled.
            candidate.may_grow = true;
            let mut matcher = Matcher::new(work, rules, &candidate, site, Mode::Explain);
            if matcher.run().is_some_and(|found| found.after == result) {
                return Some(Match {
                    instance,
                    grounds: matcher.grounds(),
                    bindings: matcher.fired_with?,
                    lanes: work.arena.ty(site.node).lanes,
                });
            }
        }
        None
    }

    fn bindings(&self, work: &Workspace) -> Option<Section> {
        let caption = "What the rule's variables stand for here.";
        let mut section = Section::new("bindings", caption, &["variable", "matches", "type"]);
        for (part, name) in self.instance.variables() {
            let node = self.bindings[usize::from(part)]?;
            let ty = work.arena.ty(node).to_string();
            section
                .rows
                .push(vec![name.to_owned(), work.text(node), ty]);
        }
        section.rows.sort();
        section.unless_empty()
    }

    fn conditions(&self, work: &mut Workspace, rules: &RuleSet, step: &Step) -> Option<Section> {
        let caption = "Why the rule may fire.";
        let mut section = Section::new("conditions", caption, &["condition", "because"]);
        for &part in &self.grounds {
            let condition = pattern_text(&self.instance, part);
            section.rows.push(vec![condition, self.reason(work, part)]);
        }

        for assumption in rules.info(step.rule).assuming.iter() {
            let reason = if step.assumes.implied().has(assumption) {
                "you have assumed it"
            } else {
                "what is known here makes it needless"
            };
            let name = assumption.name().to_owned();
            section.rows.push(vec![name, reason.to_owned()]);
        }
        section.unless_empty()
    }

    /// Why the condition `part` is true.
    fn reason(&self, work: &mut Workspace, part: Part) -> String {
        let instance = &self.instance;
        let condition = instance.build(&mut work.arena, part, &self.bindings, self.lanes);
        let arena = &work.arena;
        if let Some([negated]) = arena.as_op(condition, Op::Not)
            && let Some([operand]) = arena.as_op(negated, Op::IsConst)
        {
            return format!("{} is not a constant", work.text(operand));
        }
        let operand = || work.text(arena.arg(condition, 0));
        match arena.op(condition) {
            Op::IsConst => return format!("{} is a constant", operand()),
            Op::UsedOnce => return format!("nothing else uses {}", operand()),
            Op::OptionIsOn => return "the option is on".to_owned(),
            Op::Const => {
                let values = bindings_text(work, instance, part, &self.bindings);
                return format!("it computes to true{values}");
            }
            _ => {}
        }

        let text = work.text(condition);
        let is_about_form = |id: Id| arena.op(id).notation() == Notation::Condition;
        if arena.walk(condition).into_iter().any(is_about_form) {
            return format!("{text} is true as things stand");
        }
        if work.knowledge.is_stated(condition) {
            return format!("{text} is given, or is a condition that leads here");
        }
        match work.facts_under(condition) {
            Some(facts) => format!("{text}, where {facts}"),
            None => format!("{text}, by the types and the facts in force here"),
        }
    }
}
