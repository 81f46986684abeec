//! `pleat check`: a verdict for each rule, and the lints.

use super::Stop;
use super::files::Files;
use super::output::Output;
use crate::diagnostic::{Diagnostic, Span, counted};
use crate::mesa::{self, Class};
use crate::prove::Verdict;
use crate::render::diagnostics::Severity;
use crate::render::proof::{Tally, json, text};
use crate::rewrite::{self, Lint, LintKind, RuleId, RuleSet};
use crate::rule::RuleInfo;
use crate::session::checking::{Proof, Subject};
use crate::session::{Host, Session};
use clap::ValueEnum;
use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::mpsc;

#[derive(Debug, clap::Args)]
pub struct Flags {
    /// Rule files; with none, the built-in rules. A .py file, such as Mesa's nir_opt_algebraic.py, is executed with python3
    #[arg(value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    files: Vec<String>,
    /// Check only these rules, topics, passes, lines (12 or 12-40) or opcodes of Mesa's
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    only: Vec<String>,
    /// Check the I-th of N equal shares of the rules, counting from 1
    #[arg(long, value_name = "I/N", value_parser = shard)]
    shard: Option<(usize, usize)>,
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

impl Flags {
    fn accepts(&self, verdict: Verdict) -> bool {
        match self.require {
            Some(Required::Proved) => verdict == Verdict::Proved,
            Some(Required::Tested) => matches!(verdict, Verdict::Proved | Verdict::Tested),
            None => verdict != Verdict::Refuted,
        }
    }
}

fn shard(text: &str) -> Result<(usize, usize), String> {
    let numbers = text
        .split_once('/')
        .and_then(|(own, all)| Some((own.parse().ok()?, all.parse().ok()?)));
    numbers
        .filter(|(own, all)| (1..=*all).contains(own))
        .ok_or_else(|| "write I/N, with I from 1 to N".to_owned())
}

pub fn run(flags: &Flags, mut session: Session, output: &mut Output) -> Result<(), Stop> {
    let baseline = flags
        .baseline
        .as_deref()
        .map(read_baseline)
        .transpose()?
        .unwrap_or_default();
    if !flags.files.is_empty() {
        session.rules = RuleSet::new(false);
    }
    for path in &flags.files {
        let (text, _) = Files
            .read(path, None)
            .map_err(|error| Stop::refused(format!("cannot read {path}: {error}")))?;
        session.rules.keep_namesakes_apart();
        session
            .load_rules(path, &text, &mut |session, report| {
                output.report(session, &report)
            })
            .map_err(Stop::Refused)?;
    }
    let mut subjects = session.subjects();
    let tuple_lints = crate::session::checking::tuple_lints(&mut subjects, &session.cancel);
    let subjects = chosen(flags, &session, subjects)?;
    let (tuples, rules): (Vec<_>, Vec<_>) = subjects
        .iter()
        .map(|subject| subject.rule)
        .partition(|&rule| session.rules.info(rule).dialect.is_some());
    let mut lints =
        rewrite::lints(&session.rules, &rules, &session.cancel).map_err(Stop::Refused)?;
    let is_chosen = |lint: &Lint| {
        let at_fault = if lint.kind == LintKind::Cycle {
            &lint.rules[..]
        } else {
            &lint.rules[lint.rules.len() - 1..]
        };
        at_fault.iter().any(|rule| tuples.contains(rule))
    };
    lints.extend(tuple_lints.into_iter().filter(is_chosen));
    // Mesa's wrong rules wait for the end, to be told by class.
    let mut classes = BTreeMap::<Class, Vec<_>>::new();
    let (mut tally, is_quiet) = (Tally::default(), session.settings.is_quiet);
    let mut failures = 0;
    prove_all(&session, &subjects, |subject, proof| {
        let (object, verdict) = (
            Value::from(json::checked(subject, &proof)),
            proof.outcome.verdict,
        );
        let is_known = !flags.accepts(verdict) && is_in(&baseline, &object);
        tally.add(verdict);
        lints.extend(subject.vacuity(&proof).filter(|own| {
            lints
                .iter()
                .all(|lint: &Lint| (lint.kind, &lint.rules) != (own.kind, &own.rules))
        }));
        failures += usize::from(!flags.accepts(verdict) && !is_known);
        output.has_failure |= failures > 0;
        if let Some(error) = &proof.outcome.solver_error {
            output.complain(
                &Diagnostic::new(
                    Span::default(),
                    format!(
                        "the outside solver failed on {}: {error}",
                        subject.info.name
                    ),
                ),
                Severity::Warning,
                None,
            );
        }
        if let Some(triage) = proof.triage.as_ref().filter(|_| !output.is_json) {
            classes
                .entry(triage.class)
                .or_default()
                .push((subject.clone(), proof, is_known));
        } else if output.is_json || !is_quiet || verdict != Verdict::Proved {
            write(output, &object, |page| {
                text::checked(page, subject, &proof, is_known)
            });
        }
        output.flush()
    })?;
    for (&class, members) in &mut classes {
        // What no mark repairs comes first.
        members.sort_by_key(|(_, proof, _)| {
            proof
                .triage
                .as_ref()
                .is_some_and(|triage| !triage.marks.is_empty())
        });
        let mut page = output.page();
        text::class_heading(&mut page, class, members.len());
        members.iter().for_each(|(subject, proof, is_known)| {
            text::checked(&mut page, subject, proof, *is_known)
        });
        output.write(&page.finish());
    }
    if !classes.is_empty() {
        output.write("\n");
    }
    for lint in &lints {
        let object = Value::from(json::lint(lint, &session.rules));
        let is_known = is_in(&baseline, &object);
        output.has_failure |= flags.deny_lints && !is_known;
        write(output, &object, |page| {
            text::lint(page, lint, &session.rules, is_known)
        });
    }
    write(output, &json::summary(&tally).into(), |page| {
        text::summary(page, &tally, lints.len())
    });
    if let Some(required) = flags.require.filter(|_| failures > 0 && !output.is_json) {
        let verdict = required
            .to_possible_value()
            .map(|value| value.get_name().to_owned())
            .unwrap_or_default();
        let message = format!(
            "--require {verdict} is not met by {}",
            counted(failures, "rule")
        );
        output.flush()?;
        output.complain(
            &Diagnostic::new(Span::default(), message),
            Severity::Error,
            None,
        );
    }
    Ok(())
}

fn write(output: &mut Output, object: &Value, text: impl FnOnce(&mut crate::render::page::Page)) {
    if output.is_json {
        return output.write_json(object);
    }
    let mut page = output.page();
    text(&mut page);
    output.write(&page.finish());
}

fn chosen(flags: &Flags, session: &Session, subjects: Vec<Subject>) -> Result<Vec<Subject>, Stop> {
    let mut named = BTreeSet::new();
    for word in &flags.only {
        let found = picked_by(word, &session.rules, &subjects);
        if found.is_empty() {
            let error = Diagnostic::new(Span::default(), format!("--only {word} picks no rule"));
            return Err(Stop::Refused(error.suggest(
                word,
                session.rules.ids().map(|rule| session.rules.name(rule)),
            )));
        }
        named.extend(found);
    }
    let (own, all) = flags.shard.unwrap_or((1, 1));
    Ok(subjects
        .into_iter()
        .filter(|subject| flags.only.is_empty() || named.contains(&subject.rule))
        .skip(own - 1)
        .step_by(all)
        .collect())
}

/// The rules that one word of `--only` picks. Mesa's main pass has its file's name, so passes come before topics.
fn picked_by(word: &str, rules: &RuleSet, subjects: &[Subject]) -> Vec<RuleId> {
    let (first, last) = word.split_once('-').unwrap_or((word, word));
    let lines = first
        .parse()
        .ok()
        .zip(last.parse().ok())
        .map(|(first, last): (usize, usize)| first..=last);
    let tests: [&dyn Fn(&RuleInfo) -> bool; 4] = [
        &|info| info.name == word,
        &|info| info.pass == word || info.pass.strip_prefix("nir_opt_algebraic_") == Some(word),
        &|info| {
            lines
                .as_ref()
                .is_some_and(|lines| lines.contains(&info.line))
        },
        &|info| {
            info.dialect.is_some()
                && mesa::read(&info.text, 0).is_ok_and(|transform| transform.has_opcode(word))
        },
    ];
    let picked = tests.map(|test| {
        subjects
            .iter()
            .filter(move |subject| test(&subject.info))
            .map(|subject| subject.rule)
    });
    picked
        .into_iter()
        .map(Vec::from_iter)
        .find(|found| !found.is_empty())
        .unwrap_or_else(|| rules.select(word))
}

/// Proves the rules on all cores, and hands each proof to `take` in the rules' order.
fn prove_all(
    session: &Session,
    subjects: &[Subject],
    mut take: impl FnMut(&Subject, Proof) -> Result<(), Stop>,
) -> Result<(), Stop> {
    const STACK_SIZE: usize = 64 << 20;
    let prover = session.prover();
    let assumed = session.settings.assumptions;
    let pool = rayon::ThreadPoolBuilder::new()
        .stack_size(STACK_SIZE)
        .build()
        .map_err(|error| Stop::refused(format!("cannot start threads: {error}")))?;
    let bar = ProgressBar::new(subjects.len() as u64).with_style(
        ProgressStyle::with_template("{bar:40} {pos}/{len} rules, {elapsed}")
            .unwrap_or(ProgressStyle::default_bar()),
    );
    let (sender, proofs) = mpsc::channel();
    let finished = std::thread::scope(|scope| {
        let check = |sender: &mut mpsc::Sender<_>, (at, subject): (usize, &Subject)| {
            let proof = match subject.info.dialect {
                Some(_) => Ok(prover.check_tuple(&subject.info, assumed, &subject.preemptions)),
                None => prover.check(&subject.info, assumed),
            };
            sender.send((at, proof)).ok()
        };
        scope.spawn(move || {
            pool.install(|| {
                subjects
                    .iter()
                    .enumerate()
                    .par_bridge()
                    .try_for_each_with(sender, check)
            })
        });
        let (mut waiting, mut next) = (BTreeMap::new(), 0);
        let finished = proofs.into_iter().try_for_each(|(at, proof)| {
            bar.inc(1);
            waiting.insert(at, proof);
            while let Some(proof) = waiting.remove(&next) {
                bar.suspend(|| take(&subjects[next], proof.map_err(Stop::Refused)?))?;
                next += 1;
            }
            Ok(())
        });
        session.cancel.set(finished.is_err());
        finished
    });
    bar.finish_and_clear();
    finished
}

/// What tells a finding from others. It is the rules' text, so that renaming or moving a rule makes no new finding.
fn identity(object: &Value) -> Option<String> {
    match (object["kind"].as_str()?, object["verdict"].as_str()) {
        ("verdict", Some(verdict)) => Some(format!("{verdict} {}", object["text"])),
        ("lint", _) => Some(format!("{} {}", object["lint"], object["texts"])),
        _ => None,
    }
}

fn is_in(baseline: &BTreeSet<String>, object: &Value) -> bool {
    identity(object).is_some_and(|identity| baseline.contains(&identity))
}

fn read_baseline(path: &str) -> Result<BTreeSet<String>, Stop> {
    let help = format!("make one with `pleat check --json FILE… > {path}`");
    let refused =
        |message: String| Stop::Refused(Diagnostic::new(Span::default(), message).help(&help));
    let (text, _) = Files
        .read(path, None)
        .map_err(|error| refused(format!("cannot read the baseline {path}: {error}")))?;
    let lines = text
        .lines()
        .zip(1..)
        .filter(|(line, _)| !line.trim().is_empty());
    let objects = lines.map(|(line, number): (_, usize)| {
        serde_json::from_str::<Value>(line)
            .map_err(|_| refused(format!("line {number} of the baseline {path} is not JSON")))
    });
    objects
        .filter_map(|object| object.map(|object| identity(&object)).transpose())
        .collect()
}
