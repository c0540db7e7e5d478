"""A class as its teacher reviews it: marked once in the background, then decided paper by paper."""

import io
import json
import logging
import threading
import zipfile
from concurrent.futures import CancelledError
from dataclasses import asdict
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import msgspec

import svmopt
from svmopt._errors import InputError, MismatchError, OptionError, unknown
from svmopt._web.jobs.previews import has_preview
from svmopt._web.requests import Decide
from svmopt._web.typesetting import sentence, typeset

if TYPE_CHECKING:
    from svmopt._classroom import MarkedStep, Paper, Review


class ClassReview:
    """Methods may run on any thread. The decisions are read from their file each time."""

    def __init__(self, root: Path, against: str | Path) -> None:
        self._root, self._against = root, against
        self._lock, self._is_closed = threading.RLock(), False
        self._thread: threading.Thread | None = None
        self.mark()

    def mark(self) -> None:
        """Start to mark the class as it now is, unless that is under way."""
        with self._lock:
            if self._thread is None or not self._thread.is_alive():
                self._marked: Review | None = None
                self._progress, self._failure = (0, 0), ""
                self._thread = threading.Thread(target=self._mark, daemon=True)
                self._thread.start()

    def close(self) -> None:
        self._is_closed = True

    def overview(self) -> dict[str, Any]:
        if (review := self._marked) is None:
            return {"progress": self._progress, "failure": self._failure}
        fields = ("student", "verdict", "points", "pending", "out_of", "needs_review", "decision")
        rows = [
            {"file": review.relative(one.file), **{name: getattr(one, name) for name in fields}}
            for one, _ in review.decided(self._seen)
        ]
        return {"exercise": review.exercise, "kept_in": review.file.name, "papers": rows}

    def paper(self, number: int) -> dict[str, Any]:
        """What the marker found, the student's text and files, and the teacher's decision."""
        from svmopt._classroom import read_decisions
        from svmopt._report.marks import wording

        review, paper = self._paper(number)
        (submission, document), seen = paper, self._seen[number]
        decision = review.decision_on(paper, read_decisions(review.file))
        shown = wording.shown_steps(submission)
        steps = [step for step in submission.steps if step in shown or step.out_of]
        return {
            "student": submission.student,
            "version": _version(seen),
            "out_of": submission.out_of,
            "message": wording.overall(paper),
            "steps": [_step(paper, step, step in shown) for step in steps],
            "notes": submission.notes,
            "left_out": submission.left_out,
            "lines": [
                {"file": document.near(o.file), "cell": o.cell, "line": o.line, "text": text}
                for o, text in zip(document.origins, document.lines, strict=False)
            ],
            "files": [{"name": n, "has_preview": has_preview(n)} for n in review.files_of(paper)],
            "decision": decision and msgspec.to_builtins(decision),
            "has_changed": bool(decision and decision.files != seen),
            "is_stale": review.digests(paper) != seen,
        }

    def decide(self, number: int, given: Decide) -> None:
        with self._lock:
            review, paper = self._paper(number)
            if not given.seen == _version(self._seen[number]) == _version(review.digests(paper)):
                raise MismatchError(
                    "This submission has changed since it was marked, so nothing was saved.",
                    advice="Choose Mark again, and look at it anew.",
                )
            if given.action == "withdraw":
                review.withdraw(paper)
            else:
                review.decide(paper, self._seen[number], given.steps, given.total, given.comment)

    def file(self, number: int, file: int) -> tuple[Path, str]:
        """A file is asked for by its place among its paper's, and never by a path."""
        review, paper = self._paper(number)
        if file >= len(names := review.files_of(paper)):
            raise OptionError(f"This submission has no file {file}.")
        return self._root, names[file]

    def export(self, name: str) -> bytes:
        from svmopt._report import marks
        from svmopt._report.spreadsheet import BYTE_ORDER_MARK

        review = self._paper(0)[0]
        if name == "marks.csv":
            return (BYTE_ORDER_MARK + marks.marks_csv(review.decided())).encode()
        if name != "feedback.zip":
            raise unknown("export", name, ["marks.csv", "feedback.zip"])
        content = io.BytesIO()
        with TemporaryDirectory() as folder, zipfile.ZipFile(content, "w") as archive:
            marks.write_pages(review.decided(), review.exercise, Path(folder))
            for page in sorted(Path(folder).iterdir()):
                archive.write(page, page.name, zipfile.ZIP_DEFLATED)
        return content.getvalue()

    def _paper(self, number: int) -> tuple["Review", "Paper"]:
        if (review := self._marked) is None:
            raise OptionError(self._failure or "The class is still being marked.")
        if number >= len(review.papers):
            raise OptionError(f"There is no submission {number}.")
        return review, review.papers[number]

    def _mark(self) -> None:
        try:
            review = svmopt.check(self._root, self._against, progress=self._note)._review
            assert review
            self._seen = [review.digests(paper) for paper in review.papers]
            self._marked = review
        except InputError as error:
            self._failure = str(error)
        except Exception:
            self._failure = "Marking failed. The terminal that runs svmopt has the details."
            if not self._is_closed:
                logging.getLogger("svmopt").exception("Marking failed.")

    def _note(self, done: int, total: int) -> None:
        if self._is_closed:
            raise CancelledError
        self._progress = done, total


def _version(digests: dict[str, str]) -> str:
    return sha256(json.dumps(digests, sort_keys=True).encode()).hexdigest()


def _step(paper: "Paper", step: "MarkedStep", has_evidence: bool) -> dict[str, Any]:
    from svmopt._report.marks import wording

    origin, origins = wording.origin(step), paper.document.origins
    return asdict(step) | {
        "title": wording.TITLES[step.step],
        "message": sentence(step.message) if has_evidence and step.verdict != "correct" else "",
        "mathml": [typeset(line, step.at_fault) for line in step.read_as.splitlines()],
        "evidence": sentence(" ".join(wording.evidence(step))),
        "place": wording.place(paper, step),
        "index": origins.index(origin) if origin and origin in origins else None,
    }
