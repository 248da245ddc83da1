"""Train a detector on one protein family, and scan proteomes with it. See docs/families.md."""

from proteinreg.detector.hits import Hit
from proteinreg.detector.model import Model
from proteinreg.detector.scanning import scan
from proteinreg.detector.training import train, train_each

__all__ = ["Hit", "Model", "scan", "train", "train_each"]
