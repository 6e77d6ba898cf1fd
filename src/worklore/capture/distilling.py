"""Having a model read what it is owed, newest conversation first, until all is read or the budget is spent."""

from typing import NamedTuple

from worklore import access, state
from worklore.capture import gist
from worklore.capture.report import Report
from worklore.capture.statements import writer_for
from worklore.capture.writing import write
from worklore.model import Model, ModelError
from worklore.store import Store
from worklore.talks.archive import Archive, Consumer
from worklore.talks.record import Conversation, Recorded
from worklore.text import plural

TRIFLE = 16  # bytes; a batch with no longer turn is not worth a call


class LastExtraction(NamedTuple):
    failed: str = ""  # the conversation on which the model last failed


def distil(store: Store, talks: Archive, wanted: list[Conversation], model: Model, report: Report) -> None:
    path = store.data / "extraction.json"
    failed = state.load(path, LastExtraction).failed
    newest_first = sorted(wanted, key=lambda talk: talk.last or "", reverse=True)
    in_turn = sorted(
        newest_first, key=lambda talk: talk.id == failed
    )  # one that always fails must not hold up the rest
    for at, talk in enumerate(in_turn):
        try:
            _distil(store, talks, talk, model, report)
        except ModelError as error:
            if not model.unreachable(model.caps.call_tokens):
                state.save(path, LastExtraction(failed=talk.id))
            report.errors.append(f"{error} The turns are stored, and wait for the next run.")
            _say_what_is_left(store, talks, in_turn[at:], report)
            break
    report.model_calls += model.calls
    if not model.calls and not report.errors:
        model.avoided("nothing new")


def _say_what_is_left(store: Store, talks: Archive, left: list[Conversation], report: Report) -> None:
    gists = (gist.gist(_owed(talks, talk), whole=gist.is_read_whole(talk.host)) for talk in left)
    report.left = gist.cost(gists, store.config.limits.batch_messages)
    report.notes.append(
        f"Left for the model: {plural(report.left.conversations, 'conversation')}, {report.left}. "
        "The next `worklore capture` or tick goes on with the newest."
    )


def _owed(talks: Archive, talk: Conversation) -> list[Recorded]:
    """The model is never ahead of the rules. What stands among turns that it has read is not sent either."""
    ruled = talks.cursor(Consumer.RULES, talk.id)
    parts = [each for each in talks.after(talk.id, talks.cursor(Consumer.MODEL, talk.id)) if each.id <= ruled]
    unread = [each.place for each in parts if each.number and not each.distilled]
    if not unread:
        return []
    return [each for each in parts if not each.distilled and each.place >= min(unread)]


def _distil(store: Store, talks: Archive, talk: Conversation, model: Model, report: Report) -> None:
    if owed := _owed(talks, talk):
        from worklore.capture import extraction

        first = min(each.place for each in owed)
        earlier = [each for each in talks.between(talk.id, first - 10, first - 1) if each.number]
        withheld = set(access.private_parts(store, [*earlier, *owed]))
        earlier = [each for each in earlier if each.id not in withheld]
        shown = gist.gist([each for each in owed if each.id not in withheld], whole=gist.is_read_whole(talk.host))
        batches = list(gist.batches(shown, store.config.limits.batch_messages, model.room(extraction.Extraction)))
        for batch, following in zip(batches, [*batches[1:], None], strict=False):
            if any(len(turn.text.encode()) > TRIFLE for turn in batch):
                changes = extraction.extract(store, model, talk, batch, earlier, writer_for(talk.host))
                write(store, changes, report, meeting=talk.host == "meeting")
            unread = {each.id for each in owed if following and _order(each) >= _order(following[0])}
            talks.mark_distilled(each for each in owed if each.id not in unread | withheld)
            if unread:
                talks.move(Consumer.MODEL, talk.id, min(unread) - 1)
            earlier = [*earlier, *batch][-10:]
    talks.move(Consumer.MODEL, talk.id, talks.cursor(Consumer.RULES, talk.id))


def _order(each: Recorded) -> tuple[int, int]:
    return each.place, each.id
