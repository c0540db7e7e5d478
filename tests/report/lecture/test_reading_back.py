"""Every problem that is printed means the same when it is read again."""

from functools import cache

import numpy as np
import pytest

import svmopt
from svmopt import _catalog, _duality
from svmopt._algebra import (
    SAMPLE,
    Constraint,
    Definition,
    Kind,
    Problem,
    atom,
    branches_of,
    cases,
    substitute,
)
from svmopt._notation.reading import read_formulation
from svmopt._report import lecture
from svmopt._report.page import latex, markdown, text
from tests.catalog.entries import plain_names

HINGE = "sum_i max(0, 1 - y_i (w^T x_i + b))"
MARGINS = "y_i (w^T x_i + b) >= 1 - xi_i, xi_i >= 0"
PRIMALS = {
    "hinge": f"min_{{w,b}} lambda/2 ||w||^2 + 1/n {HINGE}",
    "squared hinge": "min_{w,b} 1/2 ||w||^2 + C sum_i max(0, 1 - y_i (w^T x_i + b))^2",
    "infinity norm": f"min_{{w,b}} ||w||_∞ + C {HINGE}",
    "ball": f"min_{{w,b}} {HINGE} s.t. ||w||^2 <= r",
    "1-norm ball": f"min_{{w,b}} {HINGE} s.t. ||w||_1 <= r",
    "tube": "min_{w,b} 1/2 ||w||^2 + C sum_i max(0, |y_i - w^T x_i - b| - epsilon)",
    "absolute": "min_{w,b} 1/2 ||w||^2 + C sum_i |y_i - w^T x_i - b|",
    "ridge": "min_{w,b} lambda ||w||^2 + sum_i (y_i - w^T x_i - b)^2",
    "lasso": "min_w lambda ||w||_1 + 1/2 sum_i (y_i - w^T x_i)^2",
    "pinball": """min_{w,b,u,v} 1/2 ||w||^2 + C sum_i (tau u_i + (1 - tau) v_i)
        s.t. y_i - w^T x_i - b <= u_i, w^T x_i + b - y_i <= v_i, u_i >= 0, v_i >= 0""",
    "huber": """min_{w,b,u,v} 1/2 ||w||^2 + C sum_i (1/2 u_i^2 + M |v_i|)
        s.t. y_i - w^T x_i - b = u_i + v_i""",
    "two costs": "min_{w,b,xi} 1/2 ||w||^2 + C_+ sum_{i: y_i = +1} xi_i"
    f" + C_- sum_{{i: y_i = -1}} xi_i s.t. {MARGINS}",
    "class by class": """min_{w,b} 1/2 ||w||^2
        s.t. w^T x_i + b >= 1 for all i: y_i = +1
        w^T x_i + b <= -1 for all i: y_i = -1""",
    "one hard class": """min_{w,b,xi} 1/2 ||w||^2 + C sum_{i: y_i = -1} xi_i
        s.t. w^T x_i + b >= 1 for all i: y_i = +1
        w^T x_i + b <= -1 + xi_i for all i: y_i = -1
        xi_i >= 0 for all i: y_i = -1""",
    "fuzzy": f"min_{{w,b,xi}} 1/2 ||w||^2 + C sum_i s_i xi_i s.t. {MARGINS}",
    "weighted squares": """min_{w,b,e} 1/2 ||w||^2 + C/2 sum_i s_i e_i^2
        s.t. y_i (w^T x_i + b) = 1 - e_i""",
    "penalised bias": f"min_{{w,b,xi}} 1/2 (||w||^2 + b^2) + C sum_i xi_i s.t. {MARGINS}",
    "signs": f"min_{{w,b,xi}} 1/2 ||w||^2 + C sum_i xi_i s.t. {MARGINS}, w >= 0",
    "boosting": """max_{w,rho,xi} rho - 1/(nu n) sum_i xi_i
        s.t. y_i w^T x_i >= rho - xi_i, sum_j w_j = 1, w >= 0, xi_i >= 0""",
    "privileged": """min_{w,b,v,c} 1/2 ||w||^2 + gamma/2 ||v||^2 + C sum_i (v^T z_i + c)
        s.t. y_i (w^T x_i + b) >= 1 - (v^T z_i + c), v^T z_i + c >= 0
        where z_i ∈ ℝ^p, v ∈ ℝ^p""",
    "graph": f"""min_{{w,b,xi}} 1/2 ||w||^2 + gamma w^T X^T L X w + C sum_i xi_i s.t. {MARGINS}
        where L ∈ ℝ^{{n×n}}, L ⪰ 0""",
    "ranking": """min_{w,xi} 1/2 ||w||^2 + C sum_{i: y_i = +1} sum_{j: y_j = -1} xi_ij
        s.t. w^T (x_i - x_j) >= 1 - xi_ij for all i: y_i = +1, for all j: y_j = -1
        xi_ij >= 0 for all i: y_i = +1, for all j: y_j = -1""",
    "other classes": """min_{w,xi} 1/2 sum_k ||w_k||^2 + C sum_i sum_{k != y_i} xi_ik
        s.t. w_{y_i}^T x_i - w_k^T x_i >= 2 - xi_ik for all k != y_i
        xi_ik >= 0 for all k != y_i""",
    "worst class": """min_w 1/2 sum_k ||w_k||^2
        + C sum_i max(0, 1 + max_{k != y_i} (w_k^T x_i) - w_{y_i}^T x_i)""",
    "other letters": r"""\min_{\beta, \beta_0, \hat\xi}
        \frac12 \|\beta\|^2 + C \sum_{n=1}^N \hat\xi_n \text{ s.t. }
        t_n (\beta^T x_n + \beta_0) \ge 1 - \hat\xi_n, \hat\xi_n \ge 0""",
    "a dual": """max_alpha sum_i alpha_i - 1/2 sum_{i,j} alpha_i alpha_j y_i y_j K_ij
        s.t. 0 <= alpha_i <= C, sum_i alpha_i y_i = 0""",
}
FORMATS = (text.write, latex.write, markdown.write)


@cache
def derived(name):
    return _duality.derive(_catalog.load(PRIMALS.get(name, name)))


def smooth(constraint):
    """‖u‖_∞ ≤ c as u ≤ c and −u ≤ c."""
    match constraint.lhs.terms:
        case [(1, [factor], ())] if factor.symbol.kind is Kind.MAXIMUM:
            return [Constraint(b.value, "<=", constraint.rhs, b.where) for b in branches_of(factor)]
    return [constraint]


def feasible_set(problem):
    """The constraints, whichever way round they stand and however they are split by class."""
    found = set()
    for constraint in (c.standardised() for one in problem.constraints for c in smooth(one)):
        samples = [index for index in constraint.indices if index.axis == SAMPLE]
        labels = [atom(label, i) for label in problem.of_kind(Kind.LABEL) for i in samples]
        signs = (1, -1) if constraint.relation == "=" else (1,)
        for case in cases(constraint.where, *labels):
            if case.apply(constraint.where):
                found |= {(case.apply(constraint.violation) * sign, case.where) for sign in signs}
    return found


def meaning(problem):
    """A variable that stands for R² is read as the square of R again."""
    roots = {v: v._replace(name=v.name.removesuffix("^2")) for v in problem.variables}
    squares = [Definition(v, (), atom(root) ** 2) for v, root in roots.items() if v != root]
    problem = problem.map(lambda expr: substitute(expr, *squares))
    return problem.sense, set(roots.values()), problem.objective, feasible_set(problem)


@pytest.mark.parametrize("notation", ["index", "matrix"])
@pytest.mark.parametrize("name", [*plain_names(), *PRIMALS])
def test_a_printed_problem_reads_back_the_same(name, notation):
    derivation = derived(name)
    lecturer = lecture.Lecturer.of(derivation, notation, {})
    sections = [step(lecturer) for step in lecture.STEPS.values()]
    # A compact dual may name matrices, and is held to its optimum in test_compact.py.
    problems = {s.result: s for s in sections if isinstance(s.result, Problem) and not s.as_input}
    assert len(problems) >= 2
    for problem, section in problems.items():
        defaults = derivation.formulation.defaults.items()
        # Markdown holds the same LaTeX, so the catalog is enough to test its wrapping.
        for write in FORMATS[:2] if name in PRIMALS else FORMATS:
            printed = write(lecture.problem_file(section, lecturer))
            again = read_formulation(printed)
            assert meaning(again.problem) == meaning(problem), printed
            assert again.defaults == {k: v for k, v in defaults if k in problem.parameters}
            assert again.notes == (), printed


@pytest.mark.parametrize("write", FORMATS)
@pytest.mark.parametrize("name", plain_names())
def test_a_printed_primal_keeps_what_its_file_declares(name, write):
    lecturer = lecture.Lecturer.of(derived(name), "index", {})
    again = read_formulation(
        write(lecture.problem_file(lecture.STEPS["primal"](lecturer), lecturer))
    )
    for field in ("title", "decision", "identities", "limits", "advice", "libsvm"):
        assert getattr(again, field) == getattr(derived(name).formulation, field)


@pytest.mark.parametrize("name", ["c-svm", "eps-svr", "svdd", "crammer-singer"])
def test_a_printed_wolfe_dual_takes_a_kernel(name):
    X = np.random.default_rng(0).normal(size=(12, 2))
    y = None if name == "svdd" else np.arange(12) % (3 if name == "crammer-singer" else 2)
    primal, wolfe = (
        svmopt.solve(form, X, y, kernel="rbf").primal_objective
        for form in (name, str(svmopt.derive(name).wolfe_dual))
    )
    assert wolfe == pytest.approx(primal, rel=1e-6)


def test_the_size_of_a_group_gets_a_letter_that_reads_back():
    bags = """min_{w,b,xi} 1/2 ||w||^2 + C sum_t xi_t
        s.t. 1/|I_t| sum_{i in I_t} y_i (w^T x_i + b) >= 1 - xi_t, xi_t >= 0"""
    dual = str(svmopt.derive(bags).kernel_dual)
    assert "n_t = |{i : t_i = t}|" in dual
    X, y = np.random.default_rng(0).normal(size=(12, 2)), np.arange(12) % 2
    given = {"params": {"C": 1}, "bind": {"t": np.arange(12) % 4}}
    first, second = (svmopt.solve(form, X, y, **given).primal_objective for form in (bags, dual))
    assert second == pytest.approx(first, rel=1e-6)


def test_a_dual_with_many_fractions_reads_back():
    weights = " + ".join(f"||w||^2/({name} + 1)" for name in "ABDEFG")
    primal = f"min_{{w,b}} {weights} + C {HINGE}"
    dual = read_formulation(str(svmopt.derive(primal).dual))
    assert meaning(dual.problem) == meaning(derived(primal).dual.statement)
