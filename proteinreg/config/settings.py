"""The settings of each kind of method, with their defaults and ranges."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field


def _no_booleans(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("Input should be a number")
    return value


_Number = BeforeValidator(_no_booleans)
Positive = Annotated[float, Field(gt=0, allow_inf_nan=False), _Number]
NonNegative = Annotated[float, Field(ge=0, allow_inf_nan=False), _Number]
Count = Annotated[int, Field(ge=1), _Number]
Natural = Annotated[int, Field(ge=0), _Number]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    @classmethod
    def among(cls, settings: Mapping[str, Any]) -> Self:
        """This class's own settings, out of a run's."""
        return cls(**{name: value for name, value in settings.items() if name in cls.model_fields})


class Schedule(Section):
    epochs: Count = 300
    batch_size: Count = 100
    optimizer: Literal["adam", "sgd"] = "adam"
    learning_rate: Positive = 0.01
    halve_every: Natural = 0
    continuation_factor: NonNegative = 4.0
    continuation_epochs: Positive = 2.0
    searched_examples: Count = 128

    def rate_at(self, epoch: int) -> float:
        return self.learning_rate * 0.5 ** (epoch // self.halve_every if self.halve_every else 0)


class CnnSettings(Schedule):
    channels: Annotated[Count, Field(le=1024)] = 32
    substitution_rate: Annotated[Positive, Field(le=1)] = 0.1


class Deformations(Section):
    deformation_amplitude: Positive = 1.5
    deformation_spacing: Annotated[Positive, Field(ge=1, le=28)] = 9.0
    deformed_examples: Count = 32
    deformations: Count = 32
    tangents: Count = 30


class ImageSettings(Deformations, Schedule):
    network: Literal["mnist_cnn", "vgg11", "resnet18"] = "mnist_cnn"
    width: Annotated[Positive, Field(le=8)] = 1.0
    precision: Literal["float32", "bfloat16"] = "float32"
    epochs: Count = 500
    batch_size: Count = 128
    optimizer: Literal["adam", "sgd"] = "sgd"
    learning_rate: Positive = 0.05
    learning_rates: list[Positive] = []
    halve_every: Natural = 40
    bounded_images: Count = 1000
    l2_attacks: list[Positive] = []
    linf_attacks: list[Positive] = []
    attack_steps: Count = 40
    attack_restarts: Natural = 1


def attack_name(norm: str, epsilon: float) -> str:
    """The column of accuracy under that attack."""
    return f"{norm}_{epsilon:.4g}"


class GanSettings(Deformations, Schedule):
    objective: Literal["minimax", "non_saturating", "mmd"] = "non_saturating"
    channels: Annotated[Count, Field(le=1024)] = 32
    epochs: Count = 10
    batch_size: Count = 64
    learning_rate: Positive = 1e-3
    continuation_factor: NonNegative = 0.0


class LanguageModelSettings(Section):
    model: str = "facebook/esm2_t12_35M_UR50D"
    layer: Count = 6


class ProbeSettings(LanguageModelSettings):
    C: Positive = 0.1


class HeadSettings(LanguageModelSettings, Schedule):
    epochs: Count = 30
    components: Count = 128
    units: Count = 64
    alignment_weight: NonNegative = 2.0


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
