"""The config's `data` and `extension`: which domains and tasks a protein benchmark has."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from proteinreg.benchmark.config.benchmark import Names
from proteinreg.benchmark.config.sources import REBUILT, TASK_LISTS, TASK_RULES, source
from proteinreg.errors import InputError, suggestion
from proteinreg.io.schema import Count, Positive, Section
from proteinreg.scop.astral import read_task_list
from proteinreg.scop.tasks import Role

Sha256 = Annotated[str, Field(pattern="^[0-9a-f]{64}$")]
EVERY_TASK = "all"
_PUBLISHED_TASKS = "superfamily_tasks_102"
_ARCHIVES = ("scop167-superfamily", "scop167-fold", ".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz", ".zip")


def published_list_holding(tasks: Sequence[str]) -> list[str] | None:
    """Find the bundled list of tasks that has all of `tasks`, if there is one."""
    lists = (read_task_list(path) for path in TASK_LISTS.values())
    return next((listed for listed in lists if set(tasks) <= set(listed)), None)


class Data(Section):
    """Where the domains come from, and how tasks are drawn from them."""

    source: str = REBUILT
    sha256: Sha256 | None = None
    labels: str | None = None
    tasks: str = _PUBLISHED_TASKS
    only: Names | None = None
    tuning_tasks: Count | None = None
    names: str | None = None
    negatives: Literal["family", "ratio"] = "family"
    per_class: Count = 50
    max_length: Count = 400

    @property
    def is_presplit(self) -> bool:
        """Whether the source, going by its name, holds tasks that are split already."""
        return self.source.endswith(_ARCHIVES) or Path(self.source).is_dir()

    @property
    def has_task_list(self) -> bool:
        """Whether `tasks` names a file. The published list, which is the default, has no bearing on labelled data."""
        return self.tasks not in (*TASK_RULES, EVERY_TASK) and not (self.labels and self.tasks == _PUBLISHED_TASKS)

    @property
    def has_own_names(self) -> bool:
        """Whether tasks may be named otherwise than by SCOP's codes."""
        return bool(self.labels) or self.is_presplit

    def listed_tasks(self) -> list[str] | None:
        """Read the list of tasks, or give None if it follows from the domains or is to be downloaded."""
        if not self.has_task_list:
            return None
        task_list = source(self.tasks, "data.tasks")
        return None if task_list.url else read_task_list(Path(task_list.path), any_names=self.has_own_names)

    def tuning_count(self, listed: Sequence[str]) -> int:
        """Count the tasks at the head of the list that are for tuning."""
        count = self.tuning_tasks or len(listed) // 2
        if not 0 < count < len(listed):
            raise InputError(
                f"data.tasks ({self.tasks}) gives {len(listed)} tasks, of which {count} would be for tuning "
                "(data.tuning_tasks). A benchmark needs a task to tune on and a task to test on. To run a few tasks, "
                "keep the whole list and name them in data.only."
            )
        return count

    def roles(self, listed: Sequence[str], tunes: bool) -> dict[str, Role]:
        """Give each task to run its role, in the list's order. `tunes` says whether any method is tuned."""
        count = self.tuning_count(listed)
        roles: dict[str, Role] = {name: "tune" if index < count else "test" for index, name in enumerate(listed)}
        if self.only is None:
            return roles
        for name in self.only:
            if name not in roles:
                raise InputError(f"data.only: {name} is not among the tasks. {suggestion(name, listed)}")
        if not tunes:
            return {name: "test" for name in listed if name in self.only}
        roles = {name: role for name, role in roles.items() if name in self.only}
        if len(set(roles.values())) < 2:
            raise InputError(
                f"data.only needs a tuning task, such as {listed[0]}, and a test task, such as {listed[-1]}, because "
                "some method is tuned. Or give every method's `settings`, or use the stored ones with "
                "`stored_settings: true`."
            )
        return roles


class Extension(Section):
    """How short sets of positives are filled."""

    engine: Literal["psiblast", "jackhmmer", "none"] = "psiblast"
    database: str = "swissprot"
    sha256: Sha256 | None = None
    rounds: Count = 2
    evalue: Positive = 1e-3
    keep_close_copies: bool = False
