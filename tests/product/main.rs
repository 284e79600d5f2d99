//! The real program, driven from outside. Tests that need other programs are ignored unless asked for.

#[macro_use]
mod common;

mod architecture;
mod assistant;
mod commands;
mod credentials;
mod forgetting;
mod guest_rules;
mod guest_view;
mod history_tools;
mod http;
mod importers;
mod large;
mod leniency;
mod limits;
mod live_tools;
mod max_chars;
#[cfg(feature = "model")]
mod meaning;
mod migration;
#[cfg(feature = "model")]
mod models;
mod protocol;
mod rescue;
mod rules;
mod schemas;
mod self_test;
mod setup;
mod snippets;
mod storage;
#[cfg(feature = "sync")]
mod sync;
mod tokens;
#[cfg(feature = "model")]
mod toy_model;
mod transfer;
mod two_histories;
mod variables;
mod ways_in;

#[cfg(target_os = "linux")]
mod clock;
#[cfg(target_os = "linux")]
mod faults;
#[cfg(unix)]
mod guest_socket;
#[cfg(unix)]
mod lifecycle;
#[cfg(target_os = "linux")]
mod packages;
#[cfg(unix)]
mod uninstall;
#[cfg(target_os = "linux")]
mod upgrade;
#[cfg(windows)]
mod windows;

#[cfg(target_os = "linux")]
mod desktop {
    mod applications;
    mod bursts;
    mod capture;
    mod clients;
    mod own_formats;
    mod picker;
    mod platforms;
    mod privacy;
    mod recognition;
    mod remote;
    mod rules;
    mod selections;
    mod session;
    mod sources;
    mod text;
    #[cfg(feature = "window")]
    mod window;
    mod xwayland;
}
