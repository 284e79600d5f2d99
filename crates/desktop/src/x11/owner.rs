//! Naming the application behind a selection's window.

use x11rb::connection::Connection;
use x11rb::protocol::res::{ClientIdMask, ClientIdSpec, ConnectionExt as _};
use x11rb::protocol::xproto::{AtomEnum, ConnectionExt as _, Window};

use super::X11;
use crate::Result;

/// These own the selection on behalf of native Wayland applications, which they do not name.
const COMPOSITORS: [&str; 3] = ["gnome-shell", "mutter", "kwin_wayland"];

const PRIVATE_FLAGS: [&[u8]; 3] = [b"--incognito", b"--inprivate", b"--guest"];

impl X11 {
    /// One of its windows. Under Xwayland it is the compositor.
    pub(super) fn window_manager(&self) -> Result<Window> {
        Ok(self.connection.get_selection_owner(self.atoms.WM_S0)?.reply()?.owner)
    }

    pub(super) fn belongs_to_compositor(&self, window: Window) -> Result<bool> {
        Ok(self.is_in_wayland && self.is_same_client(window, self.window_manager()?))
    }

    pub(super) fn is_same_client(&self, one: Window, other: Window) -> bool {
        one != x11rb::NONE && (one ^ other) & !self.connection.setup().resource_id_mask == 0
    }

    /// Most toolkits copy from a bare window with no class, so the process has to be asked.
    pub(super) fn application_of(&self, window: Window) -> Option<String> {
        if window == self.window {
            return None;
        }
        let class =
            self.connection.get_property(false, window, AtomEnum::WM_CLASS, AtomEnum::STRING, 0, 64).ok()?;
        let first_name = |names: &[u8]| {
            let name = String::from_utf8_lossy(names.split(|&byte| byte == 0).next()?);
            Some(name.trim().to_owned()).filter(|name| !name.is_empty())
        };
        let by_process = || first_name(&self.process_file(window, "comm")?);
        let name = class.reply().ok().and_then(|class| first_name(&class.value)).or_else(by_process)?;
        (!COMPOSITORS.contains(&name.as_str())).then_some(name)
    }

    /// Chromium's copies do not say whether their window is private. Only its command line can.
    pub(super) fn is_private_browser(&self, window: Window) -> bool {
        let command = self.process_file(window, "cmdline").unwrap_or_default();
        command.split(|byte| b"\0 ".contains(byte)).any(|word| PRIVATE_FLAGS.contains(&word))
    }

    fn process_file(&self, window: Window, name: &str) -> Option<Vec<u8>> {
        let client = Some(window).filter(|&window| window != x11rb::NONE)?;
        let spec = ClientIdSpec { client, mask: ClientIdMask::LOCAL_CLIENT_PID };
        let reply = self.connection.res_query_client_ids(&[spec]).ok()?.reply().ok()?;
        let pid = reply.ids.first()?.value.first()?;
        std::fs::read(format!("/proc/{pid}/{name}")).ok()
    }
}
