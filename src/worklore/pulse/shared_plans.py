"""An unfinished plan as an item of working memory, which git takes to the project's other machines."""

from worklore import state
from worklore.notes import working
from worklore.notes.working import Work
from worklore.parts import Step
from worklore.talks.plans import Course
from worklore.talks.standing import Standing
from worklore.text import digest, one_line

FINISHED = "Finished the plan"  # starts the line of progress that it leaves


def id_of(course: Course) -> str:
    return f"plan-{digest(course.ref, size=8)}"


def to_item(standing: Standing, course: Course, project: str) -> Work:
    """Each key is a line of the file, so there are few."""
    plan = {
        "from": course.ref,
        "talk": standing.ref,
        "branch": standing.branch,
        "steps": [{"text": step.text, "status": step.status.value, "id": step.id} for step in course.steps],
        "ruled_out": list(standing.ruled_out),
        "files": list(standing.files[:20]),
    }
    stored = {
        "id": id_of(course),
        "status": "active",
        "title": one_line(course.goal, 200),
        "project": project,
        "agent": standing.host,
        "next": one_line(course.left[0].text, 200),
        "updated_at": course.time,
        working.PLAN: plan,
    }
    return Work(stored)


def refreshed(item: Work, fresh: Work) -> Work:
    """An item is rewritten only when its steps have changed. Keys that a person added stay."""
    if item.plan and fresh.plan and item.plan["steps"] == fresh.plan["steps"]:
        return item
    return item.changed(**fresh.stored)


def from_item(item: Work) -> Standing | None:
    """None for other work, and for a plan that a hand edit has put out of shape."""
    plan = item.plan
    if plan is None or item.is_finished:
        return None

    def text(value: object) -> str:
        return " ".join(working.texts(value))

    try:
        steps = state.decode(plan.get("steps"), tuple[Step, ...])
    except ValueError:
        return None
    time = text(item.stored.get("updated_at"))
    safe = tuple(step._replace(text=text(step.text)) for step in steps)
    course = Course(text(plan.get("from")), text(item.stored.get("title")), safe, time)
    return Standing(
        text(plan.get("talk")),
        text(item.stored.get("agent")),
        time,
        branch=text(plan.get("branch")),
        asked=course.goal,
        files=tuple(working.texts(plan.get("files"))),
        ruled_out=tuple(working.texts(plan.get("ruled_out"))),
        course=course,
    )
