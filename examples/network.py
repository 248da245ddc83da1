"""A network: one layer of motif detectors."""

from torch import nn


class Motifs(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.motifs = nn.Conv1d(20, 32, width, padding=width // 2)
        self.output = nn.Sequential(nn.Dropout(0.2), nn.Linear(32, 1))

    def forward(self, x):
        """From (examples, 20, length), padded with zeros, to a logit for each example."""
        is_residue = x.any(dim=1, keepdim=True)
        matches = self.motifs(x).relu() * is_residue
        return self.output(matches.amax(dim=2))
