//! Times each stage of reading a page, natively.

use std::error::Error;
use std::hint::black_box;
use std::time::Instant;

use mpp_corpus::Set;
use mpp_dom::Document;

const ROUNDS: usize = 10;

fn timed<T>(best: &mut f64, work: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = black_box(work());
    *best = best.min(start.elapsed().as_secs_f64());
    result
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("| Pages | Parse, µs | Choose, µs | Text, µs |\n|---|---|---|---|");
    for set in Set::ALL {
        let pages = set.load()?;
        let mut best = vec![[f64::MAX; 3]; pages.len()];
        for _ in 0..ROUNDS {
            for (page, [parse, choose, text]) in pages.iter().zip(&mut best) {
                let document = timed(parse, || Document::parse(&page.html))?;
                let content =
                    timed(choose, || mpp_extract::main_content(&document, Some(&page.url)));
                timed(text, || content.text());
            }
        }
        let [parse, choose, text] =
            [0, 1, 2].map(|stage| 1e6 * mpp_corpus::mean(best.iter().map(|best| best[stage])));
        println!("| {} | {parse:.0} | {choose:.0} | {text:.0} |", set.name());
    }
    Ok(())
}
