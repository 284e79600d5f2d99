//! `doctor`: each part of the set-up, and what to do where it is wrong.

use anyhow::{Result, ensure};
use cliplog_protocol::model::{Check, OwnerStatus};
use cliplog_protocol::{Client, Folders, Greeting, GuestClient, Session, VERSION, call};
use cliplog_service::{Config, keys};

use crate::client::{connect, unreachable};
use crate::program;
use crate::terminal::{plural, print, print_json};

type Finding = Result<String, String>;

pub fn run(with_self_test: bool, json: bool) -> Result<()> {
    let folders = Folders::find()?;
    let mut client = connect(&folders).map_err(|error| unreachable(error).to_string());
    let status = client.as_mut().ok().and_then(|client| client.call(call::Status).ok()?.ok());
    let mut findings = vec![
        ("session", session()),
        ("config", Config::load(&folders.config_file()).map(|_| folders.config_file().display().to_string())),
        ("daemon", client.as_ref().map_err(Clone::clone).and_then(daemon)),
        ("key", key(&folders)),
        ("permissions", permissions(&folders)),
        ("model", crate::model::finding(&folders)),
    ];
    if let Some(status) = status {
        let sync = super::sync::findings(status.sync.clone());
        findings.extend(of_daemon(status).into_iter().chain(sync));
        findings.push(("guests", guest_socket(&folders)));
    }
    findings.extend(crate::window::finding(&folders).map(|finding| ("window", finding)));
    let mut findings =
        Vec::from_iter(findings.into_iter().map(|(check, finding)| (check.to_owned(), finding)));
    if with_self_test {
        findings.extend(self_test(client).unwrap_or_else(|why| vec![("self-test".into(), Err(why))]));
    }
    for (check, finding) in &findings {
        let (Ok(detail) | Err(detail)) = finding;
        if json {
            print_json(&serde_json::json!({"check": check, "ok": finding.is_ok(), "detail": detail}))?;
        } else {
            let verdict = if finding.is_ok() { "ok" } else { "WRONG" };
            print(format_args!("{verdict:<5} {check:<11} {detail}"))?;
        }
    }
    let wrong = findings.iter().filter(|(_, finding)| finding.is_err()).count();
    ensure!(wrong == 0, "{} fixing", plural(wrong, "part needs", "parts need"));
    Ok(())
}

/// The daemon runs it, since its access to the clipboard is what counts.
fn self_test(client: Result<Client, String>) -> Result<Vec<(String, Finding)>, String> {
    let answer = client?.call(call::SelfTest).map_err(|error| unreachable(error).to_string())?;
    let finding = |Check { name, problem }| (name, problem.map_or(Ok("passed".into()), Err));
    Ok(answer.map_err(|error| error.to_string())?.into_iter().map(finding).collect())
}

fn daemon(client: &Client) -> Finding {
    let Greeting { version, pid } = &client.daemon;
    if program::is_older(version) {
        Err(format!("version {version} is older than this program; run `cliplog stop`, then `cliplog start`"))
    } else if version == VERSION {
        Ok(format!("pid {pid}"))
    } else {
        Ok(format!("pid {pid}, of version {version}; this program is only {VERSION}"))
    }
}

fn session() -> Finding {
    let Session { display, wayland_display, .. } = Session::from_env();
    match (cliplog_api::environment::text("CLIPLOG_BACKEND"), wayland_display.or(display)) {
        (Some(backend), _) => Ok(format!("CLIPLOG_BACKEND is {backend}")),
        (_, Some(display)) => Ok(format!("display {display}")),
        _ if !cfg!(target_os = "linux") => Ok(std::env::consts::OS.into()),
        _ => Err(
            "no display is set; run this in a desktop, or set CLIPLOG_BACKEND=memory for a private clipboard"
                .into(),
        ),
    }
}

fn guest_socket(folders: &Folders) -> Finding {
    let path = folders.guest_socket();
    match GuestClient::connect(&path) {
        Ok(_) => Ok(path.display().to_string()),
        Err(error) => Err(format!("{}: {error}; run `cliplog stop`, then `cliplog start`", path.display())),
    }
}

fn key(folders: &Folders) -> Finding {
    match keys::check(folders) {
        Err(_) if !folders.data.exists() => Ok("none yet; the first start makes one".into()),
        checked => checked.map(|()| keys::place(folders).to_string()).map_err(|error| error.to_string()),
    }
}

fn permissions(folders: &Folders) -> Finding {
    let is_open = |path: &&std::path::PathBuf| {
        #[cfg(unix)]
        return path.metadata().is_ok_and(|found| std::os::unix::fs::MetadataExt::mode(&found) & 0o077 != 0);
        #[cfg(windows)]
        return !folders.is_isolated && std::env::home_dir().is_none_or(|home| !path.starts_with(home));
    };
    match [&folders.state, &folders.data, &folders.state.join("master.key")].into_iter().find(is_open) {
        Some(path) => {
            Err(format!("others may reach {}; take their access away (chmod go-rwx)", path.display()))
        }
        None => Ok("private to you".into()),
    }
}

fn of_daemon(full: OwnerStatus) -> [(&'static str, Finding); 3] {
    let backend = match full.status.reason {
        Some(reason) if full.status.paused => Ok(reason),
        Some(reason) if full.status.backend == "none" => {
            Err(format!("{reason}; run `cliplog stop` and `cliplog start` in the desktop"))
        }
        Some(reason) => Err(format!("{reason}; recording resumes by itself once that is fixed")),
        None => Ok(format!("recording {}", full.status.backend)),
    };
    let recogniser = match full.recognition.as_str() {
        "missing" => "not installed; install tesseract to search the text in images".into(),
        _ => full.recognition,
    };
    let listener =
        full.api.map_or(Ok("off".into()), |api| api.problem.map_or(Ok(format!("port {}", api.port)), Err));
    [("backend", backend), ("recogniser", Ok(recogniser)), ("listener", listener)]
}
