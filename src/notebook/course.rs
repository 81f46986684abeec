//! Lessons and exercises for the page.
//!
//! Nothing is kept of an attempt: the page sends the hints and the moves so far with each new line.
//! So a reload, or an engine that was stopped, takes a student back to just where they were.

use super::Reply;
use super::files::{self, OpenFiles, Texts};
use super::outputs::{Output, Outputs, painted};
use super::switches::{self, Switches};
use crate::diagnostic::{Cancel, Diagnostic, Result, excerpt, placeless};
use crate::render::teaching::{lesson as notices, sheet};
use crate::render::views::{self, code, prose};
use crate::session::Source as File;
use crate::teach::course::{self, LESSONS};
use crate::teach::{Attempt, Exercise, Fault, Judge, Lesson, Origin, Part, Question, Response};
use serde::Deserialize;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::rc::Rc;

/// A built-in lesson by its name, or a file with its text and those that it may load.
#[derive(Deserialize)]
pub struct Source {
    name: String,
    text: Option<String>,
    #[serde(default)]
    files: Texts,
}

/// What a student did at an exercise.
#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Line {
    Typed { text: String },
    Hint,
    Solution,
}

/// By the names of their exercises.
pub type Answers = BTreeMap<String, String>;

impl Source {
    fn read(&self) -> Result<Lesson> {
        files::open(&self.files);
        let built_in = || course::find(&self.name).map(|position| LESSONS[position].text);
        let Some(text) = self.text.as_deref().or_else(built_in) else {
            return Err(placeless(format!(
                "there is no lesson called `{}`",
                excerpt(&self.name)
            )));
        };
        let lesson = Lesson::read(text).map_err(|fault| self.refusal(fault))?;
        if lesson.parts.is_empty() {
            return Err(placeless(format!(
                "{} holds no paragraph, statement or exercise",
                self.name
            )));
        }
        Ok(lesson)
    }

    fn judge<'a>(&self, exercise: &'a Exercise) -> Result<Judge<'a>> {
        let origin = Origin {
            host: || Rc::new(OpenFiles),
            file: &self.name,
        };
        Judge::new(exercise, origin, Cancel::default()).map_err(|fault| self.refusal(fault))
    }

    fn refusal(&self, fault: Fault) -> Diagnostic {
        let (line, _) = fault.place.position(fault.diagnostic.span.start);
        let message = format!(
            "{} cannot be used until line {line} is mended: {}",
            self.name, fault.diagnostic.message
        );
        Diagnostic {
            message,
            ..fault.diagnostic
        }
    }
}

/// All parts of a lesson, with the answers to its statements. Those are added to `shown`.
pub fn lesson(
    source: &Source,
    width: usize,
    outputs: &mut Outputs,
    shown: &mut Vec<Rc<Output>>,
) -> Reply {
    let lesson = source.read()?;
    let mut session = Switches::default().session(switches::for_page())?;
    let mut file = File::default();
    let mut parts = Vec::new();
    for part in &lesson.parts {
        parts.push(match part {
            Part::Paragraph(text) => json!({"kind": "paragraph", "text": prose(text)}),
            Part::Statement(statement) => {
                let own = outputs.run(&mut session, statement, &mut file, shown.iter());
                let comment = statement.comment.lines().map(|line| format!("# {line}\n"));
                let typed = comment.collect::<String>() + statement.text();
                let part = json!({"kind": "statement", "statement": code(&typed), "outputs": painted(&own, width)});
                shown.extend(own);
                part
            }
            Part::Exercise(exercise) => question(&source.judge(exercise)?.question()),
        });
    }
    Ok(json!({"title": lesson.title.as_ref().unwrap_or(&source.name), "parts": parts}))
}

fn question(question: &Question) -> Value {
    let lines = question
        .lines
        .iter()
        .map(|line| json!({"label": line.label, "code": code(&line.code)}));
    json!({
        "kind": "exercise",
        "name": question.name,
        "text": prose(&question.text),
        "lines": lines.collect::<Value>(),
        "form": prose(&format!("Answer with {}.", question.form)),
        "isStepped": question.is_stepped,
    })
}

/// The responses to the last of `lines`. With none, it is what comes with the question.
pub fn attempt(
    source: &Source,
    name: &str,
    lines: &[Line],
    width: usize,
    outputs: &mut Outputs,
    shown: &mut Vec<Rc<Output>>,
) -> Reply {
    let lesson = source.read()?;
    let exercise = lesson.exercises().find(|exercise| exercise.name == name);
    let exercise =
        exercise.ok_or_else(|| placeless(format!("no exercise is called `{}`", excerpt(name))))?;
    let mut attempt = Attempt::new(source.judge(exercise)?);
    let mut responses = Vec::from_iter(attempt.start());
    for line in lines {
        responses = attempt.respond(match line {
            Line::Typed { text } => text,
            Line::Hint => ":hint",
            Line::Solution => ":solution",
        });
    }

    let notice = |kind: &str, label: &str, text: &str| json!({"kind": kind, "label": label, "text": prose(text)});
    let mut told = Vec::new();
    let mut ending = None;
    for response in responses {
        let mut show = |own: Vec<Rc<Output>>| {
            let painted = painted(&own, width);
            shown.extend(own);
            painted
        };
        told.push(match response {
            Response::Marked(mark) => {
                ending = mark.is_right().then_some("solved");
                let (style, label) = notices::verdict(&mark);
                let mut told = notice("mark", label, &format!("{}.", mark.reason));
                told["style"] = style.name().into();
                told
            }
            Response::Hint { number, total, text } => notice("hint", &format!("Hint {number} of {total}:"), &text),
            Response::Solution(text) => {
                ending = Some("passed");
                json!({"kind": "solution", "label": "A solution:", "text": views::code(&text)})
            }
            Response::Skipped => {
                ending = Some("passed");
                continue;
            }
            Response::Question => continue,
            Response::Remark(text) => notice("remark", "", &text),
            Response::Stepped(report) => {
                let mut painted = show(vec![outputs.add(*report, attempt.session())]);
                // The student has to choose each move.
                if let Some(Value::Array(actions)) = painted.pointer_mut("/0/view/actions") {
                    actions.retain(|action| action["statement"] != ":run");
                }
                json!({"kind": "position", "outputs": painted})
            }
            Response::Experiment(text) => {
                json!({"kind": "experiment", "outputs": show(outputs.run_all(&mut attempt.session().clone(), &text))})
            }
        });
    }
    let explanation = exercise.explanation().filter(|_| ending.is_some());
    told.extend(explanation.map(|text| notice("remark", "", &text)));
    Ok(json!({"responses": told, "ending": ending, "moves": attempt.moves()}))
}

/// The sheet of `pleat grade --sheet`, filled in.
pub fn answer_file(source: &Source, answers: &Answers) -> Reply {
    let lesson = source.read()?;
    let questions = lesson
        .exercises()
        .map(|exercise| Ok(source.judge(exercise)?.question()));
    let questions: Vec<Question> = questions.collect::<Result<_>>()?;
    let answer = |question: &Question| answers.get(&question.name).map_or("", |text| text.trim());
    Ok(sheet::filled_in(lesson.title.as_deref(), &questions, answer).into())
}
