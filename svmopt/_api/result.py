"""The result of a solve, and saved models."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any
from warnings import warn

import numpy as np

from svmopt._api.inputs import later_data
from svmopt._errors import NoModelError, UnsupportedError, unknown
from svmopt._fitting import Setup
from svmopt._model import Predictor, Solution, load_model, save_model
from svmopt._model.libsvm import write_model
from svmopt._report.summary import summary
from svmopt._report.terminal import showable

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

FORMATS = ("npz", "libsvm")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Result(Solution):
    """A solution with its certificate and its model, from `solve`, `verify` or `load`.

    Printing a result shows its summary. Rows count from 0.

    Attributes
    ----------
    status : str
        "optimal", "inaccurate", "infeasible", "unbounded", "time_limit" or "failed".
    certified : bool
        Whether `relative_gap` and all `residuals` are within `tol`.
    primal_objective, dual_objective, relative_gap : float or None
        None without a solution. With `subproblems`, only the gap is set, to the worst of theirs.
    enclosure : list
        [low, high], which holds the true optimum whatever the rounding. An end that is not proved
        is None, as both are without a solution or with `subproblems`.
    proved : bool
        Whether both ends and `primal_objective` are within `tol` of each other, relatively.
        With `subproblems`, whether each of them is proved.
    residuals : dict
        The worst relative residual of each of the four KKT conditions.
    failures : list of dict
        Each condition that fails, with its statement, residual and rows.
    variables, multipliers : dict
        Values by name. A w in a kernel's feature space is left out.
    support : dict
        The rows that are "margin" and "bound" support vectors.
    intervals : dict
        [low, high] for each scalar that is not unique.
    margin : float or None
        The geometric margin of a classifier for two classes.
    training, test : dict or None
        "accuracy"; or "mse" and "r2"; or the fraction of "outliers"; or, for a ranking, the share
        of "pairs" in order. Ordered classes add "mae", a quantile "pinball", and a reject band
        the share "rejected". Each `metric` that was asked for is there too.
    warnings : list of str
        Diagnoses, and notes on how the formulation and the data were read.
    seconds : dict
        The time to "build", "solve" and "certify".
    formulation, parameters, kernel, data, solver, side, tol
        The problem and how it was solved, with the defaults filled in.
    classes : list or None
        The labels. Of two, the second is +1.
    subproblems : list or None
        With more than two classes, these attributes for each binary problem. With several problems
        in the formulation, for each of those.
    problem : int or None
        In a subproblem, which of the formulation's problems it is, from 1.
    witness : dict or None
        The checked "ray" that proves the problem infeasible or unbounded.
    bounds : dict or None
        The ν bounds and, if asked for, the VC and leave-one-out bounds.
    exact : dict or None
        If asked for, the objective, variables and multipliers as text such as "22/3".
    completed : dict or None
        From `verify`: how each value that was not given was found.

    Examples
    --------
    >>> import svmopt
    >>> result = svmopt.solve("hard-margin", [[0], [4]], ["no", "yes"])
    >>> result.status, result.classes, round(result.margin, 6)
    ('optimal', ['no', 'yes'], 2.0)
    """

    # The problem and its data, which only pictures need and which a saved model does not keep.
    _setup: Setup | None = None

    def predict(self, X: Any, bind: Mapping[str, Any] | None = None) -> np.ndarray:
        """Predict labels or values for new samples.

        Parameters
        ----------
        X : array-like, sparse matrix, DataFrame, str or Path
            Features as in training, before any scaling. A file may also hold the target.
        bind : dict, optional
            The new samples' own bound data, if f reads any, such as an offset or a task. Columns
            that training bound are found again without it.

        Returns
        -------
        ndarray
            The training data's own labels, or real values. An outlier detector says 1 inside
            its region or on its boundary, and −1 outside. A ranking gives its scores. A rejected
            sample gets 0 between the labels −1 and +1, and otherwise None.

        Examples
        --------
        >>> import svmopt
        >>> svmopt.solve("hard-margin", [[0], [4]], ["no", "yes"]).predict([[1], [3]]).tolist()
        ['no', 'yes']
        """
        return predictor_of(self).predictions(self.decision_function(X, bind))

    def decision_function(self, X: Any, bind: Mapping[str, Any] | None = None) -> np.ndarray:
        """Evaluate the decision function f on new samples.

        Parameters
        ----------
        X, bind
            As in `predict`.

        Returns
        -------
        ndarray
            f(x) for each row. With several classes, a column for each class or subproblem.

        Examples
        --------
        >>> import svmopt
        >>> svmopt.solve("hard-margin", [[0], [4]], [-1, 1]).decision_function([[1], [6]]).round(6)
        array([-0.5,  2. ])
        """
        return _scores(predictor_of(self), X, bind=bind)

    def save(self, path: str | Path, format: str = "npz") -> None:
        """Write the model to a file.

        Parameters
        ----------
        path : str or Path
            The file. A write that fails leaves an older file as it was.
        format : {"npz", "libsvm"}, default "npz"
            "npz" is for `svmopt.load`, and "libsvm" for svm-predict. For LIBSVM, a scaling goes
            to the same path with .range added, which svm-scale -r reads.

        Examples
        --------
        >>> import pathlib, svmopt, tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     path = pathlib.Path(folder, "model")
        ...     svmopt.solve("c-svm", "toy:blobs").save(path, format="libsvm")
        ...     path.read_text().splitlines()[:2]
        ['svm_type c_svc', 'kernel_type linear']
        """
        if format not in FORMATS:
            raise unknown("model format", str(format), FORMATS)
        if format == "npz":
            save_model(self, path)
        elif self._predictor is None:
            raise NoModelError(f"Cannot write a LIBSVM model. {self._no_model}")
        else:
            write_model(self._predictor, path)

    def plot(
        self, path: str | Path | None = None, *, panel: str | None = None, ax: "Axes | None" = None
    ) -> "Figure":
        """Draw the model on its training data, its multipliers and its loss.

        Parameters
        ----------
        path : str or Path, optional
            A .png, .svg, .pdf or .jpg file to write the figure to.
        panel : {"model", "multipliers", "loss"}, optional
            Draw only this panel.
        ax : matplotlib.axes.Axes, optional
            Draw one panel on these axes, and make no new figure.

        Returns
        -------
        matplotlib.figure.Figure

        Examples
        --------
        >>> import svmopt
        >>> from matplotlib.figure import Figure
        >>> figure = Figure()
        >>> svmopt.solve("c-svm", "toy:blobs").plot(panel="loss", ax=figure.subplots()) is figure
        True
        """
        from svmopt._report import pictures
        from svmopt._report.figure import save_figure

        if self._setup is None:
            raise UnsupportedError(
                "Cannot plot: this result does not hold its training data. Plot the result of "
                "svmopt.solve, or of svmopt.verify(form, X, y, result)."
            )
        if ax is None:
            figure = pictures.picture(self._setup, self, panel)
        else:
            figure = pictures.draw_on(ax, self._setup, self, panel)
        if path is not None:
            save_figure(figure, path)
        return figure

    def __repr__(self) -> str:
        return showable("\n\n".join([summary(self), *self.warnings]))


def result_of(solution: Solution, setup: Setup | None = None) -> Result:
    values = {field.name: getattr(solution, field.name) for field in fields(Solution)}
    return Result(**values, _setup=setup)


def predictor_of(solution: Solution) -> Predictor:
    if solution._predictor is None:
        raise NoModelError(f"Cannot predict. {solution._no_model}")
    return solution._predictor


def _scores(predictor: Predictor, X: Any, **options: Any) -> np.ndarray:
    """An array cannot carry doubts about the rows, so they become Python's warnings."""
    rows = later_data(X, None, predictor.layout, uses=predictor.needs, **options)
    for doubt in rows.warnings:
        warn(doubt, stacklevel=3)
    return predictor.scores_of(rows)


def load(path: str | Path) -> Result:
    """Open a saved model, from this release or any earlier one.

    Parameters
    ----------
    path : str or Path
        A file that `Result.save` wrote in the format "npz".

    Returns
    -------
    Result
        The result as it was saved. It cannot `plot`, since the file holds no training data.

    Examples
    --------
    >>> import svmopt, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     svmopt.solve("c-svm", "toy:blobs").save(f"{folder}/model.npz")
    ...     svmopt.load(f"{folder}/model.npz").certified
    True
    """
    return result_of(load_model(path))


def predict(
    model: str | Path | Result,
    X: Any,
    *,
    header: bool | None = None,
    bind: Mapping[str, Any] | None = None,
    sheet: str | None = None,
    index_base: int | None = None,
) -> np.ndarray:
    """Predict with a saved model or a result.

    Parameters
    ----------
    model : str, Path or Result
        A file that `load` opens, or a result.
    X, bind
        As in `Result.predict`.
    header : bool, optional
        Whether a table's first row holds names. By default this is guessed.
    sheet : str, optional
        A workbook's sheet. The default is the first that holds anything.
    index_base : {0, 1}, optional
        The first feature's index in a LIBSVM file. The default is the training data's.

    Returns
    -------
    ndarray
        A label or a value for each row.

    Examples
    --------
    >>> import svmopt
    >>> model = svmopt.solve("hard-margin", [[0], [4]], ["no", "yes"])
    >>> svmopt.predict(model, [[5]]).tolist()
    ['yes']
    """
    predictor = predictor_of(model if isinstance(model, Result) else load(model))
    scores = _scores(predictor, X, header=header, bind=bind, sheet=sheet, index_base=index_base)
    return predictor.predictions(scores)
