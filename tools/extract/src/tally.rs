//! Counts of what a stretch of a page holds.

/// Counts that add up over blocks.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    /// Characters other than spaces. A Chinese, Japanese or Korean one counts as three.
    pub size: u32,
    /// The part of the size that is inside links.
    pub linked: u32,
    /// The part of the size that is in sentences outside links.
    pub prose: u32,
    pub punctuation: u32,
    pub digits: u32,
    pub links: u32,
    pub images: u32,
    pub controls: u32,
    pub headings: u32,
    pub elements: u32,
    pub prices: u32,
}

/// Gives a struct `+` and `-`, field by field.
macro_rules! by_field {
    ($type:ident: $($field:ident)*) => {
        impl std::ops::Add for $type {
            type Output = Self;

            #[inline(always)]
            fn add(self, other: Self) -> Self {
                Self { $($field: self.$field + other.$field,)* }
            }
        }

        impl std::ops::Sub for $type {
            type Output = Self;

            #[inline(always)]
            fn sub(self, other: Self) -> Self {
                Self { $($field: self.$field - other.$field,)* }
            }
        }
    };
}
pub(crate) use by_field;

by_field!(Tally: size linked prose punctuation digits links images controls headings elements prices);

/// What one run of text is made of.
#[derive(Default)]
pub struct Letters {
    pub size: u32,
    pub punctuation: u32,
    pub digits: u32,
    pub capitals: u32,
}

/// Each byte's share of the four counts, sixteen bits apiece, so that one addition counts them all.
static BYTE_COUNTS: [u64; 256] = {
    let (mut table, mut byte) = ([0; 256], 0);
    while byte < 256 {
        table[byte] = match byte as u8 {
            // C2 leads the no-break space and signs such as ©, and 80 to BF continue a character.
            ..=b' ' | 0x80..=0xc2 => 0,
            // EF leads full-width punctuation.
            b'.' | b',' | b'!' | b'?' | b';' | 0xef => 1 | 1 << 16,
            b'0'..=b'9' => 1 | 1 << 32,
            b'A'..=b'Z' => 1 | 1 << 48,
            0xe3..=0xed => 3,
            _ => 1,
        };
        byte += 1;
    }
    table
};

impl Letters {
    #[inline]
    pub fn of(text: &str) -> Self {
        let mut letters = Self::default();
        for chunk in text.as_bytes().chunks(1 << 14) {
            let counts: u64 = chunk.iter().map(|&byte| BYTE_COUNTS[usize::from(byte)]).sum();
            letters.size += u32::from(counts as u16);
            letters.punctuation += u32::from((counts >> 16) as u16);
            letters.digits += u32::from((counts >> 32) as u16);
            letters.capitals += u32::from((counts >> 48) as u16);
        }
        letters
    }
}

/// Whether a run of text with digits in it is a sum of money.
pub fn is_price(text: &str) -> bool {
    text.len() < 16 && text.contains(['$', '€', '£', '¥', '₹'])
}

/// How a block's text ends.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Ending {
    /// As a teaser that is cut short does.
    Ellipsis,
    Digit,
    #[default]
    Other,
    Colon,
    Question,
    Stop,
}

impl Ending {
    pub fn of(text: &str) -> Self {
        let text = text.trim_end_matches(['"', '\'', ')', ']', '”', '’', '»', '」', '\u{a0}']);
        match text.chars().next_back() {
            Some('.') if text.ends_with("..") => Self::Ellipsis,
            Some('…') => Self::Ellipsis,
            Some('.' | '!' | '。' | '！' | '।') => Self::Stop,
            Some('?' | '？' | '؟') => Self::Question,
            Some(':' | '：') => Self::Colon,
            Some('0'..='9') => Self::Digit,
            _ => Self::Other,
        }
    }
}
