"""report.html: one file with no script, which loads nothing else."""

from base64 import b64encode
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from svmopt._bench.caveats import caveats, machines
from svmopt._bench.manifest import StoredRun
from svmopt._bench.rows import UNSUPPORTED, ResultRow
from svmopt._bench.standings import Standing, shift_for
from svmopt._report.bench import plots, wording
from svmopt._report.page.html import render

_MOST_CELLS = 20_000  # beyond these, the table of all solves is left to results.csv
_MOST_NOTES = 100


def report_page(record: StoredRun, standings: Sequence[Standing]) -> str:
    manifest, rows = record.manifest, record.rows
    return render(
        "bench.html",
        wording=wording,
        run=manifest,
        settings=manifest.settings,
        tolerances=sorted(manifest.tolerances, reverse=True),
        standings=standings,
        solves=sum(row.status != UNSUPPORTED for row in rows),
        unsupported=sum(row.status == UNSUPPORTED for row in rows),
        shift=shift_for(rows),
        caveats=list(caveats(record)),
        machines=machines(record),
        profiles=data_url(plots.profile_plot(record)),
        accuracy=data_url(plots.accuracy_plot(record)),
        sides=data_url(plots.sides_plot(record)),
        problems=_by_problem(rows) if len(rows) <= _MOST_CELLS else None,
        notes=_notes(rows),
        options=_options(rows),
    )


def data_url(svg: bytes | None) -> str | None:
    return f"data:image/svg+xml;base64,{b64encode(svg).decode()}" if svg else None


def _by_problem(rows: Sequence[ResultRow]) -> list[tuple[ResultRow, dict[Any, ResultRow]]]:
    """Each problem's rows, by tolerance, side and solver, with one of them to name it by."""
    cells: dict[Any, dict[Any, ResultRow]] = defaultdict(dict)
    for row in sorted(rows, key=lambda row: (row.formulation, row.n, row.d, row.problem)):
        cells[row.problem][row.tol, row.side, row.solver] = row
    return [(next(iter(own.values())), own) for own in cells.values()]


def _notes(rows: Sequence[ResultRow]) -> list[tuple[tuple[str, str, str], int]]:
    """The commonest (solver, status, note) triples, each with its number of rows."""
    counts = Counter((row.solver, row.status, row.note) for row in rows if row.note)
    return sorted(counts.most_common(_MOST_NOTES))


def _options(rows: Sequence[ResultRow]) -> dict[str, str]:
    """The options that each solver was given at the tightest tolerance."""
    ordered = sorted(rows, key=lambda row: -row.tol)
    return {row.solver: row.solver_options for row in ordered if row.solver_options}
