mod catalog;
mod item;
mod media;
mod next_page;
mod price;

use mpp_page::{Body, Mode, Page, Section, Sections, Source};
use mpp_sdk::{Reply, Result};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::target::page_input;

page_input! {
    struct Input {
        preset: Preset,
    }
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Preset {
    Article,
    Catalog,
    Media,
}

#[derive(JsonSchema)]
#[expect(dead_code, reason = "only its schema is used")]
pub(crate) struct Acquired {
    title: String,
    author: Option<String>,
    date: Option<String>,
    description: Option<String>,
    image: Option<String>,
    markdown: Option<String>,
    next_page: Option<String>,
    items: Option<Vec<item::Item>>,
    media: Option<Vec<media::Medium>>,
}

pub(crate) fn run(mut input: Input) -> Result<Reply<Sections<Acquired>>> {
    Sections::fit(acquire(input.load()?, input.preset)?, input.offset)
}

pub(crate) fn acquire<Shape>(source: Source, preset: Preset) -> Result<Reply<Sections<Shape>>> {
    match preset {
        Preset::Article => source.open(|body| match body {
            Body::Page(page) => article(page),
            text => text.read(Mode::DEFAULT),
        }),
        Preset::Catalog => source.open_page(|page| {
            let items = Section::list(catalog::items(page)?);
            Ok(sections(page, [("next_page", next_page::find(page))], ("items", items)))
        }),
        Preset::Media => source
            .open_page(|page| Ok(sections(page, [], ("media", Section::list(media::find(page)?))))),
    }
}

fn article<Shape>(page: &Page<'_>) -> Result<Sections<Shape>> {
    let byline = page.byline();
    let facts = [
        ("author", byline.author),
        ("date", byline.date),
        ("description", page.meta_value(&["og:description", "description", "twitter:description"])),
        (
            "image",
            page.meta_value(&["og:image", "twitter:image"]).and_then(|image| page.resolve(&image)),
        ),
    ];
    Ok(sections(page, facts, ("markdown", page.markdown(page.main_content().walk())?.into())))
}

/// The title, the facts that the page gives, and last what may be long.
fn sections<Shape, const N: usize>(
    page: &Page<'_>,
    facts: [(&'static str, Option<String>); N],
    (name, bulk): (&'static str, Section),
) -> Sections<Shape> {
    let mut sections = Sections::default();
    sections.push("title", page.title());
    for (name, fact) in facts {
        if let Some(fact) = fact {
            sections.push(name, fact);
        }
    }
    sections.push(name, bulk);
    sections
}
