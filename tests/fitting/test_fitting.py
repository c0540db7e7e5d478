from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer

from svmopt._backends import SIDES, Run, is_installed, registry
from svmopt._backends.general import backend
from svmopt._backends.native.backend import NativeBackend
from svmopt._catalog import names
from svmopt._certify import proves
from svmopt._data import Kernel
from svmopt._errors import Code, InputError, UnsupportedError
from svmopt._fitting import Options, fit, fitting
from tests.backends.problems import bound, example, samples
from tests.catalog.entries import WITH_CONES

SOLVERS = [s for s in ("clarabel", "ecos", "osqp", "scs", "highs", "piqp") if is_installed(s)]
BALL = "min_{w,b} Σ_i max(0, 1 − y_i (wᵀx_i + b))\ns.t. ‖w‖² ≤ r"


def optimum(problem, **options):
    result = fit(*problem, Options(**options))
    assert result.status == "optimal", (result.certificate, result.warnings)
    return result.certificate.primal_objective


@pytest.fixture(autouse=True)
def general_solvers_first(monkeypatch):
    """These small problems test the general solvers, which `auto` would not otherwise reach."""
    monkeypatch.setattr(NativeBackend, "suits", lambda *arguments: False)


@cache
def reference(name):
    return optimum(example(name), solver="clarabel", side="both")


@pytest.mark.parametrize("side", SIDES)
@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("name", names())
def test_every_solver_certifies_every_side_of_the_catalog(name, solver, side):
    if (name, side) == ("svdd", "primal") and solver in ("osqp", "highs", "piqp"):
        with pytest.raises(UnsupportedError, match="quadratic constraints"):
            fit(*example(name), Options(solver, side))
    elif name in WITH_CONES and (side == "wolfe" or solver in ("osqp", "highs", "piqp")):
        with pytest.raises(UnsupportedError, match=r"is not quadratic|does not take"):
            fit(*example(name), Options(solver, side))
    else:
        value = optimum(example(name), solver=solver, side=side, tol=1e-9)
        assert value == pytest.approx(reference(name), rel=1e-8)


@pytest.mark.parametrize("name", ["c-svm", "nu-svr", "svdd", "kernel-hinge", "crammer-singer"])
def test_with_a_kernel_all_sides_agree(name):
    task = example(name)[0].formulation.task
    problem = bound(name, *samples(task), Kernel("rbf"))
    values = [optimum(problem, side=side) for side in (*SIDES, "both")]
    assert values == pytest.approx([values[0]] * 4, rel=1e-9)


def test_a_kernel_expansion_comes_out_as_the_textbook_has_it():
    X, y = samples()
    values = fit(*bound("kernel-hinge", X, y), Options(side="primal")).point.values
    np.testing.assert_array_equal(values["alpha"], values["beta"] * y)


def test_a_bound_on_the_norm_gives_the_optimum_of_the_penalty_that_it_matches():
    X, y = samples()
    values = fit(*bound("c-svm", X, y)).point.values
    ball = bound(BALL, X, y, r=values["w"] @ values["w"])
    assert optimum(ball, tol=1e-10) == pytest.approx(values["xi"].sum(), rel=1e-9)


@pytest.mark.parametrize("side", ["primal", "dual"])
@pytest.mark.parametrize("name", ["c-svm", "nu-svm", "l1-svm", "svdd", "eps-svr"])
def test_a_shift_that_the_problem_absorbs_changes_nothing(name, side):
    task = example(name)[0].formulation.task
    X, y = samples(task)
    far = bound(name, X + 1e7, y + 1e7 if task == "regression" else y)
    assert optimum(far, side=side) == pytest.approx(reference(name), rel=1e-6)


@pytest.mark.parametrize("name", ["c-svm-nobias", "one-class"])
def test_a_shift_that_it_does_not_absorb_is_certified_too(name):
    X, y = samples()
    assert np.isfinite(optimum(bound(name, X + 1e7, y)))


@pytest.mark.parametrize("C", [1e-8, 1e9])
@pytest.mark.parametrize("units", [1e-3, 1e3])
def test_units_of_the_features_trade_against_c(C, units):
    X, y = samples(n=40)
    scaled = optimum(bound("c-svm", X * units, y, C=C / units**2))
    assert scaled * units**2 == pytest.approx(optimum(bound("c-svm", X, y, C=C)), rel=2e-6)


def test_a_tiny_nu_on_more_features_than_samples_gives_the_hard_margin():
    X, y = samples(n=10, d=40)
    soft = fit(*bound("nu-svm", X, y, nu=1e-8)).point.values
    hard = fit(*bound("hard-margin", X, y)).point.values
    np.testing.assert_allclose(soft["w"] / soft["rho"], hard["w"], rtol=1e-7)


@pytest.mark.parametrize("side", ["primal", "dual"])
def test_raw_breast_cancer_is_separable(side):
    X, y = load_breast_cancer(return_X_y=True)
    result = fit(*bound("hard-margin", X, y), Options(side=side))
    values = result.point.values
    assert result.status == "optimal"
    assert ((2 * y - 1) * (X @ values["w"] + values["b"])).min() == pytest.approx(1)


@pytest.mark.parametrize("side", [*SIDES, "both"])
@pytest.mark.parametrize("solver", ["clarabel", "osqp", "highs"])
@pytest.mark.parametrize(
    ("name", "params", "status"),
    [("hard-margin", {}, "infeasible"), ("nu-svm", {"nu": 0.9}, "unbounded")],
)
def test_the_status_speaks_of_the_primal_and_comes_with_a_ray(name, params, status, solver, side):
    X, _ = samples()
    problem = bound(name, X + 50, np.arange(len(X)) % 3 == 0, **params)
    result = fit(*problem, Options(solver, side))
    assert result.status == result.ray.claim == status
    assert proves(*problem, result.ray)


def test_one_sample_in_both_classes_defeats_any_kernel():
    X, y = samples()
    problem = bound("hard-margin", np.vstack([X, X[4]]), np.append(y, -y[4]), Kernel("rbf"))
    assert np.flatnonzero(fit(*problem).ray.direction.values["alpha"]).tolist() == [4, 18]


@pytest.fixture
def clarabel_says(monkeypatch):
    def install(status, solvers=("clarabel",)):
        honest = backend.run_in_worker

        def run(request, program, solver, *options):
            if solver in solvers:
                return Run(solver, {}, status)
            return honest(request, program, solver, *options)

        monkeypatch.setattr(backend, "run_in_worker", run)

    return install


def test_an_unproved_claim_is_inaccurate_and_a_named_solver_is_kept(clarabel_says):
    clarabel_says("infeasible")
    result = fit(*example("hard-margin"), Options("clarabel"))
    assert (result.status, result.solver, result.ray) == ("inaccurate", "clarabel", None)
    assert "no proof" in result.warnings[-1]


def test_auto_goes_on_to_another_solver_and_says_so(clarabel_says):
    clarabel_says("solver_error")
    result = fit(*example("c-svm"))
    assert (result.status, result.solver) == ("optimal", "piqp")
    assert "piqp was tried" in result.warnings[-1]


def test_an_optimal_claim_is_not_believed(monkeypatch):
    honest = backend.run_in_worker

    def run(*arguments):
        told = honest(*arguments)
        return replace(told, solution=told.solution._replace(x=told.solution.x * 1.01))

    monkeypatch.setattr(backend, "run_in_worker", run)
    assert fit(*example("c-svm"), Options(polish=False)).status == "inaccurate"


def test_auto_tries_every_solver_before_it_gives_up(clarabel_says):
    clarabel_says("solver_error", set(SOLVERS) - {"osqp"})
    result = fit(*example("c-svm"))
    assert (result.status, result.solver) == ("optimal", "osqp")
    assert [warning.code for warning in result.warnings] == [Code.FALLBACK]


def test_exact_pivoting_needs_no_start(clarabel_says):
    expected = reference("c-svm")
    clarabel_says("solver_error", SOLVERS)
    result = fit(*example("c-svm"), Options(exact=True))
    assert (result.status, result.solver) == ("optimal", "exact")
    assert result.certificate.primal_objective == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize("exact", [False, True])
def test_a_huge_cost_on_features_of_unlike_units(exact):
    X = np.c_[[0, 0, 4, 1, 0, -1, 1, 0], [-2, 2, -4, -1, -3, 3, 1, 0]] * [2.0**-10, 2.0**12]
    y = np.array([1.0, -1] * 4)
    assert optimum(bound("eps-svr", X, y, C=1e9, epsilon=0.25), exact=exact) == pytest.approx(3e9)


def test_a_new_back_end_needs_only_to_be_registered(monkeypatch):
    known = fit(*example("c-svm")).point

    class Oracle:
        name = "oracle"

        def sides(self, instance):
            return ("primal",)

        def refusal(self, instance, side):
            return None

        def suits(self, instance, as_fallback):
            return True

        def offers(self, request, side):
            yield known.updated({"b": known.values["b"] + 1})
            yield known

    monkeypatch.setattr(fitting, "BACKENDS", (Oracle(), *registry.BACKENDS))
    result = fit(*example("c-svm"))
    assert (result.status, result.point, result.runs) == ("optimal", known, ())


def test_a_limit_that_has_passed_ends_the_solve():
    assert fit(*example("c-svm"), Options("piqp", time_limit=1e-9)).status == "time_limit"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"solver": "clarabell"}, "Did you mean clarabel"),
        ({"side": "duel"}, "Did you mean dual"),
        ({"tol": 0}, "tol must"),
        ({"tol": float("nan")}, "tol must"),
        ({"time_limit": -1}, "time limit"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        Options(**options)
