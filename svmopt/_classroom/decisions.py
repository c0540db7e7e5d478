"""A teacher's decisions on a class: the file that keeps them, and the marks that they lead to."""

import json
import os
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from hashlib import sha256
from itertools import zip_longest
from pathlib import Path
from typing import Annotated

import msgspec

from svmopt._algebra import Formulation
from svmopt._classroom.document import Document, Student
from svmopt._classroom.originals import digest
from svmopt._classroom.submission import MarkedStep, Paper, Submission
from svmopt._errors import FormatError, OptionError, Place, unknown
from svmopt._files import MIB, decoded, on_disk, read_bytes, write_text

VERSION = 1

_CHANGED = "It has changed since the teacher's decision, which is therefore not applied."
_ELSEWHERE = "The teacher's decision on it is for {}, and is not applied here."
_RESCALED = "The teacher's points were out of another number, and keep their share of it."
_DECIDED = "Marked by the teacher."
_ADVICE = "Restore it from a copy, or move it away to mark without the decisions."
# Points that are shown to two decimals are typed back so.
_ROUNDING = 0.005


class Points(msgspec.Struct, frozen=True):
    points: Annotated[float, msgspec.Meta(ge=0)]
    out_of: Annotated[float, msgspec.Meta(gt=0)]

    def share_of(self, out_of: float) -> float:
        return out_of if self.points >= self.out_of else self.points * (out_of / self.out_of)


class Decision(msgspec.Struct, frozen=True, kw_only=True):
    """Points for some `steps` of one answer, or a `total` that stands for them all.

    `files` has the SHA-256 of each of the student's files, as the teacher saw them.
    """

    exercise: str
    student: str
    file: str
    files: dict[str, str]
    steps: dict[str, Points] = {}
    total: Points | None = None
    comment: str = ""
    time: str = ""


class _Versioned(msgspec.Struct):
    version: int


class _File(_Versioned):
    decisions: list[Decision]


@dataclass(frozen=True)
class Review:
    """The marker's papers, and the decisions on them that are kept beside the folder or zip `root`.

    Without a `root` the answers are no class, and have no decisions.
    """

    root: Path | None
    exercise: str
    papers: Sequence[Paper]
    students: Sequence[Student]

    @property
    def file(self) -> Path:
        assert self.root
        return decisions_file(self.root)

    def decided(self, seen: Sequence[Mapping[str, str]] = ()) -> list[Paper]:
        """The papers with the decisions applied. Their digests, if `seen`, are not taken again."""
        stored = read_decisions(self.file) if self.root else []
        pairs = zip_longest(self.papers, seen) if stored else ()
        return [self._with_decision(*pair, stored) for pair in pairs] or list(self.papers)

    def decision_on(self, paper: Paper, stored: Sequence[Decision]) -> Decision | None:
        """One on its file, or else on a file that its student has since replaced."""
        student, file = paper.submission.student, self.relative(paper.submission.file)
        own = [decision for decision in stored if decision.exercise == self.exercise]
        replaced = (d for d in own if d.student == student and not self._is_marked(d.file))
        return next((d for d in own if d.file == file), None) or next(replaced, None)

    def files_of(self, paper: Paper) -> list[str]:
        """The names of its student's files within `root`, the main one first."""
        document, name = paper.document, paper.submission.student
        its = (s for s in self.students if s.name == name and _holds(s, document))
        attachments = [attachment for student in its for attachment in student.attachments]
        names = (document.name, *sorted(document.used), *attachments)
        return list(dict.fromkeys(map(self.relative, names)))

    def digests(self, paper: Paper) -> dict[str, str]:
        assert self.root
        return {_composed(name): digest(self.root, name) for name in self.files_of(paper)}

    def relative(self, name: str) -> str:
        assert self.root
        prefix = "" if self.root == Path() else f"{self.root.as_posix()}/"
        return name.replace(os.sep, "/").removeprefix(prefix)

    def decide(
        self,
        paper: Paper,
        seen: Mapping[str, str],
        steps: Mapping[str, float],
        total: float | None,
        comment: str,
    ) -> None:
        """Store a decision on the files with the digests `seen`, in place of any earlier one."""
        submission = paper.submission
        worth = {step.step: step.out_of for step in submission.steps if step.out_of}
        for name in steps.keys() - worth.keys():
            raise unknown("step with points", name, worth)
        decision = Decision(
            exercise=self.exercise,
            student=submission.student,
            file=self.relative(submission.file),
            files=dict(seen),
            steps={name: _points(points, worth[name]) for name, points in steps.items()},
            total=None if total is None else _points(total, submission.out_of),
            comment=comment.strip(),
            time=datetime.now(UTC).isoformat(timespec="seconds"),
        )
        self._store(paper, [decision])

    def withdraw(self, paper: Paper) -> None:
        self._store(paper, [])

    def _store(self, paper: Paper, new: Sequence[Decision]) -> None:
        stored = read_decisions(self.file)
        old = self.decision_on(paper, stored)
        kept = _File(VERSION, [*(decision for decision in stored if decision is not old), *new])
        write_text(self.file, json.dumps(msgspec.to_builtins(kept), indent=2) + "\n")

    def _is_marked(self, file: str) -> bool:
        return any(self.relative(paper.submission.file) == file for paper in self.papers)

    def _with_decision(
        self, paper: Paper, seen: Mapping[str, str] | None, stored: Sequence[Decision]
    ) -> Paper:
        submission, decision = paper.submission, self.decision_on(paper, stored)
        if decision is None:
            others = [d.exercise for d in stored if d.file == self.relative(submission.file)]
            submission = replace(
                submission, notes=(*submission.notes, *map(_ELSEWHERE.format, others))
            )
        elif decision.files != (seen or self.digests(paper)):
            message = f"{_CHANGED} {submission.message}".strip()
            submission = replace(submission, decision="changed", needs_review=True, message=message)
        else:
            submission = _applied(decision, submission)
        return Paper(submission, paper.document)


def class_root(answers: Sequence[str | Path]) -> Path | None:
    """The one folder or zip that is marked, or else the folder that all the answers lie in."""
    paths = [Path(answer) for answer in answers if os.path.exists(answer)]
    if len(paths) < len(answers):
        return None
    if len(paths) == 1 and (paths[0].is_dir() or paths[0].suffix.lower() == ".zip"):
        # One student's folder may be marked again alone.
        is_part = decisions_file(paths[0].parent).exists() and not decisions_file(paths[0]).exists()
        return paths[0].parent if is_part else paths[0]
    folders = {path.parent for path in paths}
    return folders.pop() if len(folders) == 1 else None


def decisions_file(root: Path) -> Path:
    """It lies outside the class's folder or zip, where no student can hand one in."""
    return Path(f"{os.path.abspath(root)}.decisions.json")


def exercise_name(formulation: Formulation, question: str | None) -> str:
    """What tells decisions on different exercises apart, if one class answers several."""
    typed = f"the problem {sha256(formulation.text.strip().encode()).hexdigest()[:8]}"
    name = Path(formulation.file).name if formulation.file else typed
    return name if question is None else f"{name}, question {question}"


def read_decisions(file: Path) -> list[Decision]:
    if not os.path.lexists(file):
        return []
    place = Place(str(file))
    try:
        document = json.loads(decoded(read_bytes(on_disk(file), 64 * MIB)))
        if (version := msgspec.convert(document, _Versioned).version) != VERSION:
            cause = f"The decisions have version {version}, and this svmopt reads {VERSION}."
            raise FormatError(cause, place, "Upgrade svmopt.")
        return msgspec.convert(document, _File).decisions
    except (json.JSONDecodeError, msgspec.ValidationError) as error:
        raise FormatError(f"The file of decisions is damaged: {error}.", place, _ADVICE) from None


def _holds(student: Student, document: Document) -> bool:
    return any(own.name == document.name for own in student.documents)


def _composed(name: str) -> str:
    return unicodedata.normalize("NFC", name)


def _points(points: float, out_of: float) -> Points:
    if not 0 <= points <= out_of + _ROUNDING:
        raise OptionError(f"The points must be from 0 to {round(out_of, 2):g}, not {points:g}.")
    return Points(out_of if points >= out_of - _ROUNDING else points, out_of)


def _applied(decision: Decision, submission: Submission) -> Submission:
    steps = tuple(_decided_step(step, decision) for step in submission.steps)
    points = sum(step.points or 0.0 for step in steps)
    pending = sum((step.out_of for step in steps if step.points is None), 0.0)
    given = [(decision.steps.get(step.step), step.out_of) for step in steps]
    wrong = [
        step.step
        for step in steps
        if step.verdict == "incorrect" or (step.points is not None and step.points < step.out_of)
    ]
    if decision.total:
        points, pending = decision.total.share_of(submission.out_of), 0.0
        given = [(decision.total, submission.out_of)]
    points, pending = round(points, 6), round(pending, 6)
    is_short = decision.total.points < decision.total.out_of if decision.total else bool(wrong)
    verdict = "incorrect" if is_short else "undecided" if pending else "correct"
    first = submission.first_wrong_step if submission.first_wrong_step in wrong else None
    notes = [f"The teacher says: {decision.comment}"] * bool(decision.comment)
    notes += [_RESCALED] * any(own and abs(own.out_of - now) > 1e-9 for own, now in given)
    return replace(
        submission,
        verdict=verdict,
        first_wrong_step=(first or next(iter(wrong), None)) if is_short else None,
        score=None if verdict == "undecided" else round(points / submission.out_of, 6),
        points=points,
        pending=pending,
        needs_review=bool(pending),
        message=submission.message if pending else _DECIDED,
        steps=steps,
        notes=(*notes, *submission.notes),
        decision="applied",
        comment=decision.comment,
    )


def _decided_step(step: MarkedStep, decision: Decision) -> MarkedStep:
    """The marker's evidence stays only where the teacher agrees that the step is at fault."""
    if (given := decision.steps.get(step.step)) is None or not step.out_of:
        return replace(step, message=_DECIDED) if decision.total and step.points is None else step
    points = given.share_of(step.out_of)
    if points < step.out_of and step.verdict in ("incorrect", "missing"):
        return replace(step, points=points)
    verdict = "incorrect" if points < step.out_of else "correct"
    place = step.file, step.cell, step.line
    return MarkedStep(
        step.step, verdict, *place, step.read_as, _DECIDED, points=points, out_of=step.out_of
    )
