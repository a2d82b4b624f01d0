//! Finds a price in text, as the page writes it.

const SIGNS: [char; 14] = ['$', '€', '£', '¥', '￥', '₹', '₩', '₽', '₺', '₪', '₫', '฿', '₱', '円'];

#[rustfmt::skip]
const CODES: [&str; 24] = [
    "USD", "EUR", "GBP", "CAD", "AUD", "NZD", "CHF", "JPY", "CNY", "INR", "SEK", "NOK", "DKK", "PLN", "CZK", "BRL",
    "MXN", "AED", "Rs.", "Rs", "kr", "zł", "Kč", "元",
];

/// Whether `text` names a currency.
pub(super) fn has_currency(text: &str) -> bool {
    text.contains(SIGNS) || text.split_whitespace().take(8).any(|word| CODES.contains(&word))
}

/// The first amount in a line of text that has a currency next to it.
pub(super) fn find(text: &str) -> Option<&str> {
    let mut from = 0;
    loop {
        let start = from + text[from..].find(|c: char| c.is_ascii_digit())?;
        let end = start + amount_length(&text[start..]);
        let (before, after) = (text[..start].trim_end(), text[end..].trim_start());
        if let Some(length) = currency_at_end(before) {
            return Some(&text[before.len() - length..end]);
        }
        // In "2 $5" the sign belongs to the next amount.
        if let Some(length) = currency_at_start(after)
            .filter(|length| !after[*length..].starts_with(char::is_numeric))
        {
            return Some(&text[start..text.len() - after.len() + length]);
        }
        from = end;
    }
}

/// Digits with separators between them. A space separates only thousands.
fn amount_length(text: &str) -> usize {
    let digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
    let (mut end, mut has_mark) = (digits(text), false);
    while let Some(separator @ (b'.' | b',' | b'\'' | b' ')) = text.as_bytes().get(end).copied() {
        let group = digits(&text[end + 1..]);
        if group == 0 || (separator == b' ' && (group != 3 || has_mark)) {
            break;
        }
        (end, has_mark) = (end + 1 + group, separator != b' ');
    }
    end
}

fn currency_at_end(text: &str) -> Option<usize> {
    let is_word = |code: &&&str| {
        text.strip_suffix(**code).is_some_and(|rest| !rest.ends_with(char::is_alphanumeric))
    };
    let Some(rest) = text.strip_suffix(SIGNS) else {
        return CODES.iter().find(is_word).map(|code| code.len());
    };
    // As in US$ and R$.
    let country = rest.bytes().rev().take_while(u8::is_ascii_uppercase).count();
    Some(text.len() - rest.len() + if country <= 2 && text.ends_with('$') { country } else { 0 })
}

fn currency_at_start(text: &str) -> Option<usize> {
    let is_word = |code: &&&str| {
        text.strip_prefix(**code).is_some_and(|rest| !rest.starts_with(char::is_alphabetic))
    };
    let sign = text.strip_prefix(SIGNS).map(|rest| text.len() - rest.len());
    sign.or_else(|| CODES.iter().find(is_word).map(|code| code.len()))
}

#[cfg(test)]
mod tests {
    #[test]
    fn prices_are_found_as_written() {
        for (text, price) in [
            ("Rope, 30 m £4.50 each.", Some("£4.50")),
            ("From US$ 1,299.00.", Some("US$ 1,299.00")),
            ("Ab 1 299,50 € inkl. 19 %", Some("1 299,50 €")),
            ("Pack of 2 $5", Some("$5")),
            ("$19.99 120 reviews", Some("$19.99")),
            ("SALE$7", Some("$7")),
            ("CHF 1'200", Some("CHF 1'200")),
            ("1,980円", Some("1,980円")),
            ("12 kraken", None),
            ("In stock: 12", None),
        ] {
            assert_eq!(super::find(text), price, "{text}");
        }
    }
}
