"""The manual's headline figures for search, families and annotate are those of the committed tables."""

import pandas as pd
import pytest
from support import CHECKOUT

from proteinreg.io.files import read_table

RESULTS = CHECKOUT / "docs/results"
SEARCH = read_table(RESULTS / "scope40/summary.tsv").set_index(["tool", "problem"])
REMOTE = read_table(RESULTS / "scope40/remote_relatives.tsv").set_index("tool")
ANNOTATE = (
    read_table(RESULTS / "scope40/annotation.tsv")
    .query("problem == 'annotation' and threshold == 'default'")
    .set_index("tool")
)
MODELS = read_table(RESULTS / "models/domains.tsv").set_index("esm2")
FAMILIES = (
    pd.concat(read_table(RESULTS / "families" / name) for name in ("scores.tsv", "rivals.tsv"))
    .groupby(["method", "role", "database"])
    .auroc50.mean()
)


def cells(values, form=".3f"):
    """A row of the manual, in which a final 5 is rounded up."""
    return f"| {' | '.join(format(value + 1e-9, form) for value in values)} |"


def readme():
    yield f"| {ANNOTATE.found['proteinreg']:.2f} | {ANNOTATE.found['phmmer']:.2f} (phmmer) |"
    for problem in ("scope40-test", "proteins"):
        ours, theirs = (SEARCH.superfamily[tool, problem] for tool in ("proteinreg", "jackhmmer"))
        yield f"| {ours:.2f} | {theirs:.2f} (jackhmmer) |"
        yield f"Search {SEARCH.targets['proteinreg', problem]:,} "
    ours, theirs = (FAMILIES[method, "test", "domains"] for method in ("default", "jackhmmer"))
    yield f"| {ours:.2f} | {theirs:.2f} (jackhmmer) |"
    yield f"second row rises to {MODELS.superfamily['150M']:.2f}"
    found = REMOTE.loc["proteinreg"]
    yield f"{found['found_at_0.0001']:.0%} of a domain's distant relatives among 10,000 targets"
    yield f"{found['found_at_1e-06']:.0%} among a million"


def search_results():
    for tool in ("proteinreg", "proteinreg-iterated", "phmmer", "jackhmmer", "mmseqs2"):
        levels = SEARCH.loc[(tool, "scope40-test"), ["family", "superfamily", "fold"]]
        yield cells([*levels, *(SEARCH.superfamily[tool, problem] for problem in ("proteins", "bacterium", "yeast"))])
    yield cells(REMOTE.loc["proteinreg"].filter(like="found_at"), ".2f")


def families_results():
    columns = [(role, database) for role in ("develop", "test") for database in ("domains", "proteins")]
    for method in ("default", "jackhmmer", "hmmsearch", "psiblast", "phmmer"):
        yield cells(FAMILIES[method, *column] for column in columns)


def models():
    for size, row in MODELS.iterrows():
        yield f"| {size} {cells(row[['family', 'superfamily', 'fold']])} {row.family_out_right:.2f} |"
    for size, rates in read_table(RESULTS / "models/speed.tsv").groupby("esm2").encoder_rate:
        yield f"| `{size}` | {MODELS.superfamily[size]:.2f} | {' / '.join(f'{round(rate, -1):,}' for rate in rates)} |"


def annotate_results():
    forms = {"found": ".3f", "agreement": ".3f", "blank_called": ".0%", "family_out_right": ".2f"}
    for measure, form in (forms | {"family_out_wrong": ".1%", "fold_out_called": ".1%"}).items():
        yield cells(ANNOTATE.loc[["proteinreg", "phmmer"], measure], form)


def reading_results():
    ours = ANNOTATE.loc["proteinreg"]
    for confidence in ("high", "medium", "low"):
        tests = (f"{test}_{confidence}" for test in ("bacterial", "remote"))
        yield " | ".join(f"{ours[f'{test}_wrong']:.0f} of {ours[f'{test}_calls']:.0f}" for test in tests)


@pytest.mark.parametrize(
    ("page", "figures"),
    [
        ("README.md", readme),
        ("docs/search-results.md", search_results),
        ("docs/families-results.md", families_results),
        ("docs/models.md", models),
        ("docs/annotate-results.md", annotate_results),
        ("docs/reading-results.md", reading_results),
    ],
)
def test_a_page_quotes_the_committed_figures(page, figures):
    text = " ".join((CHECKOUT / page).read_text().replace("**", "").split())
    assert [figure for figure in figures() if figure not in text] == []
