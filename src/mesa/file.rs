//! Makes rules of one of Mesa's Python files.
//!
//! Loops in the file make many of its rules, so it has to be executed. The host runs `stand_in.py`, which does that
//! and answers in JSON with the text of each rule. This file reads that answer.

use super::notation::{self, Transform};
use super::version::{self, Signatures};
use crate::diagnostic::{self, Cancel};
use crate::rule::{Dialect, Rule, RuleInfo};
use rustc_hash::FxHashMap;
use serde::Deserialize;

/// The Python program that executes a rule file.
pub const STAND_IN: &str = include_str!("stand_in.py");

#[derive(Deserialize)]
#[serde(untagged)]
enum Answer {
    Failure { error: String },
    Found(Contents),
}

#[derive(Deserialize)]
struct Contents {
    passes: Vec<Pass>,
    /// Empty if the file has no `nir_opcodes.py` beside it.
    opcodes: Signatures,
}

#[derive(Deserialize)]
struct Pass {
    name: String,
    rules: Vec<WrittenRule>,
}

#[derive(Deserialize)]
struct WrittenRule {
    line: usize,
    text: String,
}

/// A rule that has been read, or has failed to be, and is yet to be compiled.
struct ReadRule {
    info: RuleInfo<'static>,
    transform: diagnostic::Result<Transform>,
}

/// The rules in the stand-in's `answer` about the file at `path`. One that pleat cannot model is kept, and never fires.
/// The `chosen` version of NIR holds where the file has no opcodes beside it.
pub fn rules_of(
    path: &str,
    answer: &str,
    chosen: &Dialect,
    cancel: &Cancel,
) -> Result<Vec<Rule>, String> {
    let Contents { passes, opcodes } = read_answer(path, answer)?;
    let read_rules = read_passes(path, passes);

    let dialect = if opcodes.is_empty() && *chosen != Dialect::default() {
        chosen.clone()
    } else {
        let transforms = read_rules.iter().flat_map(|rule| &rule.transform);
        version::detect(&opcodes, transforms)
    };

    let mut rules = Vec::new();
    for rule in read_rules {
        cancel.check().map_err(|error| error.message)?;
        rules.push(compile(rule, dialect.clone(), &opcodes));
    }
    Ok(rules)
}

fn read_answer(path: &str, answer: &str) -> Result<Contents, String> {
    match serde_json::from_str(answer) {
        Ok(Answer::Found(contents)) if contents.passes.is_empty() => Err(format!(
            "{path} makes no `nir_algebraic.AlgebraicPass`, so it has no rules"
        )),
        Ok(Answer::Found(contents)) => Ok(contents),
        Ok(Answer::Failure { error }) => Err(format!("{path} {error}")),
        Err(_) => Err(format!("python3 stopped before {path} had run to its end")),
    }
}

/// Reads and names each rule: `line-12`, and the further rules of that line `line-12.2` and so on.
fn read_passes(path: &str, passes: Vec<Pass>) -> Vec<ReadRule> {
    let mut rules = Vec::new();
    let mut count_by_line = FxHashMap::<usize, usize>::default();
    for pass in passes {
        for WrittenRule { line, text } in pass.rules {
            let count = count_by_line.entry(line).or_default();
            *count += 1;
            let name = if *count == 1 {
                format!("line-{line}")
            } else {
                format!("line-{line}.{count}")
            };

            let transform = notation::read(&text, 0);
            let info = RuleInfo {
                name: name.into(),
                text: text.into(),
                file: path.to_owned().into(),
                line,
                pass: pass.name.clone().into(),
                ..RuleInfo::default()
            };
            rules.push(ReadRule { info, transform });
        }
    }
    rules
}

fn compile(mut rule: ReadRule, mut dialect: Dialect, opcodes: &Signatures) -> Rule {
    dialect.changed_opcode = match &mut rule.transform {
        Ok(transform) => version::adapt_sizes(transform, opcodes).err(),
        Err(_) => None,
    };
    let mut info = rule.info;
    info.dialect = Some(dialect.clone());

    let compiled = rule
        .transform
        .and_then(|transform| transform.compile(&dialect, info.clone()));
    compiled.unwrap_or_else(|error| {
        info.obstacle = Some(error.message);
        Rule {
            info,
            instances: Vec::new(),
        }
    })
}
