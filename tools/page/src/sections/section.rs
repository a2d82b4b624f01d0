use mpp_sdk::json_len;
use serde::Serialize;
use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};

/// An item as JSON text, whose size is known and which takes far less memory than a tree of values.
#[derive(Debug, Clone, Serialize)]
pub struct Json(Box<RawValue>);

impl Json {
    /// Serialises `item`.
    pub fn new(item: &impl Serialize) -> Self {
        Self(to_raw_value(item).unwrap_or_default())
    }

    /// The JSON text.
    pub fn as_str(&self) -> &str {
        self.0.get()
    }
}

/// One named piece of a result.
#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum Section {
    /// Text, cut between characters.
    Text(String),
    /// A list, cut between items.
    List(Vec<Json>),
    /// An object, cut between entries.
    Object(#[serde(serialize_with = "as_map")] Vec<(String, Value)>),
    /// Lists of rows, cut between tables. Only a table that is too long for a part of its own is cut between rows.
    Tables(Vec<Vec<Json>>),
}

fn as_map<S: serde::Serializer>(
    entries: &[(String, Value)],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_map(entries.iter().map(|(key, value)| (key, value)))
}

impl From<String> for Section {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl Section {
    /// A list of `items`.
    pub fn list(items: impl IntoIterator<Item = impl Serialize>) -> Self {
        Self::List(items.into_iter().map(|item| Json::new(&item)).collect())
    }

    pub(super) fn units(&self) -> usize {
        match self {
            Self::Text(text) => text.len(),
            Self::List(items) => items.len(),
            Self::Object(entries) => entries.len(),
            Self::Tables(tables) => tables.iter().map(Vec::len).sum(),
        }
    }

    /// Drops the first `units`, and says whether the section can be cut there.
    pub(super) fn skip(&mut self, mut units: usize) -> bool {
        match self {
            Self::Text(text) if !text.is_char_boundary(units) => return false,
            Self::Text(text) => drop(text.drain(..units)),
            Self::List(items) => drop(items.drain(..units)),
            Self::Object(entries) => drop(entries.drain(..units)),
            Self::Tables(tables) => tables.retain_mut(|rows| {
                units -= rows.drain(..units.min(rows.len())).len();
                !rows.is_empty()
            }),
        }
        true
    }

    /// Keeps the first `units`, and says whether that cut a table in two.
    pub(super) fn keep(&mut self, mut units: usize) -> bool {
        let mut splits_table = false;
        match self {
            Self::Text(text) => *text = text[..units].to_owned(),
            Self::List(items) => items.truncate(units),
            Self::Object(entries) => entries.truncate(units),
            Self::Tables(tables) => tables.retain_mut(|rows| {
                splits_table |= (1..rows.len()).contains(&units);
                rows.truncate(units);
                units -= rows.len();
                !rows.is_empty()
            }),
        }
        splits_table
    }

    /// How many units fit in `room`, from which their size is taken. `is_first` says that the part is empty so far.
    pub(super) fn units_within(&self, room: &mut usize, is_first: bool) -> usize {
        let with_comma = |item: &Json| item.as_str().len() + 1;
        match self {
            Self::Text(text) => text_within(text, room),
            Self::List(items) => count_within(items.iter().map(with_comma), room),
            Self::Object(entries) => count_within(entries.iter().map(json_len), room),
            Self::Tables(tables) => {
                let sizes =
                    tables.iter().map(|rows| rows.iter().map(with_comma).sum::<usize>() + 2);
                match (count_within(sizes, room), tables.first()) {
                    (0, Some(rows)) if is_first => {
                        *room = room.saturating_sub(2);
                        count_within(rows.iter().map(with_comma), room)
                    }
                    (whole, _) => tables[..whole].iter().map(Vec::len).sum(),
                }
            }
        }
    }
}

fn count_within(sizes: impl Iterator<Item = usize>, room: &mut usize) -> usize {
    sizes.take_while(|size| room.checked_sub(*size).map(|left| *room = left).is_some()).count()
}

/// How far back from the limit a cut may move to fall at the end of a line or a word.
const CUT_REACH: usize = 400;

fn text_within(text: &str, room: &mut usize) -> usize {
    let escaped = text.bytes().map(|byte| match byte {
        b'"' | b'\\' | b'\n' | b'\r' | b'\t' => 2,
        0..0x20 => 6,
        _ => 1,
    });
    let end = text.floor_char_boundary(count_within(escaped, room));
    if end == text.len() {
        return end;
    }
    let start = text.floor_char_boundary(end.saturating_sub(CUT_REACH));
    let tail = &text[start..end];
    tail.rfind('\n').or_else(|| tail.rfind(' ')).map_or(end, |at| start + at + 1)
}
