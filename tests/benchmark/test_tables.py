import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from proteinreg.benchmark.config.methods import TABLE_3
from proteinreg.benchmark.evaluation.paired import group_error, holm, paired_test
from proteinreg.benchmark.evaluation.tables import by_task, compare, summarize, with_verdicts
from proteinreg.benchmark.report.findings import findings, main_finding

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
    summary = summarize(scores, GROUPS, "scop167").set_index("method")
    assert summary.auroc50["vat"] == pytest.approx(scores.query("role == 'test' and method == 'vat'").auroc50.mean())
    assert summary.diverged.to_dict() == {"none": 0, "vat": 2}
    assert summary.paper["none"] == 0.446
    assert np.isnan(summary.paper["vat"])


def test_the_spread_over_seeds_by_hand():
    scores = scores_of(["none", "vat"], [False]).query("method == 'none' or seed == 0")
    # The second seed gains 0.3 on eight tasks and loses as much on four, so it gains 0.1 in the mean.
    scores["auroc50"] = 0.5 + scores.seed * np.where(scores.task.isin(["t0", "t1", "t2", "t3"]), -0.3, 0.3)
    summary = summarize(scores, GROUPS, "").set_index("method")[["seed_sd", "task_seed_sd"]]
    assert summary.loc["none"].tolist() == pytest.approx([0.1 / 2**0.5, 0.3 / 2**0.5])
    assert summary.loc["vat"].isna().all()


@given(st.lists(st.floats(0, 1), min_size=2, max_size=12), st.integers(1, 5))
def test_copies_of_a_task_do_not_shrink_the_error_of_the_mean(values, copies):
    groups = np.repeat(np.arange(len(values)), copies)
    assert group_error(np.repeat(values, copies), groups) == pytest.approx(stats.sem(values), abs=1e-9)
    assert np.isnan(group_error(np.array(values), ["one group"] * len(values)))


@pytest.mark.parametrize(("metric", "sign"), [("auroc50", 1), ("mmd", -1)])
def test_the_strict_verdict_needs_both_holms_p_value_and_the_interval_over_groups(metric, sign):
    rows = [
        (0.1, 0.001, 0.01, 0.02, 0.2, 1, 1),
        (-0.1, 0.001, 0.01, -0.2, -0.02, -1, -1),
        (0.1, 0.001, 0.01, -0.02, 0.2, 1, 0),
        (0.1, 0.001, 0.01, np.nan, np.nan, 1, 0),
        (0.1, 0.01, 0.1, 0.02, 0.2, 1, 0),
        (0.1, 0.2, 0.2, -0.02, 0.2, 0, 0),
    ]
    tests = pd.DataFrame(
        rows, columns=["difference", "p", "p_holm", "group_ci_low", "group_ci_high", "loose", "strict"]
    )
    judged = with_verdicts(tests, metric)
    assert (judged.by_t_test == sign * tests.loose).all()
    assert (judged.strictly == sign * tests.strict).all()


def test_a_gain_on_one_superfamily_alone_is_not_called_strict():
    scores = scores_of(["weight_decay", "sn_proj"], [False])
    groups = {task: "large" if i < 9 else task for i, task in enumerate(GROUPS)}
    scores["auroc50"] = scores.auroc50 / 100 + 0.3 * (
        (scores.method == "sn_proj") & (scores.task.map(groups) == "large")
    )
    tests = compare(scores, groups, "")
    assert tests.p_holm[0] < 0.001
    assert "That gain does not pass the strict test" in main_finding(summarize(scores, groups, ""), tests)


def test_holm_by_hand():
    adjusted = holm(np.array([0.04, 0.01, np.nan, 0.03, 0.6]))
    np.testing.assert_allclose(adjusted, [0.09, 0.04, np.nan, 0.09, 0.6])


def test_copies_of_a_task_do_not_narrow_the_group_interval():
    differences, groups = np.random.default_rng(0).normal(size=8), list("abcdefgh")
    once, copied = paired_test(differences, groups), paired_test(differences.repeat(9), np.repeat(groups, 9))
    assert copied.ci_high - copied.ci_low < (once.ci_high - once.ci_low) / 3
    assert (copied.group_ci_low, copied.group_ci_high) == pytest.approx((once.ci_low, once.ci_high))


@pytest.mark.parametrize(
    "sizes", [[2, 2], [1, 2, 5], [9, 1, 1, 1, 2, 2], [8, 5, 4, 3, 3, *[2] * 7, *[1] * 14]], ids=len
)
@pytest.mark.parametrize("correlation", [0, 0.5, 0.95])
def test_the_group_interval_covers_the_true_mean_and_is_never_the_narrower(sizes, correlation):
    rng, groups = np.random.default_rng(0), np.repeat(np.arange(len(sizes)), sizes)
    covered = []
    for _ in range(400):
        shared, own = rng.normal(size=len(sizes))[groups], rng.normal(size=len(groups))
        test = paired_test(correlation**0.5 * shared + (1 - correlation) ** 0.5 * own, groups)
        assert test.group_ci_low <= test.ci_low
        assert test.group_ci_high >= test.ci_high
        covered.append(test.group_ci_low < 0 < test.group_ci_high)
    # Two standard errors of the simulation below 95%.
    assert np.mean(covered) > 0.928


def found(gains):
    """The findings where each (method, augment) gains that much on every task."""
    scores = scores_of(list(dict.fromkeys(method for method, _ in gains)))
    scores = scores[[key in gains for key in zip(scores.method, scores.augment, strict=True)]]
    scores["auroc50"] = scores.auroc50 / 10 + [gains[key] for key in zip(scores.method, scores.augment, strict=True)]
    table = by_task(scores, "test")
    summary, tests = summarize(scores, GROUPS, ""), compare(scores, GROUPS, "")
    sentences = findings(summary, tests, table, [GROUPS[task] for task in table.index])
    assert sentences[0] == main_finding(summary, tests)
    return sentences


def test_findings_follow_the_results():
    gains = {("weight_decay", False): 0.3, ("weight_decay", True): 0.1, ("svm_sw", False): 0.8, ("phmmer", False): 0.1}
    regularizers, rivals, augmentation, leader = found(gains | {("sn_proj", False): 0.5, ("vat", False): 0.3})
    assert leader.startswith("svm_sw scored best, with a mean auroc50 of 0.8")
    assert "1 of 2 regularized networks beat weight decay" in regularizers
    assert "sn_proj by 0.2" in regularizers
    assert "svm_sw beat the network with weight decay; phmmer lost to it" in rivals
    assert augmentation.startswith("Augmentation lowered")
    assert "sn_proj lost to weight decay: -0." in found(gains | {("sn_proj", False): 0.1})[0]
    level = found({(method, augment): 0.3 for method in ("weight_decay", "sn_proj") for augment in (False, True)})
    assert "no regularizer measurably beat" in level[0]
    assert "no measurable effect" in level[1]


def test_equal_methods_do_not_differ():
    assert paired_test(np.zeros(5), list("abcde")).p == 1
