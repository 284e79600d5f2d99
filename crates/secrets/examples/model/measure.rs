//! How many passwords are masked, and how much real text is. `SHOW=1` prints what was masked.

use std::io::Result;
use std::path::PathBuf;

use cliplog_secrets::{find, is_possible_password};
use fastrand::Rng;

use crate::corpus;
use crate::generators::GENERATORS;

const PASSWORDS: usize = 100_000;

pub fn measure(sources: &[PathBuf]) -> Result<()> {
    let mut rng = Rng::with_seed(2);
    for generator in GENERATORS {
        let masked = (0..PASSWORDS).filter(|_| is_possible_password(&(generator.make)(&mut rng))).count();
        println!("{:30} {}", generator.name, rate(masked, PASSWORDS));
    }
    let shows = std::env::var_os("SHOW").is_some();
    for source in sources {
        let texts = corpus::texts(source)?;
        let words = corpus::words(&texts);
        let masked_words = Vec::from_iter(words.iter().filter(|word| is_possible_password(word)));
        let is_masked = |text: &str| is_possible_password(text) || find(text).next().is_some();
        let masked_texts = Vec::from_iter(texts.iter().filter(|(_, text)| is_masked(text)));
        println!(
            "{:30} words {}, whole texts {}",
            source.file_name().unwrap_or_default().display(),
            rate(masked_words.len(), words.len()),
            rate(masked_texts.len(), texts.len()),
        );
        if shows {
            for word in &masked_words {
                println!("  word {word}");
            }
            for (name, text) in &masked_texts {
                show_credentials(name, text);
            }
        }
    }
    Ok(())
}

fn rate(part: usize, whole: usize) -> String {
    format!("{:.2}% ({part} of {whole})", 100.0 * part as f64 / whole as f64)
}

fn show_credentials(name: &str, text: &str) {
    for found in find(text) {
        let before = &text[text.floor_char_boundary(found.span.start.saturating_sub(40))..found.span.start];
        let credential = String::from_iter(text[found.span].chars().take(60));
        println!("  {} {before:?} {credential:?} in {name}", found.name);
    }
}
