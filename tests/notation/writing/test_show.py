"""A normal form comes out as a textbook would write it."""

import pytest
import sympy

from svmopt._algebra import POSITIVES, SAMPLE, Letters, parameter, size
from svmopt._notation.reading import read_formulation
from svmopt._notation.writing import Writer, as_latex, as_text, problem_table, show

DECLARED = "where w ∈ ℝ^d, c ∈ ℝ^d, α ∈ ℝ^n, α* ∈ ℝ^n, ξ ∈ ℝ^n, y_i ∈ {−1, +1}"
C, TAU, N = parameter("C"), parameter("tau"), size(SAMPLE)


def problem_of(objective, constraints=""):
    constraints = constraints and f"s.t. {constraints}"
    return read_formulation(f"min_{{w,c,b,α,α*,ξ}} {objective}\n{constraints}\n{DECLARED}").problem


def lines_of(problem, notation="index"):
    writer = Writer.of(problem.expressions, notation=notation)
    return [as_text(line) for line in writer.statements(problem.constraints)]


@pytest.mark.parametrize(
    "formula",
    [
        "½‖w‖² + C Σ_i ξ_i",
        "Σ_i max(0, 1 − y_i(wᵀx_i + b))²",
        "Σ_i α_i − ½ Σ_i Σ_j α_i α_j y_i y_j x_iᵀx_j",
        "Σ_i α_i − ½ Σ_i Σ_j α_i α_j y_i y_j K_ij",
        "½ Σ_i Σ_j (α_i − α*_i)(α_j − α*_j) K_ij + ε Σ_i (α_i + α*_i)",
        "C Σ_i (τ α_i + (1 − τ) ξ_i)",
        "Σ_i (s_i − wᵀx_i − b)²",
        "Σ_i max(0, |s_i − wᵀx_i − b| − ε)",
        "λ ‖w‖₁ + ‖c‖_∞",
        "½‖Σ_i α_i y_i x_i − c‖²",
        "C₊ Σ_{i: y_i = +1} ξ_i + C₋ Σ_{i: y_i = −1} ξ_i",
        "(1/(2C)) Σ_i α_i²/s_i",
    ],
)
def test_multiplying_out_is_undone(formula):
    assert show(problem_of(formula).objective) == formula


@pytest.mark.parametrize(
    ("index", "matrix"),
    [
        ("Σ_i Σ_j α_i α_j y_i y_j K_ij", "αᵀdiag(y) K diag(y) α"),
        ("C Σ_i (α_i + ξ_i)", "C 𝟏ᵀ(α + ξ)"),
        ("Σ_i (wᵀx_i + b - s_i)^2", "‖X w + b 𝟏 − s‖²"),
        ("Σ_i s_i ξ_i^2", "ξᵀdiag(s) ξ"),
        ("Σ_i max(0, ξ_i)", "Σ_i max(0, ξ_i)"),
    ],
)
def test_matrix_notation_falls_back_to_indices(index, matrix):
    objective = problem_of(index).objective
    assert as_text(Writer.of([objective], notation="matrix").inline(objective)) == matrix


@pytest.mark.parametrize(
    ("constraints", "lines"),
    [
        ("α_i <= C, b = 0, α_i >= 0", ["0 ≤ α_i ≤ C   ∀i", "b = 0"]),
        ("α_i >= 0, ξ_i >= 0, b >= 0", ["α_i, ξ_i ≥ 0   ∀i", "b ≥ 0"]),
        ("-1 <= Σ_i α_i x_ik <= 1", ["‖Σ_i α_i x_i‖_∞ ≤ 1"]),
        ("-1 <= Σ_i α_i x_ik <= 2", ["−1 ≤ Σ_i α_i x_ik ≤ 2   ∀k"]),
        ("||x_i - c||^2 <= b + ξ_i", ["‖x_i − c‖² ≤ b + ξ_i   ∀i"]),
        ("-Σ_i α_i <= 0", ["Σ_i α_i ≥ 0"]),
        (
            "α_i <= C (1 + y_i)/2 + D (1 - y_i)/2",
            ["α_i ≤ C   ∀i: y_i = +1", "α_i ≤ D   ∀i: y_i = −1"],
        ),
    ],
)
def test_constraints_are_chained(constraints, lines):
    assert lines_of(problem_of("b", constraints)) == lines


@pytest.mark.parametrize(
    ("item", "text"),
    [
        (C * TAU - C, "−C(1 − τ)"),
        (TAU - 1, "τ − 1"),
        (1 / (TAU * N), "1/(τ n)"),
        (2 * sympy.Min(POSITIVES, 1) / N, "2 min(n₊, 1)/n"),
        (sympy.sqrt(C), "√C"),
        ("xi^hat", "ξ̂"),
        ("beta_0", "β₀"),
    ],
)
def test_coefficients_and_names(item, text):
    assert show(item) == text


def test_the_authors_letters_are_kept():
    letters = Letters({SAMPLE: "N"}, {SAMPLE: ("n",)})
    objective = problem_of("1/n Σ_i Σ_j α_i α_j K_ij").objective
    assert show(objective, letters) == "(1/N) Σ_n Σ_m α_n α_m K_{nm}"


def test_no_index_has_the_letter_of_a_symbol():
    objective = problem_of("Σ_i Σ_j α_i α_j K_ij").objective * parameter("j") / parameter("n") / N
    assert show(objective) == "(j/(n m)) Σ_i Σ_k α_i α_k K_ik"


def test_latex_sizes_its_brackets():
    problem = problem_of("Σ_i max(0, 1 - y_i (wᵀx_i + b)) + (Σ_i α_i)^2")
    latex = as_latex(problem_table(problem, Writer.of(problem.expressions)))
    assert r"\max\bigl(0, 1 - y_i(w^{\top}x_i + b)\bigr)" in latex
    assert r"\Bigl(\sum_{i=1}^n \alpha_i\Bigr)^2" in latex
