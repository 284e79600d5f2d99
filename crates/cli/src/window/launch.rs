//! `cliplog window`, and the other commands that need the resident window.

use std::{io, thread};

use anyhow::{Result, ensure};
use cliplog_api::environment;
use cliplog_protocol::{Folders, Session};
use cliplog_window::control::{Address, Control, Reply, Request};
use tracing::level_filters::LevelFilter;

use super::process::{self, ACTIVATION_TOKEN, ask, ask_or_start};
use super::setup::Program;
use crate::arguments::Window;
use crate::terminal::tell;
use crate::{client, logging, signals};

const NO_DISPLAY: &str = "there is no display for a window; in a terminal, use `cliplog pick`";

fn has_display() -> bool {
    !cfg!(target_os = "linux") || Session::from_env().names_a_display()
}

pub fn run(Window { hidden, foreground, quit, detach }: Window) -> Result<()> {
    ensure!(has_display(), NO_DISPLAY);
    let folders = Folders::find()?;
    if quit {
        return process::quit(&Address::here(&folders));
    }
    // Meeting an older daemon has it replaced. The window itself says so where none runs.
    if !detach {
        drop(client::connect(&folders));
    }
    let request = if hidden { Request::Reload } else { Request::Toggle(environment::text(ACTIVATION_TOKEN)) };
    if foreground && let Some(control) = Control::claim(&folders)? {
        return reside(folders, control, request, detach);
    }
    // Another window was started at the same time.
    if detach {
        return Ok(());
    }
    let (reply, is_new) = ask_or_start(&folders, &request)?;
    if is_new || hidden {
        reply.problems.iter().chain(&reply.advice).for_each(tell);
    }
    Ok(())
}

pub fn paste_next() -> Result<()> {
    ensure!(has_display(), NO_DISPLAY);
    ask_or_start(&Folders::find()?, &Request::PasteNext).map(drop)
}

/// For `doctor`. `None` on a machine with no display.
pub fn finding(folders: &Folders) -> Option<Result<String, String>> {
    has_display().then(|| match ask(&Address::here(folders), &Request::Reload) {
        Ok(None) => Ok("not running; `cliplog window` starts it, with its hotkeys".into()),
        Ok(Some(reply)) if !reply.problems.is_empty() => Err(reply.problems.join(" ")),
        Ok(Some(Reply { pid, advice: Some(advice), .. })) => Ok(format!("pid {pid}. {advice}")),
        Ok(Some(Reply { pid, .. })) => Ok(format!("pid {pid}")),
        Err(error) => Err(error.to_string()),
    })
}

fn reside(folders: Folders, control: Control, first_request: Request, detaches: bool) -> Result<()> {
    logging::start("CLIPLOG_LOG", LevelFilter::WARN)?;
    #[cfg(unix)]
    {
        use rustix::process::{Resource, Rlimit, setrlimit, setsid};
        // A core dump would hold copied text.
        setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) })?;
        // It outlives the terminal that it was started in.
        detaches.then(setsid).transpose()?;
    }
    let address = Address::here(&folders);
    // Asked to end, it first erases what it has said is forgotten.
    thread::spawn(move || -> io::Result<Reply> {
        if !detaches {
            address.ask(&first_request)?.problems.iter().for_each(tell);
        }
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        runtime.block_on(signals::until_stopped(&Default::default()))?;
        address.ask(&Request::Quit)
    });
    cliplog_window::run(folders.clone(), control, Box::new(Program(folders)))
}
