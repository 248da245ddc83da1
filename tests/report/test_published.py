"""The tables of docs/results.md are what the product computes from the committed scores."""

import runpy

import pandas as pd
import pytest
from support import CHECKOUT

from proteinreg.benchmark.evaluation import tables
from proteinreg.io.files import read_table

FOLDER = CHECKOUT / "docs/results/scop167"
PAGE = (CHECKOUT / "docs/results.md").read_text().replace("−", "-")
SCORES = read_table(FOLDER / "scores.tsv")
GROUPS = {task: task.rpartition(".")[0] for task in SCORES.task}
SUMMARY = tables.summarize(SCORES, GROUPS, "scop167")
TESTS = tables.compare(SCORES, GROUPS, "scop167")


def p_value(p):
    return f"{p:.3f}" if p >= 0.001 else f"{p:.0e}".replace("e-0", "e-")


def table_3_rows():
    for method, rows in SUMMARY.groupby("method", sort=False):
        cells = []
        for row in rows.itertuples():
            spread = f" ({row.seed_sd:.3f})" if row.seeds > 1 else ""
            cells.append(f"{row.auroc50:.3f} ±{row.group_error:.3f}{spread}")
            cells += [f"{row.paper:.3f}"] if row.paper > 0 else []
        yield f"| `{method}` | {' | '.join(cells)} |"


def table_8_rows():
    claims = tables.with_verdicts(TESTS.query("comparison == 'paper' and paper_p > 0"), "auroc50")
    for row in claims.sort_values("augment", kind="stable").itertuples():
        by_t_test, strictly = ("**Held**" if verdict > 0 else "No" for verdict in (row.by_t_test, row.strictly))
        claim = f"`{row.method}` over `{row.baseline}`{', augmented' if row.augment else ''}"
        strict = f"{p_value(row.p_holm)} | {row.group_ci_low:+.3f}, {row.group_ci_high:+.3f} | {strictly}"
        usual = f"{row.difference:+.3f} | {p_value(row.p)} | {by_t_test}"
        yield f"| {claim} | {p_value(row.paper_p)} | {usual} | {strict} |"


def augmentation_rows():
    runs = read_table(FOLDER / "augmentation.tsv")
    means = runs.query("epoch == 300").groupby("reading").auroc50.mean()
    tests = runpy.run_path(str(CHECKOUT / "benchmarks/augmentation.py"))["paired_tests"](runs)
    yield f"| {means['plain']:.3f} | | |"
    for row in tests.query("baseline == 'plain'").itertuples():
        interval = f"{row.group_ci_low:+.3f}, {row.group_ci_high:+.3f}"
        yield f"| {means[row.reading]:.3f} | {row.difference:+.3f} | {interval} |"


@pytest.mark.parametrize(("rows", "count"), [(table_3_rows, 25), (table_8_rows, 16), (augmentation_rows, 4)])
def test_the_page_has_each_row(rows, count):
    expected = list(rows())
    assert len(expected) == count
    assert [row for row in expected if row not in PAGE] == []


@pytest.mark.parametrize(("name", "computed"), [("summary", SUMMARY), ("ttests", TESTS)])
def test_the_committed_tables_follow_from_the_scores(name, computed):
    # The scores are committed with five decimals, so the counts of ties can differ.
    stored, computed = (
        table.drop(columns=["wins", "losses"], errors="ignore")
        for table in (read_table(FOLDER / f"{name}.tsv"), computed)
    )
    pd.testing.assert_frame_equal(stored, computed, check_dtype=False, atol=1e-3)


def test_every_published_task_has_the_checksum_of_its_test_set():
    assert read_table(FOLDER / "test_sets.tsv").task.tolist() == list(GROUPS)


def test_each_cell_is_whole():
    runs = SCORES.groupby(["method", "augment"]).size()
    assert set(runs) <= {len(GROUPS), 3 * len(GROUPS)}
    assert (runs == SUMMARY.set_index(["method", "augment"]).seeds.sort_index() * len(GROUPS)).all()


def test_the_page_on_performance_quotes_the_committed_times():
    page = (CHECKOUT / "docs/performance.md").read_text()
    times = read_table(CHECKOUT / "docs/results/training/speed.tsv").set_index(["channels", "method"])
    speedups = times.padded_ms / times.ours_ms
    for method, row in times.loc[32].iterrows():
        ratios = f"**{speedups[32, method]:.1f}** | {row.padded_ms / row.unpadded_ms:.1f} | {speedups[64, method]:.1f}"
        assert f"| `{method}` | {row.padded_ms:.0f} ms | {row.ours_ms:.1f} ms | {ratios} |" in page
    assert f"{times.megabytes_at_64_channels.max():.0f} MB" in page
