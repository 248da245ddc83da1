"""Opening a user's text file, whatever its compression, encoding and line ends."""

import codecs
import io
import lzma
import zlib
from collections.abc import Iterator
from pathlib import Path

from xopen import xopen

from proteinreg.errors import InputError

_UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


def read_lines(path: Path) -> Iterator[str]:
    """Stream the lines of a plain, gzip, bzip2, xz or zstd file. Lines that are not UTF-8 are read as Windows-1252."""
    try:
        # Given a stream, xopen goes by the content; given a name, it would trust the suffix.
        with path.open("rb") as raw, xopen(io.BufferedReader(_Unnamed(raw)), "rb", threads=0) as unpacked:
            buffered = io.BufferedReader(unpacked)
            encoding = "utf-16" if buffered.peek(2)[:2] in _UTF16_MARKS else "utf-8"
            for line in io.TextIOWrapper(buffered, encoding=encoding, errors="surrogateescape"):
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
    except (OSError, zlib.error, lzma.LZMAError) as error:
        raise InputError(f"{path}: the file is damaged ({error}).") from None


def _repaired(line: str) -> str:
    try:
        line.encode()
    except UnicodeEncodeError:
        return line.encode(errors="surrogateescape").decode("cp1252", errors="replace")
    return line


class _Unnamed(io.RawIOBase):
    def __init__(self, stream: io.BufferedReader) -> None:
        self._stream = stream

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: bytearray) -> int:  # type: ignore[override]
        return self._stream.readinto(buffer)
