import os
import subprocess
import sys

import pytest

KERNEL = """
from proteinreg.runtime.compiled import kernel
from toy import helper

@kernel
def answer():
    return helper.value()

@kernel
def doubled(x):
    return 2 * x

print(answer(), sum(answer.stats.cache_hits.values()))
"""
HELPER = """
from numba import njit
from toy.constants import VALUE

@njit
def value():
    return VALUE
"""


@pytest.fixture
def run(tmp_path):
    (tmp_path / "toy").mkdir()
    (tmp_path / "toy/kernels.py").write_text(KERNEL)
    (tmp_path / "toy/helper.py").write_text(HELPER)

    def answer_and_cache_hits(value, first="", last="", **variables):
        (tmp_path / "toy/constants.py").write_text(f"VALUE = {value}")
        command = [sys.executable, "-Bc", f"{first}\nimport toy.kernels\n{last}"]
        return subprocess.check_output(command, cwd=tmp_path, text=True, env=os.environ | variables).split()

    return answer_and_cache_hits


def test_a_kernel_is_cached_until_something_that_it_uses_is_edited(run):
    assert [run(value) for value in (1, 1, 2)] == [["1", "0"], ["1", "1"], ["2", "0"]]


def test_two_kinds_of_processor_share_no_file_of_the_cache(run, tmp_path):
    run(1)
    run(1, NUMBA_CPU_NAME="generic")
    assert len(list(tmp_path.rglob("*.nbi"))) == 2


def test_a_kernel_runs_when_its_cache_cannot_be_written(run, tmp_path):
    assert run(1, first="import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))") == ["1", "0"]
    assert not list(tmp_path.rglob("*.nbc"))


def test_code_that_was_saved_for_other_types_is_not_run(run, tmp_path):
    both = "print(toy.kernels.doubled(1), toy.kernels.doubled(0.25))"
    run(1, last=both)
    integers, floats = sorted(tmp_path.rglob("*doubled*.nbc"))
    floats.write_bytes(integers.read_bytes())
    assert run(1, last=both)[2:] == ["2", "0.5"]
