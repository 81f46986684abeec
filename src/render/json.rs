//! Answers as JSON objects. Scripts rely on these fields: add to them, and never rename or drop one.

use super::values;
use crate::analysis::Facts;
use crate::diagnostic::Diagnostic;
use crate::ir::Arena;
use crate::rewrite::{HeldBack, Step, Steps, Trace, Why};
use crate::session::answer::{
    Assumed, Cell, Evolution, Layout, Outline, Paragraph, Program, Simplified, State, Table,
};
use crate::session::{Answer, Report, Session, ValueStyle};
use crate::syntax::{Printed, print};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};
use std::rc::Rc;

/// An object under construction, with its fields in the order in which they came.
pub struct Object(Vec<(String, Field)>);

/// The paths of a long trace have millions of numbers, which as `Value`s would take gigabytes.
#[derive(Serialize)]
#[serde(untagged)]
enum Field {
    Value(Value),
    Objects(Vec<Object>),
    Path(Rc<[u32]>),
}

impl Object {
    pub fn new(kind: &str) -> Object {
        Object(Vec::with_capacity(8)).with("kind", kind)
    }

    pub fn plain() -> Object {
        Object(Vec::new())
    }

    pub fn with(self, name: &str, value: impl Into<Value>) -> Object {
        self.with_field(name, Field::Value(value.into()))
    }

    fn with_field(mut self, name: &str, field: Field) -> Object {
        match self.0.iter_mut().find(|(own, _)| own == name) {
            Some((_, earlier)) => *earlier = field,
            None => self.0.push((name.to_owned(), field)),
        }
        self
    }

    /// Adds a field unless it would be null, zero or empty.
    pub fn with_any(self, name: &str, value: impl Into<Value>) -> Object {
        match value.into() {
            Value::Null => self,
            Value::Array(items) if items.is_empty() => self,
            Value::Object(fields) if fields.is_empty() => self,
            value if value == 0 || value == "" => self,
            value => self.with(name, value),
        }
    }
}

impl Serialize for Object {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, field)| (name, field)))
    }
}

impl From<Object> for Value {
    fn from(object: Object) -> Value {
        json!(object)
    }
}

pub fn list<T, U: Into<Value>>(
    items: impl IntoIterator<Item = T>,
    item: impl FnMut(T) -> U,
) -> Value {
    items.into_iter().map(item).collect()
}

/// The objects for one report: its answer with any warnings, or else each warning alone.
pub fn objects(report: &Report, session: &Session) -> Vec<Object> {
    let located = |kind: &str, diagnostic: &Diagnostic| {
        let (line, column) = report.statement.position(diagnostic.span.start);
        Object::new(kind)
            .with("message", diagnostic.full_message())
            .with("line", line)
            .with("column", column)
            .with_any("file", &*report.source)
    };
    match report.answer.as_ref().map_or_else(
        |error| Some(located("error", error)),
        |found| answer(found, session),
    ) {
        Some(object) => {
            vec![object.with_any("warnings", list(&report.warnings, Diagnostic::full_message))]
        }
        None => report
            .warnings
            .iter()
            .map(|warning| located("warning", warning))
            .collect(),
    }
}

/// An object as one line. JSON lets some control characters through that a terminal would obey, so those are escaped too.
pub fn line(object: &impl Serialize) -> String {
    let (text, steers) = (
        serde_json::to_string(object).expect("every key is a string"),
        super::page::steers_terminal,
    );
    let escaped = |c: char| {
        if steers(c) {
            format!("\\u{:04x}", u32::from(c))
        } else {
            c.to_string()
        }
    };
    if text.contains(steers) {
        text.chars().map(escaped).collect()
    } else {
        text
    }
}

/// A failure that belongs to no statement.
pub fn failure(message: &str) -> Value {
    Object::new("error")
        .with("message", message)
        .with("line", 0)
        .with("column", 0)
        .into()
}

fn answer(answer: &Answer, session: &Session) -> Option<Object> {
    Some(match answer {
        Answer::Nothing | Answer::Done(_) | Answer::Quit | Answer::Load(_) => return None,
        Answer::Simplified(found) => simplified(Object::new("simplify"), found, session),
        Answer::Type {
            ty,
            assumed: types,
            parts,
        } => {
            let object = Object::new("type")
                .with("type", &**ty)
                .with_any("assumed", assumed(types));
            parts
                .iter()
                .fold(object, |object, parts| outline(object, parts, "reason"))
        }
        Answer::Value(found) => Object::new("value")
            .with("value", values::text(&found.lanes))
            .with("type", found.ty.to_string())
            .with("hex", values::pattern(&found.lanes, ValueStyle::Hex))
            .with_any(
                "bits",
                (found.style == ValueStyle::Bits)
                    .then(|| values::pattern(&found.lanes, ValueStyle::Bits)),
            )
            .with_any("assumed", assumed(&found.assumed)),
        Answer::Dependencies(found) => Object::new("deps").with("deps", &found[..]),
        Answer::Constants { constants, .. } => {
            Object::new("constants").with("constants", &constants[..])
        }
        Answer::Facts(parts) => outline(Object::new("facts"), parts, "facts"),
        Answer::Programs { kind, programs } => {
            programs
                .iter()
                .fold(Object::new(kind), |object, found| match found.title {
                    "" => program(object, found),
                    title => object.with(title, program(Object::plain(), found)),
                })
        }
        Answer::Loop(found) => Object::new("loop")
            .with("loop", &*found.name)
            .with(
                "variables",
                list(&found.variables, |variable| evolution(variable, session)),
            )
            .with("iterations", rows(&found.iterations)),
        Answer::State(found) => state(found, session),
        Answer::Why(found) => why(Object::new("why"), found, session),
        Answer::NearMisses(misses) => {
            let object = match misses.first() {
                Some(nearest) => why(Object::new("why"), nearest, session),
                None => Object::new("why")
                    .with("reason", "shape")
                    .with("message", "no rule comes near"),
            };
            object.with(
                "misses",
                list(misses, |miss| why(Object::plain(), miss, session)),
            )
        }
        Answer::Expect(found) => simplified(
            Object::new("expect")
                .with("passed", found.has_passed)
                .with("expected", &*found.expected),
            &found.found,
            session,
        ),
        Answer::Comparison(found) => Object::new("compare")
            .with("shared_steps", found.shared_steps)
            .with(
                "sides",
                list(&found.sides, |(name, run)| {
                    trace(
                        Object::plain().with("setting", &**name),
                        run,
                        &print(&run.arena, run.result),
                        session,
                    )
                }),
            ),
        Answer::Table(table) if table.layout == Layout::Record => table
            .columns
            .iter()
            .zip(&table.rows[0])
            .fold(Object::new(table.kind), |object, (name, found)| {
                object.with_any(name, cell(found))
            }),
        Answer::Table(table) => Object::new(table.kind)
            .with(table.kind, rows(table))
            .with_any("omitted", table.rows_omitted),
        Answer::Proof(proof) => super::proof::json::verdict(proof),
        Answer::Code { kind, text } => Object::new(kind).with("text", &**text),
        Answer::Picture(picture) => {
            let fields = super::teaching::picture_json(picture, session)?;
            fields
                .into_iter()
                .fold(Object::plain(), |object, (name, value)| {
                    object.with(&name, value)
                })
        }
        Answer::Help(paragraphs) => {
            let examples = paragraphs.iter().filter_map(|paragraph| {
                if let Paragraph::Example(example) = paragraph {
                    Some(&**example)
                } else {
                    None
                }
            });
            Object::new("help")
                .with("text", super::text::plain_help(paragraphs))
                .with("examples", examples.collect::<Vec<_>>())
        }
    })
}

fn assumed(types: &Assumed) -> Value {
    types
        .iter()
        .map(|(name, scalar)| (name, scalar.name()))
        .collect()
}

fn simplified(object: Object, found: &Simplified, session: &Session) -> Object {
    let held_back = |note: &HeldBack| {
        let input: Value = note.breaks_at.iter().flatten().cloned().collect();
        let object = Object::plain()
            .with("rule", session.rules.name(note.rule))
            .with("needs", note.needs.names());
        object
            .with("before", &*note.before)
            .with("after", &*note.after)
            .with("result", &*note.result)
            .with_any("breaks_at", input)
            .with_any("cause", note.cause.as_deref())
    };
    let mut object = trace(object, &found.trace, &found.result, session);
    if let Some((_, Field::Objects(steps))) = object.0.iter_mut().find(|(name, _)| name == "steps")
    {
        for (step, verdict) in steps.iter_mut().zip(&found.verdicts) {
            step.0
                .push(("verdict".to_owned(), Field::Value(verdict.name().into())));
        }
    }
    object
        .with_any("assumed", assumed(&found.findings.assumed))
        .with_any("held_back", list(&found.held_back, held_back))
}

fn trace(object: Object, trace: &Trace, result: &str, session: &Session) -> Object {
    let arena = &trace.arena;
    let object = object
        .with("input", print(arena, trace.input))
        .with("result", result)
        .with("type", arena.ty(trace.input).to_string())
        .with("ops_before", arena.count_operations(trace.input))
        .with("ops_after", arena.count_operations(trace.result));
    let object = match session.rules.costs {
        costs if costs == crate::rewrite::Costs::OPERATIONS => object,
        costs => object
            .with("cost_before", costs.of(arena, trace.input))
            .with("cost_after", costs.of(arena, trace.result)),
    };
    let object = object.with_any(
        "saturation",
        trace
            .search
            .map(|search| json!({"rounds": search.rounds, "nodes": search.nodes, "stopped": search.reason().0})),
    );
    if session.settings.is_quiet {
        object
    } else {
        steps(object, "steps", arena, &trace.steps, session)
    }
}

fn steps(object: Object, name: &str, arena: &Arena, steps: &Steps, session: &Session) -> Object {
    let step = |step: &Step| {
        Object::plain()
            .with("rule", session.rules.name(step.rule))
            .with("pass", &*step.pass)
            .with_field("path", Field::Path(step.path.clone()))
            .with("before", print(arena, step.before))
            .with("after", print(arena, step.after))
            .with("assumes", step.assumes.names())
            .with_any("note", &*step.note)
            .with_any(
                "expression",
                session
                    .settings
                    .has_full_steps
                    .then(|| print(arena, step.context)),
            )
    };
    object
        .with_field(name, Field::Objects(steps.kept.iter().map(step).collect()))
        .with_any(&format!("{name}_omitted"), steps.omitted)
}

fn state(state: &State, session: &Session) -> Object {
    let arena = &state.arena;
    let object = Object::new("state")
        .with("result", print(arena, state.whole))
        .with("type", arena.ty(state.whole).to_string())
        .with("depth", state.depth);
    let object = steps(object, "moves", arena, &state.moves, session);
    let object = if session.settings.is_quiet {
        object
    } else {
        steps(object, "steps", arena, &state.progress.steps, session)
    };
    object
        .with_any(
            "stopped_before",
            state
                .progress
                .stopped_before
                .map(|rule| session.rules.name(rule)),
        )
        .with_any("assumed", assumed(&state.assumed))
}

fn why(object: Object, why: &Why, session: &Session) -> Object {
    let Printed { text, marks } = &why.place;
    let object = object
        .with("reason", why.reason.name())
        .with("message", &*why.message)
        .with("rule", session.rules.name(why.rule));
    object.with_any("at", marks.first().map(|mark| mark.of(text)))
}

fn outline(object: Object, outline: &Outline, note_name: &str) -> Object {
    let facts = |object: Object, facts: &Facts| {
        let ranges = facts.int().filter(|_| facts.scalar.is_int()).map(|int| {
            [true, false]
                .map(|signed| <[i128; 2]>::from(int.range(signed)).map(|end| end.to_string()))
        });
        object
            .with_any(
                "range",
                facts.bounds_text().map(|(low, high)| json!([low, high])),
            )
            .with_any("signed_range", ranges.as_ref().map(|ranges| &ranges[0][..]))
            .with_any(
                "unsigned_range",
                ranges.as_ref().map(|ranges| &ranges[1][..]),
            )
            .with_any("bits", facts.bit_pattern())
            .with_any("classes", facts.classes())
            .with_any("assumes", facts.rests_on.names())
    };
    let parts = list(&outline.parts, |part| {
        let object = Object::plain()
            .with("expression", &*part.text)
            .with("depth", part.depth)
            .with_any("type", &*part.ty)
            .with(note_name, &*part.note);
        part.facts.iter().fold(
            part.same_as
                .into_iter()
                .fold(object, |object, first| object.with("same_as", first)),
            facts,
        )
    });
    object
        .with("parts", parts)
        .with_any("parts_omitted", outline.parts_omitted)
}

fn program(object: Object, program: &Program) -> Object {
    let definitions = list(
        &program.definitions,
        |one| json!({"name": one.name, "type": one.ty.to_string(), "value": one.value}),
    );
    object
        .with("definitions", definitions)
        .with_any("definitions_omitted", program.definitions_omitted)
        .with("result", &*program.result)
        .with("type", program.ty.to_string())
}

fn evolution(variable: &Evolution, session: &Session) -> Object {
    let object = Object::plain()
        .with("name", &*variable.name)
        .with("type", variable.ty.to_string())
        .with("start", &*variable.start)
        .with_any("change", variable.change.as_deref());
    let object = match &variable.recurrence {
        Ok(recurrence) => object.with("recurrence", &**recurrence),
        Err(reason) => object.with("reason", &**reason),
    };
    variable
        .derivation
        .iter()
        .filter(|_| !session.settings.is_quiet)
        .fold(object, |object, trace| {
            steps(object, "steps", &trace.arena, &trace.steps, session)
        })
}

fn rows(table: &Table) -> Value {
    list(&table.rows, |row| {
        table
            .columns
            .iter()
            .zip(row.iter().map(cell))
            .collect::<Value>()
    })
}

fn cell(cell: &Cell) -> Value {
    match cell {
        Cell::Text(text) => text.as_str().into(),
        Cell::Count(count) => (*count).into(),
    }
}
