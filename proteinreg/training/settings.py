"""How each network is trained, with defaults and ranges. Nothing here imports torch."""

from typing import Annotated, Any, Literal

from pydantic import Field

from proteinreg.images.settings import Deformations
from proteinreg.io.schema import Count, Natural, NonNegative, Positive, Section

Settings = dict[str, Any]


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


class HeadSettings(LanguageModelSettings, Schedule):
    epochs: Count = 30
    components: Count = 128
    units: Count = 64
    alignment_weight: NonNegative = 2.0
