"""The config of the workflow that annotates a sheet of proteomes."""

from functools import cached_property
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from proteinreg.benchmark.config.benchmark import FolderName, Workflow, result_name
from proteinreg.benchmark.config.sources import SCOPE_SOURCES, Source, source
from proteinreg.embedding.model_files import DEFAULT_MODEL
from proteinreg.errors import InputError
from proteinreg.io.delimited import read_rows
from proteinreg.io.schema import Count, Positive, Section
from proteinreg.scop.scope import DEFAULT_EVALUE

_MOST_PROTEOMES = 10_000


class Annotate(Section):
    """The `annotate` section: the sheet, the number of parts, and the options of the command."""

    sheet: str = "proteomes.tsv"
    parts: Annotated[Count, Field(le=1000)] = 4
    library: str | None = None
    labels: str | None = None
    names: str | None = None
    evalue: Positive = DEFAULT_EVALUE
    format: Literal["tsv", "gff3"] = "tsv"
    esm2: str = DEFAULT_MODEL
    skip_invalid: bool = False
    assume_protein: bool = False


class AnnotationWorkflow(Workflow):
    """The whole config of the preset `annotate`."""

    kind = "annotate"
    benchmark: FolderName = "annotate"
    annotate: Annotate = Annotate()

    def language_models(self) -> dict[str, list[int]]:
        return {self.annotate.esm2: []}

    @cached_property
    def proteomes(self) -> dict[str, Source]:
        """The sheet's files, by the names that their results get."""
        sheet = Path(self.annotate.sheet).expanduser()
        proteomes: dict[str, Source] = {}
        spellings = set()
        for line, row in read_rows(sheet, ["name", "proteome"]):
            where = f"{sheet}: line {line}"
            name = result_name(row["name"], where)
            if len(proteomes) == _MOST_PROTEOMES:
                raise InputError(f"{sheet}: more proteomes than the limit of {_MOST_PROTEOMES:,}.")
            if name.casefold() in spellings:
                raise InputError(f"{where}: an earlier row has the name {name}, perhaps in another case. Rename one.")
            if not row["proteome"]:
                raise InputError(f"{where}: the column proteome is empty.")
            spellings.add(name.casefold())
            proteomes[name] = source(row["proteome"], where, folder=sheet.parent)
        if not proteomes:
            raise InputError(f"{sheet}: the sheet has no rows.")
        return proteomes

    def sources(self) -> dict[str, Source]:
        chosen = self.annotate
        if chosen.labels and not chosen.library:
            raise InputError("annotate.labels needs annotate.library, the library that it labels.")
        found = {f"sequences proteomes/{name}": file for name, file in self.proteomes.items()}
        for role, key in (("sequences library", "library"), ("labels", "labels"), ("names", "names")):
            if given := getattr(chosen, key):
                found[role] = source(given, f"annotate.{key}")
        if not chosen.library:
            found["sequences library"], found["families"] = SCOPE_SOURCES
        return found

    def local_files(self) -> list[str]:
        return [self.annotate.sheet, *super().local_files()]
