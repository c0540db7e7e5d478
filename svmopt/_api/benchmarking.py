"""Benchmark solvers on a suite of problems."""

from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import asdict, astuple, dataclass, field, replace
from os.path import isdir
from pathlib import Path
from typing import Any

from svmopt._bench.caveats import caveats
from svmopt._bench.exporting import INDEX, write_instances
from svmopt._bench.manifest import Manifest, StoredRun, manifest_of
from svmopt._bench.rows import COLUMNS, ResultRow
from svmopt._bench.running import require_cluster_options, run
from svmopt._bench.solving.measuring import JobRunner
from svmopt._bench.standings import shift_for, standings
from svmopt._bench.store import Store, append
from svmopt._bench.suite import BUILT_IN, Suite, read_suite
from svmopt._errors import OptionError, option
from svmopt._files import make_folder, require_writable, write_text
from svmopt._model import plain
from svmopt._report.bench.summary import summary
from svmopt._report.spreadsheet import as_csv
from svmopt._report.terminal import showable

_RESULTS, _REPORT, _INDEX = "results.csv", "report.html", "index.csv"


@dataclass(frozen=True, repr=False)
class Benchmark:
    """What `bench` returns. It prints as the summary.

    Attributes
    ----------
    rows : list of dict
        One for each solve, with the columns of results.csv.
    standings : list of dict
        One for each tolerance, solver and side: its successes, failures and mean times.
    shift : float or None
        The shift of the geometric means, in seconds.
    instances : list of dict
        With `export`, one for each side of each problem, with the columns of index.csv.
    warnings : list of str
        What a reader must know before trusting the figures.

    Examples
    --------
    >>> import svmopt, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     benchmark = svmopt.bench(export=folder)
    >>> benchmark.instances[0]["formulation"], benchmark.instances[0]["side"]
    ('c-svm', 'primal')
    >>> list(benchmark.to_json())
    ['rows', 'standings', 'shift', 'instances', 'warnings']
    """

    rows: list[dict[str, Any]] = field(default_factory=list)
    standings: list[dict[str, Any]] = field(default_factory=list)
    shift: float | None = None
    instances: list[dict[str, Any]] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    _text: str = ""

    def __repr__(self) -> str:
        return showable(self._text)

    def to_json(self) -> dict[str, Any]:
        """The attributes, as strict JSON can hold them."""
        return {name: plain(value) for name, value in vars(self).items() if name != "_text"}


def bench(
    suite: str | Path | None = None,
    output: str | Path | None = None,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    export: str | Path | None = None,
    report_only: bool = False,
    progress: Callable[[int, int], None] | None = None,
) -> Benchmark:
    """Benchmark solvers on a suite of problems, and judge each answer by the certificate.

    Parameters
    ----------
    suite : str or Path, optional
        A TOML file. The default is the built-in suite.
    output : str or Path, optional
        The folder for results.csv and report.html. A run that stopped there is resumed.
    workers : int, optional
        Start a local Dask cluster with this many workers.
    scheduler : str, optional
        The address of a Dask scheduler to use.
    export : str or Path, optional
        A folder for the problems as files. Without `output`, nothing is then solved.
    report_only : bool, default False
        Report the rows that `output` has, and solve nothing.
    progress : callable, optional
        Called at the start and after each row, as `progress(done, total)`.

    Returns
    -------
    Benchmark

    Examples
    --------
    >>> import pathlib, svmopt, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     suite = pathlib.Path(folder, "suite.toml")
    ...     _ = suite.write_text('''
    ...         formulations = "c-svm"
    ...         data = { generator = "gaussians", n = 20, d = 2 }
    ...         solvers = "clarabel"
    ...         tighten = 100''')
    ...     benchmark = svmopt.bench(suite, folder)
    >>> [(row["side"], row["status"]) for row in benchmark.rows]
    [('primal', 'optimal'), ('dual', 'optimal')]
    """
    if output is None and (export is None or report_only):
        advice = f"Name one, as in {option('output', 'DIR')}."
        raise OptionError("There is no folder for the results.", advice=advice)
    require_cluster_options(workers, scheduler)
    if output is not None and report_only:
        if export is not None:
            cause = f"{option('report_only', True)} exports nothing."
            raise OptionError(cause, advice=f"Give {option('export')} in a run of its own.")
        store = Store(Path(output), Manifest, ResultRow)
        return _reported(store.read(), store.folder, [])
    read = read_suite(BUILT_IN if suite is None else Path(suite))
    instances = [] if export is None else _exported(read, Path(export))
    if output is None:
        written = sum(line["mps"] is not None for line in instances)
        text = f"{written} of {len(instances)} instances written; see {Path(export or '', _INDEX)}"
        warnings = [f"Left out: {reason}" for reason in read.grid.left_out]
        warnings += read.grid.notes
        return Benchmark(instances=instances, warnings=warnings, _text=text)
    store = Store(Path(output), Manifest, ResultRow)
    for name in (_RESULTS, _REPORT):
        if isdir(store.folder):
            require_writable(store.folder / name, read.file, *read.grid.files)
    runner = JobRunner(read.settings, max(problem.columns["n"] for problem in read.grid.problems))
    records = run(read, runner, manifest_of, store, workers, scheduler)
    with store.claimed(_RESULTS, _REPORT), closing(records):
        for step, record in enumerate(records):
            if step:
                append(store.folder / _RESULTS, as_csv([astuple(record.rows[-1])]))
            else:
                _write_csv(store.folder / _RESULTS, COLUMNS, map(astuple, record.rows))
            if progress:
                progress(len(record.rows), record.manifest.solves)
        result = _reported(record, store.folder, instances)
    return replace(result, warnings=[*result.warnings, *read.grid.notes])


def _reported(record: StoredRun, folder: Path, instances: list[dict[str, Any]]) -> Benchmark:
    from svmopt._report.bench.page import report_page

    table = standings(record.rows)
    _write_csv(folder / _RESULTS, COLUMNS, map(astuple, record.rows))
    write_text(folder / _REPORT, report_page(record, table))
    return Benchmark(
        rows=[asdict(row) for row in record.rows],
        standings=[asdict(standing) for standing in table],
        shift=shift_for(record.rows),
        instances=instances,
        warnings=list(caveats(record)),
        _text=summary(record, table),
    )


def _exported(suite: Suite, folder: Path) -> list[dict[str, Any]]:
    make_folder(folder)
    require_writable(folder / _INDEX, suite.file, *suite.grid.files)
    lines = [{name: line.get(name) for name in INDEX} for line in write_instances(suite, folder)]
    _write_csv(folder / _INDEX, INDEX, (line.values() for line in lines))
    return lines


def _write_csv(path: Path, header: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    write_text(path, as_csv([header, *rows]))
