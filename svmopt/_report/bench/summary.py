"""The standings as plain text."""

from collections.abc import Sequence

from svmopt._bench.caveats import machines
from svmopt._bench.manifest import StoredRun
from svmopt._bench.rows import UNSUPPORTED
from svmopt._bench.standings import Standing, shift_for
from svmopt._report.bench.wording import asked, counted, duration, factor, failures, power
from svmopt._report.terminal import printable, table

_HEADINGS = ("solver", "side", "solved", "median", "mean", "to best", "missed", "by", "failures")


def summary(record: StoredRun, standings: Sequence[Standing]) -> str:
    manifest, rows = record.manifest, record.rows
    unsupported = sum(row.status == UNSUPPORTED for row in rows)
    lines = [
        f"{manifest.title}: {counted(len(manifest.problems), 'problem')}, "
        f"{counted(len(rows), 'row')}, of which {unsupported} unsupported",
        f"Solvers were asked for {asked(manifest.settings['tighten'])}.",
        *machines(record),
    ]
    for tol in sorted(manifest.tolerances, reverse=True):
        own = [_cells(standing) for standing in standings if standing.tol == tol]
        lines += ["", f"Tolerance {power(tol)}", table(own, _HEADINGS)]
    limit, shift = manifest.settings["time_limit"], shift_for(rows)
    legend = [
        ("solved", "certified, or proved to have no solution, of the problems that it takes"),
        ("median", "time of the solves that succeeded"),
        ("mean", f"geometric, shifted by {duration(shift)}; a failure is charged {limit:g} s"),
        ("to best", "that mean, over the mean of the best times on the same problems"),
        ("missed", "of its claims of optimal; its own criterion is not the certificate's"),
        ("by", "the median miss, in multiples of the tolerance"),
    ]
    return printable("\n".join([*lines, "", table(legend)]))


def _cells(standing: Standing) -> tuple[str, ...]:
    return (
        standing.solver,
        standing.side,
        f"{standing.successes}/{standing.problems}",
        duration(standing.median_seconds),
        duration(standing.mean_seconds),
        factor(standing.ratio),
        f"{standing.missed}/{standing.claimed_optimal}",
        factor(standing.median_miss),
        failures(standing),
    )
