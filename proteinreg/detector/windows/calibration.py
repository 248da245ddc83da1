"""Turning a window's score into the chance of one as high in an unrelated protein of that length.

High scores are taken to arrive along a protein at a steady rate. The rate of each score comes from the best window of
each background protein (the Nelson-Aalen estimate, with length as exposure), and goes on as an exponential tail.
A protein counts as at least one window long.
"""

import numpy as np

from proteinreg.search.statistics.tail import Tail

_TAIL_SHARE = 0.1
# The highest few may be homologs that the profiles missed. They count as lying in the tail, but not by how far.
_DISTRUSTED_SHARE = 0.01
_KNOTS = 64
_SHORT_TO_LONG = 200, 400
# Few fragments are this short, and a head gave random peptides of up to 80 residues ten times its expected hits.
_PEPTIDE_TO_DOMAIN, _PEPTIDE_PENALTY = (80, 100), np.log(10)


def fitted_tail(best: np.ndarray, lengths: np.ndarray, window: int) -> Tail:
    """Estimate each score's rate for a residue from the background proteins' best scores and lengths."""
    order = np.argsort(-best, kind="stable")
    scores, exposure = best[order].astype(np.float64), np.maximum(lengths, window)[order]
    rates = np.cumsum(1 / exposure[::-1].cumsum()[::-1])
    tail, distrusted = max(2, round(_TAIL_SHARE * len(best))), round(_DISTRUSTED_SHARE * len(best))
    excess = np.minimum(scores[:tail], scores[distrusted]) - scores[tail]
    knots = np.unique(np.linspace(tail, len(best) - 1, _KNOTS).astype(int))[::-1]
    return Tail(scores[knots], np.log(rates[knots]), max(excess.sum() / (tail - distrusted), 1e-6))


def log_expected(tail: Tail, scores: np.ndarray, lengths: np.ndarray | int, window: int) -> np.ndarray:
    """Return the log of how many windows of an unrelated protein score as high. Where small, it is a log p-value."""
    return np.asarray(tail(scores) + np.log(np.maximum(lengths, window)))


def allowing_for_fragments(as_whole: np.ndarray, as_fragment: np.ndarray, length: int) -> np.ndarray:
    """Choose between two logs of expected counts: a long target keeps `as_whole`, and a short one takes the higher.

    A short target may have been cut from a protein. ESM-2's features show that, and a network trained on domains
    learns to reward it.
    """
    allowance = np.interp(length, _SHORT_TO_LONG, (1, 0)) * np.maximum(as_fragment - as_whole, 0)
    return np.asarray(as_whole + allowance + np.interp(length, _PEPTIDE_TO_DOMAIN, (_PEPTIDE_PENALTY, 0)))
