"""Finding one query's homologous parts in a batch of targets, alone or with the hits that have joined it."""

import math
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from proteinreg.embedding.index import Protein
from proteinreg.search.align.copies import FURTHER_COPY
from proteinreg.search.batch import Batch, Encoded
from proteinreg.search.members import Member, Members
from proteinreg.search.pair import Pair, Part
from proteinreg.search.pooling import Pool, PooledMatch, sweep_each
from proteinreg.search.prefilter import has_promising_letters, margins
from proteinreg.search.statistics.score import NO_EVIDENCE, log_p_of

# A false member would bring in all its relatives. So a hit's p-value is at least so many times that of its member.
_LINK_PENALTY = math.log(3)
# Like weak letters, a profile's weak hits are far more often false than the codes' hits of the same p-value.
_CLEAR_PROFILE = math.log(1e-6)


def matches(
    query: Protein, members: Members | None, batch: Batch, cutoff: float
) -> Iterator[tuple[Protein, list[Part]]]:
    """Yield each target that has parts whose log p-value is within `cutoff`, with them in order along it."""
    encoded = Encoded.of(query)
    found = dict(_alone(encoded, batch, cutoff))
    for i, later in _through_members(encoded, members, batch, cutoff).items() if members else ():
        found[i] = _merged(found.get(i, []), later)
    for i, parts in found.items():
        if kept := [part for part in parts if part.log_p <= cutoff]:
            yield batch.proteins[i], kept


def _alone(query: Encoded, batch: Batch, cutoff: float) -> Iterator[tuple[int, list[Part]]]:
    promising = has_promising_letters(query, batch)
    passes = promising | (margins(query, batch) > 0)
    aligned = np.flatnonzero(passes)
    scores, comparisons = batch.scored(query, aligned, promising)
    for i in aligned[log_p_of(scores, query.format) <= cutoff].tolist():
        yield i, Pair(query, batch.encoded(i), comparisons.get(i)).parts()
    if cutoff >= NO_EVIDENCE:  # Every pair is wanted, so the rejected ones are aligned too, but get no score.
        for i in np.flatnonzero(~passes).tolist():
            best = min(Pair(query, batch.encoded(i)).parts(), key=lambda part: part.log_p)
            yield i, [best._replace(log_p=NO_EVIDENCE)]


def _through_members(query: Encoded, members: Members, batch: Batch, cutoff: float) -> dict[int, list[Part]]:
    """Find what the query and its members find together, by their codes or by their profile."""
    pooled, found = [query, *(member.encoded for member in members.each)], defaultdict(list)
    swept = sweep_each(pooled, batch)
    for row, member in enumerate(members.each, 1):
        for i in np.flatnonzero(batch.sequences == member.source.sequence).tolist():
            swept[row, i] = np.nan  # A member is no evidence for its own protein, which keeps its earlier hit.
            found[i].append(member.part)
    for i, within in Pool(pooled, batch, swept).candidates(cutoff):
        for match in within.copies():
            found[i] += _in_query(query, match, match.log_p, members)
    profiled = Pool(pooled[: members.sure + 1], batch, swept[: members.sure + 1])
    for i, domains in members.profile.search(batch.pieces).items() if members.profile else ():
        for domain in domains:
            if domain.log_p <= min(cutoff, _CLEAR_PROFILE) and np.isfinite(swept[: members.sure + 1, i]).all():
                match = profiled.in_target(i).best_in(domain.start, domain.end)
                found[i] += _in_query(query, match, domain.log_p, members)
    return found


def _in_query(query: Encoded, match: PooledMatch, log_p: float, members: Members) -> list[Part]:
    """Tie a match to the query by way of the member that makes it surest. The pool begins with the query."""
    found: list[Part] = []
    for number, alignment in sorted(match.alignments.items(), key=lambda each: -each[1].score):
        # A member pays for scoring below the strongest, so a false member's relatives cannot lean on a true one.
        shortfall = match.alignments[match.strongest].score - alignment.score
        if all(log_p + shortfall < part.log_p for part in found):
            part = alignment.part()._replace(log_p=log_p + shortfall)
            found += _by_way_of(members.each[number - 1], query, part) if number else [part]
    return sorted(found, key=lambda part: part.log_p)[:1]


def _by_way_of(member: Member, query: Encoded, part: Part) -> list[Part]:
    """Turn a member's part into the query's, if they share a residue."""
    pairs = np.column_stack([member.in_query[part.pairs[:, 0]], part.pairs[:, 1]])
    pairs = pairs[pairs[:, 0] >= 0]
    # The member's link to the query counts only as far as it rests on the stretch that the target matches.
    stretch = Pair(query, member.encoded).best_in(part.pairs[0, 0], part.pairs[-1, 0] + 1)
    link = member.part.log_p + max(0.0, stretch.log_p - member.direct_log_p)
    log_p = float(np.logaddexp(part.log_p, link + _LINK_PENALTY))
    return [Part(log_p, 0.0, part.bias, pairs, member.part.round + 1, member.source.id)] if len(pairs) else []


def _merged(own: list[Part], later: list[Part]) -> list[Part]:
    """Keep the query's significant alignments, and take the best of the others wherever the target is free."""
    kept = [
        part._replace(log_p=min(other.log_p for other in [part, *later] if _overlap(part, other)))
        for part in own
        if part.log_p <= FURTHER_COPY
    ]
    for part in sorted([*own, *later], key=lambda part: part.log_p):
        if not kept or (part.log_p <= FURTHER_COPY and not any(_overlap(part, other) for other in kept)):
            kept.append(part)
    return sorted(kept, key=lambda part: part.pairs[0, ::-1].tolist())


def _overlap(one: Part, other: Part) -> bool:
    (start, end), (other_start, other_end) = (part.pairs[[0, -1], 1].tolist() for part in (one, other))
    return bool(start <= other_end and other_start <= end)
