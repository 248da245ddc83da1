"""Turning ESM-2's features of residues into short, whitened rows.

A few directions, such as amino-acid identity and burial, hold most of the raw features' variance and say little about
the fold. Whitening gives the others an equal say.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np

STRIDE = 3


def pooled(residues: np.ndarray, stride: int = STRIDE) -> np.ndarray:
    """Scale each residue's features to unit spread, and average each `stride` residues, and any left over, to a row."""
    scaled = residues.astype(np.float32)
    scaled /= scaled.std(-1, keepdims=True) + 1e-6
    whole = len(scaled) // stride * stride
    rows = scaled[:whole].reshape(-1, stride, *scaled.shape[1:]).mean(1)
    if whole == len(scaled):
        return np.asarray(rows)
    return np.concatenate([rows, scaled[whole:].mean(0, keepdims=True)])


def pooled_in_parts(parts: Iterable[np.ndarray], stride: int = STRIDE) -> Iterator[np.ndarray]:
    """Stream what `pooled` would give for the parts joined together."""
    parts = iter(parts)
    waiting = next(parts)
    for part in parts:
        whole = len(waiting) // stride * stride
        yield pooled(waiting[:whole], stride)
        waiting = np.concatenate([waiting[whole:], part])
    yield pooled(waiting, stride)


def rows_of(start: int, end: int) -> slice:
    """Find the rows that cover the residues from `start` up to `end`."""
    return slice(start // STRIDE, math.ceil(end / STRIDE))


class Whitening(NamedTuple):
    """An affine map from pooled rows to uncorrelated components of equal variance."""

    centre: np.ndarray
    projection: np.ndarray

    @classmethod
    def fit(cls, positives: Sequence[np.ndarray], negatives: Sequence[np.ndarray], components: int) -> Self:
        """Fit the leading `components` of two classes' pooled rows.

        It is centred on the negatives, so that rows of unrelated proteins are orthogonal on average.
        """
        background = np.concatenate(negatives)
        centre, scale = background.mean(0), background.std(0) + 1e-6
        rows = (np.concatenate([*positives, background]) - centre) / scale
        variances, directions = np.linalg.eigh((rows.T @ rows / len(rows)).astype(np.float64))
        kept = directions[:, -components:] / np.sqrt(variances[-components:].clip(min=1e-2))
        return cls(centre, (kept / scale[:, None]).astype(np.float32))

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        """Whiten the rows, and scale each to unit length."""
        whitened = (rows - self.centre) @ self.projection
        return np.asarray(whitened / (np.linalg.norm(whitened, axis=1, keepdims=True) + 1e-12))
