use mpp_page::{Mode, Source};
use mpp_sdk::Result;
use serde_json::{Value, json};

use crate::{read, response};

fn stream(entries: &str, content: &[u8]) -> Vec<u8> {
    [
        format!("<<{entries}/Length {}>>\nstream\n", content.len()).as_bytes(),
        content,
        b"\nendstream",
    ]
    .concat()
}

/// One page with this content stream. It can use the font /F, the form /Form and the image /Scan.
fn pdf(content: Vec<u8>) -> Vec<u8> {
    let resources = "/Resources<</Font<</F 5 0 R>>/XObject<</Form 6 0 R/Scan 7 0 R>>>>";
    let objects = [
        b"<</Type/Catalog/Pages 2 0 R>>".to_vec(),
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>".to_vec(),
        format!("<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 R{resources}>>")
            .into_bytes(),
        content,
        b"<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>".to_vec(),
        stream(
            "/Subtype/Form/BBox[0 0 612 792]",
            b"BT /F 12 Tf 72 100 Td (In a form) Tj ET /Form Do /Form Do",
        ),
        stream("/Subtype/Image/Width 1/Height 1", b"x"),
        b"<</Title<FEFF6E2F>/Author(Harbour Office)/CreationDate(D:20240305)>>".to_vec(),
    ];
    let (mut file, mut table) =
        (b"%PDF-1.4\n".to_vec(), String::from("xref\n0 9\n0000000000 65535 f \n"));
    for (object, number) in objects.iter().zip(1..) {
        table += &format!("{:010} 00000 n \n", file.len());
        file.extend([format!("{number} 0 obj\n").as_bytes(), object, b"\nendobj\n"].concat());
    }
    let end = format!(
        "{table}trailer\n<</Size 9/Root 1 0 R/Info 8 0 R>>\nstartxref\n{}\n%%EOF\n",
        file.len()
    );
    [file, end.into_bytes()].concat()
}

fn showing(text: &str) -> Vec<u8> {
    pdf(stream("", format!("BT /F 12 Tf 14 TL 72 720 Td {text} ET").as_bytes()))
}

fn read_pdf(file: Vec<u8>) -> Result<(Value, Value)> {
    read(
        Source::response(response("application/pdf", file)).with_pdf(),
        &[Mode::Title, Mode::BodyText],
    )
}

#[test]
fn glyphs_become_words_lines_and_paragraphs() {
    for (text, wanted) in [
        ("[(Win) 20 (ter) -300 (\\256shing)] TJ", "Winter fishing"),
        ("(One) Tj (Two) ' 0 -40 Td (Three) Tj", "One\nTwo\n\nThree"),
        ("0 1 -1 0 300 300 Tm (Side) Tj (ways) Tj", "Sideways"),
        ("(Page) Tj ET /Form Do BT", "Page\n\nIn a form"),
    ] {
        assert_eq!(read_pdf(showing(text)).unwrap().0["body_text"], wanted, "{text}");
    }
}

#[test]
fn text_that_a_person_would_not_see_is_left_out() {
    for (text, wanted) in [
        ("(Seen) Tj 3 Tr (Unpainted) Tj", "Seen"),
        ("(Seen) Tj 1 1 1 rg (White) Tj", "Seen"),
        ("(Seen) Tj /F 0.1 Tf (Tiny) Tj", "Seen"),
        ("(Seen) Tj 0 900 Td (Off the page) Tj", "Seen"),
        ("ET 0 0 612 792 re f BT 72 72 Td 1 g (White on black) Tj", "White on black"),
        ("ET /Scan Do BT 72 72 Td 3 Tr (Recognised) Tj", "Recognised"),
    ] {
        assert_eq!(read_pdf(showing(text)).unwrap().0["body_text"], wanted, "{text}");
    }
}

#[test]
fn the_file_s_own_facts_are_given() {
    let (data, meta) = read_pdf(showing("(a) Tj")).unwrap();
    let facts = json!([data["title"], meta["author"], meta["date"], meta["pages"]]);
    assert_eq!(facts, json!(["港", "Harbour Office", "2024-03-05", 1]));
}

#[test]
fn a_file_without_text_is_an_error() {
    assert_eq!(read_pdf(showing("")).unwrap_err().code, "unsupported_content");
    assert_eq!(read_pdf(b"%PDF-1.4 and no more".to_vec()).unwrap_err().code, "damaged_pdf");
}

#[test]
fn a_page_that_inflates_past_the_limit_is_refused() {
    let packed = miniz_oxide::deflate::compress_to_vec_zlib(&vec![b' '; 17 << 20], 1);
    assert_eq!(
        read_pdf(pdf(stream("/Filter/FlateDecode", &packed))).unwrap_err().code,
        "page_too_large"
    );
}

#[test]
fn a_file_full_of_endless_objects_is_not_repaired() {
    let whole = showing("(a) Tj");
    for (object, count, is_read) in [
        ("<</A(\\)", 60, false),
        ("<</A(", 5, true),
        ("<</Length 9>>stream\n", 60, false),
        ("<</A(\\(<[ stream)>>endobj", 60, true),
    ] {
        let file = [&whole, format!("\n99 0 obj {object}").repeat(count).as_bytes()].concat();
        assert_eq!(read_pdf(file).is_ok(), is_read, "{count} of {object}");
    }
}

#[test]
fn damage_gives_text_or_a_clear_error() {
    let whole = showing("[(Win) 20 (ter)] TJ ET q 2 0 0 2 0 0 cm /Form Do Q BT");
    let mut random = fastrand::Rng::with_seed(6);
    for _ in 0..2000 {
        let mut file = whole.clone();
        for _ in 0..random.usize(1..6) {
            file[random.usize(..whole.len())] = whole[random.usize(..whole.len())];
        }
        file.truncate(random.usize(..2 * whole.len()).max(1));
        if let Err(error) = read_pdf(file) {
            assert!(
                ["damaged_pdf", "unsupported_content"].contains(&error.code.as_str()),
                "{error}"
            );
        }
    }
}
