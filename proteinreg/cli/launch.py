"""Turning `proteinreg run`'s arguments into Snakemake's."""

import json
import os
import sys
from pathlib import Path
from typing import NoReturn

from proteinreg.benchmark.config.loading import read_yaml
from proteinreg.bundled import WORKFLOW
from proteinreg.errors import InputError
from proteinreg.io.cache import user_cache
from proteinreg.io.files import digest, write_text

_CONFIG = ("--config", "-C")
_CONFIG_FILES = ("--configfile", "--configfiles")
_PROFILES = ("--profile", "--workflow-profile")
_SETS_CORES = ("--cores", "-c", "--jobs", "-j", "--executor", "-e", *_PROFILES)


def launch(preset: str | None, given: list[str]) -> NoReturn:
    """Replace this process with Snakemake."""
    user_cache()  # Snakemake writes beside it, and would fail with a traceback.
    # Jobs run `python`, which must be this one even if its environment was never activated.
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", os.defpath)])
    os.execv(sys.executable, [sys.executable, "-m", "snakemake", *snakemake_arguments(preset, given)])


def snakemake_arguments(preset: str | None, given: list[str]) -> list[str]:
    """Fill the workflow, the preset and the bundled profiles into the user's arguments."""
    words = []
    for word in given:
        words += word.split("=", 1) if word.startswith("--") else [word]
    end = words.index("--") if "--" in words else len(words)
    arguments = ["--snakefile", str(WORKFLOW / "Snakefile")]
    entries = [f"preset={preset}"] if preset else []
    option = ""
    for word in words[:end]:
        if word.startswith("-"):
            option = word
            if word not in _CONFIG:
                arguments.append(word)
        elif option in _CONFIG:
            if "=" not in word:
                raise InputError(f"--config takes KEY=VALUE, not {word!r}. Put -- before the names of targets.")
            # Snakemake would keep only the last --config.
            entries.append(word)
        elif option in _CONFIG_FILES:
            arguments.append(_as_json(Path(word)))
        elif option in _PROFILES and not Path(word).exists() and (WORKFLOW / "profiles" / word).is_dir():
            arguments.append(str(WORKFLOW / "profiles" / word))
        else:
            arguments.append(word)
    if not any(word.startswith(_SETS_CORES) for word in arguments) and "SNAKEMAKE_PROFILE" not in os.environ:
        arguments += ["--cores", "all"]
    # A killed run leaves only whole files, but Snakemake still marks its jobs as incomplete.
    return [*arguments, *(["--config", *entries] if entries else []), "--rerun-incomplete", *words[end:]]


def _as_json(path: Path) -> str:
    """Copy a config file to one that Snakemake can read, whatever its encoding, and give the copy's path."""
    text = json.dumps(read_yaml(path), default=str)
    copy = Path(".snakemake", "configs", f"{digest(text)}.json").resolve()
    write_text(copy, text)
    return str(copy)
