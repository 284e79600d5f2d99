//! The picker in a real terminal, which tmux provides.

use crate::common::*;

struct Terminal<'c>(&'c Cliplog);

impl<'c> Terminal<'c> {
    fn open(cliplog: &'c Cliplog) -> Self {
        Self::open_with(cliplog, "")
    }

    /// The shell around the picker says afterwards how it ended, and whether the terminal's modes came back.
    fn open_with(cliplog: &'c Cliplog, arguments: &str) -> Self {
        let script = format!(
            r#"before=$(stty -g); sh -c 'echo $$ >~/pid; exec "$0" {arguments}' "$0"; echo status $?
               [ "$(stty -g)" = "$before" ] && echo restored; sleep 600"#
        );
        let terminal = Self(cliplog);
        terminal.tmux(&["new-session", "-d", "-x", "110", "-y", "24", "sh", "-c", &script, PROGRAM]);
        terminal.shows("enter copy");
        terminal
    }

    fn tmux(&self, words: &[&str]) -> String {
        let mut command = self.0.beside("tmux");
        let output = output_of(
            command.env("LANG", "C.UTF-8").arg("-S").arg(self.0.folder().join("tmux")).args(words),
            b"",
        );
        String::from_utf8(output.stdout).unwrap()
    }

    fn press(&self, keys: &[&str]) {
        self.tmux(&[&["send-keys"], keys].concat());
    }

    fn screen(&self) -> String {
        self.tmux(&["capture-pane", "-p"])
    }

    #[track_caller]
    fn shows(&self, text: &str) {
        eventually(text, || self.screen().contains(text));
    }

    #[track_caller]
    fn assert_restored(self) {
        self.shows("restored");
        assert_eq!(self.tmux(&["display-message", "-p", "#{alternate_on} #{cursor_flag}"]), "0 1\n");
    }
}

impl Drop for Terminal<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}", self.screen());
        }
        self.tmux(&["kill-server"]);
        // The next server must not meet this one as it exits.
        drop(std::fs::remove_file(self.0.folder().join("tmux")));
    }
}

#[test]
#[ignore = "needs tmux"]
fn a_description_or_the_mode_finds_by_meaning() {
    let cliplog = in_memory();
    ["unpack --all", "other"].into_iter().for_each(|text| _ = cliplog.copy(text));
    let terminal = Terminal::open(&cliplog);
    terminal.press(&["that command for unpacking"]);
    terminal.shows("so by meaning");
    terminal.press(&["C-u", "C-f", "C-f", "C-f", "unpacked zebra"]);
    terminal.shows("meaning > unpacked zebra");
    terminal.press(&["Enter"]);
    eventually("it is copied", || cliplog.run(&["paste"]) == "unpack --all");
}

#[test]
#[ignore = "needs tmux"]
fn it_searches_masks_and_survives_any_window() {
    let (cliplog, secret) = (in_memory(), token("a1"));
    ["東京 🙂 wide", "\x1b[2Jescape\x07", &secret].into_iter().for_each(|text| _ = cliplog.copy(text));
    let terminal = Terminal::open(&cliplog);
    ["東京 🙂 wide", "␛[2Jescape␇", "[secret: github-token]"].iter().for_each(|text| terminal.shows(text));
    assert!(!terminal.screen().contains("a1a1"));
    terminal.press(&["C-r"]);
    terminal.shows(&secret);
    cliplog.feed(&["copy", "--format", "image"], png());
    terminal.shows("▀▀");

    for [width, height] in [["1", "1"], ["8", "3"], ["60", "20"]] {
        terminal.tmux(&["resize-window", "-x", width, "-y", height]);
        terminal.press(&["Down"]);
    }
    terminal.press(&["京"]);
    eventually("it narrows", || terminal.screen().contains("> 京") && !terminal.screen().contains("escape"));
    terminal.press(&["Enter"]);
    terminal.assert_restored();
    assert_eq!(cliplog.run(&["paste"]), "東京 🙂 wide");
}

#[test]
#[ignore = "needs tmux"]
fn its_keys_change_entries() {
    let cliplog = in_memory().with("EDITOR", "sed -i s/two/2/");
    cliplog.run(&["copy", "--format", "html", "<b>rich</b>"]);
    ["one", "two", "three"].into_iter().for_each(|text| _ = cliplog.copy(text));
    cliplog.run(&["action", "set", "up", "upper"]);
    let terminal = Terminal::open(&cliplog);
    terminal.press(&["C-d", "y", "C-p", "C-o", "C-e"]);
    eventually("it is edited", || cliplog.texts() == ["2", "one", "rich"]);
    assert_has(&cliplog.json(&["show", "3"]), json!({"pinned": true, "hidden": true}));
    terminal.shows("enter copy");
    terminal.press(&["Down", "Tab", "Tab", "Enter"]);
    terminal.assert_restored();
    assert_eq!(cliplog.run(&["paste"]), "one\nrich");

    for (keys, expected) in [(&["rich", "Down", "C-t"][..], "rich"), (&["C-a", "Enter"], "RICH")] {
        let terminal = Terminal::open(&cliplog);
        terminal.press(keys);
        terminal.assert_restored();
        assert_has(&cliplog.json(&["paste"]), json!({"content": expected, "availableFormats": ["text"]}));
    }
}

#[test]
#[ignore = "needs tmux"]
fn it_has_filters_snippets_and_a_search_by_words() {
    let cliplog = in_memory();
    let entries = [
        json!({"text": "https://www.example.org/report", "app": "Web Browser"}),
        json!({"text": "https://example.net/report", "app": "Web Browser"}),
        json!({"text": "quarterly report", "app": "mail"}),
        json!({"text": "report, yearly", "app": "editor"}),
    ];
    cliplog.feed(&["import", "-"], lines(entries));
    let picks = |keys: &[&str]| {
        let terminal = Terminal::open(&cliplog);
        terminal.press(keys);
        terminal.shows("status 0");
        cliplog.run(&["paste"])
    };
    assert_eq!(picks(&["app:mail rep", "Enter"]), "quarterly report");
    assert_eq!(picks(&["ap", "Tab", "brow", "Tab", "org", "Enter"]), "https://www.example.org/report");
    assert_eq!(picks(&["site:example.net", "Enter"]), "https://example.net/report");
    assert_eq!(picks(&["yearly reprot", "Enter"]), "report, yearly");
    assert_eq!(
        picks(&["C-p", "quart", "C-n", "Q", "Enter", "C-u", "C-s", "Down", "C-Up", "Enter"]),
        "quarterly report"
    );
    assert!(cliplog.run(&["search", "--menu"]).starts_with("3  Q: quarterly report\n4  report, yearly\n"));
    assert_eq!(picks(&["C-d", "n", "Enter"]), "quarterly report");
    assert_eq!(picks(&["C-d", "y", "M-2"]), "https://example.net/report");
    assert_eq!(cliplog.texts().len(), 3);
}

#[test]
#[ignore = "needs tmux"]
fn a_choice_can_go_to_a_pipe_or_to_the_terminals_clipboard() {
    let cliplog = in_memory();
    ["exact\x1b bytes\n", "current"].into_iter().for_each(|text| _ = cliplog.copy(text));
    let terminal = Terminal::open_with(&cliplog, "pick --print --osc52 >~/choice");
    terminal.tmux(&["set", "-g", "set-clipboard", "on"]);
    terminal.press(&["Down", "Enter"]);
    terminal.shows("status 0");
    assert_eq!(std::fs::read(cliplog.folder().join("choice")).unwrap(), b"exact\x1b bytes\n");
    assert_eq!(terminal.tmux(&["save-buffer", "-"]), "exact\x1b bytes\n");
    assert_eq!(cliplog.run(&["paste"]), "current");

    cliplog.run(&["stop"]);
    terminal.tmux(&["new-window", "sh", "-c", r#"printf 'Grüße' | "$0" copy --osc52; sleep 600"#, PROGRAM]);
    eventually("the terminal has it", || terminal.tmux(&["save-buffer", "-"]) == "Grüße");
}

#[test]
#[ignore = "needs tmux"]
fn the_terminal_comes_back_on_every_exit() {
    let cliplog = in_memory();
    let exits: [&dyn Fn(&Terminal); 4] = [
        &|terminal| terminal.press(&["Escape"]),
        &|terminal| terminal.press(&["C-c"]),
        &|_| assert!(cliplog.beside("sh").args(["-c", "kill $(cat ~/pid)"]).status().unwrap().success()),
        &|terminal| terminal.press(&[&cliplog.run(&["stop"])[..1]]),
    ];
    for (exit, status) in exits.into_iter().zip([1, 1, 1, 2]) {
        let terminal = Terminal::open(&cliplog);
        exit(&terminal);
        terminal.shows(&format!("status {status}"));
        terminal.assert_restored();
    }
}

#[test]
#[ignore = "needs tmux"]
fn lists_on_a_terminal_mask_credentials_unless_they_are_revealed() {
    let (cliplog, password) = (in_memory(), "k9Vq2xLm7RtwZp3Nc");
    cliplog.copy(password);
    cliplog.run(&["var", "set", "login", password]);
    cliplog.run(&["abbreviation", "set", ";pw", password]);
    let terminal = Terminal(&cliplog);
    let lists = r#"for list in search 'search Lm7 --json' 'var list' 'abbreviation list'; do "$0" $list $1; done; echo end$1; sleep 600"#;
    for (flag, shown) in [("", "[secret: possible-password]"), ("--reveal", password)] {
        terminal.tmux(&["new-session", "-d", "-x", "200", "sh", "-c", lists, PROGRAM, flag]);
        terminal.shows(&format!("end{flag}"));
        assert_eq!(terminal.screen().matches(shown).count(), 4);
    }
    assert_holds(&cliplog.run(&["search"]), password);
}
