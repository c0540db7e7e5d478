import pytest

import svmopt
from svmopt import _catalog
from svmopt._backends import Instance, backend_named
from tests.backends.native.variants import NAMED
from tests.backends.problems import example, samples
from tests.catalog.entries import WITH_CONES


def test_it_takes_exactly_these_of_the_catalog():
    refusal = backend_named("native").refusal
    taken = {name for name in _catalog.names() if not refusal(Instance(*example(name)), "dual")}
    own_hessians = {"basis-hinge", "multitask-svm", "ordinal-svm", "rank-svm", "svm-plus"}
    own_hessians |= {"elastic-net-svm", "qcls"}
    assert taken == {
        *NAMED,
        "huber-svm",
        "quantile-svr",
        "twin-svm",
        "weston-watkins",
        *own_hessians,
    }


@pytest.mark.parametrize(
    ("form", "reason"),
    [
        ("l1-svm", "is not quadratic in the kernel"),
        ("l1-kernel-svm", "is no plain bound"),
        ("crammer-singer", "is no plain bound"),
    ],
)
def test_a_refusal_says_what_is_in_the_way(form, reason):
    with pytest.raises(svmopt.InputError, match=reason):
        svmopt.solve(form, *samples(), solver="native", side="dual")


def test_it_takes_all_primals_of_the_catalog_but_these():
    refusal = backend_named("native").refusal
    left = {name for name in _catalog.names() if refusal(Instance(*example(name)), "primal")}
    assert left == {"kernel-hinge", "l1-kernel-svm", "lap-svm", "svdd", *WITH_CONES} - {"logistic"}


@pytest.mark.parametrize(
    ("form", "kernel", "side", "reason"),
    [
        ("svdd", "linear", "primal", "is not linear"),
        ("l1-kernel-svm", "linear", "auto", "joins several samples"),
        ("min over w: ||w||_2 + sum_i max(0, 1 - y_i w^T x_i)", "linear", "auto", "no smooth"),
        ("c-svm", "linear", "wolfe", "Wolfe dual"),
    ],
)
def test_a_refusal_of_another_side_says_why(form, kernel, side, reason):
    with pytest.raises(svmopt.InputError, match=reason):
        svmopt.solve(form, *samples(), kernel=kernel, solver="native", side=side)
