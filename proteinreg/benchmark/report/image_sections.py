"""What the first page of an image benchmark adds: sample deformations, robustness, or a GAN's samples."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from proteinreg.benchmark.records import Record, by_task
from proteinreg.benchmark.report.drawing import as_svg, panels
from proteinreg.benchmark.report.robustness import robustness_section
from proteinreg.benchmark.tasks import AnyTask
from proteinreg.images.pictures import as_picture
from proteinreg.images.settings import Deformations
from proteinreg.images.tasks import ImageTask

_ROWS, _COPIES = 5, 15


def image_sections(tasks: Sequence[AnyTask], records: Sequence[Record]) -> dict[str, Any]:
    """Return what each section shows, or None where the benchmark has no such section."""
    sections: dict[str, Any] = dict.fromkeys(["deformations", "robustness", "gan"])
    task = next(task for task in tasks if task.role == "test")
    if not isinstance(task, ImageTask):
        return sections
    if task.goal == "generate":
        outcomes = gan_outcomes(task, records)
        samples = {name: outcome.details["samples"] for name, outcome in outcomes.items()}
        return sections | {"gan": {"distances": as_svg(gan_distances(outcomes)), "samples": samples}}
    if task.dataset != "cifar10":
        sections["deformations"] = _deformations(task, Deformations.from_settings(records[0].defaults))
    return sections | {"robustness": robustness_section(tasks, records)}


def _deformations(task: ImageTask, settings: Deformations) -> str:
    # Imported here, so that a report on proteins does not wait for torch.
    import torch

    from proteinreg.images.transforms import copies, deformed

    images = torch.from_numpy(task.train.load().pixels[:_ROWS]) / 255
    moved = deformed(*copies(images, torch.arange(len(images)), _COPIES), settings)
    return as_picture(torch.cat([images[:, None], moved], 1).numpy())


def gan_outcomes(task: ImageTask, records: Sequence[Record]) -> dict[str, Any]:
    """Return each method's outcome at the first seed."""
    outcomes: dict[str, Any] = {}
    for result in by_task(records)[task.name]:
        outcomes.setdefault(result.method, result.outcome)
    return outcomes


def gan_distances(outcomes: dict[str, Any]) -> Figure:
    """Draw each GAN's distance from held-out images, epoch by epoch."""
    figure, (axes,) = panels(1, 1, 2.6)
    for name, outcome in outcomes.items():
        axes.plot(np.arange(len(outcome.curves["mmd"])) + 1, outcome.curves["mmd"], marker=".", label=name)
    axes.set(xlabel="epoch", ylabel="mmd", ylim=(0, None))
    axes.legend()
    return figure
