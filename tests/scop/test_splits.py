import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import CHECKOUT, mutated, toy_scop, write_astral

from proteinreg.benchmark.config.scop_data import Data
from proteinreg.benchmark.stages.splitting import split
from proteinreg.errors import InputError
from proteinreg.io.task_files import read_provenance
from proteinreg.scop.astral import lineage, read_astral, read_task_list
from proteinreg.scop.splits import draw_task, find_tasks, split_domains
from proteinreg.scop.tasks import Domain, read_tasks

DOMAINS = toy_scop()
NAMES = [f"a.{fold}.1.1" for fold in (3, 1, 4, 2)]
PARTS = ["pos-train", "neg-train", "pos-test", "neg-test"]


def drawn(domains, negatives, seed):
    splits = split_domains(domains, NAMES, negatives, seed)
    return [draw_task(name, "tune", splits[name], per_class=10, max_length=60, seed=seed, title="") for name in NAMES]


def run_split(source, folder, task_list=None, tunes=True, **data):
    outputs = {"tune_file": folder / "tune.json", "test_file": folder / "test.json"}
    data = Data(**{"source": str(source), "per_class": 5} | data)
    split(source, task_list, None, data=data, tunes=tunes, keep_close_copies=False, seed=0, **outputs)
    return read_tasks(*outputs.values())


def test_the_published_lists():
    superfamily, fold = (
        read_task_list(CHECKOUT / "data/tasks" / f"{n}.txt") for n in ("superfamily_tasks_102", "fold_tasks_86")
    )
    assert (len(superfamily), len(fold)) == (102, 86)
    assert len({lineage(name, 3) for name in superfamily[51:]}) == 26


@given(negatives=st.sampled_from(["family", "ratio"]), seed=st.integers(0, 999))
def test_no_task_trains_on_its_own_test_sequences(negatives, seed):
    twins = [Domain(f"twin{i}", "a.1.1.2", d.sequence) for i, d in enumerate(DOMAINS[:6])]
    same_fold = [Domain("cousin", "a.1.2.1", "MKV" * 9)]
    for task in drawn(DOMAINS + twins + same_fold, negatives, seed):
        assert not set(task.train_sequences) & set(task.test_sequences)
        assert {d.family for d in task.test_positives} == {task.name}
        assert all(lineage(d.family, 3) == task.group and d.family != task.name for d in task.train_positives)
        assert all(lineage(d.family, 2) != lineage(task.name, 2) for d in task.train_negatives + task.test_negatives)
        assert max(map(len, task.train_sequences + task.test_sequences)) == 60
        assert len(task.train_positives) == len(task.train_negatives) == 10


def test_family_negatives_hold_out_one_family_of_each_other_superfamily():
    parts = split_domains(DOMAINS, NAMES, "family", 0)["a.1.1.1"]
    held_out = {d.family for d in parts.test_negatives}
    assert sorted(lineage(code, 3) for code in held_out) == ["a.2.1", "a.3.1", "a.4.1"]
    assert not held_out & {d.family for d in parts.train_negatives}


def test_ratio_negatives_are_split_as_the_positives_are():
    assert list(map(len, split_domains(DOMAINS, NAMES, "ratio", 0)["a.1.1.1"][:4])) == [12, 36, 6, 18]


def test_the_seed_decides_a_draw_and_file_order_does_not():
    assert drawn(DOMAINS, "family", 1) == drawn(DOMAINS[::-1], "family", 1) != drawn(DOMAINS, "family", 2)


def test_tasks_by_rule_and_fold_tasks():
    domains = [
        Domain(f"{code}_{i}", code, "MK")
        for code, n in [("a.1.1.10", 10), ("a.1.1.2", 10), ("a.1.2.1", 10), ("b.1.1.1", 30), ("b.1.1.2", 9)]
        for i in range(n)
    ]
    assert find_tasks(domains, 4) == ["a.1.1.2", "a.1.1.10"]
    assert find_tasks(domains, 3) == ["a.1.1", "a.1.2"]
    parts = split_domains(domains, ["a.1.1"], "ratio", 0)["a.1.1"]
    assert (len(parts.test_positives), {d.family for d in parts.train_positives}) == (20, {"a.1.2.1"})


def test_the_lists_order_decides_the_roles(tmp_path):
    (tmp_path / "list").write_text("\n".join(NAMES))
    tasks = run_split(write_astral(tmp_path / "astral.fa", DOMAINS), tmp_path, tmp_path / "list")
    assert [(task.name, task.role) for task in tasks] == list(zip(NAMES, ["tune", "tune", "test", "test"], strict=True))


@pytest.mark.parametrize("form", ["folder", "bztar", "zip"])
def test_presplit_tasks_come_back_as_they_were_split(tmp_path, form):
    source = tmp_path / "SCOP167"
    source.mkdir()
    splits = split_domains(DOMAINS, NAMES, "family", 0)
    for name, parts in splits.items():
        for part, domains in zip(PARTS, parts[:4], strict=True):
            write_astral(source / f"{part}.{name}.fasta", domains + domains[:1])
    (source / "pos--train.fasta").write_text("stray")
    if form != "folder":
        source = tmp_path / shutil.make_archive(str(source), form, tmp_path, "SCOP167")
    tasks = run_split(source, tmp_path, tasks="families")
    assert [task.name for task in tasks] == sorted(NAMES)
    assert all(task.test_negatives == splits[task.name].test_negatives for task in tasks)


def test_an_archives_homologs_come_after_scops_own_domains_and_pass_the_audit(tmp_path):
    rng, splits = np.random.default_rng(0), split_domains(DOMAINS, NAMES, "family", 0)
    for name, parts in splits.items():
        for part, domains in zip(PARTS, parts[:4], strict=True):
            write_astral(tmp_path / f"{part}.{name}.fasta", domains)
        with (tmp_path / f"pos-train.{name}.fasta").open("a") as stream:
            print(f">leak\n{mutated(rng, parts.test_positives[0].sequence, 0.05)}", file=stream)
            print(f">remote\n{mutated(rng, parts.train_positives[0].sequence, 0.5)}", file=stream)
    for task in run_split(tmp_path, tmp_path, tasks="families", per_class=15):
        assert set(task.train_positives[:12]) == set(splits[task.name].train_positives)
        assert [domain.id for domain in task.train_positives[12:]] == ["remote"]
        assert [(copy.id, copy.trained_on) for copy in task.close_copies] == [("leak", False)]
        assert (task.counts["own_positives"], task.counts["supplied_added"]) == (12, 1)


def test_only_keeps_the_full_runs_splits_and_needs_tuning_tasks_only_for_tuning(tmp_path):
    source, task_list = write_astral(tmp_path / "astral.fa", DOMAINS), tmp_path / "list"
    task_list.write_text("\n".join(NAMES))
    full = run_split(source, tmp_path, task_list)
    assert run_split(source, tmp_path, task_list, only=[NAMES[3], NAMES[0]]) == [full[0], full[3]]
    assert run_split(source, tmp_path, task_list, tunes=False, only=[NAMES[3]]) == [full[3]]
    (scored,) = run_split(source, tmp_path, task_list, tunes=False, only=[NAMES[0]])
    assert (scored.role, scored.fingerprint) == ("test", full[0].fingerprint)
    assert "tuning tasks in the full run" in read_provenance(tmp_path / "test.json")["notes"][0]
    with pytest.raises(InputError, match="needs a tuning task"):
        run_split(source, tmp_path, task_list, only=[NAMES[3]])
    with pytest.raises(InputError, match=r"a\.3\.1\.2 is not among the tasks"):
        run_split(source, tmp_path, task_list, only=["a.3.1.2"])


def test_data_that_cannot_give_the_tasks_is_explained(tmp_path):
    source = write_astral(tmp_path / "astral.fa", DOMAINS)
    with pytest.raises(InputError, match=r"Task a\.9\.1\.1: the data hold 0"):
        split_domains(DOMAINS, ["a.9.1.1"], "family", 0)
    with pytest.raises(InputError, match="gives 0 tasks"):
        run_split(source, tmp_path, tasks="families")
    with pytest.raises(InputError, match="its sha256 is"):
        run_split(source, tmp_path, sha256="0" * 64)
    source.write_text(">p no class\nMKV\n")
    with pytest.raises(InputError, match="line 1: no SCOP family"):
        read_astral(source)
