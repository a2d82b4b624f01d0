//! What is kept, on small pages with one right answer.

use mpp_dom::{Document, Event, Tag};
use mpp_extract::{main_content, plain_text};

const PROSE: &str = "<p>The harbour office posts the week's sailings every Monday, and the board by the gate repeats \
    them. Passengers with cars should arrive early, because the slipway takes one vehicle at a time.</p>";

fn text(html: &str) -> String {
    Document::parse(html).map(|document| main_content(&document, None).text()).unwrap_or_default()
}

/// An article among the fittings of a real site, so that the model decides and not the landmarks.
fn on_a_site(article: &str) -> String {
    let links = |name| format!("<li class=item><a href=/{name}>{name}</a>").repeat(6);
    format!(
        "<title>Winter sailings | The Quay</title>{}<div class=top><img src=logo.png><ul class=menu>{}</ul></div>
        <div class=page><div class=post><h1>Winter sailings</h1><div class=post-body>{article}</div></div>
        <div class=sidebar><h3>Popular</h3><img src=advert.png><ul>{}</ul></div></div>
        <div class=cookie-notice><p>We use cookies to improve your experience.</p></div>
        <div class=footer><p>© The Quay. All rights reserved.</p></div>",
        "<script src=a.js></script>".repeat(12),
        links("Sections"),
        links("Elsewhere"),
    )
}

fn assert_holds(text: &str, present: &[&str], absent: &[&str]) {
    assert!(present.iter().all(|part| text.contains(part)), "{present:?} not all in {text:?}");
    assert!(!absent.iter().any(|part| text.contains(part)), "some of {absent:?} in {text:?}");
}

#[test]
fn tiny_pages_keep_their_text() {
    for (html, wanted) in [
        ("", ""),
        ("Noon", "Noon"),
        ("<p>Ferries leave at noon.</p>", "Ferries leave at noon."),
        ("<h1>Not found</h1>", "Not found"),
        ("<ul><li><a href=a>One</a><li><a href=b>Two</a></ul>", "One\nTwo"),
        ("<nav><a href=/>Home</a></nav>", "Home"),
        (
            "<nav>Home</nav><main><h1>Tides</h1><p>Noon</main><footer>Rights</footer>",
            "Tides\n\nNoon",
        ),
        (
            "<header>Site</header><article><header><h1>Tides</h1></header>Noon</article>",
            "Tides\n\nNoon",
        ),
        ("<div class=has-sidebar><main>Noon</main><div class=sidebar>More</div></div>", "Noon"),
        (
            "<main><p>Noon<div class=share>Tweet</div><h2 id=related-work>Related work</h2></main>",
            "Noon\n\nRelated work",
        ),
        ("<nav>首页</nav><p>渡轮中午出发。</p>", "渡轮中午出发。"),
    ] {
        assert_eq!(text(html), wanted, "{html}");
    }
}

#[test]
fn plain_text_keeps_the_layout() {
    for (html, wanted) in [
        ("<p> a \n b <b>c</b>d<br>e", "a b cd\ne"),
        ("<table><tr><td>a<td>b<tr><td>c<td>d</table>", "a\tb\nc\td"),
        ("a<pre>if x:\n    y</pre>b", "a\n\nif x:\n    y\n\nb"),
        (
            "<a>Shoes</a><a>Socks</a> <i>T</i><i>he</i> <code><i>get</i><i>Name</i></code>",
            "Shoes Socks The getName",
        ),
    ] {
        assert_eq!(plain_text(Document::parse(html).unwrap().root().walk()), wanted);
    }
}

#[test]
fn a_long_article_loses_nothing() {
    // The larger is past the size at which landmarks take over from the model.
    for count in [6000, 120_000] {
        let entries: String =
            (0..count).map(|n| format!("<p>Entry {n} of the log, calm sea all day.</p>")).collect();
        for html in [format!("<nav>Sections</nav><article>{entries}"), on_a_site(&entries)] {
            let text = text(&html);
            assert_eq!(text.matches("Entry").count(), count);
            assert!(!text.contains("Sections") && !text.contains("rights"));
        }
    }
}

#[test]
fn structure_inside_an_article_survives() {
    let html = on_a_site(&format!(
        "{PROSE}{PROSE}<h2>Fares</h2><table><tr><th>Port<th>Fare<tr><td>Oban<td>4</table>{PROSE}
        <ul><li>Bicycles<li>Dogs<ul><li>On a lead</ul></ul>{PROSE}<pre><code>sail --now</code></pre>{PROSE}
        <figure><img src=boat.png><figcaption>Photo: The Quay</figcaption></figure>{PROSE}<p><img src=map.png>{PROSE}"
    ));
    let document = Document::parse(&html).unwrap();
    let content = main_content(&document, None);
    let kept = [
        "Winter sailings",
        "Fares",
        "Port\tFare\nOban\t4",
        "Bicycles",
        "On a lead",
        "sail --now",
        "slipway",
    ];
    assert_holds(
        &plain_text(content.walk()),
        &kept,
        &["Sections", "Popular", "Elsewhere", "cookies", "rights"],
    );
    let images = content.walk().filter_map(|event| match event {
        Event::Open(node) if node.tag() == Tag::Img => node.attr("src"),
        _ => None,
    });
    assert_eq!(Vec::from_iter(images), ["boat.png", "map.png"]);
}

#[test]
fn other_languages_are_read() {
    for sentence in [
        "港务处每周一公布本周的航班，门口的告示牌上也有同样的内容。",
        "港の事務所は毎週月曜日にその週の運航予定を掲示します。",
        "Управление порта вывешивает расписание каждый понедельник.",
        "ينشر مكتب الميناء مواعيد الرحلات كل يوم اثنين.",
        "สำนักงานท่าเรือประกาศตารางเดินเรือทุกวันจันทร์ ",
    ] {
        let text = text(&on_a_site(&format!("<p>{sentence}{sentence}</p>").repeat(4)));
        assert_eq!(text.matches(sentence.trim()).count(), 8, "{text}");
        assert_holds(&text, &[], &["Sections", "rights"]);
    }
}

#[test]
fn a_hover_card_is_cut_from_its_sentence() {
    let card =
        "<span class=popover><a href=a>Bio</a> <a href=b>Votes</a> <a href=c>More</a></span>";
    assert_holds(
        &text(&on_a_site(&format!("{PROSE}<p>The minister{card} spoke.{}", &PROSE[3..]))),
        &["minister spoke"],
        &[],
    );
}

#[test]
fn any_page_gives_a_part_of_what_shows() {
    let pieces: Vec<_> = "<div>|</div>|<p>|<a href=x>|</a>|<span class=popover>|</span>|<br>|<td>|<table>|<h1>|</h1>|\
        <nav>|<main>|<li>|<pre>|<figure>|<img>|<b hidden>|</b>|word |A longer sentence, which ends as prose does end. "
        .split('|')
        .collect();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..5000 {
        let mut html = "<meta>".repeat(random.usize(..20));
        html.extend((0..random.usize(..60)).map(|_| pieces[random.usize(..pieces.len())]));
        let document = Document::parse(&html).unwrap();
        let (kept, whole) =
            (plain_text(main_content(&document, None).walk()), plain_text(document.root().walk()));
        let mut shown = whole.split_whitespace();
        assert!(kept.split_whitespace().all(|word| shown.any(|each| each == word)), "{html}");
    }
}
