"""One progress bar, in place of Snakemake's account of each job."""

import logging
import sys
import threading
import time
from typing import Any

from tqdm import tqdm

# Snakemake says these before its first job. Other messages of that time, such as "Nothing to be done", are kept.
_OPENING_EVENTS = ("resources_info", "run_info", "workflow_started")
_OPENING_WORDS = ("Building DAG", "Using shell", "Assuming unrestricted", "Rules claiming", "Conda environments")


class ProgressBar(logging.Filter):
    """A filter on Snakemake's terminal output. Warnings and errors pass, and its log file still has everything."""

    def __init__(self) -> None:
        super().__init__()
        self._installed = self._started = False
        self._bar: Any = None

    def replace_messages_of(self, logger: logging.Logger) -> None:
        """Take over what `logger` writes to the terminal."""
        for handler in logger.handlers:
            if isinstance(handler, logging.StreamHandler) and not isinstance(handler, logging.FileHandler):
                handler.filters.insert(0, self)
                self._installed = True

    def start(self) -> None:
        """Show the bar, when the first job is about to run."""
        self._started = True
        if self._installed:
            # A log file gets one line a minute.
            interval = 0 if sys.stderr.isatty() else 60
            layout = "{n_fmt} of {total_fmt} steps |{bar}| {elapsed} {desc:<32}"
            self._bar = tqdm(bar_format=layout, mininterval=interval, miniters=0, delay=0.1, leave=False)
            threading.Thread(target=self._tick, daemon=True).start()

    def _tick(self) -> None:
        """Keep the clock running, since one job can take minutes. A closed bar is disabled."""
        while not self._bar.disable:
            time.sleep(1)
            self._bar.update(0)

    def close(self) -> None:
        """Remove the bar, when the last job has ended."""
        if self._bar is not None:
            self._bar.close()

    def filter(self, record: logging.LogRecord) -> bool:
        """Move the bar, and say whether the record is still to be printed."""
        event = str(getattr(record, "event", "")).lower()
        if record.levelno >= logging.WARNING:
            if self._bar is not None:
                self._bar.clear()
            return True
        if not self._started:
            return event not in _OPENING_EVENTS and not str(record.msg).startswith(_OPENING_WORDS)
        fields = vars(record)
        if event == "job_info":
            self._bar.set_description_str(
                f"{fields['rule_name']} {fields['wildcards'].get('method', '')}", refresh=False
            )
            self._bar.update(0)
        elif event == "progress":
            self._bar.total = fields["total"]
            self._bar.update(fields["done"] - self._bar.n)
        return False
