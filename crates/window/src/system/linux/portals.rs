//! What GNOME and KDE give only through portals: hotkeys, the paste key, and the colour scheme.

use std::collections::HashMap;
use std::io::Write;
use std::path::PathBuf;
use std::time::{Duration, Instant};
use std::{fs, thread};

use anyhow::{Context, Result, ensure};
use ashpd::desktop::PersistMode;
use ashpd::desktop::global_shortcuts::{GlobalShortcuts, NewShortcut};
use ashpd::desktop::remote_desktop::{DeviceType, KeyState, RemoteDesktop, SelectDevicesOptions};
use ashpd::desktop::settings::{ColorScheme, Settings};
use ashpd::zbus::{self, Connection};
use cliplog_protocol::Folders;
use futures_lite::StreamExt;
use futures_lite::future::block_on;

use super::keymap::{self, Keymap};
use crate::APP_ID;
use crate::hotkey::{Binding, Hotkey, HotkeyKey, Purpose};
use crate::signal::{Pressed, Signal, Signals};

/// Keys' codes in Linux, which are 8 below those of X11.
const CONTROL_KEY: i32 = 29;
const US_V_KEY: i32 = 47;
const X11_OFFSET: i32 = 8;
/// Nothing here tells when the application has the focus back.
const FOCUS_DELAY: Duration = Duration::from_millis(150);
/// Nor when the keys of a hotkey are up.
const RELEASE_DELAY: Duration = Duration::from_millis(600);
/// After that long the desktop has most likely asked again, and the focus may be anywhere.
const CONSENT_TIMEOUT: Duration = Duration::from_secs(2);
const KEPT_BY_DESKTOP: &str =
    "The desktop keeps cliplog's hotkeys among its own shortcuts. Change them there.";
const SIGN_NAMES: [(char, &str); 11] = [
    ('`', "grave"),
    ('-', "minus"),
    ('=', "equal"),
    ('[', "bracketleft"),
    (']', "bracketright"),
    ('\\', "backslash"),
    (';', "semicolon"),
    ('\'', "apostrophe"),
    (',', "comma"),
    ('.', "period"),
    ('/', "slash"),
];

/// Newer portals keep their grants by an app id, which must be given first. Older ones lack the call.
async fn connect() -> Result<Connection> {
    let bus = Connection::session().await?;
    let registry = Some("org.freedesktop.host.portal.Registry");
    let arguments = (APP_ID, HashMap::<&str, zbus::Variant>::new());
    let portal = Some("org.freedesktop.portal.Desktop");
    drop(bus.call_method(portal, "/org/freedesktop/portal/desktop", registry, "Register", &arguments).await);
    Ok(bus)
}

pub fn watch_theme(signals: Signals) {
    if std::env::var("GTK_THEME").is_ok_and(|theme| theme.to_lowercase().contains("dark")) {
        return signals.send(Signal::PrefersDark(true));
    }
    let watch = async move {
        let settings = Settings::with_connection(connect().await?).await?;
        let mut changes = std::pin::pin!(settings.receive_color_scheme_changed().await?);
        let mut scheme = Some(settings.color_scheme().await?);
        while let Some(now) = scheme {
            signals.send(Signal::PrefersDark(now == ColorScheme::PreferDark));
            scheme = changes.next().await;
        }
        anyhow::Ok(())
    };
    thread::spawn(|| block_on(watch).inspect_err(|error| tracing::debug!("no colour scheme: {error}")));
}

/// The form of the freedesktop shortcuts specification.
fn trigger_of(hotkey: Hotkey) -> String {
    let modifiers =
        [(hotkey.control, "CTRL+"), (hotkey.alt, "ALT+"), (hotkey.shift, "SHIFT+"), (hotkey.logo, "LOGO+")];
    let modifiers =
        String::from_iter(modifiers.into_iter().filter_map(|(is_held, name)| is_held.then_some(name)));
    let key = match hotkey.key {
        HotkeyKey::Character(c) => {
            SIGN_NAMES.iter().find(|(sign, _)| *sign == c).map_or(c.into(), |(_, name)| (*name).into())
        }
        HotkeyKey::Function(number) => format!("F{number}"),
        HotkeyKey::Space => "space".into(),
        HotkeyKey::Insert => "Insert".into(),
    };
    modifiers + &key
}

/// The desktop asks the user once, and from then on keeps the keys among its own settings.
pub fn offer_hotkeys(bindings: Vec<Binding>, signals: Signals) {
    let serve = async move {
        let portal = GlobalShortcuts::with_connection(connect().await?).await?;
        let mut activations = std::pin::pin!(portal.receive_activated().await?);
        let session = portal.create_session(Default::default()).await?;
        let shortcut = |binding: &Binding| {
            let description = match binding.purpose {
                Purpose::Open => "Open the clipboard history",
                Purpose::PasteNext => "Paste the next entry of the queue",
            };
            NewShortcut::new(binding.purpose.setting(), description)
                .preferred_trigger(&*trigger_of(binding.hotkey))
        };
        let shortcuts = Vec::from_iter(bindings.iter().map(shortcut));
        portal.bind_shortcuts(&session, &shortcuts, None, Default::default()).await?.response()?;
        signals.send(Signal::HotkeysBound(KEPT_BY_DESKTOP));
        while let Some(activated) = activations.next().await {
            let mut purposes = bindings.iter().map(|binding| binding.purpose);
            let Some(purpose) = purposes.find(|purpose| purpose.setting() == activated.shortcut_id()) else {
                continue;
            };
            let token =
                activated.options().get("activation_token").and_then(|token| token.clone().try_into().ok());
            signals.send(Signal::Hotkey(Pressed { purpose, keyboard: None, token }));
        }
        anyhow::Ok(())
    };
    thread::spawn(|| block_on(serve).inspect_err(|error| tracing::info!("no hotkeys by a portal: {error}")));
}

/// Holds the token of the user's consent to key presses.
pub fn token_file(folders: &Folders) -> PathBuf {
    folders.state.join("paste-permission")
}

/// The desktop shows its question, and this returns once that is answered.
pub fn ask_to_paste(folders: &Folders) -> Result<()> {
    block_on(press(folders, &[])).context("The desktop did not allow pasting")
}

pub fn paste(folders: &Folders, follows_hotkey: bool) -> Result<()> {
    thread::sleep(if follows_hotkey { RELEASE_DELAY } else { FOCUS_DELAY });
    // Xwayland has the user's layouts. Toolkits take the key of V in any of them.
    let keymap = keymap::connect().and_then(|(connection, _)| Keymap::load(&connection));
    let x11_key = keymap.ok().and_then(|keymap| keymap.key_of(keymap::V));
    let v_key = x11_key.map_or(US_V_KEY, |key| i32::from(key) - X11_OFFSET);
    block_on(press(folders, &[CONTROL_KEY, v_key]))
}

/// The session lasts only for these keys, so the desktop shows no lasting sign of remote control.
async fn press(folders: &Folders, keys: &[i32]) -> Result<()> {
    let portal = RemoteDesktop::with_connection(connect().await?).await?;
    let session = portal.create_session(Default::default()).await?;
    let token = fs::read_to_string(token_file(folders)).ok();
    let devices = SelectDevicesOptions::default().set_devices(DeviceType::KEYBOARD);
    let devices =
        devices.set_persist_mode(PersistMode::ExplicitlyRevoked).set_restore_token(token.as_deref());
    portal.select_devices(&session, devices).await?.response()?;
    let asked_at = Instant::now();
    let answer = portal.start(&session, None, Default::default()).await;
    // A token works once. Where it is refused, the next paste must not bring the question up again.
    drop(fs::remove_file(token_file(folders)));
    let granted = answer?.response()?;
    ensure!(granted.devices().contains(DeviceType::KEYBOARD), "it gave no keyboard");
    let token = granted.restore_token().context("it would ask again at each paste")?;
    Folders::private_file().truncate(true).open(token_file(folders))?.write_all(token.as_bytes())?;
    ensure!(
        keys.is_empty() || asked_at.elapsed() < CONSENT_TIMEOUT,
        "the desktop asked for its permission again"
    );
    let presses = keys.iter().map(|&key| (key, KeyState::Pressed));
    for (key, state) in presses.chain(keys.iter().rev().map(|&key| (key, KeyState::Released))) {
        portal.notify_keyboard_keycode(&session, key, state, Default::default()).await?;
    }
    Ok(session.close().await?)
}
