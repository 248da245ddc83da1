"""Choosing a method's settings on the tuning tasks."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any

import numpy as np

from proteinreg.training.settings import Settings

Grid = Mapping[str, Sequence[Any]]
Evaluate = Callable[[Sequence[Settings], int], tuple[np.ndarray, ...]]
"""Runs candidates on the first few tasks. It gives the metrics and the divergences, each as (candidates, tasks)."""


@dataclass
class Tuner:
    """Searches a grid on a number of `tasks`, and keeps every comparison in `trials` for the report."""

    evaluate: Evaluate
    tasks: int
    first_rung: int
    trials: list[dict[str, Any]] = field(default_factory=list)

    def full(self, grid: Grid) -> Settings:
        """Choose the best point of the grid, by running every point on every task."""
        return self._ranked(points(grid), self.tasks, "")[0]

    def staged(self, grid: Grid, defaults: Settings, inherited: Settings) -> Settings:
        """Choose one setting at a time, in the grid's order.

        A setting with an inherited value climbs from it to better neighbours. Any other tries its whole grid.
        """
        best = {name: _starting_value(values, inherited.get(name), defaults.get(name)) for name, values in grid.items()}
        measured = False
        for name, values in grid.items():
            tried = [best[name]]
            while True:
                place = values.index(best[name])
                reach = values[max(0, place - 1) : place + 2] if inherited.get(name) in values else values
                if not (fresh := [value for value in reach if value not in tried]):
                    break
                tried += fresh
                best = self._race(best, [best | {name: value} for value in fresh], name, measured)
                measured = True
        return best if measured else self._ranked([best], self.tasks, "")[0]

    def _race(self, incumbent: Settings, challengers: list[Settings], name: str, incumbent_measured: bool) -> Settings:
        """Choose by successive halving, in which the better half goes on to twice as many tasks."""
        alive, tasks = [incumbent, *challengers], self.first_rung
        while len(alive) > 1 and tasks < self.tasks:
            alive = self._ranked(alive, tasks, name)[: math.ceil(len(alive) / 2)]
            tasks *= 2
        # An incumbent that has run on all tasks costs nothing more, and must not lose to an early fluke.
        if incumbent_measured:
            alive = [incumbent, *(candidate for candidate in alive if candidate != incumbent)]
        return self._ranked(alive, self.tasks, name)[0]

    def _ranked(self, candidates: list[Settings], tasks: int, varied: str) -> list[Settings]:
        metrics, diverged = self.evaluate(candidates, tasks)
        means = metrics.mean(1)
        self.trials += [
            {"varied": varied, "settings": settings, "tasks": tasks, "mean": float(mean), "diverged": int(failures)}
            for settings, mean, failures in zip(candidates, means, diverged.sum(1), strict=True)
        ]
        return [candidates[i] for i in np.argsort(-means, kind="stable")]


def points(grid: Grid) -> list[Settings]:
    """List every combination of the values of a grid."""
    return [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]


def _starting_value(values: Sequence[Any], *preferred: Any) -> Any:
    return next((value for value in preferred if value in values), values[len(values) // 2])
