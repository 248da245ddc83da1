"""Index proteins once, and search them for the remote homologs of single sequences. See docs/search.md."""

from proteinreg.hits.hit import Hit
from proteinreg.search.indexing import index
from proteinreg.search.searching import search

__all__ = ["Hit", "index", "search"]
