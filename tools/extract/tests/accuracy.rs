//! The built-in model must stay above a floor on the public pages.

use mpp_corpus::{Page, Set};
use mpp_dom::Document;

/// The model was trained on these pages, so the floors guard against regressions and are no claim
/// of accuracy. `train evaluate` measures that.
const FLOORS: [(Set, f64); 2] = [(Set::Articles, 0.975), (Set::Mixed, 0.89)];

fn extract(page: &Page) -> String {
    let text = |document| mpp_extract::main_content(document, Some(&page.url)).text();
    Document::parse(&page.html).as_ref().map(text).unwrap_or_default()
}

#[test]
fn f1_stays_above_the_floors() {
    for (set, floor) in FLOORS {
        let pages = set.load().unwrap();
        let f1 = set.f1(&Vec::from_iter(pages.iter().map(|page| (extract(page), &*page.text))));
        println!("{}: {f1:.4}", set.name());
        assert!(f1 >= floor, "F1 on {} is {f1:.4}, below {floor}", set.name());
    }
}
