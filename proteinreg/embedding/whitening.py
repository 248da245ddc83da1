"""From ESM-2's residue features to short, whitened rows.

A few directions, such as amino-acid identity and burial, hold most of the raw features' variance and say little about
the fold. Whitening gives the others an equal say.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

STRIDE = 3


def coarse(residues: np.ndarray) -> np.ndarray:
    """A row for each STRIDE residues: their mean, after bringing each to the same scale."""
    scaled = residues.astype(np.float32)
    scaled /= scaled.std(1, keepdims=True) + 1e-6
    whole = len(scaled) // STRIDE * STRIDE
    rest = [scaled[whole:].mean(0, keepdims=True)] if whole < len(scaled) else []
    return np.concatenate([scaled[:whole].reshape(-1, STRIDE, scaled.shape[1]).mean(1), *rest])


class Whitening(NamedTuple):
    centre: np.ndarray
    projection: np.ndarray

    @classmethod
    def fit(cls, positives: Sequence[np.ndarray], negatives: Sequence[np.ndarray], components: int) -> Self:
        """Centred on the negatives, so that rows of unrelated proteins are orthogonal on average."""
        background = np.concatenate(negatives)
        centre, scale = background.mean(0), background.std(0) + 1e-6
        rows = (np.concatenate([*positives, background]) - centre) / scale
        variances, directions = np.linalg.eigh((rows.T @ rows / len(rows)).astype(np.float64))
        kept = directions[:, -components:] / np.sqrt(variances[-components:].clip(min=1e-2))
        return cls(centre, (kept / scale[:, None]).astype(np.float32))

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        """Rows of unit length."""
        whitened = (rows - self.centre) @ self.projection
        return np.asarray(whitened / (np.linalg.norm(whitened, axis=1, keepdims=True) + 1e-12))
