//! Reads the expressions of exercises and answers, over the exercise's variables and no others.

use super::Judge;
use crate::diagnostic::{Diagnostic, Result, Span, excerpt, listed};
use crate::ir::{Assumptions, Id, Notation, Op};
use crate::rule::TypedClaim;
use crate::session::Typed;
use crate::syntax::{self, Form, Ref, Statement, Tree};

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
    let lines = answer
        .split('\n')
        .map(|line| line.split_at(line.find('#').unwrap_or(line.len())));
    let code = lines
        .map(|(code, comment)| code.to_owned() + &blanks(comment))
        .collect::<Vec<_>>()
        .join("\n");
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

/// All of `conditions`, in every lane.
pub fn conjunction(
    arena: &mut crate::ir::Arena,
    conditions: impl IntoIterator<Item = Id>,
) -> Option<Id> {
    conditions.into_iter().fold(None, |all, one| {
        let one = if arena.ty(one).is_vector() {
            arena.node(Op::All, crate::ir::Type::BOOL, &[one])
        } else {
            one
        };
        Some(all.map_or(one, |all| arena.apply(Op::LogicAnd, &[all, one])))
    })
}

impl Judge<'_> {
    /// Refuses what would give a variable a type of the writer's choosing.
    pub(super) fn check_names(&self, tree: &Tree) -> Result<()> {
        if let Some((symbol, _, span)) = tree.annotations.first() {
            let error = Diagnostic::new(
                *span,
                format!("`{}` cannot be declared here", excerpt(tree.name(*symbol))),
            );
            return Err(error.help(
                "only the exercise's `with` declares; to convert, write `u8(x)` or the like",
            ));
        }
        let mut known: Vec<&str> = self.session.names().collect();
        known.sort_unstable();
        let is_rule_term = |name: &str| {
            Op::ALL
                .iter()
                .any(|op| op.notation() == Notation::Condition && op.spelling() == name)
        };
        for node in tree.refs().map(|at| &tree[at]) {
            match node.form {
                Form::Name(symbol)
                    if !known.contains(&tree.name(symbol))
                        && !matches!(tree.name(symbol), "pi" | "π") =>
                {
                    let name = excerpt(tree.name(symbol));
                    let declared = if known.is_empty() {
                        "none".to_owned()
                    } else {
                        listed(&known, "and")
                    };
                    return Err(Diagnostic::new(
                        node.span,
                        format!("this exercise has no variable `{name}`"),
                    )
                    .help(format!("it declares {declared}")));
                }
                Form::Call(symbol) if is_rule_term(tree.name(symbol)) => {
                    let message = format!(
                        "`{}` says when a rule pays, not when it is right",
                        tree.name(symbol)
                    );
                    return Err(Diagnostic::new(node.span, message).help("leave it out here"));
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// The expressions `texts` in one tree.
    pub(super) fn parsed(&self, texts: &[&str]) -> Result<(Tree, Vec<Ref>)> {
        let mut tree = Tree::default();
        let roots = texts
            .iter()
            .map(|text| parse(text, &mut tree))
            .collect::<Result<_>>()?;
        self.check_names(&tree).map(|()| (tree, roots))
    }

    pub(super) fn typed(&self, text: &str) -> Result<Typed<Id>> {
        let (tree, roots) = self.parsed(&[text])?;
        self.session
            .type_together(tree, &roots, |typer, roots| typer.root(roots[0]))
    }

    /// The claim that the exercise's expression equals `other`. The two sides may still differ in type.
    pub(super) fn typed_beside(&self, other: &str) -> Result<TypedClaim> {
        let (tree, roots) = self.parsed(&[self.subject(), other])?;
        let Typed {
            mut arena,
            givens,
            roots: (left, right),
            ..
        } = self.session.type_together(tree, &roots, |typer, roots| {
            let left = typer.root(roots[0])?;
            Ok((left, typer.root_meeting(roots[1], typer.arena.ty(left))?))
        })?;
        let condition = conjunction(&mut arena, givens);
        Ok(TypedClaim::new(arena, left, right, condition))
    }

    pub(super) fn typed_rule(&self, conditions: &[&str]) -> Result<TypedRule> {
        let mut tree = Tree::default();
        let claim = syntax::parse_claim(self.subject(), 0, &mut tree)?;
        let mut roots = vec![claim.left, claim.right];
        for text in conditions {
            roots.push(parse(text, &mut tree)?);
        }
        roots.extend(claim.condition);
        self.check_names(&tree)?;
        let Typed {
            mut arena,
            givens,
            roots: ((left, right), mut others),
            ..
        } = self.session.type_together(tree, &roots, |typer, roots| {
            let sides = typer.sides(roots[0], roots[1])?;
            Ok((
                sides,
                roots[2..]
                    .iter()
                    .map(|&root| typer.root_condition(root))
                    .collect::<Result<Vec<_>>>()?,
            ))
        })?;
        if arena.ty(left) != arena.ty(right) {
            let message = format!(
                "the left side has type {}, and the right side {}",
                arena.ty(left),
                arena.ty(right)
            );
            return Err(error(self.subject(), message));
        }
        let own = others.split_off(conditions.len());
        let condition = conjunction(&mut arena, own.into_iter().chain(givens));
        let conditions = others
            .into_iter()
            .filter_map(|one| conjunction(&mut arena, [one]))
            .collect();
        let assuming = claim.assuming | self.session.settings.assumptions;
        Ok(TypedRule {
            claim: TypedClaim::new(arena, left, right, condition),
            assuming,
            conditions,
        })
    }
}
