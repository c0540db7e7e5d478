"""The native solver among the others: when it is chosen, warm starts, limits and progress."""

import sys

import numpy as np
import pytest

import svmopt
from svmopt import Kernel
from svmopt._backends.native import backend, decomposition, monitor
from svmopt._fitting import Options, fit
from tests.backends.problems import bound, samples

RBF = Kernel("rbf", 0.3)


@pytest.mark.parametrize(
    ("form", "n", "kernel", "side", "solver"),
    [
        ("c-svm", 40, None, "auto", "native"),
        ("c-svm", 400, RBF, "auto", "native"),
        ("c-svm", 1200, None, "auto", "native"),
        ("c-svm", 1200, None, "primal", "native"),
        ("l1-svm", 1200, None, "auto", "native"),
        ("svdd", 1200, None, "primal", "clarabel"),
    ],
)
def test_auto_takes_it_where_it_applies(form, n, kernel, side, solver):
    result = svmopt.solve(form, *samples(n=n), kernel=kernel, side=side)
    assert (result.solver, result.certified) == (solver, True)


@pytest.fixture
def misled(monkeypatch):
    """The native solver returns a slightly wrong bias, and claims that it is optimal."""
    solve = backend.solve_program

    def wrong(*arguments):
        solution = solve(*arguments)
        solution.prices[:] += 1e-3
        return solution

    monkeypatch.setattr(backend, "solve_program", wrong)


@pytest.mark.usefixtures("aided", "misled")
def test_a_wrong_answer_is_caught_and_only_auto_falls_back():
    X, y = samples(n=1200)
    named, auto = (svmopt.solve("c-svm", X, y, solver=solver) for solver in ("native", "auto"))
    assert (named.solver, named.status) == ("native", "inaccurate")
    assert (auto.solver, auto.status) == ("clarabel", "optimal")
    assert "native gave no certified answer" in auto.warnings[0]


@pytest.mark.parametrize("kernel", [None, RBF])
def test_thousands_of_samples_are_certified_at_rounding_error(kernel):
    X, y = samples(n=6000, d=5)
    result = svmopt.solve("c-svm", X, y, kernel=kernel, tol=1e-11)
    assert (result.solver, result.certified) == ("native", True)


@pytest.mark.usefixtures("as_if_large")
@pytest.mark.parametrize("form", ["ls-svm", "l2-svm"])
def test_too_many_free_variables_to_factorise(form, monkeypatch):
    monkeypatch.setattr(decomposition, "_LARGEST_ROUND", 20)
    assert svmopt.solve(form, *samples(n=80), kernel=RBF, solver="native", tol=1e-8).certified


@pytest.mark.usefixtures("as_if_large")
@pytest.mark.parametrize(
    ("form", "before", "after"),
    [
        ("c-svm", {"C": 1}, {"C": 1.2}),
        ("c-svm", {"C": 1.2}, {"C": 1}),
        ("nu-svm", {"nu": 0.5}, {"nu": 0.48}),
        ("eps-svr", {"C": 1}, {"C": 1.2}),
    ],
)
def test_a_warm_start_saves_iterations_and_changes_nothing(form, before, after):
    X, y = samples(n=300)
    options = Options(solver="native", tol=1e-9)
    earlier = fit(*bound(form, X, y, RBF, **before), options)
    cold, warm = (fit(*bound(form, X, y, RBF, **after), options, s) for s in (None, earlier.point))
    assert warm.status == "optimal"
    assert warm.runs[0].iterations < cold.runs[0].iterations
    np.testing.assert_allclose(warm.certificate.primal_objective, cold.certificate.primal_objective)


@pytest.mark.usefixtures("either_path")
@pytest.mark.parametrize("kernel", [None, RBF])
def test_it_stops_at_the_time_limit(kernel):
    result = svmopt.solve("c-svm", *samples(n=60), kernel=kernel, solver="native", time_limit=1e-9)
    assert (result.status, result.certified) == ("time_limit", False)


@pytest.mark.parametrize("at_terminal", [True, False])
def test_progress_is_shown_only_at_a_terminal_and_then_wiped(at_terminal, capsys, monkeypatch):
    monkeypatch.setattr(monitor, "_QUIET_SECONDS", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: at_terminal)
    svmopt.solve("c-svm", *samples(), solver="native")
    out, err = capsys.readouterr()
    assert out == ""
    assert (err.startswith("\rsolving: ") and err.endswith(" \r")) if at_terminal else err == ""


def test_auto_leaves_few_wide_samples_to_a_sparse_solver():
    assert svmopt.solve("l1-svm", *samples(n=10, d=300)).solver == "clarabel"
