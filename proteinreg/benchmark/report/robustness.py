"""The figures of section 4.2: trade-off curves, the two bounds on the norm, and normalized margins."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from proteinreg.benchmark.config.methods import strength_grid
from proteinreg.benchmark.records import Record
from proteinreg.benchmark.report.drawing import INK, as_svg, cumulative, log_scale, panels
from proteinreg.benchmark.report.pages import label
from proteinreg.benchmark.tasks import AnyTask
from proteinreg.training.settings import attack_name


def robustness_section(tasks: Sequence[AnyTask], records: Sequence[Record]) -> dict[str, Any] | None:
    """Return the section's figures and warnings, or None if no network was attacked."""
    points = attacked_networks(tasks, records)
    if points.empty:
        return None
    radii = records[0].defaults["l2_attacks"]
    terms = {
        point["name"]: [((point["margins"] < 2 * r).mean(), 1 - point[attack_name("l2", r)]) for r in radii]
        for point in points.to_dict("records")
    }
    attacked = (
        label(r.method, r.augment) for record in records for r in record.results if "metrics" in r.outcome.details
    )
    return {
        "left_out": sorted(set(attacked) - set(points.name)),
        "trade_offs": as_svg(trade_offs(points)),
        "norms": as_svg(norms(points, radii)),
        "terms": terms,
        "blind": list(points[points.blind].name),
    }


def attacked_networks(tasks: Sequence[AnyTask], records: Sequence[Record]) -> pd.DataFrame:
    """Return a row for each attacked network, on the first task and seed. A curve varies a method's first strength."""
    rows: dict[str, dict[str, Any]] = {}
    task_named = {task.name: task for task in tasks}
    for record in records:
        for result in record.results:
            details, name = result.outcome.details, label(result.method, result.augment)
            if "metrics" not in details or not details.get("lower_bound") or name in rows:
                continue
            strength = next(iter(strength_grid(record.method)), "")
            others = [f"{key} {value}" for key, value in result.settings.items() if key != strength]
            rows[name] = {
                "name": name,
                "curve": ", ".join([label(record.method, result.augment), *others]),
                "strength": result.settings.get(strength, 0),
                "margins": result.outcome.curves["margins"] / details["lower_bound"],
                "bounds": (details["lower_bound"], details["spectral_product"]),
                "blind": details["gradients_vanish"],
                **task_named[result.task].metrics(result.outcome.scores),
                **details["metrics"],
            }
    return pd.DataFrame(rows.values())


def _curves(axes: Axes, points: pd.DataFrame, x: pd.Series, y: pd.Series) -> None:
    for index, (name, rows) in enumerate(points.groupby("curve", sort=False)):
        order, colour = rows.sort_values("strength").index, colormaps["tab20"]((2 * index + index // 10) % 20)
        axes.plot(x[order], y[order], marker="o", ms=3, lw=1.2, color=colour, label=name)
        axes.plot(x[order[-1]], y[order[-1]], "o", ms=6, color=colour)


def trade_offs(points: pd.DataFrame) -> Figure:
    """Draw accuracy under each attack against clean accuracy, with a curve for each method."""
    attacks = [name for name in points.columns if name.startswith(("l2_", "linf_"))]
    figure, grid = panels(len(attacks), 3, 2.4)
    for axes, attack in zip(grid, attacks, strict=True):
        _curves(axes, points, points.accuracy, points[attack])
        axes.set(title=attack.replace("_", ", ε = "), xlabel="accuracy", ylabel="accuracy under attack")
        axes.locator_params(axis="x", nbins=4)
    figure.subplots_adjust(right=0.77)
    figure.legend(*grid[0].get_legend_handles_labels(), loc="upper left", bbox_to_anchor=(0.77, 0.97), fontsize=7.5)
    return figure


def norms(points: pd.DataFrame, radii: Sequence[float]) -> Figure:
    """Draw the two measures of the norm against each other, and each method's normalized margins."""
    figure, (bounds, *grid) = panels(1 + points.curve.nunique(), 3, 2.2)
    _curves(bounds, points, points.bounds.str[0], points.bounds.str[1])
    bounds.set(xlabel="steepest rise ‖f‖δ", ylabel="product of spectral norms")
    log_scale(bounds, "x")
    log_scale(bounds, "y")
    for axes, (name, rows) in zip(grid, points.groupby("curve", sort=False), strict=True):
        shades = np.linspace(1, 0.35, len(rows))[::-1]
        for shade, row in zip(shades, rows.sort_values("strength").to_dict("records"), strict=True):
            axes.plot(*cumulative(row["margins"]), color=colormaps["Blues"](shade), label=f"{row['strength']:g}")
        for radius in radii:
            axes.axvline(2 * radius, color=INK, lw=0.7, ls=":")
        axes.set(title=name, xlabel="margin / steepest rise")
        axes.legend(fontsize=7)
    return figure
