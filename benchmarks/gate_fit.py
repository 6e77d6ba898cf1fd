"""Write the weights of `worklore.notes.weighing`, and compare other ways to judge a pair. Needs the `semantic` extra.

    python benchmarks/gate_fit.py [PAIRS.jsonl]

The comparison is by ten-fold cross-validation. It counts the conflicts flagged at the threshold where the given share
of distinct pairs is flagged too.
"""

import json
import sys
from pathlib import Path
from typing import NamedTuple

import numpy
from sandbox import new_home, rows, worklore

from worklore.index import entailment, vectors
from worklore.notes import weighing
from worklore.notes.neighbours import as_of_one_day
from worklore.notes.relations import relation

PAIRS = Path(__file__).with_name("gate_pairs.jsonl")
FOLDS = 10
SHRINKAGE = 0.5
IMPRESSION_SCALE = 0.6  # so that its 384 numbers are held back more than the few signals
FALSE_ALARMS = {"conflict": 0.06, "duplicate": 0.01}  # of the distinct pairs; the constant is set to give these


class Measured(NamedTuple):
    """A row for each pair."""

    signals: numpy.ndarray
    impressions: numpy.ndarray
    embedded: numpy.ndarray  # the product and the difference of its two vectors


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


def measure(pairs: list[dict]) -> Measured:
    reader = entailment.reader()
    embedder = vectors.embedder()
    signals = []
    impressions = []
    embedded = []
    for pair in pairs:
        texts = as_of_one_day(pair["old"], pair["new"])
        old, new = map(embedder.embed, texts)
        cosine = float(old @ new)
        read = reader.compare(*texts)
        signals.append(weighing.signals(read, *texts, cosine, relation(*texts, cosine)))
        impressions.append(read.impression)
        embedded.append([*(old * new * 20), *abs(old - new) * 2])
    return Measured(numpy.array(signals, dtype=float), numpy.array(impressions), numpy.array(embedded))


def shipped_inputs(measured: Measured) -> numpy.ndarray:
    centred = measured.impressions - measured.impressions.mean(axis=0)
    return numpy.hstack([measured.signals, centred * IMPRESSION_SCALE])


def compare(measured: Measured, labels: numpy.ndarray) -> None:
    signals = measured.signals
    by_rules = signals[:, weighing.PairSignals._fields.index("conflict_by_rules")]
    print(f"rules: {by_rules[labels == 'conflict'].mean():.0%} at {by_rules[labels == 'distinct'].mean():.0%}")
    is_the_models = numpy.array([name.startswith(("contradict", "entail")) for name in weighing.PairSignals._fields])
    is_constant = numpy.arange(len(is_the_models)) == 0
    ways = {
        "vectors": numpy.hstack([signals[:, is_constant], measured.embedded]),
        "rules and vectors": numpy.hstack([signals[:, ~is_the_models], measured.embedded]),
        "entailment": signals[:, is_the_models | is_constant],
        "rules and entailment": signals,
        "rules, entailment and its inner state": shipped_inputs(measured),
    }
    for name, inputs in ways.items():
        scores = unseen_scores(inputs, labels == "conflict")
        flagged = {rate: scores[labels == "conflict"] > threshold(scores, labels, rate) for rate in (0.05, 0.1)}
        print(f"{name}:", ", ".join(f"{each.mean():.0%} at {rate:.0%}" for rate, each in flagged.items()))


def weights_for(label: str, measured: Measured, labels: numpy.ndarray) -> dict:
    """For inputs as they come, and such that a score above zero means the label."""
    inputs = shipped_inputs(measured)
    of_signals, of_impression = numpy.split(fit(inputs, labels == label), [len(weighing.PairSignals._fields)])
    of_impression = (of_impression * IMPRESSION_SCALE).round(4)
    of_signals[0] -= measured.impressions.mean(axis=0) @ of_impression
    of_signals[0] -= threshold(unseen_scores(inputs, labels == label), labels, FALSE_ALARMS[label])
    return {
        "signals": weighing.PairSignals(*of_signals.round(3).tolist())._asdict(),
        "impression": of_impression.tolist(),
    }


def main() -> None:
    pairs = rows(Path(sys.argv[1]) if sys.argv[1:] else PAIRS)
    labels = numpy.array([pair["label"] for pair in pairs])
    with new_home():
        worklore("harvest")
        measured = measure(pairs)
    compare(measured, labels)
    weights = {label: weights_for(label, measured, labels) for label in FALSE_ALARMS}
    weighing.WEIGHTS.write_text(json.dumps(weights) + "\n", "utf-8")


if __name__ == "__main__":
    main()
