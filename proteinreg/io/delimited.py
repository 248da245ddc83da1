"""Reading a table that a user wrote or exported, with a header row and tabs, commas, semicolons or spaces."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from proteinreg.errors import InputError
from proteinreg.io.text import read_lines

_MOST_TITLE_LINES = 1000


def read_rows(path: Path, columns: Sequence[str], optional: Sequence[str] = ()) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row's line number and its cells in those columns. Case and spaces in the header do not matter."""
    lines = enumerate((line.replace("\0", "") for line in read_lines(path)), 1)
    top = list(islice(lines, _MOST_TITLE_LINES))
    start, first = _header(top, columns, path)
    delimiter = next((mark for mark in "\t;,|" if mark in first), " ")
    rest = (line if delimiter != " " else line.strip() for _, line in chain(top[start:], lines))
    # Ids in our own tab-separated files may begin with a quote, so quotes count only if the header has them too.
    quote = None if delimiter == "\t" and '"' not in first else '"'
    reader = csv.reader(chain([first.lstrip("# ")], rest), delimiter=delimiter, skipinitialspace=True, quotechar=quote)
    try:
        header = [name.strip().lower() for name in next(reader)]
        for name in (*columns, *optional):
            if header.count(name.lower()) > 1 or (name in columns and name.lower() not in header):
                raise InputError(f"{path}: needs one column named {name}. Its columns are: {', '.join(header)[:300]}.")
        places = {name: header.index(name.lower()) for name in (*columns, *optional) if name.lower() in header}
        for cells in reader:
            number = start + reader.line_num - 1
            if not any(map(str.strip, cells)) or (len(cells) != len(header) and cells[0].startswith("#")):
                continue
            if any(map(str.strip, cells[len(header) :])):
                raise InputError(f"{path}: line {number} has {len(cells)} cells, but the header has {len(header)}.")
            yield number, {name: _unquoted(cells[at].strip()) if at < len(cells) else "" for name, at in places.items()}
    except csv.Error as error:
        raise InputError(f"{path}: line {start + reader.line_num - 1} is not a row of a table ({error}).") from None


def _header(top: list[tuple[int, str]], columns: Sequence[str], path: Path) -> tuple[int, str]:
    """The first line whose cells name every column, so that titles and comments can lie above it."""
    for separators in ("\t;,|", " "):
        for number, line in top:
            cells = {cell.strip(' #"\n') for cell in re.split(f"[{separators}]", line.lower())}
            if cells.issuperset(name.lower() for name in columns):
                return number, line
    for number, line in top:
        if line.strip(" \t\n,;") and not line.lower().startswith(("#", "sep=", '"sep=')):
            return number, line
    raise InputError(f"{path}: the file is empty. It needs the columns {', '.join(columns)}.")


def _unquoted(cell: str) -> str:
    return cell[1:-1].replace('""', '"') if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell
