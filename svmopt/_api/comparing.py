"""Formulations side by side: on paper, on data, and at the parameters that make two the same."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Unpack

from svmopt import _catalog, _duality
from svmopt._algebra import Formulation
from svmopt._api.inputs import Form, Inputs, dataset_of, kernel_of, kernels_of
from svmopt._errors import OptionError, option, unknown
from svmopt._fitting import Options, bound_symbols
from svmopt._model.metrics import metric_names
from svmopt._report.comparison.column import Column
from svmopt._report.comparison.data import data_sections
from svmopt._report.comparison.paper import paper_sections
from svmopt._report.comparison.remarks import differences
from svmopt._report.page import Page, html, latex, text
from svmopt._report.terminal import showable, to_stderr
from svmopt._study.comparison import (
    DataComparison,
    NamedExperiment,
    compare_on_data,
    parameters_by_formulation,
)
from svmopt._study.experiment import Experiment, takes_unlabelled
from svmopt._study.paper.differences import compare_on_paper


class Comparison:
    """Formulations side by side, as `compare` returns them. It prints as tables.

    Attributes
    ----------
    outcomes : list
        How each formulation did on the data, with the JSON fields as attributes. Empty on paper.
    match : optional
        What `match` found: its `values`, `equivalent`, `factor`, `distance` and `message`.

    Examples
    --------
    >>> both = compare("c-svm", "l2-svm", data=([[1], [-1]], [1, -1]), params={"C": 2}, cv=0)
    >>> [round(outcome.margin, 6) for outcome in both.outcomes]
    [1.0, 1.25]
    """

    def __init__(self, columns: Sequence[Column], on_data: DataComparison | None) -> None:
        self._columns, self._on_data = columns, on_data
        self.outcomes = list(on_data.outcomes) if on_data else []
        self.match = on_data and on_data.match

    def to_json(self) -> dict[str, Any]:
        """The JSON document of the `compare` command.

        >>> compare("c-svm", "l2-svm").to_json()["formulations"][1]["differences"][-1]["step"]
        'kkt'
        """
        first, on_data = self._columns[0], self._on_data
        entries = [{"name": c.name, **differences(c, first)} for c in self._columns]
        if on_data is None:
            return {"formulations": entries}
        return {
            "formulations": [e | o.to_json() for e, o in zip(entries, self.outcomes, strict=True)],
            "data": on_data.data,
            "folds": on_data.folds,
            "seed": int(on_data.seed),
            "agreement": [
                {"between": [one + 1, other + 1], **asdict(found)}
                for (one, other), found in on_data.agreements.items()
            ],
            **({"match": self.match.to_json()} if self.match else {}),
        }

    def latex(self) -> str:
        """A complete LaTeX document.

        >>> "longtable" in compare("c-svm", "l2-svm").latex()
        True
        """
        return latex.write(self._page)

    def html(self) -> str:
        """A web page with MathML, which works offline.

        >>> "<h1>l2-svm against c-svm</h1>" in compare("c-svm", "l2-svm").html()
        True
        """
        return html.write(self._page)

    def __repr__(self) -> str:
        return showable(text.write(self._page))

    def _repr_html_(self) -> str:
        return html.fragment(self._page)

    @cached_property
    def _page(self) -> Page:
        names = [column.name for column in self._columns]
        further = data_sections(self._on_data, names) if self._on_data else ()
        title = f"{', '.join(names[1:])} against {names[0]}"
        return Page(title, [*paper_sections(self._columns), *further])

    def _warnings(self) -> Iterator[str]:
        for place, column in enumerate(self._columns):
            notes = column.contrast.derivation.formulation.notes
            own = self.outcomes[place].warnings if self.outcomes else notes
            yield from (f"{column.name}: {warning}" for warning in own)


def compare(
    *forms: Form | Sequence[Form],
    data: Any = None,
    match: str | Sequence[str] | None = None,
    cv: int | None = None,
    seed: int = 0,
    metric: str | Sequence[str] | None = None,
    solver: str = "auto",
    side: str = "auto",
    tol: float = 1e-6,
    time_limit: float | None = None,
    progress: bool = False,
    **inputs: Unpack[Inputs],
) -> Comparison:
    """Set each formulation against the first.

    Parameters
    ----------
    *forms : str or Path
        Two or more catalog names, files or problems' texts, or one list of them.
    data : str, Path, (X, y) or X, optional
        Data to solve each formulation on. Without them, the comparison is on paper alone.
    match : str or list of str, optional
        Parameters of the second formulation, to be set so that it has the first's decision
        function.
    cv : int, optional
        The number of folds of cross-validation: 5 by default, and 0 for none.
    seed : int, default 0
        Seeds the folds.
    metric : str or list, optional
        Further scores, as in `solve`. The first gets a deviation over the folds.
    solver, side, tol, time_limit
        As in `solve`, for each solve.
    progress : bool, default False
        Whether to report each solve on standard error.
    **inputs
        The keywords of `solve` that describe the problem, such as `kernel` and `scale`. In
        `params`, "C" goes to every formulation that has it, and "2:C" to the second alone.

    Returns
    -------
    Comparison

    Examples
    --------
    >>> both = compare("c-svm-nobias", "basis-hinge", data="toy:moons", match="lambda", cv=0)
    >>> both.match.equivalent, round(both.match.values["lambda"], 6)
    (True, 0.5)
    """
    given: list[Any] = [
        f for one in forms for f in (one if isinstance(one, list | tuple) else [one])
    ]
    if len(given) < 2:
        raise OptionError("A comparison needs two formulations or more, as in c-svm l2-svm.")
    formulations = [_catalog.load(form) for form in given]
    names, matched = _names(formulations), _matched(match, formulations)
    params = parameters_by_formulation(inputs.get("params") or {}, formulations)
    options = Options(solver=solver, side=side, tol=tol, time_limit=time_limit)
    metrics = metric_names(metric)
    if data is None and (matched or cv or metrics or any(map(_is_given, inputs.values()))):
        raise OptionError(
            f"These options are about a comparison on data. Add {option('data', 'DATA')}."
        )
    contrasts = compare_on_paper([_duality.derive(formulation) for formulation in formulations])
    columns = [*map(Column, names, contrasts)]
    if data is None:
        return Comparison(columns, None)
    experiments = _experiments(formulations, data, options, inputs)
    named = [*map(NamedExperiment, names, experiments, params)]
    kernel = kernel_of(inputs.get("kernel"))
    report = to_stderr if progress else lambda line: None
    return Comparison(columns, compare_on_data(named, kernel, cv, seed, metrics, matched, report))


def _is_given(value: object) -> bool:
    return not (value is None or value is False or (isinstance(value, dict) and not value))


def _names(formulations: Sequence[Formulation]) -> list[str]:
    """A name for each column. A folder or a number is added where two would be the same."""
    files = {f.file: Path(f.file).name for f in formulations if f.file}
    short = {file: name for file, name in files.items() if [*files.values()].count(name) == 1}
    names = [short.get(f.file or "") or f.file or f.title or "problem" for f in formulations]
    return [
        f"{name} ({number})" if names.count(name) > 1 or name == "problem" else name
        for number, name in enumerate(names, start=1)
    ]


def _matched(match: str | Sequence[str] | None, formulations: Sequence[Formulation]) -> list[str]:
    if match is None:
        return []
    if len(formulations) != 2:
        raise OptionError(
            f"{option('match')} takes two formulations: it sets parameters of the second."
        )
    names = [str(name).strip() for name in (match.split(",") if isinstance(match, str) else match)]
    for name in names or [""]:
        if name not in (known := formulations[1].parameters):
            raise unknown("parameter of the second formulation:", name, known)
    return list(dict.fromkeys(names))


def _experiments(
    formulations: Sequence[Formulation], data: Any, options: Options, inputs: Inputs
) -> Iterator[Experiment]:
    """The data are read once. Bound data and a strategy go to the formulations that take them."""
    X, y = data if isinstance(data, tuple) and len(data) == 2 else (data, None)
    tasks = [formulation.task for formulation in formulations]
    dataset = dataset_of(X, y, inputs, *formulations)
    named = list(map(bound_symbols, formulations))
    pooling = [*filter(takes_unlabelled, formulations)] or formulations
    for name in dataset.bound:
        if not any(name in own for own in named):
            raise unknown("name to bind", name, (known for own in named for known in own))
    for formulation, task, own in zip(formulations, tasks, named, strict=True):
        bound = {name: array for name, array in dataset.bound.items() if name in own}
        unlabelled = dataset.unlabelled if formulation in pooling else None
        yield Experiment(
            formulation,
            replace(dataset, bound=bound, unlabelled=unlabelled),
            options,
            inputs.get("scale", False),
            inputs.get("class_weight"),
            inputs.get("multiclass") if task == "binary" or "binary" not in tasks else None,
            kernels_of(inputs),
        )
