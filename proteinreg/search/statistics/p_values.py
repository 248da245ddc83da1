"""From the networks' scores to log p-values: the log of how many matches as good an unrelated protein would have."""

import math

import numpy as np

from proteinreg.search.statistics.network import tail_named

# The fitted score has the first claim on the chance of a false hit, so the letters' p-value is doubled.
_LETTERS_PENALTY = math.log(2)
# The score was fitted to proteins up to this length. Past it, the chance of a false alignment grows in proportion.
LONGEST_FITTED = 2000


def passes_prefilter(logits: np.ndarray) -> np.ndarray:
    """Tell which pairs are worth aligning. The threshold was fitted to unrelated pairs, and is the same everywhere."""
    return np.asarray(logits > tail_named("prefilter").scores[-1])


def prefilter_log_p(logits: np.ndarray) -> np.ndarray:
    """Judge pairs by the prefilter. Of those that pass, it says only that they did."""
    tail = tail_named("prefilter")
    return tail(np.minimum(logits, tail.scores[-1]))


def aligned_log_p(logits: np.ndarray, significances: np.ndarray, longer: np.ndarray | float) -> np.ndarray:
    """Take the better of the fitted score and the letters alone. `longer` is the sum of both `log_length_factor`s."""
    return np.asarray(np.minimum(tail_named("score")(logits) + longer, _LETTERS_PENALTY - significances))


def log_length_factor(lengths: np.ndarray | int) -> np.ndarray:
    """Return what a very long protein adds to a log p-value."""
    return np.asarray(np.log(np.maximum(lengths / LONGEST_FITTED, 1)))
