"""What the check finds: files with the same flaw and the same repair make one problem."""

import shlex
from dataclasses import dataclass, field
from pathlib import Path

from vmmr_data.core.progress import counted
from vmmr_data.core.workspace import Workspace

MOST_PATHS = 10_000  # of one problem
_PATHS_SHOWN = 5


@dataclass
class Problem:
    kind: str
    message: str
    repair: str
    command: str | None  # the one that `repair` names, ready for a shell
    count: int = 0
    paths: list[str] = field(default_factory=list)  # relative to the workspace

    def __str__(self) -> str:
        lines = [f"{self.message} ({self.count:,}):", *self.paths[:_PATHS_SHOWN]]
        if self.count > _PATHS_SHOWN:
            lines.append(f"and {self.count - _PATHS_SHOWN:,} more; --json lists them")
        return "\n  ".join([*lines, f"Repair: {self.repair}."])


@dataclass(frozen=True)
class CheckSummary:
    workspace: Path
    ok: bool
    photos: int
    datasets: int
    models: int
    caches: int
    problems: list[Problem]  # in the order in which to repair them

    def __str__(self) -> str:
        seen = (
            f"Checked {counted(self.photos, 'photo')}, {counted(self.datasets, 'dataset')}, "
            f"{counted(self.models, 'model')} and {counted(self.caches, 'cache')}"
        )
        if self.ok:
            return f"{seen}: all is whole."
        verdict = f"{seen}: {counted(len(self.problems), 'problem')}. Repair from the top."
        return "\n\n".join([*map(str, self.problems), verdict])


class Findings:
    def __init__(self, workspace: Workspace) -> None:
        self._root = workspace.root
        self._problems: dict[tuple[str, str, tuple[str, ...]], Problem] = {}

    def add(self, path: Path | str, kind: str, message: str, repair: str, *command: str) -> None:
        """`path` may be relative to the workspace. `{}` in `repair` stands for the command."""
        if (problem := self._problems.get(key := (kind, message, command))) is None:
            line = shlex.join(["vmmr-data", *command, "-w", str(self._root)]) if command else None
            problem = Problem(kind, message, repair.replace("{}", f"`{line}`"), line)
            self._problems[key] = problem
        problem.count += 1
        if len(problem.paths) < MOST_PATHS:
            problem.paths.append((self._root / path).relative_to(self._root).as_posix())

    def add_leftover(self, path: Path | str) -> None:
        self.add(
            path,
            "leftover",
            "Unfinished files of a run that was cut off",
            "when no command is running, delete them",
        )

    def problems(self) -> list[Problem]:
        for problem in self._problems.values():
            problem.paths.sort()
        return list(self._problems.values())
