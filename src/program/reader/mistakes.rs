//! Says why a program did not parse. Most who get here wrote C or Python, so the help shows pleat's way to say it.

use super::parser::{Rule, Source};
use crate::diagnostic::{Diagnostic, Span, excerpt};
use crate::syntax::{Opening, opening};
use pest::error::{Error, ErrorVariant, InputLocation};

const FUNCTION: &str = "write a function as in `fn add(a: i32, b: i32) -> i32 { return a + b }`";
const FOR_LOOP: &str = "write `for i in 0..n { … }`, which leaves `n` out, or use `while`";

/// The words that start a declaration in C.
const C_TYPES: [&str; 9] = [
    "int", "long", "short", "char", "float", "double", "unsigned", "bool", "const",
];

pub(super) fn explain(source: &Source, error: &Error<Rule>) -> Diagnostic {
    let code = &source.code;
    let (InputLocation::Pos(at) | InputLocation::Span((at, _))) = error.location;
    let ErrorVariant::ParsingError {
        positives: expected,
        ..
    } = &error.variant
    else {
        return Diagnostic::new(Span::new(at, at), "the program nests too deeply");
    };
    if let Some(error) = unpaired_bracket(code) {
        return error;
    }

    let found = code[at..].split([' ', '\n']).next().unwrap_or_default();
    let what = describe(expected);
    let message = match found {
        "" => format!("expected {what}"),
        _ => format!("expected {what}, found `{}`", excerpt(found)),
    };
    let error = Diagnostic::new(Span::new(at, at + found.len()), message);

    let start = code[..at]
        .rfind(['\n', ';', '{', '}'])
        .map_or(0, |before| before + 1);
    let statement = code[start..].trim_start();
    match statement.split([' ', '(']).next() {
        Some("fn") => error.help(FUNCTION),
        Some("for") => error.help(FOR_LOOP),
        Some("if") => {
            error.help("write `if C { … } else { … }`, with the braces, or `if C goto L`")
        }
        Some("else") => error.help("`else` follows the `}` of an `if`, and takes braces itself"),
        Some("while") => error.help("write `while C { … }`, with the braces"),
        Some("do" | "loop") => error.help("write `while true { … }`, and leave it with `break`"),
        _ if opening(statement) == Some(Opening::ForeignFunction) => error.help(FUNCTION),
        _ => error,
    }
}

fn describe(expected: &[Rule]) -> &'static str {
    let descriptions = [
        (Rule::close_brace, "a statement"),
        (Rule::range, "`..`"),
        (Rule::colon, "`:` and the parameter's type"),
        (Rule::type_, "a type"),
        (Rule::open_brace, "`{`"),
        (Rule::parameters, "`(`"),
        (Rule::parameter, "a parameter"),
        (Rule::close, "`,` or `)`"),
        (Rule::expression, "an expression"),
        (Rule::end, "the end of the statement"),
        (Rule::name, "a name"),
    ];
    let found = descriptions
        .iter()
        .find(|(rule, _)| expected.contains(rule));
    found.map_or("a function or a block", |&(_, description)| description)
}

/// The first bracket that has no partner. A `;` between round brackets is the mark of C's `for`.
fn unpaired_bracket(code: &str) -> Option<Diagnostic> {
    let mut open: Vec<(usize, char)> = Vec::new();
    let never_closed = |at: usize, bracket: char| {
        let error = Diagnostic::new(
            Span::new(at, at + 1),
            format!("this `{bracket}` is never closed"),
        );
        if code[..at].trim_end().ends_with("for") {
            return Diagnostic::new(error.span, "this is C's `for`").help(FOR_LOOP);
        }
        error
    };
    for (at, character) in code.char_indices() {
        match (open.last().copied(), character) {
            (Some((start, inner @ ('(' | '['))), ';' | '}') => {
                return Some(never_closed(start, inner));
            }
            (_, '(' | '[' | '{') => open.push((at, character)),
            (Some((_, '(')), ')') | (Some((_, '[')), ']') | (Some((_, '{')), '}') => {
                open.pop();
            }
            (_, ')' | ']' | '}') => {
                return Some(Diagnostic::new(
                    Span::new(at, at + 1),
                    format!("this `{character}` closes nothing"),
                ));
            }
            _ => {}
        }
    }
    open.pop().map(|(at, bracket)| never_closed(at, bracket))
}

/// The error for a statement of C that was read as an expression, if `text` is one.
pub(super) fn foreign_statement(text: &str, span: Span) -> Option<Diagnostic> {
    let (first, _) = text.split_once(' ').unwrap_or_default();
    if C_TYPES.contains(&first) {
        let error = Diagnostic::new(span, "this is how C declares a variable");
        return Some(error.help("write `x = 0`, or `x: i64 = 0` to choose the type"));
    }
    for (operator, instead) in [("++", "+="), ("--", "-=")] {
        if let Some(operand) = text.strip_suffix(operator).or(text.strip_prefix(operator)) {
            let error = Diagnostic::new(span, format!("there is no `{operator}`"));
            return Some(error.help(format!("write `{} {instead} 1`", excerpt(operand))));
        }
    }
    None
}

/// The error for what belongs in a function and was typed outside one, or is a function of another language.
pub fn misplaced(text: &str) -> Option<Diagnostic> {
    let first_line = text.lines().next().unwrap_or_default();
    let span = Span::new(0, first_line.len());
    match opening(text) {
        Some(Opening::ForeignFunction) => {
            return Some(
                Diagnostic::new(span, "this is a function of another language")
                    .help(format!("{FUNCTION}, or read C with `:dialect c`")),
            );
        }
        Some(Opening::Statement) => {}
        _ if is_statement(text) => {}
        _ => return None,
    }
    let example = if text.len() <= 50 && !text.contains(['\n', '#']) && is_statement(text) {
        text
    } else {
        "…"
    };
    let help = if text.starts_with("return") {
        format!("write `fn f(x: i32) -> i32 {{ {example} }}`")
    } else {
        format!(
            "write `block {{ {example} }} live x`, with the results that matter after `live`, or `fn f(x: i32) -> i32 {{ … }}`"
        )
    };
    Some(Diagnostic::new(span, "this statement belongs in a function or a block").help(help))
}

/// Whether `text` is a statement that only a program can hold.
fn is_statement(text: &str) -> bool {
    use super::outline::{Definition, Kind};
    let Ok(definitions) = super::parse(&Source::new(&format!("block {{{text}\n}}"))) else {
        return false;
    };
    let [Definition::Function(outline)] = &definitions[..] else {
        return false;
    };
    outline.body.last().is_some_and(|line| match &line.kind {
        Kind::Assign(assignment) => assignment.operator.is_some(),
        Kind::Label(_) | Kind::Number(_) | Kind::Expression(_) | Kind::Free(_) => false,
        // These could be mistaken expressions, as `print(x +)` is.
        Kind::Print(_) | Kind::Return(_) => text
            .split_once(' ')
            .is_some_and(|(word, _)| !word.contains('(')),
        _ => true,
    })
}
