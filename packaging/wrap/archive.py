"""The plain archive: the program, its manual and its completions."""

from pathlib import Path

from containers import write_tar, write_zip
from release import PROJECT, VERSION, Build, File, Files, in_folder


def manual() -> Files:
    pages = [PROJECT / "README.md", *sorted((PROJECT / "docs").iterdir())]
    return {page.relative_to(PROJECT).as_posix(): File(page.read_bytes()) for page in pages}


def write(build: Build, dist: Path) -> None:
    files = {build.name: build.program, "cliplog.1": build.output_of("man"), **build.licences, **manual()}
    for shell in ["bash", "zsh", "fish", "powershell"]:
        files[f"completions/cliplog.{shell}"] = build.output_of("completions", shell)
    name = f"cliplog-{VERSION}-{build.target}"
    if build.system == "win32":
        write_zip(dist / f"{name}.zip", in_folder(name, files))
    else:
        write_tar(dist / f"{name}.tar.gz", in_folder(name, files))
