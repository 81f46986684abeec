//! Recognizes text that is plainly another language's, and names pleat's spelling or the dialect.
//!
//! It runs only on text that has failed to parse. A hint never proposes something with another value.

use super::pieces::{Piece, Pieces};
use crate::diagnostic::{Diagnostic, Span, excerpt};
use crate::syntax::dialects::scalar_of_c_type;
use crate::syntax::splitter::is_word_char;

/// More pieces than any cast has.
const LONGEST_CAST: usize = 8;

/// A better error than `error`, if the text from `start` on has a foreign habit at its place.
pub(in crate::syntax) fn or_foreign(text: &str, start: usize, error: Diagnostic) -> Diagnostic {
    llvm(text, start)
        .or_else(|| character(text, error.span.start))
        .or_else(|| cast(text, start, error.span))
        .or_else(|| declaration(text, start))
        .unwrap_or(error)
}

fn llvm(text: &str, start: usize) -> Option<Diagnostic> {
    let mut pieces = Pieces { text, at: start };
    let first = pieces.next()?;
    let is_llvm = match first.text {
        "%" => pieces.nth(1)?.text == "=",
        "define" | "declare" => pieces.any(|piece| piece.text == "@"),
        _ => {
            let ty = pieces.next()?.text;
            ty.starts_with(is_word_char)
                && pieces.take(2).any(|piece| piece.text == "%")
                && is_llvm_type(ty)
        }
    };
    if !is_llvm {
        return None;
    }
    let help =
        "write `%t = add i32 %a, %b` as `a, b: i32; t = a + b`; `:emit llvm` goes the other way";
    Some(Diagnostic::new(first.span(), "this is LLVM's IR, which pleat does not read").help(help))
}

fn is_llvm_type(word: &str) -> bool {
    let is_integer = word
        .strip_prefix('i')
        .is_some_and(|bits| bits.parse::<u32>().is_ok());
    is_integer || matches!(word, "nsw" | "nuw" | "float" | "double")
}

fn character(text: &str, at: usize) -> Option<Diagnostic> {
    let (length, help) = match text.as_bytes().get(at..)? {
        [b'\'', b'\\', _, b'\'', ..] => {
            (4, "write its code, or read C with `:dialect c`".to_owned())
        }
        [b'\'', code, b'\'', ..] => (
            3,
            format!("write its code, `{code}`, or read C with `:dialect c`"),
        ),
        _ => return None,
    };
    let span = Span::new(at, at + length);
    Some(Diagnostic::new(span, "pleat has no characters").help(help))
}

/// `(float)n`, where the parser stopped in the cast or right after it.
fn cast(text: &str, start: usize, stuck: Span) -> Option<Diagnostic> {
    let before = Pieces { text, at: start }.take_while(|piece| piece.at < stuck.end);
    let openers: Vec<Piece> = before.filter(|piece| piece.text == "(").collect();
    for opener in openers.iter().rev().take(2) {
        let mut inside = Pieces {
            text,
            at: opener.at,
        }
        .take(LONGEST_CAST);
        let Some(closer) = inside.find(|piece| piece.text == ")") else {
            continue;
        };
        let span = opener.span().to(closer.span());
        let (Some(scalar), Some(operand)) = (scalar_of_c_type(span.of(text)), inside.next()) else {
            continue;
        };
        if operand.span().end < stuck.start {
            continue;
        }
        let message = format!("`{}` is a cast in C", excerpt(span.of(text)));
        let help = format!("write `{scalar}(…)`, or read C with `:dialect c`");
        return Some(Diagnostic::new(span, message).help(help));
    }
    None
}

/// `unsigned a, b`.
fn declaration(text: &str, start: usize) -> Option<Diagnostic> {
    let mut words =
        Pieces { text, at: start }.take_while(|piece| piece.text.starts_with(is_word_char));
    let first = words.next()?;
    let name = words.take(LONGEST_CAST).last()?;
    let is_function = text[name.span().end..].trim_start().starts_with('(');
    let scalar = scalar_of_c_type(text[first.at..name.at].trim_end()).filter(|_| !is_function)?;
    let help = format!(
        "write `{}: {scalar}`, or read C with `:dialect c`",
        excerpt(name.text)
    );
    Some(Diagnostic::new(first.span().to(name.span()), "this is a declaration in C").help(help))
}
