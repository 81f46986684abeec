//! `:compare` and `:expect`.

use super::{Command, Takes};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::eval;
use crate::ir::{Arena, Assumption, Assumptions, Id, Op};
use crate::rewrite::{self, Problem, RuleSet, Step, Trace};
use crate::session::answer::{Comparison, Expectation};
use crate::session::arguments::Arguments;
use crate::session::input::Typed;
use crate::session::{Answer, Session};
use crate::syntax::{self, Tree, print};
use crate::typing::Setting;

pub const COMMANDS: &[Command] = &[
    Command {
        usage: ":compare EXPR with SETTING [vs SETTING]",
        help: "Runs an expression under two settings, and shows where the traces part. A setting is a list of changes: an assumption, `disable RULE`, `enable RULE`, `option NAME`, or `without` an assumption or option. With one setting, the other is the session's.",
        example: "x: f32; :compare x * 1.0 + 0.0 with no-signed-zero",
        takes: Takes::Expression,
        run: compare,
    },
    Command {
        usage: ":expect EXPR => RESULT",
        help: "Checks that an expression simplifies to exactly this. If not, a script ends with status 1.",
        example: ":expect (3 + x) + 5 => x + 8",
        takes: Takes::Expression,
        run: expect,
    },
];

struct Variant {
    name: String,
    assumptions: Assumptions,
    rules: RuleSet,
}

fn compare(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    let mut tree = Tree::default();
    let root = arguments.expression(&mut tree)?;
    if !arguments.keyword("with") && !arguments.keyword("vs") {
        return Err(arguments.expected("`with` and a setting"));
    }
    let first = variant(session, arguments)?;
    let variants = if arguments.keyword("vs") {
        [first, variant(session, arguments)?]
    } else {
        [unchanged(session), first]
    };
    arguments.end()?;
    let typed = session.expression(tree, root)?;
    let problem = session.problem(typed.arena, typed.roots, typed.givens);
    let [first, second] = variants.map(|variant| {
        let problem = Problem {
            assumptions: variant.assumptions,
            ..problem.clone()
        };
        rewrite::simplify(problem, &variant.rules, session.settings.detail())
            .map(|trace| (variant.name, trace))
    });
    let sides = [first?, second?];
    let outline = |trace: &Trace, step: &Step| {
        (
            step.rule,
            step.path.clone(),
            print(&trace.arena, step.after),
        )
    };
    let [(_, a), (_, b)] = &sides;
    let shared_steps = a
        .steps
        .kept
        .iter()
        .zip(&b.steps.kept)
        .take_while(|(own, other)| outline(a, own) == outline(b, other))
        .count();
    sides
        .iter()
        .for_each(|(_, trace)| session.warn_if_cut_short(trace, arguments.span()));
    Ok(Answer::Comparison(Box::new(Comparison {
        sides,
        shared_steps,
    })))
}

fn unchanged(session: &Session) -> Variant {
    Variant {
        name: "unchanged".to_owned(),
        assumptions: session.settings.assumptions,
        rules: session.rules.clone(),
    }
}

fn variant(session: &Session, arguments: &mut Arguments) -> Result<Variant> {
    let (mut variant, mut span) = (unchanged(session), None::<Span>);
    loop {
        let word = arguments
            .label()
            .ok_or_else(|| arguments.expected("a setting"))?;
        let takes_name = matches!(
            word.0,
            "assume" | "disable" | "enable" | "option" | "without"
        );
        let (name, name_span) = if takes_name {
            arguments
                .label()
                .ok_or_else(|| arguments.expected("a name"))?
        } else {
            word
        };
        match (word.0, Assumption::from_name(name)) {
            ("disable" | "enable", _) => {
                super::rules::select(&variant.rules, &[(name, name_span)])?
                    .into_iter()
                    .for_each(|rule| variant.rules.set_enabled(rule, word.0 == "enable"))
            }
            ("without", Some(assumption)) => {
                variant.assumptions = variant.assumptions.without(assumption)
            }
            ("option" | "without", _) => {
                super::state::check_option(&variant.rules, (name, name_span))?;
                variant.rules.set_option(name, word.0 == "option");
            }
            ("nothing", _) => variant.assumptions = Assumptions::NONE,
            (_, None) if session.rules.find(name).is_some() => {
                return Err(Diagnostic::new(name_span, format!("`{name}` is a rule"))
                    .help(format!("write `disable {name}` or `enable {name}`")));
            }
            _ => variant.assumptions |= syntax::assumption(name, name_span)?,
        }
        span = Some(span.unwrap_or(word.1).to(name_span));
        if !arguments.symbol(",") {
            return Ok(Variant {
                name: span.unwrap_or_default().of(arguments.text).to_owned(),
                ..variant
            });
        }
    }
}

fn expect(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    let mut tree = Tree::default();
    let left = arguments.expression(&mut tree)?;
    if !["=>", "⇒", "→"].iter().any(|arrow| arguments.symbol(arrow)) {
        return Err(arguments.expected("`=>` and the result"));
    }
    let right = arguments.expression(&mut tree)?;
    arguments.end()?;
    let input = session.resolve(tree, &[left, right])?;
    let setting = Setting {
        sides: Some((input.roots[0], input.roots[1])),
        ..Setting::default()
    };
    let Typed {
        mut arena,
        findings,
        givens,
        roots: (left, right),
    } = session.typed(&input, setting, |typer| {
        let left = typer.root(input.roots[0])?;
        Ok((
            left,
            typer.root_meeting(input.roots[1], typer.arena.ty(left))?,
        ))
    })?;
    let (written, spelt_out) = (right, with_constants_spelt_out(&mut arena, right));
    let found = session.simplify(
        Typed {
            arena,
            findings,
            givens,
            roots: left,
        },
        arguments.span(),
    )?;
    let (has_passed, expected) = (
        [written, spelt_out].contains(&found.trace.result),
        print(&found.trace.arena, written),
    );
    Ok(Answer::Expect(Box::new(Expectation {
        has_passed,
        expected,
        found,
    })))
}

/// `1 << 4` and `u8(16)` are ways to write a constant.
fn with_constants_spelt_out(arena: &mut Arena, root: Id) -> Id {
    arena.transform(root, |arena, _, id| {
        let is_spelling =
            arena.scalar(id).is_weak() || matches!(arena.op(id), Op::Settle | Op::Cast | Op::Neg);
        is_spelling
            .then(|| eval::fold(arena, id))
            .flatten()
            .map_or(id, |(literal, _)| literal)
    })
}
