"""The MCP bundle, which Claude Desktop and other clients install with a click."""

from pathlib import Path

from containers import write_zip
from release import AUTHORS, DESCRIPTION, LICENCE, MCP_ARGUMENTS, SUMMARY, VERSION, Build, json_file

# A client may unpack the program without its executable bit. The path is an argument, so it stays text.
RESTORE_BIT_AND_RUN = '[ -x "$0" ] || chmod +x "$0"; exec "$0" "$@"'


def write(build: Build, dist: Path) -> None:
    entry_point = f"server/{build.name}"
    program = "${__dirname}/" + entry_point
    if build.system == "win32":
        command = [program, *MCP_ARGUMENTS]
    else:
        command = ["/bin/sh", "-c", RESTORE_BIT_AND_RUN, program, *MCP_ARGUMENTS]
    manifest = {
        "manifest_version": "0.3",
        "name": "cliplog",
        "version": VERSION,
        "description": SUMMARY,
        "long_description": DESCRIPTION,
        "author": {"name": AUTHORS},
        "license": LICENCE,
        "server": {
            "type": "binary",
            "entry_point": entry_point,
            "mcp_config": {"command": command[0], "args": command[1:]},
        },
        "tools_generated": True,
        "compatibility": {"platforms": [build.system]},
    }
    files = {"manifest.json": json_file(manifest), entry_point: build.program, **build.licences}
    write_zip(dist / f"cliplog-{VERSION}-{build.target}.mcpb", files)
