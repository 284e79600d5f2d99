//! Seeded entries shaped like a developer's clipboard: mostly short, with a long tail.

use std::collections::HashSet;

use fastrand::Rng;
use serde_json::json;

const COMMONEST: &str = "the of and to in is for that with on as this from return const function error value data \
    user file name type string import class public request response config server client status result message \
    update create delete select where table index version build test time line";
const ONSETS: &str = "b c d f g h l m n p r s t v w br ch cl con de dis ex in pr re sh sp st th tr un t s r";
const ENDINGS: &str = "a e i o u an ar at ed el en er es ic in ing is it le ly ment on or ous ter tion ur";
pub const VOCABULARY: usize = 60_000;

/// The texts as `cliplog import` reads them.
pub fn import_lines(texts: &[String]) -> String {
    texts.iter().map(|text| format!("{}\n", json!({"text": text}))).collect()
}

pub struct Corpus {
    pub random: Rng,
    /// From the commonest to the rarest.
    pub words: Vec<String>,
}

impl Corpus {
    pub fn new() -> Self {
        let mut random = Rng::with_seed(1);
        let mut words = Vec::from_iter(COMMONEST.split(' ').map(String::from));
        let [onsets, endings] = [ONSETS, ENDINGS].map(|list| Vec::from_iter(list.split(' ')));
        let mut known = HashSet::<String>::from_iter(words.clone());
        while words.len() < VOCABULARY {
            let syllables =
                1 + usize::from(words.len() > 300) + usize::from(words.len() > 5000 && random.bool());
            let syllable =
                |_| [onsets[random.usize(..onsets.len())], endings[random.usize(..endings.len())]].concat();
            let word = String::from_iter((0..syllables).map(syllable));
            if known.insert(word.clone()) {
                words.push(word);
            }
        }
        Self { random, words }
    }

    /// Words by Zipf's law.
    fn run(&mut self, count: std::ops::Range<usize>, between: &str) -> String {
        let count = self.random.usize(count);
        let ranks = (0..count).map(|_| (VOCABULARY as f64).powf(self.random.f64()) as usize - 1);
        Vec::from_iter(ranks.map(|rank| self.words[rank].as_str())).join(between)
    }

    fn code(&mut self) -> String {
        format!("    let {} = {}({})?;\n", self.run(1..3, "_"), self.run(1..4, "."), self.run(0..4, ", "))
    }

    fn log(&mut self) -> String {
        let minute = self.random.u8(..60);
        let second = self.random.u8(..60);
        let took = self.random.u16(..);
        format!(
            "2026-03-01T10:{minute:02}:{second:02}Z INFO {}: {} took={took}\n",
            self.run(1..3, "::"),
            self.run(3..9, " ")
        )
    }

    pub fn entry(&mut self) -> String {
        match self.random.u16(..1000) {
            0..330 => self.run(3..10, " "),
            330..480 => format!(
                "https://{}.com/{}?id={}",
                self.run(1..3, "."),
                self.run(1..4, "/"),
                self.random.u32(..)
            ),
            480..560 => format!("/home/{}.rs", self.run(3..7, "/")),
            560..640 => format!("{} --{}", self.run(2..4, " "), self.run(2..4, " --")),
            640..690 => format!("{:032x}", self.random.u128(..)),
            690..710 => format!("Grüße 世界 {} привет", self.run(2..8, " ")),
            710..850 => self.run(15..120, " ") + ".",
            850..985 => (0..self.random.usize(1..30)).map(|_| self.code()).collect(),
            _ => (0..self.random.usize(20..350)).map(|_| self.log()).collect(),
        }
    }

    /// No two are the same.
    pub fn entries(&mut self, count: usize) -> Vec<String> {
        let mut known = HashSet::new();
        std::iter::repeat_with(|| self.entry())
            .filter(|text| known.insert(text.clone()))
            .take(count)
            .collect()
    }
}
