//! The session's rules as things to check, and the quick check of a rule that was just typed.

use super::Proof;
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::ir::Assumptions;
use crate::mesa::Preemption;
use crate::prove::{Outcome, Verdict};
use crate::rewrite::{Lint, LintKind, RuleId};
use crate::rule::RuleInfo;
use crate::session::Session;
use rustc_hash::FxHashMap;

const NEVER_MET: &str = "no input meets its condition";

/// A rule to check.
#[derive(Clone, Debug)]
pub struct Subject {
    pub rule: RuleId,
    pub info: RuleInfo<'static>,
    /// Its position in its pass.
    pub index: usize,
    /// For one of Mesa's rules, the constants that earlier rules take from it.
    pub preemptions: Vec<Preemption>,
}

impl Subject {
    /// A lint if the rule is true only vacuously: no input meets its condition, so it never fires.
    pub fn vacuity(&self, proof: &Proof) -> Option<Lint> {
        let outcome = &proof.outcome;
        if !is_vacuous(outcome) {
            return None;
        }
        let reason = match &outcome.message {
            Some(why_no_type_fits) if outcome.typings.is_empty() => why_no_type_fits,
            _ => NEVER_MET,
        };
        Some(Lint {
            rules: vec![self.rule],
            kind: LintKind::NeverFires,
            message: format!("{} cannot fire: {reason}", self.info.name),
        })
    }
}

impl Session {
    /// Every rule, without the mechanisms.
    pub fn subjects(&self) -> Vec<Subject> {
        let mut subjects = Vec::new();
        let mut pass_sizes = FxHashMap::<String, usize>::default();
        for rule in self.rules.ids() {
            if matches!(rule, RuleId::Mechanism(_)) {
                continue;
            }
            let info = self.rules.info(rule).into_owned();
            let pass_size = pass_sizes.entry(info.pass.to_string()).or_default();
            subjects.push(Subject {
                rule,
                info,
                index: *pass_size,
                preemptions: Vec::new(),
            });
            *pass_size += 1;
        }
        subjects
    }

    /// Checks a rule that was just typed, warns if it is wrong, and says in a few words how the check went.
    pub(in crate::session) fn check_typed_rule(
        &mut self,
        rule: RuleId,
        span: Span,
    ) -> Result<String> {
        let info = self.rules.info(rule).into_owned();
        let name = &info.name;
        let proof = self.prover().quick().check(&info, Assumptions::NONE)?;

        if let Some(warning) = refutation(name, &proof, span) {
            self.warn(warning);
        } else if is_vacuous(&proof.outcome) {
            let message = format!("the rule {name} cannot fire: {NEVER_MET}");
            self.warn(Diagnostic::new(span, message));
        }

        Ok(match proof.outcome.verdict {
            Verdict::Proved => format!("it is proved for {}", proof.outcome.coverage()),
            Verdict::Refuted => "it is refuted".to_owned(),
            _ => {
                format!("a quick check neither proved nor refuted it; `:prove {name}` tries harder")
            }
        })
    }
}

fn is_vacuous(outcome: &Outcome) -> bool {
    outcome.verdict != Verdict::Unsupported
        && outcome.typings.iter().all(|typing| typing.is_vacuous)
}

/// The warning on the rule `name`, if `proof` has a counterexample.
fn refutation(name: &str, proof: &Proof, span: Span) -> Option<Diagnostic> {
    let found = proof.outcome.counterexample.as_ref()?;
    let mut message = format!("the rule {name} is refuted");
    for (position, input) in found.inputs.iter().enumerate() {
        message += if position == 0 { " at " } else { ", " };
        message += &format!("{}: {} = {}", input.expression, input.ty, input.value);
    }
    // The working of a side ends with the value of the whole side.
    let left = found.left.last().map_or("", |whole| &whole.value);
    let right = found.right.last().map_or("", |whole| &whole.value);
    message += &format!(": the left side is {left}, and the right side {right}");
    Some(Diagnostic::new(span, message).help(remedy(name, proof)))
}

/// What would make a refuted rule right, or else how to see why it is wrong.
fn remedy(name: &str, proof: &Proof) -> String {
    if let Some(triage) = &proof.triage
        && let Some(repair) = &triage.repair
    {
        return format!("it lacks {}", repair.lacks);
    }
    if let Some(guard) = &proof.guard {
        return format!("it holds `if {guard}`");
    }
    match proof.outcome.holds_with {
        Some(needed) => format!("it holds `assuming {needed}`"),
        None => format!("`:prove {name}` shows the working"),
    }
}
