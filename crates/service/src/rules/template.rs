//! Templates: text with `{{placeholders}}`. What is filled in is never read as a template again.

use super::limits::{TEXT_LIMIT, TOO_LONG};

#[derive(PartialEq)]
pub(super) enum Piece<'t> {
    Literal(&'t str),
    Clipboard,
    Date,
    Variable(&'t str),
    Secret(&'t str),
}

pub(super) fn parse(mut template: &str) -> Result<Vec<Piece<'_>>, String> {
    let mut pieces = Vec::new();
    while let Some(close) = template.find("}}") {
        let Some(open) = template[..close].rfind("{{") else {
            // A closing pair alone is ordinary text, as in nested JSON.
            pieces.push(Piece::Literal(&template[..close + 2]));
            template = &template[close + 2..];
            continue;
        };
        let name = template[open + 2..close].trim();
        let placeholder = match name.split_once('.') {
            None if name == "clipboard" => Piece::Clipboard,
            None if name == "date" => Piece::Date,
            Some(("var", name)) if !name.is_empty() => Piece::Variable(name),
            Some(("secret", name)) if !name.is_empty() => Piece::Secret(name),
            _ => {
                return Err(
                    "a placeholder is {{clipboard}}, {{date}}, {{var.NAME}} or {{secret.NAME}}".into()
                );
            }
        };
        pieces.extend([Piece::Literal(&template[..open]), placeholder]);
        template = &template[close + 2..];
    }
    pieces.push(Piece::Literal(template));
    Ok(pieces)
}

pub(super) fn uses_secret(template: &str) -> bool {
    parse(template).is_ok_and(|pieces| pieces.iter().any(|piece| matches!(piece, Piece::Secret(_))))
}

pub(super) fn fill(
    template: &str,
    mut value_of: impl FnMut(Piece) -> Result<String, String>,
) -> Result<String, String> {
    let mut filled = String::new();
    for piece in parse(template)? {
        filled.push_str(&value_of(piece)?);
        if filled.len() > TEXT_LIMIT {
            return Err(TOO_LONG.into());
        }
    }
    Ok(filled)
}
