"""Label every domain of some proteins, by searching a library of labelled domains with them. See docs/annotate.md."""

from proteinreg.annotation.annotating import annotate
from proteinreg.annotation.domains import Annotation, Domain

__all__ = ["Annotation", "Domain", "annotate"]
