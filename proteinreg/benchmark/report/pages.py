"""Filling the HTML templates. Everything is escaped unless it is marked as markup."""

import math
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from proteinreg import __version__
from proteinreg.benchmark.report.results import BenchmarkResults


def render(template: str, results: BenchmarkResults, **values: Any) -> str:
    """Fill a template. It sees the benchmark's `results`, their `config` and `provenance`, and the other values."""
    page = _environment().get_template(template)
    return page.render(results=results, config=results.config, provenance=results.provenance, **values)


def label(method: str, augment: bool) -> str:
    """Name a method's plain or augmented runs, for tables and figures."""
    return f"{method}, augmented" if augment else method


def _number(value: float | None, form: str = ".3f") -> str:
    return "–" if value is None or math.isnan(value) else format(value, form).replace("-", "−")


def _p_value(value: float) -> str:
    return _number(value, ".3f" if value >= 0.001 else ".0e")


def _settings(settings: dict[str, Any]) -> str:
    return ", ".join(
        f"{name} {value:g}" if isinstance(value, float) else f"{name} {value}"
        for name, value in settings.items()
        if value is not None
    )


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("proteinreg.benchmark.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(number=_number, p_value=_p_value, settings=_settings)
    environment.globals.update(label=label, version=__version__)
    return environment
