"""The JSON that each route takes. No value that passes these types can name a file."""

import re
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field

from svmopt._errors import OptionError, unknown

MOST_POINTS = 1000

Label = bool | int | float | str
Rows = list[Any]
# A data set that svmopt itself holds.
Bundled = Annotated[str, Meta(pattern=r"\A(toy|sklearn):[\w:]+\Z")]


class Request(Struct, forbid_unknown_fields=True, kw_only=True):
    def keywords(self) -> dict[str, Any]:
        """The fields that were given."""
        values = ((name, getattr(self, name)) for name in self.__struct_fields__)
        return {name: value for name, value in values if value is not None}


class Form(Request):
    form: str


class Derive(Form):
    notation: Literal["index", "matrix"] = "index"
    rename: dict[str, str] | None = None
    step: str | None = None


class Compare(Request):
    forms: tuple[str, str]


class Kernel(Request):
    name: str = "linear"
    gamma: float | str | None = None
    degree: int | None = None
    coef0: float | None = None
    width: float | None = None


class Solve(Form):
    X: Rows | Bundled | None = None
    y: list[Label] | None = None
    params: dict[str, float | str] | None = None
    kernel: Kernel | str | None = None
    kernels: list[Kernel | str] | str | None = None
    scale: bool | None = None
    sample_weight: list[float] | None = None
    class_weight: dict[str, float] | str | None = None
    bind: dict[str, Rows | float] | None = None
    unlabelled: Rows | None = None
    multiclass: str | None = None
    target: int | str | None = None
    features: list[int | str] | str | None = None
    one_hot: bool | None = None
    solver: str | None = None
    side: str | None = None
    tol: float | None = None
    polish: bool | None = None
    exact: bool | None = None
    time_limit: float | None = None
    test: (
        Annotated[list[Rows | dict[str, Rows] | None], Meta(min_length=2, max_length=3)]
        | Bundled
        | None
    ) = None
    bounds: bool | None = None
    metric: list[str] | str | None = None


class Explore(Request):
    """`view` is left, right, bottom and top. `own` has the bound data to draw f for."""

    problem: Solve
    view: tuple[float, float, float, float]
    own: dict[str, Any] = field(default_factory=dict)


class Table(Request):
    """A bundled `source`, or else the `content` of a file, in base64."""

    source: Bundled | None = None
    name: str = "table"
    content: bytes = b""
    target: str = ""
    features: str = ""
    drop_missing: bool = False
    one_hot: bool = False


class Check(Request):
    answers: list[str] | str
    against: str
    question: int | str | None = None
    require: list[str] | str | None = None
    rubric: dict[str, float | str] | None = None
    hints: bool | None = None
    time_limit: float | None = None


class Answer(Request):
    """What a student has typed for each step. `form` counts only if no exercise is set."""

    form: str = "c-svm"
    student: Annotated[str, Meta(max_length=200)] = ""
    steps: dict[str, str] = field(default_factory=dict)
    hints: bool = False


class Decide(Request):
    """`seen` is the paper's `version`, so that points never go to files that nobody looked at."""

    seen: str
    action: Literal["save", "withdraw"] = "save"
    steps: dict[str, float] = field(default_factory=dict)
    total: float | None = None
    comment: Annotated[str, Meta(max_length=10_000)] = ""


def never_a_path(form: str) -> str:
    """A catalog name as it is, and anything else with a line break, which makes it a text."""
    from svmopt import _catalog

    if form in _catalog.names():
        return form
    if not form.strip():
        raise OptionError("The problem is empty. Write one, or choose one from the catalog.")
    if re.fullmatch(r"[\w.:/~-]+", form):
        raise unknown("formulation", form[:80], _catalog.names())
    return f"{form}\n"
