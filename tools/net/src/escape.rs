//! Text into a JSON string, eight bytes at a time and only as far as there is room.

const ONES: u64 = u64::from_ne_bytes([1; 8]);
/// `\u001f`.
const LONGEST_ESCAPE: usize = 6;

/// Appends the longest start of `text` that takes at most `room` bytes escaped, and gives its length.
pub(crate) fn append(json: &mut Vec<u8>, text: &str, room: usize) -> usize {
    let (limit, mut rest) = (json.len().saturating_add(room), text.as_bytes());
    while let Some(word) = rest.first_chunk::<8>() {
        if limit - json.len() < word.len() + LONGEST_ESCAPE {
            break;
        }
        json.extend_from_slice(word);
        let plain = plain_bytes(u64::from_le_bytes(*word));
        rest = &rest[plain..];
        if let Some(&byte) = word.get(plain) {
            json.truncate(json.len() - word.len() + plain);
            push(json, byte);
            rest = &rest[1..];
        }
    }
    while let Some((&byte, after)) = rest.split_first() {
        let before = json.len();
        push(json, byte);
        if json.len() > limit {
            json.truncate(before);
            break;
        }
        rest = after;
    }
    // The bytes of a character that did not fit whole were copied one for one.
    let taken = text.len() - rest.len();
    let whole = text.floor_char_boundary(taken);
    json.truncate(json.len() - (taken - whole));
    whole
}

/// How many of the word's first bytes need no escape.
fn plain_bytes(word: u64) -> usize {
    let below = |word: u64, bound: u8| word.wrapping_sub(ONES * u64::from(bound)) & !word;
    let equal = |byte: u8| below(word ^ (ONES * u64::from(byte)), 1);
    let special = (below(word, 0x20) | equal(b'"') | equal(b'\\')) & (ONES << 7);
    special.trailing_zeros() as usize / 8
}

#[inline(always)]
fn push(json: &mut Vec<u8>, byte: u8) {
    match byte {
        b'"' | b'\\' => json.extend_from_slice(&[b'\\', byte]),
        b'\n' => json.extend_from_slice(b"\\n"),
        b'\r' => json.extend_from_slice(b"\\r"),
        b'\t' => json.extend_from_slice(b"\\t"),
        0..0x20 => {
            let low = b"0123456789abcdef"[usize::from(byte & 0xf)];
            json.extend_from_slice(&[b'\\', b'u', b'0', b'0', b'0' + (byte >> 4), low]);
        }
        _ => json.push(byte),
    }
}

#[cfg(test)]
mod tests {
    use super::append;

    #[test]
    fn what_is_written_reads_back_as_the_longest_start_that_fits() {
        let mut random = fastrand::Rng::with_seed(6);
        let alphabet: Vec<_> = "aaaa !#[]\"\\\n\r\t\0\u{1f}\u{7f}é€😀".chars().collect();
        for _ in 0..5000 {
            let text: String =
                (0..random.usize(..60)).map(|_| alphabet[random.usize(..alphabet.len())]).collect();
            let (room, mut json) = (random.usize(..200), b"\"".to_vec());
            let taken = append(&mut json, &text, room);
            assert!(json.len() - 1 <= room, "{text:?} in {room}");
            json.push(b'"');
            assert_eq!(serde_json::from_slice::<String>(&json).unwrap(), text[..taken]);
            if taken < text.len() {
                let longer = &text[..text.ceil_char_boundary(taken + 1)];
                assert!(mpp_sdk::json_len(longer) - 2 > room, "{text:?} in {room}");
            }
        }
    }
}
