//! Sets values in another program's file, and leaves its comments and layout as they were.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstRootNode};
use mpp_runtime::core::text;
use mpp_runtime::{Error, Result};
use serde_json::{Value, json};
use toml_edit::{DocumentMut, Item, Table, TableLike};

#[derive(Clone, Copy)]
pub(super) enum Format {
    /// With comments and trailing commas, as editors allow.
    Json,
    Toml,
}

/// A string or a list of them, and the keys that lead to it.
struct Change<'a> {
    parents: Vec<&'a str>,
    key: &'a str,
    value: &'a Value,
}

impl Format {
    /// An error gives the line's number but not its text, which may hold a token.
    pub(super) fn parse(self, text: &str) -> Result<Value> {
        match self {
            Self::Json => Ok(json_tree(text)?.to_serde_value().unwrap_or_else(|| json!({}))),
            Self::Toml => text::from_toml(text),
        }
    }

    /// The text with each value of `addition` set in it, or nothing if it has them all.
    pub(super) fn merge(self, text: &str, addition: &Value) -> Result<Option<String>> {
        let (mut wanted, mut changes) = (self.parse(text)?, Vec::new());
        plan(&mut wanted, addition, &[], &mut changes)?;
        if changes.is_empty() {
            return Ok(None);
        }
        let edited = match self {
            Self::Json => edit_json(text, &changes),
            Self::Toml => edit_toml(text, &changes),
        };
        // Read back, so that a surprise such as a repeated key costs an error and not the owner's settings.
        match edited {
            Some(edited) if self.parse(&edited).is_ok_and(|value| value == wanted) => {
                Ok(Some(edited))
            }
            _ => Err(Error::invalid("the server cannot be added without changing something else")
                .with_hint("look for a key that appears twice")),
        }
    }
}

/// Sets each value of `addition` in `document`, and lists those that differed.
fn plan<'a>(
    document: &mut Value,
    addition: &'a Value,
    parents: &[&'a str],
    changes: &mut Vec<Change<'a>>,
) -> Result<()> {
    let members = document.as_object_mut().ok_or_else(|| {
        let place = if parents.is_empty() { "the file".into() } else { parents.join(".") };
        Error::invalid(format!("{place} should hold keys and values"))
    })?;
    for (key, value) in addition.as_object().into_iter().flatten() {
        if value.is_object() {
            let inner = members.entry(key).or_insert_with(|| json!({}));
            plan(inner, value, &[parents, &[key.as_str()]].concat(), changes)?;
        } else if members.insert(key.clone(), value.clone()).as_ref() != Some(value) {
            changes.push(Change { parents: parents.to_vec(), key, value });
        }
    }
    Ok(())
}

fn json_tree(text: &str) -> Result<CstRootNode> {
    let options = ParseOptions {
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        ..ParseOptions::default()
    };
    CstRootNode::parse(text, &options)
        .map_err(|error| Error::invalid(format!("line {}: {}", error.line_display(), error.kind())))
}

fn edit_json(text: &str, changes: &[Change<'_>]) -> Option<String> {
    let root = json_tree(text).ok()?;
    for Change { parents, key, value } in changes {
        let top = root.object_value_or_create()?;
        let object =
            parents.iter().try_fold(top, |object, key| object.object_value_or_create(key))?;
        let value = match value.as_array() {
            Some(items) => CstInputValue::Array(strings(items).map(Into::into).collect()),
            None => value.as_str()?.into(),
        };
        match object.get(key) {
            Some(property) => property.set_value(value),
            None => drop(object.append(key, value)),
        }
    }
    Some(root.to_string())
}

fn edit_toml(text: &str, changes: &[Change<'_>]) -> Option<String> {
    let mut document: DocumentMut = text.parse().ok()?;
    for Change { parents, key, value } in changes {
        let mut table: &mut dyn TableLike = document.as_table_mut();
        for parent in parents {
            if !table.contains_key(parent) {
                let mut new = Table::new();
                new.set_implicit(true);
                table.insert(parent, Item::Table(new));
            }
            table = table.get_mut(parent)?.as_table_like_mut()?;
        }
        let mut value: toml_edit::Value = match value.as_array() {
            Some(items) => strings(items).collect(),
            None => value.as_str()?.into(),
        };
        match table.get_mut(key).and_then(Item::as_value_mut) {
            Some(old) => {
                *value.decor_mut() = old.decor().clone();
                *old = value;
            }
            None => drop(table.insert(key, Item::Value(value))),
        }
    }
    // The library ends every line with a line feed alone.
    let crlf = text.contains("\r\n") && text.split("\r\n").all(|line| !line.contains('\n'));
    let edited = document.to_string();
    Some(if crlf { edited.replace("\r\n", "\n").replace('\n', "\r\n") } else { edited })
}

fn strings(items: &[Value]) -> impl Iterator<Item = &str> {
    items.iter().filter_map(Value::as_str)
}
