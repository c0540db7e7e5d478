"""Certify a solution that came from elsewhere."""

from dataclasses import replace
from typing import Any, Unpack, cast

from svmopt._algebra import Kind
from svmopt._api.inputs import Form, Inputs, formulation_for, held_out, kernel_of, set_up_on
from svmopt._api.result import Result, result_of
from svmopt._errors import OptionError
from svmopt._fitting import Options
from svmopt._model import with_test_scores
from svmopt._study.bounds import with_nu_bounds
from svmopt._verify import ProblemSettings, audit, open_answer


def verify(
    form: Form,
    X: Any = None,
    y: Any = None,
    solution: Any = None,
    *,
    side: str | None = None,
    tol: float = 1e-6,
    solver: str = "auto",
    time_limit: float | None = None,
    test: Any = None,
    **inputs: Unpack[Inputs],
) -> Result:
    """Find the true duality gap and KKT residuals of someone else's solution.

    A given value is never changed. What the solution lacks is filled in as favourably as it can
    be, and listed in the result's `completed`.

    Parameters
    ----------
    form, X, y
        The problem, as in `solve`. Where `X` needs no `y`, the solution may come third, and
        where the problem needs no data, second.
    solution : estimator, Result, dict, str or Path
        A fitted SVC, NuSVC, SVR, NuSVR, OneClassSVM, LinearSVC or LinearSVR; a result; a dict with
        "variables", "multipliers" or both; or a file with such JSON, a model of LIBSVM or
        LIBLINEAR, or a saved model.
    side : {"primal", "wolfe", "dual"}, optional
        If given, the solution holds the vectors x, z and y of that side, as `export` wrote it.
    solver, time_limit
        As in `solve`, for the solve that completing a solution may need.
    params, kernel, scale, one_hot, class_weight, multiclass
        As in `solve`. Where the solution records one, that is the default.
    kernels, unlabelled, sample_weight, bind, tol, test
        As in `solve`.
    target, features, header, drop_missing, sheet, index_base
        As in `solve`.

    Returns
    -------
    Result
        If it is not `certified`, its `failures` name the conditions and the rows at fault.

    Examples
    --------
    >>> import svmopt
    >>> X, y = [[1, 1], [3, 3], [4, 3]], [-1, 1, 1]
    >>> svmopt.verify("hard-margin", X, y, {"w": ["1/2", "1/2"], "b": -2}).certified
    True
    >>> wrong = svmopt.verify("hard-margin", X, y, {"w": [1, 1], "b": -4})
    >>> wrong.certified, round(wrong.primal_objective, 6), round(wrong.dual_objective, 6)
    (False, 1.0, 0.25)
    """
    if solution is None:
        y, solution = None, y
    formulation = formulation_for(form, inputs)
    if solution is None and not formulation.problem.of_kind(Kind.FEATURES, Kind.KERNEL):
        X, solution = None, X
    if solution is None:
        raise OptionError("There is no solution to verify. Pass it after the data.")
    side = None if side == "auto" else side
    options = Options(solver=solver, tol=tol, time_limit=time_limit)
    answer, stated = open_answer(solution, side), _stated(inputs)
    settings = answer.settings(formulation, stated)
    if inputs.get("kernels") is not None or X is None:
        settings = replace(settings, kernel=stated.kernel)
    setup = set_up_on(formulation, X, y, cast(Inputs, {**inputs, **vars(settings)}))
    test_data = held_out(test, setup, inputs)
    audited = audit(setup, answer, stated, options, side)
    audited = with_nu_bounds(audited, setup)
    audited = with_test_scores(audited, test_data)
    return result_of(audited, setup)


def _stated(inputs: Inputs) -> ProblemSettings:
    kernel = inputs.get("kernel")
    return ProblemSettings(
        params=inputs.get("params") or {},
        kernel=kernel_of(kernel) if kernel else None,
        class_weight=inputs.get("class_weight"),
        multiclass=inputs.get("multiclass"),
        scale=inputs.get("scale", False),
        one_hot=inputs.get("one_hot", False),
    )
