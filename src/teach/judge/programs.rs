//! Answers about programs: a set of variables or blocks, or a cheaper program that does the same.

use super::Judge;
use super::reading::error;
use super::simplifying::Excess;
use crate::diagnostic::{Diagnostic, Result, Span, counted, excerpt, listed};
use crate::program::Function;
use crate::program::block::BlockId;
use crate::program::dataflow::Kind as Problem;
use crate::program::graph::Shape;
use crate::program::interpret::run;
use crate::program::ssa::into_ssa;
use crate::prove::Verdict;
use crate::session::Session;
use crate::session::programs::Linked;
use crate::syntax::{self, Opening};
use crate::teach::exercise::{Field, Kind};
use crate::teach::mark::{Evidence, Mark, Outcome};
use std::collections::BTreeSet;

/// A question whose answer is some of these names.
struct Choice {
    /// What the names are names of.
    noun: &'static str,
    candidates: Vec<String>,
    chosen: BTreeSet<String>,
    /// Why a name that is not chosen is not, as words to follow it.
    why_not: &'static str,
}

fn block_named(function: &Function, field: &Field) -> Result<BlockId> {
    let name = field.prose();
    let reachable = Shape::of(function).graph.order;
    let labels = reachable.iter().map(|&block| function.label(block));
    let unknown = || {
        field
            .error(format!(
                "no block that control reaches is called `{}`",
                excerpt(&name)
            ))
            .suggest(&name, labels)
    };
    reachable
        .iter()
        .copied()
        .find(|&block| function.label(block) == name)
        .ok_or_else(unknown)
}

fn variable_names(function: &Function) -> Vec<String> {
    let variables = function
        .arena
        .ids_from(0)
        .filter(|&id| function.is_variable(id));
    variables
        .map(|variable| function.arena.name(variable).to_owned())
        .collect()
}

fn labels(function: &Function, blocks: impl IntoIterator<Item = BlockId>) -> Vec<String> {
    blocks
        .into_iter()
        .map(|block| function.label(block).to_owned())
        .collect()
}

fn live_variables(function: &Function, field: &Field) -> Result<Choice> {
    let block = block_named(function, field)?;
    let rows = Problem::Live
        .solve(function)
        .map_err(|message| field.error(message))?
        .rows;
    Ok(Choice {
        noun: "variable",
        candidates: variable_names(function),
        chosen: rows
            .into_iter()
            .filter(|row| row.block == block)
            .flat_map(|row| row.at_start)
            .collect(),
        why_not: "is not live there: no path from there reads it before assigning it",
    })
}

fn dominators(function: &Function, field: &Field) -> Result<Choice> {
    let parents = Shape::of(function).dominators.parents;
    let upward =
        std::iter::successors(Some(block_named(function, field)?), |&block| parents[block]);
    Ok(Choice {
        noun: "block",
        candidates: labels(function, function.block_ids()),
        chosen: labels(function, upward).into_iter().collect(),
        why_not: "does not dominate it: some path from the entry gets there without it",
    })
}

fn phis(function: &Function, field: &Field) -> Result<Choice> {
    let name = field.prose();
    let variables = variable_names(function);
    if !variables.contains(&name) {
        return Err(field
            .error(format!("there is no variable `{}`", excerpt(&name)))
            .suggest(&name, variables));
    }
    let mut converted = function.reachable_part();
    let mut meetings = into_ssa(&mut converted).meetings;
    meetings
        .retain(|meeting| meeting.phi.is_some() && function.arena.name(meeting.variable) == name);
    Ok(Choice {
        noun: "block",
        candidates: labels(function, function.block_ids()),
        chosen: labels(function, meetings.iter().map(|meeting| meeting.block))
            .into_iter()
            .collect(),
        why_not: "needs no phi: only one version of the variable arrives there, or none is read",
    })
}

impl Choice {
    fn read(&self, answer: &str) -> Result<BTreeSet<String>> {
        let is_separator = |character: char| character.is_whitespace() || ",{}".contains(character);
        let mut names = BTreeSet::new();
        for word in answer.split(is_separator).filter(|word| !word.is_empty()) {
            if self.candidates.iter().any(|known| known == word) {
                names.insert(word.to_owned());
            } else if !matches!(word, "none" | "-") {
                let unknown = error(
                    answer,
                    format!("there is no {} `{}`", self.noun, excerpt(word)),
                );
                return Err(unknown
                    .help("list names with commas between, or write `none`")
                    .suggest(word, &self.candidates));
            }
        }
        Ok(names)
    }

    fn mark(&self, answer: &str) -> Result<Mark> {
        let names = self.read(answer)?;
        if let Some(extra) = names.difference(&self.chosen).next() {
            return Ok(Mark::wrong(format!("`{extra}` {}", self.why_not)));
        }
        Ok(match self.chosen.len() - names.len() {
            0 => Mark::right(format!(
                "that is the whole set, of {}",
                counted(names.len(), self.noun)
            )),
            missing => Mark::wrong(format!("your set lacks {}", counted(missing, self.noun))),
        })
    }
}

impl Judge<'_> {
    /// The program that the exercise is about.
    pub(super) fn program(&self) -> &Linked {
        self.program
            .as_ref()
            .expect("an exercise on a program has defined it")
    }

    /// `field` is the one that names the block or the variable.
    fn set_question(&self, field: &Field) -> Result<Choice> {
        let function = &self.program().function;
        match self.exercise.kind {
            Kind::Live => live_variables(function, field),
            Kind::Dominators => dominators(function, field),
            _ => phis(function, field),
        }
    }

    pub(super) fn check_place(&self, field: &Field) -> Result<()> {
        self.set_question(field).map(drop)
    }

    pub(super) fn mark_set(&self, answer: &str) -> Result<Mark> {
        self.set_question(self.exercise.place())?.mark(answer)
    }

    pub(super) fn right_set(&self) -> Option<String> {
        let names = Vec::from_iter(self.set_question(self.exercise.place()).ok()?.chosen);
        Some(if names.is_empty() {
            "none".to_owned()
        } else {
            names.join(", ")
        })
    }

    /// The instructions that a program executes on the arguments in `field`, or `None` if it does not come to its end.
    fn executed(&self, linked: &Linked, field: &Field) -> Result<Option<u64>> {
        let input = self
            .session
            .clone()
            .read_input(field.value(), &linked.function)?;
        let run = run(
            &linked.program,
            &linked.function,
            input,
            self.session.settings.limits,
            &self.session.cancel,
        );
        Ok(run.ending.ok().map(|_| run.executed))
    }

    pub(super) fn check_input(&self, field: &Field) -> Result<()> {
        match self.executed(self.program(), field)? {
            Some(_) => Ok(()),
            None => Err(field.error("the program does not come to its end on these arguments")),
        }
    }

    /// An answer is a whole definition, or only the statements of one.
    fn read_program(&self, answer: &str, session: &mut Session) -> Result<Linked> {
        let subject = &self.program().function;
        session.declare_inputs(subject);
        if matches!(
            syntax::opening(answer.trim_start()),
            Some(Opening::Function | Opening::Block)
        ) {
            return session.define_program(answer);
        }
        let trimmed = answer.trim();
        let is_braced = trimmed.starts_with('{') && trimmed.ends_with('}');
        let [open, close] = if is_braced { ["", ""] } else { ["{", "\n}"] };
        let before = format!("{}{open}", subject.writer().signature());
        let text = format!(
            "{before}{}{close}{}",
            answer.trim_end(),
            subject.writer().live_list()
        );
        session.define_program(&text).map_err(|error| {
            let [start, end] = [error.span.start, error.span.end]
                .map(|at| at.saturating_sub(before.len()).min(answer.len()));
            Diagnostic {
                span: Span::new(start, end),
                ..error
            }
        })
    }

    pub(super) fn mark_program(&self, answer: &str) -> Result<Mark> {
        let subject = self.program();
        let mut session = self.session.clone();
        let own = self.read_program(answer, &mut session)?;
        if own.function.callees().contains(&subject.function.name)
            || own.function.callees().contains(&own.function.name)
        {
            return Err(error(
                answer,
                "an answer may call only the functions that the exercise sets up",
            ));
        }
        // The set-up's functions are the same on both sides, and a call of the subject means the subject.
        let mut program = own.program.clone();
        for function in subject.program.functions() {
            program.define(function.clone());
        }
        let judgement = session
            .judge_functions(&program, &subject.function, &own.function)
            .map_err(|message| error(answer, message))?
            .judgement;

        let evidence = match (judgement.verdict, &judgement.difference) {
            (_, Some(difference)) => {
                let reason = format!(
                    "at {} the original {}, and the answer {}",
                    difference.input_text(),
                    difference.left,
                    difference.right
                );
                return Ok(Mark::wrong(reason));
            }
            (Verdict::Proved, _) => Evidence::Proved,
            (Verdict::Tested, _) => Evidence::Tested,
            _ => {
                return Ok(Mark::new(
                    Outcome::Undecided,
                    None,
                    judgement.message.trim_end_matches('.'),
                ));
            }
        };
        let same = format!("it does the same ({})", evidence.name());
        Ok(match self.measure(&Linked { program, ..own })? {
            Ok(sizes) => Mark::new(
                Outcome::Right,
                Some(evidence),
                format!("{same}, and {}", listed(sizes, "and")),
            ),
            Err(Excess { outcome, complaint }) => {
                Mark::new(outcome, Some(evidence), format!("{same}, but {complaint}"))
            }
        })
    }

    /// What the answer measures by each limit of the exercise, or the first limit that it passes.
    fn measure(&self, own: &Linked) -> Result<std::result::Result<Vec<String>, Excess>> {
        let function = &own.function;
        let limits = self.exercise.limits;
        let mut measures = Vec::new();
        if let Some(most) = limits.count {
            measures.push((
                function.size() as u64,
                most as u64,
                format!("has {}", counted(function.size(), "instruction")),
            ));
        }
        if let Some(most) = limits.cost {
            let cost = function.price(&self.session.rules.costs);
            measures.push((cost, most, format!("costs {cost}")));
        }
        if let Some(most) = limits.executed {
            for field in self.exercise.all("on") {
                let executed = self
                    .executed(own, field)?
                    .unwrap_or(self.session.settings.limits.instructions);
                measures.push((
                    executed,
                    most,
                    format!(
                        "executes {} on {}",
                        counted(executed as usize, "instruction"),
                        field.prose()
                    ),
                ));
            }
        }
        Ok(
            match measures.iter().find(|(found, most, _)| found > most) {
                Some((_, most, words)) => Err(Excess {
                    outcome: Outcome::TooLarge,
                    complaint: format!("{words}, and the limit is {most}"),
                }),
                None => Ok(measures.into_iter().map(|(.., words)| words).collect()),
            },
        )
    }
}
