"""Compact duals, and problems with atoms or sets, where a line is proved or else undecided."""

import pytest

import svmopt
from svmopt import _catalog
from tests.marking.marks import mark
from tests.marking.test_judging import changed

LOGISTIC = r"\min_{w,b} \frac12 \|w\|^2 + C \sum_i \log(1 + \exp(-y_i (w^T x_i + b)))"
ENTROPY = r"""\[ \max_a -\frac12 \sum_{i,j} a_i a_j y_i y_j x_i^T x_j
- \sum_i (a_i \log(a_i / C) + (C - a_i) \log(1 - a_i / C))
\text{ s.t. } \sum_i a_i y_i = 0, \quad 0 \le a_i \le C \]"""
UNSQUARED = r"""\min_{w,b,\xi} \|w\| + C \sum_i \xi_i
\text{ s.t. } y_i (w^T x_i + b) \ge 1 - \xi_i, \quad \xi_i \ge 0"""
BALL = rf"""\[ {UNSQUARED} \] With $\alpha_i, \mu_i \ge 0$,
\[ L = \|w\| + C \sum_i \xi_i - \sum_i \alpha_i (y_i (w^T x_i + b) - 1 + \xi_i)
- \sum_i \mu_i \xi_i \] \[ \sum_i \alpha_i y_i = 0, \quad \alpha_i + \mu_i = C \]
\[ \max_\alpha \sum_i \alpha_i \text{{ s.t. }} \|\sum_i \alpha_i y_i x_i\| \le 1,
\quad \sum_i \alpha_i y_i = 0, \quad 0 \le \alpha_i \le C \]"""
PAIRS = svmopt.derive("rank-svm").dual.latex()

# The problem, a right answer, and changes that make it wrong.
UNTRIED = {
    "logistic": (LOGISTIC, ENTROPY, [("+ (C - a_i)", "- (C - a_i)"), ("a_i y_i = 0", "a_i = 1")]),
    "a norm": (
        UNSQUARED,
        BALL,
        [(r"\le 1,", r"\le 2,"), (r"L = \|w\|", r"L = \|w\|^2"), (r"\mu_i = C", r"\mu_i = 1")],
    ),
    "pairs": ("rank-svm", PAIRS, [(r"\le C", r"\le 1")]),
}


@pytest.mark.parametrize(("primal", "answer", "changes"), UNTRIED.values(), ids=UNTRIED)
def test_a_right_answer_is_proved_and_a_wrong_one_undecided(primal, answer, changes):
    against = _catalog.load(primal)
    assert mark(answer, against).verdict == "correct"
    for old, new in changes:
        assert mark(changed(old, new, answer), against).verdict == "undecided", new


@pytest.mark.parametrize("name", ["huber-svm", "mkl", "dwd"])
def test_a_printed_derivation_is_never_faulted(name):
    steps = svmopt.derive(name)
    text = "\n\n".join(steps[step].latex() for step in ("primal", "lagrangian", "dual"))
    assert mark(text, _catalog.load(name)).verdict != "incorrect"


def test_a_class_can_be_set_such_a_problem(tmp_path):
    (tmp_path / "answer.tex").write_text(ENTROPY + "See pages 1, 2.")
    (submission,) = svmopt.check(tmp_path / "answer.tex", LOGISTIC, time_limit=300).submissions
    assert submission.verdict == "correct"
    assert "% svmopt: dual" in svmopt.template("rank-svm")


@pytest.mark.parametrize("name", ["pin-svm", "crammer-singer", "ls-svm"])
def test_the_compact_dual_is_the_dual(name):
    against, compact = _catalog.load(name), svmopt.derive(name).compact_dual.latex()
    assert mark(compact, against).verdict == "correct"
    assert mark(changed(r"\frac{1}{2}", r"\frac{1}{4}", compact), against).verdict != "correct"


def test_a_wrong_bound_of_a_compact_dual_is_named():
    text = r"""\[ \min_\beta \frac12 \sum_{i,j} \beta_i \beta_j y_i y_j x_i^T x_j - \sum_i \beta_i
    \text{ s.t. } \sum_i \beta_i y_i = 0, \quad 0 \le \beta_i \le C \]"""
    (dual,) = (step for step in mark(text, _catalog.load("pin-svm")).steps if step.step == "dual")
    assert dual.verdict == "incorrect"
    assert "constraint" in dual.message
