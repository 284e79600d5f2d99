//! `setup` and `service`.

use anyhow::Result;

use crate::arguments::{Assistant, Service};
use crate::assistants::Connection;
use crate::login;
use crate::terminal::{block, print, tell};

pub fn service(command: Service) -> Result<()> {
    let (paths, done) = match command {
        Service::Install => (login::install()?, "Wrote"),
        Service::Uninstall => (login::uninstall()?, "Removed"),
    };
    for path in &paths {
        print(format_args!("{done} {}.", path.display()))?;
    }
    if matches!(command, Service::Install) && login::path_troubles_systemd() {
        tell(
            "a session that systemd runs cannot start a path with $, ` or \\ in it; move cliplog to another folder",
        );
    }
    let now = if cfg!(feature = "window") {
        "`cliplog start` and `cliplog window` start"
    } else {
        "`cliplog start` starts"
    };
    match command {
        Service::Install => print(format_args!("cliplog starts at your next login; {now} it now."))?,
        Service::Uninstall if paths.is_empty() => print("It was not installed.")?,
        Service::Uninstall => print("It no longer starts at login. `cliplog uninstall` removes the rest.")?,
    }
    Ok(())
}

pub fn run(client: Assistant, dry_run: bool) -> Result<()> {
    let connection = Connection::plan(client)?;
    let path = connection.path.display();
    if !dry_run {
        connection.make()?;
    }
    if connection.is_made() {
        return Ok(print(format_args!("{path} has cliplog already."))?);
    }
    print(format_args!("{path}:"))?;
    show_change(&connection.before.text, &connection.after)?;
    if !dry_run {
        print("Saved. Restart the assistant to connect it.")?;
    }
    Ok(())
}

/// The edit is in one place, so the lines between the common start and end are the change.
fn show_change(before: &str, after: &str) -> std::io::Result<()> {
    let [before, after] = [before, after].map(|text| Vec::from_iter(text.lines()));
    let start = before.iter().zip(&after).take_while(|(a, b)| a == b).count();
    let end =
        before[start..].iter().rev().zip(after[start..].iter().rev()).take_while(|(a, b)| a == b).count();
    [('-', before), ('+', after)].into_iter().try_for_each(|(sign, lines)| {
        lines[start..lines.len() - end]
            .iter()
            .try_for_each(|line| print(format_args!("{sign} {}", block(line))))
    })
}
