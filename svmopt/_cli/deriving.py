"""`svmopt list` and `svmopt derive`."""

from typing import Annotated, Literal

from typer import Option

import svmopt
from svmopt._cli.options import Form, Json, assignments
from svmopt._cli.output import print_json
from svmopt._report.terminal import table


def list_names(json: Json = False) -> None:
    """Show the catalog's formulations and the installed solvers."""
    names = svmopt.list()
    if json:
        print_json(names)
        return
    rows = []
    for entry in names["formulations"]:
        defaults = ", ".join(f"{name} = {value:g}" for name, value in entry["parameters"].items())
        rows.append((entry["name"], entry["task"], entry["title"], defaults))
    print(table(rows, header=("Formulation", "Task", "Title", "Defaults")))
    print(f"\nSolvers: {', '.join(names['solvers'])}")


def derive(
    form: Form,
    step: Annotated[
        str | None,
        Option(
            "--step",
            metavar="STEP",
            help="Print only this: primal, epigraph, lagrangian, stationarity, wolfe_dual, dual, "
            "kernel_dual, kkt, recovery or compact_dual.",
        ),
    ] = None,
    format: Annotated[Literal["text", "latex", "markdown", "html"], Option()] = "text",
    notation: Annotated[Literal["index", "matrix"], Option()] = "index",
    rename: Annotated[
        list[str] | None, Option(metavar="OLD=NEW", help="Another letter, as in alpha=lambda.")
    ] = None,
) -> None:
    """Derive the Lagrangian, the duals and the KKT conditions of a primal."""
    pairs = [pair for item in rename or () for pair in item.split(",")]
    steps = svmopt.derive(form, rename=assignments(pairs, "--rename"), notation=notation)
    shown = steps if step is None else steps[step]
    print(shown if format == "text" else getattr(shown, format)())
