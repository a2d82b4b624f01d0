//! Finds out how much of each block is in a page's right answer.

use std::cmp::Reverse;
use std::collections::HashMap;

use mpp_corpus::words;

/// A run of words this long that is in both texts is taken to be the same passage.
const RUN: usize = 3;

/// For each block's text, how many of its words are in `right`, and how many it has.
///
/// Each word of the answer is used once, longest passages first, so a teaser that repeats the
/// opening of the article is not taken for content.
pub(crate) fn matched(blocks: &[String], right: &str) -> Vec<(usize, usize)> {
    let (right, blocks) =
        (right.to_lowercase(), Vec::from_iter(blocks.iter().map(|text| text.to_lowercase())));
    let blocks: Vec<_> = blocks.iter().map(|text| words(text)).collect();
    let (page, answer) = (blocks.concat(), words(&right));
    let (mut found, mut used) = (vec![false; page.len()], vec![false; answer.len()]);
    for (Reverse(length), in_page, in_answer) in passages(&page, &answer) {
        let free: Vec<_> =
            (0..length).filter(|at| !found[in_page + at] && !used[in_answer + at]).collect();
        if free.len() >= RUN {
            free.into_iter()
                .for_each(|at| (found[in_page + at], used[in_answer + at]) = (true, true));
        }
    }

    // A shorter block counts if it is near content and the answer has its words to spare.
    let mut spare = HashMap::<String, usize>::new();
    for length in 1..RUN {
        let unused = answer
            .windows(length)
            .zip(used.windows(length))
            .filter(|(_, used)| !used.contains(&true));
        unused.for_each(|(run, _)| *spare.entry(run.join(" ")).or_default() += 1);
    }
    let mut end = 0;
    let count = |block: &Vec<&str>| {
        let start = end;
        end += block.len();
        let count = found[start..end].iter().filter(|&&found| found).count();
        let near_content =
            found[start.saturating_sub(12)..page.len().min(end + 12)].contains(&true);
        match spare.get_mut(&block.join(" ")) {
            Some(left @ 1..) if count == 0 && near_content => {
                *left -= 1;
                (block.len(), block.len())
            }
            _ => (count, block.len()),
        }
    };
    blocks.iter().map(count).collect()
}

/// The length and the two starts of every passage that the texts share, longest first.
fn passages(page: &[&str], answer: &[&str]) -> Vec<(Reverse<usize>, usize, usize)> {
    let mut starts = HashMap::<_, Vec<_>>::new();
    answer.windows(RUN).enumerate().for_each(|(at, run)| starts.entry(run).or_default().push(at));
    let mut passages = Vec::new();
    for (in_page, run) in page.windows(RUN).enumerate() {
        for &in_answer in starts.get(run).into_iter().flatten() {
            if in_page == 0 || in_answer == 0 || page[in_page - 1] != answer[in_answer - 1] {
                let length = page[in_page..]
                    .iter()
                    .zip(&answer[in_answer..])
                    .take_while(|(a, b)| a == b)
                    .count();
                passages.push((Reverse(length), in_page, in_answer));
            }
        }
    }
    passages.sort_unstable();
    passages
}
