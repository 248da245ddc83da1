"""Searching a batch of proteins with several models, which share each protein's embedding."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from proteinreg.detector.copies import NETWORK_PENALTY, copies
from proteinreg.detector.embeddings import Embeddings, Layer, RowSource
from proteinreg.detector.language import LanguageScorer
from proteinreg.detector.model import Model
from proteinreg.detector.profiles import Match

# In the fast mode, ESM-2 rescores a protein if the one-hot network or a profile gives it this p-value or better.
_WORTH_RESCORING = math.log(0.1)


@dataclass(frozen=True)
class Search:
    models: Sequence[Model]
    embeddings: Embeddings
    esm2: str | None = None
    fast: bool = False
    network_only: bool = False

    @cached_property
    def layers(self) -> dict[Layer, Layer]:
        """Each ESM-2 layer that the models read, and where it is now."""
        scorers = (network.scorer for model in self.models for network in model._networks.values())
        return {s.layer: s.layer.found_at(self.esm2) for s in scorers if isinstance(s, LanguageScorer)}

    def rows(self, protein: str, layer: Layer) -> np.ndarray:
        return self.embeddings.rows(protein, self.layers[layer])

    def matches(self, proteins: Sequence[str], cutoff: float) -> list[list[list[Match]]]:
        """For each protein and model, the domain copies whose log p-value is within `cutoff`."""
        aligned, hinted = self._aligned(proteins, "default"), self._aligned(proteins, "loose") if self.fast else None
        results = []
        for i, protein in enumerate(proteins):
            source: RowSource = cache(self.rows) if self.layers else self.rows
            found = []
            for m, model in enumerate(self.models):
                network, onehot = model._networks[model.about["features"]], model._networks.get("onehot")
                if hinted and onehot and min(hinted[m][i] + onehot.matches(protein, source)).log_p > _WORTH_RESCORING:
                    network = onehot
                domains = aligned[m][i]
                windows = network.matches(protein, source, math.inf if domains else cutoff - NETWORK_PENALTY)
                found.append([match for match in copies(windows, domains) if match.log_p <= cutoff] if windows else [])
            results.append(found)
        return results

    def _aligned(self, proteins: Sequence[str], filters: str) -> list[list[list[Match]]]:
        if self.network_only:
            return [[[] for _ in proteins] for _ in self.models]
        return [model._profiles.search(proteins, filters) for model in self.models]
