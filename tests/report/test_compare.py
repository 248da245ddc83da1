"""`proteinreg compare`, between folders and against a published table."""

import runpy
import sys
from io import StringIO

import pandas as pd
import pytest
from support import CHECKOUT, invoked

from proteinreg.benchmark.evaluation.two_folders import compare_folders
from proteinreg.errors import InputError
from proteinreg.io.files import read_table, write_table

PUBLISHED = CHECKOUT / "docs/results/scop167"


@pytest.fixture
def published(finished, tmp_path, monkeypatch):
    """Publish a benchmark in which each score is lower by 0.1 or 0.3, and return both folders."""
    results = finished()
    (results.folder / "settings.yaml").touch()
    monkeypatch.setattr(sys, "argv", ["", str(results.folder), str(tmp_path / "published")])
    runpy.run_path(str(CHECKOUT / "scripts/publish_results.py"))
    lower = results.scores.auroc50 - results.scores.task.map(lambda task: 0.1 if task < "a.3" else 0.3)
    write_table(tmp_path / "published/scores.tsv", results.scores.assign(auroc50=lower)[::-1])
    return results.folder, tmp_path / "published"


def test_a_folder_is_tested_against_a_table_on_the_tasks_that_they_share(published):
    ours, theirs = published
    for baseline in theirs, theirs / "scores.tsv":
        tests = pd.read_csv(StringIO(invoked("compare", ours, baseline)), sep="\t")
        assert tests[["tasks", "difference"]].to_numpy().ravel() == pytest.approx([4, 0.2] * 3)
    write_table(theirs / "scores.tsv", read_table(theirs / "scores.tsv").query("task < 'a.3'"))
    assert compare_folders(theirs, ours).difference.tolist() == pytest.approx([-0.1] * 3)


def test_a_table_of_other_test_sets_is_refused(published):
    ours, theirs = published
    task_file = ours / "tasks/test.json"
    task_file.write_text(task_file.read_text().replace('"tn3"', '"another negative"', 1))
    with pytest.raises(InputError, match=r"test on other examples in a\.1\.1\.1\. "):
        compare_folders(ours, theirs)


def test_folders_must_also_share_their_training_sets(finished):
    with pytest.raises(InputError, match="train or test on other examples"):
        compare_folders(finished().folder, finished(name="other", first_task_seed=10).folder)


def test_a_table_that_a_spreadsheet_saved_gives_the_same_tests(published):
    ours, theirs = published
    scores = read_table(theirs / "scores.tsv")
    scores["augment"] = scores.augment.astype(str).str.upper()
    scores.to_csv(theirs / "saved.csv", sep=";", decimal=",", index=False, encoding="utf-8-sig", lineterminator="\r\n")
    pd.testing.assert_frame_equal(compare_folders(ours, theirs / "saved.csv"), compare_folders(ours, theirs))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda scores: scores.drop(columns="role"), "needs one column named role"),
        (lambda scores: scores.drop(columns="auroc50"), "needs one of the columns auroc50"),
        (lambda scores: scores.rename(columns={"auroc50": "accuracy"}), "measures auroc50 and .* measures accuracy"),
        (lambda scores: scores.assign(auroc50="high"), "line 2: .* auroc50 a number"),
        (lambda scores: scores.assign(role="tune"), "no scores on test tasks"),
        (lambda scores: scores[:-2], r"lacks some method's score on a\.1\.1\.1"),
        (lambda scores: scores.assign(task="b" + scores.task), "Only one has the test tasks"),
    ],
)
def test_a_table_that_cannot_be_paired_is_refused_with_its_cause(published, damage, message):
    ours, theirs = published
    write_table(theirs / "scores.tsv", damage(read_table(theirs / "scores.tsv")))
    with pytest.raises(InputError, match=message):
        compare_folders(ours, theirs)


def test_the_committed_table_gives_its_own_tests_again():
    found = compare_folders(PUBLISHED, PUBLISHED, every_pair=True)
    keys = ["method", "augment", "baseline", "baseline_augment"]
    both = read_table(PUBLISHED / "ttests.tsv").merge(found, on=keys, how="left")
    for column in "difference", "group_ci_low", "p":
        assert both[f"{column}_y"].tolist() == pytest.approx(both[f"{column}_x"].tolist(), abs=1e-3)


def publish_cells(source, target, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["", str(source), str(target)])
    runpy.run_path(str(CHECKOUT / "scripts/publish_cells.py"), run_name="__main__")


def test_a_rerun_cell_replaces_only_its_own_published_rows(published, monkeypatch):
    ours, theirs = published
    before, fresh = read_table(theirs / "scores.tsv"), read_table(ours / "scores.tsv")
    method = fresh.method[0]
    write_table(ours / "scores.tsv", fresh[fresh.method == method])
    for _ in range(2):
        publish_cells(ours, theirs, monkeypatch)
    means = before.query("role == 'test'").groupby("method", sort=False).auroc50.mean()
    summary = read_table(theirs / "summary.tsv")
    assert summary.method.tolist() == list(means.index)
    assert summary.auroc50.tolist() == pytest.approx((means + 0.2 * (means.index == method)).tolist(), abs=1e-4)
    first = before[(before.method == method) & (before.seed == 0)]
    assert read_table(theirs / "first_scores.tsv").auroc50.tolist() == pytest.approx(first.auroc50.tolist())


def test_a_cell_with_new_settings_is_no_rerun_of_the_old_one(published, monkeypatch):
    ours, theirs = published
    write_table(theirs / "scores.tsv", read_table(theirs / "scores.tsv").assign(settings='{"tau": 9}'))
    publish_cells(ours, theirs, monkeypatch)
    assert read_table(theirs / "first_scores.tsv").empty


def test_a_cell_on_other_test_sets_is_not_published(published, monkeypatch, capsys):
    ours, theirs = published
    write_table(theirs / "test_sets.tsv", read_table(theirs / "test_sets.tsv").assign(checksum="other"))
    with pytest.raises(SystemExit):
        publish_cells(ours, theirs, monkeypatch)
    assert "different test sets" in capsys.readouterr().err
