"""Fit every weight of ranking and of when to speak, and write src/worklore/recall/weights.json.

    python benchmarks/fit.py FOLDER [--repositories DIR] [--cache DIR] [--unlabelled FILE] [--only TABLE ...]

It needs the `semantic` extra. FOLDER holds histories (see transcripts.py), some with questions (see history.py). Each
table is fitted with one history left out at a time, which gives the figures that are printed, and then on all.

Ranking learns from the questions. When to speak learns from those and from reminder_labels.tsv, in which a model has
judged lines that came up in a live replay: `helps`, `noise` or `misleads`. --unlabelled writes further lines to judge.
Whether a line is of the same work learns from same_work_labels.tsv, which has a fourth label: `near`, for a line that is
about the right work and quotes the wrong words.
Where to look is fitted only with --repositories, which where_to_look.py describes.
--cache keeps the trials between runs; empty it after changing a signal or the ranking.
"""

import argparse
import json
import multiprocessing
import pickle
import random
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy
import trials
import where_to_look
from trials import RankingTrial, SpeakingTrial

from worklore.recall import likely_files, relevance, same_work, weights
from worklore.recall.passage import Signals
from worklore.recall.recollections import FOR_WORK
from worklore.recall.relevance import RelevanceSignals
from worklore.recall.same_work import SameWorkSignals

LABELS = Path(__file__).with_name("reminder_labels.tsv")
SAME_WORK_LABELS = Path(__file__).with_name("same_work_labels.tsv")
TABLES = ("ranking", "speaking", "same", "files")
LIKELY = 2  # of a live prompt's lines, so many are put up for labelling

# Eighty questions cannot settle so many weights, so the fit of ranking starts from these and pays for leaving them.
RANKING = Signals(
    own=2, before=1, near=10, lead=2, whole=9, meaning=0, meaning_near=0, meaning_whole=0, length=1, newness=0,
    newness_asked=5, entry=5, reply=3, own_words_asked=6, correction=2, conclusion_asked=1, explains=1, names=1,
    narration=-2, asks=-1, curt=-2, pasted=-5, code=-2, command=-2, plan=-2, speaker_named=4, gone=-2,
)  # fmt: skip
RANKING_WITH_MEANING = RANKING._replace(own=1, near=9, whole=4, meaning=7, meaning_near=4, meaning_whole=6, command=-1)
SOFTNESS = 3  # points of score that make a passage e times as likely to be the answer
RANKING_PENALTY = 2
PENALTY = 1.0  # of a logistic fit

# What a prompt of each kind counts for. The live ones are many, and only those that were likely to help are labelled.
WORTH = {"question": 1, "prompt": 3, "unrelated": 3, "live": 0.2}
Occasion = list[SpeakingTrial]  # all that one prompt brought up, best first


class Gathering:
    def __init__(self, data: Path, cache: Path | None) -> None:
        self._data = data
        self._cache = cache
        self.questioned = sorted(path.name.split(".")[0] for path in data.glob("*.questions.jsonl"))
        self.all = sorted(path.stem for path in data.glob("*.jsonl") if "." not in path.stem)

    def of(self, gather: Callable, names: Sequence[str], *, with_meaning: bool) -> list:
        """Each history in a process of its own, since it changes the environment."""
        found = []
        for name in names:
            path = self._cache and self._cache / f"{gather.__name__}-{name}-{with_meaning}.pickle"
            if path and path.exists():
                found += pickle.loads(path.read_bytes())
                continue
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                own = pool.apply(gather, (self._data, name, with_meaning))
            if path:
                path.write_bytes(pickle.dumps(own))
            found += own
        return found


def fit_ranking(asked: Sequence[RankingTrial], start: Signals) -> numpy.ndarray:
    """Makes it as likely as it can that a passage which is drawn by its score holds the answer."""
    prior = numpy.array(start, float)
    is_free = numpy.array([bool(start.meaning) or "meaning" not in name for name in Signals._fields])
    cases = [(numpy.array(each.signals), numpy.array(each.is_answer)) for each in asked if any(each.is_answer)]
    fitted = prior.copy()
    for _ in range(400):
        slope = RANKING_PENALTY * (prior - fitted)
        for signals, is_answer in cases:
            scores = signals @ fitted / SOFTNESS
            chances = numpy.exp(scores - scores.max())
            wanted = chances * is_answer
            slope += (wanted / wanted.sum() - chances / chances.sum()) @ signals / SOFTNESS
        fitted += 0.05 * slope * is_free
    return fitted


def ranking(asked: Sequence[RankingTrial], start: Signals) -> Signals:
    def found(own: Sequence[RankingTrial], by: Sequence[float]) -> str:
        tops = (numpy.argsort(-numpy.array(each.signals) @ by)[:5] for each in own)
        return (
            f"{sum(any(each.is_answer[at] for at in top) for each, top in zip(own, tops, strict=True))} of {len(own)}"
        )

    for name in sorted({each.history for each in asked}):
        own = [each for each in asked if each.history == name and each.signals]
        without = fit_ranking([each for each in asked if each.history != name], start)
        print(
            f"  {name}, left out: the answer is in the top five for {found(own, without)}; at the start {found(own, start)}"
        )
    return Signals(*fit_ranking(asked, start))


def by_occasion(heard: Sequence[SpeakingTrial]) -> list[Occasion]:
    occasions = defaultdict(list)
    for each in heard:
        occasions[each.history, each.occasion].append(each)
    return [own for own in occasions.values() if not all(each.is_a_recipe for each in own)]


def grounds_of(occasion: Occasion) -> RelevanceSignals:
    return relevance.strongest([each.relevance_signals for each in occasion if not each.is_a_recipe])


def is_to_speak(occasion: Occasion, labels: dict[str, str]) -> bool | None:
    if occasion[0].kind != "live":
        return occasion[0].kind != "unrelated"
    judged = [labels[each.key] for each in occasion[:FOR_WORK] if each.key in labels and not each.is_a_recipe]
    return "helps" in judged if judged else None


def logistic(inputs: numpy.ndarray, is_wanted: numpy.ndarray, worth: numpy.ndarray) -> numpy.ndarray:
    """Regression by Newton's method. The first input is the constant."""
    penalty = numpy.array([0.01, *[PENALTY] * (inputs.shape[1] - 1)])
    fitted = numpy.zeros(len(penalty))
    for _ in range(30):
        chances = 1 / (1 + numpy.exp(-inputs @ fitted))
        slope = (worth * (is_wanted - chances)) @ inputs - penalty * fitted
        curve = (inputs.T * worth * chances * (1 - chances)) @ inputs + numpy.diag(penalty)
        fitted += 0.5 * numpy.linalg.solve(curve, slope)
    return fitted


def fit_speaking(occasions: Sequence[Occasion], labels: dict[str, str]) -> numpy.ndarray:
    known = [each for each in occasions if is_to_speak(each, labels) is not None]
    inputs = numpy.array([grounds_of(each) for each in known])
    is_wanted = numpy.array([is_to_speak(each, labels) for each in known])
    return logistic(inputs, is_wanted, numpy.array([WORTH[each[0].kind] for each in known]))


def sameness(live: Sequence[SpeakingTrial], labels: dict[str, str]) -> SameWorkSignals:
    known = [each for each in live if each.same_work_signals and each.key in labels]
    inputs = numpy.array([each.same_work_signals for each in known])
    is_same = numpy.array([labels[each.key] in ("helps", "near") for each in known])
    histories = numpy.array([each.history for each in known])
    worth = numpy.ones(len(known))
    for name in sorted(set(histories)):
        own = histories == name
        is_taken = inputs[own] @ logistic(inputs[~own], is_same[~own], worth[~own]) > same_work.LIKELY
        right = f"{is_same[own][is_taken].sum()} of {is_taken.sum()} lines that are taken for the same work are"
        print(f"  {name}, left out: {right}, and {is_same[own].sum()} of all {own.sum()}")
    return SameWorkSignals(*logistic(inputs, is_same, worth))


def told(occasion: Occasion, by: numpy.ndarray) -> Occasion:
    """Roughly as the hook would: it fits lines into tokens, and does not count them."""
    speaks = numpy.dot(grounds_of(occasion), by) > 0
    worth = [each for each in occasion if each.is_binding or (speaks and each.is_close)]
    return worth[: FOR_WORK + (occasion[0].kind == "question")]


def figures(own: Sequence[Occasion], labels: dict[str, str], by: numpy.ndarray) -> Iterator[str]:
    for kind, meaning in (("question", "answered"), ("prompt", "lesson told"), ("unrelated", "spoke when unrelated")):
        if said := [told(each, by) for each in own if each[0].kind == kind]:
            yield f"{meaning} {sum(any(each.is_answer or kind == 'unrelated' for each in lines) for lines in said)}"
    if live := [told(each, by) for each in own if each[0].kind == "live"]:
        judged = [[labels[each.key] for each in lines if each.key in labels] for lines in live]
        helped = f"{sum('helps' in each for each in judged)} of {sum(map(bool, judged))} labelled ones help"
        yield f"spoke at {sum(map(bool, live))} of {len(live)} live prompts, and {helped}"


def speaking(occasions: Sequence[Occasion], labels: dict[str, str]) -> RelevanceSignals:
    for name in sorted({each[0].history for each in occasions}):
        without = fit_speaking([each for each in occasions if each[0].history != name], labels)
        own = [each for each in occasions if each[0].history == name]
        print(f"  {name}, left out: {'; '.join(figures(own, labels, without))}")
    return RelevanceSignals(*fit_speaking(occasions, labels))


def write_unlabelled(live: Sequence[SpeakingTrial], labels: dict[str, str], path: Path) -> None:
    """The likeliest first."""

    def odds(trial: SpeakingTrial) -> float:
        return (
            weights.odds("speaking", RelevanceSignals(*trial.relevance_signals))
            + 2 * trial.is_binding
            + random.gauss(0, 0.7)
        )

    likely = [each for occasion in by_occasion(live) for each in sorted(occasion, key=odds, reverse=True)[:LIKELY]]
    shown = ("history", "key", "before", "prompt", "line", "after")
    rows = ({name: getattr(each, name) for name in shown} for each in sorted(likely, key=odds, reverse=True))
    path.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows if row["key"] not in labels))


def labels_in(path: Path) -> dict[str, str]:
    return dict(line.split("\t")[1:] for line in path.read_text().splitlines())


def write(table: str, fitted: NamedTuple) -> None:
    tables = json.loads(weights.FILE.read_bytes())
    tables[table] = {name: round(float(value), 2) for name, value in fitted._asdict().items()}
    weights.FILE.write_text(json.dumps(tables, indent=1) + "\n")


def main() -> None:
    def absolute(typed: str) -> Path:
        return Path(typed).resolve()

    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=absolute)
    parser.add_argument("--repositories", type=absolute)
    parser.add_argument("--cache", type=absolute)
    parser.add_argument("--unlabelled", type=absolute)
    parser.add_argument("--only", nargs="+", choices=TABLES, default=TABLES)
    options = parser.parse_args()
    random.seed(0)
    gathering = Gathering(options.folder, options.cache)
    if "ranking" in options.only:
        for table, start in (("ranking", RANKING), ("ranking with meaning", RANKING_WITH_MEANING)):
            print(table)
            asked = gathering.of(trials.of_ranking, gathering.questioned, with_meaning=bool(start.meaning))
            write(table, ranking(asked, start))
    if "files" in options.only and options.repositories:
        print(likely_files.TABLE)
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            pointing = pool.apply(where_to_look.trials, (options.folder, options.repositories))
        where_to_look.report(pointing)
        write(likely_files.TABLE, where_to_look.fit(pointing))
    if {"speaking", "same"}.isdisjoint(options.only):
        return None
    live = gathering.of(trials.of_live_prompts, gathering.all, with_meaning=False)
    if "same" in options.only:
        print(same_work.TABLE)
        write(same_work.TABLE, sameness(live, labels_in(SAME_WORK_LABELS)))
    if "speaking" in options.only:
        labels = labels_in(LABELS)
        if options.unlabelled:
            return write_unlabelled(live, labels, options.unlabelled)
        for table, with_meaning in (("speaking", False), ("speaking with meaning", True)):
            print(table)
            asked = gathering.of(trials.of_questions, gathering.questioned, with_meaning=with_meaning)
            write(table, speaking(by_occasion([*asked, *live]), labels))
    return None


if __name__ == "__main__":
    main()
