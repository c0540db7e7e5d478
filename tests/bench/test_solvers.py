import json

import pytest

import svmopt
from svmopt._bench.generators import gaussians

BLOBS = '{ generator = "gaussians", n = 30, d = 3 }'
DEPENDENCIES = ("clarabel", "ecos", "osqp", "scs", "highs", "piqp", "scipy", "native", "libsvm")
BOTH = '["primal", "dual"]'


def test_every_installed_solver_reaches_the_optimum_or_is_unsupported(measure):
    rows = measure(solvers=None, data=BLOBS, sides=BOTH, tolerances=1e-3, tighten=1e4)
    rows = [row for row in rows if row.solver in DEPENDENCIES]
    skipped = {(row.solver, row.side) for row in rows if row.status == "unsupported"}
    assert skipped == {(s, "primal") for s in ("libsvm", "scipy")} | {("scipy", "dual")}
    optimum = svmopt.solve("c-svm", *gaussians(30, 3, seed=0), solver="native").primal_objective
    for row in (row for row in rows if row.status != "unsupported"):
        assert (row.status, row.certified, row.solver_status) == ("optimal", True, "optimal")
        assert row.primal_objective == pytest.approx(optimum, rel=1e-3)
        assert 1e-7 in json.loads(row.solver_options).values()
        assert min(row.build_seconds, row.seconds, row.certify_seconds, row.iterations) > 0


def test_a_solver_is_asked_for_the_tolerance_and_is_not_helped(measure):
    keys = {"solvers": '"osqp"', "data": BLOBS, "tolerances": 1e-3}
    (alone,) = measure(**keys)
    assert json.loads(alone.solver_options)["eps_rel"] == 1e-3
    assert (alone.solver_status, alone.error > 1e-6) == ("optimal", True)
    (polished,) = measure(**keys, polish="true")
    assert (polished.iterations, polished.error < 1e-10) == (alone.iterations, True)
    (conditioned,) = measure(**keys, condition="true", tighten=1e3)
    assert conditioned.certified


def test_a_start_is_warm_only_if_the_suite_asks(measure):
    keys = {"solvers": '"scs"', "data": BLOBS, "params": "{ C = [1, 1.0000001] }", "repeats": 2}
    first, cold = measure(**keys, tolerances=1e-2, tighten=1e4)
    same, warm = measure(**keys, tolerances=1e-2, tighten=1e4, warm_start="true")
    assert (same.iterations, cold.iterations) == (first.iterations, first.iterations)
    assert warm.certified
    assert warm.iterations < cold.iterations / 2


@pytest.mark.parametrize(
    ("formulation", "status"), [("hard-margin", "infeasible"), ("nu-svm", "unbounded")]
)
def test_a_proved_claim_of_no_solution_is_a_success(measure, tmp_path, formulation, status):
    (tmp_path / "mixed.csv").write_text("0,0,1\n1,1,-1\n2,2,1\n3,3,1\n4,4,1\n")
    solvers = '["clarabel", "native", "libsvm"]'
    rows = measure(formulations=f'"{formulation}"', data='"mixed.csv"', solvers=solvers, sides=BOTH)
    taken = [row for row in rows if row.status != "unsupported"]
    assert len(taken) >= 3
    for row in taken:
        assert (row.status, row.success, row.certified) == (status, True, False)
        assert row.charged_seconds == row.seconds


def test_kernels_weights_and_classes_reach_the_solver(measure, tmp_path):
    lines = (f"{i % 5},{i * i % 7},{1 + i % 2},{'abc'[i % 3]}" for i in range(15))
    (tmp_path / "three.csv").write_text("\n".join(["u,v,w,label", *lines]))
    data = '{ source = "three.csv", weights = "w", scale = true }'
    rows = measure(data=data, kernels='"rbf"', solvers='"piqp"', sides='"primal"', tighten=1e3)
    inputs = {"sample_weight": "w", "scale": True, "kernel": "rbf", "solver": "native"}
    parts = svmopt.solve("c-svm", tmp_path / "three.csv", **inputs).subproblems
    assert all(row.certified for row in rows)
    optima = [part.primal_objective for part in parts]
    assert [row.primal_objective for row in rows] == pytest.approx(optima, rel=1e-6)


@pytest.mark.parametrize(
    ("keys", "ending"),
    [
        ({"solvers": '"libsvm"', "params": "{ nu = 1.5 }"}, "0 < nu ≤ 1."),
        ({"solvers": '"scipy"'}, "does not take a quadratic objective."),
    ],
)
def test_what_a_solver_cannot_take_is_unsupported_and_says_why(measure, keys, ending):
    (row,) = measure(formulations='"nu-svm"', **keys)
    assert (row.status, row.note.endswith(ending)) == ("unsupported", True)


def test_an_option_that_a_solver_lacks_is_refused(measure):
    with pytest.raises(svmopt.InputError, match=r"typo cannot run.*tol_fees"):
        measure(solvers='{ name = "typo", solver = "clarabel", options = { tol_fees = 1 } }')
