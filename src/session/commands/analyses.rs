//! The commands that take an expression apart: `:deps`, `:constants`, `:hoist`, `:cse` and `:ssa`.

use super::{Command, Takes};
use crate::analysis::dependencies::{self, Choices, Dependency, Depth};
use crate::analysis::{hoist, sharing};
use crate::diagnostic::{Diagnostic, Result, Span, counted, excerpt};
use crate::ir::{Arena, Assumption};
use crate::rewrite::{self, Detail};
use crate::session::answer::{Definition, Program};
use crate::session::arguments::{Arguments, Word};
use crate::session::input::Input;
use crate::session::{Answer, Session};
use crate::syntax::{Printed, Ref, Tree, print, print_marked};
use crate::typing::{Setting, Typer};
use rustc_hash::FxHashSet;
use std::collections::BTreeSet;

pub const COMMANDS: &[Command] = &[
    Command {
        usage: ":deps [OPTION…] EXPR",
        help: "Lists what an expression reads. --calls= takes whole, args or descend; --subscripts=, --lookups= and --cses= take whole or descend. The default is whole, but descend for --cses.",
        example: "a: f32[]; :deps --subscripts=descend a[i + 1] * x",
        takes: Takes::Expression,
        run: list_dependencies,
    },
    Command {
        usage: ":constants EXPR wrt NAME, …",
        help: "Finds the largest parts that depend on none of the names, and marks them.",
        example: ":constants a * b + i * (n - 1) wrt i",
        takes: Takes::Expression,
        run: list_constants,
    },
    Command {
        usage: ":hoist EXPR wrt NAME, …",
        help: "Names what depends on none of the names, and rewrites the rest. It regroups sums and products where that is exact and frees more. A name may be a loop.",
        example: ":hoist a + i * 4 + b * n wrt i",
        takes: Takes::Expression,
        run: hoist_constants,
    },
    Command {
        usage: ":cse EXPR",
        help: "Names the parts that stand more than once.",
        example: ":cse (a + b) * (a + b) - (a + b)",
        takes: Takes::Expression,
        run: name_shared,
    },
    Command {
        usage: ":ssa EXPR",
        help: "Prints typed three-address code, before and after simplifying.",
        example: ":ssa (a + b) * (b + a) + 0",
        takes: Takes::Expression,
        run: three_address_code,
    },
];

fn list_dependencies(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    const DEPTHS: [(&str, Depth); 3] = [
        ("whole", Depth::Whole),
        ("descend", Depth::Descend),
        ("args", Depth::Arguments),
    ];
    let mut choices = Choices::default();
    while let Some(flag) = arguments.flag(&["calls", "subscripts", "lookups", "cses"])? {
        match flag {
            "calls" => choices.calls = arguments.choice(&DEPTHS)?,
            "subscripts" => choices.subscripts = arguments.choice(&DEPTHS[..2])?,
            "lookups" => choices.lookups = arguments.choice(&DEPTHS[..2])?,
            _ => choices.cses = arguments.choice(&DEPTHS[..2])?,
        }
    }
    let ((tree, root), text) = (arguments.last_expression()?, arguments.text);
    let input = session.resolve(tree, &[root])?;
    let found = session.typed(&input, Setting::default(), |typer| {
        let found = dependencies::dependencies(&input.tree, input.roots[0], choices, |symbol| {
            typer.variable(symbol).is_some()
        });
        let mut seen = FxHashSet::default();
        let texts = found.into_iter().filter_map(|dependency| match dependency {
            Dependency::Function(name) => Some(input.tree.name(name).to_owned()),
            Dependency::Part(at) => seen
                .insert((typer.part(at), std::mem::discriminant(&input.tree[at].form)))
                .then(|| written(typer, &input.tree, text, at)),
        });
        Ok(texts.collect::<BTreeSet<String>>())
    })?;
    Ok(Answer::Dependencies(found.roots.into_iter().collect()))
}

/// A part as the user wrote it, or as pleat prints it where its text is not all in one place.
fn written(typer: &mut Typer, tree: &Tree, text: &str, at: Ref) -> String {
    match typer.part(at) {
        Some(id) if !tree[at].is_verbatim || tree[at].span.of(text).contains(['#', '\n']) => {
            print(&typer.arena, id)
        }
        _ => tree[at].span.of(text).to_owned(),
    }
}

/// Reads `EXPR wrt NAME, …`, and returns the expression's own text too.
fn read_with_respect_to<'a>(
    session: &mut Session,
    arguments: &mut Arguments<'a>,
) -> Result<(Input, Span, Vec<&'a str>)> {
    let mut tree = Tree::default();
    let root = arguments.expression(&mut tree)?;
    let span = tree[root].span;
    if !arguments.keyword("wrt") {
        return Err(arguments.expected("`wrt` and the variables that change"));
    }
    let mut names: Vec<Word> = vec![arguments.name("a variable's name")?];
    while arguments.symbol(",") {
        names.push(arguments.name("a variable's name")?);
    }
    arguments.end()?;
    let input = session.resolve(tree, &[root])?;
    for &(name, span) in &names {
        if session.scope.named.contains_key(name) {
            return Err(
                Diagnostic::new(span, format!("`{name}` names an expression"))
                    .help("list the variables or the loop in it"),
            );
        }
        if !input.tree.has_name(name) && !session.scope.declarations.contains_key(name) {
            let known = input.tree.symbols().map(|symbol| input.tree.name(symbol));
            session.warn(
                Diagnostic::new(
                    span,
                    format!("the expression has no variable `{}`", excerpt(name)),
                )
                .suggest(name, known),
            );
        }
    }
    Ok((
        input,
        span,
        names.into_iter().map(|(name, _)| name).collect(),
    ))
}

fn list_constants(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    let ((input, span, varying), text) =
        (read_with_respect_to(session, arguments)?, arguments.text);
    let (tree, root) = (&input.tree, input.roots[0]);
    let found = session.typed(&input, Setting::default(), |typer| {
        let is_value: Vec<bool> = tree.refs().map(|at| !typer.is_aggregate(at)).collect();
        let parts = dependencies::constants(tree, root, &varying, |at| is_value[at.index()]);
        let mut nodes = FxHashSet::default();
        let distinct: Vec<Ref> = parts
            .iter()
            .copied()
            .filter(|&at| nodes.insert(typer.part(at)))
            .collect();
        let constants = distinct
            .into_iter()
            .map(|at| written(typer, tree, text, at))
            .collect();
        let marked = if tree[root].is_verbatim && !span.of(text).contains(['#', '\n']) {
            let within = |at: &Ref| {
                Span::new(
                    tree[*at].span.start.saturating_sub(span.start),
                    tree[*at].span.end.saturating_sub(span.start),
                )
            };
            Printed {
                text: span.of(text).to_owned(),
                marks: parts.iter().map(within).collect(),
            }
        } else {
            let root = typer.root(root)?;
            print_marked(&typer.arena, root, |_, id| nodes.contains(&Some(id)))
        };
        Ok(Answer::Constants { constants, marked })
    })?;
    Ok(found.roots)
}

fn hoist_constants(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    let (input, _, varying) = read_with_respect_to(session, arguments)?;
    let mut typed = session.typed(&input, Setting::default(), |typer| {
        typer.root(input.roots[0])
    })?;
    let (arena, root) = (&mut typed.arena, typed.roots);
    let (program, regrouped) = hoist::hoist(
        arena,
        root,
        &varying,
        session.settings.assumptions.has(Assumption::RealMath),
    );
    let regrouping = if regrouped == root {
        String::new()
    } else {
        format!(", regrouped as {}", excerpt(&print(arena, regrouped)))
    };
    let remark = format!(
        "{} of {} left{regrouping}",
        arena.count_operations(program.result),
        counted(arena.count_operations(root), "operation")
    );
    Ok(Answer::Programs {
        kind: "hoist",
        programs: vec![listing(session, arena, &program, "", remark)],
    })
}

fn name_shared(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    let (tree, root) = arguments.last_expression()?;
    let mut typed = session.expression(tree, root)?;
    let (arena, root) = (&mut typed.arena, typed.roots);
    let mut unshared = crate::ir::Table::<u64>::default();
    for id in arena.walk(root) {
        unshared[id] = arena
            .args(id)
            .iter()
            .fold(arena.is_operation(id).into(), |total: u64, &arg| {
                total.saturating_add(unshared[arg])
            });
    }
    let more = if unshared[root] == u64::MAX {
        "at least "
    } else {
        ""
    };
    let remark = format!(
        "{} with sharing, {more}{} without",
        counted(arena.count_operations(root), "operation"),
        unshared[root]
    );
    let program = sharing::common_parts(arena, root);
    Ok(Answer::Programs {
        kind: "cse",
        programs: vec![listing(session, arena, &program, "", remark)],
    })
}

fn three_address_code(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    let (tree, root) = arguments.last_expression()?;
    let typed = session.expression(tree, root)?;
    let trace = rewrite::simplify(
        session.problem(typed.arena, typed.roots, typed.givens),
        &session.rules,
        Detail::NONE,
    )?;
    session.take_note_of(&trace, arguments.span());
    let programs = [("before", trace.input), ("after", trace.result)].map(|(title, root)| {
        let mut arena = trace.arena.clone();
        let program = sharing::name_parts(&mut arena, root, "t", |_| true);
        listing(
            session,
            &arena,
            &program,
            title,
            counted(arena.count_operations(root), "operation"),
        )
    });
    Ok(Answer::Programs {
        kind: "ssa",
        programs: programs.into(),
    })
}

fn listing(
    session: &Session,
    arena: &Arena,
    program: &sharing::Program,
    title: &'static str,
    remark: String,
) -> Program {
    let shown = program
        .definitions
        .iter()
        .take(session.settings.steps_shown);
    let definitions: Vec<Definition> = shown
        .map(|&(name, value)| Definition {
            name: arena.name(name).to_owned(),
            ty: arena.ty(name),
            value: print(arena, value),
        })
        .collect();
    let definitions_omitted = program.definitions.len() - definitions.len();
    Program {
        title,
        definitions,
        definitions_omitted,
        result: print(arena, program.result),
        ty: arena.ty(program.result),
        remark,
    }
}
