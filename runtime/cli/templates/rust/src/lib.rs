use mpp_sdk::{Error, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

// Doc comments are what a model reads: here on the fields, and below on the tool.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Input {
    /// The text to count the words of.
    text: String,
}

#[derive(Serialize, JsonSchema)]
struct Output {
    /// How many words it has.
    words: usize,
}

fn count(input: Input) -> Result<Output> {
    match input.text.split_whitespace().count() {
        0 => Err(Error::invalid_input("the text has no words")),
        words => Ok(Output { words }),
    }
}

mpp_sdk::export! {
    /// Counts the words in a text.
    "count": ReadOnly => count,
}

#[cfg(test)]
mod tests {
    use mpp_sdk::testing::call;
    use serde_json::json;

    use super::TOOLS;

    #[test]
    fn counts_words() {
        let envelope = call(TOOLS, "count", &json!({ "text": "high and low" }));
        assert_eq!(envelope["data"], json!({ "words": 3 }));
    }
}
