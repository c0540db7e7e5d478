"""The named formulations. Each is a .tex file here that holds a primal, read like any user's."""

import os
import re
from functools import cache, lru_cache
from pathlib import Path

from svmopt._algebra import Formulation
from svmopt._errors import FileError, OptionError, Place, unknown
from svmopt._files import read_text
from svmopt._notation.reading import NOTHING_GIVEN, Given, read_formulation

_FOLDER = Path(__file__).parent
_STATES_A_PROBLEM = re.compile(r"\n|[<>=≤≥‖|^{$]|\\(min|max|sum)\b|^\s*(min|max)\w*\b.*\s")
# A loop that fits one text many times reads it once.
_read = lru_cache(maxsize=32)(read_formulation)


@cache
def names() -> tuple[str, ...]:
    return tuple(sorted(path.stem for path in _FOLDER.glob("*.tex")))


def load(form: str | Path, given: Given = NOTHING_GIVEN) -> Formulation:
    """The formulation with this name, in this file, or stated by this text."""
    if isinstance(form, Path):
        return _from_file(form, given)
    if not isinstance(form, str):
        raise OptionError(f"A formulation is a name, a path or text, not {type(form).__name__}.")
    if form in names():
        return _named(form)
    if os.path.exists(form):
        return _from_file(Path(form), given)
    if _STATES_A_PROBLEM.search(form):
        return _read(form, given=given)
    if re.search(r"[/\\]|\.[A-Za-z]+$", form):
        return _from_file(Path(form), given)
    raise unknown("formulation", form, names())


@cache
def _named(name: str) -> Formulation:
    return read_formulation((_FOLDER / f"{name}.tex").read_text(encoding="utf-8"), name)


def _from_file(path: Path, given: Given) -> Formulation:
    if not os.path.lexists(path):
        message = "There is no such file. Check the path, or take a name from `svmopt list`."
        raise FileError(message, Place(str(path)))
    return _read(read_text(path), str(path), given)
