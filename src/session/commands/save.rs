//! `:save`: the session as a script that restores it.

use super::{Command, Takes};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::ir::Declared;
use crate::mesa;
use crate::rewrite::RuleId;
use crate::rule::{Dialect, MAIN_PASS, RuleInfo};
use crate::session::arguments::Arguments;
use crate::session::{Answer, Session, Settings, replay};
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;
use std::io::ErrorKind;

pub const COMMANDS: &[Command] = &[Command {
    usage: ":save [--force] FILE",
    help: "Writes a script that restores the declarations, names, facts, rules, settings and `_`. It replaces a file only with --force.",
    example: "x: u8; :assume no-nan; :save saved-session.pleat",
    takes: Takes::Path,
    run: save,
}];

fn save(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    let (may_replace, path) = path_to_write(arguments)?;
    write(
        session,
        path,
        &script(session)?,
        may_replace,
        arguments.span(),
    )
}

/// Reads `[--force] FILE`; the option may also follow the path.
pub(super) fn path_to_write<'a>(arguments: &mut Arguments<'a>) -> Result<(bool, &'a str)> {
    let (is_forced, path) = (arguments.flag(&["force"])?.is_some(), arguments.path()?);
    Ok(path
        .strip_suffix(" --force")
        .map_or((is_forced, path), |path| (true, path.trim_end())))
}

pub(super) fn write(
    session: &Session,
    path: &str,
    contents: &str,
    may_replace: bool,
    span: Span,
) -> Result<Answer> {
    match session.host.write(path, contents, may_replace) {
        Ok(()) => Ok(Answer::Done(format!("wrote {path}"))),
        Err(error) if error.kind() == ErrorKind::AlreadyExists => {
            Err(Diagnostic::new(span, format!("{path} exists already"))
                .help("add --force to replace it"))
        }
        Err(error) => Err(Diagnostic::new(
            span,
            format!("cannot write {path}: {error}"),
        )),
    }
}

fn script(session: &Session) -> Result<String> {
    let rules = &session.rules;
    let (mut lines, left_out) = user_rules(session);
    lines.push(String::new());
    lines.extend(replay::statements(&session.scope)?);
    let saved = || rules.ids().filter(|rule| !left_out.contains(rule));
    lines.push(String::new());
    if rules.costs != crate::rewrite::Costs::OPERATIONS {
        // Choosing costs also sets an option, which the user may have changed since.
        lines.extend([
            format!(":cost {}", super::targets::describe(rules.costs)),
            ":option off".to_owned(),
        ]);
    }
    let mut list = |command: &str, words: Vec<&str>| {
        lines.extend((!words.is_empty()).then(|| format!(":{command} {}", words.join(", "))))
    };
    list("assume", session.settings.assumptions.names());
    list(
        "option",
        rules.options().iter().map(String::as_str).collect(),
    );
    list(
        "disable",
        saved()
            .filter(|&rule| !rules.is_enabled(rule))
            .map(|rule| rules.name(rule))
            .collect(),
    );
    list(
        "break",
        saved()
            .filter(|rule| session.breakpoints.contains(rule))
            .map(|rule| rules.name(rule))
            .collect(),
    );
    let defaults = super::state::listed_settings(&Settings::default(), false);
    let changed = super::state::listed_settings(&session.settings, rules.saturates)
        .into_iter()
        .filter(|setting| !defaults.contains(setting));
    lines.extend(changed.map(|(name, value)| format!(":set {name} {value}")));
    let start = if rules.has_built_ins() {
        "pleat"
    } else {
        "pleat --no-builtin-rules"
    };
    Ok(format!(
        "# A pleat session. To restore it, start {start} and :load this file.\n\n{}\n",
        lines.join("\n").trim()
    ))
}

/// The user's rules, each under the functions and the version of Mesa that it was defined with, and those that no script
/// can define. The lines leave nothing declared or set.
fn user_rules(session: &Session) -> (Vec<String>, FxHashSet<RuleId>) {
    let mut lines = Vec::new();
    let mut left_out = FxHashSet::default();
    let mut pass = MAIN_PASS.to_owned();
    let usual_version = Dialect::default().version();
    let mut version = usual_version;
    for rule in session
        .rules
        .ids()
        .filter(|rule| matches!(rule, RuleId::User(_)))
    {
        let info = session.rules.info(rule);
        if let Some(dialect) = &info.dialect {
            if info.obstacle.is_some()
                && mesa::read(&info.text, 0)
                    .and_then(|tuple| tuple.compile(dialect, RuleInfo::default()))
                    .is_err()
            {
                lines.push(format!(
                    "\n# Left out, since pleat cannot model it: {}\n",
                    info.name
                ));
                left_out.insert(rule);
                continue;
            }
            if std::mem::replace(&mut version, dialect.version()) != dialect.version() {
                lines.push(format!(":set mesa {version}"));
            }
        }
        if info.pass != pass {
            pass = info.pass.to_string();
            lines.push(format!("\npass {pass}"));
        }
        let functions: BTreeMap<&str, &Declared> = info
            .functions
            .iter()
            .map(|(name, ty)| (&**name, ty))
            .collect();
        lines.push(String::new());
        lines.extend(
            functions
                .iter()
                .map(|(name, declared)| format!("{name}: {declared}")),
        );
        lines.extend((!info.description.is_empty()).then(|| format!("# {}", info.description)));
        lines.push(format!("rule {}: {}", info.name, info.text));
        if !functions.is_empty() {
            lines.push(format!(
                ":forget {}",
                functions.into_keys().collect::<Vec<_>>().join(", ")
            ));
        }
    }
    lines.extend((version != usual_version).then(|| format!(":set mesa {usual_version}")));
    (lines, left_out)
}
