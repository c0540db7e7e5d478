"""Solving, certifying and exporting problems that need cones."""

import cvxpy as cp
import numpy as np
import pytest
from sklearn.linear_model import GammaRegressor, LogisticRegression

import svmopt
from svmopt._api.inputs import setup_of
from svmopt._certify import certify
from svmopt._fitting import fit

_random = np.random.default_rng(5)
X = _random.normal(size=(30, 4))
y = np.sign(X @ [1.0, -1.0, 0.0, 0.0] + _random.normal(size=30))
MARGIN = "y_i (w^T x_i + b)"
HINGE = rf"\sum_i [1 - {MARGIN}]_+"
LOGISTIC = rf"\min_{{w,b}} \|w\|^2/2 + \sum_i \log(1 + e^{{-{MARGIN}}})"
BALL = rf"\min_{{w,b}} {HINGE} \text{{ s.t. }} \|w\| \le 1/2"
BUDGET = rf"\min_{{w,b}} \|w\|^2 + {HINGE} \text{{ s.t. }} \sum_j |w_j|^3 + \exp(b) \le 1"


@pytest.mark.parametrize(
    "form",
    [
        LOGISTIC,
        r"\min_{w,b} \|w\|^2/2 + \sum_i (\log(1 + \exp(w^T x_i + b)) - y_i (w^T x_i + b))"
        "\n\nwhere $y_i \\in \\{0, 1\\}$",
    ],
)
def test_logistic_regression_is_scikit_learns(form):
    weights = 1 + np.arange(30) % 3
    theirs = LogisticRegression(tol=1e-12).fit(X, y, weights)
    ours = svmopt.solve(form, X, y, sample_weight=weights)
    assert ours.proved
    assert ours.decision_function(X) == pytest.approx(theirs.decision_function(X), abs=1e-5)


def test_softmax_regression_is_scikit_learns():
    form = r"\min_w \sum_k \|w_k\|^2/2 + \sum_i (\log \sum_k \exp(w_k^T x_i) - w_{y_i}^T x_i)"
    classes = X[:, :3].argmax(axis=1)
    theirs = LogisticRegression(tol=1e-12, fit_intercept=False).fit(X, classes)
    ours = svmopt.solve(form, X, classes)
    assert ours.proved
    assert ours.decision_function(X) == pytest.approx(theirs.decision_function(X), abs=1e-5)


@pytest.mark.parametrize(
    ("written", "plain"),
    [
        (rf"-\log \frac{{1}}{{1 + e^{{-{MARGIN}}}}}", rf"\log(1 + e^{{-{MARGIN}}})"),
        (r"\log \cosh(w^T x_i)", r"\log(1 + e^{-2 w^T x_i}) + w^T x_i - \log 2"),
        ("e^b", r"\exp(b)"),
        (r"\sqrt{(w^T x_i)^2}", r"|w^T x_i|"),
        (r"\|\Sigma_+^{1/2} w\|", r"\sqrt{w^T \Sigma_+ w}"),
        (r"\|[w; b]\|", r"\sqrt{w^T w + b^2}"),
        (
            r"\begin{cases} 0 & |b| < 1 - c \\ (|b| - 1 + c)^2 & \text{otherwise} \end{cases}",
            r"\max(0, |b| - 1 + c)^2",
        ),
    ],
)
def test_two_spellings_have_one_optimum(written, plain):
    def optimum(term):
        form = rf"\[ \min_{{w,b}} c (b - 3)^2 + {HINGE} + \sum_i ({term}) \]"
        bind = {"Sigma_+": np.diag([1.0, 2, 3, 4])} if "Sigma" in term else None
        form += r" where $\Sigma_+ \succeq 0$" * bool(bind)
        result = svmopt.solve(form, X, y, params={"c": 0.5}, bind=bind)
        assert result.proved
        return result.primal_objective

    assert optimum(written) == pytest.approx(optimum(plain))


def test_a_ball_with_an_unsquared_radius_is_proved():
    form = r"\min_{R,a,\xi} R + \sum_i \xi_i/8 \text{ s.t. } \|x_i - a\| \le R + \xi_i, \xi \ge 0"
    assert svmopt.solve(form, X).proved


def test_a_margin_that_min_does_not_list_is_a_variable():
    rest = rf" \sum_i (1/d_i + \xi_i) \text{{ s.t. }} d_i = {MARGIN} + \xi_i \ge 0, \xi \ge 0"
    unlisted, listed = (
        svmopt.solve(rf"\min_{{{names}}} \|w\|^2 + {rest}", X, y)
        for names in (r"w,b,\xi", r"w,b,\xi,d")
    )
    assert unlisted.proved
    assert unlisted.primal_objective == pytest.approx(listed.primal_objective)
    assert "d is not listed under min" in " ".join(unlisted.warnings)


def test_an_e_that_divides_is_eulers_number():
    first, second = (
        svmopt.solve(rf"\min_{{w,b}} \sum_j ({term}) + {HINGE}", X, y).primal_objective
        for term in (r"w_j \ln \frac{w_j}{2 e}", r"w_j \ln(w_j/2) - w_j")
    )
    assert first == pytest.approx(second)


@pytest.mark.parametrize(
    ("form", "bind"),
    [
        (
            rf"\min_{{w,b}} \|w\|^2/2 + \sum_i [1 + \sqrt{{w^T S w}}/2 - {MARGIN}]_+"
            "\n\nwhere $S \\succeq 0$",
            {"S": np.outer([1.0, 2, 0, 1], [1.0, 2, 0, 1]) / 9},
        ),
        (
            r"\min_w \sum_g \|w_g\| + \sum_i (\log(1 + \exp(w^T x_i)) - y_i w^T x_i)"
            "\n\nwhere $y_i \\in \\{0, 1\\}$",
            {"g": [0, 0, 1, 1]},
        ),
        (
            rf"\min_{{w,b,r,\xi}} \sum_i (1/r_i + 4 \xi_i - 1/5)_+ \text{{ s.t. }}"
            rf" r_i = {MARGIN} + \xi_i, r \ge 0, \xi \ge 0, \|w\|^2 \le 1",
            None,
        ),
    ],
    ids=["singular metric", "shifted group norm", "atom in a maximum"],
)
def test_degenerate_atoms_are_proved(form, bind):
    assert svmopt.solve(form, X, y, bind=bind).proved


def test_a_ball_whose_squared_radius_has_a_sign_takes_a_kernel():
    form = r"\min_{R,a,\xi} R + \sum_i \xi_i/8 \text{ s.t. } \|x_i - a\|^2 \le R + \xi_i"
    free, signed = (
        svmopt.solve(rf"{form}, \xi \ge 0{sign}", X, kernel="rbf") for sign in ("", r", R \ge 0")
    )
    assert signed.proved
    assert signed.primal_objective == pytest.approx(free.primal_objective)


def test_what_multiplies_an_exponential_is_no_label():
    form = r"\min_{w,b} \|w\|^2/2 + \sum_i (y_i e^{-(w^T x_i + b)} + w^T x_i + b)"
    sizes = np.exp(X[:, 0])
    theirs = GammaRegressor(alpha=1 / len(X), tol=1e-10).fit(X, sizes)
    assert svmopt.solve(form, X, sizes).variables["w"] == pytest.approx(theirs.coef_, abs=1e-5)


def test_polishing_leaves_a_group_exactly_zero():
    form = rf"\min_{{w,b}} 6 \sum_g \|w_g\| + {HINGE}"
    result = svmopt.solve(form, X, y, bind={"g": [0, 0, 1, 1]})
    assert result.proved
    assert (result.variables["w"] != 0).tolist() == [True, True, False, False]


@pytest.mark.parametrize("solver", ["clarabel", "scs"])
@pytest.mark.parametrize("side", ["primal", "dual"])
@pytest.mark.parametrize("form", [LOGISTIC, BALL, BUDGET], ids=["logistic", "ball", "budget"])
def test_each_side_on_each_conic_solver(form, side, solver):
    result = svmopt.solve(form, X, y, side=side, solver=solver)
    assert (result.certified, result.proved) == (True, True)


@pytest.mark.parametrize(("form", "cone"), [(LOGISTIC, "exponential"), (BALL, "norms")])
def test_a_solver_without_the_cone_says_so(form, cone):
    with pytest.raises(svmopt.InputError, match=f"osqp cannot solve.*{cone}"):
        svmopt.solve(form, X, y, solver="osqp")


@pytest.mark.parametrize("form", [LOGISTIC, BALL, BUDGET], ids=["logistic", "ball", "budget"])
def test_no_changed_point_is_certified_and_its_enclosure_still_holds(form):
    setup = setup_of(form, X, y, {})
    binding = setup.single().binding
    best = fit(setup.derivation, binding)
    optimum = best.certificate.primal_objective
    for name, values in best.point.values.items():
        for factor in (0.9, 1.1):
            found = certify(
                setup.derivation, binding, best.point.updated({name: values * factor}), 1e-6
            )
            assert not found.certified or not values.any(), (name, factor)
            assert found.enclosure.distance(optimum) < 1e-12


def test_a_norm_ball_that_is_too_small_is_proved_infeasible():
    form = rf"\min_{{w,b}} b^2 \text{{ s.t. }} {MARGIN} \ge 1, \|w\| \le 1/2"
    assert svmopt.solve(form, [[0.0], [2.0]], [-1, 1]).status == "infeasible"


def test_the_root_of_negative_data_is_refused():
    form = r"\min_{w,b} \|w\|^2 + \sum_i \sqrt{c_i} [1 - y_i (w^T x_i + b)]_+"
    with pytest.raises(svmopt.InputError, match="c_i must be at least 0"):
        svmopt.solve(form, X, y, bind={"c": X[:, 0]})


def least_of_cbf(text):
    blocks = {b[0]: b[1:] for b in (b.strip().split("\n") for b in text.split("\n\n")) if b}
    columns, rows = (int(blocks[name][0].split()[0]) for name in ("VAR", "CON"))

    def array(name, *shape):
        values = np.zeros(shape)
        for *place, value in map(str.split, blocks[name][1:]):
            values[tuple(map(int, place))] = float(value)
        return values

    x, start, cones = cp.Variable(columns), 0, []
    every = array("ACOORD", rows, columns) @ x + array("BCOORD", rows)
    for kind, size in map(str.split, blocks["CON"][1:]):
        u = every[start : (start := start + int(size))]
        if kind.endswith("POW"):
            cones.append(cp.PowCone3D(*u, float(blocks["POWCONES"][2 + 3 * int(kind[1])])))
        elif kind == "EXP":
            cones.append(cp.ExpCone(u[2], u[1], u[0]))
        else:
            cones.append(cp.SOC(u[0], u[1:]) if kind == "Q" else u == 0 if kind == "L=" else u >= 0)
    objective = array("OBJACOORD", columns) @ x + float(blocks["OBJBCOORD"][0])
    return cp.Problem(cp.Minimize(objective), cones).solve("CLARABEL")


@pytest.mark.parametrize(("side", "sign"), [("primal", 1), ("dual", -1)])
def test_what_is_exported_has_the_same_optimum(tmp_path, side, sign):
    optimum = pytest.approx(svmopt.solve(BUDGET, X, y).primal_objective, rel=1e-5)
    for name in ("p.cbf", "p.npz"):
        svmopt.export(BUDGET, X, y, side=side, output=tmp_path / name)
    assert sign * least_of_cbf((tmp_path / "p.cbf").read_text()) == optimum
    assert svmopt.to_cvxpy(BUDGET, X, y, side=side).solve("CLARABEL") == optimum
    with np.load(tmp_path / "p.npz") as conic:
        cones = conic["zero"] + conic["nonnegative"] + conic["second_order"].sum()
        cones += 3 * (conic["exponential"] + len(conic["power"]))
        assert conic["A"].shape == (cones, len(conic["variables"]))
    with pytest.raises(svmopt.InputError, match=r"needs cones.*\.cbf"):
        svmopt.export(BUDGET, X, y, side=side, output=tmp_path / "p.mps")
