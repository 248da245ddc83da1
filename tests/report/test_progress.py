"""The workflow's progress bar."""

import io
import logging
import time

from proteinreg.benchmark.report.progress import ProgressBar


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_its_clock_runs_while_no_job_starts_or_ends(monkeypatch):
    monkeypatch.setattr("sys.stderr", terminal := Terminal())
    logger, bar = logging.Logger("snakemake"), ProgressBar()
    logger.addHandler(logging.StreamHandler(terminal))
    bar.replace_messages_of(logger)
    bar.start()
    deadline = time.monotonic() + 30
    while "steps" not in terminal.getvalue() and time.monotonic() < deadline:
        time.sleep(0.05)
    bar.close()
    assert "steps" in terminal.getvalue()
    assert "00:00" not in terminal.getvalue()
