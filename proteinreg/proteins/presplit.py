"""Reading tasks that are already split: `{pos,neg}-{train,test}.<task>.fasta` in a folder or an archive."""

import re
import shutil
import tarfile
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from proteinreg.errors import InputError
from proteinreg.io.scratch import scratch_folder
from proteinreg.proteins.fasta import read_fasta
from proteinreg.proteins.scop import as_domain
from proteinreg.proteins.splits import Split
from proteinreg.proteins.tasks import Domain

_PARTS = ("pos-train", "neg-train", "pos-test", "neg-test")
_MEMBER = re.compile(rf"({'|'.join(_PARTS)})\.([a-z](?:\.\d+){{2,3}})\.fasta")
_SCOP_ID = re.compile(r"[deg]\d[a-z0-9]{3}[\w.]\w\w?")


def is_presplit(path: Path) -> bool:
    """Whether `path` is a folder or an archive, rather than one file of sequences."""
    try:
        return path.is_dir() or (path.is_file() and (zipfile.is_zipfile(path) or tarfile.is_tarfile(path)))
    except (EOFError, zlib.error):
        return False


def read_presplit(path: Path) -> dict[str, Split]:
    """Each task's split, by its name."""
    found: dict[str, dict[str, list[Domain]]] = defaultdict(dict)
    shared: dict[Domain, Domain] = {}
    with scratch_folder() as scratch:
        copy = scratch / "member"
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
    return {task: _as_split(parts) for task, parts in found.items()}


def _as_split(parts: dict[str, list[Domain]]) -> Split:
    """The published archive adds database homologs to SCOP's own training positives. They are kept apart."""
    own, homologs = [], []
    for domain in parts["pos-train"]:
        if domain.family or _SCOP_ID.fullmatch(domain.id):
            own.append(domain)
        else:
            homologs.append(domain)
    if not own:  # These are not SCOP's domains at all.
        own, homologs = homologs, []
    return Split(own, parts["neg-train"], parts["pos-test"], parts["neg-test"], homologs)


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
