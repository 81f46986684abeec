//! `:set`: the settings that have a name and a value.

use super::Switch;
use crate::diagnostic::Result;
use crate::rule::Dialect;
use crate::session::answer::Table;
use crate::session::arguments::Arguments;
use crate::session::{Answer, BUDGETS, Engine, Session, Settings, ValueStyle};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Key {
    Step,
    Steps,
    Values,
    Verify,
    Budget,
    Engine,
    Mesa,
    Instructions,
    Depth,
}

const KEYS: [(&str, Key); 9] = [
    ("step", Key::Step),
    ("steps", Key::Steps),
    ("values", Key::Values),
    ("verify", Key::Verify),
    ("budget", Key::Budget),
    ("engine", Key::Engine),
    ("mesa", Key::Mesa),
    ("instructions", Key::Instructions),
    ("depth", Key::Depth),
];

const ON_OR_OFF: [(&str, bool); 2] = [("on", true), ("off", false)];

pub(super) fn set(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    let mut settings = session.settings.clone();
    if arguments.is_at_end() {
        let mut table = Table::new("settings", &["name", "value"]);
        for (name, key) in KEYS {
            table.add_row([name.to_owned(), value(&settings, key)]);
        }
        return Ok(Answer::Table(table));
    }

    let key = arguments.choice(&KEYS)?;
    read_value(&mut settings, key, arguments)?;
    arguments.end()?;

    let done = format!("{} is {}", name_in(&KEYS, &key), value(&settings, key));
    session.settings = settings;
    session.set_engine(session.settings.engine);
    Ok(Answer::Done(done))
}

/// A `:set` for each setting that differs from its default.
pub(super) fn commands_to_restore(session: &Session) -> Vec<String> {
    let mut commands = Vec::new();
    for (name, key) in KEYS {
        let present = value(&session.settings, key);
        if present != value(&Settings::default(), key) {
            commands.push(format!(":set {name} {present}"));
        }
    }
    commands
}

/// A setting's value, as `:set` takes it.
fn value(settings: &Settings, key: Key) -> String {
    let word = match key {
        Key::Step => Switch::of(settings.starts_stepper).name(),
        Key::Steps if settings.steps_shown == usize::MAX => "all",
        Key::Steps => return settings.steps_shown.to_string(),
        Key::Values => name_in(&ValueStyle::NAMED, &settings.values),
        Key::Verify => Switch::of(settings.verifies).name(),
        Key::Budget => name_in(&BUDGETS, &settings.budget),
        Key::Engine => name_in(&Engine::NAMED, &settings.engine),
        Key::Mesa => settings.mesa.version(),
        Key::Instructions => return settings.limits.instructions.to_string(),
        Key::Depth => return settings.limits.call_depth.to_string(),
    };
    word.to_owned()
}

fn read_value(settings: &mut Settings, key: Key, arguments: &mut Arguments) -> Result<()> {
    match key {
        Key::Step => settings.starts_stepper = arguments.choice(&ON_OR_OFF)?,
        Key::Steps => settings.steps_shown = read_limit(arguments)?,
        Key::Values => settings.values = arguments.choice(&ValueStyle::NAMED)?,
        Key::Verify => settings.verifies = arguments.choice(&ON_OR_OFF)?,
        Key::Budget => settings.budget = arguments.choice(&BUDGETS)?,
        Key::Engine => settings.engine = arguments.choice(&Engine::NAMED)?,
        Key::Mesa => settings.mesa = arguments.choice(&Dialect::VERSIONS)?,
        Key::Instructions => settings.limits.instructions = arguments.number("a number")?.0 as u64,
        Key::Depth => settings.limits.call_depth = arguments.number("a number")?.0,
    }
    Ok(())
}

fn read_limit(arguments: &mut Arguments) -> Result<usize> {
    if arguments.keyword("all") {
        return Ok(usize::MAX);
    }
    let (limit, _) = arguments.number("a number or `all`")?;
    Ok(limit)
}

/// The name that `choices` has for `value`.
fn name_in<T: PartialEq>(choices: &[(&'static str, T)], value: &T) -> &'static str {
    let found = choices.iter().find(|(_, own)| own == value);
    found.map_or("", |(name, _)| name)
}
