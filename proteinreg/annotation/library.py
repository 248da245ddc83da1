"""A library of domains: where the default one comes from, and how any library's members get their labels."""

import logging
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from proteinreg.bundled import DATA
from proteinreg.embedding.code_format import code_identity
from proteinreg.errors import InputError
from proteinreg.io.cache import user_cache
from proteinreg.io.checksums import require_checksum
from proteinreg.io.download import download
from proteinreg.io.files import digest
from proteinreg.io.text import STDIN, read_lines
from proteinreg.scop.astral import read_names
from proteinreg.scop.labels import NO_LABEL, read_labels, require_matching_ids
from proteinreg.scop.scope import SCOPE_FILES
from proteinreg.search.indexing import Indexer, finished_index

log = logging.getLogger(__name__)

# A SCOP code of a superfamily or a family. Its first group is the superfamily.
_SCOP_CODE = re.compile(r"([a-z]\.\d+\.\d+)(\.\d+)?(?=\s|$)")


class Labels(NamedTuple):
    """Tells the label and the name of a library's domain.

    Attributes:
        names: The name of each label that has one.
        table: The label of each id. Without it, a label is the SCOP code in the header, or else the id itself.
    """

    names: Mapping[str, str]
    table: Mapping[str, str] | None = None

    def label_of(self, name: str, description: str) -> str | None:
        """Give the label of the domain with that header, or None if the table says that it has none."""
        if self.table is None:
            code = _SCOP_CODE.match(description)
            return code[1] if code else name
        label = self.table.get(name, "")
        if code := _SCOP_CODE.fullmatch(label):
            return code[1]
        return None if label.lower() in NO_LABEL else label

    def name_of(self, label: str, name: str, description: str) -> str:
        """Give the name of a label. A domain that is its own label is named by its description."""
        return description if label == name else self.names.get(label, "")


def scop_names(newer: Path | None) -> dict[str, str]:
    """Read SCOP 1.67's names of superfamilies, and over them those of a newer `dir.des` file."""
    return read_names(DATA / "superfamily_names.txt") | (read_names(newer) if newer else {})


def own_labels(library: Path, table: Path | None, names: Path | None, indexer: Indexer) -> Labels:
    """Read the labels of a user's library. A table must have a row for each of its ids, and no others."""
    if table is None:
        return Labels(scop_names(names))
    if library == STDIN or library.is_fifo():
        raise InputError(f"{library} is a pipe, but a library with a table of labels is read twice. Save it first.")
    label_of, _ = read_labels(table)
    if all(label.lower() in NO_LABEL for label in label_of.values()):
        raise InputError(f"{table}: no row has a label.")
    members = finished_index(library) if library.is_dir() else indexer.read(library, quiet=True)
    require_matching_ids(label_of, [member.id for member in members], table, library)
    return Labels(scop_names(names), label_of)


def scope_labels(families: Path, names: Mapping[str, str]) -> Labels:
    """Read the default library's labels, from lines that each hold an id and its family."""
    return Labels(names, dict(line.split() for line in read_lines(families)))


def cached_scope(indexer: Indexer) -> tuple[Path, Path]:
    """Give the default library's index and its file of families. The first use downloads and embeds them."""
    folder = user_cache() / "libraries" / digest([file.checksum for file in SCOPE_FILES], code_identity())[:16]
    index = folder / "scope40.index"
    sequences, families = (folder / file.url.rpartition("/")[2] for file in SCOPE_FILES)
    with suppress(InputError, FileNotFoundError):
        finished_index(index)
        require_checksum(families, SCOPE_FILES[1].checksum)
        return index, families
    log.info(
        "The first use builds the library, SCOPe 2.08, in %s: 3 MB to download, 70 MB of disk, and 20 to 40 minutes "
        "of one core, shared among the threads. If it is stopped, the next run resumes.",
        folder,
    )
    for file, path in zip(SCOPE_FILES, (sequences, families), strict=True):
        try:
            require_checksum(path, file.checksum)
        except (InputError, FileNotFoundError):
            advice = "Or give a library of your own with --library."
            download(file.url, path, check=Path.stat, checksum=file.checksum, advice=advice, shared=True)
    indexer.add([sequences], index)
    return index, families
