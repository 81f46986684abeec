//! The commands that take an expression apart: `:deps`, `:constants`, `:hoist`, `:cse` and `:ssa`.

use super::{Command, Takes, check_is_variable, typed_results};
use crate::analysis::dependencies::{self, Choices, Dependency, Depth};
use crate::analysis::{hoist, sharing};
use crate::diagnostic::{Result, Span, counted, excerpt};
use crate::ir::{Arena, Assumption, Id, Table};
use crate::rewrite::{self, Detail};
use crate::session::answer::{Definition, Output, Program};
use crate::session::arguments::Arguments;
use crate::session::input::{Input, Typed};
use crate::session::programs::shared;
use crate::session::{Answer, Session};
use crate::syntax::{Printed, Ref, Tree, print, print_marked};
use crate::typing::{Setting, Typer};
use rustc_hash::FxHashSet;
use std::collections::BTreeSet;
use std::mem::discriminant;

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
        usage: ":hoist EXPR, … wrt NAME, …",
        help: "Names what depends on none of the names, and rewrites the rest. It regroups sums and products where that is exact and frees more. A name may be a loop.",
        example: ":hoist a + i * 4 + b * n wrt i",
        takes: Takes::Expression,
        run: hoist_constants,
    },
    Command {
        usage: ":cse EXPR, …",
        help: "Names the parts that stand more than once, in one result or across several.",
        example: ":cse (a + b) * (a + b) - (a + b)",
        takes: Takes::Expression,
        run: name_shared,
    },
    Command {
        usage: ":ssa EXPR, …|F",
        help: "Prints typed three-address code, before and after simplifying. For a function, it shows SSA form, and why each phi stands where it does.",
        example: ":ssa (a + b) * (b + a) + 0",
        takes: Takes::Expression,
        run: three_address_code,
    },
];

/// `EXPR wrt NAME, …`: an expression "with respect to" the variables that change.
struct WithRespectTo<'a> {
    input: Input,
    /// Where the expression stands in the command.
    span: Span,
    varying: Vec<&'a str>,
}

/// For a question that needs no declarations.
fn shape_only() -> Setting {
    Setting {
        allows_unknown_names: true,
        ..Setting::default()
    }
}

fn list_dependencies(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    let choices = read_choices(arguments)?;
    let (tree, root) = arguments.last_expression()?;
    let input = session.resolve(tree, &[root])?;
    let typed = session.typed(&input, shape_only(), |typer| {
        Ok(dependency_texts(typer, &input, choices, arguments.text))
    })?;
    Ok(Answer::Dependencies(typed.roots))
}

fn read_choices(arguments: &mut Arguments) -> Result<Choices> {
    const DEPTHS: [(&str, Depth); 2] = [("whole", Depth::Whole), ("descend", Depth::Descend)];
    const CALL_DEPTHS: [(&str, Depth); 3] = [DEPTHS[0], DEPTHS[1], ("args", Depth::Arguments)];
    let mut choices = Choices::default();
    while let Some(flag) = arguments.flag(&["calls", "subscripts", "lookups", "cses"])? {
        match flag {
            "calls" => choices.calls = arguments.choice(&CALL_DEPTHS)?,
            "subscripts" => choices.subscripts = arguments.choice(&DEPTHS)?,
            "lookups" => choices.lookups = arguments.choice(&DEPTHS)?,
            _ => choices.cses = arguments.choice(&DEPTHS)?,
        }
    }
    Ok(choices)
}

/// Each dependency once, in alphabetical order.
fn dependency_texts(
    typer: &mut Typer,
    input: &Input,
    choices: Choices,
    command: &str,
) -> Vec<String> {
    let tree = &input.tree;
    let is_variable = |symbol| typer.variable(symbol).is_some();
    let found = dependencies::dependencies(tree, input.roots[0], choices, is_variable);

    let mut texts = BTreeSet::new();
    let mut seen = FxHashSet::default();
    for dependency in found {
        match dependency {
            Dependency::Function(name) => {
                texts.insert(tree.name(name).to_owned());
            }
            Dependency::Part(at) => {
                // `a[i]` and `a[ i ]` are one dependency. `x` and `cse(x)` are two, though they are one node.
                if seen.insert((typer.part(at), discriminant(&tree[at].form))) {
                    texts.insert(text_of(typer, tree, at, command));
                }
            }
        }
    }
    texts.into_iter().collect()
}

/// A part as the user wrote it, or as pleat prints it where its text is not all in one place.
fn text_of(typer: &mut Typer, tree: &Tree, at: Ref, command: &str) -> String {
    let written = tree[at].span.of(command);
    match typer.part(at) {
        Some(id) if !(tree[at].is_verbatim && is_one_line(written)) => print(&typer.arena, id),
        _ => written.to_owned(),
    }
}

/// Whether `text` can be quoted as it is: it has no line break and no comment.
fn is_one_line(text: &str) -> bool {
    !text.contains(['#', '\n'])
}

fn read_with_respect_to<'a>(
    session: &mut Session,
    arguments: &mut Arguments<'a>,
    read_roots: fn(&mut Arguments, &mut Tree) -> Result<Vec<Ref>>,
) -> Result<WithRespectTo<'a>> {
    let mut tree = Tree::default();
    let roots = read_roots(arguments, &mut tree)?;
    if !arguments.keyword("wrt") {
        return Err(arguments.expected("`wrt` and the variables that change"));
    }
    let mut names = vec![arguments.name("a variable's name")?];
    while arguments.symbol(",") {
        names.push(arguments.name("a variable's name")?);
    }
    arguments.end()?;

    let span = tree[roots[0]].span;
    let input = session.resolve(tree, &roots)?;
    for &name in &names {
        check_is_variable(session, name, "list the variables or the loop in it")?;
        session.warn_if_absent(name, &input.tree);
    }
    Ok(WithRespectTo {
        input,
        span,
        varying: names.iter().map(|name| name.text).collect(),
    })
}

fn list_constants(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    let read_one =
        |arguments: &mut Arguments, tree: &mut Tree| Ok(vec![arguments.expression(tree)?]);
    let question = read_with_respect_to(session, arguments, read_one)?;
    let typed = session.typed(&question.input, shape_only(), |typer| {
        find_constants(typer, &question, arguments.text)
    })?;
    Ok(typed.roots)
}

fn find_constants(typer: &mut Typer, question: &WithRespectTo, command: &str) -> Result<Answer> {
    let tree = &question.input.tree;
    let root = question.input.roots[0];
    let is_value = |at| !typer.is_aggregate(at);
    let parts = dependencies::constants(tree, root, &question.varying, is_value);

    let mut nodes = FxHashSet::default();
    let mut constants = Vec::new();
    for &at in &parts {
        if nodes.insert(typer.part(at)) {
            constants.push(text_of(typer, tree, at, command));
        }
    }

    let written = question.span.of(command);
    let marked = if tree[root].is_verbatim && is_one_line(written) {
        let mark = |&at: &Ref| counted_from(question.span.start, tree[at].span);
        Printed {
            text: written.to_owned(),
            marks: parts.iter().map(mark).collect(),
        }
    } else {
        let whole = typer.root(root)?;
        print_marked(&typer.arena, whole, |_, id| nodes.contains(&Some(id)))
    };
    Ok(Answer::Constants { constants, marked })
}

fn counted_from(start: usize, span: Span) -> Span {
    Span::new(
        span.start.saturating_sub(start),
        span.end.saturating_sub(start),
    )
}

fn hoist_constants(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    let read_all = |arguments: &mut Arguments, tree: &mut Tree| arguments.expressions(tree);
    let WithRespectTo { input, varying, .. } = read_with_respect_to(session, arguments, read_all)?;
    let Typed {
        mut arena, roots, ..
    } = session.typed_results(&input)?;
    let may_regroup_floats = session.settings.assumptions.has(Assumption::RealMath);
    let (program, regrouped) = hoist::hoist(&mut arena, &roots, &varying, may_regroup_floats);

    let left = count_operations(&arena, &program.results);
    let mut remark = format!("{left} of {} left", operations_text(&arena, &roots));
    if regrouped != roots {
        let texts: Vec<String> = regrouped.iter().map(|&root| print(&arena, root)).collect();
        remark += &format!(", regrouped as {}", excerpt(&texts.join(", ")));
    }
    Ok(Answer::Programs {
        kind: "hoist",
        programs: vec![listing(session, &arena, &program, remark)],
    })
}

fn name_shared(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    let Typed {
        mut arena, roots, ..
    } = typed_results(session, arguments)?;

    let shared = operations_text(&arena, &roots);
    let mut unshared = Some(0u64);
    for &root in &roots {
        unshared = unshared.and_then(|sum| sum.checked_add(unshared_operations(&arena, root)?));
    }
    let remark = match unshared {
        Some(count) if count < u64::MAX => format!("{shared} with sharing, {count} without"),
        _ => format!("{shared} with sharing, at least {} without", u64::MAX),
    };
    let program = sharing::common_parts(&mut arena, &roots);
    Ok(Answer::Programs {
        kind: "cse",
        programs: vec![listing(session, &arena, &program, remark)],
    })
}

/// The operations under `root` if each use of a shared part were computed anew, or `None` past 2⁶⁴.
pub(super) fn unshared_operations(arena: &Arena, root: Id) -> Option<u64> {
    let mut counts = Table::<u64>::default();
    for id in arena.walk(root) {
        let mut count: u64 = if arena.is_operation(id) { 1 } else { 0 };
        for &operand in arena.args(id) {
            count = count.checked_add(counts[operand])?;
        }
        counts[id] = count;
    }
    Some(counts[root])
}

fn three_address_code(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    if session.is_function_next(*arguments) {
        return shared::ssa(session, arguments);
    }
    let Typed {
        mut arena,
        roots,
        givens,
        ..
    } = typed_results(session, arguments)?;
    // The results take turns in one arena, where what they have in common is one node.
    let mut simplified = Vec::new();
    for &root in &roots {
        let problem = session.problem(arena, root, givens.clone());
        let trace = rewrite::simplify(problem, &session.rules, Detail::NONE)?;
        session.take_note_of(&trace, arguments.span());
        simplified.push(trace.result);
        arena = trace.arena;
    }

    let mut programs = Vec::new();
    for (title, roots) in [("before", roots), ("after", simplified)] {
        // Each version has an arena of its own, so that both number their temporaries from the start.
        let mut arena = arena.clone();
        let program = sharing::name_parts(&mut arena, &roots, "t", |_| true);
        let remark = operations_text(&arena, &roots);
        programs.push(Program {
            title,
            ..listing(session, &arena, &program, remark)
        });
    }
    Ok(Answer::Programs {
        kind: "ssa",
        programs,
    })
}

/// The operations under `roots`, of which a shared one counts once.
fn count_operations(arena: &Arena, roots: &[Id]) -> usize {
    let nodes = arena.walk_all(roots).into_iter();
    nodes.filter(|&id| arena.is_operation(id)).count()
}

/// "3 operations".
fn operations_text(arena: &Arena, roots: &[Id]) -> String {
    counted(count_operations(arena, roots), "operation")
}

/// A program as text, with no title.
fn listing(
    session: &Session,
    arena: &Arena,
    program: &sharing::Program,
    remark: String,
) -> Program {
    let mut definitions = Vec::new();
    for &(name, value) in program
        .definitions
        .iter()
        .take(session.settings.steps_shown)
    {
        definitions.push(Definition {
            name: arena.name(name).to_owned(),
            ty: arena.ty(name),
            value: print(arena, value),
        });
    }
    let result = |&root: &Id| Output {
        text: print(arena, root),
        ty: arena.ty(root),
    };
    Program {
        title: "",
        definitions_omitted: program.definitions.len() - definitions.len(),
        definitions,
        results: program.results.iter().map(result).collect(),
        remark,
    }
}
