//! `:saturate`, `:cost` and `:emit`: searching further, and fitting a result to a machine.

use super::{Command, Takes, typed_argument};
use crate::diagnostic::{Diagnostic, Result, Span, excerpt, listed};
use crate::emit::{self, Target};
use crate::ir::{Assumptions, CostClass};
use crate::prove::Verdict;
use crate::rewrite::Costs;
use crate::session::answer::{Cell, Table};
use crate::session::arguments::{Arguments, Word};
use crate::session::input::{Input, MOST_GIVENS, name_at};
use crate::session::last_result::{self, LAST};
use crate::session::programs::shared;
use crate::session::{Answer, Session};
use crate::syntax::{Named, Ref, Tree};
use crate::typing::Setting;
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
        usage: ":emit c|llvm|python|bril [--name=NAME] [EXPR, …|F]",
        help: "Writes a function with pleat's exact meaning: wrapping, shifts and division by zero. Several results share their work. Without an expression, it is the last result. Python is for expressions alone, and Bril for functions.",
        example: "x, y: i32; :emit c x / y + (x << y)",
        takes: Takes::Expression,
        run: emit,
    },
];

fn saturate(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    let typed = typed_argument(session, arguments)?;
    let usual = std::mem::replace(&mut session.rules.saturates, true);
    let simplified = session.rewrite(typed, arguments.span());
    session.rules.saturates = usual;
    Ok(Answer::simplified(simplified?))
}

fn cost(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    if arguments.is_at_end() {
        return Ok(Answer::Table(cost_table(session.rules.costs)));
    }
    let mut costs = if let Some(model) = read_model(arguments) {
        model
    } else if starts_with_entry(*arguments) {
        session.rules.costs
    } else {
        let path = arguments.path()?.text;
        read_cost_file(session, path, arguments.span())?
    };
    read_entries(arguments, &mut costs)?;
    session.rules_mut().set_costs(costs);
    Ok(Answer::Done(format!("the costs are {}", describe(costs))))
}

fn cost_table(costs: Costs) -> Table {
    let mut table = Table::new("costs", &["name", "cost", "covers"]);
    for class in CostClass::ALL {
        table.add_row([
            Cell::from(class.name()),
            Cell::Count(costs[class] as usize),
            Cell::from(class.covers()),
        ]);
    }
    table
}

/// Reads the name of a model if one comes next. In `cpu.costs`, it is only the start of a path.
fn read_model(arguments: &mut Arguments) -> Option<Costs> {
    let name = arguments.rest().split([' ', ',']).next()?;
    let model = Costs::model(name)?;
    arguments.keyword(name);
    arguments.symbol(",");
    Some(model)
}

/// Whether `KIND =` comes next.
fn starts_with_entry(mut ahead: Arguments) -> bool {
    ahead.label().is_some() && ahead.symbol("=")
}

/// Reads `KIND = N, …` up to the end.
fn read_entries(arguments: &mut Arguments, costs: &mut Costs) -> Result<()> {
    const HIGHEST_COST: usize = 1_000_000;
    while !arguments.is_at_end() {
        let kind = arguments.name("a kind of operation")?;
        arguments.require("=")?;
        let (cost, span) = arguments.number("a whole number")?;
        if cost > HIGHEST_COST {
            let message = format!("a cost can be at most {HIGHEST_COST}");
            return Err(Diagnostic::new(span, message));
        }
        let class = CostClass::from_name(kind.text).ok_or_else(|| unknown_kind(kind))?;
        costs[class] = cost as u32;
        arguments.symbol(",");
    }
    Ok(())
}

fn unknown_kind(kind: Word) -> Diagnostic {
    let known = CostClass::ALL.map(CostClass::name);
    let message = format!("unknown kind of operation `{}`", excerpt(kind.text));
    Diagnostic::new(kind.span, message)
        .help(format!("the kinds are {}", listed(known, "and")))
        .suggest(kind.text, known)
}

/// Reads a file of entries. Errors point at `span`.
fn read_cost_file(session: &Session, path: &str, span: Span) -> Result<Costs> {
    let file = session.read_file(path).map_err(|error| {
        Diagnostic::new(span, format!("cannot read {path}: {error}"))
            .help("the models are ops, cpu and gpu")
            .suggest(path, Costs::MODELS)
    })?;

    let mut costs = Costs::OPERATIONS;
    for (line, number) in file.text.lines().zip(1..) {
        let mut entries = Arguments::new(line, 0, "KIND = N");
        if let Err(mut error) = read_entries(&mut entries, &mut costs) {
            error.span = span;
            error.message = format!("{path}:{number}: {}", error.message);
            return Err(error);
        }
    }
    Ok(costs)
}

/// The shortest arguments of `:cost` that give `costs`: the nearest model, and what differs from it.
pub(super) fn describe(costs: Costs) -> String {
    let mut descriptions = Vec::new();
    for name in Costs::MODELS {
        let model = Costs::model(name).expect("each listed model exists");
        let mut words = vec![name.to_owned()];
        for class in CostClass::ALL {
            if costs[class] != model[class] {
                words.push(format!("{} = {}", class.name(), costs[class]));
            }
        }
        descriptions.push(words);
    }
    let shortest = descriptions.into_iter().min_by_key(Vec::len);
    shortest.unwrap_or_default().join(", ")
}

fn emit(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    let span = arguments.span();
    let languages = [
        ("c", Some(Target::C)),
        ("llvm", Some(Target::Llvm)),
        ("python", Some(Target::Python)),
        ("bril", None),
    ];
    let Some(target) = arguments.choice(&languages)? else {
        return shared::emit_bril(session, arguments);
    };
    if session.is_function_next(*arguments) {
        return shared::emit(session, target, arguments);
    }
    let name = read_function_name(arguments, target)?;
    let (tree, roots) = if arguments.is_at_end() {
        let (tree, root) = last_result::reference();
        (tree, vec![root])
    } else {
        let mut tree = Tree::default();
        let roots = arguments.expressions(&mut tree)?;
        arguments.end()?;
        (tree, roots)
    };

    let is_last_result =
        |&root: &Ref| name_at(&tree, root) == Some(LAST) && !session.scope.has(LAST);
    let are_last_result: Vec<bool> = roots.iter().map(is_last_result).collect();
    session.declare_in_place(&tree);
    let mut input = session.inline_names(tree, &roots)?;
    if are_last_result.contains(&true)
        && let Some(safer) = safer_input(session)?
    {
        let message = "the simplified form may read an array or call a function where the expression as written does not";
        session.warn(Diagnostic::new(span, message).help("so this is the expression as written"));
        input.add_roots([safer]);
        let as_written = input.roots.remove(roots.len());
        for (root, is_last) in input.roots.iter_mut().zip(are_last_result) {
            if is_last {
                *root = as_written;
            }
        }
    }

    let typed = session.typed_results(&input)?;
    let text = emit::emit(&typed.arena, &typed.roots, target, name)
        .map_err(|message| Diagnostic::new(span, message))?;
    Ok(Answer::Code { kind: "emit", text })
}

/// Reads `[--name=NAME]`.
fn read_function_name<'a>(arguments: &mut Arguments<'a>, target: Target) -> Result<&'a str> {
    if arguments.flag(&["name"])?.is_none() {
        return Ok("expression");
    }
    let name = arguments.name("the function's name")?;
    if let Some(objection) = emit::objection_to_name(name.text, target) {
        let message = format!(
            "`{}` cannot name the function: {objection}",
            excerpt(name.text)
        );
        return Err(Diagnostic::new(name.span, message).help("choose another, or leave --name out"));
    }
    Ok(name.text)
}

/// What the last result came from, unless the result is proved to keep the guards of its reads.
///
/// To pleat a read is a value like any other, so `i < n ? a[i] : 0` may simplify to a form that
/// always reads `a[i]`. On a machine, that could crash.
fn safer_input(session: &Session) -> Result<Option<Rc<Named>>> {
    let Some(last) = &session.scope.last else {
        return Ok(None);
    };
    let Some(guarded_input) = last.named_guarded_input() else {
        return Ok(None);
    };

    let mut both = Input::default();
    both.add_roots([last.named(), guarded_input.clone()]);
    session.scope.add_givens(&mut both, MOST_GIVENS);
    let mut typed = session.typed_quietly(&both, Setting::default(), |typer| {
        Ok([typer.root(both.roots[0])?, typer.root(both.roots[1])?])
    })?;
    let [result, input] = typed.roots;
    if result == input {
        return Ok(None);
    }

    let condition = typed.arena.conjunction(typed.givens.iter().copied());
    if let Some(claim) = emit::reads_no_more(typed.arena.clone(), result, input, condition)
        && session.prover().quick().verdict(&claim, Assumptions::NONE) == Verdict::Proved
    {
        return Ok(None);
    }
    Ok(Some(guarded_input))
}
