"""What `proteinreg info` says of a model."""

from pathlib import Path

from proteinreg.detector.model import Model
from proteinreg.detector.scanning import model_files
from proteinreg.detector.validation import estimate_in_words
from proteinreg.errors import some_of


def contents_text(path: Path) -> str:
    """Describe a model, or each model in a folder. Raises InputError if the path is neither."""
    return "\n".join(_listed(_model_facts(Model.load(file))) for file in model_files(path))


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
