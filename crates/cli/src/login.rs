//! Starting the daemon and the window at login, and the window's place in the launcher.

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use cliplog_protocol::Folders;
use quick_xml::escape::escape;

use crate::home::Home;
use crate::program;

const HAS_WINDOW: bool = cfg!(feature = "window");
const RESIDENT_WINDOW: &str = "window --hidden --foreground";
const LAUNCHER_FILE: &str = "applications/cliplog.desktop";
const STARTUP_FOLDER: &str = r"Microsoft\Windows\Start Menu\Programs\Startup";
/// Earlier versions left these in the Startup folder.
const OLD_SCRIPTS: [&str; 2] = ["cliplog.cmd", "cliplog-window.cmd"];

struct Item {
    path: PathBuf,
    /// The file's text, or a shortcut's arguments.
    text: String,
    is_for_window: bool,
}

impl Item {
    #[cfg(windows)]
    fn save(&self) -> Result<()> {
        crate::shortcut::save(&self.path, &program()?, &self.text)
    }

    #[cfg(not(windows))]
    fn save(&self) -> Result<()> {
        crate::files::replace(&self.path, &self.text)
    }

    /// A desktop's own settings switch an entry off with one of these lines.
    #[cfg(feature = "window")]
    fn is_on(&self) -> bool {
        let switches_off = |line: &str| {
            ["Hidden=true", "X-GNOME-Autostart-enabled=false"].contains(&&*line.replace(' ', ""))
        };
        fs::read(&self.path).is_ok_and(|bytes| !String::from_utf8_lossy(&bytes).lines().any(switches_off))
    }
}

fn program() -> Result<String> {
    let program = program::lasting_path(&Folders::find()?)?.to_string_lossy().into_owned();
    ensure!(
        !program.contains(char::is_control),
        "the program's path has a control character; move it to another folder"
    );
    Ok(program)
}

/// The daemon's comes first.
fn items() -> Result<Vec<Item>> {
    let home = Home::find()?;
    let program = program()?;
    let item = |path, text, is_for_window| Item { path, text, is_for_window };
    Ok(match env::consts::OS {
        "windows" => {
            let startup = home.settings().join(STARTUP_FOLDER);
            vec![
                item(startup.join("cliplog.lnk"), "start".into(), false),
                item(startup.join("cliplog-window.lnk"), "window --hidden".into(), true),
            ]
        }
        "macos" => {
            let agent = |label: &str, arguments, is_for_window| {
                let path = home.join(&format!("Library/LaunchAgents/{label}.plist"));
                item(path, launch_agent(&program, label, arguments), is_for_window)
            };
            vec![agent("cliplog", "daemon", false), agent("cliplog-window", RESIDENT_WINDOW, true)]
        }
        // systemd's own sessions run XDG autostart entries too.
        _ => {
            let autostart = home.settings().join("autostart");
            let launcher = home.folder("XDG_DATA_HOME", ".local/share").join(LAUNCHER_FILE);
            let listed = "GenericName=Clipboard history\nIcon=edit-paste\nCategories=Utility;\n\
                Keywords=clipboard;copy;paste;snippets;\nStartupWMClass=cliplog";
            vec![
                item(
                    autostart.join("cliplog.desktop"),
                    desktop_entry(&program, "daemon", "NoDisplay=true"),
                    false,
                ),
                item(
                    autostart.join("cliplog-window.desktop"),
                    desktop_entry(&program, RESIDENT_WINDOW, "NoDisplay=true"),
                    true,
                ),
                item(launcher, desktop_entry(&program, "window", listed), true),
            ]
        }
    })
}

fn old_scripts() -> Result<[PathBuf; 2]> {
    let startup = Home::find()?.settings().join(STARTUP_FOLDER);
    Ok(OLD_SCRIPTS.map(|name| startup.join(name)))
}

fn launch_agent(program: &str, label: &str, arguments: &str) -> String {
    let arguments = String::from_iter(arguments.split(' ').map(|word| format!("<string>{word}</string>")));
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<plist version=\"1.0\"><dict>\n\
         <key>Label</key><string>{label}</string>\n\
         <key>ProgramArguments</key><array><string>{}</string>{arguments}</array>\n\
         <key>AssociatedBundleIdentifiers</key><string>cliplog</string>\n\
         <key>ProcessType</key><string>Interactive</string>\n\
         <key>RunAtLoad</key><true/>\n</dict></plist>\n",
        escape(program)
    )
}

/// Exec is unescaped twice: as a value, then as a command line.
fn quoted_for_exec(program: &str) -> String {
    let quoted =
        ['\\', '"', '`', '$'].iter().fold(program.to_owned(), |text, c| text.replace(*c, &format!("\\{c}")));
    quoted.replace('\\', "\\\\").replace('%', "%%")
}

fn desktop_entry(program: &str, arguments: &str, more: &str) -> String {
    let quoted = quoted_for_exec(program);
    // GLib looks for the program before it undoes `%%`, and systemd takes no quote in a program's name.
    let runner = if program.contains(['%', '\'', '"']) { "/usr/bin/env " } else { "" };
    format!(
        "[Desktop Entry]\nType=Application\nName=cliplog\nExec={runner}\"{quoted}\" {arguments}\n{more}\n"
    )
}

/// The launcher's file stays, since portals know the window by it.
#[cfg(feature = "window")]
pub fn switch_off() -> Result<()> {
    remove(all_paths()?.filter(|path| !path.ends_with(LAUNCHER_FILE))).map(drop)
}

#[cfg(feature = "window")]
pub fn is_installed() -> bool {
    items().is_ok_and(|items| items.iter().all(Item::is_on))
}

/// An item that starts an older version from another place would find a history that it cannot open.
/// Only the path in it is changed, since the user may have edited the rest.
pub fn follow_upgrade(folders: &Folders) -> Result<()> {
    let items = items()?;
    if old_scripts()?.iter().any(|script| script.exists()) {
        return save(items.into_iter().filter(|item| !item.is_for_window)).map(drop);
    }
    for Item { path, .. } in items {
        let Ok(text) = fs::read_to_string(&path) else { continue };
        let Some(saved) = saved_program(&text).filter(|saved| !is_up_to_date(saved)) else { continue };
        let program = program::keep_unasked(folders)?;
        let changed = text.replacen(saved, &escaped(&program.to_string_lossy()), 1);
        if changed != text {
            crate::files::replace(&path, &changed)
                .with_context(|| format!("cannot change {}", path.display()))?;
        }
    }
    Ok(())
}

/// The program's path in a desktop entry or a launchd agent, as it is written there.
fn saved_program(text: &str) -> Option<&str> {
    let (before, after) =
        if cfg!(target_os = "macos") { ("<string>/", "/cliplog<") } else { ("\"/", "/cliplog\"") };
    let end = text.find(after)? + after.len() - 1;
    let start = text[..end].rfind(before)? + before.len() - 1;
    Some(&text[start..end])
}

fn escaped(program: &str) -> String {
    if cfg!(target_os = "macos") { escape(program).into_owned() } else { quoted_for_exec(program) }
}

fn is_up_to_date(saved: &str) -> bool {
    if program().is_ok_and(|own| escaped(&own) == saved) {
        return true;
    }
    let Ok(output) = Command::new(saved).arg("--version").output() else { return false };
    let printed = String::from_utf8_lossy(&output.stdout);
    printed.split_whitespace().last().is_some_and(|version| !program::is_older(version))
}

/// systemd garbles these in an autostart entry, however they are quoted.
pub fn path_troubles_systemd() -> bool {
    cfg!(target_os = "linux") && program().is_ok_and(|path| path.contains(['$', '`', '\\']))
}

/// Returns the files that it wrote.
pub fn install() -> Result<Vec<PathBuf>> {
    save(items()?.into_iter())
}

fn save(items: impl Iterator<Item = Item>) -> Result<Vec<PathBuf>> {
    let wanted = items.filter(|item| HAS_WINDOW || !item.is_for_window);
    let write = |item: Item| {
        program::keep(&Folders::find()?)?;
        item.save().with_context(|| format!("cannot change {}", item.path.display()))?;
        Ok(item.path)
    };
    let written = wanted.map(write).collect::<Result<_>>()?;
    remove(old_scripts()?.into_iter())?;
    Ok(written)
}

/// Returns the files that it removed.
pub fn uninstall() -> Result<Vec<PathBuf>> {
    remove(all_paths()?)
}

fn all_paths() -> Result<impl Iterator<Item = PathBuf>> {
    Ok(items()?.into_iter().map(|item| item.path).chain(old_scripts()?))
}

fn remove(paths: impl Iterator<Item = PathBuf>) -> Result<Vec<PathBuf>> {
    let remove = |path: PathBuf| {
        fs::remove_file(&path).with_context(|| format!("cannot change {}", path.display()))?;
        Ok(path)
    };
    paths.filter(|path| path.exists()).map(remove).collect()
}
