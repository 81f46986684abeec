//! C's types, as they are on a 64-bit Linux: `char` is signed, `int` has 32 bits, and `long` 64.

use crate::diagnostic::{Diagnostic, Result, excerpt};
use crate::ir::Scalar;
use crate::syntax::dialects::tokens::Token;
use crate::syntax::splitter::is_word_char;

/// The words that say nothing about a value.
const QUALIFIERS: [&str; 7] = [
    "const",
    "static",
    "inline",
    "extern",
    "register",
    "restrict",
    "__restrict",
];

/// The type that a cast converts to.
pub(super) fn of_cast(token: Token) -> Result<Scalar> {
    if token.text.contains('*') {
        let error = Diagnostic::new(token.span(), "pleat does not read a pointer cast");
        return Err(error.help("for a float's bits, pleat's own language has `bitcast<u32>(x)`"));
    }
    of_value(token)
}

/// The bytes that `sizeof(TYPE)` counts.
pub(super) fn size_of(token: Token) -> Result<u32> {
    const POINTER_BYTES: u32 = 8;
    if token.text.contains('*') {
        return Ok(POINTER_BYTES);
    }
    Ok(of_value(token)?.bits().div_ceil(8))
}

/// The type that the words of `token` name, which cannot be `void`.
pub fn of_value(token: Token) -> Result<Scalar> {
    named(token)?.ok_or_else(|| Diagnostic::new(token.span(), "`void` has no values"))
}

/// The type that the words of `token` name, or `None` for `void`.
pub fn named(token: Token) -> Result<Option<Scalar>> {
    let is_specifier = |word: &&str| !matches!(*word, "" | "sizeof") && !QUALIFIERS.contains(word);
    let mut words: Vec<&str> = token
        .text
        .split(|c| !is_word_char(c))
        .filter(is_specifier)
        .collect();
    words.sort_unstable();

    let refusal = |message: &str| Err(Diagnostic::new(token.span(), message));
    let scalar = match words[..] {
        _ if words.contains(&"volatile") => return refusal("pleat does not read `volatile`"),
        ["double", "long"] => return refusal("pleat has no `long double`"),
        ["void"] => return Ok(None),
        ["_Complex", "float"] => Some(Scalar::Complex64),
        ["_Complex", "double"] => Some(Scalar::Complex128),
        [word] => of_one_word(word).or_else(|| integer(&words)),
        _ => integer(&words),
    };
    match scalar {
        Some(scalar) => Ok(Some(scalar)),
        None => refusal(&format!("`{}` is no type", excerpt(token.text))),
    }
}

fn of_one_word(word: &str) -> Option<Scalar> {
    match word {
        "float" | "float_t" => return Some(Scalar::F32),
        "double" | "double_t" => return Some(Scalar::F64),
        "_Bool" => return Some(Scalar::Bool),
        "size_t" | "uintptr_t" | "uintmax_t" => return Some(Scalar::U64),
        "ssize_t" | "ptrdiff_t" | "intptr_t" | "intmax_t" => return Some(Scalar::I64),
        _ => {}
    }
    let Some(stem) = word.strip_suffix("_t") else {
        return Scalar::from_name(word);
    };
    let scalar = Scalar::from_name(&stem.replace("_least", "").replace("_fast", ""))?;
    // glibc's fast types are a byte or a register.
    if stem.contains("_fast") && scalar.bits() > 8 {
        return Scalar::int(scalar.is_signed(), 64);
    }
    Some(scalar)
}

/// The integer type that sorted `words` such as `int long unsigned` name.
fn integer(words: &[&str]) -> Option<Scalar> {
    let (is_signed, size) = match words {
        [] => return None,
        [size @ .., "unsigned"] => (false, size),
        [size @ .., "signed"] => (true, size),
        size => (true, size),
    };
    let bits = match size {
        ["char"] => 8,
        ["short"] | ["int", "short"] => 16,
        [] | ["int"] => 32,
        ["long"] | ["int", "long"] | ["long", "long"] | ["int", "long", "long"] => 64,
        _ => return None,
    };
    Scalar::int(is_signed, bits)
}
