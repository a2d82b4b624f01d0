//! A page's structured data.

use mpp_dom::{Node, Tag, strip_invisible};
use mpp_sdk::Result;
use serde_json::Value;

use crate::Page;
use crate::allowance::too_large;

/// Parsed JSON takes many times the memory of its text.
const MAX_MEGABYTES: usize = 2;

/// Deeper data could not be nested in an envelope that common JSON parsers accept.
const MAX_DEPTH: usize = 64;

impl Page<'_> {
    /// The objects in the page's JSON-LD scripts. A script that is not JSON is passed over.
    pub fn json_ld(&self) -> Result<Vec<Value>> {
        self.json_ld_with(|_| true)
    }

    /// The objects in those scripts whose source is `wanted`, which saves parsing the rest.
    pub(crate) fn json_ld_with(&self, wanted: impl Fn(&str) -> bool) -> Result<Vec<Value>> {
        let is_json_ld = |kind: &str| {
            kind.trim_ascii().get(..19).is_some_and(|kind| kind.eq_ignore_ascii_case(TYPE))
        };
        let scripts =
            self.notable(Tag::Script).filter(|script| script.attr("type").is_some_and(is_json_ld));
        let (mut objects, mut bytes) = (Vec::new(), 0);
        for source in scripts.map(Node::raw_text).filter(|source| wanted(source)) {
            bytes += source.len();
            if bytes > MAX_MEGABYTES << 20 {
                return Err(too_large(format!(
                    "the page has more than {MAX_MEGABYTES} MB of JSON-LD"
                )));
            }
            match parse(&source) {
                Some(Value::Array(several)) => {
                    objects.extend(several.into_iter().filter(Value::is_object))
                }
                one => objects.extend(one),
            }
        }
        Ok(objects)
    }
}

const TYPE: &str = "application/ld+json";

/// Pages wrap their JSON in comments or CDATA, and break lines inside its strings.
fn parse(source: &str) -> Option<Value> {
    let source = source
        .split_once("<![CDATA[")
        .filter(|(before, _)| !before.contains('{'))
        .map_or(source, |cut| cut.1);
    let json = &source[source.find(['{', '['])?..];
    let first =
        |json: &str| serde_json::Deserializer::from_str(json).into_iter::<Value>().next()?.ok();
    let mut value = first(json).or_else(|| first(&json.replace(['\n', '\r', '\t'], " ")))?;
    clean(&mut value, MAX_DEPTH).then_some(value)
}

/// Removes the invisible characters that JSON escapes can spell, and says whether the value is shallow enough.
fn clean(value: &mut Value, depth: usize) -> bool {
    let is_plain = |text: &str| strip_invisible(text).len() == text.len();
    match value {
        _ if depth == 0 => false,
        Value::Array(items) => items.iter_mut().all(|item| clean(item, depth - 1)),
        Value::Object(fields) => {
            fields.iter_mut().all(|(key, field)| is_plain(key) && clean(field, depth - 1))
        }
        Value::String(text) if !is_plain(text) => {
            *text = strip_invisible(text).into_owned();
            true
        }
        _ => true,
    }
}
