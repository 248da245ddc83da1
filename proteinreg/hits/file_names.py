"""Naming a file after a query or a family."""

import re


class FileNames:
    """Makes names fit for files, and numbers those that repeat, even if only in another case."""

    def __init__(self) -> None:
        self._uses: dict[str, int] = {}

    def unused(self, wanted: str) -> str:
        """Return the nearest name to `wanted` that has not been given out."""
        first = name = re.sub(r"^\W|[^\w.+()-]", "_", wanted)[:60]
        while name.casefold() in self._uses:
            self._uses[first.casefold()] += 1
            name = f"{first}-{self._uses[first.casefold()]}"
        self._uses[name.casefold()] = 1
        return name
