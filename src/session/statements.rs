//! Runs the statements of the language.

use super::answer::Simplified;
use super::input::Typed;
use super::scope::LastResult;
use super::{Answer, Session, Source, commands};
use crate::diagnostic::{Diagnostic, Result, Span, closest, excerpt, listed};
use crate::eval::Hazard;
use crate::ir::{Arena, Id};
use crate::rewrite::{self, RuleId, Trace};
use crate::rule::{self, Rule, RuleInfo};
use crate::syntax::{self, Claim, Named, RawStatement, Ref, Statement, Tree, print};
use crate::typing::Setting;

impl Session {
    pub(super) fn execute(
        &mut self,
        statement: &RawStatement,
        source: &mut Source,
    ) -> Result<Answer> {
        let text = statement.text();
        if let Some(fault) = &statement.fault {
            return Err(fault.clone());
        }
        if text.starts_with(':')
            || (commands::is_bare(text) && !self.names().any(|name| name == text))
        {
            return commands::run(self, text);
        }
        if let Some(answer) = self.foreign_statement(statement, source) {
            return answer;
        }
        let mut tree = Tree::default();
        match syntax::parse_statement(text, &mut tree)? {
            Statement::Declaration { names, declared } => {
                names
                    .iter()
                    .for_each(|(name, _)| self.scope.declare(name, declared.clone()));
                Ok(Answer::Nothing)
            }
            Statement::Naming { name, span, value } => {
                let written = text[span.end..]
                    .trim_start()
                    .trim_start_matches('=')
                    .trim_start();
                self.name_expression(name, tree, value, written)
            }
            Statement::Given(condition) => self.give(tree, condition),
            Statement::Pass(name) => {
                source.pass = Some(name.to_owned());
                Ok(Answer::Done(format!("rules now go into the pass {name}")))
            }
            Statement::Rule { name, span, claim } => {
                let rule = self.compile_rule(statement, source, &tree, (name, span), &claim)?;
                let verb = if matches!(self.rules.find(name), Some(RuleId::User(_))) {
                    "replaced"
                } else {
                    "added"
                };
                let rule = self.change_rules(|rules| rules.add(rule));
                let verdict = if source.name.is_empty() {
                    format!("; {}", self.check_typed_rule(rule, statement.span())?)
                } else {
                    String::new()
                };
                Ok(Answer::Done(format!("{verb} the rule {name}{verdict}")))
            }
            Statement::Expression(root) => {
                let typed = self.expression(tree, root)?;
                self.last_simplified = Some((statement.clone(), self.scope.last.clone()));
                if self.settings.starts_stepper {
                    self.start_stepper(typed)
                } else {
                    if self.stepper.is_some() && !self.has_moves() {
                        self.stepper = None;
                    }
                    self.simplify(typed, statement.span())
                        .map(Answer::simplified)
                }
            }
        }
    }

    pub(super) fn compile_rule(
        &self,
        statement: &RawStatement,
        source: &Source,
        tree: &Tree,
        (name, span): (&str, Span),
        claim: &Claim,
    ) -> Result<Rule> {
        rule::compile(
            tree,
            claim,
            &self.scope.declarations,
            RuleInfo::of(statement, name, span, &source.name, source.pass()),
        )
    }

    /// A name keeps the tree, so that a weak constant stays weak. It is typed now only to find faults early.
    pub(super) fn name_expression(
        &mut self,
        name: &str,
        tree: Tree,
        root: Ref,
        text: &str,
    ) -> Result<Answer> {
        /// Checking a name types all that it is made of, so a long run of names is checked only where it is used.
        const DEEPEST_CHECKED: usize = 64;
        self.declare_in_place(&tree);
        self.check_last(&tree)?;
        let named = Named {
            uses: tree.uses(|name| self.scope.lookup(name)),
            tree,
            root,
            origin: Default::default(),
        };
        let mut done = format!("{name} is named");
        let mut checked = None;
        if named.uses_at_most(DEEPEST_CHECKED) {
            let input = self.inline_names(named.tree.clone(), &[root])?;
            let ty = self
                .typed(&input, Setting::default(), |typer| {
                    typer.root_type(input.roots[0])
                })?
                .roots;
            done = format!("{name} : {ty}");
            checked = Some(input.tree);
        }
        self.scope.name(name, named, text, checked.as_ref());
        Ok(Answer::Done(done))
    }

    /// Simplifies an expression, and finds what assumptions would gain. Warnings point at `span`.
    pub(super) fn simplify(&mut self, typed: Typed<Id>, span: Span) -> Result<Simplified> {
        /// Each assumption costs a run of its own.
        const LARGEST_WITH_NOTES: usize = 300;
        let wants_notes = !self.settings.is_quiet && typed.arena.size() <= LARGEST_WITH_NOTES;
        let problem = wants_notes
            .then(|| self.problem(typed.arena.clone(), typed.roots, typed.givens.clone()));
        let givens = typed.givens.clone();
        let mut found = self.simplify_plainly(typed, span)?;
        if self.settings.verifies {
            self.verify(&mut found, &givens, span)?;
        }
        if let Some(problem) = problem.filter(|_| found.trace.looping.is_empty()) {
            found.held_back = rewrite::held_back(
                &problem,
                &self.rules,
                found.trace.arena.count_operations(found.trace.result),
            )?;
        }
        Ok(found)
    }

    /// Simplifies an expression, and makes the result `_`.
    pub fn simplify_plainly(&mut self, typed: Typed<Id>, span: Span) -> Result<Simplified> {
        let Typed {
            arena,
            findings,
            givens,
            roots: root,
        } = typed;
        let trace = rewrite::simplify(
            self.problem(arena, root, givens),
            &self.rules,
            self.settings.optional_detail(),
        )?;
        self.take_note_of(&trace, span);
        self.suggest_variables(&findings.assumed, span);
        let last = LastResult::new(
            &trace.arena,
            trace.input,
            trace.result,
            findings.assumed.clone(),
        );
        let result = last.text.clone();
        self.scope.last = Some(last);
        Ok(Simplified {
            trace,
            findings,
            held_back: Vec::new(),
            verdicts: Vec::new(),
            result,
        })
    }

    /// Counts what fired, and warns of what a run met.
    pub(super) fn take_note_of(&mut self, trace: &Trace, span: Span) {
        trace
            .fired
            .iter()
            .for_each(|(&rule, &count)| *self.fired.entry(rule).or_default() += count);
        self.warn_of_hazards(&trace.arena, &trace.hazards, span);
        self.warn_if_cut_short(trace, span);
    }

    pub(super) fn warn_if_cut_short(&mut self, trace: &Trace, span: Span) {
        self.warn_of_loop(&trace.looping, trace.is_out_of_budget, span);
        if trace.is_out_of_room {
            self.warn_of_node_limit(span);
        }
    }

    pub(super) fn warn_of_node_limit(&mut self, span: Span) {
        let message = format!(
            "rewriting stopped at the limit of {} nodes",
            rewrite::MOST_NODES_MADE
        );
        self.warn(Diagnostic::new(span, message).help("the answer is the expression so far"));
    }

    pub(super) fn warn_of_hazards(&mut self, arena: &Arena, hazards: &[(Id, Hazard)], span: Span) {
        const MOST_WARNINGS: usize = 10;
        for (id, warning) in hazards
            .iter()
            .filter_map(|&(id, hazard)| Some((id, hazard.warning()?)))
            .take(MOST_WARNINGS)
        {
            self.warn(Diagnostic::new(
                span,
                format!("`{}`: {warning}", excerpt(&print(arena, id))),
            ));
        }
    }

    pub(super) fn warn_of_loop(&mut self, looping: &[RuleId], is_out_of_budget: bool, span: Span) {
        let names = listed(looping.iter().map(|&rule| self.rules.name(rule)), "and");
        let message = match (looping.len(), is_out_of_budget) {
            (0, _) => return,
            (1, _) => format!("the rule {names} loops: it goes on without end"),
            (_, true) => format!("the rules {names} loop: they go on without end"),
            (_, false) => format!("the rules {names} loop: they undo each other"),
        };
        self.warn(Diagnostic::new(span, message).help("the answer is the best expression so far"));
    }

    /// An undeclared variable whose name is nearly a declared one is most likely a slip.
    fn suggest_variables(&mut self, assumed: &[(String, crate::ir::Scalar)], span: Span) {
        const SHORTEST_NAME: usize = 4;
        const MOST_NAMES: usize = 1000;
        let is_word = |name: &&String| {
            name.len() >= SHORTEST_NAME && !name.ends_with(|c: char| c.is_ascii_digit())
        };
        for name in assumed.iter().map(|(name, _)| name).filter(is_word).take(3) {
            if let Some(known) = closest(name, self.names().take(MOST_NAMES)) {
                self.warn(
                    Diagnostic::new(span, format!("`{name}` is not declared"))
                        .help(format!("did you mean `{known}`?")),
                );
            }
        }
    }
}
