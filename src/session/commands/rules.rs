//! The commands that list, explain and switch rules.

use super::{Command, Takes};
use crate::diagnostic::{Diagnostic, Result, counted, excerpt, listed};
use crate::rewrite::{self, RuleId, RuleSet};
use crate::session::answer::{Cell, Layout, Table};
use crate::session::arguments::{Arguments, Word};
use crate::session::{Answer, Session};

pub const COMMANDS: &[Command] = &[
    Command {
        usage: ":why RULE EXPR",
        help: "Says whether a rule fires, or what stopped it at the place that came closest. With * for the rule, lists the nearest misses among all rules.",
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
        help: "Shows a rule's text, its sentence, and its file and line.",
        example: ":rule add-zero",
        takes: Takes::Rules,
        run: show,
    },
    Command {
        usage: ":disable RULE…",
        help: "Turns rules off, by name, topic or pass, or `all`. Folding and the other mechanisms have names too.",
        example: ":disable fold; 1 + 2",
        takes: Takes::Rules,
        run: |session, arguments| switch(session, arguments, false),
    },
    Command {
        usage: ":enable RULE…",
        help: "Turns rules on again.",
        example: ":disable all; :enable add-zero; x * 1 + 0",
        takes: Takes::Rules,
        run: |session, arguments| switch(session, arguments, true),
    },
    Command {
        usage: ":stats [reset]",
        help: "Lists what has fired in this session, and how often.",
        example: "x * 1 + 0; :stats",
        takes: Takes::Words(&["reset"]),
        run: statistics,
    },
];

fn unknown(
    rules: &RuleSet,
    (name, span): Word,
    what: &str,
    groups: impl IntoIterator<Item = String>,
) -> Diagnostic {
    let error = Diagnostic::new(span, format!("unknown {what} `{}`", excerpt(name)))
        .help("`:rules WORD` searches the rules");
    error.suggest(
        name,
        rules
            .ids()
            .map(|rule| rules.name(rule).to_owned())
            .chain(groups),
    )
}

pub(super) fn find(rules: &RuleSet, arguments: &mut Arguments) -> Result<RuleId> {
    let word = arguments
        .label()
        .ok_or_else(|| arguments.expected("the name of a rule"))?;
    rules
        .find(word.0)
        .ok_or_else(|| unknown(rules, word, "rule", []))
}

/// The rules that these names, topics and passes stand for.
pub(super) fn select(rules: &RuleSet, words: &[Word]) -> Result<Vec<RuleId>> {
    let mut chosen = Vec::new();
    for &word in words {
        let found = rules.select(word.0);
        if found.is_empty() {
            return Err(unknown(rules, word, "rule, topic or pass", rules.groups()));
        }
        chosen.extend(found);
    }
    Ok(chosen)
}

fn why(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    const MISSES_SHOWN: usize = 8;
    let rule = if arguments.symbol("*") {
        None
    } else {
        Some(find(&session.rules, arguments)?)
    };
    // While stepping, the expression in hand is meant.
    let (tree, root) = if arguments.is_at_end() && session.stepper.is_some() {
        Arguments::new("_", 0, "").last_expression()?
    } else {
        arguments.last_expression()?
    };
    let typed = session.expression(tree, root)?;
    let problem = session.problem(typed.arena, typed.roots, typed.givens);
    match rule {
        Some(rule) => rewrite::why(problem, &session.rules, rule).map(Answer::Why),
        None => rewrite::why_not_any(problem, &session.rules, MISSES_SHOWN).map(Answer::NearMisses),
    }
}

fn list(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    let rules = &session.rules;
    if arguments.is_at_end() {
        return Ok(Answer::Table(topics(rules)));
    }
    let word = arguments.path()?.to_lowercase();
    let is_group = rules.groups().contains(&word) || word == "all";
    let mentions = |&rule: &RuleId| {
        let info = rules.info(rule);
        [&info.name, &info.text, &info.description]
            .iter()
            .any(|text| text.to_lowercase().contains(&word))
    };
    let row = |rule: RuleId| {
        let info = rules.info(rule);
        let text = if info.text.is_empty() {
            &info.description
        } else {
            &info.text
        };
        vec![
            info.name.to_string().into(),
            text.to_string().into(),
            if rules.is_enabled(rule) { "" } else { "off" }.into(),
        ]
    };
    let is_in_group = |&rule: &RuleId| {
        word == "all" || rules.info(rule).topic() == word || rules.info(rule).pass == word
    };
    let found = rules.ids().filter(|rule| {
        if is_group {
            is_in_group(rule)
        } else {
            mentions(rule)
        }
    });
    Ok(Answer::Table(
        Table::new("rules", &["rule", "text", "state"], found.map(row))
            .or(format!("no rule mentions `{}`", excerpt(&word)))
            .at_most(session.settings.steps_shown),
    ))
}

fn topics(rules: &RuleSet) -> Table {
    const EXAMPLES: usize = 3;
    let mut topics: Vec<(String, Vec<RuleId>)> = Vec::new();
    for rule in rules.ids() {
        let topic = Some(rules.info(rule).topic().to_owned())
            .filter(|topic| !topic.is_empty())
            .unwrap_or_else(|| "(typed)".to_owned());
        match topics.iter_mut().find(|(known, _)| *known == topic) {
            Some((_, members)) => members.push(rule),
            None => topics.push((topic, vec![rule])),
        }
    }
    let rows = topics.into_iter().map(|(topic, members)| {
        let names: Vec<&str> = members
            .iter()
            .take(EXAMPLES)
            .map(|&rule| rules.name(rule))
            .chain((members.len() > EXAMPLES).then_some("…"))
            .collect();
        vec![
            topic.into(),
            Cell::Count(members.len()),
            Cell::Count(
                members
                    .iter()
                    .filter(|&&rule| !rules.is_enabled(rule))
                    .count(),
            ),
            names.join(", ").into(),
        ]
    });
    Table {
        layout: Layout::Headed,
        ..Table::new("topics", &["topic", "rules", "off", "first"], rows)
    }
}

fn show(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    let rule = find(&session.rules, arguments)?;
    arguments.end()?;
    Ok(Answer::Table(describe(&session.rules, rule)))
}

pub(super) fn describe(rules: &RuleSet, rule: RuleId) -> Table {
    let info = rules.info(rule);
    let is_mechanism = matches!(rule, RuleId::Mechanism(_));
    let place: [Cell; 2] = if is_mechanism {
        ["".into(), "".into()]
    } else {
        [info.file.to_string().into(), Cell::Count(info.line)]
    };
    let texts = [
        &*info.name,
        &info.text,
        &info.description,
        &info.pass,
        if rules.is_enabled(rule) { "on" } else { "off" },
    ];
    let row = texts.into_iter().map(Cell::from).chain(place).collect();
    Table {
        layout: Layout::Record,
        ..Table::new(
            "rule",
            &[
                "rule",
                "text",
                "description",
                "pass",
                "state",
                "file",
                "line",
            ],
            [row],
        )
    }
}

fn switch(session: &mut Session, arguments: &mut Arguments, is_enabled: bool) -> Result<Answer> {
    if arguments.is_at_end() {
        return Err(arguments.expected("a rule, a topic or a pass"));
    }
    let chosen = select(&session.rules, &arguments.labels()?)?;
    session.change_rules(|rules| {
        chosen
            .iter()
            .for_each(|&rule| rules.set_enabled(rule, is_enabled))
    });
    let names = if chosen.len() <= 3 {
        listed(chosen.iter().map(|&rule| session.rules.name(rule)), "and")
    } else {
        counted(chosen.len(), "rule")
    };
    Ok(Answer::Done(format!(
        "turned {} {names}",
        if is_enabled { "on" } else { "off" }
    )))
}

fn statistics(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    let is_reset = arguments.keyword("reset");
    arguments.end()?;
    if is_reset {
        session.fired.clear();
        return Ok(Answer::Done("the counts start again".to_owned()));
    }
    let mut fired: Vec<(usize, &str)> = session
        .fired
        .iter()
        .map(|(&rule, &count)| (count, session.rules.name(rule)))
        .collect();
    fired.sort_by_key(|&(count, name)| (std::cmp::Reverse(count), name));
    let rows = fired
        .into_iter()
        .map(|(count, name)| vec![name.into(), Cell::Count(count)]);
    Ok(Answer::Table(
        Table::new("stats", &["rule", "fired"], rows).or("nothing has fired yet"),
    ))
}
