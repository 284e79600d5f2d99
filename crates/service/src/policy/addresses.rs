//! The address of a copy's page: what is kept of it, and what of that is safe to show.

use cliplog_secrets::is_possible_password;
use percent_encoding::percent_decode_str;
use url::{Position, Url};

use super::credentials::Credentials;

/// Any other is a browser's own page, or holds the page itself.
const SCHEMES: [&str; 3] = ["http", "https", "file"];
const LENGTH_LIMIT: usize = 2048;
/// A parameter whose name ends in one of these lets its holder in.
const SECRET_ENDINGS: [&str; 23] = [
    "token",
    "secret",
    "password",
    "passwd",
    "pass",
    "pwd",
    "key",
    "auth",
    "authorization",
    "credential",
    "signature",
    "sig",
    "hmac",
    "session",
    "sessionid",
    "sessid",
    "sid",
    "code",
    "ticket",
    "otp",
    "jwt",
    "assertion",
    "samlresponse",
];
/// A long generated word after one of these is part of a link that lets its holder in.
const SECRET_FOLDERS: [&str; 8] =
    ["reset", "invit", "verif", "confirm", "activat", "token", "magic", "login"];
const SHORTEST_PATH_SECRET: usize = 16;

/// `None` where it is not worth keeping. A user's name and password are never kept.
pub(crate) fn to_keep(address: &str) -> Option<String> {
    let mut url = Url::parse(address).ok().filter(|url| SCHEMES.contains(&url.scheme()))?;
    // Both fail only where the address can have none.
    _ = url.set_password(None);
    _ = url.set_username("");
    // An origin is a whole site, and not its first page.
    if url[..Position::BeforePath] == *address {
        return Some(address.to_owned()).filter(|origin| origin.len() <= LENGTH_LIMIT);
    }
    let ends = [Position::AfterFragment, Position::AfterPath, Position::BeforePath];
    let longest_that_fits = ends.into_iter().map(|end| &url[..end]).find(|kept| kept.len() <= LENGTH_LIMIT);
    longest_that_fits.map(str::to_owned)
}

/// The scheme and the host alone.
pub(super) fn origin(address: &str) -> Option<String> {
    Some(Url::parse(address).ok()?[..Position::BeforePath].to_owned())
}

/// An address is never the point of a copy, so a part that only may be a credential is left out too.
pub(crate) fn without_credentials(address: &str, credentials: &Credentials) -> String {
    let (rest, fragment) = address.split_once('#').unwrap_or((address, ""));
    let (page, query) = rest.split_once('?').unwrap_or((rest, ""));
    let page = page.split(';').next().unwrap_or_default();
    let path_at = page.match_indices('/').nth(2).map_or(page.len(), |(at, _)| at);
    let (origin, path) = page.split_at(path_at);
    let mut filter = PartFilter { credentials, is_past_secret_folder: false };
    let mut safe = origin.to_owned();
    let safe_folders = Vec::from_iter(path.split('/').take_while(|part| filter.is_safe(part)));
    safe.push_str(&safe_folders.join("/"));
    for (mark, part) in [('?', query), ('#', fragment)] {
        let kept = Vec::from_iter(
            part.split('&').filter(|parameter| filter.is_safe(parameter) && !ends_in_password(parameter)),
        );
        if kept.iter().any(|parameter| !parameter.is_empty()) {
            safe.push(mark);
            safe.push_str(&kept.join("&"));
        }
    }
    credentials.mask_name(&safe).into_owned()
}

/// Tells which parts of an address are safe to show. It must get them in order, as a folder taints the rest.
struct PartFilter<'c> {
    credentials: &'c Credentials,
    is_past_secret_folder: bool,
}

impl PartFilter<'_> {
    /// A part can be a whole address, with folders and parameters of its own.
    fn is_safe(&mut self, part: &str) -> bool {
        let decoded = percent_decode_str(part).decode_utf8_lossy();
        let lower = decoded.to_ascii_lowercase();
        let mut has_secret_word = false;
        for word in lower.split(['/', '=', '?', '&']) {
            let looks_generated =
                word.len() >= SHORTEST_PATH_SECRET && word.contains(|c: char| c.is_ascii_digit());
            has_secret_word |= self.is_past_secret_folder && looks_generated;
            self.is_past_secret_folder |= SECRET_FOLDERS.iter().any(|folder| word.contains(folder));
        }
        let is_secret_name = |before: &str| {
            let name = before.replace(|c: char| !c.is_ascii_alphabetic(), "");
            SECRET_ENDINGS.iter().any(|ending| name.ends_with(ending))
        };
        let has_secret_name = lower.trim_end_matches('=').rsplit('=').skip(1).any(is_secret_name);
        !has_secret_word && !has_secret_name && !self.credentials.are_in_name(&decoded)
    }
}

/// For parameters only: in a path, what looks like a password is more often the page's own id.
fn ends_in_password(parameter: &str) -> bool {
    let decoded = percent_decode_str(parameter).decode_utf8_lossy();
    is_possible_password(decoded.trim_end_matches('=').rsplit('=').next().unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_pages_address_is_kept_and_no_password_in_it() {
        assert_eq!(to_keep("https://me:pw@a.example/x?y#z").unwrap(), "https://a.example/x?y#z");
        assert_eq!(
            to_keep(&format!("https://a.example/x?{}", "y".repeat(3000))).unwrap(),
            "https://a.example/x"
        );
        for other in ["about:internet", "data:text/html,hi", "chrome://settings", "", "no address"] {
            assert_eq!(to_keep(other), None);
        }
    }

    #[test]
    fn what_lets_its_holder_in_is_left_out() {
        let credentials = Credentials::new(true, &Default::default());
        for (address, safe) in [
            ("/watch?v=dQw4w9WgXcQ&t=42#comments", "/watch?v=dQw4w9WgXcQ&t=42#comments"),
            ("/docs/authentication/tokens-and-keys#usage", "/docs/authentication/tokens-and-keys#usage"),
            ("/cb?code=abc&page=2&X-Amz-Signature=00", "/cb?page=2"),
            ("/#access_token=abc&expires=60", "/#expires=60"),
            ("/go?to=https%3A%2F%2Fb.example%2F%3Fapi_key%3D1", "/go"),
            ("/go?to=https%3A%2F%2Fme%3Ahunter2%40b.example", "/go"),
            ("/s?x=q7Lm2Xv9Tb4Rk8Wd#q7Lm2Xv9Tb4Rk8Wd", "/s"),
            ("/Account/ResetPassword/0123456789abcdef0123", "/Account/ResetPassword"),
            ("/#/reset-password/0123456789abcdef0123", "/"),
            ("/verify?t=0123456789abcdef0123&lang=sv&token[0]=a", "/verify?lang=sv"),
            ("/r/x%3Ftoken%3D1", "/r"),
            ("/cart;jsessionid=12?item=3", "/cart?item=3"),
            ("/password-reset/7/0123456789abcdef0123", "/password-reset/7"),
        ] {
            let shown = without_credentials(&format!("https://a.example{address}"), &credentials);
            assert_eq!(shown, format!("https://a.example{safe}"));
        }
    }
}
