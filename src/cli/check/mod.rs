//! `pleat check`: a verdict for each rule, then the lints, then the totals.

mod baseline;
mod proving;
mod selection;

use super::output::Output;
use super::{Stop, load_rules, placeless};
use crate::diagnostic::counted;
use crate::mesa::Class;
use crate::prove::Verdict;
use crate::render::diagnostics::Severity;
use crate::render::proof::report::{self, CheckedRule, Entry, Finding, Summary};
use crate::rewrite::{self, Lint, LintKind, RuleSet};
use crate::session::Session;
use crate::session::checking::{Proof, Subject, tuple_lints};
use baseline::Baseline;
use selection::Shard;
use std::collections::BTreeMap;

#[derive(Debug, clap::Args)]
pub struct Flags {
    /// Rule files; with none, the built-in rules. A .py file, such as Mesa's nir_opt_algebraic.py, is executed with python3
    #[arg(value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    files: Vec<String>,
    /// Check only these rules, topics, passes, lines (12 or 12-40) or opcodes of Mesa's
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    only: Vec<String>,
    /// Check the I-th of N equal shares of the rules, counting from 1
    #[arg(long, value_name = "I/N", value_parser = Shard::parse)]
    shard: Option<Shard>,
    /// The output of an earlier `pleat check --json`; only findings that it lacks fail
    #[arg(long, value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    baseline: Option<String>,
    /// Fail on lints too, and not only on refuted rules
    #[arg(long)]
    deny_lints: bool,
    /// Also fail on a rule whose verdict is weaker than this, such as one that is unsupported
    #[arg(long, value_name = "VERDICT")]
    require: Option<Required>,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Required {
    Proved,
    Tested,
}

impl Required {
    fn name(self) -> &'static str {
        match self {
            Required::Proved => "proved",
            Required::Tested => "tested",
        }
    }
}

impl Flags {
    fn accepts(&self, verdict: Verdict) -> bool {
        match self.require {
            Some(Required::Proved) => verdict == Verdict::Proved,
            Some(Required::Tested) => matches!(verdict, Verdict::Proved | Verdict::Tested),
            None => verdict != Verdict::Refuted,
        }
    }
}

pub fn run(flags: &Flags, mut session: Session, output: &mut Output) -> Result<(), Stop> {
    let baseline = match &flags.baseline {
        Some(path) => Baseline::read(path)?,
        None => Baseline::default(),
    };
    if !flags.files.is_empty() {
        session.rules = RuleSet::new(false);
    }
    for path in &flags.files {
        session.rules.keep_namesakes_apart();
        load_rules(&mut session, path, output)?;
    }

    // Mesa's lints look at all rules, chosen or not, and tell each which earlier ones preempt it.
    let mut subjects = session.subjects();
    let mesa_lints = tuple_lints(&mut subjects, &session.cancel);
    let subjects = selection::chosen(subjects, &flags.only, flags.shard, &session.rules)?;

    let mut check = Check {
        flags,
        session: &session,
        baseline,
        output,
        lints: lints(&session, &subjects, mesa_lints)?,
        classes: BTreeMap::new(),
        summary: Summary::default(),
        failures: 0,
    };
    proving::prove_all(&session, &subjects, |subject, proof| {
        check.take(subject, proof);
        check.output.streams.flush()
    })?;
    check.write_classes();
    check.write_lints();
    check.finish()
}

/// The lints of the chosen rules: those that pleat's own get, and those of `mesa_lints` that are about them.
fn lints(session: &Session, chosen: &[Subject], mesa_lints: Vec<Lint>) -> Result<Vec<Lint>, Stop> {
    let mut own_rules = Vec::new();
    let mut tuples = Vec::new();
    for subject in chosen {
        match subject.info.dialect {
            Some(_) => tuples.push(subject.rule),
            None => own_rules.push(subject.rule),
        }
    }

    let mut lints =
        rewrite::lints(&session.rules, &own_rules, &session.cancel).map_err(Stop::Refused)?;
    for lint in mesa_lints {
        // Each rule of a cycle is at fault. Any other lint blames its last rule.
        let at_fault = match lint.kind {
            LintKind::Cycle => &lint.rules[..],
            _ => &lint.rules[lint.rules.len() - 1..],
        };
        if at_fault.iter().any(|rule| tuples.contains(rule)) {
            lints.push(lint);
        }
    }
    Ok(lints)
}

/// A check that is under way.
struct Check<'a> {
    flags: &'a Flags,
    session: &'a Session,
    baseline: Baseline,
    output: &'a mut Output,
    lints: Vec<Lint>,
    /// Mesa's wrong rules, which wait for the end to be told by class.
    classes: BTreeMap<Class, Vec<CheckedRule<'a>>>,
    summary: Summary,
    /// The rules whose verdict is too weak, and not in the baseline.
    failures: usize,
}

impl<'a> Check<'a> {
    /// Counts the proof of one rule, and shows it or keeps it for later.
    fn take(&mut self, subject: &'a Subject, proof: Proof) {
        let verdict = proof.outcome.verdict;
        self.summary.verdicts.push(verdict);
        if let Some(lint) = subject.vacuity(&proof) {
            self.add_lint(lint);
        }
        if let Some(error) = &proof.outcome.solver_error {
            let name = &subject.info.name;
            let warning = format!("the outside solver failed on {name}: {error}");
            self.output.warn(warning);
        }

        let mut checked = CheckedRule {
            subject,
            proof,
            is_in_baseline: false,
        };
        if !self.flags.accepts(verdict) {
            checked.is_in_baseline = self.baseline.holds(&checked);
            if !checked.is_in_baseline {
                self.failures += 1;
                self.output.has_failure = true;
            }
        }

        if self.output.is_json {
            write(self.output, &checked);
        } else if let Some(triage) = &checked.proof.triage {
            self.classes.entry(triage.class).or_default().push(checked);
        } else if verdict != Verdict::Proved || !self.session.settings.is_quiet {
            write(self.output, &checked);
        }
    }

    fn add_lint(&mut self, lint: Lint) {
        let is_same = |other: &Lint| other.kind == lint.kind && other.rules == lint.rules;
        if !self.lints.iter().any(is_same) {
            self.lints.push(lint);
        }
    }

    fn write_classes(&mut self) {
        let has_repairing_mark = |checked: &CheckedRule| {
            let triage = checked.proof.triage.as_ref();
            triage.is_some_and(|triage| !triage.marks.is_empty())
        };
        for (&class, members) in &mut self.classes {
            // What no mark repairs comes first.
            members.sort_by_key(has_repairing_mark);
            self.output
                .write_page(|page| report::class_heading(page, class, members.len()));
            for checked in members {
                write(self.output, checked);
            }
        }
        if !self.classes.is_empty() {
            self.output.streams.write("\n");
        }
    }

    fn write_lints(&mut self) {
        for lint in &self.lints {
            let mut finding = Finding {
                lint,
                rules: &self.session.rules,
                is_in_baseline: false,
            };
            finding.is_in_baseline = self.baseline.holds(&finding);
            if self.flags.deny_lints && !finding.is_in_baseline {
                self.output.has_failure = true;
            }
            write(self.output, &finding);
        }
    }

    /// Writes the totals, and says why the check fails if that is for `--require`.
    fn finish(mut self) -> Result<(), Stop> {
        self.summary.lints = self.lints.len();
        write(self.output, &self.summary);
        if let Some(required) = self.flags.require
            && self.failures > 0
            && !self.output.is_json
        {
            let rules = counted(self.failures, "rule");
            let error = placeless(format!(
                "--require {} is not met by {rules}",
                required.name()
            ));
            self.output.streams.flush()?;
            self.output.complain(&error, Severity::Error, None);
        }
        Ok(())
    }
}

fn write(output: &mut Output, entry: &impl Entry) {
    if output.is_json {
        output.write_json(&entry.json());
    } else {
        output.write_page(|page| entry.write(page));
    }
}
