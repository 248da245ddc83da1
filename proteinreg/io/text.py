"""Opening a user's text file, whatever its compression, encoding and line ends."""

import codecs
import io
import lzma
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

from xopen import xopen

from proteinreg.errors import InputError

STDIN = Path("-")
LONGEST_LINE = 2_000_000
_HEAD = 512
_COMPRESSED = (b"\x1f\x8b", b"BZh9", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd")
_NOT_TEXT = {
    b"%PDF": "a PDF file",
    b"{\\rtf": "a rich text file",
    b"\xd0\xcf\x11\xe0": "a Word or Excel file",
    b"7z\xbc\xaf": "a 7-Zip archive",
    b"Rar!": "a RAR archive",
}


def read_lines(path: Path) -> Iterator[str]:
    """Stream the lines of a plain or compressed file, or of an archive of one file. `-` is standard input.

    Lines that are not UTF-8 are read as Windows-1252.
    """
    try:
        with ExitStack() as opened:
            head, stream = _unpacked(sys.stdin.buffer if path == STDIN else opened.enter_context(path.open("rb")), path)
            text = opened.enter_context(io.TextIOWrapper(stream, encoding=_encoding(head), errors="surrogateescape"))
            for line in iter(partial(text.readline, LONGEST_LINE + 1), ""):
                if len(line) > LONGEST_LINE:
                    raise InputError(f"{path}: a line is longer than the limit of {LONGEST_LINE:,} characters.")
                # Files joined by `cat` keep a byte-order mark at each seam.
                yield line if line.isascii() else _repaired(line).lstrip("\ufeff")
    except FileNotFoundError:
        raise InputError(f"{path}: no such file.") from None
    except IsADirectoryError:
        raise InputError(f"{path} is a folder, not a file.") from None
    except PermissionError:
        raise InputError(f"{path}: permission denied.") from None
    except (EOFError, UnicodeError):
        raise InputError(f"{path}: the file is cut short. Download or copy it again.") from None
    except Exception as error:
        # Each zstd library has an error class of its own.
        damage = OSError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError, NotImplementedError
        if isinstance(error, damage) or type(error).__name__ == "ZstdError":
            raise InputError(f"{path}: the file is damaged ({error}).") from None
        raise


def _unpacked(source: Any, path: Path, depth: int = 0) -> tuple[bytes, Any]:
    """The first bytes of what `source` holds, and a stream of all of it. Content decides, and not the name."""
    head = source.read(_HEAD)
    stream: Any = io.BufferedReader(_Rewound(head, source), 1 << 16)
    if depth < 3:
        if head.startswith(_COMPRESSED) or head[:3] + head[4:10] == b"BZh1AY&SY":
            return _unpacked(xopen(stream, "rb", threads=0), path, depth + 1)
        if head.startswith(b"PK\x03\x04"):
            return _unpacked(_zip_member(source, path), path, depth + 1)
        if head[257:262] == b"ustar":
            raise InputError(f"{path}: this is a tar archive. Unpack it first.")
    for start, kind in _NOT_TEXT.items():
        if head.startswith(start):
            raise InputError(f"{path}: this is {kind}. Save its content as plain text.")
    return head, stream


def _zip_member(source: Any, path: Path) -> Any:
    if not source.seekable():
        raise InputError(f"{path}: a zip archive cannot be read from a pipe. Give the file's name.")
    archive = zipfile.ZipFile(source)
    if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
        raise InputError(f"{path}: this is a Word, Excel or other office file. Save its content as plain text.")
    files = [entry for entry in archive.infolist() if not entry.is_dir() and not entry.filename.startswith("__MACOSX")]
    if len(files) != 1:
        raise InputError(f"{path}: this zip archive holds {len(files)} files. Unpack it, and give one of them.")
    if files[0].flag_bits & 1:
        raise InputError(f"{path}: this zip archive has a password. Unpack it first.")
    return archive.open(files[0])


def _encoding(head: bytes) -> str:
    if head.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    blanks = tuple(byte == 0 for byte in head[:4])
    return {(False, True, False, True): "utf-16-le", (True, False, True, False): "utf-16-be"}.get(blanks, "utf-8")  # type: ignore[arg-type]


def _repaired(line: str) -> str:
    try:
        line.encode()
    except UnicodeEncodeError:
        return line.encode(errors="surrogateescape").decode("cp1252", errors="replace")
    return line


class _Rewound(io.RawIOBase):
    """A stream whose first bytes have been looked at. It has no name, since xopen would trust a suffix."""

    def __init__(self, head: bytes, rest: Any) -> None:
        self._head, self._rest = io.BytesIO(head), rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        return self._head.readinto(buffer) or int(self._rest.readinto(buffer))
