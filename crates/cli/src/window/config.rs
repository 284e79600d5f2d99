//! Reading and changing `config.toml` for the settings page. Its comments stay.

use std::path::Path;

use anyhow::{Context, Result, anyhow};
use cliplog_service::Config;
use cliplog_window::{Settings, Value};
use toml_edit::{Array, Document, DocumentMut, Item};

use crate::files::{Saved, with_line_ends_of};

pub fn read(path: &Path) -> Result<Settings> {
    let config = Config::load(path).map_err(|problem| anyhow!(problem))?;
    let document: DocumentMut = Saved::read(path)?.text.parse()?;
    let written = |key| match document.get(key) {
        Some(item) => item
            .as_integer()
            .map_or(item.as_str().unwrap_or_default().to_owned(), |number| number.to_string()),
        None => String::new(),
    };
    Ok(Settings {
        max_size: written("max_size"),
        max_entries: written("max_entries"),
        max_age: written("max_age"),
        ignored_apps: config.ignored_apps(),
        window: config.window,
    })
}

pub fn change(path: &Path, key: &str, value: Value) -> Result<()> {
    Config::load(path).map_err(|problem| anyhow!("Mend the file first: {problem}"))?;
    let saved = Saved::read(path)?;
    let changed = with_line_ends_of(&saved.text, changed(&saved.text, key, value)?);
    Config::parse(&changed).map_err(|(_, problem)| anyhow!("It is not saved: {problem}."))?;
    saved.replace(path, &changed).with_context(|| format!("cannot change {}", path.display()))
}

fn changed(text: &str, key: &str, value: Value) -> Result<String> {
    let mut document: DocumentMut = text.parse()?;
    // In a file that is nothing but comments, they would come after the first key.
    let mut lead = String::new();
    if document.is_empty() && !text.trim().is_empty() {
        lead = format!("{}\n", text.trim_end());
        document = DocumentMut::new();
    }
    let item = match key.split_once('.') {
        Some((table, key)) => &mut document.entry(table).or_insert(toml_edit::table())[key],
        None => &mut document[key],
    };
    let mut value = match value {
        Value::Default => return without(text, key),
        Value::Flag(flag) => flag.into(),
        Value::Number(number) => number.into(),
        Value::Text(text) => text.into(),
        Value::List(texts) => toml_edit::Value::Array(list(item.as_array(), &texts)),
    };
    if let Some(old) = item.as_value() {
        *value.decor_mut() = old.decor().clone();
    }
    *item = Item::Value(value);
    Ok(format!("{lead}{document}"))
}

/// The key becomes a comment, since removing it would take the comments around it too.
fn without(text: &str, key: &str) -> Result<String> {
    let document = Document::parse(text)?;
    let mut text = text.to_owned();
    if let Some(span) = document.key(key).and_then(|key| key.span()) {
        text.insert_str(span.start, "# ");
    }
    Ok(text)
}

/// A comment stands before the text that follows it, so that of a text which goes moves on.
fn list(old: Option<&Array>, texts: &[String]) -> Array {
    let Some(old) = old else { return texts.iter().collect() };
    let mut list = old.clone();
    list.clear();
    let raw = |text: Option<&toml_edit::RawString>| {
        text.and_then(|text| text.as_str()).unwrap_or_default().to_owned()
    };
    let mut carried = String::new();
    let mut spacing = " ".to_owned();
    for value in old {
        let [before, after] = [value.decor().prefix(), value.decor().suffix()].map(raw);
        spacing = before.rfind('\n').map_or(" ".to_owned(), |line_end| before[line_end..].to_owned());
        let is_kept = texts.iter().any(|text| value.as_str() == Some(text));
        if is_kept {
            list.push_formatted(value.clone().decorated(join(&std::mem::take(&mut carried), &before), ""));
        } else if before.contains('#') {
            carried = join(&carried, &before);
        }
        if after.contains('#') {
            carried = join(&carried, &after);
        }
    }
    for text in texts.iter().filter(|text| !old.iter().any(|value| value.as_str() == Some(text))) {
        list.push_formatted(
            toml_edit::Value::from(text).decorated(join(&std::mem::take(&mut carried), &spacing), ""),
        );
    }
    list.set_trailing(join(&carried, &raw(Some(old.trailing()))));
    list
}

/// Two runs of space and comments, with no empty line between them.
fn join(first: &str, second: &str) -> String {
    let first = if second.starts_with(['\n', '\r']) { first.trim_end() } else { first };
    [first, second].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_comment_outlasts_every_change() {
        let mut text = "# 1\nmax_age = \"9d\" # 2\n# 3\nignored_apps = [ # 4\n  \"a\", # 5\n  # 6\n  \"b\",\n  \"c\" # 7\n] # 8\n\
            window = { paste = true } # 9\n"
            .to_owned();
        let changes = [
            ("max_age", Value::Text("1y".into())),
            ("ignored_apps", Value::List(vec!["b".into(), "d".into()])),
            ("window.paste", Value::Flag(false)),
            ("max_entries", Value::Number(7)),
            ("max_age", Value::Default),
        ];
        for (key, value) in changes {
            text = changed(&text, key, value).unwrap();
            assert!((1..=9).all(|number| text.contains(&format!("# {number}"))), "{text}");
        }
        let config = Config::parse(&text).unwrap();
        assert_eq!((config.ignored_apps(), config.window.paste), (vec!["b".into(), "d".into()], false));
        assert!(text.contains("# max_age = \"1y\"") && text.contains("max_entries = 7"), "{text}");
        assert_eq!(
            changed("# mine\n", "window.paste", Value::Flag(false)).unwrap(),
            "# mine\n[window]\npaste = false\n"
        );
    }
}
