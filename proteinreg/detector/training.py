"""Training a detector on one family."""

import logging
from collections.abc import Sequence
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from proteinreg import __version__
from proteinreg.detector.background import Background, background_proteins
from proteinreg.detector.calibration import Calibration
from proteinreg.detector.family import LONGEST_MEMBER, LONGEST_NEGATIVE, Family, sampled_sequences
from proteinreg.detector.language import LanguageScorer
from proteinreg.detector.model import Model, Network
from proteinreg.detector.profiles import Profiles
from proteinreg.detector.recipe import PER_CLASS, Recipe
from proteinreg.detector.scorer import Scorer
from proteinreg.detector.validation import cross_validate
from proteinreg.embedding.store import Embeddings, Layer, RowSource
from proteinreg.io.cache import user_cache
from proteinreg.io.files import digest
from proteinreg.proteins.fasta import read_fasta
from proteinreg.runtime.devices import resolve_device
from proteinreg.runtime.workers import Workers, progress_bar, workers

log = logging.getLogger(__name__)

File = str | PathLike[str]
_CALIBRATED_AT_ONCE = 50


def train(
    family: File,
    *,
    negatives: File | None = None,
    database: File | None = None,
    features: str = "esm2",
    method: str | None = None,
    seed: int = 0,
    esm2: str | None = None,
    cache: File | None = None,
    device: str = "auto",
    threads: int | None = None,
    skip_invalid: bool = False,
    assume_protein: bool = False,
    progress: bool = False,
) -> Model:
    """Train a detector on one family, as `proteinreg train` does.

    Args:
        family: A file of the family's sequences, aligned or not.
        negatives: A file of proteins outside the family. They are used before the bundled background's.
        database: A file in which to search for more members of a small family.
        features: `esm2`, or `onehot`, which is weaker but needs no download.
        method: The regularizer, such as `none` or `adv_penalty+sn_proj`. By default, `sn_proj`.
        seed: One seed gives one model.
        esm2: Another ESM-2 model, by Hugging Face name or folder.
        cache: The folder for embeddings. By default, ~/.cache/proteinreg.
        device: Where ESM-2 runs: auto, cpu, cuda or cuda:N.
        threads: By default, all cores.
        skip_invalid: Leave out records with stray characters.
        assume_protein: Read sequences that look like nucleotides.
        progress: Show a progress bar on standard error.

    Returns:
        The model, named after the family's file.

    Raises:
        InputError: A file or an argument is wrong, or training diverged.
        ProteinregError: ESM-2 could not be downloaded.

    Example:
        >>> train("data/example/globins.fa", features="onehot").save("globins.model")
    """
    recipe, path = Recipe.of(features, method, seed, esm2), Path(family)
    if features == "esm2" and not cache:
        cache = user_cache()
    embeddings = Embeddings(resolve_device(device), Path(cache) if cache else None)
    read = partial(read_fasta, skip_invalid=skip_invalid, assume_protein=assume_protein)
    given = sampled_sequences(read(path, one_family=True), path, LONGEST_MEMBER)
    own_negatives = []
    if negatives:
        own_negatives = _other_than(given, sampled_sequences(read(Path(negatives)), Path(negatives), LONGEST_NEGATIVE))
    members = own = Family(given).varied(PER_CLASS)
    if database:
        members = own.extended(read(Path(database))).varied(PER_CLASS)
        log.info("%s added %d sequences to the family.", database, len(members.members) - len(own.members))
    profiles = Profiles.build(given + _other_than(given, members.members, quiet=True))
    background = Background.without_homologs(profiles)
    background = background._replace(negatives=(own_negatives + background.negatives)[:PER_CLASS])
    recipes = [recipe]
    if features == "esm2":
        recipes.append(Recipe.of("onehot", None, seed))  # The fast mode's prefilter.
    with workers(threads) as pool:
        proteins = [*members.members, *background.negatives, *background.calibration, *background.fragments]
        source = _embedded(proteins, recipe, embeddings, pool, progress) if features == "esm2" else embeddings.rows
        scorers = list(pool.map(lambda each: each.fit(members, background.negatives, source), recipes))
        networks = [calibrated(scorer, background, source, pool) for scorer in scorers]
        estimate = cross_validate(own, recipe, background, source, pool.map)
    about: dict[str, Any] = {
        "proteinreg": __version__,
        "features": features,
        "method": recipe.method,
        "settings": recipe.settings,
        "seed": seed,
        "family": {"file": path.name, "sequences": len(given), "digest": digest(given)},
        "added_from_database": len(members.members) - len(own.members),
        "own_negatives": min(len(own_negatives), PER_CLASS),
        "background": {"digest": digest(background_proteins()), "calibrated_on": len(background.calibration)},
        "cross_validation": estimate,
    }
    return Model(path.name.partition(".")[0] or "family", about, profiles, *networks)


def calibrated(scorer: Scorer, background: Background, source: RowSource, pool: Workers) -> Network:
    """The scorer with the null distributions of its best scores in the background."""

    def on(proteins: Sequence[str]) -> Calibration:
        batches = (proteins[at : at + _CALIBRATED_AT_ONCE] for at in range(0, len(proteins), _CALIBRATED_AT_ONCE))
        best = np.concatenate(list(pool.map(lambda batch: scorer.best(batch, source), batches)))
        return Calibration.fit(best, np.array([len(protein) for protein in proteins]), scorer.window)

    sees_context = isinstance(scorer, LanguageScorer)
    return Network(scorer, on(background.calibration), on(background.fragments) if sees_context else None)


def _other_than(family: Sequence[str], sequences: Sequence[str], quiet: bool = False) -> list[str]:
    kept = [sequence for sequence in sequences if sequence not in family]
    if len(kept) < len(sequences) and not quiet:
        log.warning("warning: %d negatives are also in the family, and were left out.", len(sequences) - len(kept))
    return kept


def _embedded(proteins: list[str], recipe: Recipe, embeddings: Embeddings, pool: Workers, shown: bool) -> RowSource:
    """Training reads each protein's rows several times, so they stay in memory."""
    layer, rows = Layer.of(recipe.settings["model"], recipe.settings["layer"]), {}
    missing = {protein for protein in proteins if not embeddings.holds(protein, layer)}
    if len(missing.intersection(background_proteins())) > PER_CLASS:
        log.info("Embedding the background. That takes a few minutes on a CPU, and is done only once.")
    with progress_bar("embedding", sum(map(len, missing)), shown) as bar:
        for protein, found in zip(proteins, pool.map(lambda p: embeddings.rows(p, layer), proteins), strict=True):
            rows[protein] = found
            if protein in missing:
                bar.update(len(protein))
    return lambda protein, _: rows[protein]
