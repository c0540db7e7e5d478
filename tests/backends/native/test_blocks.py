"""The block method reaches Clarabel's optimum on the primal, with screening and without."""

from functools import cache

import numpy as np
import pytest
from scipy import sparse

import svmopt
from svmopt._backends.native.blocks import screening
from svmopt._catalog import load
from tests.backends.native.variants import MARGIN
from tests.backends.problems import samples
from tests.catalog.entries import bound_data

NAMED = (
    *("l1-svm", "elastic-net-svm", "pin-svm", "crammer-singer", "weston-watkins", "ordinal-svm"),
    *("twin-svm", "multitask-svm", "rank-svm", "svm-plus", "nu-svm", "ls-svm", "qcls"),
)
WRITTEN = {
    "huber": """minimize over w, b, u, v: ||w||_1 + sum_i (1/2 u_i^2 + 1/2 v_i)
        subject to y_i (w^T x_i + b) >= 1 - u_i - v_i, v_i >= 0""",
    "covariance": f"""minimize over w, b, xi: ||w||^2 + sum_i xi_i\n{MARGIN}
        1/n sum_i y_i w^T x_i <= 1/2""",
    "budget": f"""minimize over w, b, xi: ||w||^2 + sum_{{i: y_i = +1}} xi_i\n{MARGIN}
        sum_{{i: y_i = -1}} xi_i <= 5""",
    "squared-total": f"minimize over w, b, xi: ||w||^2 + (sum_i xi_i)^2\n{MARGIN}",
    "logistic": "minimize over w, b: ||w||^2 + 100 sum_i log(1 + exp(-y_i (w^T x_i + b)))",
    "sparse-logistic": "minimize over w, b: 4 ||w||_1 + sum_i log(1 + exp(-y_i (w^T x_i + b)))",
    "exponential": "minimize over w, b: ||w||^2 + sum_{i: y_i = +1} exp(-w^T x_i - b) + b",
    "reciprocal": """minimize over w, b, r, xi: ||w||^2 + sum_i (1/r_i + 3 xi_i)
        subject to r_i = y_i (w^T x_i + b) + xi_i, r_i >= 0, xi_i >= 0""",
    "power": f"minimize over w, b, xi: sum_j |w_j|^(3/2) + sum_i xi_i^3\n{MARGIN}",
    "simplex": f"minimize over w, b, xi: sum_i xi_i\n{MARGIN}, w_j >= 0, sum_j w_j = 1",
}


def posed(name):
    if name in WRITTEN:
        return dict(zip(("form", "X", "y"), (WRITTEN[name], *samples(n=60)), strict=True))
    X, y = samples(load(name).task, n=14 if name == "rank-svm" else 60)
    return {"form": name, "X": X, "y": y, "bind": bound_data(name, X)}


@cache
def clarabel(name):
    return svmopt.solve(solver="clarabel", **posed(name))


def native(**arguments):
    return svmopt.solve(solver="native", side="primal", tol=1e-9, **arguments)


def optima(result):
    assert result.certified
    return [part.primal_objective for part in result.subproblems or [result]]


@pytest.mark.parametrize("name", [*NAMED, *WRITTEN])
@pytest.mark.usefixtures("either_path")
def test_every_kind_of_block(name):
    assert optima(native(**posed(name))) == pytest.approx(optima(clarabel(name)), rel=1e-6)


@pytest.mark.parametrize("name", ["logistic", "crammer-singer", "budget"])
def test_a_kernel_through_a_factor_of_its_matrix(name):
    arguments = posed(name) | {"kernel": "rbf"}
    result, reference = native(**arguments), svmopt.solve(solver="clarabel", **arguments)
    assert optima(result) == pytest.approx(optima(reference), rel=1e-6)


X, Y = samples(n=90, d=6)
AWKWARD = {
    "duplicates": (np.vstack([X, X]), np.tile(Y, 2), {}),
    "collinear": (np.hstack([X, X, np.ones((90, 1)), np.zeros((90, 1))]), Y, {}),
    "unscaled": (X * [1e-3, 1, 1e4, 1, 1, 1] + 1e3, Y, {}),
    "sparse": (
        sparse.csr_array(np.repeat(X, 4, axis=1) * (np.arange(2160) % 19 == 0).reshape(90, 24)),
        Y,
        {},
    ),
    "weighted": (X, Y, {"sample_weight": 10.0 ** (np.arange(90) % 4)}),
    "tiny cost": (X, Y, {"params": {"C": 1e-5}}),
    "huge cost": (X, Y, {"params": {"C": 1e5}}),
}


@pytest.mark.parametrize("data", AWKWARD)
@pytest.mark.parametrize("form", ["l1-svm", "pin-svm"])
@pytest.mark.usefixtures("as_if_large")
def test_awkward_data(form, data):
    X, y, more = AWKWARD[data]
    assert native(form=form, X=X, y=y, **more).certified


def test_zeros_are_exact():
    result = native(form="l1-svm", X=X, y=Y, params={"C": 0.04})
    reference = svmopt.solve("l1-svm", X, Y, params={"C": 0.04}, solver="clarabel")
    assert 0 < np.count_nonzero(result.variables["w"]) < 6
    assert ((result.variables["w"] == 0) == (reference.variables["w"] == 0)).all()
    assert result.support == reference.support
    assert np.flatnonzero(result.variables["xi"]).tolist() == result.support["bound"]


def test_thousands_of_samples_are_solved_on_a_narrow_band(monkeypatch):
    sizes, finish = [], screening.solve_and_finish
    monkeypatch.setattr(
        screening, "solve_and_finish", lambda p, m: sizes.append(len(p.blocks)) or finish(p, m)
    )
    X, y = samples(n=8000, apart=0.3)
    assert svmopt.solve("l1-svm", X, y).proved
    assert 0 < max(sizes) < 2000


@pytest.mark.parametrize(
    ("form", "params", "status"),
    [("hard-margin", {}, "infeasible"), ("nu-svm", {"nu": 1.2}, "unbounded")],
)
def test_it_runs_off_along_a_ray(form, params, status):
    X, y = samples(n=40, apart=0.1)
    assert native(form=form, X=X, y=y, params=params).status == status


def test_thousands_of_squares_on_a_subset_are_proved():
    assert svmopt.solve("twin-svm", *samples(n=8000, apart=0.3)).proved
