//! Runs the statements of the language, and hands commands on to `commands`.

use super::last_result::{LAST, LastResult};
use super::{Answer, Session, Source, commands};
use crate::diagnostic::Result;
use crate::ir::Declared;
use crate::rewrite::RuleId;
use crate::rule::{self, Rule, RuleInfo};
use crate::syntax::{
    Claim, Dialect, ForeignStatement, Named, Origin, RawStatement, Ref, Statement, Tree,
};
use crate::typing::Setting;

/// The last statement that was an expression, for `:verify` to run again.
#[derive(Clone)]
pub(super) struct LastExpression {
    pub statement: RawStatement,
    pub dialect: Dialect,
    /// What `_` meant in it, if it uses `_`.
    pub earlier_result: Option<LastResult>,
}

impl Session {
    pub(super) fn execute(
        &mut self,
        statement: &RawStatement,
        source: &mut Source,
    ) -> Result<Answer> {
        if let Some(fault) = &statement.fault {
            return Err(fault.clone());
        }
        let text = statement.text();
        if self.is_command(text) {
            return commands::run(self, text);
        }
        if let Some(tuple) = self.read_tuple(statement, source)? {
            return self.add_tuple(tuple, statement, source);
        }

        let mut tree = Tree::default();
        let parsed = match self.settings.dialect.parse_statement(text, &mut tree) {
            Ok(ForeignStatement::Shared(parsed)) => parsed,
            Ok(ForeignStatement::Declaration(declarators)) => return self.declare_all(declarators),
            Ok(ForeignStatement::Assignment { name, value, text }) => {
                return self.assign(name, tree, value, &text);
            }
            Err(error) => return self.program_statement(text, error),
        };
        match parsed {
            Statement::Expression(root) => self.run_expression(statement, tree, root),
            Statement::Declaration { names, declared } => {
                for (name, _) in names {
                    self.scope.declare(name, declared.clone());
                    if let Declared::Function(_) = declared {
                        self.library.formulas.0.remove(name);
                    }
                }
                Ok(Answer::Nothing)
            }
            Statement::Naming { name, span, value } => {
                let after_name = text[span.end..].trim_start();
                let value_text = after_name.trim_start_matches('=').trim_start();
                self.name_expression(name, tree, value, value_text)
            }
            Statement::Given(condition) => self.give(tree, condition),
            Statement::Pass(name) => {
                source.pass = Some(name.to_owned());
                Ok(Answer::Done(format!("rules now go into the pass {name}")))
            }
            Statement::Rule { name, span, claim } => {
                let info = RuleInfo::of(statement, name, span, &source.name, source.pass());
                let rule = self.compile_rule(&tree, &claim, info)?;
                self.add_rule(rule, statement, source)
            }
        }
    }

    /// `quit` without its colon is a command too, unless the user has given that name a meaning.
    fn is_command(&self, text: &str) -> bool {
        text.starts_with(':') || (commands::is_bare(text) && !self.scope.has(text))
    }

    fn run_expression(
        &mut self,
        statement: &RawStatement,
        tree: Tree,
        root: Ref,
    ) -> Result<Answer> {
        let earlier_result = if tree.has_name(LAST) {
            self.scope.last.clone()
        } else {
            None
        };
        let typed = self.expression(tree, root)?;
        self.library.is_latest = false;
        self.last_expression = Some(LastExpression {
            statement: statement.clone(),
            dialect: self.settings.dialect,
            earlier_result,
        });

        if self.settings.starts_stepper {
            return self.start_stepper(typed);
        }
        if self.stepping_depth().is_some() && !self.has_moves() {
            self.stepping = None;
            self.program_stepper = None;
        }
        let simplified = self.simplify(typed, statement.span())?;
        Ok(Answer::simplified(simplified))
    }

    /// Runs `name = text`. The name keeps the tree and not typed nodes, so that after `k = 2` the
    /// constant is as weak in `x * k` as in `x * 2`. It is typed here only to find faults early.
    pub(super) fn name_expression(
        &mut self,
        name: &str,
        tree: Tree,
        root: Ref,
        text: &str,
    ) -> Result<Answer> {
        /// Checking a name types all that it is made of, so a long chain of names is checked only where it is used.
        const MOST_USES_CHECKED: usize = 64;

        self.declare_in_place(&tree);
        self.check_use_of_last_result(&tree)?;
        let named = Named {
            uses: tree.uses(|used| self.scope.lookup(used)),
            tree,
            root,
            origin: Origin::default(),
        };
        if !named.uses_at_most(MOST_USES_CHECKED) {
            self.scope.name(name, named, text, None);
            return Ok(Answer::Done(format!("{name} is named")));
        }

        let input = self.inline_names(named.tree.clone(), &[root])?;
        let typed = self.typed(&input, Setting::default(), |typer| {
            typer.root_type(input.roots[0])
        })?;
        self.scope.name(name, named, text, Some(&input.tree));
        Ok(Answer::Done(format!("{name} : {}", typed.roots)))
    }

    /// Compiles a rule under the functions that are declared at present.
    pub(super) fn compile_rule(
        &self,
        tree: &Tree,
        claim: &Claim,
        info: RuleInfo<'static>,
    ) -> Result<Rule> {
        rule::compile(tree, claim, &self.scope.declarations, info)
    }

    /// Adds a rule. One that was typed in, and not read from a file, is checked at once.
    fn add_rule(
        &mut self,
        rule: Rule,
        statement: &RawStatement,
        source: &Source,
    ) -> Result<Answer> {
        let name = &rule.info.name;
        let done = match self.rules.find(name) {
            Some(RuleId::User(_)) => format!("replaced the rule {name}"),
            _ => format!("added the rule {name}"),
        };
        let added = self.rules_mut().add(rule);
        if source.is_file() {
            return Ok(Answer::Done(done));
        }
        let verdict = self.check_typed_rule(added, statement.span())?;
        Ok(Answer::Done(format!("{done}; {verdict}")))
    }
}
