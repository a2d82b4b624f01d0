//! A script's output, in parts that suit a model.

use mpp_runtime::Output;

use crate::Event;

/// The most text in one event, so that a page can end near its budget and no event is read twice.
const PART: usize = 8 << 10;
/// Images count for so large a share of a page, whatever their size.
const IMAGES_PER_PAGE: usize = 8;

/// As much output as fits a budget.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Page {
    /// The pieces, of which the first and the last may be part of a longer text.
    pub output: Vec<Output>,
    /// Whether more output is ready.
    pub has_more: bool,
    used: usize,
}

impl Page {
    /// Adds an event's output, and says whether there was room. A page always has room for its first.
    pub(crate) fn add(&mut self, event: Event, budget: usize) -> bool {
        let Event::Output { output, continues } = event else { return true };
        let weight = match &output {
            Output::Text { text } => text.len() + 1,
            Output::Image { .. } => budget / IMAGES_PER_PAGE * usize::from(budget != usize::MAX),
        };
        self.has_more |= !self.output.is_empty() && self.used + weight > budget;
        if self.has_more {
            return false;
        }
        self.used += weight;
        match (self.output.last_mut(), output) {
            (Some(Output::Text { text: start }), Output::Text { text }) if continues => {
                start.push_str(&text);
            }
            (_, output) => self.output.push(output),
        }
        true
    }
}

pub(crate) fn events_of(output: &Output) -> Vec<Event> {
    let Output::Text { text } = output else {
        return vec![Event::Output { output: output.clone(), continues: false }];
    };
    let (mut events, mut rest) = (Vec::new(), text.as_str());
    while events.is_empty() || !rest.is_empty() {
        let (part, after) = rest.split_at(rest.floor_char_boundary(PART));
        let output = Output::Text { text: part.into() };
        events.push(Event::Output { output, continues: !events.is_empty() });
        rest = after;
    }
    events
}
