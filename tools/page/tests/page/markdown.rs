use pulldown_cmark::{Event, Options, Parser, Tag};

use crate::{jumble, page};

fn markdown(html: &str) -> String {
    let page = page(html);
    page.markdown(page.document().root().walk()).unwrap()
}

#[track_caller]
fn assert_all(cases: &[(&str, &str)]) {
    for (html, wanted) in cases {
        assert_eq!(markdown(html), *wanted, "{html}");
    }
}

#[test]
fn blocks() {
    assert_all(&[
        (
            "<h2> Ferry <br> times <a href=#t>¶</a></h2><p>One\n two<p>&nbsp;<p>Three",
            "## Ferry times\n\nOne two\n\nThree",
        ),
        ("<h3><a href=#fares><b>Fares</b></a></h3><h4></h4>Text", "### Fares\n\nText"),
        ("<h1>Title<p>Left open", "# Title\n\nLeft open"),
        ("a<br>b<br><br>c<hr>d", "a  \nb\n\nc\n\n---\n\nd"),
        (
            "<blockquote><p>a<p>b<blockquote>c</blockquote></blockquote>d",
            "> a\n>\n> b\n>\n> > c\n\nd",
        ),
    ]);
}

#[test]
fn lists() {
    assert_all(&[
        ("<ul><li>a<ul><li>b<li>c</ul><li>d</ul>e", "- a\n  - b\n  - c\n- d\n\ne"),
        ("<ol start=9><li><p>a<p>b<li></li><li><p>c</ol>", "9. a\n\n   b\n10. c"),
        ("<ul><li>a</li><ul><li>b</ul><li>c</ul>", "- a\n  - b\n- c"),
        ("<ul><li>a<ul><li>b</ul>c</ul>", "- a\n  - b\n\n  c"),
        (
            "<ol><li>Run<pre>a\n\nb</pre><li>Done</ol>",
            "1. Run\n\n   ```\n   a\n\n   b\n   ```\n2. Done",
        ),
        (
            "<ul><li><input type=checkbox checked> a<li><input type=checkbox>b</ul>",
            "- [x] a\n- [ ] b",
        ),
        ("<ul><li>a</li>stray</ul>", "- a\n\nstray"),
    ]);
}

#[test]
fn inline_marks() {
    assert_all(&[
        ("a<b> b </b>c<i></i><b><strong>d</strong></b><b>e</b>", "a **b** c**de**"),
        ("<b><p>a<p>b</b>", "**a**\n\n**b**"),
        ("<del>£9</del> £7, 10<sup>2</sup>", "~~£9~~ £7, 10<sup>2</sup>"),
        ("Go!<a href='x y(1'>[a]</a>", r"Go\![\[a\]](https://port.example/sea/x%20y%281)"),
        ("<a href='javascript:go()'>a</a> <a href=/e></a><a>b</a>", "a b"),
        ("<a href=/c><h3>Card</h3><p>More</p></a>", "### [Card](https://port.example/c)\n\nMore"),
        (
            "<img alt=Map src='data:,' data-src=/m.png><img src=/x.png>",
            "![Map](https://port.example/m.png)",
        ),
        (
            "<code>a`b</code> <code><a href=/f>f()</a></code>",
            "`` a`b `` [`f()`](https://port.example/f)",
        ),
        ("snake_case, AT&amp;T, a &lt; b [1] ~5 km", "snake_case, AT&T, a < b [1] ~5 km"),
        ("<img alt=Map src=/s.png> <img alt=Map src=/l.png>", "![Map](https://port.example/s.png)"),
        ("<span>Rope</span><span class=a>Sold</span><span class=b>ier</span>", "Rope Soldier"),
        ("<math alttext='x^2'><mi>x</mi><mn>2</mn></math>", "`$x^2$`"),
    ]);
}

#[test]
fn code_blocks() {
    assert_all(&[
        (
            "<pre><code class=language-rust>if a &lt; b {\n    go()\n}\n</code></pre>",
            "```rust\nif a < b {\n    go()\n}\n```",
        ),
        ("<div class=highlight-python><div><pre>a<br>b</pre></div></div>", "```python\na\nb\n```"),
        ("<pre><div>a</div><div>  b</div><button>Copy</button></pre>", "```\na\n  b\n```"),
        (
            "<pre><span class=line><span class=ln>1</span>a</span>\n<span class=line>b</span></pre>",
            "```\na\nb\n```",
        ),
        ("<pre data-lang='x`y'>```\na</pre>", "````\n```\na\n````"),
        (
            "<table><tr><td class=linenos><pre>1\n2</pre><td><pre>a\nb</pre></table>",
            "```\na\nb\n```",
        ),
    ]);
}

#[test]
fn tables() {
    assert_all(&[
        (
            "<table><caption>Fares</caption><tr><th>Port<th>Fare<tr><td rowspan=2>A|B<td><b>4</b><p>or 5<tr><td>7</table>x",
            "Table: Fares\n\n| Port | Fare |\n| --- | --- |\n| A\\|B | **4**<br>or 5 |\n| A\\|B | 7 |\n\nx",
        ),
        (
            "<table><tr><td>a<td>b<tr><td>c<td>d</table>",
            "|  |  |\n| --- | --- |\n| a | b |\n| c | d |",
        ),
        ("<table><tr><td><h2>Layout</h2><td>only</table>", "## Layout\n\nonly"),
    ]);
}

fn parse(markdown: &str) -> Parser<'_> {
    Parser::new_ext(
        markdown,
        Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS,
    )
}

#[test]
fn text_stays_text() {
    let pieces = [
        "a", "b", "1", "23", " ", " ", ".", ")", "(", "[", "]", "!", "*", "_", "`", "~", "#", "-",
        "+", "=", "|", ":", "\\", "&lt;", "&gt;", "&amp;", "amp;", "/", "<span>", "</span>",
        "<br>", "<p>",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..20_000 {
        let html = jumble(&mut random, &pieces, 10);
        let written = markdown(&html);
        let mut shown = String::new();
        for event in parse(&written) {
            match event {
                Event::Text(text) => shown.push_str(&text),
                Event::Start(Tag::Paragraph) | Event::End(_) | Event::HardBreak => shown.push(' '),
                other => panic!("{html:?} became {written:?}, which has {other:?}"),
            }
        }
        let page = page(&html);
        let text = mpp_extract::plain_text(page.document().root().walk());
        assert!(
            shown.split_whitespace().eq(text.split_whitespace()),
            "{html:?} became {written:?}"
        );
    }
}

#[test]
fn no_markup_loses_a_word_or_makes_a_script_link() {
    let pieces = [
        "w ",
        "w ",
        "w ",
        "<p>",
        "<br>",
        "<hr>",
        "<ul>",
        "<ol>",
        "<li>",
        "</ul>",
        "</li>",
        "<b>",
        "</b>",
        "<i>",
        "<h2>",
        "</h2>",
        "<pre>",
        "</pre>",
        "<code>",
        "</code>",
        "<blockquote>",
        "</blockquote>",
        "<table><tr><td>",
        "<td>",
        "<tr><th>",
        "</table>",
        "<a href=/a>",
        "<a href='javascript&amp;colon;go()'>",
        "</a>",
        "<div>",
        "</div>",
        "<sup>",
    ];
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..20_000 {
        let html = jumble(&mut random, &pieces, 16);
        let page = mpp_page::Page::parse(&html, None).unwrap();
        let written = page.markdown(page.document().root().walk()).unwrap();
        assert_eq!(
            written.matches('w').count(),
            html.matches('w').count(),
            "{html:?} became {written:?}"
        );
        for event in parse(&written) {
            let is_script =
                matches!(event, Event::Start(Tag::Link { dest_url, .. }) if dest_url.contains(':'));
            assert!(!is_script, "{html:?} became {written:?}");
        }
    }
}

#[test]
fn deep_nesting_takes_linear_room() {
    for opening in ["<blockquote>a", "<ul><li>a", "<b><i>a", "<table><tr><td>a<td>"] {
        let written = markdown(&opening.repeat(100_000));
        assert_eq!(written.matches('a').count(), 100_000, "{opening}");
        assert!(written.len() < 100_000 * 100, "{opening}");
    }
}
