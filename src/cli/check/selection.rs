//! Which rules a check is about: those that `--only` names, and of them the share of `--shard`.

use crate::cli::{Stop, placeless};
use crate::mesa;
use crate::rewrite::{RuleId, RuleSet};
use crate::rule::RuleInfo;
use crate::session::checking::Subject;
use std::collections::BTreeSet;
use std::ops::RangeInclusive;

/// One of some equal shares of the rules, which are dealt out like cards.
#[derive(Clone, Copy, Debug)]
pub struct Shard {
    /// From 1.
    number: usize,
    count: usize,
}

impl Shard {
    /// Reads `2/8`.
    pub fn parse(text: &str) -> Result<Shard, String> {
        if let Some((number, count)) = text.split_once('/')
            && let Ok(number) = number.parse()
            && let Ok(count) = count.parse()
            && (1..=count).contains(&number)
        {
            return Ok(Shard { number, count });
        }
        Err("write I/N, with I from 1 to N".to_owned())
    }
}

pub fn chosen(
    mut subjects: Vec<Subject>,
    only: &[String],
    shard: Option<Shard>,
    rules: &RuleSet,
) -> Result<Vec<Subject>, Stop> {
    if !only.is_empty() {
        let named = named_by(only, &subjects, rules)?;
        subjects.retain(|subject| named.contains(&subject.rule));
    }
    let Some(Shard { number, count }) = shard else {
        return Ok(subjects);
    };
    let share = subjects.into_iter().skip(number - 1).step_by(count);
    Ok(share.collect())
}

fn named_by(
    words: &[String],
    subjects: &[Subject],
    rules: &RuleSet,
) -> Result<BTreeSet<RuleId>, Stop> {
    let mut named = BTreeSet::new();
    for word in words {
        let picked = picked_by(word, subjects, rules);
        if picked.is_empty() {
            let names = rules.ids().map(|rule| rules.name(rule));
            let error = placeless(format!("--only {word} picks no rule"));
            return Err(Stop::Refused(error.suggest(word, names)));
        }
        named.extend(picked);
    }
    Ok(named)
}

/// The rules that one word of `--only` picks, by the first of its meanings that picks any.
/// Mesa's main pass has its file's name, so passes come before topics.
fn picked_by(word: &str, subjects: &[Subject], rules: &RuleSet) -> Vec<RuleId> {
    let meanings: [fn(&RuleInfo, &str) -> bool; 4] =
        [has_name, is_in_pass, is_on_lines, has_opcode];
    for fits in meanings {
        let fitting = subjects.iter().filter(|subject| fits(&subject.info, word));
        let picked: Vec<RuleId> = fitting.map(|subject| subject.rule).collect();
        if !picked.is_empty() {
            return picked;
        }
    }
    rules.select(word)
}

fn has_name(info: &RuleInfo, word: &str) -> bool {
    info.name == word
}

fn is_in_pass(info: &RuleInfo, word: &str) -> bool {
    info.pass == word || info.pass.strip_prefix("nir_opt_algebraic_") == Some(word)
}

fn is_on_lines(info: &RuleInfo, word: &str) -> bool {
    lines(word).is_some_and(|lines| lines.contains(&info.line))
}

/// Reads `12` or `12-40`.
fn lines(word: &str) -> Option<RangeInclusive<usize>> {
    let (first, last) = word.split_once('-').unwrap_or((word, word));
    Some(first.parse().ok()?..=last.parse().ok()?)
}

fn has_opcode(info: &RuleInfo, word: &str) -> bool {
    let is_mesa_tuple = info.dialect.is_some();
    is_mesa_tuple && mesa::read(&info.text, 0).is_ok_and(|transform| transform.has_opcode(word))
}
