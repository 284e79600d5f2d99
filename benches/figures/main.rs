//! Every figure in `docs/benchmarks.md`. Arguments pick parts by name; with none, all but two run.

#[cfg(target_os = "linux")]
mod capture;
#[cfg(target_os = "linux")]
mod corpus;
#[cfg(target_os = "linux")]
mod large;
#[cfg(target_os = "linux")]
mod load;
#[cfg(target_os = "linux")]
mod masking;
#[cfg(target_os = "linux")]
mod meaning;
#[cfg(target_os = "linux")]
mod measure;
#[cfg(target_os = "linux")]
mod picker;
#[cfg(target_os = "linux")]
mod real;
#[cfg(target_os = "linux")]
mod real_text;
#[cfg(target_os = "linux")]
mod repeats;
#[cfg(target_os = "linux")]
mod ringboard;
#[cfg(target_os = "linux")]
mod scale;
#[cfg(target_os = "linux")]
mod search;
#[cfg(target_os = "linux")]
mod soak;
#[cfg(target_os = "linux")]
mod sync;
#[cfg(target_os = "linux")]
mod upgrade;
#[cfg(target_os = "linux")]
mod window;

#[cfg(target_os = "linux")]
fn main() {
    let wanted = Vec::from_iter(std::env::args().skip(1).filter(|word| !word.starts_with('-')));
    let parts: [(&str, fn()); 17] = [
        ("capture", capture::rate),
        ("read", capture::read),
        ("start", capture::start),
        ("masking", masking::run),
        ("large", large::run),
        ("repeats", repeats::run),
        ("real", real::run),
        ("quality", meaning::quality),
        ("meaning", meaning::speed),
        ("100k", || scale::run(100_000)),
        ("1m", || scale::run(1_000_000)),
        ("hotkey", window::hotkey),
        ("keys", window::keys),
        ("load", load::run),
        ("sync", sync::run),
        ("soak", soak::run),
        ("upgrade", upgrade::run),
    ];
    assert!(
        wanted.iter().all(|word| parts.iter().any(|(name, _)| name == word)),
        "the parts are {:?}",
        parts.map(|part| part.0)
    );
    for (name, run) in parts {
        let runs_unasked = wanted.is_empty() && !matches!(name, "soak" | "upgrade");
        if runs_unasked || wanted.iter().any(|word| word == name) {
            println!("\n## {name}\n");
            run();
        }
    }
}

#[cfg(not(target_os = "linux"))]
fn main() {
    panic!("the benchmarks need Linux");
}
