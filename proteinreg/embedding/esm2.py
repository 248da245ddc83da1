"""The first blocks of ESM-2 (Lin et al. 2023), from its Hugging Face files.

`transformers` takes seconds to import and runs every block. This runs the blocks that are read, on one sequence at a
time, so that no neighbour in a batch changes the rounding. A test holds the two equal.
"""

import json
from collections.abc import Iterator
from pathlib import Path

import torch
import torch.nn.functional as F
from safetensors import SafetensorError, safe_open
from torch import Tensor

from proteinreg.embedding.model_files import WEIGHTS
from proteinreg.errors import InputError

# The model was trained with 12% of its tokens zeroed, and scales the embeddings down to match.
_KEPT_TOKENS = 1 - 0.15 * 0.8
_ROTARY_BASE = 10_000


class Esm2:
    def __init__(self, folder: Path, depth: int, device: torch.device) -> None:
        try:
            config = json.loads((folder / "config.json").read_text())
            if config["position_embedding_type"] != "rotary" or config.get("emb_layer_norm_before"):
                raise ValueError("it is another kind of ESM")
            if depth > config["num_hidden_layers"]:
                raise InputError(f"{folder} has {config['num_hidden_layers']} layers, so there is no layer {depth}.")
            self._heads, self._epsilon = config["num_attention_heads"], config["layer_norm_eps"]
            self._tokens = {token: i for i, token in enumerate((folder / "vocab.txt").read_text().split())}
            with safe_open(folder / WEIGHTS, "pt") as file:
                names = {_usual(name): name for name in file.keys()}  # noqa: SIM118

                def read(name: str) -> Tensor:
                    return file.get_tensor(names[name]).to(device, torch.float32)

                def joined(block: int, *modules: str) -> tuple[Tensor, Tensor]:
                    weights = [read(f"encoder.layer.{block}.{module}.weight") for module in modules]
                    biases = [read(f"encoder.layer.{block}.{module}.bias") for module in modules]
                    return torch.cat(weights).t().contiguous(), torch.cat(biases)

                self._embeddings = read("embeddings.word_embeddings.weight") * (
                    _KEPT_TOKENS if config["token_dropout"] else 1
                )
                self._blocks = [
                    {
                        "first_norm": joined(block, "attention.LayerNorm"),
                        "attend": joined(block, *(f"attention.self.{part}" for part in ("query", "key", "value"))),
                        "mix": joined(block, "attention.output.dense"),
                        "second_norm": joined(block, "LayerNorm"),
                        "widen": joined(block, "intermediate.dense"),
                        "narrow": joined(block, "output.dense"),
                    }
                    for block in range(depth)
                ]
        except (OSError, ValueError, KeyError, SafetensorError) as error:
            raise InputError(f"{folder} is damaged or is not an ESM-2 model ({error}). Download it again.") from None

    @torch.no_grad()
    def layers(self, sequence: str) -> Iterator[Tensor]:
        """Each block's output for each residue, before any final normalization."""
        # J is the one letter that the vocabulary lacks.
        tokens = [self._tokens.get(token, self._tokens["X"]) for token in ("<cls>", *sequence, "<eos>")]
        h = self._embeddings[torch.tensor(tokens, device=self._embeddings.device)]
        size = h.shape[1] // self._heads
        rates = _ROTARY_BASE ** -(torch.arange(0, size, 2, device=h.device) / size)
        angles = torch.arange(len(h), device=h.device)[:, None, None, None] * rates
        cos, sin = torch.cat([angles.cos()] * 2, -1), torch.cat([-angles.sin(), angles.sin()], -1)
        for block in self._blocks:
            x = _affine(F.layer_norm(h, h.shape[1:], *block["first_norm"], self._epsilon), *block["attend"])
            parts = x.view(len(h), 3, self._heads, size)
            turned = torch.addcmul(parts[:, :2] * cos, parts[:, :2].roll(size // 2, -1), sin)
            query, key, value = (part.transpose(0, 1)[None] for part in (turned[:, 0], turned[:, 1], parts[:, 2]))
            attended = F.scaled_dot_product_attention(query, key, value)[0].transpose(0, 1).flatten(1)
            h = _affine(attended, *block["mix"]).add_(h)
            x = _affine(F.layer_norm(h, h.shape[1:], *block["second_norm"], self._epsilon), *block["widen"])
            h = _affine(F.gelu(x), *block["narrow"]).add_(h)
            yield h[1:-1]


def _usual(name: str) -> str:
    """Some versions of `transformers` save a normalization's parameters under older names."""
    return name.removeprefix("esm.").replace(".gamma", ".weight").replace(".beta", ".bias")


def _affine(x: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    return torch.addmm(bias, x, weight)
