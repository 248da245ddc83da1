"""Reading a config from YAML files and presets, and checking it with messages that name what is wrong."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from proteinreg.benchmark.config.annotation import AnnotationWorkflow
from proteinreg.benchmark.config.benchmark import Workflow
from proteinreg.benchmark.config.families import FamilyWorkflow
from proteinreg.benchmark.config.images import GanBenchmark, ImageBenchmark
from proteinreg.benchmark.config.inheritance import Layer, combined, resolved
from proteinreg.benchmark.config.own_methods import OWN, OwnMethod
from proteinreg.benchmark.config.proteins import ProteinBenchmark
from proteinreg.benchmark.config.searches import SearchWorkflow, SensitivityWorkflow
from proteinreg.bundled import ROOT, WORKFLOW
from proteinreg.errors import InputError, suggestion
from proteinreg.io.files import write_text
from proteinreg.io.text import read_lines

PRESETS = WORKFLOW / "presets"
TUNED_SETTINGS = WORKFLOW / "tuned_settings.yaml"


class WorkflowKind(NamedTuple):
    """A kind of workflow: the class of its config, and the paths in its results folder to name when it ends."""

    schema: type[Workflow]
    outputs: Mapping[str, str] = {}


# A config is of the first kind whose section it has, and otherwise is a protein benchmark.
WORKFLOWS = {
    "annotate": WorkflowKind(AnnotationWorkflow, {"Domains and pages": "proteomes", "Counts": "superfamilies.tsv"}),
    "families": WorkflowKind(FamilyWorkflow, {"Models": "models", "Hits and their reports": "hits"}),
    "search": WorkflowKind(SearchWorkflow, {"Hits": "hits.{config.search.format}", "Page": "hits.html"}),
    "sensitivity": WorkflowKind(SensitivityWorkflow, {"Tables": "."}),
    "gan": WorkflowKind(GanBenchmark),
    "images": WorkflowKind(ImageBenchmark),
}


class _Loader(yaml.SafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        """Refuse a repeated key, of which YAML would silently keep the last."""
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    raise yaml.MarkedYAMLError(problem=f"{key.value!r} is set twice", problem_mark=key.start_mark)
                seen.add(key.value)
        return super().construct_mapping(node, deep)


def read_yaml(path: Path) -> dict[str, Any]:
    """Read a config file's keys. Raises InputError, with the line, if it is not YAML or repeats a key."""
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


def preset_names() -> list[str]:
    """List the bundled configs."""
    return sorted(path.stem for path in PRESETS.glob("*.yaml"))


def preset_path(name: str) -> Path:
    """Find the file of a bundled config. Raises InputError if there is none of that name."""
    if name not in preset_names():
        raise InputError(f"unknown preset {name!r}. {suggestion(name, preset_names())}")
    return PRESETS / f"{name}.yaml"


def write_template(preset: str | None, path: Path) -> None:
    """Copy a preset, or the shipped config.yaml, to a file that must not exist yet."""
    text = (preset_path(preset) if preset else ROOT / "config.yaml").read_text(encoding="utf-8")
    if path.exists():
        raise InputError(f"{path} already exists. Move it away, or give another name.")
    write_text(path, text)


def workflow_config(given: Mapping[str, Any], *, own_folder: bool) -> Workflow:
    """Lay what Snakemake was given over ./config.yaml, unless it names a preset or the folder is another workflow's."""
    file = Path("config.yaml")
    base = read_yaml(file) if own_folder and "preset" not in given and file.exists() else {}
    # A checkout's config.yaml is for proteins, and must not leak into a config file of another kind.
    of_proteins = _schema(base) is ProteinBenchmark and "preset" not in base
    return load_config(given) if of_proteins and _schema(given) is not ProteinBenchmark else load_config(base, given)


def load_config(*given: Mapping[str, Any]) -> Workflow:
    """Check the user's layers of a config. They lie over their `preset`, which may lie over another."""
    own = [_without_blanks(layer) for layer in given]
    presets: list[Layer] = []
    layer = combined(own)
    while (name := layer.get("preset")) is not None:
        layer = _without_blanks(read_yaml(preset_path(str(name))))
        presets.insert(0, layer)
    if _schema(combined([*presets, *own])) is ProteinBenchmark:
        presets.insert(0, read_yaml(TUNED_SETTINGS))
    return resolved(presets, own, _validated)


def _validated(config: Layer) -> Workflow:
    schema = _schema(config)
    try:
        return schema.model_validate(config)
    except ValidationError as error:
        problems = dict.fromkeys(f"  {_explained(details, schema)}" for details in error.errors())
        raise InputError("the config is not valid.\n" + "\n".join(problems)) from None


def _schema(config: Mapping[str, Any]) -> type[Workflow]:
    return next((kind.schema for section, kind in WORKFLOWS.items() if section in config), ProteinBenchmark)


def _without_blanks(config: Mapping[str, Any]) -> dict[str, Any]:
    """Drop each key with nothing after it, such as a section whose lines are all commented out."""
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
