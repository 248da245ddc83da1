"""The configs of the workflows that search a large file in parts, and that measure the search's sensitivity."""

from typing import Annotated, Literal

from pydantic import Field

from proteinreg.benchmark.config.benchmark import LISTED, FolderName, Workflow
from proteinreg.benchmark.config.sources import Source, sensitivity_sources, source
from proteinreg.embedding.model_files import DEFAULT_MODEL
from proteinreg.io.schema import Count, Positive, Section

ProblemName = Literal[
    "scope40-test", "proteins", "bacterium", "yeast", "scop40c", "scop40c-test", "reversed", "shuffled", "development"
]
Tool = Literal["proteinreg", "proteinreg-iterated", "phmmer", "jackhmmer", "mmseqs2"]
# On these, only false hits are counted.
NULL_PROBLEMS = ("scop40c", "scop40c-test", "reversed", "shuffled")


class Search(Section):
    """The `search` section: the files, the number of parts, and the options of the command."""

    queries: str = "queries.fa"
    targets: str = "swissprot"
    parts: Annotated[Count, Field(le=10_000)] = 16
    evalue: Positive = 1.0
    iterations: Annotated[Count, Field(le=10)] = 1
    inclusion: Positive = 1.0
    format: Literal["tsv", "blast", "tblout", "domtblout", "gff3", "a3m"] = "tsv"
    esm2: str = DEFAULT_MODEL
    skip_invalid: bool = False
    assume_protein: bool = False


class SearchWorkflow(Workflow):
    """The whole config of the preset `search`."""

    benchmark: FolderName = "search"
    search: Search = Search()

    @property
    def kind(self) -> str:
        """Which rules run."""
        return "search"

    def language_models(self) -> dict[str, list[int]]:
        """The encoder's model."""
        return {self.search.esm2: []}

    def sources(self) -> dict[str, Source]:
        """The queries and the targets."""
        sides = {"queries": self.search.queries, "targets": self.search.targets}
        return {f"sequences {side}": source(given, f"search.{side}") for side, given in sides.items()}


class Sensitivity(Section):
    """The `sensitivity` section."""

    problems: Annotated[list[ProblemName], *LISTED] = [
        "scope40-test",
        "proteins",
        "scop40c",
        "scop40c-test",
        "reversed",
        "shuffled",
    ]
    tools: Annotated[list[Tool], *LISTED] = ["proteinreg", "proteinreg-iterated", "phmmer", "jackhmmer", "mmseqs2"]
    most_queries: Count | None = None
    most_targets: Count | None = None
    esm2: str = DEFAULT_MODEL


class SensitivityWorkflow(Workflow):
    """The whole config of the preset `scope40`."""

    benchmark: FolderName = "scope40"
    sensitivity: Sensitivity = Sensitivity()

    @property
    def kind(self) -> str:
        """Which rules run."""
        return "sensitivity"

    @property
    def searches(self) -> list[tuple[str, str]]:
        """Each problem with each of its tools. The rivals' E-values are not at issue."""
        return [
            (problem, tool)
            for problem in self.sensitivity.problems
            for tool in self.sensitivity.tools
            if problem not in NULL_PROBLEMS or tool == "proteinreg"
        ]

    def language_models(self) -> dict[str, list[int]]:
        """The encoder's model."""
        return {self.sensitivity.esm2: []}

    def sources(self) -> dict[str, Source]:
        """The pinned files, in the order of `files.Files`."""
        return {f"pinned {number}": file for number, file in enumerate(sensitivity_sources())}
