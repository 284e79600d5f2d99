"""Prints what a screen reader finds in cliplog's window: a role, a name and any states on each line."""

from importlib import import_module
from typing import Any

import_module("gi").require_versions({"Atspi": "2.0"})
Atspi: Any = import_module("gi.repository.Atspi")


def children(node: Any) -> list[Any]:
    return [node.get_child_at_index(place) for place in range(node.get_child_count())]


def describe(node: Any) -> None:
    states = [state.value_nick for state in node.get_state_set().get_states()]
    shown = [f"[{state}]" for state in ("focused", "selected") if state in states]
    has_text = "Text" in node.get_interfaces()
    text = [f"= {Atspi.Text.get_text(node, 0, -1)}"] if has_text else []
    print(f"{node.get_role_name()}:", node.get_name(), *text, *shown)
    for child in children(node):
        describe(child)


for application in children(Atspi.get_desktop(0)):
    if application.get_name() == "cliplog":
        describe(application)
