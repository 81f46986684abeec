//! Any text as LaTeX that prints it, with nothing but the fonts that every installation has.

use crate::render::code_spans::{self, Stretch};
use crate::render::controls::harmless;

/// Characters that mathematics has, each followed by its command.
const SYMBOLS: &str = "αalpha βbeta γgamma δdelta εvarepsilon ζzeta ηeta θtheta ιiota κkappa λlambda μmu µmu νnu ξxi \
    πpi ρrho σsigma τtau υupsilon φvarphi χchi ψpsi ωomega ΓGamma ΔDelta ΘTheta ΛLambda ΞXi ΠPi ΣSigma ΦPhi ΨPsi ΩOmega \
    →to ←gets ⇒Rightarrow ≤le ≥ge ≠ne ≈approx ×times ÷div ·cdot ⋅cdot ∗ast ∞infty ∧land ∨lor ∪cup ¬lnot ±pm …ldots »gg «ll";
/// The letters that LaTeX builds from accents in its default encoding.
const ACCENTED: &str = "ÀÁÂÃÄÅÆÇÈÉÊËÌÍÎÏÑÒÓÔÕÖØÙÚÛÜÝßàáâãäåæçèéêëìíîïñòóôõöøùúûüýÿĆćČčĎďĚěĞğŃńŇňŐőŒœŘřŚśŞşŠšŤťŮůŰűŹźŻżŽž";

/// The command for a character that mathematics has.
pub fn symbol(c: char) -> Option<&'static str> {
    SYMBOLS.split(' ').find_map(|entry| entry.strip_prefix(c))
}

/// What has no glyph is written as its code point, and so is not lost.
fn beyond_ascii(c: char) -> String {
    match symbol(c) {
        Some(name) => format!("\\ensuremath{{\\{name}}}"),
        None if ACCENTED.contains(c) => format!("\\textrm{{{c}}}"),
        None => format!("{{[U+{:04X}]}}", u32::from(c)),
    }
}

/// Running text. What stands between backticks is set as code.
pub fn prose(text: &str) -> String {
    let mut latex = String::new();
    for stretch in code_spans::split(text) {
        latex += &match stretch {
            Stretch::Prose(text) => words(text),
            Stretch::Code(text) => format!("\\texttt{{{}}}", code(text).replace('~', " ")),
        };
    }
    folded(&latex)
}

/// Text in the font that is in force.
pub fn words(text: &str) -> String {
    let character = |c: char| match c {
        '#' | '%' | '&' => format!("\\{c}"),
        '<' | '>' | '|' | '*' => format!("\\ensuremath{{{{{c}}}}}"),
        '\\' | '{' | '}' | '$' | '^' | '_' | '~' | '"' | '`' => {
            format!("\\texttt{{{}}}", code(&c.to_string()))
        }
        // The braces keep these from forming a ligature, or an optional argument.
        '-' | '\'' => format!("{c}{{}}"),
        '[' | ']' => format!("{{{c}}}"),
        '−' => "\\ensuremath{-}".to_owned(),
        '–' | '—' | '‘' | '’' | '“' | '”' => c.to_string(),
        _ if c.is_whitespace() => " ".to_owned(),
        _ if c.is_ascii() || ACCENTED.contains(c) => c.to_string(),
        _ => beyond_ascii(c),
    };
    harmless(text).chars().map(character).collect()
}

/// One line for the typewriter font, in which each character keeps its column. A space becomes `~`.
pub fn code(text: &str) -> String {
    let character = |c: char| match c {
        _ if c.is_whitespace() => "~".to_owned(),
        '\\' | '{' | '}' | '$' | '^' | '_' | '~' | '"' | '#' | '%' | '&' => {
            format!("{{\\char{}}}", u32::from(c))
        }
        '`' => "{\\char18}".to_owned(),
        '\'' => "{\\char13}".to_owned(),
        '‾' => "{\\char22}".to_owned(),
        '─' | '−' | '–' | '—' => "-".to_owned(),
        '│' => "|".to_owned(),
        '▼' => "v".to_owned(),
        '►' => ">".to_owned(),
        '◄' => "<".to_owned(),
        '┌' | '┐' | '└' | '┘' | '├' | '┤' | '┬' | '┴' | '┼' => "+".to_owned(),
        _ if c.is_ascii() => c.to_string(),
        _ => beyond_ascii(c),
    };
    harmless(text).chars().map(character).collect()
}

/// `source` with line breaks at some spaces, since TeX limits the length of a line of input.
fn folded(source: &str) -> String {
    const WIDTH: usize = 110;
    let mut folded = String::new();
    let mut line_start = 0;
    for word in source.split_whitespace() {
        let column = folded.len() - line_start;
        if column > 0 && column + 1 + word.len() > WIDTH {
            folded.push('\n');
            line_start = folded.len();
        } else if column > 0 {
            folded.push(' ');
        }
        folded += word;
    }
    folded
}
