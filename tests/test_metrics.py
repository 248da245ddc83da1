import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score, roc_auc_score
from support import FIXTURES, assert_clear_error, proteinreg

from proteinreg.benchmark.evaluation.scored_table import read_scored
from proteinreg.errors import InputError
from proteinreg.metrics import ranking_metrics


@pytest.mark.parametrize("case", json.loads((FIXTURES / "reference" / "roc50.json").read_text()))
def test_the_authors_values(case):
    found = ranking_metrics(np.array(case["labels"]), np.array(case["scores"]))
    assert (found["auroc50"], found["auroc"]) == pytest.approx((case["auroc50"], case["auroc"]), abs=1e-6)


@given(seed=st.integers(0, 999), levels=st.integers(1, 300), negatives=st.integers(1, 200))
def test_metrics_agree_with_scikit_learn_under_ties(seed, levels, negatives):
    labels = np.repeat([1, 0], [7, negatives])
    scores = np.random.default_rng(seed).integers(levels, size=len(labels)).astype(float)

    def unscaled(limit):
        """scikit-learn stretches a partial area so that chance is 0.5."""
        chance = limit / 2
        return chance + (2 * roc_auc_score(labels, scores, max_fpr=limit) - 1) * (1 - chance)

    expected = [unscaled(min(1, 50 / negatives)), unscaled(0.5), unscaled(1), average_precision_score(labels, scores)]
    assert list(ranking_metrics(labels, scores).values()) == pytest.approx(expected, abs=1e-12)


def test_all_ties_are_chance():
    found = ranking_metrics(np.repeat([1, 0], [10, 500]), np.zeros(510))
    assert found == pytest.approx({"auroc50": 0.05, "pauc50": 0.25, "auroc": 0.5, "auprc": 10 / 510})


def test_the_command_prints_json(tmp_path):
    (tmp_path / "s.tsv").write_text("label\tscore\n1\t3\n0\t2\n1\t1\n0\t0\n")
    assert json.loads(proteinreg("evaluate", tmp_path / "s.tsv").stdout)["auroc50"] == 0.75
    assert_clear_error(proteinreg("evaluate", tmp_path / "s.tsv", "--column", "x"), 2, "column named x")


@pytest.mark.parametrize(
    "text",
    [
        'id\tScore\tLabel \r\n"a\t1.5\t1\r\n\r\n#b\t-inf\t-1\r\n',
        "\ufeffsep=;\nlabel;score\nTRUE;1,5\nFALSE;-inf\n;\n",
        '"label","score"\n"1","1.5"\n"0","-Inf"',
        "# made by hand\nlabel  score\n 1.0  15e-1 \n0 -inf\n",
    ],
)
def test_tables_as_people_save_them(tmp_path, text):
    (tmp_path / "s").write_text(text, encoding="utf-8")
    labels, scores, *_ = read_scored(tmp_path / "s", "score")
    assert (labels.tolist(), scores.tolist()) == ([1, 0], [1.5, -np.inf])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "empty"),
        ("1\t2\n0\t3", "column named label"),
        ("label\tscore\n1\t2\n2\t3", "line 3: the label is '2'"),
        ("label\tscore\n1\tnan\n0\t3", "line 2: the score is 'nan'"),
        ("label\tscore\n1\n0\t3", "line 2: the score is ''"),
        ("label,score\n1,2,5\n0,3", "line 2 has 3 cells"),
        ("label\tscore\n1\t2\n1\t3", "both classes"),
    ],
)
def test_a_bad_table_is_explained(tmp_path, text, words):
    (tmp_path / "s").write_text(text)
    with pytest.raises(InputError, match=words):
        read_scored(tmp_path / "s", "score")


def test_titles_above_the_header_are_skipped(tmp_path):
    (tmp_path / "t.csv").write_text("The label and score of each\n# label, then\n;;\nLabel;Score\n1;0,9\0\n0;0,1\n")
    assert [array.tolist() for array in read_scored(tmp_path / "t.csv", "score")[:2]] == [[1, 0], [0.9, 0.1]]
