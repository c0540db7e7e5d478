"""Compact duals: the forms that papers print, with the primal's optimum when they are read back."""

import json
from pathlib import Path

import numpy as np
import pytest

import svmopt
from svmopt import _catalog

PAPERS = Path(__file__).parents[2] / "literature" / "papers"
CASES = json.loads((PAPERS / "cases.json").read_text())
LOSS = "sum_i (y_i - w^T x_i - b)^2"
MARGINS = "y_i (w^T x_i + b) >= 1 - xi_i, xi_i >= 0"
PRIMALS = {
    "signed squares": f"min_{{w,b,xi}} 1/2 ||w||^2 + C sum_i xi_i^2 s.t. {MARGINS}",
    "1-norm ball": f"min_{{w,b}} 1/2 {LOSS} s.t. ||w||_1 <= t",
    "signed weights": f"min_{{w,b}} {LOSS} s.t. w >= 0",
    "uneven tube": """min_{w,b,xi,xi^*} 1/2 ||w||^2 + C sum_i (xi_i + xi^*_i)
        s.t. y_i - w^T x_i - b <= epsilon_1 + xi_i, w^T x_i + b - y_i <= epsilon_2 + xi^*_i,
        xi_i >= 0, xi^*_i >= 0""",
    "pinball with a tube": """min_{w,b,xi} 1/2 ||w||^2 + C sum_i xi_i
        s.t. y_i (w^T x_i + b) >= 1 - (xi_i + epsilon),
        y_i (w^T x_i + b) <= 1 + (xi_i + epsilon)/tau, xi_i >= 0""",
    "squared tube": "min_{w,b} 1/2 ||w||^2 + C sum_i max(0, |y_i - w^T x_i - b| - epsilon)^2",
    "quantile program": """min_{w,b,u,v} sum_i (tau u_i + (1 - tau) v_i)
        s.t. y_i - w^T x_i - b = u_i - v_i, u_i >= 0, v_i >= 0""",
    "twin through 0": """min_w 1/2 sum_{i: y_i = 1} (w^T x_i)^2
        + C sum_{j: y_j = -1} max(0, 1 + w^T x_j)""",
    "cubed hinge": "min_{w,b} 1/2 ||w||^2 + C sum_i max(0, 1 - y_i (w^T x_i + b))^3",
    "norm penalty": "min_w 1/2 ||y - X w||^2 + lambda ||w||_2",
    "bounded twin": """min_{w,b,q} delta/2 (||w||^2 + b^2) + 1/2 ||A w + e_1 b||^2 + c e_2^T q
        s.t. -(B w + e_2 b) + q >= e_2, q >= 0""",
}


def source(name):
    return PAPERS / name if name.endswith(".tex") else PRIMALS.get(name, name)


def is_simpler(step):
    return "has a simpler form" in str(step)


@pytest.mark.parametrize(
    ("name", "phrases"),
    [
        ("pin-svm", ["max_β Σ_i β_i − ½ Σ_i Σ_j β_i β_j y_i y_j x_iᵀx_j", "−C τ ≤ β_i ≤ C ∀i"]),
        ("pin-svm.tex", ["−C τ ≤ β_i ≤ C ∀i Σ_i β_i y_i = 0"]),
        ("quantile-regression.tex", ["−C(1 − τ) ≤ β_i ≤ C τ", "Assumption: 1 − τ ≥ 0"]),
        ("twin-svm.tex", ["e₂ᵀα − ½ αᵀG (HᵀH)⁻¹ Gᵀα", "H = [A e₁], G = [B e₂]"]),
        ("twin-svm-kernel.tex", ["H = [K(A, Xᵀ), e₁]"]),
        ("twin-svm", ["(HᵀH + λ I)⁻¹", "H = [B e₂], G = [A e₁]"]),
        ("lasso.tex", ["max_u Σ_i y_i u_i − ½ Σ_i u_i² subject to ‖Σ_i u_i x_i‖_∞ ≤ λ"]),
        ("crammer-singer", ["β_ik ≤ C Y_ik ∀i, ∀k Σ_k β_ik = 0"]),
        ("twin-svr.tex", ["G (GᵀG)⁻¹ Gᵀ(α − h)", "h = y − ε₁ 𝟏"]),
        ("ldm.tex", ["Q = K M⁻¹"]),
        ("squared tube", ["ε Σ_i |β_i|", "M_ij = x_iᵀx_j + δ_ij/(2C)"]),
        ("logistic", ["− C Σ_i (p_i log(p_i) + (1 − p_i) log(1 − p_i))", "p_i = α_i/C"]),
        ("cubed hinge", ["max_α "]),
        ("norm penalty", ["‖Σ_i v_i x_i‖ ≤ λ"]),
        ("robust-xu.tex", ["Σ_i α_i subject to 0 ≤ α_i ≤ 1 ∀i", "‖Σ_i α_i y_i x_i‖ ≤ c"]),
        ("dwd", ["2 Σ_i √α_i − ‖Σ_i α_i y_i x_i‖ subject to 0 ≤ α_i ≤ C"]),
        ("huber-svm", ["M_ij = x_iᵀx_j + δ I_ij/C"]),
        ("nu-svr", ["Σ_i |β_i| ≤ C ν"]),
        ("lap-svm", ["Q = K (2 γ_A I + (2 γ_I/(l + u)²) L K)⁻¹"]),
        ("l2-svm", ["M_ij = x_iᵀx_j + δ_ij/C"]),
        ("signed squares", ["max_α "]),
        ("1-norm ball", ["− t ‖Σ_i u_i x_i‖_∞"]),
    ],
)
def test_the_form_is_the_papers(name, phrases):
    printed = " ".join(str(svmopt.derive(source(name)).compact_dual).split())
    assert [phrase for phrase in phrases if phrase not in printed] == [], printed


def test_a_derivation_ends_with_the_moves_and_the_kernel_form():
    ending = str(svmopt.derive("crammer-singer")).split("Compact dual")[1]
    assert "β_ik = C Y_ik − α_ik" in ending
    assert "β_ik β_jk K_ij" in ending


def test_an_inverse_also_gives_the_weights():
    assert "(w₁; b₁) = −(HᵀH + λ I)⁻¹ Gᵀβ" in str(svmopt.derive("twin-svm"))


def test_a_dual_with_no_simpler_form_stands_as_it_is():
    steps = svmopt.derive("c-svm")
    assert steps.compact_dual.to_sympy() == steps.dual.to_sympy()
    assert "Compact dual" not in str(steps)


def test_weighted_rows_are_not_written_as_those_of_a_plain_matrix():
    twin = """min_{w,b} 1/2 sum_{i: y_i = 1} s_i (w^T x_i + b)^2
        + C sum_{j: y_j = -1} max(0, 1 + w^T x_j + b)"""
    assert "u_i²/s_i" in str(svmopt.derive(twin).compact_dual)


def test_a_new_letter_gives_way_to_a_renamed_one_and_can_be_renamed():
    assert "θ_i = β_i − τ β*_i" in str(svmopt.derive("pin-svm", rename={"alpha": "beta"}))
    assert "λ_i = α_i − τ α*_i" in str(svmopt.derive("pin-svm", rename={"beta": "lambda"}))


def optima(result):
    return [one.primal_objective for one in result.subproblems or [result]]


# Those that need further data are among the papers.
CATALOG = """basis-hinge crammer-singer eps-svr huber-svm l2-svm logistic ls-svm nu-svr pin-svm qcls
quantile-svr twin-svm"""
PAPER_CASES = """kernel-logistic cost-sensitive-multiclass dantzig-selector expectile-regression
fair-svm fused-svm kernel-ridge lagrangian-svm lapsvm-rbf lasso ldm-rbf lpboost multitask-svm
nonparallel-svm nu-twin-svm pin-svm-rbf proximal-svm quantile-regression twin-svm twin-svm-kernel
twin-svr universum-svm"""


@pytest.mark.parametrize("name", [*CATALOG.split(), *PRIMALS])
def test_it_reads_back_to_the_primals_optimum(name):
    step = svmopt.derive(source(name)).compact_dual
    assert is_simpler(step)
    formulation, random = _catalog.load(source(name)), np.random.default_rng(0)
    X = random.normal(size=(14, 3))
    y = X[:, 0] + random.normal(size=14)
    y = {"binary": np.sign(y), "multiclass": np.digitize(y, [-0.5, 0.5])}.get(formulation.task, y)
    values = {p: 0.2 + 0.1 * place for place, p in enumerate(formulation.parameters)}
    primal, dual = (svmopt.solve(one, X, y, params=values) for one in (source(name), str(step)))
    assert optima(dual) == pytest.approx(optima(primal), rel=1e-6)


@pytest.mark.parametrize("name", PAPER_CASES.split())
def test_a_papers_compact_dual_reads_back_to_its_optimum(request, monkeypatch, tmp_path, run, name):
    case = CASES[name]
    file, *options = case["command"].split()
    step = svmopt.derive(PAPERS / file).compact_dual
    assert is_simpler(step)
    data = request.getfixturevalue("public_data") if "{data}" in case["command"] else None
    (tmp_path / file).write_text(step.latex())
    monkeypatch.chdir(PAPERS)
    result = run("solve", tmp_path / file, *(o.format(data=data) for o in options), "--json").json
    assert result["primal_objective"] == pytest.approx(case["optimum"], rel=2e-6)
