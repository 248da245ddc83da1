"""From YAML and presets to a checked config, with messages that name what is wrong."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from proteinreg.benchmark.config.benchmark import Workflow
from proteinreg.benchmark.config.families import FamilyWorkflow
from proteinreg.benchmark.config.images import GanBenchmark, ImageBenchmark
from proteinreg.benchmark.config.own_methods import OWN, OwnMethod
from proteinreg.benchmark.config.proteins import ProteinBenchmark
from proteinreg.benchmark.config.searches import SearchWorkflow, SensitivityWorkflow
from proteinreg.bundled import ROOT, WORKFLOW
from proteinreg.errors import InputError, suggestion
from proteinreg.io.files import write_text
from proteinreg.io.text import read_lines

PRESETS = WORKFLOW / "presets"
# The section that makes a config one of each kind.
_KINDS: dict[str, type[Workflow]] = {
    "families": FamilyWorkflow,
    "search": SearchWorkflow,
    "sensitivity": SensitivityWorkflow,
    "gan": GanBenchmark,
    "images": ImageBenchmark,
}


class _Loader(yaml.SafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        """YAML would keep the last of a repeated key, in silence."""
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    raise yaml.MarkedYAMLError(problem=f"{key.value!r} is set twice", problem_mark=key.start_mark)
                seen.add(key.value)
        return super().construct_mapping(node, deep)


def read_yaml(path: Path) -> dict[str, Any]:
    """A config file's keys. Raises InputError, with the line, if it is not YAML or repeats a key."""
    try:
        content = yaml.load("".join(read_lines(path)).replace("\N{NO-BREAK SPACE}", " "), _Loader)
    except yaml.YAMLError as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", None)
        raise InputError(
            f"{path}: {f'line {mark.line + 1}: ' if mark else ''}{problem or 'this is not YAML'}."
        ) from None
    if not isinstance(content, dict | None):
        raise InputError(f"{path}: expected lines of the form 'key: value'.")
    return content or {}


def preset_path(name: str) -> Path:
    """The file of a bundled config. Raises InputError if there is none of that name."""
    names = sorted(path.stem for path in PRESETS.glob("*.yaml"))
    if name not in names:
        raise InputError(f"unknown preset {name!r}. {suggestion(name, names)}")
    return PRESETS / f"{name}.yaml"


def write_template(preset: str | None, path: Path) -> None:
    """Copy a preset, or the shipped config.yaml, to a file that must not exist yet."""
    text = (preset_path(preset) if preset else ROOT / "config.yaml").read_text(encoding="utf-8")
    if path.exists():
        raise InputError(f"{path} already exists. Move it away, or give another name.")
    write_text(path, text)


def merged(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """`base` with `changes` applied. Sections are merged key by key, and lists are replaced."""
    result = dict(base)
    for key, value in changes.items():
        nested = isinstance(value, Mapping) and isinstance(result.get(key), Mapping)
        result[key] = merged(result[key], value) if nested else value
    return result


def workflow_config(given: Mapping[str, Any], *, own_folder: bool) -> Workflow:
    """What Snakemake was given, over ./config.yaml unless it names a preset or the folder is another workflow's."""
    file = Path("config.yaml")
    base = read_yaml(file) if own_folder and "preset" not in given and file.exists() else {}
    # A checkout's config.yaml is for proteins, and must not leak into a config file of another kind.
    of_proteins = _schema(base) is ProteinBenchmark and "preset" not in base
    return load_config(given if of_proteins and _schema(given) is not ProteinBenchmark else merged(base, given))


def load_config(given: Mapping[str, Any]) -> Workflow:
    """Check a config. It lies over its `preset`, which may lie over another."""
    config, layer = _without_blanks(given), given
    while (name := layer.get("preset")) is not None:
        layer = read_yaml(preset_path(str(name)))
        config = merged(_without_blanks(layer), config)
    schema = _schema(config)
    try:
        return schema.model_validate(config)
    except ValidationError as error:
        problems = dict.fromkeys(f"  {_explained(details, schema)}" for details in error.errors())
        raise InputError("the config is not valid.\n" + "\n".join(problems)) from None


def _schema(config: Mapping[str, Any]) -> type[Workflow]:
    return next((schema for section, schema in _KINDS.items() if section in config), ProteinBenchmark)


def _without_blanks(config: Mapping[str, Any]) -> dict[str, Any]:
    """A key with nothing after it, such as a section whose lines are all commented out, keeps its default."""
    return {
        key: _without_blanks(value) if isinstance(value, Mapping) else value
        for key, value in config.items()
        if value is not None
    }


def _explained(details: ErrorDetails, schema: type[BaseModel]) -> str:
    path = [key for key in details["loc"] if isinstance(key, str) and "[" not in key]
    where = f"{'.'.join(path)}: " if path else ""
    if details["type"] == "extra_forbidden":
        if path[0] == OWN and len(path) > 1:
            return f"{where}unknown key. {suggestion(path[-1], OwnMethod.model_fields)}"
        for key in path[:-1]:
            schema = schema.model_fields[key].annotation  # type: ignore[assignment]
        return f"{where}unknown key. {suggestion(path[-1], schema.model_fields)}"
    if details["type"] == "value_error":
        return where + details["msg"].removeprefix("Value error, ")
    if details["type"] == "missing":
        return f"{where}must be set"
    if details["type"] in ("model_type", "dict_type"):
        return f"{where}should hold keys and values, not {details['input']!r}"
    return f"{where}{details['msg'].removeprefix('Input ')}, not {details['input']!r}"
