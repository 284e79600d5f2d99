//! The code depends one way, and only the history can reach the store.

use std::fs;
use std::path::{Path, PathBuf};

use crate::common::*;

fn sources(path: &Path) -> Vec<PathBuf> {
    if !path.is_dir() {
        return vec![path.with_extension("rs")];
    }
    let inside = fs::read_dir(path).unwrap().map(|file| file.unwrap().path());
    let code = inside.filter(|path| path.extension().is_none_or(|extension| extension == "rs"));
    code.flat_map(|path| sources(&path)).collect()
}

/// The modules that a file declares, in order.
fn modules_of(root: &Path) -> Vec<String> {
    let source = fs::read_to_string(root).unwrap();
    let declared = source.lines().filter_map(|line| line.strip_suffix(';')?.split_once("mod "));
    declared.filter(|(before, _)| !before.contains("//")).map(|(_, name)| name.to_owned()).collect()
}

/// The first name of each path that starts with `prefix`, also in a `use` with braces.
fn names_after(source: &str, prefix: &str) -> Vec<String> {
    let is_in_name = |c: char| c.is_alphanumeric() || c == '_';
    let code = String::from_iter(source.lines().filter(|line| !line.trim_start().starts_with("//")));
    let mut names = Vec::new();
    for rest in code.split(prefix).skip(1) {
        let paths = match rest.strip_prefix('{') {
            Some(list) => list.split(';').next().unwrap().split(',').collect(),
            None => vec![rest],
        };
        names.extend(
            paths.iter().map(|path| String::from_iter(path.trim().chars().take_while(|&c| is_in_name(c)))),
        );
    }
    names
}

/// Checks that each module under `root` uses only those declared above it.
fn check_order(root: &Path, path_prefix: &str) {
    let modules = modules_of(root);
    assert!(!modules.is_empty(), "{root:?}");
    for (place, module) in modules.iter().enumerate() {
        let path = root.with_file_name(module);
        for file in sources(&path) {
            let source = fs::read_to_string(&file).unwrap();
            let mut used = names_after(&source, path_prefix);
            if !path.is_dir() {
                used.extend(names_after(&source, "super::"));
            }
            let below = used.iter().find(|name| modules[place + 1..].contains(name));
            assert_eq!(below, None, "{file:?} uses a module that is declared below it");
        }
        if path.is_dir() {
            check_order(&path.join("mod.rs"), &format!("{path_prefix}{module}::"));
        }
    }
}

#[test]
fn each_module_uses_only_those_declared_above_it() {
    for root in [
        "formats/src/lib.rs",
        "text/src/lib.rs",
        "secrets/src/lib.rs",
        "desktop/src/lib.rs",
        "protocol/src/lib.rs",
        "store/src/lib.rs",
        "meaning/src/lib.rs",
        "sync/src/lib.rs",
        "service/src/lib.rs",
        "api/src/lib.rs",
        "chooser/src/lib.rs",
        "window/src/lib.rs",
        "importers/src/lib.rs",
        "cli/src/main.rs",
    ] {
        check_order(&in_project("crates").join(root), "crate::");
    }
}

#[test]
fn only_the_history_holds_the_store_and_only_a_verdict_fills_it() {
    let service = in_project("crates/service/src");
    for file in sources(&service) {
        let source = fs::read_to_string(&file).unwrap();
        let names = names_after(&source, "cliplog_store::");
        let reaches_store =
            names.iter().any(|name| ["Store", "Snapshot", "Batch", "Reader"].contains(&&**name));
        assert!(!reaches_store || file.starts_with(service.join("history")), "{file:?}");
        assert!(!source.contains("batch.put(") || file.ends_with("history/keeping.rs"), "{file:?}");
    }
    assert!(!fs::read_to_string(in_project("crates/api/Cargo.toml")).unwrap().contains("cliplog-store"));
}

#[test]
fn a_client_needs_no_database_index_or_server() {
    let lock: toml_edit::DocumentMut = fs::read_to_string(in_project("Cargo.lock")).unwrap().parse().unwrap();
    let packages = lock["package"].as_array_of_tables().unwrap();
    let mut needed = vec!["cliplog-protocol"];
    let mut next = 0;
    while let Some(&name) = needed.get(next) {
        next += 1;
        let versions = packages.iter().filter(|package| package["name"].as_str() == Some(name));
        for dependency in versions.filter_map(|package| package.get("dependencies")?.as_array()).flatten() {
            let dependency = dependency.as_str().unwrap().split(' ').next().unwrap();
            // The lock file also lists what only tests use.
            if dependency != "cliplog-testbed" && !needed.contains(&dependency) {
                needed.push(dependency);
            }
        }
    }
    assert!(needed.contains(&"interprocess"));
    assert!(["redb", "tantivy", "axum"].iter().all(|heavy| !needed.contains(heavy)), "{needed:?}");
}
