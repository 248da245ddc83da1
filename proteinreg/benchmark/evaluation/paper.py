"""The figures that the paper published, to show beside ours."""

import pandas as pd

from proteinreg.bundled import DATA


def paper_scores(experiment: str) -> pd.DataFrame:
    """Return the paper's mean scores in one experiment, with the columns method, augment and paper."""
    return _rows("scores.tsv", experiment)


def paper_tests(experiment: str) -> pd.DataFrame:
    """Return the pairs of methods that the paper tested. The column paper_p is blank where it was 0.05 or more."""
    return _rows("ttests.tsv", experiment)


def _rows(name: str, experiment: str) -> pd.DataFrame:
    table = pd.read_csv(DATA / "paper" / name, sep="\t", comment="#")
    return table[table.experiment == experiment].drop(columns="experiment").reset_index(drop=True)
