use mpp_page::{Locator, Matcher, Selector};

use crate::{jumble, page};

#[test]
fn selectors_match_in_document_order() {
    let page = page(
        "<ul id=u><li id=a class='x y'><a id=l href=/f.PDF>f</a><li id=b><li id=c class=x><input id=i checked></ul>",
    );
    for (source, wanted) in [
        ("#c, LI.y", "ac"),
        ("ul > li:nth-child(odd)", "ac"),
        ("#u .y a, body #c > input, p a", "li"),
        ("li:not(.x) + li", "c"),
        ("li:has(> a[href$='.pdf' i])", "a"),
        (":is(:checked, :any-link)", "li"),
        ("li:empty, :root > body > *", "ub"),
    ] {
        let (selector, mut matcher) = (Selector::parse(source).unwrap(), Matcher::default());
        let found: String = matcher
            .all(&selector, page.document().root())
            .filter_map(|node| node.attr("id"))
            .collect();
        assert_eq!(found, wanted, "{source}");
    }
}

#[test]
fn a_bad_selector_names_its_position() {
    for (source, position) in [
        ("", 1),
        ("div > > p", 5),
        ("a:hovr", 2),
        ("é, p..x", 5),
        ("a[href=/x]", 7),
        ("p::before", 2),
    ] {
        let error = Selector::parse(source).unwrap_err();
        assert!(
            error.code == "invalid_input"
                && error.message.contains(&format!("position {position} ")),
            "{error}"
        );
    }
    assert_eq!(Selector::parse(&":not(".repeat(3000)).unwrap_err().code, "invalid_input");
}

#[test]
fn a_located_element_is_the_only_match() {
    let pieces = [
        "<div>",
        "</div>",
        "<p class='a 1:b'>",
        "<p class=a>",
        "<a href='\"\\'>",
        "<a id=7>",
        "</a>",
        "<i id='x y'>",
        "<svg>",
        "</svg>",
        "<foreignObject>",
        "<o:p>",
        "<input name=a>",
        "<input name=A>",
        "<table><td>",
        "t",
        "<html id=h>",
    ];
    let mut random = fastrand::Rng::with_seed(5);
    for _ in 0..3000 {
        let html = jumble(&mut random, &pieces, 14);
        let page = page(&html);
        let (root, locator) = (page.document().root(), Locator::new(page.document()));
        for element in root.descendants().filter(|node| node.is_element()) {
            let source = locator.selector(element);
            let found: Vec<_> =
                Matcher::default().all(&Selector::parse(&source).unwrap(), root).collect();
            assert_eq!(found, [element], "{source} in {html}");
        }
    }
}
