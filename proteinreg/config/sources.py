"""Where a benchmark's input files come from: a well-known name, a URL or a path."""

from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from proteinreg.bundled import DATA
from proteinreg.errors import InputError
from proteinreg.io.files import digest

_ARCHIVES = "http://www.bioinf.jku.at/software/LSTM_protein/jLSTM_protein/datasets"
_UNIPROT = "https://ftp.uniprot.org/pub/databases/uniprot"
NAMED = {
    "astral-1.67": "https://scop.berkeley.edu/downloads/scopseq-1.67/astral-scopdom-seqres-gd-sel-gs-bib-95-1.67.fa",
    "scop167-superfamily": f"{_ARCHIVES}/SCOP167-superfamily.tar.bz2",
    "scop167-fold": f"{_ARCHIVES}/SCOP167-fold.tar.bz2",
    "uniref50": f"{_UNIPROT}/uniref/uniref50/uniref50.fasta.gz",
    "swissprot": f"{_UNIPROT}/current_release/knowledgebase/complete/uniprot_sprot.fasta.gz",
    "starter": str(DATA / "starter" / "domains.fa"),
    "starter-tasks": str(DATA / "starter" / "tasks.txt"),
    "starter-names": str(DATA / "starter" / "names.txt"),
    "starter-database": str(DATA / "starter" / "database.fa"),
    "superfamily_tasks_102": str(DATA / "tasks" / "superfamily_tasks_102.txt"),
    "fold_tasks_86": str(DATA / "tasks" / "fold_tasks_86.txt"),
}
TASK_RULES = {"families": 4, "superfamilies": 3}
_EXPECTED_COST = {
    "uniref50": "UniRef50 is a download of over 10 GB, needs about 60 GB of disk, and takes about 5 minutes a query "
    "on a core: some 40 core-hours for the 102 tasks. For a quick run, set extension.database to swissprot.",
    "swissprot": "Swiss-Prot is a download of about 90 MB, and takes about 4 seconds a query on a core: "
    "some 30 minutes for the 102 tasks.",
}
_ADVICE = {
    "astral-1.67": "Or use the same tasks from their pre-split archive: set data.source to scop167-superfamily "
    f"({NAMED['scop167-superfamily']})."
}


class Source(NamedTuple):
    path: str
    url: str | None = None
    checksum: str | None = None
    cost: str = ""
    advice: str = ""


def source(given: str, key: str, checksum: str | None = None, folder: Path = Path()) -> Source:
    """`key` says where `given` came from, and a relative path starts at `folder`. Each URL has a place of its own."""
    address = NAMED.get(given, given)
    parts = urlsplit(address)
    if parts.scheme in ("http", "https"):
        name = "".join(c if c.isalnum() or c in "._-" else "_" for c in unquote(Path(parts.path).name)) or "download"
        path = f"resources/downloads/{digest(address, checksum)[:8]}/{name}"
        return Source(path, address, checksum, _EXPECTED_COST.get(given, ""), _ADVICE.get(given, ""))
    if parts.scheme != "file" and "://" in address:
        raise InputError(f"{key}: cannot fetch {address}: only http, https and file addresses work.")
    local = folder / Path(unquote(parts.path) if parts.scheme == "file" else address).expanduser()
    if not local.exists():
        raise InputError(f"{key}: {given} is no file, URL or known name. Looked for {local.resolve()}.")
    return Source(str(local), checksum=checksum)
