//! Reads lines as people save them: in UTF-8, UTF-16 or Windows' Latin-1, with any line ending.
//!
//! A line is handed on as soon as it has ended, so a dialogue over a pipe never waits for the next.

use encoding_rs::{Decoder, Encoding, UTF_16BE, UTF_16LE, WINDOWS_1252};
use std::io::{self, ErrorKind, Read};

/// The most bytes that a line may have. It can hold several statements, so this is above their own limit.
pub const LINE_LIMIT: usize = 64 << 20;
const CHUNK_SIZE: usize = 1 << 15;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

#[derive(Debug, PartialEq, Eq)]
pub enum Line {
    Text(String),
    TooLong,
}

pub struct Lines<R> {
    source: R,
    decoding: Decoding,
    /// The line in hand, as UTF-8 or Latin-1.
    line: Vec<u8>,
    /// Whether the last byte was `\r`, so that a `\n` now belongs to the same ending.
    is_after_return: bool,
    is_first_line: bool,
    has_ended: bool,
}

enum Decoding {
    /// These first bytes are too few to tell.
    Undecided(Vec<u8>),
    /// UTF-8 or Latin-1. A line ends with the same byte in both, so each is decoded once it is whole.
    Bytes,
    Utf16(Decoder),
}

impl<R: Read> Lines<R> {
    pub fn new(source: R) -> Lines<R> {
        Lines {
            source,
            decoding: Decoding::Undecided(Vec::new()),
            line: Vec::new(),
            is_after_return: false,
            is_first_line: true,
            has_ended: false,
        }
    }

    pub fn has_ended(&self) -> bool {
        self.has_ended
    }

    /// Waits for input once, and returns the lines that it ends.
    pub fn read(&mut self) -> io::Result<Vec<Line>> {
        let mut chunk = [0; CHUNK_SIZE];
        let length = match self.source.read(&mut chunk) {
            Err(error) if error.kind() == ErrorKind::Interrupted => return Ok(Vec::new()),
            read => read?,
        };
        self.has_ended = length == 0;

        let mut lines = Vec::new();
        let bytes = self.decoding.advance(&chunk[..length], self.has_ended);
        for piece in bytes.split_inclusive(|byte| matches!(byte, b'\n' | b'\r')) {
            match piece {
                b"\n" if self.is_after_return => {}
                [content @ .., b'\n' | b'\r'] => {
                    self.extend_line(content);
                    lines.push(self.take_line());
                }
                unfinished => self.extend_line(unfinished),
            }
            self.is_after_return = piece.ends_with(b"\r");
        }
        if self.has_ended && !self.line.is_empty() {
            lines.push(self.take_line());
        }
        Ok(lines)
    }

    /// What lies far past the limit is dropped, so that an endless line does not fill the memory.
    fn extend_line(&mut self, bytes: &[u8]) {
        if self.line.len() <= LINE_LIMIT {
            self.line.extend(bytes);
        }
    }

    fn take_line(&mut self) -> Line {
        let mut bytes = std::mem::take(&mut self.line);
        if self.is_first_line && bytes.starts_with(BYTE_ORDER_MARK) {
            bytes.drain(..BYTE_ORDER_MARK.len());
        }
        self.is_first_line = false;
        if bytes.len() > LINE_LIMIT {
            return Line::TooLong;
        }
        match String::from_utf8(bytes) {
            Ok(text) => Line::Text(text),
            Err(error) => Line::Text(with_latin_1(error.as_bytes())),
        }
    }
}

impl Decoding {
    /// Takes the next bytes of the input, and gives as many as are ready, as UTF-8 or Latin-1.
    fn advance(&mut self, bytes: &[u8], is_last: bool) -> Vec<u8> {
        match self {
            Decoding::Bytes => bytes.to_vec(),
            Decoding::Utf16(decoder) => {
                let room = decoder.max_utf8_buffer_length(bytes.len());
                let mut text = String::with_capacity(room.expect("a chunk is small"));
                // With that much room, the decoder takes every byte.
                let _ = decoder.decode_to_string(bytes, &mut text, is_last);
                text.into_bytes()
            }
            Decoding::Undecided(start) => {
                start.extend(bytes);
                if may_yet_be_utf16(start) && !is_last {
                    return Vec::new();
                }
                let start = std::mem::take(start);
                *self = match utf16_of(&start) {
                    Some(encoding) => Decoding::Utf16(encoding.new_decoder_without_bom_handling()),
                    None => Decoding::Bytes,
                };
                self.advance(&start, is_last)
            }
        }
    }
}

/// UTF-16 shows by its byte order mark, or else by the zero byte beside each ASCII character.
fn utf16_of(start: &[u8]) -> Option<&'static Encoding> {
    match start {
        [0xff, 0xfe, ..] | [1..=0x7f, 0, _, 0, ..] => Some(UTF_16LE),
        [0xfe, 0xff, ..] | [0, 1..=0x7f, 0, _, ..] => Some(UTF_16BE),
        _ => None,
    }
}

/// Whether `utf16_of` needs more than `start`. A blank line on its own is not kept waiting.
fn may_yet_be_utf16(start: &[u8]) -> bool {
    match start {
        b"\n" => false,
        [_] => true,
        _ => start.len() < 4 && start.iter().take(2).any(|&byte| byte == 0),
    }
}

/// Reads each byte that is no part of a character of UTF-8 as Windows' Latin-1.
fn with_latin_1(bytes: &[u8]) -> String {
    let mut text = String::new();
    for chunk in bytes.utf8_chunks() {
        let (latin, _) = WINDOWS_1252.decode_without_bom_handling(chunk.invalid());
        text += chunk.valid();
        // A Windows editor may have curled the quotation marks of a tuple or a path.
        text += &latin.replace(['‘', '’'], "'").replace(['“', '”'], "\"");
    }
    text
}

/// All of `source`, with `\n` after each line, unless it has more than `limit` bytes.
pub fn read_text(source: impl Read, limit: usize) -> io::Result<String> {
    let too_long = |what: &str, limit: usize| {
        io::Error::other(format!("{what} passes the limit of {} MiB", limit >> 20))
    };
    let mut reader = Lines::new(source.take(limit as u64 + 1));
    let mut text = String::new();
    while !reader.has_ended() {
        for line in reader.read()? {
            let Line::Text(line) = line else {
                return Err(too_long("a line", LINE_LIMIT));
            };
            text += &line;
            text.push('\n');
        }
    }
    if reader.source.limit() == 0 {
        return Err(too_long("it", limit));
    }
    Ok(text)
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
    }

    #[test]
    fn what_is_not_utf_8_is_windows_latin_1() {
        let bytes = b"x \xd7 2 \xc3\x97 y # d\xe9j\xe0, \x915 \x80\x92";
        let text = read_text(&bytes[..], 1000).unwrap();
        assert_eq!(text, "x × 2 × y # déjà, '5 €'\n");
    }
}
