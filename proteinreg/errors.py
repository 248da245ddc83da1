"""Failures that are explained to the user, without a traceback."""

import math
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from difflib import get_close_matches


class ProteinregError(Exception):
    """Something outside the program failed: a download, an external tool, a cache."""

    exit_status = 1


class InputError(ProteinregError):
    """A file, setting or argument given by the user is wrong."""

    exit_status = 2


def suggestion(word: str, choices: Iterable[str]) -> str:
    """Write a sentence that names the nearest choice to a misspelt word, or else all of them."""
    known = list(choices)
    close = get_close_matches(word, known, n=1)
    return f"Did you mean {close[0]!r}?" if close else f"Choose from: {', '.join(known)}."


def some_of(names: Sequence[str], most: int = 5) -> str:
    """List the first few of `names` for a message, and say how many more there are."""
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


@contextmanager
def exit_on_error() -> Iterator[None]:
    """Turn expected failures into one message on stderr and an exit status."""
    try:
        yield
    except ProteinregError as error:
        print(f"proteinreg: error: {error}", file=sys.stderr)
        raise SystemExit(error.exit_status) from None
    except BrokenPipeError:
        # Python would complain again when it flushes standard output at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise SystemExit(1) from None
    except MemoryError:
        print("proteinreg: error: out of memory.", file=sys.stderr)
        raise SystemExit(1) from None
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        print(f"proteinreg: error: {where}{error.strerror or error}", file=sys.stderr)
        raise SystemExit(1) from None
    except KeyboardInterrupt:
        raise SystemExit(130) from None


def require_positive(name: str, value: float | None) -> None:
    """Raise an InputError unless a threshold or a size is a number above 0, or None."""
    if value is not None and not 0 < value < math.inf:
        raise InputError(f"{name} must be a number above 0, not {value}.")
