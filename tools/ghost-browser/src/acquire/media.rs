//! A page's images, video, audio and embeds.

use mpp_dom::{Node, Tag};
use mpp_page::{Allowance, Page, text};
use mpp_sdk::Result;
use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::Serialize;

/// Anything this small in both directions is a tracker or a spacer.
const PIXEL: u32 = 2;

#[derive(Serialize, JsonSchema)]
pub(super) struct Medium {
    kind: Kind,
    url: String,
    /// Its alt text or title.
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    caption: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    poster: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    width: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    height: Option<u32>,
}

#[derive(Clone, Copy, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Kind {
    Image,
    Video,
    Audio,
    Embed,
}

/// The visible media in document order, then those that only OpenGraph names. Each address comes once.
pub(super) fn find(page: &Page<'_>) -> Result<Vec<Medium>> {
    let shown = page.document().root().descendants().filter_map(|node| shown(page, node));
    let declared =
        [(Kind::Image, "og:image"), (Kind::Video, "og:video"), (Kind::Audio, "og:audio")];
    let declared = declared.into_iter().filter_map(|(kind, tag)| {
        let url = page.resolve(&page.meta_value(&[tag])?)?;
        Some(Medium {
            kind,
            url,
            text: None,
            caption: None,
            poster: None,
            width: None,
            height: None,
        })
    });

    let (mut media, mut seen, mut allowance) =
        (Vec::new(), FxHashSet::default(), Allowance::default());
    for medium in shown.chain(declared) {
        allowance.spend(3 * mpp_sdk::json_len(&medium))?;
        if seen.insert(medium.url.clone()) {
            media.push(medium);
        }
    }
    Ok(media)
}

fn shown(page: &Page<'_>, node: Node<'_>) -> Option<Medium> {
    let player = if node.tag() == Tag::Source { node.parent()? } else { node };
    let kind = match player.tag() {
        Tag::Img => Kind::Image,
        Tag::Video => Kind::Video,
        Tag::Audio => Kind::Audio,
        Tag::Iframe | Tag::Embed => Kind::Embed,
        _ => return None,
    };
    let length = |name| player.attr(name)?.trim_ascii().trim_end_matches("px").parse::<u32>().ok();
    let (width, height) = (length("width"), length("height"));
    if player.is_hidden() || width.zip(height).is_some_and(|(w, h)| w.max(h) <= PIXEL) {
        return None;
    }
    let figure = player.ancestors().take(4).find(|ancestor| ancestor.tag() == Tag::Figure);
    let caption = figure
        .and_then(|figure| figure.children().take(20).find(|child| child.tag() == Tag::Figcaption));
    let description =
        ["alt", "title", "aria-label"].iter().find_map(|name| text::attribute(player, name));
    Some(Medium {
        kind,
        url: page.image_source(node)?,
        text: description.map(|description| text::clip(description, 500)),
        caption: caption.map(text::short_text).filter(|caption| !caption.is_empty()),
        poster: player.attr("poster").and_then(|poster| page.resolve(poster)),
        width,
        height,
    })
}
