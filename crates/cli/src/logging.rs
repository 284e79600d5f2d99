//! The log of the daemon and of `mcp`, on standard error.

use anyhow::Result;
use cliplog_api::environment;
use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

const LEVELS: [(&str, LevelFilter); 10] = [
    ("debug", LevelFilter::DEBUG),
    ("info", LevelFilter::INFO),
    ("notice", LevelFilter::INFO),
    ("warning", LevelFilter::WARN),
    ("warn", LevelFilter::WARN),
    ("err", LevelFilter::ERROR),
    ("error", LevelFilter::ERROR),
    ("crit", LevelFilter::ERROR),
    ("alert", LevelFilter::ERROR),
    ("emerg", LevelFilter::ERROR),
];

/// Only cliplog's own lines are logged, since libraries quote the messages that they carry.
pub fn start(variable: &str, default: LevelFilter) -> Result<()> {
    let level = environment::choice(variable, &LEVELS).map_err(anyhow::Error::msg)?.unwrap_or(default);
    let lines = tracing_subscriber::fmt::layer()
        .with_writer(std::io::stderr)
        .with_target(false)
        .log_internal_errors(false);
    tracing_subscriber::registry().with(lines).with(Targets::new().with_target("cliplog", level)).init();
    // A panic's own message can quote the text that it was about.
    std::panic::set_hook(Box::new(|panic| {
        let place = panic.location().map(ToString::to_string).unwrap_or_default();
        tracing::error!("a fault at {place}");
    }));
    Ok(())
}
