//! `service`: starting the daemon at login.

use std::path::PathBuf;
use std::{env, fs};

use anyhow::{Context, Result};
use quick_xml::escape::escape;

use crate::arguments::Service;
use crate::home::Home;
use crate::terminal::print;

/// The file that the system runs at login, and what it holds.
/// On Linux it is an XDG autostart entry, which systemd's own sessions run too.
fn login_item(program: &str) -> Result<(PathBuf, String)> {
    let home = Home::find()?;
    Ok(match env::consts::OS {
        "windows" => (
            home.settings().join(r"Microsoft\Windows\Start Menu\Programs\Startup\cliplog.cmd"),
            format!("@chcp 65001 >nul\r\n@\"{}\" start\r\n", program.replace('%', "%%")),
        ),
        "macos" => (
            home.join("Library/LaunchAgents/cliplog.plist"),
            format!(
                "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<plist version=\"1.0\"><dict>\n\
                 <key>Label</key><string>cliplog</string>\n\
                 <key>ProgramArguments</key><array><string>{}</string><string>daemon</string></array>\n\
                 <key>RunAtLoad</key><true/>\n</dict></plist>\n",
                escape(program)
            ),
        ),
        _ => {
            // Exec is unescaped twice: as a value, then as a command line.
            let quoted = ['\\', '"', '`', '$']
                .iter()
                .fold(program.to_owned(), |text, c| text.replace(*c, &format!("\\{c}")));
            let quoted = quoted.replace('\\', "\\\\").replace('%', "%%");
            let entry = format!(
                "[Desktop Entry]\nType=Application\nName=cliplog\nExec=\"{quoted}\" daemon\nNoDisplay=true\n"
            );
            (home.settings().join("autostart/cliplog.desktop"), entry)
        }
    })
}

pub fn run(command: Service) -> Result<()> {
    let (path, text) = login_item(&env::current_exe()?.to_string_lossy())?;
    let failed = || format!("cannot change {}", path.display());
    Ok(print(match command {
        Service::Install => {
            super::setup::replace(&path, &text).with_context(failed)?;
            format!(
                "Wrote {}. cliplog starts at your next login; `cliplog start` starts it now.",
                path.display()
            )
        }
        Service::Uninstall if !path.exists() => "It was not installed.".into(),
        Service::Uninstall => {
            fs::remove_file(&path).map(|()| format!("Removed {}.", path.display())).with_context(failed)?
        }
    })?)
}
