"""The config of a benchmark on images: classifiers, or GANs."""

from typing import Any, Literal, Self

from pydantic import field_validator, model_validator

from proteinreg.benchmark.config.benchmark import Benchmark, FolderName, dotted
from proteinreg.benchmark.config.image_sources import image_sources
from proteinreg.benchmark.config.methods import Grid, kind_of, strength_grid
from proteinreg.benchmark.config.own_methods import SCORER_KINDS
from proteinreg.benchmark.config.sources import Source
from proteinreg.images.settings import Dataset
from proteinreg.io.schema import Count, Natural, Section
from proteinreg.training.settings import GanSettings, ImageSettings

# Digits stand larger perturbations than photographs do. Any other strength has the proteins' grid.
_DIGIT_GRIDS: Grid = {
    "weight_decay": [1e-4, 3e-4, 1e-3, 3e-3, 1e-2, 3e-2],
    "tau": [1.0, 1.4, 1.8, 2.5, 4.0],
    "grad_l2_lambda": [0.1, 0.3, 1.0, 3.0, 10.0],
    "adv_epsilon": [0.03, 0.1, 0.3, 1.0, 3.0],
    "grad_lambda": [1e-3, 3e-3, 1e-2, 3e-2, 0.1],
    "pgd_linf_epsilon": [0.01, 0.03, 0.1, 0.3],
}
_PHOTOGRAPH_GRIDS: Grid = {
    "weight_decay": [1e-4, 2e-4, 5e-4, 1e-3, 2e-3],
    "tau": [0.6, 0.7, 0.8, 1.0, 1.2, 1.5, 2.0],
    "grad_l2_lambda": [0.003, 0.01, 0.03, 0.1, 0.3, 1.0],
    "grad_l1_lambda": [1e-4, 3e-4, 1e-3, 3e-3, 1e-2],
    "adv_epsilon": [0.003, 0.01, 0.03, 0.1, 0.3],
    "grad_lambda": [1e-4, 3e-4, 1e-3, 3e-3, 1e-2, 3e-2, 0.1, 0.3],  # The authors' README has 0.1.
    "pgd_l2_epsilon": [0.01, 0.03, 0.1, 0.3, 1.0],
}
_TRAINING_IMAGES = {"mnist": 60_000, "cifar10": 50_000, "digits": 1_297}


class Images(Section):
    """The `images` section: the dataset, and how many of its images go into each subset."""

    dataset: Dataset = "mnist"
    source: str | None = None
    train_size: Count | Literal["all"] = 300
    validation_size: Natural = 10_000
    test_size: Count = 10_000
    subsets: Count = 10


class OnImages(Benchmark):
    """The keys that the benchmarks of classifiers and of GANs share."""

    kind = "images"
    benchmark: FolderName = "images"
    images: Images = Images()

    @property
    def train_size(self) -> int:
        return _TRAINING_IMAGES[self.images.dataset] if self.images.train_size == "all" else self.images.train_size

    def sources(self) -> dict[str, Source]:
        found = image_sources(self.images.dataset, self.images.source)
        return {f"images {index}": source for index, source in enumerate(found)}

    def task_names(self, role: str) -> list[str]:
        if role == "test":
            return [f"subset{number + 1}" for number in range(self.images.subsets)]
        return ["subset0"] if self.images.validation_size else []

    def data_conditions(self) -> dict[str, Any]:
        return dotted("images", self.images.model_dump(include={"dataset", "train_size", "validation_size"}))

    @model_validator(mode="after")
    def _fits_images(self) -> Self:
        for name, own in self.own_methods.items():
            if own.kind in SCORER_KINDS:
                raise ValueError(
                    f"own_methods.{name}: `{own.kind}` is for proteins. Images take a regularizer, a projection or a "
                    "network"
                )
        for method in self.methods:
            if kind_of(method) != "cnn":
                raise ValueError(f"methods: {method} is for proteins")
            if not self.images.validation_size and self.plan(method).needs_tuning:
                raise ValueError(f"images.validation_size is 0, so {method} cannot be tuned")
        return self


class ImageBenchmark(OnImages):
    """A benchmark of image classifiers."""

    training: ImageSettings = ImageSettings()

    @field_validator("training", mode="before")
    @classmethod
    def _has_no_standardization(cls, given: Any) -> Any:
        if isinstance(given, dict) and "standardization" in given:
            raise ValueError(
                "standardization is no longer a setting. Delete it: pixels are always standardized by the dataset's "
                "fixed mean and deviation, as in the authors' code"
            )
        return given

    @property
    def experiment(self) -> str:
        """Name the paper's experiment on this dataset, size and network, if it has one."""
        size = {1000: "1k", 5000: "5k"}.get(self.train_size, self.train_size)
        if self.images.dataset == "cifar10":
            return f"cifar{size}_{self.training.network}"
        return f"{self.images.dataset}{size}" if self.training.network == "mnist_cnn" else ""

    def kind_of(self, method: str) -> str:
        return "image"

    def default_grid(self, method: str) -> Grid:
        """Tune each part's strength and then the learning rate. Weight decay is a part like any other."""
        suited = _PHOTOGRAPH_GRIDS if self.images.dataset == "cifar10" else _DIGIT_GRIDS
        strengths = strength_grid(self.built_in(method))
        grid = self._own_grid(method) | {name: suited.get(name, values) for name, values in strengths.items()}
        rates = self.training.learning_rates
        return grid | ({"learning_rate": list(rates)} if rates and self.tuning.strategy != "sweep" else {})

    @model_validator(mode="after")
    def _has_the_validation_images_it_needs(self) -> Self:
        if self.training.learning_rates and not self.images.validation_size:
            raise ValueError("training.learning_rates are chosen on validation images, but images.validation_size is 0")
        for plan in map(self.plan, self.methods):
            if any(plan.values_of("validate_every")) and not self.images.validation_size:
                raise ValueError("validate_every needs validation images, but images.validation_size is 0")
        return self

    @model_validator(mode="after")
    def _own_methods_train_in_float32(self) -> Self:
        for method in filter(self.own_parts, self.methods):
            if "bfloat16" in self.plan(method).values_of("precision"):
                raise ValueError(f"precision: {method} has your own code, which runs in float32. Give float32 or auto")
        return self


class GanBenchmark(OnImages):
    """A benchmark of GANs, whose critics the methods regularize."""

    gan: GanSettings = GanSettings()

    @field_validator("own_methods", "keep_models", mode="before")
    @classmethod
    def _is_not_given(cls, given: Any) -> Any:
        if given not in ({}, False):
            raise ValueError("is for classifiers of proteins or images, not for GANs")
        return given

    def kind_of(self, method: str) -> str:
        return "gan"

    def default_grid(self, method: str) -> Grid:
        return strength_grid(method)
