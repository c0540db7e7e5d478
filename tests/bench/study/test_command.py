"""Whole runs, and what they write."""

import csv
import shutil
import subprocess
from pathlib import Path

import pytest

import svmopt

STORED = Path(__file__).with_name("stored")
EXAMPLE = Path(__file__).parents[3] / "examples" / "study" / "study.toml"
needs_booktabs = pytest.mark.skipif(
    not shutil.which("kpsewhich")
    or subprocess.call(["kpsewhich", "booktabs.sty"], stdout=subprocess.DEVNULL) != 0,
    reason="needs pdflatex and booktabs",
)


def untimed(folder):
    with (folder / "scores.csv").open(encoding="utf-8") as file:
        varying = ("seconds", "search_seconds", "machine")
        return [{k: v for k, v in row.items() if k not in varying} for row in csv.DictReader(file)]


def compiled(file):
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", file.name]
    ended = subprocess.run(command, cwd=file.parent, capture_output=True)
    assert ended.returncode == 0, ended.stdout
    return ended.stdout.decode(errors="replace")


def test_a_stopped_run_resumes_on_a_cluster_with_the_same_scores(study, rows, tmp_path, run):
    pytest.importorskip("distributed")
    keys = {
        "methods": '{ formulation = "c-svm", params.C = [0.1, 9] }',
        "outer": 4,
        "label_noise": 0.2,
    }
    file, folder = study(**keys), tmp_path / "out"

    def stop_at_three(done, total):
        if done == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        svmopt.study(file, folder, progress=stop_at_three)
    before = untimed(folder)
    unfinished = svmopt.study(output=folder, report_only=True)
    assert (unfinished.certified, unfinished.cells[0]["mean"]) == (False, None)
    assert "3 of 4 outer folds" in unfinished.warnings[0]
    with (folder / "rows.jsonl").open("a") as journal:
        journal.write('{"method": "c-s')

    ran = run("study", file, "-o", folder, "--workers", 2, "--json")
    assert (ran.code, "3 of 4 rows are there" in ran.err) == (0, True)
    assert untimed(folder)[:3] == before
    assert ["Dask" in row["machine"] for row in ran.json["rows"]] == [False] * 3 + [True]
    here = [(row.scores["accuracy"], row.settings["C"]) for row in rows(**keys)]
    assert [(float(row["score"]), float(row["C"])) for row in untimed(folder)] == here
    assert run("bench", "-o", folder, "--report-only").code == 2


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    """A study in format 1, with hostile names, noise, test data and a method that fails."""
    folder = shutil.copytree(STORED / "format-1", tmp_path_factory.mktemp("study") / "out")
    return folder, svmopt.study(output=folder, report_only=True)


def test_format_1_opens(stored):
    folder, result = stored
    assert (len(result.rows), result.metric, result.certified) == (30, "accuracy", False)
    for cell in (cell for cell in result.cells if cell["mean"] is not None):
        same = ("method", "data", "label_noise")
        own = [row["score"] for row in result.rows if all(row[k] == cell[k] for k in same)]
        assert (cell["mean"], cell["folds"]) == (pytest.approx(sum(own) / len(own)), len(own))
    (ranking,) = result.rankings
    assert (ranking["label_noise"], len(ranking["data"])) == (0, 2)
    assert "too few data sets to conclude anything" in ranking["verdict"]
    assert "ended as infeasible" in result.warnings[0]
    assert untimed(folder)[0]["method"].startswith("'=")
    assert (folder / "critical-difference.pdf").read_bytes().startswith(b"%PDF")


@needs_booktabs
def test_the_table_compiles_in_a_paper(stored):
    paper = stored[0] / "paper.tex"
    opening = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
    paper.write_text(opening + r"\input{table}\typeout{The paper goes on.}\end{document}")
    assert "The paper goes on." in compiled(paper)


def test_the_page_is_offline_and_shows_names_as_text(stored, browse):
    page = browse(stored[0] / "report.html")
    assert page.locator("img").evaluate_all("all => all.map(i => i.naturalWidth > 0)") == [True] * 3
    assert "<script>alert(1)</script>" in page.locator("table").first.inner_text()


@needs_booktabs
def test_the_example_is_certified_and_its_table_compiles_alone(tmp_path):
    assert svmopt.study(EXAMPLE, tmp_path).certified
    log = compiled(tmp_path / "table.tex")
    assert ("Output written" in log, "Overfull" in log) == (True, False)
