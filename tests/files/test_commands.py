"""The rows of fixtures/inputs/formats/expected.tsv that concern a whole command. test_formats.py has the others."""

import csv
import io
import json
import os
import re
import shutil

import pandas as pd
import pytest
from support import INPUTS, assert_clear_error, proteinreg
from typer.testing import CliRunner

from proteinreg.benchmark.config.loading import load_config
from proteinreg.cli import app
from proteinreg.detector import Model, train
from proteinreg.errors import InputError
from proteinreg.io.delimited import read_rows
from proteinreg.sequences.fasta import read_fasta

FORMATS = INPUTS / "formats"


def output_of(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def table_of(text):
    return pd.read_csv(io.StringIO(text), sep="\t")


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "mb.model"
    output_of("train", FORMATS / "one.fa", "-o", path, "--features", "onehot", "--threads", 1)
    return path


def test_any_header_gives_one_row_with_its_exact_id(model, tmp_path):
    output_of("scan", model, "--targets", FORMATS / "headers.fa", "--all", "-o", table := tmp_path / "hits.tsv")
    ids = sorted(record.id for record in read_fasta(FORMATS / "headers.fa"))
    assert len(ids) == 7
    assert sorted(row["target"] for _, row in read_rows(table, ["target"])) == ids
    # Other readers see the apostrophe that keeps a formula text.
    text, marked = table.read_text("utf-8"), sorted(re.sub("^(?=[-=+@])", "'", name) for name in ids)
    assert sorted(table_of(text).target) == marked
    assert sorted(row["target"] for row in csv.DictReader(io.StringIO(text), delimiter="\t")) == marked


def test_stops_as_dots_and_as_stars_give_the_same_coordinates(model):
    hits = table_of(output_of("scan", model, "--targets", FORMATS / "gffread-dots.fa", "--evalue", 1e-9))
    assert hits[["start", "end", "length"]].to_numpy().tolist() == [[52, 205, 205]] * 2


def test_short_peptides_are_not_hits(model):
    assert len(table_of(output_of("scan", model, "--targets", FORMATS / "short-peptides.fa"))) <= 4


def test_repeated_ids_are_no_reason_to_refuse_a_family(tmp_path, caplog, short_training):
    output_of("train", FORMATS / "colabfold.a3m", "-o", tmp_path / "m", "--features", "onehot", "--threads", 1)
    assert Model.load(tmp_path / "m").about["family"]["sequences"] == 12
    assert sum("repeats the id 101" in message for message in caplog.messages) == 1


@pytest.mark.parametrize(
    ("name", "words"),
    [("family-allX.fa", "no known residues"), ("two-families.sto", "second alignment"), ("cut-short.sto", "cut short")],
)
def test_what_is_not_one_family_is_refused(name, words):
    with pytest.raises(InputError, match=words):
        train(FORMATS / name, features="onehot")


def test_evaluate_takes_lower_as_better_on_request():
    printed = output_of("evaluate", FORMATS / "evalues.tsv", "--column", "evalue", "--lower-is-better")
    assert json.loads(printed)["auroc"] == 1


def test_an_output_may_not_replace_standard_input(model, tmp_path):
    targets = shutil.copy(FORMATS / "one.fa", tmp_path / "one.fa")
    with targets.open() as stream:
        assert_clear_error(proteinreg("scan", model, "--targets", "-", "-o", targets, stdin=stream), 2, "file to read")
    assert targets.read_text() == (FORMATS / "one.fa").read_text()


def test_a_run_refuses_an_input_among_its_results_and_keeps_it(tmp_path):
    folder = shutil.copytree(FORMATS / "own-output", tmp_path / "copy")
    assert_clear_error(proteinreg("run", "--cores", 1, cwd=folder), 2, "results/families/hits/p.fa is an input")
    assert (folder / "results/families/hits/p.fa").read_text() == (FORMATS / "globins.fa").read_text()
    assert not (folder / "results/families/models").exists()


def families_of(table):
    return load_config({"families": {"table": str(table)}}).table


def test_proteomes_with_one_file_name_get_distinct_names():
    _, proteomes = families_of(FORMATS / "ncbi/families.tsv")
    assert sorted(proteomes) == ["GCF_1_protein", "GCF_2_protein"]


def test_a_decomposed_accent_is_the_composed_one():
    members, _ = families_of(FORMATS / "nfd.tsv")
    assert list(members) == ["h\xe9moglobine"]


@pytest.mark.parametrize("command", ["run", "train"])
def test_a_read_only_home_gets_one_line_with_the_way_out(tmp_path, tiny_esm2, command):
    """Root ignores permissions, but cannot make a folder in a file."""
    (tmp_path / "home").touch()
    environment = {name: value for name, value in os.environ.items() if name != "XDG_CACHE_HOME"}
    arguments = {
        "run": ["--preset", "demo", "--dry-run"],
        "train": [FORMATS / "one.fa", "-o", "m", "--esm2", tiny_esm2],
    }
    result = proteinreg(command, *arguments[command], cwd=tmp_path, env=environment | {"HOME": str(tmp_path / "home")})
    assert_clear_error(result, 1, "Set XDG_CACHE_HOME")
    assert len([line for line in result.stderr.splitlines() if "far slower" not in line]) == 1
