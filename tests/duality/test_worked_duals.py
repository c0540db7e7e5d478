"""Each dual here was worked out on paper, in the letters that the derivation gives out."""

import pytest

from svmopt import _catalog
from svmopt._duality import Obstacle, derive
from svmopt._notation.reading import read_formulation
from tests.catalog.entries import plain_names

LABELS = r", y_i \in \{-1, 1\}"
REALS = r", y_i \in \mathbb{R}"
GRAM = r"\sum_{i,j} \alpha_i \alpha_j y_i y_j x_i^T x_j"
TUBE = r"\sum_{i,j} (\alpha_i - \alpha_i^*)(\alpha_j - \alpha_j^*) x_i^T x_j"
BALANCE = r"\sum_i \alpha_i y_i = 0"
BOX = r"0 \le \alpha_i \le C"
USUAL = rf"\max_\alpha \sum_i \alpha_i - \frac12 {GRAM}"
HINGE = r"C \sum_i \max(0, 1 - y_i (w^T x_i + b))"
RIDGE = r"\min_{w,b} \frac12 \|w\|^2"

CATALOG = {
    "hard-margin": rf"{USUAL} s.t. \alpha_i \ge 0, {BALANCE}{LABELS}",
    "c-svm": rf"{USUAL} s.t. {BOX}, {BALANCE}{LABELS}",
    "nu-svm": rf"""\max_\alpha -\frac12 {GRAM}
        s.t. 0 \le \alpha_i \le 1/n, {BALANCE}, \sum_i \alpha_i \ge \nu{LABELS}""",
    "l1-svm": rf"""\max_\alpha \sum_i \alpha_i
        s.t. {BOX}, {BALANCE}, \|\sum_i \alpha_i y_i x_i\|_\infty \le 1{LABELS}""",
    "one-class": r"""\max_\alpha -\frac12 \sum_{i,j} \alpha_i \alpha_j x_i^T x_j
        s.t. 0 \le \alpha_i \le \frac{1}{\nu n}, \sum_i \alpha_i = 1""",
    "eps-svr": rf"""\max_{{\alpha, \alpha^*}} -\frac12 {TUBE}
        - \epsilon \sum_i (\alpha_i + \alpha_i^*) + \sum_i y_i (\alpha_i - \alpha_i^*)
        s.t. {BOX}, 0 \le \alpha_i^* \le C, \sum_i (\alpha_i - \alpha_i^*) = 0{REALS}""",
    "nu-svr": rf"""\max_{{\alpha, \alpha^*}} -\frac12 {TUBE} + \sum_i y_i (\alpha_i - \alpha_i^*)
        s.t. 0 \le \alpha_i \le C/n, 0 \le \alpha_i^* \le C/n, \sum_i (\alpha_i - \alpha_i^*) = 0,
        \sum_i (\alpha_i + \alpha_i^*) \le C \nu{REALS}""",
    "c-svm-nobias": rf"{USUAL} s.t. {BOX}{LABELS}",
    "l2-svm": rf"""{USUAL} - \frac{{1}}{{2C}} \sum_i \alpha_i^2
        s.t. \alpha_i \ge 0, {BALANCE}{LABELS}""",
    "ls-svm": rf"{USUAL} - \frac{{1}}{{2C}} \sum_i \alpha_i^2 s.t. {BALANCE}{LABELS}",
    "elastic-net-svm": rf"""\max_{{\alpha, z}} \sum_i \alpha_i
        - \frac12 \|\sum_i \alpha_i y_i x_i - z\|^2
        s.t. {BOX}, {BALANCE}, \|z\|_\infty \le \lambda{LABELS}""",
    "l1-kernel-svm": rf"""\max_\alpha \sum_i \alpha_i
        s.t. {BOX}, {BALANCE}, -1 \le \sum_i \alpha_i y_i K_{{ij}} \le 1{LABELS}""",
    "svdd": rf"""\max_\alpha \sum_i \alpha_i x_i^T x_i - \sum_{{i,j}} \alpha_i \alpha_j x_i^T x_j
        s.t. {BOX}, \sum_i \alpha_i = 1""",
    "kernel-hinge": rf"""\max_\beta \sum_i \beta_i
        - \frac12 \sum_{{i,j}} \beta_i \beta_j y_i y_j K_{{ij}} s.t. 0 \le \beta_i \le C{LABELS}""",
    "basis-hinge": rf"""\max_{{\alpha, \beta}} \sum_i \beta_i - \lambda \alpha^T R \alpha
        s.t. 0 \le \beta_i \le 1, 2 \lambda R \alpha = \sum_i \beta_i y_i x_i,
        R \succeq 0{LABELS}""",
    "qcls": rf"""\max_\alpha \sum_i y_i^2 - \sum_i (\alpha^T x_i)^2 - \lambda \alpha^T R \alpha
        s.t. \sum_i (\alpha^T x_i - y_i) x_i + \lambda R \alpha = 0, R \succeq 0{REALS}""",
    "crammer-singer": r"""\max_\alpha \sum_{i,k} (1 - Y_{ik}) \alpha_{ik}
        - \frac12 \sum_k \|\sum_i (C_i Y_{ik} - \alpha_{ik}) x_i\|^2
        s.t. \alpha_{ik} \ge 0, \sum_k \alpha_{ik} = C""".replace("C_i", r"(\sum_l \alpha_{il})"),
    "weston-watkins": r"""\max_\alpha \sum_{i,k} (1 - Y_{ik}) \alpha_{ik}
        - \frac12 \sum_k \|\sum_i ((\sum_l \alpha_{il}) Y_{ik} - \alpha_{ik}) x_i\|^2
        s.t. 0 \le \alpha_{ik} \le C""",
    "pin-svm": rf"""\max_{{\alpha, \alpha^*}} \sum_i (\alpha_i - \tau \alpha_i^*)
        - \frac12 \|\sum_i (\alpha_i - \tau \alpha_i^*) y_i x_i\|^2
        s.t. \alpha_i \ge 0, \alpha_i^* \ge 0, \alpha_i + \alpha_i^* = C,
        \sum_i (\alpha_i - \tau \alpha_i^*) y_i = 0{LABELS}""",
    "quantile-svr": rf"""\max_{{\alpha, \alpha^*}} \sum_i y_i (\alpha_i - \alpha_i^*)
        - \frac12 {TUBE} s.t. 0 \le \alpha_i \le C \tau, 0 \le \alpha_i^* \le C (1 - \tau),
        \sum_i (\alpha_i - \alpha_i^*) = 0{REALS}""",
}

OTHERS = {
    rf"{RIDGE} + {HINGE}": CATALOG["c-svm"],
    rf"{RIDGE} + \frac{{C}}{{2}} \sum_i \max(0, 1 - y_i (w^T x_i + b))^2": CATALOG["l2-svm"],
    rf"\min_{{w,b}} \|w\|_\infty + {HINGE}": rf"""\max_\alpha \sum_i \alpha_i
        s.t. {BOX}, {BALANCE}, \|\sum_i \alpha_i y_i x_i\|_1 \le 1{LABELS}""",
    rf"{RIDGE} + C \sum_i |y_i - w^T x_i - b|": rf"""\max_\beta \sum_i \beta_i y_i
        - \frac12 \sum_{{i,j}} \beta_i \beta_j x_i^T x_j
        s.t. -C \le \beta_i \le C, \sum_i \beta_i = 0{REALS}""",
    rf"{RIDGE} + \frac{{C}}{{2}} \sum_i (y_i - w^T x_i - b)^2": rf"""\max_\alpha \sum_i \alpha_i y_i
        - \frac12 \sum_{{i,j}} \alpha_i \alpha_j x_i^T x_j - \frac{{1}}{{2C}} \sum_i \alpha_i^2
        s.t. \sum_i \alpha_i = 0{REALS}""",
    rf"{RIDGE} + \frac12 b^2 + {HINGE}": rf"""{USUAL} - \frac12 (\sum_i \alpha_i y_i)^2
        s.t. {BOX}{LABELS}""",
    rf"\max_{{w,b}} -\frac12 \|w\|^2 - {HINGE}": rf"""\min_\alpha \frac12 {GRAM} - \sum_i \alpha_i
        s.t. {BOX}, {BALANCE}{LABELS}""",
    rf"""{RIDGE} s.t. w^T x_i + b \ge 1 \quad \forall i: y_i = 1,
        w^T x_i + b \le -1 \quad \forall i: y_i = -1""": CATALOG["hard-margin"],
    r"""\min_{w,b,\xi} \frac12 \|w\|^2 + \frac{C}{2} \sum_i s_i \xi_i^2
        s.t. y_i (w^T x_i + b) \ge 1 - \xi_i""": rf"""{USUAL}
        - \sum_i \frac{{\alpha_i^2}}{{2 C s_i}} s.t. \alpha_i \ge 0, {BALANCE}{LABELS}""",
}


def meaning(problem):
    """Constraints as a set, and an equality whichever way round it is written."""
    constraints = (constraint.standardised() for constraint in problem.constraints)
    sides = {
        frozenset({c.violation, -c.violation}) if c.relation == "=" else c.violation
        for c in constraints
    }
    return problem.sense, set(problem.variables), problem.objective, sides


def test_every_catalog_entry_has_a_worked_dual():
    assert set(CATALOG) == set(plain_names())


@pytest.mark.parametrize(("primal", "worked"), [*CATALOG.items(), *OTHERS.items()])
def test_the_derived_dual_is_the_worked_one(primal, worked):
    derived = derive(_catalog.load(primal)).dual.statement
    expected = read_formulation(worked)
    # Only the epigraph stage knows that ‖u‖∞ ≤ 1 is −1 ≤ u ≤ 1.
    split = derive(expected).epigraph.problem
    assert meaning(derived) in (meaning(expected.problem), meaning(split))


def test_the_wolfe_dual_keeps_the_primal_variables():
    worked = rf"""\max_{{w, \alpha, \mu}} \sum_i \alpha_i - \frac12 \|w\|^2
        s.t. w = \sum_i \alpha_i y_i x_i, {BALANCE}, \alpha_i + \mu_i = C,
        \alpha_i \ge 0, \mu_i \ge 0{LABELS}"""
    derived = derive(_catalog.load("c-svm")).wolfe_dual.concave.problem
    assert meaning(derived) == meaning(read_formulation(worked).problem)


def test_the_kernel_dual_has_the_kernel_for_inner_products():
    worked = CATALOG["svdd"].replace("x_i^T x_i", "K_{ii}").replace("x_i^T x_j", "K_{ij}")
    derived = derive(_catalog.load("svdd")).kernel_dual.problem
    assert meaning(derived) == meaning(read_formulation(worked).problem)


@pytest.mark.parametrize("name", CATALOG)
def test_a_kernel_is_refused_exactly_where_the_dual_needs_coordinates(name):
    refused = isinstance(derive(_catalog.load(name)).kernel_dual, Obstacle)
    assert refused == (name in ("l1-svm", "elastic-net-svm", "basis-hinge", "qcls"))


def test_a_norm_ball_leaves_no_quadratic_dual():
    derivation = derive(read_formulation(rf"\min_{{w,b}} {HINGE} s.t. \|w\|^2 \le r"))
    assert not derivation.dual.is_quadratic
    assert isinstance(derivation.wolfe_dual.concave, Obstacle)
