"""Solve a formulation over a grid of parameters and kernel settings."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from svmopt._api.inputs import Form, Inputs, dataset_of, files_of, formulation_for, kernels_of
from svmopt._files import require_writable, write_text
from svmopt._fitting import Options
from svmopt._model.metrics import metric_names, require_metrics
from svmopt._report.sweep import tables
from svmopt._report.terminal import showable, to_stderr
from svmopt._study.experiment import Experiment
from svmopt._study.grid import grid
from svmopt._study.outcome import REFUSED
from svmopt._study.sweep import GridPoint, Study, solve_grid, varied
from svmopt._study.validation import CrossValidation, folds_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Sweep(Study):
    """The points of a grid, as `sweep` returns them. It prints as a table.

    Attributes
    ----------
    points : list
        For each combination, its `settings`, `status`, `cv` score and the other JSON fields.
    best : optional
        The first certified point with the best cross-validated score.
    certified : bool
        Whether some point has a solution, and every point has a checked answer.

    Examples
    --------
    >>> study = sweep("c-svm", [[1], [-1]], [1, -1], params={"C": [0.25, 10]}, cv=0)
    >>> [round(point.margin, 6) for point in study.points]
    [2.0, 1.0]
    """

    def to_json(self) -> dict[str, Any]:
        """The JSON document of the `sweep` command.

        >>> sweep("c-svm", [[1], [-1]], [1, -1], cv=0).to_json()["points"][0]["status"]
        'optimal'
        """
        return {
            **vars(self),
            "points": [point.to_json() for point in self.points],
            "best": self.best and self.best.to_json(),
            "certified": self.certified,
        }

    def csv(self) -> str:
        """The points as CSV, a row each.

        >>> sweep("c-svm", [[1], [-1]], [1, -1], cv=0).csv().split(",")[:3]
        ['C', 'kernel', 'status']
        """
        return tables.spreadsheet(self.points)

    def plot(self, path: str | Path | None = None) -> "Figure":
        """Draw the scores and other measures along the grid, and return the Matplotlib figure.

        Parameters
        ----------
        path : str or Path, optional
            A .png, .svg, .pdf or .jpg file to write it to.

        Examples
        --------
        >>> study = sweep("c-svm", [[1], [-1]], [1, -1], params={"C": [0.25, 10]}, cv=0)
        >>> study.plot().axes[0].get_xlabel()
        'C'
        """
        from svmopt._report.figure import save_figure
        from svmopt._report.sweep.plot import sweep_figure

        figure = sweep_figure(self)
        if path is not None:
            save_figure(figure, path)
        return figure

    def __repr__(self) -> str:
        return showable(tables.summary(self))


def sweep(
    form: Form,
    X: Any,
    y: Any = None,
    *,
    gamma: Any = None,
    width: Any = None,
    degree: Any = None,
    coef0: Any = None,
    cv: int | None = None,
    seed: int = 0,
    metric: str | Sequence[str] | None = None,
    solver: str = "auto",
    side: str = "auto",
    tol: float = 1e-6,
    time_limit: float | None = None,
    output: str | Path | None = None,
    progress: bool = False,
    **inputs: Unpack[Inputs],
) -> Sweep:
    """Solve, certify and cross-validate at every combination of values.

    Parameters
    ----------
    form, X, y
        The formulation and its data, as in `solve`.
    gamma, width, degree, coef0 : optional
        Settings of the kernels. Each is one value, a list, or a range such as "0.1:10:3:log".
    cv, seed, solver, side, tol, time_limit
        As in `compare`.
    metric : str or list, optional
        Further scores, as in `solve`. The first chooses the best point.
    output : str or Path, optional
        A CSV file, which gets the finished points even if the run is interrupted.
    progress : bool, default False
        Whether to report each point on standard error.
    **inputs
        The keywords of `solve` that describe the problem. `kernel` and each value of `params`
        may be a list.

    Returns
    -------
    Sweep

    Examples
    --------
    >>> study = sweep("c-svm", "toy:circles", kernel="linear,rbf", cv=2)
    >>> study.best.settings["kernel"], study.certified
    ('rbf', True)
    """
    if output is not None:
        require_writable(output, form, X, *files_of(inputs))
    options = Options(solver=solver, side=side, tol=tol, time_limit=time_limit)
    formulation = formulation_for(form, inputs)
    of_kernels = {"gamma": gamma, "width": width, "degree": degree, "coef0": coef0}
    settings = grid(formulation, inputs.get("params") or {}, inputs.get("kernel"), of_kernels)
    experiment = Experiment(
        formulation,
        dataset_of(X, y, inputs, formulation),
        options,
        inputs.get("scale", False),
        inputs.get("class_weight"),
        inputs.get("multiclass"),
        kernels_of(inputs),
    )
    # A kernel that does not apply at all is refused before any point is solved.
    for setting in {setting.kernel.name: setting for setting in settings}.values():
        setup = experiment.setup(setting.parameters, setting.kernel)
    require_metrics(metrics := metric_names(metric), setup)
    folds = folds_of(setup, cv, seed)
    names, points = varied([setting.values for setting in settings]), list[GridPoint]()
    try:
        for point in solve_grid(experiment, settings, CrossValidation(experiment, folds, metrics)):
            points.append(point)
            if progress:
                to_stderr(f"[{len(points)}/{len(settings)}] {tables.described(point, names)}")
    finally:
        if output is not None and any(point.status != REFUSED for point in points):
            write_text(output, tables.spreadsheet(points))
    title = formulation.title or formulation.file or "as typed"
    warnings = [*formulation.notes, *experiment.dataset.warnings]
    return Sweep(title, experiment.description, len(folds), int(seed), points, warnings)
