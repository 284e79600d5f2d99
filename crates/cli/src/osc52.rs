//! Setting the clipboard of the terminal, which may be on the other side of SSH.

use std::fs::File;
use std::io::{self, IsTerminal, Write};

use anyhow::{Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine as _};

pub const ONLY_TEXT: &str = "a terminal's clipboard takes only UTF-8 text";
/// As base64 it stays within the 1 MiB that tmux takes.
const SIZE_LIMIT: usize = 750_000;
const TERMINAL: &str = if cfg!(windows) { "CONOUT$" } else { "/dev/tty" };

pub fn send(text: &[u8]) -> Result<()> {
    ensure!(!text.is_empty(), "there is nothing to copy");
    ensure!(str::from_utf8(text).is_ok(), ONLY_TEXT);
    ensure!(
        text.len() <= SIZE_LIMIT,
        "the text is over the limit of 750,000 bytes for a terminal's clipboard"
    );
    let sequence = format!("\x1b]52;c;{}\x07", BASE64_STANDARD.encode(text));
    let mut output: Box<dyn Write> = match File::options().write(true).open(TERMINAL) {
        Ok(terminal) if !io::stdout().is_terminal() => Box::new(terminal),
        _ => Box::new(io::stdout()),
    };
    output.write_all(sequence.as_bytes())?;
    Ok(output.flush()?)
}
