//! An exercise as it is written: a line `exercise NAME`, then a field on each line.

use crate::diagnostic::{Diagnostic, Span, excerpt, listed};
use crate::session::Host;
use crate::syntax::{self, RawStatement};
use std::rc::Rc;

/// What an exercise asks for. Files hold these names, so none may be renamed or dropped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Simplify,
    Type,
    Value,
    Next,
    Break,
    Repair,
    Reach,
    Live,
    Dominators,
    Phis,
    Optimize,
}

impl Kind {
    pub(super) fn is_on_program(self) -> bool {
        matches!(
            self,
            Kind::Live | Kind::Dominators | Kind::Phis | Kind::Optimize
        )
    }
}

/// How large an answer may be.
#[derive(Clone, Copy, Debug)]
pub(super) struct Limits {
    /// Its operations, instructions or moves.
    pub count: Option<usize>,
    /// Its price by the set-up's table of costs.
    pub cost: Option<u64>,
    /// The instructions that it executes on each input of `on:`.
    pub executed: Option<u64>,
}

/// The fields of one kind of exercise, besides the common ones.
struct Schema {
    kind: Kind,
    /// The field that holds the expression or the rule.
    name: &'static str,
    needed: &'static [&'static str],
    /// At least one of these is needed, if there are any.
    limits: &'static [&'static str],
    optional: &'static [&'static str],
}

impl Schema {
    const fn of(kind: Kind, name: &'static str) -> Schema {
        Schema {
            kind,
            name,
            needed: &[],
            limits: &[],
            optional: &[],
        }
    }

    fn field_names(&self) -> impl Iterator<Item = &'static str> {
        let others = self
            .needed
            .iter()
            .chain(self.limits)
            .chain(self.optional)
            .copied();
        [self.name].into_iter().chain(others)
    }

    /// Refuses a field that is out of place, repeated or empty, and the lack of a needed one.
    fn check(&self, heading: &Field, fields: &[Field]) -> Result<(), Fault> {
        let kind = self.name;
        let mut seen = Vec::new();
        for field in fields {
            let name = &*field.name;
            if !self
                .field_names()
                .chain(COMMON_FIELDS)
                .any(|own| own == name)
            {
                return Err(field.refusal(format!("`{name}:` does not go with `{kind}:`")));
            }
            if seen.contains(&name) && !REPEATABLE_FIELDS.contains(&name) {
                return Err(field.refusal(format!("this exercise has `{name}:` twice")));
            }
            if field.value().is_empty() {
                return Err(field.refusal(format!("`{name}:` is empty")));
            }
            seen.push(name);
        }
        if seen.contains(&"on") != seen.contains(&"runs-at-most") {
            return Err(heading.refusal("`on:` and `runs-at-most:` go together"));
        }
        let has_limit = self.limits.iter().any(|name| seen.contains(name));
        let lacking_limit = self.limits.first().filter(|_| !has_limit);
        match self
            .needed
            .iter()
            .find(|name| !seen.contains(name))
            .or(lacking_limit)
        {
            Some(lacking) => {
                Err(heading.refusal(format!("an exercise with `{kind}:` needs `{lacking}:`")))
            }
            None => Ok(()),
        }
    }
}

const SCHEMAS: [Schema; 11] = [
    Schema {
        limits: &["at-most", "cost-at-most"],
        optional: &["using"],
        ..Schema::of(Kind::Simplify, "simplify")
    },
    Schema::of(Kind::Type, "type"),
    Schema::of(Kind::Value, "value"),
    Schema::of(Kind::Next, "next"),
    Schema::of(Kind::Break, "break"),
    Schema {
        optional: &["covers", "about", "at-most", "cost-at-most", "using"],
        ..Schema::of(Kind::Repair, "repair")
    },
    Schema {
        needed: &["goal"],
        optional: &["at-most"],
        ..Schema::of(Kind::Reach, "reach")
    },
    Schema {
        needed: &["at"],
        ..Schema::of(Kind::Live, "live")
    },
    Schema {
        needed: &["of"],
        ..Schema::of(Kind::Dominators, "dominators")
    },
    Schema {
        needed: &["for"],
        ..Schema::of(Kind::Phis, "phis")
    },
    Schema {
        limits: &["at-most", "cost-at-most", "runs-at-most"],
        optional: &["on"],
        ..Schema::of(Kind::Optimize, "optimize")
    },
];
/// These are likely names of variables too, so a line that goes on with a field, or a statement, may start with one.
const SHORT_FIELDS: [&str; 8] = [
    "live",
    "dominators",
    "phis",
    "optimize",
    "at",
    "of",
    "for",
    "on",
];
const COMMON_FIELDS: [&str; 7] = [
    "ask", "with", "hint", "solution", "wrong", "explain", "points",
];
const REPEATABLE_FIELDS: [&str; 5] = ["with", "hint", "solution", "wrong", "on"];

/// What is wrong with a lesson or a file of exercises, and where.
#[derive(Debug)]
pub struct Fault {
    pub diagnostic: Diagnostic,
    pub place: Box<RawStatement>,
}

/// Where exercises come from, for a `:load` in their set-up.
#[derive(Clone, Copy)]
pub struct Origin<'a> {
    pub host: fn() -> Rc<dyn Host>,
    /// The identity of their file, or empty.
    pub file: &'a str,
}

/// A line of a file.
#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    /// From 1.
    pub number: usize,
    pub text: &'a str,
}

/// `NAME: VALUE`, or an exercise's first line with the exercise's name as its value.
#[derive(Clone, Debug)]
pub struct Field {
    name: String,
    lines: String,
    value_start: usize,
    line: usize,
}

impl Field {
    pub fn value(&self) -> &str {
        self.lines[self.value_start..].trim_end()
    }

    /// The value as one line.
    pub fn prose(&self) -> String {
        self.value()
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
    }

    /// The words of the value, up to a comment.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        let code = self.value().lines().flat_map(|line| line.split('#').next());
        code.flat_map(|line| line.split(|c: char| c.is_whitespace() || c == ','))
            .filter(|word| !word.is_empty())
    }

    /// A fault whose span counts from the start of the value.
    pub fn fault(&self, diagnostic: Diagnostic) -> Fault {
        let range = self.value_start..self.value_start + self.value().len();
        let place = RawStatement {
            lines: (*self.lines).into(),
            range,
            line: self.line,
            comment: String::new(),
            fault: None,
        };
        Fault {
            diagnostic,
            place: Box::new(place),
        }
    }

    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(Span::new(0, self.value().len()), message)
    }

    /// A fault in the whole value.
    pub fn refusal(&self, message: impl Into<String>) -> Fault {
        self.fault(self.error(message))
    }

    /// The words of the value, with one space between them.
    fn phrase(&self) -> String {
        Vec::from_iter(self.words()).join(" ")
    }

    fn count(&self) -> Result<u32, Fault> {
        let number = self.phrase().parse();
        number.map_err(|_| self.refusal(format!("`{}` takes a whole number", self.name)))
    }

    fn whole_line(line: Line) -> Field {
        Field {
            name: String::new(),
            lines: line.text.to_owned(),
            value_start: indent(line.text),
            line: line.number,
        }
    }

    /// The field that starts on `line`, whether or not its name is a known one.
    fn starting_on(line: Line) -> Option<Field> {
        let (name, value) = line.text.split_once(':')?;
        let name = Vec::from_iter(name.split_whitespace()).join("-");
        Some(Field {
            name: name.to_lowercase().replace('_', "-"),
            value_start: line.text.len() - value.trim_start().len(),
            ..Field::whole_line(line)
        })
    }

    fn is_short(&self) -> bool {
        SHORT_FIELDS.contains(&&*self.name)
    }

    /// Whether `line`, which looks like the field `next`, goes on with this one all the same, as a program's label does.
    fn takes_in(&self, line: Line, next: &Field) -> bool {
        let is_in_program = syntax::opening(self.value()).is_some()
            && self.value().matches('{').count() > self.value().matches('}').count();
        depth(line.text) > depth(&self.lines) && (next.is_short() || is_in_program)
    }

    /// The value with its line breaks, and without the indentation that all its later lines share.
    pub fn verbatim(&self) -> String {
        let mut lines = self
            .value()
            .lines()
            .map(|line| line.split('#').next().unwrap_or_default().trim_end());
        let first = lines.next().unwrap_or_default();
        let later: Vec<&str> = lines.filter(|line| !line.is_empty()).collect();
        let shared = later.iter().map(|line| indent(line)).min().unwrap_or(0);
        let unindented = later
            .into_iter()
            .map(|line| &line[line.floor_char_boundary(shared)..]);
        [first]
            .into_iter()
            .chain(unindented)
            .collect::<Vec<_>>()
            .join("\n")
    }

    fn is_known(&self) -> bool {
        field_names().any(|known| known == self.name)
    }
}

#[derive(Clone, Debug)]
pub struct Exercise {
    pub name: String,
    pub points: u32,
    pub(super) kind: Kind,
    pub(super) heading: Field,
    /// The field that names the kind, and holds the expression or the rule.
    pub(super) subject: Field,
    pub(super) limits: Limits,
    fields: Vec<Field>,
}

impl Exercise {
    /// Whether `line` starts an exercise. No statement is this word followed by another.
    pub(super) fn starts_at(line: &str) -> bool {
        let mut words = line.split_whitespace();
        let (Some(first), Some(second)) = (words.next(), words.next()) else {
            return false;
        };
        first.eq_ignore_ascii_case("exercise") && second.starts_with(char::is_alphanumeric)
    }

    /// Reads an exercise from its first line and those after it.
    pub(super) fn read(first: Line, rest: &[Line]) -> Result<Exercise, Fault> {
        let mut heading = Field::whole_line(first);
        heading.value_start += "exercise".len();
        heading.value_start += indent(&first.text[heading.value_start..]);
        let name = heading.phrase().trim_end_matches(':').to_owned();
        if !name.chars().all(is_name_char) {
            return Err(
                heading.refusal("an exercise's name is made of letters, digits, `-`, `_` and `.`")
            );
        }

        let fields = read_fields(rest)?;
        let (subject, schema) = find_subject(&heading, &fields)?;
        schema.check(&heading, &fields)?;
        let kind = schema.kind;
        let count_in = |name: &str| {
            let field = fields.iter().find(|field| field.name == name);
            field.map(Field::count).transpose()
        };
        let points = count_in("points")?.unwrap_or(1);
        let limits = Limits {
            count: count_in("at-most")?.map(|count| count as usize),
            cost: count_in("cost-at-most")?.map(u64::from),
            executed: count_in("runs-at-most")?.map(u64::from),
        };
        Ok(Exercise {
            name,
            points,
            kind,
            heading,
            subject,
            limits,
            fields,
        })
    }

    pub(super) fn all(&self, name: &'static str) -> impl Iterator<Item = &Field> {
        self.fields.iter().filter(move |field| field.name == name)
    }

    pub(super) fn field(&self, name: &'static str) -> Option<&Field> {
        self.all(name).next()
    }

    /// The field that names the block or the variable, in an exercise whose answer is a set.
    pub(super) fn place(&self) -> &Field {
        let field = self.field("at").or(self.field("of")).or(self.field("for"));
        field.expect("the schema asks for one")
    }

    /// What to tell a student who is done with it.
    pub fn explanation(&self) -> Option<String> {
        self.field("explain").map(Field::prose)
    }
}

pub(super) fn is_name_char(c: char) -> bool {
    c.is_alphanumeric() || "-_.".contains(c)
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

fn field_names() -> impl Iterator<Item = &'static str> {
    SCHEMAS
        .iter()
        .flat_map(Schema::field_names)
        .chain(COMMON_FIELDS)
}

/// Whether `text` is a field, which cannot stand outside an exercise unless it also is a declaration.
pub(super) fn is_field(text: &str) -> bool {
    Field::starting_on(Line { number: 1, text })
        .is_some_and(|field| field.is_known() && !field.is_short())
}

/// The first field that names a kind of exercise, and the schema of that kind.
fn find_subject(heading: &Field, fields: &[Field]) -> Result<(Field, &'static Schema), Fault> {
    for field in fields {
        if let Some(schema) = SCHEMAS.iter().find(|schema| schema.name == field.name) {
            return Ok((field.clone(), schema));
        }
    }
    let kinds = listed(SCHEMAS.map(|schema| format!("`{}:`", schema.name)), "or");
    let help = format!("give it one of {kinds}, with no blank line before it");
    let error = heading.error("this exercise does not say what to do");
    Err(heading.fault(error.help(help)))
}

fn read_fields(lines: &[Line]) -> Result<Vec<Field>, Fault> {
    let mut fields: Vec<Field> = Vec::new();
    for &line in lines {
        if line.text.trim_start().starts_with('#') {
            continue;
        }
        if let Some(field) = Field::starting_on(line).filter(Field::is_known)
            && !fields
                .last()
                .is_some_and(|last| last.takes_in(line, &field))
        {
            fields.push(field);
        } else if let Some(last) = fields.last_mut()
            && depth(line.text) > depth(&last.lines)
        {
            last.lines.extend(["\n", line.text]);
            last.value_start += indent(&last.lines[last.value_start..]);
        } else {
            return Err(no_field(line));
        }
    }
    Ok(fields)
}

/// How many columns `line` is indented by.
fn depth(line: &str) -> usize {
    /// A tab counts as this many, so that tabs and spaces can be mixed.
    const TAB: usize = 4;
    let blanks = line[..indent(line)].chars();
    blanks.map(|c| if c == '\t' { TAB } else { 1 }).sum()
}

fn no_field(line: Line) -> Fault {
    let whole = Field::whole_line(line);
    let help = "write `FIELD: VALUE`; indent a line further to go on with a field; a blank line ends the exercise";
    let message = format!("`{}` is no field of an exercise", excerpt(whole.value()));
    let mut error = whole.error(message).help(help);
    if let Some(misnamed) = Field::starting_on(line) {
        error = error.suggest(&misnamed.name, field_names());
    }
    whole.fault(error)
}
