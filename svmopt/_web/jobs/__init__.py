"""What the workers do. A job is called by its name, so that only workers import the solvers."""

import gc
from pkgutil import resolve_name
from typing import Any

from svmopt._web import requests


def run(name: str, arguments: tuple[Any, ...]) -> Any:
    """Call the function that has a name such as "deriving:derive"."""
    return resolve_name(f"{__name__}.{name}")(*arguments)


def warm_up() -> None:
    """Import all that a keystroke and a drag need, before anybody waits for it."""
    # The algebra makes millions of small tuples, and each full collection walks every cache.
    gc.set_threshold(100_000)
    run("deriving:derive", (requests.Derive(form="c-svm"),))
    # The native solver loads its compiled code only after some hundreds of samples.
    for kernel in ("linear", "rbf") * 4:
        problem = requests.Solve(form="c-svm", X="toy:moons", kernel=kernel)
        run("exploring:explore", (requests.Explore(problem=problem, view=(-2, 2, -2, 2)),))
