"""`assign`."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from svmopt._classroom import OwnData, Rubric, SetExercise, read_class_list, read_exercise
from svmopt._duality import derive
from svmopt._errors import FileError, Place, unknown
from svmopt._files import make_folder, read_text, write_text
from svmopt._marking.exercise import Samples, read_claim
from svmopt._marking.exercise.small_problem import SmallProblem
from svmopt._report import lecture
from svmopt._report.assignment import Handout, summary
from svmopt._report.marks import SHEET_FORMATS
from svmopt._report.page import latex, markdown
from svmopt._report.spreadsheet import BYTE_ORDER_MARK, as_csv
from svmopt._report.terminal import printable, showable

_LONGEST_NAME = 60


@dataclass(frozen=True)
class Sheet:
    """One student's files, and the `code` of their own data, if they have any."""

    student: str
    code: str | None
    sheet: str
    key: str


@dataclass(frozen=True)
class Assignment:
    """What `assign` returns.

    Attributes
    ----------
    sheets : tuple of Sheet
        For each `student`, the paths of their `sheet` and its `key`, and their data's `code`.
    table : str
        The path of the table with everybody's data and solution.
    """

    sheets: tuple[Sheet, ...]
    table: str

    def to_json(self) -> dict[str, Any]:
        """The attributes, as plain dictionaries and lists."""
        return json.loads(json.dumps(asdict(self)))

    def __repr__(self) -> str:
        sheets, keys = (Path(path).parent for path in (self.sheets[0].sheet, self.sheets[0].key))
        count = f"{len(self.sheets)} sheet{'s' * (len(self.sheets) > 1)}"
        return showable(
            printable(f"{count} to hand out: {sheets}\nFor the teacher: {keys} and {self.table}")
        )


def assign(
    exercise: str | Path,
    students: str | Path | Iterable[str],
    output: str | Path,
    *,
    format: str = "latex",
) -> Assignment:
    """Write a sheet for each student, and a worked key to each.

    Parameters
    ----------
    exercise : str or Path
        An exercise file. A catalog name or a problem's file sets only its dual.
    students : str, Path or list of str
        A file with a name on each line, or a table with headings; or the names themselves.
    output : str or Path
        The folder for `sheets/`, `key/` and `key.csv`. No file that differs is overwritten.
    format : {"latex", "markdown"}, default "latex"

    Returns
    -------
    Assignment

    Examples
    --------
    >>> import pathlib, tempfile, svmopt
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     exercise = pathlib.Path(folder, "exercise.toml")
    ...     _ = exercise.write_text('against = "hard-margin"\\ndata = { points = 3 }')
    ...     (sheet,) = svmopt.assign(exercise, ["s01"], folder).sheets
    ...     svmopt.check(sheet.key, against=exercise).verdict
    'correct'
    """
    if format not in SHEET_FORMATS:
        raise unknown("format", str(format), SHEET_FORMATS)
    names, suffix = read_class_list(students), SHEET_FORMATS[format]
    files, sheets, rows = {}, [], []
    for handout, stem in zip(_handouts(read_exercise(exercise), names), _stems(names), strict=True):
        sheet, key = (Path(output, folder, stem + suffix) for folder in ("sheets", "key"))
        page = handout.key()
        files[sheet] = handout.sheet(format)
        files[key] = (
            latex.write(page) if format == "latex" else markdown.write(page, markdown.NOTEBOOK)
        ) + "\n"
        sheets.append(Sheet(handout.student, handout.code, str(sheet), str(key)))
        solution = summary(handout.problem) if handout.problem else {}
        rows.append(
            {"student": handout.student, "sheet": sheet.name, "code": handout.code, **solution}
        )
    _write_new(files)
    table = Path(output, "key.csv")
    write_text(table, BYTE_ORDER_MARK + as_csv([list(rows[0]), *(row.values() for row in rows)]))
    return Assignment(tuple(sheets), str(table))


def _handouts(exercise: SetExercise, names: Sequence[str]) -> Iterator[Handout]:
    formulation, data = exercise.formulation, exercise.data
    lecturer = lecture.Lecturer.of(derive(formulation), "index", {})
    required = Rubric.of(exercise.points, exercise.require, exercise.steps).required
    claims = [read_claim(claim, formulation) for claim in exercise.show]
    taken: set[Samples] = set()
    for name in names:
        code, samples = None, data
        if isinstance(data, OwnData):
            code = data.code_for(name, formulation, exercise.parameters, taken)
            taken.add(samples := data.samples(code, formulation))
        problem = (
            SmallProblem(lecturer.derivation, samples, exercise.parameters)
            if isinstance(samples, Samples)
            else None
        )
        yield Handout(lecturer, name, exercise.question, required, claims, problem, code)


def _stems(names: Sequence[str]) -> Iterator[str]:
    """A file's name for each student, distinct even where case is ignored."""
    taken: set[str] = set()
    for number, name in enumerate(names, 1):
        stem = "-".join(re.findall(r"\w+", name))[:_LONGEST_NAME]
        while not stem or stem.casefold() in taken:
            stem += f"-{number}"
        taken.add(stem.casefold())
        yield stem


def _write_new(files: Mapping[Path, str]) -> None:
    """A sheet that differs may have been handed out, or filled in, so nothing is written then."""
    for path, text in files.items():
        if os.path.lexists(path) and read_text(path) != text:
            cause = "This file exists with other contents, and is not overwritten."
            raise FileError(cause, Place(str(path)), "Write to a new folder, or delete it.")
    for path, text in files.items():
        make_folder(path.parent)
        write_text(path, text)
