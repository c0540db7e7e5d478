"""The commands on one problem and its model: `solve`, `predict`, `verify` and `export`."""

import os
import warnings
from typing import Annotated, Any

from typer import Argument, Option

import svmopt
from svmopt._cli.destinations import Destinations, with_destinations
from svmopt._cli.options import (
    Data,
    Form,
    Header,
    IndexBase,
    Json,
    Metric,
    OptionalData,
    Sheet,
    Side,
    Solver,
    Test,
    Tol,
    assignments,
    with_inputs,
)
from svmopt._cli.output import print_json
from svmopt._report.terminal import printable, to_stderr

_SOLUTION = "JSON with variables, multipliers or both; a LIBSVM, LIBLINEAR or saved model."
_SIDE = "The solution is x, z and y of this exported side: primal, wolfe or dual."
Bounds = Annotated[bool, Option("--bounds", help="Add the VC and leave-one-out bounds.")]


@with_inputs
@with_destinations
def solve(
    form: Form,
    inputs: dict[str, Any],
    destinations: Destinations,
    data: OptionalData = None,
    solver: Solver = "auto",
    side: Side = "auto",
    tol: Tol = 1e-6,
    no_polish: Annotated[bool, Option("--no-polish", help="Keep the solver's own point.")] = False,
    exact: Annotated[bool, Option("--exact", help="Also solve in fractions.")] = False,
    time_limit: Annotated[float | None, Option(metavar="SECONDS", help="Stop by then.")] = None,
    test: Test = None,
    metric: Metric = None,
    bounds: Bounds = False,
) -> None:
    """Solve a formulation on data, and certify the answer."""
    destinations.check(inputs, form, data, test)
    if destinations.save_format == "libsvm":
        _require_libsvm(form, data, inputs)
    result = svmopt.solve(
        form,
        data,
        solver=solver,
        side=side,
        tol=tol,
        polish=not no_polish,
        exact=exact,
        time_limit=time_limit,
        test=test,
        metric=metric,
        bounds=bounds,
        **inputs,
    )
    destinations.report(result)


def _require_libsvm(form: str, data: str | None, inputs: Any) -> None:
    """Refuse before the solve what the format cannot hold. Skip a pipe, which is read once."""
    from svmopt._api.inputs import setup_of
    from svmopt._model import empty_predictor
    from svmopt._model.libsvm import require_expressible

    names = form, data or form
    if data != "-" and all(os.path.isfile(name) or not os.path.exists(name) for name in names):
        require_expressible(empty_predictor(setup_of(form, data, None, inputs)))


def predict(
    model: Annotated[str, Argument(metavar="MODEL", help="A file written by solve --save.")],
    data: Data,
    bind: Annotated[
        list[str] | None,
        Option(metavar="NAME=SOURCE", help="The new samples' own bound data: columns, or a file."),
    ] = None,
    header: Header = None,
    sheet: Sheet = None,
    index_base: IndexBase = None,
    json: Json = False,
) -> None:
    """Print a saved model's predictions, one a line."""
    result = svmopt.load(model)
    bound = assignments(bind, "--bind")
    with warnings.catch_warnings(record=True) as doubts:
        warnings.simplefilter("always", UserWarning)
        predictions = svmopt.predict(
            result, data, header=header, bind=bound, sheet=sheet, index_base=index_base
        ).tolist()
    for doubt in doubts:
        to_stderr(f"warning: {doubt.message}")
    if not result.certified:
        to_stderr(f"warning: This model was not certified: its solve ended as {result.status}.")
    if json:
        print_json({"predictions": predictions})
    else:
        print("\n".join("(rejected)" if one is None else printable(one) for one in predictions))


@with_inputs
@with_destinations
def verify(
    form: Form,
    inputs: dict[str, Any],
    destinations: Destinations,
    data: OptionalData = None,
    solution: Annotated[str | None, Argument(metavar="SOLUTION", help=_SOLUTION)] = None,
    side: Annotated[str | None, Option("--side", metavar="SIDE", help=_SIDE)] = None,
    tol: Tol = 1e-6,
    solver: Annotated[str, Option(metavar="NAME", help="To complete a partial answer.")] = "auto",
    time_limit: Annotated[float | None, Option(metavar="SECONDS", help="For that solve.")] = None,
    test: Test = None,
) -> None:
    """Certify someone else's answer, or name the conditions and rows that it fails."""
    destinations.check(inputs, form, data, solution, test)
    result = svmopt.verify(
        form,
        data,
        solution=solution,
        side=side,
        tol=tol,
        solver=solver,
        time_limit=time_limit,
        test=test,
        **inputs,
    )
    destinations.report(result)


@with_inputs
def export(
    form: Form,
    inputs: dict[str, Any],
    output: Annotated[
        str, Option("-o", "--output", metavar="FILE", help="A .npz, .mps or .cbf file.")
    ],
    data: OptionalData = None,
    side: Annotated[
        str, Option("--side", metavar="SIDE", help="primal, wolfe or dual.")
    ] = "primal",
) -> None:
    """Write a problem in the standard form of a quadratic program."""
    svmopt.export(form, data, output=output, side=side, **inputs)
