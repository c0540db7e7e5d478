"""Primals put together at random, each from one of several spellings of its parts."""

import cvxpy as cp
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import svmopt
from svmopt._duality import derive
from svmopt._notation.reading import read_formulation

_random = np.random.default_rng(3)
X = _random.normal(size=(14, 3))
REALS = X @ [1.0, -1.0, 0.3] + _random.normal(size=14)
LABELS = np.sign(REALS)

# Each part is its spellings, and the same thing stated directly in cvxpy.
REGULARISERS = [
    (
        [r"\frac12 \|w\|^2", "1/2 w^T w", "½‖w‖²", r"0.5 \langle w, w \rangle"],
        lambda w: cp.sum_squares(w) / 2,
    ),
    ([r"\|w\|_1", r"\sum_j |w_j|", "‖w‖₁"], cp.norm1),
    ([r"\|w\|_\infty", r"\max_j |w_j|"], cp.norm_inf),
    ([r"\lVert w \rVert_2^2 + 2 ||w||_1"], lambda w: cp.sum_squares(w) + 2 * cp.norm1(w)),
    ([r"\|w\|_1^2"], lambda w: cp.square(cp.norm1(w))),
    ([r"\|w\|", r"\sqrt{w^T w}", "‖w‖₂", "norm(w)"], cp.norm),
    ([r"\|w\|_3", r"(\sum_j |w_j|^3)^{1/3}"], lambda w: cp.norm(w, 3)),
    ([r"\|w\|_4^4", r"\sum_j w_j^4"], lambda w: cp.sum(w**4)),
]
PRODUCTS = ["w^T x_i", r"w^\top x_i", r"\langle w, x_i \rangle", r"w \cdot x_i", "wᵀx_i", "x_i^T w"]
BIASES = [("", "", 0, 0), (" + b", "", 1, 0), (" - b", "", -1, 0), (" + b", " + b^2", 1, 1)]
# The loss, its constraints, its slacks, and whether the targets are labels.
LOSSES = [
    (
        [
            (r"\sum_i \max(0, 1 - y_i (F))", [], ""),
            (r"\sum_{i=1}^n [1 - y_i (F)]_+", [], ""),
            (r"\sum_i \xi_i", [r"y_i (F) \ge 1 - \xi_i", r"\xi_i \ge 0"], r", \xi"),
            ("sum_i u_i", ["1 - y_i (F) <= u_i", "0 <= u_i"], ", u"),
        ],
        lambda f: cp.sum(cp.pos(1 - cp.multiply(LABELS, f))),
        LABELS,
    ),
    (
        [
            (r"\sum_i \max\{0, 1 - y_i (F)\}^2", [], ""),
            (r"\|\xi\|^2", [r"y_i (F) + \xi_i ≥ 1"], r", \xi"),
        ],
        lambda f: cp.sum_squares(cp.pos(1 - cp.multiply(LABELS, f))),
        LABELS,
    ),
    (
        [
            (
                r"(2 \sum_{i: y_i = 1} \xi_i + \sum_{i: y_i = -1} \xi_i)",
                [r"y_i (F) \geq 1 - \xi_i", r"\xi_i \geq 0"],
                r", \xi",
            )
        ],
        lambda f: (1.5 + LABELS / 2) @ cp.pos(1 - cp.multiply(LABELS, f)),
        LABELS,
    ),
    (
        [(r"\sum_i |y_i - (F)|", [], ""), (r"\sum_i t_i", [r"-t_i \le y_i - (F) \le t_i"], ", t")],
        lambda f: cp.norm1(REALS - f),
        REALS,
    ),
    (
        [(r"\sum_i (y_i - (F))^2", [], ""), (r"\sum_i e_i^2", ["y_i = F + e_i"], ", e")],
        lambda f: cp.sum_squares(REALS - f),
        REALS,
    ),
    (
        [
            (r"\sum_i \max(0, |y_i - (F)| - 0.25)", [], ""),
            (r"\sum_i \xi_i", [r"|y_i - (F)| \le 0.25 + \xi_i", r"\xi_i \ge 0"], r", \xi"),
        ],
        lambda f: cp.sum(cp.pos(cp.abs(REALS - f) - 0.25)),
        REALS,
    ),
    (
        [(r"\sum_i \max(0.8 (y_i - (F)), -0.2 (y_i - (F)))", [], "")],
        lambda f: cp.sum(cp.maximum(0.8 * (REALS - f), -0.2 * (REALS - f))),
        REALS,
    ),
    (
        [(r"\sum_i (u_i^2 + 2 |v_i|)", ["y_i - (F) = u_i + v_i"], ", u, v")],
        lambda f: cp.sum(cp.huber(REALS - f, 1)),
        REALS,
    ),
    ([(r"\max_i |y_i - (F)|", [], "")], lambda f: cp.norm_inf(REALS - f), REALS),
    (
        [(r"\sum_i \log(1 + e^{-y_i (F)})", [], ""), ("sum_i ln(exp(-y_i (F)) + 1)", [], "")],
        lambda f: cp.sum(cp.logistic(-cp.multiply(LABELS, f))),
        LABELS,
    ),
    (
        [(r"\sum_i \exp(-y_i (F))", [], ""), (r"\sum_i t_i", [r"e^{-y_i (F)} \le t_i"], ", t")],
        lambda f: cp.sum(cp.exp(-cp.multiply(LABELS, f))),
        LABELS,
    ),
    (
        [(r"\sqrt{\sum_i (y_i - (F))^2}", [], ""), (r"\|e\|_2", ["y_i = F + e_i"], ", e")],
        lambda f: cp.norm(REALS - f),
        REALS,
    ),
]
CONSTRAINTS = [
    ([None], lambda w: []),
    ([r"w \ge 0", r"w \succeq 0", r"w_j \geq 0"], lambda w: [w >= 0]),
    ([r"\|w\|_\infty \le 0.4", r"-0.4 \le w_j \le 0.4"], lambda w: [cp.abs(w) <= 0.4]),
    ([r"\|w\|_1 \le 0.5"], lambda w: [cp.norm1(w) <= 0.5]),
    ([r"\mathbf{1}^T w = 1", r"\sum_j w_j = 1"], lambda w: [cp.sum(w) == 1]),
    ([r"\|w\| \le 0.5", r"w^T w \le 0.25"], lambda w: [cp.norm(w) <= 0.5]),
]


@st.composite
def primals(draw):
    def pick(options):
        return draw(st.sampled_from(options))

    (penalties, penalty), (losses, loss, y) = pick(REGULARISERS), pick(LOSSES)
    (bias, bias_penalty, sign, weight), (extras, extra) = pick(BIASES), pick(CONSTRAINTS)
    loss_text, constraints, slacks = pick(losses)
    constraints = [c for c in (*constraints, pick(extras)) if c]
    objective = f"{pick(penalties)}{bias_penalty} + C {loss_text}"
    direction = pick([1, 1, -1])
    head = rf"\min_{{V}} {objective}" if direction == 1 else rf"\max_{{V}} -({objective})"
    joint = pick([" s.t. ", r" \quad \text{subject to} \quad ", "\nsubject to\n"])
    text = head.replace("{V}", f"{{w{', b' * bool(bias)}{slacks}}}")
    text += joint + pick([", ", r", \quad "]).join(constraints) if constraints else ""
    C, w, b = pick([0.3, 2.0]), cp.Variable(3), cp.Variable()
    direct = penalty(w) + weight * cp.square(b) + C * loss(X @ w + sign * b)
    optimum = cp.Problem(cp.Minimize(direct), extra(w)).solve(cp.CLARABEL)
    return text.replace("F", pick(PRODUCTS) + bias), y, C, direction * optimum


@settings(max_examples=40)
@given(primals())
def test_both_sides_reach_the_optimum_of_the_problem_as_meant(primal):
    text, y, C, optimum = primal
    dual = svmopt.derive(text).dual.latex()
    for form, side in ((text, "primal"), (text, "dual"), (dual, "primal")):
        parameters = dict.fromkeys(read_formulation(form).problem.parameters, C)
        result = svmopt.solve(form, X, y, params=parameters, side=side)
        assert result.certified
        assert result.primal_objective == pytest.approx(optimum, rel=2e-6)


@settings(max_examples=40)
@given(
    primals(),
    st.sampled_from(["index", "matrix"]),
    st.sampled_from(["__str__", "latex", "markdown"]),
)
def test_a_printed_problem_reads_back_as_itself(primal, notation, format):
    def meaning(problem):
        rows = {c.standardised().violation for c in problem.constraints if c.relation != "="}
        equalities = {
            frozenset({g, -g})
            for c in problem.constraints
            if c.relation == "="
            for g in [c.standardised().violation]
        }
        return problem.sense, set(problem.variables), problem.objective, rows, equalities

    text = primal[0]
    printed = getattr(svmopt.derive(text, notation=notation).primal, format)()
    original, again = (derive(read_formulation(t)).epigraph.problem for t in (text, printed))
    assert meaning(again) == meaning(original)
