"""The workflow as users run it, on a toy SCOP in a folder with a space in its name."""

import json
import re
import shutil
import subprocess
import sys
import time

import numpy as np
import pandas as pd
import pytest
import torch
import warm_python
import yaml
from loopback import serving
from support import CHECKOUT, assert_clear_error, proteinreg, snakemake, write_astral, write_fasta
from toy_benchmark import CONFIG, DOMAINS, TASKS, changed, configure, prepare, run, scores

from proteinreg.benchmark.config.loading import load_config
from proteinreg.benchmark.evaluation.paper import paper_scores
from proteinreg.detector import Model, scan
from proteinreg.io.files import read_table
from proteinreg.metrics import ranking_metrics
from proteinreg.scop.splits import split_domains
from proteinreg.scop.tasks import read_tasks


def planned(folder, *arguments):
    """The outputs that a run would make again."""
    rows = [line.split("\t") for line in run(folder, "--summary", *arguments).stdout.splitlines()]
    return {row[0].rpartition("/")[2] for row in rows if row[-1] == "update pending"}


def cached_runs(folder):
    return {path.name: path.stat().st_mtime_ns for path in (folder / "cache/runs").rglob("[!.]*.npz")}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = prepare(tmp_path_factory.mktemp("a folder"))
    return folder, run(folder)


@pytest.fixture
def copy(finished, tmp_path):
    return shutil.copytree(finished[0], tmp_path / "copy")


def test_a_run_ends_with_its_summary_and_a_second_does_nothing(finished):
    folder, result = finished
    assert "svm_spectrum" in result.stdout
    *_, report, finding = result.stdout.split("\n\n")
    assert report == f"Report: {folder / 'results/toy/report/index.html'}"
    assert finding.startswith("On 2 test tasks, no regularizer measurably beat weight decay")
    assert result.stderr.index("core-minute") < result.stderr.index("rule split")
    assert "Nothing to be done" in run(folder).stderr


def test_every_run_has_its_row_and_its_predictions(finished):
    table = scores(finished[0])
    assert list(table.columns[:7]) == ["task", "role", "method", "augment", "seed", "settings", "auroc50"]
    assert table.groupby("role").size().to_dict() == {"test": 2 * (2 + 4 + 1), "tune": 2 * (2 + 2)}
    row = table.query("task == 'a.3.1.1' and method == 'sn_proj' and augment and seed == 1").iloc[0]
    predictions = read_table(finished[0] / "results/toy/predictions/a.3.1.1.tsv")
    kept = predictions.label.to_numpy(), predictions["sn_proj/augmented/seed1"].to_numpy()
    assert ranking_metrics(*kept)["auroc50"] == row.auroc50
    chosen = yaml.safe_load((finished[0] / "results/toy/settings.yaml").read_text())["settings"]
    assert json.loads(row.settings) == chosen["sn_proj"]["augmented"]


def test_every_row_of_the_papers_table_and_two_rivals_are_tuned_tested_and_compared(tmp_path):
    rows = load_config({}).methods
    assert set(rows) == set(paper_scores("scop167").method)
    methods, tiny = [*rows, "svm_sw", "hmmsearch"], {"epochs": 2, "channels": 8}
    run(prepare(tmp_path, methods=methods, training=tiny, grids=None, seeds_by_method=None, settings=None))
    table = scores(tmp_path)
    assert set(table.query("role == 'tune'").method) >= set(methods) - {"none"}
    tested = table.query("role == 'test'")
    assert tested.groupby("method").size().to_dict() == {method: 4 if method in rows else 2 for method in methods}
    assert not tested.diverged.any()
    assert set(read_table(tmp_path / "results/toy/ttests.tsv").method) >= set(methods) - {"none", "weight_decay"}


def test_tasks_are_balanced_by_real_hits_and_never_train_on_their_test_sequences(finished):
    for task in read_tasks(*(finished[0] / f"results/toy/tasks/{role}.json" for role in ("tune", "test"))):
        assert (len(task.train_positives), len(task.train_negatives), task.counts["hits_added"]) == (15, 15, 3)
        assert not set(task.train_sequences) & set(task.test_sequences)


def test_no_test_task_reaches_tuning(finished, tmp_path):
    run(prepare(tmp_path), "select")
    assert not (tmp_path / "results/toy/tasks/test.json").exists()
    for folder in (tmp_path, finished[0]):
        record = json.loads((folder / "results/toy/runs/sn_proj.tune.json").read_text())
        assert {result["task"] for result in record["results"]} == set(TASKS[:2])
    assert (tmp_path / "results/toy/settings.yaml").read_text() == (folder / "results/toy/settings.yaml").read_text()


def test_the_report_opens_offline_and_escapes_names(finished):
    pages = {path.stem: path.read_text() for path in (finished[0] / "results/toy/report").rglob("*.html")}
    assert set(pages) == {"index", *TASKS}
    assert "<b>18</b>test negatives a task" in pages["index"]
    assert "no regularizer measurably beat" in pages["index"]
    assert "Paper's" not in pages["index"]
    assert ">Tuning tasks</h3>" in pages["index"]
    assert "&lt;b&gt;Toy" in pages["a.3.1.1"]
    assert "Support vectors" in pages["a.3.1.1"]
    assert not any('src="http' in page or 'href="http' in page for page in pages.values())


def test_snakemakes_own_report_builds(copy):
    run(copy, "--report", "report.zip")
    shutil.unpack_archive(copy / "report.zip", copy / "unpacked")
    assert list((copy / "unpacked").rglob("a.3.1.1.html"))


def test_a_new_revision_of_the_results_reruns_the_rules(copy):
    (copy / "Snakefile").write_text(
        "from proteinreg.benchmark import revision\n"
        "revision.RESULTS_REVISION += 1\n"
        f"include: {str(CHECKOUT / 'workflow/Snakefile')!r}\n"
    )
    summary = snakemake("--summary", "all", cwd=copy).stdout
    pending = {line.split("\t")[0] for line in summary.splitlines() if line.endswith("update pending")}
    assert {f"results/toy/runs/{method}.test.json" for method in CONFIG["methods"]} < pending
    assert {"results/toy/runs/sn_proj.tune.json", "results/toy/ttests.tsv"} < pending


def test_redo_makes_one_methods_runs_on_one_task_again(copy):
    before = cached_runs(copy)
    run(copy, "--config", "redo=svm_spectrum/a.4.1.1", "--", "results/toy/runs/svm_spectrum.test.json")
    after = cached_runs(copy)
    assert after.keys() == before.keys()
    assert sum(after[name] != before[name] for name in before) == 1
    assert "svm_spectrum.test.json" in planned(copy, "--config", "redo=svm_spectrum/a.4.1.1")


def test_one_page_or_one_method_is_a_target_and_does_no_other_work(finished, tmp_path):
    run(prepare(tmp_path, methods=["svm_spectrum"]), "results/toy/report/tasks/a.3.1.1.html")
    page = (tmp_path / "results/toy/report/tasks/a.3.1.1.html").read_text()
    assert "Support vectors" in page
    assert not any(words in page for words in ("one-hot network", "RKHS", "Training loss"))
    assert len(cached_runs(tmp_path)) == 1
    assert not (tmp_path / "results/toy/tasks/test.json").exists()
    assert {"report", "scores.tsv"} <= planned(tmp_path)
    configure(tmp_path)
    run(tmp_path, "results/toy/scores/svm_spectrum.tsv")
    assert len(cached_runs(tmp_path)) == 2
    expected = scores(finished[0]).query("method == 'svm_spectrum'").auroc50.tolist()
    assert read_table(tmp_path / "results/toy/scores/svm_spectrum.tsv").auroc50.tolist() == expected


def test_one_task_alone_scores_as_in_the_full_run_under_one_progress_bar(finished, tmp_path):
    data = CONFIG["data"] | {"only": ["a.4.1.1"]}
    result = run(prepare(tmp_path, methods=["svm_spectrum"], data=data, progress=True))
    expected = scores(finished[0]).query("method == 'svm_spectrum' and task == 'a.4.1.1'")
    pd.testing.assert_frame_equal(scores(tmp_path), expected.reset_index(drop=True))
    assert [path.stem for path in (tmp_path / "results/toy/report/tasks").iterdir()] == ["a.4.1.1"]
    assert "one test task" in result.stdout
    assert not any(words in result.stderr for words in ("rule ", "Job stats", "Select jobs", "hits added"))


def test_a_change_reruns_just_what_depends_on_it(copy):
    tables = {"scores.tsv", "summary.tsv", "ttests.tsv", "predictions", "report"}
    assert planned(copy, "--config", "threads=2", "device=auto") == set()
    assert planned(copy, "--config", "seeds_by_method={sn_proj: 3}") == {"sn_proj.test.json"} | tables
    networks = {f"{method}.{role}.json" for method in ("weight_decay", "sn_proj") for role in ("tune", "test")}
    assert planned(copy, "--config", "training={epochs: 9}") == networks | tables | {"settings.yaml"}
    write_fasta(copy / "db.fa", [("other", "MKVLEEFHW")])
    assert {"tune.json", "svm_spectrum.test.json"} <= planned(copy)
    assert "tune.drawn.json" not in planned(copy)


def test_a_new_grid_point_trains_only_its_own_runs_and_a_damaged_run_is_redone(copy):
    before, table = cached_runs(copy), scores(copy)
    configure(copy, grids=CONFIG["grids"] | {"weight_decay": {"weight_decay": [0.001, 3e38, 2e38]}})
    run(copy, "select")
    after = cached_runs(copy)
    assert before.items() <= after.items()
    assert 0 < len(after) - len(before) <= 4
    for path in (copy / "cache/runs").rglob("*.npz"):
        path.write_bytes(path.read_bytes()[:-40])
    assert "damaged" in run(copy).stderr
    pd.testing.assert_frame_equal(scores(copy), table)


def test_a_diverged_run_is_counted_and_shown(copy):
    shutil.rmtree(copy / "results/toy")
    wild = {"weight_decay": 3e38, "optimizer": "sgd"}
    configure(copy, methods=["weight_decay"], augment=False, grids=None, settings={"weight_decay": {"plain": wild}})
    assert "diverged" in run(copy).stdout
    summary = read_table(copy / "results/toy/summary.tsv")
    assert summary[["auroc", "diverged"]].to_numpy().tolist() == [[0.5, 2]]
    assert "diverged" in (copy / "results/toy/report/tasks/a.3.1.1.html").read_text()


def test_runs_that_are_killed_at_any_stage_resume_to_the_same_scores(finished, tmp_path):
    prepare(tmp_path)
    for sign in (
        "cache/searches/*/*.npz",
        "cache/runs/*/[!.]*.npz",
        "results/toy/runs/*.test.json",
        "results/toy/logs/report.log",
    ):
        process = warm_python.Process(["-m", "proteinreg", "run", "--cores", 2], cwd=tmp_path)
        while not any(tmp_path.glob(sign)):
            assert process.is_running()
            time.sleep(0.01)
        process.kill()
        process.wait()
        run(tmp_path, "--unlock")
    before = cached_runs(tmp_path)
    run(tmp_path)
    assert before.items() <= cached_runs(tmp_path).items()
    pd.testing.assert_frame_equal(scores(tmp_path), scores(finished[0]))


def test_kept_models_are_the_benchmarks_networks_and_need_no_new_training(copy):
    before = cached_runs(copy)
    run(copy, "--config", "keep_models=true", "--", "results/toy/models/weight_decay")
    assert cached_runs(copy) == before
    path, task = copy / "results/toy/models/weight_decay/a.3.1.1.plain.seed0.model", "a.3.1.1"
    scorer = Model.load(path).network.scorer
    sequences = read_tasks(copy / "results/toy/tasks/test.json")[0].test_sequences
    found = [scorer.scores(scorer.encode(s, None), np.array([[0, len(s)]]))[0] for s in sequences]
    kept = read_table(copy / f"results/toy/predictions/{task}.tsv")["weight_decay/seed0"]
    assert found == pytest.approx(kept.tolist(), abs=1e-4)
    assert next(scan(path, copy / "astral.fa")).target.startswith("d3_")


def test_another_workflow_imports_ours_as_a_module_and_new_interpreters_give_the_same_scores(finished, tmp_path):
    prepare(tmp_path, benchmark="not ours")
    (tmp_path / "Snakefile").write_text(
        "from proteinreg.bundled import WORKFLOW\n"
        "module homology:\n"
        "    snakefile: str(WORKFLOW / 'Snakefile')\n"
        f"    config: {changed(methods=['svm_spectrum'])}\n"
        "use rule * from homology as homology_*\n"
        "rule mine:\n"
        "    input: rules.homology_compare.output.summary\n"
        "    output: 'mine.tsv'\n"
        "    shell: 'cp {input} {output}'\n"
    )
    subprocess.run([sys.executable, "-m", "snakemake", "--cores", "2", "mine"], cwd=tmp_path, check=True)
    assert read_table(tmp_path / "mine.tsv").method.tolist() == ["svm_spectrum"]
    expected = scores(finished[0]).query("method == 'svm_spectrum'")
    pd.testing.assert_frame_equal(scores(tmp_path), expected.reset_index(drop=True))


def test_sources_are_fetched_and_a_failure_says_what_to_do(tmp_path):
    with serving() as server:
        prepare(tmp_path, data=CONFIG["data"] | {"source": f"{server.url}/astral.fa"}, extension={"engine": "none"})
        server.files["/astral.fa"] = b"<html>Gone</html>"
        failed = proteinreg("run", "tasks", cwd=tmp_path)
        assert_clear_error(failed, 1, "web page", "by hand", str(tmp_path / "resources/downloads"))
        server.files["/astral.fa"] = (tmp_path / "astral.fa").read_bytes()
        run(tmp_path, "tasks")
    assert read_tasks(tmp_path / "results/toy/tasks/test.json")[0].counts["repeated"] == 3


def test_an_archive_fetches_a_database_only_if_a_task_is_short(tmp_path, server):
    (tmp_path / "ready").mkdir()
    for name, parts in split_domains(DOMAINS, TASKS, "family", 0).items():
        for part, domains in zip(["pos-train", "neg-train", "pos-test", "neg-test"], parts[:4], strict=True):
            write_astral(tmp_path / "ready" / f"{part}.{name}.fasta", domains)
    data = CONFIG["data"] | {"source": "ready"}
    extension = {"engine": "jackhmmer", "database": f"{server.url}/db.fa"}
    run(prepare(tmp_path, data=data | {"per_class": 12}, extension=extension), "results/toy/tasks/test.json")
    assert not server.ranges
    server.files["/db.fa"] = (tmp_path / "db.fa").read_bytes()
    configure(tmp_path, data=data, extension=extension)
    run(tmp_path, "results/toy/tasks/test.json")
    assert read_tasks(tmp_path / "results/toy/tasks/test.json")[0].counts["hits_added"] == 3


def test_a_bad_config_stops_before_any_job(tmp_path):
    assert_clear_error(proteinreg("run", cwd=prepare(tmp_path, methods=["sn_prj"])), 2, "Did you mean 'sn_proj'?")
    assert not (tmp_path / "results").exists()


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine without CUDA")
def test_asking_for_cuda_without_it_is_a_clear_error(tmp_path):
    prepare(tmp_path, device="cuda", methods=["none"], extension={"engine": "none"})
    assert_clear_error(proteinreg("run", cwd=tmp_path), 1, "device is cuda", "device to cpu")


def test_the_checkouts_snakefile_lints_and_plans_the_shipped_config_even_without_one(tmp_path):
    def planning(*arguments):
        return snakemake("--snakefile", CHECKOUT / "Snakefile", *arguments, cwd=tmp_path)

    planning("--lint")
    without = planning("--dry-run", "--quiet", "rules")
    shutil.copy(CHECKOUT / "config.yaml", tmp_path)
    shipped = planning("--dry-run", "--quiet", "rules")
    assert shipped.stderr == without.stderr
    jobs = [sorted(re.findall(r"^\w+ +\d+$", result.stdout, re.M)) for result in (shipped, without)]
    assert jobs[0] == jobs[1] != []
    assert "uniprot_sprot.fasta.gz" in shipped.stderr
    assert "core-hours" in shipped.stderr
