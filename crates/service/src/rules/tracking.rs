//! Removing tracking parameters from the links in a text.

use std::sync::LazyLock;

use regex::{Captures, Regex};

const PREFIXES: [&str; 4] = ["utm_", "mtm_", "pk_campaign", "hsa_"];
const NAMES: [&str; 22] = [
    "_hsenc",
    "_hsmi",
    "_openstat",
    "dclid",
    "fbclid",
    "gad_source",
    "gbraid",
    "gclid",
    "gclsrc",
    "igsh",
    "igshid",
    "li_fat_id",
    "mc_cid",
    "mc_eid",
    "mkt_tok",
    "msclkid",
    "srsltid",
    "ttclid",
    "twclid",
    "vero_id",
    "wbraid",
    "yclid",
];
/// Sites on which `si` names the sharer. Elsewhere it can mean anything.
const SHARE_ID_HOSTS: [&str; 4] = ["//youtu.be/", "//youtube.com/", ".youtube.com/", ".spotify.com/"];

/// Punctuation at a link's end belongs to the sentence around it.
static LINK: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(https?://[^\s?#<>"]+)\?([^\s#<>"]*[^\s#<>".,;:!)\]'])"#).expect("the pattern is valid")
});

pub(super) fn strip(text: &str) -> String {
    let cleaned = LINK.replace_all(text, |link: &Captures| {
        let has_share_id = SHARE_ID_HOSTS.iter().any(|host| link[1].contains(host));
        let is_tracker = |pair: &str| {
            let name = pair.split('=').next().unwrap_or(pair).to_ascii_lowercase();
            PREFIXES.iter().any(|prefix| name.starts_with(prefix))
                || NAMES.contains(&name.as_str())
                || (name == "si" && has_share_id)
        };
        let kept = Vec::from_iter(link[2].split('&').filter(|pair| !is_tracker(pair)));
        if kept.is_empty() { link[1].to_owned() } else { format!("{}?{}", &link[1], kept.join("&")) }
    });
    cleaned.into_owned()
}
