"""A square under the inverse of a matrix, as a user types it."""

import numpy as np
import pytest

import svmopt

RANDOM = np.random.default_rng(0)
X, Y = RANDOM.normal(size=(12, 3)), np.arange(12) % 2
ROOT = RANDOM.normal(size=(3, 3))
S = ROOT @ ROOT.T + np.eye(3)
HINGE = "sum_i max(0, 1 - y_i (w^T x_i + b))"


def optimum(square, matrix):
    form = f"min_{{w,b}} {square} + {HINGE} s.t. S ⪰ 0"
    return svmopt.solve(form, X, Y, bind={"S": matrix}).primal_objective


def test_an_inverse_is_that_of_the_bound_matrix():
    expected = optimum("1/2 w^T S w", np.linalg.inv(S))
    assert optimum("1/2 w^T S^{-1} w", S) == pytest.approx(expected, rel=1e-6)


def test_the_further_variable_gets_a_note():
    primal = svmopt.derive(f"min_{{w,b}} w^T S^{{-1}} w + {HINGE} s.t. S ⪰ 0").primal
    assert "v stands for an inverse times a vector" in str(primal)


def test_an_inverse_between_two_different_vectors_is_refused():
    with pytest.raises(svmopt.InputError, match="inverse of a matrix"):
        optimum("||w||^2 + sum_i w^T S^{-1} x_i", S)
