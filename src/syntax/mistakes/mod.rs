//! Says why text did not parse, in terms of what the writer most likely meant.
//!
//! The parser knows only where it got stuck, and which rules it tried there. Three guesses are made
//! from that, the most telling first: a habit from another language, such as `x // 2`; brackets
//! that do not pair; and a part that is missing.

mod foreign;
mod pieces;

pub(super) use foreign::or_foreign;

use super::grammar::{Failure, Rule, Source};
use super::splitter::is_word_char;
use super::types;
use crate::diagnostic::{Diagnostic, Span, excerpt};
use crate::ir::Scalar;
use pieces::{KEYWORDS, Nesting, Opener, Piece, Pieces};

const CONSTANTS: [&str; 4] = ["true", "false", "inf", "nan"];

pub(super) fn explain(source: &Source, failure: Failure) -> Diagnostic {
    match failure {
        Failure::Stuck { at, expected } => stuck_at(source, at, &expected),
        Failure::TooDeep { at } => types::too_deep(at),
    }
}

/// The error for what stands at `at`, or after the spaces there, in place of a rule of `expected`.
pub(super) fn stuck_at(source: &Source, at: usize, expected: &[Rule]) -> Diagnostic {
    const ESCAPE: &str = "\u{1b}[";
    let text = source.text;
    if let Some(offset) = text[source.start..].find(ESCAPE) {
        let start = source.start + offset;
        let span = Span::new(start, start + ESCAPE.len());
        let error = Diagnostic::new(span, "this text has a terminal's colour codes in it");
        return error.help("save it as plain text");
    }

    // The flat grammar reads on past a misplaced `,` or `:`, and takes the type of `(x: …)` for an
    // expression. So the first mistake may be elsewhere than it thinks.
    let nesting = Nesting::before(source, at);
    if let Some(misplaced) = nesting.misplaced {
        return describe(source, misplaced, &[Rule::infix], nesting.innermost());
    }
    if let Some(start) = nesting.open_annotation()
        && let Err(Failure::Stuck { at, expected }) =
            Source::new(text, start).run(Rule::annotated_type)
    {
        return describe(source, at, &expected, None);
    }
    describe(source, at, expected, nesting.innermost())
}

fn describe(
    source: &Source,
    at: usize,
    expected: &[Rule],
    innermost: Option<Opener>,
) -> Diagnostic {
    let text = source.text;
    let found = Pieces { text, at }.next();
    let at = found.map_or(text.len(), |piece| piece.at);
    let pieces = Pieces {
        text,
        at: source.start,
    };
    let stuck = Stuck {
        text,
        start: source.start,
        at,
        found: found.map_or("", |piece| piece.text),
        before: pieces.take_while(|piece| piece.at < at).last(),
        expected,
        innermost,
    };
    stuck
        .habit()
        .or_else(|| stuck.brackets())
        .unwrap_or_else(|| stuck.missing_part())
}

/// The place where the parser could not go on.
struct Stuck<'a> {
    text: &'a str,
    /// Where the parser started.
    start: usize,
    at: usize,
    /// The word or character there; empty at the end.
    found: &'a str,
    before: Option<Piece<'a>>,
    expected: &'a [Rule],
    /// The last bracket, `?` or `let` that is still open there.
    innermost: Option<Opener>,
}

impl<'a> Stuck<'a> {
    fn here(&self, message: impl Into<String>) -> Diagnostic {
        let at = match self.before {
            Some(last) if self.found.is_empty() => last.span().end,
            _ => self.at,
        };
        Diagnostic::new(Span::new(at, at + self.found.len()), message)
    }

    fn pieces_from(&self, at: usize) -> Pieces<'a> {
        Pieces {
            text: self.text,
            at,
        }
    }

    fn text_before(&self) -> &'a str {
        self.before.map_or("", |piece| piece.text)
    }

    fn expects(&self, rule: Rule) -> bool {
        self.expected.contains(&rule)
    }

    fn wants_operator(&self) -> bool {
        self.expects(Rule::infix)
    }

    /// How often `wanted` stands before the place.
    fn count(&self, wanted: &str) -> usize {
        let earlier = self
            .pieces_from(self.start)
            .take_while(|piece| piece.at < self.at);
        earlier.filter(|piece| piece.text == wanted).count()
    }

    fn lacks_right_side(&self) -> bool {
        self.found.is_empty()
            && self.expects(Rule::arrow)
            && !self.expects(Rule::EOI)
            && self.brackets().is_none()
    }

    /// Spellings from other languages, and rules that lack a part.
    fn habit(&self) -> Option<Diagnostic> {
        let rest = &self.text[self.at..];
        let first = self
            .pieces_from(self.start)
            .next()
            .map_or("", |piece| piece.text);
        let has_else = self.pieces_from(self.at).any(|piece| piece.text == "else");
        let code = self.text.trim_end();
        let ends_in_increment = code.ends_with("++") || code.ends_with("--");
        let (message, help) = match (self.text_before(), self.found) {
            ("/", "/") => (
                "`//` is not an operator",
                "write `floordiv(x, y)` for integers, or `#` to start a comment; `:dialect python` and `:dialect c` read it",
            ),
            ("/", "*") => (
                "`/*` does not start a comment",
                "a comment runs from `#` to the end of the line; `:dialect c` reads C's",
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
            (_, "if") if has_else => (
                "there is no `if … else`",
                "write `condition ? a : b`, or read Python with `:dialect python`",
            ),
            (_, "!") if self.wants_operator() && !rest.starts_with("!=") => (
                "`!` cannot follow an operand",
                "there is no factorial; `!p` is \"not p\", and `!=` compares",
            ),
            ("+" | "-", "") if ends_in_increment => (
                "variables do not change, so there is no `++` or `--`",
                "write `x + 1` or `x - 1`",
            ),
            (_, "²" | "³") => ("superscripts are not read", "write a power as `x ** 2`"),
            _ if first == "rule" && self.count(":") == 0 && self.count("rule") == 1 => (
                "a rule needs a name and a colon",
                "write `rule NAME: LHS => RHS`",
            ),
            _ if self.lacks_right_side() => ("the right side is missing", "write `LHS => RHS`"),
            _ => return None,
        };
        Some(self.here(message).help(help))
    }

    /// The first bracket that does not pair.
    fn brackets(&self) -> Option<Diagnostic> {
        let mut open: Vec<Piece> = Vec::new();
        for piece in self.pieces_from(self.start) {
            if closer_of(piece.text).is_some() {
                open.push(piece);
            }
            if !matches!(piece.text, ")" | "]" | "}") {
                continue;
            }
            let Some(opener) = open.pop() else {
                let message = format!("this `{}` closes nothing", piece.text);
                return Some(Diagnostic::new(piece.span(), message));
            };
            let closer = closer_of(opener.text)?;
            if closer != piece.text {
                let message = format!(
                    "this `{}` does not match the `{}` before it",
                    piece.text, opener.text
                );
                return Some(
                    Diagnostic::new(piece.span(), message).help(format!("write `{closer}`")),
                );
            }
        }

        if !self.found.is_empty() {
            return None;
        }
        let opener = open.pop()?;
        let closer = closer_of(opener.text)?;
        let message = format!("this `{}` is never closed", opener.text);
        Some(Diagnostic::new(opener.span(), message).help(format!("add `{closer}`")))
    }

    fn missing_part(&self) -> Diagnostic {
        let found = excerpt(&self.found.escape_debug().to_string());
        if self.wants_operator()
            && let Some(error) = self.missing_infix(&found)
        {
            return error;
        }
        if self.is_reserved_word_for_name() {
            return self
                .here(format!("`{found}` is a reserved word"))
                .help("choose another name");
        }
        if self.count("{") > 0 && self.count(":") == 0 && !self.expects(Rule::prefix) {
            return self
                .here("this is not a whole recurrence")
                .help("write `{start, +, step}<LOOP>`");
        }
        if self.wants_operator() {
            let help = "an operator or the end of the statement should come here";
            return self.here(format!("unexpected `{found}`")).help(help);
        }

        let Some(wanted) = self.wanted() else {
            if found.is_empty() {
                return self.here("the statement ends too early");
            }
            return self.here(format!("unexpected `{found}`"));
        };
        let mut message = format!("expected {wanted}");
        if let Some(before) = self.before {
            message += &format!(" after `{}`", excerpt(before.text));
        }
        if !found.is_empty() {
            message += &format!(", found `{found}`");
        }
        self.here(message)
    }

    /// What should have followed the operand before `found`, if that can be told.
    fn missing_infix(&self, found: &str) -> Option<Diagnostic> {
        if self.found.starts_with(is_word_char) && !KEYWORDS.contains(&self.found) {
            let before = self.text_before();
            let follows_type =
                Scalar::from_name(before).is_some() || matches!(before, "int" | "float" | "double");
            let help = if follows_type {
                format!("to declare a variable, write `{found}: TYPE`")
            } else {
                format!("to multiply, write `* {found}`")
            };
            return Some(
                self.here(format!("an operator is missing before `{found}`"))
                    .help(help),
            );
        }
        let (message, help) = match self.innermost? {
            Opener::Let => (
                "this `let` has no `in`",
                "write `let t = VALUE in EXPRESSION`",
            ),
            Opener::Choice => ("this `?` has no `:`", "write `condition ? a : b`"),
            _ => return None,
        };
        Some(self.here(message).help(help))
    }

    fn is_reserved_word_for_name(&self) -> bool {
        let is_reserved = KEYWORDS.contains(&self.found) || CONSTANTS.contains(&self.found);
        let may_be_name = self.before.is_none() || !self.expects(Rule::prefix);
        is_reserved && may_be_name && !self.wants_operator() && self.text_before() != "as"
    }

    fn wanted(&self) -> Option<&'static str> {
        if self.expects(Rule::prefix) || self.expects(Rule::expression) || self.before.is_none() {
            Some("an expression")
        } else if self.expects(Rule::type_) || matches!(self.text_before(), "as" | ":") {
            Some("a type")
        } else if self.expects(Rule::name) || self.expects(Rule::label) {
            Some("a name")
        } else {
            None
        }
    }
}

fn closer_of(opener: &str) -> Option<&'static str> {
    match opener {
        "(" => Some(")"),
        "[" => Some("]"),
        "{" => Some("}"),
        _ => None,
    }
}
