//! Words as numbers, and tables to look them up in that are built at compile time.

/// A word's hash, which ignores letter case. It is never 0.
pub type Word = u32;

const fn step(hash: u32, byte: u8) -> u32 {
    hash.wrapping_mul(33) ^ (byte | 0x20) as u32
}

const fn finish(hash: u32, length: usize) -> Word {
    hash.wrapping_mul(0x9e37_79b1) & !3 | if length > 4 { 2 } else { 1 }
}

/// Whether a word is long enough to be likely to name a topic.
#[inline]
pub fn is_long(word: Word) -> bool {
    word & 2 != 0
}

/// The hash of one word. The `seed` keeps words from different places apart.
pub const fn word(seed: u32, text: &[u8]) -> Word {
    let (mut hash, mut at) = (seed, 0);
    while at < text.len() {
        hash = step(hash, text[at]);
        at += 1;
    }
    finish(hash, at)
}

/// The seed of words from class names, ids and the like.
pub const MARKUP: u32 = 5381;
/// The seed of words that a person reads.
pub const PROSE: u32 = 7919;

/// The words of an identifier, such as `post`, `Body` and `wide` in `postBody--wide2`.
#[inline]
pub fn in_markup(text: &str, mut found: impl FnMut(Word, &[u8])) {
    const LONGEST: usize = 120;
    let bytes = &text.as_bytes()[..text.len().min(LONGEST)];
    let mut at = 0;
    while at < bytes.len() {
        let (start, mut hash) = (at, MARKUP);
        while let Some(&capital @ b'A'..=b'Z') = bytes.get(at) {
            (hash, at) = (step(hash, capital), at + 1);
        }
        while let Some(&letter @ b'a'..=b'z') = bytes.get(at) {
            (hash, at) = (step(hash, letter), at + 1);
        }
        if at - start >= 2 {
            found(finish(hash, at - start), &bytes[start..at]);
        }
        at += usize::from(at == start);
    }
}

/// The words of running text, until `found` returns false. Numbers are left out.
#[inline]
pub fn in_prose(text: &str, mut found: impl FnMut(Word, &[u8]) -> bool) {
    let (bytes, mut at) = (text.as_bytes(), 0);
    while at < bytes.len() {
        let (start, mut hash) = (at, PROSE);
        while let Some(&letter @ (b'a'..=b'z' | b'A'..=b'Z' | 0x80..)) = bytes.get(at) {
            (hash, at) = (step(hash, letter), at + 1);
        }
        if at > start && !found(finish(hash, at - start), &bytes[start..at]) {
            return;
        }
        at += 1;
    }
}

/// A quick hash of a whole string, to recognise it when it comes again.
#[inline]
pub fn fingerprint(seed: u32, text: &[u8]) -> u32 {
    let mix =
        |hash: u64, chunk: u64| (hash.rotate_left(23) ^ chunk).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let (chunks, rest) = text.as_chunks();
    let hash =
        chunks.iter().fold(u64::from(seed), |hash, chunk| mix(hash, u64::from_le_bytes(*chunk)));
    (mix(hash, rest.iter().fold(1, |chunk, &byte| chunk << 8 | u64::from(byte))) >> 32) as u32
}

/// Maps words to small numbers. `N` is a power of two, well above the number of words.
#[derive(Clone)]
pub struct Table<const N: usize> {
    /// The value takes the place of the hash's high byte, which the slot's position implies.
    slots: [u32; N],
}

impl<const N: usize> Table<N> {
    pub const EMPTY: Self = Self { slots: [0; N] };

    #[inline]
    const fn slot(&self, word: Word) -> usize {
        let mut at = (word >> (32 - N.ilog2())) as usize;
        while self.slots[at] != 0 && self.slots[at] >> 8 != word & 0xff_ffff {
            at = (at + 1) % N;
        }
        at
    }

    pub const fn insert(&mut self, word: Word, value: i8) {
        self.slots[self.slot(word)] = word << 8 | value as u8 as u32;
    }

    /// Adds each of the words, which spaces separate.
    pub const fn insert_all(&mut self, seed: u32, words: &str, value: i8) {
        let (mut rest, mut length) = (words.as_bytes(), 0);
        while !rest.is_empty() {
            if length < rest.len() && rest[length] != b' ' {
                length += 1;
                continue;
            }
            let (first, after) = rest.split_at(length);
            self.insert(word(seed, first), value);
            (rest, length) = (if let [_, after @ ..] = after { after } else { after }, 0);
        }
    }

    /// The word's value, or 0.
    #[inline]
    pub fn get(&self, word: Word) -> i8 {
        self.slots[self.slot(word)] as i8
    }
}
