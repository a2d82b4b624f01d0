//! Searches sixteen bytes at a time.
//!
//! Most searches here end within one step, so these are inlined and have none of the set-up that
//! makes `memchr` the better tool for long ones.

use wide::u8x16;

pub(crate) const STEP: usize = 16;

/// Sixteen bytes. Each test answers with a mask that has a bit for each of them.
#[derive(Clone, Copy)]
pub(crate) struct Chunk(u8x16);

impl Chunk {
    /// The bytes from `at`, with spaces for any past the end.
    #[inline(always)]
    pub(crate) fn at(bytes: &[u8], at: usize) -> Self {
        match bytes.get(at..).and_then(<[u8]>::first_chunk) {
            Some(chunk) => Self(u8x16::from_array(*chunk)),
            None => Self::padded(bytes, at),
        }
    }

    #[cold]
    fn padded(bytes: &[u8], at: usize) -> Self {
        Self(u8x16::from_array(std::array::from_fn(|lane| {
            bytes.get(at + lane).copied().unwrap_or(b' ')
        })))
    }

    #[inline(always)]
    pub(crate) fn any_of<const N: usize>(self, set: &[u8; N]) -> u32 {
        set.iter()
            .fold(u8x16::splat(0), |found, &byte| found | self.0.simd_eq(u8x16::splat(byte)))
            .to_bitmask()
    }

    #[inline(always)]
    pub(crate) fn between(self, low: u8, high: u8) -> u32 {
        let offset = self.0 - u8x16::splat(low);
        offset.min(u8x16::splat(high - low)).simd_eq(offset).to_bitmask()
    }

    /// White space as HTML and CSS define it.
    #[inline(always)]
    pub(crate) fn spaces(self) -> u32 {
        self.any_of(b" \t\n\x0c\r")
    }
}

/// The first position from `at` that `test` marks, or the length.
#[inline(always)]
pub(crate) fn find(bytes: &[u8], mut at: usize, test: impl Fn(Chunk) -> u32) -> usize {
    while at < bytes.len() {
        // The last step overlaps the one before, which is cheaper than padding it.
        let start = at.min(bytes.len().saturating_sub(STEP));
        let found = test(Chunk::at(bytes, start)) as u16 >> (at - start);
        if found != 0 {
            return bytes.len().min(at + found.trailing_zeros() as usize);
        }
        at += STEP;
    }
    bytes.len()
}
