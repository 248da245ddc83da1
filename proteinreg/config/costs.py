"""What a job should ask of a scheduler. The figures are those of docs/performance.md, with room to spare."""

import math
from collections.abc import Sequence
from pathlib import Path

from proteinreg.config.methods import parts_of
from proteinreg.config.plan import Plan

_TASKS = 51
_MARGIN = 2
# Core-seconds for a run of a rival, or for an epoch of a network at 32 channels; and what each part multiplies it by.
_SECONDS = {"svm": 1.0, "probe": 1.0, "search": 15.0, "cnn": 0.01, "head": 0.05}
_PART_FACTORS = {"adv_penalty": 7, "pgd_l2": 6, "pgd_linf": 7, "vat": 4, "grad_l2": 3, "grad_l1": 4, "grad_penalty": 2}
_GPU_IN_CORES = 30
# Residues a second on a core.
_EMBEDDED, _EMBEDDED_ON_GPU, _SCANNED = 2_000, 30_000, {"esm2": 40_000, "onehot": 1_500_000}
_MEGABYTES = {"svm": 500, "search": 500, "probe": 1000, "cnn": 1000, "head": 1500}


def job_minutes(plan: Plan, role: str, seeds: int, threads: int, gpus: int) -> int:
    sizes = [len(values) for values in plan.grid.values()]
    candidates = math.prod(sizes) if plan.tuning.strategy == "full" else max(1, sum(sizes) / 2)
    runs = _TASKS * len(plan.variants) * (seeds if role == "test" else candidates * plan.needs_tuning)
    seconds = _SECONDS[plan.family] * max(plan.values_of("epochs"), default=1)
    seconds *= (max(plan.values_of("channels"), default=32) / 32) ** 1.5
    seconds *= max(1, sum(_PART_FACTORS.get(part, 0.2) for part in parts_of(plan.method)))
    return math.ceil(10 + _MARGIN * runs * seconds / 60 / (_GPU_IN_CORES if gpus else threads))


def scan_seconds(residues: float, unembedded: float, features: Sequence[str], on_gpu: bool) -> float:
    """Core-seconds to scan with a model on each of `features`."""
    embedding = unembedded / (_EMBEDDED_ON_GPU if on_gpu else _EMBEDDED)
    return embedding + sum(residues / _SCANNED[kind] for kind in features)


def scan_minutes(proteome: Path, models: int, features: str, threads: int, gpus: int) -> int:
    """A compressed file has about two residues a byte. One that is still to be downloaded counts as a human's."""
    residues = 2 * proteome.stat().st_size if proteome.is_file() else 12e6
    seconds = scan_seconds(residues, residues * (features == "esm2"), [features] * models, bool(gpus))
    return math.ceil(10 + models + _MARGIN * seconds / 60 / threads)


def job_megabytes(plan: Plan, threads: int, gpus: int) -> int:
    """Each core has a process of its own. CUDA's libraries take several gigabytes of the host's memory."""
    return 6000 if gpus else _MEGABYTES[plan.family] * threads
