"""The entries with atoms, against the same models stated directly in cvxpy."""

from functools import cache

import cvxpy as cp
import numpy as np
import pytest
from sklearn.metrics.pairwise import rbf_kernel

import svmopt
from svmopt._notation.reading import read_formulation
from tests.catalog.entries import WITH_ATOMS, bound_data

_random = np.random.default_rng(2)
X = _random.normal(size=(24, 3))
y = np.where(X @ [1.0, -1.0, 0.0] + _random.normal(size=24) > 0, 1.0, -1.0)
_values, _vectors = np.linalg.eigh(rbf_kernel(X, gamma=0.5))
IMAGES = _vectors * np.sqrt(np.maximum(_values, 0))


def model(name, features):
    """The objective and the constraints, at the entry's defaults."""
    w, b, xi = cp.Variable(features.shape[1]), cp.Variable(), cp.Variable(24, nonneg=True)
    ridge, margins = cp.sum_squares(w) / 2, cp.multiply(y, features @ w + b)
    match name:
        case "cvar-svm":
            return -(rho := cp.Variable()) + cp.sum(cp.pos(rho - margins)) / 12, [cp.norm(w) <= 1]
        case "dwd":
            return cp.sum(cp.inv_pos(margins + xi) + xi), [cp.norm(w) <= 1]
        case "group-lasso-svm":
            return cp.norm(w[:2]) + cp.abs(w[2]) + cp.sum(xi), [margins >= 1 - xi]
        case "huber-svm":
            return ridge + cp.sum(cp.huber(cp.pos(1 - margins), 0.5)), []
        case "logistic":
            return ridge + cp.sum(cp.logistic(-margins)), []
        case "mkl":
            margins += cp.multiply(y, IMAGES @ (v := cp.Variable(24)))
            return (cp.norm(w) + cp.norm(v)) ** 2 / 2 + cp.sum(xi), [margins >= 1 - xi]
    return ridge + cp.sum(xi), [margins >= 1 - xi + 0.1 * cp.norm(w)]


@cache
def optimum(name, kernel):
    objective, constraints = model(name, IMAGES if kernel == "rbf" else X)
    return pytest.approx(
        cp.Problem(cp.Minimize(objective), constraints).solve("CLARABEL"), rel=1e-6
    )


def solved(form, name, kernel, **options):
    chosen = svmopt.Kernel("rbf", 0.5) if kernel == "rbf" else kernel
    options |= {"kernels": "linear,rbf:0.5"} if name == "mkl" else {"kernel": chosen}
    return svmopt.solve(form, X, y, bind=bound_data(name, X), **options)


CASES = [(name, "linear") for name in WITH_ATOMS]
CASES += [(name, "rbf") for name in WITH_ATOMS if name not in ("group-lasso-svm", "mkl")]


@pytest.mark.parametrize("side", ["primal", "dual"])
@pytest.mark.parametrize(("name", "kernel"), CASES)
def test_each_side_has_the_optimum_of_the_model(name, kernel, side):
    result = solved(name, name, kernel, side=side)
    assert (result.certified, result.proved) == (True, name != "mkl")
    assert result.primal_objective == optimum(name, kernel)


@pytest.mark.parametrize(("name", "kernel"), CASES)
def test_the_printed_dual_reads_back_to_the_same_optimum(name, kernel):
    result = solved(
        svmopt.derive(name)["kernel_dual" if kernel == "rbf" else "dual"].latex(), name, kernel
    )
    assert result.certified
    assert result.primal_objective == optimum(name, kernel)


@pytest.mark.parametrize("notation", ["index", "matrix"])
@pytest.mark.parametrize("name", WITH_ATOMS)
def test_a_printed_primal_reads_back_as_itself(name, notation):
    primal = svmopt.derive(name, notation=notation).primal
    objectives = {
        read_formulation(text).problem.objective for text in (str(primal), primal.latex())
    }
    assert objectives == {svmopt._catalog.load(name).problem.objective}


@pytest.mark.parametrize("name", ["dwd", "mkl", "robust-svm"])
def test_a_saved_model_scores_as_the_solution_does(name, tmp_path):
    result = solved(name, name, "linear" if name == "mkl" else "rbf")
    result.save(tmp_path / "model.json")
    margins = y * svmopt.load(tmp_path / "model.json").decision_function(X)
    assert margins == pytest.approx(y * result.decision_function(X))
    levels = result.variables["r"] if name == "dwd" else 1
    assert (margins + result.variables["xi"] >= levels - 1e-6).all()
