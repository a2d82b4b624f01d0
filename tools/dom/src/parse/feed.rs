//! Feeds the tokenizer's output to html5ever's tree builder.

use std::ops::Range;

use html5ever::interface::TreeSink;
use html5ever::tendril::StrTendril;
use html5ever::tokenizer::states::RawKind;
use html5ever::tokenizer::{self as built, TagKind, TokenSink, TokenSinkResult};
use html5ever::tree_builder::{TreeBuilder, TreeBuilderOpts};
use html5ever::{LocalName, local_name};

use super::decode::{Context, decode};
use super::limits::{Excess, Limits};
use super::sink::{Handle, Sink};
use super::stand_in::{self, TextParts};
use super::tokenizer::{Raw, Token, Tokenizer};
use super::{Options, attributes, doctype};
use crate::tree::Span;
use crate::{Document, Tag};

pub(super) type Builder<'s> = TreeBuilder<Handle, Sink<'s>>;

pub(super) fn build(document: Document<'_>, options: Options) -> Result<Document<'_>, Excess> {
    let source = document.source;
    let builder_options =
        TreeBuilderOpts { scripting_enabled: options.scripting, ..Default::default() };
    let mut feeder = Feeder {
        source,
        tokenizer: Tokenizer::new(source.as_bytes()),
        builder: TreeBuilder::new(Sink::new(document, Some(TextParts::default())), builder_options),
        limits: Limits::new(options.cautious),
        cautious: options.cautious,
        has_nul: memchr::memchr(0, source.as_bytes()).is_some(),
        text: Span::default(),
        stand_ins: TextParts::stand_ins(),
        recent: attributes::Recent::default(),
    };
    while let Some(token) = feeder.tokenizer.next() {
        feeder.feed(token);
        feeder.limits.after_token(&feeder.builder)?;
    }
    feeder.send(built::EOFToken);
    Ok(feeder.builder.sink.finish())
}

struct Feeder<'s> {
    source: &'s str,
    tokenizer: Tokenizer<'s>,
    builder: Builder<'s>,
    limits: Limits,
    cautious: bool,
    has_nul: bool,
    /// Text that is not sent yet. The sink remembers one run, so neighbours are joined first.
    text: Span,
    stand_ins: [StrTendril; 8],
    recent: attributes::Recent,
}

impl Feeder<'_> {
    #[inline]
    fn feed(&mut self, token: Token) {
        match token {
            Token::Text(Raw { range, plain: true }) if !self.has_nul => {
                self.add_text(Span::new(range))
            }
            Token::Text(raw) if self.has_nul && self.in_foreign_content() => {
                self.add_decoded(raw.range, Context::Escapable);
            }
            Token::Text(raw) => self.add_decoded(raw.range, Context::Text),
            Token::Start(name) => self.start_tag(name),
            Token::End(name) => {
                let (_, name) = self.name(name);
                if self.limits.admits_end(&name) {
                    self.end_tag(name);
                } else {
                    self.comment("");
                }
            }
            Token::Comment(range) => {
                // Only the shortest comments mean anything: they mark streamed content.
                self.comment(if range.len() <= 2 { &self.source[range] } else { "" });
            }
            Token::Doctype(range) => {
                if self.builder.sink.document.borrow().root().first_child().is_none() {
                    self.send(built::DoctypeToken(doctype::parse(&self.source[range])));
                }
            }
            Token::CdataOpen if self.in_foreign_content() => {
                let range = self.tokenizer.cdata();
                self.add_decoded(range, Context::Literal);
            }
            Token::CdataOpen => {
                self.tokenizer.bogus_comment();
                self.comment("");
            }
        }
    }

    fn comment(&mut self, text: &str) {
        self.send(built::CommentToken(text.into()));
    }

    fn in_foreign_content(&mut self) -> bool {
        let foreign = |builder: &Builder<'_>| {
            builder.adjusted_current_node_present_but_not_in_html_namespace()
        };
        // Waiting text may reopen an HTML element inside SVG.
        if foreign(&self.builder) {
            self.send_text();
        }
        foreign(&self.builder)
    }

    #[inline(never)]
    fn add_decoded(&mut self, range: Range<usize>, context: Context) {
        let span = self
            .builder
            .sink
            .document
            .borrow_mut()
            .make(|made| decode(&self.source[range], context, made));
        self.add_text(span);
    }

    #[inline]
    fn add_text(&mut self, span: Span) {
        self.text = if self.text.len() == 0 { span } else { self.joined(self.text, span) };
    }

    #[cold]
    fn joined(&self, first: Span, second: Span) -> Span {
        let document = &mut *self.builder.sink.document.borrow_mut();
        let at_end = first.end as usize == self.source.len() + document.made.len();
        let is_made = first.start as usize >= self.source.len();
        // A run at the end of the made text grows in place, which keeps joining linear.
        if is_made && first.end == second.start {
            return Span { start: first.start, end: second.end };
        }
        let kept = if is_made && at_end { first.len() } else { 0 };
        let text = [&document.str(first)[kept..], document.str(second)].concat();
        let added = document.make(|made| made.push_str(&text));
        Span { start: added.start - kept as u32, end: added.end }
    }

    #[inline]
    fn send_text(&mut self) {
        let span = std::mem::take(&mut self.text);
        if span.len() > 0 {
            let parts =
                TextParts::new(span, self.builder.sink.document.borrow().padded_bytes(span));
            self.builder.sink.text.set(Some(parts));
            let _ = self
                .builder
                .process_token(built::CharacterTokens(self.stand_ins[parts.shape()].clone()), 1);
        }
    }

    #[inline]
    fn send(&mut self, token: built::Token) -> Option<RawKind> {
        self.send_text();
        match self.builder.process_token(token, 1) {
            TokenSinkResult::RawData(kind) => Some(kind),
            TokenSinkResult::Plaintext => {
                let range = self.tokenizer.remainder();
                self.add_decoded(range, Context::Literal);
                None
            }
            _ => None,
        }
    }

    #[inline]
    fn name(&self, range: Range<usize>) -> (Tag, LocalName) {
        let (tag, name) = match Tag::from_name(&self.source.as_bytes()[range.clone()]) {
            Tag::Other => {
                let document = &mut *self.builder.sink.document.borrow_mut();
                let span = attributes::lower_case(document, range, self.has_nul);
                (Tag::from_name(document.bytes(span)), LocalName::from(document.str(span)))
            }
            tag => (tag, tag.atom().clone()),
        };
        // The builder takes a name in upper case for an unknown element, and never reopens it.
        if self.cautious && tag.is_formatting() {
            (tag, name.to_ascii_uppercase())
        } else {
            (tag, name)
        }
    }

    #[inline]
    fn end_tag(&mut self, name: LocalName) {
        self.send(tag_token(TagKind::EndTag, name, false, Vec::new()));
    }

    fn start_tag(&mut self, name: Range<usize>) {
        let (tag, name) = self.name(name);
        let list = attributes::read(
            &mut self.tokenizer,
            &mut self.builder.sink.document.borrow_mut(),
            self.has_nul,
        );
        let Some(self_closing) = self.tokenizer.end_of_tag() else { return };
        if let Some(too_deep) = self.limits.before_start(tag, &name) {
            self.end_tag(too_deep);
        }
        self.send_text();
        let attrs = if builder_uses_attributes(tag) {
            self.stand_in_attributes(tag, &name, list)
        } else {
            self.builder.sink.expected.set(Some((tag, list)));
            Vec::new()
        };
        let kind = self.send(tag_token(TagKind::StartTag, name, self_closing, attrs));
        self.builder.sink.expected.set(None);
        let Some(kind) = kind else { return };
        let range = self.tokenizer.raw_text(tag.name());
        match tag {
            _ if kind == RawKind::Rcdata => self.add_decoded(range, Context::Escapable),
            Tag::Xmp => self.add_decoded(range, Context::Literal),
            // Nobody sees this text, so it stays unread.
            _ => self.add_text(Span::new(range)),
        }
    }

    /// A stand-in for the list, followed by any attribute that the builder acts on.
    #[inline]
    fn stand_in_attributes(
        &mut self,
        tag: Tag,
        name: &LocalName,
        mut list: Span,
    ) -> Vec<html5ever::Attribute> {
        if list.len() == 0 {
            return Vec::new();
        }
        let document = self.builder.sink.document.borrow();
        if tag.is_formatting() && tag != Tag::A {
            list = self.recent.share(&document, list);
        }
        let mut attrs = self.builder.sink.spare.take();
        attrs.clear();
        attrs.push(stand_in::for_attributes(list));
        if matches!(
            *name,
            local_name!("input") | local_name!("font") | local_name!("annotation-xml")
        ) {
            for each in &document.attributes[list.range()] {
                if let name @ ("type" | "color" | "face" | "size" | "encoding") =
                    document.str(each.name)
                {
                    attrs.push(stand_in::attribute(name.into(), document.str(each.value)));
                }
            }
        }
        attrs
    }
}

/// Whether the builder reads the attributes, copies them, or may give them to an element of
/// another name.
#[inline]
fn builder_uses_attributes(tag: Tag) -> bool {
    tag.is_formatting() || matches!(tag, Tag::Html | Tag::Body | Tag::Input | Tag::Other)
}

#[inline]
fn tag_token(
    kind: TagKind,
    name: LocalName,
    self_closing: bool,
    attrs: Vec<html5ever::Attribute>,
) -> built::Token {
    built::TagToken(built::Tag { kind, name, self_closing, attrs, had_duplicate_attributes: false })
}
