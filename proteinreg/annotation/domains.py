"""The results of `annotate`: a protein and its domains."""

from dataclasses import dataclass

from proteinreg.hits.hit import Hit, Query


@dataclass(frozen=True)
class Domain:
    """A part of a protein, with its label. Residues count from 1, and include both ends.

    Attributes:
        protein: The protein's id.
        label, name: The label, such as `c.37.1`, and its name, which is empty if the library has none.
        evalue: The E-value of the call, from the label's members that agree on it and from the runner-up.
        segments: The first and last residue of each stretch. A domain that is interrupted has several.
        hits: The alignments with the nearest library domain, in their order along the protein.
        members: The number of library domains with this label that match here.
        runner_up, runner_up_evalue: The best other label that matches here, if any does.
        sequence_evalue: The best E-value that sequence alone gives any of the members, or None if it finds none.
        by_sequence: Whether that E-value is within the threshold.
    """

    protein: str
    label: str
    name: str
    evalue: float
    segments: tuple[tuple[int, int], ...]
    hits: tuple[Hit, ...]
    members: int
    runner_up: str | None
    runner_up_evalue: float | None
    sequence_evalue: float | None
    by_sequence: bool

    @property
    def start(self) -> int:
        """The first residue of the first segment."""
        return self.segments[0][0]

    @property
    def end(self) -> int:
        """The last residue of the last segment."""
        return self.segments[-1][1]

    @property
    def segments_text(self) -> str:
        """The segments as the table writes them, such as `5-102,240-310`."""
        return ",".join(f"{start}-{end}" for start, end in self.segments)

    @property
    def nearest(self) -> str:
        """The id of the library domain that matches best."""
        return self.hits[0].target

    @property
    def nearest_evalue(self) -> float:
        """The E-value that `search` gives the nearest library domain."""
        return min(hit.evalue for hit in self.hits)

    @property
    def identity(self) -> float:
        """The share of identical columns in the alignments with the nearest library domain."""
        return sum(hit.identical for hit in self.hits) / sum(len(hit.query_alignment) for hit in self.hits)


@dataclass(frozen=True)
class Annotation:
    """A protein with its domains, which share no residue and come in the order of their starts."""

    protein: Query
    domains: tuple[Domain, ...]

    @property
    def architecture(self) -> str:
        """The labels along the protein, joined by ` + `. An inserted domain follows the one that it interrupts."""
        return " + ".join(domain.label for domain in self.domains)
