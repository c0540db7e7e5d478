"""The enclosure holds the optimum wherever the point is, and is narrow near it."""

from fractions import Fraction

import numpy as np
import pytest
from sklearn.datasets import load_wine

import svmopt
from svmopt._certify.enclosure import enclose
from svmopt._data import Kernel
from tests.catalog.entries import WITH_CONES
from tests.certify.optima import OVERLAPPING, X, exact_solution, posed, solved

CATALOG = [e["name"] for e in svmopt.list()["formulations"] if e["name"] not in WITH_CONES]
# Parameters that float64 holds exactly, so that the exact optimum is of the very same problem.
DYADIC = {
    "nu-svm": {"nu": 0.75},
    "one-class": {"nu": 0.375},
    "svdd": {"C": 0.25},
    "eps-svr": {"epsilon": 0.125},
    "nu-svr": {"nu": 0.5},
}
PROBLEMS = [(form, None) for form in CATALOG] + [
    (form, Kernel("poly", 0.5, 2, 1)) for form in ("c-svm", "svdd", "kernel-hinge", "nu-svr")
]


@pytest.fixture(params=["floats", "fractions"])
def arithmetic(request, monkeypatch):
    """Fractions would hide a float enclosure that is wide or missing."""
    if request.param == "floats":
        monkeypatch.setattr(enclose, "_is_affordable_exactly", lambda *_: False)


@pytest.mark.usefixtures("arithmetic")
@pytest.mark.parametrize(("form", "kernel"), PROBLEMS, ids=str)
def test_the_exact_optimum_is_enclosed(form, kernel):
    case = solved(form, X, None, kernel, **DYADIC.get(form, {}))
    optimum, rng = exact_solution(case)[0], np.random.default_rng(0)
    assert case.certificate(1e-9).proved
    for size in (0, 1e-13, 1e-4, 1):
        moved = {n: v + size * rng.normal(size=v.shape) for n, v in case.point.values.items()}
        low, high = case.spoilt(**moved).certificate(1e-15).enclosure.ends
        assert low.bound <= optimum <= high.bound


def test_a_maximisation_has_its_ends_in_order():
    dual = svmopt.derive("hard-margin").dual.latex()
    result = svmopt.verify(dual, [[0], [3]], [-1, 1], {"variables": {"alpha": [0.2, 0.2]}})
    low, high = result.enclosure
    assert low == pytest.approx(0.22)
    assert low < Fraction(2, 9) <= high
    assert not result.proved


def test_an_infeasible_problem_has_no_upper_end():
    certificate = posed("hard-margin", X, OVERLAPPING).certificate()
    assert certificate.enclosure.primal.bound == np.inf
    assert certificate.enclosure.primal.obstacle


def test_equalities_that_share_their_unknowns_all_hold():
    primal = r"""\min_{w, \xi} \frac12 \sum_k \|w_k\|^2 + \sum_i \sum_k \xi_{ik}^2 \\
    \text{s.t. } w_k^T x_i \ge \xi_{ik} - 100 \quad \forall i, k \\
    \xi_{ik} = 2 \quad \forall i, \forall k \ne y_i \\
    \sum_k \xi_{ik} = 1 \quad \forall i"""
    # Each of the eight rows of ξ is (−3, 2, 2) in some order.
    y, optimum = np.arange(8) % 3, 8 * 17
    result = svmopt.solve(primal, X, y)
    assert (result.certified, result.proved) == (True, True)
    wrong = {"w": np.zeros((3, 2)), "xi": 2 - 2 * np.eye(3)[y]}
    for low, high in (result.enclosure, svmopt.verify(primal, X, y, wrong).enclosure):
        assert low <= optimum <= high


def test_an_equality_that_vanishes_on_one_class_leaves_that_class_free():
    primal = r"""\min_{w, b, \xi} \frac12 \|w\|^2 + \sum_i \xi_i^2 \text{ s.t. }
    y_i (w^T x_i + b) \ge 1 - \xi_i, \quad (1 + y_i) \xi_i = 0"""
    result = svmopt.solve(primal, X, OVERLAPPING)
    assert (result.certified, result.proved) == (True, True)


def test_scores_that_sum_to_zero_on_each_sample():
    """Lee, Lin and Wahba's SVM. Its 178 equalities say no more than Σ w_c = 0 and Σ b_c = 0."""
    primal = r"""\min_{w, b, \xi} \frac12 \sum_{c=1}^Q \|w_c\|^2
    + \sum_{i=1}^n \sum_{c \ne y_i} \xi_{ic} \\ \text{s.t. }
    w_c^T x_i + b_c \le -\frac{1}{Q-1} + \xi_{ic}, \quad \xi_{ic} \ge 0, \quad c \ne y_i \\"""
    sums = (r"\sum_c (w_c^T x_i + b_c) = 0 \quad \forall i", r"\sum_c w_c = 0, \sum_c b_c = 0")
    each, once = (svmopt.solve(primal + end, *load_wine(return_X_y=True)) for end in sums)
    assert all(result.certified and result.proved for result in (each, once))
    assert each.enclosure == pytest.approx(once.enclosure, rel=1e-9)


def assumed(result):
    return [warning for warning in result.warnings if warning.code.name == "ASSUMED"]


@pytest.mark.parametrize(
    ("R", "is_assumed"),
    [([[2, -1], [-1, 2]], False), ([[1e12, 1], [1, 1e-6]], False), ([[1, -1], [-1, 1]], True)],
)
def test_a_declared_matrix_is_proved_semidefinite_or_named(R, is_assumed):
    result = svmopt.solve("basis-hinge", X, OVERLAPPING, bind={"R": np.array(R, float)})
    assert (result.certified, result.proved, bool(assumed(result))) == (True, True, is_assumed)


@pytest.mark.parametrize("ridge", [0, 1])
def test_a_precomputed_kernel_is_proved_semidefinite_or_named(ridge):
    result = svmopt.solve("c-svm", X @ X.T + ridge * np.eye(8), OVERLAPPING, kernel="precomputed")
    assert (result.proved, bool(assumed(result))) == (True, not ridge)


def test_a_matrix_that_rounding_made_asymmetric_is_averaged():
    gram = X @ X.T + np.eye(8)
    skew = 2.0**-40 * (np.tri(8) - np.tri(8).T)
    for form, of in [
        ("ls-svm", lambda K: {"X": K, "kernel": "precomputed"}),
        ("basis-hinge", lambda K: {"X": X, "bind": {"R": K[:2, :2]}}),
    ]:
        clean, skewed = (svmopt.solve(form, y=OVERLAPPING, **of(K)) for K in (gram, gram + skew))
        assert clean.enclosure == skewed.enclosure


def test_a_singular_hessian_needs_no_ridge():
    """With a column written twice, the least squares are those of one column."""
    column, targets = np.array([[1.0], [2], [3]]), [1, 2, 4]
    result = svmopt.solve("qcls", np.hstack([column, column]), targets, params={"lambda": 0})
    low, high = result.enclosure
    assert result.proved
    assert low <= Fraction(5, 14) <= high


def proof_line(result):
    (line,) = (line for line in str(result).splitlines() if line.startswith(("Proved", "Not pro")))
    return " ".join(line.split())


def test_the_summary_rounds_the_ends_outwards():
    result = svmopt.solve("hard-margin", [[0], [3]], [-1, 1])
    assert proof_line(result) == "Proved 0.222222222222 ≤ optimum ≤ 0.222222222223"


def test_the_summary_says_why_nothing_is_proved():
    answer = {"w": [1], "b": -1, "alpha": [1, 1]}
    wide = proof_line(svmopt.verify("hard-margin", [[0], [3]], [-1, 1], answer))
    assert wide.startswith("Not proved it is only sure that")
    assert wide.endswith("spans more than the tolerance")
    answer["alpha"] = [1, 2, 1]
    inseparable = svmopt.verify("hard-margin", [[0], [1], [2]], [-1, 1, -1], answer)
    assert inseparable.enclosure[1] is None
    assert "no upper end, because no point was found" in proof_line(inseparable)


def test_each_subproblem_has_its_own_enclosure():
    result = svmopt.solve("c-svm", X, np.arange(8) // 3)
    assert (result.proved, result.enclosure) == (True, [None, None])
    assert proof_line(result) == "Proved the optima of 3 of 3 subproblems"
