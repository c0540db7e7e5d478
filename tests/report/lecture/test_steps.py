"""What each step says depends on the problem's structure alone."""

import pytest

import svmopt

HINGE = "sum_i max(0, 1 - y_i (w^T x_i + b))"


def said(item):
    return " ".join(str(item).split())


def problem_lines(step):
    return [" ".join(line.split()) for line in str(step).splitlines() if not line.startswith("#")]


def test_the_command_line_is_told_its_own_option(run):
    assert "given with --bind: R (by" in said(run("derive", "basis-hinge").out)
    assert "given with -{}-bind: $R$" in run("derive", "basis-hinge", "--format", "latex").out


def test_the_dual_of_the_c_svm():
    assert problem_lines(svmopt.derive("c-svm").dual) == [
        "max_α Σ_i α_i − ½ Σ_i Σ_j α_i α_j y_i y_j x_iᵀx_j",
        "subject to 0 ≤ α_i ≤ C ∀i",
        "Σ_i α_i y_i = 0",
        "where α ∈ ℝ^n, x_i ∈ ℝ^d, y_i ∈ {−1, +1}, i = 1, …, n",
    ]


@pytest.mark.parametrize(
    ("form", "step", "words"),
    [
        ("c-svm", "primal", "Parameters: C (default 1). Data: the features x_i and the labels"),
        ("eps-svr", "primal", "the real targets y_i"),
        ("basis-hinge", "primal", "given with bind: R (by default the identity)"),
        ("nu-svm", "primal", "A solution needs ν ≤ 2 min(n₊, n₋)/n"),
        ("c-svm", "lagrangian", "− Σ_i α_i(y_i(wᵀx_i + b) − 1 + ξ_i) − Σ_i μ_i ξ_i"),
        ("c-svm", "stationarity", "∂L/∂w = w − Σ_i α_i y_i x_i = 0 ⇒ w = Σ_i α_i y_i x_i"),
        ("c-svm-nobias", "stationarity", "Σ_i α_i y_i = 0 is absent"),
        ("c-svm", "wolfe_dual", "and the primal variables too"),
        ("svdd", "dual", "Assumption: R² ≥ 0"),
        ("l1-svm", "dual", "‖Σ_i α_i y_i x_i‖_∞ ≤ 1"),
        ("l1-svm", "kernel_dual", "‖Σ_i α_i y_i x_i‖_∞ ≤ 1 needs the features themselves"),
        (f"min_{{w,b}} {HINGE} s.t. ||w||^2 <= r", "wolfe_dual", "‖w‖² ≤ r is quadratic"),
        (f"min_{{w,b}} {HINGE} s.t. ||w||^2 <= r", "dual", "− √r ‖Σ_i α_i y_i x_i‖"),
        ("c-svm", "kkt", "0 < α_i < C ⇒ y_i(wᵀx_i + b) = 1 ξ_i > 0 ⇒ α_i = C"),
        ("c-svm", "recovery", "b = y_i − wᵀx_i if 0 < α_i < C"),
        ("nu-svm", "recovery", "a cost of 1/(ρ n)"),
        ("crammer-singer", "recovery", "f_k(x) = w_kᵀx"),
    ],
)
def test_a_step_says(form, step, words):
    assert words in said(svmopt.derive(form)[step])


@pytest.mark.parametrize(
    ("form", "words"),
    [
        ("c-svm", "is absent"),
        ("c-svm", "a cost of"),
        ("nu-svr", "a cost of"),
        ("eps-svr", "standard QP"),
        # The slack lies above two constraints, so neither multiplier has to reach C.
        ("min_{w,b} ||w||^2 + C sum_i max(0, |y_i - w^T x_i - b| - epsilon)", "ξ_i > 0 ⇒"),
    ],
)
def test_nothing_is_claimed_that_does_not_follow(form, words):
    assert words not in said(svmopt.derive(form))


def test_a_kernel_expansion_in_any_letters_gets_its_proof_and_its_standard_form():
    lecture = said(
        svmopt.derive(
            "min_c 1/2 c^T K c + D sum_i max(0, 1 - y_i sum_j K_ij c_j)", notation="index"
        )
    )
    assert "Σ_j (c_j − α_j y_j) K_ij = 0 ∀i Each of its terms vanishes if c_i = α_i y_i" in lecture
    assert "the only one if K is invertible" in lecture
    assert lecture.endswith(
        "subject to G α ≤ h where Q_ij = y_i y_j K_ij ∀i, ∀j q_i = −1 ∀i G = (−I; I), h = (0; D 𝟏)"
    )


@pytest.mark.parametrize(
    ("form", "blocks"),
    [
        ("nu-svm", "G = (−I; I; −𝟏ᵀ), h = (0; (1/n) 𝟏; −ν) A = yᵀ, c = 0"),
        ("one-class", "A = 𝟏ᵀ, b = 1"),
        ("l2-svm", "Q_ij = y_i y_j K_ij + δ_ij/C"),
        ("svdd", "Q_ij = 2 K_ij ∀i, ∀j q_i = −K_ii"),
    ],
)
def test_the_standard_form(form, blocks):
    assert blocks in said(svmopt.derive(form))
