//! From what a script threw to the error that its author reads.

use mpp_sdk::Error;
use rquickjs::Value;

use crate::output;
use crate::script::FILE;

pub(crate) const SCRIPT_ERROR: &str = "script_error";

pub(crate) fn describe(thrown: &Value<'_>) -> Error {
    let text = output::render(thrown.clone());
    Error::new(SCRIPT_ERROR, text.unwrap_or_else(|_| "the script threw an odd value".into()))
}

/// The script's innermost line in an error's stack, whose frames end in `script:LINE:COLUMN`.
pub(crate) fn line(thrown: &Value<'_>) -> Option<usize> {
    thrown.as_exception()?.stack()?.lines().find_map(|frame| {
        let (_, position) = frame.rsplit_once(&format!("{FILE}:"))?;
        position.split([':', ')']).next()?.parse().ok()
    })
}

pub(crate) fn at(line: Option<usize>, error: Error) -> Error {
    let Some(line) = line else { return error };
    Error { message: format!("line {line}: {}", error.message), ..error }.with_meta("line", line)
}
