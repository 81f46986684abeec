//! The commands that list, explain and switch rules.

use super::{Command, Switch, Takes};
use crate::diagnostic::{Diagnostic, Result, counted, excerpt, listed};
use crate::program::passes::Pass;
use crate::rewrite::{self, RuleId, RuleSet};
use crate::rule::RuleInfo;
use crate::session::answer::{Cell, Layout, Table};
use crate::session::arguments::{Arguments, Word};
use crate::session::programs::shared;
use crate::session::{Answer, Session, last_result};
use std::cmp::Reverse;
use std::collections::BTreeSet;

pub const COMMANDS: &[Command] = &[
    Command {
        usage: ":why RULE EXPR",
        help: "Says whether a rule fires, or what stopped it at the place that came closest. With * for the rule, lists the nearest misses among all rules. `:why PASS F` says what a pass does to a function, and what holds it back.",
        example: "x: f32; :why fadd-zero x + 0.0",
        takes: Takes::RuleThenExpression,
        run: why,
    },
    Command {
        usage: ":rules [WORD]",
        help: "Lists the topics, or the rules of a topic or pass, or those whose name, text or sentence has a word.",
        example: ":rules popcount",
        takes: Takes::Rules,
        run: list,
    },
    Command {
        usage: ":rule NAME",
        help: "Shows a rule's text, its sentence, and its file and line. The sentence is the comment above the rule. Write a variable there as {a}, and each step shows what it matched.",
        example: ":rule add-zero",
        takes: Takes::Rules,
        run: show,
    },
    Command {
        usage: ":disable RULE…",
        help: "Turns rules off, by name, topic or pass, or `all`. Folding, the other mechanisms and the passes on programs have names too.",
        example: ":disable fold; 1 + 2",
        takes: Takes::Rules,
        run: |session, arguments| switch_rules(session, arguments, Switch::Off),
    },
    Command {
        usage: ":enable RULE…",
        help: "Turns rules on again.",
        example: ":disable all; :enable add-zero; x * 1 + 0",
        takes: Takes::Rules,
        run: |session, arguments| switch_rules(session, arguments, Switch::On),
    },
    Command {
        usage: ":stats [reset]",
        help: "Lists what has fired in this session, and how often.",
        example: "x * 1 + 0; :stats",
        takes: Takes::Words(&["reset"]),
        run: statistics,
    },
];

/// Reads the name of a rule or a mechanism.
pub(super) fn read_rule(rules: &RuleSet, arguments: &mut Arguments) -> Result<RuleId> {
    let name = arguments.required_label("the name of a rule")?;
    let found = rules.find(name.text);
    found.ok_or_else(|| unknown(rules, name, "rule", BTreeSet::new()))
}

/// The rules that these names, topics and passes stand for.
pub(super) fn select(rules: &RuleSet, words: &[Word]) -> Result<Vec<RuleId>> {
    let mut chosen = Vec::new();
    for &word in words {
        let found = rules.select(word.text);
        if found.is_empty() {
            return Err(unknown(rules, word, "rule, topic or pass", rules.groups()));
        }
        chosen.extend(found);
    }
    Ok(chosen)
}

/// Takes the names of passes on programs out of `words`. One that also names rules stays there too.
pub(super) fn take_passes(rules: &RuleSet, words: &mut Vec<Word>) -> Vec<Pass> {
    let passes = words
        .iter()
        .filter_map(|word| Pass::find(word.text))
        .collect();
    words.retain(|word| Pass::find(word.text).is_none() || !rules.select(word.text).is_empty());
    passes
}

/// The error for a `word` that is neither the name of a rule nor one of `other_names`.
fn unknown(rules: &RuleSet, word: Word, what: &str, other_names: BTreeSet<String>) -> Diagnostic {
    let message = format!("unknown {what} `{}`", excerpt(word.text));
    let rule_names = rules.ids().map(|rule| rules.name(rule).to_owned());
    Diagnostic::new(word.span, message)
        .help("`:rules WORD` searches the rules")
        .suggest(word.text, rule_names.chain(other_names))
}

fn why(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    const MISSES_SHOWN: usize = 8;
    if let Some(pass) = shared::read_pass(session, arguments) {
        return shared::why(session, pass, arguments);
    }
    let rule = if arguments.symbol("*") {
        None
    } else {
        Some(read_rule(&session.rules, arguments)?)
    };
    // While stepping, the expression in hand is meant.
    let (tree, root) = if arguments.is_at_end() && session.stepping.is_some() {
        last_result::reference()
    } else {
        arguments.last_expression()?
    };
    let typed = session.expression(tree, root)?;

    let problem = session.problem_of(typed);
    let rules = &session.rules;
    Ok(match rule {
        Some(rule) => Answer::Why(rewrite::why(problem, rules, rule)?),
        None => Answer::NearMisses(rewrite::why_not_any(problem, rules, MISSES_SHOWN)?),
    })
}

fn list(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    let rules = &session.rules;
    if arguments.is_at_end() {
        return Ok(Answer::Table(topics(rules)));
    }
    let word = arguments.path()?.text.to_lowercase();
    let is_group = word == "all" || rules.groups().contains(&word);

    let mut table = Table::new("rules", &["rule", "text", "state"])
        .if_empty(format!("no rule mentions `{}`", excerpt(&word)));
    for rule in rules.ids() {
        let info = rules.info(rule);
        let is_wanted = if is_group {
            word == "all" || info.topic() == word || info.pass == word
        } else {
            mentions(&info, &word)
        };
        if is_wanted {
            let state = if rules.is_enabled(rule) { "" } else { "off" };
            table.add_row([&*info.name, summary(&info), state]);
        }
    }
    table.truncate(session.settings.steps_shown);
    Ok(Answer::Table(table))
}

fn mentions(info: &RuleInfo, lower_case_word: &str) -> bool {
    let has_word = |text: &str| text.to_lowercase().contains(lower_case_word);
    has_word(&info.name) || has_word(&info.text) || has_word(&info.general_sentence())
}

/// A rule's text. A mechanism has none, so there it is the sentence.
fn summary<'a>(info: &'a RuleInfo) -> &'a str {
    if info.text.is_empty() {
        &info.description
    } else {
        &info.text
    }
}

/// The rules of one file.
struct Topic {
    name: String,
    rules: Vec<RuleId>,
}

fn topics(rules: &RuleSet) -> Table {
    const EXAMPLES: usize = 3;
    let columns = ["topic", "rules", "off", "first"];
    let mut table = Table::new("topics", &columns).with_layout(Layout::Headed);
    for topic in by_topic(rules) {
        let disabled = topic.rules.iter().filter(|&&rule| !rules.is_enabled(rule));
        let first_few = topic.rules.iter().take(EXAMPLES);
        let mut examples: Vec<&str> = first_few.map(|&rule| rules.name(rule)).collect();
        if topic.rules.len() > EXAMPLES {
            examples.push("…");
        }
        table.add_row([
            Cell::Text(topic.name),
            Cell::Count(topic.rules.len()),
            Cell::Count(disabled.count()),
            Cell::Text(examples.join(", ")),
        ]);
    }
    table
}

/// The topics, in the order of their first rules.
fn by_topic(rules: &RuleSet) -> Vec<Topic> {
    let mut topics: Vec<Topic> = Vec::new();
    for rule in rules.ids() {
        let info = rules.info(rule);
        let name = match info.topic() {
            "" => "(typed)",
            name => name,
        };
        match topics.iter_mut().find(|topic| topic.name == name) {
            Some(topic) => topic.rules.push(rule),
            None => topics.push(Topic {
                name: name.to_owned(),
                rules: vec![rule],
            }),
        }
    }
    topics
}

fn show(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    let rule = read_rule(&session.rules, arguments)?;
    arguments.end()?;
    Ok(Answer::Table(describe(&session.rules, rule)))
}

pub(super) fn describe(rules: &RuleSet, rule: RuleId) -> Table {
    let info = rules.info(rule);
    let mut row: Vec<Cell> = vec![
        Cell::from(&*info.name),
        Cell::from(&*info.text),
        Cell::Text(info.general_sentence()),
        Cell::from(&*info.pass),
        Cell::from(Switch::of(rules.is_enabled(rule)).name()),
    ];
    match rule {
        RuleId::Mechanism(_) => row.extend([Cell::from(""), Cell::from("")]),
        _ => row.extend([Cell::from(&*info.file), Cell::Count(info.line)]),
    }

    let columns = [
        "rule",
        "text",
        "description",
        "pass",
        "state",
        "file",
        "line",
    ];
    let mut table = Table::new("rule", &columns).with_layout(Layout::Record);
    table.add_row(row);
    table
}

fn switch_rules(
    session: &mut Session,
    arguments: &mut Arguments,
    switch: Switch,
) -> Result<Answer> {
    const MOST_NAMED: usize = 3;
    if arguments.is_at_end() {
        return Err(arguments.expected("a rule, a topic or a pass"));
    }
    let mut words = arguments.labels()?;
    let passes = take_passes(&session.rules, &mut words);
    let chosen = select(&session.rules, &words)?;
    for pass in &passes {
        match switch {
            Switch::On => session.library.disabled.remove(pass),
            Switch::Off => session.library.disabled.insert(*pass),
        };
    }
    if switch.is_on() && words.iter().any(|word| word.text == "all") {
        session.library.disabled.clear();
    }
    if chosen.is_empty() {
        let names = listed(passes.iter().map(|pass| pass.name()), "and");
        return Ok(Answer::Done(format!("turned {} {names}", switch.name())));
    }
    let rules = session.rules_mut();
    for &rule in &chosen {
        rules.set_enabled(rule, switch.is_on());
    }

    let names = if chosen.len() <= MOST_NAMED {
        listed(chosen.iter().map(|&rule| rules.name(rule)), "and")
    } else {
        counted(chosen.len(), "rule")
    };
    Ok(Answer::Done(format!("turned {} {names}", switch.name())))
}

fn statistics(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    let is_reset = arguments.keyword("reset");
    arguments.end()?;
    if is_reset {
        session.fired.clear();
        return Ok(Answer::Done("the counts start again".to_owned()));
    }

    let mut fired: Vec<(&RuleId, &usize)> = session.fired.iter().collect();
    fired.sort_by_key(|&(&rule, &count)| (Reverse(count), session.rules.name(rule)));
    let mut table = Table::new("stats", &["rule", "fired"]).if_empty("nothing has fired yet");
    for (&rule, &count) in fired {
        table.add_row([Cell::from(session.rules.name(rule)), Cell::Count(count)]);
    }
    Ok(Answer::Table(table))
}
