"""Marks as a spreadsheet: a row for each submission."""

from collections.abc import Sequence

from svmopt._classroom import Paper
from svmopt._report.marks import wording
from svmopt._report.spreadsheet import as_csv

_FIELDS = (
    *("student", "file", "verdict", "first_wrong_step"),
    *("score", "points", "pending", "out_of", "needs_review"),
)
_DECIDED = ("decision", "comment")


def marks_csv(papers: Sequence[Paper]) -> str:
    marked = {step.step for submission, _ in papers for step in submission.steps}
    steps = [step for step in wording.TITLES if step in marked]
    by_step = [column for step in steps for column in (step, f"{step}_points")]
    decided = _DECIDED * any(submission.decision for submission, _ in papers)
    rows = ([*_row(p, steps), *(getattr(p.submission, name) for name in decided)] for p in papers)
    return as_csv([[*_FIELDS, *by_step, "message", *decided], *rows])


def _row(paper: Paper, steps: Sequence[str]) -> list[object]:
    submission = paper.submission
    row = [getattr(submission, name) for name in _FIELDS]
    marks = {s.step: [s.verdict, s.points and round(s.points, 6)] for s in submission.steps}
    row += [cell for step in steps for cell in marks.get(step, [None, None])]
    chief = wording.chief_step(submission)
    said = [wording.overall(paper)]
    if chief:
        said += [f"At {wording.place(paper, chief)}:" if chief.line else "", chief.message]
    return [*row, " ".join(filter(None, said))]
