"""How many relatives a tool ranks before its first false hit, and how many false hits it gives at each E-value."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from proteinreg.benchmark.config.searches import NULL_PROBLEMS
from proteinreg.benchmark.sensitivity.problems import FALSE, FAMILY, FOLD, SUPERFAMILY, Problem

LEVELS = {"family": FAMILY, "superfamily": SUPERFAMILY, "fold": FOLD}
_EVALUES = 0.001, 0.01, 0.1, 1, 10


def summary(searches: Sequence[tuple[str, str]], hits: Sequence[Path], relations: Sequence[Path]) -> pd.DataFrame:
    """A row for each problem and tool, from its hits and from the relations that `Problem.save` wrote."""
    rows = []
    for (name, tool), hit_file, relations_file in zip(searches, hits, relations, strict=True):
        problem = Problem.load(relations_file.parent)
        evalues = _evalues(pd.read_csv(hit_file, sep="\t", converters={"query": str, "target": str}), problem)
        row = {"problem": name, "tool": tool, "queries": len(problem.queries), "targets": len(problem.targets)}
        if name not in NULL_PROBLEMS:
            row |= mean_sensitivities(-evalues, problem.relations)
        false = evalues[problem.relations == FALSE]
        rows.append(row | {f"false_at_{evalue}": (false <= evalue).sum() / len(evalues) for evalue in _EVALUES})
    return pd.DataFrame(rows).round(4)


def mean_sensitivities(scores: np.ndarray, relations: np.ndarray) -> dict[str, float]:
    """For each level, the mean share of a query's relatives that rank before its first false hit. A tie does not.

    Both arrays have the shape (queries, targets).
    """
    ahead = scores > np.where(relations == FALSE, scores, -math.inf).max(1, keepdims=True)
    means = {}
    for name, level in LEVELS.items():
        found, relatives = (ahead & (relations == level)).sum(1), (relations == level).sum(1)
        if relatives.any():
            means[name] = float(np.mean(found[relatives > 0] / relatives[relatives > 0]))
    return means


def _evalues(hits: pd.DataFrame, problem: Problem) -> np.ndarray:
    evalues = np.full(problem.relations.shape, math.inf)
    rows = pd.Index(problem.queries).get_indexer(pd.Index(hits["query"]))
    columns = pd.Index(problem.targets).get_indexer(pd.Index(hits["target"]))
    evalues[rows, columns] = hits["evalue"]
    return evalues
