"""What a job should ask of a scheduler. The figures are those of docs/performance.md, with room to spare."""

import math
from pathlib import Path

from proteinreg.config.methods import ON_IMAGES, parts_of
from proteinreg.config.plan import Plan
from proteinreg.embedding.costs import scan_seconds

_MARGIN = 2
# Core-seconds for a run of a rival, or for an epoch of a network at 32 channels; and what each part multiplies it by.
_SECONDS = {"svm": 1.0, "probe": 1.0, "search": 15.0, "cnn": 0.01, "head": 0.05}
_PART_FACTORS = {"adv_penalty": 7, "pgd_l2": 6, "pgd_linf": 7, "vat": 4, "grad_l2": 3, "grad_l1": 4, "grad_penalty": 2}
# The same for an image, at each epoch. A penalty searches for each of ten outputs.
_SECONDS |= {"image": 0.003, "gan": 0.001}
_IMAGE_PART_FACTORS = _PART_FACTORS | {"adv_penalty": 40, "grad_penalty": 8, "tangent_penalty": 8, "deform_penalty": 4}
_GPU_IN_CORES = 30
# Longer than many queues allow. A job that runs out of time keeps its finished runs and its checkpoints.
_MOST_MINUTES = 24 * 60
_MEGABYTES = {"svm": 500, "search": 500, "probe": 1000, "cnn": 1000, "head": 1500, "image": 3000, "gan": 4000}


def job_minutes(plan: Plan, role: str, workload: float, threads: int, gpus: int) -> int:
    sizes = [len(values) for values in plan.grid.values()]
    candidates = math.prod(sizes) if plan.tuning.strategy == "full" else max(1, sum(sizes) / 2)
    tested = math.prod(sizes) if plan.tuning.strategy == "sweep" else 1
    runs = workload * len(plan.variants) * (tested if role == "test" else candidates * plan.needs_tuning)
    factors = _IMAGE_PART_FACTORS if plan.family in ON_IMAGES else _PART_FACTORS
    seconds = _SECONDS[plan.family] * max(plan.values_of("epochs"), default=1)
    seconds *= (max(plan.values_of("channels"), default=32) / 32) ** 1.5
    seconds *= max(1, sum(factors.get(part, 0.2) for part in parts_of(plan.method)))
    return min(_MOST_MINUTES, math.ceil(10 + _MARGIN * runs * seconds / 60 / (_GPU_IN_CORES if gpus else threads)))


def scan_minutes(proteome: Path, models: int, features: str, threads: int, gpus: int) -> int:
    """A compressed file has about two residues a byte. One that is still to be downloaded counts as a human's."""
    residues = 2 * proteome.stat().st_size if proteome.is_file() else 12e6
    seconds = scan_seconds(residues, residues * (features == "esm2"), [features] * models, bool(gpus))
    return math.ceil(10 + models + _MARGIN * seconds / 60 / threads)


def job_megabytes(plan: Plan, threads: int, gpus: int) -> int:
    """Each core has a process of its own. CUDA's libraries take several gigabytes of the host's memory."""
    return 6000 if gpus else _MEGABYTES[plan.family] * threads
