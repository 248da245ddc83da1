"""A cached property for objects that belong to one thread."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

Value = TypeVar("Value")


class LazyProperty(Generic[Value]):
    """Python 3.11's `cached_property` has one lock for all instances, which makes threads take turns. This has none."""

    def __init__(self, compute: Callable[[Any], Value]) -> None:
        self._compute = compute

    def __get__(self, instance: Any, owner: type | None = None) -> Value:
        if instance is None:
            raise AttributeError(self._compute.__name__)
        vars(instance)[self._compute.__name__] = value = self._compute(instance)
        return value
