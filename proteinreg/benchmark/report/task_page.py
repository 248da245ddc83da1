"""One task's page."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from proteinreg.benchmark.records import Result
from proteinreg.benchmark.report.drawing import GREY, as_svg, cumulative, panels
from proteinreg.benchmark.report.pages import label, render
from proteinreg.benchmark.runs import Outcome
from proteinreg.benchmark.tasks import AnyTask
from proteinreg.images.datasets import CLASSES
from proteinreg.images.tasks import ImageTask, accuracy
from proteinreg.metrics import FALSE_POSITIVES, roc_counts, tuning_score
from proteinreg.scop.tasks import Task

_ERRORS_SHOWN = 10
_TEMPLATES = {Task: "protein_task.html", ImageTask: "image_task.html"}
_OWN_PANELS = {Task: 2, ImageTask: 1}
_DASHES = ["-", "--", ":", "-."]


def task_page(task: AnyTask, results: Sequence[Result], **shared: Any) -> str:
    """Metrics are means over seeds. Curves and ranks are the first seed's."""
    seeds: dict[tuple[str, bool], list[Result]] = {}
    for result in results:
        seeds.setdefault((result.method, result.augment), []).append(result)
    rows = [_row(task, runs) for runs in seeds.values()]
    curves = _curves(task, [runs[0].outcome for runs in seeds.values()]) if rows else None
    figure = as_svg(curves) if curves and curves.axes else ""
    best = max(range(len(rows)), key=lambda index: tuning_score(rows[index]["metrics"]), default=0)
    return render(_TEMPLATES.get(type(task), "task.html"), task=task, rows=rows, figure=figure, best=best, **shared)


def labelled_curves(task: AnyTask, results: Sequence[Result]) -> Figure:
    """The page's figure for print: each method in a colour of its own, with a legend."""
    first_seeds: dict[str, Outcome] = {}
    for result in results:
        first_seeds.setdefault(label(result.method, result.augment), result.outcome)
    figure = _curves(task, list(first_seeds.values()))
    styles: list[dict[str, Any]] = [
        {"color": colormaps["tab10"](i % 10), "ls": _DASHES[i // 10 % len(_DASHES)]} for i in range(len(first_seeds))
    ]
    for axes in figure.axes:
        for line in axes.lines:
            line.set(lw=1.2, alpha=1, **styles[int(str(line.get_gid()).rpartition("-")[2])])
    handles = [Line2D([], [], **style) for style in styles]
    figure.legend(handles, list(first_seeds), loc="upper center", bbox_to_anchor=(0.5, 0), ncols=4)
    return figure


def _row(task: AnyTask, runs: list[Result]) -> dict[str, Any]:
    metrics, first = [task.metrics(run.outcome.scores) for run in runs], runs[0]
    return first._asdict() | {
        "metrics": {name: np.mean([values[name] for values in metrics]) for name in metrics[0]},
        "seeds": len(runs),
        "diverged": sum(run.outcome.diverged for run in runs),
        "details": first.outcome.details,
        **(_errors(task, first.outcome) if isinstance(task, Task) else {}),
    }


def _errors(task: Task, outcome: Outcome) -> dict[str, Any]:
    scores, labels, domains = outcome.scores, task.test_labels, task.test_domains
    # Among ties, negatives come first: a tied positive has not been found.
    order = np.lexsort((labels, -scores))
    false_above = np.cumsum(labels[order] == 0)
    ranked = [(rank + 1, domains[i], scores[i], false_above[rank]) for rank, i in enumerate(order)]
    missed = [ranked[rank] for rank in np.flatnonzero((labels[order] == 1) & (false_above > 0))]
    training = task.train_positives + task.train_negatives
    # A negative is a false positive only if it comes before some positive.
    last_positive = np.flatnonzero(labels[order] == 1)[-1]
    false_positives = [ranked[rank] for rank in np.flatnonzero(labels[order][:last_positive] == 0)]
    return {
        "false_positives": false_positives[:_ERRORS_SHOWN],
        "false_positive_count": len(false_positives),
        "missed": missed[::-1][:_ERRORS_SHOWN],
        "missed_count": len(missed),
        "support": [(training[i], i < len(task.train_positives)) for i in outcome.details.get("support_vectors", [])],
    }


def _curves(task: AnyTask, outcomes: Sequence[Outcome]) -> Figure:
    """The page's script colours the lines whose id ends in the chosen row's number."""
    trained = any("loss" in outcome.curves for outcome in outcomes)
    own = _OWN_PANELS.get(type(task), 0)
    count = own + 2 if trained else own
    if not count:
        return Figure()
    figure, axes = panels(count, count, 2.2)
    if isinstance(task, Task):
        _roc_panels(task, outcomes, *axes[:own])
    elif isinstance(task, ImageTask):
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
        losses.set_yscale("log")
        losses.set_ylim(bottom=max(losses.get_ylim()[0], 1e-6))
    losses.minorticks_off()
    losses.yaxis.set_major_formatter("{x:g}")
    margins.set(title="Training margins, cumulative", xlabel="margin / lower bound", visible=bool(margins.lines))


def _roc_panels(task: Task, outcomes: Sequence[Outcome], early: Axes, whole: Axes) -> None:
    for index, outcome in enumerate(outcomes):
        false, true = _corners(*roc_counts(task.test_labels, outcome.scores))
        shown = np.searchsorted(false, FALSE_POSITIVES) + 1
        _line(early, false[:shown], true[:shown] / true[-1], f"early-{index}")
        _line(whole, false / false[-1], true / true[-1], f"whole-{index}")
    limit = min(FALSE_POSITIVES, len(task.test_negatives))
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
