import cvxpy
import highspy
import numpy as np
import pytest

from svmopt._backends import SIDES, as_cvxpy, joined_solution, pose, standard_form
from svmopt._certify import certify
from svmopt._errors import InputError
from svmopt._fitting import fit
from tests.backends.problems import example


def optimum(name):
    return pytest.approx(fit(*example(name)).certificate.primal_objective, rel=1e-6)


@pytest.mark.parametrize("side", SIDES)
@pytest.mark.parametrize("name", ["c-svm", "nu-svr", "l1-kernel-svm"])
def test_a_solution_of_the_npz_file_comes_back_as_a_certified_point(name, side, tmp_path):
    chain = pose(*example(name), side)
    standard_form(chain.problem).write(tmp_path / "problem.npz")
    f = np.load(tmp_path / "problem.npz")
    x = cvxpy.Variable(len(f["variables"]))
    rows = [f["G"] @ x <= f["h"], *([f["A"] @ x - f["b"] == 0] if len(f["b"]) else [])]
    objective = cvxpy.quad_form(x, f["P"], assume_PSD=True) / 2 + f["q"] @ x + f["r"]
    problem = cvxpy.Problem(cvxpy.Minimize(objective), rows)
    problem.solve("CLARABEL", tol_gap_abs=1e-11, tol_gap_rel=1e-11)
    assert f["sign"] * problem.value == optimum(name)
    point = chain.invert(joined_solution(chain.problem, x.value, *(r.dual_value for r in rows)))
    assert certify(*example(name), point, 1e-6).certified


@pytest.mark.parametrize("side", ["primal", "dual"])
@pytest.mark.parametrize("name", ["c-svm", "eps-svr", "l1-svm", "qcls", "crammer-singer"])
def test_highs_reads_the_mps_file(name, side, tmp_path):
    form = standard_form(pose(*example(name), side).problem)
    form.write(tmp_path / "problem.mps")
    highs = highspy.Highs()
    highs.silent()
    assert highs.readModel(str(tmp_path / "problem.mps")) == highspy.HighsStatus.kOk
    highs.run()
    assert form.sign * highs.getObjectiveValue() == optimum(name)
    assert tuple(highs.getLp().col_names_) == form.variables


def test_rows_of_the_primal_are_named_after_their_multipliers():
    form = standard_form(pose(*example("c-svm"), "primal").problem)
    assert form.variables[:5] == ("w[0]", "w[1]", "w[2]", "b", "xi[0]")
    assert (form.inequalities[0], form.inequalities[-1]) == ("alpha[0]", "mu[17]")


def test_what_cannot_be_exported_or_read_back_is_refused(tmp_path):
    with pytest.raises(InputError, match="quadratic constraint"):
        standard_form(pose(*example("svdd"), "primal").problem)
    form = standard_form(pose(*example("c-svm"), "dual").problem)
    with pytest.raises(InputError, match=r"\.npz, \.mps or \.cbf"):
        form.write(tmp_path / "problem.lp")
    with pytest.raises(InputError, match="Cannot write"):
        form.write(tmp_path / "missing" / "problem.mps")
    with pytest.raises(InputError, match="z must be 36 finite numbers"):
        joined_solution(pose(*example("c-svm"), "dual").problem, np.zeros(18), np.zeros(35), [0])


@pytest.mark.parametrize("side", ["primal", "dual"])
@pytest.mark.parametrize("name", ["c-svm", "svdd", "qcls", "weston-watkins"])
def test_the_cvxpy_problem_has_the_same_optimum(name, side):
    assert as_cvxpy(pose(*example(name), side).problem).solve("CLARABEL") == optimum(name)


def test_the_cvxpy_problem_has_named_variables_and_the_multipliers_in_order():
    problem = as_cvxpy(pose(*example("c-svm"), "primal").problem)
    problem.solve("CLARABEL")
    values = fit(*example("c-svm")).point.values
    assert set(problem.var_dict) == {"w", "b", "xi"}
    np.testing.assert_allclose(problem.var_dict["w"].value, values["w"], atol=1e-5)
    np.testing.assert_allclose(problem.constraints[0].dual_value, values["alpha"], atol=1e-5)
