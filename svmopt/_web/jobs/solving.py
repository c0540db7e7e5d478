"""`svmopt.solve` on the keywords of a request."""

from typing import Any

import svmopt
from svmopt._api.result import Result
from svmopt._web.requests import Kernel, Solve, never_a_path


def solve(request: Solve) -> dict[str, Any]:
    return solved(request).to_json()


def solved(request: Solve) -> Result:
    keywords: dict[str, Any] = request.keywords() | {"form": never_a_path(request.form)}
    if request.kernel:
        keywords["kernel"] = _kernel(request.kernel)
    if isinstance(request.kernels, list):
        keywords["kernels"] = [_kernel(kernel) for kernel in request.kernels]
    if isinstance(request.test, list):
        keywords["test"] = tuple(request.test)
    return svmopt.solve(**keywords)


def _kernel(kernel: Kernel | str) -> Any:
    return kernel if isinstance(kernel, str) else svmopt.Kernel(**kernel.keywords())
