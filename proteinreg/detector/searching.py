"""Searching a batch of proteins with several models, which share each protein's embedding."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from proteinreg.detector.copies import NETWORK_PENALTY, copies
from proteinreg.detector.model import Model
from proteinreg.detector.profiles import Match
from proteinreg.embedding.store import Embeddings, Layer, RowSource

# In the fast mode, ESM-2 rescores a protein if the one-hot network or a profile gives it this p-value or better.
_WORTH_RESCORING = math.log(0.1)


@dataclass(frozen=True)
class Search:
    """Models, and how to run them. `esm2`, `fast` and `network_only` are the options of `scan`."""

    models: Sequence[Model]
    embeddings: Embeddings
    esm2: str | None = None
    fast: bool = False
    network_only: bool = False

    @cached_property
    def layers(self) -> dict[Layer, Layer]:
        """Each ESM-2 layer that the models read, and where it is now."""
        return {model.layer: model.layer.found_at(self.esm2) for model in self.models if model.layer}

    def rows(self, protein: str, layer: Layer) -> np.ndarray:
        """The protein's rows, for one of the models' layers."""
        return self.embeddings.rows(protein, self.layers[layer])

    def matches(self, proteins: Sequence[str], cutoff: float) -> list[list[list[Match]]]:
        """For each protein and model, the domain copies whose log p-value is within `cutoff`."""
        aligned = self._aligned(proteins, "default")
        hinted = self._aligned(proteins, "loose") if self.fast else None
        results = []
        for i, protein in enumerate(proteins):
            source: RowSource = cache(self.rows) if self.layers else self.rows
            found = []
            for m, model in enumerate(self.models):
                network, domains = model.network, aligned[m][i]
                if hinted and model.prefilter:
                    best_hint = min(hinted[m][i] + model.prefilter.matches(protein, source))
                    if best_hint.log_p > _WORTH_RESCORING:
                        network = model.prefilter
                windows = network.matches(protein, source, math.inf if domains else cutoff - NETWORK_PENALTY)
                found.append([match for match in copies(windows, domains) if match.log_p <= cutoff] if windows else [])
            results.append(found)
        return results

    def _aligned(self, proteins: Sequence[str], filters: str) -> list[list[list[Match]]]:
        if self.network_only:
            return [[[] for _ in proteins] for _ in self.models]
        return [model.profiles.search(proteins, filters) for model in self.models]
