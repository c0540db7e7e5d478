"""The guides' commands run and print what the guides say, and the manual's links lead somewhere."""

import csv
import re
from pathlib import Path

import pytest
import uvicorn

from tests.guides import DOCS, follow


@pytest.fixture
def followed(request, run, tmp_path, monkeypatch):
    """Follow the guide that the test is named after. `serve` ends once it has checked its input."""

    def command(*arguments):
        ran = run(*arguments, *["--port", 0, "--no-browser"] * (arguments[0] == "serve"))
        assert ran.code == (arguments[0] == "check"), ran.err
        return ran.out

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(uvicorn.Server, "run", lambda server, sockets: None)
    follow(request.node.name.removeprefix("test_"), command)


def rows(file):
    return list(csv.DictReader(Path(file).read_text("utf-8-sig").splitlines()))


def test_paper(followed):
    assert r"\max" in Path("dual.tex").read_text("utf-8")
    assert "Capped" in Path("results/table.tex").read_text("utf-8")
    assert len(rows("results/scores.csv")) == 3 * 3 * 3


def test_homework(followed):
    assert [float(row["points"]) for row in rows("marks.csv")] == [10, 6, 0]
    assert Path("feedback/s02.html").exists()


def test_solver(followed):
    own = [row["status"] for row in rows("results/results.csv") if row["solver"] == "mine"]
    assert own == ["optimal"] * 3 + ["inaccurate"]


@pytest.mark.parametrize(
    "page", [DOCS.parent / "README.md", *sorted(DOCS.rglob("*.md"))], ids=lambda page: page.stem
)
def test_links_lead_to_a_file_and_a_heading(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            anchors = [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
            assert anchor in anchors, f"{file}#{anchor}"
