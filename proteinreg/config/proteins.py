"""The config of a protein benchmark."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from proteinreg.config.benchmark import Benchmark
from proteinreg.config.methods import RIVALS, Family, Grid, family_of, parts_of
from proteinreg.config.plan import Variant
from proteinreg.config.settings import ProbeSettings
from proteinreg.config.sources import TASK_RULES, Source, source
from proteinreg.io.schema import Count, Positive, Section
from proteinreg.training.registry import PARTS
from proteinreg.training.settings import CnnSettings, HeadSettings

Sha256 = Annotated[str, Field(pattern="^[0-9a-f]{64}$")]

# A head's inputs are about seven times as long as one-hot ones, and it has two layers instead of four.
_HEAD_GRIDS: Grid = {
    "tau": [0.1, 0.3, 1.0, 3.0],
    "adv_epsilon": [1.0, 3.0, 10.0],
    "pgd_l2_epsilon": [1.0, 3.0, 10.0],
    "vat_epsilon": [1.0, 3.0, 10.0],
    "grad_lambda": [1.0, 10.0, 100.0],
    "grad_l2_lambda": [10.0, 100.0, 1000.0],
    "weight_decay": [0.0, 0.01, 0.1],
}


class Data(Section):
    source: str = "astral-1.67"
    sha256: Sha256 | None = None
    tasks: str = "superfamily_tasks_102"
    tuning_tasks: Count | None = None
    names: str | None = None
    negatives: Literal["family", "ratio"] = "family"
    per_class: Count = 50
    max_length: Count = 400


class Extension(Section):
    engine: Literal["psiblast", "jackhmmer", "none"] = "psiblast"
    database: str = "uniref50"
    sha256: Sha256 | None = None
    rounds: Count = 2
    evalue: Positive = 1e-3
    keep_close_copies: bool = False


class ProteinBenchmark(Benchmark):
    data: Data = Data()
    extension: Extension = Extension()
    training: CnnSettings = CnnSettings()
    esm2: HeadSettings = HeadSettings()
    keep_models: bool = False

    @property
    def experiment(self) -> str:
        return "scop167"

    @property
    def kind(self) -> str:
        return "proteins"

    def language_models(self) -> dict[str, list[int]]:
        layers: dict[str, list[int]] = {}
        for plan in map(self.plan, self.methods):
            for name in plan.values_of("model"):
                layers[name] = sorted({*layers.get(name, []), *plan.layers})
        return layers

    def sources(self) -> dict[str, Source]:
        data, extension = self.data, self.extension
        found = {"scop": source(data.source, "data.source", data.sha256)}
        if data.tasks not in TASK_RULES:
            found["task_list"] = source(data.tasks, "data.tasks")
        if data.names:
            found["names"] = source(data.names, "data.names")
        if extension.engine != "none":
            found["database"] = source(extension.database, "extension.database", extension.sha256)
        return found

    def workload(self, role: str) -> float:
        return 51 * self.data.per_class / 50

    def family(self, method: str) -> Family:
        return family_of(method)

    def defaults(self, method: str) -> Section:
        if method == "esm2_probe":
            return ProbeSettings(model=self.esm2.model, layer=self.esm2.layer)
        if method in RIVALS:
            return RIVALS[method].settings()
        return self.esm2 if family_of(method) == "head" else self.training

    def default_grid(self, method: str) -> Grid:
        if method in RIVALS:
            return dict(RIVALS[method].grid)
        grid = super().default_grid(method)
        if family_of(method) == "head":
            grid |= {name: values for name, values in _HEAD_GRIDS.items() if name in grid}
        return grid

    def variants(self, method: str) -> list[Variant]:
        """Only the one-hot network is augmented."""
        return super().variants(method) if family_of(method) == "cnn" else ["plain"]

    @model_validator(mode="after")
    def _fits_proteins(self) -> Self:
        if part := next((part for name in self.methods for part in parts_of(name) if PARTS[part].images_only), None):
            raise ValueError(f"methods: {part} is for images")
        if self.tuning.strategy == "sweep":
            raise ValueError("tuning.strategy: sweep is for images. Protein test tasks are scored at one setting")
        return self
