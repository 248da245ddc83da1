"""Filling the HTML templates. Everything is escaped unless it is marked as markup."""

import math
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from proteinreg import __version__


def render(template: str, **values: Any) -> str:
    """The text of a page."""
    return _environment().get_template(template).render(version=__version__, **values)


def label(method: str, augment: bool) -> str:
    """A row's name in tables and figures."""
    return f"{method}, augmented" if augment else method


def _number(value: float | None, form: str = ".3f") -> str:
    return "–" if value is None or math.isnan(value) else format(value, form).replace("-", "−")


def _p_value(value: float) -> str:
    return _number(value, ".3f" if value >= 0.001 else ".0e")


def _settings(settings: dict[str, Any]) -> str:
    return ", ".join(
        f"{name} {value:g}" if isinstance(value, float) else f"{name} {value}" for name, value in settings.items()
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
    environment.globals.update(label=label)
    return environment
