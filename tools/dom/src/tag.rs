//! The element names that readers care about, as an enum that is cheap to match.

use html5ever::{LocalName, local_name};

macro_rules! tags {
    ($($variant:ident $name:tt,)*) => {
        /// An HTML element's name. Inside SVG and MathML only the outer `svg` and `math` are named.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        pub enum Tag {
            /// Not an element.
            #[default]
            None,
            /// Any other element: see [`Node::name`](crate::Node::name).
            Other,
            $(#[doc = concat!("`<", $name, ">`")] $variant,)*
        }

        impl Tag {
            const NAMED: &[Self] = &[$(Self::$variant,)*];

            pub(crate) fn from_atom(atom: &LocalName) -> Self {
                match *atom {
                    $(local_name!($name) => Self::$variant,)*
                    _ => Self::Other,
                }
            }
        }

        // Tables, since WebAssembly would get a jump for each arm of a `match`.
        const COUNT: usize = 2 + Tag::NAMED.len();
        static NAMES: [&str; COUNT] = ["", "", $($name,)*];
        static ATOMS: [LocalName; COUNT] = [local_name!(""), local_name!(""), $(local_name!($name),)*];
    };
}

tags! {
    A "a", Abbr "abbr", Address "address", Applet "applet", Area "area", Article "article",
    Aside "aside", Audio "audio", B "b", Base "base", Basefont "basefont", Bdi "bdi", Bdo "bdo",
    Big "big", Blockquote "blockquote", Body "body", Br "br", Button "button", Canvas "canvas",
    Caption "caption", Center "center", Cite "cite", Code "code", Col "col", Colgroup "colgroup",
    Data "data", Datalist "datalist", Dd "dd", Del "del", Details "details", Dfn "dfn",
    Dialog "dialog", Dir "dir", Div "div", Dl "dl", Dt "dt", Em "em", Embed "embed",
    Fieldset "fieldset", Figcaption "figcaption", Figure "figure", Font "font", Footer "footer",
    Form "form", Frame "frame", Frameset "frameset", H1 "h1", H2 "h2", H3 "h3", H4 "h4", H5 "h5",
    H6 "h6", Head "head", Header "header", Hgroup "hgroup", Hr "hr", Html "html", I "i",
    Iframe "iframe", Img "img", Input "input", Ins "ins", Kbd "kbd", Label "label",
    Legend "legend", Li "li", Link "link", Listing "listing", Main "main", Map "map", Mark "mark",
    Marquee "marquee", Math "math", Menu "menu", Meta "meta", Meter "meter", Nav "nav",
    Nobr "nobr", Noembed "noembed", Noframes "noframes", Noscript "noscript", Object "object",
    Ol "ol", Optgroup "optgroup", Option "option", Output "output", P "p", Param "param",
    Picture "picture", Plaintext "plaintext", Pre "pre", Progress "progress", Q "q", Rp "rp",
    Rt "rt", Ruby "ruby", S "s", Samp "samp", Script "script", Search "search", Section "section",
    Select "select", Slot "slot", Small "small", Source "source", Span "span", Strike "strike",
    Strong "strong", Style "style", Sub "sub", Summary "summary", Sup "sup", Svg "svg",
    Table "table", Tbody "tbody", Td "td", Template "template", Textarea "textarea",
    Tfoot "tfoot", Th "th", Thead "thead", Time "time", Title "title", Tr "tr", Track "track",
    Tt "tt", U "u", Ul "ul", Var "var", Video "video", Wbr "wbr", Xmp "xmp",
}

/// A name's slot in [`BY_NAME`], which no two of the names above share.
const fn slot(name: &[u8]) -> usize {
    let [first, ..] = *name else { return 0 };
    let (middle, last) = (name[name.len() / 2], name[name.len() - 1]);
    let second = name[if name.len() > 1 { 1 } else { 0 }];
    let sample =
        u32::from_le_bytes([first, second, middle, last]).wrapping_add((name.len() as u32) << 6);
    (sample.wrapping_mul(0x43a1_3449) >> 22) as usize
}

static BY_NAME: [Tag; 1024] = {
    let (mut table, mut at) = ([Tag::Other; 1024], 0);
    while at < Tag::NAMED.len() {
        let slot = slot(Tag::NAMED[at].name().as_bytes());
        assert!(
            matches!(table[slot], Tag::Other),
            "two names share a slot: try another multiplier"
        );
        table[slot] = Tag::NAMED[at];
        at += 1;
    }
    table
};

impl Tag {
    /// The tag with this lower-case name.
    #[inline]
    pub(crate) fn from_name(name: &[u8]) -> Self {
        let tag = BY_NAME[slot(name)];
        // Names are too short to be worth a call to `memcmp`.
        if tag.name().len() == name.len() && tag.name().bytes().zip(name).all(|(a, &b)| a == b) {
            tag
        } else {
            Self::Other
        }
    }

    #[inline]
    pub(crate) fn atom(self) -> &'static LocalName {
        &ATOMS[self as usize]
    }

    /// The name in lower case; empty for `None` and `Other`.
    #[inline]
    pub const fn name(self) -> &'static str {
        NAMES[self as usize]
    }

    /// 1 to 6 for a heading.
    pub fn heading_level(self) -> Option<u8> {
        (Self::H1 as u8..=Self::H6 as u8)
            .contains(&(self as u8))
            .then(|| self as u8 - Self::H1 as u8 + 1)
    }

    /// Whether browsers, by default, set the element apart from the text around it.
    #[inline]
    pub fn is_block(self) -> bool {
        use Tag::*;
        #[rustfmt::skip]
        static BLOCKS: TagSet = set(&[
            Address, Article, Aside, Blockquote, Body, Caption, Center, Dd, Details, Dialog, Dir,
            Div, Dl, Dt, Fieldset, Figcaption, Figure, Footer, Form, H1, H2, H3, H4, H5, H6,
            Header, Hgroup, Hr, Html, Legend, Li, Listing, Main, Menu, Nav, Ol, Optgroup, Option,
            P, Plaintext, Pre, Search, Section, Summary, Table, Tbody, Td, Tfoot, Th, Thead, Tr,
            Ul, Xmp,
        ]);
        BLOCKS[self as usize]
    }

    /// Whether browsers, by default, keep the element's spaces and line breaks.
    pub fn is_preformatted(self) -> bool {
        matches!(self, Self::Pre | Self::Listing | Self::Plaintext | Self::Xmp | Self::Textarea)
    }

    /// Whether the tree builder reopens the element when something else closes it.
    #[inline]
    pub(crate) fn is_formatting(self) -> bool {
        use Tag::*;
        static FORMATTING: TagSet =
            set(&[A, B, Big, Code, Em, Font, I, Nobr, S, Small, Strike, Strong, Tt, U]);
        FORMATTING[self as usize]
    }
}

type TagSet = [bool; COUNT];

const fn set(tags: &[Tag]) -> TagSet {
    let (mut set, mut at) = ([false; COUNT], 0);
    while at < tags.len() {
        set[tags[at] as usize] = true;
        at += 1;
    }
    set
}
