"""Saving a long run between epochs. Its random numbers depend only on the epoch, so it resumes to the same result."""

import logging
import time
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, Protocol

import torch
from torch import Tensor

from proteinreg.io.cache import ArrayCache

log = logging.getLogger(__name__)

SECONDS_BETWEEN = 60.0
_HISTORY = "history"


class Stateful(Protocol):
    """A network, trainer or optimizer whose state can be saved."""

    def state_dict(self) -> Mapping[str, Tensor]: ...

    def load_state_dict(self, state: Mapping[str, Tensor], /) -> Any: ...


class Checkpoint:
    """One run's saved state, kept in the folder `cache` under the hexadecimal `key`."""

    def __init__(self, cache: Path, key: str) -> None:
        self._cache, self._key = ArrayCache(cache / "checkpoints"), key

    def finish(
        self, epochs_from: Callable[[int], Iterator[dict[str, Tensor]]], **objects: Stateful
    ) -> dict[str, Tensor]:
        """Restore any saved state, and run the epochs that are left, saving about once a minute.

        Args:
            epochs_from: Trains from the given epoch on, and yields each epoch's measurements by name.
            objects: Everything that has state, under names that stay the same from one attempt to the next.

        Returns:
            Each measurement over all epochs, on the CPU.
        """
        saved: dict[str, dict[str, Tensor]] = {}
        for name, array in (self._cache.get(self._key) or {}).items():
            owner, _, entry = name.partition("/")
            saved.setdefault(owner, {})[entry] = torch.from_numpy(array)
        history = {name: list(rows) for name, rows in saved.pop(_HISTORY, {}).items()}
        for name, state in saved.items():
            objects[name].load_state_dict(state)
        if done := max(map(len, history.values()), default=0):
            log.info("Resuming a run after epoch %d.", done)
        last = time.monotonic()
        for values in epochs_from(done):
            for name, value in values.items():
                history.setdefault(name, []).append(value.cpu())
            if time.monotonic() - last >= SECONDS_BETWEEN:
                states = {name: stateful.state_dict() for name, stateful in objects.items()}
                self._save(states | {_HISTORY: _stacked(history)})
                last = time.monotonic()
        return _stacked(history)

    def discard(self) -> None:
        """Delete the saved state, once the run's outcome is known."""
        self._cache.discard(self._key)

    def _save(self, states: Mapping[str, Mapping[str, Tensor]]) -> None:
        flat = {f"{owner}/{name}": tensor for owner, state in states.items() for name, tensor in state.items()}
        self._cache.put(self._key, {name: tensor.detach().cpu().numpy() for name, tensor in flat.items()})


def _stacked(history: Mapping[str, list[Tensor]]) -> dict[str, Tensor]:
    return {name: torch.stack(rows) for name, rows in history.items()}
