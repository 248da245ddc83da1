"""Checking a file against its published checksum."""

import hashlib
from pathlib import Path

from proteinreg.errors import InputError
from proteinreg.io.files import sha256_of

_MD5_LENGTH, _GIT_BLOB_LENGTH = 32, 40


def require_checksum(path: Path, expected: str | None) -> str:
    """Check the file against `expected`, which is a sha256, an md5 or git's id of the file, and return its sha256."""
    sha256 = sha256_of(path)
    if expected is None:
        return sha256
    if len(expected) == _MD5_LENGTH:
        kind, found = "md5", _hash(path, "md5")
    elif len(expected) == _GIT_BLOB_LENGTH:
        kind, found = "git blob id", _hash(path, "sha1", header=b"blob %d\0" % path.stat().st_size)
    else:
        kind, found = "sha256", sha256
    if found != expected:
        raise InputError(f"{path}: its {kind} is {found}, not {expected}")
    return sha256


def _hash(path: Path, algorithm: str, header: bytes = b"") -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, lambda: hashlib.new(algorithm, header)).hexdigest()
