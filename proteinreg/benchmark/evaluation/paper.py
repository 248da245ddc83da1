"""The figures that the paper published, to show beside ours."""

import pandas as pd

from proteinreg.bundled import DATA


def paper_scores(experiment: str) -> pd.DataFrame:
    """Columns method, augment and paper."""
    return _rows("scores.tsv", experiment)


def paper_tests(experiment: str) -> pd.DataFrame:
    """Columns method, augment, baseline, baseline_augment and paper_p, which is blank where it was 0.05 or more."""
    return _rows("ttests.tsv", experiment)


def _rows(name: str, experiment: str) -> pd.DataFrame:
    table = pd.read_csv(DATA / "paper" / name, sep="\t", comment="#")
    return table[table.experiment == experiment].drop(columns="experiment").reset_index(drop=True)
