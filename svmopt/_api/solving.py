"""Solve a formulation on data."""

from collections.abc import Sequence
from typing import Any, Unpack

from svmopt._api.inputs import Form, Inputs, held_out, setup_of
from svmopt._api.result import Result, result_of
from svmopt._fitting import Options, Stopwatch
from svmopt._model import train, with_test_scores, with_training_scores
from svmopt._model.metrics import metric_names, require_metrics
from svmopt._study.bounds import with_nu_bounds, with_risk_bounds


def solve(
    form: Form,
    X: Any = None,
    y: Any = None,
    *,
    solver: str = "auto",
    side: str = "auto",
    tol: float = 1e-6,
    polish: bool = True,
    exact: bool = False,
    time_limit: float | None = None,
    test: Any = None,
    metric: str | Sequence[str] | None = None,
    bounds: bool = False,
    **inputs: Unpack[Inputs],
) -> Result:
    """Solve a formulation on data, and certify the answer.

    Parameters
    ----------
    form : str or Path
        A name from `svmopt.list()`, a file with a problem, or the problem's own text.
    X : array-like, sparse matrix, DataFrame, str or Path, optional
        A row of features for each sample. Or a source that holds the targets too: a data file,
        "sklearn:NAME" or "toy:NAME". Leave it out for a problem without samples.
    y : array-like, optional
        A label or a real target for each sample. Of two labels, the later in sort order is +1.
    params : dict, optional
        The formulation's parameters, such as ``{"C": 10}``. The rest keep their defaults.
    kernel : Kernel or str, default "linear"
        A `Kernel`, or a name such as "rbf" for that kernel with its default settings.
    kernels : str or list, optional
        In place of `kernel`, one for each feature map in order of appearance, or for each member
        of a family: "linear,rbf:0.2", where the number is gamma, or a list of `Kernel`.
    scale : bool, default False
        Map each feature's training range to [−1, 1], and later data in the same way.
    sample_weight : array-like or str, optional
        Each sample's weight, 0 or more. If `X` is a file, a column or another file.
    class_weight : "balanced" or dict, optional
        A factor on the weights, by label. "balanced" gives each class the same total weight.
    bind : dict, optional
        Further data that the formulation names, such as ``{"s": memberships}``. If `X` is a
        file, each value names columns or another file. A set of pairs takes two columns of row
        numbers from 0, a subset its members' numbers, and an index letter each entry's group.
    unlabelled : array-like, str or Path, optional
        Further rows without targets, for a formulation such as lap-svm.
    multiclass : {"ovo", "ovr"}, default "ovo"
        How a binary formulation takes more classes: in pairs, or each against the rest.
    target : str or int, optional
        A file's target column, by name or by position from 0. The default is the last.
    features : str or list, optional
        A file's feature columns, such as "age,3,5-8". The default is all without another role.
    header : bool, optional
        Whether a table's first row holds names. By default this is guessed.
    drop_missing : bool, default False
        Leave out a file's rows that have gaps, which are otherwise an error.
    one_hot : bool, default False
        Give each category of a text feature a column of 0 and 1. The model remembers them.
    sheet : str, optional
        A workbook's sheet. The default is the first that holds anything.
    index_base : {0, 1}, optional
        The first feature's index in LIBSVM files. The default is 1, unless a 0 occurs.
    solver : str, default "auto"
        "native", or a solver from `svmopt.list()`. Only "auto" goes on to another on failure.
    side : {"auto", "primal", "wolfe", "dual", "both"}, default "auto"
        The problem that the solver gets. Each gives all variables and all multipliers. "both"
        solves the primal and the dual apart, and certifies them as a pair.
    tol : float, default 1e-6
        The largest relative duality gap and KKT residual that is certified.
    polish : bool, default True
        Refine the solver's point on its active constraints, so that zeros are exact.
    exact : bool, default False
        Also solve a small problem in fractions, for the result's `exact`.
    time_limit : float, optional
        Seconds for all subproblems together. After that the best point so far is reported.
    test : tuple, str or Path, optional
        Data to score the model on, as ``(X, y)``, ``(X, y, bind)`` or a source such as a file.
    metric : str or list, optional
        Further scores for the result's `training` and `test`: "auc", "f1", "balanced_accuracy",
        "mae", "pinball" or "pairs".
    bounds : bool, default False
        Add the VC and leave-one-out bounds to the result's `bounds`.

    Returns
    -------
    Result
        Check its `certified`: a problem without a solution is a result too, and no error.

    Raises
    ------
    InputError
        If the formulation, the data or an option cannot be used.

    Examples
    --------
    >>> import svmopt
    >>> X, y = [[1, 1], [3, 3], [4, 3]], ["no", "yes", "yes"]
    >>> result = svmopt.solve("c-svm", X, y, params={"C": 10})
    >>> result.certified, result.variables["w"].round(6), result.multipliers["alpha"].round(6)
    (True, array([0.5, 0.5]), array([0.25, 0.25, 0.  ]))
    >>> svmopt.solve("hard-margin", "toy:xor").status
    'infeasible'
    """
    options = Options(solver, side, tol, polish, time_limit, exact)
    setup = setup_of(form, X, y, inputs)
    require_metrics(metrics := metric_names(metric), setup)
    test_data = held_out(test, setup, inputs)
    watch = Stopwatch(options.time_limit)
    solution = train(setup, options)
    if bounds:
        solution = with_risk_bounds(solution, setup, watch)
    solution = with_nu_bounds(solution, setup)
    solution = with_training_scores(solution, setup, metrics)
    solution = with_test_scores(solution, test_data, metrics)
    return result_of(solution, setup)
