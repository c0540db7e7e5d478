"""A marked answer as the user sees it."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from svmopt._classroom.document import Document


@dataclass(frozen=True)
class MarkedStep:
    """One step of a submission, such as its Lagrangian.

    Attributes
    ----------
    step, verdict : str
        The step's name, and "correct", "follows", "incorrect", "missing" or "undecided".
    file, cell, line : optional
        Where it stands. In a notebook, `line` counts within the cell. Both count from 1.
    read_as, message, slip : str
        How it was read, what is wrong, and the kind of mistake, if any.
    counterexample : dict
        Names and small numbers, as text, at which the two sides disagree.
    points, out_of : float
        `points` is None if the step is undecided.
    at_fault : str
        The term of `read_as` that is wrong, if one can be named.
    """

    step: str
    verdict: str
    file: str | None = None
    cell: int | None = None
    line: int | None = None
    read_as: str = ""
    message: str = ""
    slip: str | None = None
    counterexample: dict[str, str] = field(default_factory=dict)
    points: float | None = None
    out_of: float = 0.0
    at_fault: str = ""


@dataclass(frozen=True)
class Submission:
    """One marked answer.

    Attributes
    ----------
    file, student : str
        Its main file, and whose it is.
    verdict, first_wrong_step : str
        "correct", "incorrect" or "undecided"; and a step's name, or None.
    score : float or None
        points / out_of, and None while the verdict is undecided.
    points, pending, out_of : float
        Earned, waiting for a person to decide, and the total.
    needs_review : bool
        Whether something is undecided or unread, or no step was found.
    message : str
        What kept the submission as a whole from being marked.
    steps : tuple of MarkedStep
        All seven, in order, and then "numbers" and "show" where they apply.
    notes, left_out : tuple of str
        Remarks that cost no marks, and the lines of mathematics that were not marked.
    decision : str or None
        "applied" if a teacher's decision is in these marks, or "changed" if it is not, because
        the files have changed since.
    comment : str
        The teacher's comment.
    """

    file: str
    student: str
    verdict: str
    first_wrong_step: str | None
    score: float | None
    points: float
    pending: float
    out_of: float
    needs_review: bool
    message: str
    steps: tuple[MarkedStep, ...]
    notes: tuple[str, ...]
    left_out: tuple[str, ...]
    decision: str | None = None
    comment: str = ""


class Paper(NamedTuple):
    """A submission, with the text that it marks."""

    submission: Submission
    document: Document


@dataclass(frozen=True)
class Mistake:
    """A kind of mistake (`slip`) at a `step`, and the `count` of submissions that made it."""

    step: str
    slip: str | None
    count: int


def mistakes(submissions: Iterable[Submission]) -> tuple[Mistake, ...]:
    """The mistakes, commonest first. A step that only follows from a slip is not one."""
    counts = Counter(
        (step.step, "left out" if step.verdict == "missing" else step.slip)
        for submission in submissions
        for step in submission.steps
        if step.verdict == "incorrect" or (step.verdict == "missing" and step.out_of > 0)
    )
    return tuple(Mistake(*mistake, count) for mistake, count in counts.most_common())
