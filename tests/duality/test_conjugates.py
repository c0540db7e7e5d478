"""Duals with conjugates as papers print them, and the compositions that are refused."""

import pytest

import svmopt
from svmopt._duality import derive
from svmopt._notation.reading import read_formulation

MARGIN = "y_i (w^T x_i + b)"
HINGE = rf"\sum_i [1 - {MARGIN}]_+"
BOX = r"0 \le \alpha_i \le C, \sum_i \alpha_i y_i = 0"
SUM = r"\sum_i \alpha_i y_i x_i"

DUALS = {
    rf"\min_{{w,b}} c \|w\| + C {HINGE}": (
        rf"\sum_i \alpha_i \text{{ s.t. }} {BOX}, \|{SUM}\| \le c"
    ),
    rf"\min_{{w,b}} \|w\|_3 + C {HINGE}": (
        rf"\sum_i \alpha_i \text{{ s.t. }} {BOX}, \|{SUM}\|_{{3/2}} \le 1"
    ),
    rf"\min_{{w,b}} C {HINGE} \text{{ s.t. }} \|w\|^2 \le r^2": (
        rf"\sum_i \alpha_i - r \|{SUM}\| \text{{ s.t. }} {BOX}"
    ),
    rf"\min_{{w,b,r,\xi}} \sum_i 1/r_i + C \sum_i \xi_i \text{{ s.t. }} r_i = {MARGIN} + \xi_i,"
    r" \|w\| \le 1, r_i \ge 0, \xi_i \ge 0": (
        rf"2 \sum_i \sqrt{{\alpha_i}} - \|{SUM}\| \text{{ s.t. }} {BOX}"
    ),
    rf"\min_{{w,b}} \|w\|^2/2 + C \sum_i \log(1 + e^{{-{MARGIN}}})": (
        rf"-\|{SUM}\|^2/2"
        r" - \sum_i (\alpha_i \log(\alpha_i/C) + (C - \alpha_i) \log(1 - \alpha_i/C))"
        rf" \text{{ s.t. }} {BOX}"
    ),
}


def loss(cases):
    return (
        rf"\[ \min_{{w,b}} \|w\|^2 + \sum_i L({MARGIN}) \] where "
        rf"\[ L(t) = \begin{{cases}} {cases} \end{{cases}} \]"
    )


def meaning(problem):
    written = svmopt.derive(problem).primal.latex() if isinstance(problem, str) else problem.latex()
    read = read_formulation(written).problem
    rows = {c.standardised().violation for c in read.constraints}
    return read.objective, rows | {-c.violation for c in read.constraints if c.relation == "="}


@pytest.mark.parametrize("primal", DUALS)
def test_the_dual_is_the_textbooks(primal):
    assert meaning(svmopt.derive(primal).dual) == meaning(rf"\max_\alpha {DUALS[primal]}")


def test_a_huberised_hinge_has_one_multiplier_and_needs_no_cone():
    primal = loss(r"1/2 - t & t \le 0 \\ (1 - t)^2/2 & 0 < t \le 1 \\ 0 & \text{otherwise}")
    dual = derive(read_formulation(primal)).dual
    assert dual.is_quadratic
    assert [variable.name for variable in dual.statement.variables] == ["alpha"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (rf"\min_{{w,b}} -\|w\| + {HINGE}", "−‖w‖.*not convex"),
        (rf"\min_{{w,b}} {HINGE} \text{{ s.t. }} \|w\| \ge 1", "‖w‖.*not convex"),
        (rf"\min_{{w,b}} {HINGE} \text{{ s.t. }} \|w\| = 1", "equalities must be linear"),
        (rf"\min_{{w,b}} \sum_j \sqrt{{|w_j|}} + {HINGE}", "not convex"),
        (rf"\min_{{w,b}} \sum_j \log(1 + w_j^2) + {HINGE}", "log.*not convex"),
        (rf"\min_{{w,b}} \|w\|^2 + \sum_i 1/(1 + \exp({MARGIN}))", "not convex|convex only"),
        (rf"\min_{{w,b}} \|w\|^2 + \sum_i 1/({MARGIN})", "convex only where .* is positive"),
        (rf"\min_{{w,b}} \sum_j w_j^3 + {HINGE}", "convex only where w is positive"),
        (rf"\min_{{w,b,d}} \|w\|^2/d + d + {HINGE}", "convex only where d is positive"),
        (rf"\min_{{w,b}} b \|w\| + {HINGE}", "product of terms that vary"),
        (rf"\min_{{w,b}} \sum_j |w_j| \log |w_j| + {HINGE}", "neither grows nor falls"),
        (rf"\min_{{w,b}} \|w\|_{{0.5}} + {HINGE}", "p ≥ 1"),
        (r"\min_{W} \|W\|_* + \sum_i (y_i - x_i^T W x_i)^2", "nuclear norm"),
        (loss(r"1 & t < 0 \\ 0 & t \ge 0"), "jump"),
        (loss(r"2 & t < -1 \\ 1 - t & -1 \le t < 1 \\ 0 & t \ge 1"), "slope falls"),
        (loss(r"1 - t^2 & t < 1 \\ 0 & t \ge 1"), "case .* is not convex"),
        (loss(r"1 - t & t < 0 \\ 0 & t \ge 1"), "gap"),
        (loss(r"1 - t & t < 1 \\ 0 & t \ge 0"), "overlap"),
    ],
)
def test_what_is_not_convex_is_refused_by_name(text, words):
    with pytest.raises(svmopt.InputError, match=words):
        svmopt.derive(text)
