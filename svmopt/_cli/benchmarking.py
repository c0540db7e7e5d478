"""`svmopt bench` and `svmopt study`, which fill a folder with results and can be resumed."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import svmopt
from svmopt._cli.options import Json
from svmopt._cli.output import print_result
from svmopt._report.terminal import to_stderr

_INTERRUPTED = 130

Workers = Annotated[int | None, Option(metavar="N", help="Start a local Dask cluster.")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Use this Dask scheduler.")]
ReportOnly = Annotated[
    bool, Option("--report-only", help="Report the rows that DIR has, and solve nothing.")
]


def bench(
    suite: Annotated[
        str | None, Argument(metavar="[SUITE.toml]", help="The default is the built-in suite.")
    ] = None,
    output: Annotated[
        str | None, Option("-o", "--output", metavar="DIR", help="For results.csv and report.html.")
    ] = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    export: Annotated[
        str | None, Option(metavar="DIR", help="Write the problems for solvers outside Python.")
    ] = None,
    report_only: ReportOnly = False,
    json: Json = False,
) -> None:
    """Benchmark solvers, and judge each answer by the certificate. Run it again to resume."""
    with _resumable() as progress:
        result = svmopt.bench(
            suite,
            output,
            workers=workers,
            scheduler=scheduler,
            export=export,
            report_only=report_only,
            progress=progress,
        )
    print_result(result, json, result.warnings)
    if output is not None:
        to_stderr(f"Wrote {Path(output, 'results.csv')} and {Path(output, 'report.html')}")


def study(
    study: Annotated[
        str | None, Argument(metavar="STUDY.toml", help="Lists the data and the methods.")
    ] = None,
    output: Annotated[
        str | None,
        Option("-o", "--output", metavar="DIR", help="For scores.csv, table.tex and report.html."),
    ] = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    report_only: ReportOnly = False,
    json: Json = False,
) -> None:
    """Rank methods on data sets by nested cross-validation. Run it again to resume."""
    with _resumable() as progress:
        result = svmopt.study(
            study,
            output,
            workers=workers,
            scheduler=scheduler,
            report_only=report_only,
            progress=progress,
        )
    print_result(result, json, result.warnings)
    to_stderr(f"Wrote scores.csv, table.tex, report.html and the figures in {output}")
    raise typer.Exit(0 if result.certified else 1)


@contextmanager
def _resumable() -> Iterator[Callable[[int, int], None]]:
    """Give a function that shows progress, and say on Ctrl-C how to go on."""
    try:
        yield _Progress().show
    except KeyboardInterrupt:
        to_stderr("\nStopped. The rows so far are kept, and the same command resumes.")
        raise typer.Exit(_INTERRUPTED) from None


class _Progress:
    """One line that is rewritten on a terminal, and a line for each tenth elsewhere."""

    def __init__(self) -> None:
        self._tenths: int | None = None

    def show(self, done: int, total: int) -> None:
        if self._tenths is None and done:
            to_stderr(f"{done} of {total} rows are there from an earlier run.")
        elif sys.stderr.isatty():
            print(f"\r{done} of {total} rows", end="\n" * (done == total), file=sys.stderr)
        elif 10 * done // total != self._tenths:
            to_stderr(f"{done} of {total} rows")
        self._tenths = 10 * done // total
