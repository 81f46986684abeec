//! Makes rules of what the stand-in found in one of Mesa's Python files.

use super::notation;
use super::opcodes::Opcode;
use super::transform::{Base, Form, Transform};
use crate::diagnostic::Cancel;
use crate::rule::{Dialect, Rule, RuleInfo};
use rustc_hash::FxHashMap;
use serde::Deserialize;

/// The Python program that executes a rule file.
pub const STAND_IN: &str = include_str!("stand_in.py");

#[derive(Deserialize)]
#[serde(untagged)]
enum Answer {
    Failure {
        error: String,
    },
    Found {
        passes: Vec<Pass>,
        opcodes: Signatures,
    },
}

/// For each opcode, the type and the lanes of each source and then of the result.
type Signatures = FxHashMap<String, Vec<(String, u8)>>;

#[derive(Deserialize)]
struct Pass {
    name: String,
    rules: Vec<Written>,
}

#[derive(Deserialize)]
struct Written {
    line: usize,
    text: String,
}

/// The rules in the stand-in's `answer` about the file at `path`. One that pleat cannot model is kept, and never fires.
/// A rule is named `line-12`, and further rules of that line `line-12.2` and so on. The `chosen` version holds where the
/// file has no opcodes beside it.
pub fn rules_of(
    path: &str,
    answer: &str,
    chosen: &Dialect,
    cancel: &Cancel,
) -> Result<Vec<Rule>, String> {
    let (passes, signatures) = match serde_json::from_str(answer) {
        Ok(Answer::Found { passes, .. }) if passes.is_empty() => {
            return Err(format!(
                "{path} makes no `nir_algebraic.AlgebraicPass`, so it has no rules"
            ));
        }
        Ok(Answer::Found { passes, opcodes }) => (passes, opcodes),
        Ok(Answer::Failure { error }) => return Err(format!("{path} {error}")),
        Err(_) => return Err(format!("python3 stopped before {path} had run to its end")),
    };
    let written = passes
        .iter()
        .flat_map(|pass| pass.rules.iter().map(move |rule| (pass, rule)));
    let read: Vec<_> = written
        .map(|(pass, rule)| (pass, rule, notation::read(&rule.text, 0)))
        .collect();
    let dialect = if signatures.is_empty() && *chosen != Dialect::default() {
        chosen.clone()
    } else {
        dialect(
            &signatures,
            read.iter()
                .filter_map(|(.., transform)| transform.as_ref().ok()),
        )
    };
    let (mut rules, mut counts) = (Vec::new(), FxHashMap::<usize, usize>::default());
    for (pass, Written { line, text }, mut transform) in read {
        cancel.check().map_err(|error| error.message)?;
        let count = counts
            .entry(*line)
            .and_modify(|count| *count += 1)
            .or_insert(1);
        let changed_opcode = transform
            .as_mut()
            .ok()
            .and_then(|transform| adapt(transform, &signatures));
        let dialect = Dialect {
            changed_opcode,
            ..dialect.clone()
        };
        let info = RuleInfo {
            name: if *count == 1 {
                format!("line-{line}")
            } else {
                format!("line-{line}.{count}")
            }
            .into(),
            text: text.clone().into(),
            file: path.to_owned().into(),
            line: *line,
            pass: pass.name.clone().into(),
            dialect: Some(dialect.clone()),
            ..RuleInfo::default()
        };
        let compiled = transform.and_then(|transform| transform.compile(&dialect, info.clone()));
        rules.push(compiled.unwrap_or_else(|error| Rule {
            info: RuleInfo {
                obstacle: Some(error.message),
                ..info
            },
            instances: Vec::new(),
        }));
    }
    Ok(rules)
}

/// Which NIR a file is written for. Its opcodes tell, or else its use of a size on `b2f`, which went with wide booleans.
fn dialect<'a>(
    signatures: &Signatures,
    transforms: impl Iterator<Item = &'a Transform>,
) -> Dialect {
    let mut nodes = transforms.flat_map(|transform| &transform.nodes);
    let has_wide_booleans = match signatures.get("flt").and_then(|ports| ports.last()) {
        Some((result, _)) => result == "bool32",
        None => nodes.any(|node| node.opcode() == Some("b2f") && node.size.is_some()),
    };
    let is_recent = signatures.contains_key("fcanonicalize");
    Dialect {
        has_wide_booleans,
        tells_zeros_apart: is_recent,
        tests_every_use: is_recent,
        changed_opcode: None,
    }
}

/// Gives a rule the sizes that the file's NIR fixes and pleat's leaves open. Returns an opcode that differs in another way.
fn adapt(transform: &mut Transform, signatures: &Signatures) -> Option<String> {
    for at in 0..transform.nodes.len() {
        let node = transform.nodes[at].clone();
        let Some((opcode, theirs)) = node
            .opcode()
            .and_then(|name| Opcode::find(name).zip(signatures.get(name)))
        else {
            continue;
        };
        if theirs.len() != opcode.sources.len() + 1 {
            return Some(opcode.name.to_owned());
        }
        let places = || node.sources().iter().copied().chain([at]);
        let size_at = |own: usize| {
            let first = transform.nodes[own]
                .variable()
                .and_then(|name| transform.first_use(name));
            transform.nodes[first.unwrap_or(own)].size
        };
        let stated = size_at(at).or(node.sources().first().and_then(|&first| size_at(first)));
        for ((own, port), (ty, _)) in places()
            .zip(opcode.sources.iter().chain([&opcode.result]))
            .zip(theirs)
        {
            let size: Option<u32> = ty
                .trim_start_matches(|c: char| c.is_ascii_alphabetic())
                .parse()
                .ok();
            match port.size {
                // The size of booleans is the dialect's.
                _ if port.base == Some(Base::Bool)
                    || port.size == size.or(port.size.and(stated)) => {}
                None if !matches!(transform.nodes[own].form, Form::Literal(_)) => {
                    transform.nodes[own].size = transform.nodes[own].size.or(size)
                }
                None => {}
                Some(_) => return Some(opcode.name.to_owned()),
            }
        }
    }
    None
}
