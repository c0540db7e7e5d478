"""What a reader must know before trusting a run's figures."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from svmopt._bench.manifest import StoredRun
from svmopt._bench.rows import UNSUPPORTED

UNLIKE_MACHINES = (
    "The rows come from unlike machines, or only some from a cluster, so their times are not "
    "comparable."
)
_QUIET_SHARE = 0.9
_LEAST_SECONDS = 0.5


def caveats(record: StoredRun) -> Iterator[str]:
    manifest, rows = record.manifest, record.rows
    if len(rows) < manifest.solves:
        yield f"The run is not complete: it has {len(rows)} of {manifest.solves} solves."
    timed = [(row.seconds, row.cpu_seconds) for row in rows if row.seconds and row.cpu_seconds]
    wall, cpu = sum(pair[0] for pair in timed), sum(pair[1] for pair in timed)
    if wall > _LEAST_SECONDS and cpu < _QUIET_SHARE * wall:
        yield (
            f"The solvers had a core for only {cpu / wall:.0%} of their time. Unless they waited "
            "for something, the machine was loaded, and the times are too long."
        )
    if len(machines(record)) > 1:
        yield UNLIKE_MACHINES
    tighten = manifest.settings["tighten"]
    given_tol = {
        row.solver
        for row in rows
        if row.solver_options and _has_value(json.loads(row.solver_options), row.tol / tighten)
    }
    for name in manifest.solvers:
        own = [row for row in rows if row.solver == name]
        if own and all(row.status == UNSUPPORTED for row in own):
            yield f"{name} took none of the problems. {own[-1].note}".strip()
        elif name not in given_tol and any(row.solver_options for row in own):
            yield f"{name} was not given the tolerance, and stopped by its own settings."
    yield from (f"Left out: {reason}" for reason in manifest.left_out)


def machines(record: StoredRun) -> list[str]:
    return sorted({row.machine for row in record.rows if row.machine})


def _has_value(options: Any, tol: float) -> bool:
    if isinstance(options, Mapping):
        return any(_has_value(value, tol) for value in options.values())
    return bool(options == tol)
