//! Statements that are a rule in Mesa's notation, such as `(('iadd', a, 0), a)`.

use super::answer::{Layout, Table};
use super::arguments::Arguments;
use super::rule_files::NewRule;
use super::{Answer, Session, Source};
use crate::diagnostic::{Diagnostic, Result, listed};
use crate::ir::Type;
use crate::mesa;
use crate::rule::{Rule, RuleInfo};
use crate::syntax::RawStatement;
use std::collections::{BTreeMap, BTreeSet};

impl Session {
    /// The rule that the tuple in `text` from `start` on states.
    pub(super) fn compile_tuple(
        &self,
        text: &str,
        start: usize,
        info: RuleInfo<'static>,
    ) -> Result<Rule> {
        mesa::read(text, start)?.compile(&self.settings.mesa, info)
    }

    /// The rule of a statement that is a tuple, with or without `rule NAME:` before it.
    /// For any other statement, `None`.
    pub(super) fn read_tuple(
        &self,
        statement: &RawStatement,
        source: &Source,
    ) -> Result<Option<NewRule>> {
        let text = statement.text();
        let (own_name, start) = match read_heading(text) {
            Some((name, start)) => (Some(name), start),
            None => (None, 0),
        };
        if !mesa::is_tuple(&text[start..]) {
            return Ok(None);
        }

        let name = match own_name {
            Some(name) => name.to_owned(),
            None if source.is_file() => format!("line-{}", statement.line),
            None => self.free_tuple_name(),
        };
        let info = RuleInfo {
            name: name.into(),
            file: source.name.to_string().into(),
            line: statement.line,
            pass: source.pass().to_owned().into(),
            ..RuleInfo::default()
        };
        Ok(Some(NewRule {
            rule: self.compile_tuple(text, start, info)?,
            is_named_after_line: own_name.is_none() && source.is_file(),
        }))
    }

    /// The first of `nir-1`, `nir-2`, … that no rule has.
    fn free_tuple_name(&self) -> String {
        let mut names = (1..).map(|number| format!("nir-{number}"));
        let free = names.find(|name| self.rules.find(name).is_none());
        free.expect("there are more names than rules")
    }

    /// Adds a tuple's rule, and answers with how pleat has read it.
    pub(super) fn add_tuple(
        &mut self,
        tuple: NewRule,
        statement: &RawStatement,
        source: &Source,
    ) -> Result<Answer> {
        if tuple.is_named_after_line {
            self.file_number(&source.name);
        }
        let info = tuple.rule.info.clone();
        let types = variable_types(&tuple.rule);
        let added = self.rules_mut().add(tuple.rule);

        let verdict = if source.is_file() {
            String::new()
        } else {
            self.check_typed_rule(added, statement.span())?
        };
        if let Some(obstacle) = &info.obstacle {
            let message = format!("the rule {} never fires here: {obstacle}", info.name);
            self.warn(Diagnostic::new(statement.span(), message));
        }

        let columns = ["rule", "algebra", "types", "check"];
        let mut table = Table::new("rule", &columns).with_layout(Layout::Record);
        table.add_row([&*info.name, &info.description, &types, &verdict]);
        Ok(Answer::Table(table))
    }
}

/// If `text` starts with `rule NAME:`, the name and the position of what follows.
fn read_heading(text: &str) -> Option<(&str, usize)> {
    // Every statement comes through here, so most are turned away before any parser runs.
    if !text.starts_with("rule") {
        return None;
    }
    let mut arguments = Arguments::new(text, 0, "rule NAME: TUPLE");
    if !arguments.keyword("rule") {
        return None;
    }
    // A label may hold colons, so it takes the closing one along unless a space comes first.
    let name = arguments.label()?.text.trim_end_matches(':');
    arguments.symbol(":");
    Some((name, arguments.position()))
}

/// The types at which a rule's variables match, as in "c: bool; a, b: f16, f32 or f64".
fn variable_types(rule: &Rule) -> String {
    let mut types_by_name = BTreeMap::<&str, BTreeSet<Type>>::new();
    for instance in &rule.instances {
        for (part, name) in instance.variables() {
            let types = types_by_name.entry(name).or_default();
            types.insert(instance.node(part).ty);
        }
    }

    let mut names_by_types = BTreeMap::<BTreeSet<Type>, Vec<&str>>::new();
    for (name, types) in types_by_name {
        names_by_types.entry(types).or_default().push(name);
    }

    let mut groups = Vec::new();
    for (types, names) in names_by_types {
        let types = listed(types.iter().map(Type::to_string), "or");
        groups.push(format!("{}: {types}", names.join(", ")));
    }
    groups.join("; ")
}
