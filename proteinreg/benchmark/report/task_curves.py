"""The figure of one task: ROC curves or accuracies, training losses, and margins."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from proteinreg.benchmark.records import Result
from proteinreg.benchmark.report.drawing import GREY, INK, cumulative, log_scale, panels
from proteinreg.benchmark.report.pages import label
from proteinreg.benchmark.runs import Outcome
from proteinreg.benchmark.tasks import AnyTask
from proteinreg.images.datasets import CLASSES
from proteinreg.images.tasks import ImageTask, accuracy
from proteinreg.metrics import FALSE_POSITIVES, roc_counts
from proteinreg.scop.tasks import Task

_DASHES = ["-", "--", ":", "-."]
_CHANCE: dict[str, Any] = {"color": INK, "lw": 0.7, "ls": (0, (4, 4))}


def labelled_curves(task: AnyTask, results: Sequence[Result]) -> Figure:
    """Draw the figure for print, with each method's first seed in a colour of its own and a legend."""
    first_seeds: dict[str, Outcome] = {}
    for result in results:
        first_seeds.setdefault(label(result.method, result.augment), result.outcome)
    figure = grey_curves(task, list(first_seeds.values()))
    styles: list[dict[str, Any]] = [
        {"color": colormaps["tab10"](i % 10), "ls": _DASHES[i // 10 % len(_DASHES)]} for i in range(len(first_seeds))
    ]
    for axes in figure.axes:
        for line in filter(Line2D.get_gid, axes.lines):
            line.set(lw=1.2, alpha=1, **styles[int(str(line.get_gid()).rpartition("-")[2])])
    handles = [Line2D([], [], **style) for style in styles]
    figure.legend(handles, list(first_seeds), loc="upper center", bbox_to_anchor=(0.5, 0), ncols=4)
    return figure


def grey_curves(task: AnyTask, outcomes: Sequence[Outcome]) -> Figure:
    """Draw the figure for a page. Each line's id ends in its outcome's index, by which the page colours it."""
    trained = any("loss" in outcome.curves for outcome in outcomes)
    own = 2 if isinstance(task, Task) else 1
    count = own + 2 if trained else own
    figure, axes = panels(count, count, 2.2)
    if isinstance(task, Task):
        _roc_panels(task, outcomes, *axes[:own])
    else:
        _image_panel(task, outcomes, *axes[:own])
    if trained:
        _training_panels(outcomes, *axes[own:])
    return figure


def _training_panels(outcomes: Sequence[Outcome], losses: Axes, margins: Axes) -> None:
    for index, outcome in enumerate(outcomes):
        if "loss" in outcome.curves:
            objective = (outcome.curves["loss"] + outcome.curves["penalty"]).clip(-1e6, 1e6)
            _line(losses, np.arange(1, len(objective) + 1), objective, f"loss-{index}")
        if outcome.details.get("lower_bound"):
            _line(margins, *cumulative(outcome.curves["margins"] / outcome.details["lower_bound"]), f"margin-{index}")
    losses.set(title="Training loss plus penalty", xlabel="epoch")
    if not any("mmd" in outcome.curves for outcome in outcomes):
        log_scale(losses, "y")
        losses.set_ylim(bottom=max(losses.get_ylim()[0], 1e-6))
    margins.set(title="Training margins, cumulative", xlabel="margin / steepest rise", visible=bool(margins.lines))


def _roc_panels(task: Task, outcomes: Sequence[Outcome], early: Axes, whole: Axes) -> None:
    for index, outcome in enumerate(outcomes):
        false, true = _corners(*roc_counts(task.test_labels, outcome.scores))
        shown = np.searchsorted(false, FALSE_POSITIVES) + 1
        _line(early, false[:shown], true[:shown] / true[-1], f"early-{index}")
        _line(whole, false / false[-1], true / true[-1], f"whole-{index}")
    limit = min(FALSE_POSITIVES, len(task.test_negatives))
    early.plot([0, limit], [0, limit / len(task.test_negatives)], **_CHANCE)
    whole.plot([0, 1], [0, 1], **_CHANCE)
    early.set(title=f"ROC to {limit} false positives", xlabel="false positives", xlim=(-1, limit), ylim=(-0.02, 1.02))
    early.set_ylabel("true positive rate")
    whole.set(title="ROC", xlabel="false positive rate", ylim=(-0.02, 1.02))


def _image_panel(task: ImageTask, outcomes: Sequence[Outcome], axes: Axes) -> None:
    if task.goal == "generate":
        for index, distances in enumerate(outcome.curves["mmd"] for outcome in outcomes):
            _line(axes, np.arange(1, len(distances) + 1), distances, f"mmd-{index}")
        axes.set(title="Distance from held-out images", xlabel="epoch", ylabel="mmd")
        return
    classes = np.unique(labels := task.evaluation.load().labels)
    for index, outcome in enumerate(outcomes):
        _line(axes, classes, np.array([accuracy(outcome.scores[labels == k]) for k in classes]), f"class-{index}")
    axes.set(title="Accuracy on each class", xlabel="class", xticks=range(CLASSES))


def _corners(false: np.ndarray, true: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    kept = np.r_[True, (true[:-2] != true[2:]), True]
    return false[kept], true[kept]


def _line(axes: Axes, x: np.ndarray, y: np.ndarray, name: str) -> None:
    axes.plot(x, y, color=GREY, lw=0.7, alpha=0.7, gid=f"curve-{name}")
