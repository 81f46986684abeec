//! The commands that show and change what a session assumes and holds.

use super::set::set;
use super::{Command, Switch, Takes};
use crate::diagnostic::{Diagnostic, Result, Span, excerpt, listed};
use crate::ir::{Assumption, Assumptions};
use crate::rewrite::RuleSet;
use crate::session::answer::Table;
use crate::session::arguments::{Arguments, Word};
use crate::session::last_result::LAST;
use crate::session::{Answer, Session};
use crate::syntax::{self, Dialect};

pub const COMMANDS: &[Command] = &[
    Command {
        usage: ":assume [NAME, …] [on|off]",
        help: "Allows rewrites that are right only under an assumption, or with `off` takes that back. `:assume off` takes all back, and :assume alone lists them.",
        example: "x: f32; :assume no-signed-zero; x + 0.0",
        takes: Takes::Assumptions,
        run: assume,
    },
    Command {
        usage: ":dialect [pleat|c|python]",
        help: "Reads expressions as that language does, from here on. Results stay in pleat's language. C also turns on no-overflow and no-undefined, since C leaves those cases undefined.",
        example: ":dialect c; unsigned char a, b; a + b > 255",
        takes: Takes::Words(&["pleat", "c", "python"]),
        run: dialect,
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
        help: "Changes a setting, or lists them. `step on` makes each expression start the stepper; `steps N` or `steps all` is how many steps, moves or lines an answer shows; `values hex` or `values bits` adds that form to each value; `verify on` puts each step to the prover; `budget quick`, `standard` or `thorough` is how hard it tries; `engine greedy` or `saturate` is how expressions are simplified; `mesa 18`, `24` or `26` is the version of NIR that pasted tuples are read for; `instructions N` and `depth N` are how far :call may run.",
        example: ":set values hex; :eval 1.5f32",
        takes: Takes::Words(&[
            "step",
            "steps",
            "values",
            "on",
            "off",
            "all",
            "decimal",
            "hex",
            "bits",
            "verify",
            "budget",
            "quick",
            "standard",
            "thorough",
            "engine",
            "greedy",
            "saturate",
            "mesa",
            "instructions",
            "depth",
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
        run: load,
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
        run: quit,
    },
];

/// Reads names, with `on` or `off` before or after them. With neither, they are to be on.
fn read_switches<'a>(arguments: &mut Arguments<'a>) -> Result<(Vec<Word<'a>>, Switch)> {
    let mut names = Vec::new();
    let mut switch = Switch::On;
    for word in arguments.labels()? {
        match word.text {
            "on" => {}
            "off" | "none" => switch = Switch::Off,
            _ => names.push(word),
        }
    }
    Ok((names, switch))
}

/// "a, b and c", or "nothing".
fn listed_or_nothing(names: &[impl AsRef<str>]) -> String {
    if names.is_empty() {
        "nothing".to_owned()
    } else {
        listed(names, "and")
    }
}

fn assume(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    let (names, switch) = read_switches(arguments)?;
    let before = session.settings.assumptions;
    let mut named = Assumptions::NONE;
    for name in &names {
        named |= syntax::assumption(name.text, name.span)?;
    }

    let after = match switch {
        Switch::On if names.is_empty() => return Ok(Answer::Table(assumption_table(before))),
        Switch::On => before | named,
        Switch::Off if names.is_empty() => Assumptions::NONE,
        Switch::Off => take_back(before, named, arguments.span())?,
    };
    session.settings.assumptions = after;
    let for_dialect = &mut session.settings.assumed_for_dialect;
    *for_dialect = for_dialect.without(named).without(before.without(after));

    let mut done = format!("assuming {}", listed_or_nothing(&after.names()));
    if session.stepping.is_some() {
        done += ", from the next :step on";
    }
    Ok(Answer::Done(done))
}

fn dialect(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    if arguments.is_at_end() {
        let mut table = Table::new("dialects", &["name", "state"]);
        for (name, dialect) in Dialect::NAMED {
            table.add_row([name, Switch::of(dialect == session.settings.dialect).name()]);
        }
        return Ok(Answer::Table(table));
    }
    let dialect = arguments.choice(&Dialect::NAMED)?;
    arguments.end()?;
    session.settings.set_dialect(dialect);
    session.has_told_of_dialect = false;

    let assumed = listed_or_nothing(&session.settings.assumptions.names());
    let title = dialect.title();
    Ok(Answer::Done(format!(
        "reading {title}, and assuming {assumed}"
    )))
}

/// `assumed` without `named`, or an error if what remains still implies one of those.
fn take_back(assumed: Assumptions, named: Assumptions, span: Span) -> Result<Assumptions> {
    let remaining = assumed.without(named);
    if named.iter().any(|one| remaining.implied().has(one)) {
        let error = Diagnostic::new(span, format!("real-math implies {named}"));
        return Err(error.help("turn it off too"));
    }
    Ok(remaining)
}

fn assumption_table(assumed: Assumptions) -> Table {
    let mut table = Table::new("assumptions", &["name", "state", "meaning"]);
    for assumption in Assumption::ALL {
        let state = Switch::of(assumed.implied().has(assumption));
        table.add_row([assumption.name(), state.name(), assumption.meaning()]);
    }
    table
}

impl Session {
    /// An error unless some rule asks for the option `name`.
    pub fn check_option(&self, name: &str) -> Result<()> {
        let word = Word {
            text: name,
            span: Span::default(),
        };
        check_option(&self.rules, word)
    }
}

/// An error unless some rule asks for the option `name`, or it is on.
pub(super) fn check_option(rules: &RuleSet, name: Word) -> Result<()> {
    let known = rules.known_options();
    if known.contains(name.text) || rules.options().contains(name.text) {
        return Ok(());
    }
    let message = format!("no rule asks for the option `{}`", excerpt(name.text));
    Err(Diagnostic::new(name.span, message)
        .help("`:option` lists those that some rule asks for")
        .suggest(name.text, &known))
}

fn option(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    let (words, switch) = read_switches(arguments)?;
    let names: Vec<String> = match switch {
        Switch::On if words.is_empty() => return Ok(Answer::Table(option_table(&session.rules))),
        Switch::Off if words.is_empty() => session.rules.options().iter().cloned().collect(),
        _ => words.iter().map(|word| word.text.to_owned()).collect(),
    };
    // The rule that asks for an option may be still to come, so an unknown one is no error.
    for word in words {
        if let Err(warning) = check_option(&session.rules, word) {
            session.warn(warning);
        }
    }

    let rules = session.rules_mut();
    for name in &names {
        rules.set_option(name, switch.is_on());
    }
    let done = format!("turned {} {}", switch.name(), listed_or_nothing(&names));
    Ok(Answer::Done(done))
}

fn option_table(rules: &RuleSet) -> Table {
    let mut table =
        Table::new("options", &["name", "state", "rules"]).if_empty("no rule asks for an option");
    for name in rules.known_options().union(rules.options()) {
        let mut asking = Vec::new();
        for rule in rules.ids() {
            if rules.info(rule).options.iter().any(|(own, _)| own == name) {
                asking.push(rules.name(rule));
            }
        }
        let state = Switch::of(rules.options().contains(name));
        table.add_row([name, state.name(), &excerpt(&asking.join(", "))]);
    }
    table
}

fn variables(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    arguments.end()?;
    let scope = &session.scope;
    let mut names: Vec<&str> = session.names().collect();
    names.sort_unstable();
    names.dedup();

    let mut table =
        Table::new("vars", &["name", "relation", "text"]).if_empty("nothing is declared yet");
    for name in names {
        match scope.named.get(name) {
            Some(named) => table.add_row([name, "=", &named.origin.text]),
            None => table.add_row([name, ":", &scope.declarations[name].to_string()]),
        }
    }
    if let Some(last) = &scope.last {
        table.add_row([LAST, "=", last.text()]);
    }
    for given in scope.givens.values() {
        table.add_row(["", "given", &given.text]);
    }
    table.truncate(session.settings.steps_shown);
    Ok(Answer::Table(table))
}

fn load(_: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    let path = arguments.path()?.text;
    Ok(Answer::Load(path.to_owned()))
}

fn reset(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    arguments.end()?;
    session.reset();
    Ok(Answer::Done("the session starts afresh".to_owned()))
}

fn quit(_: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    arguments.end()?;
    Ok(Answer::Quit)
}
