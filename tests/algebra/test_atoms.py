"""Each atom against its derivative, its conjugate, cvxpy and a value in many digits."""

import cvxpy as cp
import mpmath as mp
import numpy as np
import pytest
from scipy import sparse

from svmopt._algebra import FEATURE, ONE, Branch, Kind, Symbol, applied, atom, atoms, entry
from svmopt._algebra import standard_indices as indices_of
from svmopt._backends.qp.curves import Curve
from svmopt._duality import conjugates_at_multipliers, gradient
from svmopt._evaluate import Ball, BallEvaluator, Binding, Evaluator, Point

(A,) = indices_of((FEATURE,))
U, S = Symbol("u", (FEATURE,)), Symbol("s", (FEATURE,))
P, Q = (Symbol(name, (FEATURE,), Kind.DATA) for name in "pq")
u, s = entry(U), entry(S)
POINT = {"u": np.array([0.3, 1.7, 0.9]), "s": np.array([1.2, 0.4, 2.0])}
WEIGHT = 3

# The atom, the same in cvxpy, and in mpmath. An atom of one number is summed over the entries.
ATOMS = {
    "exp": (atoms.exp(u), cp.exp, mp.exp),
    "log": (atoms.log(u), cp.log, mp.log),
    "entropy": (atoms.entropy(u), lambda u: -cp.entr(u), lambda u: u * mp.log(u)),
    "logistic": (atoms.LOGISTIC.of(u), cp.logistic, lambda u: mp.log(1 + mp.exp(u))),
    "reciprocal": (atoms.power(u, -ONE), cp.inv_pos, lambda u: 1 / u),
    "root": (atoms.power(u, ONE / 3), lambda u: u ** (1 / 3), mp.cbrt),
    "cube": (atoms.MAGNITUDE_POWER.of(u, ONE, ONE * 3), lambda u: cp.abs(u) ** 3, lambda u: u**3),
    "length": (atoms.length((u**2).summed([A])), cp.norm, mp.norm),
    "norm": (
        atoms.norm(Branch(u, (A,)), ONE * 3),
        lambda u: cp.norm(u, 3),
        lambda u: mp.norm(u, 3),
    ),
    "log-sum-exp": (
        applied(atoms.LOG_SUM_EXP, [Branch(u, (A,))]),
        cp.log_sum_exp,
        lambda u: mp.log(sum(map(mp.exp, u))),
    ),
    "ratio": (atoms.ratio(u**2, s), lambda u: u**2 / POINT["s"], None),
    "relative entropy": (atoms.entropy(u, s), lambda u: cp.rel_entr(u, POINT["s"]), None),
}
each_atom = pytest.mark.parametrize("name", ATOMS)


def whole(name):
    return ATOMS[name][0].summed(ATOMS[name][0].free)


def call_of(name):
    return atoms.Call.of(ATOMS[name][0].terms[0].factors[0])


def at(point=POINT, **arrays):
    return Evaluator(Binding((P, Q), np.zeros((1, 3)), arrays=arrays), Point(point))


def differences(value, x, step=1e-6):
    return np.array([(value(x + h) - value(x - h)) / 2 / step for h in np.eye(len(x)) * step])


@each_atom
def test_the_value_is_cvxpys(name):
    assert at().value(whole(name)) == pytest.approx(
        cp.sum(ATOMS[name][1](cp.Constant(POINT["u"]))).value
    )


@each_atom
@pytest.mark.parametrize("variable", [U, S], ids=lambda symbol: symbol.name)
def test_the_derivative_is_the_slope_of_the_value(name, variable):
    def value(x):
        return at(POINT | {variable.name: x}).value(whole(name))

    slope = at().value(gradient(whole(name), variable), (A,))
    assert slope == pytest.approx(differences(value, POINT[variable.name]), abs=1e-7)


@each_atom
def test_fenchel_young_is_an_equality_at_the_gradient_and_only_there(name):
    curved = whole(name) * WEIGHT * call_of(name).sign
    linear = (atom(P, A) * u + atom(Q, A) * s * (S in curved.symbols)).summed([A])
    ((conjugate,), _) = conjugates_at_multipliers(curved - linear)
    slopes = {new.name: at().value(gradient(curved, old), (A,)) for new, old in ((P, U), (Q, S))}
    gap = curved - linear + conjugate.value
    assert at(**slopes).value(gap) == pytest.approx(0, abs=1e-12)
    assert at(POINT | {"u": POINT["u"] + [0.2, 0, 0]}, **slopes).value(gap) > 1e-4
    for constraint in conjugate.domain:
        assert at(**slopes).value(constraint.violation, constraint.indices).max() < 1e-12


def curve_of(name):
    call, count = call_of(name), 3 if ATOMS[name][0].free else 1
    columns = np.column_stack([np.arange(3).reshape(count, -1), 3 + np.arange(count)])
    matrix = sparse.eye_array(6, format="csr")[columns.ravel()]
    nothing = np.zeros(columns.shape), np.ones(count), sparse.csr_array((0, count))
    return Curve(call.function, float(call.order.scalar), matrix, *nothing)


@each_atom
def test_newtons_model_has_the_slope_and_curvature_of_the_perspective(name):
    curve, x, sign = curve_of(name), np.concatenate([*POINT.values()]), call_of(name).sign

    def slope(x):
        return curve.tangents(curve.local(x)).sum(axis=0)

    root = curve.root(curve.local(x), sign * curve.cost).toarray()
    assert slope(x) == pytest.approx(differences(lambda x: curve.local(x).value.sum(), x), abs=1e-7)
    assert sign * root.T @ root == pytest.approx(differences(slope, x), abs=1e-6)


@each_atom
@pytest.mark.parametrize("scale_varies", [False, True])
def test_the_cones_given_to_cvxpy_have_the_same_value(name, scale_varies):
    curve, x, sign = curve_of(name), np.concatenate([*POINT.values()]), call_of(name).sign
    entries = curve.arguments(x)
    free = cp.Variable(entries.shape)
    scale = free[:, -1:] if scale_varies else entries[:, -1:]
    value, cones = curve.function.for_cvxpy(free[:, :-1], scale, curve.order)
    least = cp.Problem(cp.Minimize(sign * cp.sum(value)), [*cones, free == entries]).solve(
        "CLARABEL"
    )
    assert sign * least == pytest.approx(curve.local(x).value.sum(), rel=1e-6)


@pytest.mark.parametrize("name", [name for name in ATOMS if ATOMS[name][2]])
def test_a_ball_holds_the_true_value_of_every_point_in_it(name):
    expr, _, exact = ATOMS[name]
    rng, balls = np.random.default_rng(0), BallEvaluator.in_floats(at())
    for size, share in ((1e-9, 0), (1, 0), (150, 0), (1, 1e-3)):
        middle = size * rng.uniform(0.5, 2, 3)
        ball = balls.moved({"u": Ball(middle, share * middle)}).ball(expr, tuple(expr.free))
        with mp.workdps(60):
            inside = [mp.mpf(x) for x in middle * (1 + share * rng.uniform(-1, 1, 3))]
            true = list(map(exact, inside)) if expr.free else [exact(inside)]
            for low, value, high in zip(ball.low.flat, true, ball.high.flat, strict=True):
                assert low <= value <= high
        assert share or (ball.error <= 1e-12 * abs(ball.mid)).all()
