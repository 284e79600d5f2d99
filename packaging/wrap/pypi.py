"""The wheel. The program is its one script, so no Python starts when it runs."""

import base64
import hashlib
from pathlib import Path

from containers import write_zip
from release import LICENCE, README, SUMMARY, VERSION, Build, Files, in_folder, text_file

# The versions of macOS are the oldest that Rust builds for.
PLATFORMS = {
    ("darwin", "aarch64"): "macosx_11_0_arm64",
    ("darwin", "x86_64"): "macosx_10_12_x86_64",
    ("win32", "aarch64"): "win_arm64",
    ("win32", "x86_64"): "win_amd64",
}


def platform_of(build: Build) -> str:
    if build.system != "linux":
        return PLATFORMS[build.system, build.processor]
    major, minor = build.glibc()
    return f"manylinux_{major}_{minor}_{build.processor}"


def record_of(files: Files) -> str:
    lines = []
    for name, file in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(file.content).digest()).rstrip(b"=").decode()
        lines.append(f"{name},sha256={digest},{len(file.content)}\n")
    return "".join(lines)


def write(build: Build, dist: Path) -> None:
    name = f"cliplog-{VERSION}"
    tag = f"py3-none-{platform_of(build)}"
    metadata = [
        "Metadata-Version: 2.4",
        "Name: cliplog",
        f"Version: {VERSION}",
        f"Summary: {SUMMARY}",
        f"License-Expression: {LICENCE}",
        *(f"License-File: {licence}" for licence in build.licences),
        "Description-Content-Type: text/markdown",
        "",
        README,
    ]
    wheel = f"Wheel-Version: 1.0\nGenerator: cliplog\nRoot-Is-Purelib: false\nTag: {tag}\n"
    files = {
        f"{name}.data/scripts/{build.name}": build.program,
        f"{name}.dist-info/METADATA": text_file("\n".join(metadata)),
        f"{name}.dist-info/WHEEL": text_file(wheel),
        **in_folder(f"{name}.dist-info/licenses", build.licences),
    }
    record = f"{name}.dist-info/RECORD"
    files[record] = text_file(f"{record_of(files)}{record},,\n")
    write_zip(dist / f"{name}-{tag}.whl", files)
