"""The SVMs' kernels between sequences.

The first `train` sequences are the training set, and each kernel gives a matrix of shape (sequences, train).
"""

from collections.abc import Sequence
from itertools import combinations
from math import comb

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import sparse
from sklearn.metrics.pairwise import rbf_kernel

from proteinreg.sequences.alignment import normalized_scores
from proteinreg.sequences.alphabet import UNKNOWN, encode


def spectrum(sequences: Sequence[str], train: int, k: int) -> np.ndarray:
    """Return the cosine between counts of k-mers (Leslie, Eskin and Noble 2002)."""
    return _cosine(sequences, train, k, weights=[1])


def mismatch(sequences: Sequence[str], train: int, k: int) -> np.ndarray:
    """Return the spectrum kernel with each k-mer also counted as its neighbours at one mismatch (Leslie et al. 2004).

    Two k-mers at distance 0, 1 or 2 share 1 + 19k, 20 or 2 neighbours. These weights on the spectra with no, one
    and two positions ignored add up to the same, without listing any neighbours.
    """
    two = 2
    one = UNKNOWN - (k - 1) * two
    none = 1 + (UNKNOWN - 1) * k - k * one - comb(k, 2) * two
    return _cosine(sequences, train, k, weights=[none, one, two])


def composition(sequences: Sequence[str], train: int, k: int) -> np.ndarray:
    """Return the linear kernel on k-mer features, which is the mean of the spectra of lengths 1 to k."""
    return np.asarray(np.mean([spectrum(sequences, train, size) for size in range(1, k + 1)], axis=0))


def polynomial(linear: np.ndarray, degree: int) -> np.ndarray:
    """Turn the linear kernel of unit-length features into their polynomial kernel, scaled to 1 on the diagonal."""
    return ((1 + linear) / 2) ** degree


def gaussian(linear: np.ndarray, gamma: float) -> np.ndarray:
    """Turn the linear kernel of unit-length features into their RBF kernel."""
    return np.asarray(np.exp(-2 * gamma * (1 - linear)))


def alignment_features(sequences: Sequence[str], train: int) -> np.ndarray:
    """Describe each sequence by its Smith-Waterman scores against the training set (Liao and Noble 2003).

    The features are centred and of unit length. The scores are compressed first, or a training sequence would be
    described by little but its match with itself.
    """
    features = np.arcsinh(normalized_scores(sequences[:train], sequences).T)
    features -= features.mean(1, keepdims=True)
    return np.asarray(features / np.linalg.norm(features, axis=1, keepdims=True).clip(min=1e-12))


def alignment(features: np.ndarray, gamma: float) -> np.ndarray:
    """Return the RBF kernel on what `alignment_features` gives."""
    return np.asarray(rbf_kernel(features, features[: features.shape[1]], gamma))


def _cosine(sequences: Sequence[str], train: int, k: int, weights: Sequence[int]) -> np.ndarray:
    """Return the cosine of weighted k-mer matches. `weights[n]` counts the matches when n positions are ignored."""
    # The separator is an unknown letter, and k-mers that hold one are left out.
    letters = encode("".join(sequence + "X" for sequence in sequences) + "X" * k)
    windows = sliding_window_view(letters, k)
    known = np.flatnonzero((windows < UNKNOWN).all(1))
    owners = np.repeat(np.arange(len(sequences)), [len(sequence) + 1 for sequence in sequences])[known]
    kmers = windows[known].astype(np.int64)
    products, squares = np.zeros((len(sequences), train)), np.zeros(len(sequences))
    for ignored, weight in enumerate(weights[: k + 1]):
        for compared in combinations(range(k), k - ignored):
            words, columns = np.unique(
                kmers[:, list(compared)] @ UNKNOWN ** np.arange(len(compared)), return_inverse=True
            )
            counts = sparse.csr_array((np.ones(len(owners)), (owners, columns)), (len(sequences), len(words) + 1))
            products += weight * (counts @ counts[:train].T).toarray()
            squares += weight * counts.power(2).sum(1)
    norms = np.sqrt(squares).clip(min=1)
    return np.asarray(products / np.outer(norms, norms[:train]))
