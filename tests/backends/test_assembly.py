import tracemalloc

import numpy as np
import pytest
from scipy import sparse

from svmopt._backends import SIDES, Side, memory, pose
from svmopt._data import Kernel
from svmopt._errors import InputError, TooLargeError
from svmopt._evaluate import Point, evaluate
from tests.backends.problems import bound, example, samples
from tests.catalog.entries import plain_names

BALL = "min_{w,b} Σ_i max(0, 1 − y_i (wᵀx_i + b))\ns.t. ‖w‖² ≤ r"
ONE_SIDED = """min_{w,b,ξ} ½‖w‖² + C Σ_{i: y_i = +1} ξ_i
s.t. wᵀx_i + b ≥ 1 − ξ_i, ∀ i: y_i = +1
ξ_i ≥ 0, ∀ i: y_i = +1
wᵀx_i + b ≤ −1, ∀ i: y_i = −1"""


def assert_agrees_with_the_symbols(posed):
    instance, data = posed.problem, posed.before.problem
    binding, dual = data.binding, Side(instance.side).dual(data)
    problem = data.derivation.epigraph.problem if dual is None else dual.problem
    pairings = data.derivation.lagrangian.pairings if dual is None else dual.prices
    values = instance.variables(np.random.default_rng(1).normal(size=len(instance.cost)))
    x = instance.solution(values | instance.multipliers(np.zeros(len(instance.constant)))).x
    objective = evaluate(problem.objective, binding, Point(values))
    assembled = np.sum((instance.factor @ x) ** 2) / 2 + instance.cost @ x + instance.offset
    assert problem.sign * assembled == pytest.approx(objective, rel=1e-10)
    for constraint, block in zip((p.constraint for p in pairings), instance.rows, strict=False):
        violation = constraint.where * constraint.violation
        expected = evaluate(violation, binding, Point(values), constraint.indices)
        np.testing.assert_allclose(block.take(instance.violation(x)), expected, atol=1e-10)


@pytest.mark.parametrize("side", SIDES)
@pytest.mark.parametrize("name", plain_names())
def test_an_instance_has_the_values_of_its_problem(name, side):
    assert_agrees_with_the_symbols(pose(*example(name), side))


@pytest.mark.parametrize("name", ["c-svm", "svdd", "kernel-hinge", "l1-kernel-svm"])
@pytest.mark.parametrize("side", ["primal", "dual"])
def test_the_same_with_a_kernel(name, side):
    assert_agrees_with_the_symbols(pose(*bound(name, *samples(), Kernel("rbf")), side))


def test_a_matrix_that_is_singular_and_not_diagonal():
    root = np.array([[1.0, 2.0], [0.0, 1.0], [3.0, -1.0]])
    posed = pose(*bound("basis-hinge", *samples(), bind={"R": root @ root.T}), "primal")
    assert posed.problem.factor.shape[0] == 2
    assert_agrees_with_the_symbols(posed)


def test_rows_and_entries_outside_a_condition_are_left_out():
    posed = pose(*bound(ONE_SIDED, *samples(n=10), C=1), "primal")
    assert posed.problem.matrix.shape == (15, 3 + 1 + 5)
    assert_agrees_with_the_symbols(posed)


def test_rows_that_hold_the_same_norm_share_it():
    assert pose(*example("svdd"), "primal").problem.pooling.shape == (1, 3)
    assert_agrees_with_the_symbols(pose(*bound(BALL, *samples(), r=2), "primal"))


def test_a_side_that_does_not_exist_says_what_to_use():
    with pytest.raises(InputError, match="side='primal'"):
        pose(*bound(BALL, *samples(), r=2), "wolfe")


def test_sparse_features_give_the_same_instance():
    X, y = samples()
    X[X < 0] = 0
    one, other = (pose(*bound("c-svm", M, y), "dual") for M in (X, sparse.csr_array(X)))
    np.testing.assert_array_equal(one.problem.factor.toarray(), other.problem.factor.toarray())


@pytest.mark.parametrize("name", ["c-svm", "kernel-hinge", "l1-kernel-svm"])
@pytest.mark.parametrize("side", SIDES)
def test_the_linear_kernel_needs_no_square_matrix(name, side):
    n = 4000
    problem = bound(name, *samples(n=n))
    tracemalloc.start()
    pose(*problem, side)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < n * n


def test_a_kernel_matrix_that_would_not_fit_is_refused_before_it_is_formed(monkeypatch):
    problem = bound("c-svm", *samples(n=20_000), Kernel("rbf"))
    monkeypatch.setattr(memory, "memory_size", lambda: 8e9)
    monkeypatch.setattr(Kernel, "gram", None)
    with pytest.raises(TooLargeError, match=r"20,000 × 20,000 .* GB .* 8.0 GB.* linear kernel"):
        pose(*problem, "dual")
