"""A scan's hits."""

import math
from dataclasses import replace
from typing import NamedTuple, Self

from proteinreg.detector.members import Aligned
from proteinreg.detector.model import Model
from proteinreg.search import hits as searched
from proteinreg.search.spool import Entry
from proteinreg.search.statistics.evalues import evalue_of, score_of


class Details(NamedTuple):
    """What waits in the spool of each copy, beside its p-values. Each kind of evidence has a log p-value, or None."""

    start: int
    end: int
    evidence: str
    by_profile: float | None
    by_network: float | None
    aligned: Aligned


class _Fields(NamedTuple):
    model: str
    target: str
    score: float
    evalue: float
    start: int
    end: int
    evidence: str
    description: str
    protein: str


class Hit(_Fields):
    """One copy of a domain. As a tuple, it has the nine fields from `model` to `protein`.

    Attributes:
        model: The model's name.
        target: The protein's id.
        score: Minus log2 of the number of matches as good that an unrelated protein of this length would have.
        evalue: The number of false hits as good as this copy to expect in the whole scan.
        start, end: The copy's residues, counting from 1 and including both ends.
        evidence: `profile`, `network` or `both`.
        description: The rest of the protein's header.
        protein: The whole protein's sequence.
        profile_evalue, network_evalue: This copy's by each kind of evidence alone, or None if that found nothing.
        member: Its alignment with the nearest member, whose name is that hit's `query`.
        family: Its alignment with the family's columns. Both also have `copy`, `copies`, `bias` and `biased`.
    """

    profile_evalue: float | None
    network_evalue: float | None
    member: searched.Hit
    family: searched.Hit

    @classmethod
    def of(cls, model: Model, entry: Entry, proteins: float) -> Self:
        """From a spool's entry, and the database's size."""
        start, end, evidence, by_profile, by_network, aligned = entry.details
        (name, description, sequence), evalue = entry.target, evalue_of(entry.log_p, proteins)
        hit = cls(model.name, name, score_of(entry.log_p), evalue, start + 1, end, evidence, description, sequence)
        hit.profile_evalue = None if by_profile is None else proteins * math.exp(min(by_profile, 0))
        hit.network_evalue = None if by_network is None else evalue_of(by_network, proteins)
        member = searched.Query(model.members.names[aligned.member], "", model.members.sequences[aligned.member])
        hit.member = replace(searched.Hit.of(member, entry, aligned.with_member, proteins), envelope=(start + 1, end))
        family = searched.Hit.of(as_query(model), entry, aligned.with_family, proteins)
        hit.family = replace(family, envelope=(start + 1, end))
        return hit

    @property
    def sequence(self) -> str:
        """The copy's residues."""
        return self.protein[self.start - 1 : self.end]

    @property
    def protein_evalue(self) -> float:
        """The whole protein's, from all its copies together."""
        return self.family.protein_evalue


def as_query(model: Model) -> searched.Query:
    """The family's columns, as their consensus."""
    return searched.Query(model.name, "consensus", model.profiles.consensus)
