//! The commands of the stepper.

use super::{Command, Takes, rules, typed_argument};
use crate::diagnostic::{Diagnostic, Result, Span, counted, listed};
use crate::ir::Id;
use crate::rewrite::{Detail, Progress, RuleSet, Stepper};
use crate::session::answer::{Assumed, State, Table};
use crate::session::arguments::Arguments;
use crate::session::input::Typed;
use crate::session::last_result::LastResult;
use crate::session::programs::stepping::{self as in_function, Request};
use crate::session::warnings::Endless;
use crate::session::{Answer, Session};

pub const COMMANDS: &[Command] = &[
    Command {
        usage: ":step [EXPR|F]",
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

/// The expression that is being stepped through.
#[derive(Clone)]
pub(in crate::session) struct Stepping {
    pub stepper: Stepper,
    /// The types that its undeclared variables were given.
    assumed: Assumed,
}

impl Session {
    pub(in crate::session) fn start_stepper(&mut self, typed: Typed<Id>) -> Result<Answer> {
        let assumed = typed.findings.assumed.clone();
        let stepper = self.separate_stepper(typed);
        self.cancel.check()?;
        self.program_stepper = None;
        self.stepping = Some(Stepping {
            stepper,
            assumed: assumed.clone(),
        });

        let mut state = state_after(self, Progress::default(), Span::default())?;
        state.assumed = assumed;
        Ok(Answer::State(state))
    }

    /// How many steps in the stepper is, if it is running.
    pub fn stepping_depth(&self) -> Option<usize> {
        if let Some(stepper) = &self.program_stepper {
            return Some(stepper.depth());
        }
        let stepping = self.stepping.as_ref()?;
        Some(stepping.stepper.depth())
    }

    /// Whether the stepper is running, and has a move left.
    pub fn has_moves(&mut self) -> bool {
        if let Some(stepper) = &self.program_stepper {
            return stepper.next_step().is_some();
        }
        let Some(stepping) = &mut self.stepping else {
            return false;
        };
        count_moves(&mut stepping.stepper, &self.rules).is_ok_and(|count| count > 0)
    }
}

fn count_moves(stepper: &mut Stepper, rules: &RuleSet) -> Result<usize> {
    // With no detail, every move is counted as omitted.
    Ok(stepper.moves(rules, Detail::NONE)?.omitted)
}

/// An error unless the stepper is running.
fn running(stepping: &mut Option<Stepping>, span: Span) -> Result<&mut Stepping> {
    stepping.as_mut().ok_or_else(|| {
        let error = Diagnostic::new(span, "no expression is being stepped through");
        error.help("start with `:step EXPR`")
    })
}

/// Takes note of `progress`, makes the expression as it stands `_`, and lists the next moves.
fn state_after(session: &mut Session, progress: Progress, span: Span) -> Result<Box<State>> {
    for &rule in &progress.fired {
        *session.fired.entry(rule).or_default() += 1;
    }
    session.warn_of_loop(&progress.looping, Endless::Cycle, span);
    if progress.is_out_of_room {
        session.warn_of_node_limit(span);
    }

    let Stepping { stepper, assumed } = running(&mut session.stepping, span)?;
    let moves = stepper.moves(&session.rules, session.settings.detail())?;
    let expansions = stepper.expansions(&session.rules, session.settings.detail())?;
    let whole = stepper.whole();
    let last = LastResult::of_nodes(&stepper.arena, stepper.input, whole, assumed.clone());
    session.scope.last = Some(last);

    let state = State {
        arena: stepper.arena.clone(),
        whole,
        depth: stepper.depth(),
        progress,
        moves,
        expansions,
        assumed: Vec::new(),
    };
    session.warn_of_hazards(&state.arena, &state.progress.hazards, span);
    Ok(Box::new(state))
}

fn step(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    if arguments.is_at_end() && session.stepping.is_some() {
        return state_after(session, Progress::default(), arguments.span()).map(Answer::State);
    }
    if let Some(stepper) = session
        .program_stepper
        .clone()
        .filter(|_| arguments.is_at_end())
    {
        return in_function::go(session, stepper, Request::Show, arguments.span());
    }
    if session.is_function_next(*arguments) {
        return in_function::start(session, arguments);
    }
    let typed = typed_argument(session, arguments)?;
    session.start_stepper(typed)
}

fn next(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    arguments.end()?;
    let span = arguments.span();
    if let Some(stepper) = session.program_stepper.clone() {
        return in_function::go(session, stepper, Request::Next, span);
    }
    let stepper = &mut running(&mut session.stepping, span)?.stepper;
    let progress = stepper.apply(&session.rules, 0, session.settings.detail())?;
    state_after(session, progress, span).map(Answer::State)
}

fn apply(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    let (number, span) = arguments.number("the number of a move")?;
    arguments.end()?;
    if let Some(stepper) = session.program_stepper.clone() {
        return in_function::go(session, stepper, Request::Apply(number), span);
    }
    let stepper = &mut running(&mut session.stepping, arguments.span())?.stepper;

    let rules = &session.rules;
    let detail = session.settings.detail();
    let ordinary = count_moves(stepper, rules)?;
    // The user counts from 1, and on through the expansions.
    if let Some(position) = number.checked_sub(1) {
        let progress = match position.checked_sub(ordinary) {
            None => stepper.apply(rules, position, detail)?,
            Some(position) => stepper.expand(rules, position, detail)?,
        };
        if !progress.fired.is_empty() {
            return state_after(session, progress, span).map(Answer::State);
        }
    }
    let help = match ordinary + stepper.expansions(rules, Detail::NONE)?.omitted {
        0 => "no move is left".to_owned(),
        count => format!("the moves go from 1 to {count}"),
    };
    Err(Diagnostic::new(span, format!("there is no move {number}")).help(help))
}

fn back(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    arguments.end()?;
    let span = arguments.span();
    if let Some(stepper) = session.program_stepper.clone() {
        return in_function::go(session, stepper, Request::Back, span);
    }
    let stepper = &mut running(&mut session.stepping, span)?.stepper;
    if !stepper.back() {
        return Err(Diagnostic::new(span, "there is no step to take back"));
    }
    state_after(session, Progress::default(), span).map(Answer::State)
}

fn run(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    arguments.end()?;
    let span = arguments.span();
    if let Some(stepper) = session.program_stepper.clone() {
        return in_function::go(session, stepper, Request::Run, span);
    }
    let stepper = &mut running(&mut session.stepping, span)?.stepper;
    let detail = session.settings.optional_detail();
    let is_breakpoint = |rule| session.breakpoints.contains(&rule);
    let progress = stepper.run(&session.rules, detail, is_breakpoint)?;
    state_after(session, progress, span).map(Answer::State)
}

fn stop(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    arguments.end()?;
    if session.program_stepper.take().is_none() {
        running(&mut session.stepping, arguments.span())?;
    }
    session.stepping = None;
    Ok(Answer::Done("left the stepper".to_owned()))
}

fn set_breakpoints(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    let mut words = arguments.labels()?;
    if words.is_empty() {
        return Ok(Answer::Table(breakpoint_table(session)));
    }
    let is_off = words.pop_if(|word| word.text == "off").is_some();
    let mut rule_words = words.clone();
    let passes = rules::take_passes(&session.rules, &mut rule_words);
    let chosen = rules::select(&session.rules, &rule_words)?;
    let of_passes = &mut session.library.breakpoints;
    if is_off {
        of_passes.retain(|pass| !words.is_empty() && !passes.contains(pass));
    } else {
        of_passes.extend(passes);
    }

    let breakpoints = &mut session.breakpoints;
    if !is_off {
        breakpoints.extend(chosen);
        let names = listed(words.iter().map(|word| word.text), "and");
        return Ok(Answer::Done(format!(":run now stops before {names}")));
    }
    if words.is_empty() {
        breakpoints.clear();
    }
    for rule in chosen {
        breakpoints.remove(&rule);
    }
    let left = counted(breakpoints.len() + of_passes.len(), "breakpoint");
    Ok(Answer::Done(format!("{left} left")))
}

fn breakpoint_table(session: &Session) -> Table {
    let mut table = Table::new("breakpoints", &["rule"]).if_empty("no breakpoints");
    for rule in session.rules.ids() {
        if session.breakpoints.contains(&rule) {
            table.add_row([session.rules.name(rule)]);
        }
    }
    for pass in &session.library.breakpoints {
        table.add_row([pass.name()]);
    }
    table
}
