"""The config of a protein benchmark."""

from functools import cached_property
from typing import Self

from pydantic import model_validator

from proteinreg.benchmark.config.benchmark import Benchmark
from proteinreg.benchmark.config.methods import RIVALS, Family, Grid, family_of, parts_of
from proteinreg.benchmark.config.own_methods import SCORER_KINDS
from proteinreg.benchmark.config.plan import Variant
from proteinreg.benchmark.config.scop_data import Data, Extension
from proteinreg.benchmark.config.settings import CodeSettings, ProbeSettings
from proteinreg.benchmark.config.sources import REBUILT, Source, rebuilt_from, source
from proteinreg.io.schema import Section
from proteinreg.scop.tasks import Role
from proteinreg.training.registry import PARTS
from proteinreg.training.settings import CnnSettings, HeadSettings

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


# Where the rule `rebuild` puts the source scop167-rebuilt.
REBUILT_DOMAINS, REBUILT_NAMES = f"resources/{REBUILT}/{REBUILT}.fa", f"resources/{REBUILT}/names.txt"
# The mean length of the training sequences, where that of SCOP 1.67 is 1.
_STARTER_LENGTH = 0.6


class ProteinBenchmark(Benchmark):
    """Remote homology detection on held-out families."""

    data: Data = Data()
    extension: Extension = Extension()
    training: CnnSettings = CnnSettings()
    esm2: HeadSettings = HeadSettings()
    keep_models: bool = False

    @property
    def experiment(self) -> str:
        """The paper's Tables 3 and 8."""
        return "scop167"

    @property
    def kind(self) -> str:
        """Its rules are in proteins.smk."""
        return "proteins"

    def language_models(self) -> dict[str, list[int]]:
        """The models and layers that the heads and the probe read."""
        layers: dict[str, list[int]] = {}
        for plan in map(self.plan, self.methods):
            for name in plan.values_of("model"):
                layers[name] = sorted({*layers.get(name, []), *plan.layers})
        return layers

    @property
    def comparable_to_paper(self) -> bool:
        """It must score the paper's test tasks, with training sets of the paper's size, for as many epochs."""
        published = Data().listed_tasks()
        assert published
        same_tasks = self.data.listed_tasks() == published and self.task_names("test") == published[51:]
        return same_tasks and (self.data.per_class, self.data.max_length, self.training.epochs) == (50, 400, 300)

    def sources(self) -> dict[str, Source]:
        """The domains, and whichever of the labels, task list, names and database the config asks for."""
        data, extension = self.data, self.extension
        if data.source == REBUILT:
            found = {"scop": Source(REBUILT_DOMAINS), "names": Source(REBUILT_NAMES)}
            found |= {f"rebuilt {index}": file for index, file in enumerate(rebuilt_from())}
        else:
            found = {"scop": source(data.source, "data.source", data.sha256)}
        if data.labels:
            found["sequences"] = found.pop("scop")
            found["labels"] = source(data.labels, "data.labels")
        if data.has_task_list:
            found["task_list"] = source(data.tasks, "data.tasks")
        if data.names:
            found["names"] = source(data.names, "data.names")
        if extension.engine != "none":
            found["database"] = source(extension.database, "extension.database", extension.sha256)
        return found

    def task_names(self, role: str) -> list[str] | None:
        """They are known if the list of tasks is a file at hand."""
        if self._roles is None:
            return None
        return [name for name in self._roles if self._roles[name] == role]

    def task_count(self, role: str) -> int:
        """`data.only` limits even a guess."""
        count = super().task_count(role)
        return min(count, len(self.data.only)) if self.data.only else count

    def task_size(self, role: str) -> float:
        """The standard task has 50 SCOP domains of each class."""
        return self.data.per_class / 50 * (_STARTER_LENGTH if self.data.source == "starter" else 1)

    @cached_property
    def _roles(self) -> dict[str, Role] | None:
        listed = self.data.listed_tasks()
        return None if listed is None else self.data.roles(listed, self.tunes)

    def family(self, method: str) -> Family:
        """A method with a part of the user's own runs in plain PyTorch."""
        kinds = [own.kind for own in self.own_parts(method).values()]
        if not kinds:
            return family_of(method)
        return "own_scorer" if kinds[0] in SCORER_KINDS else "own_network"

    def defaults(self, method: str) -> Section:
        """The config's `training` or `esm2`, or a rival's own."""
        if self.family(method) == "own_scorer":
            return Section()
        if method == "esm2_probe":
            return ProbeSettings(model=self.esm2.model, layer=self.esm2.layer)
        if method == "esm2_codes":
            return CodeSettings(model=self.esm2.model)
        if method in RIVALS:
            return RIVALS[method].settings()
        return self.esm2 if family_of(method) == "head" else self.training

    def default_grid(self, method: str) -> Grid:
        """Rivals and ESM-2 heads have grids of their own."""
        if method in RIVALS:
            return dict(RIVALS[method].grid)
        grid = super().default_grid(method)
        if family_of(method) == "head":
            grid |= {name: values for name, values in _HEAD_GRIDS.items() if name in grid}
        return grid

    def variants(self, method: str) -> list[Variant]:
        """Only networks on one-hot input are augmented."""
        return super().variants(method) if self.family(method) in ("cnn", "own_network") else ["plain"]

    @model_validator(mode="after")
    def _fits_proteins(self) -> Self:
        for method in self.methods:
            for part in parts_of(self.built_in(method)):
                if PARTS[part].images_only:
                    raise ValueError(f"methods: {part} is for images")
        if self.tuning.strategy == "sweep":
            raise ValueError("tuning.strategy: sweep is for images. Protein test tasks are scored at one setting")
        return self
