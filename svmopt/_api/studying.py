"""Compare methods on several data sets under nested cross-validation."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import asdict, dataclass
from os.path import isdir
from pathlib import Path
from typing import Any

from svmopt._bench.running import require_cluster_options, run
from svmopt._bench.store import Store, append
from svmopt._bench.study.findings import findings_of
from svmopt._bench.study.nested import FoldRunner
from svmopt._bench.study.reading import StudyPlan, read_study
from svmopt._bench.study.record import FoldRow, StoredStudy, StudyManifest
from svmopt._errors import OptionError, option
from svmopt._files import replacing, require_writable, write_text
from svmopt._model import plain
from svmopt._report.figure import figure_bytes
from svmopt._report.spreadsheet import as_csv
from svmopt._report.study import plots, table
from svmopt._report.study.page import report_page
from svmopt._report.study.scores import columns_of, line_of
from svmopt._report.study.wording import verdict
from svmopt._report.terminal import showable

_SCORES, _TABLE, _REPORT = "scores.csv", "table.tex", "report.html"
_PICTURES = tuple(f"{name}.{format}" for name in plots.NAMES for format in ("pdf", "svg"))
_OUTPUTS = (_SCORES, _TABLE, _REPORT, *_PICTURES)


@dataclass(frozen=True, repr=False)
class StudyResult:
    """What `study` returns. It prints as the results table.

    Attributes
    ----------
    metric : str
        What `score` and `mean` measure.
    rows : list of dict
        One for each method, data set and outer fold, with the columns of scores.csv.
    cells : list of dict
        One for each method on each data set: its `mean`, `std`, `rank`, sparsity and time.
    rankings : list of dict
        One for each level of noise: `ranks`, the tests `friedman` and `pairs`, and a `verdict`.
    certified : bool
        Whether every fold has a score, and every fit behind it is certified.
    warnings : list of str
        What a reader must know before trusting the figures.
    """

    metric: str
    rows: list[dict[str, Any]]
    cells: list[dict[str, Any]]
    rankings: list[dict[str, Any]]
    certified: bool
    warnings: list[str]
    _text: str

    def __repr__(self) -> str:
        return showable(self._text)

    def to_json(self) -> dict[str, Any]:
        """The attributes, as strict JSON can hold them."""
        return {name: plain(value) for name, value in vars(self).items() if name != "_text"}


def study(
    study: str | Path | None = None,
    output: str | Path | None = None,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    report_only: bool = False,
    progress: Callable[[int, int], None] | None = None,
) -> StudyResult:
    """Score methods on data sets by nested cross-validation, and rank and test them.

    Parameters
    ----------
    study : str or Path
        A TOML file that lists the `data` and the `methods`.
    output : str or Path
        The folder for scores.csv, table.tex, report.html and the figures. A run that stopped
        there is resumed.
    workers, scheduler, report_only, progress
        As in `bench`.

    Returns
    -------
    StudyResult

    Examples
    --------
    >>> import pathlib, svmopt, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     file = pathlib.Path(folder, "study.toml")
    ...     _ = file.write_text('''
    ...         data = "toy:circles"
    ...         methods = ["c-svm", { name = "RBF", formulation = "c-svm", kernel = "rbf" }]''')
    ...     svmopt.study(file, folder).rankings[0]["ranks"]
    {'c-svm': 2.0, 'RBF': 1.0}
    """
    if output is None:
        advice = f"Name one, as in {option('output', 'DIR')}."
        raise OptionError("There is no folder for the results.", advice=advice)
    require_cluster_options(workers, scheduler)
    store = Store(Path(output), StudyManifest, FoldRow)
    if report_only:
        return _reported(store.read(), store.folder)
    if study is None:
        raise OptionError("There is no study to run. Name its TOML file.")
    plan = read_study(Path(study))
    for name in _OUTPUTS if isdir(store.folder) else ():
        require_writable(store.folder / name, *plan.files)
    runner = FoldRunner(plan.manifest.protocol["threads"])
    records = run(plan, runner, StudyPlan.manifest_with, store, workers, scheduler)
    with store.claimed(*_OUTPUTS), closing(records):
        for step, record in enumerate(records):
            if step:
                line = line_of(record.rows[-1], record.manifest)
                append(store.folder / _SCORES, as_csv([line.values()]))
            else:
                _write_scores(record, store.folder)
            if progress:
                progress(len(record.rows), record.manifest.size)
        return _reported(record, store.folder)


def _write_scores(record: StoredStudy, folder: Path) -> list[dict[str, Any]]:
    lines = [line_of(row, record.manifest) for row in record.rows]
    write_text(folder / _SCORES, as_csv([columns_of(record.manifest), *map(dict.values, lines)]))
    return lines


def _reported(record: StoredStudy, folder: Path) -> StudyResult:
    findings = findings_of(record)
    lines = _write_scores(StoredStudy(record.manifest, findings.rows), folder)
    write_text(folder / _TABLE, table.latex(findings))
    figures, pictures = plots.figures_of(findings), dict[str, bytes]()
    for file in _PICTURES:
        name, format = file.split(".")
        if name not in figures:
            (folder / file).unlink(missing_ok=True)  # it was of fewer rows
            continue
        with replacing(folder / file) as stream:
            stream.write(content := figure_bytes(figures[name], format))
        pictures |= {name: content} if format == "svg" else {}
    write_text(folder / _REPORT, report_page(findings, pictures))
    return StudyResult(
        metric=record.manifest.metric,
        rows=lines,
        cells=[asdict(cell) for cell in findings.cells],
        rankings=[
            asdict(block.ranking) | {"verdict": " ".join(verdict(findings, block))}
            for block in findings.blocks
            if block.ranking
        ],
        certified=findings.certified,
        warnings=list(findings.caveats()),
        _text=table.summary(findings),
    )
