//! What an element's tag and the words in its attributes suggest that it is for.

use mpp_dom::{Node, Tag};

use crate::words::{self, MARKUP, Table, Word};

/// A purpose, as a bit number in [`Marks`].
#[derive(Clone, Copy)]
pub enum Mark {
    NavTag,
    HeaderTag,
    FooterTag,
    AsideTag,
    MainTag,
    ArticleTag,
    FormTag,
    Control,
    Figure,
    Quote,
    List,
    Table,
    Code,
    Menu,
    Header,
    Footer,
    Sidebar,
    Comments,
    Related,
    Sharing,
    Advert,
    Signup,
    Overlay,
    Byline,
    Caption,
    Concealed,
    Story,
    Body,
    Item,
    Product,
    Thread,
    Answers,
    Reviews,
    Carousel,
    Hero,
    Details,
    Person,
    SmallPrint,
    Tooltip,
}

pub const MARK_COUNT: usize = Mark::Tooltip as usize + 1;

const VOCABULARY: &[(Mark, &str)] = &[
    (Mark::NavTag, "navigation menubar"),
    (Mark::FooterTag, "contentinfo"),
    (Mark::AsideTag, "complementary"),
    (Mark::Control, "btn button cta"),
    (
        Mark::Menu,
        "nav navbar menu submenu megamenu subnav topnav breadcrumb breadcrumbs crumbs pagination pager",
    ),
    (Mark::Menu, "toolbar dropdown toc skip filter filters facet facets sort"),
    (Mark::Header, "header masthead topbar banner"),
    (Mark::Footer, "footer foot copyright colophon"),
    (Mark::Sidebar, "sidebar side aside rail widget widgets secondary"),
    (Mark::Comments, "comment comments commentlist disqus respond"),
    (Mark::Reviews, "reviews review testimonial testimonials rating ratings stars"),
    (Mark::Carousel, "carousel slider slide slides swiper slick splide marquee ticker"),
    (Mark::Hero, "hero intro lead standfirst dek subtitle summary"),
    (
        Mark::Details,
        "description desc details specs specification specifications features overview",
    ),
    (Mark::Person, "signature avatar user username userinfo profile postbit poster"),
    (
        Mark::SmallPrint,
        "legal disclaimer disclosure disclosures footnote footnotes terms fineprint",
    ),
    (Mark::Tooltip, "tooltip tip rollover hovercard popover"),
    (
        Mark::Related,
        "related recommended recommendations recommend popular trending recent latest similar",
    ),
    (
        Mark::Related,
        "relatedposts more next prev previous teaser recirc upsell upsells also readmore",
    ),
    (Mark::Sharing, "share sharing shares social follow sharedaddy like likes print"),
    (Mark::Advert, "ad ads advert advertisement advertising sponsor sponsored promo promotion dfp"),
    (
        Mark::Signup,
        "newsletter subscribe subscription signup login signin register optin paywall donate",
    ),
    (
        Mark::Overlay,
        "cookie cookies consent gdpr modal popup dialog overlay drawer offcanvas cart minicart",
    ),
    (
        Mark::Byline,
        "author byline bio meta date time timestamp published posted dateline tags tag categories",
    ),
    (Mark::Caption, "caption credit credits gallery slideshow photo figcaption"),
    (Mark::Concealed, "hidden hide invisible mobile collapse none screenreader sr offscreen"),
    (Mark::Story, "article entry post story blog news"),
    (Mark::Body, "content body text prose richtext rich rte wysiwyg markdown articlebody main"),
    (Mark::Item, "card item tile result listing"),
    (Mark::Product, "product products price pdp"),
    (Mark::Thread, "message thread topic reply forum answer postbody discussion"),
    (Mark::Answers, "faq faqs accordion question tabpanel"),
];

static MARK_OF_WORD: Table<1024> = {
    let (mut table, mut at) = (Table::EMPTY, 0);
    while at < VOCABULARY.len() {
        table.insert_all(MARKUP, VOCABULARY[at].1, VOCABULARY[at].0 as i8 + 1);
        at += 1;
    }
    table
};

/// A set of [`Mark`]s.
#[derive(Clone, Copy, Default)]
pub struct Marks(pub u64);

impl Marks {
    pub const fn of(marks: &[Mark]) -> Self {
        match marks {
            [] => Self(0),
            [first, rest @ ..] => Self(1 << *first as u32 | Self::of(rest).0),
        }
    }

    #[inline]
    pub fn of_word(word: Word) -> Self {
        Self(1 << MARK_OF_WORD.get(word) >> 1)
    }

    #[inline]
    pub fn of_tag(tag: Tag) -> Self {
        let mark = match tag {
            Tag::Nav | Tag::Menu => Mark::NavTag,
            Tag::Header => Mark::HeaderTag,
            Tag::Footer => Mark::FooterTag,
            Tag::Aside => Mark::AsideTag,
            Tag::Main => Mark::MainTag,
            Tag::Article => Mark::ArticleTag,
            Tag::Form => Mark::FormTag,
            Tag::Button | Tag::Select | Tag::Label | Tag::Textarea => Mark::Control,
            Tag::Figure => Mark::Figure,
            Tag::Figcaption => Mark::Caption,
            Tag::Blockquote => Mark::Quote,
            Tag::Ul | Tag::Ol | Tag::Dl => Mark::List,
            Tag::Table => Mark::Table,
            Tag::Pre => Mark::Code,
            Tag::Time => Mark::Byline,
            Tag::Details => Mark::Answers,
            Tag::Small => Mark::SmallPrint,
            _ => return Self(0),
        };
        Self(1 << mark as u32)
    }

    pub fn of_element(node: Node<'_>) -> Self {
        let mut marks = Self::of_tag(node.tag());
        describe(node, |word, _| marks.add(Self::of_word(word)));
        marks
    }

    #[inline]
    pub fn has(self, mark: Mark) -> bool {
        self.0 >> mark as u32 & 1 == 1
    }

    #[inline]
    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    #[inline]
    pub fn add(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

/// Whether an attribute's words say what its element is for. `class` does too.
#[inline]
pub fn is_descriptive(attribute: &[u8]) -> bool {
    matches!(attribute, b"id" | b"role" | b"itemprop" | b"rel" | b"data-testid" | b"data-component")
}

/// Calls `found` with each word that describes an element.
pub fn describe(node: Node<'_>, mut found: impl FnMut(Word, &[u8])) {
    words::in_markup(node.name(), &mut found);
    for (_, value) in
        node.attrs().filter(|(name, _)| *name == "class" || is_descriptive(name.as_bytes()))
    {
        words::in_markup(value, &mut found);
    }
}
