import subprocess
import sys

KERNEL = """
from proteinreg.runtime.compiled import kernel
from toy import helper

@kernel
def answer():
    return helper.value()

print(answer(), sum(answer.stats.cache_hits.values()))
"""
HELPER = """
from numba import njit
from toy.constants import VALUE

@njit
def value():
    return VALUE
"""


def test_a_kernel_is_cached_until_something_that_it_uses_is_edited(tmp_path):
    (tmp_path / "toy").mkdir()
    (tmp_path / "toy/kernels.py").write_text(KERNEL)
    (tmp_path / "toy/helper.py").write_text(HELPER)

    def answer_and_cache_hits(value):
        (tmp_path / "toy/constants.py").write_text(f"VALUE = {value}")
        return subprocess.check_output([sys.executable, "-Bc", "import toy.kernels"], cwd=tmp_path, text=True).split()

    assert [answer_and_cache_hits(value) for value in (1, 1, 2)] == [["1", "0"], ["1", "1"], ["2", "0"]]
