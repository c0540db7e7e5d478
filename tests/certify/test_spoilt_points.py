"""Points that are not optimal, most of them made to slip past some plausible scale."""

from dataclasses import replace

import numpy as np
import pytest

from svmopt._catalog import names
from svmopt._data import Kernel
from svmopt._errors import InputError
from svmopt._fitting import fit
from tests.catalog.entries import WITH_CONES
from tests.certify.optima import OVERLAPPING, SEPARABLE, TARGETS, X, posed, solved

HINGE = "min_{w,b} sum_i max(0, 1 - y_i (w^T x_i + b))"
LEAST_SQUARES = "min_{w,b} sum_i (w^T x_i + b - y_i)^2 \n where y_i ∈ ℝ"
TWO_COSTS = """min_{w,b,ξ} 1/2 ||w||^2 + C_+ sum_{i: y_i = +1} ξ_i + C_- sum_{i: y_i = -1} ξ_i
s.t. y_i (w^T x_i + b) >= 1 - ξ_i, ξ_i >= 0"""


def failed(case):
    certificate = case.certificate()
    assert not certificate.certified
    return {check.condition for check in certificate.failures}


def with_largest_changed(array, factor):
    changed = np.array(array)
    changed.flat[np.argmax(abs(changed))] *= factor
    return changed


def assert_every_spoiling_fails(case):
    for name, array in case.point.values.items():
        for spoilt in (-array, with_largest_changed(array, 1.01)) if array.any() else ():
            assert not case.spoilt(**{name: spoilt}).certificate().certified, name


@pytest.mark.parametrize("form", WITH_CONES)
def test_a_sign_or_one_entry_of_anything_in_a_cone(form):
    """These have no optimum in fractions, so a certified one is spoilt."""
    case = posed(form)
    assert_every_spoiling_fails(replace(case, point=fit(case.derivation, case.binding).point))


@pytest.mark.parametrize("form", [name for name in names() if name not in WITH_CONES])
def test_a_sign_or_one_entry_of_anything(form):
    assert_every_spoiling_fails(solved(form, **({"nu": 0.75} if form == "nu-svm" else {})))


@pytest.mark.parametrize("C", [1e-2, 1e9])
@pytest.mark.parametrize("features", [X, X * 1e6, X + 1e7], ids=["plain", "large", "far"])
def test_the_same_in_any_units(features, C):
    case = solved("c-svm", features, C=C)
    assert_every_spoiling_fails(case)
    assert "primal_feasibility" in failed(case.spoilt(b=case["b"] + 0.5))


def test_the_same_with_a_kernel():
    assert_every_spoiling_fails(solved("c-svm", X, None, Kernel("poly", 0.1, 2, 1)))


@pytest.mark.parametrize(("form", "params"), [("c-svm", {}), ("l1-svm", {}), (HINGE, {})])
def test_the_optimum_without_a_bias_far_from_the_origin(form, params):
    """There Σ α_i y_i is 1e-7 of Σ α_i, and b = 0 makes its product with b vanish too."""
    true = solved(form, X + 1e7, **params)
    text = true.derivation.formulation.text
    unbiased = text.replace("+ b", "").replace(", b", "").replace(",b", "")
    other = solved(unbiased.replace(r"b \in \mathbb{R}", r"w \in \mathbb{R}^d"), X + 1e7)
    assert other.optimum > 1.01 * true.optimum
    assert "stationarity" in failed(true.spoilt(**other.point.values, b=0))


@pytest.mark.parametrize("shift", [1e7, 1e9, 1e11])
def test_least_squares_that_fit_the_offset_but_not_the_slope(shift):
    case = solved(LEAST_SQUARES, X + shift)
    for w in (np.zeros(2), case["w"] * 1.02):
        b = np.mean(TARGETS["regression"] - (X + shift) @ w)
        assert "stationarity" in failed(case.spoilt(w=w, b=b))


def test_an_outlier_hides_no_violation():
    far = np.vstack([X, [1e9, 1e9]])
    true = solved("hard-margin", far, np.append(SEPARABLE, 1))
    row = int(np.argmax(true["alpha"]))
    other = solved("hard-margin", np.delete(far, row, 0), np.delete(np.append(SEPARABLE, 1), row))
    case = true.spoilt(w=other["w"], b=other["b"], alpha=np.insert(other["alpha"], row, 0))
    (failure,) = case.certificate().failures
    assert (failure.condition, failure.rows) == ("primal_feasibility", (row,))


def test_large_targets_hide_no_violation():
    case = posed("eps-svr", X, TARGETS["regression"] + 1e9)
    assert failed(case.spoilt(b=1e9 + 5, mu=np.ones(8), **{"mu*": np.ones(8)})) == {
        "primal_feasibility"
    }


def test_a_large_cost_hides_no_negative_multiplier():
    """Every point is forced onto its margin, which takes a negative α."""
    case = posed("c-svm", np.array([[-1.0, 0], [1, 0], [3, 1]]), [-1, 1, 1], C=1e9)
    alpha = np.array([2.5, 4.5, -2])
    case = case.spoilt(w=[1, -2], alpha=alpha, mu=1e9 - alpha)
    assert case.certificate().dual_objective == case.certificate().primal_objective
    failures = {check.condition: check.rows for check in case.certificate().failures}
    assert failures["dual_feasibility"] == (2,)


def test_a_large_cost_hides_no_error_in_a_small_one():
    true = solved(TWO_COSTS, **{"C_+": 1e9, "C_-": 1e-3})
    assert true.certificate(1e-12).certified
    other = solved(TWO_COSTS, **{"C_+": 1e9, "C_-": 1.001e-3})
    assert "stationarity" in failed(true.spoilt(**other.point.values))


def test_a_tiny_optimum_gets_no_floor():
    case = solved("c-svm", X * 1e6, SEPARABLE, C=1e9)
    assert case.optimum < 1e-11
    assert failed(
        case.spoilt(w=2 * case["w"], b=2 * case["b"], alpha=np.zeros(8), mu=np.full(8, 1e9))
    )


def test_a_dual_objective_that_is_zero_by_accident_gets_no_floor():
    case = solved("hard-margin", X + 1e7)
    assert "stationarity" in failed(case.spoilt(alpha=2 * case["alpha"]))


@pytest.mark.parametrize("shift", [0, 1e7])
def test_no_weights_where_the_classes_nearly_touch(shift):
    features = np.array([[0.0, 0], [0, 1e4], [1e-3, 0], [1e-3, 1e4]]) + np.array([0, shift])
    case = solved("nu-svm", features, [-1, -1, 1, 1], nu=1e-3)
    assert -1e-12 < case.optimum < 0
    assert "stationarity" in failed(case.spoilt(w=[0, 0], b=0, rho=0))


def test_an_optimum_of_zero_excuses_only_rounding():
    case = solved("nu-svm", X + 1e7, nu=0.1)
    assert failed(case.spoilt(xi=np.full(8, 1e-6)))


def test_huge_values_that_cancel():
    case = solved("one-class", nu=1)
    assert failed(case.spoilt(rho=1e18, xi=np.full(8, 1e18)))
    twins = posed("kernel-hinge", np.vstack([X, X[:1]]), np.append(OVERLAPPING, -1))
    alpha = np.array([1e20, 0, 0, 0, 0, 0, 0, 0, -1e20])
    assert not twins.spoilt(alpha=alpha, xi=np.ones(9), beta=np.ones(9)).certificate().certified


def test_the_objective_is_the_one_that_was_written():
    case = solved("l1-svm")
    assert case.spoilt(t=np.zeros(2)).certificate().primal_objective == pytest.approx(case.optimum)


def test_a_negative_square_of_the_radius():
    case = solved("svdd", C=0.125)
    assert case.certificate().certified
    assert not case.spoilt(xi=case["xi"] + 9, **{"R^2": case["R^2"] - 9}).certificate().certified


def test_a_wrong_derived_dual_is_noticed():
    case = solved("c-svm")
    wrong = replace(case.derivation.dual, value=case.derivation.dual.value * 2)
    assert (
        replace(case, derivation=replace(case.derivation, dual=wrong)).certificate().relative_gap
        > 0.1
    )


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf, 1e308])
def test_what_is_not_finite_never_certifies(value):
    case = solved("nu-svm", nu=0.75)
    for name, array in case.point.values.items():
        spoilt = np.array(array)
        spoilt.flat[0] = value
        assert not case.spoilt(**{name: spoilt}).certificate(0.5).certified, name


def test_a_failure_names_its_rows_worst_first():
    case = solved("c-svm")
    loose = case.spoilt(xi=case["xi"] + np.array([0.1, 0, 0, 0, 0, 0, 0.3, 0]))
    assert {(c.condition, c.rows) for c in loose.certificate().failures} == {
        ("complementarity", (6, 0))
    }


def test_a_missing_or_misshapen_value_is_refused():
    case = posed("c-svm")
    with pytest.raises(InputError, match=r"alpha must have the shape \(8,\)"):
        case.spoilt(alpha=[1.0]).certificate()
    with pytest.raises(InputError, match="no value for w"):
        replace(case, point=replace(case.point, values={})).certificate()


def test_a_repair_that_would_turn_an_outlier_s_multiplier_negative():
    """w = 0 balances but for Σ α_i y_i x_i, which the outlier could mend with α = −1e-12."""
    features, y = np.array([[0.0], [1], [2], [-1e12]]), [-1, -1, 1, -1]
    assert solved(HINGE, features, y).optimum == 0
    alpha = np.array([0.5, 0.5, 1, 1e-14])
    case = posed(HINGE, features, y).spoilt(b=-1, xi=[0, 0, 2, 0], alpha=alpha, mu=1 - alpha)
    assert failed(case) == {"stationarity"}
