"""Stands in for a desktop's shell on the session bus: its tray, its notifications and its portals.

It prints a line for each thing that it is given, and obeys `key CODE 0|1` and `shortcut ID`. Keys, those of the
RemoteDesktop portal too, go to the real mutter.
"""

import sys
from functools import cache
from importlib import import_module
from io import FileIO
from typing import Any

Gio: Any = import_module("gi.repository.Gio")
GLib: Any = import_module("gi.repository.GLib")

MUTTER = "org.gnome.Mutter.RemoteDesktop"
PORTAL = "org.freedesktop.portal"
PORTAL_PATH = "/org/freedesktop/portal/desktop"
REQUEST = ["o", "a{sv}"]
# Each method with the types of its arguments, and of its results.
SERVICES: dict[tuple[str, str], dict[str, dict[str, tuple[list[str], list[str]]]]] = {
    ("org.kde.StatusNotifierWatcher", "/StatusNotifierWatcher"): {
        "org.kde.StatusNotifierWatcher": {"RegisterStatusNotifierItem": (["s"], [])},
    },
    ("org.freedesktop.Notifications", "/org/freedesktop/Notifications"): {
        "org.freedesktop.Notifications": {"Notify": (["s", "u", "s", "s", "s", "as", "a{sv}", "i"], ["u"])},
    },
    (f"{PORTAL}.Desktop", PORTAL_PATH): {
        "org.freedesktop.host.portal.Registry": {"Register": (["s", "a{sv}"], [])},
        f"{PORTAL}.GlobalShortcuts": {
            "CreateSession": (["a{sv}"], ["o"]),
            "BindShortcuts": (["o", "a(sa{sv})", "s", "a{sv}"], ["o"]),
        },
        f"{PORTAL}.RemoteDesktop": {
            "CreateSession": (["a{sv}"], ["o"]),
            "SelectDevices": (REQUEST, ["o"]),
            "Start": (["o", "s", "a{sv}"], ["o"]),
            "NotifyKeyboardKeycode": ([*REQUEST, "i", "u"], []),
        },
    },
}
PROPERTIES = {"version": GLib.Variant("u", 2), "IsStatusNotifierHostRegistered": GLib.Variant("b", True)}
bus = Gio.bus_get_sync(Gio.BusType.SESSION)
tokens: list[str] = []


@cache
def mutter_session() -> Any:
    (path,) = bus.call_sync(
        MUTTER, "/" + MUTTER.replace(".", "/"), MUTTER, "CreateSession", None, None, 0, -1
    )
    bus.call_sync(MUTTER, path, f"{MUTTER}.Session", "Start", None, None, 0, -1)
    return path


def set_key(code: int, is_down: bool) -> None:
    key = GLib.Variant("(ub)", (code, is_down))
    bus.call_sync(MUTTER, mutter_session(), f"{MUTTER}.Session", "NotifyKeyboardKeycode", key, None, 0, -1)


def serve(path: str, interface: str, methods: dict[str, tuple[list[str], list[str]]]) -> None:
    members = [
        f'<property name="{name}" type="{value.get_type_string()}" access="read"/>'
        for name, value in PROPERTIES.items()
    ]
    for method, (given, results) in methods.items():
        arguments = [f'<arg type="{kind}" direction="in"/>' for kind in given]
        arguments += [f'<arg type="{kind}" direction="out"/>' for kind in results]
        members.append(f'<method name="{method}">{"".join(arguments)}</method>')
    node = Gio.DBusNodeInfo.new_for_xml(
        f'<node><interface name="{interface}">{"".join(members)}</interface></node>'
    )
    bus.register_object(path, node.interfaces[0], answer, lambda *asked: PROPERTIES[asked[-1]], None)


def answer(_: Any, sender: str, __: str, ___: str, method: str, arguments: Any, call: Any) -> None:
    match method:
        case "Notify":
            print("notification", arguments[3], flush=True)
            call.return_value(GLib.Variant("(u)", (1,)))
        case "NotifyKeyboardKeycode":
            set_key(arguments[2], bool(arguments[3]))
            call.return_value(None)
        case "RegisterStatusNotifierItem" | "Register" | "Close":
            print(method, *arguments.unpack()[:1], flush=True)
            call.return_value(None)
        case _:
            answer_request(sender, method, arguments.unpack(), call)


def answer_request(sender: str, method: str, arguments: Any, call: Any) -> None:
    options, caller = arguments[-1], sender[1:].replace(".", "_")
    results = {}
    match method:
        case "CreateSession":
            session = f"{PORTAL_PATH}/session/{caller}/{options['session_handle_token']}"
            serve(session, f"{PORTAL}.Session", {"Close": ([], [])})
            results["session_handle"] = GLib.Variant("s", session)
        case "BindShortcuts":
            for name, shortcut in arguments[1]:
                print("shortcut", name, shortcut["preferred_trigger"], flush=True)
            results["shortcuts"] = GLib.Variant("a(sa{sv})", [])
        case "SelectDevices":
            print("restored" if tokens[-1:] == [options.get("restore_token")] else "question", flush=True)
        case "Start":
            tokens.append(f"token-{len(tokens)}")
            results = {"devices": GLib.Variant("u", 1), "restore_token": GLib.Variant("s", tokens[-1])}
    request = f"{PORTAL_PATH}/request/{caller}/{options['handle_token']}"
    call.return_value(GLib.Variant("(o)", (request,)))
    bus.emit_signal(sender, request, f"{PORTAL}.Request", "Response", GLib.Variant("(ua{sv})", (0, results)))


def obey(*_: Any) -> bool:
    match commands.readline().decode().split():
        case ["key", code, state]:
            set_key(int(code), state == "1")
        case ["shortcut", name]:
            activation = GLib.Variant("(osta{sv})", (PORTAL_PATH, name, 0, {}))
            bus.emit_signal(None, PORTAL_PATH, f"{PORTAL}.GlobalShortcuts", "Activated", activation)
        case _:
            sys.exit()
    return True


for (service, place), interfaces in SERVICES.items():
    for interface_name, known in interfaces.items():
        serve(place, interface_name, known)
    name_request = GLib.Variant("(su)", (service, 0))
    bus.call_sync(
        "org.freedesktop.DBus", "/", "org.freedesktop.DBus", "RequestName", name_request, None, 0, -1
    )
# Unbuffered, so that no line waits behind the first.
commands = FileIO(0)
GLib.io_add_watch(0, GLib.PRIORITY_DEFAULT, GLib.IO_IN | GLib.IO_HUP, obey)
print("ready", flush=True)
GLib.MainLoop().run()
