import shutil
import subprocess
from xml.etree import ElementTree

import pytest

# Two points, at ±1 on a line. By symmetry b = 0, and each has the slack 1 − w.
PAIR = "x,kind\n1,yes\n-1,no\n"
SCATTER = "u,v,y\n3,3,1\n4,1,1\n0,2,1\n2,5,1\n1,1,-1\n2,0,-1\n3,2,-1\n-1,1,-1\n0,-2,-1\n"
RELETTERED = "min_{v,c,s} 1/2 ||v||^2 + D sum_j s_j s.t. y_j (v^T x_j - c) + s_j >= 1, s_j >= 0"


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "pair.csv").write_text(PAIR)
    (tmp_path / "scatter.csv").write_text(SCATTER)
    for folder in ("mine", "yours"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "a_&b.txt").write_text(RELETTERED)


def test_l2_svm_loses_the_box_and_gains_a_diagonal_term(run):
    ran = run("compare", "c-svm", "l2-svm")
    assert (ran.code, ran.err) == (0, "")
    assert "loses the box constraint α_i ≤ C; gains the diagonal term −(1/(2C)) Σ_i α_i²" in ran.out
    found = run("compare", "c-svm", "l2-svm", "--json").json["formulations"][1]["differences"]
    assert [(d["change"], d["kind"]) for d in found if d["step"] == "dual"] == [
        ("gained", "diagonal term"),
        ("lost", "box constraint"),
    ]
    assert {d["step"] for d in found} == {"primal", "dual", "kkt"}


@pytest.mark.parametrize(
    ("forms", "phrase"),
    [
        ("c-svm pin-svm", "pin-svm has β_i ≥ −C τ in place of α_i ≥ 0."),
        ("crammer-singer weston-watkins", "loses the equality Σ_k α_ik = C; gains the box"),
        ("c-svm twin-svm", "βᵀG (HᵀH + λ I)⁻¹ Gᵀβ, where H = [A e₁]"),
    ],
)
def test_compact_duals_are_compared_where_they_differ_less(run, forms, phrase):
    assert phrase in " ".join(run("compare", *forms.split()).out.split())


def test_other_letters_are_no_difference(run):
    second = run("compare", "c-svm", "mine/a_&b.txt", "--json").json["formulations"][1]
    assert second["differences"] == []
    assert second["letters"] == {"v": "w", "c": "-b", "s": "xi", "D": "C"}


def test_a_variable_with_another_shape_is_not_lost(run):
    printed = " ".join(run("compare", "c-svm-nobias", "crammer-singer").out.split())
    assert "gives w another shape" in printed
    assert "the variable w" not in printed


def test_a_variable_that_becomes_a_parameter_is_named(run):
    printed = " ".join(run("compare", "nu-svr", "eps-svr").out.split())
    assert "has the parameter ε in place of a variable" in printed
    assert "keeps y_i − wᵀx_i − b ≤ ε + ξ_i, with a letter in another role" in printed
    printed = " ".join(run("compare", "eps-svr", "nu-svr").out.split())
    assert "has the variable ε in place of a parameter" in printed


def test_a_new_variable_does_not_take_the_part_of_the_bias(run):
    assert run("compare", "eps-svr", "nu-svr", "--json").json["formulations"][1]["letters"] == {}


def test_columns_are_named_as_briefly_as_tells_them_apart(run):
    def names(*forms):
        return [entry["name"] for entry in run("compare", *forms, "--json").json["formulations"]]

    assert names("c-svm", "mine/a_&b.txt", "c-svm") == ["c-svm (1)", "a_&b.txt", "c-svm (3)"]
    assert names("mine/a_&b.txt", "yours/a_&b.txt") == ["mine/a_&b.txt", "yours/a_&b.txt"]


def test_three_formulations_on_data(run):
    options = ["--data", "pair.csv", "-p", "2:C=2", "-p", "C=0.25", "--cv", 0, "--json"]
    ran = run("compare", "c-svm", "l2-svm", "hard-margin", *options)
    assert ran.code == 0
    found = ran.json["formulations"]
    assert [entry["parameters"] for entry in found] == [{"C": 0.25}, {"C": 2}, {}]
    # ½w² + 2C(1 − w) is least at w = 2C = ½, and ½w² + C(1 − w)² at w = 2C/(1 + 2C) = ⅘.
    assert [entry["primal_objective"] for entry in found] == pytest.approx([3 / 8, 2 / 5, 1 / 2])
    assert [entry["margin"] for entry in found] == pytest.approx([2, 5 / 4, 1])
    assert {(e["support_vectors"], e["nonzero_weights"]) for e in found} == {(2, 1)}
    factors = {tuple(pair["between"]): pair["factor"] for pair in ran.json["agreement"]}
    assert factors == pytest.approx({(1, 2): 8 / 5, (1, 3): 2, (2, 3): 5 / 4})


def test_a_match_exits_0(run):
    arguments = ["c-svm-nobias", "basis-hinge", "--data", "scatter.csv", "-p", "C=0.2", "--cv", 0]
    ran = run("compare", *arguments, "--match", "lambda", "--json")
    assert (ran.code, ran.json["match"]["equivalent"]) == (0, True)
    assert ran.json["match"]["values"] == pytest.approx({"lambda": 2.5})
    assert "Equivalent at lambda = 2.5." in run("compare", *arguments, "--match", "lambda").out


def test_no_match_exits_1(run):
    options = ["--data", "scatter.csv", "--match", "C", "--cv", 0, "--solver", "native", "--json"]
    ran = run("compare", "c-svm", "c-svm-nobias", *options)
    assert (ran.code, ran.json["match"]["equivalent"]) == (1, False)
    assert ran.json["match"]["distance"] > 0.01


def test_a_formulation_without_a_solution_keeps_its_column(run):
    ran = run("compare", "c-svm", "hard-margin", "--data", "scatter.csv", "--cv", 0)
    assert ran.code == 1
    assert ["Status", "optimal", "infeasible"] in [line.split() for line in ran.out.splitlines()]
    assert "warning: hard-margin: The classes are not separable" in ran.err


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_compiles(run, tmp_path):
    forms = ["c-svm", "l2-svm", "mine/a_&b.txt", "nu-svm"]
    options = ["--data", "scatter.csv", "-p", "D=1", "--cv", 2, "--scale", "--format", "latex"]
    document = run("compare", *forms, *options).out
    assert r"\gained{" in document
    assert "[U+" not in document
    (tmp_path / "all.tex").write_text(document, encoding="utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "all.tex"]
    ran = subprocess.run(command, capture_output=True, timeout=120)
    assert ran.returncode == 0, ran.stdout[-1000:]
    assert b"Overfull" not in ran.stdout


def test_html_is_well_formed_and_marks_the_cells(run):
    page = run("compare", "mine/a_&b.txt", "l2-svm", "--format", "html").out
    body = ElementTree.fromstring(page[page.index("<body>") : -8].replace("<br>", "<br/>"))
    assert body.findtext(".//h1") == "l2-svm against a_&b.txt"
    dual = body.findall(".//table")[1]
    assert [cell.get("class") for cell in dual.iterfind(".//td[@class]")] == ["gained", "lost"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("", "two formulations"),
        ("l2-svm --match C", "Add --data"),
        ("l2-svm --data pair.csv --match nu", "second formulation: 'nu'"),
        ("l2-svm ls-svm --data pair.csv --match C", "--match takes two"),
        ("l2-svm --data pair.csv -p 3:C=1", "from 1 to 2"),
        ("nu-svm --data pair.csv -p 2:C=1", "formulation 2: 'C'"),
        ("l1-svm --data pair.csv --kernel rbf", "l1-svm: This formulation cannot take"),
        ("l2-svm --data pair.csv --cv 3", "from 2 to the 2 samples"),
    ],
)
def test_bad_input_exits_2(run, arguments, words):
    ran = run("compare", "c-svm", *arguments.split())
    assert (ran.code, ran.out) == (2, "")
    assert words in ran.err
