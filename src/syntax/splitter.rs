//! Cuts lines of input into statements, as soon as each one ends.
//!
//! A statement ends at a `;` or with its line, unless a bracket is open or the line ends in an
//! operator. That is decided without parsing, so that a prompt knows at once whether to ask for more.
//! Between the braces of a program, a `;` or a blank line ends nothing.

use super::dialects::comments::{self, Comments};
use super::opening::{Opening, opening, opens_c_compound};
use super::{Dialect, c_tokens};
use crate::diagnostic::{Diagnostic, Span};
use std::ops::Range;
use std::rc::Rc;

/// The most bytes that one statement may have.
pub const STATEMENT_LIMIT: usize = 16 << 20;

/// A statement's text, and where it stood.
#[derive(Clone, Debug)]
pub struct RawStatement {
    /// The whole lines that hold the statement.
    pub lines: Rc<str>,
    pub range: Range<usize>,
    /// The number of the first of `lines`, from 1.
    pub line: usize,
    /// The comment lines directly above, as one paragraph.
    pub comment: String,
    /// Why the statement cannot be read at all.
    pub fault: Option<Diagnostic>,
}

impl RawStatement {
    pub fn text(&self) -> &str {
        &self.lines[self.range.clone()]
    }

    /// All of the statement.
    pub fn span(&self) -> Span {
        Span::new(0, self.range.len())
    }

    /// The line and column, from 1, of a byte of the statement.
    pub fn position(&self, offset: usize) -> (usize, usize) {
        let before = &self.lines[..self.lines.floor_char_boundary(self.range.start + offset)];
        let on_its_line = before.rsplit('\n').next().unwrap_or_default();
        (
            self.line + before.matches('\n').count(),
            on_its_line.chars().count() + 1,
        )
    }
}

#[derive(Clone, Debug)]
pub struct Splitter {
    /// Whether the command of this name takes an expression, and so may go on over lines.
    takes_expression: fn(&str) -> bool,
    /// It follows each `:dialect` that it reads, since C has comments of its own.
    pub dialect: Dialect,
    c_comments: Comments,
    lines_read: usize,
    comment: String,
    open: Option<OpenStatement>,
}

/// A statement that has begun and not ended.
#[derive(Clone, Debug)]
struct OpenStatement {
    /// Its earlier lines, whole.
    earlier: String,
    start: usize,
    line: usize,
    brackets: usize,
    /// Whether it starts as a program does, or as one of a program's statements.
    is_program: bool,
    /// Whether it is a function whose `{` is still to come.
    awaits_body: bool,
    may_continue: bool,
    ends_in_operator: bool,
}

impl OpenStatement {
    fn is_in_braces(&self) -> bool {
        self.is_program && self.brackets > 0
    }
}

impl Splitter {
    pub fn new(takes_expression: fn(&str) -> bool) -> Splitter {
        Splitter {
            takes_expression,
            dialect: Dialect::Pleat,
            c_comments: Comments::default(),
            lines_read: 0,
            comment: String::new(),
            open: None,
        }
    }

    /// All statements of a whole text.
    pub fn split(mut self, text: &str) -> Vec<RawStatement> {
        let mut statements = Vec::new();
        for line in text.replace("\r\n", "\n").split(['\n', '\r']) {
            self.push_line(line, &mut statements);
        }
        statements.extend(self.finish());
        statements
    }

    /// Whether a statement is waiting for more lines.
    pub fn is_open(&self) -> bool {
        self.open.is_some() || self.c_comments.is_open
    }

    /// Keeps the comment so far from describing the next statement.
    pub fn forget_comment(&mut self) {
        self.comment.clear();
    }

    /// Ends the input. An unfinished statement is handed on, so that the parser says what it lacks.
    pub fn finish(&mut self) -> Option<RawStatement> {
        if !self.c_comments.abandon() {
            return self.end_statement();
        }
        self.open = None;
        Some(self.faulty(Diagnostic::new(Span::default(), "a `/*` has no `*/`")))
    }

    fn end_statement(&mut self) -> Option<RawStatement> {
        let open = self.open.take()?;
        let lines: Rc<str> = open.earlier.trim_end_matches('\n').into();
        Some(self.statement(&open, lines.len(), lines))
    }

    /// Reads one line, without its line ending, and adds the statements that it ends to `ended`.
    pub fn push_line(&mut self, line: &str, ended: &mut Vec<RawStatement>) {
        let content = line.trim_start_matches(is_space);
        // A command that takes no expression may take a path, such as `rules/*.rules`.
        let may_have_path = !command_name(content).is_none_or(self.takes_expression);
        if self.dialect != Dialect::C || (may_have_path && !self.c_comments.is_open) {
            return self.push_code(line, ended);
        }
        let code = self.c_comments.blank(line);
        let is_directive = comments::is_directive(code.trim_start());
        if is_directive {
            ended.push(RawStatement {
                lines: line.into(),
                range: 0..line.len(),
                line: self.lines_read + 1,
                comment: String::new(),
                fault: Some(comments::no_preprocessor(Span::new(0, line.len()))),
            });
        }
        // A line with only a comment or a directive is not blank, and ends nothing.
        let is_passed_over = is_directive || (!content.is_empty() && code.trim().is_empty());
        if !is_passed_over {
            return self.push_code(&code, ended);
        }
        self.lines_read += 1;
        if let Some(open) = &mut self.open {
            open.earlier.push('\n');
        }
    }

    fn push_code(&mut self, line: &str, ended: &mut Vec<RawStatement>) {
        self.lines_read += 1;
        let content = line.trim_start_matches(is_space);
        let is_in_program = self.open.as_ref().is_some_and(OpenStatement::is_in_braces);
        if (content.is_empty() && !is_in_program) || command_name(content).is_some() {
            ended.extend(self.end_statement());
        }
        if self.open.is_none() {
            match content.strip_prefix('#') {
                Some(words) => return self.note_comment(words),
                None if content.is_empty() => return self.comment.clear(),
                None => {}
            }
        }
        let whole: Rc<str> = line.into();
        let mut at = if self.open.is_none() {
            after_copied_prompt(line)
        } else {
            0
        };
        loop {
            at = line.len() - line[at..].trim_start_matches(is_space).len();
            let mut open = self.open.take().unwrap_or_else(|| self.begin(line, at));
            let end = scan(line, at, &mut open);
            let code = line[at..end].trim_end_matches(is_space);
            if !code.is_empty() {
                open.ends_in_operator = ends_in_operator(code)
                    || (self.dialect != Dialect::Pleat && code.ends_with(['\\', ',']));
            }
            let at_semicolon = line[end..].starts_with(';');
            let is_unfinished = open.brackets > 0 || open.ends_in_operator || open.awaits_body;
            if !at_semicolon && open.may_continue && is_unfinished {
                // Past the limit the text is no longer needed, only where it ends.
                if open.earlier.len() <= open.start + STATEMENT_LIMIT {
                    open.earlier.extend([line, "\n"]);
                }
                self.open = Some(open);
                return;
            }
            let code_end = at + code.len();
            if !open.earlier.is_empty() {
                let lines = format!("{}{line}", open.earlier);
                let end = open.earlier.len() + code_end;
                ended.push(self.statement(&open, end, lines.into()));
            } else if !code.is_empty() {
                ended.push(self.statement(&open, code_end, whole.clone()));
            }
            if !at_semicolon {
                return;
            }
            at = end + 1;
        }
    }

    /// Counts a line that could not be read, and adds a statement that says why.
    pub fn skip_line(&mut self, reason: String, ended: &mut Vec<RawStatement>) {
        self.lines_read += 1;
        self.open = None;
        ended.push(self.faulty(Diagnostic::new(Span::default(), reason)));
    }

    /// A statement with no text, which only reports `fault` at the line in hand.
    fn faulty(&self, fault: Diagnostic) -> RawStatement {
        RawStatement {
            lines: "".into(),
            range: 0..0,
            line: self.lines_read,
            comment: String::new(),
            fault: Some(fault),
        }
    }

    fn begin(&self, line: &str, start: usize) -> OpenStatement {
        let may_continue = command_name(&line[start..]).is_none_or(self.takes_expression);
        let opening = match self.dialect {
            Dialect::C if c_tokens::starts_function(&line[start..]) => Some(Opening::Function),
            Dialect::C if opens_c_compound(&line[start..]) => Some(Opening::Statement),
            _ => opening(&line[start..]),
        };
        OpenStatement {
            earlier: String::new(),
            start,
            line: self.lines_read,
            brackets: 0,
            is_program: opening.is_some(),
            awaits_body: opening == Some(Opening::Function),
            may_continue,
            ends_in_operator: false,
        }
    }

    fn note_comment(&mut self, words: &str) {
        const LONGEST_DESCRIPTION: usize = 4096;
        if self.comment.len() >= LONGEST_DESCRIPTION {
            return;
        }
        if !self.comment.is_empty() {
            self.comment.push(' ');
        }
        self.comment += words.trim_start_matches('#').trim();
    }

    fn statement(&mut self, open: &OpenStatement, end: usize, lines: Rc<str>) -> RawStatement {
        if let Some(name) = lines[open.start..end].strip_prefix(":dialect ") {
            self.dialect = Dialect::from_name(name.trim()).unwrap_or(self.dialect);
        }
        let mut fault = None;
        if end - open.start > STATEMENT_LIMIT {
            let error =
                Diagnostic::new(Span::default(), "the statement passes the limit of 16 MiB");
            fault = Some(error.help("split it, and name its parts"));
        }
        RawStatement {
            lines,
            range: open.start..end,
            line: open.line,
            comment: std::mem::take(&mut self.comment),
            fault,
        }
    }
}

pub fn is_space(c: char) -> bool {
    c.is_whitespace() || c == '\u{feff}' || c == '\u{200b}'
}

pub fn is_word_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// The word after the colon, where `text` starts a command.
fn command_name(text: &str) -> Option<&str> {
    let rest = text
        .strip_prefix(':')
        .filter(|rest| rest.starts_with(|c: char| c.is_ascii_alphabetic()))?;
    rest.split(|c: char| !c.is_ascii_alphanumeric()).next()
}

/// Where the line starts for real, if it was copied with pleat's or Python's prompt.
fn after_copied_prompt(line: &str) -> usize {
    let content = line.trim_start_matches(is_space);
    content
        .strip_prefix('»')
        .or_else(|| content.strip_prefix(">>> "))
        .map_or(0, |rest| line.len() - rest.len())
}

/// Counts brackets from `start` up to a `;`, a comment or the end of the line, and returns that position.
fn scan(line: &str, start: usize, open: &mut OpenStatement) -> usize {
    let bytes = line.as_bytes();
    let mut at = start;
    while at < bytes.len() {
        match bytes[at] {
            b';' if open.is_in_braces() => {}
            b';' | b'#' => break,
            b'(' | b'[' => open.brackets += 1,
            b'{' => {
                open.brackets += 1;
                open.awaits_body = false;
            }
            b')' | b']' | b'}' => open.brackets = open.brackets.saturating_sub(1),
            quote @ (b'"' | b'\'') => {
                if let Some(length) = bytes[at + 1..].iter().position(|&byte| byte == quote) {
                    at += length + 1;
                }
            }
            _ => {}
        }
        at += 1;
    }
    at
}

/// Whether `code` ends in something that an operand has to follow.
fn ends_in_operator(code: &str) -> bool {
    const OPERATOR_ENDS: &str = "+-*/%&|^<>=?−–×·⋅∗÷≤≥≠∧∨⇒→";
    let Some(last) = code.chars().next_back() else {
        return false;
    };
    match last {
        ')' | ']' => false,
        _ if ends_in_list_of_operators(code) => false,
        _ if is_word_char(last) => {
            let word = &code[code.trim_end_matches(is_word_char).len()..];
            matches!(word, "in" | "if" | "and" | "or" | "not" | "as" | "assuming")
        }
        // `5!` and `x:` are mistakes, and must not swallow the next line.
        '!' | '~' | '¬' => {
            let is_prefix_or_space = |c| matches!(c, '!' | '~' | '¬') || is_space(c);
            lacks_operand(code.trim_end_matches(is_prefix_or_space))
        }
        ':' => code.contains('?') || code.starts_with("rule "),
        _ => {
            OPERATOR_ENDS.contains(last)
                && !ends_in_increment(code)
                && before_loop_name(code).is_none()
        }
    }
}

/// Whether `code` is a command that ends as `:best x with +, >>` does.
fn ends_in_list_of_operators(code: &str) -> bool {
    code.starts_with(":best ") && code.contains(" with ")
}

/// Whether an operand would come next after `code`.
fn lacks_operand(code: &str) -> bool {
    let is_bare_command = code.starts_with(':') && !code.contains(' ');
    code.is_empty()
        || code.ends_with([',', '(', '[', '{'])
        || code == "given"
        || is_bare_command
        || ends_in_operator(code)
}

/// Whether `code` ends as `i++` or `a[i]--` does, which are no operators of pleat's.
fn ends_in_increment(code: &str) -> bool {
    let Some(operand) = code.strip_suffix("++").or(code.strip_suffix("--")) else {
        return false;
    };
    operand.ends_with(|c| is_word_char(c) || matches!(c, ')' | ']'))
}

/// `code` without the `}<L>` that closes a recurrence, if it ends in that.
fn before_loop_name(code: &str) -> Option<&str> {
    let with_name = code.strip_suffix('>')?.trim_end();
    let before_name = with_name.trim_end_matches(is_word_char).trim_end();
    before_name.strip_suffix('<')?.trim_end().strip_suffix('}')
}

#[cfg(test)]
mod tests {
    use super::*;

    fn split(text: &str) -> Vec<String> {
        Splitter::new(|name| name == "eval")
            .split(text)
            .iter()
            .map(|statement| statement.text().to_owned())
            .collect()
    }

    #[test]
    fn statements_end_at_lines_and_semicolons() {
        assert_eq!(split("a; b # c; d\r\n\n e;"), ["a", "b", "e"]);
        assert_eq!(split(":load 'a;b#c'; x"), [":load 'a;b#c'", "x"]);
    }

    #[test]
    fn brackets_and_operators_carry_a_statement_on() {
        assert_eq!(
            split("f(a, # first\n b) +\n c; d"),
            ["f(a, # first\n b) +\n c", "d"]
        );
        assert_eq!(
            split("let t = 1 in\nt\n{0, +, 1}<L>\nmain\nx"),
            ["let t = 1 in\nt", "{0, +, 1}<L>", "main", "x"]
        );
        assert_eq!(
            split(":eval 1 +\n2\n:load folder/\nx"),
            [":eval 1 +\n2", ":load folder/", "x"]
        );
    }

    #[test]
    fn what_only_looks_like_an_operator_does_not() {
        for mistake in ["5!", "(n - 1) !", "n!!", "x~", "i++", "a[i]--"] {
            assert_eq!(split(&format!("{mistake}\ny")), [mistake, "y"]);
        }
        for list in [":best x with -", ":best x with min, ~", ":best x with + >>"] {
            assert_eq!(split(&format!("{list}\ny")), [list, "y"]);
        }
        for start in [
            "p && !", "!", "x + ~", "x - -", "x !=", ":eval !", "given !",
        ] {
            assert_eq!(split(&format!("{start}\ny")), [format!("{start}\ny")]);
        }
    }

    #[test]
    fn a_blank_line_or_a_command_ends_an_unfinished_statement() {
        assert_eq!(split("(a\n\nb +\n:eval c"), ["(a", "b +", ":eval c"]);
    }

    #[test]
    fn a_program_is_one_statement_whatever_is_between_its_braces() {
        let function = "fn f(x: i32)\n{ a; b\n\n c }";
        assert_eq!(split(&format!("{function}; d")), [function, "d"]);
        assert_eq!(split("block { a; b } live a"), ["block { a; b } live a"]);
        assert_eq!(split("fn f() {\n:eval 1"), ["fn f() {", ":eval 1"]);
        assert_eq!(split("fn + 1; block; for"), ["fn + 1", "block", "for"]);
    }

    #[test]
    fn a_loop_or_a_struct_of_c_is_one_statement() {
        for compound in [
            "struct p {\n int x;\n int y;\n}",
            "for (int i = 0; i < n; i++) s += i",
            "do { a; b; } while (c)",
        ] {
            let statements = split(&format!(":dialect c\n{compound};\nx"));
            assert_eq!(statements, [":dialect c", compound, "x"]);
        }
    }

    #[test]
    fn only_the_comment_directly_above_describes_a_statement() {
        let statements = Splitter::new(|_| true).split("# heading\n\n# One\n# two.\na\nb");
        assert_eq!(
            [&*statements[0].comment, &*statements[1].comment],
            ["One two.", ""]
        );
        assert_eq!(statements[1].position(0), (6, 1));
    }
}
