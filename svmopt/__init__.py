"""Support vector machines as convex programs: derive the dual, solve, and certify the answer."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from svmopt._api.assigning import assign
    from svmopt._api.benchmarking import bench
    from svmopt._api.checking import check, template
    from svmopt._api.comparing import compare
    from svmopt._api.derivation import derive
    from svmopt._api.exporting import export, to_cvxpy
    from svmopt._api.listing import listing as list  # noqa: F401
    from svmopt._api.result import Result, load, predict
    from svmopt._api.solving import solve
    from svmopt._api.studying import study
    from svmopt._api.sweeping import sweep
    from svmopt._api.verifying import verify
    from svmopt._data import Kernel
    from svmopt._errors import InputError
    from svmopt._web.serving import serve

# Each name is imported on first use, so that deriving never waits for the numerical libraries.
_HOMES = {
    "InputError": "_errors",
    "Kernel": "_data",
    "Result": "_api.result",
    "assign": "_api.assigning",
    "bench": "_api.benchmarking",
    "check": "_api.checking",
    "compare": "_api.comparing",
    "derive": "_api.derivation",
    "export": "_api.exporting",
    "list": "_api.listing",
    "load": "_api.result",
    "predict": "_api.result",
    "serve": "_web.serving",
    "solve": "_api.solving",
    "study": "_api.studying",
    "sweep": "_api.sweeping",
    "template": "_api.checking",
    "to_cvxpy": "_api.exporting",
    "verify": "_api.verifying",
}

# `list` is left out, so that `import *` does not hide the built-in.
__all__ = [
    "InputError",
    "Kernel",
    "Result",
    "assign",
    "bench",
    "check",
    "compare",
    "derive",
    "export",
    "load",
    "predict",
    "serve",
    "solve",
    "study",
    "sweep",
    "template",
    "to_cvxpy",
    "verify",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'svmopt' has no attribute {name!r}")
    module = import_module(f"svmopt.{_HOMES[name]}")
    return getattr(module, "listing" if name == "list" else name)


def __dir__() -> Any:
    return sorted(_HOMES)
