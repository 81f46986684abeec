//! `:help`: the commands, and each command, function, type and assumption, from their declarations.

use super::{Command, GROUPS, Takes};
use crate::diagnostic::{Diagnostic, Result, Span, excerpt};
use crate::ir::{Assumption, Notation, Op, Scalar, Type, Value};
use crate::session::answer::Paragraph::{self, Example, Heading, Terms, Text};
use crate::session::arguments::Arguments;
use crate::session::{Answer, Session};
use crate::syntax::value_text;
use crate::typing::{HELPERS, defined, function_names};

pub const COMMANDS: &[Command] = &[Command {
    usage: ":help [NAME]",
    help: "Lists the commands, or explains a command, function, operator, type, assumption or rule.",
    example: ":help popcount",
    takes: Takes::HelpTopic,
    run: help,
}];

type Overview = fn() -> Vec<Paragraph>;

const OVERVIEWS: [(&str, Overview); 5] = [
    ("language", language),
    ("functions", functions),
    ("operators", operators),
    ("types", types),
    ("assumptions", assumptions),
];

/// Every word that `:help` takes, rules aside.
pub fn topics() -> impl Iterator<Item = &'static str> {
    let names = super::all()
        .map(Command::name)
        .chain(OVERVIEWS.map(|(name, _)| name))
        .chain(function_names());
    names
        .chain(Scalar::ALL.map(Scalar::name))
        .chain(Assumption::ALL.map(Assumption::name))
}

fn help(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    if arguments.is_at_end() {
        return Ok(Answer::Help(overview()));
    }
    let topic = arguments.path()?;
    let explained = explain(topic);
    match session.rules.find(topic) {
        _ if !explained.is_empty() => Ok(Answer::Help(explained)),
        Some(rule) => Ok(Answer::Table(super::rules::describe(&session.rules, rule))),
        None => {
            let span = Span::new(
                arguments.text.rfind(topic).unwrap_or(0),
                arguments.text.len(),
            );
            Err(
                Diagnostic::new(span, format!("there is no help on `{}`", excerpt(topic)))
                    .help("`:help` lists the topics")
                    .suggest(topic.trim_start_matches(':'), topics()),
            )
        }
    }
}

fn first_sentence(text: &str) -> String {
    text.split_inclusive(". ")
        .next()
        .unwrap_or(text)
        .trim_end()
        .to_owned()
}

fn overview() -> Vec<Paragraph> {
    let mut paragraphs = vec![
        Text("Type an expression to see its types and each step that simplifies it:".to_owned()),
        Example("x: f32; n: i16; (x + n) * (3 - 2)".to_owned()),
    ];
    for (heading, files) in GROUPS {
        let commands = files
            .iter()
            .copied()
            .flatten()
            .map(|command| (format!(":{}", command.name()), first_sentence(command.help)));
        paragraphs.extend([Heading((*heading).to_owned()), Terms(commands.collect())]);
    }
    let overviews = OVERVIEWS.map(|(name, _)| name).join(", ");
    paragraphs.push(Text(format!(
        "`:help NAME` explains a command, function, type or rule. There is also help on: {overviews}."
    )));
    paragraphs
}

fn entry(heading: String, text: String, example: String) -> Vec<Paragraph> {
    [Heading(heading), Text(text)]
        .into_iter()
        .chain((!example.is_empty()).then_some(Example(example)))
        .collect()
}

fn explain(topic: &str) -> Vec<Paragraph> {
    let mut found = Vec::new();
    if let Some(command) = super::find(topic.trim_start_matches(':')) {
        found.extend(entry(
            command.usage.to_owned(),
            command.help.to_owned(),
            command.example.to_owned(),
        ));
    }
    let is_spelt = |op: &&Op| {
        !op.help().is_empty() && (op.spelling() == topic || Op::function(topic) == Some(**op))
    };
    for &op in Op::ALL.iter().filter(is_spelt) {
        found.extend(entry(
            call_text(op),
            op.help().to_owned(),
            format!(":eval {}", op.example()),
        ));
    }
    for (name, help, example) in HELPERS
        .into_iter()
        .chain([CSE])
        .filter(|(name, ..)| *name == topic)
    {
        found.extend(entry(
            format!("{name}(a)"),
            help.to_owned(),
            format!(":eval {example}"),
        ));
    }
    if let Some(definition) = defined::find(topic) {
        found.extend(entry(
            definition.to_owned(),
            "An opcode of Mesa's NIR, with NIR's meaning.".to_owned(),
            String::new(),
        ));
    }
    found.extend(Type::from_name(topic).into_iter().flat_map(|ty| {
        entry(
            ty.to_string(),
            describe_type(ty),
            format!("x: {ty}; :type x * 1.0"),
        )
    }));
    found.extend(
        Assumption::from_name(topic)
            .into_iter()
            .flat_map(|assumption| {
                entry(
                    assumption.name().to_owned(),
                    assumption.meaning().to_owned(),
                    format!(":assume {}", assumption.name()),
                )
            }),
    );
    found.extend(
        OVERVIEWS
            .iter()
            .filter(|(name, _)| *name == topic)
            .flat_map(|(_, overview)| overview()),
    );
    found
}

const CSE: (&str, &str, &str) = (
    "cse",
    "Marks a common subexpression for :deps. It has its operand's value.",
    "cse(1 + 2) * 3",
);

fn call_text(op: Op) -> String {
    match (op, op.notation()) {
        (_, Notation::Infix(_)) => format!("a {} b", op.spelling()),
        (_, Notation::Prefix) => format!("{}a", op.spelling()),
        (_, Notation::Function(arity)) => {
            format!("{}({})", op.spelling(), ["a", "b", "c"][..arity].join(", "))
        }
        (Op::Cast, _) => "a as T".to_owned(),
        (Op::Bitcast, _) => "bitcast<T>(a)".to_owned(),
        _ => format!("{}(a, b, …)", op.spelling()),
    }
}

fn describe_type(ty: Type) -> String {
    let scalar = ty.scalar;
    match scalar {
        _ if ty.is_vector() => format!(
            "A vector of {} lanes of {scalar}. Operations work lane by lane.",
            ty.lanes
        ),
        Scalar::Bool => "true or false.".to_owned(),
        _ if scalar.is_complex() => {
            format!("A complex number with two parts of {}.", scalar.part())
        }
        _ if scalar.is_float() => format!(
            "An IEEE 754 float with {} bits of precision, up to {}.",
            scalar.precision(),
            value_text(Value::greatest(scalar))
        ),
        _ => format!(
            "An integer from {} to {}. Arithmetic wraps.",
            scalar.least(),
            scalar.greatest()
        ),
    }
}

fn language() -> Vec<Paragraph> {
    let statements = [
        (
            "x, y: f32",
            "Declares variables. Also v: f32x4, a: f32[], p: {id: i32}, f: fn(f32) -> f64.",
        ),
        ("t = x * y", "Names an expression. `_` is the last result."),
        (
            "given 0 <= i && i < 64",
            "States a fact that rewrites may use.",
        ),
        ("(x + 0) * 1", "Shows the types, and simplifies in steps."),
        ("let t = x + y in t * t", "Shares a part."),
        (
            "{0, +, 4}<L>",
            "A recurrence: 0, then 4 more in each iteration of the loop L.",
        ),
        (
            "rule twice: a + a => a << 1",
            "Defines a rule. `if CONDITION` and `assuming NAME` may follow.",
        ),
    ];
    vec![Terms(
        statements
            .map(|(statement, meaning)| (statement.to_owned(), meaning.to_owned()))
            .into(),
    )]
}

fn functions() -> Vec<Paragraph> {
    let own = Op::functions()
        .chain([Op::Bitcast])
        .map(|op| (call_text(op), op.help().to_owned()));
    let helpers = HELPERS
        .into_iter()
        .chain([CSE])
        .map(|(name, help, _)| (format!("{name}(a)"), help.to_owned()));
    vec![
        Terms(own.chain(helpers).collect()),
        Text(
            "NIR's opcodes can be called under their own names too, as in `bcsel(c, a, b)`."
                .to_owned(),
        ),
    ]
}

fn operators() -> Vec<Paragraph> {
    use crate::ir::Precedence;
    let precedence = |op: Op| match op.notation() {
        Notation::Infix(precedence) => Some(precedence),
        Notation::Prefix => Some(Precedence::Prefix),
        _ => (op == Op::Cast).then_some(Precedence::Conversion),
    };
    let mut operators: Vec<Op> = Op::ALL
        .iter()
        .copied()
        .filter(|&op| precedence(op).is_some())
        .collect();
    operators.sort_by_key(|&op| std::cmp::Reverse(precedence(op)));
    let terms = operators
        .into_iter()
        .map(|op| (call_text(op), op.help().to_owned()))
        .chain([("c ? a : b".to_owned(), "a if c holds, else b.".to_owned())]);
    vec![
        Text("From the tightest to the loosest:".to_owned()),
        Terms(terms.collect()),
    ]
}

fn types() -> Vec<Paragraph> {
    let promotion = "Operands are promoted as in NumPy 2, and a literal takes the type of what it meets. `:type --tree EXPR` gives the reasons.";
    vec![
        Terms(
            Scalar::ALL
                .map(|scalar| (scalar.to_string(), describe_type(scalar.into())))
                .into(),
        ),
        Text(promotion.to_owned()),
    ]
}

fn assumptions() -> Vec<Paragraph> {
    let default = "Without any, pleat makes only rewrites that are right for every input. `:assume NAME` allows more.";
    vec![
        Terms(
            Assumption::ALL
                .map(|assumption| {
                    (
                        assumption.name().to_owned(),
                        assumption.meaning().to_owned(),
                    )
                })
                .into(),
        ),
        Text(default.to_owned()),
    ]
}
