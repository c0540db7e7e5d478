import pytest

from svmopt._duality import derive
from svmopt._errors import InputError
from svmopt._notation.reading import read_formulation
from svmopt._notation.writing import show

HINGE = r"\sum_i \max(0, 1 - y_i (w^T x_i + b))"
MARGIN = r"y_i (w^T x_i + b) \ge 1"


@pytest.mark.parametrize(
    ("primal", "says"),
    [
        (rf"\min_{{w,b}} -\|w\|^2 + {HINGE}", "‖w‖²"),
        (rf"\max_{{w,b}} \|w\|^2 s.t. {MARGIN}", "‖w‖²"),
        (rf"\min_{{w,b}} \|w\|^2 - {HINGE}", "max"),
        (rf"\min_{{w,b}} {HINGE} s.t. \|w\|^2 = 1", "equalit"),
        (rf"\min_{{w,b}} {HINGE} s.t. \|w\|^2 \ge 1", "‖w‖²"),
        (rf"\min_{{w,b}} {HINGE} s.t. \|w\|_1 \ge 1", "‖w‖"),
        (rf"\min_{{w,b}} {HINGE} s.t. \|w\|_1 = 1", "‖w‖"),
        (rf"\min_{{w,b}} \|w\|^2 + b {HINGE}", "max"),
        (rf"\min_{{w,b}} \|w\|^2 + b^2 \|w\|^2 s.t. {MARGIN}", "degree"),
        (rf"\min_{{w,b}} w^T M w s.t. {MARGIN}", "⪰ 0"),
        (r"\min_{w,b} \|w\|^2 + \sum_i \max(-1, 1 - y_i (w^T x_i + b))^2", "max"),
        (r"\min_{w,b} \|w\|^2 + \sum_i y_i \max(0, 1 - y_i (w^T x_i + b))", "max"),
    ],
)
def test_what_is_not_convex_is_named(primal, says):
    with pytest.raises(InputError, match=says):
        derive(read_formulation(primal))


@pytest.mark.parametrize(
    ("primal", "assumed"),
    [
        (rf"\min_{{w,b}} \|w\|^2 + C {HINGE}", []),
        (rf"\min_{{w,b}} \|w\|^2 + C (1 - \tau) {HINGE}", [("1 − τ", False)]),
        (rf"\min_{{w,b}} (1 - \tau) \|w\|^2 + {HINGE}", [("1 − τ", True)]),
        (r"\min_{R,c} R^2 s.t. \|x_i - c\|^2 \le R^2, R \ge 0", [("R²", False)]),
    ],
)
def test_a_sign_that_is_not_evident_is_assumed(primal, assumed):
    assumptions = derive(read_formulation(primal)).assumptions
    assert [(show(a.value), a.strict) for a in assumptions] == assumed


def test_a_hinge_in_a_sum_over_groups_has_one_slack_a_sample():
    tasks = r"""\min_{w,v} \|w\|^2 + \sum_{t=1}^T \|v_t\|^2
        + \sum_{t=1}^T \frac{1}{n_t} \sum_{i=1}^{n_t} \max(0, 1 - y_{it} (w + v_t)^T x_{it})"""
    (slack,) = derive(read_formulation(tasks)).epigraph.introduced
    assert slack.symbol.axes == ("sample",)
