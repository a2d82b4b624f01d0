//! A registry client that shows its downloads.

use std::sync::Mutex;

use indicatif::{HumanBytes, ProgressBar};
use mpp_registry::{Client, Download};
use mpp_runtime::Runtime;

use crate::terminal;

pub(crate) fn client(runtime: &Runtime) -> Client {
    let shown = Mutex::<Option<ProgressBar>>::default();
    Client::new(runtime).on_progress(move |Download { name, done, total, .. }| {
        let Ok(mut shown) = shown.lock() else { return };
        let [so_far, in_all] = [done, total].map(|bytes| HumanBytes(bytes as u64));
        let spinner = shown.get_or_insert_with(terminal::spinner);
        spinner.set_message(format!("downloading {name}: {so_far} of {in_all}"));
        if done == total {
            *shown = None;
        }
    })
}
