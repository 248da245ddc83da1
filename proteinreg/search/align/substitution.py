"""BLOSUM62, with the gap costs that BLAST gives it."""

import numpy as np
from Bio.Align import substitution_matrices

from proteinreg.sequences.alphabet import AMINO_ACIDS

_MATRIX = substitution_matrices.load("BLOSUM62")
BLOSUM62 = np.array([[_MATRIX[a][b] for b in AMINO_ACIDS + "X"] for a in AMINO_ACIDS + "X"], np.int8)
GAP_OPEN, GAP_EXTEND = 12.0, 1.0
