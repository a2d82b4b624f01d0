//! Splits HTML as the standard's tokenizer does, but by searching rather than a character at a
//! time. It copies nothing: tokens are ranges of the source.

use std::ops::Range;

use crate::scan::{self, Chunk};

pub(crate) enum Token {
    Text(Raw),
    /// A start tag's name. [`Tokenizer::attribute`] and [`Tokenizer::end_of_tag`] read the rest.
    Start(Range<usize>),
    /// An end tag's name.
    End(Range<usize>),
    Comment(Range<usize>),
    /// What follows `<!doctype`.
    Doctype(Range<usize>),
    /// `<![CDATA[`, which means one thing in HTML and another in SVG. The caller reads the rest.
    CdataOpen,
}

/// Text as it stands in the source.
pub(crate) struct Raw {
    pub(crate) range: Range<usize>,
    /// It needs no decoding: text has no `&` or carriage return, and a name has no capitals.
    pub(crate) plain: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Tokenizer<'s> {
    source: &'s [u8],
    at: usize,
}

#[inline]
fn ends_name(byte: u8) -> bool {
    byte <= b'>' && (byte.is_ascii_whitespace() || byte == b'/' || byte == b'>')
}

impl<'s> Tokenizer<'s> {
    pub(crate) fn new(source: &'s [u8]) -> Self {
        Self { source, at: 0 }
    }

    #[inline]
    fn rest(&self) -> &'s [u8] {
        &self.source[self.at..]
    }

    #[inline]
    fn peek(&self) -> Option<u8> {
        self.source.get(self.at).copied()
    }

    #[inline(always)]
    fn take_until(&mut self, stop: impl Fn(Chunk) -> u32) -> Range<usize> {
        let start = self.at;
        self.at = scan::find(self.source, start, stop);
        start..self.at
    }

    /// As `take_until`, noting whether anything on the way is `unusual`.
    #[inline(always)]
    fn take_raw(&mut self, stop: impl Fn(Chunk) -> u32, unusual: impl Fn(Chunk) -> u32) -> Raw {
        let (start, mut at, mut oddities) = (self.at, self.at, 0);
        while at < self.source.len() {
            let chunk = Chunk::at(self.source, at);
            let stops = stop(chunk);
            oddities |= unusual(chunk) & stops.wrapping_sub(1) & !stops;
            if stops != 0 {
                at += stops.trailing_zeros() as usize;
                break;
            }
            at += scan::STEP;
        }
        self.at = at.min(self.source.len());
        Raw { range: start..self.at, plain: oddities == 0 }
    }

    #[inline(always)]
    fn skip_space(&mut self) {
        if self.peek().is_some_and(|byte| byte.is_ascii_whitespace()) {
            self.take_until(|chunk| !chunk.spaces());
        }
    }

    #[inline(always)]
    fn take_text(&mut self, end: u8) -> Raw {
        self.take_raw(|chunk| chunk.any_of(&[end]), |chunk| chunk.any_of(b"&\r"))
    }

    #[inline(always)]
    fn take_tag_name(&mut self) -> Range<usize> {
        self.take_until(|chunk| chunk.spaces() | chunk.any_of(b"/>"))
    }

    /// Takes the text before the first `>` that it `closes`, less the length of that closer.
    fn take_through(&mut self, closes: impl Fn(&[u8]) -> Option<usize>) -> Range<usize> {
        let (start, rest) = (self.at, self.rest());
        let end = memchr::memchr_iter(b'>', rest)
            .find_map(|at| Some((at - closes(&rest[..at])?, at + 1)));
        let (length, taken) = end.unwrap_or((rest.len(), rest.len()));
        self.at += taken;
        start..start + length
    }

    #[inline]
    pub(crate) fn next(&mut self) -> Option<Token> {
        loop {
            return Some(match self.rest() {
                [] => return None,
                [b'<', first, ..] if first.is_ascii_alphabetic() => {
                    self.at += 1;
                    Token::Start(self.take_tag_name())
                }
                [b'<', b'/', first, ..] if first.is_ascii_alphabetic() => {
                    self.at += 2;
                    let name = self.take_tag_name();
                    while self.peek() != Some(b'>') && self.any_attribute().is_some() {}
                    self.end_of_tag()?;
                    Token::End(name)
                }
                [b'<', b'/', b'>', ..] => {
                    self.at += 3;
                    continue;
                }
                [b'<', b'!', ..] => self.declaration(),
                [b'<', b'/', _, ..] | [b'<', b'?', ..] => Token::Comment(self.bogus_comment()),
                _ => Token::Text(self.text()),
            });
        }
    }

    #[inline]
    fn text(&mut self) -> Raw {
        let (start, mut plain) = (self.at, true);
        loop {
            plain &= self.take_text(b'<').plain;
            match self.rest() {
                [] | [_, b'a'..=b'z' | b'A'..=b'Z' | b'!' | b'?', ..] | [_, b'/', _, ..] => break,
                _ => self.at += 1,
            }
        }
        Raw { range: start..self.at, plain }
    }

    #[inline(never)]
    fn declaration(&mut self) -> Token {
        let rest = self.rest();
        if rest.starts_with(b"<!--") {
            self.at += 4;
            Token::Comment(self.take_through(|text| match text {
                [] | [b'-'] => Some(text.len()),
                [.., b'-', b'-'] => Some(2),
                [.., b'-', b'-', b'!'] => Some(3),
                _ => None,
            }))
        } else if rest.get(..9).is_some_and(|start| start.eq_ignore_ascii_case(b"<!doctype")) {
            self.at += 9;
            Token::Doctype(self.bogus_comment())
        } else if rest.starts_with(b"<![CDATA[") {
            self.at += 9;
            Token::CdataOpen
        } else {
            Token::Comment(self.bogus_comment())
        }
    }

    pub(crate) fn bogus_comment(&mut self) -> Range<usize> {
        self.take_through(|_| Some(0))
    }

    pub(crate) fn cdata(&mut self) -> Range<usize> {
        self.take_through(|text| text.ends_with(b"]]").then_some(2))
    }

    /// The name and value of the tag's next attribute.
    #[inline(always)]
    pub(crate) fn attribute(&mut self) -> Option<(Raw, Raw)> {
        let name = match self.rest() {
            [b'>', ..] => return None,
            [b' ', ..] => {
                let letters = |chunk: Chunk| chunk.between(b'a', b'z') | chunk.any_of(b"-");
                self.at + 1..scan::find(self.source, self.at + 1, |chunk| !letters(chunk))
            }
            _ => 0..0,
        };
        // Nearly every attribute is written ` name="value"`.
        if name.is_empty() || !self.source[name.end..].starts_with(b"=\"") {
            let mut copy = *self;
            let attribute = copy.any_attribute();
            self.at = copy.at;
            return attribute;
        }
        self.at = name.end + 2;
        Some((Raw { range: name, plain: true }, self.quoted(b'"')))
    }

    #[inline(always)]
    fn quoted(&mut self, quote: u8) -> Raw {
        let value = self.take_text(quote);
        self.at += usize::from(self.peek().is_some());
        value
    }

    #[inline(never)]
    fn any_attribute(&mut self) -> Option<(Raw, Raw)> {
        while self.peek()?.is_ascii_whitespace()
            || matches!(self.rest(), [b'/', next, ..] if *next != b'>')
        {
            self.at += 1;
        }
        if ends_name(self.peek()?) {
            return None;
        }
        let start = self.at;
        self.at += usize::from(self.peek() == Some(b'='));
        let mut name = self.take_raw(
            |chunk| chunk.spaces() | chunk.any_of(b"/>="),
            |chunk| chunk.between(b'A', b'Z'),
        );
        name.range.start = start;
        self.skip_space();
        if self.peek() != Some(b'=') {
            return Some((name, Raw { range: 0..0, plain: true }));
        }
        self.at += 1;
        self.skip_space();
        let value = match self.peek()? {
            quote @ (b'"' | b'\'') => {
                self.at += 1;
                self.quoted(quote)
            }
            _ => self
                .take_raw(|chunk| chunk.spaces() | chunk.any_of(b">"), |chunk| chunk.any_of(b"&")),
        };
        Some((name, value))
    }

    /// After the last attribute: whether the tag closes itself, or `None` if the source ends in it.
    #[inline]
    pub(crate) fn end_of_tag(&mut self) -> Option<bool> {
        let self_closing = self.peek()? == b'/';
        self.at += usize::from(self_closing);
        self.peek()?;
        self.at += 1;
        Some(self_closing)
    }

    /// The text of an element that holds no markup, up to its end tag.
    #[inline(never)]
    pub(crate) fn raw_text(&mut self, name: &str) -> Range<usize> {
        let names_it = |text: &[u8]| {
            text.get(name.len()).is_some_and(|&next| ends_name(next))
                && text[..name.len()].eq_ignore_ascii_case(name.as_bytes())
        };
        let (start, rest) = (self.at, self.rest());
        // In a script, `<!-- <script>` makes the next `</script>` text, unless `-->` comes first.
        let (mut comment_end, mut nested) = (0, false);
        let end = memchr::memchr_iter(b'<', rest).find(|&at| {
            let in_comment = at < comment_end;
            nested &= in_comment;
            match &rest[at + 1..] {
                [b'/', tag @ ..] if names_it(tag) => return !std::mem::take(&mut nested),
                [b'!', b'-', b'-', ..] if name == "script" && !in_comment => {
                    comment_end = memchr::memmem::find(&rest[at..], b"-->")
                        .map_or(usize::MAX, |length| at + length);
                }
                tag => nested |= in_comment && names_it(tag),
            }
            false
        });
        self.at += end.unwrap_or(rest.len());
        start..self.at
    }

    pub(crate) fn remainder(&mut self) -> Range<usize> {
        std::mem::replace(&mut self.at, self.source.len())..self.source.len()
    }
}
