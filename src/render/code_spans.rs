//! Tells code from prose in a sentence. Code is what stands between a pair of backticks.

/// A stretch of a sentence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stretch<'a> {
    Prose(&'a str),
    /// Without its backticks.
    Code(&'a str),
}

/// `text` in stretches. If its backticks do not pair up, all of it is prose.
pub fn split(text: &str) -> Vec<Stretch<'_>> {
    let has_pairs = text.matches('`').count().is_multiple_of(2) && !text.contains("``");
    if !has_pairs {
        return vec![Stretch::Prose(text)];
    }
    let mut stretches = Vec::new();
    for (backticks_before, stretch) in text.split('`').enumerate() {
        if backticks_before.is_multiple_of(2) {
            stretches.push(Stretch::Prose(stretch));
        } else {
            stretches.push(Stretch::Code(stretch));
        }
    }
    stretches
}
