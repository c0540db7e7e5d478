import csv
import json
import shutil
from pathlib import Path

import pytest

import svmopt
from svmopt._classroom.originals import read_original
from tests.classroom.answers import DUAL, LOST_HALF, written, zipped

RUBRIC = {"lagrangian": 2, "dual": 8}
FILES = {"a/main.tex": LOST_HALF, "a/scan.png": b"picture", "b/answer.pdf": b"%PDF"}


def marked(given, **options):
    marks = svmopt.check(given, **{"against": "c-svm", "rubric": RUBRIC, **options})
    return marks, {submission.student: submission for submission in marks.submissions}


def decide(marks, number, steps=None, total=None, comment=""):
    review = marks._review
    paper = review.papers[number]
    review.decide(paper, review.digests(paper), steps or {}, total, comment)


@pytest.mark.parametrize("name", ["class", "class.zip"])
def test_a_new_run_respects_decisions(name, tmp_path):
    root = tmp_path / name
    written(root, FILES) if name == "class" else root.write_bytes(zipped(FILES))
    marks, _ = marked(root)
    decide(marks, 0, {"dual": 6}, comment="=Only the ½.")
    decide(marks, 1, total=10)
    marks, found = marked(root, csv=tmp_path / "marks.csv")
    assert (found["a"].points, found["a"].verdict) == (8, "incorrect")
    assert found["a"].steps[4].slip == "lost ½"
    b = found["b"]
    assert (b.score, b.pending, b.verdict, b.needs_review) == (1, 0, "correct", False)
    assert marks.to_json()["submissions"][0]["comment"] == "=Only the ½."
    assert "The teacher says: =Only the ½." in str(marks)
    with (tmp_path / "marks.csv").open(encoding="utf-8-sig") as file:
        row = next(csv.DictReader(file))
    assert (row["decision"], row["comment"]) == ("applied", "'=Only the ½.")


@pytest.mark.parametrize(
    ("removed", "added"),
    [(None, "b/answer.pdf"), (None, "b/more.jpg"), ("b/answer.pdf", "b/final.pdf")],
)
def test_a_decision_on_files_that_have_changed_is_flagged_and_not_applied(removed, added, tmp_path):
    root = written(tmp_path / "class", {"a/answer.pdf": b"%PDF", "b/answer.pdf": b"%PDF"})
    decide(marked(root)[0], 1, total=10)
    if removed:
        (root / removed).unlink()
    written(root, {added: b"%PDF, revised"})
    b = marked(root)[1]["b"]
    assert (b.decision, b.needs_review, b.points, b.pending) == ("changed", True, 0, 10)


def test_decisions_reach_only_their_own_exercise_and_never_gradescope(tmp_path):
    root = written(tmp_path / "class", {"a.pdf": b"%PDF", "b.pdf": b"%PDF"})
    decide(marked(root)[0], 0, total=5)
    other = marked(root, against="l2-svm")[1]["a"]
    assert (other.decision, other.points) == (None, 0)
    assert "is for c-svm" in other.notes[0]
    assert marked(sorted(root.iterdir()))[1]["a"].points == 5
    assert marked(root / "a.pdf", gradescope=tmp_path / "results.json")[1]["a"].points == 0


def test_points_keep_their_share_under_another_rubric(tmp_path):
    root = written(tmp_path / "class", {"a.pdf": b"%PDF", "b.pdf": b"%PDF"})
    decide(marked(root)[0], 0, {"dual": 2})
    a = marked(root, rubric={"lagrangian": 6, "dual": 4})[1]["a"]
    assert (a.points, a.pending, a.needs_review) == (1, 6, True)
    assert "keep their share" in a.notes[0]


def test_bad_points_and_a_damaged_or_later_file_lose_nothing(tmp_path):
    root = written(tmp_path / "class", {"a.pdf": b"%PDF", "b.pdf": b"%PDF"})
    marks, file = marked(root)[0], tmp_path / "class.decisions.json"
    for bad in [{"total": 11}, {"total": float("nan")}, {"steps": {"kkt": 1}}]:
        with pytest.raises(svmopt.InputError):
            decide(marks, 0, **bad)
    assert not file.exists()
    for text, cause in [('{"version": 1, "dec', "damaged"), ('{"version": 2}', "Upgrade")]:
        file.write_text(text)
        with pytest.raises(svmopt.InputError, match=cause):
            decide(marks, 0, total=1)
        with pytest.raises(svmopt.InputError, match=cause):
            marked(root)
        assert file.read_text() == text


def test_decisions_of_version_1_still_apply(tmp_path):
    root = written(tmp_path / "class", {"a.tex": DUAL.replace(r"\frac12", ""), "b.pdf": b"%PDF"})
    stored = Path(__file__).parent / "stored" / "decisions-1.json"
    assert json.loads(stored.read_text())["version"] == 1
    shutil.copy(stored, tmp_path / "class.decisions.json")
    found = marked(root)[1]
    assert [(s.points, s.comment) for s in found.values()] == [
        (5, "Only the ½ is lost."),
        (7.5, ""),
    ]


def test_an_original_is_found_in_a_zip_within_a_zip_and_no_link_is_followed(tmp_path):
    root = written(tmp_path / "class", {"all.zip": zipped({"a.zip": zipped({"x/y.pdf": "%PDF"})})})
    assert read_original(root / "all.zip", "a.zip/x/y.pdf") == b"%PDF"
    (written(tmp_path, {"key.txt": "key"}) / "class" / "link.pdf").symlink_to(tmp_path / "key.txt")
    for name in ["link.pdf", "../key.txt", "all.zip/a.zip/z.pdf"]:
        with pytest.raises(svmopt.InputError):
            read_original(root, name)
