"""The datasets by name, and the settings of deformations. Nothing here imports torch."""

from typing import Annotated, Literal

from pydantic import Field

from proteinreg.io.schema import Count, Positive, Section

Dataset = Literal["mnist", "cifar10", "digits"]
CIFAR_BATCHES = [*(f"data_batch_{number}.bin" for number in range(1, 6)), "test_batch.bin"]
# These are each channel's mean and deviation, as in the authors' code for MNIST and CIFAR-10. CIFAR-10's deviations are
# those within one image, on average, and so a fifth smaller than those of all its pixels.
FIXED_MOMENTS: dict[str, tuple[list[float], list[float]]] = {
    "mnist": ([0.1307], [0.3081]),
    "cifar10": ([0.4914, 0.4822, 0.4465], [0.2023, 0.1994, 0.2010]),
    "digits": ([0.3266], [0.3223]),
}


class Deformations(Section):
    """How images are deformed. Lengths are in pixels of an image 28 wide.

    Attributes:
        deformation_amplitude: The typical distance that a pixel moves.
        deformation_spacing: The distance over which the movement varies.
        deformed_examples: How many images of a batch `deform_penalty` looks at.
        deformations: How many copies of each it makes.
        tangents: How many tangent vectors of an image `tangent_penalty` uses.
    """

    deformation_amplitude: Positive = 1.5
    deformation_spacing: Annotated[Positive, Field(ge=1, le=28)] = 9.0
    deformed_examples: Count = 32
    deformations: Count = 32
    tangents: Count = 30
