import os
import subprocess
import sys

WORK = """
from proteinreg.runtime.workers import progress_bar
with progress_bar("working", 10, shown=True) as bar:
    bar.mininterval = bar.delay = 0
    bar.update(10)
print("finished")
"""


def test_work_goes_on_when_the_reader_of_its_progress_has_left():
    reading, writing = os.pipe()
    os.close(reading)
    assert subprocess.check_output([sys.executable, "-c", WORK], stderr=writing, text=True) == "finished\n"
    os.close(writing)
