"""The files of a folder or a zip. Nothing is unpacked onto the disk, and no link is followed."""

import lzma
import os
import unicodedata
import zlib
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO
from zipfile import BadZipFile, ZipFile, ZipInfo

from .notebooks import MAX_FILE_BYTES

MAX_FILES = 20_000
ZIP_ERRORS = (BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, UnicodeError)
UTF8_FLAG = 0x800


@dataclass(frozen=True)
class File:
    parts: tuple[str, ...]
    open: Callable[[], IO[bytes]]

    @property
    def name(self) -> str:
        return self.parts[-1]

    def read(self) -> bytes:
        """Raises ValueError with a phrase that can follow the file's name."""
        try:
            with self.open() as stream:
                data = stream.read(MAX_FILE_BYTES + 1)
        except (OSError, *ZIP_ERRORS):
            raise ValueError("cannot be read") from None
        if len(data) > MAX_FILE_BYTES:
            raise ValueError(f"is larger than {MAX_FILE_BYTES // 10**6} MB")
        return data


@contextmanager
def opened(export: Path, ignored: Collection[Path] = ()) -> Iterator[list[File]]:
    """List a folder, a zip or a single notebook, leaving out the `ignored` folders."""
    if not export.exists():
        raise FileNotFoundError(f"there is no folder or file at {export}")
    if export.is_dir():
        yield _listed(_walk(export, {each.resolve() for each in ignored}), str(export))
    elif export.suffix.lower() == ".ipynb":
        yield [File((_printable(export.name),), lambda: export.open("rb"))]
    else:
        with unzipped(export, str(export)) as files:
            yield files


@contextmanager
def unzipped(source: Path | IO[bytes], name: str) -> Iterator[list[File]]:
    try:
        archive = ZipFile(source)
    except ZIP_ERRORS:
        raise ValueError(f"{name} is not a whole zip file") from None
    with archive:
        members = (each for each in archive.infolist() if not each.filename.endswith(("/", "\\")))
        yield _listed((File(_parts(each), partial(archive.open, each)) for each in members), name)


def _walk(folder: Path, ignored: set[Path]) -> Iterator[File]:
    for parent, folders, names in os.walk(folder):
        folders[:] = [
            each
            for each in folders
            if not _is_clutter(each) and Path(parent, each).resolve() not in ignored
        ]
        for name in names:
            path = Path(parent, name)
            yield File(tuple(map(_printable, path.relative_to(folder).parts)), partial(_open, path))


def _open(path: Path) -> IO[bytes]:
    # A link could point at the solution, and a pipe would never end.
    if path.is_symlink() or not path.is_file():
        raise OSError("not a plain file")
    return path.open("rb")


def _parts(member: ZipInfo) -> tuple[str, ...]:
    name = member.filename
    if not member.flag_bits & UTF8_FLAG:
        with suppress(UnicodeError):  # macOS writes UTF-8 without saying so.
            name = name.encode("cp437").decode()
    parts = name.replace("\\", "/").split("/")
    return tuple(_printable(part) for part in parts if part not in ("", ".", ".."))


def _printable(name: str) -> str:
    composed = unicodedata.normalize("NFC", name)
    return "".join(letter if letter.isprintable() else " " for letter in composed)


def _is_clutter(name: str) -> bool:
    return name.startswith(".") or name in ("__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini")


def _listed(files: Iterator[File], name: str) -> list[File]:
    found = list(islice(files, MAX_FILES + 1))
    if len(found) > MAX_FILES:
        raise ValueError(f"{name} holds more than {MAX_FILES:,} files")
    wanted = (file for file in found if file.parts and not any(map(_is_clutter, file.parts)))
    return sorted(wanted, key=lambda file: file.parts)
