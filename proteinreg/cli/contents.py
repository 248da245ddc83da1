"""What a model or an index holds, in words."""

from pathlib import Path

from proteinreg.detector.model import Model
from proteinreg.detector.scanning import model_files
from proteinreg.detector.validation import estimate_in_words
from proteinreg.embedding.code_format import code_identity
from proteinreg.embedding.index import MANIFEST, Index
from proteinreg.embedding.model_files import DEFAULT_MODEL
from proteinreg.errors import some_of


def contents_text(path: Path) -> str:
    """Describe a model or an index for `proteinreg info`. Raises InputError if the path is neither."""
    if (path / MANIFEST).exists():
        return _listed(_index_facts(path))
    return "\n".join(_listed(_model_facts(Model.load(file))) for file in model_files(path))


def _index_facts(folder: Path) -> dict[str, str]:
    index = Index(folder, code_identity())
    size = sum(file.stat().st_size for file in folder.iterdir())
    facts = {
        "Index": str(folder),
        "Proteins": f"{index.proteins:,}",
        "Residues": f"{index.residues:,}",
        "Size": f"{size / 1e6:,.1f} MB, {size / max(index.residues, 1):.1f} bytes a residue",
        "Encoder": f"{code_identity()}, on {DEFAULT_MODEL}",
    }
    return facts | ({"Unfinished": some_of(index.unfinished)} if index.unfinished else {})


def _model_facts(model: Model) -> dict[str, str]:
    about, profiles = model.about, model.profiles
    origin = "yours" if about.get("profile_was_given") else "from an alignment by FAMSA"
    clusters = f", and {len(profiles) - 1} more for clusters of members" if len(profiles) > 1 else ""
    facts = {
        "Model": model.name,
        "Made by": f"proteinreg {about['proteinreg']}, from {about['family']['file']}",
        "Sequences": f"{about['family']['sequences']}, and {about.get('added_from_database', 0)} from a database",
        "Members": some_of(model.members.names),
        "Profile": f"{len(profiles.consensus)} columns, {origin}{clusters}",
        "Network": model.network_in_words,
        "Estimate": estimate_in_words(about["cross_validation"]),
    }
    several = f"The members form {about.get('groups')} groups that do not resemble one another."
    return facts | ({"Warning": several} if about.get("groups", 1) > 1 else {})


def _listed(facts: dict[str, str]) -> str:
    return "".join(f"{name + ':':<12}{value}\n" for name, value in facts.items())
