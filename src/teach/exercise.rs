//! An exercise as it is written: a line `exercise NAME`, then a field on each line.

use crate::diagnostic::{Diagnostic, Span, excerpt, listed};
use crate::session::Host;
use crate::syntax::RawStatement;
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
}

/// Each kind, with the fields that it needs and those that it may have.
const KINDS: [(&str, Kind, &[&str], &[&str]); 7] = [
    ("simplify", Kind::Simplify, &["at-most"], &["using"]),
    ("type", Kind::Type, &[], &[]),
    ("value", Kind::Value, &[], &[]),
    ("next", Kind::Next, &[], &[]),
    ("break", Kind::Break, &[], &[]),
    (
        "repair",
        Kind::Repair,
        &[],
        &["covers", "about", "at-most", "using"],
    ),
    ("reach", Kind::Reach, &["goal"], &["at-most"]),
];
const COMMON_FIELDS: [&str; 7] = [
    "ask", "with", "hint", "solution", "wrong", "explain", "points",
];
const REPEATABLE_FIELDS: [&str; 4] = ["with", "hint", "solution", "wrong"];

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

    fn count(&self) -> Result<u32, Fault> {
        let number = self.words().collect::<Vec<_>>().join(" ").parse();
        number.map_err(|_| self.fault(self.error(format!("`{}` takes a whole number", self.name))))
    }

    fn whole_line(line: &str, number: usize) -> Field {
        Field {
            name: String::new(),
            lines: line.to_owned(),
            value_start: indent(line),
            line: number,
        }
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
    pub(super) at_most: Option<usize>,
    fields: Vec<Field>,
}

impl Exercise {
    /// Whether `line` starts an exercise. No statement is this word followed by another.
    pub(super) fn starts_at(line: &str) -> bool {
        let mut words = line.split_whitespace();
        words
            .next()
            .is_some_and(|word| word.eq_ignore_ascii_case("exercise"))
            && words
                .next()
                .is_some_and(|word| word.starts_with(char::is_alphanumeric))
    }

    /// Reads an exercise from its first line and the numbered lines after it.
    pub(super) fn read(first: (usize, &str), rest: &[(usize, &str)]) -> Result<Exercise, Fault> {
        let mut heading = Field::whole_line(first.1, first.0);
        heading.value_start += "exercise".len();
        heading.value_start += indent(&first.1[heading.value_start..]);
        let name = heading
            .words()
            .collect::<Vec<_>>()
            .join(" ")
            .trim_end_matches(':')
            .to_owned();
        if !name.chars().all(is_name_char) {
            return Err(heading.fault(
                heading.error("an exercise's name is made of letters, digits, `-`, `_` and `.`"),
            ));
        }
        let fields = read_fields(rest)?;
        let kind_of = |field: &Field| KINDS.iter().find(|(name, ..)| *name == field.name);
        let Some((subject, &(kind_name, kind, needed, optional))) = fields
            .iter()
            .find_map(|field| Some((field.clone(), kind_of(field)?)))
        else {
            let kinds = listed(KINDS.map(|(name, ..)| format!("`{name}:`")), "or");
            let error = heading.error("this exercise does not say what to do");
            return Err(heading.fault(error.help(format!(
                "give it one of {kinds}, with no blank line before it"
            ))));
        };
        for (at, field) in fields.iter().enumerate() {
            let own = &*field.name;
            if own != kind_name
                && ![&COMMON_FIELDS[..], needed, optional]
                    .concat()
                    .contains(&own)
            {
                return Err(
                    field.fault(field.error(format!("`{own}:` does not go with `{kind_name}:`")))
                );
            }
            if !REPEATABLE_FIELDS.contains(&own)
                && fields[..at].iter().any(|earlier| earlier.name == own)
            {
                return Err(field.fault(field.error(format!("this exercise has `{own}:` twice"))));
            }
            if field.value().is_empty() {
                return Err(field.fault(field.error(format!("`{own}:` is empty"))));
            }
        }
        let find = |name: &str| fields.iter().find(|field| field.name == name);
        if let Some(lacking) = needed.iter().find(|name| find(name).is_none()) {
            return Err(heading.fault(heading.error(format!(
                "an exercise with `{kind_name}:` needs `{lacking}:`"
            ))));
        }
        let points = find("points").map_or(Ok(1), Field::count)?;
        let at_most = find("at-most")
            .map(Field::count)
            .transpose()?
            .map(|count| count as usize);
        Ok(Exercise {
            name,
            points,
            kind,
            heading,
            subject,
            at_most,
            fields,
        })
    }

    pub(super) fn all(&self, name: &'static str) -> impl Iterator<Item = &Field> {
        self.fields.iter().filter(move |field| field.name == name)
    }

    pub(super) fn field(&self, name: &'static str) -> Option<&Field> {
        self.all(name).next()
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
    let of_kinds = KINDS
        .iter()
        .flat_map(|(name, _, needed, optional)| [name].into_iter().chain(*needed).chain(*optional));
    of_kinds.copied().chain(COMMON_FIELDS)
}

/// The name before the colon of `line`, in the spelling of the tables above, and where the value starts.
fn split_field(line: &str) -> Option<(String, usize)> {
    let (name, value) = line.split_once(':')?;
    let name = name
        .split_whitespace()
        .collect::<Vec<_>>()
        .join("-")
        .to_lowercase()
        .replace('_', "-");
    Some((name, line.len() - value.trim_start().len()))
}

/// Whether `line` is a field, which cannot stand outside an exercise unless it also is a declaration.
pub(super) fn is_field(line: &str) -> bool {
    split_field(line).is_some_and(|(name, _)| field_names().any(|known| known == name))
}

fn read_fields(lines: &[(usize, &str)]) -> Result<Vec<Field>, Fault> {
    /// A tab counts as this many columns, so that tabs and spaces can be mixed.
    const TAB: usize = 4;
    let depth = |line: &str| {
        line[..indent(line)]
            .chars()
            .map(|c| if c == '\t' { TAB } else { 1 })
            .sum::<usize>()
    };
    let mut fields: Vec<Field> = Vec::new();
    for &(number, line) in lines
        .iter()
        .filter(|(_, line)| !line.trim_start().starts_with('#'))
    {
        match (split_field(line), fields.last_mut()) {
            (Some((name, value_start)), _) if is_field(line) => fields.push(Field {
                name,
                lines: line.to_owned(),
                value_start,
                line: number,
            }),
            (_, Some(last)) if depth(line) > depth(&last.lines) => {
                last.lines.extend(["\n", line]);
                last.value_start += indent(&last.lines[last.value_start..]);
            }
            (found, _) => {
                let (whole, name) = (Field::whole_line(line, number), found.unwrap_or_default().0);
                let error = whole.error(format!(
                    "`{}` is no field of an exercise",
                    excerpt(whole.value())
                ));
                let help = "write `FIELD: VALUE`; indent a line further to go on with a field; a blank line ends the exercise";
                return Err(whole.fault(error.help(help).suggest(&name, field_names())));
            }
        }
    }
    Ok(fields)
}
