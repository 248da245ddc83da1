"""A trained detector, and its file: safetensors, with JSON in its header. Loading it runs no code."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError, safe_open

from proteinreg.detector.calibration import Calibration, allowing_for_fragments
from proteinreg.detector.language import LanguageScorer
from proteinreg.detector.onehot import OneHotScorer
from proteinreg.detector.profiles import Match, Profiles
from proteinreg.detector.scorer import Scorer
from proteinreg.detector.windows import peaks
from proteinreg.embedding.store import Layer, RowSource
from proteinreg.errors import InputError
from proteinreg.io.files import replacing
from proteinreg.proteins.alphabet import known_residues

_FORMAT, _VERSION = "proteinreg model", 1
_LARGEST_FILE = 1 << 30
# The background has nothing so short, and a network's scores scatter widely there, so they count as no evidence.
_FEWEST_RESIDUES = 30
_CALIBRATIONS = "calibration", "on_fragments"


class Network(NamedTuple):
    """A scorer with its null distributions: on whole proteins and, for ESM-2, on fragments cut from them."""

    scorer: Scorer
    calibration: Calibration
    on_fragments: Calibration | None = None

    def matches(self, protein: str, source: RowSource, cutoff: float = np.inf) -> list[Match]:
        """The windows that stand out from their neighbours, or none if no log p-value is within `cutoff`."""
        spans, scores = self.scorer.along(protein, source)
        log_p = self.calibration.log_expected(scores, len(protein), self.scorer.window)
        if self.on_fragments:
            as_fragment = self.on_fragments.log_expected(scores, len(protein), self.scorer.window)
            log_p = allowing_for_fragments(log_p, as_fragment, len(protein))
        if known_residues(protein) < _FEWEST_RESIDUES:
            log_p = np.maximum(log_p, 0)
        if log_p.min() > cutoff:
            return []
        return [Match(float(log_p[i]), int(spans[i, 0]), int(spans[i, 1]), "network") for i in peaks(scores)]


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """A detector of one family, from `train` or `Model.load`.

    Attributes:
        name: Labels its hits.
        about: Its settings and provenance, for people to read. Nothing in it changes a score.
        profiles: The family's HMMER profiles.
        network: The network that scores every protein.
        prefilter: A one-hot network beside one on ESM-2. In the fast mode it chooses the proteins to embed.
    """

    name: str
    about: dict[str, Any]
    profiles: Profiles
    network: Network
    prefilter: Network | None = None

    @property
    def features(self) -> str:
        """`esm2` or `onehot`."""
        return self.network.scorer.features

    @property
    def layer(self) -> Layer | None:
        """The layer of ESM-2 that it reads, if any."""
        return self.network.scorer.layer if isinstance(self.network.scorer, LanguageScorer) else None

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model's file, whole or not at all."""
        with replacing(Path(path)) as scratch:
            scratch.write_bytes(self.to_bytes())

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        """Read a model's file. The model takes its name from the file's.

        Raises:
            InputError: The file is missing, damaged, of another kind or of a newer format.
        """
        file = Path(path)
        if not file.is_file():
            raise InputError(f"{file}: no such file.")
        try:
            if file.stat().st_size > _LARGEST_FILE:
                raise ValueError("it is far too large")
            with safe_open(file, "np") as stored:
                header = stored.metadata()["proteinreg"]
                document = json.loads(header)
                if document["format"] != _FORMAT:
                    raise ValueError("it is of another kind")
                if document["version"] > _VERSION:
                    raise InputError(f"{file} has format version {document['version']}; upgrade proteinreg to read it.")
                arrays = {name: stored.get_tensor(name) for name in stored.keys()}  # noqa: SIM118
            if document.pop("sha256") != _checksum(document, arrays):
                raise ValueError("its checksum is wrong")
            networks = {kind: _network(kind, arrays, **about) for kind, about in document["networks"].items()}
            network = networks.pop("esm2" if "esm2" in networks else "onehot")
            profiles = Profiles(arrays["profiles"].tobytes())
            return cls(file.stem, document["about"], profiles, network, networks.get("onehot"))
        except (SafetensorError, ValueError, KeyError, TypeError, IndexError, EOFError) as error:
            cause = f" ({error})" if type(error) is ValueError else ""
            raise InputError(f"{file} is damaged or is not a proteinreg model{cause}.") from None

    def to_bytes(self) -> bytes:
        """The content of the model's file."""
        arrays = {"profiles": np.frombuffer(self.profiles.text, np.uint8)}
        networks: dict[str, Any] = {}
        for scorer, *calibrations in filter(None, (self.network, self.prefilter)):
            kind, parts = scorer.features, dict(scorer.arrays)
            for table, calibration in zip(_CALIBRATIONS, filter(None, calibrations), strict=False):
                parts |= {f"{table}.{name}": array for name, array in calibration._asdict().items()}
            arrays |= {f"{kind}.{name}": np.ascontiguousarray(array) for name, array in parts.items()}
            networks[kind] = {"window": scorer.window}
            if isinstance(scorer, LanguageScorer):
                networks[kind]["layer"] = scorer.layer._asdict()
        document = {"format": _FORMAT, "version": _VERSION, "about": self.about, "networks": networks}
        header = json.dumps(document | {"sha256": _checksum(document, arrays)})
        return safetensors.numpy.save(arrays, {"proteinreg": header})


def _network(kind: str, arrays: Mapping[str, np.ndarray], window: int, layer: dict[str, Any] | None = None) -> Network:
    own = {name.removeprefix(f"{kind}."): array for name, array in arrays.items() if name.startswith(f"{kind}.")}
    calibrations = [
        Calibration(*(own.pop(f"{table}.{name}") for name in Calibration._fields))
        for table in _CALIBRATIONS
        if f"{table}.scores" in own
    ]
    return Network(LanguageScorer(own, window, Layer(**layer)) if layer else OneHotScorer(own, window), *calibrations)


def _checksum(document: dict[str, Any], arrays: Mapping[str, np.ndarray]) -> str:
    total = hashlib.sha256(json.dumps(document, sort_keys=True).encode())
    for name, array in sorted(arrays.items()):
        total.update(f"{name} {array.dtype} {array.shape}".encode() + array.tobytes())
    return total.hexdigest()
