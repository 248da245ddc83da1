"""Reading a user's labels and scores."""

import math
from pathlib import Path

import numpy as np

from proteinreg.errors import InputError
from proteinreg.io.delimited import read_rows

_LABELS = {1: 1, 0: 0, -1: 0}


def read_scored(path: Path, column: str) -> tuple[np.ndarray, np.ndarray]:
    labels, scores = [], []
    for line, row in read_rows(path, ["label", column]):
        label = {"true": 1.0, "false": 0.0}.get(row["label"].lower(), _number(row["label"]))
        if label not in _LABELS:
            raise InputError(f"{path}: line {line}: the label is {row['label']!r}, not 1, 0 or -1.")
        if math.isnan(score := _number(row[column])):
            raise InputError(f"{path}: line {line}: the score is {row[column]!r}, not a number.")
        labels.append(_LABELS[int(label)])
        scores.append(score)
    if len(set(labels)) < 2:
        raise InputError(f"{path}: needs both classes, but has {sum(labels)} positives in {len(labels)} rows.")
    return np.array(labels), np.array(scores)


def _number(text: str) -> float:
    """Spreadsheets in many languages write a decimal comma, and some a true minus sign."""
    try:
        return float(text.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        return math.nan
