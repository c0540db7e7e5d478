"""The problems of a suite: formulations × data × kernels × parameters."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from math import prod
from os.path import isfile
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta

from svmopt import _catalog
from svmopt._algebra import Formulation
from svmopt._bench.jobs import SuiteProblem
from svmopt._bench.suite.data import DataSource, DataTable, count_of, read_tables, sources_of
from svmopt._bench.suite.problems import count_problems, prepare, problems_of
from svmopt._data import Kernel
from svmopt._errors import InputError, TooLargeError, unknown
from svmopt._files.toml import Key, Table, Text, number, one_of, require_distinct
from svmopt._fitting import parameter_values

_MOST_SOLVES = 200_000
_SCALE = ("gamma", "width")
_KERNEL_KEYS = {
    "linear": (),
    "rbf": _SCALE,
    "poly": (*_SCALE, "degree", "coef0"),
    "sigmoid": (*_SCALE, "coef0"),
    "laplacian": _SCALE,
    "precomputed": (),
}

_Parameter = Annotated[float, number(0, 1e300)]
_KernelSetting = Annotated[
    str | Annotated[float, number(-1e15, 1e15)],
    Meta(description='a number from -1e+15 to 1e+15, or a word such as "scale"'),
]


class Axes(Table, kw_only=True):
    """What formulations are crossed with. A formulation's own replace those of the suite."""

    data: Key | None = None
    kernels: Key | None = None
    params: dict[str, Key] = {}  # noqa: RUF012


class FormulationTable(Axes, kw_only=True):
    source: Text
    name: Text | None = None


class _KernelTable(Table, kw_only=True):
    name: Annotated[str, one_of("kernel", _KERNEL_KEYS)]
    gamma: tuple[_KernelSetting, ...] = ()
    width: tuple[_KernelSetting, ...] = ()
    degree: tuple[_KernelSetting, ...] = ()
    coef0: tuple[_KernelSetting, ...] = ()


@dataclass
class Grid:
    """A suite's problems, and each distinct data set of theirs, pickled, under its digest.

    `left_out` says which combinations are no problem, such as l1-svm with a kernel. `files` are
    the inputs, which no output may replace. `notes` are the guesses made in reading the data.
    """

    problems: list[SuiteProblem] = field(default_factory=list)
    samples: dict[str, bytes] = field(default_factory=dict)
    left_out: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    notes: dict[str, None] = field(default_factory=dict)


@dataclass(frozen=True)
class _Block:
    """One formulation, with the lists that it is crossed with."""

    name: str
    key: Key
    formulation: Formulation
    data: list[DataTable]
    kernels: tuple[_KernelTable, ...]
    values: dict[str, list[float]]

    @property
    def size(self) -> int:
        """How many combinations there are, which is known without making any."""
        kernels = sum(
            prod(len(getattr(table, name)) or 1 for name in _KERNEL_KEYS[table.name])
            for table in self.kernels
        )
        return count_of(self.data) * kernels * prod(map(len, self.values.values()))


def read_grid(top: Axes, formulations: Sequence[FormulationTable], solves_each: int) -> Grid:
    """A formulation, data set or kernel that is in no problem is a mistake, and is refused."""
    blocks, grid = _blocks(top, formulations), Grid()

    def require_room(problems: int, at_least: str = "") -> None:
        if (count := solves_each * problems) > _MOST_SOLVES:
            cause = f"The suite has {at_least}{count:,} solves, and the limit is {_MOST_SOLVES:,}."
            raise top.key["formulations"].error(TooLargeError(f"{cause} Split it."))

    require_room(sum(block.size for block in blocks))
    sources: dict[int, list[DataSource]] = {}
    used = {""}  # the name of the default kernel's key, which is not in the file
    refusals: dict[tuple[str, str, str], InputError] = {}
    for block in blocks:
        if id(block.data) not in sources:
            sources[id(block.data)] = sources_of(block.data)
        own, kernels = sources[id(block.data)], _kernels(block.kernels)
        grid.files += [block.formulation.file or "", *(file for s in own for file in s.files)]
        for source, (label, key, kernel) in product(own, kernels):
            keys, earlier = (block.key.name, source.table.key.name, key.name), None
            columns = {"formulation": block.name, "data": source.name, "kernel": label}
            dataset = source.read(block.formulation.task != "outlier")
            grid.notes |= dict.fromkeys(f"{source.name}: {note}" for note in dataset.warnings)
            for values in _combinations(block):
                try:
                    setup = prepare(block.formulation, dataset, source.table, values, kernel)
                    count = len(grid.problems) + count_problems(setup)
                    if solves_each * count <= _MOST_SOLVES:
                        found = problems_of(setup, columns, grid.samples)
                        grid.problems += [replace(problem, earlier=earlier) for problem in found]
                except InputError as error:
                    reason = f"{block.name} on {source.name}, {label} kernel: {error}"
                    grid.left_out.append(reason)
                    refusals.setdefault(keys, type(error)(reason))
                else:
                    require_room(count, "at least ")
                    used, earlier = used.union(keys), values
    for keys, refusal in refusals.items():
        if unused := [name for name in keys if name not in used]:
            raise Key(None, " with ".join(unused), top.key.file).error(refusal)
    grid.left_out = list(dict.fromkeys(grid.left_out))
    return grid


def _blocks(top: Axes, formulations: Sequence[FormulationTable]) -> list[_Block]:
    blocks, tables = [], {}
    for own in formulations:
        if (data := own.data or top.data) is None:
            raise own.key.error('It has no data. Add a line such as data = ["sklearn:iris"].')
        if data.name not in tables:
            tables[data.name] = read_tables(data)
        with own.key["source"].blamed():
            formulation = _catalog.load(form_beside(own.key["source"]))
        _require_parameters(own.params, formulation.parameters)
        values = _values(own.key, formulation, top.params | own.params)
        kernels = (own.kernels or top.kernels or Key("linear")).read(tuple[_KernelTable, ...])
        name = own.name or own.source
        blocks.append(_Block(name, own.key, formulation, tables[data.name], kernels, values))
    require_distinct(((b.name, b.key) for b in blocks), 'Tell them apart with name = "…".')
    _require_parameters(top.params, [n for b in blocks for n in b.formulation.parameters])
    return blocks


def form_beside(source: Key) -> str | Path:
    """A catalog name, a file beside the suite, or the problem's own text."""
    path = source.beside(source.value)
    is_file = isfile(path) or path.suffix in (".tex", ".txt", ".md")
    is_name = source.value in _catalog.names()
    return path if is_file and not is_name else source.value


def _require_parameters(params: dict[str, Key], known: Collection[str]) -> None:
    for name, key in params.items():
        if name not in known:
            raise key.error(unknown("parameter", name, known))


def _values(key: Key, formulation: Formulation, given: dict[str, Key]) -> dict[str, list[float]]:
    """The values of those parameters that the formulation has."""
    names, lists = formulation.parameters, {}
    for name in (name for name in names if name in given):
        numbers = [(item.read(_Parameter), item) for item in given[name].items()]
        require_distinct((f"{value:.15g}", item) for value, item in numbers)
        lists[name] = [value for value, _ in numbers]
    if unset := [name for name in names if name not in lists and name not in formulation.defaults]:
        raise key.error(f"{unset[0]} has no default. Add params = {{ {unset[0]} = [1] }}.")
    return lists


def _combinations(block: _Block) -> Iterator[dict[str, float]]:
    for values in product(*block.values.values()):
        yield parameter_values(block.formulation, dict(zip(block.values, values, strict=True)))


def _kernels(tables: Sequence[_KernelTable]) -> list[tuple[str, Key, Kernel]]:
    """Each kernel with its label, such as "rbf gamma=1", and its key."""
    found = []
    for table in tables:
        item = table.key
        # A label is stored with the results, and has the settings in the file's order.
        names = [name for name in item.value if name != "name"] if item.value != table.name else []
        for name in (name for name in names if name not in _KERNEL_KEYS[table.name]):
            raise item[name].error(f"The {table.name} kernel has no {name}.")
        for values in product(*(getattr(table, name) for name in names)):
            settings = dict(zip(names, map(_int_if_whole, values), strict=True))
            label = " ".join([table.name, *(f"{name}={value}" for name, value in settings.items())])
            with item.blamed():
                found.append((label, item, Kernel(table.name, **settings)))
    require_distinct((label, item) for label, item, _ in found)
    return found


def _int_if_whole(value: Any) -> Any:
    return int(value) if isinstance(value, float) and value.is_integer() else value
