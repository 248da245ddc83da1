"""From the networks' scores to log p-values: the log of how many matches as good an unrelated protein would have."""

import math

import numpy as np

from proteinreg.search.statistics.features import mean_row
from proteinreg.search.statistics.letters import PEPTIDE
from proteinreg.search.statistics.network import nonsense_probe, tail_named

# Weak letters are far poorer evidence than a fitted score with the same p-value, and their false hits would outrank
# remote homologs. So their p-value is raised by a factor that falls between these two significances.
_WEAK_AND_CLEAR, _LETTERS_PENALTIES = (11, 14), (math.log(200), math.log(2))
# The score was fitted to proteins up to this length. Past it, the chance of a false alignment grows in proportion.
LONGEST_FITTED = 2000
# Summing over all alignments is slow. It is done where a pair has shown something, but is not yet beyond doubt.
_PROMISING, _BEYOND_DOUBT = -7.0, -25.0


def passes_prefilter(logits: np.ndarray) -> np.ndarray:
    """Tell which pairs are worth aligning. The threshold was fitted to unrelated pairs, and is the same everywhere."""
    return np.asarray(logits > tail_named("prefilter").scores[-1])


def prefilter_log_p(logits: np.ndarray) -> np.ndarray:
    """Judge pairs by the prefilter. Of those that pass, it says only that they did."""
    tail = tail_named("prefilter")
    return tail(np.minimum(logits, tail.scores[-1]))


def nonsense_factor(codes: np.ndarray) -> float:
    """Return what scales a query's `prefilter_log_p`. To the prefilter, all random sequences look somewhat alike."""
    probe = nonsense_probe()
    return 0.5 if mean_row(codes) @ probe[:-1] + probe[-1] > 0 else 1.0


def aligned_log_p(
    logits: np.ndarray | float, significances: np.ndarray | float, ours: int, theirs: np.ndarray | int
) -> np.ndarray:
    """Take the better of the fitted score and the letters alone, for proteins of those lengths."""
    by_codes = tail_named("score")(logits) + log_length_factor(ours) + log_length_factor(theirs)
    # The fitted score levels off, yet few of the unrelated pairs that it finds promising have promising letters too.
    # Where both are, the lesser excess counts as well. That keeps short repeats, such as EF hands, as phmmer does.
    by_codes -= np.maximum(_PROMISING - np.maximum(by_codes, -significances), 0)
    # A peptide has nothing but its letters, so they count as clear.
    clearness = np.where(np.minimum(ours, theirs) < PEPTIDE, np.inf, significances)
    return np.asarray(np.minimum(by_codes, np.interp(clearness, _WEAK_AND_CLEAR, _LETTERS_PENALTIES) - significances))


def is_borderline(logits: np.ndarray | float, significances: np.ndarray) -> np.ndarray:
    """Tell which pairs need `summed_significance`, from their fitted scores and both of their significances."""
    by_codes = tail_named("score")(logits)
    corrected, uncorrected = np.minimum(by_codes, -significances.T)
    return np.asarray((uncorrected <= _PROMISING) & (corrected > _BEYOND_DOUBT))


def log_length_factor(lengths: np.ndarray | int) -> np.ndarray:
    """Return what a very long protein adds to a log p-value."""
    return np.asarray(np.log(np.maximum(lengths / LONGEST_FITTED, 1)))
