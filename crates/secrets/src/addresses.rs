//! The password in a URL.

use crate::found::Found;
use crate::regexes::{LazyRegex, compile};
use crate::values::is_placeholder;

/// Neither part runs past a quote, and the user not past a separator, into a neighbour's mail address.
static USER_AND_PASSWORD: LazyRegex = LazyRegex::new(|| {
    let user = r#"(?:\$\{\w+\}|[^\s:/?#\[\]"'<>,;|\\()]*)"#;
    // People leave `/`, `?` and `#` unescaped in the address of a database.
    let password = r#"[^\s"/?#]+|[^\s"/?#@]+[/?#][^\s"@:]{0,64}"#;
    compile(&format!(r"://{user}:({password})@"))
});

pub(crate) fn find(text: &str) -> impl Iterator<Item = Found> {
    let regex = USER_AND_PASSWORD.get();
    let mut from = 0;
    let spans = std::iter::from_fn(move || {
        let groups = regex.captures_at(text.as_bytes(), from)?;
        from = groups.get(0)?.end();
        Some(groups.get(1)?.range())
    });
    spans.filter_map(|span| {
        let is_image_digest = text[span.end..].starts_with("@sha256:");
        let password = &text[span.clone()];
        let is_password = !is_image_digest && !starts_with_port(password) && !is_placeholder(password);
        is_password.then_some(Found { span, name: "password" })
    })
}

/// As in `http://host:8080,bob@example.com` and `http://host:{port}/users/@me`.
fn starts_with_port(password: &str) -> bool {
    let Some((port, _)) =
        password.split_once(['/', '?', '#', ',', ';', '|', '\'', ')', '<', '>', '\\', ']', '`'])
    else {
        return false;
    };
    let is_number = port.len() <= 5 && port.bytes().all(|byte| byte.is_ascii_digit());
    !port.is_empty()
        && (is_number || port.eq_ignore_ascii_case("port") || (port.len() > 1 && is_placeholder(port)))
}
