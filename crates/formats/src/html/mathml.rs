//! MathML, and Word's kind of it, as TeX, for a formula that comes without its source.

use html5gum::{Token, Tokenizer};

use super::tag::Tag;

/// Each level copies its text once more, so deeper elements add no structure.
const DEPTH_LIMIT: usize = 32;
const INVISIBLE_OPERATORS: [char; 4] = ['\u{2061}', '\u{2062}', '\u{2063}', '\u{2064}'];
const BRACKET_LIMIT: usize = 4;

#[derive(Default)]
struct Node {
    name: String,
    parts: Vec<String>,
    /// What goes around a fenced or enclosed text, or a fraction with no line.
    around: Option<(String, String)>,
}

#[derive(Default)]
pub(super) struct MathMl {
    open: Vec<Node>,
    too_deep: usize,
    tex: String,
}

impl MathMl {
    pub fn read(markup: &str) -> Self {
        let mut mathml = Self::default();
        for Ok(token) in Tokenizer::new(markup) {
            match token {
                Token::StartTag(tag) => {
                    mathml.start(&Tag::of(&tag));
                    if tag.self_closing {
                        mathml.end();
                    }
                }
                Token::EndTag(_) => mathml.end(),
                Token::String(text) => mathml.text(&String::from_utf8_lossy(&text)),
                _ => {}
            }
        }
        mathml
    }

    pub fn is_open(&self) -> bool {
        !self.open.is_empty()
    }

    pub fn start(&mut self, tag: &Tag) {
        if self.open.len() == DEPTH_LIMIT {
            self.too_deep += 1;
            return;
        }
        let bracket = |name, usual: &str| match tag.has(name) {
            true => tag.get(name).chars().take(BRACKET_LIMIT).collect(),
            false => usual.to_owned(),
        };
        let has_no_line = ["0", "0px", "0em", "0pt"].contains(&tag.get("linethickness"));
        let around = match tag.name {
            "mfenced" => Some((bracket("open", "("), bracket("close", ")"))),
            "menclose" if tag.get("notation").contains("strike") => Some((r"\cancel{".into(), "}".into())),
            "mfrac" if has_no_line => Some(("{".into(), "}".into())),
            _ => None,
        };
        let parts = Vec::from_iter(tag.has("m:val").then(|| tag.get("m:val").to_owned()));
        self.open.push(Node { name: tag.name.trim_start_matches("mml:").to_owned(), parts, around });
    }

    pub fn text(&mut self, text: &str) {
        if let Some(node) = self.open.last_mut()
            && !text.trim().is_empty()
        {
            node.parts.push(text.replace(INVISIBLE_OPERATORS, ""));
        }
    }

    pub fn end(&mut self) {
        if self.too_deep > 0 {
            self.too_deep -= 1;
        } else if let Some(node) = self.open.pop() {
            match self.open.last_mut() {
                Some(outer) if node.is_ms_word_setting() => outer.take_setting(&node),
                Some(outer) => outer.parts.push(node.tex()),
                None => self.tex.push_str(&node.tex()),
            }
        }
    }

    pub fn finish(mut self) -> String {
        while self.is_open() {
            self.end();
        }
        self.tex
    }
}

impl Node {
    fn is_ms_word_setting(&self) -> bool {
        self.name.contains(':')
            && (self.name.ends_with("pr") || ["m:chr", "m:begchr", "m:endchr"].contains(&&*self.name))
    }

    /// Of Word's settings, only a big operator's sign and the brackets say anything.
    fn take_setting(&mut self, setting: &Self) {
        let sign = setting.parts.concat().chars().take(BRACKET_LIMIT).collect();
        let usual = || ("(".to_owned(), ")".to_owned());
        match setting.name.as_str() {
            "m:chr" | "m:begchr" => self.around.get_or_insert_with(usual).0 = sign,
            "m:endchr" => self.around.get_or_insert_with(usual).1 = sign,
            "m:dpr" | "m:narypr" => self.around.clone_from(&setting.around),
            _ => {}
        }
    }

    fn tex(&self) -> String {
        let all = || join(&self.parts);
        match (self.name.as_str(), &self.parts[..], &self.around) {
            ("mfrac", [top, bottom], Some(_)) => format!(r"{{{top} \atop {bottom}}}"),
            ("m:nary", [below, above, body], sign) => {
                format!("{}_{{{below}}}^{{{above}}} {body}", sign.as_ref().map_or("∫", |(sign, _)| sign))
            }
            ("m:d", parts, None) => format!("({})", parts.join(",")),
            ("m:rad", [index, base], _) if index.is_empty() => format!(r"\sqrt{{{base}}}"),
            ("m:rad", [index, base], _) => format!(r"\sqrt[{index}]{{{base}}}"),
            ("mfenced" | "m:d", parts, Some((open, close))) => format!("{open}{}{close}", parts.join(",")),
            (_, _, Some((open, close))) => format!("{open}{}{close}", all()),
            ("mfrac" | "m:f", [top, bottom], _) => format!(r"\frac{{{top}}}{{{bottom}}}"),
            ("msqrt", ..) => format!(r"\sqrt{{{}}}", all()),
            ("mroot", [base, index], _) => format!(r"\sqrt[{index}]{{{base}}}"),
            ("msup" | "m:ssup", [base, above], _) => format!("{}^{}", group(base), group(above)),
            ("msub" | "munder" | "m:ssub" | "m:limlow", [base, below], _) => {
                format!("{}_{}", group(base), group(below))
            }
            ("mover", [base, above], _) => format!(r"\overset{{{above}}}{{{base}}}"),
            ("msubsup" | "munderover" | "m:ssubsup", [base, below, above], _) => {
                format!("{}_{}^{}", group(base), group(below), group(above))
            }
            ("mtable" | "m:m" | "m:eqarr", rows, _) => {
                format!(r"\begin{{matrix}}{}\end{{matrix}}", rows.join(r" \\ "))
            }
            ("mtr" | "mlabeledtr" | "m:mr", cells, _) => cells.join(" & "),
            ("mmultiscripts", parts, _) => parts.join(" "),
            ("mtext", ..) => format!(r"\text{{{}}}", all()),
            ("mspace", ..) => " ".into(),
            ("mi", [name], _) if name.trim().chars().nth(1).is_some() => {
                format!(r"\mathrm{{{}}}", name.trim())
            }
            ("mi" | "mn" | "mo", ..) => {
                all().trim().replace('{', r"\{").replace('}', r"\}").replace('%', r"\%")
            }
            ("annotation" | "annotation-xml" | "mphantom", ..) => String::new(),
            _ => all(),
        }
    }
}

fn group(tex: &str) -> String {
    if tex.chars().count() == 1 { tex.to_owned() } else { format!("{{{tex}}}") }
}

/// A space keeps `x^n y` from being misread as `x^{ny}`.
fn join(parts: &[String]) -> String {
    let mut tex = String::new();
    for part in parts {
        let ends_in_script = matches!(tex.chars().nth_back(1), Some('^' | '_'));
        if ends_in_script && part.starts_with(char::is_alphanumeric) {
            tex.push(' ');
        }
        tex.push_str(part);
    }
    tex
}
