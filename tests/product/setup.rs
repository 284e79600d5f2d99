//! `setup` and `service`.

use std::fs;

use crate::common::*;

/// Under Wine, the path that Cargo gives lacks its drive.
fn program() -> String {
    std::path::absolute(PROGRAM).unwrap().display().to_string()
}

#[test]
fn each_client_gets_one_entry() {
    for (client, section) in [
        ("claude-code", "mcpServers"),
        ("claude-desktop", "mcpServers"),
        ("cursor", "mcpServers"),
        ("vscode", "servers"),
        ("gemini", "mcpServers"),
    ] {
        let cliplog = Cliplog::new(PROGRAM);
        cliplog.run(&["setup", client, "--dry-run"]);
        assert!(cliplog.files().is_empty());
        assert_holds(&cliplog.run(&["setup", client]), "+ ");
        assert_holds(&cliplog.run(&["setup", client]), "already");
        let settings: Value = serde_json::from_slice(&fs::read(&cliplog.files()[0]).unwrap()).unwrap();
        assert_has(&settings[section]["cliplog"], json!({"command": program(), "args": ["mcp"]}));
    }
}

#[test]
fn the_rest_of_a_file_stays_as_it_was() {
    let cases = [
        (
            "gemini",
            ".gemini/settings.json",
            "\u{feff}{\r\n  // mine\r\n  \"mcpServers\": {\r\n    \"other\": {\"command\": \"x\"},\r\n  },\r\n}\r\n",
        ),
        (
            "codex",
            ".codex/config.toml",
            "# mine\nmodel   = 'm' # why\n\n[mcp_servers.other]\ncommand = \"x\"\n",
        ),
    ];
    for (client, file, before) in cases {
        let cliplog = Cliplog::new(PROGRAM);
        let path = cliplog.folder().join(file);
        fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(&path, before)).unwrap();
        cliplog.run(&["setup", client]);
        let after = fs::read_to_string(&path).unwrap();
        let mut kept = after.split('\n');
        assert!(
            after.contains("cliplog") && before.split('\n').all(|line| kept.any(|kept| kept == line)),
            "{after}"
        );
        assert_holds(&cliplog.run(&["setup", client]), "already");
        fs::write(&path, "{{ broken").unwrap();
        assert_holds(&cliplog.fails(2, &["setup", client]), "left as it is");
    }
}

#[test]
fn the_login_item_comes_and_goes() {
    let cliplog = Cliplog::new(PROGRAM);
    cliplog.run(&["service", "install"]);
    assert_holds(&fs::read_to_string(&cliplog.files()[0]).unwrap(), &program());
    cliplog.run(&["service", "uninstall"]);
    assert!(cliplog.files().is_empty());
}

#[test]
fn an_entry_that_goes_through_another_program_stays() {
    let cases = [
        (
            "cursor",
            ".cursor/mcp.json",
            r#"{"mcpServers": {"cliplog": {"command": "ssh", "args": ["desk", "cliplog", "mcp"]}}}"#,
        ),
        (
            "codex",
            ".codex/config.toml",
            "[mcp_servers.cliplog]\ncommand = 'ssh'\nargs = ['desk', 'cliplog', 'mcp']\n",
        ),
    ];
    for (client, file, before) in cases {
        let cliplog = Cliplog::new(PROGRAM);
        let path = cliplog.folder().join(file);
        fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(&path, before)).unwrap();
        assert_holds(&cliplog.run(&["setup", client]), "already");
        assert_eq!(fs::read_to_string(&path).unwrap(), before);
    }
}
