//! CopyQ, through its own scripting. It keeps no times.

use std::collections::HashMap;

use anyhow::{Context, Result};
use base64::prelude::{BASE64_STANDARD, Engine as _};

use super::{Sink, content_of, line_of, output_of};

const SCRIPT: &str = "tab().forEach(function (name) {
  tab(name);
  for (var row = count() - 1; row >= 0; row--) {
    var item = getItem(row), encoded = {};
    for (var type in item) encoded[type] = str(toBase64(item[type]));
    print(JSON.stringify(encoded) + String.fromCharCode(10));
  }
})";

pub fn read(sink: Sink) -> Result<()> {
    let output = output_of("copyq", &["eval", SCRIPT])?;
    for item in serde_json::Deserializer::from_slice(&output).into_iter::<HashMap<String, String>>() {
        let item = item.ok().context("copyq gave something other than its items")?;
        let is_pinned = item.contains_key("application/x-copyq-item-pinned");
        let is_password = item.keys().any(|name| cliplog_formats::Platform::Linux.is_marker(name));
        let typed =
            item.into_iter().filter_map(|(name, value)| Some((name, BASE64_STANDARD.decode(value).ok()?)));
        let content = content_of(typed.collect());
        if content.size() > 0 && !is_password {
            let mut line = line_of(&content);
            line["pinned"] = is_pinned.into();
            sink(line)?;
        }
    }
    Ok(())
}
