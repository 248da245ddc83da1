"""Runs of a researcher's scorer: a Python function, a shell command, or a table of finished scores."""

import math
import re
import shlex
import subprocess
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache as memoized
from pathlib import Path

import numpy as np
from scipy.stats import rankdata

from proteinreg.benchmark.config.own_methods import OWN
from proteinreg.benchmark.evaluation.scored_table import as_number
from proteinreg.benchmark.methods.own_code import load, naming_failures, own_settings, seed_everything
from proteinreg.benchmark.runs import Outcome, Run
from proteinreg.errors import InputError, some_of
from proteinreg.io.delimited import read_rows
from proteinreg.io.files import write_text
from proteinreg.io.scratch import scratch_folder
from proteinreg.runtime.process import prepare_process

_ERROR_SHOWN = 2000  # characters


def execute(runs: Sequence[Run], cache: Path, device: str) -> list[Outcome]:
    outcomes = []
    for run in runs:
        with naming_failures(run):
            outcomes.append(Outcome(_in_single_precision(_scores(run))))
    return outcomes


def _scores(run: Run) -> np.ndarray:
    about = run.settings[OWN][run.method]
    if about["kind"] == "scores":
        table = _finished_scores(Path(about["definition"]).expanduser(), about["sha256"][0])
        if run.task.name not in table:
            raise InputError(f"{about['definition']} has no rows for it. It has {some_of(list(table)) or 'none'}.")
        return _in_order(table[run.task.name], [domain.id for domain in run.task.test_domains], about["missing"])
    # A task lists its positives first, so the order would give the labels away.
    sequences = run.task.test_sequences
    order = np.random.default_rng(run.random_key).permutation(len(sequences))
    shuffled = [sequences[i] for i in order]
    scores = _from_function(run, shuffled) if about["kind"] == "scorer" else _from_command(run, shuffled)
    return scores[np.argsort(order)]


def _from_function(run: Run, test: list[str]) -> np.ndarray:
    function = load(run, run.method)
    prepare_process()  # The user's file may have loaded libraries that start threads.
    seed_everything(run)
    result = function(run.task.train_sequences, run.task.train_labels, list(test), **own_settings(run, run.method))
    scores = np.asarray(result, dtype=np.float64)
    if scores.shape not in ((len(test),), (len(test), 1)):
        found = "nothing" if result is None else f"an array of shape {scores.shape}"
        raise InputError(f"it must return a score for each of the {len(test)} test sequences, but gave {found}.")
    if np.isnan(scores).any():
        raise InputError(f"{np.isnan(scores).sum()} of its scores are not numbers.")
    return scores.reshape(-1)


def _from_command(run: Run, test: list[str]) -> np.ndarray:
    about, training, positives = run.settings[OWN][run.method], run.task.train_sequences, len(run.task.train_positives)
    files = {"positives": training[:positives], "negatives": training[positives:], "test": test}
    values = own_settings(run, run.method) | {"seed": run.seed}
    with scratch_folder() as folder:
        for name, sequences in files.items():
            values[name] = path = folder / f"{name}.fa"
            write_text(path, "".join(f">{name}{i}\n{sequence}\n" for i, sequence in enumerate(sequences)))
        # Only known names are replaced, so that the braces of awk and of the shell need no escaping.
        placeholder = re.compile(rf"(?<!\$)\{{({'|'.join(values)})\}}")
        command = placeholder.sub(lambda match: shlex.quote(str(values[match[1]])), about["definition"])
        shell = ["bash", "-e", "-o", "pipefail", "-c", command]
        result = subprocess.run(shell, stdin=subprocess.DEVNULL, capture_output=True, errors="replace", check=False)
    if result.returncode:
        error = result.stderr.strip()[-_ERROR_SHOWN:]
        raise InputError(f"its command ended with status {result.returncode}.\n{error}".strip())
    return _in_order(_printed_scores(result.stdout), [f"test{i}" for i in range(len(test))], about["missing"])


def _printed_scores(output: str) -> dict[str, float]:
    """Parse lines of an id and a score. A search prints a line for each alignment, so an id's best score counts."""
    scores: dict[str, float] = {}
    for line in output.splitlines():
        words = line.split()
        if not words or words[0].startswith("#"):
            continue
        if len(words) != 2 or math.isnan(score := as_number(words[1])):
            raise InputError(f"its command printed {line[:200]!r}, which is not an id and a score.")
        scores[words[0]] = max(score, scores.get(words[0], -math.inf))
    return scores


@memoized
def _finished_scores(path: Path, sha256: str) -> dict[str, dict[str, float]]:
    table: dict[str, dict[str, float]] = defaultdict(dict)
    for line, row in read_rows(path, ["task", "id", "score"]):
        if math.isnan(score := as_number(row["score"])):
            raise InputError(f"{path}: line {line}: the score is {row['score']!r}, not a number.")
        if table[row["task"]].setdefault(row["id"], score) != score:
            raise InputError(f"{path}: line {line}: {row['id']} has another score in {row['task']} on an earlier line.")
    return dict(table)


def _in_order(scores: Mapping[str, float], ids: list[str], missing: str) -> np.ndarray:
    problems = []
    if unknown := sorted(scores.keys() - set(ids)):
        problems.append(f"These ids are not among its test sequences: {some_of(unknown)}.")
    if missing == "error" and (unscored := [name for name in ids if name not in scores]):
        problems.append(f"These have no score: {some_of(unscored)}. To rank such sequences last, set `missing: last`.")
    if problems:
        raise InputError(" ".join(problems))
    return np.array([scores.get(name, -math.inf) for name in ids])


def _in_single_precision(scores: np.ndarray) -> np.ndarray:
    """Round scores to finite float32, or use their ranks where rounding would tie them, as with tiny E-values."""
    with np.errstate(over="ignore"):
        single = scores.astype(np.float32)
    if np.isfinite(single).all() and len(np.unique(single)) == len(np.unique(scores)):
        return single
    return np.asarray(rankdata(scores, method="dense"))
