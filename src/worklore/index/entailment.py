"""Does one sentence contradict another, or follow from it? A small local model, from the `semantic` extra.

It is run with numpy, because the gate needs an inner layer as well as the answer. It is a DeBERTa encoder, whose
attention adds to each score what the two tokens make of the distance between them.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from worklore.index.encoder import Array, Encoder
from worklore.index.hub import HubModel
from worklore.index.vocabulary import Vocabulary

# The code below and the gate's weights fit this revision.
MODEL = HubModel(
    "cross-encoder/nli-deberta-v3-xsmall", "a150876415327c80daeff35ca6f68f5ed8cf5c24", "model.safetensors", "entailment"
)
LAYERS = 12
HEAD_SIZE = 64
LONGEST = 62  # tokens of one sentence. Up to 128 in all, the model knows each distance exactly.
NO_DISTANCE = 256  # the row of the table of distances that a token has to itself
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


class EntailmentModel(Encoder):
    _heads = 6
    _epsilon = 1e-7

    def __init__(self, weights: str, tokenizer: str) -> None:
        super().__init__(weights, prefix="deberta.")
        self._vocabulary = Vocabulary(tokenizer)
        self._opening = self._vocabulary.id_of("[CLS]")
        self._separator = self._vocabulary.id_of("[SEP]")

    def compare(self, first: str, second: str) -> Comparison:
        one = self._ids(first)
        other = self._ids(second)
        both_ways = self._numpy.array([[self._opening, *one, *other], [self._opening, *other, *one]])
        *_, inner, last = self._layers(both_ways)
        of_second, of_first = self._classify(last).tolist()
        return Comparison(Entailment(*of_second), Entailment(*of_first), inner.mean(axis=(0, 1)).tolist())

    def _ids(self, text: str) -> list[int]:
        ids = self._vocabulary.ids(text[:1000])
        return [*ids[:LONGEST], self._separator]

    def _layers(self, ids: Array) -> Iterator[Array]:
        """The state of each token after each layer."""
        length = ids.shape[1]
        states = self._norm("embeddings.LayerNorm", self._tensors["embeddings.word_embeddings.weight"][ids])
        within_reach = self._tensors["encoder.rel_embeddings.weight"][NO_DISTANCE - length + 1 : NO_DISTANCE + length]
        distances = self._norm("encoder.LayerNorm", within_reach)[None]
        for number in range(LAYERS):
            layer = f"encoder.layer.{number}"
            attended = self._attend(f"{layer}.attention.self", states, distances)
            states = self._after_attention(layer, attended, states)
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
        return self._mixed(scores / math.sqrt(3 * HEAD_SIZE), values)

    def _classify(self, states: Array) -> Array:
        pooled = self._gelu(self._linear("pooler.dense", states[:, 0]))
        return self._log_shares(self._linear("classifier", pooled))


def fetch() -> str | None:
    """Returns a remark if that fails."""
    remark = MODEL.fetch(EntailmentModel)
    return remark and f"{remark} Contradictions are found by rules meanwhile."


@contextmanager
def left_out() -> Iterator[None]:
    """Within this there is no reader, for callers that cannot wait half a second for it to load."""
    token = _left_out.set(True)
    try:
        yield
    finally:
        _left_out.reset(token)


def reader() -> EntailmentModel | None:
    return None if _left_out.get() else MODEL.loaded(EntailmentModel)
