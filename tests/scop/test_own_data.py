"""Tasks from a user's labels, and from ready splits under any names."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import toy_scop, write_fasta

from proteinreg.benchmark.config.scop_data import Data
from proteinreg.benchmark.stages.splitting import split
from proteinreg.errors import InputError
from proteinreg.scop import labelled
from proteinreg.scop.extension import extend
from proteinreg.scop.presplit import read_presplit, write_presplit
from proteinreg.scop.tasks import read_tasks

DOMAINS = toy_scop(families=5, members=5)
GROUP_NAMES = {"1": "Kinases / phosphatases", "2": "α-helical", "3": "<b>3</b>", "4": "4.5"}


def tasks_from(folder, rows, header="id\tlabel", seed=0, domains=DOMAINS):
    source, labels = write_fasta(folder / "s.fa", [(d.id, d.sequence) for d in domains]), folder / "labels.tsv"
    labels.write_text("\n".join([header, *rows]))
    data = Data(source=str(source), labels=str(labels), per_class=5)
    outputs = {"tune_file": folder / "tune.json", "test_file": folder / "test.json"}
    split(source, None, None, labels=labels, data=data, tunes=True, keep_close_copies=False, seed=seed, **outputs)
    return read_tasks(*outputs.values())


def fold_of(domain):
    return domain.family.split(".")[1]


def leaks(task):
    return extend(task, None, keep_close_copies=False, max_length=400, seed=0).close_copies


@settings(max_examples=4)
@given(seed=st.integers(0, 99))
def test_plain_labels_give_folds_that_keep_similar_sequences_on_one_side(tmp_path_factory, seed):
    rows = [f"{domain.id}\t{int(fold_of(domain) in '12')}" for domain in DOMAINS]
    tasks = tasks_from(tmp_path_factory.mktemp("flat"), rows, seed=seed)
    assert [(task.name, task.role) for task in tasks] == [
        (f"1.fold{i}", "tune" if i < 3 else "test") for i in range(1, 5)
    ]
    assert sorted(d.id for task in tasks for d in task.test_domains) == sorted(d.id for d in DOMAINS)
    for task in tasks:
        assert {domain.id[1] for domain in task.train_positives + task.test_positives} <= {"1", "2"}
        assert {domain.id[1] for domain in task.train_negatives + task.test_negatives} <= {"3", "4"}
        assert not leaks(task)


def test_a_hierarchy_holds_out_each_label_under_the_users_names(tmp_path):
    twin = DOMAINS[0]._replace(id="twin", family="a.1.1.2", sequence=DOMAINS[0].sequence + "W")
    domains = [*DOMAINS, twin]
    rows = [f"{d.id}\tfamily {d.family}\t{GROUP_NAMES[fold_of(d)]}" for d in domains]
    tasks = tasks_from(tmp_path, rows, "id\tlabel\tgroup", domains=domains)
    assert {task.group for task in tasks} == {"Kinases_phosphatases", "α-helical", "b_3_b", "4_5"}
    assert len(tasks) == 20
    for task in tasks:
        (held_out,) = {domain.family for domain in task.test_positives}
        assert held_out not in {domain.family for domain in task.train_positives}
        assert not {d.family for d in task.train_negatives} & {d.family for d in task.test_negatives}
        assert not leaks(task)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda rows: rows[1:], r"no row for d1_1_0\."),
        (lambda rows: [*rows, "ghost\tx"], "no sequence for ghost"),
        (lambda rows: [*rows, "d1_1_0\tx"], "line 102: an earlier line gives d1_1_0 the label '1'"),
        (lambda rows: [f"{d.id}\t{d.family}" for d in DOMAINS], "no label can have a task"),
        (lambda rows: [row.replace("\t1", "\ta b").replace("\t2", "\ta/b") for row in rows], "would both name a task"),
    ],
)
def test_labels_that_do_not_fit_are_explained(tmp_path, change, words):
    with pytest.raises(InputError, match=words):
        tasks_from(tmp_path, change([f"{domain.id}\t{fold_of(domain)}" for domain in DOMAINS]))


def test_too_many_sequences_are_refused_before_any_alignment(tmp_path, monkeypatch):
    monkeypatch.setattr(labelled, "MOST_SEQUENCES", 10)
    with pytest.raises(InputError, match="limit of 10"):
        tasks_from(tmp_path, [])


def test_exported_splits_read_back_under_any_names(tmp_path):
    tasks = tasks_from(tmp_path, [f"{domain.id}\t{fold_of(domain)}" for domain in DOMAINS])[:2]
    write_presplit(tasks, tmp_path / "splits")
    for file in (tmp_path / "splits").glob(f"*-*.{tasks[1].name}.fasta"):
        (tmp_path / "splits/my task").mkdir(exist_ok=True)
        file.rename(tmp_path / "splits/my task" / f"{file.name.partition('.')[0]}.fa")
    found = read_presplit(tmp_path / "splits")
    assert found.keys() == {tasks[0].name, "my_task"}
    for name, task in zip([tasks[0].name, "my_task"], tasks, strict=True):
        parts = task.train_positives, task.train_negatives, task.test_positives, task.test_negatives
        assert [[d.sequence for d in part] for part in found[name][:4]] == [[d.sequence for d in p] for p in parts]
