"""Wraps a program in this platform's packages, and lists all the packages that are in the folder."""

import argparse
import subprocess
from pathlib import Path

import archive
import bundle
import debian
import index
import licences
import npm
import pypi
from release import VERSION, Build, File


def read_build(path: Path) -> Build:
    version = subprocess.check_output([path, "--version"], text=True).split()[-1]
    if version != VERSION:
        raise SystemExit(f"{path} has version {version}, and the project {VERSION}; build it again")
    target = subprocess.check_output(["rustc", "--print", "host-tuple"], text=True).strip()
    return Build(path, target, File(path.read_bytes(), is_program=True), licences.collect(target))


def main() -> None:
    parser = argparse.ArgumentParser(prog="wrap", description=__doc__)
    parser.add_argument("dist", type=Path, help="the folder for the packages")
    parser.add_argument("program", type=Path, nargs="?", help="without it, only the lists are made anew")
    arguments = parser.parse_args()
    dist: Path = arguments.dist
    dist.mkdir(parents=True, exist_ok=True)

    if arguments.program:
        build = read_build(arguments.program.resolve())
        archive.write(build, dist)
        pypi.write(build, dist)
        npm.write_platform(build, dist)
        bundle.write(build, dist)
        if build.system == "linux":
            debian.write(build, dist)
    npm.write_launcher(dist)
    index.write_server(dist)
    index.write_checksums(dist)


main()
