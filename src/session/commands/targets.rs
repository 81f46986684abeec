//! `:saturate`, `:cost` and `:emit`: searching further, and fitting a result to a machine.

use super::{Command, Takes};
use crate::diagnostic::{Diagnostic, Result, Span, excerpt, listed};
use crate::emit::{self, Target};
use crate::ir::{Assumptions, Id};
use crate::prove::Verdict;
use crate::rewrite::Costs;
use crate::session::answer::{Cell, Table};
use crate::session::arguments::Arguments;
use crate::session::checking::conjunction;
use crate::session::input::{Input, MOST_GIVENS, Typed};
use crate::session::scope::{LAST, LastResult};
use crate::session::{Answer, Session};
use crate::syntax::{Form, Tree};
use crate::typing::Setting;
use rustc_hash::FxHashMap;
use std::rc::Rc;

pub const COMMANDS: &[Command] = &[
    Command {
        usage: ":saturate EXPR",
        help: "Simplifies by equality saturation, which tries the rules in every order at once. It is never worse than the default engine. `:set engine saturate` does so for every expression.",
        example: ":saturate (a + b) * (a - b) + b * b",
        takes: Takes::Expression,
        run: saturate,
    },
    Command {
        usage: ":cost [ops|cpu|gpu|FILE] [KIND = N, …]",
        help: "Picks what operations cost, or shows the table. Where it pays, the late pass then replaces multiplication and division by constants, and fuses to fma. A file has lines such as `mul = 3`, and what it leaves out counts 1.",
        example: "x: u8; :cost cpu; x / 10 + x * 7",
        takes: Takes::Words(&Costs::MODELS),
        run: cost,
    },
    Command {
        usage: ":emit c|llvm [--name=NAME] [EXPR]",
        help: "Writes a function with pleat's exact meaning: wrapping, shifts and division by zero. Without an expression, it is the last result.",
        example: "x, y: i32; :emit c x / y + (x << y)",
        takes: Takes::Expression,
        run: emit,
    },
];

fn saturate(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    let (tree, root) = arguments.last_expression()?;
    let typed = session.expression(tree, root)?;
    let saturated = std::mem::replace(&mut session.rules.saturates, true);
    let found = session.simplify(typed, arguments.span());
    session.rules.saturates = saturated;
    found.map(Answer::simplified)
}

fn cost(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    let (rest, mut costs) = (arguments.rest(), session.rules.costs);
    if rest.is_empty() {
        let rows = costs.entries().map(|(kind, cost, covers)| {
            vec![kind.into(), Cell::Count(cost as usize), covers.into()]
        });
        return Ok(Answer::Table(Table::new(
            "costs",
            &["name", "cost", "covers"],
            rows,
        )));
    }
    if let Some((name, model)) = Costs::MODELS
        .into_iter()
        .find(|name| rest.split([' ', ',']).next() == Some(name))
        .and_then(|name| Some((name, Costs::model(name)?)))
    {
        (costs, _, _) = (model, arguments.keyword(name), arguments.symbol(","));
    } else if !rest.contains('=') {
        costs = read_file(session, arguments.path()?, arguments.span())?;
    }
    read_entries(arguments, &mut costs)?;
    session.change_rules(|rules| rules.set_costs(costs));
    Ok(Answer::Done(format!("the costs are {}", describe(costs))))
}

/// A model's name, or a table as `:cost` takes it.
pub(super) fn describe(costs: Costs) -> String {
    let distance = |name: &&str| {
        Costs::model(name).map_or(0, |model| {
            model
                .entries()
                .zip(costs.entries())
                .filter(|(a, b)| a != b)
                .count()
        })
    };
    let nearest = Costs::MODELS
        .into_iter()
        .min_by_key(distance)
        .unwrap_or_default();
    let changed = costs.entries().filter(|&(kind, cost, _)| {
        Costs::model(nearest).is_some_and(|model| model.get(kind) != cost)
    });
    [nearest.to_owned()]
        .into_iter()
        .chain(changed.map(|(kind, cost, _)| format!("{kind} = {cost}")))
        .collect::<Vec<_>>()
        .join(", ")
}

fn read_entries(arguments: &mut Arguments, costs: &mut Costs) -> Result<()> {
    const HIGHEST_COST: usize = 1_000_000;
    while !arguments.is_at_end() {
        let (kind, span) = arguments.name("a kind of operation")?;
        arguments.require("=")?;
        let (cost, cost_span) = arguments.number("a whole number")?;
        if cost > HIGHEST_COST {
            return Err(Diagnostic::new(
                cost_span,
                format!("a cost can be at most {HIGHEST_COST}"),
            ));
        }
        if !costs.set(kind, cost as u32) {
            let kinds: Vec<&str> = costs.entries().map(|(kind, ..)| kind).collect();
            return Err(Diagnostic::new(
                span,
                format!("unknown kind of operation `{}`", excerpt(kind)),
            )
            .help(format!("the kinds are {}", listed(&kinds, "and")))
            .suggest(kind, &kinds));
        }
        arguments.symbol(",");
    }
    Ok(())
}

fn read_file(session: &Session, path: &str, span: Span) -> Result<Costs> {
    let unreadable = |error| {
        Diagnostic::new(span, format!("cannot read {path}: {error}"))
            .help("the models are ops, cpu and gpu")
            .suggest(path, Costs::MODELS)
    };
    let ((text, _), mut costs) = (
        session
            .host
            .read(path, session.loading.last().map(String::as_str))
            .map_err(unreadable)?,
        Costs::OPERATIONS,
    );
    for (line, number) in text.lines().zip(1..) {
        let in_file = |error: Diagnostic| Diagnostic {
            span,
            message: format!("{path}:{number}: {}", error.message),
            ..error
        };
        read_entries(&mut Arguments::new(line, 0, "KIND = N"), &mut costs).map_err(in_file)?;
    }
    Ok(costs)
}

fn emit(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    let target = arguments.choice(&[("c", Target::C), ("llvm", Target::Llvm)])?;
    let (name, span) = if arguments.flag(&["name"])?.is_some() {
        arguments.name("the function's name")?
    } else {
        ("expression", Span::default())
    };
    if let Some(objection) = emit::objection_to_name(name, target) {
        let error = Diagnostic::new(
            span,
            format!("`{}` cannot name the function: {objection}", excerpt(name)),
        );
        return Err(error.help("choose another, or leave --name out"));
    }
    let is_of_last_result = matches!(arguments.rest(), "" | LAST);
    let (tree, root) = if arguments.is_at_end() {
        Arguments::new(LAST, 0, "").last_expression()?
    } else {
        arguments.last_expression()?
    };
    let mut typed = session.expression(tree, root)?;
    if is_of_last_result && let Some(input) = safer_input(session)? {
        let message = "the simplified form may read an array or call a function where the expression as written does not";
        session.warn(
            Diagnostic::new(arguments.span(), message).help("so this is the expression as written"),
        );
        typed = input;
    }
    let text = emit::emit(&typed.arena, typed.roots, target, name)
        .map_err(|message| Diagnostic::new(arguments.span(), message))?;
    Ok(Answer::Code { kind: "emit", text })
}

/// What the last result came from, unless the result is proved to keep the guards of its reads.
fn safer_input(session: &mut Session) -> Result<Option<Typed<Id>>> {
    let last = session
        .scope
        .last
        .clone()
        .filter(|_| session.names().all(|name| name != LAST));
    let Some((last, input)) = last.and_then(|last| Some((last.clone(), last.guarded_input?)))
    else {
        return Ok(None);
    };
    let forms = [
        last.clone(),
        LastResult {
            text: input,
            ..last
        },
    ];
    let mut tree = Tree::default();
    let mut uses = FxHashMap::default();
    let mut roots = Vec::new();
    for (name, form) in ["the result", "its input"].into_iter().zip(forms) {
        let symbol = tree.intern(name);
        uses.extend(form.read().map(|named| (symbol, Rc::new(named))));
        roots.push(tree.push(Form::Name(symbol), &[], Span::default()));
    }
    tree.inline(&uses, &mut roots);
    let givens = session.scope.add_givens(&mut tree, &mut roots, MOST_GIVENS);
    let both = Input {
        tree,
        roots,
        givens,
    };
    let Typed {
        mut arena,
        findings,
        givens,
        roots: (result, input),
    } = session.typed_quietly(&both, Setting::default(), |typer| {
        Ok((typer.root(both.roots[0])?, typer.root(both.roots[1])?))
    })?;
    let condition = conjunction(&mut arena, &givens);
    let is_proved =
        |claim| session.prover().quick().verdict(claim, Assumptions::NONE) == Verdict::Proved;
    let is_safe = result == input
        || emit::reads_no_more(arena.clone(), result, input, condition).is_some_and(is_proved);
    Ok((!is_safe).then_some(Typed {
        arena,
        findings,
        givens,
        roots: input,
    }))
}
