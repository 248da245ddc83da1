"""The base class of checked settings, and the kinds of number that they hold."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field


def _no_booleans(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("Input should be a number")
    return value


_Number = BeforeValidator(_no_booleans)
Positive = Annotated[float, Field(gt=0, allow_inf_nan=False), _Number]
NonNegative = Annotated[float, Field(ge=0, allow_inf_nan=False), _Number]
Count = Annotated[int, Field(ge=1), _Number]
Natural = Annotated[int, Field(ge=0), _Number]


class Section(BaseModel):
    """A group of settings that cannot be changed, and refuses names it does not know."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    @classmethod
    def from_settings(cls, settings: Mapping[str, Any]) -> Self:
        """Pick this class's own settings out of a run's."""
        return cls(**{name: value for name, value in settings.items() if name in cls.model_fields})
