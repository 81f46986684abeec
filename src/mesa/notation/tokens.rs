//! The smallest pieces of Python's syntax, as `nom` parsers. Each gives the rest of the input and what it read.

use nom::branch::alt;
use nom::bytes::complete::{tag, take_till, take_while1};
use nom::character::complete::{char, multispace1};
use nom::combinator::{recognize, verify};
use nom::multi::many0;
use nom::sequence::delimited;
use nom::{IResult, Parser};

/// Any amount of white space, continued lines and comments.
pub fn blank(input: &str) -> IResult<&str, &str> {
    let continuation = tag("\\\n");
    let comment = recognize((char('#'), take_till(|c| c == '\n')));
    recognize(many0(alt((multispace1, continuation, comment)))).parse(input)
}

/// Letters, digits and underscores.
pub fn word(input: &str) -> IResult<&str, &str> {
    take_while1(|c: char| c.is_ascii_alphanumeric() || c == '_').parse(input)
}

/// A word that does not start with a digit.
pub fn identifier(input: &str) -> IResult<&str, &str> {
    let is_name = |word: &str| !word.starts_with(|c: char| c.is_ascii_digit());
    verify(word, is_name).parse(input)
}

/// A string in either kind of quotes, which gives what stands between them.
pub fn string(input: &str) -> IResult<&str, &str> {
    let quoted = |quote: char| delimited(char(quote), take_till(move |c| c == quote), char(quote));
    alt((quoted('\''), quoted('"'))).parse(input)
}
