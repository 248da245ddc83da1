"""Reading tasks that are already split: a folder or an archive of four files for each.

They are named `{pos,neg}-{train,test}.<task>.fasta`, or `<task>/{pos,neg}-{train,test}.fasta`.
"""

import re
import shutil
import tarfile
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO

from proteinreg.errors import InputError
from proteinreg.io.files import digest, write_text
from proteinreg.io.scratch import scratch_folder
from proteinreg.scop.astral import as_domain
from proteinreg.scop.splits import Split, task_names_for
from proteinreg.scop.tasks import Domain, Task
from proteinreg.sequences.fasta import read_fasta

_PARTS = ("pos-train", "neg-train", "pos-test", "neg-test")
_MEMBER = re.compile(rf"(?P<part>{'|'.join(_PARTS)})(\.(?P<task>.+?))??\.(fasta|faa|fas|fa)(\.gz)?", re.IGNORECASE)
_SCOP_ID = re.compile(r"[deg]\d[a-z0-9]{3}[\w.]\w\w?")


def is_presplit(path: Path) -> bool:
    """Say whether `path` is a folder or an archive, rather than one file of sequences."""
    try:
        return path.is_dir() or (path.is_file() and (zipfile.is_zipfile(path) or tarfile.is_tarfile(path)))
    except (EOFError, zlib.error):
        return False


def read_presplit(path: Path) -> dict[str, Split]:
    """Read the split of each task in a folder or an archive, by the task's name."""
    found: dict[str, dict[str, list[Domain]]] = defaultdict(dict)
    shared: dict[Domain, Domain] = {}
    with scratch_folder() as scratch:
        copy = scratch / "member"
        try:
            for name, stream in _members(path):
                if not (match := _MEMBER.fullmatch(Path(name).name)):
                    continue
                task, part = match["task"] or Path(name).parent.name, match["part"].lower()
                if not task:
                    raise InputError(f"{path}: {name} names no task. Call it {part}.TASK.fasta, or TASK/{name}.")
                if part in found[task]:
                    raise InputError(f"{path}: {name} is a second file of {part} for the task {task}.")
                with copy.open("wb") as target:
                    shutil.copyfileobj(stream, target)
                try:
                    # The published archive repeats some records.
                    domains = dict.fromkeys(map(as_domain, read_fasta(copy)))
                except InputError as error:
                    raise InputError(str(error).replace(str(copy), f"{path}: {name}")) from None
                found[task][part] = [shared.setdefault(domain, domain) for domain in domains]
        except (EOFError, tarfile.TarError, zipfile.BadZipFile, zlib.error) as error:
            raise InputError(f"{path}: the archive is damaged or cut short ({error}).") from None
    if not found:
        raise InputError(f"{path}: no files named like pos-train.TASK.fasta or TASK/pos-train.fasta.")
    for task, parts in found.items():
        if missing := [f"{part}.{task}.fasta" for part in _PARTS if part not in parts]:
            raise InputError(f"{path}: missing {', '.join(missing)}.")
    names = task_names_for(list(found), keep=".")
    return {names[task]: _as_split(parts) for task, parts in found.items()}


def write_presplit(tasks: Sequence[Task], folder: Path) -> None:
    """Write each task's four files as methods see them, its test sequences without labels, and a table of the roles."""
    for task in tasks:
        parts = task.train_positives, task.train_negatives, task.test_positives, task.test_negatives
        for part, domains in zip(_PARTS, parts, strict=True):
            write_text(folder / f"{part}.{task.name}.fasta", "".join(map(_as_fasta, domains)))
        unlabelled = sorted(task.test_domains, key=lambda domain: digest(domain.id))
        write_text(folder / f"test.{task.name}.fasta", "".join(f">{d.id}\n{d.sequence}\n" for d in unlabelled))
    write_text(folder / "tasks.tsv", "".join(["task\trole\n", *(f"{task.name}\t{task.role}\n" for task in tasks)]))


def _as_split(parts: dict[str, list[Domain]]) -> Split:
    """Part SCOP's own training positives from the database homologs that the published archive mixes with them."""
    own, homologs = [], []
    for domain in parts["pos-train"]:
        if _is_scop_domain(domain):
            own.append(domain)
        else:
            homologs.append(domain)
    if not own or not all(map(_is_scop_domain, parts["pos-test"])):  # These are the user's own sequences.
        own, homologs = parts["pos-train"], []
    return Split(own, parts["neg-train"], parts["pos-test"], parts["neg-test"], homologs)


def _as_fasta(domain: Domain) -> str:
    return f">{' '.join([domain.id, *domain.family.split()])}\n{domain.sequence}\n"


def _is_scop_domain(domain: Domain) -> bool:
    return bool(domain.family or _SCOP_ID.fullmatch(domain.id))


def _members(path: Path) -> Iterator[tuple[str, IO[bytes]]]:
    if path.is_dir():
        for file in sorted(filter(Path.is_file, path.rglob("*"))):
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
