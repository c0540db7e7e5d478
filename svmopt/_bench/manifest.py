"""All that a run's rows depend on, so that rows of different runs are never mixed."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, ClassVar, Self

from svmopt._bench.jobs import Entrant, Function
from svmopt._bench.rows import ResultRow
from svmopt._bench.store import Record
from svmopt._bench.suite import Suite


@dataclass(frozen=True)
class Manifest:
    """The content of run.json. A new field needs a default, so that older files still open.

    `problems` holds, by title, the digests of each problem's formulation and data.
    """

    command: ClassVar[str] = "bench"
    format: ClassVar[int] = 2

    title: str
    date: str
    settings: dict[str, Any]
    sides: list[str]
    tolerances: list[float]
    solvers: dict[str, dict[str, Any]]
    problems: dict[str, dict[str, str]]
    left_out: list[str]

    @property
    def solves(self) -> int:
        return len(self.problems) * len(self.solvers) * len(self.sides) * len(self.tolerances)

    def changes(self, now: Self) -> Iterator[str]:
        for key, value in self.settings.items():
            if value != now.settings[key]:
                yield f"the suite's {key} was {value}, and is now {now.settings[key]}"
        for key in ("sides", "tolerances", "solvers", "problems"):
            before, after = getattr(self, key), getattr(now, key)
            yield from (
                f"the suite's {key} had {x}, and now do not" for x in before if x not in after
            )
            yield from (f"the suite's {key} now have {x} too" for x in after if x not in before)
        if self.settings["warm_start"] and list(self.problems) != list(now.problems):
            yield "the problems are in another order, which matters to a warm start"
        for title, digests in self.problems.items():
            changed = (
                part for part, digest in digests.items() if digest != now.problems[title][part]
            )
            yield from (f"the {part} changed, in {title}" for part in changed)
        for name, before in self.solvers.items():
            after = now.solvers[name]
            for package, version in before["versions"].items():
                if version != (current := after["versions"].get(package)):
                    yield f"{name} ran with {package} {version}, which is now {current}"
            if before != after:
                yield f"the code or the options of {name} changed"


StoredRun = Record[Manifest, ResultRow]


def manifest_of(suite: Suite, versions: Mapping[str, Mapping[str, str]]) -> Manifest:
    problems = {}
    for problem in suite.grid.problems:
        names = ("formulation", "data", "classes", "params", "kernel")
        title = " | ".join(filter(None, (problem.columns[name] for name in names)))
        problems[title] = {"formulation": text_digest(problem.text), "data": problem.samples}
    solvers = {e.name: _described(e) | {"versions": versions[e.name]} for e, _ in suite.entrants}
    return Manifest(
        title=suite.title,
        date=datetime.now(UTC).date().isoformat(),
        settings=asdict(suite.settings),
        sides=suite.sides,
        tolerances=suite.tolerances,
        solvers=json.loads(json.dumps(solvers, default=str)),
        problems=problems,
        left_out=suite.grid.left_out,
    )


def _described(entrant: Entrant) -> dict[str, Any]:
    solver = entrant.solver
    if isinstance(solver, Function):
        solver = f"{Path(solver.path).name}:{solver.name}, file {text_digest(solver.source)}"
    return {"solver": solver, "options": entrant.options}


def text_digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
