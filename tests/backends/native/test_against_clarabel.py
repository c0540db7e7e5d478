"""The native solver reaches Clarabel's optimum, and is certified far below the usual tolerance."""

from functools import cache

import numpy as np
import pytest
from scipy import sparse

import svmopt
from svmopt import Kernel
from svmopt._catalog import load
from tests.backends.native.variants import NAMED, WRITTEN, problem
from tests.backends.problems import samples
from tests.catalog.entries import bound_data

pytestmark = pytest.mark.usefixtures("either_path")


def agree(reference=None, **arguments):
    reference = reference or svmopt.solve(solver="clarabel", **arguments)
    result = svmopt.solve(solver="native", tol=1e-9, **arguments)
    assert (reference.status, result.status, result.solver) == ("optimal", "optimal", "native")
    assert result.primal_objective == pytest.approx(reference.primal_objective, rel=1e-6, abs=1e-14)
    return result, reference


def posed(name, kernel, weighted):
    weights = np.arange(60) % 4 if weighted else None
    return problem(name) | {"kernel": Kernel(kernel), "sample_weight": weights}


@cache
def clarabel(*case):
    return svmopt.solve(solver="clarabel", **posed(*case))


@pytest.mark.parametrize("name", [*NAMED, *WRITTEN])
@pytest.mark.parametrize(("kernel", "weighted"), [("linear", False), ("rbf", False), ("rbf", True)])
def test_every_formulation_that_it_takes(name, kernel, weighted):
    arguments = posed(name, kernel, weighted)
    result, reference = agree(clarabel(name, kernel, weighted), **arguments)
    if name != "unpenalised-features":
        scores = [model.decision_function(arguments["X"]) for model in (result, reference)]
        np.testing.assert_allclose(*scores, atol=1e-5)


@pytest.mark.parametrize(
    "name", ["pin-svm", "ordinal-svm", "svm-plus", "multitask-svm", "weston-watkins"]
)
def test_boxes_of_a_compact_dual_or_under_a_hessian_of_their_own(name):
    X, y = samples(load(name).task, n=30)
    agree(form=name, X=X, y=y, bind=bound_data(name, X), kernel=Kernel("rbf"))


@pytest.mark.parametrize("gamma", [1e-4, 30])
def test_kernels_that_single_precision_cannot_resolve(gamma):
    agree(**problem("c-svm") | {"params": {"C": 1e4}, "kernel": Kernel("rbf", gamma)})


@pytest.mark.parametrize("name", ["c-svm", "nu-svm", "l2-svm", "eps-svr"])
def test_weights_with_the_linear_kernel(name):
    agree(clarabel(name, "linear", True), **posed(name, "linear", True))


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize(
    "kernel",
    [Kernel(), Kernel("rbf"), Kernel("poly", degree=2, coef0=1), Kernel("laplacian")],
    ids=lambda kernel: kernel.name,
)
def test_every_kernel_on_mostly_empty_features(kernel, layout):
    X, y = samples(n=80, d=30)
    X[np.random.default_rng(0).random(X.shape) < 0.95] = 0
    agree(form="c-svm", X=layout(X), y=y, kernel=kernel)


def test_a_precomputed_kernel():
    X, y = samples(n=60)
    agree(form="c-svm", X=Kernel("rbf", 0.5).gram(X), y=y, kernel=Kernel("precomputed"))


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
def test_far_more_features_than_samples(layout):
    X, y = samples(n=30, d=400, apart=0.05)
    result, reference = agree(form="c-svm", X=layout(X * (abs(X) > 2)), y=y, params={"C": 0.02})
    np.testing.assert_allclose(result.variables["w"], reference.variables["w"], atol=1e-7)


X, Y = samples(n=60)
AWKWARD = {
    "duplicates": (np.vstack([X, X, X[:5]]), np.concatenate([Y, Y, -Y[:5]])),
    "few distinct rows": (np.sign(X), Y),
    "collinear": (np.hstack([X, X, np.ones((60, 1))]), Y),
    "unscaled": (X * [1e-3, 1, 1e4], Y),
    "far from the origin": (X + 1e5, Y),
    "no features to speak of": (0 * X, Y),
    "two samples": (X[:2], Y[:2]),
    "sorted and lopsided": (X, np.where(np.arange(60) < 8, 1, -1)),
}


@pytest.mark.parametrize("data", AWKWARD)
@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize("form", ["c-svm", "eps-svr"])
def test_awkward_data(form, kernel, data):
    X, y = AWKWARD[data]
    agree(form=form, X=X, y=y, kernel=Kernel(kernel))


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize(
    ("name", "params"),
    [
        ("c-svm", {"C": 1e-6}),
        ("c-svm", {"C": 1e4}),
        ("nu-svm", {"nu": 1}),
        ("one-class", {"nu": 1}),
        ("eps-svr", {"epsilon": 100}),
        ("nu-svr", {"nu": 1, "C": 30}),
        ("nu-svr", {"nu": 1.5, "C": 30}),
    ],
)
def test_extreme_parameters(name, params, kernel):
    agree(**problem(name) | {"params": params, "kernel": Kernel(kernel)})


def test_a_nu_so_small_that_the_weights_vanish():
    result, _ = agree(form="nu-svm", X=X, y=Y, params={"nu": 0.02})
    assert not result.variables["w"].any()


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_multipliers_lie_exactly_on_their_bounds(kernel):
    result, reference = agree(form="c-svm", X=X, y=Y, params={"C": 0.3}, kernel=Kernel(kernel))
    alpha, support = result.multipliers["alpha"], reference.support
    assert np.flatnonzero(alpha == 0.3).tolist() == support["bound"]
    assert np.flatnonzero((alpha != 0) & (alpha != 0.3)).tolist() == support["margin"]
    assert np.flatnonzero(result.variables["xi"]).tolist() == support["bound"]
