"""Outputs never cost an input, and a kill leaves nothing for long."""

import os
import subprocess
import sys
import time

import pytest

from proteinreg.errors import InputError
from proteinreg.io.files import output_file, output_folder, require_distinct, require_outside, write_text, writing

WRITER = """
import sys
from pathlib import Path
from proteinreg.io.files import replacing
from proteinreg.io.scratch import scratch_folder
folder = Path(sys.argv[1])
with replacing(folder / "hits.tsv") as file, scratch_folder(folder) as scratch:
    file.write_text("half")
    (scratch / "piece").touch()
    print(flush=True)
    sys.stdin.read()
"""


def start_writing(folder):
    process = subprocess.Popen([sys.executable, "-c", WRITER, folder], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    process.stdout.readline()
    return process


def test_the_next_run_clears_what_a_kill_left_but_not_a_living_runs_files(tmp_path):
    with start_writing(tmp_path) as living:
        own = set(tmp_path.iterdir())
        with start_writing(tmp_path) as killed:
            killed.kill()
        assert len(list(tmp_path.iterdir())) == 4
        write_text(tmp_path / "next", "")
        assert set(tmp_path.iterdir()) == own | {tmp_path / "next"}
    assert living.returncode == 0
    assert {path.name for path in tmp_path.iterdir()} == {"next", "hits.tsv"}


def test_another_machines_scratch_is_cleared_only_when_it_is_old(tmp_path):
    old, new, users = (
        tmp_path / f".proteinreg-{name}" for name in ("00000000-1-00000000.a", "00000000-2-00000000.a", "x")
    )
    for path in (old, new, users):
        path.touch()
    for path in (old, users):
        os.utime(path, (0, time.time() - 40 * 24 * 3600))
    write_text(tmp_path / "next", "")
    assert [path.exists() for path in (old, new, users)] == [False, True, True]


@pytest.mark.parametrize("mode", [0o600, 0o640, 0o664])
def test_a_replaced_file_keeps_its_permissions_and_is_private_meanwhile(tmp_path, mode):
    (tmp_path / "hits.tsv").touch()
    (tmp_path / "hits.tsv").chmod(mode)
    with writing(tmp_path / "hits.tsv") as stream:
        assert os.fstat(stream.fileno()).st_mode & 0o777 == 0o600
    assert (tmp_path / "hits.tsv").stat().st_mode & 0o777 == mode


def test_a_slash_names_no_file_and_a_dash_no_folder():
    with pytest.raises(InputError, match="out/ names a folder"):
        output_file("out/")
    with pytest.raises(InputError, match="cannot go to standard output"):
        output_folder("-")


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "index").mkdir()
    (tmp_path / "index/p.fa").write_text(">a\nMKV\n")
    (tmp_path / "link.fa").symlink_to(tmp_path / "index/p.fa")
    (tmp_path / "hard.fa").hardlink_to(tmp_path / "index/p.fa")
    return tmp_path


@pytest.mark.parametrize(
    ("output", "source"),
    [
        ("index/../index/p.fa", "index/p.fa"),
        ("link.fa", "index/p.fa"),
        ("hard.fa", "index/p.fa"),
        ("index", "link.fa"),
        ("index", "index"),
        ("index/p.fa", "index"),
    ],
)
def test_an_output_may_not_be_hold_or_change_an_input(folder, output, source):
    with pytest.raises(InputError, match="Choose another name"):
        require_distinct([folder / output], [folder / source])
    require_distinct([folder / "index/new.tsv", None], [folder / source, None])


def test_an_input_may_not_lie_among_the_results_even_through_a_link(folder):
    with pytest.raises(InputError, match="Move it"):
        require_outside([folder / "link.fa"], folder / "index")
    require_outside([folder / "hard.fa"], folder / "index")
