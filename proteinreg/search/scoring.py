"""Finding one query's matches in a batch of targets, alone or with the hits that have joined it."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from proteinreg.embedding.index import Protein
from proteinreg.search.align.copies import FURTHER_COPY
from proteinreg.search.pair import Copy, Pair
from proteinreg.search.pooling import InTarget, Pool, sweep_each
from proteinreg.search.prefilter import Batch, Encoded, has_clear_letters, has_own_guide
from proteinreg.search.statistics.network import Perceptron
from proteinreg.search.statistics.p_values import (
    aligned_log_p,
    is_borderline,
    log_length_factor,
    nonsense_factor,
    passes_prefilter,
    prefilter_log_p,
)

# A false member would bring in all its relatives. So a hit's p-value is at least twice that of its member.
_LINK_PENALTY = math.log(2)


class Member(NamedTuple):
    """The part of a hit that has joined its query.

    Attributes:
        source: The whole protein that it is from.
        in_query: For each of its residues, the matched residue of the query, or -1.
        log_p, round: Its own hit's log p-value, and the round that found it.
    """

    part: Encoded
    source: Protein
    in_query: np.ndarray
    log_p: float
    round: int


class Match(NamedTuple):
    """A copy, and the member whose evidence gave its p-value, unless that was the query."""

    copy: Copy
    member: Member | None = None


def matches(
    query: Protein, members: Sequence[Member], batch: Batch, cutoff: float
) -> Iterator[tuple[Protein, list[Match]]]:
    """Yield each target that has matches whose log p-value is within `cutoff`, with them in order along it."""
    encoded = Encoded.of(query)
    features = batch.sweep(encoded)
    found = {i: list(map(Match, copies)) for i, copies in _alone(encoded, batch, features, cutoff)}
    if members:
        pooled = [encoded, *(member.part for member in members)]
        swept = sweep_each(pooled, batch)
        for row, member in enumerate(members, 1):
            swept[row, batch.places_of(member.source.sequence)] = np.nan  # A member says nothing of its own protein.
        for i, within in Pool(pooled, batch, swept).candidates(cutoff):
            found[i] = _merged(found.get(i, []), list(_through_members(within, members)))
    for i, each in found.items():
        if kept := [match for match in each if match.copy.log_p <= cutoff]:
            yield batch.proteins[i], kept


def _alone(query: Encoded, batch: Batch, features: np.ndarray, cutoff: float) -> Iterator[tuple[int, list[Copy]]]:
    swept, by_letters = Perceptron.named("prefilter")(features), has_own_guide(features)
    longer = log_length_factor(batch.lengths) + log_length_factor(len(query.letters))
    ceilings = nonsense_factor(query.codes) * prefilter_log_p(swept) + longer
    passes = passes_prefilter(swept) | has_clear_letters(features)
    aligned = np.flatnonzero(passes)
    logits, significances, comparisons = batch.scored(query, aligned, by_letters)
    is_within = ceilings <= cutoff
    is_within[aligned] |= (
        aligned_log_p(logits, significances[:, 0], len(query.letters), batch.lengths[aligned]) <= cutoff
    )
    may_be_within = is_within.copy()
    may_be_within[aligned] |= is_borderline(logits, significances)
    for i in np.flatnonzero(may_be_within).tolist():
        pair = Pair(query, batch.encoded(i), comparisons.get(i), bool(by_letters[i]))
        if not is_within[i] and pair.whole.log_p > cutoff:
            continue
        copies = pair.copies()
        best = min(copies, key=lambda copy: copy.log_p)
        # What fails the prefilter keeps that stage's p-value, so that no result depends on the threshold.
        yield i, copies if passes[i] and best.log_p <= ceilings[i] else [best._replace(log_p=float(ceilings[i]))]


def _through_members(within: InTarget, members: Sequence[Member]) -> Iterator[Match]:
    """Yield the pool's matches. The query, which is its first member, is aligned by way of the strongest."""
    for match in within.copies():
        copy = match.alignments[match.strongest].copy()._replace(log_p=match.log_p)
        if match.strongest == 0:
            yield Match(copy)
            continue
        member = members[match.strongest - 1]
        pairs = np.column_stack([member.in_query[copy.pairs[:, 0]], copy.pairs[:, 1]])
        if (pairs[:, 0] >= 0).any():
            log_p = float(np.logaddexp(copy.log_p, member.log_p + _LINK_PENALTY))
            yield Match(Copy(log_p, 0.0, copy.bias, pairs[pairs[:, 0] >= 0]), member)


def _merged(own: list[Match], pooled: list[Match]) -> list[Match]:
    """Keep the query's significant alignments, and take the best of the others wherever the target is free."""
    kept = []
    for match in (match for match in own if match.copy.log_p <= FURTHER_COPY):
        log_p = min(other.copy.log_p for other in [match, *pooled] if _overlap(match, other))
        kept.append(Match(match.copy._replace(log_p=log_p)))
    for match in sorted([*own, *pooled], key=lambda match: match.copy.log_p):
        if not kept or (match.copy.log_p <= FURTHER_COPY and not any(_overlap(match, other) for other in kept)):
            kept.append(match)
    return sorted(kept, key=lambda match: match.copy.pairs[0, ::-1].tolist())


def _overlap(one: Match, other: Match) -> bool:
    (start, end), (other_start, other_end) = (match.copy.pairs[[0, -1], 1].tolist() for match in (one, other))
    return bool(start <= other_end and other_start <= end)
