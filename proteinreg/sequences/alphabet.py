"""The 20 amino acids, and what becomes of other letters."""

import numpy as np

AMINO_ACIDS = "ACDEFGHIKLMNPQRSTVWY"
UNKNOWN = len(AMINO_ACIDS)
# These are the counts in a thousand residues of Swiss-Prot, as in HMMER's null model.
_COUNTS = np.array([79, 15, 54, 67, 40, 70, 23, 59, 59, 96, 24, 41, 48, 40, 54, 68, 54, 67, 11, 30])
FREQUENCIES = _COUNTS / _COUNTS.sum()

_CODES = np.full(256, UNKNOWN, dtype=np.uint8)
_CODES[list(AMINO_ACIDS.encode())] = np.arange(UNKNOWN)
_RARE_AS_X = str.maketrans("BJOUZ", "XXXXX")


def encode(sequence: str) -> np.ndarray:
    """Give each residue's index in AMINO_ACIDS, or UNKNOWN."""
    return _CODES[np.frombuffer(sequence.encode("ascii"), dtype=np.uint8)]


def known_residues(sequence: str) -> int:
    """Count the letters that are among the 20 amino acids."""
    return sum(map(sequence.count, AMINO_ACIDS))


def standardized(sequence: str) -> str:
    """Replace every rare letter with X, which all alignment programs accept."""
    return sequence.translate(_RARE_AS_X)
