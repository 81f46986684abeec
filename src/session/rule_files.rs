//! Loads a file of rules, whole or not at all.

use super::loading::file_error;
use super::{Answer, Session, Sink, Source};
use crate::diagnostic::{Diagnostic, Result, counted};
use crate::ir::Declared;
use crate::mesa;
use crate::rule::{Rule, RuleInfo};
use crate::syntax::{self, RawStatement, Statement, Tree};
use rustc_hash::FxHashMap;

/// A rule that has been read, and is not in the rule set yet.
pub(super) struct NewRule {
    pub rule: Rule,
    /// Whether it is a tuple with no name of its own, and so is called after its line: `line-12`.
    pub is_named_after_line: bool,
}

/// Whether `path` is taken for Mesa's own file of rules, which is a Python program.
pub(super) fn is_python(path: &str) -> bool {
    path.ends_with(".py")
}

impl Session {
    /// Adds all the rules of a file, or reports each fault and adds none.
    pub fn load_rules(&mut self, path: &str, text: &str, sink: Sink) -> Result<Answer> {
        let mut rules = if is_python(path) {
            self.run_mesa_file(path)?
        } else {
            // A file's own declarations serve its rules, and end with it.
            let declarations = self.scope.declarations.clone();
            let rules = self.read_rules(path, text, sink);
            self.scope.declarations = declarations;
            rules?
        };
        self.tell_lines_apart(path, &mut rules);

        let done = format!("loaded {} from {path}", counted(rules.len(), "rule"));
        let rule_set = self.rules_mut();
        for new in rules {
            rule_set.add(new.rule);
        }
        Ok(Answer::Done(done))
    }

    fn run_mesa_file(&self, path: &str) -> Result<Vec<NewRule>> {
        let cannot_run = |error| file_error(format!("cannot run {path}: {error}"));
        let file = self.read_file(path).map_err(cannot_run)?;
        let output = self
            .host
            .run_python(mesa::STAND_IN, &file.identity, &self.cancel)
            .map_err(cannot_run)?;
        let rules = mesa::rules_of(path, &output, &self.settings.mesa, &self.cancel);

        let unnamed = |rule| NewRule {
            rule,
            is_named_after_line: true,
        };
        Ok(rules
            .map_err(file_error)?
            .into_iter()
            .map(unnamed)
            .collect())
    }

    /// A rule that is named after its line must not replace one from the same line of another
    /// file. So the first such file has `line-12`, the second `file2-line-12`, and so on.
    fn tell_lines_apart(&mut self, path: &str, rules: &mut [NewRule]) {
        let mut unnamed: Vec<&mut RuleInfo> = rules
            .iter_mut()
            .filter(|new| new.is_named_after_line)
            .map(|new| &mut new.rule.info)
            .collect();
        if unnamed.is_empty() {
            return;
        }

        // A saved session spells such names out, so its script may have taken them already.
        for info in &unnamed {
            if let Some(namesake) = self.rules.find(&info.name) {
                let file = self.rules.info(namesake).file.to_string();
                self.file_number(&file);
            }
        }
        let number = self.file_number(path);
        if number > 1 {
            for info in &mut unnamed {
                info.name = format!("file{number}-{}", info.name).into();
            }
        }
    }

    /// The number, from 1, of a file whose rules are named after their lines. A new file gets the next.
    pub(super) fn file_number(&mut self, path: &str) -> usize {
        if let Some(position) = self.numbered_files.iter().position(|file| file == path) {
            return position + 1;
        }
        self.numbered_files.push(path.to_owned());
        self.numbered_files.len()
    }

    /// The rules of a file. Each fault is reported, and then the whole is an error.
    fn read_rules(&mut self, path: &str, text: &str, sink: Sink) -> Result<Vec<NewRule>> {
        let mut source = Source::file(path);
        let mut rules = Vec::new();
        let mut lines_by_name = FxHashMap::<String, usize>::default();
        let mut faults = 0;
        for statement in Session::splitter().split(text) {
            let read = self.read_statement(&statement, &mut source);
            self.cancel.check()?;
            let fault = match read {
                Ok(None) => continue,
                Ok(Some(new)) => {
                    let RuleInfo { name, line, .. } = &new.rule.info;
                    let Some(earlier) = lines_by_name.insert(name.to_string(), *line) else {
                        rules.push(new);
                        continue;
                    };
                    let message = format!("the rule on line {earlier} is called {name} too");
                    Diagnostic::new(statement.span(), message)
                }
                Err(fault) => fault,
            };
            faults += 1;
            self.report(&statement, &source, Err(fault), sink);
        }

        if faults > 0 {
            let faults = counted(faults, "fault");
            let message = format!("{path} has {faults}, so none of its rules is loaded");
            return Err(file_error(message));
        }
        Ok(rules)
    }

    /// Reads one statement of a rule file, and returns its rule if it is one.
    fn read_statement(
        &mut self,
        statement: &RawStatement,
        source: &mut Source,
    ) -> Result<Option<NewRule>> {
        if let Some(fault) = &statement.fault {
            return Err(fault.clone());
        }
        if statement.text().starts_with(':') {
            return Err(misplaced(statement));
        }
        if let Some(tuple) = self.read_tuple(statement, source)? {
            return Ok(Some(tuple));
        }

        let mut tree = Tree::default();
        match syntax::parse_statement(statement.text(), &mut tree)? {
            Statement::Rule { name, span, claim } => {
                let info = RuleInfo::of(statement, name, span, &source.name, source.pass());
                Ok(Some(NewRule {
                    rule: self.compile_rule(&tree, &claim, info)?,
                    is_named_after_line: false,
                }))
            }
            Statement::Pass(name) => {
                source.pass = Some(name.to_owned());
                Ok(None)
            }
            Statement::Declaration {
                names,
                declared: function @ Declared::Function(_),
            } => {
                for (name, _) in names {
                    let declarations = &mut self.scope.declarations;
                    declarations.insert(name.to_owned(), function.clone());
                }
                Ok(None)
            }
            _ => Err(misplaced(statement)),
        }
    }
}

fn misplaced(statement: &RawStatement) -> Diagnostic {
    let message = "a rule file holds `rule` and `pass` statements, and declarations of functions";
    Diagnostic::new(statement.span(), message).help("a rule is written `rule NAME: LHS => RHS`")
}
