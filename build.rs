//! What each system wants linked into the program.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=packaging/cliplog.manifest");
    println!("cargo::rerun-if-changed=packaging/Info.plist");
    println!("cargo::rerun-if-env-changed=CLIPLOG_PIE");
    match variable("CARGO_CFG_TARGET_OS").as_str() {
        "linux" => link_at_fixed_address(),
        "windows" => embed_manifest::embed_manifest_file("packaging/cliplog.manifest")
            .expect("the manifest is embedded"),
        "macos" => {
            let folder = variable("CARGO_MANIFEST_DIR");
            println!(
                "cargo::rustc-link-arg-bins=-Wl,-sectcreate,__TEXT,__info_plist,{folder}/packaging/Info.plist"
            );
        }
        _ => {}
    }
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_default()
}

/// `docs/benchmarks.md` has the reason and the price.
fn link_at_fixed_address() {
    let is_for_glibc = variable("CARGO_CFG_TARGET_ENV") == "gnu";
    let is_static = variable("CARGO_CFG_TARGET_FEATURE").contains("crt-static");
    if is_for_glibc && !is_static && variable("PROFILE") == "release" && variable("CLIPLOG_PIE") != "1" {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
