//! Places in a script as an editor counts them: in UTF-16 code units from its start.

use crate::syntax::RawStatement;

#[derive(Default)]
pub struct Offsets {
    /// Each line, and the offset at which it starts.
    lines: Vec<(usize, String)>,
}

pub fn length(text: &str) -> usize {
    text.encode_utf16().count()
}

impl Offsets {
    pub fn of(text: &str) -> Offsets {
        let mut lines = Vec::new();
        let mut start = 0;
        for line in text.split('\n') {
            lines.push((start, line.to_owned()));
            start += length(line) + 1;
        }
        Offsets { lines }
    }

    /// The offset of the byte at `position` in `statement`.
    pub fn at(&self, statement: &RawStatement, position: usize) -> usize {
        let (line, column) = statement.position(position.min(statement.range.len()));
        let Some((start, text)) = self.lines.get(line - 1) else {
            return 0;
        };
        let before = text.chars().take(column - 1);
        start + before.map(char::len_utf16).sum::<usize>()
    }

    /// The position in `statement` of the byte at `offset`, if it lies in it or at its end.
    pub fn within(&self, statement: &RawStatement, offset: usize) -> Option<usize> {
        let mut left = offset.checked_sub(self.at(statement, 0))?;
        for (position, character) in statement.text().char_indices() {
            match left.checked_sub(character.len_utf16()) {
                Some(rest) => left = rest,
                None => return Some(position),
            }
        }
        (left == 0).then_some(statement.text().len())
    }
}
