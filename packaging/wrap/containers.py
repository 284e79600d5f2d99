"""Writing tar and zip files. The same files give the same bytes."""

import gzip
import io
import stat
import tarfile
import zipfile
from datetime import UTC, datetime
from pathlib import Path

from release import Files

TIME = datetime(2020, 1, 1, tzinfo=UTC)
UNIX = 3
# As gzip itself has it; Python would take the slowest.
GZIP_LEVEL = 6


def write_tar(path: Path, files: Files) -> None:
    with (
        gzip.GzipFile(path, "wb", compresslevel=GZIP_LEVEL, mtime=0) as packed,
        tarfile.open(fileobj=packed, mode="w") as archive,
    ):
        for name, file in files.items():
            header = tarfile.TarInfo(name)
            header.size = len(file.content)
            header.mode = file.mode
            header.mtime = int(TIME.timestamp())
            archive.addfile(header, io.BytesIO(file.content))


def write_zip(path: Path, files: Files) -> None:
    with zipfile.ZipFile(path, "w") as archive:
        for name, file in files.items():
            header = zipfile.ZipInfo(name, TIME.timetuple()[:6])
            header.create_system = UNIX
            header.external_attr = (stat.S_IFREG | file.mode) << 16
            archive.writestr(header, file.content, zipfile.ZIP_DEFLATED)
