//! The answers that list things: an expression's parts, programs, tables and help.

use super::{Object, list};
use crate::analysis::Facts;
use crate::render::text::plain_help;
use crate::session::answer::{
    Cell, Definition, Layout, Outline, Output, Paragraph, Part, Program, Table,
};
use serde_json::{Value, json};

/// Adds an outline's parts to `object`. Each part's note goes under the name `note_field`.
pub fn with_outline<'a>(object: Object<'a>, outline: &Outline, note_field: &str) -> Object<'a> {
    let parts = list(&outline.parts, |one| part(one, note_field));
    object
        .with("parts", parts)
        .with_any("parts_omitted", outline.parts_omitted)
}

fn part<'a>(part: &Part, note_field: &'a str) -> Object<'a> {
    let object = Object::plain()
        .with("expression", &*part.text)
        .with("depth", part.depth)
        .with_any("type", &*part.ty)
        .with(note_field, &*part.note)
        .with_some("same_as", part.same_as);
    match &part.facts {
        Some(facts) => with_facts(object, facts),
        None => object,
    }
}

/// The ends of ranges are strings, since many readers of JSON would round a 64-bit number.
fn with_facts<'a>(mut object: Object<'a>, facts: &Facts) -> Object<'a> {
    if let Some((low, high)) = facts.bounds_text() {
        object = object.with("range", json!([low, high]));
    }
    if let Some(int) = facts.int()
        && facts.scalar.is_int()
    {
        for (field, is_signed) in [("signed_range", true), ("unsigned_range", false)] {
            let ends = <[i128; 2]>::from(int.range(is_signed));
            object = object.with(field, list(ends, |end| end.to_string()));
        }
    }
    object
        .with_any("bits", facts.bit_pattern())
        .with_any("classes", facts.classes())
        .with_any("assumes", facts.rests_on.names())
}

/// A program with a title is an object under that name. One without gives its fields to the answer.
pub fn programs(kind: &str, programs: &[Program]) -> Object<'static> {
    let mut object = Object::new(kind);
    for program in programs {
        object = if program.title.is_empty() {
            with_program(object, program)
        } else {
            object.with(program.title, with_program(Object::plain(), program))
        };
    }
    object
}

fn with_program<'a>(object: Object<'a>, program: &Program) -> Object<'a> {
    let definitions = list(
        &program.definitions,
        |Definition { name, ty, value }| json!({"name": name, "type": ty.to_string(), "value": value}),
    );
    let first = &program.results[0];
    let mut several = None;
    if program.results.len() > 1 {
        let result = |one: &Output| json!({"result": one.text, "type": one.ty.to_string()});
        several = Some(list(&program.results, result));
    }
    object
        .with("definitions", definitions)
        .with_any("definitions_omitted", program.definitions_omitted)
        .with("result", &*first.text)
        .with("type", first.ty.to_string())
        .with_some("results", several)
}

pub fn table(table: &Table) -> Object<'_> {
    let mut object = Object::new(table.kind);
    if table.layout != Layout::Record {
        return object
            .with(table.kind, rows(table))
            .with_any("omitted", table.rows_omitted);
    }
    for (name, value) in table.columns.iter().zip(&table.rows[0]) {
        object = object.with_any(name, cell(value));
    }
    object
}

/// An object for each row, with a field for each column.
pub fn rows(table: &Table) -> Value {
    list(&table.rows, |row| {
        let fields = table.columns.iter().zip(row.iter().map(cell));
        Value::from_iter(fields)
    })
}

pub fn cell(cell: &Cell) -> Value {
    match cell {
        Cell::Text(text) => text.as_str().into(),
        Cell::Count(count) => (*count).into(),
    }
}

pub fn help(paragraphs: &[Paragraph]) -> Object<'static> {
    let mut examples = Vec::new();
    for paragraph in paragraphs {
        if let Paragraph::Example(example) = paragraph {
            examples.push(example.as_str());
        }
    }
    Object::new("help")
        .with("text", plain_help(paragraphs))
        .with("examples", examples)
}
