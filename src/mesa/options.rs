//! Reads a rule's C condition as a formula over options.
//!
//! `options->lower_fsat` is the option `lower_fsat`. A flag of a mask, a constant that a field is compared with and a
//! question about the float mode are options too: `nir_lower_ineg64`, `MESA_SHADER_VERTEX`, `denorm_preserve_32`.

use super::notation::word;
use nom::branch::alt;
use nom::bytes::complete::tag;
use nom::character::complete::{char, digit1, multispace0};
use nom::combinator::{all_consuming, map_opt, not, opt, verify};
use nom::multi::separated_list1;
use nom::sequence::{delimited, preceded, terminated};
use nom::{IResult, Parser};

const BRACKET_LIMIT: usize = 12;

#[derive(Clone, Debug, PartialEq)]
pub enum Formula {
    Option(String),
    Not(Box<Formula>),
    All(Vec<Formula>),
    Any(Vec<Formula>),
}

impl Formula {
    /// `None` for C that is more than a test of options.
    pub fn read(text: &str) -> Option<Formula> {
        let depths = text.chars().scan(0usize, |depth, c| {
            *depth = (*depth + usize::from(c == '(')).saturating_sub(usize::from(c == ')'));
            Some(*depth)
        });
        if depths.max() > Some(BRACKET_LIMIT) {
            return None;
        }
        all_consuming(terminated(any, multispace0))
            .parse(text)
            .ok()
            .map(|(_, formula)| formula)
    }

    fn negated(self, is_negated: bool) -> Formula {
        if is_negated {
            Formula::Not(self.into())
        } else {
            self
        }
    }

    /// Each option, with a value that it must have for the formula to hold.
    pub fn demands(&self) -> Vec<(&str, bool)> {
        self.demands_for(true)
    }

    fn demands_for(&self, truth: bool) -> Vec<(&str, bool)> {
        match self {
            Formula::Option(name) => vec![(name, truth)],
            Formula::Not(inner) => inner.demands_for(!truth),
            Formula::All(parts) | Formula::Any(parts)
                if truth == matches!(self, Formula::All(_)) || parts.len() == 1 =>
            {
                parts
                    .iter()
                    .flat_map(|part| part.demands_for(truth))
                    .collect()
            }
            _ => Vec::new(),
        }
    }

    pub fn names(&self) -> Vec<&str> {
        match self {
            Formula::Option(name) => vec![name],
            Formula::Not(inner) => inner.names(),
            Formula::All(parts) | Formula::Any(parts) => {
                parts.iter().flat_map(Formula::names).collect()
            }
        }
    }

    /// Whether it holds for a driver that sets no option.
    pub fn holds_by_default(&self) -> bool {
        self.truth(&|_| Some(false)) == Some(true)
    }

    /// Whether it holds wherever these options have these values.
    pub fn follows_from(&self, known: &[(&str, bool)]) -> bool {
        self.truth(&|name| {
            known
                .iter()
                .find(|(own, _)| *own == name)
                .map(|&(_, value)| value)
        }) == Some(true)
    }

    fn truth(&self, value_of: &dyn Fn(&str) -> Option<bool>) -> Option<bool> {
        match self {
            Formula::Option(name) => value_of(name),
            Formula::Not(inner) => inner.truth(value_of).map(|truth| !truth),
            Formula::All(parts) | Formula::Any(parts) => {
                let decisive = matches!(self, Formula::Any(_));
                let truths: Vec<Option<bool>> =
                    parts.iter().map(|part| part.truth(value_of)).collect();
                if truths.contains(&Some(decisive)) {
                    Some(decisive)
                } else {
                    (!truths.contains(&None)).then_some(!decisive)
                }
            }
        }
    }
}

fn symbol<'a>(
    text: &'static str,
) -> impl Parser<&'a str, Output = &'a str, Error = nom::error::Error<&'a str>> {
    delimited(multispace0, tag(text), multispace0)
}

fn any(input: &str) -> IResult<&str, Formula> {
    let all = separated_list1(alt((symbol("&&"), symbol("&"))), negation).map(Formula::All);
    separated_list1(symbol("||"), all)
        .map(Formula::Any)
        .parse(input)
}

fn negation(input: &str) -> IResult<&str, Formula> {
    let (input, marks) =
        preceded(multispace0, nom::multi::many0_count(symbol("!"))).parse(input)?;
    let constant = alt((
        tag("true").map(|_| Formula::All(Vec::new())),
        tag("false").map(|_| Formula::Any(Vec::new())),
    ));
    let bracketed = delimited(symbol("("), any, symbol(")"));
    let (rest, formula) = alt((
        compared_mask,
        bracketed,
        mask,
        float_mode,
        field_test,
        constant,
    ))
    .parse(input)?;
    Ok((rest, formula.negated(marks % 2 == 1)))
}

/// `options->name` or `info->cs.name`, as its last word.
fn field(input: &str) -> IResult<&str, &str> {
    let path = separated_list1(char('.'), word);
    map_opt(
        preceded(alt((tag("options->"), tag("info->"))), path),
        |path| path.last().copied(),
    )
    .parse(input)
}

fn flag(input: &str) -> IResult<&str, &str> {
    let is_name =
        |name: &str| name.contains('_') && !name.starts_with(|c: char| c.is_ascii_digit());
    terminated(verify(word, is_name), not(alt((tag("->"), tag("("))))).parse(input)
}

fn flags(input: &str) -> IResult<&str, Vec<&str>> {
    alt((
        delimited(symbol("("), separated_list1(symbol("|"), flag), symbol(")")),
        flag.map(|one| vec![one]),
    ))
    .parse(input)
}

fn masked(input: &str) -> IResult<&str, Vec<&str>> {
    preceded((field, symbol("&")), flags).parse(input)
}

fn option(name: &str) -> Formula {
    Formula::Option(name.to_owned())
}

/// `options->mask & (a | b)`
fn mask(input: &str) -> IResult<&str, Formula> {
    masked
        .map(|flags| Formula::Any(flags.into_iter().map(option).collect()))
        .parse(input)
}

/// `==` or `!=`, as whether it is the latter.
fn inequality(input: &str) -> IResult<&str, bool> {
    alt((symbol("==").map(|_| false), symbol("!=").map(|_| true))).parse(input)
}

/// `(options->mask & (a | b)) == a`
fn compared_mask(input: &str) -> IResult<&str, Formula> {
    let wanted = alt((char('0').map(|_| Vec::new()), flags));
    let parts = (
        delimited(symbol("("), masked, symbol(")")),
        inequality,
        wanted,
    );
    map_opt(
        parts,
        |(flags, differs, wanted): (Vec<&str>, bool, Vec<&str>)| {
            let formula = match (&wanted[..], differs) {
                ([], true) => Formula::Any(flags.iter().copied().map(option).collect()),
                _ => Formula::All(
                    flags
                        .iter()
                        .map(|flag| option(flag).negated(!wanted.contains(flag)))
                        .collect(),
                )
                .negated(differs),
            };
            wanted
                .iter()
                .all(|flag| flags.contains(flag))
                .then_some(formula)
        },
    )
    .parse(input)
}

/// `nir_is_denorm_preserve(info->float_controls_execution_mode, 32)`
fn float_mode(input: &str) -> IResult<&str, Formula> {
    (
        preceded(tag("nir_is_"), word),
        delimited((symbol("("), field, symbol(",")), digit1, symbol(")")),
    )
        .map(|(question, size)| Formula::Option(format!("{question}_{size}")))
        .parse(input)
}

/// `options->name`, `options->name != 0` or `info->stage == MESA_SHADER_VERTEX`
fn field_test(input: &str) -> IResult<&str, Formula> {
    (field, opt((inequality, alt((tag("0"), flag)))))
        .map(|(name, comparison)| match comparison {
            None => option(name),
            Some((differs, "0")) => option(name).negated(!differs),
            Some((differs, constant)) => option(constant).negated(differs),
        })
        .parse(input)
}
