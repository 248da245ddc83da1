"""The numbers that describe one alignment to the fitted score."""

import math
from typing import NamedTuple

import numpy as np
from Bio.SeqUtils.ProtParamData import kd

from proteinreg.embedding.code_format import CODE_BYTES
from proteinreg.embedding.whitening import STRIDE
from proteinreg.runtime import vectors as v
from proteinreg.runtime.compiled import kernel
from proteinreg.search.align.residue_alignment import align_letters, band_around
from proteinreg.search.align.row_alignment import align_rows, background_levels, blank_unknown_rows, similarities
from proteinreg.search.align.ungapped import best_segment
from proteinreg.search.statistics.letters import significance
from proteinreg.sequences.alphabet import AMINO_ACIDS, FREQUENCIES, UNKNOWN

# Each of these is given for the query and then for the target. The last four are of the aligned stretch.
OF_EACH = ("stickiness", "length", "coverage", "uniformity", "hydropathy", "simplicity", "coil")
OF_BOTH = (
    *("mean", "spread", "score", "strict_score", "rows", "gaps", "on_path", "beside_path", "off_path", "contrast"),
    *("overhang_before", "overhang_after", "cosine", "letter_score", "significance"),
)
# These only ever lower the score: how hydrophobic both stretches are, how much both are like a coiled coil, and how
# much either is like a reversed or random protein.
PENALIZED = ("shared_hydropathy", "shared_coil", "nonsense")
FEATURES = (*(f"{side}_{name}" for side in ("query", "target") for name in OF_EACH), *OF_BOTH, *PENALIZED)
_EACH, _COUNT, _LANES = len(OF_EACH), len(FEATURES), v.LANES
_HYDROPATHY_AT, _COIL_AT = OF_EACH.index("hydropathy"), OF_EACH.index("coil")

# One alignment is measured from the background levels. A stricter one, from zero, counts only close likeness.
_MARGIN, _GAP_OPEN, _GAP_EXTEND = 15, 40.0, 8.0
_STRICT_MARGIN, _STRICT_GAP_OPEN, _STRICT_GAP_EXTEND = 60, 60.0, 12.0
_OFF_PATH = 5
# An alignment this significant needs no second guide.
_SURE = 40

_HYDROPATHY = np.array([*(kd[letter] for letter in AMINO_ACIDS), 0])
# Roughly, in a thousand residues of coiled coil: much E, Q, K and L, and hardly any P, G or aromatics.
_IN_COILS = np.array([96, 5, 54, 121, 15, 21, 17, 44, 87, 129, 24, 45, 6, 80, 73, 68, 54, 41, 4, 18])
_COIL_BITS = np.append(np.log2(_IN_COILS / _IN_COILS.sum() / FREQUENCIES), 0)
# Stretches are no more hydrophobic, simple or like a coil than usual if their features are within these bounds.
_USUAL = {"hydropathy": 0.0, "simplicity": 0.07, "coil": -0.2}
_HIGHEST_USUAL = np.array([_USUAL.get(name.partition("_")[2], np.inf) for name in FEATURES], np.float32)


class Comparison(NamedTuple):
    """Two proteins' best alignment.

    Attributes:
        features: Its FEATURES.
        path: The matched rows of codes.
        row_levels, column_levels: How much each of the query's rows, and of the target's, resembles the other protein.
        by_letters: The residues that BLOSUM62 matches.
        significances: What `significance` says of those.
    """

    features: np.ndarray
    path: np.ndarray
    row_levels: np.ndarray
    column_levels: np.ndarray
    by_letters: np.ndarray
    significances: tuple[float, float]


def without_composition(features: np.ndarray) -> np.ndarray:
    """Return the features that the same alignment would have between stretches of usual composition."""
    return np.asarray(np.minimum(features, _HIGHEST_USUAL))


@kernel
def compare(
    query_letters: np.ndarray,
    query_codes: np.ndarray,
    query_stickiness: float,
    target_letters: np.ndarray,
    target_codes: np.ndarray,
    target_stickiness: float,
    by_letters: bool,
    probe: np.ndarray,
) -> Comparison:
    """Align two proteins by their codes, and then by BLOSUM62 near that path.

    Args:
        by_letters: Whether BLOSUM62 is also tried near its own best ungapped alignment.
        probe: The weights that tell a reversed or random protein by its mean row, and then their bias.
    """
    matrix = similarities(query_codes, target_codes)
    blank_unknown_rows(matrix, query_letters)
    blank_unknown_rows(matrix.T, target_letters)
    rows, columns = matrix.shape
    row_levels, column_levels, mean, spread = background_levels(matrix)
    score, path = align_rows(matrix, row_levels + np.int32(_MARGIN), column_levels, _GAP_OPEN, _GAP_EXTEND)
    strict_levels = np.full(rows, _STRICT_MARGIN, np.int32)
    strict_score, _ = align_rows(
        matrix, strict_levels, np.zeros(columns, np.int32), _STRICT_GAP_OPEN, _STRICT_GAP_EXTEND
    )
    letter_score, pairs = _by_letters(query_letters, target_letters, STRIDE * path)
    corrected, uncorrected = significance(letter_score, query_letters, target_letters, pairs)

    features = np.empty(_COUNT, np.float32)
    ours = _describe_side(query_letters, query_codes, query_stickiness, path[:, 0], features[:_EACH])
    theirs = _describe_side(target_letters, target_codes, target_stickiness, path[:, 1], features[_EACH:])
    cosine = _dot(ours, theirs) / math.sqrt(_dot(ours, ours) * _dot(theirs, theirs) + 1e-9)
    on, beside, off, gaps = _along(matrix, path)
    of_both = (
        mean,
        spread,
        math.log(score + 60),
        math.log(strict_score + 60),
        math.log(len(path)),
        gaps,
        on,
        beside,
        off,
        math.log(max(0.0, on - off) * len(path) + 100),
        math.log1p(min(path[0, 0], path[0, 1])),
        math.log(min(rows - path[-1, 0], columns - path[-1, 1])),
        cosine,
        math.log(letter_score + 10),
        math.log1p(corrected / 10),
        np.float64(min(features[_HYDROPATHY_AT], features[_EACH + _HYDROPATHY_AT])),
        np.float64(min(features[_COIL_AT], features[_EACH + _COIL_AT])),
        max(_dot(ours, probe), _dot(theirs, probe)) + probe[-1],
    )
    for place, value in enumerate(of_both):
        features[2 * _EACH + place] = value

    if by_letters and corrected < _SURE:
        _, in_query, in_target, length = best_segment(query_letters, target_letters)
        guide = np.empty((2, 2), np.int64)
        guide[0, 0], guide[0, 1] = in_query, in_target
        guide[1, 0], guide[1, 1] = in_query + length - 1, in_target + length - 1
        other_score, other_pairs = _by_letters(query_letters, target_letters, guide)
        other = significance(other_score, query_letters, target_letters, other_pairs)
        if other[0] > corrected:
            return Comparison(features, path, row_levels, column_levels, other_pairs, other)
    return Comparison(features, path, row_levels, column_levels, pairs, (corrected, uncorrected))


@kernel
def _by_letters(query: np.ndarray, target: np.ndarray, guide: np.ndarray) -> tuple[float, np.ndarray]:
    return align_letters(query, target, band_around(guide, len(query), len(target)))


@kernel
def _describe_side(
    letters: np.ndarray, codes: np.ndarray, stickiness: float, rows: np.ndarray, out: np.ndarray
) -> np.ndarray:
    """Write one protein's OF_EACH, and return its aligned stretch's mean row."""
    first, last = rows[0], rows[-1] + 1
    mean = mean_row(codes[first:last])
    counts = np.zeros(UNKNOWN + 1)
    for residue in letters[STRIDE * first : STRIDE * last]:
        counts[residue] += 1
    residues, known = counts.sum(), counts.sum() - counts[UNKNOWN]
    hydropathy = coil = divergence = 0.0
    for letter in range(UNKNOWN):
        count = counts[letter]
        if count > 0:
            hydropathy, coil = hydropathy + count * _HYDROPATHY[letter], coil + count * _COIL_BITS[letter]
            divergence += count * math.log(count / known / FREQUENCIES[letter])
    out[0], out[1], out[2] = stickiness, math.log(len(letters)), (last - first) / len(codes)
    out[3] = math.sqrt(_dot(mean, mean) / len(mean))
    # By chance alone, any stretch diverges by about ten nats from the usual composition.
    out[4], out[5], out[6] = hydropathy / residues, max(0.0, divergence - 10) / (residues + 20), coil / residues
    return np.asarray(mean)


@kernel
def mean_row(codes: np.ndarray) -> np.ndarray:
    """Average each bit of the codes, counted as 1 or -1."""
    ones = np.zeros(8 * CODE_BYTES, np.int32)
    for row in codes.view(np.uint8):
        for bit in range(8):
            of_bit = ones[bit * CODE_BYTES :]
            for byte in range(CODE_BYTES):
                of_bit[byte] += (row[byte] >> bit) & 1
    return (ones * (2 / len(codes)) - 1).astype(np.float32)


@kernel
def _dot(row: np.ndarray, other: np.ndarray) -> float:
    sums = v.zeros(row, _LANES)
    for at in range(0, len(row), _LANES):
        sums = v.multiply_add(v.load(sums, row, at), v.load(sums, other, at), sums)
    return np.float64(v.total(sums))


@kernel
def _along(matrix: np.ndarray, path: np.ndarray) -> tuple[float, float, float, float]:
    """Return the mean similarity on the path, one row beside it and a few rows off it, and its share of gaps.

    A true alignment loses its similarity when it is shifted. One of coils or of membrane helices does not.
    """
    sums, counts, gaps = np.zeros(3), np.zeros(3), 0
    for step in range(len(path)):
        i, j = path[step, 0], path[step, 1]
        gaps += step > 0 and i - path[step - 1, 0] != j - path[step - 1, 1]
        for shifted in range(max(0, j - _OFF_PATH), min(matrix.shape[1], j + _OFF_PATH + 1)):
            kind = min(abs(shifted - j), 2)
            sums[kind] += matrix[i, shifted]
            counts[kind] += 1
    return sums[0] / counts[0], sums[1] / max(counts[1], 1), sums[2] / max(counts[2], 1), gaps / len(path)
