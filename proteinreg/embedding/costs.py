"""Rough estimates of how long embedding and scanning take."""

import math
from collections.abc import Sequence

# Residues a second on a core.
_EMBEDDED, _EMBEDDED_ON_GPU, _SCANNED = 1_600, 30_000, {"codes": 2_000_000, "esm2": 60_000, "onehot": 3_000_000}
_ENCODED, _PAIRS_SWEPT = 2_500, 6e9


def encoding_seconds(residues: float, on_gpu: bool) -> float:
    """Estimate the core-seconds to turn that many residues into codes."""
    return residues / (_EMBEDDED_ON_GPU if on_gpu else _ENCODED)


def sweep_seconds(query_residues: float, target_residues: float) -> float:
    """Estimate the core-seconds to search an index."""
    return query_residues * target_residues / _PAIRS_SWEPT


def scan_seconds(residues: float, unembedded: float, features: Sequence[str], on_gpu: bool) -> float:
    """Estimate the core-seconds to scan with a model on each of `features`."""
    embedding = unembedded / (_EMBEDDED_ON_GPU if on_gpu else _EMBEDDED)
    return embedding + sum(residues / _SCANNED[kind] for kind in features)


def duration(seconds: float) -> str:
    """Put an estimate in words, such as `3 min`."""
    if seconds < 90:
        return f"{math.ceil(seconds)} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} hours"
