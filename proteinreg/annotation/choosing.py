"""The rule that turns a protein's hits in a library into one consistent set of domains.

1. The hits of one library domain that follow one another in both proteins are joined into a *match*.
2. The matches of one label at one place form a *candidate*, whose E-value falls with each member that agrees.
3. Candidates take their residues, the best first. A call's E-value is divided by that of the best rival label, so
   a place that two labels explain about equally well gets no call.

A set of residues is an integer with one bit for each, because a long repeat protein compares millions of such sets.
"""

import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple

from proteinreg.annotation.domains import Domain
from proteinreg.annotation.library import Labels
from proteinreg.hits.hit import Hit
from proteinreg.scop.scope import DEFAULT_EVALUE

# A longer stretch of the protein that the library domain lacks is an insertion, and no part of the domain.
_LONGEST_LOOP = 40
# Two hits continue one another if they share at most this many residues of the library domain.
_MOST_REPEATED = 15
# Trimming a domain to fit between its neighbours leaves no segment shorter than this.
_SHORTEST_SEGMENT = 10
# A match must hold this share of a labelled library domain, or so many of its residues.
_LEAST_SHARE, _ALWAYS_ENOUGH = 0.2, 80


@dataclass(frozen=True)
class Rule:
    """The rule's settings, which were chosen on the problem `annotation-development` of the preset `scope40`.

    Attributes:
        evalue: The highest E-value of a call.
        support: The E-value up to which a hit counts.
        agreement: The weight of a label's second member. The third has its square, and so on.
        overlap: The largest share of a domain that better domains may have taken.
    """

    evalue: float = DEFAULT_EVALUE
    support: float = 10.0
    agreement: float = 0.5
    overlap: float = 0.3

    @property
    def searched_evalue(self) -> float:
        """The E-value up to which the rule needs hits."""
        return max(self.evalue, self.support)


class _Match(NamedTuple):
    hits: Sequence[Hit]
    evalue: float
    residues: int


class _Candidate(NamedTuple):
    label: str
    matches: Sequence[_Match]  # the best first
    evalue: float

    @property
    def residues(self) -> int:
        return self.matches[0].residues


def choose_domains(hits: Iterable[Hit], labels: Labels, rule: Rule) -> tuple[Domain, ...]:
    """Choose the domains of one protein from its hits, and give them in the order of their starts."""
    candidates = sorted(_candidates(hits, labels, rule), key=lambda one: (one.evalue, -one.matches[0].hits[0].score))
    taken, domains = 0, []
    for candidate in takewhile(lambda one: one.evalue <= rule.evalue, candidates):
        free = _without_slivers(candidate.residues & ~taken) if candidate.residues & taken else candidate.residues
        if _share(candidate.residues, free) < 1 - rule.overlap:
            continue
        nearest, evalue = candidate.matches[0].hits, candidate.evalue
        rival = next((other for other in candidates if _are_rivals(candidate, other)), None)
        if rival and candidate.label != nearest[0].target:  # Unlabelled relatives are no rivals.
            evalue /= max(min(rival.evalue, 1), sys.float_info.min)
        if evalue > rule.evalue:
            continue
        taken |= free
        by_letters = (hit.sequence_evalue for match in candidate.matches for hit in match.hits)
        sequence_evalue = min((found for found in by_letters if found is not None), default=None)
        domains.append(
            Domain(
                protein=nearest[0].query,
                label=candidate.label,
                name=labels.name_of(candidate.label, nearest[0].target, nearest[0].description),
                evalue=evalue,
                segments=_segments(free),
                hits=tuple(nearest),
                members=len(candidate.matches),
                runner_up=rival.label if rival else None,
                runner_up_evalue=rival.evalue if rival else None,
                sequence_evalue=sequence_evalue,
                by_sequence=sequence_evalue is not None and sequence_evalue <= rule.evalue,
            )
        )
    return tuple(sorted(domains, key=lambda domain: domain.start))


def _candidates(hits: Iterable[Hit], labels: Labels, rule: Rule) -> Iterator[_Candidate]:
    of_target = defaultdict(list)
    for hit in hits:
        if hit.evalue <= rule.searched_evalue and (label := labels.label_of(hit.target, hit.description)):
            of_target[label, hit.target].append(hit)
    of_label: dict[str, list[_Match]] = defaultdict(list)
    for (label, target), found in of_target.items():
        for chain in _chains(found):
            if label == target or not _is_scrap(chain):
                of_label[label].append(_Match(chain, min(hit.evalue for hit in chain), _aligned_residues(chain)))
    for label, matches in of_label.items():
        for members in _by_place(matches):
            yield _Candidate(label, members, _combined_evalue(members, rule))


def _chains(hits: Iterable[Hit]) -> list[list[Hit]]:
    """Join hits that carry on through the library domain. A hit that starts it again is another copy."""
    chains: list[list[Hit]] = []
    for hit in sorted(hits, key=lambda hit: hit.query_start):
        last = chains[-1][-1] if chains else None
        if last and hit.start > max(last.start, last.end - _MOST_REPEATED) and hit.query_end > last.query_end:
            chains[-1].append(hit)
        else:
            chains.append([hit])
    return chains


def _is_scrap(chain: Sequence[Hit]) -> bool:
    """Tell a match that is too little of a library domain to share its label, such as a peptide fused to it."""
    return sum(hit.end - hit.start + 1 for hit in chain) < min(_LEAST_SHARE * chain[0].length, _ALWAYS_ENOUGH)


def _aligned_residues(chain: Sequence[Hit]) -> int:
    """Give the protein's residues from the first hit to the last, less its insertions."""
    residues = 0
    for hit in chain:
        columns = zip(hit.query_alignment, hit.target_alignment, strict=True)
        opposite = "".join(theirs for ours, theirs in columns if ours != "-")
        for run in re.finditer("[^-]+", opposite):
            start, end = hit.query_start + run.start(), hit.query_start + run.end() - 1
            is_loop = residues and start - residues.bit_length() <= _LONGEST_LOOP
            residues |= _span(min(start, residues.bit_length()) if is_loop else start, end)
    return residues


def _by_place(matches: Iterable[_Match]) -> list[list[_Match]]:
    """Group the matches around the best at each place. A library domain counts once in a group."""
    places: list[dict[str, _Match]] = []
    for match in sorted(matches, key=lambda match: (match.evalue, -match.hits[0].score)):
        for place in places:
            best = next(iter(place.values()))
            if _share(match.residues, best.residues) > 0.5 and match.hits[0].target not in place:
                place[match.hits[0].target] = match
                break
        else:
            places.append({match.hits[0].target: match})
    return [list(place.values()) for place in places]


def _combined_evalue(members: Sequence[_Match], rule: Rule) -> float:
    """Each further member counts for less, because relatives tend to make the same mistake."""
    evalue = members[0].evalue
    for rank, member in enumerate(members[1:], 1):
        evalue *= min(member.evalue / rule.support, 1) ** rule.agreement**rank
    return evalue


def _are_rivals(candidate: _Candidate, other: _Candidate) -> bool:
    return other.label != candidate.label and _share(candidate.residues, other.residues) > 0.5


def _without_slivers(residues: int) -> int:
    return sum(_span(start, end) for start, end in _segments(residues) if end - start + 1 >= _SHORTEST_SEGMENT)


def _span(start: int, end: int) -> int:
    return (1 << end + 1) - (1 << start)


def _segments(residues: int) -> tuple[tuple[int, int], ...]:
    return tuple((run.start(), run.end() - 1) for run in re.finditer("1+", f"{residues:b}"[::-1]))


def _share(residues: int, others: int) -> float:
    """Give the share of the residues that are among the others."""
    return (residues & others).bit_count() / residues.bit_count()
