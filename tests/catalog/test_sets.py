"""The entries that run over sets, each against a model stated directly in cvxpy."""

from functools import cache

import cvxpy as cp
import numpy as np
import pytest

import svmopt
from tests.backends.problems import samples
from tests.catalog.entries import WITH_SETS, bound_data

X, SIGNS = samples(n=16)
GRADES = np.digitize(X[:, 0] + np.sin(np.arange(16)), [-0.5, 0.5])
TARGETS = {"rank-svm": GRADES, "ordinal-svm": GRADES}


def hinge(margins):
    return cp.sum(cp.pos(1 - margins))


def model(name, X, y):
    """The objective and the constraints, at the entry's defaults."""
    w, b, bound = cp.Variable(X.shape[1]), cp.Variable(), bound_data(name, X)
    ridge, scores = cp.sum_squares(w) / 2, X @ w + b
    margins = cp.multiply(y, scores)
    match name:
        case "twin-svm":
            near = cp.sum_squares(scores[y > 0]) / 2
            return near + 0.01 * (ridge + b**2 / 2) + hinge(-scores[y < 0]), []
        case "rank-svm":
            first, second = np.nonzero(y[:, None] > y)
            return ridge + hinge((X[first] - X[second]) @ w), []
        case "ordinal-svm":
            t = cp.Variable(2)
            below, above = t[y[y < 2]] - X[y < 2] @ w, X[y > 0] @ w - t[y[y > 0] - 1]
            return ridge + hinge(below) + hinge(above), [t[0] <= t[1]]
        case "universum-svm":
            return ridge + hinge(margins) + cp.sum(cp.pos(cp.abs(bound["u"] @ w + b) - 0.1)), []
        case "lap-svm":
            smoothness = cp.sum_squares(cp.diff(X @ w)) / len(y) ** 2
            return hinge(margins) / len(y) + 0.02 * ridge + smoothness, []
        case "multitask-svm":
            v = cp.Variable((2, X.shape[1]))
            own = X @ w + cp.sum(cp.multiply(X, v[bound["t"]]), axis=1)
            return cp.sum_squares(v) / 2 + 2 * ridge + hinge(cp.multiply(y, own)), []
    slacks = bound["z"] @ (v := cp.Variable(2)) + cp.Variable()
    return ridge + cp.sum_squares(v) / 2 + cp.sum(slacks), [margins >= 1 - slacks, slacks >= 0]


@cache
def optimum(name):
    objective, constraints = model(name, X, TARGETS.get(name, SIGNS))
    return cp.Problem(cp.Minimize(objective), constraints).solve(cp.CLARABEL)


def solved(form, name, **options):
    """Of several problems, the first."""
    result = svmopt.solve(form, X, TARGETS.get(name, SIGNS), bind=bound_data(name, X), **options)
    assert result.certified
    document = result.to_json()
    return document.get("subproblems", [document])[0]


@pytest.mark.parametrize("side", ["primal", "wolfe", "dual"])
@pytest.mark.parametrize("name", WITH_SETS)
def test_each_side_has_the_optimum_of_the_model(name, side):
    result = solved(name, name, side=side)
    assert result["proved"]
    assert result["primal_objective"] == pytest.approx(optimum(name), rel=1e-6)


@pytest.mark.parametrize("notation", ["index", "matrix"])
@pytest.mark.parametrize("step", ["primal", "wolfe_dual", "dual", "kernel_dual"])
@pytest.mark.parametrize("name", WITH_SETS)
def test_a_printed_problem_has_the_same_optimum(name, step, notation):
    printed = getattr(svmopt.derive(name, notation=notation), step)
    text = printed.latex() if notation == "index" else str(printed)
    assert solved(text, name)["primal_objective"] == pytest.approx(optimum(name), rel=1e-6)


@pytest.mark.parametrize("name", [name for name in WITH_SETS if name != "lap-svm"])
def test_a_weight_counts_the_row_that_often(name):
    weights, y, bound = np.arange(16) % 3, TARGETS.get(name, SIGNS), bound_data(name, X) or {}
    rows = np.repeat(np.arange(16), weights)
    own = {key: value if key == "u" else value[rows] for key, value in bound.items()}
    repeated = svmopt.solve(name, X[rows], y[rows], bind=own).to_json()
    expected = repeated.get("subproblems", [repeated])[0]["primal_objective"]
    assert solved(name, name, sample_weight=weights)["primal_objective"] == pytest.approx(expected)


def test_answers_to_several_problems_are_not_marked():
    with pytest.raises(svmopt.InputError) as raised:
        svmopt.template("twin-svm")
    assert raised.value.code == "unsupported"
