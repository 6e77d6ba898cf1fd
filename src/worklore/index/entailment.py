"""Does one sentence contradict another, or follow from it? A small local model, from the `semantic` extra.

It is run with numpy, because the gate needs an inner layer as well as the answer. It is a DeBERTa encoder, whose
attention adds to each score what the two tokens make of the distance between them. The weights are mapped, not read,
and two thirds of the file are a table of words of which only a few rows are ever touched.
"""

import json
import math
import mmap
import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from worklore import settings, state
from worklore.index import numeric, vectors

MODEL = "cross-encoder/nli-deberta-v3-xsmall"
REVISION = "a150876415327c80daeff35ca6f68f5ed8cf5c24"  # the code below and the gate's weights fit this one
WEIGHTS = "model.safetensors"
TOKENIZER = "tokenizer.json"
LAYERS = 12
HEADS = 6
HEAD_SIZE = 64
LONGEST = 62  # tokens of one sentence. Up to 128 in all, the model knows each distance exactly.
NO_DISTANCE = 256  # the row of the table of distances that a token has to itself
Array = Any
_left_out = ContextVar("left_out", default=False)


class Entailment(NamedTuple):
    """What a premise makes of a claim, as logarithms of three chances that add up to one."""

    contradicted: float
    entailed: float
    neutral: float


class Comparison(NamedTuple):
    of_second: Entailment  # what the first sentence makes of it
    of_first: Entailment
    impression: list[float]  # the mean state before the last layer, which tells more than the three chances do


class EntailmentModel:
    def __init__(self, weights: str, tokenizer: str) -> None:
        from tokenizers import Tokenizer

        self._numpy = numeric.numpy()
        self._tensors = self._mapped(weights)
        self._tokenizer = Tokenizer.from_file(tokenizer)
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._opening = self._tokenizer.token_to_id("[CLS]")
        self._separator = self._tokenizer.token_to_id("[SEP]")

    def compare(self, first: str, second: str) -> Comparison:
        one = self._ids(first)
        other = self._ids(second)
        both_ways = self._numpy.array([[self._opening, *one, *other], [self._opening, *other, *one]])
        *_, inner, last = self._layers(both_ways)
        of_second, of_first = self._classify(last).tolist()
        return Comparison(Entailment(*of_second), Entailment(*of_first), inner.mean(axis=(0, 1)).tolist())

    def _ids(self, text: str) -> list[int]:
        ids = self._tokenizer.encode(text[:1000], add_special_tokens=False).ids
        return [*ids[:LONGEST], self._separator]

    def _mapped(self, path: str) -> dict[str, Array]:
        """A safetensors file is the length of a JSON header, that header, and the numbers."""
        with open(path, "rb") as file:
            data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        numbers_at = 8 + int.from_bytes(data[:8], "little")
        tensors = {}
        for name, about in json.loads(data[8:numbers_at]).items():
            if about.get("dtype") == "F32":
                offset = numbers_at + about["data_offsets"][0]
                flat = self._numpy.frombuffer(data, "<f4", math.prod(about["shape"]), offset)
                tensors[name.removeprefix("deberta.")] = flat.reshape(about["shape"])
        return tensors

    def _layers(self, ids: Array) -> Iterator[Array]:
        """The state of each token after each layer."""
        length = ids.shape[1]
        states = self._norm("embeddings.LayerNorm", self._tensors["embeddings.word_embeddings.weight"][ids])
        within_reach = self._tensors["encoder.rel_embeddings.weight"][NO_DISTANCE - length + 1 : NO_DISTANCE + length]
        distances = self._norm("encoder.LayerNorm", within_reach)[None]
        for number in range(LAYERS):
            layer = f"encoder.layer.{number}"
            attended = self._attend(f"{layer}.attention.self", states, distances)
            states = self._add_and_norm(f"{layer}.attention.output", attended, states)
            widened = self._gelu(self._linear(f"{layer}.intermediate.dense", states))
            states = self._add_and_norm(f"{layer}.output", widened, states)
            yield states

    def _attend(self, name: str, states: Array, distances: Array) -> Array:
        queries = self._by_head(f"{name}.query_proj", states)
        keys = self._by_head(f"{name}.key_proj", states)
        values = self._by_head(f"{name}.value_proj", states)
        query_by_distance = queries @ self._by_head(f"{name}.key_proj", distances).swapaxes(2, 3)
        key_by_distance = keys @ self._by_head(f"{name}.query_proj", distances).swapaxes(2, 3)
        length = states.shape[1]
        asking, asked = self._numpy.indices((length, length))
        distance = asking - asked + length - 1
        scores = queries @ keys.swapaxes(2, 3)
        scores += query_by_distance[:, :, asking, distance]
        scores += key_by_distance[:, :, asked, distance]
        shares = self._numpy.exp(self._log_shares(scores / math.sqrt(3 * HEAD_SIZE)))
        return (shares @ values).swapaxes(1, 2).reshape(states.shape)

    def _classify(self, states: Array) -> Array:
        pooled = self._gelu(self._linear("pooler.dense", states[:, 0]))
        return self._log_shares(self._linear("classifier", pooled))

    def _by_head(self, name: str, states: Array) -> Array:
        return self._linear(name, states).reshape(*states.shape[:2], HEADS, HEAD_SIZE).swapaxes(1, 2)

    def _add_and_norm(self, name: str, change: Array, states: Array) -> Array:
        return self._norm(f"{name}.LayerNorm", states + self._linear(f"{name}.dense", change))

    def _linear(self, name: str, states: Array) -> Array:
        rows = states.reshape(-1, states.shape[-1])  # one large product is quicker than one for each sentence
        result = rows @ self._tensors[f"{name}.weight"].T + self._tensors[f"{name}.bias"]
        return result.reshape(*states.shape[:-1], -1)

    def _norm(self, name: str, states: Array) -> Array:
        centred = states - states.mean(axis=-1, keepdims=True)
        spread = self._numpy.sqrt((centred * centred).mean(axis=-1, keepdims=True) + 1e-7)
        return centred / spread * self._tensors[f"{name}.weight"] + self._tensors[f"{name}.bias"]

    def _gelu(self, x: Array) -> Array:
        """By the usual approximation, since numpy has no error function."""
        return 0.5 * x * (1 + self._numpy.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x * x * x)))

    def _log_shares(self, scores: Array) -> Array:
        lowered = scores - scores.max(axis=-1, keepdims=True)
        return lowered - self._numpy.log(self._numpy.exp(lowered).sum(axis=-1, keepdims=True))


def _record() -> Path:
    return settings.home("data") / "entailment-model.json"


def _paths() -> dict[str, str]:
    """Where each of the model's files is, by its name in the hub."""
    return state.load(_record(), dict[str, str])


def is_fetched() -> bool:
    paths = _paths()
    return all(os.path.exists(paths.get(name, "")) for name in (WEIGHTS, TOKENIZER))


def fetch() -> str | None:
    """Get the model into the Hugging Face cache. Returns a remark if that fails."""
    if not vectors.installed():
        return None
    if not is_fetched():
        try:
            state.save(_record(), vectors.download(MODEL, (WEIGHTS, TOKENIZER), REVISION))
        except Exception as error:  # the hub's client raises errors of several libraries
            return (
                f"The entailment model {MODEL} could not be fetched ({type(error).__name__}). "
                "Contradictions are found by rules meanwhile."
            )
    if reader() is None:
        return f"The entailment model does not load. Delete {Path(_paths()[WEIGHTS]).parents[2]} and harvest again."
    return None


@contextmanager
def left_out() -> Iterator[None]:
    """Within this there is no reader, for callers that cannot wait half a second for it to load."""
    token = _left_out.set(True)
    try:
        yield
    finally:
        _left_out.reset(token)


def reader() -> EntailmentModel | None:
    if _left_out.get() or not is_fetched():
        return None
    paths = _paths()
    return _load(paths[WEIGHTS], paths[TOKENIZER])


@cache
def _load(weights: str, tokenizer: str) -> EntailmentModel | None:
    """Once in a process, which keeps the model warm in a server."""
    try:
        return EntailmentModel(weights, tokenizer)
    except Exception:  # the extra was removed, or the files are damaged; `harvest` says so
        return None
