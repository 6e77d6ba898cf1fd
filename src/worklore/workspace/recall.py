"""Reading memory: the brief, a ref, a file's history and a handover. With no project, it is the current folder's."""

from worklore.agent import handover, trial
from worklore.agent.handover import Handover
from worklore.recall.brief import brief
from worklore.recall.show import show
from worklore.recall.shown import Shown
from worklore.recall.why import Why, why
from worklore.workspace.caller import Component


class Recall(Component):
    def brief(self, project: str | None, budget: int | None = None, reader: str | None = None) -> str:
        """`reader` is the agent whose brief a person wants to see."""
        return brief(self._viewer._replace(reading_as=reader), self._viewer.project_or_current(project), budget).text

    def reminder(self, project: str | None, prompt: str, reader: str) -> trial.Rehearsed:
        """What a conversation's first prompt would bring."""
        agent = trial.as_an_agent(self._viewer, self._viewer.project_or_current(project), reader)
        return trial.of_a_prompt(agent, prompt)

    def show(self, ref: str, project: str | None, depth: int = 1) -> Shown:
        return show(self._viewer, ref, self._viewer.project_or_current(project), depth)

    def why(self, path: str, project: str | None, limit: int) -> Why:
        return why(self._viewer, path, project or None, limit)

    def handover(self, project: str | None, conversation: str | None) -> Handover:
        return handover.find(self._viewer, self._viewer.project_or_current(project), conversation)
