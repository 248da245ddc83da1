"""What `search` and `scan` return."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Generic, Literal, TypeVar

from proteinreg.hits.hit import Hit, Query, Target

AnyHit = TypeVar("AnyHit", bound=Hit, covariant=True)


@dataclass(frozen=True)
class Results(Generic[AnyHit]):
    """A finished search or scan. Its hits are on disk, and can be read any number of times.

    Attributes:
        kind: `query` for a search, and `family` for a scan.
        queries: The queries or the models, in their order, including those without hits.
        read: Gives the hits of the query of that number. Its second argument is the `by_protein` of `by_query`.
        targets: The names of the targets' files.
        database_size: The number of proteins that the E-values are for.
        threshold: The E-value up to which hits are reported, or None if all are.
    """

    kind: Literal["query", "family"]
    queries: Iterable[Query | Target]
    read: Callable[[int, bool], Iterator[AnyHit]]
    targets: str
    database_size: float
    threshold: float | None

    @property
    def query_count(self) -> int:
        """The number of queries."""
        return sum(1 for _ in self.queries)

    def by_query(self, by_protein: bool = False) -> Iterator[tuple[Query, Iterator[AnyHit]]]:
        """Yield each query with its hits, the best first. With `by_protein`, a target's copies come together."""
        for number, query in enumerate(self.queries):
            yield query if isinstance(query, Query) else Query(*query[:3]), self.read(number, by_protein)


class Hits(Iterator[AnyHit]):
    """The hits of a search or a scan, which runs when the first hit is asked for.

    Attributes:
        run: Writers need more than the hits, so they enter this instead of iterating.
        has_several_queries: Tells a writer before the run. It says no if the queries come from a pipe.
    """

    def __init__(
        self, run: AbstractContextManager[Results[AnyHit]], has_several_queries: Callable[[], bool] = lambda: False
    ) -> None:
        self.run, self.has_several_queries = run, has_several_queries
        self._hits = _each_hit(run)

    def __next__(self) -> AnyHit:
        return next(self._hits)


def _each_hit(run: AbstractContextManager[Results[AnyHit]]) -> Iterator[AnyHit]:
    with run as results:
        for _, hits in results.by_query():
            yield from hits
