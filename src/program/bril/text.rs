//! Bril's text form, read by `grammar/bril.pest` and written back.

use super::form::{Argument, Instruction, Module, Routine, type_text, unsupported};
use crate::diagnostic::{Diagnostic, Result, Span, excerpt};
use pest::Parser;
use pest::error::{Error, ErrorVariant, InputLocation};
use pest::iterators::Pair;
use serde_json::{Value as Json, json};

#[derive(pest_derive::Parser)]
#[grammar = "grammar/bril.pest"]
struct Grammar;

/// Types are read by recursion.
const DEEPEST_TYPE: usize = 64;

/// The letter after a backslash, and the character that the two stand for.
const ESCAPES: [(char, char); 8] = [
    ('0', '\0'),
    ('a', '\x07'),
    ('b', '\x08'),
    ('t', '\t'),
    ('n', '\n'),
    ('v', '\x0b'),
    ('f', '\x0c'),
    ('r', '\r'),
];

pub fn parse(source: &str) -> Result<Module> {
    let mut functions = Vec::new();
    for pair in Grammar::parse(Rule::file, source).map_err(|error| explain(source, &error))? {
        match pair.as_rule() {
            Rule::function => functions.push(routine(pair)?),
            Rule::extension => {
                let word = pair
                    .into_inner()
                    .next()
                    .expect("an extension starts with its word");
                let name = if word.as_str() == "from" {
                    "import"
                } else {
                    "struct"
                };
                return Err(unsupported(name, span_of(&word)));
            }
            _ => {}
        }
    }
    Ok(Module::of(functions))
}

fn explain(source: &str, error: &Error<Rule>) -> Diagnostic {
    let (InputLocation::Pos(at) | InputLocation::Span((at, _))) = error.location;
    let found = source[at..].split_whitespace().next().unwrap_or_default();
    let span = Span::new(at, at + found.len());
    let ErrorVariant::ParsingError {
        positives: expected,
        ..
    } = &error.variant
    else {
        return Diagnostic::new(span, "this type nests too deeply");
    };
    let descriptions = [
        (Rule::semicolon, "`;`"),
        (Rule::number, "a literal"),
        (Rule::instruction, "an instruction, a label or `}`"),
        (Rule::label, "an instruction, a label or `}`"),
        (Rule::function_name, "a function, such as `@main { … }`"),
        (Rule::type_, "a type"),
    ];
    let described = descriptions
        .iter()
        .find(|(rule, _)| expected.contains(rule));
    let what = described.map_or("a name", |&(_, description)| description);
    match found {
        "" => Diagnostic::new(span, format!("expected {what}")),
        _ => Diagnostic::new(span, format!("expected {what}, found `{}`", excerpt(found))),
    }
}

fn span_of(pair: &Pair<Rule>) -> Span {
    Span::new(pair.as_span().start(), pair.as_span().end())
}

/// A function's name or a label, without its `@` or its dot.
fn without_sigil(pair: &Pair<Rule>) -> String {
    pair.as_str()[1..].to_owned()
}

fn routine(pair: Pair<Rule>) -> Result<Routine> {
    let mut routine = Routine::default();
    for part in pair.into_inner() {
        let span = span_of(&part);
        match part.as_rule() {
            Rule::function_name => {
                routine.name = without_sigil(&part);
                routine.span = span;
            }
            Rule::parameter => {
                let (name, ty) = name_and_type(part)?;
                routine.args.push(Argument {
                    name,
                    ty: ty.unwrap_or_default(),
                });
            }
            Rule::type_ => routine.result = Some(read_type(part, 0)?),
            Rule::label => routine.instrs.push(Instruction {
                label: Some(without_sigil(&part)),
                span,
                ..Instruction::default()
            }),
            _ => routine.instrs.push(instruction(part)?),
        }
    }
    Ok(routine)
}

fn name_and_type(pair: Pair<Rule>) -> Result<(String, Option<Json>)> {
    let mut parts = pair.into_inner();
    let name = parts
        .next()
        .expect("a name comes first")
        .as_str()
        .to_owned();
    Ok((name, parts.next().map(|ty| read_type(ty, 0)).transpose()?))
}

fn read_type(pair: Pair<Rule>, depth: usize) -> Result<Json> {
    if depth > DEEPEST_TYPE {
        return Err(Diagnostic::new(
            span_of(&pair),
            format!("a type may nest {DEEPEST_TYPE} levels, and this one passes that limit"),
        ));
    }
    let mut parts = pair.into_inner();
    let name = parts.next().expect("a name comes first").as_str();
    Ok(match parts.next() {
        Some(parameter) => json!({name: read_type(parameter, depth + 1)?}),
        None => name.into(),
    })
}

fn instruction(pair: Pair<Rule>) -> Result<Instruction> {
    let mut made = Instruction {
        span: span_of(&pair),
        ..Instruction::default()
    };
    for part in pair.into_inner() {
        let text = part.as_str();
        match part.as_rule() {
            Rule::destination => {
                let (name, ty) = name_and_type(part)?;
                made.dest = Some(name);
                made.ty = ty;
            }
            Rule::function_name => made.funcs.push(without_sigil(&part)),
            Rule::label => made.labels.push(without_sigil(&part)),
            Rule::semicolon => {}
            _ if made.op.is_empty() => made.op = text.to_owned(),
            _ if made.op == "const" => made.value = Some(literal(&part)?),
            _ => made.args.push(text.to_owned()),
        }
    }
    Ok(made)
}

fn literal(pair: &Pair<Rule>) -> Result<Json> {
    let text = pair.as_str();
    let value = match pair.as_rule() {
        Rule::character => {
            let inner = &text[1..text.len() - 1];
            let escape = ESCAPES
                .iter()
                .find(|(letter, _)| inner.strip_prefix('\\') == Some(&letter.to_string()));
            Some(
                escape
                    .map_or(inner.to_owned(), |(_, character)| character.to_string())
                    .into(),
            )
        }
        Rule::number => match text.parse::<i64>() {
            Ok(whole) => Some(whole.into()),
            Err(_) => text
                .parse()
                .ok()
                .and_then(serde_json::Number::from_f64)
                .map(Json::Number),
        },
        _ => text.parse::<bool>().ok().map(Json::Bool),
    };
    value.ok_or_else(|| {
        Diagnostic::new(
            span_of(pair),
            format!("`{}` is no constant that Bril can hold", excerpt(text)),
        )
    })
}

pub fn print(module: &Module) -> String {
    let mut lines = Vec::new();
    for routine in &module.functions {
        let mut header = format!("@{}", routine.name);
        if !routine.args.is_empty() {
            let args: Vec<String> = routine
                .args
                .iter()
                .map(|arg| format!("{}: {}", arg.name, type_text(&arg.ty)))
                .collect();
            header += &format!("({})", args.join(", "));
        }
        if let Some(result) = &routine.result {
            header += &format!(": {}", type_text(result));
        }
        lines.push(header + " {");
        for instruction in &routine.instrs {
            lines.push(match &instruction.label {
                Some(label) => format!(".{label}:"),
                None => format!("  {};", instruction_text(instruction)),
            });
        }
        lines.push("}".to_owned());
    }
    lines.into_iter().map(|line| line + "\n").collect()
}

pub fn instruction_text(instruction: &Instruction) -> String {
    let mut words = vec![instruction.op.clone()];
    words.extend(instruction.value.iter().map(literal_text));
    words.extend(instruction.funcs.iter().map(|name| format!("@{name}")));
    words.extend(instruction.args.iter().cloned());
    words.extend(instruction.labels.iter().map(|name| format!(".{name}")));
    let action = words.join(" ");
    match (&instruction.dest, &instruction.ty) {
        (Some(dest), Some(ty)) => format!("{dest}: {} = {action}", type_text(ty)),
        (Some(dest), None) => format!("{dest} = {action}"),
        _ => action,
    }
}

fn literal_text(value: &Json) -> String {
    let Some(text) = value.as_str() else {
        return value.to_string();
    };
    match ESCAPES
        .iter()
        .find(|(_, character)| text.starts_with(*character))
    {
        Some((letter, _)) => format!("'\\{letter}'"),
        None => format!("'{text}'"),
    }
}
