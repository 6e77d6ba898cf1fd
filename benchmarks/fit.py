"""Fit every weight of ranking and of when to speak, and write src/worklore/recall/weights.json.

    python benchmarks/fit.py FOLDER [--repositories DIR] [--cache DIR] [--unlabelled FILE] [--only TABLE ...]

It needs the `semantic` extra. FOLDER holds histories (see transcripts.py), some with questions (see history.py). Each
table is fitted with one history left out at a time, which gives the figures that are printed, and then on all.

Ranking learns from the questions. When to speak learns from those and from reminder_labels.tsv, in which a model has
judged lines that came up in a live replay: `helps`, `noise` or `misleads`. --unlabelled writes further lines to judge.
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

import numpy
import trials
import where_to_look
from trials import RankingTrial, SpeakingTrial

from worklore.recall import likely_files, weights
from worklore.recall.grounds import ANSWERING, SPEAKING, Grounds
from worklore.recall.recollections import FOR_WORK
from worklore.recall.scoring import Signals

LABELS = Path(__file__).with_name("reminder_labels.tsv")
TABLES = ("ranking", "speaking", "files")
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
SPEAKING_PENALTY = 1.0

# What each outcome counts for. A missed answer to a question costs more than a line too many beside it.
WORTH = {
    ("question", True): 4, ("question", False): 0.15, ("prompt", True): 6, ("prompt", False): 0.15,
    ("unrelated", False): 1, ("live", "helps"): 1, ("live", "noise"): 1.5, ("live", "misleads"): 4,
}  # fmt: skip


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


def label_of(trial: SpeakingTrial, labels: dict[str, str]) -> bool | str | None:
    return labels.get(trial.key) if trial.kind == "live" else trial.is_answer


def fit_speaking(heard: Sequence[SpeakingTrial], labels: dict[str, str], start: Sequence[float]) -> numpy.ndarray:
    """Logistic regression, by Newton's method."""
    known = [(each, label) for each in heard if (label := label_of(each, labels)) is not None]
    grounds = numpy.array([each.grounds for each, _ in known])
    is_wanted = numpy.array([label in (True, "helps") for _, label in known])
    worth = numpy.array([WORTH[each.kind, label] for each, label in known])
    penalty = numpy.full(len(start), SPEAKING_PENALTY)
    penalty[Grounds._fields.index("constant")] = 0.01
    fitted = numpy.array(start, float)
    for _ in range(30):
        chances = 1 / (1 + numpy.exp(-grounds @ fitted))
        slope = (worth * (is_wanted - chances)) @ grounds - penalty * (fitted - start)
        curve = (grounds.T * worth * chances * (1 - chances)) @ grounds + numpy.diag(penalty)
        fitted += 0.5 * numpy.linalg.solve(curve, slope)
    return fitted


def by_occasion(heard: Sequence[SpeakingTrial]) -> list[list[SpeakingTrial]]:
    occasions = defaultdict(list)
    for each in heard:
        occasions[each.history, each.occasion].append(each)
    return list(occasions.values())


def told(occasion: list[SpeakingTrial], by: numpy.ndarray) -> list[SpeakingTrial]:
    worth = [each for each in occasion if each.is_binding or numpy.dot(each.grounds, by) > 0]
    return worth[:4] if occasion[0].is_answering else worth[:FOR_WORK]


def figures(own: Sequence[SpeakingTrial], labels: dict[str, str], by: numpy.ndarray) -> Iterator[str]:
    for kind, meaning in (("question", "answered"), ("prompt", "lesson told"), ("unrelated", "spoke at")):
        if said := [told(each, by) for each in by_occasion(own) if each[0].kind == kind]:
            yield f"{meaning} {sum(any(each.is_answer or kind == 'unrelated' for each in lines) for lines in said)}"
    if live := [told(each, by) for each in by_occasion(own) if each[0].kind == "live"]:
        judged = [labels[each.key] for lines in live for each in lines if each.key in labels]
        counts = ", ".join(f"{judged.count(label)} {label}" for label in ("helps", "noise", "misleads"))
        yield f"spoke at {sum(map(bool, live))} of {len(live)} live prompts ({counts})"


def speaking(heard: Sequence[SpeakingTrial], labels: dict[str, str], start: Sequence[float]) -> Grounds:
    for name in sorted({each.history for each in heard}):
        without = fit_speaking([each for each in heard if each.history != name], labels, start)
        print(
            f"  {name}, left out: {'; '.join(figures([each for each in heard if each.history == name], labels, without))}"
        )
    return Grounds(*fit_speaking(heard, labels, start))


def write_unlabelled(live: Sequence[SpeakingTrial], labels: dict[str, str], path: Path) -> None:
    """The likeliest first."""

    def odds(trial: SpeakingTrial) -> float:
        table = ANSWERING if trial.is_answering else SPEAKING
        return weights.odds(table, Grounds(*trial.grounds)) + 2 * trial.is_binding + random.gauss(0, 0.7)

    likely = [each for occasion in by_occasion(live) for each in sorted(occasion, key=odds, reverse=True)[:LIKELY]]
    shown = ("history", "key", "before", "prompt", "line", "after")
    rows = ({name: getattr(each, name) for name in shown} for each in sorted(likely, key=odds, reverse=True))
    path.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows if row["key"] not in labels))


def write(table: str, fitted: Signals | Grounds | likely_files.FileSignals) -> None:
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
    if "speaking" in options.only:
        labels = dict(line.split("\t")[1:] for line in LABELS.read_text().splitlines())
        live = gathering.of(trials.of_live_prompts, gathering.all, with_meaning=False)
        if options.unlabelled:
            return write_unlabelled(live, labels, options.unlabelled)
        for table in (ANSWERING, SPEAKING):
            start = [0.0] * len(Grounds._fields)
            for name, with_meaning in ((table, False), (f"{table} with meaning", True)):
                print(name)
                asked = gathering.of(trials.of_questions, gathering.questioned, with_meaning=with_meaning)
                own = [
                    each
                    for each in (*asked, *live)
                    if each.is_answering == (table == ANSWERING) or each.kind == "unrelated"
                ]
                start = speaking(own, labels, start)
                write(name, start)
    return None


if __name__ == "__main__":
    main()
