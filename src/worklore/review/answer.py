"""A model's answer: its shape, and the view and the proposals that it becomes."""

from collections.abc import Collection, Iterator, Mapping
from typing import Literal

from pydantic import BaseModel, Field

from worklore import access
from worklore.change import Change, ChangeTask
from worklore.review import gates, rules, slots
from worklore.review.rules import Claim, View
from worklore.review.sources import Evidence
from worklore.secrets import redact
from worklore.store import Store
from worklore.text import clean, plain_name


class Said(BaseModel):
    text: str
    evidence: list[int]


class ViewSection(BaseModel):
    title: str
    claims: list[Said] = Field(max_length=gates.CLAIMS)


class TaskSuggestion(BaseModel):
    label: str | None = None
    field: Literal["title", "status", "owner", "due", "priority"]
    value: str
    evidence: int


class WrittenReview(BaseModel):
    sections: list[ViewSection]
    tasks: list[TaskSuggestion] = Field(default=[], max_length=10)


def view(
    store: Store, slot: str, answer: WrittenReview, evidence: Mapping[int, Evidence], shown: Collection[int]
) -> View:
    """The answer, if it passes the final gate, with the rules' lines for gaps, private projects and any change that it left out."""
    titles = {plain_name(title): title for title in slots.SECTIONS[slot]}
    sections = [
        (
            titles.get(plain_name(section.title), section.title),
            [Claim(redact(clean(said.text)), said.evidence) for said in section.claims],
        )
        for section in answer.sections
    ]
    gates.final(slot, sections, shown)
    for task in (task for task in answer.tasks if task.evidence not in shown):
        raise gates.Refused(
            f"The final gate refused: a suggested task cites E{task.evidence}, which is not in the package."
        )
    cited = [evidence[number] for _, claims in sections for claim in claims for number in claim.evidence]
    covered = {each.project for each in cited if each.type not in rules.STANDING}

    def is_owed(each: Evidence) -> bool:
        is_left_out = each.type not in rules.STANDING and each.project not in covered
        return is_left_out or each.type == "gap" or not access.is_shared(store, each.project)

    owed = {number: each for number, each in evidence.items() if is_owed(each)}
    by_rules = rules.view(slot, owed)
    # A section must not say "None" while something is blocked, overdue or waiting.
    urgent = {
        n: each
        for n, each in evidence.items()
        if each.type in ("blocked", "overdue", "inbox") and n not in owed and each not in cited
    }
    for title, claims in rules.view(slot, urgent).items():
        if not dict(sections)[title]:
            by_rules[title] = claims + by_rules[title]

    def only_repeats_gaps(title: str, claim: Claim) -> bool:
        return title == "Evidence gaps" and all(evidence[number].type == "gap" for number in claim.evidence)

    return {
        title: [claim for claim in claims if not only_repeats_gaps(title, claim)] + by_rules[title]
        for title, claims in sections
    }


def proposals(answer: WrittenReview, evidence: Mapping[int, Evidence], source: str) -> Iterator[Change]:
    for task in answer.tasks:
        cited = evidence[task.evidence]
        fields: dict[str, str] = {task.field: task.value}
        if not task.label:
            fields["project"] = cited.project or ""
        yield ChangeTask(
            task.label,
            meta=fields,
            by="review",
            source=source,
            quote=f"{cited.ref}: {cited.text}",
            confidence="medium",
        )
