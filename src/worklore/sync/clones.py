"""`sync git`. A merge is made apart from the working files, which then only move forward to it."""

import random
import time
import tomllib
from contextlib import nullcontext
from dataclasses import dataclass, field

from worklore.apply import commits
from worklore.common import disk, health, settings
from worklore.common.config import FORMAT
from worklore.common.errors import WorkloreError
from worklore.common.text import plural
from worklore.store import Store, git, git_state
from worklore.store.git import GitError
from worklore.sync import after_merge
from worklore.sync.tree_merge import TreeMerge

ATTEMPTS = 12


@dataclass
class Synced:
    remote: str
    dry_run: bool
    hand_edits: list[str] = field(default_factory=list)
    received: int = 0  # commits
    sent: int = 0
    questions: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def did_something(self) -> bool:
        return bool(self.received or self.sent)

    def __str__(self) -> str:
        counts = f"{plural(self.received, 'commit')} received, {self.sent:,} sent"
        if self.dry_run:
            head = f"The plan for {self.remote}: {counts}."
        else:
            head = f"In step with {self.remote}: {counts}."
        lines = [head]
        if self.hand_edits:
            listed = ", ".join(self.hand_edits[:8])
            if len(self.hand_edits) > 8:
                listed += ", …"
            state = "to commit" if self.dry_run else "committed"
            lines.append(f"Hand edits {state}: {listed}")
        lines += (f"For the inbox: {each}" for each in self.questions[:10])
        return "\n".join([*lines, *self.notes])


def sync(store: Store, dry_run: bool = False, take_over: bool = False) -> Synced:
    remote, branch = _remote(store)
    watched = nullcontext() if dry_run else health.watched(store.data, "git")
    with watched, disk.locked(store.data / "git.lock", patience=300):
        done = _Run(store, remote, branch, dry_run).run(take_over)
        if not (dry_run or health.read(store.data, "git").succeeded):
            done.notes.append("From now on, a tick on this machine syncs too.")
    return done


def _remote(store: Store) -> tuple[str, str]:
    root = store.root
    if not git.is_repository_root(root):
        raise WorkloreError(f"{root} has no git repository of its own. Sync it with the repository that it is in.")
    if obstacle := git_state.obstacle(root):
        raise WorkloreError(str(obstacle))
    if not (branch := (git.output(root, "symbolic-ref", "--short", "HEAD") or "").strip()):
        raise WorkloreError(f"{root} is on no branch. Go back to one with `git switch`.")
    remotes = git.run(root, "remote").split()
    own = (git.output(root, "config", f"branch.{branch}.remote") or "").strip()
    if not remotes:
        raise WorkloreError(f"The workspace has no remote. Give it a private one: git -C {root} remote add origin URL")
    return next(name for name in (own, "origin", *remotes) if name in remotes), branch


class _Run:
    def __init__(self, store: Store, remote: str, branch: str, dry_run: bool) -> None:
        self.store = store
        self.root = store.root
        self.remote = remote
        self.own = branch
        self.upstream = self._ask("config", f"branch.{branch}.merge").removeprefix("refs/heads/")
        self.branch = self.upstream or branch
        self.done = Synced(remote, dry_run)

    def _ask(self, *args: str) -> str:
        return (git.output(self.root, *args) or "").strip()

    def _count(self, tip: str, without: str) -> int:
        if not tip:
            return 0
        span = [tip, "--not", without] if without else [tip]
        return int(self._ask("rev-list", "--count", *span) or 0)

    def run(self, take_over: bool) -> Synced:
        self._note(commits.commit_hand_edits(self.store, dry_run=self.done.dry_run))
        there = self._fetch()
        if self.done.dry_run:
            here = self._ask("rev-parse", "HEAD")
            self.done.received = self._count(there, here)
            self.done.sent = self._count(here, there)
            if self.done.received and self.done.sent:
                self.done.questions += (
                    each.summary for each in TreeMerge(self.store, here, there).clashes.questions.values()
                )
            return self.done
        for attempt in range(ATTEMPTS):
            self._merge(there)
            questions, notes = after_merge.settle(self.store, take_over)
            self.done.questions += questions
            self.done.notes += notes
            if not (ahead := self._count("HEAD", there)):
                return self.done
            try:
                tracking = [] if self.upstream == self.branch else ["--set-upstream"]
                git.run(self.root, "push", "--quiet", *tracking, self.remote, f"HEAD:refs/heads/{self.branch}")
            except GitError as error:
                time.sleep(random.random() * min(0.1 * 2**attempt, 3))
                before = there
                there = self._fetch()
                if there == before and (attempt > 2 or "lock" not in str(error)):  # so it was no lost race
                    raise WorkloreError(
                        f"{self.remote} refused the push. Everything is committed here, and nothing is lost. {error}"
                    ) from None
            else:
                self.done.sent = ahead
                return self.done
        raise WorkloreError(f"Others kept pushing to {self.remote} first. Nothing is lost; sync again.")

    def _note(self, edits: commits.HandEdits) -> None:
        self.done.hand_edits = sorted({*self.done.hand_edits, *edits.names})
        others = f"Left out {plural(edits.left_out, 'new file')} of other kinds; `git add` any that should travel."
        if edits.left_out and others not in self.done.notes:
            self.done.notes.append(others)

    def _fetch(self) -> str:
        """The remote's latest commit; empty if it has none."""
        prefix = f"refs/remotes/{self.remote}/"
        try:
            git.run(
                self.root,
                "fetch",
                "--quiet",
                "--prune",
                "--no-tags",
                "--no-recurse-submodules",
                self.remote,
                f"+refs/heads/*:{prefix}*",
            )
        except GitError as error:
            raise WorkloreError(
                f"{self.remote} could not be reached; you are offline, or its address is wrong. Nothing is lost. {error}"
            ) from None
        tips = dict(
            row.removeprefix(prefix).split()
            for row in self._ask("for-each-ref", "--format=%(refname) %(objectname)", prefix).splitlines()
        )
        if self.branch not in tips:  # git's first branch has different names on different machines
            only = list(tips) if len(tips) == 1 else []
            self.branch = next((name for name in ("main", "master", *only) if name in tips), self.branch)
        if there := tips.get(self.branch, ""):
            self._check(there)
        return there

    def _check(self, there: str) -> None:
        text = git.output(self.root, "cat-file", "blob", f"{there}:{settings.CONFIG}")
        try:
            version = tomllib.loads((text or "").removeprefix("\ufeff")).get("format", FORMAT)
        except ValueError as error:
            raise WorkloreError(
                f"The {settings.CONFIG} on {self.remote} is not valid TOML ({error}). Correct it where it was edited."
            ) from None
        if version != FORMAT:
            raise WorkloreError(
                f"{self.remote} has format {version}. Nothing was changed. Upgrade worklore to sync with it."
            )
        if text is None and len(self._ask("ls-tree", "--name-only", there).splitlines()) > 3:
            raise WorkloreError(
                f"{self.remote} holds something other than a workspace. Nothing was changed; use an empty repository."
            )

    def _merge(self, there: str) -> None:
        if not (behind := self._count(there, "HEAD")):
            return
        asked: list[str] = []

        def target(here: str) -> str:
            commit = there
            if self._count(here, there):
                merge = TreeMerge(self.store, here, there)
                asked[:] = (each.summary for each in merge.clashes.questions.values())
                commit = merge.commit(f"Merge {self.remote}/{self.branch}")
            after_merge.expect(self.store, there, is_a_merge=commit != there)
            return commit

        for last_try in (False, False, True):
            try:
                self._note(commits.move_forward(self.store, target))
                break
            except GitError as error:  # an editor has saved a file meanwhile
                if last_try:
                    raise WorkloreError(
                        f"The merge could not be put in place, and nothing was changed. {error}"
                    ) from None
        self.done.received += behind
        self.done.questions += asked
        self.store.reload()
