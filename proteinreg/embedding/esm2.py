"""The first blocks of ESM-2 (Lin et al. 2023), from its Hugging Face files.

`transformers` takes seconds to import and runs every block. This runs only the blocks that are read, and a test holds
the two equal. It is also the plain definition of what `integer_esm2` computes faster.
"""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from threading import Lock
from typing import NamedTuple

import torch
import torch.nn.functional as F
from safetensors import SafetensorError, safe_open
from torch import Tensor
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.utils.rnn import pad_sequence

from proteinreg.embedding.model_files import CONFIG, VOCABULARY, WEIGHTS
from proteinreg.errors import InputError

# The model was trained with 12% of its tokens zeroed, and scales the embeddings down to match.
_KEPT_TOKENS = 1 - 0.15 * 0.8
_ROTARY_BASE = 10_000
# torch may prefer cuDNN's attention, which builds a graph for each shape, and nearly every batch has a new one.
_BACKENDS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
# The choice belongs to the whole process, so threads must make and undo it in turn.
_CHOOSING_BACKEND = Lock()


class Parameters(NamedTuple):
    """The parameters of a normalization, or of a linear layer whose weight has the shape (inputs, outputs)."""

    weight: Tensor
    bias: Tensor


class Block(NamedTuple):
    """The parameters of one transformer block, in the order of their use."""

    attention_norm: Parameters
    query_key_value: Parameters
    attention_output: Parameters
    feed_forward_norm: Parameters
    intermediate: Parameters
    output: Parameters


class Esm2:
    """ESM-2 in plain torch.

    Args:
        folder: The model's Hugging Face files.
        depth: How many blocks to load.
        device: Where it runs.
        dtype: The precision of the products. Their sum, the residual stream, is always float32.

    Raises:
        InputError: The folder is damaged, holds another model, or has fewer blocks.
    """

    def __init__(self, folder: Path, depth: int, device: torch.device, dtype: torch.dtype = torch.float32) -> None:
        self._dtype = dtype
        try:
            self._load(folder, depth, device)
        except (OSError, ValueError, KeyError, SafetensorError) as error:
            raise InputError(f"{folder} is damaged or is not an ESM-2 model ({error}). Download it again.") from None

    def _load(self, folder: Path, depth: int, device: torch.device) -> None:
        config = json.loads((folder / CONFIG).read_text())
        if config["position_embedding_type"] != "rotary" or config.get("emb_layer_norm_before"):
            raise ValueError("it is another kind of ESM")
        if depth > config["num_hidden_layers"]:
            raise InputError(f"{folder} has {config['num_hidden_layers']} layers, so there is no layer {depth}.")
        self.heads, self.epsilon = config["num_attention_heads"], config["layer_norm_eps"]
        self._tokens = {token: i for i, token in enumerate((folder / VOCABULARY).read_text().split())}
        with safe_open(folder / WEIGHTS, "pt") as file:
            names = {_current_name(name): name for name in file.keys()}  # noqa: SIM118

            def read(name: str) -> Tensor:
                return file.get_tensor(names[name]).to(device, torch.float32)

            def norm(block: int, module: str) -> Parameters:
                return Parameters(*(read(f"encoder.layer.{block}.{module}.{part}") for part in ("weight", "bias")))

            def linear(block: int, *modules: str) -> Parameters:
                weight = torch.cat([read(f"encoder.layer.{block}.{module}.weight") for module in modules])
                bias = torch.cat([read(f"encoder.layer.{block}.{module}.bias") for module in modules])
                return Parameters(weight.t().contiguous().to(self._dtype), bias.to(self._dtype))

            self._embeddings = read("embeddings.word_embeddings.weight")
            if config["token_dropout"]:
                self._embeddings = self._embeddings * _KEPT_TOKENS
            self.blocks = [
                Block(
                    norm(block, "attention.LayerNorm"),
                    linear(block, "attention.self.query", "attention.self.key", "attention.self.value"),
                    linear(block, "attention.output.dense"),
                    norm(block, "LayerNorm"),
                    linear(block, "intermediate.dense"),
                    linear(block, "output.dense"),
                )
                for block in range(depth)
            ]

    def inputs(self, sequence: str) -> Tensor:
        """Make the first block's input, of shape (length + 2, width): a token is added at each end."""
        # J is the one letter that the vocabulary lacks.
        tokens = [self._tokens.get(token, self._tokens["X"]) for token in ("<cls>", *sequence, "<eos>")]
        return self._embeddings[torch.tensor(tokens, device=self._embeddings.device)]

    def rotary_angles(self, length: int) -> Tensor:
        """Compute how far each position turns each pair of a head's entries, in shape (length, head size / 2)."""
        size, device = self._embeddings.shape[1] // self.heads, self._embeddings.device
        rates = _ROTARY_BASE ** -(torch.arange(0, size, 2, device=device) / size)
        return torch.arange(length, device=device)[:, None] * rates

    @torch.no_grad()
    def layers(self, sequences: Sequence[str]) -> Iterator[list[Tensor]]:
        """Yield each block's outputs for each sequence, of shape (length, width), before any final normalization.

        The sequences are padded to one batch. Its other members can change the rounding of a sequence's features.
        """
        h = pad_sequence([self.inputs(sequence) for sequence in sequences], batch_first=True)
        lengths = [len(sequence) + 2 for sequence in sequences]
        mask = None
        if min(lengths) < max(lengths):
            mask = (torch.arange(max(lengths)) < torch.tensor(lengths)[:, None])[:, None, None].to(h.device)
        angles = self.rotary_angles(h.shape[1])[:, None, None]
        cos = torch.cat([angles.cos(), angles.cos()], -1).to(self._dtype)
        sin = torch.cat([-angles.sin(), angles.sin()], -1).to(self._dtype)
        for block in self.blocks:
            x = _linear(self._normalized(h, block.attention_norm), block.query_key_value)
            parts = x.unflatten(-1, (3, self.heads, -1))
            query_key, value = parts[:, :, :2], parts[:, :, 2]
            query, key = torch.addcmul(query_key * cos, query_key.roll(parts.shape[-1] // 2, -1), sin).unbind(2)
            attended = _attention(query.transpose(1, 2), key.transpose(1, 2), value.transpose(1, 2), mask)
            h = h + _linear(attended.transpose(1, 2).flatten(2), block.attention_output)
            x = _linear(self._normalized(h, block.feed_forward_norm), block.intermediate)
            h = h + _linear(F.gelu(x), block.output)
            yield [states[1 : length - 1] for states, length in zip(h, lengths, strict=True)]

    def _normalized(self, h: Tensor, norm: Parameters) -> Tensor:
        return F.layer_norm(h, h.shape[-1:], *norm, self.epsilon).to(self._dtype)


def _attention(query: Tensor, key: Tensor, value: Tensor, mask: Tensor | None) -> Tensor:
    if query.device.type == "cpu":
        return F.scaled_dot_product_attention(query, key, value, mask)
    with _CHOOSING_BACKEND, sdpa_kernel(_BACKENDS):
        return F.scaled_dot_product_attention(query, key, value, mask)


def _current_name(name: str) -> str:
    """Some versions of `transformers` save a normalization's parameters under older names."""
    return name.removeprefix("esm.").replace(".gamma", ".weight").replace(".beta", ".bias")


def _linear(x: Tensor, layer: Parameters) -> Tensor:
    return torch.addmm(layer.bias, x.flatten(0, 1), layer.weight).unflatten(0, x.shape[:2])
