//! `uninstall`, and the copy of the program that it removes.

use std::fs;

use crate::common::*;

const CURSOR: &str =
    "{\r\n  // mine\r\n  \"mcpServers\": {\r\n    \"other\": {\"command\": \"x\"}\r\n  }\r\n}\r\n";
const CODEX: &str = "# mine\nmodel = 'm'\n";
const REMOTE: &str = r#"{"mcpServers": {"cliplog": {"command": "ssh", "args": ["desk", "cliplog", "mcp"]}}}"#;
const SETTINGS: [(&str, &str, &str); 3] = [
    ("cursor", ".cursor/mcp.json", CURSOR),
    ("codex", ".codex/config.toml", CODEX),
    ("gemini", ".gemini/settings.json", REMOTE),
];

/// It runs from a cache, as under npx, so that it saves a copy of itself.
fn installed(cache: &tempfile::TempDir) -> Cliplog {
    let program = cache.path().join("node_modules/cliplog");
    fs::create_dir(program.parent().unwrap()).unwrap();
    fs::hard_link(PROGRAM, &program).unwrap();
    let cliplog = Cliplog::new(program).ending_within(LONGEST_TEST).in_memory().with("CLIPLOG_HOME", "");
    for (client, file, text) in SETTINGS {
        let path = cliplog.folder().join(file);
        fs::create_dir(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
        cliplog.run(&["setup", client]);
    }
    cliplog.run(&["service", "install"]);
    cliplog.run(&["start"]);
    cliplog.copy("kept");
    cliplog
}

fn cache() -> tempfile::TempDir {
    tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap()
}

/// The names of the files outside the history's folder, sorted.
fn files_left(cliplog: &Cliplog) -> Vec<String> {
    let files = cliplog.files().into_iter().filter(|path| !path.with_file_name("history.redb").exists());
    let mut names = Vec::from_iter(files.map(|path| path.file_name().unwrap().to_str().unwrap().to_owned()));
    names.sort();
    names
}

#[test]
fn all_but_the_history_goes_and_other_settings_stay_as_they_were() {
    let cache = cache();
    let cliplog = installed(&cache);
    assert!(cliplog.folder().join(".local/state/cliplog/bin/cliplog").exists());
    let mut assistant = cliplog.mcp();
    assert_eq!(assistant.read("text"), "kept");
    fs::write(cliplog.folder().join(".local/state/cliplog/master.key.bak"), "the user's own").unwrap();
    // It must stay down even where it had crashed.
    cliplog.kill();

    let report = cliplog.run(&["uninstall"]);
    assert_holds(&report, "The history stays");
    assert_holds(&report, "settings.json keeps an entry");
    assistant.fails("clipboard_unavailable", "cliplog_status", json!({}));
    for (_, file, text) in SETTINGS {
        assert_eq!(fs::read_to_string(cliplog.folder().join(file)).unwrap(), text);
    }
    let kept = [
        "config.toml",
        "folders.json",
        "master.key",
        "master.key.bak",
        "mcp.json",
        "settings.json",
        "stopped",
    ];
    assert_eq!(files_left(&cliplog), kept);
    assert_eq!(cliplog.started().texts(), ["kept"]);
}

#[test]
fn the_history_goes_only_when_that_is_confirmed() {
    let cache = cache();
    let cliplog = installed(&cache);
    let mut assistant = cliplog.mcp();
    assert_holds(&cliplog.fails(2, &["uninstall", "--history"]), "pass --yes");
    assert_eq!(assistant.texts(json!({})), ["kept"]);

    cliplog.run(&["uninstall", "--history", "--yes"]);
    assistant.fails("clipboard_unavailable", "cliplog_status", json!({}));
    assert_eq!(cliplog.files().len(), SETTINGS.len());
    cliplog.run(&["uninstall", "--history", "--yes"]);
}

#[test]
fn a_folder_that_the_user_chose_is_left_alone() {
    let cliplog = in_memory();
    cliplog.copy("kept");
    assert_holds(&cliplog.fails(2, &["uninstall", "--history", "--yes"]), "then delete");
    let mut for_main_history = cliplog.command(&["setup", "cursor"]);
    assert!(output_of(for_main_history.env_remove("CLIPLOG_HOME"), b"").status.success());
    cliplog.run(&["setup", "codex"]);
    cliplog.run(&["uninstall"]);
    cliplog.fails(1, &["status"]);
    let has_entry = |file| fs::read_to_string(cliplog.folder().join(file)).unwrap().contains("cliplog");
    assert!(has_entry(".cursor/mcp.json") && !has_entry(".codex/config.toml"));
    assert_eq!(cliplog.started().texts(), ["kept"]);
}

#[test]
fn a_link_on_the_path_is_saved_in_place_of_a_versioned_folder() {
    let cache = cache();
    let cellar = cache.path().join(env!("CARGO_PKG_VERSION"));
    fs::create_dir(&cellar).unwrap();
    fs::hard_link(PROGRAM, cellar.join("cliplog")).unwrap();
    let cliplog = Cliplog::new(cellar.join("cliplog")).ending_within(LONGEST_TEST);
    let link = cliplog.folder().join("cliplog");
    std::os::unix::fs::symlink(cellar.join("cliplog"), &link).unwrap();
    let folder = cliplog.folder().to_owned();
    let change = cliplog.with("PATH", folder).with("CLIPLOG_HOME", "").run(&["setup", "cursor"]);
    assert_holds(&change, &json!(link).to_string());
}
