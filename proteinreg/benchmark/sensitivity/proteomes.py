"""Whole proteins whose domains are known: a bacterium's by InterProScan, and a sample of yeast's by ECOD."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from proteinreg.benchmark.sensitivity.kinds import KINDS, kind_of
from proteinreg.io.files import digest, seed_from
from proteinreg.io.text import read_lines
from proteinreg.sequences.fasta import read_fasta

_LEAST_COVERED = 0.6
_YEAST_OF_EACH_KIND, _LONGEST_IN_YEAST = 90, 900
# Of the first twelve seeds, this one shares out each kind of protein most evenly.
_SPLIT_SEED = 3
_SOLENOIDS = "alpha superhelices", "beta duplicates or obligate multimers"


class Region(NamedTuple):
    """The residues from `start` up to `end`, which belong to a group of homologs: a Pfam clan or an ECOD H-group."""

    group: str
    start: int
    end: int


@dataclass(frozen=True)
class LabelledProtein:
    """A whole protein and what is known of it.

    Attributes:
        domains: Two proteins that have a group in common are homologs.
        hints: Broader labels, such as folds. Two proteins that share one may be homologs, so their hit is not false.
        kind: One of `kinds.KINDS`.
    """

    id: str
    sequence: str
    organism: str
    domains: list[Region]
    hints: set[str]
    kind: str

    @cached_property
    def groups(self) -> set[str]:
        return {domain.group for domain in self.domains}

    @property
    def part(self) -> str:
        """The part that all its groups are in, or `mixed`."""
        parts = set(map(part_of, self.groups))
        return parts.pop() if len(parts) == 1 else "mixed"


def part_of(group: str) -> str:
    """Put half of the groups in `test` and half in `development`."""
    return ("test", "development")[seed_from(_SPLIT_SEED, group) % 2]


def bacterial_proteins(proteome: Path, annotations: Path, clans: Path, folds: dict[str, str]) -> list[LabelledProtein]:
    """Read the proteins that have a Pfam domain and are mostly annotated. `folds` maps SUPERFAMILY's ids to SCOP's."""
    clan_of = {row[0]: row[1] for row in _rows(clans) if row[1]}
    domains, hints = defaultdict(list), defaultdict(set)
    annotated: dict[str, set[int]] = defaultdict(set)
    for protein, _, _, database, model, _, start, end, *_ in _rows(annotations):
        if database in ("Pfam", "SUPERFAMILY", "Gene3D", "Coils", "MobiDBLite"):
            annotated[protein].update(range(int(start) - 1, int(end)))
        if database == "Pfam":
            domains[protein].append(Region(clan_of.get(model, model), int(start) - 1, int(end)))
        elif database == "Gene3D":
            hints[protein].add(model.rpartition(".")[0])  # CATH's topology is its name for a fold.
        elif database not in ("Coils", "MobiDBLite"):
            hints[protein].add(folds.get(model, model))
    return [
        _labelled(name, sequence, "bacterium", domains[name], hints[name], is_solenoid=False)
        for name, _, sequence, *_ in read_fasta(proteome, quiet=True)
        if domains[name] and len(annotated[name]) >= _LEAST_COVERED * len(sequence)
    ]


def yeast_proteins(proteome: Path, annotations: Path) -> list[LabelledProtein]:
    """Read the proteins that have an ECOD domain. Yeast has the coils, disorder and repeats that bacteria lack."""
    domains, solenoids = defaultdict(list), set()
    for protein, _, segments, _, *names, code in _rows(annotations):
        if code.count(".") >= 2:
            ends = np.array([segment.split("-") for segment in segments.split(",")], int)
            domains[protein].append(Region(".".join(code.split(".")[:2]), int(ends.min()) - 1, int(ends.max())))
            if names[0] in _SOLENOIDS:
                solenoids.add(protein)
    return [
        _labelled(name, sequence, "yeast", found, {domain.group.split(".")[0] for domain in found}, name in solenoids)
        for name, _, sequence, *_ in read_fasta(proteome, quiet=True)
        if (found := domains[name])
    ]


def sample_of_yeast(proteins: list[LabelledProtein]) -> list[LabelledProtein]:
    """Take a fixed sample of each kind of protein."""
    proteins = [protein for protein in proteins if len(protein.sequence) <= _LONGEST_IN_YEAST]
    proteins.sort(key=lambda protein: (protein.part == "mixed", digest(protein.id)))
    return [protein for kind in KINDS for protein in [p for p in proteins if p.kind == kind][:_YEAST_OF_EACH_KIND]]


def _labelled(
    name: str, sequence: str, organism: str, domains: list[Region], hints: set[str], is_solenoid: bool
) -> LabelledProtein:
    kind = kind_of(sequence, [domain.group for domain in domains], is_solenoid)
    return LabelledProtein(name, sequence, organism, domains, hints, kind)


def _rows(path: Path) -> Iterator[list[str]]:
    return (
        line.rstrip("\n").removesuffix("\t").split("\t")
        for line in read_lines(path)
        if line.strip() and not line.startswith("#")
    )
