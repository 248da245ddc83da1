"""Between E-values and `log_p`: the log of how many matches as good one unrelated protein would have."""

import math

_SMALLEST_FLOAT = math.ulp(0)
_ROUNDING = 1e-9


def evalue_of(log_p: float, proteins: float) -> float:
    """Return how many of that many unrelated proteins would have such a match."""
    return -proteins * math.expm1(-math.exp(min(log_p, 10)))


def score_of(log_p: float) -> float:
    """Turn a log p-value into a score in bits."""
    return -log_p / math.log(2) + 0.0


def cutoff_for(evalue: float | None, proteins: float) -> float:
    """Return the `log_p` past which no match has that E-value. None stands for no threshold."""
    if evalue is None or evalue >= proteins:
        return math.inf
    return math.log(max(-math.log1p(-evalue / proteins), _SMALLEST_FLOAT)) + _ROUNDING
