//! Says why text did not parse, in terms of what the writer most likely meant.

use super::parser::Rule;
use super::splitter::is_space;
use crate::diagnostic::{Diagnostic, Result, Span, excerpt};
use crate::ir::Scalar;
use pest::error::{Error, ErrorVariant, InputLocation};

/// The deepest that brackets, calls, prefix operators and `**` may nest.
pub const NESTING_LIMIT: usize = 10_000;

const RESERVED: [&str; 12] = [
    "let", "in", "as", "if", "assuming", "and", "or", "not", "true", "false", "inf", "nan",
];

pub(super) fn too_deep(span: Span) -> Diagnostic {
    Diagnostic::new(span, "nesting passes the limit of 10000 levels")
        .help("name the inner parts with `let t = … in …`")
}

fn is_word_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// The words and other characters of `text` from `start` on, without spaces and comments.
fn pieces(text: &str, start: usize) -> impl Iterator<Item = (usize, &str)> {
    let mut at = start;
    std::iter::from_fn(move || {
        loop {
            let rest = &text[at..];
            let first = rest.chars().next()?;
            let length = match first {
                '#' => rest.find('\n').unwrap_or(rest.len()),
                _ if is_word_char(first) => rest.find(|c| !is_word_char(c)).unwrap_or(rest.len()),
                _ => first.len_utf8(),
            };
            at += length;
            if first != '#' && !is_space(first) {
                return Some((at - length, &rest[..length]));
            }
        }
    })
}

/// A bound on how deep the grammar will recurse, found before it runs.
pub(super) fn nesting(text: &str, start: usize, code: &str) -> Result<usize> {
    const SHALLOW: isize = 48;
    // A rough count settles nearly every statement: it takes each `l` for a `let` that stays open.
    let is_shallow = code.bytes().try_fold(0, |depth, byte| match byte {
        b'(' | b'[' | b'{' | b'?' | b'l' | b'>' => {
            Some(depth + 1).filter(|&depth| depth <= SHALLOW)
        }
        b')' | b']' | b'}' => Some(depth - 1),
        _ => Some(depth),
    });
    if is_shallow.is_some() {
        return Ok(SHALLOW as usize);
    }
    // `?` and `let` hold an expression just as a bracket does, and `->` holds a type.
    let (mut open, mut deepest) = (Vec::new(), 0);
    let mut previous = "";
    for (at, piece) in pieces(text, start) {
        match (piece, open.last()) {
            ("(" | "[" | "{" | "?", _) => open.push(piece),
            ("let", _) => open.push(piece),
            (">", _) if previous == "-" => open.push("->"),
            (":", Some(&"?")) | ("in", Some(&"let")) => drop(open.pop()),
            (")" | "]" | "}", _) => {
                while open.pop().is_some_and(|opener| !"([{".contains(opener)) {}
            }
            _ => {}
        }
        deepest = deepest.max(open.len());
        // A `let` statement has no `in`, and does not count as a level.
        if open.len() > NESTING_LIMIT + usize::from(open.first() == Some(&"let")) {
            return Err(too_deep(Span::new(at, at + piece.len())));
        }
        previous = piece;
    }
    Ok(deepest)
}

pub(super) fn explain(text: &str, start: usize, error: &Error<Rule>) -> Diagnostic {
    if let Some(at) = text[start..].find("\u{1b}[") {
        let codes = Diagnostic::new(
            Span::new(start + at, start + at + 2),
            "this text has a terminal's colour codes in it",
        );
        return codes.help("save it as plain text");
    }
    let (InputLocation::Pos(at) | InputLocation::Span((at, _))) = error.location;
    let expected: &[Rule] = match &error.variant {
        ErrorVariant::ParsingError { positives, .. } => positives,
        ErrorVariant::CustomError { .. } => return too_deep(Span::new(start + at, start + at)),
    };
    let (at, found) = pieces(text, start + at).next().unwrap_or((text.len(), ""));
    let before = pieces(text, start)
        .take_while(|&(position, _)| position < at)
        .last();
    let stuck = Stuck {
        text,
        start,
        at,
        found,
        before,
        expected,
    };
    stuck
        .habit()
        .or_else(|| stuck.brackets())
        .unwrap_or_else(|| stuck.plain())
}

/// The place where the grammar could not go on.
struct Stuck<'a> {
    text: &'a str,
    start: usize,
    at: usize,
    /// The word or character there; empty at the end.
    found: &'a str,
    before: Option<(usize, &'a str)>,
    expected: &'a [Rule],
}

impl Stuck<'_> {
    fn here(&self, message: impl Into<String>) -> Diagnostic {
        let end_of_text = self.before.map_or(self.at, |(at, piece)| at + piece.len());
        let at = if self.found.is_empty() {
            end_of_text
        } else {
            self.at
        };
        Diagnostic::new(Span::new(at, at + self.found.len()), message)
    }

    fn wants_operator(&self) -> bool {
        [Rule::infix, Rule::otherwise, Rule::in_keyword]
            .iter()
            .any(|rule| self.expected.contains(rule))
    }

    fn count(&self, wanted: &str) -> usize {
        pieces(self.text, self.start)
            .filter(|&(at, piece)| at < self.at && piece == wanted)
            .count()
    }

    /// Spellings from other languages, and statements that lack a part.
    fn habit(&self) -> Option<Diagnostic> {
        let (rest, before) = (
            &self.text[self.at..],
            self.before.map_or("", |(_, piece)| piece),
        );
        let first = pieces(self.text, self.start)
            .next()
            .map_or("", |(_, piece)| piece);
        let (message, help) = match (before, self.found) {
            ("/", "/") => (
                "`//` is not an operator",
                "write `floordiv(x, y)` to divide and round down, or `#` to start a comment",
            ),
            ("/", "*") => (
                "`/*` does not start a comment",
                "a comment runs from `#` to the end of the line",
            ),
            (">", ">") => (
                "`>>>` is not an operator",
                "`>>` is logical on unsigned types: write `u32(x) >> n`",
            ),
            ("=", "=") if !self.wants_operator() => ("`===` is not an operator", "write `==`"),
            ("<", ">") => ("`<>` is not an operator", "write `!=`"),
            ("+" | "-" | "*" | "/" | "&" | "|" | "^", "=") => (
                "variables do not change, so there is no such assignment",
                "name a new expression, as in `y = x + 1`",
            ),
            (_, "=") if rest.starts_with("=>") && first == "rule" && self.count(":") == 0 => {
                ("a rule needs a name", "write `rule NAME: LHS => RHS`")
            }
            (_, "=") if rest.starts_with("=>") => (
                "`=>` stands only between the two sides of a rule or a claim",
                "to define a rule, write `rule NAME: LHS => RHS`",
            ),
            (_, "=") if self.wants_operator() => (
                "`=` names an expression, and only a name can stand before it",
                "write `==` to compare",
            ),
            (_, "if") if pieces(self.text, self.at).any(|(_, piece)| piece == "else") => {
                ("there is no `if … else`", "write `condition ? a : b`")
            }
            (_, "!") if self.wants_operator() && !rest.starts_with("!=") => (
                "`!` cannot follow an operand",
                "there is no factorial; `!p` is \"not p\", and `!=` compares",
            ),
            ("+" | "-", "")
                if self.text.trim_end().ends_with("++") || self.text.trim_end().ends_with("--") =>
            {
                (
                    "variables do not change, so there is no `++` or `--`",
                    "write `x + 1` or `x - 1`",
                )
            }
            (_, "²" | "³") => ("superscripts are not read", "write a power as `x ** 2`"),
            _ if first == "rule" && self.count(":") == 0 && self.count("rule") == 1 => (
                "a rule needs a name and a colon",
                "write `rule NAME: LHS => RHS`",
            ),
            _ if self.found.is_empty()
                && self.expected.contains(&Rule::arrow)
                && !self.expected.contains(&Rule::EOI)
                && self.brackets().is_none() =>
            {
                ("the right side is missing", "write `LHS => RHS`")
            }
            _ => return None,
        };
        Some(self.here(message).help(help))
    }

    fn brackets(&self) -> Option<Diagnostic> {
        let mut open: Vec<(usize, &str)> = Vec::new();
        for (at, piece) in pieces(self.text, self.start) {
            let span = Span::new(at, at + 1);
            match (piece, closer_of(piece)) {
                (_, Some(_)) => open.push((at, piece)),
                (")" | "]" | "}", _) => match open.pop() {
                    None => {
                        return Some(Diagnostic::new(
                            span,
                            format!("this `{piece}` closes nothing"),
                        ));
                    }
                    Some((_, opener)) if closer_of(opener) != Some(piece) => {
                        let error = Diagnostic::new(
                            span,
                            format!("this `{piece}` does not match the `{opener}` before it"),
                        );
                        return Some(error.help(format!("write `{}`", closer_of(opener)?)));
                    }
                    Some(_) => {}
                },
                _ => {}
            }
        }
        let &(at, opener) = open.last().filter(|_| self.found.is_empty())?;
        Some(
            Diagnostic::new(
                Span::new(at, at + 1),
                format!("this `{opener}` is never closed"),
            )
            .help(format!("add `{}`", closer_of(opener)?)),
        )
    }

    fn plain(&self) -> Diagnostic {
        let found = excerpt(&self.found.escape_debug().to_string());
        let before = excerpt(self.before.map_or("", |(_, piece)| piece));
        let expects = |rule| self.expected.contains(&rule);
        let starts_operand =
            self.found.starts_with(is_word_char) && !RESERVED[..8].contains(&self.found);
        if self.wants_operator() && starts_operand {
            let missing = self.here(format!("an operator is missing before `{found}`"));
            return match Scalar::from_name(&before).is_some()
                || matches!(&*before, "int" | "float" | "double")
            {
                true => missing.help(format!("to declare a variable, write `{found}: TYPE`")),
                false => missing.help(format!("to multiply, write `* {found}`")),
            };
        }
        if self.wants_operator() && expects(Rule::in_keyword) {
            return self
                .here("this `let` has no `in`")
                .help("write `let t = VALUE in EXPRESSION`");
        }
        if self.wants_operator() && self.count("?") > self.count(":") {
            return self
                .here("this `?` has no `:`")
                .help("write `condition ? a : b`");
        }
        if !self.wants_operator()
            && RESERVED.contains(&self.found)
            && before != "as"
            && (self.before.is_none() || !expects(Rule::prefix))
        {
            return self
                .here(format!("`{found}` is a reserved word"))
                .help("choose another name");
        }
        if self.count("{") > 0 && self.count(":") == 0 && !expects(Rule::prefix) {
            return self
                .here("this is not a whole recurrence")
                .help("write `{start, +, step}<LOOP>`");
        }
        let wanted = match () {
            _ if self.wants_operator() => {
                return self
                    .here(format!("unexpected `{found}`"))
                    .help("an operator or the end of the statement should come here");
            }
            _ if expects(Rule::prefix) || expects(Rule::expression) || self.before.is_none() => {
                "an expression"
            }
            _ if expects(Rule::type_) || before == "as" || before == ":" => "a type",
            _ if expects(Rule::name) || expects(Rule::label) => "a name",
            _ => {
                return self.here(if found.is_empty() {
                    "the statement ends too early".to_owned()
                } else {
                    format!("unexpected `{found}`")
                });
            }
        };
        let place = if before.is_empty() {
            String::new()
        } else {
            format!(" after `{before}`")
        };
        self.here(if found.is_empty() {
            format!("expected {wanted}{place}")
        } else {
            format!("expected {wanted}{place}, found `{found}`")
        })
    }
}

fn closer_of(opener: &str) -> Option<&'static str> {
    [("(", ")"), ("[", "]"), ("{", "}")]
        .into_iter()
        .find(|&(known, _)| known == opener)
        .map(|(_, closer)| closer)
}
