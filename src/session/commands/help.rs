//! `:help`: the commands, and each command, function, type and assumption, from their declarations.

use super::{Command, GROUPS, Takes, in_group, rules};
use crate::diagnostic::{Diagnostic, Result, Span, excerpt};
use crate::ir::{Assumption, Notation, Op, Precedence, Scalar, Type, Value};
use crate::session::answer::Paragraph::{self, Example, Heading, Terms, Text};
use crate::session::arguments::Arguments;
use crate::session::{Answer, Session};
use crate::syntax::value_text;
use crate::typing::{HELPERS, SHORTHANDS, defined, function_names};
use std::cmp::Reverse;

pub const COMMANDS: &[Command] = &[Command {
    usage: ":help [NAME]",
    help: "Lists the commands, or explains a command, function, operator, type, assumption or rule.",
    example: ":help popcount",
    takes: Takes::HelpTopic,
    run: help,
}];

/// Writes the help on a whole family of things.
type Overview = fn() -> Vec<Paragraph>;

const OVERVIEWS: [(&str, Overview); 5] = [
    ("language", language),
    ("functions", functions),
    ("operators", operators),
    ("types", types),
    ("assumptions", assumptions),
];

/// The name, help and example of `cse`, in the form that [`HELPERS`] has.
const CSE: (&str, &str, &str) = (
    "cse",
    "Marks a common subexpression for :deps. It has its operand's value.",
    "cse(1 + 2) * 3",
);

/// Every word that `:help` takes, rules aside.
pub fn topics() -> impl Iterator<Item = &'static str> {
    super::all()
        .map(Command::name)
        .chain(overview_names())
        .chain(function_names())
        .chain(Scalar::ALL.map(Scalar::name))
        .chain(Assumption::ALL.map(Assumption::name))
}

fn overview_names() -> impl Iterator<Item = &'static str> {
    OVERVIEWS.iter().map(|&(name, _)| name)
}

/// The name, help and example of each function that is no operation.
fn helper_functions() -> impl Iterator<Item = (&'static str, &'static str, &'static str)> {
    let shorthands = SHORTHANDS
        .iter()
        .map(|one| (one.name, one.help, one.example));
    HELPERS.into_iter().chain([CSE]).chain(shorthands)
}

fn help(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    if arguments.is_at_end() {
        return Ok(Answer::Help(commands()));
    }
    let topic = arguments.path()?;
    let paragraphs = explain(topic.text);
    if !paragraphs.is_empty() {
        return Ok(Answer::Help(paragraphs));
    }
    if let Some(rule) = session.rules.find(topic.text) {
        return Ok(Answer::Table(rules::describe(&session.rules, rule)));
    }

    let span = Span::new(topic.span.start, arguments.text.len());
    let message = format!("there is no help on `{}`", excerpt(topic.text));
    Err(Diagnostic::new(span, message)
        .help("`:help` lists the topics")
        .suggest(topic.text.trim_start_matches(':'), topics()))
}

/// The help on all that is called `topic`. There may be several, as for `-`, or none.
fn explain(topic: &str) -> Vec<Paragraph> {
    let mut found = Vec::new();
    let mut add = |heading: &str, text: &str, example: Option<String>| {
        found.push(Heading(heading.to_owned()));
        found.push(Text(text.to_owned()));
        if let Some(example) = example {
            found.push(Example(example));
        }
    };

    if let Some(command) = super::find(topic.trim_start_matches(':')) {
        add(
            command.usage,
            command.help,
            Some(command.example.to_owned()),
        );
    }
    for &op in Op::ALL {
        let is_meant = op.spelling() == topic || Op::function(topic) == Some(op);
        if is_meant && !op.help().is_empty() {
            add(
                &call_text(op),
                op.help(),
                Some(format!(":eval {}", op.example())),
            );
        }
    }
    for (name, help, example) in helper_functions() {
        if name == topic {
            add(
                &format!("{name}(a)"),
                help,
                Some(format!(":eval {example}")),
            );
        }
    }
    if let Some(definition) = defined::find(topic) {
        add(
            definition,
            "An opcode of Mesa's NIR, with NIR's meaning.",
            None,
        );
    }
    if let Some(ty) = Type::from_name(topic) {
        let example = format!("x: {ty}; :type x * 1.0");
        add(&ty.to_string(), &describe_type(ty), Some(example));
    }
    if let Some(assumption) = Assumption::from_name(topic) {
        let example = format!(":assume {}", assumption.name());
        add(assumption.name(), assumption.meaning(), Some(example));
    }
    for (name, overview) in OVERVIEWS {
        if name == topic {
            found.extend(overview());
        }
    }
    found
}

/// How an operation is written, on the operands `a`, `b` and `c`.
fn call_text(op: Op) -> String {
    const OPERANDS: [&str; 3] = ["a", "b", "c"];
    let spelling = op.spelling();
    match (op, op.notation()) {
        (_, Notation::Infix(_)) => format!("a {spelling} b"),
        (_, Notation::Prefix) => format!("{spelling}a"),
        (_, Notation::Function(arity)) => format!("{spelling}({})", OPERANDS[..arity].join(", ")),
        (Op::Cast, _) => "a as T".to_owned(),
        (Op::Bitcast, _) => "bitcast<T>(a)".to_owned(),
        _ => format!("{spelling}(a, b, …)"),
    }
}

fn describe_type(ty: Type) -> String {
    let Type { scalar, lanes } = ty;
    if ty.is_vector() {
        format!("A vector of {lanes} lanes of {scalar}. Operations work lane by lane.")
    } else if scalar == Scalar::Bool {
        "true or false.".to_owned()
    } else if scalar.is_complex() {
        format!("A complex number with two parts of {}.", scalar.part())
    } else if scalar.is_float() {
        let precision = scalar.precision();
        let greatest = value_text(Value::greatest(scalar));
        format!("An IEEE 754 float with {precision} bits of precision, up to {greatest}.")
    } else {
        let least = scalar.least();
        let greatest = scalar.greatest();
        format!("An integer from {least} to {greatest}. Arithmetic wraps.")
    }
}

/// One line of a list of [`Terms`].
fn term(name: impl Into<String>, meaning: impl Into<String>) -> (String, String) {
    (name.into(), meaning.into())
}

fn text(text: &str) -> Paragraph {
    Text(text.to_owned())
}

fn commands() -> Vec<Paragraph> {
    let mut paragraphs = vec![
        text("Type an expression to see its types and each step that simplifies it:"),
        Example("x: f32; n: i16; (x + n) * (3 - 2)".to_owned()),
    ];
    for &(heading, files) in GROUPS {
        let mut terms = Vec::new();
        for command in in_group(files) {
            terms.push(term(
                format!(":{}", command.name()),
                first_sentence(command.help),
            ));
        }
        paragraphs.push(Heading(heading.to_owned()));
        paragraphs.push(Terms(terms));
    }
    let overviews: Vec<&str> = overview_names().collect();
    paragraphs.push(Text(format!(
        "`:help NAME` explains a command, function, type or rule. There is also help on: {}.",
        overviews.join(", ")
    )));
    paragraphs
}

fn first_sentence(text: &str) -> &str {
    match text.find(". ") {
        Some(full_stop) => &text[..=full_stop],
        None => text,
    }
}

fn language() -> Vec<Paragraph> {
    vec![Terms(vec![
        term(
            "x, y: f32",
            "Declares variables. Also v: f32x4, a: f32[], p: {id: i32}, f: fn(f32) -> f64.",
        ),
        term("t = x * y", "Names an expression. `_` is the last result."),
        term(
            "given 0 <= i && i < 64",
            "States a fact that rewrites may use.",
        ),
        term("(x + 0) * 1", "Shows the types, and simplifies in steps."),
        term("let t = x + y in t * t", "Shares a part."),
        term(
            "{0, +, 4}<L>",
            "A recurrence: 0, then 4 more in each iteration of the loop L.",
        ),
        term(
            "rule twice: a + a => a << 1",
            "Defines a rule. `if CONDITION` and `assuming NAME` may follow.",
        ),
    ])]
}

fn functions() -> Vec<Paragraph> {
    let mut terms = Vec::new();
    for op in Op::functions().chain([Op::Bitcast]) {
        terms.push(term(call_text(op), op.help()));
    }
    for (name, help, _) in helper_functions() {
        terms.push(term(format!("{name}(a)"), help));
    }
    let opcodes = "NIR's opcodes can be called under their own names too, as in `bcsel(c, a, b)`.";
    vec![Terms(terms), text(opcodes)]
}

fn operators() -> Vec<Paragraph> {
    let mut operators = Op::ALL.to_vec();
    operators.retain(|&op| precedence(op).is_some());
    operators.sort_by_key(|&op| Reverse(precedence(op)));

    let mut terms = Vec::new();
    for op in operators {
        terms.push(term(call_text(op), op.help()));
    }
    terms.push(term("c ? a : b", "a if c holds, else b."));
    vec![text("From the tightest to the loosest:"), Terms(terms)]
}

/// How tightly `op` binds, if it is written as an operator.
fn precedence(op: Op) -> Option<Precedence> {
    match op.notation() {
        Notation::Infix(precedence) => Some(precedence),
        Notation::Prefix => Some(Precedence::Prefix),
        _ if op == Op::Cast => Some(Precedence::Conversion),
        _ => None,
    }
}

fn types() -> Vec<Paragraph> {
    let mut terms = Vec::new();
    for scalar in Scalar::ALL {
        terms.push(term(scalar.name(), describe_type(scalar.into())));
    }
    let promotion = "Operands are promoted as in NumPy 2, and a literal takes the type of what it meets. `:type --tree EXPR` gives the reasons.";
    vec![Terms(terms), text(promotion)]
}

fn assumptions() -> Vec<Paragraph> {
    let mut terms = Vec::new();
    for assumption in Assumption::ALL {
        terms.push(term(assumption.name(), assumption.meaning()));
    }
    let default = "Without any, pleat makes only rewrites that are right for every input. `:assume NAME` allows more.";
    vec![Terms(terms), text(default)]
}
