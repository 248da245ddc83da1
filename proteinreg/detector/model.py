"""A trained detector, and its file: safetensors, with JSON in its header. Loading it runs no code."""

import hashlib
import json
import shlex
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError, safe_open

from proteinreg.detector.calibration import Calibration
from proteinreg.detector.codes import CodeNetwork
from proteinreg.detector.given import holds_profiles
from proteinreg.detector.language import LanguageScorer
from proteinreg.detector.members import Members
from proteinreg.detector.onehot import OneHotScorer
from proteinreg.detector.profiles import Profiles
from proteinreg.detector.validation import estimate_in_words
from proteinreg.detector.window_network import WindowNetwork
from proteinreg.embedding.code_format import code_identity
from proteinreg.embedding.index import MANIFEST
from proteinreg.embedding.store import Layer
from proteinreg.errors import InputError
from proteinreg.hits.hit import Query
from proteinreg.io.files import output_file, replacing
from proteinreg.sequences.fasta import read_fasta

_FORMAT, _VERSION = "proteinreg model", 2
_LARGEST_FILE = 1 << 30
_CALIBRATIONS = "calibration", "on_fragments"


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """A detector of one family, from `train` or `Model.load`.

    Attributes:
        name: Labels its hits.
        about: Its settings and provenance, for people to read. Nothing in it changes a score.
        profiles: The family's HMMER profiles.
        members: Sequences to align hits with. Format 1 kept none, so there it is the profile's consensus.
        network: The network that scores every protein.
        prefilter: A one-hot network beside a head on ESM-2. In the fast mode it chooses the proteins to embed.
    """

    name: str
    about: dict[str, Any]
    profiles: Profiles
    members: Members
    network: CodeNetwork | WindowNetwork
    prefilter: WindowNetwork | None = None

    @property
    def features(self) -> str:
        """`esm2` or `onehot`."""
        return self.network.features

    @property
    def layer(self) -> Layer | None:
        """The layer of ESM-2 that its head reads, if it has one."""
        if isinstance(self.network, WindowNetwork) and isinstance(self.network.scorer, LanguageScorer):
            return self.network.scorer.layer
        return None

    @property
    def network_in_words(self) -> str:
        """A phrase that says what the network is."""
        if isinstance(self.network, CodeNetwork):
            return f"the ESM-2 codes of {len(self.network.members)} of its members"
        kind = f"a head on layer {self.layer.depth} of {self.layer.model}" if self.layer else "a one-hot network"
        return f"{kind}, trained by {self.about['method']}"

    @cached_property
    def as_query(self) -> Query:
        """The consensus that hits are aligned to, with a note on the model's origin and reach."""
        family = self.about["family"]
        origin = f"Made from {family['file']} (sequences: {family['sequences']}), with {self.network_in_words}."
        note = f"{origin} {estimate_in_words(self.about['cross_validation'])}"
        return Query(self.name, "consensus", self.profiles.consensus, note)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model's file, whole or not at all."""
        with replacing(output_file(path)) as scratch:
            scratch.write_bytes(self.to_bytes())

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        """Read a model's file. The model takes its name from the file's.

        Raises:
            InputError: The file is missing, damaged, of another kind or of a newer format.
        """
        file = Path(path)
        if (file / MANIFEST).is_file():
            raise InputError(f"{file} is an index, not a model. Give it as --targets.")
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
            return cls(file.stem, document["about"], *_parts(document, arrays, file))
        except (SafetensorError, ValueError, KeyError, TypeError, IndexError, EOFError) as error:
            cause = f" ({error})" if type(error) is ValueError else ""
            raise InputError(_next_step(file) or f"{file} is damaged or is not a proteinreg model{cause}.") from None

    def to_bytes(self) -> bytes:
        """The content of the model's file."""
        arrays = {"profiles": np.frombuffer(self.profiles.text, np.uint8)}
        networks: dict[str, Any] = {}
        for network in filter(None, (self.network, self.prefilter)):
            kind, about, parts = _stored(network)
            networks[kind] = about
            arrays |= {f"{kind}.{name}": np.ascontiguousarray(array) for name, array in parts.items()}
        members = {"names": self.members.names, "sequences": self.members.sequences}
        document = {
            "format": _FORMAT,
            "version": _VERSION,
            "about": self.about,
            "networks": networks,
            "members": members,
        }
        header = json.dumps(document | {"sha256": _checksum(document, arrays)})
        return safetensors.numpy.save(arrays, {"proteinreg": header})


def _stored(network: CodeNetwork | WindowNetwork) -> tuple[str, dict[str, Any], dict[str, np.ndarray]]:
    """A network's kind, what the header says of it, and its arrays."""
    if isinstance(network, CodeNetwork):
        return "codes", {"encoder": code_identity()}, network.arrays
    scorer, arrays = network.scorer, dict(network.scorer.arrays)
    for table, calibration in zip(_CALIBRATIONS, (network.calibration, network.on_fragments), strict=True):
        if calibration:
            arrays |= {f"{table}.{name}": array for name, array in calibration._asdict().items()}
    layer = {"layer": scorer.layer._asdict()} if isinstance(scorer, LanguageScorer) else {}
    return scorer.features, {"window": scorer.window} | layer, arrays


def _parts(
    document: dict[str, Any], arrays: Mapping[str, np.ndarray], file: Path
) -> tuple[Profiles, Members, CodeNetwork | WindowNetwork, WindowNetwork | None]:
    def own(kind: str) -> dict[str, np.ndarray]:
        return {name.removeprefix(f"{kind}."): array for name, array in arrays.items() if name.startswith(f"{kind}.")}

    profiles, kinds = Profiles(arrays["profiles"].tobytes()), document["networks"]
    listed = document.get("members", {"names": ["consensus"], "sequences": [profiles.consensus]})
    members = Members(listed["names"], listed["sequences"], profiles)
    if "codes" in kinds:
        if kinds["codes"]["encoder"] != code_identity():
            raise InputError(f"{file} holds the codes of another encoder. Upgrade proteinreg, or train it again.")
        return profiles, members, CodeNetwork.from_arrays(own("codes"), members.sequences), None
    networks = {kind: _window_network(own(kind), **about) for kind, about in kinds.items()}
    network = networks.pop("esm2" if "esm2" in networks else "onehot")
    return profiles, members, network, networks.get("onehot")


def _window_network(arrays: dict[str, np.ndarray], window: int, layer: dict[str, Any] | None = None) -> WindowNetwork:
    calibrations = [
        Calibration(*(arrays.pop(f"{table}.{name}") for name in Calibration._fields))
        for table in _CALIBRATIONS
        if f"{table}.scores" in arrays
    ]
    scorer = LanguageScorer(arrays, window, Layer(**layer)) if layer else OneHotScorer(arrays, window)
    return WindowNetwork(scorer, *calibrations)


def _next_step(file: Path) -> str | None:
    """What to do with a file that is the makings of a model."""
    first = f"Make one first: proteinreg train {shlex.quote(str(file))} -o FAMILY.model"
    with suppress(InputError):
        if holds_profiles(file):
            return f"{file} is a HMMER profile, not a model. {first}"
        next(read_fasta(file, quiet=True))
        return f"{file} holds sequences, not a model. {first}. For single sequences, use `proteinreg search`."
    return None


def _checksum(document: dict[str, Any], arrays: Mapping[str, np.ndarray]) -> str:
    total = hashlib.sha256(json.dumps(document, sort_keys=True).encode())
    for name, array in sorted(arrays.items()):
        total.update(f"{name} {array.dtype} {array.shape}".encode() + array.tobytes())
    return total.hexdigest()
