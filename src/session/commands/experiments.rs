//! `:compare` and `:expect`.

use super::{Command, Switch, Takes, rules, state};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::eval;
use crate::ir::{Arena, Assumption, Assumptions, Id, Op};
use crate::program::passes::{self, Options, Pass};
use crate::rewrite::{self, Problem, RuleSet, Step, Trace};
use crate::session::answer::{Comparison, Expectation};
use crate::session::arguments::{Arguments, Word};
use crate::session::programs::shared;
use crate::session::{Answer, Session};
use crate::syntax::{self, Tree, print};
use crate::typing::Setting;
use std::collections::BTreeSet;

pub const COMMANDS: &[Command] = &[
    Command {
        usage: ":compare EXPR with SETTING [vs SETTING]",
        help: "Runs an expression or a function under two settings, and shows where the traces part. A setting is a list of changes: an assumption, `disable RULE`, `enable RULE`, `option NAME`, or `without` an assumption or option. With one setting, the other is the session's.",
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

/// One side of a comparison: the session's assumptions and rules, with some changes.
struct Variant {
    name: String,
    assumptions: Assumptions,
    rules: RuleSet,
    disabled_passes: BTreeSet<Pass>,
}

/// Reads `with SETTING [vs SETTING]`, which ends the command.
fn read_variants(session: &Session, arguments: &mut Arguments) -> Result<[Variant; 2]> {
    if !arguments.keyword("with") && !arguments.keyword("vs") {
        return Err(arguments.expected("`with` and a setting"));
    }
    let written_first = Variant::read(session, arguments)?;
    let variants = if arguments.keyword("vs") {
        [written_first, Variant::read(session, arguments)?]
    } else {
        [Variant::unchanged(session), written_first]
    };
    arguments.end()?;
    Ok(variants)
}

fn compare(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    if session.is_function_next(*arguments) {
        let linked = session.function_argument(arguments)?;
        let variants = read_variants(session, arguments)?;
        let sides = variants
            .each_ref()
            .map(|own| (own.name.clone(), own.pass_options(session)));
        return shared::compare(&linked, sides);
    }
    let mut tree = Tree::default();
    let root = arguments.expression(&mut tree)?;
    let [left, right] = read_variants(session, arguments)?;

    let typed = session.expression(tree, root)?;
    let problem = session.problem_of(typed);
    let left_trace = left.run(session, problem.clone())?;
    let right_trace = right.run(session, problem)?;
    session.warn_if_cut_short(&left_trace, arguments.span());
    session.warn_if_cut_short(&right_trace, arguments.span());

    Ok(Answer::Comparison(Box::new(Comparison {
        shared_steps: shared_steps(&left_trace, &right_trace),
        sides: [(left.name, left_trace), (right.name, right_trace)],
    })))
}

/// How many steps both traces start with. Ids mean nothing across arenas, so steps are compared as they are shown.
fn shared_steps(left: &Trace, right: &Trace) -> usize {
    let is_same = |(a, b): &(&Step, &Step)| {
        a.rule == b.rule
            && a.path == b.path
            && print(&left.arena, a.after) == print(&right.arena, b.after)
    };
    let pairs = left.steps.kept.iter().zip(&right.steps.kept);
    pairs.take_while(is_same).count()
}

impl Variant {
    fn unchanged(session: &Session) -> Variant {
        Variant {
            name: "unchanged".to_owned(),
            assumptions: session.settings.assumptions,
            rules: session.rules.clone(),
            disabled_passes: session.library.disabled.clone(),
        }
    }

    /// Reads changes with commas between. Their text is the variant's name.
    fn read(session: &Session, arguments: &mut Arguments) -> Result<Variant> {
        let mut variant = Variant::unchanged(session);
        let start = arguments.position();
        let mut last_word = variant.read_change(arguments)?;
        while arguments.symbol(",") {
            last_word = variant.read_change(arguments)?;
        }
        let span = Span::new(start, last_word.span.end);
        variant.name = span.of(arguments.text).to_owned();
        Ok(variant)
    }

    /// Reads and makes one change, and returns its last word.
    fn read_change<'a>(&mut self, arguments: &mut Arguments<'a>) -> Result<Word<'a>> {
        let first = arguments.required_label("a setting")?;
        let name = match first.text {
            "assume" | "disable" | "enable" | "option" | "without" => {
                arguments.required_label("a name")?
            }
            _ => first,
        };
        match first.text {
            "disable" => self.switch_rules(name, Switch::Off)?,
            "enable" => self.switch_rules(name, Switch::On)?,
            "option" => self.switch_option(name, Switch::On)?,
            "without" => match Assumption::from_name(name.text) {
                Some(assumption) => self.assumptions = self.assumptions.without(assumption),
                None if Pass::find(name.text).is_some() => self.switch_rules(name, Switch::Off)?,
                None => self.switch_option(name, Switch::Off)?,
            },
            "nothing" => self.assumptions = Assumptions::NONE,
            _ => self.assume(name)?,
        }
        Ok(name)
    }

    fn assume(&mut self, name: Word) -> Result<()> {
        let Word { text, span } = name;
        if Assumption::from_name(text).is_none() && self.rules.find(text).is_some() {
            let error = Diagnostic::new(span, format!("`{text}` is a rule"));
            return Err(error.help(format!("write `disable {text}` or `enable {text}`")));
        }
        self.assumptions |= syntax::assumption(text, span)?;
        Ok(())
    }

    fn switch_rules(&mut self, name: Word, switch: Switch) -> Result<()> {
        let mut words = vec![name];
        for pass in rules::take_passes(&self.rules, &mut words) {
            match switch {
                Switch::On => self.disabled_passes.remove(&pass),
                Switch::Off => self.disabled_passes.insert(pass),
            };
        }
        for rule in rules::select(&self.rules, &words)? {
            self.rules.set_enabled(rule, switch.is_on());
        }
        Ok(())
    }

    fn switch_option(&mut self, name: Word, switch: Switch) -> Result<()> {
        state::check_option(&self.rules, name)?;
        self.rules.set_option(name.text, switch.is_on());
        Ok(())
    }

    fn pass_options<'a>(&'a self, session: &'a Session) -> Options<'a> {
        Options {
            passes: passes::all_but(&self.disabled_passes),
            rules: &self.rules,
            assumptions: self.assumptions,
            ..session.pass_options()
        }
    }

    fn run(&self, session: &Session, mut problem: Problem) -> Result<Trace> {
        problem.assumptions = self.assumptions;
        rewrite::simplify(problem, &self.rules, session.settings.detail())
    }
}

fn expect(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    let mut tree = Tree::default();
    let left = arguments.expression(&mut tree)?;
    if !arguments.arrow() {
        return Err(arguments.expected("`=>` and the result"));
    }
    let right = arguments.expression(&mut tree)?;
    arguments.end()?;

    // Both sides go into one arena, where they are equal exactly if their ids are.
    let input = session.resolve(tree, &[left, right])?;
    let left = input.roots[0];
    let right = input.roots[1];
    let setting = Setting {
        sides: Some((left, right)),
        ..Setting::default()
    };
    let mut typed = session.typed(&input, setting, |typer| {
        let subject = typer.root(left)?;
        let expected = typer.root_meeting(right, typer.arena.ty(subject))?;
        Ok([subject, expected])
    })?;
    let [subject, expected] = typed.roots;
    let with_literals = with_constants_computed(&mut typed.arena, expected);

    let found = session.simplify(typed.with_root(subject), arguments.span())?;
    let result = found.trace.result;
    Ok(Answer::Expect(Box::new(Expectation {
        has_passed: result == expected || result == with_literals,
        expected: print(&found.trace.arena, expected),
        found,
    })))
}

/// `1 << 4` and `u8(16)` are ways to write a constant, so they match the literal in a result.
fn with_constants_computed(arena: &mut Arena, root: Id) -> Id {
    arena.transform(root, |arena, _, id| {
        let can_spell_constant =
            arena.scalar(id).is_weak() || matches!(arena.op(id), Op::Settle | Op::Cast | Op::Neg);
        if can_spell_constant && let Some((literal, _)) = eval::fold(arena, id) {
            literal
        } else {
            id
        }
    })
}
