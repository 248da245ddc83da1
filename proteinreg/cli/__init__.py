"""The command line. It only parses arguments; each command imports its work, so that `--help` answers at once."""

import atexit
import gc
import io
import logging
import os
import signal
import sys
from typing import Annotated, NoReturn

import typer

from proteinreg import __version__
from proteinreg.cli import annotate, benchmarks, families, indexes, searches
from proteinreg.errors import exit_on_error
from proteinreg.io.scratch import discard_unfinished

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)


def _show_version(asked: bool) -> None:
    if asked:
        print(__version__)
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Print the version.")] = False,
) -> None:
    """Remote protein homology detection with regularized neural networks."""


app.command()(annotate.annotate)
app.command()(searches.search)
app.command()(indexes.index)
app.command()(indexes.info)
app.command()(families.train)
app.command()(families.scan)
app.command()(benchmarks.init)
app.command()(benchmarks.presets)
app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})(benchmarks.run)
app.command()(benchmarks.evaluate)
app.command()(benchmarks.compare)


def _stop(number: int, _: object) -> NoReturn:
    """Exit at once. An exception could land inside a thread pool's lock, and end in a traceback or a hang."""
    discard_unfinished()
    os._exit(128 + number)


def main() -> None:
    """Run the command in `sys.argv`, and turn expected failures into a message and an exit status."""
    if not hasattr(signal, "SIGHUP"):
        sys.exit("proteinreg: error: it does not run on Windows. Install it under WSL.")
    atexit.register(gc.freeze)  # A last collection over all of torch's objects would take half a second.
    logging.basicConfig(format="proteinreg: %(message)s")
    logging.getLogger("proteinreg").setLevel(logging.INFO)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(stop) != signal.SIG_IGN:  # as under nohup
            signal.signal(stop, _stop)
    with exit_on_error():
        app(prog_name="proteinreg")
