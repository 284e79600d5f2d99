"""The npm packages: one for each platform with the program, and `cliplog`, which picks among them."""

from pathlib import Path

from containers import write_tar
from release import (
    LICENCE,
    PROJECT,
    README,
    REPOSITORY,
    SERVER_NAME,
    SUMMARY,
    VERSION,
    Build,
    File,
    in_folder,
    json_file,
    text_file,
)

PROCESSORS = {"x86_64": "x64", "aarch64": "arm64"}
SHARED_FIELDS = {
    "version": VERSION,
    "description": SUMMARY,
    "license": LICENCE,
    "repository": f"github:{REPOSITORY}",
}


def write_platform(build: Build, dist: Path) -> None:
    processor = PROCESSORS[build.processor]
    platform = f"{build.system}-{processor}"
    manifest = {
        "name": f"@cliplog/{platform}",
        **SHARED_FIELDS,
        "os": [build.system],
        "cpu": [processor],
        **({"libc": ["glibc"]} if build.system == "linux" else {}),
        # Yarn would leave it in a zip file, where it cannot run.
        "preferUnplugged": True,
    }
    files = {"package.json": json_file(manifest), f"bin/{build.name}": build.program, **build.licences}
    write_tar(dist / f"cliplog-{platform}-{VERSION}.tgz", in_folder("package", files))


def write_launcher(dist: Path) -> None:
    """It depends on the platforms' packages that are in `dist`."""
    packages = sorted(path.name for path in dist.glob(f"cliplog-*-{VERSION}.tgz"))
    platforms = [name.removeprefix("cliplog-").removesuffix(f"-{VERSION}.tgz") for name in packages]
    manifest = {
        "name": "cliplog",
        **SHARED_FIELDS,
        "mcpName": SERVER_NAME,
        "bin": {"cliplog": "launcher.cjs"},
        "engines": {"node": ">=18"},
        "optionalDependencies": {f"@cliplog/{platform}": VERSION for platform in platforms},
    }
    files = {
        "package.json": json_file(manifest),
        "launcher.cjs": File((PROJECT / "packaging/launcher.cjs").read_bytes(), is_program=True),
        "README.md": text_file(README),
        "LICENSE": File((PROJECT / "LICENSE").read_bytes()),
    }
    write_tar(dist / f"cliplog-{VERSION}.tgz", in_folder("package", files))
