"""The files that list a release's packages: the MCP registry's `server.json`, and the checksums."""

import hashlib
from pathlib import Path

from release import MCP_ARGUMENTS, REPOSITORY, SERVER_NAME, SUMMARY, VERSION, json_file

SCHEMA = "https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json"
CHECKSUMS = "SHA256SUMS"
STDIO = {"type": "stdio"}


def checksum(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def in_registry(registry: str, runner: str) -> dict[str, object]:
    return {
        "registryType": registry,
        "identifier": "cliplog",
        "version": VERSION,
        "runtimeHint": runner,
        "transport": STDIO,
        "packageArguments": [{"type": "positional", "value": word} for word in MCP_ARGUMENTS],
    }


def in_release(bundle: Path) -> dict[str, object]:
    return {
        "registryType": "mcpb",
        "identifier": f"https://github.com/{REPOSITORY}/releases/download/v{VERSION}/{bundle.name}",
        "version": VERSION,
        "fileSha256": checksum(bundle),
        "transport": STDIO,
    }


def write_server(dist: Path) -> None:
    bundles = [in_release(bundle) for bundle in sorted(dist.glob("*.mcpb"))]
    server = {
        "$schema": SCHEMA,
        "name": SERVER_NAME,
        "title": "cliplog",
        "description": SUMMARY,
        "version": VERSION,
        "repository": {"url": f"https://github.com/{REPOSITORY}", "source": "github"},
        "packages": [in_registry("npm", "npx"), in_registry("pypi", "uvx"), *bundles],
    }
    (dist / "server.json").write_bytes(json_file(server).content)


def write_checksums(dist: Path) -> None:
    files = [path for path in sorted(dist.iterdir()) if path.name != CHECKSUMS]
    (dist / CHECKSUMS).write_bytes("".join(f"{checksum(path)}  {path.name}\n" for path in files).encode())
