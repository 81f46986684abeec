//! Reads a command's arguments, with nom for its words and the language's grammar for its expressions.

use crate::diagnostic::{Diagnostic, Result, Span, excerpt, listed};
use crate::syntax::{Claim, Dialect, Ref, Tree};
use nom::branch::alt;
use nom::bytes::complete::{is_not, tag, take_till, take_while1};
use nom::character::complete::{alpha1, anychar, char};
use nom::combinator::{opt, recognize, verify};
use nom::multi::many0_count;
use nom::sequence::delimited;
use nom::{IResult, Parser};

/// A cursor in a command's text. To look ahead, read from a copy.
#[derive(Clone, Copy)]
pub struct Arguments<'a> {
    /// The whole command.
    pub text: &'a str,
    position: usize,
    /// How the command is written, for error messages.
    usage: &'static str,
    dialect: Dialect,
}

/// A word of a command, and where it stands.
#[derive(Clone, Copy, Debug)]
pub struct Word<'a> {
    pub text: &'a str,
    pub span: Span,
}

fn is_name_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn name(input: &str) -> IResult<&str, &str> {
    take_while1(is_name_char).parse(input)
}

/// The name of a rule, an assumption or a topic, such as `add-zero` or `line-12.2`.
fn label(input: &str) -> IResult<&str, &str> {
    take_while1(|c| is_name_char(c) || matches!(c, '-' | '.' | ':')).parse(input)
}

/// Text in quotes, or else the rest of the line.
fn path(input: &str) -> IResult<&str, &str> {
    let quoted = |quote: char| delimited(char(quote), take_till(move |c| c == quote), char(quote));
    let rest_of_line = is_not("\n").map(str::trim_end);
    alt((quoted('"'), quoted('\''), rest_of_line)).parse(input)
}

/// `--name` or `--name=`. A shorter name starts an expression: `--x` is `x` negated twice.
fn flag(input: &str) -> IResult<&str, &str> {
    const SHORTEST_FLAG: usize = 3;
    let long_name = verify(alpha1, |name: &str| name.len() >= SHORTEST_FLAG);
    delimited(tag("--"), long_name, opt(char('='))).parse(input)
}

/// Any amount of white space and comments.
fn blanks(input: &str) -> IResult<&str, &str> {
    const ZERO_WIDTH_SPACE: char = '\u{200b}';
    let spaces = take_while1(|c: char| c.is_whitespace() || c == ZERO_WIDTH_SPACE);
    let comment = recognize((char('#'), take_till(|c| c == '\n')));
    recognize(many0_count(alt((spaces, comment)))).parse(input)
}

impl<'a> Arguments<'a> {
    pub fn new(text: &'a str, position: usize, usage: &'static str) -> Arguments<'a> {
        Arguments {
            text,
            position,
            usage,
            dialect: Dialect::Pleat,
        }
    }

    /// The same, with expressions read in `dialect`.
    pub fn in_dialect(self, dialect: Dialect) -> Arguments<'a> {
        Arguments { dialect, ..self }
    }

    /// All of the command.
    pub fn span(&self) -> Span {
        Span::new(0, self.text.len())
    }

    /// Where the next argument starts.
    pub fn position(&mut self) -> usize {
        if let Ok((_, skipped)) = blanks(&self.text[self.position..]) {
            self.position += skipped.len();
        }
        self.position
    }

    /// What is left, from the next argument on.
    pub fn rest(&mut self) -> &'a str {
        let position = self.position();
        &self.text[position..]
    }

    pub fn is_at_end(&mut self) -> bool {
        self.rest().is_empty()
    }

    /// Runs `parser` on what is left, and moves on if it matches.
    fn take<T>(
        &mut self,
        mut parser: impl Parser<&'a str, Output = T, Error = nom::error::Error<&'a str>>,
    ) -> Option<(T, Span)> {
        let start = self.position();
        let (rest, output) = parser.parse(&self.text[start..]).ok()?;
        self.position = self.text.len() - rest.len();
        Some((output, Span::new(start, self.position)))
    }

    fn word(&mut self, parser: fn(&str) -> IResult<&str, &str>) -> Option<Word<'a>> {
        let (text, span) = self.take(parser)?;
        Some(Word { text, span })
    }

    /// An error at the next argument, which says how the command is written.
    pub fn expected(&mut self, what: &str) -> Diagnostic {
        let start = self.position();
        let found = self.rest().split_whitespace().next().unwrap_or_default();
        let message = if found.is_empty() {
            format!("expected {what}")
        } else {
            format!("expected {what}, found `{}`", excerpt(found))
        };
        self.misuse(Span::new(start, start + found.len()), message)
    }

    fn misuse(&self, span: Span, message: String) -> Diagnostic {
        Diagnostic::new(span, message).help(format!("write `{}`", self.usage))
    }

    /// An error at the end of the command, which says how the command is written.
    pub fn expected_at_end(&self, what: &str) -> Diagnostic {
        let end = self.text.len();
        self.misuse(Span::new(end, end), format!("expected {what}"))
    }

    /// Takes `keyword NAME, …` off the end of the command, if it ends so. The keyword is not reserved,
    /// so only there does it count as one.
    pub fn closing_names(&mut self, keyword: &str) -> Option<Vec<Word<'a>>> {
        for (start, _) in self.text.rmatch_indices(keyword) {
            let mut ahead = Arguments {
                position: start,
                ..*self
            };
            let is_word = start > self.position && !self.text[..start].ends_with(is_name_char);
            if !is_word || !ahead.keyword(keyword) {
                continue;
            }
            let mut names = Vec::new();
            while let Some(word) = ahead.word(name) {
                names.push(word);
                ahead.symbol(",");
            }
            if ahead.is_at_end() && !names.is_empty() {
                self.text = self.text[..start].trim_end();
                self.position = self.position.min(self.text.len());
                return Some(names);
            }
        }
        None
    }

    /// Reads all up to the next comma or space.
    pub fn item(&mut self) -> Option<Word<'a>> {
        self.word(|input| take_while1(|c: char| c != ',' && !c.is_whitespace()).parse(input))
    }

    /// An error unless all has been read.
    pub fn end(&mut self) -> Result<()> {
        if self.is_at_end() {
            Ok(())
        } else {
            Err(self.expected("the end of the command"))
        }
    }

    /// Reads `symbol` if it comes next, and says whether it did.
    pub fn symbol(&mut self, symbol: &str) -> bool {
        self.take(tag(symbol)).is_some()
    }

    /// Reads `symbol`, which must come next.
    pub fn require(&mut self, symbol: &str) -> Result<()> {
        if self.symbol(symbol) {
            Ok(())
        } else {
            Err(self.expected(&format!("`{symbol}`")))
        }
    }

    /// Reads the arrow between two sides if it comes next, and says whether it did.
    pub fn arrow(&mut self) -> bool {
        self.symbol("=>") || self.symbol("⇒") || self.symbol("→")
    }

    /// Reads `keyword` if it comes next as a whole word, and says whether it did.
    pub fn keyword(&mut self, keyword: &str) -> bool {
        let is_keyword = |found: &str| found == keyword;
        self.take(verify(name, is_keyword)).is_some()
    }

    /// Reads a name. `what` is for the error if none comes next.
    pub fn name(&mut self, what: &str) -> Result<Word<'a>> {
        self.word(name).ok_or_else(|| self.expected(what))
    }

    /// Reads the name of a rule, an assumption or a topic, if one comes next.
    pub fn label(&mut self) -> Option<Word<'a>> {
        self.word(label)
    }

    /// Reads a label that must come next.
    pub fn required_label(&mut self, what: &str) -> Result<Word<'a>> {
        self.label().ok_or_else(|| self.expected(what))
    }

    /// Reads labels up to the end, with or without commas between.
    pub fn labels(&mut self) -> Result<Vec<Word<'a>>> {
        let mut labels = Vec::new();
        while let Some(label) = self.label() {
            labels.push(label);
            self.symbol(",");
        }
        self.end()?;
        Ok(labels)
    }

    /// Reads the name of one of `choices`, and returns its value.
    pub fn choice<T: Clone>(&mut self, choices: &[(&str, T)]) -> Result<T> {
        let mut before = *self;
        let word = self.label().map_or("", |word| word.text);
        if let Some((_, choice)) = choices.iter().find(|(name, _)| *name == word) {
            return Ok(choice.clone());
        }

        let names = choices.iter().map(|(name, _)| name);
        let quoted = names.clone().map(|name| format!("`{name}`"));
        Err(before.expected(&listed(quoted, "or")).suggest(word, names))
    }

    pub fn number(&mut self, what: &str) -> Result<(usize, Span)> {
        self.take(nom::character::complete::usize)
            .ok_or_else(|| self.expected(what))
    }

    /// Reads a path, or any other text that ends the command.
    pub fn path(&mut self) -> Result<Word<'a>> {
        let Some(path) = self.word(path) else {
            return Err(self.expected("a file's path"));
        };
        self.end()?;
        Ok(path)
    }

    /// Reads a flag if one comes next, and returns its name, which must be one of `known`.
    pub fn flag(&mut self, known: &[&str]) -> Result<Option<&'a str>> {
        let Some(flag) = self.word(flag) else {
            return Ok(None);
        };
        if known.contains(&flag.text) {
            return Ok(Some(flag.text));
        }

        let message = format!("unknown option `--{}`", excerpt(flag.text));
        let known = known.iter().map(|name| format!("--{name}"));
        let error = self.misuse(flag.span, message);
        Err(error.suggest(&format!("--{}", flag.text), known))
    }

    /// Reads an expression into `tree`.
    pub fn expression(&mut self, tree: &mut Tree) -> Result<Ref> {
        if self.is_at_end() {
            return Err(self.expected("an expression"));
        }
        let (root, next) = self
            .dialect
            .parse_argument(self.text, self.position, tree)?;
        self.position = next;
        Ok(root)
    }

    /// Reads an expression that is one of a list, and so ends at a comma or a bracket that is not its own.
    pub fn element(&mut self, tree: &mut Tree) -> Result<Ref> {
        let start = self.position();
        let mut depth = 0;
        let mut end = self.text.len();
        for (offset, byte) in self.text[start..].bytes().enumerate() {
            match byte {
                b',' | b')' | b']' if depth == 0 => {
                    end = start + offset;
                    break;
                }
                b'(' | b'[' => depth += 1,
                b')' | b']' => depth -= 1,
                _ => {}
            }
        }
        if end == start {
            return Err(self.expected("a value"));
        }
        let (root, next) = self.dialect.parse_value(&self.text[..end], start, tree)?;
        self.position = next;
        Ok(root)
    }

    /// Reads a character in single quotes, if one comes next.
    pub fn character(&mut self) -> Option<char> {
        let (character, _) = self.take(delimited(char('\''), anychar, char('\'')))?;
        Some(character)
    }

    /// Reads the value that `at` gives a variable.
    pub fn value(&mut self, tree: &mut Tree) -> Result<Ref> {
        if self.is_at_end() {
            return Err(self.expected("an expression"));
        }
        let (root, next) = self.dialect.parse_value(self.text, self.position, tree)?;
        self.position = next;
        Ok(root)
    }

    /// Reads one or more expressions, with commas between.
    pub fn expressions(&mut self, tree: &mut Tree) -> Result<Vec<Ref>> {
        let mut roots = vec![self.expression(tree)?];
        while self.symbol(",") {
            roots.push(self.expression(tree)?);
        }
        Ok(roots)
    }

    /// Reads an expression that ends the command.
    pub fn last_expression(&mut self) -> Result<(Tree, Ref)> {
        let mut tree = Tree::default();
        let root = self.expression(&mut tree)?;
        self.end()?;
        Ok((tree, root))
    }

    /// Reads a claim into `tree`. It ends the command.
    pub fn claim(&mut self, tree: &mut Tree) -> Result<Claim> {
        if self.is_at_end() {
            return Err(self.expected("a claim"));
        }
        let claim = self.dialect.parse_claim(self.text, self.position, tree)?;
        self.position = self.text.len();
        Ok(claim)
    }
}
