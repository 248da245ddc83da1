"""Lines of GFF3, with the escapes that its specification asks for."""

from collections.abc import Mapping
from urllib.parse import quote

GFF3_HEADER = "##gff-version 3\n"
_ID_CHARACTERS = ".:^*$@!+_?-|"
_VALUE_CHARACTERS = _ID_CHARACTERS + " ()[]{}/#'<>"

# A tuple is a value of several words, such as Target's, within which spaces are escaped.
Attribute = str | tuple[str, ...] | None


def gff3_line(protein: str, kind: str, start: int, end: int, evalue: float, attributes: Mapping[str, Attribute]) -> str:
    """Describe one feature of a protein, with its E-value as its score. Empty attributes are left out."""
    text = ";".join(f"{key}={_escaped(value)}" for key, value in attributes.items() if value)
    return f"{quote(protein, _ID_CHARACTERS)}\tproteinreg\t{kind}\t{start}\t{end}\t{evalue:.3g}\t.\t.\t{text}\n"


def _escaped(value: str | tuple[str, ...]) -> str:
    if isinstance(value, str):
        return quote(value, _VALUE_CHARACTERS)
    return " ".join(quote(word, _ID_CHARACTERS) for word in value)
