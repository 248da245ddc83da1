"""The settings of the rival methods, with their defaults and ranges."""

from typing import Annotated, Literal

from pydantic import Field

from proteinreg.io.schema import Count, Positive, Section
from proteinreg.training.settings import LanguageModelSettings


class ProbeSettings(LanguageModelSettings):
    """Logistic regression on ESM-2's features. A smaller `C` regularizes more."""

    C: Positive = 0.1


class CodeSettings(Section):
    """Alignment of the search's codes. It has nothing to tune, and `model` only says where their ESM-2 is."""

    model: str = LanguageModelSettings().model


class SvmSettings(Section):
    """A support vector machine. A smaller `C` allows more errors for a wider margin."""

    C: Positive = 1.0


class KmerSettings(SvmSettings):
    """A kernel on the counts of words of `k` residues."""

    k: Annotated[Count, Field(le=6)] = 3


class PolynomialSettings(KmerSettings):
    """A polynomial kernel on the counts of words."""

    degree: Count = 2


class RbfSettings(KmerSettings):
    """A Gaussian kernel on the counts of words."""

    gamma: Positive = 1.0


class AlignmentKernelSettings(SvmSettings):
    """A kernel on Smith-Waterman scores."""

    gamma: Positive = 1.0


class HmmerSettings(Section):
    """How strict HMMER's fast filters are, and what orders its hits."""

    filters: Literal["default", "loose", "off"] = "loose"
    rank_by: Literal["evalue", "bits"] = "evalue"


class PhmmerSettings(HmmerSettings):
    """A search with each positive on its own."""

    matrix: Literal["BLOSUM45", "BLOSUM62", "BLOSUM90"] = "BLOSUM62"


class ProfileSettings(HmmerSettings):
    """A search with a profile of each cluster of positives, linked at `cluster_evalue`."""

    cluster_evalue: Positive = 1e-3


class IterationSettings(Section):
    """An iterated search, which adds hits up to the E-value `inclusion` at each round."""

    rounds: Count = 3
    inclusion: Positive = 1e-3
