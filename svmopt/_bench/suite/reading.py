"""Read a suite, and refuse a wrong one before anything runs."""

from dataclasses import dataclass, fields, replace
from itertools import product
from pathlib import Path
from typing import Annotated, ClassVar

from svmopt._backends import SIDES
from svmopt._bench.jobs import Entrant, Job, Settings
from svmopt._bench.suite.entrants import read_entrants
from svmopt._bench.suite.grid import Axes, FormulationTable, Grid, read_grid
from svmopt._files.toml import Flag, Key, Text, number, one_of, read_toml, whole

BUILT_IN = Path(__file__).with_name("built-in.toml")


class _SuiteTable(Axes, kw_only=True):
    examples: ClassVar = {"formulations": '["c-svm"]'}
    formulations: tuple[FormulationTable, ...]
    title: Text | None = None
    solvers: Key
    sides: tuple[Annotated[str, one_of("side", SIDES)], ...] = ("primal", "dual")
    tolerances: tuple[Annotated[float, number(1e-16, 0.5)], ...] = (1e-6,)
    time_limit: Annotated[float, number(1e-3, 1e6)] = Settings.time_limit
    memory_limit: Annotated[float, number(1, 1e9)] = Settings.memory_limit
    tighten: Annotated[float, number(1, 1e9)] = Settings.tighten
    repeats: Annotated[int, whole(1, 1000)] = Settings.repeats
    threads: Annotated[int, whole(1, 1024)] = Settings.threads
    condition: Flag = Settings.condition
    polish: Flag = Settings.polish
    warm_start: Flag = Settings.warm_start


@dataclass(frozen=True)
class Suite:
    """A suite, checked and expanded. Each entrant has the key to blame if it cannot run."""

    file: Path
    title: str
    grid: Grid
    entrants: list[tuple[Entrant, Key]]
    sides: list[str]
    tolerances: list[float]
    settings: Settings

    @property
    def samples(self) -> dict[str, bytes]:
        return self.grid.samples

    def jobs(self) -> list[Job]:
        """A problem at a time, so that a run that is cut short has treated all entrants alike."""
        cells = product(self.grid.problems, self.tolerances, self.sides, self.entrants)
        return [
            Job(problem, entrant, side, tol, self.settings)
            for problem, tol, side, (entrant, _) in cells
        ]


def read_suite(file: Path) -> Suite:
    written = read_toml(file)
    top: _SuiteTable = replace(written, value={"solvers": "all"} | written.value).read(_SuiteTable)
    settings = Settings(**{field.name: getattr(top, field.name) for field in fields(Settings)})
    entrants, sides, tolerances = read_entrants(top.solvers), list(top.sides), list(top.tolerances)
    grid = read_grid(top, top.formulations, len(entrants) * len(sides) * len(tolerances))
    return Suite(file, top.title or file.stem, grid, entrants, sides, tolerances, settings)
