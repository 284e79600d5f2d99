//! What the importers need of the program that runs them.

use std::io;
use std::path::PathBuf;

use anyhow::Result;

pub trait Host {
    /// For what the user should know, and that ends nothing.
    fn tell(&self, message: &str);

    fn home(&self) -> Result<PathBuf>;

    /// The folder that an environment variable names, or else `usual` in the home folder.
    fn folder(&self, variable: &str, usual: &str) -> Result<PathBuf>;

    /// Has `clean_up` run before an interrupt ends the program.
    fn on_interrupt(&self, clean_up: Box<dyn FnOnce() + Send>) -> io::Result<()>;
}
