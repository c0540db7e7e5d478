"""The arguments and options that several commands share."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

from typer import Argument, Option

import svmopt
from svmopt._errors import OptionError

Form = Annotated[str, Argument(metavar="FORM", help="A catalog name, or a file with a problem.")]
_DATA = "A data file, - for standard input, sklearn:NAME or toy:NAME"
Data = Annotated[str, Argument(metavar="DATA", help=f"{_DATA}.")]
OptionalData = Annotated[str | None, Argument(metavar="[DATA]", help=f"{_DATA}, if it needs any.")]
Json = Annotated[bool, Option("--json", help="Print one JSON document.")]
Tol = Annotated[float, Option(help="The largest relative gap and residual that is certified.")]
Solver = Annotated[str, Option(metavar="NAME", help="auto, or one that `svmopt list` shows.")]
Side = Annotated[str, Option("--side", metavar="SIDE", help="auto, primal, wolfe, dual or both.")]
Test = Annotated[str | None, Option(metavar="DATA", help="Score the model on these data.")]
Metric = Annotated[
    list[str] | None,
    Option(
        metavar="NAMES", help="Further scores: auc, f1, balanced_accuracy, mae, pinball, pairs."
    ),
]
Header = Annotated[
    bool | None, Option("--header/--no-header", help="Whether a table's first row holds names.")
]
Sheet = Annotated[str | None, Option(metavar="NAME", help="A workbook's sheet (default first).")]
IndexBase = Annotated[
    int | None, Option(metavar="0|1", help="The first feature's index in LIBSVM files.")
]


def _text(metavar: str, text: str, *names: str) -> Any:
    return Option(*names, metavar=metavar, help=text, show_default=False)


def _inputs(
    param: Annotated[
        list[str] | None,
        _text("NAME=VALUE", "A parameter, such as C=10 or nu=0.2. Repeat it.", "-p", "--param"),
    ] = None,
    bind: Annotated[
        list[str] | None, _text("NAME=SOURCE", "Further data, pairs or groups: columns, or a file.")
    ] = None,
    unlabelled: Annotated[str | None, _text("DATA", "Further rows without targets.")] = None,
    kernel: Annotated[
        str | None, _text("NAME", "linear (default), rbf, poly, sigmoid, laplacian or precomputed.")
    ] = None,
    kernels: Annotated[
        str | None, _text("LIST", "One for each feature map, as NAME[:GAMMA]: linear,rbf:0.2.")
    ] = None,
    gamma: Annotated[
        str | None, _text("VALUE", "The kernel's gamma: a number, scale (default) or auto.")
    ] = None,
    width: Annotated[float | None, _text("C", "Sets gamma = 1/(2c²).")] = None,
    degree: Annotated[int | None, _text("N", "The degree of poly (default 3).")] = None,
    coef0: Annotated[
        float | None, _text("VALUE", "The constant of poly and sigmoid (default 0).")
    ] = None,
    target: Annotated[
        str | None, _text("COLUMN", "A name, a position from 0, or none (default last).")
    ] = None,
    features: Annotated[
        str | None, _text("COLUMNS", "The features (default all other columns).")
    ] = None,
    weights: Annotated[str | None, _text("COLUMN", "A weight for each sample.")] = None,
    class_weight: Annotated[str | None, _text("WEIGHTS", "balanced, or LABEL=W,LABEL=W.")] = None,
    header: Header = None,
    drop_missing: Annotated[
        bool, Option("--drop-missing", help="Leave out rows with gaps.")
    ] = False,
    one_hot: Annotated[
        bool, Option("--one-hot", help="Encode the text columns among the features.")
    ] = False,
    sheet: Sheet = None,
    index_base: IndexBase = None,
    scale: Annotated[bool, Option("--scale", help="Map each feature's range to [−1, 1].")] = False,
    multiclass: Annotated[
        str | None, _text("ovo|ovr", "How to take more than two classes (default ovo).")
    ] = None,
) -> dict[str, Any]:
    """The keywords of `svmopt.solve` that these options stand for."""
    return {
        "params": assignments(param, "-p"),
        "bind": assignments(bind, "--bind"),
        "kernel": _kernel(kernel, gamma=gamma, width=width, degree=degree, coef0=coef0),
        "kernels": kernels,
        "unlabelled": unlabelled,
        "target": target,
        "features": features,
        "sample_weight": weights,
        "class_weight": class_weight,
        "header": header,
        "drop_missing": drop_missing,
        "one_hot": one_hot,
        "sheet": sheet,
        "index_base": index_base,
        "scale": scale,
        "multiclass": multiclass,
    }


def _kernel(name: str | None, **settings: Any) -> Any:
    given = {key: value for key, value in settings.items() if value is not None}
    if name is None and given:
        raise OptionError(
            f"--{next(iter(given))} is a setting of a kernel. Name one, as in --kernel rbf or poly."
        )
    return name and svmopt.Kernel(name, **given)


def assignments(items: list[str] | None, flag: str) -> dict[str, str]:
    values: dict[str, str] = {}
    for item in items or ():
        name, equals, value = (part.strip() for part in item.partition("="))
        if not (name and equals and value):
            raise OptionError(f"{flag} takes NAME=VALUE, not {item!r}.")
        if values.setdefault(name, value) != value:
            raise OptionError(f"{flag} gives {name} twice, as {values[name]} and as {value}.")
    return values


Command = Callable[..., None]


def option_group(name: str, collect: Callable[..., Any]) -> Callable[[Command], Command]:
    """A decorator that gives a command the options of `collect`, and passes its result as `name`.

    An option that the command declares itself takes the place of the group's.
    """

    def decorate(command: Command) -> Command:
        declared = inspect.signature(command).parameters
        shared = {
            n: p for n, p in inspect.signature(collect).parameters.items() if n not in declared
        }

        @wraps(command)
        def extended(**options: Any) -> None:
            group = collect(**{key: options.pop(key) for key in shared})
            command(**options, **{name: group})

        own = [p for p in declared.values() if p.name != name]
        parameters = [p.replace(kind=p.KEYWORD_ONLY) for p in (*own, *shared.values())]
        extended.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        extended.__annotations__ = {p.name: p.annotation for p in parameters}
        return extended

    return decorate


with_inputs = option_group("inputs", _inputs)
