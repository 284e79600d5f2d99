//! Markdown as HTML.

use std::collections::{HashMap, HashSet};

use pulldown_cmark::{Event, LinkType, Options, Parser, Tag, TagEnd};

/// The tags that people write into Markdown on purpose. Any other, such as that of `Vec<u8>`, is text.
const PAIRED: &str = "a abbr b big blockquote center cite code dd del details div dl dt em figcaption figure font \
    h1 h2 h3 h4 h5 h6 i ins kbd li mark ol p pre q rp rt ruby s samp section small span strike strong sub summary \
    sup table tbody td tfoot th thead tr tt u ul var";

pub(crate) fn from_markdown(markdown: &str) -> String {
    let markdown = markdown.trim_start_matches('\u{feff}');
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_FOOTNOTES
        | Options::ENABLE_MATH;
    let with_tags = if markdown.contains('<') { markdown } else { "" };
    let mut tags = RealTags::of(Parser::new_ext(with_tags, options));
    let mut is_in_false_link = false;
    let events = Parser::new_ext(markdown, options).map(|event| match event {
        // People expect a pasted message to break its lines where they were written.
        Event::SoftBreak => Event::HardBreak,
        Event::InlineMath(tex) => Event::Text(format!("${tex}$").into()),
        Event::DisplayMath(tex) => Event::Text(format!("$${tex}$$").into()),
        // `<std::string>` has the form of a link.
        Event::Start(Tag::Link { link_type: LinkType::Autolink, dest_url, .. })
            if dest_url.contains("::") && !dest_url.contains("//") =>
        {
            is_in_false_link = true;
            Event::Text("<".into())
        }
        Event::End(TagEnd::Link) if is_in_false_link => {
            is_in_false_link = false;
            Event::Text(">".into())
        }
        Event::InlineHtml(html) => Event::InlineHtml(tags.escape_others(&html).into()),
        Event::Html(line) => Event::Html(block_line(tags.escape_others(&line)).into()),
        other => other,
    });
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events);
    // Without this, office programs read pasted HTML as Latin-1.
    if html.is_ascii() { html } else { format!("<meta charset=\"utf-8\">{html}") }
}

/// Which `<` of the raw HTML start a real tag and are not text, by their numbers.
struct RealTags {
    real: HashSet<usize>,
    next: usize,
}

impl RealTags {
    /// A paired tag counts only with its other half.
    fn of(events: Parser) -> Self {
        let raw = events.filter_map(|event| match event {
            Event::Html(html) | Event::InlineHtml(html) => Some(html),
            _ => None,
        });
        let raw = Vec::from_iter(raw);
        let mut real = HashSet::new();
        let mut open: HashMap<&str, Vec<usize>> = HashMap::new();
        for (number, tag) in raw.iter().flat_map(|html| html.split('<').skip(1)).enumerate() {
            let name = name_at(tag.trim_start_matches('/'));
            let is_paired = PAIRED.split(' ').any(|known| known == name);
            let is_image = name == "img" && !tag.starts_with("img>");
            let stands_alone = tag.starts_with("!--") || ["br", "hr"].contains(&name) || is_image;
            if stands_alone {
                real.insert(number);
            } else if is_paired && !tag.starts_with('/') {
                open.entry(name).or_default().push(number);
            } else if let Some(start) = open.get_mut(name).and_then(Vec::pop) {
                real.extend([start, number]);
            }
        }
        // HTML lets the end tags of these be left out.
        if !real.is_empty() {
            let unclosed = ["li", "td", "th", "tr", "dt", "dd"].iter().filter_map(|name| open.get(name));
            real.extend(unclosed.flatten());
        }
        Self { real, next: 0 }
    }

    /// For each piece of raw HTML in turn.
    fn escape_others(&mut self, html: &str) -> String {
        let mut pieces = html.split('<');
        let mut escaped = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            escaped.extend([if self.real.contains(&self.next) { "<" } else { "&lt;" }, piece]);
            self.next += 1;
        }
        escaped
    }
}

fn name_at(tag: &str) -> &str {
    &tag[..tag.find(|c: char| c.is_whitespace() || "/>".contains(c)).unwrap_or(tag.len())]
}

/// A line that starts with an escaped tag is a line of text, and keeps its end.
fn block_line(escaped: String) -> String {
    let is_text = escaped.trim_start().starts_with("&lt;");
    if is_text { format!("{}<br>\n", escaped.trim_end()) } else { escaped }
}
