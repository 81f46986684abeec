//! Finds rules that rewrite without end, by running a pass on each rule's own search as NIR would.
//!
//! The search becomes a small shader whose variables are arbitrary inputs. It is rewritten from the root down until
//! nothing fires or an earlier shader comes back. With `(('iadd', a, a), ('imul', a, 2))` and its reverse in one pass,
//! `x + x` comes back after two steps, and those two rules are the cycle.
//!
//! Termination is undecidable, so this finds some cycles and not all. Where the next step depends on something that a
//! tuple does not tell, such as range analysis, the run ends with no finding.

use super::Entry;
use super::matcher::{Match, Matcher};
use super::shader::{Instruction, Shader};
use crate::diagnostic::Cancel;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// A shader that is still being rewritten after this many steps is taken to grow without end.
const MOST_STEPS: usize = 500;

/// The positions in a pass of the rules that take part in a cycle.
pub type Cycle = BTreeSet<usize>;

/// The cycles among the rules of one pass.
pub fn cycles(entries: &[&Entry], cancel: &Cancel) -> BTreeSet<Cycle> {
    let pass = Pass::new(entries);
    let mut cycles = BTreeSet::new();
    for start in entries.iter().filter(|entry| entry.can_match()) {
        if cancel.is_set() {
            break;
        }
        cycles.extend(pass.run_on(start));
    }
    cycles
}

struct Pass<'a> {
    rules: &'a [&'a Entry],
    /// The positions of the rules that may match an opcode of each family, in order.
    by_root_family: FxHashMap<&'static str, Vec<usize>>,
}

/// A rule that matches an instruction.
struct Step {
    rule: usize,
    site: Instruction,
    found: Match,
}

impl<'a> Pass<'a> {
    fn new(rules: &'a [&'a Entry]) -> Pass<'a> {
        let mut by_root_family = FxHashMap::<_, Vec<usize>>::default();
        for (position, rule) in rules.iter().enumerate() {
            if rule.can_match() {
                by_root_family
                    .entry(rule.root_family)
                    .or_default()
                    .push(position);
            }
        }
        Pass {
            rules,
            by_root_family,
        }
    }

    /// Rewrites the search of `start`, and gives the cycle if it surely runs into one.
    fn run_on(&self, start: &Entry) -> Option<Cycle> {
        let mut shader = Shader::of_search(start)?;
        let mut earlier_roots = Vec::new();
        let mut fired = Vec::new();
        while fired.len() < MOST_STEPS {
            // Equal instructions are shared, so an equal root is an equal shader.
            if let Some(first) = earlier_roots.iter().position(|&root| root == shader.root()) {
                return Some(fired[first..].iter().copied().collect());
            }
            earlier_roots.push(shader.root());

            let step = self.next_step(&shader)?;
            if step.found.is_unsure {
                return None;
            }
            shader.rewrite(step.site, self.rules[step.rule], &step.found)?;
            fired.push(step.rule);
        }

        // The early steps may only have led into the growth.
        Some(fired[MOST_STEPS / 2..].iter().copied().collect())
    }

    /// The first rule that matches, or may match, at the instruction nearest to the root.
    fn next_step(&self, shader: &Shader) -> Option<Step> {
        for &site in shader.live_instructions() {
            let candidates = shader
                .family(site)
                .and_then(|family| self.by_root_family.get(family));
            for &rule in candidates.into_iter().flatten() {
                if let Some(found) = Matcher::new(shader, self.rules[rule]).match_at(site) {
                    return Some(Step { rule, site, found });
                }
            }
        }
        None
    }
}
