"""How much work a benchmark is, and what its jobs should ask of a scheduler."""

import math
from collections.abc import Iterable
from pathlib import Path

from proteinreg.benchmark.config.benchmark import Benchmark
from proteinreg.benchmark.config.plan import Plan
from proteinreg.benchmark.config.proteins import ProteinBenchmark
from proteinreg.benchmark.config.sources import Source
from proteinreg.benchmark.kinds import KINDS
from proteinreg.embedding.costs import encoding_seconds, scan_seconds, sweep_seconds
from proteinreg.scop.tasks import Role

_MARGIN = 2
_GPU_IN_CORES = 30
# Longer than many queues allow. A job that runs out of time keeps its finished runs and its checkpoints.
_MOST_MINUTES = 24 * 60
# CUDA's libraries take several gigabytes of the host's memory.
_MEGABYTES_BESIDE_A_GPU = 6000
_SECONDS_TO_START, _SECONDS_A_PAGE = 5, 1
# These seek a maximizer in the batch. Their costs are for a search among that many examples.
_SEARCHING_PARTS, _SEARCHED_EXAMPLES = ("adv_penalty", "grad_penalty", "deform_penalty", "tangent_penalty"), 128
_QUERIES_A_TASK = 3
_SEARCH_SECONDS_A_MEGABYTE = 0.02  # for one query
_COMPRESSION = 2.5
_RESIDUES_A_MEGABYTE, _MEMBERS_A_QUERY = 750_000, 20
_UNKNOWN_DATABASE_MEGABYTES = 500
# The first task of a role brings this many residues to embed, and all of them together no more than the second.
_RESIDUES_A_TASK, _RESIDUES_IN_ALL = 130_000, 800_000


def run_seconds(plan: Plan) -> float:
    """Core-seconds for one run of a method, on a task of the standard size."""
    kind = KINDS[plan.family]
    epochs = max(plan.values_of("epochs"), default=1)
    width = max(plan.values_of("channels"), default=32) / 32
    steps = max(1, sum(_steps_worth(part, plan) for part in plan.parts))
    return kind.seconds * epochs * width**1.5 * steps


def _steps_worth(part: str, plan: Plan) -> float:
    """How many plain steps a step with that part costs."""
    cost = KINDS[plan.family].part_costs.get(part, 0.2)
    if part not in _SEARCHING_PARTS:
        return cost
    searched: int = max(plan.values_of("searched_examples"), default=_SEARCHED_EXAMPLES)
    return 1 + (cost - 1) * min(1, searched / _SEARCHED_EXAMPLES)


def runs_a_task(config: Benchmark, plan: Plan, role: Role) -> float:
    """How many runs a method makes on each task of a role."""
    sizes = [len(values) for values in plan.grid.values()]
    unfixed = sum(variant not in plan.fixed for variant in plan.variants)
    if role == "test":
        settings = math.prod(sizes) if plan.tuning.strategy == "sweep" else 1
        return len(config.seeds_of(plan.method)) * (len(plan.variants) - unfixed + unfixed * settings)
    if not plan.needs_tuning:
        return 0
    if plan.tuning.strategy == "full":
        return unfixed * math.prod(sizes)
    # Staged tuning varies one setting at a time, and drops about half of its candidates early.
    return unfixed * max(1, sum(sizes) / 2)


def method_seconds(config: Benchmark, plan: Plan, role: Role) -> float:
    """Core-seconds for a method on all tasks of a role."""
    return config.task_count(role) * config.task_size(role) * runs_a_task(config, plan, role) * run_seconds(plan)


def database_megabytes(database: Source) -> float:
    """The size of a sequence database as plain text."""
    path = Path(database.path)
    size = path.stat().st_size / 1e6 if path.is_file() else database.megabytes
    if size is None:
        return _UNKNOWN_DATABASE_MEGABYTES
    return size * _COMPRESSION if path.suffix in (".gz", ".bz2", ".xz", ".zst", ".zip") else size


def search_seconds(database: Source, tasks: int) -> float:
    """Core-seconds to extend that many tasks."""
    return tasks * _QUERIES_A_TASK * _SEARCH_SECONDS_A_MEGABYTE * database_megabytes(database)


def residues_in(file: Source) -> float:
    """Roughly, in a sequence file or an index."""
    if (indexed := Path(file.path) / "residues.bin").is_file():
        return indexed.stat().st_size
    return _RESIDUES_A_MEGABYTE * database_megabytes(file)


def round_seconds(queries: Source, target_residues: float, iterations: int) -> float:
    """Core-seconds for a round of a search. After the first, each query has members to sweep as well."""
    return sweep_seconds(residues_in(queries), target_residues) * (_MEMBERS_A_QUERY if iterations > 1 else 1)


def indexing_seconds(files: Iterable[Source]) -> float:
    """Core-seconds to embed those that are not indexes."""
    return sum(encoding_seconds(residues_in(file), on_gpu=False) for file in files if not Path(file.path).is_dir())


def benchmark_seconds(config: Benchmark) -> float:
    """Core-seconds for a whole benchmark on CPUs, with nothing cached."""
    plans = [config.plan(method) for method in config.methods]
    tasks = config.task_count("tune") + config.task_count("test")
    seconds = tasks * _SECONDS_A_PAGE + sum(_SECONDS_TO_START * (1 + plan.needs_tuning) for plan in plans)
    training = sum(method_seconds(config, plan, "tune") + method_seconds(config, plan, "test") for plan in plans)
    if not isinstance(config, ProteinBenchmark):
        return seconds + training
    database = config.sources().get("database")
    searching = search_seconds(database, tasks) if database and not config.data.is_presplit else 0
    residues = len(config.language_models()) * min(_RESIDUES_IN_ALL, tasks * _RESIDUES_A_TASK)
    return seconds + training + searching + scan_seconds(0, residues, [], on_gpu=False)


def job_minutes(core_seconds: float, threads: int, gpus: int = 0) -> int:
    """The time to ask for, with room to spare."""
    cores = _GPU_IN_CORES if gpus else threads
    return min(_MOST_MINUTES, math.ceil(10 + _MARGIN * core_seconds / 60 / cores))


def job_megabytes(plan: Plan, threads: int, gpus: int) -> int:
    """The memory to ask for. Each core has a process of its own."""
    return _MEGABYTES_BESIDE_A_GPU if gpus else KINDS[plan.family].megabytes * threads


def scan_minutes(proteome: Path, models: int, features: str, threads: int, gpus: int) -> int:
    """A compressed file has about two residues a byte. One that is still to be downloaded counts as a human's."""
    residues = 2 * proteome.stat().st_size if proteome.is_file() else 12e6
    unembedded = residues if features == "esm2" else 0
    seconds = scan_seconds(residues, unembedded, [features] * models, bool(gpus))
    return math.ceil(10 + models + _MARGIN * seconds / 60 / threads)
