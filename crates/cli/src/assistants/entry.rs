//! What cliplog's entry holds, in every kind of settings.

use cliplog_api::environment;

/// Clients save a longer result to a plain file, or flood the model with it.
pub const ARGUMENTS: [&str; 3] = ["mcp", "--max-chars", "40000"];
pub const HOME_VARIABLE: &str = "CLIPLOG_HOME";

/// Some clients start a server with few variables, and it would then open another history.
pub fn own_home() -> Option<String> {
    let folder = std::path::absolute(environment::text(HOME_VARIABLE)?).ok()?;
    Some(folder.to_string_lossy().into_owned())
}

/// What became of a file's entry at an uninstall.
pub enum Removal<T> {
    NoEntry,
    /// It reaches cliplog by another way, or is for another `CLIPLOG_HOME`.
    Left,
    Removed(T),
}
