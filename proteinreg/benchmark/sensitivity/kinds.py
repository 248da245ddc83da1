"""Sorting whole proteins into the kinds whose E-values are checked apart. The rules are rough, and only describe."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from Bio.SeqUtils.ProtParamData import kd
from numpy.lib.stride_tricks import sliding_window_view

KINDS = ("soluble", "membrane", "coiled-coil", "disordered", "repeat", "short")
_HELIX, _HYDROPATHY, _FEWEST_HELICES = 19, 1.6, 4
_HEPTADS, _FEWEST_COILED = 4, 35
_DISORDER_WINDOW, _DISORDER_SHARE, _FEWEST_DISORDERED = 40, 0.7, 100
_FEWEST_REPEATS, _SHORT = 3, 100


def kind_of(sequence: str, groups: Sequence[str], is_solenoid: bool) -> str:
    """Choose one of KINDS from a protein's sequence and the homology group of each of its domains."""
    if len(sequence) < _SHORT:
        return "short"
    if _membrane_helices(sequence) >= _FEWEST_HELICES:
        return "membrane"
    if is_solenoid or max(Counter(groups).values()) >= _FEWEST_REPEATS:
        return "repeat"
    if _coiled_residues(sequence) >= _FEWEST_COILED:
        return "coiled-coil"
    shares = sliding_window_view(_is_among(sequence, "DEKNPQSTG"), _DISORDER_WINDOW).mean(1)
    return "disordered" if _covered(shares >= _DISORDER_SHARE, _DISORDER_WINDOW) >= _FEWEST_DISORDERED else "soluble"


def _membrane_helices(sequence: str) -> int:
    """Count the separate stretches that are hydrophobic on Kyte and Doolittle's scale."""
    means = sliding_window_view(np.array([kd.get(letter, 0) for letter in sequence]), _HELIX).mean(1)
    count, free_from = 0, 0
    for start in np.flatnonzero(means > _HYDROPATHY):
        if start >= free_from:
            count, free_from = count + 1, int(start) + _HELIX
    return count


def _coiled_residues(sequence: str) -> int:
    """Count the residues in heptads that have an aliphatic core, a polar surface and no helix breakers."""
    is_core = np.tile([True, False, False, True, False, False, False], _HEPTADS)
    aliphatic, polar, breakers = (
        sliding_window_view(_is_among(sequence, letters), len(is_core)) for letters in ("LIMVA", "EKQRDNSA", "PGW")
    )
    is_coiled = (aliphatic[:, is_core].mean(1) >= 0.75) & (polar[:, ~is_core].mean(1) >= 0.75) & ~breakers.any(1)
    return _covered(is_coiled, len(is_core))


def _is_among(sequence: str, letters: str) -> np.ndarray:
    return np.array([letter in letters for letter in sequence])


def _covered(starts: np.ndarray, window: int) -> int:
    return int(np.count_nonzero(np.convolve(starts, np.ones(window))))
