"""No run destroys results that it does not replace, and no list of tasks is easier for being short."""

import shutil
from pathlib import Path

import pytest
from support import FIXTURES, assert_clear_error, proteinreg, toy_scop, write_astral

from proteinreg.benchmark.config.loading import load_config
from proteinreg.benchmark.config.scop_data import Data
from proteinreg.benchmark.results_folder import require_replaceable
from proteinreg.benchmark.stages.extending import extend
from proteinreg.benchmark.stages.splitting import split
from proteinreg.errors import InputError
from proteinreg.io.task_files import read_provenance
from proteinreg.scop.tasks import read_tasks

RELEASED = FIXTURES / "format1" / "results"
TASKS = ["a.1.1.1", "a.2.1.1", "a.3.1.1", "a.4.1.1"]
# The config that made the released folder.
CONFIG = {
    "data": {"source": "astral.fa", "tasks": "tasks.txt", "per_class": 15},
    "extension": {"engine": "jackhmmer", "database": "db.fa"},
    "methods": ["weight_decay", "sn_proj", "svm_spectrum"],
    "seeds_by_method": {"sn_proj": 2},
}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("astral.fa", "other.fa", "db.fa"):
        write_astral(tmp_path / name, toy_scop())
    Path("tasks.txt").write_text("\n".join(TASKS))
    return Path(shutil.copytree(RELEASED, "results/scop167"))


def split_into(folder, data, tunes=True):
    files = {f"{role}_file": folder / f"{role}.drawn.json" for role in ("tune", "test")}
    split(Path(data.source), Path(data.tasks), None, data=data, tunes=tunes, keep_close_copies=False, seed=0, **files)
    return {task.name: task for task in read_tasks(*files.values())}


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"training": {"epochs": 9}},
        {"seeds": 3},
        {"methods": [*CONFIG["methods"], "vat"]},
        {"data": {"only": TASKS}},
    ],
)
def test_a_run_may_replace_or_add_to_a_released_folder(folder, changes):
    assert require_replaceable(load_config(CONFIG, changes), folder) is None


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"data": {"only": [TASKS[0], TASKS[3]]}}, "on other tasks (a.3.1.1)"),
        ({"methods": ["weight_decay", "sn_proj"]}, "of other runs (svm_spectrum)"),
        ({"augment": False}, "sn_proj augmented, weight_decay augmented"),
        ({"seeds": 1}, "sn_proj with seed 1"),
        ({"data": {"source": "other.fa"}}, "data.file was astral.fa, and is now other.fa"),
        ({"data": {"negatives": "ratio"}}, "data.negatives was family, and is now ratio"),
        ({"extension": {"engine": "none"}}, "extension.engine was jackhmmer"),
        ({"extension": {"database": "other.fa"}}, "extension.file was db.fa"),
    ],
)
def test_a_narrower_run_or_one_on_other_data_is_refused(folder, changes, words):
    with pytest.raises(InputError, match="benchmark=scop167-2") as error:
        require_replaceable(load_config(CONFIG, changes), folder)
    assert words in str(error.value)


@pytest.mark.parametrize("config", [{"images": {"dataset": "digits"}}, {"sensitivity": {}}])
def test_another_kind_of_workflow_is_refused(folder, config):
    with pytest.raises(InputError, match="another kind"):
        require_replaceable(load_config(config), folder)


def test_new_task_files_record_every_key_of_their_data(folder):
    config = load_config(CONFIG)
    split_into(folder, config.data)
    options = {"max_length": 400, "seed": 0, "cache": Path("cache"), "threads": 1}
    extend(
        folder / "test.drawn.json", "", None, settings=config.extension, output=folder / "tasks/test.json", **options
    )
    require_replaceable(config, folder)
    for changes in ({"data": {"per_class": 12}}, {"data": {"max_length": 30}}, {"seed": 1}):
        with pytest.raises(InputError, match="on other data"):
            require_replaceable(load_config(CONFIG, changes), folder)


def test_task_pages_and_the_points_of_a_sweep_are_results_too(folder, tmp_path):
    (folder / "scores.tsv").unlink()
    (folder / "report/tasks").mkdir(parents=True)
    (folder / "report/tasks/a.2.1.1.html").touch()
    with pytest.raises(InputError, match=r"a\.2\.1\.1"):
        require_replaceable(load_config(CONFIG, {"data": {"only": [TASKS[0], *TASKS[2:]]}}), folder)
    header = "task\trole\tmethod\taugment\tseed\tsettings\n"
    (tmp_path / "scores.tsv").write_text(header + 'subset1\ttest\tsn_proj@2.0\tfalse\t0\t"{""tau"": 2.0}"\n')
    sweep = {"images": {"dataset": "digits"}, "tuning": {"strategy": "sweep"}, "methods": "sn_proj"}
    require_replaceable(load_config(sweep | {"grids": {"sn_proj": {"tau": [1, 2]}}}), tmp_path)
    with pytest.raises(InputError, match=r"sn_proj@2\.0"):
        require_replaceable(load_config(sweep | {"grids": {"sn_proj": {"tau": [1, 3]}}}), tmp_path)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_table_that_a_spreadsheet_saved_is_still_guarded(folder, encoding):
    table = folder / "scores.tsv"
    table.write_text(table.read_text().replace("true", "TRUE").replace("false", "FALSE"), encoding, newline="\r\n")
    require_replaceable(load_config(CONFIG), folder)
    with pytest.raises(InputError, match="sn_proj augmented"):
        require_replaceable(load_config(CONFIG, {"augment": False}), folder)


def test_the_command_refuses_before_it_touches_a_file(folder):
    Path("config.yaml").write_text(str(CONFIG))
    result = proteinreg("run", "--cores", 1, "--config", "data={only: [a.1.1.1, a.4.1.1]}", cwd=Path.cwd())
    assert_clear_error(result, 2, "results/scop167 holds results on other tasks")
    assert (folder / "scores.tsv").read_bytes() == (RELEASED / "scores.tsv").read_bytes()


def test_part_of_a_published_list_keeps_the_whole_lists_negatives(folder):
    published = Data().listed_tasks()
    first_of_each = list({name.rpartition(".")[0]: name for name in published[::-1]}.values())[::-1][:6]
    domains = [
        domain._replace(family=f"{task.rpartition('.')[0]}.{int(task.rpartition('.')[2]) + 100 * (family - 1)}")
        for fold, task in enumerate(first_of_each, 1)
        for family in (1, 2, 3)
        for domain in toy_scop(6)
        if domain.family == f"a.{fold}.1.{family}"
    ]
    write_astral(Path("astral.fa"), domains)
    data, found = Data(source="astral.fa", tasks="tasks.txt", per_class=5), []
    for listed in (first_of_each, first_of_each[::4]):
        Path("tasks.txt").write_text("\n".join(listed))
        found.append(split_into(folder, data, tunes=False)[first_of_each[4]])
    assert (found[0].test_negatives, found[0].train_negatives) == (found[1].test_negatives, found[1].train_negatives)
    assert len({domain.family for domain in found[1].test_negatives}) > 2
    assert first_of_each[4] in read_provenance(folder / "test.drawn.json")["notes"][0]


def test_a_short_list_of_ones_own_takes_negatives_from_every_superfamily_that_could_have_a_task(folder):
    write_astral(Path("astral.fa"), toy_scop(members=10))
    Path("tasks.txt").write_text("a.1.1.1\na.2.1.1")
    task = split_into(folder, Data(source="astral.fa", tasks="tasks.txt", per_class=5))["a.2.1.1"]
    assert {domain.family[:5] for domain in task.test_negatives} == {"a.1.1", "a.3.1", "a.4.1"}
