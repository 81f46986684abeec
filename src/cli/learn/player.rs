//! Takes a student through one lesson.

use super::console::Console;
use super::progress_file::ProgressFile;
use super::{Source, host, refuse_at};
use crate::cli::Stop;
use crate::diagnostic::listed;
use crate::render::diagnostics::Severity;
use crate::render::teaching::lesson::Notice;
use crate::session::{self, Answer, Session};
use crate::syntax::RawStatement;
use crate::teach::{Attempt, Judge, Mark, Origin, Part, Response};

/// How an exercise ended.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Ending {
    Solved,
    /// Skipped, or given up for its solution.
    Passed,
    /// Only shown, since the input has ended.
    Unanswered,
    Left,
}

/// Plays `source` from where it was left, and says whether the student came to its end.
pub fn play(
    source: &Source,
    start: &Session,
    restarts: bool,
    progress: &mut ProgressFile,
    console: &mut Console,
) -> Result<bool, Stop> {
    let (lesson, key, mut session) = (&source.lesson, &*source.key, start.clone());
    let judges = lesson
        .exercises()
        .map(|exercise| Judge::new(exercise, Origin { host, file: key }, start.cancel.clone()));
    let judges: Vec<Judge> = judges
        .collect::<Result<_, _>>()
        .map_err(|fault| refuse_at(&fault, &source.path, console.output))?;
    let (total, mut judges) = (judges.len(), judges.into_iter().zip(1..));
    let standing = progress.get().standing(key);
    let first = standing
        .after
        .as_ref()
        .filter(|_| !restarts)
        .and_then(|name| lesson.position_after(name))
        .unwrap_or(0);
    console.tell(&Notice::Title(&source.title()));
    if first > 0 {
        console.tell(&Notice::Remark(
            "This is where you left off. With --restart the lesson starts over.",
        ));
    }
    let (mut file, mut has_news, mut is_read_only) =
        (session::Source::file(&source.path), false, false);
    for (at, part) in lesson.parts.iter().enumerate() {
        if !matches!(part, Part::Statement(_)) && std::mem::take(&mut has_news) {
            console.lend(&session);
            if console.pause()?.is_break() {
                return Ok(false);
            }
        }
        match part {
            Part::Paragraph(text) if at >= first => console.tell(&Notice::Paragraph(text)),
            Part::Paragraph(_) => {}
            Part::Statement(statement) if at < first => session.within_file(key, |session| {
                session.run(statement, &mut file, &mut |_, _| {})
            }),
            Part::Statement(statement) => {
                has_news |=
                    session.within_file(key, |session| show(statement, session, &mut file, console))
            }
            Part::Exercise(exercise) => {
                let Some((judge, number)) = judges.next().filter(|_| at >= first) else {
                    continue;
                };
                let ending = ask(
                    judge,
                    (number, total),
                    standing.solved.contains(&exercise.name),
                    console,
                )?;
                // More traces would push the verdict off the screen before it is read.
                let coming = lesson.parts[at + 1..]
                    .iter()
                    .find(|part| !matches!(part, Part::Paragraph(_)));
                if ending != Ending::Left && matches!(coming, Some(Part::Statement(_))) {
                    has_news = true;
                }
                match ending {
                    Ending::Left => return Ok(false),
                    Ending::Unanswered => is_read_only = true,
                    Ending::Solved | Ending::Passed => {
                        progress.update(console.output, |progress| {
                            let standing = progress.work_on(key);
                            standing
                                .solved
                                .extend((ending == Ending::Solved).then(|| exercise.name.clone()));
                            standing.after = Some(exercise.name.clone());
                        })
                    }
                }
            }
        }
        console.output.check()?;
    }
    if is_read_only {
        return Ok(false);
    }
    console.lend(&session);
    progress.update(console.output, |progress| {
        let standing = progress.work_on(key);
        (standing.after, standing.finished) = (None, true);
    });
    let solved = progress.get().standing(key).solved;
    let open: Vec<&str> = lesson
        .exercises()
        .map(|one| &*one.name)
        .filter(|name| !solved.contains(*name))
        .collect();
    let open = if open.is_empty() {
        String::new()
    } else {
        format!(" Still open: {}.", listed(&open, "and"))
    };
    let solved = lesson
        .exercises()
        .filter(|one| solved.contains(&one.name))
        .count();
    if total > 0 {
        console.tell(&Notice::Paragraph(&format!(
            "That ends the lesson, with {solved} of {total} exercises solved.{open}"
        )));
    }
    Ok(true)
}

/// Runs a statement of the lesson as if the student had typed it, and says whether there is an answer to look at.
fn show(
    statement: &RawStatement,
    session: &mut Session,
    file: &mut session::Source,
    console: &mut Console,
) -> bool {
    let description = if statement.comment.is_empty() {
        String::new()
    } else {
        format!("# {}\n", statement.comment)
    };
    console.tell(&Notice::Typed(&(description + statement.text())));
    let mut has_answer = false;
    session.cancel.set(false);
    session.run(statement, file, &mut |session, report| {
        has_answer |= !matches!(report.answer, Ok(Answer::Nothing | Answer::Done(_)));
        console.has_broken_statement |= report.answer.is_err();
        console.output.report(session, &report);
        console.output.keep(session, report);
    });
    has_answer
}

fn ask(
    judge: Judge,
    (number, total): (usize, usize),
    was_solved: bool,
    console: &mut Console,
) -> Result<Ending, Stop> {
    let exercise = judge.exercise;
    let question = judge.question();
    let mut attempt = Attempt::new(judge);
    console.lend(attempt.session());
    let (mut responses, mut line) = (vec![Response::Question], String::new());
    responses.extend(attempt.start());
    let (prompt, how) = match question.is_stepped {
        true => (
            "move » ",
            "Type a move's number; :back undoes one.".to_owned(),
        ),
        false => ("answer » ", format!("Answer with {}.", question.form)),
    };
    let before = if was_solved {
        " You have solved this before."
    } else {
        ""
    };
    let how = format!("{how} There is also :hint, :skip and :help.{before}");
    responses.extend((!console.is_absent()).then(|| Response::Remark(how.clone())));
    loop {
        let mut ending = None;
        for response in responses {
            match response {
                Response::Question => console.tell(&Notice::Question {
                    question: &question,
                    number,
                    total,
                }),
                Response::Marked(mark) => {
                    tell_mark(&exercise.name, &mark, &line, console);
                    ending = mark.is_right().then_some(Ending::Solved);
                }
                Response::Hint {
                    number,
                    total,
                    text,
                } => console.tell(&Notice::Hint {
                    number,
                    total,
                    text: &text,
                }),
                Response::Stepped(_) if console.output.is_handout() => {}
                Response::Stepped(report) => {
                    console.show_moves(attempt.session(), &report);
                    console.output.keep(attempt.session(), *report);
                }
                Response::Remark(text) => console.tell(&Notice::Remark(&text)),
                Response::Solution(text) => {
                    console.tell(&Notice::Solution(&text));
                    ending = Some(Ending::Passed);
                }
                Response::Skipped => return Ok(Ending::Passed),
                Response::Experiment(text) if console.experiment(&text).is_break() => {
                    return Ok(Ending::Left);
                }
                Response::Experiment(_) => {}
            }
        }
        if let Some(ending) = ending {
            exercise
                .explanation()
                .iter()
                .for_each(|text| console.tell(&Notice::Explanation(text)));
            return Ok(ending);
        }
        line = match console.read(prompt)? {
            Some(line) => line.trim().to_owned(),
            None => {
                return Ok(if console.is_terminal() {
                    Ending::Left
                } else {
                    Ending::Unanswered
                });
            }
        };
        responses = match line.is_empty() || line.starts_with('#') {
            true => console
                .is_terminal()
                .then(|| Response::Remark(how.clone()))
                .into_iter()
                .collect(),
            false => attempt.respond(&line),
        };
    }
}

/// An answer that cannot be read gets a caret, as any statement would.
fn tell_mark(exercise: &str, mark: &Mark, answer: &str, console: &mut Console) {
    match mark.fault.as_ref().filter(|_| !console.output.is_json) {
        Some(fault) => {
            let place = RawStatement {
                lines: answer.into(),
                range: 0..answer.len(),
                line: 1,
                comment: String::new(),
                fault: None,
            };
            console
                .output
                .complain(fault, Severity::Error, Some((&place, "")));
        }
        None => console.tell(&Notice::Marked { exercise, mark }),
    }
}
