use std::collections::BTreeMap;

use mpp_net::room;
use mpp_sdk::{Error, Meta, Result, context};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value};

use crate::page::scrape_input;
use crate::reading;

/// What the keys around one result take.
const RESULT_FRAME: usize = 64;

scrape_input! {
    struct Input {
        /// The https:// addresses to read.
        #[schemars(length(min = 2, max = 10))]
        urls: Vec<String>,
    }
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Output {
    results: Vec<Outcome>,
}

/// An envelope, as a call of page would give it.
#[derive(Serialize, JsonSchema)]
#[serde(tag = "status", rename_all = "snake_case")]
enum Outcome {
    Ok {
        data: Box<reading::Output>,
    },
    Error {
        error: Error,
        #[schemars(with = "Map<String, Value>")]
        meta: Meta,
    },
}

pub(crate) fn run(input: Input) -> Result<Output> {
    let (mut results, count) = (BTreeMap::new(), input.urls.len());
    let share = (room() / count.max(1)).saturating_sub(RESULT_FRAME);
    input.wishes()?.read(&input.urls, share, |index, result| {
        let outcome = match result {
            Ok(data) => Outcome::Ok { data: data.into() },
            Err(error) => Outcome::Error { meta: error.meta.clone(), error },
        };
        results.insert(index, outcome);
        context::progress(results.len() as u64, Some(count as u64), None);
    });
    Ok(Output { results: results.into_values().collect() })
}
