"""Train a detector on one protein family, and scan proteomes with it. See docs/families.md."""

from proteinreg.detector.model import Model
from proteinreg.detector.scanning import scan
from proteinreg.detector.training import train, train_each
from proteinreg.hits.family_hit import FamilyHit as Hit

__all__ = ["Hit", "Model", "scan", "train", "train_each"]
