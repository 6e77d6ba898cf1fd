"""Fit the weights in `worklore.notes.weighing`, and compare other ways to judge a pair. Needs the `semantic` extra.

    python benchmarks/gate_fit.py [PAIRS.jsonl]

The comparison is by ten-fold cross-validation. It counts the conflicts flagged at the threshold where the given share
of distinct pairs is flagged too.
"""

import sys
from pathlib import Path

import numpy
from sandbox import new_home, rows, worklore

from worklore.index import entailment, vectors
from worklore.notes import weighing
from worklore.notes.neighbours import as_of_one_day
from worklore.notes.relations import relation

PAIRS = Path(__file__).with_name("gate_pairs.jsonl")
FOLDS = 10
SHRINKAGE = 0.5
FALSE_ALARMS = {"conflict": 0.07, "duplicate": 0.01}  # of the distinct pairs; the constant is set to give these


def fit(inputs: numpy.ndarray, is_wanted: numpy.ndarray) -> numpy.ndarray:
    """Logistic regression with a penalty on large weights, by Newton's method."""
    weights = numpy.zeros(inputs.shape[1])
    for _ in range(12):
        chances = 1 / (1 + numpy.exp(-inputs @ weights))
        slope = inputs.T @ (chances - is_wanted) + SHRINKAGE * weights
        curvature = (inputs.T * chances * (1 - chances)) @ inputs + SHRINKAGE * numpy.eye(len(weights))
        weights -= numpy.linalg.solve(curvature, slope)
    return weights


def unseen_scores(inputs: numpy.ndarray, is_wanted: numpy.ndarray) -> numpy.ndarray:
    """Each pair's score from weights that were fitted without it."""
    scores = numpy.zeros(len(inputs))
    for fold in range(FOLDS):
        held_out = numpy.arange(len(inputs)) % FOLDS == fold
        scores[held_out] = inputs[held_out] @ fit(inputs[~held_out], is_wanted[~held_out])
    return scores


def threshold(scores: numpy.ndarray, labels: numpy.ndarray, false_alarms: float) -> float:
    return numpy.quantile(scores[labels == "distinct"], 1 - false_alarms)


def measure(pairs: list[dict]) -> tuple[numpy.ndarray, numpy.ndarray]:
    """For each pair its signals, and the product and the difference of its two vectors."""
    reader = entailment.reader()
    embedder = vectors.embedder()
    signals = []
    embedded = []
    for pair in pairs:
        texts = as_of_one_day(pair["old"], pair["new"])
        old, new = map(embedder.embed, texts)
        cosine = float(old @ new)
        signals.append(weighing.signals(reader, *texts, cosine, relation(*texts, cosine)))
        embedded.append([*(old * new * 20), *abs(old - new) * 2])
    return numpy.array(signals, dtype=float), numpy.array(embedded)


def compare(signals: numpy.ndarray, embedded: numpy.ndarray, labels: numpy.ndarray) -> None:
    is_the_models = numpy.array([name.startswith(("contradict", "entail")) for name in weighing.Signals._fields])
    is_constant = numpy.arange(len(is_the_models)) == 0
    ways = {
        "vectors alone": numpy.hstack([signals[:, is_constant], embedded]),
        "rules, wording and vectors": numpy.hstack([signals[:, ~is_the_models], embedded]),
        "rules, wording and cosine": signals[:, ~is_the_models],
        "entailment alone": signals[:, is_the_models | is_constant],
        "rules, wording, cosine and entailment": signals,
    }
    for name, inputs in ways.items():
        scores = unseen_scores(inputs, labels == "conflict")
        flagged = {rate: scores[labels == "conflict"] > threshold(scores, labels, rate) for rate in (0.05, 0.1)}
        print(f"{name}:", ", ".join(f"{each.mean():.0%} at {rate:.0%}" for rate, each in flagged.items()))


def main() -> None:
    pairs = rows(Path(sys.argv[1]) if sys.argv[1:] else PAIRS)
    labels = numpy.array([pair["label"] for pair in pairs])
    with new_home():
        worklore("harvest")
        signals, embedded = measure(pairs)
    compare(signals, embedded, labels)
    for label, false_alarms in FALSE_ALARMS.items():
        weights = fit(signals, labels == label)
        weights[0] -= threshold(unseen_scores(signals, labels == label), labels, false_alarms)
        print(f"{label.upper()} = {weighing.Signals(*weights.round(2).tolist())}")


if __name__ == "__main__":
    main()
