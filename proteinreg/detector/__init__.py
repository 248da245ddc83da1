"""Train a model of one protein family, and scan proteomes with it. See docs/families.md.

A model has two kinds of evidence: HMMER profiles (`profiles`), and one `network`. That is either the members' ESM-2
codes (`codes`, the default), or one of the two trained networks in `windows`. `training` makes a model from what
`given` reads. `scanning` streams the targets through a `scanner`, and `copies` chooses among the matches in each.
"""

from proteinreg.detector.model import Model
from proteinreg.detector.scanning import scan
from proteinreg.detector.training import train, train_each
from proteinreg.hits.family_hit import FamilyHit as Hit

__all__ = ["Hit", "Model", "scan", "train", "train_each"]
