"""What every package says about the product, and the files that they share."""

import json
import os
import subprocess
import tomllib
from dataclasses import dataclass
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]
MANIFEST = tomllib.loads((PROJECT / "Cargo.toml").read_text(encoding="utf-8"))
VERSION: str = MANIFEST["workspace"]["package"]["version"]
LICENCE: str = MANIFEST["workspace"]["package"]["license"]
SUMMARY: str = MANIFEST["package"]["description"]
AUTHORS = "The cliplog authors"
DESCRIPTION = (
    "cliplog records every copy in an encrypted, searchable history: text, rich text, images and files.\n"
    "A hotkey opens a window that pastes, and MCP tools give assistants the history with credentials masked."
)
# The release workflow names its own repository. Elsewhere this is a placeholder.
REPOSITORY = os.environ.get("GITHUB_REPOSITORY", "cliplog/cliplog")
SERVER_NAME = f"io.github.{REPOSITORY}"
# Clients save a longer result to a plain file, or flood the model with it.
MCP_ARGUMENTS = ["mcp", "--max-chars", "40000"]
# The MCP registry looks for the last line, to check that a package belongs to the server.
README = f"# cliplog\n\n{SUMMARY}.\n\n{DESCRIPTION}\n\n<!-- mcp-name: {SERVER_NAME} -->\n"


@dataclass(frozen=True)
class File:
    content: bytes
    is_program: bool = False

    @property
    def mode(self) -> int:
        return 0o755 if self.is_program else 0o644


Files = dict[str, File]


def text_file(text: str) -> File:
    return File(text.encode())


def json_file(value: object) -> File:
    return text_file(json.dumps(value, indent=2) + "\n")


def in_folder(folder: str, files: Files) -> Files:
    return {f"{folder}/{name}": file for name, file in files.items()}


@dataclass(frozen=True)
class Build:
    """One program, for the machine that this runs on."""

    path: Path
    # Rust's name for the platform.
    target: str
    program: File
    licences: Files

    @property
    def processor(self) -> str:
        return self.target.split("-")[0]

    @property
    def system(self) -> str:
        """As Node and MCP bundles name it."""
        if "windows" in self.target:
            return "win32"
        return "darwin" if "darwin" in self.target else "linux"

    @property
    def name(self) -> str:
        return "cliplog.exe" if self.system == "win32" else "cliplog"

    def output_of(self, *arguments: str) -> File:
        return File(subprocess.check_output([self.path, *arguments]))

    def glibc(self) -> tuple[int, int]:
        """The oldest that the program runs on."""
        needs = subprocess.check_output(["readelf", "--version-info", "--wide", self.path], text=True)
        names = [word.removeprefix("GLIBC_") for word in needs.split() if word.startswith("GLIBC_2.")]
        return 2, max(int(name.split(".")[1]) for name in names)
