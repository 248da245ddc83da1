"""Combining the layers of a config: its presets, ./config.yaml and the command line.

A later layer's key beats whatever it inherits. Settings that come from a preset, or from the store of tuned settings,
apply only to the data and training that they were chosen for. Otherwise the method is tuned.
"""

from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from functools import reduce
from itertools import chain
from typing import Any

from proteinreg.benchmark.config.benchmark import Benchmark, Workflow
from proteinreg.benchmark.config.methods import single_parts
from proteinreg.errors import InputError, some_of

Layer = dict[str, Any]

_NETWORK_SECTIONS = ("training", "gan")


def merged(base: Mapping[str, Any], changes: Mapping[str, Any]) -> Layer:
    """Apply `changes` to `base`. Sections are merged key by key, and lists are replaced."""
    result = dict(base)
    for key, value in changes.items():
        nested = isinstance(value, Mapping) and isinstance(result.get(key), Mapping)
        result[key] = merged(result[key], value) if nested else value
    return result


def combined(layers: Sequence[Layer]) -> Layer:
    """Merge the layers in order, without the inherited keys that would defeat a later layer's."""
    return reduce(lambda base, layer: merged(_yielding(base, layer), layer), layers, {})


def _yielding(inherited: Layer, layer: Layer) -> Layer:
    base = deepcopy(inherited)
    for key in ("seeds", "augment"):
        if key in layer:
            base.pop(f"{key}_by_method", None)
    for method in list(_section(base, "settings")):
        if _grid_in(layer, method):
            del base["settings"][method]
    if "learning_rate" in _section(layer, "training"):
        _section(base, "training").pop("learning_rates", None)
    for method in _section(base, "grids"):
        given = [_section(layer, section) for section in _NETWORK_SECTIONS]
        given += [_section(layer, "grids", part) for part in single_parts(str(method))]
        for name in chain(*given):
            _section(base, "grids", method).pop(name, None)
    return base


def _section(layer: Layer, *keys: str) -> Layer:
    """Look up a nested section. One that is missing or malformed counts as empty, and validation names the fault."""
    for key in keys:
        layer = found if isinstance(found := layer.get(key), dict) else {}
    return layer


def _grid_in(layer: Layer, method: str) -> bool:
    return any(_section(layer, "grids", name) for name in (str(method), *single_parts(str(method))))


def resolved(presets: Sequence[Layer], own: Sequence[Layer], validate: Callable[[Layer], Workflow]) -> Workflow:
    """Validate the user's `own` layers over the presets, with only those of the presets' settings that apply."""
    layers = [*presets, *own]
    config = validate(combined(layers))
    if not isinstance(config, Benchmark):
        return config
    # A layer that says `stored_settings: true` vouches for the inherited settings under its own data and training.
    vouching = max((place for place, layer in enumerate(layers) if "stored_settings" in layer), default=0)
    ruled_out, trimmed = {}, []
    for place, preset in enumerate(presets):
        applying = {}
        if offered := [method for method in config.methods if method in preset.get("settings", {})]:
            chosen_for = validate(combined(layers[: max(place, vouching) + 1]))
            assert isinstance(chosen_for, Benchmark)
            for method in offered:
                if key := _obstacle(method, chosen_for, config, layers[place + 1 :]):
                    ruled_out[method] = key
                else:
                    applying[method] = preset["settings"][method]
        trimmed.append(preset | {"settings": applying})
    config = validate(combined([*trimmed, *own]))
    assert isinstance(config, Benchmark)
    config.tuned_because.update({name: key for name, key in ruled_out.items() if config.plan(name).needs_tuning})
    for place, layer in enumerate(own, 1):
        _refuse_idle_grids(layer, config)
        # The command line may pick a few of a file's methods, and the file's entries for the others are then no fault.
        if not any("methods" in later for later in own[place:]):
            _refuse_unlisted_methods(layer, config)
    return config


def _obstacle(method: str, chosen_for: Benchmark, config: Benchmark, later: Sequence[Layer]) -> str | None:
    """Name the key that keeps a method's inherited settings from applying, if there is one."""
    if config.stored_settings is False:
        return "stored_settings"
    if any(_grid_in(layer, method) for layer in later):
        return "grids"
    now = config.tuning_conditions(method)
    return next((key for key, value in chosen_for.tuning_conditions(method).items() if now.get(key) != value), None)


def _refuse_unlisted_methods(layer: Layer, config: Benchmark) -> None:
    parts = chain.from_iterable(map(single_parts, config.methods))
    for key in ("grids", "settings", "seeds_by_method", "augment_by_method"):
        used = {*config.methods, *parts} if key == "grids" else config.methods
        if unlisted := [method for method in _section(layer, key) if method not in used]:
            raise InputError(
                f"the config is not valid.\n  {key}.{unlisted[0]} would have no effect, since {unlisted[0]} is not "
                f"among the methods ({some_of(config.methods)}). Add it to `methods`, or delete the entry."
            )


def _refuse_idle_grids(layer: Layer, config: Benchmark) -> None:
    tuned = [method for method in config.methods if config.plan(method).uses_grid]
    used = {*tuned, *chain.from_iterable(map(single_parts, tuned))}
    for method in config.methods:
        if _section(layer, "grids", method) and _section(layer, "settings", method) and method not in used:
            raise InputError(
                f"the config is not valid.\n  grids.{method} asks to tune {method}, but settings.{method} fixes it. "
                "Delete one of the two."
            )
