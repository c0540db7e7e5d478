"""Habits of lecture notes and blog posts, each put into a short answer of our own."""

import pytest

from svmopt import _catalog
from tests.classroom.answers import DUAL, LAGRANGIAN, NO_DUAL, PRIMAL, RIGHT, STATIONARITY
from tests.marking.marks import mark
from tests.marking.test_judging import OBJECTIVE, changed, marked

MARGIN = r"y_i (w^T x_i + b)"
SUM = r"\sum_i \alpha_i y_i"


def before_dual(text):
    return changed(DUAL, f"{text}\n\n{DUAL}")


def reduced(inner):
    """L with `inner` put in for w in its middle term, and then the right objective."""
    first = r"\frac12 \sum_{i,j} \alpha_i \alpha_j y_i y_j x_i^T x_j"
    return before_dual(rf"\[ L = {first} + \sum_i \alpha_i (1 - y_i {inner}) = {OBJECTIVE} \]")


RIGHT_ANSWERS = {
    "a bare min before L": before_dual(rf"\[ \min L(w, b, \xi, \alpha, \mu) = {OBJECTIVE} \]"),
    "a remark in brackets": RIGHT + rf"\[ w = {SUM} x_i (条件5) \]",
    "w squared": changed(r"\|w\|^2", "w^2"),
    "an equals sign after min": changed(r"\min_{w,b,\xi}", r"\min_{w,b,\xi} ="),
    "a sum with no upper limit": changed(r"\sum_i \mu_i", r"\sum_{i=1} \mu_i"),
    "a signed summand": before_dual(r"\[ w + \sum_i -\alpha_i y_i x_i = 0 \]"),
    "KaTeX's commands": before_dual(r"\[ \frac{\part L}{\part b} = 0 \Rarr " + SUM + r" = 0 \]"),
    "a named space": changed(r"x_i^T x_j", r"\langle x_i, x_j \rangle_{\mathcal X}"),
    "a dot in a kernel": changed(r"x_i^T x_j", r"K(x_i \cdot x_j)"),
    "a kernel's section": RIGHT + rf"So \[ w = {SUM} K(\cdot, x_i) \]",
    "the slack's value first": rf"Let $\xi_i = \max(0, 1 - {MARGIN})$. {RIGHT}",
    "a declaration elsewhere": rf"Take any $f(x) \in \mathbb R$. {RIGHT}",
    "a general program first": r"\[ \min_u \frac12 u^T P u + p^T u \text{ s.t. } A u \ge c \]"
    + changed(PRIMAL, ""),
    "outer indices in an inner sum": reduced(r"\sum_j \alpha_i y_i x_i^T x_j"),
    "a letter twice": reduced(r"\sum_j \alpha_j \alpha_j x_j^T x_i"),
    "a sample for the new point": RIGHT + rf"\[ \hat y = \mathrm{{sign}}({SUM} K(x_i, x_j) + b) \]",
    "x_i for the new point": RIGHT + rf"The hyperplane is \[ {SUM} x_i^T x_i + b = 0 \]",
    "f in multipliers": RIGHT
    + rf"So \[ f(x) = {SUM} x_i^T x + b \] and \[ \alpha_i (y_i f(x_i) - 1 + \xi_i) = 0 \]",
    "b added later": RIGHT + rf"Put $g(x) = {SUM} x_i^T x$, and take $\mathrm{{sign}}(g(x) + b)$.",
    "a median": RIGHT + r"\[ b = \mathrm{median}\{y_i - w^T x_i : 0 < \alpha_i < C\} \]",
    "an unbounded case": before_dual(rf"${SUM} \ne 0$ 이면 최솟값이 없다."),
    "an infinite multiplier": RIGHT + r"The box keeps us from $\alpha_i = \infty$.",
    "a case without its index": RIGHT + r"Outliers have $\alpha = C$.",
    "all multipliers zero": RIGHT + r"Were $\alpha_i = 0$ throughout, we would get $w = 0$.",
    "an iteration": RIGHT + r"In the end we take $\hat\alpha = \alpha^{(k+1)}$.",
    "an or in Russian": RIGHT
    + rf"\[ \alpha_i ({MARGIN} - 1 + \xi_i) = 0 \Rightarrow (\alpha_i = 0) \text{{ или }} "
    + rf"({MARGIN} = 1 - \xi_i) \]",
    "an inner product in brackets": changed(r"x_i^T x_j", "(x_i, x_j)"),
    "a primed point": RIGHT + rf"So \[ h(x') = \mathrm{{sign}}({SUM} K(x_i, x') + b) \]",
    "weak duality": RIGHT + r"Also \[ \min_w \max_\alpha L \ge \max_\alpha \min_w L \]",
    "a polynomial kernel": RIGHT + changed(r"x_i^T x_j", r"(1 + x_i^T x_j)^2", DUAL),
    "two multipliers at a time": RIGHT + r"SMO keeps \[ \alpha_i y_i + \alpha_j y_j = \zeta \]",
    "a macro for a function's name": RIGHT + rf"So \[ \score(x) = {SUM} x_i^T x + b \]",
    "a value of f": changed(MARGIN, "y_i f(x_i)")
    + r"Let $f(x) = w^T x + b$. Some have $f(x_i) = 1$.",
    "a strict case": before_dual(rf"If ${SUM} > 0$, a large $b$ makes it as small as we like."),
    "L only mentioned": RIGHT + r"To maximise $L$, a loose constraint needs $\alpha_i = 0$.",
}


@pytest.mark.parametrize("text", RIGHT_ANSWERS.values(), ids=RIGHT_ANSWERS)
def test_a_habit_costs_nothing(text):
    assert marked(text).verdict == "correct"


WRONG_ANSWERS = {
    "a median over all support vectors": (
        RIGHT + r"\[ b = \mathrm{median}\{y_i - w^T x_i : \alpha_i > 0\} \]",
        "recovery",
    ),
    "L minimised over everything": (before_dual(r"\[ \min_{w,b,\xi,\alpha,\mu} L \]"), "dual"),
    "L maximised over w": (before_dual(rf"\[ \max_{{w,b}} L(w, b) = {OBJECTIVE} \]"), "dual"),
    "b from all samples": (RIGHT + r"\[ b = \frac1n \sum_{i=1}^n (y_i - w^T x_i) \]", "recovery"),
    "a lost label in a chain": (reduced(r"\sum_j \alpha_j x_j^T x_i"), "dual"),
    "the dual first, as it was set": (
        PRIMAL + DUAL + LAGRANGIAN + changed("C - ", "C + ", STATIONARITY),
        "stationarity",
    ),
    "an objective and no sign": (
        changed(r"With $\alpha_i \ge 0$ and $\mu_i \ge 0$,", "", NO_DUAL)
        + rf"\[ L = {OBJECTIVE} \]",
        "dual",
    ),
}


@pytest.mark.parametrize(("text", "step"), WRONG_ANSWERS.values(), ids=WRONG_ANSWERS)
def test_a_mistake_is_no_habit(text, step):
    assert marked(text).first_wrong_step == step


@pytest.mark.parametrize(
    "text",
    [
        changed(r"L = \frac12", r"L = {2^}"),
        RIGHT + r"So \[ \alpha_i (1 - W^T x_i - b) = 0 \]",
        changed(DUAL, r"\[ \alpha_i (y_i f(x_i) - 1 + \xi_i) = 0 \]" + DUAL * 3)
        + rf"Let $f(x_i) = {MARGIN}$.",
    ],
    ids=["a display that is unread as a whole", "a false line with W for w", "f defined late"],
)
def test_a_doubtful_line_is_not_passed(text):
    assert marked(text).verdict == "undecided"


def test_a_soft_margins_dual_ends_the_hard_margin():
    hard = rf"""\[ \min_{{w,b}} \frac12 \|w\|^2 \text{{ s.t. }} {MARGIN} \ge 1 \]
    \[ \max_\alpha {OBJECTIVE} \text{{ s.t. }} {SUM} = 0, \quad \alpha_i \ge 0 \]"""
    case = rf"Here \[ \alpha_i = C \Rightarrow {MARGIN} \le 1 \]"
    assert marked(f"{hard}\n\nWith slack it is {DUAL} {case}", "hard-margin").verdict == "correct"


def test_plus_or_minus_names_two_symbols():
    text = r"""
    \[ \min_{w,b,\xi^\pm} \frac12 \|w\|^2 + C \sum_i (\xi_i^+ + \xi_i^-) \text{ s.t. }
    y_i - w^T x_i - b \le \epsilon + \xi_i^+, \quad w^T x_i + b - y_i \le \epsilon + \xi_i^-,
    \quad \xi_i^\pm \ge 0 \]
    \[ \max_{\alpha^\pm} \sum_i y_i (\alpha_i^+ - \alpha_i^-)
    - \epsilon \sum_i (\alpha_i^+ + \alpha_i^-)
    - \frac12 \sum_{i,j} (\alpha_i^+ - \alpha_i^-) (\alpha_j^+ - \alpha_j^-) x_i^T x_j
    \text{ s.t. } \sum_i (\alpha_i^+ - \alpha_i^-) = 0, \quad 0 \le \alpha_i^\pm \le C \]
    """
    slackness = r"A sample is on one side of the tube, so \[ \xi_i^+ \xi_i^- = 0 \]"
    assert marked(text + slackness, "eps-svr").verdict == "correct"
    assert marked(changed(r"\pm \le C", r"+ \le C", text), "eps-svr").first_wrong_step == "dual"


# The primal, its derivation, and a change that makes the dual wrong.
PROGRAMS = {
    "linear": (
        r"\min_x c^T x \quad \text{s.t.} \quad Ax = b, \quad x \ge 0",
        r"\[ L = c^T x + y^T (b - Ax) - s^T x \] \[ c - A^T y - s = 0 \]"
        r"\[ \max_y b^T y \quad \text{s.t.} \quad A^T y \le c \]",
        (r"\le c", r"\ge c"),
    ),
    "least norm": (
        r"\min_x x^T x \quad \text{s.t.} \quad Ax = b",
        r"\[ L = x^T x + \nu^T (Ax - b) \] \[ \nabla_x L = 2x + A^T \nu = 0 \]"
        r"\[ \max_\nu -\frac14 \nu^T A A^T \nu - b^T \nu \]",
        ("frac14", "frac12"),
    ),
    "quadratic": (
        r"\min_x \frac12 x^T P x + q^T x \quad \text{s.t.} \quad Ax \le b, \quad P \succeq 0",
        r"\[ L = \frac12 x^T P x + q^T x + u^T (Ax - b) \] \[ x = -P^{-1} (q + A^T u) \]"
        r"\[ \max_u -\frac12 (q + A^T u)^T P^{-1} (q + A^T u) - b^T u \text{ s.t. } u \ge 0 \]",
        ("- b^T u", "+ b^T u"),
    ),
}


@pytest.mark.parametrize(("primal", "working", "change"), PROGRAMS.values(), ids=PROGRAMS)
def test_a_general_program(primal, working, change, tmp_path):
    (tmp_path / "program.tex").write_text(primal)
    against, text = _catalog.load(tmp_path / "program.tex"), rf"\[ {primal} \] {working}"
    assert mark(text, against, require=("primal", "lagrangian", "dual")).verdict == "correct"
    assert mark(changed(*change, text), against).first_wrong_step == "dual"


@pytest.mark.parametrize(
    "text",
    [
        RIGHT
        + rf"\[ f(x) = {SUM} x_i^T x + b = \sum_{{\alpha_i > 0}} \alpha_i g(x_i, x, y) + b \]",
        RIGHT + r"Also \[ \mu_i \xi_i = 0 \] We need $\alpha_i > 0 (\neq 0)$. "
        r"With $\xi_i = 0$, we get \[ b = y_i - w^T x_i \]",
    ],
    ids=["an unread side", "a condition in the sentence before"],
)
def test_a_doubt_is_neither_a_pass_nor_an_accusation(text):
    assert mark(text, _catalog.load("c-svm")).verdict == "undecided"
