"""The settings of the rival methods, with their defaults and ranges."""

from typing import Annotated, Literal

from pydantic import Field

from proteinreg.io.schema import Count, Positive, Section
from proteinreg.training.settings import LanguageModelSettings


class ProbeSettings(LanguageModelSettings):
    C: Positive = 0.1


class SvmSettings(Section):
    C: Positive = 1.0


class KmerSettings(SvmSettings):
    k: Annotated[Count, Field(le=6)] = 3


class PolynomialSettings(KmerSettings):
    degree: Count = 2


class RbfSettings(KmerSettings):
    gamma: Positive = 1.0


class AlignmentKernelSettings(SvmSettings):
    gamma: Positive = 1.0


class HmmerSettings(Section):
    filters: Literal["default", "loose", "off"] = "loose"
    rank_by: Literal["evalue", "bits"] = "evalue"


class PhmmerSettings(HmmerSettings):
    matrix: Literal["BLOSUM45", "BLOSUM62", "BLOSUM90"] = "BLOSUM62"


class ProfileSettings(HmmerSettings):
    cluster_evalue: Positive = 1e-3


class IterationSettings(Section):
    rounds: Count = 3
    inclusion: Positive = 1e-3
