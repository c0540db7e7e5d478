"""`check` and `template`."""

import json
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from numbers import Integral, Real
from pathlib import Path
from typing import TYPE_CHECKING, Any

from svmopt._errors import FileError, OptionError, Place, unknown
from svmopt._files import make_folder, require_writable, write_text
from svmopt._pool import borrowed_worker
from svmopt._report.terminal import showable

# The rest is imported late, so that the marker's process can import at the same time.
if TYPE_CHECKING:
    from svmopt._classroom import Mistake, Review, Submission

File = str | Path

_LONGEST_TIME_LIMIT = 1e6


@dataclass(frozen=True)
class Marks:
    r"""What `check` returns. It prints as the report of the terminal.

    Attributes
    ----------
    submissions : tuple of Submission
        Each answer's verdict, points and steps.
    mistakes : tuple of Mistake
        Each kind of mistake and how many made it, the commonest first.
    passed_over : tuple of str
        The files that are no part of anybody's answer.

    Examples
    --------
    >>> import svmopt
    >>> marks = svmopt.check(r"\[ w = \sum_i \alpha_i y_i x_i \]", against="hard-margin")
    >>> marks.verdict, marks.mistakes[-1]
    ('incorrect', Mistake(step='dual', slip='left out', count=1))
    >>> list(marks.to_json())
    ['verdict', 'submissions', 'mistakes', 'passed_over']
    """

    submissions: tuple["Submission", ...]
    mistakes: tuple["Mistake", ...]
    passed_over: tuple[str, ...]
    _text: str = field(compare=False)
    _review: "Review | None" = field(default=None, compare=False)

    @property
    def verdict(self) -> str:
        """It is "incorrect" if any submission is, "correct" if all are, and else "undecided"."""
        verdicts = {submission.verdict for submission in self.submissions}
        return next((v for v in ("incorrect", "undecided") if v in verdicts), "correct")

    def to_json(self) -> dict[str, Any]:
        """The verdict and the attributes, as plain dictionaries and lists."""
        public = asdict(replace(self, _review=None))
        for submission in (one for one in public["submissions"] if one["decision"] is None):
            del submission["decision"], submission["comment"]
        attributes = {name: value for name, value in public.items() if name[0] != "_"}
        return json.loads(json.dumps({"verdict": self.verdict, **attributes}))

    def __repr__(self) -> str:
        return showable(self._text)


def check(
    answers: File | Iterable[File],
    against: File,
    *,
    question: str | int | None = None,
    preamble: File | None = None,
    require: str | Iterable[str] | None = None,
    rubric: Mapping[str, float | str] | File | None = None,
    hints: bool = False,
    time_limit: float = 30.0,
    workers: int | None = None,
    progress: Callable[[int, int], None] | None = None,
    csv: File | None = None,
    html: File | None = None,
    gradescope: File | None = None,
) -> Marks:
    r"""Mark derivations of a dual: find the first wrong step, and prove that it is wrong.

    Parameters
    ----------
    answers : str, Path or list of them
        Files, folders, zips, or an answer's own text.
    against : str or Path
        The problem that was set: a catalog name, a file or its text. Or an exercise file, ending
        in .toml, whose keys the options here override.
    question : str or int, optional
        The number or the heading of the part to mark. By default the part nearest to `against`.
    preamble : str or Path, optional
        A file of the course's macros, which apply to every answer.
    require : str or list of str, optional
        The steps that cost marks if left out, or "all" or "none". By default the steps that the
        rubric gives points, or else the dual and what an exercise asks for.
    rubric : dict, str or Path, optional
        Points by step, or a TOML file of them. By default the steps share 100 points equally.
    hints : bool, default False
        Point at each slip, and give the answer in no output.
    time_limit : float, default 30
        Seconds for each file. One that takes longer is undecided.
    workers : int, optional
        Processes to mark with. By default one for every six files, up to the number of cores or 8.
    progress : callable, optional
        Called after each file, as `progress(done, total)`.
    csv : str or Path, optional
        A file to write, with a row for each submission.
    html : str or Path, optional
        A folder to write, with a page for each submission.
    gradescope : str or Path, optional
        A JSON file to write for Gradescope. All of `answers` is then one student's.

    Returns
    -------
    Marks

    Examples
    --------
    This dual has lost the ½ of its quadratic term.

    >>> import svmopt
    >>> answer = r'''\[ \max_\alpha \sum_i \alpha_i
    ...     - \sum_{i,j} \alpha_i \alpha_j y_i y_j x_i^T x_j
    ...     \quad \text{s.t.} \quad \sum_i \alpha_i y_i = 0, \quad 0 \le \alpha_i \le C \]'''
    >>> (submission,) = svmopt.check(answer, against="c-svm").submissions
    >>> submission.verdict, submission.first_wrong_step, submission.points
    ('incorrect', 'dual', 0.0)
    """
    given = _listed(answers, alone=gradescope is not None)
    _require_limits(time_limit, workers)
    with borrowed_worker(preload=("svmopt._classroom",)) as worker:
        worker.start()
    from svmopt import _classroom as classroom
    from svmopt._report import marks
    from svmopt._report.spreadsheet import BYTE_ORDER_MARK

    task = classroom.read_exercise(against)
    formulation, preamble = task.formulation, preamble or task.preamble
    points = task.points if rubric is None else rubric
    scheme = classroom.Rubric.of(points, task.require if require is None else require, task.steps)
    macros = "" if preamble is None else classroom.read_preamble(preamble)
    named = (against, preamble, rubric, *task.files)
    own = [file for file in named if isinstance(file, File) and os.path.isfile(file)]
    outputs = {".csv": csv, ".json": gradescope}
    excluded = [*own, *filter(None, outputs.values())]
    students, passed_over = classroom.gather(given, excluded, alone=gradescope is not None)
    _prepare_outputs(html, outputs, [*own, *given])

    documents = [replace(d, student=s.name) for s in students for d in s.documents]
    exercise = classroom.Exercise(
        formulation.text,
        formulation.file,
        macros,
        scheme.required,
        task.question if question is None else str(question),
        task.show,
        task.data,
        task.parameters,
    )
    seconds = min(float(time_limit), _LONGEST_TIME_LIMIT)
    found = iter(classroom.mark_all(documents, exercise, seconds, workers, progress))
    papers = []
    for student in students:
        papers += classroom.assess(student, [next(found) for _ in student.documents], scheme, hints)
    name = classroom.exercise_name(formulation, exercise.question)
    root = classroom.class_root(given) if gradescope is None else None
    review = classroom.Review(root, name, classroom.with_shared_sheets_noted(papers), students)
    papers = review.decided()

    if gradescope is not None:
        papers = [classroom.as_one(papers, scheme)]
        write_text(gradescope, json.dumps(marks.gradescope_results(papers[0]), indent=2) + "\n")
    if csv is not None:
        write_text(csv, BYTE_ORDER_MARK + marks.marks_csv(papers))
    if html is not None:
        marks.write_pages(papers, formulation.title or "Deriving the dual", Path(html))
    submissions = tuple(paper.submission for paper in papers)
    mistakes = classroom.mistakes(submissions)
    return Marks(submissions, mistakes, tuple(passed_over), marks.class_text(papers), review)


def template(form: File, *, format: str = "latex") -> str:
    """Make a blank answer sheet, whose comments tell `check` where each step is.

    Parameters
    ----------
    form : str or Path
        The problem to set: a catalog name, a file or its text.
    format : {"latex", "markdown"}, default "latex"

    Returns
    -------
    str

    Examples
    --------
    >>> import svmopt
    >>> "% svmopt: dual" in svmopt.template("c-svm")
    True
    """
    from svmopt import _catalog, _duality
    from svmopt._marking import require_markable
    from svmopt._report import lecture, marks

    if format not in marks.SHEET_FORMATS:
        raise unknown("format", str(format), marks.SHEET_FORMATS)
    derivation = _duality.derive(require_markable(_catalog.load(form)))
    return marks.template(lecture.Lecturer.of(derivation, "index", {}), format)


def _listed(answers: File | Iterable[File], alone: bool) -> list[Any]:
    if isinstance(answers, str | bytes) or not isinstance(answers, Iterable):
        return [answers]
    given = list(answers)
    if alone and len(given) > 1:
        raise OptionError("Gradescope takes one student's result. Name one file, folder or zip.")
    return given


def _require_limits(time_limit: object, workers: object) -> None:
    if not isinstance(time_limit, Real) or not float(time_limit) > 0:
        raise OptionError(f"The time limit must be a positive number of seconds, not {time_limit}.")
    if workers is not None and (not isinstance(workers, Integral) or int(workers) < 1):
        raise OptionError(f"The number of workers must be a whole number from 1, not {workers}.")


def _prepare_outputs(
    folder: File | None, files: Mapping[str, File | None], inputs: list[File]
) -> None:
    """Refuse bad outputs before marking. One of another type may be an answer, named by a slip."""
    if folder is not None:
        make_folder(folder)
        require_writable(Path(folder, "index.html"))
    for suffix, path in files.items():
        if path is not None:
            require_writable(path, *inputs)
            if Path(path).exists() and Path(path).suffix.lower() != suffix:
                message = f"This is not a {suffix} file, and is not overwritten. Name one."
                raise FileError(message, Place(str(path)))
