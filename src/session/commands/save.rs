//! `:save`: the session as a script that restores it.

use super::{Command, Takes};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::rewrite::RuleId;
use crate::rule::MAIN_PASS;
use crate::session::arguments::Arguments;
use crate::session::scope::Definition;
use crate::session::{Answer, Session, Settings};
use crate::syntax::{Form, Tree, print};
use crate::typing::Setting;
use std::io::ErrorKind;
use std::rc::Rc;

pub const COMMANDS: &[Command] = &[Command {
    usage: ":save [--force] FILE",
    help: "Writes a script that restores the declarations, names, facts, rules and settings. It replaces a file only with --force.",
    example: "x: u8; :assume no-nan; :save saved-session.pleat",
    takes: Takes::Path,
    run: save,
}];

fn save(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    let (may_replace, path) = path_to_write(arguments)?;
    write(session, path, &script(session)?, may_replace, arguments.span())
}

/// Reads `[--force] FILE`; the option may also follow the path.
pub(super) fn path_to_write<'a>(arguments: &mut Arguments<'a>) -> Result<(bool, &'a str)> {
    let (is_forced, path) = (arguments.flag(&["force"])?.is_some(), arguments.path()?);
    Ok(path.strip_suffix(" --force").map_or((is_forced, path), |path| (true, path.trim_end())))
}

pub(super) fn write(session: &Session, path: &str, contents: &str, may_replace: bool, span: Span) -> Result<Answer> {
    match session.host.write(path, contents, may_replace) {
        Ok(()) => Ok(Answer::Done(format!("wrote {path}"))),
        Err(error) if error.kind() == ErrorKind::AlreadyExists => {
            Err(Diagnostic::new(span, format!("{path} exists already")).help("add --force to replace it"))
        }
        Err(error) => Err(Diagnostic::new(span, format!("cannot write {path}: {error}"))),
    }
}

fn script(session: &Session) -> Result<String> {
    let (scope, rules) = (&session.scope, &session.rules);
    let mut lines: Vec<String> =
        scope.declarations.iter().map(|(name, declared)| format!("{name}: {declared}")).collect();
    lines.sort();
    lines.extend(scope.givens.values().map(|given| format!("given {}", given.text)));
    lines.extend(named_expressions(session)?);
    let mut pass = MAIN_PASS.to_owned();
    for rule in rules.ids().filter(|rule| matches!(rule, RuleId::User(_))) {
        let info = rules.info(rule);
        if info.pass != pass {
            pass = info.pass.to_string();
            lines.push(format!("\npass {pass}"));
        }
        let description = if info.description.is_empty() { String::new() } else { format!("# {}\n", info.description) };
        lines.push(format!("\n{description}rule {}: {}", info.name, info.text));
    }
    lines.push(String::new());
    if rules.costs != crate::rewrite::Costs::OPERATIONS {
        // Choosing costs also sets an option, which the user may have changed since.
        lines.extend([format!(":cost {}", super::targets::describe(rules.costs)), ":option off".to_owned()]);
    }
    let mut list = |command: &str, words: Vec<&str>| {
        lines.extend((!words.is_empty()).then(|| format!(":{command} {}", words.join(", "))))
    };
    list("assume", session.settings.assumptions.names());
    list("option", rules.options().iter().map(String::as_str).collect());
    list("disable", rules.ids().filter(|&rule| !rules.is_enabled(rule)).map(|rule| rules.name(rule)).collect());
    list("break", rules.ids().filter(|rule| session.breakpoints.contains(rule)).map(|rule| rules.name(rule)).collect());
    let defaults = super::state::listed_settings(&Settings::default(), false);
    let changed = super::state::listed_settings(&session.settings, rules.saturates)
        .into_iter()
        .filter(|setting| !defaults.contains(setting));
    lines.extend(changed.map(|(name, value)| format!(":set {name} {value}")));
    let start = if rules.has_built_ins() { "pleat" } else { "pleat --no-builtin-rules" };
    Ok(format!("# A pleat session. To restore it, start {start} and :load this file.\n\n{}\n", lines.join("\n").trim()))
}

/// Each name with its own text, or spelt out in full where the names in that text have changed their meaning since.
fn named_expressions(session: &Session) -> Result<Vec<String>> {
    let named = &session.scope.named;
    let mut definitions: Vec<(&String, &Definition)> = named.iter().collect();
    definitions.sort_by_key(|(_, definition)| definition.serial);
    let line = |(name, Definition { expression, text, .. }): (&String, &Definition)| {
        let is_current = |(&symbol, used)| {
            named.get(expression.tree.name(symbol)).is_some_and(|now| Rc::ptr_eq(&now.expression, used))
        };
        if expression.uses.iter().all(is_current) {
            return Ok(format!("{name} = {text}"));
        }
        let mut tree = Tree::default();
        let symbol = tree.intern(name);
        let root = tree.push(Form::Name(symbol), &[], Span::default());
        let input = session.resolve_names(tree, &[root])?;
        let typed = session.typed_quietly(&input, Setting::default(), |typer| typer.root(input.roots[0]))?;
        Ok(format!("{name} = {}({})", typed.arena.scalar(typed.roots), print(&typed.arena, typed.roots)))
    };
    definitions.into_iter().map(line).collect()
}
