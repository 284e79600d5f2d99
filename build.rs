//! Links a release for Linux at a fixed address. `docs/benchmarks.md` has the reason and the price.

use std::env;

fn main() {
    println!("cargo::rerun-if-env-changed=CLIPLOG_PIE");
    let is = |name, wanted| env::var(name).is_ok_and(|value| value == wanted);
    let is_for_glibc = is("CARGO_CFG_TARGET_OS", "linux") && is("CARGO_CFG_TARGET_ENV", "gnu");
    let is_static =
        env::var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|features| features.contains("crt-static"));
    if is_for_glibc && !is_static && is("PROFILE", "release") && !is("CLIPLOG_PIE", "1") {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
