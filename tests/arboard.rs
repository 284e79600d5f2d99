//! An independent application for tests. `copy TEXT [HTML]` owns the clipboard until its input closes,
//! and `paste` prints the text.

use std::io::Read;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (mut clipboard, words) = (arboard::Clipboard::new()?, Vec::from_iter(std::env::args().skip(1)));
    match &words[..] {
        [_, text] => clipboard.set_text(text)?,
        [_, text, html] => clipboard.set_html(html, Some(text))?,
        _ => print!("{}", clipboard.get_text()?),
    }
    std::io::stdin().read_to_end(&mut Vec::new())?;
    Ok(())
}
