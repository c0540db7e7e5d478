from dataclasses import replace
from fractions import Fraction as F

import numpy as np
import pytest

from svmopt._backends import ExactBackend, Instance
from svmopt._backends.exact import pivoting
from svmopt._backends.exact.backend import solve_exactly
from svmopt._catalog import names
from svmopt._certify import satisfies_kkt
from svmopt._data import Kernel
from svmopt._errors import InputError
from svmopt._evaluate import as_fraction, in_fractions
from svmopt._fitting import fit
from tests.catalog.entries import WITH_CONES
from tests.certify.optima import X, exact_solution, posed

THREE = np.array([[3.0, 3], [4, 3], [1, 1]])
SQUARE = np.array([[-1.0, -1], [-1, 1], [1, -1], [1, 1]])


def exactly(case):
    objective, point = exact_solution(case)
    assert satisfies_kkt(case.derivation, in_fractions(case.binding), point)
    return objective, {name: value.tolist() for name, value in point.values.items()}


def test_three_points():
    objective, values = exactly(posed("hard-margin", THREE, [1, 1, -1]))
    assert objective == F(1, 4)
    assert values == {"w": [F(1, 2)] * 2, "b": -2, "alpha": [F(1, 4), 0, F(1, 4)]}


def test_decimals_mean_what_they_say():
    objective, values = exactly(posed("hard-margin", np.array([[0.1], [0.4]]), [-1, 1]))
    assert (objective, values["w"], values["b"]) == (F(200, 9), [F(20, 3)], F(-5, 3))
    assert [as_fraction(x) for x in (1 / 3, 0.333333, 1e-20, 1e20)] == [
        F(1, 3),
        F(333333, 10**6),
        F(1, 10**20),
        10**20,
    ]


def test_a_polynomial_kernel():
    objective, values = exactly(
        posed("hard-margin", SQUARE, [-1, 1, 1, -1], Kernel("poly", 1.0, 2, 1))
    )
    assert (objective, values["b"], values["alpha"]) == (F(1, 4), 0, [F(1, 8)] * 4)


def test_a_scalar_that_is_not_unique_takes_the_midpoint_or_the_finite_end():
    objective, values = exactly(posed("c-svm", np.array([[2.0], [1]]), [1, -1], C=0.5))
    assert (objective, values["b"], values["xi"]) == (F(7, 8), F(-3, 4), [F(3, 4)] * 2)
    assert exactly(posed("c-svm", np.ones((2, 2)), [1, -1]))[1]["b"] == 0
    assert exactly(posed("one-class", np.array([[1.0], [2], [3]]), nu=1))[1]["rho"] == 6
    assert exactly(posed("svdd", np.array([[0.0], [2]]), C=0.5))[1]["R^2"] == F(1, 2)


def test_multipliers_that_are_not_unique_stay_near_those_given():
    case = posed("hard-margin", SQUARE, [-1, -1, 1, 1]).spoilt(alpha=np.full(4, 0.25 + 1e-13))
    assert exactly(case)[1]["alpha"] == [F(1, 4)] * 4


@pytest.mark.parametrize("form", [name for name in names() if name not in WITH_CONES])
def test_it_agrees_with_floating_point_from_a_good_guess_and_from_none(form):
    repeated = X[[0, 1, 2, 3, 4, 5, 0, 3]]
    case = posed(form, repeated, np.sign(repeated[:, 0] - 2.5) if form == "hard-margin" else None)
    found = fit(case.derivation, case.binding)
    objective, _ = exactly(replace(case, point=found.point))
    assert float(objective) == pytest.approx(
        found.certificate.primal_objective, rel=1e-6, abs=1e-12
    )
    assert exactly(case)[0] == objective


@pytest.mark.parametrize("kernel", [Kernel(), Kernel("poly", 0.5, 2, 1)])
def test_the_proof_fails_for_any_error_however_small(kernel):
    case = posed("c-svm", X, None, kernel)
    point = exact_solution(case)[1]
    rational = in_fractions(case.binding)
    assert satisfies_kkt(case.derivation, rational, point)
    for name, array in point.values.items():
        spoilt = replace(point, values={**point.values, name: np.asarray(array + F(1, 10**40))})
        assert not satisfies_kkt(case.derivation, rational, spoilt), name


def test_what_is_out_of_reach_is_refused_before_solving():
    ball = "min_{w,ξ} sum_i ξ_i s.t. y_i w^T x_i >= 1 - ξ_i, ξ_i >= 0, ||w||^2 <= 2"
    for case, message in (
        (posed("c-svm", X, None, Kernel("rbf")), "linear or poly"),
        (posed("c-svm", np.ones((102, 1)), [1, -1] * 51), "up to 100 samples"),
        (posed("c-svm", np.ones((8, 51))), "up to 50 features"),
        (posed(ball), "need not be rational"),
    ):
        refusal = ExactBackend().refusal(Instance(case.derivation, case.binding), "dual")
        assert message in str(refusal)


def test_a_problem_without_a_solution():
    case = posed("hard-margin", SQUARE, [-1, 1, 1, -1])
    assert solve_exactly(Instance(case.derivation, case.binding)) is None


def test_fractions_that_grow_too_long_end_the_work(monkeypatch):
    monkeypatch.setattr(pivoting, "MAX_WORK", 100)
    with pytest.raises(InputError, match="too long"):
        exactly(posed("c-svm"))
