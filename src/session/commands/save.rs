//! `:save`: the session as a script that restores it.
//!
//! The script has three parts: the user's rules, then the declarations, names and facts (see
//! `replay`), then the switches and settings.

use super::{Command, Takes, set, targets};
use crate::diagnostic::{Diagnostic, Result};
use crate::ir::Declared;
use crate::mesa;
use crate::rewrite::{Costs, RuleId};
use crate::rule::{Dialect, MAIN_PASS, RuleInfo};
use crate::session::arguments::Arguments;
use crate::session::{Answer, Session, replay};
use crate::syntax;
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;
use std::io::ErrorKind;

pub const COMMANDS: &[Command] = &[Command {
    usage: ":save [--force] FILE",
    help: "Writes a script that restores the declarations, names, facts, functions, rules, settings and `_`. It replaces a file only with --force.",
    example: "x: u8; :assume no-nan; :save saved-session.pleat",
    takes: Takes::Path,
    run: save,
}];

/// A file to write.
pub(super) struct Destination<'a> {
    pub path: &'a str,
    pub may_replace: bool,
}

impl<'a> Destination<'a> {
    /// Reads `[--force] FILE`. The option may also follow the path.
    pub fn read(arguments: &mut Arguments<'a>) -> Result<Destination<'a>> {
        let mut may_replace = arguments.flag(&["force"])?.is_some();
        let mut path = arguments.path()?.text;
        if let Some(before_option) = path.strip_suffix(" --force") {
            may_replace = true;
            path = before_option.trim_end();
        }
        Ok(Destination { path, may_replace })
    }
}

fn save(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    let Destination { path, may_replace } = Destination::read(arguments)?;
    let span = arguments.span();
    match session.host.write(path, &script(session)?, may_replace) {
        Ok(()) => Ok(Answer::Done(format!("wrote {path}"))),
        Err(error) if error.kind() == ErrorKind::AlreadyExists => {
            let error = Diagnostic::new(span, format!("{path} exists already"));
            Err(error.help("add --force to replace it"))
        }
        Err(error) => Err(Diagnostic::new(
            span,
            format!("cannot write {path}: {error}"),
        )),
    }
}

fn script(session: &Session) -> Result<String> {
    let mut script = Script {
        session,
        lines: vec![":dialect pleat".to_owned()],
        left_out: FxHashSet::default(),
    };
    script.add_rules();
    script.lines.push(String::new());
    script.add_functions();
    script.lines.extend(replay::statements(&session.scope)?);
    script.lines.push(String::new());
    script.add_switches();
    script.lines.extend(set::commands_to_restore(session));

    let call = if session.rules.has_built_ins() {
        "pleat"
    } else {
        "pleat --no-builtin-rules"
    };
    let heading = format!("# A pleat session. To restore it, start {call} and :load this file.");
    Ok(format!("{heading}\n\n{}\n", script.lines.join("\n").trim()))
}

struct Script<'a> {
    session: &'a Session,
    lines: Vec<String>,
    /// The rules that no script can define, and that later lines must not name.
    left_out: FxHashSet<RuleId>,
}

impl Script<'_> {
    /// Adds the user's rules, each in its pass and under the version of Mesa that it was read for.
    fn add_rules(&mut self) {
        let rules = &self.session.rules;
        let usual_version = Dialect::default().version();
        let mut version = usual_version;
        let mut pass = MAIN_PASS.to_owned();
        for rule in rules.ids().filter(|rule| matches!(rule, RuleId::User(_))) {
            let info = rules.info(rule);
            if !can_be_defined(&info) {
                let name = &info.name;
                self.lines.push(format!(
                    "\n# Left out, since pleat cannot model it: {name}\n"
                ));
                self.left_out.insert(rule);
                continue;
            }
            if let Some(dialect) = &info.dialect
                && dialect.version() != version
            {
                version = dialect.version();
                self.lines.push(format!(":set mesa {version}"));
            }
            if info.pass != pass {
                pass = info.pass.to_string();
                self.lines.push(format!("\npass {pass}"));
            }
            self.add_rule(&info);
        }
        if version != usual_version {
            self.lines.push(format!(":set mesa {usual_version}"));
        }
    }

    /// Adds one rule. The functions that it calls are declared for it alone, as they were when it was defined.
    fn add_rule(&mut self, info: &RuleInfo) {
        let functions: BTreeMap<&String, &Declared> = info.functions.iter().collect();
        self.lines.push(String::new());
        for (name, declared) in &functions {
            self.lines.push(format!("{name}: {declared}"));
        }
        if !info.description.is_empty() {
            self.lines.push(format!("# {}", info.description));
        }
        self.lines
            .push(format!("rule {}: {}", info.name, info.text));
        self.add_list(":forget", functions.into_keys());
    }

    fn add_functions(&mut self) {
        let library = &self.session.library;
        self.lines.extend(
            library
                .loaded
                .iter()
                .map(|path| format!(":load \"{path}\"")),
        );
        self.lines.extend(library.definitions());
    }

    /// Adds the costs, the assumptions, the options, the rules that are off, and the breakpoints.
    fn add_switches(&mut self) {
        let session = self.session;
        let rules = &session.rules;
        if rules.costs != Costs::OPERATIONS {
            self.lines
                .push(format!(":cost {}", targets::describe(rules.costs)));
            // Choosing costs also sets an option, which the user may have changed since.
            self.lines.push(":option off".to_owned());
        }
        self.add_dialect_and_assumptions();
        self.add_list(":option", rules.options());

        let mut disabled = Vec::new();
        let mut breakpoints = Vec::new();
        for rule in rules.ids().filter(|rule| !self.left_out.contains(rule)) {
            if !rules.is_enabled(rule) {
                disabled.push(rules.name(rule));
            }
            if session.breakpoints.contains(&rule) {
                breakpoints.push(rules.name(rule));
            }
        }
        disabled.extend(session.library.disabled.iter().map(|pass| pass.name()));
        breakpoints.extend(session.library.breakpoints.iter().map(|pass| pass.name()));
        self.add_list(":disable", disabled);
        self.add_list(":break", breakpoints);
    }

    fn add_dialect_and_assumptions(&mut self) {
        let settings = &self.session.settings;
        let users_own = settings.assumptions.without(settings.assumed_for_dialect);
        self.add_list(":assume", users_own.names());
        if settings.dialect != syntax::Dialect::Pleat {
            self.lines
                .push(format!(":dialect {}", settings.dialect.name()));
        }
        for turned_off in settings
            .dialect
            .assumptions()
            .without(settings.assumptions)
            .names()
        {
            self.lines.push(format!(":assume {turned_off} off"));
        }
    }

    /// Adds `command` with a list of words, unless there are none.
    fn add_list(&mut self, command: &str, words: impl IntoIterator<Item = impl Into<String>>) {
        let words: Vec<String> = words.into_iter().map(Into::into).collect();
        if !words.is_empty() {
            self.lines.push(format!("{command} {}", words.join(", ")));
        }
    }
}

/// Mesa's own file may hold a rule that pleat cannot model. As a statement, that would be an error.
fn can_be_defined(info: &RuleInfo) -> bool {
    let (Some(dialect), Some(_)) = (&info.dialect, &info.obstacle) else {
        return true;
    };
    let compiled =
        mesa::read(&info.text, 0).and_then(|tuple| tuple.compile(dialect, RuleInfo::default()));
    compiled.is_ok()
}
