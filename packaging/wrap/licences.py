"""The licences of the program, and of the crates that are linked into it."""

import json
import subprocess
from collections import defaultdict
from pathlib import Path

from release import PROJECT, File, Files, text_file

LICENCE_FILES = ("licen", "copying", "notice", "unlicense")


def cargo(*arguments: str) -> str:
    return subprocess.check_output(["cargo", *arguments, "--locked"], cwd=PROJECT, encoding="utf-8")


def collect(target: str) -> Files:
    tree = cargo("tree", "--package=cliplog", "--edges=normal,no-proc-macro", "--prefix=none")
    linked = {" ".join(line.split()[:2]) for line in tree.splitlines()}
    packages = json.loads(cargo("metadata", "--format-version=1", f"--filter-platform={target}"))["packages"]

    listing = []
    crates_by_text = defaultdict(list)
    for package in packages:
        crate = f"{package['name']} v{package['version']}"
        is_ours = package["source"] is None
        if is_ours or crate not in linked:
            continue
        listing.append(f"{crate}: {package['license']}")
        for path in sorted(Path(package["manifest_path"]).parent.iterdir()):
            if path.is_file() and path.name.lower().startswith(LICENCE_FILES):
                crates_by_text[path.read_text(encoding="utf-8", errors="replace").strip()].append(crate)

    sections = ["cliplog includes these crates. Their sources are on crates.io.", "\n".join(listing)]
    sections += [f"======== {', '.join(crates)}\n\n{text}" for text, crates in crates_by_text.items()]
    return {
        "LICENSE": File((PROJECT / "LICENSE").read_bytes()),
        "THIRD-PARTY-LICENSES": text_file("\n\n".join(sections) + "\n"),
    }
