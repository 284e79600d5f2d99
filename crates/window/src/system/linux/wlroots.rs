//! The focus and the paste key on sway, Hyprland and their like.

use std::collections::HashMap;
use std::fs::File;
use std::io::Write;
use std::os::fd::AsFd;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};
use rustix::fs::{MemfdFlags, memfd_create};
use wayland_client::backend::ObjectId;
use wayland_client::globals::{GlobalListContents, registry_queue_init};
use wayland_client::protocol::wl_registry::{self, WlRegistry};
use wayland_client::protocol::wl_seat::{self, Capability, WlSeat};
use wayland_client::{Connection, Dispatch, EventQueue, Proxy, QueueHandle, WEnum, delegate_noop};
use wayland_protocols_misc::zwp_virtual_keyboard_v1::client::zwp_virtual_keyboard_manager_v1::ZwpVirtualKeyboardManagerV1 as Keyboards;
use wayland_protocols_misc::zwp_virtual_keyboard_v1::client::zwp_virtual_keyboard_v1::ZwpVirtualKeyboardV1 as Keyboard;
use wayland_protocols_wlr::foreign_toplevel::v1::client::zwlr_foreign_toplevel_handle_v1::{
    self as toplevel, ZwlrForeignToplevelHandleV1 as Toplevel,
};
use wayland_protocols_wlr::foreign_toplevel::v1::client::zwlr_foreign_toplevel_manager_v1::{
    EVT_TOPLEVEL_OPCODE, ZwlrForeignToplevelManagerV1 as Toplevels,
};

use super::chord::Chord;
use super::mouse_selection;
use crate::system::common::{Pasting, wait_for_focus};

/// A keymap of its own makes the user's layout and locks play no part.
const KEYMAP: &str = r#"xkb_keymap { xkb_keycodes { include "evdev" }; xkb_types { include "complete" };
    xkb_compat { include "complete" }; xkb_symbols { include "pc+us" }; };"#;
const XKB_TEXT: u32 = 1;
/// Each key's code in Linux, and the modifier that it holds.
const CONTROL: (u32, u32) = (29, 4);
const SHIFT: (u32, u32) = (42, 1);
const V: (u32, u32) = (47, 0);
const INSERT: (u32, u32) = (110, 0);
/// On a seat that had no keyboard, an application must first ask for the new one.
const NEW_KEYBOARD_DELAY: Duration = Duration::from_millis(150);
/// Xwayland reads a key by the keymap that it has when its client asks.
const KEYMAP_DELAY: Duration = Duration::from_millis(100);

/// What the compositor's events have told so far.
#[derive(Default)]
struct Compositor {
    app_ids: HashMap<ObjectId, String>,
    active: Option<ObjectId>,
    has_keyboard: bool,
}

pub struct Wlroots {
    queue: EventQueue<Compositor>,
    compositor: Compositor,
    seat: WlSeat,
    keyboards: Keyboards,
    /// The window that had the focus, where the compositor tells.
    application: Option<ObjectId>,
}

impl Wlroots {
    /// It fails on a compositor that has no virtual keyboards.
    pub fn now() -> Result<Self> {
        let (globals, mut queue) = registry_queue_init::<Compositor>(&Connection::connect_to_env()?)?;
        let handle = queue.handle();
        let keyboards = globals.bind(&handle, 1..=1, ())?;
        let seat = globals.bind(&handle, 1..=1, ())?;
        drop(globals.bind::<Toplevels, _, _>(&handle, 1..=1, ()));
        let mut compositor = Compositor::default();
        queue.roundtrip(&mut compositor)?;
        Ok(Self { application: compositor.active.clone(), queue, compositor, seat, keyboards })
    }

    pub fn paste(&mut self, pasting: Pasting) -> Result<()> {
        wait_for_focus(|| {
            self.queue.roundtrip(&mut self.compositor)?;
            Ok(self.compositor.active == self.application)
        })?;
        let app_id = self.application.as_ref().and_then(|window| self.compositor.app_ids.get(window));
        let chord = Chord::for_application(&Vec::from_iter(app_id.cloned()), pasting.terminals);
        let has_xwayland = std::env::var_os("DISPLAY").is_some();
        let mut press_keys = || self.press(&chord.keys([CONTROL, SHIFT, V, INSERT]));
        if chord == Chord::ShiftInsertOfSelection && has_xwayland {
            return mouse_selection::lend(
                &(pasting.text)().context("this terminal takes only text")?,
                press_keys,
            );
        }
        press_keys()
    }

    fn press(&mut self, keys: &[(u32, u32)]) -> Result<()> {
        let had_keyboard = self.compositor.has_keyboard;
        let mut keymap = File::from(memfd_create("keymap", MemfdFlags::CLOEXEC)?);
        write!(keymap, "{KEYMAP}\0")?;
        let keyboard = self.keyboards.create_virtual_keyboard(&self.seat, &self.queue.handle(), ());
        keyboard.keymap(XKB_TEXT, keymap.as_fd(), KEYMAP.len() as u32 + 1);
        self.queue.roundtrip(&mut self.compositor)?;
        if !had_keyboard {
            thread::sleep(NEW_KEYBOARD_DELAY);
        }
        let presses = keys.iter().map(|&key| (key, true));
        let releases = keys.iter().rev().map(|&key| (key, false));
        let mut held = 0;
        for ((key, modifier), is_down) in presses.chain(releases) {
            held ^= modifier;
            keyboard.key(0, key, is_down.into());
            keyboard.modifiers(held, 0, 0, 0);
        }
        self.queue.roundtrip(&mut self.compositor)?;
        thread::sleep(KEYMAP_DELAY);
        keyboard.destroy();
        self.queue.roundtrip(&mut self.compositor)?;
        Ok(())
    }
}

delegate_noop!(Compositor: Keyboards);
delegate_noop!(Compositor: Keyboard);

impl Dispatch<WlRegistry, GlobalListContents> for Compositor {
    fn event(
        _: &mut Self,
        _: &WlRegistry,
        _: wl_registry::Event,
        _: &GlobalListContents,
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
    }
}

impl Dispatch<WlSeat, ()> for Compositor {
    fn event(
        compositor: &mut Self,
        _: &WlSeat,
        event: wl_seat::Event,
        _: &(),
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
        if let wl_seat::Event::Capabilities { capabilities: WEnum::Value(capabilities) } = event {
            compositor.has_keyboard = capabilities.contains(Capability::Keyboard);
        }
    }
}

impl Dispatch<Toplevels, ()> for Compositor {
    fn event(
        _: &mut Self,
        _: &Toplevels,
        _: <Toplevels as Proxy>::Event,
        _: &(),
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
    }

    wayland_client::event_created_child!(Compositor, Toplevels, [EVT_TOPLEVEL_OPCODE => (Toplevel, ())]);
}

impl Dispatch<Toplevel, ()> for Compositor {
    fn event(
        compositor: &mut Self,
        window: &Toplevel,
        event: toplevel::Event,
        _: &(),
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
        let activated = u32::from(toplevel::State::Activated).to_ne_bytes();
        match event {
            toplevel::Event::AppId { app_id } => drop(compositor.app_ids.insert(window.id(), app_id)),
            toplevel::Event::State { state } if state.as_chunks().0.contains(&activated) => {
                compositor.active = Some(window.id());
            }
            toplevel::Event::State { .. } | toplevel::Event::Closed => {
                compositor.active.take_if(|active| *active == window.id());
            }
            _ => {}
        }
    }
}
