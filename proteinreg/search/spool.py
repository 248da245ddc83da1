"""Hits wait on disk until a search or a scan ends, when they can be sorted and the database's size is known."""

import pickle
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from proteinreg.errors import ProteinregError
from proteinreg.io.files import digest, replacing


class Target(NamedTuple):
    """A protein that was hit."""

    id: str
    description: str
    sequence: str


class Entry(NamedTuple):
    """One copy of a domain in a target.

    Attributes:
        log_p, protein_log_p: The logs of how many matches as good an unrelated protein would have.
        copy, copies: Its number along the protein, counting from 1, and how many there are.
        is_best: Whether it is the protein's best copy.
        details: Whatever was stored with it.
    """

    target: Target
    log_p: float
    protein_log_p: float
    copy: int
    copies: int
    is_best: bool
    details: Any


@contextmanager
def temporary_database() -> Iterator[sqlite3.Connection]:
    """A database that lasts as long as the block. A full disk raises ProteinregError."""
    # With no name, it is a temporary file that goes away even if the process is killed.
    try:
        with closing(sqlite3.connect("", check_same_thread=False, isolation_level=None)) as database:
            database.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;")
            yield database
    except sqlite3.OperationalError as error:
        raise ProteinregError(
            f"could not write a temporary file ({error}). Set TMPDIR to a folder with room."
        ) from None


class Spool:
    """The hits of numbered queries or models, in an empty database."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        database.executescript(
            """
            CREATE TABLE targets (key TEXT PRIMARY KEY, id TEXT, description TEXT, sequence TEXT);
            CREATE TABLE hits (query, target, log_p, protein_log_p, copy, copies, is_best, details);
            CREATE INDEX by_query ON hits (query);
            """
        )

    def add(self, query: int, target: Target, protein_log_p: float, copies: Sequence[tuple[float, Any]]) -> None:
        """Keep the log p-value and the details of each copy, in their order along the protein."""
        key, best = digest(*target), min(range(len(copies)), key=lambda copy: copies[copy][0]) + 1
        self._database.execute("INSERT OR IGNORE INTO targets VALUES (?, ?, ?, ?)", (key, *target))
        self._database.executemany(
            "INSERT INTO hits VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            [
                (query, key, log_p, protein_log_p, copy, len(copies), copy == best, pickle.dumps(details))
                for copy, (log_p, details) in enumerate(copies, 1)
            ],
        )

    def entries(self, query: int, by_protein: bool = False) -> Iterator[Entry]:
        """The best first, or the best protein's copies first. The order does not depend on that of the targets."""
        order = "protein_log_p" if by_protein else "log_p"
        rows = self._database.execute(
            "SELECT target, log_p, protein_log_p, copy, copies, is_best, details FROM hits "
            f"JOIN targets ON key = target WHERE query = ? ORDER BY {order}, id, target, copy",
            (query,),
        )
        # A long protein may have thousands of copies, so its sequence stays out of the sort.
        last_key = target = None
        for key, *numbers, details in rows:
            if key != last_key or target is None:
                found = self._database.execute("SELECT id, description, sequence FROM targets WHERE key = ?", (key,))
                last_key, target = key, Target(*found.fetchone())
            yield Entry._make([target, *numbers, pickle.loads(details)])

    def save(self, path: Path) -> None:
        """Write it to a file, for another job of the same run to `absorb`."""
        with replacing(path) as scratch, closing(sqlite3.connect(scratch)) as copy:
            self._database.backup(copy)

    def absorb(self, path: Path) -> None:
        """Add the hits that `save` wrote."""
        self._database.execute("ATTACH ? AS other", (str(path),))
        self._database.executescript(
            "INSERT OR IGNORE INTO targets SELECT * FROM other.targets;"
            "INSERT INTO hits SELECT * FROM other.hits; DETACH other;"
        )


@contextmanager
def spooling(saved: Sequence[Path] = ()) -> Iterator[Spool]:
    """A spool that lasts as long as the block. It begins with the hits in the files that `Spool.save` wrote."""
    with temporary_database() as database:
        spool = Spool(database)
        for path in saved:
            spool.absorb(path)
        yield spool
