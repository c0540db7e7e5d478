"""Hand a bound problem over to other software."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from svmopt._api.inputs import Form, Inputs, files_of, setup_of
from svmopt._backends import Program, as_cvxpy, conic_form, pose, standard_form
from svmopt._files import require_writable
from svmopt._fitting import Setup

if TYPE_CHECKING:
    import cvxpy


def to_cvxpy(
    form: Form, X: Any = None, y: Any = None, *, side: str = "primal", **inputs: Unpack[Inputs]
) -> "cvxpy.Problem":
    """One side of the problem as plain cvxpy, to extend or to solve as you like.

    Parameters
    ----------
    form, X, y, **inputs
        The problem and its data, as in `solve`.
    side : {"primal", "wolfe", "dual"}, default "primal"
        Which problem to build.

    Returns
    -------
    cvxpy.Problem
        Its variables are named as in the derivation, and its constraints come in that order.

    Examples
    --------
    >>> import svmopt
    >>> problem = svmopt.to_cvxpy("hard-margin", [[0], [2]], [-1, 1])
    >>> sorted(problem.var_dict), round(float(problem.solve()), 4)
    (['b', 'w'], 0.5)
    """
    return as_cvxpy(_program(setup_of(form, X, y, inputs), side))


def export(
    form: Form,
    X: Any = None,
    y: Any = None,
    *,
    output: str | Path,
    side: str = "primal",
    **inputs: Unpack[Inputs],
) -> None:
    """Write one side as min ½xᵀPx + qᵀx + r, Gx ≤ h, Ax = b, for any other solver.

    A problem that needs cones is written as min cᵀx + r, b − Ax ∈ K.

    Parameters
    ----------
    form, X, y, **inputs
        The problem and its data, as in `solve`.
    output : str or Path
        The file to write: .npz for dense arrays, or .mps or .cbf, which are sparse. Only .mps
        cannot hold cones.
    side : {"primal", "wolfe", "dual"}, default "primal"
        Which problem to write. `verify` takes a solution of it, given the same `side`.

    Examples
    --------
    >>> import numpy, svmopt, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     svmopt.export("hard-margin", [[0], [2]], [-1, 1], output=f"{folder}/qp.npz")
    ...     with numpy.load(f"{folder}/qp.npz") as qp:
    ...         print(qp["variables"], qp["h"])
    ['w[0]' 'b'] [-1. -1.]
    """
    require_writable(output, form, X, *files_of(inputs))
    program, path = _program(setup_of(form, X, y, inputs), side), Path(output)
    is_conic = program.needs_cones or path.suffix.lower() == ".cbf"
    (conic_form if is_conic else standard_form)(program).write(path)


def _program(setup: Setup, side: str) -> Program:
    return pose(setup.derivation, setup.single().binding, side).problem
