//! The charset, as browsers decide it.

use mpp_dom::{decode_html, decode_text};

/// How the byte E9 reads after `head`: `é` in windows-1252, `И` in KOI8-R, `й` in windows-1251.
fn last(head: &str, content_type: &str) -> Option<char> {
    decode_html(&[head.as_bytes(), b"\xe9"].concat(), Some(content_type)).chars().next_back()
}

#[test]
fn the_strongest_declaration_wins() {
    let long_head = format!("<script>{}</script><meta charset=koi8-r>", "a<b;".repeat(500));
    let long_body = format!("<p>{}<p><meta charset=koi8-r>", "a".repeat(2000));
    for (head, content_type, wanted) in [
        ("", "text/html", 'é'),
        ("", "text/html; Charset=\"KOI8-R\"", 'И'),
        ("<meta charset=koi8-r>", "text/html;charset=windows-1251", 'й'),
        ("<meta charset=koi8-r>", "text/html;charset=nonsense", 'И'),
        ("<META CONTENT='text/html; charset=koi8-r' HTTP-EQUIV=Content-Type>", "", 'И'),
        ("<meta content='charset=koi8-r'>", "", 'é'),
        ("<!-- <meta charset=koi8-r> -->", "", 'é'),
        ("<meta charset=nonsense><meta charset=koi8-r>", "", 'И'),
        ("<meta charset=utf-16>", "", '\u{fffd}'),
        ("\u{feff}<meta charset=koi8-r>", "text/html;charset=koi8-r", '\u{fffd}'),
        (&long_head, "", 'И'),
        (&long_body, "", 'é'),
    ] {
        assert_eq!(last(head, content_type), Some(wanted), "{head:.80} {content_type}");
    }
}

#[test]
fn undeclared_utf8_and_utf16_with_a_mark_are_read() {
    assert_eq!(decode_html("<p>港".as_bytes(), None), "<p>港");
    assert_eq!(decode_html(b"\xff\xfea\0\xe9\0", None), "aé");
}

#[test]
fn plain_text_ignores_markup() {
    assert_eq!(
        decode_text(b"<meta charset=koi8-r>\x80", Some("text/plain; charset=latin1")),
        "<meta charset=koi8-r>€"
    );
}
