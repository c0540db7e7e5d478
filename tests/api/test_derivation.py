import subprocess
import sys

import pytest
import sympy

import svmopt

STEPS = (
    "primal epigraph lagrangian stationarity wolfe_dual dual kernel_dual kkt recovery compact_dual"
)


def test_a_name_a_path_and_text_give_the_same_dual(tmp_path):
    steps = svmopt.derive("c-svm")
    path = tmp_path / "primal.tex"
    path.write_text(steps.primal.latex(), encoding="utf-8")
    assert str(svmopt.derive(path)) == str(svmopt.derive(str(steps.primal))) == str(steps)


def test_steps_are_attributes_and_items():
    steps = svmopt.derive("c-svm")
    assert [step.name for step in steps] == STEPS.split()
    assert steps["wolfe-dual"] is steps.wolfe_dual
    with pytest.raises(svmopt.InputError, match="Did you mean dual"):
        steps["duel"]
    with pytest.raises(svmopt.InputError, match="Unknown notation"):
        svmopt.derive("c-svm", notation="tensor")


def test_a_notebook_typesets_every_step():
    steps = svmopt.derive("c-svm")
    assert "$$\n\\begin{aligned}" in steps._repr_markdown_()
    assert r"0 \le \alpha_i \le C" in steps.dual._repr_latex_()
    assert all("$$" in step._repr_markdown_() and "<math" in step.html() for step in steps)


def test_sympy_evaluates_the_dual():
    objective, constraints = svmopt.derive("hard-margin", rename={"alpha": "u"}).dual.to_sympy()
    u, x, y = map(sympy.IndexedBase, "uxy")
    values = {x[1, 1]: 1, x[2, 1]: -1, y[1]: 1, y[2]: -1, u[1]: 1, u[2]: 1}
    sized = objective.subs({sympy.Symbol("n"): 2, sympy.Symbol("d"): 1}).doit()
    assert sized.subs(values) == 2 - sympy.Rational(4, 2)
    assert sized.subs(values | {u[2]: 2}) == 3 - sympy.Rational(9, 2)
    assert len(constraints) == 2


def test_a_step_that_does_not_exist_has_no_sympy_form():
    with pytest.raises(svmopt.InputError, match="needs the features themselves"):
        svmopt.derive("l1-svm").kernel_dual.to_sympy()


@pytest.mark.parametrize("wish", [{"alpha": "lambda"}, {"α": "λ"}, {r"\alpha": r"\lambda"}])
def test_renaming_takes_twins_along(wish):
    lecture = str(svmopt.derive("eps-svr", rename=wish))
    assert "w = Σ_i (λ_i − λ*_i) x_i" in lecture
    assert "α" not in lecture


def test_a_renamed_problem_reads_back_with_its_defaults():
    wishes = {"alpha": "mu", "mu": "alpha", "C": "j", "y": "t", "b": "w_0"}
    steps = svmopt.derive("c-svm", rename=wishes)
    assert "0 ≤ μ_i ≤ j" in str(steps.dual)
    assert "Σ_i Σ_k μ_i μ_k t_i t_k" in str(steps.dual)
    assert "j (default 1)" in str(svmopt.derive(steps.dual.latex()).primal)
    assert "f(x) = wᵀx + w₀" in str(svmopt.derive(str(steps.primal)).recovery)


@pytest.mark.parametrize(
    ("wishes", "message"),
    [
        ({"alpah": "u"}, "Did you mean alpha"),
        ({"alpha": "mu"}, "mu would have the same name"),
        ({"alpha": "u", "mu": "u"}, "would have the same name"),
        ({"alpha": "K"}, "K would have the same name"),
        ({"alpha": r"\input{a}"}, "no name for a symbol"),
        ({"alpha": "X"}, "taken for the features"),
        ({"x": "u"}, "known by its letter"),
    ],
)
def test_a_bad_renaming_is_refused(wishes, message):
    with pytest.raises(svmopt.InputError, match=message):
        svmopt.derive("c-svm", rename=wishes)


def test_the_text_is_the_same_in_any_process_and_needs_no_numerical_library():
    script = (
        "import sys, svmopt; print(ascii(str(svmopt.derive('weston-watkins'))));"
        "assert not {'numpy', 'scipy', 'jinja2', 'rich'} & set(sys.modules)"
    )
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert ran.stdout.strip() == ascii(str(svmopt.derive("weston-watkins")))
