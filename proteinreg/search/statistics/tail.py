"""The upper tail of unrelated proteins' scores, which turns a score into a p-value for both `search` and `scan`."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np


class Tail(NamedTuple):
    """A table of how often unrelated proteins reach each score, which goes on past its end as an exponential.

    Attributes:
        scores: The table's scores, in rising order.
        log_rates: The log of how often each is reached.
        scale: Past the last score, the rate falls by a factor of e for each step of this size.
    """

    scores: np.ndarray
    log_rates: np.ndarray
    scale: float

    @classmethod
    def extrapolating(cls, scores: Sequence[float], log_rates: Sequence[float]) -> Self:
        """Make a tail that keeps the slope of a table's last five points. A score below the table is always reached."""
        scale = (scores[-1] - scores[-5]) / (log_rates[-5] - log_rates[-1])
        return cls(np.array([np.nextafter(scores[0], -np.inf), *scores]), np.array([0, *log_rates]), scale)

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], prefix: str = "") -> Self:
        """Read a tail from a model's arrays."""
        return cls(arrays[f"{prefix}scores"], arrays[f"{prefix}log_rates"], arrays[f"{prefix}scale"].item())

    def arrays(self, prefix: str = "") -> dict[str, np.ndarray]:
        """Return the arrays that a model's file keeps of this tail."""
        return {prefix + name: np.atleast_1d(value) for name, value in self._asdict().items()}

    def __call__(self, scores: np.ndarray | float) -> np.ndarray:
        """Return the log of how often each score is reached."""
        beyond = np.maximum(scores - self.scores[-1], 0)
        return np.asarray(np.interp(scores, self.scores, self.log_rates) - beyond / self.scale)
