"""A form of three fields, which keeps their texts in a file as JSON. Enter adds a line end to a field's text."""

import json
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

import_module("gi").require_versions({"Gtk": "3.0"})
GLib: Any = import_module("gi.repository.GLib")
Gtk: Any = import_module("gi.repository.Gtk")


def save(*_: Any) -> None:
    draft = Path(f"{sys.argv[1]}.draft")
    draft.write_text(json.dumps([field.get_text() for field in fields]))
    draft.replace(sys.argv[1])


GLib.set_prgname("form")
window = Gtk.Window(default_width=300)
column = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
fields = [Gtk.Entry() for _ in range(3)]
for field in fields:
    field.connect("changed", save)
    field.connect("activate", lambda field: field.insert_text("\n", -1))
    column.add(field)
window.add(column)
window.connect("focus-in-event", save)
window.show_all()
Gtk.main()
