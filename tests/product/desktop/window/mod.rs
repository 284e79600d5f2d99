//! The window, with real keys, beside real applications.

mod desk;

mod commands;
mod pasting;
mod resident;
mod settings;
mod shell;
