//! What a script hands its caller.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use mpp_core::{ByteSize, Error, Result};
use serde::{Deserialize, Serialize};

const IMAGE_TYPES: [&str; 4] = ["image/png", "image/jpeg", "image/gif", "image/webp"];
/// In base64.
const MAX_IMAGE: ByteSize = ByteSize::mb(5);

/// One piece of a script's output. As JSON, it is an MCP content block.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "lowercase", rename_all_fields = "camelCase")]
pub enum Output {
    /// From `text(…)`.
    Text {
        /// The text.
        text: String,
    },
    /// From `image(…)`.
    Image {
        /// The image's bytes, in base64.
        data: String,
        /// Its media type.
        mime_type: String,
    },
}

impl Output {
    pub(super) fn parse(json: &str) -> Result<Self> {
        let output = serde_json::from_str(json)
            .map_err(|error| Error::invalid(format!("{:.200}", error.to_string())))?;
        if let Self::Image { data, mime_type } = &output {
            MAX_IMAGE.admit("an image", data.len())?;
            if !IMAGE_TYPES.contains(&&**mime_type) {
                let types = IMAGE_TYPES.join(", ");
                return Err(Error::invalid(format!("an image's type is one of: {types}")));
            }
            let decoded = BASE64_STANDARD.decode(data);
            decoded.map_err(|error| Error::invalid(format!("the image is not base64: {error}")))?;
        }
        Ok(output)
    }
}
