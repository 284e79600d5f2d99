"""The .deb. It has no install script, and starts nothing."""

import gzip
import os
import subprocess
import tempfile
from pathlib import Path

import archive
from release import AUTHORS, DESCRIPTION, SUMMARY, VERSION, Build, File, Files, in_folder, text_file

ARCHITECTURES = {"x86_64": "amd64", "aarch64": "arm64"}
# The window loads them as it starts, and a server needs none.
WINDOW_LIBRARIES = [
    "libfontconfig1",
    "libwayland-client0",
    "libx11-xcb1",
    "libxcursor1",
    "libxi6",
    "libxkbcommon-x11-0",
]
# `cliplog service install` writes the same for one user.
LAUNCHER = """[Desktop Entry]
Type=Application
Name=cliplog
Exec=cliplog window
GenericName=Clipboard history
Icon=edit-paste
Categories=Utility;
Keywords=clipboard;copy;paste;snippets;
StartupWMClass=cliplog
"""


def installed_files(build: Build) -> Files:
    man_page = gzip.compress(build.output_of("man").content, mtime=0)
    documents = {"copyright": build.licences["LICENSE"], **build.licences, **archive.manual()}
    return {
        "usr/bin/cliplog": build.program,
        "usr/share/applications/cliplog.desktop": text_file(LAUNCHER),
        "usr/share/man/man1/cliplog.1.gz": File(man_page),
        "usr/share/bash-completion/completions/cliplog": build.output_of("completions", "bash"),
        "usr/share/fish/vendor_completions.d/cliplog.fish": build.output_of("completions", "fish"),
        "usr/share/zsh/vendor-completions/_cliplog": build.output_of("completions", "zsh"),
        **in_folder("usr/share/doc/cliplog", documents),
    }


def control_file(build: Build, files: Files) -> File:
    major, minor = build.glibc()
    fields = {
        "Package": "cliplog",
        "Version": VERSION,
        "Architecture": ARCHITECTURES[build.processor],
        "Maintainer": AUTHORS,
        "Installed-Size": sum(len(file.content) for file in files.values()) // 1024,
        "Depends": f"libc6 (>= {major}.{minor}), libgcc-s1 | libgcc1",
        "Recommends": ", ".join(WINDOW_LIBRARIES),
        "Suggests": "tesseract-ocr",
        "Section": "utils",
        "Priority": "optional",
        "Description": "\n ".join([SUMMARY, *DESCRIPTION.splitlines()]),
    }
    return text_file("".join(f"{name}: {value}\n" for name, value in fields.items()))


def write(build: Build, dist: Path) -> None:
    files = installed_files(build)
    files["DEBIAN/control"] = control_file(build, files)
    package = dist / f"cliplog_{VERSION}_{ARCHITECTURES[build.processor]}.deb"
    # The folders' modes go into the package.
    os.umask(0o022)
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch) / "root"
        for name, file in files.items():
            path = root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(file.content)
            path.chmod(file.mode)
        # Ubuntu would choose zstd, which Debian 11 cannot unpack.
        variables = {"DPKG_DEB_COMPRESSOR_TYPE": "xz", **os.environ}
        command = ["dpkg-deb", "--root-owner-group", "--build", str(root), str(package)]
        subprocess.run(command, check=True, env=variables, stdout=subprocess.DEVNULL)
