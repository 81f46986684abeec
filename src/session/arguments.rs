//! Reads a command's arguments, with nom for its words and the language's grammar for its expressions.

use crate::diagnostic::{Diagnostic, Result, Span, excerpt, listed};
use crate::syntax::{self, Claim, Ref, Tree};
use nom::branch::alt;
use nom::bytes::complete::{is_not, tag, take_till, take_while1};
use nom::character::complete::{alpha1, char};
use nom::combinator::{opt, recognize, verify};
use nom::multi::many0;
use nom::sequence::{delimited, preceded};
use nom::{IResult, Parser};

pub struct Arguments<'a> {
    pub text: &'a str,
    at: usize,
    usage: &'static str,
}

/// A word of a command, and where it stands.
pub type Word<'a> = (&'a str, Span);

fn is_name_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn name(input: &str) -> IResult<&str, &str> {
    take_while1(is_name_char).parse(input)
}

/// The name of a rule, an assumption or a topic.
fn label(input: &str) -> IResult<&str, &str> {
    take_while1(|c| is_name_char(c) || "-.:".contains(c)).parse(input)
}

fn path(input: &str) -> IResult<&str, &str> {
    let quoted = |quote: char| delimited(char(quote), take_till(move |c| c == quote), char(quote));
    alt((quoted('"'), quoted('\''), is_not("\n").map(str::trim_end))).parse(input)
}

fn blank(input: &str) -> IResult<&str, &str> {
    let space = take_while1(|c: char| c.is_whitespace() || c == '\u{200b}');
    recognize(many0(alt((
        space,
        recognize((char('#'), take_till(|c| c == '\n'))),
    ))))
    .parse(input)
}

impl<'a> Arguments<'a> {
    pub fn new(text: &'a str, at: usize, usage: &'static str) -> Arguments<'a> {
        Arguments { text, at, usage }
    }

    /// Runs `parser` on what is left, and moves on if it matches.
    fn take<T>(
        &mut self,
        mut parser: impl Parser<&'a str, Output = T, Error = nom::error::Error<&'a str>>,
    ) -> Option<(T, Span)> {
        self.skip_blanks();
        let (rest, output) = parser.parse(&self.text[self.at..]).ok()?;
        let start = std::mem::replace(&mut self.at, self.text.len() - rest.len());
        Some((output, Span::new(start, self.at)))
    }

    fn skip_blanks(&mut self) {
        self.at += blank(&self.text[self.at..]).map_or(0, |(_, skipped)| skipped.len());
    }

    pub fn span(&self) -> Span {
        Span::new(0, self.text.len())
    }

    /// What is left, without moving on.
    pub fn rest(&mut self) -> &'a str {
        self.skip_blanks();
        &self.text[self.at..]
    }

    pub fn is_at_end(&mut self) -> bool {
        self.skip_blanks();
        self.at == self.text.len()
    }

    /// An error at the present place, which says how the command is written.
    pub fn expected(&mut self, what: &str) -> Diagnostic {
        self.skip_blanks();
        let found = self.text[self.at..]
            .split_whitespace()
            .next()
            .unwrap_or_default();
        let message = if found.is_empty() {
            format!("expected {what}")
        } else {
            format!("expected {what}, found `{}`", excerpt(found))
        };
        Diagnostic::new(Span::new(self.at, self.at + found.len()), message)
            .help(format!("write `{}`", self.usage))
    }

    pub fn end(&mut self) -> Result<()> {
        if self.is_at_end() {
            Ok(())
        } else {
            Err(self.expected("the end of the command"))
        }
    }

    pub fn symbol(&mut self, symbol: &str) -> bool {
        self.take(tag(symbol)).is_some()
    }

    pub fn require(&mut self, symbol: &str) -> Result<()> {
        if self.symbol(symbol) {
            Ok(())
        } else {
            Err(self.expected(&format!("`{symbol}`")))
        }
    }

    pub fn keyword(&mut self, keyword: &str) -> bool {
        self.take(verify(name, |found: &str| found == keyword))
            .is_some()
    }

    pub fn name(&mut self, what: &str) -> Result<Word<'a>> {
        self.take(name).ok_or_else(|| self.expected(what))
    }

    pub fn label(&mut self) -> Option<Word<'a>> {
        self.take(label)
    }

    /// Labels up to the end, with or without commas between.
    pub fn labels(&mut self) -> Result<Vec<Word<'a>>> {
        let labels =
            std::iter::from_fn(|| self.label().inspect(|_| _ = self.symbol(","))).collect();
        self.end().map(|()| labels)
    }

    /// One of `choices`, by its name.
    pub fn choice<T: Copy>(&mut self, choices: &[(&str, T)]) -> Result<T> {
        let error = self.expected(&listed(
            choices.iter().map(|(name, _)| format!("`{name}`")),
            "or",
        ));
        let word = self.label().map_or("", |(word, _)| word);
        choices
            .iter()
            .find(|(name, _)| *name == word)
            .map(|&(_, choice)| choice)
            .ok_or_else(|| error.suggest(word, choices.iter().map(|(name, _)| name)))
    }

    pub fn number(&mut self, what: &str) -> Result<(usize, Span)> {
        self.take(nom::character::complete::usize)
            .ok_or_else(|| self.expected(what))
    }

    pub fn path(&mut self) -> Result<&'a str> {
        let (path, _) = self
            .take(path)
            .ok_or_else(|| self.expected("a file's path"))?;
        self.end().map(|()| path)
    }

    /// `--name` or `--name=`, which must be one of `known`. A short name may start an expression, as in `--x`.
    pub fn flag(&mut self, known: &[&str]) -> Result<Option<&'a str>> {
        const SHORTEST_FLAG: usize = 3;
        let Some(((flag, _), span)) = self.take((
            preceded(
                tag("--"),
                verify(alpha1, |flag: &str| flag.len() >= SHORTEST_FLAG),
            ),
            opt(char('=')),
        )) else {
            return Ok(None);
        };
        let error = Diagnostic::new(span, format!("unknown option `--{}`", excerpt(flag)))
            .help(format!("write `{}`", self.usage));
        if known.contains(&flag) {
            Ok(Some(flag))
        } else {
            Err(error.suggest(
                &format!("--{flag}"),
                known.iter().map(|known| format!("--{known}")),
            ))
        }
    }

    pub fn expression(&mut self, tree: &mut Tree) -> Result<Ref> {
        if self.is_at_end() {
            return Err(self.expected("an expression"));
        }
        let (root, next) = syntax::parse_argument(self.text, self.at, tree)?;
        self.at = next;
        Ok(root)
    }

    /// An expression that ends the command.
    pub fn last_expression(&mut self) -> Result<(Tree, Ref)> {
        let mut tree = Tree::default();
        let root = self.expression(&mut tree)?;
        self.end().map(|()| (tree, root))
    }

    pub fn claim(&mut self, tree: &mut Tree) -> Result<Claim> {
        if self.is_at_end() {
            return Err(self.expected("a claim"));
        }
        syntax::parse_claim(
            self.text,
            std::mem::replace(&mut self.at, self.text.len()),
            tree,
        )
    }
}
