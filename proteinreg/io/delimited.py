"""Rows of tables: reading those that users write or export, and writing ours so that any reader gets them back."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

from proteinreg.errors import InputError
from proteinreg.io.text import read_lines

MOST_LINES = 5_000_000
_MOST_TITLE_LINES = 1000
_DELIMITERS = "\t;,| "
# pandas and R's read.delim treat a double quote specially. R's read.table adds the apostrophe and the hash.
_NEEDS_QUOTES = re.compile("[\t\n\r\"'#]")


def tsv_line(cells: Iterable[object]) -> str:
    """One row of a tab-separated table, with its newline. Only cells that a reader could mistake are quoted."""
    texts = map(str, cells)
    return "\t".join(_quoted(text) if _NEEDS_QUOTES.search(text) else text for text in texts) + "\n"


def read_rows(path: Path, columns: Sequence[str], optional: Sequence[str] = ()) -> Iterator[tuple[int, dict[str, str]]]:
    """Stream a table whose cells are parted by tabs, semicolons, commas, bars or spaces.

    Titles and comments may lie above the header, where case and surrounding spaces do not matter.

    Args:
        path: The file, as for `read_lines`.
        columns: The columns that it must have.
        optional: Columns that are returned if it has them.

    Yields:
        Each row's line number, and its cells by column.

    Raises:
        InputError: A column is missing or repeated, a row does not fit the header, or there are over `MOST_LINES`.
    """
    lines = (line.replace("\0", "") for line in read_lines(path))
    start, first, delimiter = _find_header(lines, columns, path)
    rows = map(str.strip, lines) if delimiter == " " else lines
    # Most programs write tabs without quoting, and a cell may then begin with a quote that never closes.
    quote = None if delimiter == "\t" and '"' not in first else '"'
    reader = csv.reader(chain([first], rows), delimiter=delimiter, skipinitialspace=True, quotechar=quote)
    try:
        header = [name.strip().lower() for name in next(reader)]
        places = _places(header, columns, optional, path)
        for cells in reader:
            number = start + reader.line_num - 1
            if number > MOST_LINES:
                raise InputError(f"{path}: more lines than the limit of {MOST_LINES:,}.")
            if not "".join(cells).strip() or (len(cells) != len(header) and cells[0].startswith("#")):
                continue
            if "".join(cells[len(header) :]).strip():
                raise InputError(f"{path}: line {number} has {len(cells)} cells, but the header has {len(header)}.")
            cells += [""] * (len(header) - len(cells))
            yield number, {name: _unquoted(cells[place].strip()) for name, place in places.items()}
    except csv.Error as error:
        raise InputError(f"{path}: line {start + reader.line_num - 1} is not a row of a table ({error}).") from None


def _find_header(lines: Iterator[str], columns: Sequence[str], path: Path) -> tuple[int, str, str]:
    """Read up to the first line that names every column. Returns its number, its text and its delimiter."""
    wanted = {name.lower() for name in columns}
    first_text = ""
    for number, line in enumerate(lines, 1):
        for delimiter in _DELIMITERS:
            cells = [cell.strip(' \t\xa0#"\n').lower() for cell in line.split(delimiter)]
            # A title may mention the columns among its words. A header parted by spaces is not a sentence.
            is_sentence = delimiter == " " and _reads_as_sentence(cells)
            if wanted.issubset(cells) and not is_sentence:
                return number, line.lstrip("# "), delimiter
        if not first_text and line.strip(" \t\n,;") and not line.lower().startswith(("#", "sep=", '"sep=')):
            first_text = line
        if number == _MOST_TITLE_LINES:
            break
    if not first_text:
        raise InputError(f"{path}: the file is empty. It needs the columns {', '.join(columns)}.")
    found = [cell.strip(' "\n').lower() for cell in re.split("[\t;,|]", first_text)]
    raise _wrong_columns(next((name for name in columns if name.lower() not in found), columns[0]), found, path)


def _reads_as_sentence(words: list[str]) -> bool:
    return not {"the", "and", "of", "by", "with"}.isdisjoint(words) or any(word.endswith((",", ":")) for word in words)


def _places(header: list[str], columns: Sequence[str], optional: Sequence[str], path: Path) -> dict[str, int]:
    places = {}
    for name in (*columns, *optional):
        count = header.count(name.lower())
        if count == 1:
            places[name] = header.index(name.lower())
        elif count > 1 or name in columns:
            raise _wrong_columns(name, header, path)
    return places


def _wrong_columns(name: str, header: list[str], path: Path) -> InputError:
    return InputError(f"{path}: needs one column named {name}. Its columns are: {', '.join(header)[:300]}.")


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def _unquoted(cell: str) -> str:
    if len(cell) > 1 and cell[0] == cell[-1] == '"':
        return cell[1:-1].replace('""', '"')
    return cell
