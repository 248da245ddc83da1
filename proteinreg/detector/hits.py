"""A scan's hits. They wait on disk until the scan ends, when they can be sorted and the database's size is known."""

import math
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from typing import NamedTuple

from proteinreg.detector.profiles import Match
from proteinreg.errors import ProteinregError
from proteinreg.proteins.fasta import Record


class Hit(NamedTuple):
    """One copy of a domain.

    Attributes:
        model: The model's name.
        target, description: The protein's id, and the rest of its header.
        score: Minus log2 of the number of matches as good that an unrelated protein of this length would have.
        evalue: The number of false hits as good to expect in the whole scan.
        start, end: The copy's residues, counting from 1 and including both ends.
        evidence: `profile`, `network` or `both`.
        protein: The whole protein's sequence.
    """

    model: str
    target: str
    score: float
    evalue: float
    start: int
    end: int
    evidence: str
    description: str
    protein: str

    @property
    def sequence(self) -> str:
        """The copy's residues."""
        return self.protein[self.start - 1 : self.end]


class Spool:
    """A scan's matches and their proteins, in an empty SQLite database."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        database.executescript(
            """
            PRAGMA journal_mode = OFF;
            PRAGMA synchronous = OFF;
            CREATE TABLE ids (id TEXT PRIMARY KEY, line INT) WITHOUT ROWID;
            CREATE TABLE targets (number INTEGER PRIMARY KEY, id TEXT, description TEXT, protein TEXT);
            CREATE TABLE hits (model INT, log_p REAL, target INT, start INT, stop INT, evidence TEXT);
            """
        )

    def earlier_line(self, record: Record) -> int | None:
        """Note a record's id, and give the line where it first came, if this is not that line."""
        if self._database.execute("INSERT OR IGNORE INTO ids VALUES (?, ?)", (record.id, record.line)).rowcount:
            return None
        return int(self._database.execute("SELECT line FROM ids WHERE id = ?", (record.id,)).fetchone()[0])

    def add(self, record: Record, by_model: Sequence[Sequence[Match]]) -> None:
        """Keep a protein's matches, which are listed for each model."""
        if any(by_model):
            row = self._database.execute("INSERT INTO targets VALUES (NULL, ?, ?, ?)", record[:3]).lastrowid
            hits = [(model, m.log_p, row, *m[1:]) for model, matches in enumerate(by_model) for m in matches]
            self._database.executemany("INSERT INTO hits VALUES (?, ?, ?, ?, ?, ?)", hits)

    def hits(self, names: Sequence[str], size: float) -> Iterator[Hit]:
        """Model by model, the best first. The order does not depend on the file's."""
        rows = self._database.execute(
            "SELECT model, id, log_p, start, stop, evidence, description, protein FROM hits "
            "JOIN targets ON number = target ORDER BY model, log_p, id, start"
        )
        for model, target, log_p, start, *rest in rows:
            evalue = -size * math.expm1(-math.exp(min(log_p, 10)))
            yield Hit(names[model], target, -log_p / math.log(2), evalue, start + 1, *rest)


@contextmanager
def spooling() -> Iterator[Spool]:
    """A spool that lasts as long as the block. A full disk raises ProteinregError."""
    # With no name, the database is a temporary file that goes away even if the process is killed.
    try:
        with closing(sqlite3.connect("", check_same_thread=False)) as database:
            yield Spool(database)
    except sqlite3.OperationalError as error:
        raise ProteinregError(
            f"could not keep the hits in a temporary file ({error}). Set TMPDIR to a folder with room."
        ) from None
