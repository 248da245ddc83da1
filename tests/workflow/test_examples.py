"""The files of examples/, through the workflow."""

import re
import shutil
import subprocess
import sys
from io import StringIO
from xml.etree import ElementTree

import pandas as pd
import pytest
import yaml
from support import CHECKOUT, assert_clear_error, invoked, needs, proteinreg

from proteinreg.benchmark.config.inheritance import merged
from proteinreg.benchmark.config.loading import load_config, read_yaml
from proteinreg.io.files import read_table

pytestmark = needs("blastp")
METHODS = ["regularizer", "network", "scorer", "command", "finished_scores"]
TASKS = ["a.39.1.8", "g.14.1.2", "g.39.1.3"]
SMALLER = {
    "benchmark": "demo",
    "data": {"only": TASKS, "per_class": 20, "max_length": 100},
    "extension": {"engine": "none"},
    "training": {"epochs": 2},
    "stored_settings": True,
}


def run(folder, config, *targets):
    (folder / "config.yaml").write_text(yaml.safe_dump(config))
    result = proteinreg("run", "--cores", 1, "--", *targets, cwd=folder)
    assert result.returncode == 0, result.stderr


def example(name):
    return read_yaml(CHECKOUT / "examples" / f"{name}.yaml")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The examples of methods run as one config, on three of the demo's tasks."""
    folder = tmp_path_factory.mktemp("examples")
    shutil.copytree(CHECKOUT / "examples", folder / "examples")
    (folder / "data").symlink_to(CHECKOUT / "data")
    config = SMALLER
    for name in METHODS:
        config = merged(example(name), config)
    config["methods"] = list(dict.fromkeys(method for name in METHODS for method in example(name)["methods"]))
    run(folder, SMALLER | {"preset": "demo"}, "splits")
    script = [sys.executable, "examples/finished_scores.py", "results/demo/splits"]
    (folder / "lengths.tsv").write_bytes(subprocess.check_output(script, cwd=folder))
    run(folder, config, "all", "manuscript")
    return folder


@pytest.mark.parametrize("name", METHODS)
def test_each_method_has_its_row_its_test_and_its_place_on_the_pages(folder, name, monkeypatch):
    monkeypatch.chdir(folder)
    results, method = folder / "results/demo", load_config(example(name)).methods[-1]
    row = read_table(results / "summary.tsv").set_index("method").loc[method]
    assert (row.tasks, row.diverged) == (2, 0)
    assert method in set(read_table(results / "ttests.tsv").query("baseline == 'weight_decay'").method)
    assert read_table(results / f"predictions/{TASKS[-1]}.tsv")[f"{method}/seed0"].nunique() > 10
    for page in ("index.html", f"tasks/{TASKS[-1]}.html"):
        assert f"<td>{method}</td>" in (results / "report" / page).read_text()


def test_own_settings_are_tuned_and_can_be_pasted_into_a_config(folder, monkeypatch):
    monkeypatch.chdir(folder)
    chosen = read_yaml(folder / "results/demo/settings.yaml")["settings"]
    assert chosen["words"]["plain"]["words.k"] in (1, 2, 3)
    pasted = load_config(example("scorer") | {"settings": {"words": chosen["words"]}})
    assert not pasted.plan("words").needs_tuning


def test_the_manuscript_has_the_summarys_figures_and_each_plot_in_both_forms(folder):
    manuscript = folder / "results/demo/manuscript"
    text = (manuscript / "scores.tex").read_text()
    for row in read_table(folder / "results/demo/summary.tsv").itertuples():
        name = re.escape(row.method.replace("_", r"\_"))
        assert re.search(rf"^{name} & (\\textbf\{{)?{row.auroc50:.3f}", text, re.M)
    assert r"noise+sn\_proj & weight\_decay & " in (manuscript / "tests-weight_decay.tex").read_text()
    for name in ("means", "differences", "tuning", f"tasks/{TASKS[-1]}"):
        assert (manuscript / f"{name}.pdf").read_bytes().startswith(b"%PDF")
        assert "motifs" in "".join(ElementTree.parse(manuscript / f"{name}.svg").getroot().itertext())


def test_labelled_data_and_ready_splits_run_and_two_folders_are_compared(folder):
    run(folder, example("labelled_data") | {"methods": ["svm_spectrum"]}, "all", "splits")
    assert len(read_table(folder / "results/labelled/scores.tsv").query("role == 'test'")) == 6
    data = {"source": "results/labelled/splits", "per_class": 12, "tuning_tasks": 6}
    run(folder, merged(example("ready_splits"), {"data": data}), "compare")
    assert read_table(folder / "results/ready/summary.tsv").tasks.tolist() == [6]
    refused = proteinreg("compare", "results/demo", "results/labelled", cwd=folder)
    assert_clear_error(refused, 2, "splits differ", "Only one has the test tasks")


def test_compare_pairs_the_tasks_of_two_folders_and_refuses_other_splits(folder, tmp_path):
    ours, theirs = folder / "results/demo", shutil.copytree(folder / "results/demo", tmp_path / "theirs")
    scores = read_table(theirs / "scores.tsv")
    scores["auroc50"] -= scores.task.map({TASKS[1]: 0.1, TASKS[-1]: 0.3}).fillna(0)
    scores[::-1].to_csv(theirs / "scores.tsv", sep="\t", index=False)
    tests = pd.read_csv(StringIO(invoked("compare", ours, theirs)), sep="\t")
    assert (tests.method == tests.baseline).all()
    assert tests[["difference", "t", "wins"]].to_numpy().ravel() == pytest.approx([0.2, 2, 2] * scores.method.nunique())
    task_file = theirs / "tasks/test.json"
    task_file.write_text(re.sub(r'[A-Z]{30}"', 'W"', task_file.read_text(), count=1))
    assert_clear_error(proteinreg("compare", ours, theirs), 2, "splits differ", TASKS[1])
    assert_clear_error(proteinreg("compare", ours, tmp_path), 2, "not the folder of a finished benchmark")
