//! Parses HTML for `js/markup.js`. The reader's own tree would not do: frameworks need its comments.

use std::time::Instant;

use ego_tree::iter::Edge;
use html5ever::tendril::TendrilSink;
use html5ever::{ParseOpts, QualName, ns};
use rquickjs::{Exception, Function, Object};
use scraper::{Html, HtmlTreeSink, Node};

/// Fewer than the scripts' memory holds, so that larger HTML is refused before any is built.
const MAX_NODES: usize = 150_000;
/// The standard's parser takes time in proportion to the depth at most tags.
const MAX_DEPTH: usize = 2000;
/// How many bytes are parsed between checks of the limits.
const STRIDE: usize = 4096;

/// Tells `builder` of each node in turn. With the name of a `context` element, `html` is its content.
pub(crate) fn build(
    html: &str,
    context: Option<String>,
    builder: &Object<'_>,
    deadline: Instant,
) -> rquickjs::Result<()> {
    let is_fragment = context.is_some();
    let Html { tree, .. } = parse(html, context, deadline)
        .map_err(|excess| Exception::throw_range(builder.ctx(), &format!("the HTML {excess}")))?;
    let method = |name: &str| builder.get::<_, Function<'_>>(name);
    let (open, attribute, close) = (method("open")?, method("attribute")?, method("close")?);
    let (text, comment) = (method("text")?, method("comment")?);

    // A fragment's nodes are the children of an <html> that the parser makes for them.
    let top = tree.root().first_child().filter(|_| is_fragment).unwrap_or(tree.root());
    for edge in top.children().flat_map(|child| child.traverse()) {
        match edge {
            Edge::Open(node) => match node.value() {
                Node::Element(element) => {
                    open.call::<_, ()>((element.name(), element.name.ns == ns!(svg)))?;
                    // LinkeDOM puts each new attribute first.
                    for (name, value) in element.attrs.iter().rev() {
                        attribute.call::<_, ()>((qualified(name), &**value))?;
                    }
                }
                Node::Text(data) => text.call((&**data,))?,
                Node::Comment(data) => comment.call((&**data,))?,
                _ => {}
            },
            Edge::Close(node) if node.value().is_element() => close.call(())?,
            Edge::Close(_) => {}
        }
    }
    Ok(())
}

fn parse(mut html: &str, context: Option<String>, deadline: Instant) -> Result<Html, String> {
    let (sink, options) = (HtmlTreeSink::new(Html::new_document()), ParseOpts::default());
    let mut parser = match context {
        None => html5ever::parse_document(sink, options),
        Some(name) => {
            let space = if name == "svg" { ns!(svg) } else { ns!(html) };
            let context = QualName::new(None, space, name.into());
            html5ever::parse_fragment(sink, options, context, Vec::new(), true)
        }
    };
    while !html.is_empty() {
        let piece;
        (piece, html) = html.split_at(html.floor_char_boundary(STRIDE));
        parser.process(piece.into());
        check(&parser.tokenizer.sink.sink.0.borrow(), deadline)?;
    }
    Ok(parser.finish())
}

fn check(Html { tree, .. }: &Html, deadline: Instant) -> Result<(), String> {
    if tree.values().len() > MAX_NODES {
        Err(format!("has more than {MAX_NODES} nodes"))
    } else if tree.nodes().next_back().and_then(|last| last.ancestors().nth(MAX_DEPTH)).is_some() {
        Err(format!("nests more than {MAX_DEPTH} deep"))
    } else if Instant::now() > deadline {
        Err("was not parsed in time".to_owned())
    } else {
        Ok(())
    }
}

fn qualified(name: &QualName) -> String {
    match name.prefix.as_deref() {
        None | Some("") => name.local.to_string(),
        Some(prefix) => format!("{prefix}:{}", name.local),
    }
}
