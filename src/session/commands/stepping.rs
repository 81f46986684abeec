//! The commands of the stepper.

use super::{Command, Takes};
use crate::diagnostic::{Diagnostic, Result, Span, counted, listed};
use crate::ir::Id;
use crate::rewrite::{Progress, RuleSet, Stepper};
use crate::session::answer::{Assumed, State};
use crate::session::arguments::Arguments;
use crate::session::input::Typed;
use crate::session::scope::LastResult;
use crate::session::{Answer, Session};

pub const COMMANDS: &[Command] = &[
    Command {
        usage: ":step [EXPR]",
        help: "Shows every rewrite that is possible now, the optimizer's own choice first. Without an expression, shows them again.",
        example: ":step (x + 0) * (3 - 2)",
        takes: Takes::Expression,
        run: step,
    },
    Command {
        usage: ":next",
        help: "Takes the optimizer's own choice. At the prompt, so does Enter.",
        example: ":step (x + 0) * 1; :next",
        takes: Takes::Nothing,
        run: next,
    },
    Command {
        usage: ":apply N",
        help: "Takes the move with this number.",
        example: ":step (x + 0) * 1; :apply 2",
        takes: Takes::Nothing,
        run: apply,
    },
    Command {
        usage: ":back",
        help: "Undoes the last :next, :apply or :run.",
        example: ":step x + 0; :next; :back",
        takes: Takes::Nothing,
        run: back,
    },
    Command {
        usage: ":run",
        help: "Takes the optimizer's choices up to the end, or up to a breakpoint.",
        example: ":step (x + 0) * 1; :run",
        takes: Takes::Nothing,
        run,
    },
    Command {
        usage: ":break [RULE…] [off]",
        help: "Makes :run stop before these rules. `:break off` clears all breakpoints, and :break alone lists them.",
        example: ":break mul-one; :step (x + 0) * 1; :run",
        takes: Takes::Rules,
        run: set_breakpoints,
    },
    Command {
        usage: ":stop",
        help: "Leaves the stepper. The expression as it stands is `_`.",
        example: ":step x + 0; :stop",
        takes: Takes::Nothing,
        run: stop,
    },
];

impl Session {
    pub(in crate::session) fn start_stepper(&mut self, typed: Typed<Id>) -> Result<Answer> {
        let stepper = Stepper::new(
            self.problem(typed.arena, typed.roots, typed.givens),
            &self.rules,
        );
        self.cancel.check()?;
        self.stepper = Some(stepper);
        self.state(
            Progress::default(),
            Some(typed.findings.assumed),
            Span::default(),
        )
    }

    /// Whether the stepper has a move left.
    pub fn has_moves(&mut self) -> bool {
        let moves = self
            .stepper(Span::default())
            .and_then(|(stepper, rules)| stepper.moves(rules, crate::rewrite::Detail::NONE));
        moves.is_ok_and(|moves| moves.omitted > 0)
    }

    fn stepper(&mut self, span: Span) -> Result<(&mut Stepper, &RuleSet)> {
        let error = || {
            Diagnostic::new(span, "no expression is being stepped through")
                .help("start with `:step EXPR`")
        };
        Ok((self.stepper.as_mut().ok_or_else(error)?, &self.rules))
    }

    /// Where the stepper stands after `progress`. `assumed` is given when it has just started.
    fn state(
        &mut self,
        progress: Progress,
        assumed: Option<Assumed>,
        span: Span,
    ) -> Result<Answer> {
        progress
            .fired
            .iter()
            .for_each(|&rule| *self.fired.entry(rule).or_default() += 1);
        self.warn_of_loop(&progress.looping, false, span);
        if progress.is_out_of_room {
            self.warn_of_node_limit(span);
        }
        let (detail, earlier) = (self.settings.detail(), self.stepping_assumed.clone());
        let (stepper, rules) = self.stepper(span)?;
        let (moves, whole) = (stepper.moves(rules, detail)?, stepper.whole());
        let (arena, depth, input) = (stepper.arena.clone(), stepper.depth(), stepper.input);
        self.warn_of_hazards(&arena, &progress.hazards, span);
        self.stepping_assumed = assumed.clone().unwrap_or(earlier);
        self.scope.last = Some(LastResult::new(
            &arena,
            input,
            whole,
            self.stepping_assumed.clone(),
        ));
        Ok(Answer::State(Box::new(State {
            arena,
            whole,
            depth,
            progress,
            moves,
            assumed: assumed.unwrap_or_default(),
        })))
    }
}

fn step(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    if arguments.is_at_end() && session.stepper.is_some() {
        return session.state(Progress::default(), None, arguments.span());
    }
    let (tree, root) = arguments.last_expression()?;
    let typed = session.expression(tree, root)?;
    session.start_stepper(typed)
}

fn next(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    arguments.end()?;
    let (detail, span) = (session.settings.detail(), arguments.span());
    let (stepper, rules) = session.stepper(span)?;
    let progress = stepper.apply(rules, 0, detail)?;
    session.state(progress, None, span)
}

fn apply(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    let (number, span) = arguments.number("the number of a move")?;
    arguments.end()?;
    let detail = session.settings.detail();
    let (stepper, rules) = session.stepper(arguments.span())?;
    let progress = stepper.apply(rules, number.wrapping_sub(1), detail)?;
    if progress.fired.is_empty() {
        let possible = stepper.moves(rules, crate::rewrite::Detail::NONE)?.omitted;
        let help = if possible == 0 {
            "no move is left".to_owned()
        } else {
            format!("the moves go from 1 to {possible}")
        };
        return Err(Diagnostic::new(span, format!("there is no move {number}")).help(help));
    }
    session.state(progress, None, span)
}

fn back(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    arguments.end()?;
    if !session.stepper(arguments.span())?.0.back() {
        return Err(Diagnostic::new(
            arguments.span(),
            "there is no step to take back",
        ));
    }
    session.state(Progress::default(), None, arguments.span())
}

fn run(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    arguments.end()?;
    let (detail, breakpoints) = (
        session.settings.optional_detail(),
        session.breakpoints.clone(),
    );
    let (stepper, rules) = session.stepper(arguments.span())?;
    let progress = stepper.run(rules, detail, |rule| breakpoints.contains(&rule))?;
    session.state(progress, None, arguments.span())
}

fn stop(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    arguments.end()?;
    session.stepper(arguments.span())?;
    session.stepper = None;
    Ok(Answer::Done("left the stepper".to_owned()))
}

fn set_breakpoints(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    let mut words = arguments.labels()?;
    if words.is_empty() {
        let rows = session
            .rules
            .ids()
            .filter(|rule| session.breakpoints.contains(rule))
            .map(|rule| vec![session.rules.name(rule).into()]);
        return Ok(Answer::Table(
            crate::session::answer::Table::new("breakpoints", &["rule"], rows).or("no breakpoints"),
        ));
    }
    let is_off = words.pop_if(|(word, _)| *word == "off").is_some();
    let chosen = super::rules::select(&session.rules, &words)?;
    match is_off {
        true => session
            .breakpoints
            .retain(|rule| !words.is_empty() && !chosen.contains(rule)),
        false => session.breakpoints.extend(chosen),
    }
    let names = listed(words.iter().map(|(word, _)| word), "and");
    Ok(Answer::Done(if is_off {
        format!("{} left", counted(session.breakpoints.len(), "breakpoint"))
    } else {
        format!(":run now stops before {names}")
    }))
}
