//! One secret in the system's keyring. A locked keyring is an error: a daemon must not hang on a prompt.

use std::sync::mpsc;
use std::thread;
use std::time::Duration;

/// Long enough to answer the prompt that macOS can show.
const TIMEOUT: Duration = Duration::from_secs(if cfg!(target_os = "macos") { 50 } else { 10 });

pub(super) fn get(item: &str) -> Result<String, String> {
    in_time(item, platform::get)
}

pub(super) fn remove(item: &str) -> Result<(), String> {
    in_time(item, platform::remove)
}

pub(super) fn set(item: &str, secret: String) -> Result<(), String> {
    in_time(item, move |item| platform::set(item, &secret))
}

fn in_time<T: Send + 'static>(
    item: &str,
    work: impl FnOnce(&str) -> Result<T, String> + Send + 'static,
) -> Result<T, String> {
    let item = item.to_owned();
    let (sender, answer) = mpsc::channel();
    thread::Builder::new()
        .spawn(move || drop(sender.send(work(&item))))
        .map_err(|error| error.to_string())?;
    answer.recv_timeout(TIMEOUT).unwrap_or(Err("it does not answer".into()))
}

#[cfg(target_os = "linux")]
mod platform {
    use std::collections::HashMap;

    use secret_service::EncryptionType;
    use secret_service::blocking::{Item, SecretService};

    type Result<T> = std::result::Result<T, String>;

    const LOCKED: &str = "it is locked";

    fn attributes(item: &str) -> HashMap<&str, &str> {
        HashMap::from([("service", "cliplog"), ("account", item)])
    }

    fn describe(error: secret_service::Error) -> String {
        error.to_string()
    }

    fn with_item<T>(item: &str, work: impl FnOnce(&Item) -> Result<T>) -> Result<T> {
        let service = SecretService::connect(EncryptionType::Dh).map_err(describe)?;
        let found = service.search_items(attributes(item)).map_err(describe)?;
        match found.unlocked.first() {
            Some(item) => work(item),
            None if found.locked.is_empty() => Err("it does not hold the key, or is locked".into()),
            None => Err(LOCKED.into()),
        }
    }

    pub fn get(item: &str) -> Result<String> {
        with_item(
            item,
            |item| Ok(String::from_utf8_lossy(&item.get_secret().map_err(describe)?).into_owned()),
        )
    }

    pub fn remove(item: &str) -> Result<()> {
        with_item(item, |item| item.delete().map_err(describe))
    }

    pub fn set(item: &str, secret: &str) -> Result<()> {
        let service = SecretService::connect(EncryptionType::Dh).map_err(describe)?;
        let collection = service.get_default_collection().map_err(describe)?;
        if collection.is_locked().map_err(describe)? {
            return Err(LOCKED.into());
        }
        let label = "cliplog master key";
        let created = collection.create_item(label, attributes(item), secret.as_bytes(), true, "text/plain");
        created.map(drop).map_err(describe)
    }
}

#[cfg(any(windows, target_os = "macos"))]
mod platform {
    fn with_entry<T>(
        item: &str,
        work: impl FnOnce(keyring::Entry) -> keyring::Result<T>,
    ) -> Result<T, String> {
        keyring::Entry::new("cliplog", item).and_then(work).map_err(|error| error.to_string())
    }

    pub fn get(item: &str) -> Result<String, String> {
        with_entry(item, |entry| entry.get_password())
    }

    pub fn remove(item: &str) -> Result<(), String> {
        with_entry(item, |entry| entry.delete_credential())
    }

    pub fn set(item: &str, secret: &str) -> Result<(), String> {
        with_entry(item, |entry| entry.set_password(secret))
    }
}
