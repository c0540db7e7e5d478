"""The `data` of a suite: files, bundled sets and generators."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from itertools import product
from math import prod
from os.path import isfile
from typing import Annotated, Any, ClassVar

import numpy as np
from msgspec import Meta

from svmopt._bench import generators
from svmopt._data import Classes, Dataset, Use, as_dataset, read_data
from svmopt._errors import TooLargeError
from svmopt._files.toml import Flag, Key, Table, Text, number, one_of, require_distinct, whole
from svmopt._fitting import STRATEGIES

_MOST_NUMBERS = 250_000_000
_MOST_NUMBERS_IN_ALL = 1_000_000_000
_AXES = ("n", "d", "seed", "separation", "classes", "noise")
_GENERATORS = {"gaussians": ("separation", "classes"), "regression": ("noise",)}
_BUILT_IN = ("sklearn:", "toy:")

_Columns = tuple[Annotated[int | Text, Meta(description="a column's name or number")], ...]
ClassWeight = Annotated[dict | Text, Meta(description="text in quotes, or a table")]
Strategy = Annotated[str, one_of("strategy", STRATEGIES)]


class DataTable(Table, kw_only=True):
    """The keys that stored and generated data share."""

    name: Text | None = None
    scale: Flag | None = None
    class_weight: ClassWeight | None = None
    multiclass: Strategy | None = None


class StoredTable(DataTable, kw_only=True):
    source: Text
    classes: tuple[Any, ...] = ()
    target: _Columns = ()
    features: _Columns = ()
    weights: _Columns = ()
    bind: dict[str, _Columns] | None = None
    header: Flag | None = None
    drop_missing: Flag = False
    one_hot: Flag = False
    sheet: Text | None = None
    index_base: Annotated[int, whole(0, 1)] | None = None


class _GeneratedTable(DataTable, kw_only=True):
    examples: ClassVar = {"n": "[10, 100]", "d": "[10, 100]"}
    generator: Annotated[str, one_of("generator", _GENERATORS)]
    n: tuple[Annotated[int, whole(2)], ...]
    d: tuple[Annotated[int, whole(1)], ...]
    seed: tuple[Annotated[int, whole(0)], ...] = ()
    separation: tuple[Annotated[float, number(0, 1e9)], ...] = ()
    classes: tuple[Annotated[int, whole(2)], ...] = ()
    noise: tuple[Annotated[float, number(0, 1e9)], ...] = ()


@dataclass(frozen=True)
class DataSource:
    """One data set of a suite.

    `read` is told whether targets are wanted and, in pairs, the use of each bound name.
    """

    name: str
    table: DataTable
    read: Callable[..., Dataset]
    files: tuple[str, ...] = ()


def read_tables(data: Key, stored: type[StoredTable] = StoredTable) -> list[DataTable]:
    """The entries as written. `count_of` says how many data sets `sources_of` would make."""
    return [
        item.read(
            _GeneratedTable
            if isinstance(item.value, dict) and "generator" in item.value
            else stored
        )
        for item in data.items()
    ]


def count_of(tables: list[DataTable]) -> int:
    return sum(prod(map(len, _grid(table).values())) for table in tables)


def sources_of(tables: list[DataTable]) -> list[DataSource]:
    sources, numbers = [], 0
    for table in tables:
        if isinstance(table, StoredTable):
            sources.append(_stored(table))
            continue
        assert isinstance(table, _GeneratedTable)
        numbers += sum(table.n) * sum(table.d) * count_of([table]) // len(table.n) // len(table.d)
        if max(table.n) * max(table.d) > _MOST_NUMBERS or numbers > _MOST_NUMBERS_IN_ALL:
            cause = f"n × d may be at most {_MOST_NUMBERS:,}, and {_MOST_NUMBERS_IN_ALL:,} in all."
            raise table.key.error(TooLargeError(cause))
        sources += _generated(table)
    require_distinct(((s.name, s.table.key) for s in sources), 'Tell them apart with name = "…".')
    return sources


def _stored(table: StoredTable) -> DataSource:
    def spelled(columns: _Columns) -> str:
        """The columns with commas between, or the path of a file beside the suite."""
        text = ",".join(map(str, columns))
        return str(table.key.beside(text)) if isfile(table.key.beside(text)) else text

    source = source_beside(table.key, table.source)
    columns = {"target": table.target, "features": table.features, "weights": table.weights}
    reading: dict[str, Any] = {name: spelled(given) for name, given in columns.items() if given}
    bind = {name: spelled(given) for name, given in (table.bind or {}).items()}
    reading |= {"bind": bind, "one_hot": table.one_hot, **file_options(table)}

    @cache
    def read(has_targets: bool, uses: tuple[tuple[str, Use], ...] = ()) -> Dataset:
        has_targets = has_targets or bool(table.classes)
        with table.key.blamed():
            dataset = read_data(source, has_targets=has_targets, uses=dict(uses), **reading)
        return of_classes(dataset, table)

    files = (source, reading.get("weights", ""), *bind.values())
    return DataSource(table.name or table.source, table, read, files)


def file_options(table: StoredTable) -> dict[str, Any]:
    """How the entry's file is read, and any further file of its rows."""
    return {
        name: getattr(table, name) for name in ("header", "drop_missing", "sheet", "index_base")
    }


def source_beside(key: Key, source: str) -> str:
    return source if source.startswith(_BUILT_IN) else str(key.beside(source))


def of_classes(dataset: Dataset, table: StoredTable) -> Dataset:
    """The rows of the classes that the entry keeps."""
    if not table.classes:
        return dataset
    with table.key["classes"].blamed():
        classes = Classes.of(dataset.targets)
        kept = [classes.index(label) for label in table.classes]
    assert dataset.targets is not None
    return dataset.take(np.isin(classes.indices(dataset.targets), kept))


def _grid(table: DataTable) -> dict[str, tuple[float, ...]]:
    """The lists that a generator's entry crosses."""
    names = _AXES if isinstance(table, _GeneratedTable) else ()
    return {name: values for name in names if (values := getattr(table, name))}


def _generated(table: _GeneratedTable) -> list[DataSource]:
    """A data set for each combination of the numbers."""
    grid = _grid(table)
    for name in grid.keys() - {"n", "d", "seed", *_GENERATORS[table.generator]}:
        raise table.key[name].error(f"The {table.generator} generator has no {name}.")
    if max(table.classes, default=0) > min(table.n):
        raise table.key["classes"].error("There are more classes than samples.")
    title, sources = table.name or table.generator, []
    for values in product(*grid.values()):
        settings = dict(zip(grid, values, strict=True))
        name = " ".join([title, *(f"{key}={value:.15g}" for key, value in settings.items())])
        draw = partial(getattr(generators, table.generator), **{"seed": 0, **settings})
        sources.append(DataSource(name, table, partial(_drawn, draw)))
    return sources


def _drawn(draw: Callable[[], generators.Samples], has_targets: bool, uses: object = ()) -> Dataset:
    features, targets = draw()
    return as_dataset(features, targets if has_targets else None)
