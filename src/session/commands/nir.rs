//! Rules in Mesa's notation: reading one that is pasted, and `:nir`.

use super::{Command, Takes};
use crate::diagnostic::{Diagnostic, Result, listed};
use crate::ir::{Assumptions, Type};
use crate::mesa::{self, export};
use crate::prove::Verdict;
use crate::rule::{Rule, RuleInfo};
use crate::session::answer::{Cell, Layout, Table};
use crate::session::arguments::Arguments;
use crate::session::{Answer, Session, Source};
use crate::syntax::RawStatement;
use std::collections::{BTreeMap, BTreeSet};

pub const COMMANDS: &[Command] = &[Command {
    usage: ":nir EXPR|RULE|LHS => RHS",
    help: "Writes an expression, a rule or a claim as Mesa's tuples. The other way needs no command: paste a tuple, alone or after `:prove`. `:load nir_opt_algebraic.py` loads Mesa's own file, which it executes with python3.",
    example: ":nir (x: f32) * 2.0 => x + x",
    takes: Takes::Expression,
    run: write_tuples,
}];

/// The rule that the tuple from `start` on states.
fn compile(session: &Session, text: &str, start: usize, info: RuleInfo<'static>) -> Result<Rule> {
    mesa::read(text, start)?.compile(&session.settings.mesa, info)
}

/// The rule that the rest of a command is or names, if that is one of Mesa's.
pub(super) fn tuple_argument(
    session: &Session,
    arguments: &mut Arguments,
) -> Result<Option<RuleInfo<'static>>> {
    let rest = arguments.rest();
    if mesa::is_tuple(rest) {
        let start = arguments.text.len() - rest.len();
        return compile(session, arguments.text, start, RuleInfo::default())
            .map(|rule| Some(rule.info));
    }
    Ok(session
        .rules
        .find(rest)
        .map(|rule| session.rules.info(rule).into_owned())
        .filter(|info| info.dialect.is_some()))
}

/// "c: bool; a, b: f16, f32 or f64".
fn variable_types(rule: &Rule) -> String {
    let mut types = BTreeMap::<&str, BTreeSet<Type>>::new();
    for instance in &rule.instances {
        instance.variables().for_each(|(part, name)| {
            _ = types
                .entry(name)
                .or_default()
                .insert(instance.node(part).ty)
        });
    }
    let mut names = BTreeMap::<BTreeSet<Type>, Vec<&str>>::new();
    types
        .into_iter()
        .for_each(|(name, own)| names.entry(own).or_default().push(name));
    let entry = |(own, names): (&BTreeSet<Type>, &Vec<&str>)| {
        format!(
            "{}: {}",
            names.join(", "),
            listed(own.iter().map(Type::to_string), "or")
        )
    };
    names.iter().map(entry).collect::<Vec<_>>().join("; ")
}

fn write_tuples(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    let (rest, span) = (arguments.rest(), arguments.span());
    let refusal = |message: String| Diagnostic::new(span, message);
    let names_rule =
        session.rules.find(rest).is_some() && !session.names().any(|name| name == rest);
    let text = if let Some(info) = tuple_argument(session, arguments)? {
        info.text.into_owned()
    } else if names_rule || rest.contains("=>") {
        let (typings, assuming) = super::proving::read_claim(session, arguments)?;
        let (rules, obstacle) = export::rules(&typings, assuming).map_err(refusal)?;
        if let Some(obstacle) = obstacle {
            session.warn(refusal(format!(
                "some of its types are left out: {obstacle}"
            )));
        }
        let texts: Vec<String> = rules.iter().map(ToString::to_string).collect();
        for text in &texts {
            // NIR's matcher is looser than pleat's: its 0.0 also matches -0.0.
            let info = compile(session, text, 0, RuleInfo::default())
                .map_err(|error| refusal(format!("NIR would not take {text}: {}", error.message)))?
                .info;
            if session
                .prover()
                .quick()
                .check_tuple(&info, Assumptions::NONE, &[])
                .outcome
                .verdict
                == Verdict::Refuted
            {
                session.warn(
                    refusal("as NIR reads it, this rule is refuted".to_owned())
                        .help(format!("see `:prove {text}`")),
                );
            }
        }
        texts.join("\n")
    } else {
        let (tree, root) = arguments.last_expression()?;
        let typed = session.expression(tree, root)?;
        export::expression(&typed.arena, typed.roots).map_err(refusal)?
    };
    Ok(Answer::Code { kind: "nir", text })
}

impl Session {
    /// The rule of a statement that is a tuple, with or without `rule NAME:` before it.
    pub(in crate::session) fn tuple_rule(
        &self,
        statement: &RawStatement,
        source: &Source,
    ) -> Option<Result<Rule>> {
        let mut arguments = Arguments::new(statement.text(), 0, "");
        let label = if arguments.keyword("rule") {
            Some(arguments.label()?.0.trim_end_matches(':'))
        } else {
            None
        };
        if label.is_some() {
            arguments.symbol(":");
        }
        let rest = Some(arguments.rest()).filter(|rest| mesa::is_tuple(rest))?;
        let name = match label {
            Some(label) => label.to_owned(),
            None if source.name.is_empty() => (1..)
                .map(|number| format!("nir-{number}"))
                .find(|name| self.rules.find(name).is_none())?,
            None => format!("line-{}", statement.line),
        };
        let (file, pass) = (
            source.name.to_string().into(),
            source.pass().to_owned().into(),
        );
        let info = RuleInfo {
            name: name.into(),
            file,
            line: statement.line,
            pass,
            ..RuleInfo::default()
        };
        Some(compile(
            self,
            statement.text(),
            statement.text().len() - rest.len(),
            info,
        ))
    }

    /// Runs a statement that is not in the pleat language; `None` if it is.
    pub(in crate::session) fn foreign_statement(
        &mut self,
        statement: &RawStatement,
        source: &Source,
    ) -> Option<Result<Answer>> {
        if !statement.text().contains(['\'', '"']) {
            return None;
        }
        Some(
            self.tuple_rule(statement, source)?
                .and_then(|rule| self.add_tuple(rule, statement)),
        )
    }

    fn add_tuple(&mut self, rule: Rule, statement: &RawStatement) -> Result<Answer> {
        let (info, types) = (rule.info.clone(), variable_types(&rule));
        let rule = self.change_rules(|rules| rules.add(rule));
        let verdict = if info.file.is_empty() {
            self.check_typed_rule(rule, statement.span())?
        } else {
            String::new()
        };
        if let Some(obstacle) = &info.obstacle {
            self.warn(Diagnostic::new(
                statement.span(),
                format!("the rule {} never fires here: {obstacle}", info.name),
            ));
        }
        let row: Vec<Cell> = [&*info.name, &info.description, &types, &verdict]
            .into_iter()
            .map(Cell::from)
            .collect();
        Ok(Answer::Table(Table {
            layout: Layout::Record,
            ..Table::new("rule", &["rule", "algebra", "types", "check"], [row])
        }))
    }
}
