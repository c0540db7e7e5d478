"""Hold an atom at the corner that a solution has nearly reached, where Newton's method is lost."""

from dataclasses import replace

import numpy as np

from svmopt._backends.qp.program import Program

_NEAR = 1e-5  # in units in which the solution is of size 1


def with_corners_fixed(program: Program, x: np.ndarray) -> Program:
    """A norm of about 0 is left out, and further rows say that its arguments are 0.

    So it is with any function whose scale varies and is about 0, as d is in ‖w‖²/d.
    """
    curves, matrices, constants = [], [], []
    for curve in program.curves:
        peaks = curve.peaks()
        is_small = abs(curve.arguments(x)) <= _NEAR * peaks
        if peaks[:, -1].any():
            at_corner = is_small[:, -1]
        else:
            at_corner = is_small[:, :-1].all(axis=1) & curve.function.is_even
        curves.append(curve.only(~at_corner))
        rows = curve.rows_of(at_corner) & (peaks.ravel() > 0)
        matrices.append(curve.matrix[rows])
        constants.append(curve.constant.ravel()[rows])
    program = replace(program, curves=tuple(curve for curve in curves if len(curve.cost)))
    for matrix, constant in zip(matrices, constants, strict=True):
        program = program.with_rows(matrix, constant, equal=True)
    return program
