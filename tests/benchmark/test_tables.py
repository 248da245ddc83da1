import numpy as np
import pandas as pd
import pytest
from scipy import stats

from proteinreg.benchmark.evaluation.paired import holm, paired_test
from proteinreg.benchmark.evaluation.tables import compare, summarize
from proteinreg.config.methods import TABLE_3

GROUPS = {f"t{i}": f"g{i // 3}" for i in range(12)}


def scores_of(methods, augments=(False, True)):
    rng = np.random.default_rng(0)
    rows = [
        (task, role, method, augment, seed, "{}", rng.random(), False, 1.0, "cpu")
        for role, tasks in (("tune", ["u1", "u2"]), ("test", GROUPS))
        for task in tasks
        for method in methods
        for augment in augments
        for seed in range(2)
    ]
    columns = ["task", "role", "method", "augment", "seed", "settings", "auroc50", "diverged", "seconds", "device"]
    return pd.DataFrame(rows, columns=columns)


def test_tests_match_scipy_on_test_tasks_with_seeds_averaged():
    scores = scores_of(TABLE_3)
    means = scores[scores.role == "test"].groupby(["method", "augment", "task"]).auroc50.mean()
    tests = compare(scores, GROUPS, "scop167")
    assert tests.comparison.value_counts().to_dict() == {"paper": 20, "weight_decay": 20}
    for row in tests.itertuples():
        expected = stats.ttest_rel(means[row.method, row.augment], means[row.baseline, row.baseline_augment])
        found = row.t, row.p, row.ci_low, row.ci_high
        assert found == pytest.approx((expected.statistic, expected.pvalue, *expected.confidence_interval()))
    assert (tests.p_holm >= tests.p).all()
    assert tests.paper_p[0] == 5e-05


def test_heads_meet_the_probe_the_plain_head_and_the_best_search():
    scores = scores_of(["esm2:sn_proj", "esm2:none", "esm2_probe", "phmmer", "hmmsearch"], [False])
    scores.loc[scores.method == "hmmsearch", "auroc50"] += 1
    tests = compare(scores, GROUPS, "scop167")
    assert set(tests[tests.method == "esm2:sn_proj"].baseline) == {"esm2_probe", "esm2:none", "hmmsearch"}


def test_the_summary_keeps_diverged_runs_and_labels_the_papers_figures():
    scores = scores_of(["none", "vat"], [False])
    scores.loc[(scores.task == "t0") & (scores.method == "vat"), ["auroc50", "diverged"]] = 0.04, True
    summary = summarize(scores, "scop167").set_index("method")
    assert summary.auroc50["vat"] == pytest.approx(scores.query("role == 'test' and method == 'vat'").auroc50.mean())
    assert summary.diverged.to_dict() == {"none": 0, "vat": 2}
    assert summary.paper["none"] == 0.446
    assert np.isnan(summary.paper["vat"])


def test_holm_by_hand():
    adjusted = holm(np.array([0.04, 0.01, np.nan, 0.03, 0.6]))
    np.testing.assert_allclose(adjusted, [0.09, 0.04, np.nan, 0.09, 0.6])


def test_copies_of_a_task_do_not_narrow_the_group_interval():
    differences, groups = np.random.default_rng(0).normal(size=8), list("abcdefgh")
    once, copied = paired_test(differences, groups), paired_test(differences.repeat(9), np.repeat(groups, 9))
    assert copied.ci_high - copied.ci_low < (once.ci_high - once.ci_low) / 3
    assert (copied.group_ci_low, copied.group_ci_high) == pytest.approx((once.group_ci_low, once.group_ci_high))


def test_equal_methods_do_not_differ():
    assert paired_test(np.zeros(5), list("abcde")).p == 1
