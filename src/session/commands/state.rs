//! The commands that show and change the session's settings.

use super::{Command, Takes};
use crate::diagnostic::{Diagnostic, Result, excerpt, listed};
use crate::ir::{Assumption, Assumptions};
use crate::rewrite::RuleSet;
use crate::rule::Dialect;
use crate::session::answer::{Cell, Table};
use crate::session::arguments::{Arguments, Word};
use crate::session::{Answer, BUDGETS, Session, Settings, ValueStyle};
use crate::syntax;

pub const COMMANDS: &[Command] = &[
    Command {
        usage: ":assume [NAME, …] [on|off]",
        help: "Allows rewrites that are right only under an assumption, or with `off` takes that back. `:assume off` takes all back, and :assume alone lists them.",
        example: "x: f32; :assume no-signed-zero; x + 0.0",
        takes: Takes::Assumptions,
        run: assume,
    },
    Command {
        usage: ":option [NAME, …] [on|off]",
        help: "Turns on the rules that ask for an option, such as those that lower or fuse operations. Alone, it lists the options.",
        example: "a, b, c: f32; :assume real-math; :option fuse_fma; a * b + c",
        takes: Takes::Options,
        run: option,
    },
    Command {
        usage: ":set [NAME VALUE]",
        help: "Changes a setting, or lists them. `step on` makes each expression start the stepper; `steps N` or `steps all` is how many steps, moves or lines an answer shows; `values hex` or `values bits` adds that form to each value; `verify on` puts each step to the prover; `budget quick`, `standard` or `thorough` is how hard it tries; `engine greedy` or `saturate` is how expressions are simplified; `mesa 18`, `24` or `26` is the version of NIR that pasted tuples are read for.",
        example: ":set values hex; :eval 1.5f32",
        takes: Takes::Words(&[
            "step", "steps", "values", "on", "off", "all", "decimal", "hex", "bits", "verify",
            "budget", "quick", "standard", "thorough", "engine", "greedy", "saturate", "mesa",
        ]),
        run: set,
    },
    Command {
        usage: ":vars",
        help: "Lists the variables, the named expressions and the facts.",
        example: "x: u8; given x < 10; t = x * 2; :vars",
        takes: Takes::Nothing,
        run: variables,
    },
    Command {
        usage: ":load FILE",
        help: "Runs a script, or adds the rules of a rule file. If one rule has a fault, each fault is reported and none is added. A .py file is taken for Mesa's rules, and executed with python3.",
        example: "x: u8; :save --force saved.pleat; :reset; :load saved.pleat; :type x",
        takes: Takes::Path,
        run: |_, arguments| Ok(Answer::Load(arguments.path()?.to_owned())),
    },
    Command {
        usage: ":reset",
        help: "Forgets all that was declared, named, given, defined and set since the start.",
        example: "x: f32; :reset; :type x",
        takes: Takes::Nothing,
        run: reset,
    },
    Command {
        usage: ":quit",
        help: "Leaves pleat. So does Ctrl-D.",
        example: ":quit",
        takes: Takes::Nothing,
        run: |_, arguments| arguments.end().map(|()| Answer::Quit),
    },
];

const ON_OR_OFF: [(&str, bool); 2] = [("on", true), ("off", false)];

const ENGINES: [(&str, bool); 2] = [("greedy", false), ("saturate", true)];

fn state_text(is_on: bool) -> &'static str {
    if is_on { "on" } else { "off" }
}

/// Names, and whether they are to be on: `on` or `off` may stand before or after them.
fn switches<'a>(arguments: &mut Arguments<'a>) -> Result<(Vec<Word<'a>>, bool)> {
    let mut words = arguments.labels()?;
    let is_on = !words
        .iter()
        .any(|(word, _)| matches!(*word, "off" | "none"));
    words.retain(|(word, _)| !matches!(*word, "on" | "off" | "none"));
    Ok((words, is_on))
}

fn assume(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    let (words, is_on) = switches(arguments)?;
    let assumed = &mut session.settings.assumptions;
    if words.is_empty() && is_on {
        let rows = Assumption::ALL.map(|assumption| {
            vec![
                assumption.name().into(),
                state_text(assumed.implied().has(assumption)).into(),
                assumption.meaning().into(),
            ]
        });
        return Ok(Answer::Table(Table::new(
            "assumptions",
            &["name", "state", "meaning"],
            rows,
        )));
    }
    let mut named = if words.is_empty() {
        *assumed
    } else {
        Assumptions::NONE
    };
    for (name, span) in words {
        named |= syntax::assumption(name, span)?;
    }
    let changed = if is_on {
        *assumed | named
    } else {
        assumed.without(named)
    };
    if !is_on && named.without(changed.implied()) != named {
        return Err(
            Diagnostic::new(arguments.span(), format!("real-math implies {named}"))
                .help("turn it off too"),
        );
    }
    *assumed = changed;
    let later = if session.stepper.is_some() {
        ", from the next :step on"
    } else {
        ""
    };
    Ok(Answer::Done(format!(
        "assuming {}{later}",
        if changed.is_empty() {
            "nothing".to_owned()
        } else {
            listed(changed.names(), "and")
        }
    )))
}

impl Session {
    /// An error unless some rule asks for the option `name`.
    pub fn check_option(&self, name: &str) -> Result<()> {
        check_option(&self.rules, (name, Default::default()))
    }
}

pub(super) fn check_option(rules: &RuleSet, (name, span): Word) -> Result<()> {
    let known = rules.known_options();
    let error = || {
        Diagnostic::new(
            span,
            format!("no rule asks for the option `{}`", excerpt(name)),
        )
        .help("`:option` lists those that some rule asks for")
        .suggest(name, &known)
    };
    if known.contains(name) || rules.options().contains(name) {
        Ok(())
    } else {
        Err(error())
    }
}

fn option(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    let (words, is_on) = switches(arguments)?;
    let rules = &session.rules;
    if words.is_empty() && is_on {
        let row = |name: &String| {
            let asking = rules
                .ids()
                .filter(|&rule| rules.info(rule).options.iter().any(|(own, _)| own == name));
            vec![
                name.into(),
                state_text(rules.options().contains(name)).into(),
                excerpt(
                    &asking
                        .map(|rule| rules.name(rule))
                        .collect::<Vec<_>>()
                        .join(", "),
                )
                .into(),
            ]
        };
        let rows: Vec<Vec<Cell>> = rules
            .known_options()
            .union(rules.options())
            .map(row)
            .collect();
        return Ok(Answer::Table(
            Table::new("options", &["name", "state", "rules"], rows)
                .or("no rule asks for an option"),
        ));
    }
    let names: Vec<String> = if words.is_empty() {
        rules.options().iter().cloned().collect()
    } else {
        words.iter().map(|(name, _)| (*name).to_owned()).collect()
    };
    // The rule that asks for it may be still to come.
    for word in words {
        if let Err(warning) = check_option(&session.rules, word) {
            session.warn(warning);
        }
    }
    session.change_rules(|rules| names.iter().for_each(|name| rules.set_option(name, is_on)));
    Ok(Answer::Done(format!(
        "turned {} {}",
        state_text(is_on),
        if names.is_empty() {
            "nothing".to_owned()
        } else {
            listed(&names, "and")
        }
    )))
}

/// Each setting's name and value, as `:set` takes them.
pub(super) fn listed_settings(settings: &Settings, saturates: bool) -> Vec<(&'static str, String)> {
    let values = ValueStyle::NAMED
        .iter()
        .find(|(_, style)| *style == settings.values)
        .map_or("", |(name, _)| name);
    let budget = BUDGETS
        .iter()
        .find(|(_, budget)| *budget == settings.budget)
        .map_or("", |(name, _)| name);
    let steps = if settings.steps_shown == usize::MAX {
        "all".to_owned()
    } else {
        settings.steps_shown.to_string()
    };
    vec![
        ("step", state_text(settings.starts_stepper).to_owned()),
        ("steps", steps),
        ("values", values.to_owned()),
        ("verify", state_text(settings.verifies).to_owned()),
        ("budget", budget.to_owned()),
        ("engine", ENGINES[usize::from(saturates)].0.to_owned()),
        ("mesa", settings.mesa.version().to_owned()),
    ]
}

fn set(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    let (mut settings, mut saturates) = (session.settings.clone(), session.rules.saturates);
    let listed = listed_settings(&settings, saturates);
    if arguments.is_at_end() {
        return Ok(Answer::Table(Table::new(
            "settings",
            &["name", "value"],
            listed
                .into_iter()
                .map(|(name, value)| vec![name.into(), value.into()]),
        )));
    }
    let name = arguments.choice(
        &listed
            .iter()
            .map(|(name, _)| (*name, *name))
            .collect::<Vec<_>>(),
    )?;
    match name {
        "step" => settings.starts_stepper = arguments.choice(&ON_OR_OFF)?,
        "engine" => saturates = arguments.choice(&ENGINES)?,
        "mesa" => {
            let version =
                arguments.choice(&Dialect::VERSIONS.map(|(version, _)| (version, version)))?;
            settings.mesa = Dialect::of_version(version).unwrap_or_default();
        }
        "verify" => settings.verifies = arguments.choice(&ON_OR_OFF)?,
        "budget" => settings.budget = arguments.choice(&BUDGETS)?,
        "steps" if arguments.keyword("all") => settings.steps_shown = usize::MAX,
        "steps" => settings.steps_shown = arguments.number("a number or `all`")?.0,
        _ => settings.values = arguments.choice(&ValueStyle::NAMED)?,
    }
    arguments.end()?;
    let value = listed_settings(&settings, saturates)
        .into_iter()
        .find(|(own, _)| *own == name)
        .unwrap_or_default()
        .1;
    (session.settings, session.rules.saturates) = (settings, saturates);
    Ok(Answer::Done(format!("{name} is {value}")))
}

fn variables(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    arguments.end()?;
    let scope = &session.scope;
    let declared = scope
        .declarations
        .iter()
        .filter(|(name, _)| !scope.named.contains_key(*name));
    let mut rows: Vec<[String; 3]> = declared
        .map(|(name, declared)| [name.clone(), ":".to_owned(), declared.to_string()])
        .collect();
    rows.extend(
        scope
            .named
            .iter()
            .map(|(name, named)| [name.clone(), "=".to_owned(), named.origin.text.clone()]),
    );
    rows.sort();
    rows.extend(
        scope
            .last
            .iter()
            .map(|last| ["_".to_owned(), "=".to_owned(), last.text.to_string()]),
    );
    rows.extend(
        scope
            .givens
            .values()
            .map(|given| [String::new(), "given".to_owned(), given.text.clone()]),
    );
    let rows = rows.into_iter().map(|row| row.map(Cell::from).into());
    Ok(Answer::Table(
        Table::new("vars", &["name", "relation", "text"], rows)
            .or("nothing is declared yet")
            .at_most(session.settings.steps_shown),
    ))
}

fn reset(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    arguments.end()?;
    let (settings, rules) = session.start.clone().unwrap_or_else(|| {
        (
            Settings::default(),
            RuleSet::new(session.rules.has_built_ins()),
        )
    });
    let fresh = Session::new(settings, rules, session.host.clone());
    *session = Session {
        cancel: session.cancel.clone(),
        solver: session.solver.take(),
        start: session.start.take(),
        loading: std::mem::take(&mut session.loading),
        ..fresh
    };
    Ok(Answer::Done("the session starts afresh".to_owned()))
}
