"""Carrying out runs: from the cache where possible, else in stacks on a GPU or one by one over the given cores."""

import logging
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from importlib import import_module
from pathlib import Path
from types import ModuleType

from joblib import Parallel, delayed

from proteinreg import __version__
from proteinreg.benchmark.runs import Outcome, Run
from proteinreg.config.methods import NETWORKS, ON_IMAGES
from proteinreg.io.cache import ArrayCache
from proteinreg.io.files import digest
from proteinreg.runtime.process import prepare_process
from proteinreg.training.registry import STRENGTHS

log = logging.getLogger(__name__)

_PROGRESS_SECONDS = 30
_SHARE_OF_FREE_MEMORY = 0.6
# Each module has `execute(runs, cache, device)`, and a protein network's has `bytes_per_run(run)` too.
# They are imported on demand, so that a job without a network does not pay for torch.
_BACKENDS = {
    "cnn": "proteinreg.benchmark.methods.cnn",
    "head": "proteinreg.benchmark.methods.head",
    "probe": "proteinreg.benchmark.methods.probe",
    "svm": "proteinreg.benchmark.methods.svm",
    "search": "proteinreg.benchmark.methods.profile_search",
    "image": "proteinreg.benchmark.methods.images",
    "gan": "proteinreg.benchmark.methods.gan",
}
Finished = list[tuple[str, Outcome]]


class Runner:
    def __init__(self, cache: Path, device: str, threads: int) -> None:
        self._folder, self._device, self._threads = cache, device, threads
        self._cache = ArrayCache(cache / "runs")

    def outcomes(self, runs: Sequence[Run]) -> list[Outcome]:
        """Each run is stored as it finishes, so that a killed job loses only the runs in progress."""
        known = {run.cache_key: Outcome.from_arrays(entry) for run in runs if (entry := self._cache.get(run.cache_key))}
        pending = list({run.cache_key: run for run in runs if run.cache_key not in known}.values())
        start = shown = time.monotonic()
        done = 0
        for finished in self._execute(pending) if pending else ():
            known.update(finished)
            done += len(finished)
            if (now := time.monotonic()) - shown > _PROGRESS_SECONDS and done < len(pending):
                shown, left = now, (now - start) * (len(pending) / done - 1)
                log.info("%s: %d of %d runs, about %.0f min left", pending[0].method, done, len(pending), left / 60)
        return [known[run.cache_key] for run in runs]

    def _execute(self, runs: list[Run]) -> Iterable[Finished]:
        on_images = runs[0].family in ON_IMAGES
        if on_images or runs[0].family in NETWORKS:
            from proteinreg.runtime.devices import resolve_device

            if (device := resolve_device(self._device)).type == "cuda":
                one_by_one = (_finish([run], self._folder, str(device)) for run in runs)
                return one_by_one if on_images else self._in_stacks(runs, str(device))
        # Runs on one protein task share its features, its kernel or its search.
        batches = _grouped(runs, lambda run: run.cache_key if on_images else run.task.name)
        jobs = (delayed(_one_by_one)(batch, self._folder) for batch in batches)
        return Parallel(self._threads, return_as="generator_unordered", batch_size=1)(jobs)

    def _in_stacks(self, runs: list[Run], device: str) -> Iterator[Finished]:
        import torch

        for alike in _grouped(runs, _stack_key):
            waiting, share = sorted(alike, key=lambda run: (_bytes(run), run.task.name)), _SHARE_OF_FREE_MEMORY
            while waiting:
                torch.cuda.empty_cache()
                room = share * torch.cuda.mem_get_info(device if ":" in device else None)[0]
                stacks = -(-len(waiting) // max(1, int(room / _bytes(waiting[-1]))))
                size = -(-len(waiting) // stacks)
                try:
                    finished = _finish(waiting[-size:], self._folder, device)
                except torch.OutOfMemoryError:
                    # Another job may have taken the memory since it was measured.
                    if size == 1:
                        raise
                    share /= 2
                else:
                    del waiting[-size:]
                    yield finished


def _backend(run: Run) -> ModuleType:
    return import_module(_BACKENDS[run.family])


def _bytes(run: Run) -> int:
    return int(_backend(run).bytes_per_run(run))


def _grouped(runs: Iterable[Run], key: Callable[[Run], str]) -> list[list[Run]]:
    groups = defaultdict(list)
    for run in runs:
        groups[key(run)].append(run)
    return list(groups.values())


def _stack_key(run: Run) -> str:
    shared = {name: value for name, value in run.settings.items() if name not in STRENGTHS}
    return digest(run.method, run.augment, shared, len(run.task.train_labels))


def _one_by_one(runs: list[Run], cache: Path) -> Finished:
    _backend(runs[0])  # Its libraries must be loaded before their threads can be limited.
    prepare_process()
    return [pair for run in runs for pair in _finish([run], cache, "cpu")]


def _finish(runs: list[Run], cache: Path, device: str) -> Finished:
    backend = _backend(runs[0])
    start = time.perf_counter()
    outcomes = backend.execute(runs, cache, device)
    cost = {"seconds": (time.perf_counter() - start) / len(runs), "device": device, "version": __version__}
    for run, outcome in zip(runs, outcomes, strict=True):
        outcome.details.update(cost)
        ArrayCache(cache / "runs").put(run.cache_key, outcome.to_arrays())
    return [(run.cache_key, outcome) for run, outcome in zip(runs, outcomes, strict=True)]
