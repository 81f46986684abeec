//! Reads the expressions of exercises and answers, over the exercise's variables and no others.

use super::Judge;
use crate::diagnostic::{Diagnostic, Result, Span, excerpt, listed};
use crate::ir::{Arena, Assumptions, Id, Op, Type};
use crate::rule::TypedClaim;
use crate::session::Typed;
use crate::syntax::{self, Form, Ref, Statement, Tree};
use crate::typing::is_rule_term;

/// The rule of an exercise, with further conditions typed beside it.
pub struct TypedRule {
    /// Its condition is that of the rule and the set-up's facts together.
    pub claim: TypedClaim,
    pub assuming: Assumptions,
    pub conditions: Vec<Id>,
}

/// An error about all of `text`.
pub fn error(text: &str, message: impl Into<String>) -> Diagnostic {
    Diagnostic::new(
        Span::new(text.len() - text.trim_start().len(), text.trim_end().len()),
        message,
    )
}

/// `answer` with blanks in place of comments and of what is copied along with it, so that spans stay true.
pub fn bare(answer: &str) -> String {
    let blanks = |text: &str| " ".repeat(text.len());
    let mut lines = Vec::new();
    for line in answer.split('\n') {
        let (code, comment) = line.split_at(line.find('#').unwrap_or(line.len()));
        lines.push(code.to_owned() + &blanks(comment));
    }
    let code = lines.join("\n");
    let inner =
        code.trim_start_matches(|c: char| c.is_whitespace() || "»`=\u{feff}\u{200b}".contains(c));
    let kept = inner.trim_end_matches(|c: char| c.is_whitespace() || ";`\u{200b}".contains(c));
    blanks(&code[..code.len() - inner.len()]) + kept
}

/// `text` with blanks in place of a first word `keyword`.
pub fn without_keyword(text: &str, keyword: &str) -> String {
    match text.split_whitespace().next() {
        Some(first) if first == keyword => text.replacen(keyword, &" ".repeat(keyword.len()), 1),
        _ => text.to_owned(),
    }
}

/// Adds the expression `text` to `tree`.
fn parse(text: &str, tree: &mut Tree) -> Result<Ref> {
    let with_help = |error: Diagnostic| match error.span.of(text) {
        ";" => error.help("write one expression; `let t = … in …` names a part"),
        _ => error,
    };
    match syntax::parse_statement(text, tree).map_err(with_help)? {
        Statement::Expression(root) => Ok(root),
        Statement::Naming { .. } => Err(error(text, "expected an expression, and this names one")
            .help("write the expression alone; `==` compares, and `let t = … in …` names a part")),
        _ => Err(error(
            text,
            "expected an expression, and this is another kind of statement",
        )),
    }
}

fn in_every_lane(arena: &mut Arena, condition: Id) -> Id {
    if arena.ty(condition).is_vector() {
        return arena.node(Op::All, Type::BOOL, &[condition]);
    }
    condition
}

impl Judge<'_> {
    /// Refuses what would give a variable a type of the writer's choosing.
    pub(super) fn check_names(&self, tree: &Tree) -> Result<()> {
        if let Some(&(symbol, _, span)) = tree.annotations.first() {
            let message = format!("`{}` cannot be declared here", excerpt(tree.name(symbol)));
            let help = "only the exercise's `with` declares; to convert, write `u8(x)` or the like";
            return Err(Diagnostic::new(span, message).help(help));
        }
        let is_known = |name: &str| self.declares(name) || matches!(name, "pi" | "π");
        for node in tree.refs().map(|at| &tree[at]) {
            match node.form {
                Form::Name(symbol) if !is_known(tree.name(symbol)) => {
                    return Err(self.unknown_variable(tree.name(symbol), node.span));
                }
                Form::Call(symbol) if is_rule_term(tree.name(symbol)) => {
                    let name = tree.name(symbol);
                    let message = format!("`{name}` says when a rule pays, not when it is right");
                    return Err(Diagnostic::new(node.span, message).help("leave it out here"));
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn unknown_variable(&self, name: &str, span: Span) -> Diagnostic {
        let mut known: Vec<&str> = self.session.names().collect();
        known.sort_unstable();
        if known.is_empty() {
            known.push("none");
        }
        let message = format!("this exercise has no variable `{}`", excerpt(name));
        Diagnostic::new(span, message).help(format!("it declares {}", listed(&known, "and")))
    }

    /// The expressions `texts` in one tree.
    pub(super) fn parsed(&self, texts: &[&str]) -> Result<(Tree, Vec<Ref>)> {
        let mut tree = Tree::default();
        let mut roots = Vec::new();
        for text in texts {
            roots.push(parse(text, &mut tree)?);
        }
        self.check_names(&tree)?;
        Ok((tree, roots))
    }

    pub(super) fn typed(&self, text: &str) -> Result<Typed<Id>> {
        let (tree, roots) = self.parsed(&[text])?;
        self.session
            .type_together(tree, &roots, |typer, roots| typer.root(roots[0]))
    }

    /// The claim that the exercise's expression equals `other`. The two sides may still differ in type.
    pub(super) fn typed_beside(&self, other: &str) -> Result<TypedClaim> {
        let (tree, roots) = self.parsed(&[self.subject(), other])?;
        let mut typed = self.session.type_together(tree, &roots, |typer, roots| {
            let left = typer.root(roots[0])?;
            let right = typer.root_meeting(roots[1], typer.arena.ty(left))?;
            Ok([left, right])
        })?;
        let [left, right] = typed.roots;
        let condition = typed.arena.conjunction(typed.givens);
        Ok(TypedClaim::new(typed.arena, left, right, condition))
    }

    /// The exercise's rule, with `conditions` typed beside it.
    pub(super) fn typed_rule(&self, conditions: &[&str]) -> Result<TypedRule> {
        let mut tree = Tree::default();
        let claim = syntax::parse_claim(self.subject(), 0, &mut tree)?;
        let mut roots = vec![claim.left, claim.right];
        for text in conditions {
            roots.push(parse(text, &mut tree)?);
        }
        roots.extend(claim.condition);
        self.check_names(&tree)?;

        let typed = self.session.type_together(tree, &roots, |typer, roots| {
            let (left, right) = typer.sides(roots[0], roots[1])?;
            let mut typed_roots = vec![left, right];
            for &root in &roots[2..] {
                typed_roots.push(typer.root_condition(root)?);
            }
            Ok(typed_roots)
        })?;
        let mut arena = typed.arena;
        let left = typed.roots[0];
        let right = typed.roots[1];
        if arena.ty(left) != arena.ty(right) {
            let [left, right] = [left, right].map(|side| arena.ty(side));
            let message = format!("the left side has type {left}, and the right side {right}");
            return Err(error(self.subject(), message));
        }

        let (further, own) = typed.roots[2..].split_at(conditions.len());
        let condition = arena.conjunction(own.iter().copied().chain(typed.givens));
        let mut conditions = Vec::new();
        for &one in further {
            conditions.push(in_every_lane(&mut arena, one));
        }
        let assuming = claim.assuming | self.session.settings.assumptions;
        Ok(TypedRule {
            claim: TypedClaim::new(arena, left, right, condition),
            assuming,
            conditions,
        })
    }
}
