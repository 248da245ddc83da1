"""Each run's sequences laid in one row, with blank gaps between them. Nothing here reads back from the device."""

from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor

from proteinreg.regularizers.examples import Examples
from proteinreg.runtime.randomness import hashed_uniform

# The three convolutions use up this many blank places before each sequence, and after the last.
_GAP, _TRAIL = 8, 56


class Rows:
    """Says where in its run's row each sequence lies, for `lengths` of shape (runs, examples).

    `residues` bounds a run's total length and `longest` a sequence's, so that shapes are known without a read-back.
    """

    def __init__(self, lengths: Tensor, residues: int, longest: int) -> None:
        self.lengths, self.longest = lengths, longest
        # Sequences start at even places, where pooling pairs begin.
        spans = _GAP + lengths + lengths % 2
        self.starts = spans.cumsum(1) - spans + _GAP
        size = residues + lengths.shape[1] * (_GAP + 1) + _TRAIL
        along = torch.arange(size, device=lengths.device).repeat(len(lengths), 1)
        self.owners = (torch.searchsorted(self.starts, along, right=True) - 1).clamp_(min=0)
        self.positions = along - self.starts.gather(1, self.owners)
        self.inside = ((self.positions >= 0) & (self.positions < lengths.gather(1, self.owners)))[..., None]
        within = torch.arange(longest, device=lengths.device)
        self.present = within < lengths[..., None]
        # This holds each residue's place, as (runs, examples, longest). A sequence's last place repeats.
        self.places = self.starts[..., None] + within.minimum(lengths[..., None] - 1)


@dataclass(frozen=True)
class RowExamples(Examples):
    """Examples as values of shape (runs, places, channels), which are blank outside the sequences."""

    values: Tensor
    rows: Rows

    def with_values(self, values: Tensor) -> Self:
        return type(self)(values, self.rows)

    def norms(self, like_values: Tensor, order: int = 2) -> Tensor:
        by_residue = torch.linalg.vector_norm(like_values, order, dim=2).gather(1, self.rows.places.flatten(1))
        return torch.linalg.vector_norm(by_residue.view_as(self.rows.places) * self.rows.present, order, dim=2)

    def broadcast(self, numbers: Tensor) -> Tensor:
        return numbers.expand_as(self.rows.lengths).gather(1, self.rows.owners)[..., None]

    def take(self, indices: Tensor) -> Self:
        rows = Rows(self.rows.lengths.gather(1, indices), indices.shape[1] * self.rows.longest, self.rows.longest)
        sources = self.rows.starts.gather(1, indices).gather(1, rows.owners) + rows.positions
        # Place 0 is always blank.
        return type(self)(self.values.take_along_dim(sources[..., None] * rows.inside, 1), rows)

    def uniform(self, keys: Tensor) -> Tensor:
        channels = self.values.shape[2]
        entries = self.rows.positions[..., None] * channels + torch.arange(channels, device=keys.device)
        return hashed_uniform(self.broadcast(keys), entries)

    def restrict(self, like_values: Tensor) -> Tensor:
        return like_values * self.rows.inside
