"""Reading tasks that are already split: `{pos,neg}-{train,test}.<task>.fasta` in a folder or an archive."""

import re
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from proteinreg.errors import InputError
from proteinreg.proteins.fasta import read_fasta
from proteinreg.proteins.scop import as_domain
from proteinreg.proteins.splits import Split
from proteinreg.proteins.tasks import Domain

_PARTS = ("pos-train", "neg-train", "pos-test", "neg-test")
_MEMBER = re.compile(rf"({'|'.join(_PARTS)})\.([a-z](?:\.\d+){{2,3}})\.fasta")


def is_presplit(path: Path) -> bool:
    try:
        return path.is_dir() or (path.is_file() and (zipfile.is_zipfile(path) or tarfile.is_tarfile(path)))
    except (EOFError, zlib.error):
        return False


def read_presplit(path: Path) -> dict[str, Split]:
    found: dict[str, dict[str, list[Domain]]] = defaultdict(dict)
    shared: dict[Domain, Domain] = {}
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch) / "member"
        try:
            for name, stream in _members(path):
                if not (match := _MEMBER.fullmatch(Path(name).name)):
                    continue
                with copy.open("wb") as target:
                    shutil.copyfileobj(stream, target)
                try:
                    # The published archive repeats some records.
                    domains = dict.fromkeys(map(as_domain, read_fasta(copy)))
                except InputError as error:
                    raise InputError(str(error).replace(str(copy), f"{path}: {name}")) from None
                found[match[2]][match[1]] = [shared.setdefault(domain, domain) for domain in domains]
        except (EOFError, tarfile.TarError, zipfile.BadZipFile, zlib.error) as error:
            raise InputError(f"{path}: the archive is damaged or cut short ({error}).") from None
    if not found:
        raise InputError(f"{path}: no files named like pos-train.a.1.1.2.fasta.")
    for task, parts in found.items():
        if missing := [f"{part}.{task}.fasta" for part in _PARTS if part not in parts]:
            raise InputError(f"{path}: missing {', '.join(missing)}.")
    return {task: Split(*(parts[part] for part in _PARTS)) for task, parts in found.items()}


def _members(path: Path) -> Iterator[tuple[str, IO[bytes]]]:
    if path.is_dir():
        for file in sorted(path.rglob("*.fasta")):
            with file.open("rb") as stream:
                yield str(file.relative_to(path)), stream
    elif zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as zipped:
            for name in zipped.namelist():
                with zipped.open(name) as entry:
                    yield name, entry
    else:
        with tarfile.open(path) as archive:
            for member in archive:
                if member.isfile() and (content := archive.extractfile(member)):
                    yield member.name, content
