"""The demo is a slice of the real benchmark."""

import os
import shutil

import pytest
from support import CHECKOUT, proteinreg

from proteinreg.benchmark.config.loading import load_config
from proteinreg.io.files import read_table
from proteinreg.scop.astral import lineage, read_astral
from proteinreg.scop.splits import split_domains
from proteinreg.scop.tasks import read_tasks

DEMO, WHOLE = load_config({"preset": "demo"}), load_config({"preset": "scop167-rebuilt"})


def test_it_runs_every_second_test_task_with_the_benchmarks_own_settings():
    assert DEMO.task_names("test") == WHOLE.task_names("test")[::2]
    assert set(DEMO.task_names("tune")) < set(WHOLE.task_names("tune"))
    assert not DEMO.tunes
    assert (DEMO.training, DEMO.seed) == (WHOLE.training, WHOLE.seed)
    for method in DEMO.methods:
        assert DEMO.settings[method]["plain"] == WHOLE.settings[method]["plain"]


def test_its_data_are_bundled_and_small():
    assert not any(source.url for source in DEMO.sources().values())
    assert sum(path.stat().st_size for path in (CHECKOUT / "data/demo").iterdir()) < 3_000_000


def test_a_task_has_the_full_runs_negatives_and_is_filled_with_homologs_without_blast(tmp_path, monkeypatch):
    name, everything = "d.32.1.3", WHOLE.data.listed_tasks()
    for program in ("psiblast", "makeblastdb"):
        (tmp_path / program).symlink_to(shutil.which("false"))
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    arguments = "--config", f"data={{only: [{name}]}}", "--", "results/demo/tasks/test.json"
    result = proteinreg("run", "--preset", "demo", *arguments, cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    (task,) = read_tasks(tmp_path / "results/demo/tasks/test.json")
    domains = read_astral(CHECKOUT / "data/demo/domains.fa")
    assert {lineage(domain.family, 3) for domain in domains} == {lineage(code, 3) for code in everything}
    expected = split_domains(domains, everything, "family", 0, only=[name])[name]
    assert [domain.id for domain in task.test_negatives] == [domain.id for domain in expected.test_negatives]
    assert (task.counts["own_positives"], len(task.train_positives)) == (9, 50)
    assert task.counts["hits_added"] == pytest.approx(41, abs=2)


def test_the_readmes_finding_is_the_committed_tables():
    scores = read_table(CHECKOUT / "docs/results/demo/scores.tsv")
    assert set(scores.task) == set(DEMO.task_names("test"))
    means = scores.groupby("method").auroc50.mean()
    gains = means[["sn_proj", "grad_penalty", "adv_penalty"]] - means["weight_decay"]
    assert f"by {gains.min():.2f} to {gains.max():.2f} in auROC50" in (CHECKOUT / "README.md").read_text()
