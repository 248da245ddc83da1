"""Choosing a protein's domain copies among the matches of the profiles and of the network."""

import math

from proteinreg.detector.profiles import Match

# The two kinds of evidence share the chance of a false hit.
NETWORK_PENALTY, PROFILE_PENALTY = -math.log(0.9), -math.log(0.1)
_TRUSTED_ENDS = math.log(1e-3)
_FURTHER_COPY = math.log(1e-2)
_MOST_OVERLAP = 0.3


def copies(from_network: list[Match], from_profiles: list[Match]) -> list[Match]:
    """The best match, and further significant ones that overlap little. The best comes first."""
    windows = [match._replace(log_p=match.log_p + NETWORK_PENALTY) for match in from_network]
    domains = sorted(match._replace(log_p=match.log_p + PROFILE_PENALTY) for match in from_profiles)
    # A significant alignment knows a domain's ends better than a window does, so it takes its place first.
    kept = _apart([match for match in domains if match.log_p < _TRUSTED_ENDS], [])
    for window in windows:
        shares = [_overlap(window, anchor) for anchor in kept]
        if max(shares, default=0) > _MOST_OVERLAP:
            nearest = shares.index(max(shares))
            if window.log_p < kept[nearest].log_p:
                kept[nearest] = kept[nearest]._replace(log_p=window.log_p, evidence="both")
    best, *others = sorted(_apart(sorted(windows + domains), kept))
    return [best, *(match for match in others if match.log_p < _FURTHER_COPY)]


def _apart(candidates: list[Match], kept: list[Match]) -> list[Match]:
    for rank, match in enumerate(candidates):
        if rank and match.log_p > _FURTHER_COPY:
            break
        if sum(_overlap(match, other) for other in kept) <= _MOST_OVERLAP:
            kept.append(match)
    return kept


def _overlap(a: Match, b: Match) -> float:
    """As a share of the shorter."""
    return max(0, min(a.end, b.end) - max(a.start, b.start)) / min(a.end - a.start, b.end - b.start)
