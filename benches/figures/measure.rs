//! What every benchmark measures with.

use std::fmt;
use std::time::Instant;

use cliplog_testbed::{Cliplog, process_figure};

pub fn unstarted() -> Cliplog {
    Cliplog::new(env!("CARGO_BIN_EXE_cliplog"))
}

/// Milliseconds.
pub fn time<T>(work: impl FnOnce() -> T) -> f64 {
    let start = Instant::now();
    let value = work();
    let elapsed = start.elapsed();
    drop(value);
    elapsed.as_secs_f64() * 1e3
}

/// Percentiles of some times, in milliseconds. It prints as `p50 / p99`.
pub struct Spread {
    pub p50: f64,
    pub p95: f64,
    pub p99: f64,
}

impl FromIterator<f64> for Spread {
    fn from_iter<I: IntoIterator<Item = f64>>(times: I) -> Self {
        let mut times = Vec::from_iter(times);
        times.sort_by(f64::total_cmp);
        let at = |percent: usize| times[(times.len() * percent).div_ceil(100) - 1];
        Self { p50: at(50), p95: at(95), p99: at(99) }
    }
}

impl fmt::Display for Spread {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = if self.p50 < 0.2 { 3 } else { 2 };
        write!(f, "{:.digits$} / {:.2} ms", self.p50, self.p99)
    }
}

pub fn mebibytes(cliplog: &Cliplog, figure: &str) -> f64 {
    mebibytes_of(cliplog.pid(), figure)
}

pub fn mebibytes_of(pid: u32, figure: &str) -> f64 {
    process_figure(pid, figure) as f64 / 1024.0
}
