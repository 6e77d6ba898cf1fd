"""What the encoders of BERT's family share, run with numpy.

The weights are mapped, not read: most of a file is a table of words, of which only a few rows are ever touched.
"""

import json
import math
import mmap
from typing import Any

from worklore.index import hub

Array = Any
_EMBEDDED = ("word", "position", "token_type")
_ATTENDING = ("query", "key", "value")


class Encoder:
    _heads: int
    _epsilon: float

    def __init__(self, weights: str, prefix: str = "") -> None:
        self._numpy = hub.numpy()
        self._tensors = self._mapped(weights, prefix)

    def _mapped(self, path: str, prefix: str) -> dict[str, Array]:
        """A safetensors file is the length of a JSON header, that header, and the numbers."""
        with open(path, "rb") as file:
            data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        numbers_at = 8 + int.from_bytes(data[:8], "little")
        tensors = {}
        for name, about in json.loads(data[8:numbers_at]).items():
            if about.get("dtype") == "F32":
                offset = numbers_at + about["data_offsets"][0]
                flat = self._numpy.frombuffer(data, "<f4", math.prod(about["shape"]), offset)
                tensors[name.removeprefix(prefix)] = flat.reshape(about["shape"])
        return tensors

    def _after_attention(self, layer: str, attended: Array, states: Array) -> Array:
        states = self._add_and_norm(f"{layer}.attention.output", attended, states)
        widened = self._gelu(self._linear(f"{layer}.intermediate.dense", states))
        return self._add_and_norm(f"{layer}.output", widened, states)

    def _mixed(self, scores: Array, values: Array) -> Array:
        mixed = (self._numpy.exp(self._log_shares(scores)) @ values).swapaxes(1, 2)
        return mixed.reshape(*mixed.shape[:2], -1)

    def _by_head(self, name: str, states: Array) -> Array:
        return self._linear(name, states).reshape(*states.shape[:2], self._heads, -1).swapaxes(1, 2)

    def _add_and_norm(self, name: str, change: Array, states: Array) -> Array:
        return self._norm(f"{name}.LayerNorm", states + self._linear(f"{name}.dense", change))

    def _linear(self, name: str, states: Array) -> Array:
        rows = states.reshape(-1, states.shape[-1])  # one large product is quicker than one for each sentence
        result = rows @ self._tensors[f"{name}.weight"].T + self._tensors[f"{name}.bias"]
        return result.reshape(*states.shape[:-1], -1)

    def _norm(self, name: str, states: Array) -> Array:
        centred = states - states.mean(axis=-1, keepdims=True)
        spread = self._numpy.sqrt((centred * centred).mean(axis=-1, keepdims=True) + self._epsilon)
        return centred / spread * self._tensors[f"{name}.weight"] + self._tensors[f"{name}.bias"]

    def _gelu(self, x: Array) -> Array:
        """By the usual approximation, since numpy has no error function."""
        return 0.5 * x * (1 + self._numpy.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x * x * x)))

    def _log_shares(self, scores: Array) -> Array:
        lowered = scores - scores.max(axis=-1, keepdims=True)
        return lowered - self._numpy.log(self._numpy.exp(lowered).sum(axis=-1, keepdims=True))


class MultilingualEncoder(Encoder):
    """A plain BERT."""

    _heads = 12
    _epsilon = 1e-12
    _LAYERS = 12
    _LONGEST = 128  # tokens, as it was trained

    def __init__(self, weights: str, tokenizer: str) -> None:
        from tokenizers import Tokenizer

        super().__init__(weights)
        self._tokenizer = Tokenizer.from_file(tokenizer)
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(self._LONGEST)

    def states(self, text: str) -> Array:
        """Of each token."""
        ids = self._tokenizer.encode(text).ids
        words, places, types = (self._tensors[f"embeddings.{each}_embeddings.weight"] for each in _EMBEDDED)
        states = self._norm("embeddings.LayerNorm", words[ids] + places[: len(ids)] + types[0])[None]
        for layer in (f"encoder.layer.{number}" for number in range(self._LAYERS)):
            queries, keys, values = (self._by_head(f"{layer}.attention.self.{each}", states) for each in _ATTENDING)
            scores = queries @ keys.swapaxes(2, 3) / math.sqrt(queries.shape[-1])
            states = self._after_attention(layer, self._mixed(scores, values), states)
        return states[0]
