//! Reads a rule's C condition as a [`Formula`]. Each yes-or-no question that the C asks becomes an option.
//!
//! | C | Option |
//! | --- | --- |
//! | `options->lower_fsat` | `lower_fsat` |
//! | `options->lower_int64_options & nir_lower_ineg64` | `nir_lower_ineg64` |
//! | `info->stage == MESA_SHADER_VERTEX` | `MESA_SHADER_VERTEX` |
//! | `nir_is_denorm_preserve(info->float_controls_execution_mode, 32)` | `denorm_preserve_32` |

use super::Formula;
use super::tokens::{identifier, word};
use nom::branch::alt;
use nom::bytes::complete::tag;
use nom::character::complete::{char, digit1, multispace0};
use nom::combinator::{all_consuming, map_opt, not, opt, value, verify};
use nom::multi::{many0_count, separated_list1};
use nom::sequence::{delimited, preceded, terminated};
use nom::{IResult, Parser};

/// The parser recurses at each bracket.
const BRACKET_LIMIT: usize = 12;

#[derive(Clone, Copy)]
enum Comparison {
    Equal,
    Unequal,
}

impl Formula {
    /// `None` for C that is more than a test of options, such as `options->limit > 4`.
    pub fn read(text: &str) -> Option<Formula> {
        if bracket_depth(text) > BRACKET_LIMIT {
            return None;
        }
        let mut whole = all_consuming(terminated(disjunction, multispace0));
        let (_, formula) = whole.parse(text).ok()?;
        Some(formula)
    }

    fn negated(self) -> Formula {
        Formula::Not(Box::new(self))
    }
}

fn bracket_depth(text: &str) -> usize {
    let mut depth: usize = 0;
    let mut deepest = 0;
    for character in text.chars() {
        match character {
            '(' => depth += 1,
            ')' => depth = depth.saturating_sub(1),
            _ => {}
        }
        deepest = deepest.max(depth);
    }
    deepest
}

fn disjunction(input: &str) -> IResult<&str, Formula> {
    separated_list1(symbol("||"), conjunction)
        .map(Formula::Any)
        .parse(input)
}

/// Between truths, `&` does what `&&` does.
fn conjunction(input: &str) -> IResult<&str, Formula> {
    let and = alt((symbol("&&"), symbol("&")));
    separated_list1(and, negation)
        .map(Formula::All)
        .parse(input)
}

fn negation(input: &str) -> IResult<&str, Formula> {
    let (input, negations) = preceded(multispace0, many0_count(symbol("!"))).parse(input)?;
    let (rest, formula) = primary(input)?;
    if negations % 2 == 1 {
        Ok((rest, formula.negated()))
    } else {
        Ok((rest, formula))
    }
}

fn primary(input: &str) -> IResult<&str, Formula> {
    let bracketed = delimited(symbol("("), disjunction, symbol(")"));
    let mask_test = masked_bits.map(|bits| any_of(&bits));
    let always = value(Formula::All(Vec::new()), tag("true"));
    let never = value(Formula::Any(Vec::new()), tag("false"));
    alt((
        compared_mask,
        bracketed,
        mask_test,
        float_mode,
        field_test,
        always,
        never,
    ))
    .parse(input)
}

/// `(options->mask & (a | b)) == a`, or the same with `!=`, or with `0` on the right.
fn compared_mask(input: &str) -> IResult<&str, Formula> {
    let masked = delimited(symbol("("), masked_bits, symbol(")"));
    let wanted = alt((value(Vec::new(), char('0')), bits));
    map_opt(
        (masked, comparison, wanted),
        |(masked, comparison, wanted)| compare_bits(&masked, comparison, &wanted),
    )
    .parse(input)
}

/// That the `wanted` ones among the `masked` bits are set and the others clear, or the opposite.
fn compare_bits(masked: &[&str], comparison: Comparison, wanted: &[&str]) -> Option<Formula> {
    if !wanted.iter().all(|bit| masked.contains(bit)) {
        return None;
    }

    let mut parts = Vec::new();
    for bit in masked {
        if wanted.contains(bit) {
            parts.push(option(bit));
        } else {
            parts.push(option(bit).negated());
        }
    }
    Some(match comparison {
        Comparison::Equal => Formula::All(parts),
        Comparison::Unequal if wanted.is_empty() => any_of(masked),
        Comparison::Unequal => Formula::All(parts).negated(),
    })
}

/// `nir_is_denorm_preserve(info->float_controls_execution_mode, 32)`
fn float_mode(input: &str) -> IResult<&str, Formula> {
    let question = preceded(tag("nir_is_"), word);
    let size = delimited((symbol("("), field, symbol(",")), digit1, symbol(")"));
    let (rest, (question, size)) = (question, size).parse(input)?;
    Ok((rest, Formula::Option(format!("{question}_{size}"))))
}

/// `options->name`, `options->name != 0` or `info->stage == MESA_SHADER_VERTEX`
fn field_test(input: &str) -> IResult<&str, Formula> {
    let compared = (comparison, alt((tag("0"), constant_name)));
    let (rest, (name, compared)) = (field, opt(compared)).parse(input)?;
    let formula = match compared {
        None | Some((Comparison::Unequal, "0")) => option(name),
        Some((Comparison::Equal, "0")) => option(name).negated(),
        Some((Comparison::Equal, constant)) => option(constant),
        Some((Comparison::Unequal, constant)) => option(constant).negated(),
    };
    Ok((rest, formula))
}

/// `options->mask & (a | b)`, as the names of the bits.
fn masked_bits(input: &str) -> IResult<&str, Vec<&str>> {
    preceded((field, symbol("&")), bits).parse(input)
}

/// `a` or `(a | b)`
fn bits(input: &str) -> IResult<&str, Vec<&str>> {
    let list = separated_list1(symbol("|"), constant_name);
    let several = delimited(symbol("("), list, symbol(")"));
    let one = constant_name.map(|name| vec![name]);
    alt((several, one)).parse(input)
}

/// `options->name` or `info->cs.name`, as its last word.
fn field(input: &str) -> IResult<&str, &str> {
    let structure = alt((tag("options->"), tag("info->")));
    let path = preceded(structure, separated_list1(char('.'), word));
    map_opt(path, |words| words.last().copied()).parse(input)
}

/// The name of one of C's constants. Each has an underscore, and is neither a pointer nor a function.
fn constant_name(input: &str) -> IResult<&str, &str> {
    let name = verify(identifier, |name: &str| name.contains('_'));
    terminated(name, not(alt((tag("->"), tag("("))))).parse(input)
}

fn comparison(input: &str) -> IResult<&str, Comparison> {
    let equal = value(Comparison::Equal, symbol("=="));
    let unequal = value(Comparison::Unequal, symbol("!="));
    alt((equal, unequal)).parse(input)
}

/// `text`, with any white space around it.
fn symbol<'a>(
    text: &'static str,
) -> impl Parser<&'a str, Output = &'a str, Error = nom::error::Error<&'a str>> {
    delimited(multispace0, tag(text), multispace0)
}

fn option(name: &str) -> Formula {
    Formula::Option(name.to_owned())
}

fn any_of(names: &[&str]) -> Formula {
    Formula::Any(names.iter().copied().map(option).collect())
}
