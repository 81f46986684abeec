//! Runs files: a script one statement at a time, and a rule file whole or not at all.

use super::{Answer, Session, Sink, Source};
use crate::diagnostic::{Diagnostic, Result, Span, counted};
use crate::mesa;
use crate::rule::Rule;
use crate::syntax::{self, RawStatement, Statement, Tree};

const DEEPEST_LOAD: usize = 64;

fn is_python(path: &str) -> bool {
    path.ends_with(".py")
}

impl Session {
    /// Loads the file at `path`: as rules if that is what it holds, or else as a script.
    pub fn load(&mut self, path: &str, sink: Sink) -> Result<Answer> {
        let fault = |message: String| Diagnostic::new(Span::default(), message);
        let (text, identity) = self
            .host
            .read(path, self.loading.last().map(String::as_str))
            .map_err(|error| fault(format!("cannot read {path}: {error}")))?;
        if self.loading.contains(&identity) {
            return Err(fault(format!("{path} loads itself")));
        }
        if self.loading.len() >= DEEPEST_LOAD {
            return Err(fault(format!(
                "files load each other past the limit of {DEEPEST_LOAD} levels"
            )));
        }
        if is_python(path) {
            return self.load_rules(path, &text, sink);
        }
        let statements = Session::splitter().split(&text);
        let is_rule = |statement: &RawStatement| {
            matches!(
                statement.text().split_whitespace().next(),
                Some("rule" | "pass")
            ) || mesa::is_tuple(statement.text())
        };
        if path.ends_with(".rules") || (!statements.is_empty() && statements.iter().all(is_rule)) {
            return self.load_rules(path, &text, sink);
        }
        let mut source = Source::file(path);
        self.within_file(&identity, |session| {
            let mut has_quit = false;
            for statement in &statements {
                session.cancel.check()?;
                session.run(
                    statement,
                    &mut source,
                    &mut |session, report| match report.answer {
                        Ok(Answer::Quit) => has_quit = true,
                        Ok(Answer::Done(_)) => sink(
                            session,
                            super::Report {
                                answer: Ok(Answer::Nothing),
                                ..report
                            },
                        ),
                        _ => sink(session, report),
                    },
                );
                if has_quit {
                    break;
                }
            }
            Ok(Answer::Done(format!("ran {path}")))
        })
    }

    /// Runs `action` as part of the file that has this identity, so that `:load` finds its neighbours and sees a circle.
    pub fn within_file<T>(&mut self, identity: &str, action: impl FnOnce(&mut Session) -> T) -> T {
        self.loading.push(identity.to_owned());
        let result = action(self);
        self.loading.pop();
        result
    }

    /// Adds all the rules of a file, or reports each fault and adds none.
    pub fn load_rules(&mut self, path: &str, text: &str, sink: Sink) -> Result<Answer> {
        let mut rules = match is_python(path) {
            true => self.run_mesa_file(path)?,
            false => self
                .read_rules(path, text, sink)?
                .into_iter()
                .map(|(rule, _)| rule)
                .collect(),
        };
        self.tell_lines_apart(path, &mut rules);
        let done = format!("loaded {} from {path}", counted(rules.len(), "rule"));
        self.change_rules(|set| rules.into_iter().for_each(|rule| _ = set.add(rule)));
        Ok(Answer::Done(done))
    }

    fn run_mesa_file(&self, path: &str) -> Result<Vec<Rule>> {
        let fault = |message: String| Diagnostic::new(Span::default(), message);
        let answer = self
            .host
            .read(path, self.loading.last().map(String::as_str))
            .and_then(|(_, identity)| {
                self.host
                    .run_python(mesa::STAND_IN, &identity, &self.cancel)
            })
            .map_err(|error| fault(format!("cannot run {path}: {error}")))?;
        mesa::rules_of(path, &answer, &self.settings.mesa, &self.cancel).map_err(fault)
    }

    /// Rules that are named after their lines must not replace those of another file, so a second file's get a number.
    fn tell_lines_apart(&self, path: &str, rules: &mut [Rule]) {
        let mut files: Vec<String> = Vec::new();
        for info in self
            .rules
            .ids()
            .map(|rule| self.rules.info(rule))
            .filter(|info| info.dialect.is_some())
        {
            files.extend(
                (info.name.contains("line-") && !files.iter().any(|file| *file == info.file))
                    .then(|| info.file.to_string()),
            );
        }
        let number = files
            .iter()
            .position(|file| file == path)
            .unwrap_or(files.len());
        for rule in rules.iter_mut().filter(|rule| {
            number > 0 && rule.info.dialect.is_some() && rule.info.name.starts_with("line-")
        }) {
            rule.info.name = format!("file{}-{}", number + 1, rule.info.name).into();
        }
    }

    /// The rules of a file, each with its statement. Each fault is reported, and then the whole is an error.
    pub fn read_rules(
        &mut self,
        path: &str,
        text: &str,
        sink: Sink,
    ) -> Result<Vec<(Rule, RawStatement)>> {
        let (mut source, mut rules, mut faults) = (Source::file(path), Vec::new(), 0);
        let mut lines = rustc_hash::FxHashMap::<String, usize>::default();
        // A file's own declarations serve its rules, and go with it.
        let declarations = self.scope.declarations.clone();
        for statement in Session::splitter().split(text) {
            let read = self
                .cancel
                .check()
                .and_then(|()| self.read_rule(&statement, &mut source))
                .and_then(|rule| {
                    match rule.as_ref().and_then(|rule| {
                        Some((
                            &rule.info.name,
                            lines.insert(rule.info.name.to_string(), rule.info.line)?,
                        ))
                    }) {
                        Some((name, line)) => Err(Diagnostic::new(
                            statement.span(),
                            format!("the rule on line {line} is called {name} too"),
                        )),
                        None => Ok(rule),
                    }
                });
            match read {
                Ok(rule) => rules.extend(rule.map(|rule| (rule, statement))),
                Err(_) if self.cancel.is_set() => break,
                Err(fault) => {
                    faults += 1;
                    self.report(&statement, &source, Err(fault), sink);
                }
            }
        }
        self.scope.declarations = declarations;
        self.cancel.check()?;
        if faults > 0 {
            Err(Diagnostic::new(
                Span::default(),
                format!(
                    "{path} has {}, so none of its rules is loaded",
                    counted(faults, "fault")
                ),
            ))
        } else {
            Ok(rules)
        }
    }

    fn read_rule(&mut self, statement: &RawStatement, source: &mut Source) -> Result<Option<Rule>> {
        let mut tree = Tree::default();
        let misplaced = || {
            Diagnostic::new(
                statement.span(),
                "a rule file holds `rule` and `pass` statements, and declarations of functions",
            )
            .help("a rule is written `rule NAME: LHS => RHS`")
        };
        match &statement.fault {
            Some(fault) => return Err(fault.clone()),
            None if statement.text().starts_with(':') => return Err(misplaced()),
            None => {}
        }
        if let Some(rule) = self.tuple_rule(statement, source) {
            return rule.map(Some);
        }
        match syntax::parse_statement(statement.text(), &mut tree)? {
            Statement::Rule { name, span, claim } => {
                return self
                    .compile_rule(statement, source, &tree, (name, span), &claim)
                    .map(Some);
            }
            Statement::Pass(name) => source.pass = Some(name.to_owned()),
            Statement::Declaration {
                names,
                declared: declared @ crate::ir::Declared::Function(_),
            } => {
                self.scope.declarations.extend(
                    names
                        .iter()
                        .map(|(name, _)| ((*name).to_owned(), declared.clone())),
                );
            }
            _ => return Err(misplaced()),
        }
        Ok(None)
    }
}
