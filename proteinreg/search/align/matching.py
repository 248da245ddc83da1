"""The second stage of a search: aligning one query with one stretch of a target, and weighing the evidence.

The weights here were chosen on the folds outside SCOPe40-test.
"""

import math
from typing import NamedTuple, Self

import numpy as np

from proteinreg.embedding.code_format import CODE_BYTES
from proteinreg.embedding.whitening import STRIDE
from proteinreg.runtime.compiled import kernel
from proteinreg.search.align import substitution
from proteinreg.search.align.residue_alignment import align_band, band_around, code_scores, letter_scores
from proteinreg.search.align.row_alignment import align_rows
from proteinreg.search.align.sweep import GAIN
from proteinreg.search.align.ungapped import best_segment
from proteinreg.sequences.alphabet import encode

# Scores are compared by their logarithms, which this keeps finite.
FLOOR = 30
_LETTER_WEIGHT, _GAP_OPEN, _GAP_EXTEND = 3, 45.0, 3.0
_LIKENESS_WEIGHT, _SIGNIFICANCE_WEIGHT, _ROWS_WEIGHT = 0.9, 0.5, 0.3
# A path may begin in one copy of a domain and end in the next. It is cut if one copy alone keeps this share.
_LONG_GAP, _SHARE_OF_ONE_COPY = 6, 0.8


class Encoded(NamedTuple):
    """A protein as the kernels take it: its letters' indices, and its codes as uint64."""

    letters: np.ndarray
    codes: np.ndarray

    @classmethod
    def of(cls, sequence: str, codes: np.ndarray) -> Self:
        """It copies the codes, because numba compiles a kernel again for an array that is read-only."""
        return cls(encode(sequence), np.array(codes).view(np.uint64))


class Alignment(NamedTuple):
    """A local alignment.

    Attributes:
        strength: Its evidence, before it is compared with that of unrelated proteins.
        significance: Minus the log of its p-value by BLOSUM62 alone.
        pairs: The matched residues of the query and the target, counting from 0, of shape (pairs, 2).
    """

    strength: float
    significance: float
    pairs: np.ndarray

    @property
    def start(self) -> int:
        """The target's first residue."""
        return int(self.pairs[0, 1])

    @property
    def end(self) -> int:
        """One past the target's last."""
        return int(self.pairs[-1, 1]) + 1


def align(query: Encoded, target: Encoded, start: int, end: int, by_letters: bool) -> Alignment:
    """The best alignment with the target's residues from `start` up to `end`.

    With `by_letters`, the best ungapped BLOSUM62 alignment is tried as a guide too.
    """
    row_score, anchors = _anchors(query.codes, target.codes, start, end)

    def refined(guide: np.ndarray) -> Alignment:
        strength, significance, pairs = _refine(*query, *target, guide, start, end)
        return Alignment(
            (1 - _ROWS_WEIGHT) * strength + _ROWS_WEIGHT * math.log(row_score + FLOOR), significance, pairs
        )

    best = refined(anchors)
    # An alignment this strong needs no second guide.
    if by_letters and best.significance < 40:
        _, in_query, in_target, length = best_segment(query.letters, target.letters[start:end])
        guide = np.array([[in_query, start + in_target]]) + np.array([[0], [length - 1]])
        other = refined(guide)
        if other.significance > max(best.significance + 1, 5):
            return other._replace(strength=max(best.strength, other.strength))
    return best


@kernel
def _anchors(query: np.ndarray, target: np.ndarray, start: int, end: int) -> tuple[int, np.ndarray]:
    """The score of the best alignment of codes, and the first residues of the rows that it matches."""
    first, last = start // STRIDE, (end - 1) // STRIDE + 1
    score, path = align_rows(query, target[first:last])
    longest, after_gap = 0, 0
    for k in range(1, len(path)):
        gap = path[k, 1] - path[k - 1, 1] - (path[k, 0] - path[k - 1, 0])
        if gap > longest:
            longest, after_gap = gap, k
    if longest >= max(_LONG_GAP, len(path) // 3):
        gap_start, gap_end = first + path[after_gap - 1, 1] + 1, first + path[after_gap, 1]
        left_score, left = align_rows(query, target[first:gap_end])
        right_score, right = align_rows(query, target[gap_start:last])
        if left_score >= max(right_score, _SHARE_OF_ONE_COPY * score):
            score, path = left_score, left
        elif right_score >= _SHARE_OF_ONE_COPY * score:
            score, path, first = right_score, right, gap_start
    for k in range(len(path)):
        path[k, 0], path[k, 1] = STRIDE * path[k, 0], STRIDE * (first + path[k, 1])
    return score, path


@kernel
def _refine(
    query_letters: np.ndarray,
    query_codes: np.ndarray,
    target_letters: np.ndarray,
    target_codes: np.ndarray,
    anchors: np.ndarray,
    start: int,
    end: int,
) -> tuple[float, float, np.ndarray]:
    first, band = band_around(anchors, len(query_letters), start, end)
    scores = letter_scores(query_letters, target_letters, first, band)
    by_letters, pairs = align_band(scores, first, band, substitution.GAP_OPEN, substitution.GAP_EXTEND)
    ours, theirs = query_letters[pairs[0, 0] : pairs[-1, 0] + 1], target_letters[pairs[0, 1] : pairs[-1, 1] + 1]
    significance = substitution.significance(by_letters, ours, theirs, float(len(query_letters) * len(target_letters)))
    by_codes = code_scores(query_codes, target_codes, first, band)
    for cell in range(len(scores)):
        scores[cell] = _LETTER_WEIGHT * scores[cell] + (by_codes[cell] - (256 - GAIN)) / STRIDE
    score, pairs = align_band(scores, first, band, _GAP_OPEN, _GAP_EXTEND)
    likeness = _likeness(
        query_codes[pairs[0, 0] // STRIDE : pairs[-1, 0] // STRIDE + 1],
        target_codes[pairs[0, 1] // STRIDE : pairs[-1, 1] // STRIDE + 1],
    )
    strength = math.log(score + FLOOR) - _LIKENESS_WEIGHT * likeness
    return strength + _SIGNIFICANCE_WEIGHT * math.log1p(significance / 10), significance, pairs


@kernel
def _likeness(first: np.ndarray, second: np.ndarray) -> float:
    """The cosine of two stretches' mean rows. What they share in any order, such as being helical, is weak evidence."""
    ours, theirs = _bit_counts(first), _bit_counts(second)
    product = our_square = their_square = 0.0
    for bit in range(len(ours)):
        a, b = 2 * ours[bit] - len(first), 2 * theirs[bit] - len(second)
        product, our_square, their_square = product + a * b, our_square + a * a, their_square + b * b
    return product / math.sqrt(max(1.0, our_square * their_square))


@kernel
def _bit_counts(codes: np.ndarray) -> np.ndarray:
    counts = np.zeros(8 * CODE_BYTES, np.int32)
    for row in codes.view(np.uint8):
        for bit in range(8):
            of_bit = counts[bit * CODE_BYTES :]
            for byte in range(CODE_BYTES):
                of_bit[byte] += (row[byte] >> bit) & 1
    return counts
