"""The kinds of method: what runs each, where it can run, and what it costs. Nothing here imports torch."""

from collections.abc import Mapping
from typing import NamedTuple

from proteinreg.benchmark.config.methods import Family


class Kind(NamedTuple):
    """How the runs of one kind of method are carried out. The costs are those of docs/performance.md."""

    # It has `execute(runs, cache, device)` and, if it stacks, `bytes_per_run(run)`. It is imported on demand, so that
    # a job without a network does not pay for torch.
    module: str
    # Core-seconds for a task of the standard size: for each epoch of a network at 32 channels, or else for a run.
    seconds: float
    megabytes: int  # of a process
    uses_gpu: bool = False
    stacks: bool = False  # on a GPU, many runs train as one
    shares_work: bool = False  # runs on one task share its features, kernel or search, so one process takes them all
    features: str | None = None  # of the model that `keep_models` writes, if there is one
    part_costs: Mapping[str, float] = {}  # plain steps that a step with that part is worth, where it is above 1


_PART_COSTS = {"adv_penalty": 7, "pgd_l2": 6, "pgd_linf": 7, "vat": 4, "grad_l2": 3, "grad_l1": 4, "grad_penalty": 1.5}
# On images, a penalty searches for each of ten outputs.
_IMAGE_PART_COSTS = _PART_COSTS | {"adv_penalty": 40, "grad_penalty": 8, "tangent_penalty": 8, "deform_penalty": 4}
_METHODS = "proteinreg.benchmark.methods"

KINDS: dict[Family, Kind] = {
    "cnn": Kind(
        f"{_METHODS}.cnn",
        seconds=0.009,
        megabytes=1000,
        uses_gpu=True,
        stacks=True,
        features="onehot",
        part_costs=_PART_COSTS,
    ),
    "head": Kind(
        f"{_METHODS}.head",
        seconds=0.06,
        megabytes=1500,
        uses_gpu=True,
        stacks=True,
        shares_work=True,
        features="esm2",
        part_costs=_PART_COSTS,
    ),
    "probe": Kind(f"{_METHODS}.probe", seconds=1.0, megabytes=1000, shares_work=True),
    "codes": Kind(f"{_METHODS}.codes", seconds=1.0, megabytes=1000, shares_work=True),
    "svm": Kind(f"{_METHODS}.svm", seconds=0.3, megabytes=500, shares_work=True),
    "search": Kind(f"{_METHODS}.profile_search", seconds=10.0, megabytes=500, shares_work=True),
    # What the user's code costs is unknown. These are for the paper's network in plain PyTorch, and a quick scorer.
    "own_network": Kind(f"{_METHODS}.own_network", seconds=0.1, megabytes=2000, uses_gpu=True, part_costs=_PART_COSTS),
    "own_scorer": Kind(f"{_METHODS}.own_scorer", seconds=5.0, megabytes=2000),
    # An image task of the standard size has one image.
    "image": Kind(f"{_METHODS}.images", seconds=0.003, megabytes=3000, uses_gpu=True, part_costs=_IMAGE_PART_COSTS),
    "gan": Kind(f"{_METHODS}.gan", seconds=0.001, megabytes=4000, uses_gpu=True, part_costs=_IMAGE_PART_COSTS),
}
