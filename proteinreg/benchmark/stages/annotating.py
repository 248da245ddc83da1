"""The stages of the preset `annotate` that join parts into proteomes, and proteomes into one table."""

import pickle
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from itertools import chain, zip_longest
from pathlib import Path
from typing import BinaryIO

from proteinreg.annotation.domains import Annotation
from proteinreg.io.delimited import read_rows, tsv_line
from proteinreg.io.files import writing


def save_part(annotations: Iterable[Annotation], path: Path) -> None:
    """Write one part's annotations, for a later job of the same run."""
    with path.open("wb") as stream:
        for annotation in annotations:
            pickle.dump(annotation, stream)


def joined_parts(parts: Sequence[Path]) -> Iterator[Annotation]:
    """Yield the annotations in the proteome's order. Its proteins were dealt out to the parts in turn."""
    with ExitStack() as opened:
        streams = [_saved(opened.enter_context(part.open("rb"))) for part in parts]
        yield from filter(None, chain.from_iterable(zip_longest(*streams)))


def write_matrix(counts: Mapping[str, Path], output: Path) -> None:
    """Write the number of domains of each label in each proteome, from each proteome's table of counts."""
    names: dict[str, str] = {}
    domains: dict[str, dict[str, int]] = {}
    for proteome, path in counts.items():
        for _, row in read_rows(path, ["label", "name", "domains"]):
            names[row["label"]] = row["name"]
            domains.setdefault(row["label"], {})[proteome] = int(row["domains"])
    with writing(output) as table:
        table.write(tsv_line(["label", "name", *counts]))
        for label in sorted(domains, key=lambda label: (-sum(domains[label].values()), label)):
            table.write(tsv_line([label, names[label], *(domains[label].get(proteome, 0) for proteome in counts)]))


def _saved(stream: BinaryIO) -> Iterator[Annotation]:
    while True:
        try:
            yield pickle.load(stream)
        except EOFError:
            return
