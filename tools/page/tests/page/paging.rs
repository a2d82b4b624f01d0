use mpp_page::{Mode, Part, Reading, Source};
use mpp_sdk::{Result, json_len};
use serde_json::{Value, json};

use crate::{jumble, read, url};

const MODES: [Mode; 8] = [
    Mode::Title,
    Mode::Markdown,
    Mode::BodyText,
    Mode::Links,
    Mode::Meta,
    Mode::JsonLd,
    Mode::Tables,
    Mode::RawHtml,
];

fn part(html: &str, modes: &[Mode], offset: u64, budget: usize) -> Result<(Value, Value)> {
    let mut part =
        Part::<Reading>::new(Source::html(html.to_owned(), Some(url())).read(modes)?, offset)?;
    part.limit(budget);
    part.into_reply().map(|reply| (json!(reply.data), json!(reply.meta)))
}

fn join(whole: &mut Value, part: Value, table_continues: bool) {
    match (whole, part) {
        (Value::String(whole), Value::String(part)) => whole.push_str(&part),
        (Value::Object(whole), Value::Object(part)) => whole.extend(part),
        (Value::Array(whole), Value::Array(mut part)) => {
            if table_continues {
                join(whole.last_mut().unwrap(), part.remove(0), false);
            }
            whole.extend(part);
        }
        (whole, part) => *whole = part,
    }
}

#[test]
fn parts_fit_and_add_up_to_the_whole() {
    let rows = format!("<table><tr><th>Port<th>Fare{}</table>", "<tr><td>Oban<td>£4".repeat(40));
    let pieces = [
        "<p>The ferry to the outer islands leaves at noon, \"weather\" permitting.",
        "港の時刻表は毎週月曜日に掲示されます🚢",
        "<pre>a\tb\\\n\u{1}</pre>",
        "<a href=/@>Chart @</a>",
        "<meta name=tag@ content='high water'>",
        "<script type=application/ld+json>{\"name\": \"Tide @\"}</script>",
        "<table><tr><th>A<tr><td>1<tr><td>2</table>",
        "<title>Tides</title>",
        &rows,
    ];
    let (mut random, mut cuts, mut split_tables) = (fastrand::Rng::with_seed(4), 0, 0);
    for _ in 0..300 {
        let html: String = jumble(&mut random, &pieces, 30)
            .split('@')
            .zip(0..)
            .map(|(it, n)| format!("{it}{n}"))
            .collect();
        let mut modes = MODES;
        random.shuffle(&mut modes);
        let (modes, budget) = (&modes[..random.usize(1..=8)], random.usize(500..2000));

        let (mut joined, mut offset, mut table_continues) = (json!({}), Some(0), false);
        while let Some(at) = offset {
            let (mut data, meta) = part(&html, modes, at, budget).unwrap();
            assert!(json_len(&data) + json_len(&meta) <= budget, "{data} {meta}");
            assert!(data.as_object().unwrap().keys().eq(modes.iter().map(|mode| mode.name())));
            for mode in modes {
                join(
                    &mut joined[mode.name()],
                    data[mode.name()].take(),
                    table_continues && *mode == Mode::Tables,
                );
            }
            (offset, table_continues) =
                (meta["next_offset"].as_u64(), meta["table_continues"] == true);
            cuts += usize::from(offset.is_some());
            split_tables += usize::from(table_continues);
        }
        assert_eq!(joined, read(Source::html(html, Some(url())), modes).unwrap().0);
    }
    assert!(cuts > 300 && split_tables > 20, "{cuts} cuts, {split_tables} in tables");
}

#[test]
fn an_item_too_large_for_any_part_is_reported_and_can_be_passed_over() {
    let html = format!("<a href=/a>a</a><a href=/{}>b</a><a href=/c>c</a>", "b".repeat(2000));
    let links = |offset| part(&html, &[Mode::Links], offset, 1000);
    assert_eq!(links(0).unwrap().1["next_offset"], 1);
    let error = links(1).unwrap_err();
    assert_eq!(
        (error.code.as_str(), error.meta.get("next_offset")),
        ("item_too_large", Some(&json!(2)))
    );
    assert_eq!(links(2).unwrap().0["links"][0]["text"], "c");
}

#[test]
fn an_offset_that_no_part_gave_is_refused() {
    for offset in [1, 4, u64::MAX] {
        assert_eq!(
            part("<title>港</title>", &[Mode::Title], offset, 1000).unwrap_err().code,
            "invalid_input"
        );
    }
}
