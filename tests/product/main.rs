//! The real program, driven from outside. Tests that need other programs are ignored unless asked for.

#[macro_use]
mod common;

mod assistant;
mod commands;
mod guest_view;
mod history_tools;
mod http;
mod live_tools;
mod protocol;
mod rules;
mod schemas;
mod setup;
mod storage;
mod tokens;
mod transfer;

#[cfg(unix)]
mod lifecycle;

#[cfg(target_os = "linux")]
mod desktop {
    mod capture;
    mod clients;
    mod picker;
    mod platforms;
    mod privacy;
    mod recognition;
    mod rules;
    mod session;
    mod text;
}
