"""The commands that solve many problems and tabulate them: `sweep` and `compare`."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer import Argument, Option

import svmopt
from svmopt._cli.options import Data, Form, Json, Metric, Side, Solver, Tol, with_inputs
from svmopt._cli.output import print_result
from svmopt._errors import OptionError

Folds = Annotated[
    int | None, Option(metavar="FOLDS", help="Folds of cross-validation (default 5), or 0.")
]
Seed = Annotated[int, Option(metavar="N", help="Seeds the folds.")]
TimeLimit = Annotated[float | None, Option(metavar="SECONDS", help="Stop each solve by then.")]


def _values(text: str) -> Any:
    return Option(metavar="VALUES", help=text)


@with_inputs
def sweep(
    form: Form,
    data: Data,
    inputs: dict[str, Any],
    kernel: Annotated[str | None, _values("Kernels, as in linear,rbf (default linear).")] = None,
    gamma: Annotated[str | None, _values("Numbers, scale (default) or auto.")] = None,
    width: Annotated[str | None, _values("Widths c, for gamma = 1/(2c²).")] = None,
    degree: Annotated[str | None, _values("Degrees of poly (default 3).")] = None,
    coef0: Annotated[str | None, _values("Constants of poly and sigmoid (default 0).")] = None,
    cv: Folds = None,
    seed: Seed = 0,
    metric: Metric = None,
    output: Annotated[
        str | None, Option("-o", "--output", metavar="FILE", help="Write the points as CSV.")
    ] = None,
    plot: Annotated[
        str | None, Option(metavar="FILE", help="Draw them: .png, .svg, .pdf or .jpg.")
    ] = None,
    solver: Solver = "auto",
    side: Side = "auto",
    tol: Tol = 1e-6,
    time_limit: TimeLimit = None,
    json: Json = False,
) -> None:
    """Solve, certify and cross-validate over a grid.

    A parameter or a kernel's setting takes a list, as in -p C=0.1,1,10, or a range
    FIRST:LAST:COUNT, as in -p nu=0.1:0.9:5 or --gamma 0.01:100:5:log.
    """
    from svmopt._report.sweep.tables import remarks

    if plot is not None:
        from svmopt._report.figure import require_picture_file

        require_picture_file(plot, form, data, *inputs["bind"].values())
        if output is not None and Path(output).resolve() == Path(plot).resolve():
            raise OptionError("-o and --plot name the same file. Give each its own.")
    inputs["kernel"] = kernel
    study = svmopt.sweep(
        form,
        data,
        gamma=gamma,
        width=width,
        degree=degree,
        coef0=coef0,
        cv=cv,
        seed=seed,
        metric=metric,
        solver=solver,
        side=side,
        tol=tol,
        time_limit=time_limit,
        output=output,
        progress=True,
        **inputs,
    )
    print_result(study, json, remarks(study))
    if plot is not None:
        study.plot(plot)
    raise typer.Exit(0 if study.certified else 1)


@with_inputs
def compare(
    forms: Annotated[
        list[str], Argument(metavar="FORM FORM...", help="Catalog names, or files with problems.")
    ],
    inputs: dict[str, Any],
    data: Annotated[
        list[str] | None, Option("--data", metavar="DATA", help="Also solve each on these data.")
    ] = None,
    match: Annotated[
        str | None,
        Option(
            metavar="NAME[,NAME]",
            help="Find these parameters of the second, so that it decides as the first does.",
        ),
    ] = None,
    format: Annotated[Literal["text", "latex", "html"], Option()] = "text",
    cv: Folds = None,
    seed: Seed = 0,
    metric: Metric = None,
    solver: Solver = "auto",
    side: Side = "auto",
    tol: Tol = 1e-6,
    time_limit: TimeLimit = None,
    json: Json = False,
) -> None:
    """Set formulations side by side, on paper and on data.

    -p C=10 goes to every formulation that has a C, and -p 2:C=10 to the second only.
    """
    if data and len(data) > 1:
        raise OptionError(
            f"--data is given {len(data)} times, and compare takes one data set. For several, "
            "list them in a study's file, and run svmopt study."
        )
    comparison = svmopt.compare(
        *forms,
        data=data[0] if data else None,
        match=match,
        cv=cv,
        seed=seed,
        metric=metric,
        solver=solver,
        side=side,
        tol=tol,
        time_limit=time_limit,
        progress=True,
        **inputs,
    )
    write = str if format == "text" else getattr(type(comparison), format)
    print_result(comparison, json, comparison._warnings(), write)
    found, outcomes = comparison.match, comparison.outcomes
    is_yes = found.equivalent if found else all(outcome.all_certified for outcome in outcomes)
    raise typer.Exit(0 if is_yes else 1)
