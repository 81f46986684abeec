//! Reads lines as people save them: UTF-8, UTF-16 or Latin-1, with any line ending.

use std::io::{self, Read};

/// The most bytes that a line may have. It can hold several statements, so this is above their own limit.
pub const LINE_LIMIT: usize = 64 << 20;

#[derive(Debug, PartialEq, Eq)]
pub enum Line {
    Text(String),
    TooLong,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Encoding {
    Unknown,
    Bytes,
    Utf16 { is_big_endian: bool },
}

/// Turns bytes into lines as they arrive, so that a dialogue over a pipe never waits for more than one line.
pub struct Lines<R> {
    source: R,
    encoding: Encoding,
    /// Bytes that are not decoded yet.
    raw: Vec<u8>,
    /// The line in hand, as UTF-8 or Latin-1.
    line: Vec<u8>,
    is_after_return: bool,
    is_at_start: bool,
}

impl<R: Read> Lines<R> {
    pub fn new(source: R) -> Lines<R> {
        Lines {
            source,
            encoding: Encoding::Unknown,
            raw: Vec::new(),
            line: Vec::new(),
            is_after_return: false,
            is_at_start: true,
        }
    }

    /// Waits for input once, and adds the lines that it ends. Returns false at the end of the input.
    pub fn read(&mut self, lines: &mut Vec<Line>) -> io::Result<bool> {
        let mut chunk = [0; 1 << 15];
        let length = match self.source.read(&mut chunk) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => return Ok(true),
            read => read?,
        };
        self.raw.extend(&chunk[..length]);
        let bytes = self.decode(length == 0);
        for piece in bytes.split_inclusive(|byte| matches!(byte, b'\n' | b'\r')) {
            let is_second_half =
                std::mem::replace(&mut self.is_after_return, piece.ends_with(b"\r"))
                    && piece == b"\n";
            let content = piece
                .strip_suffix(b"\n")
                .or_else(|| piece.strip_suffix(b"\r"));
            if self.line.len() <= LINE_LIMIT {
                self.line.extend(content.unwrap_or(piece));
            }
            if content.is_some() && !is_second_half {
                lines.push(self.take_line());
            }
        }
        if length == 0 && !self.line.is_empty() {
            lines.push(self.take_line());
        }
        Ok(length > 0)
    }

    fn decode(&mut self, is_at_end: bool) -> Vec<u8> {
        if self.encoding == Encoding::Unknown {
            self.encoding = match self.raw[..] {
                [0xff, 0xfe, ..] | [1..=0x7f, 0, _, 0, ..] => Encoding::Utf16 {
                    is_big_endian: false,
                },
                [0xfe, 0xff, ..] | [0, 1..=0x7f, 0, _, ..] => Encoding::Utf16 {
                    is_big_endian: true,
                },
                [_] | [0, ..] | [_, 0, ..]
                    if self.raw.len() < 4 && !is_at_end && self.raw != b"\n" =>
                {
                    return Vec::new();
                }
                _ => Encoding::Bytes,
            };
        }
        let Encoding::Utf16 { is_big_endian } = self.encoding else {
            return std::mem::take(&mut self.raw);
        };
        let unit = |pair: &[u8]| {
            if is_big_endian {
                u16::from_be_bytes([pair[0], pair[1]])
            } else {
                u16::from_le_bytes([pair[0], pair[1]])
            }
        };
        let mut units: Vec<u16> = self.raw.chunks_exact(2).map(unit).collect();
        units.pop_if(|last| !is_at_end && (0xd800..0xdc00).contains(last));
        self.raw.drain(..2 * units.len());
        String::from_utf16_lossy(&units).into_bytes()
    }

    fn take_line(&mut self) -> Line {
        let mut bytes = std::mem::take(&mut self.line);
        if std::mem::take(&mut self.is_at_start) && bytes.starts_with("\u{feff}".as_bytes()) {
            bytes.drain(..3);
        }
        if bytes.len() > LINE_LIMIT {
            return Line::TooLong;
        }
        Line::Text(String::from_utf8(bytes).unwrap_or_else(|error| with_latin_1(error.as_bytes())))
    }
}

/// Reads each byte that is not part of UTF-8 as Windows' Latin-1.
fn with_latin_1(bytes: &[u8]) -> String {
    let character = |&byte: &u8| match byte {
        0x91 | 0x92 => '\'',
        0x93 | 0x94 => '"',
        0x96 => '–',
        0x97 => '—',
        0x80..0xa0 => '\u{fffd}',
        _ => char::from(byte),
    };
    bytes
        .utf8_chunks()
        .flat_map(|chunk| {
            chunk
                .valid()
                .chars()
                .chain(chunk.invalid().iter().map(character))
        })
        .collect()
}

/// All of `source`, with `\n` after each line.
pub fn read_text(source: impl Read, limit: usize) -> io::Result<String> {
    let (mut reader, mut lines, mut text, mut has_more) = (
        Lines::new(source.take(limit as u64 + 1)),
        Vec::new(),
        String::new(),
        true,
    );
    while has_more {
        has_more = reader.read(&mut lines)?;
        for line in lines.drain(..) {
            let Line::Text(line) = line else {
                return Err(io::Error::other(format!(
                    "a line passes the limit of {} MiB",
                    LINE_LIMIT >> 20
                )));
            };
            text.extend([&line, "\n"]);
        }
    }
    if reader.source.limit() == 0 {
        Err(io::Error::other(format!(
            "it passes the limit of {} MiB",
            limit >> 20
        )))
    } else {
        Ok(text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Hands out one byte at a time, as a slow pipe may.
    struct Trickle<'a>(&'a [u8]);

    impl Read for Trickle<'_> {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            self.0.read(&mut buffer[..1])
        }
    }

    #[test]
    fn every_encoding_and_line_ending_gives_the_same_lines() {
        let plain = "x × 2\n\n# déjà 𝑥\ny\n";
        for text in [
            plain.to_owned(),
            plain.replace('\n', "\r\n"),
            plain.replace('\n', "\r"),
            plain.trim_end().to_owned(),
        ] {
            for text in [format!("\u{feff}{text}"), text] {
                let little: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
                let big: Vec<u8> = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
                for bytes in [text.as_bytes(), &little, &big] {
                    assert_eq!(read_text(bytes, 1000).unwrap(), plain);
                    assert_eq!(read_text(Trickle(bytes), 1000).unwrap(), plain);
                }
            }
        }
        assert_eq!(
            read_text(&b"x \xd7 2 # d\xe9j\xe0"[..], 1000).unwrap(),
            "x × 2 # déjà\n"
        );
    }
}
