"""Make a data set from a training file, from a test file laid out like it, or from arrays."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from svmopt._data import doubts, roles
from svmopt._data.arrays import as_targets, raw_arrays, require_filled
from svmopt._data.bound import bound_array, find_side_data, located
from svmopt._data.cells import is_word
from svmopt._data.column_matching import matched
from svmopt._data.columns import Column, Columns, find_column
from svmopt._data.dataset import Dataset, Layout, Use
from svmopt._data.extraction import SideData, extract
from svmopt._data.libsvm import kernel_columns
from svmopt._data.one_hot import text_columns
from svmopt._data.raw import FileOptions, RawData, Targets
from svmopt._data.sources import open_source
from svmopt._errors import InputError, Place, option


def read_data(
    source: str | Path,
    *,
    target: Column | None = None,
    features: Columns | None = None,
    weights: Any = None,
    bind: Mapping[str, Any] | None = None,
    header: bool | None = None,
    drop_missing: bool = False,
    one_hot: bool = False,
    sheet: str | None = None,
    index_base: int | None = None,
    has_targets: bool = True,
    uses: Mapping[str, Use] | None = None,
) -> Dataset:
    """Read training data from a file, "-" for standard input, "sklearn:NAME" or "toy:NAME".

    `weights` and the values of `bind` are columns or a file, as text, or else arrays.
    `has_targets` says whether the formulation takes any, and `uses` what it takes each name for.
    """
    expected = [target] if isinstance(target, str) and is_word(target) else []
    options = FileOptions(header, sheet, index_base, expected)
    raw = open_source(source, options)
    require_filled(raw)
    side = find_side_data(raw, weights, bind, uses or {})
    taken = side.taken
    declined = isinstance(target, str) and target.lower() == "none" and target not in raw.names
    column = None if declined else roles.choose_target(raw, target, features, taken, has_targets)
    chosen = roles.choose_features(raw, features, column, taken)
    if kernel := kernel_columns(raw) if chosen is None else None:
        raw, chosen = replace(raw, notes=(*raw.notes, "a precomputed kernel")), kernel
    layout = _layout(raw, chosen, column, side, one_hot, options)
    targets = _targets(raw, layout) if has_targets and not declined else None
    dataset = _with_points(extract(raw, layout, targets, side, drop_missing), raw, bind)

    warnings = doubts.about_labels(raw, dataset)
    if features is None:
        warnings += doubts.about_features(raw, dataset)
    if target is None and column is not None and has_targets:
        warnings += doubts.about_target(raw, column, chosen or ())
    if sheet is not None and not raw.is_sheet:
        warnings.append(f"{raw.origin} is no workbook, so {option('sheet')} does not apply to it.")
    return replace(dataset, is_kernel_file=bool(kernel)).warned(*warnings)


def _layout(
    raw: RawData,
    features: tuple[int, ...] | None,
    target: int | None,
    side: SideData,
    one_hot: bool,
    options: FileOptions,
) -> Layout:
    base = raw.index_base if options.index_base is None else int(options.index_base)
    layout = Layout(
        raw.format, raw.width, base, raw.names, features, target, side.columns, side.groups
    )
    encoded = text_columns(raw, layout.feature_positions) if one_hot else []
    return replace(layout, categories=dict.fromkeys(encoded, ()))


def read_like(
    source: str | Path,
    layout: Layout,
    *,
    header: bool | None = None,
    drop_missing: bool = False,
    sheet: str | None = None,
    index_base: int | None = None,
    has_targets: bool = True,
    bind: Mapping[str, Any] | None = None,
    uses: Mapping[str, Use] | None = None,
) -> Dataset:
    """Read a test or prediction file as the training data were read.

    The targets are None if the file has none, or if `has_targets` says that they are not wanted.
    With `uses`, only those names are read from the columns that training bound.
    """
    if index_base is None and (layout.format == "libsvm" or layout.index_base == 0):
        index_base = layout.index_base
    options = FileOptions(header, sheet, index_base, layout.feature_names, is_later=True)
    raw = open_source(source, options)
    is_open = index_base is None and raw.format == "libsvm" and raw.index_base == 1
    if is_open and raw.width < (width := len(layout.feature_positions)):
        warning = (
            f"{raw.origin} has neither the index 0 nor {width}, so it may count from 0 or from 1. "
            f"It is read from 1. To settle it, give {option('index_base', 0)} or 1."
        )
        raw = replace(raw, warnings=(*raw.warnings, warning))
    side = find_side_data(raw, None, bind, uses or {})
    raw, layout = matched(raw, layout, True, side.columns)
    layout = _rebound(layout, side, uses)
    targets = _targets(raw, layout) if has_targets else None
    if targets is None or targets.missing.all():
        targets, layout = None, replace(layout, target=None)
    return extract(raw, layout, targets, side, drop_missing)


def _rebound(layout: Layout, side: SideData, uses: Mapping[str, Use] | None) -> Layout:
    """What is bound anew takes the place of a column that training bound."""
    wanted = (name for name in layout.bound if uses is None or name in uses)
    bound = {name: layout.bound[name] for name in wanted if name not in side.arrays}
    return replace(layout, bound=bound | side.columns, groups=(*layout.groups, *side.groups))


def as_dataset(
    X: Any,
    y: Any = None,
    *,
    sample_weight: Any = None,
    bind: Mapping[str, Any] | None = None,
    one_hot: bool = False,
    index_base: int | None = None,
    like: Layout | None = None,
    uses: Mapping[str, Use] | None = None,
) -> Dataset:
    """A checked copy of a caller's arrays. Text in place of an array names a column of `X`.

    With the training data's layout as `like`, the columns are matched to its features.
    """
    raw: RawData = raw_arrays(X, "X", origin="X")
    if y is not None and not isinstance(y, str):
        raw = replace(raw, own_targets=as_targets(y, raw.height))
    grouped = dict.fromkeys(like.groups if like else (), Use("groups", (0,)))
    side = find_side_data(raw, sample_weight, bind, uses or grouped)
    column = find_column(raw, y) if isinstance(y, str) else None
    if like is None:
        chosen = roles.choose_features(raw, None, column, side.taken)
        layout = _layout(raw, chosen, column, side, one_hot, FileOptions(index_base=index_base))
    else:
        raw, layout = matched(raw, like, False, side.columns)
        layout = replace(_rebound(layout, side, uses), target=column)
    dataset = extract(raw, layout, _targets(raw, layout), side, drop_missing=False)
    return _with_points(dataset, raw, bind)


def read_bound(bind: Mapping[str, Any], uses: Mapping[str, Use]) -> dict[str, Any]:
    """The bound arrays of a problem without data, where text can only name a file."""
    sources = {
        name: Path(given) if isinstance(given, str) else given for name, given in bind.items()
    }
    return {
        name: bound_array(given, name, uses.get(name, Use())) for name, given in sources.items()
    }


def with_unlabelled(dataset: Dataset, source: Any, **options: Any) -> Dataset:
    """Add rows without targets, laid out as the data are. A file takes `read_like`'s options."""
    assert dataset.layout is not None
    if isinstance(source, str | Path):
        rows = read_like(source, dataset.layout, has_targets=False, **options)
    else:
        try:
            rows = as_dataset(source, like=dataset.layout)
        except InputError as error:
            raise error.at(Place("The unlabelled rows")) from None
    description = f"{dataset.description}; {rows.n_samples} unlabelled"
    return replace(dataset, unlabelled=rows, description=description).warned(*rows.warnings)


def _with_points(dataset: Dataset, raw: RawData, bind: Mapping[str, Any] | None) -> Dataset:
    """Read each file of further points as a test file is read, to match its columns."""
    assert dataset.layout is not None
    for name, given in (bind or {}).items():
        if name not in dataset.bound:
            points = read_like(located(raw, given), dataset.layout, has_targets=False)
            dataset = replace(dataset, bound={**dataset.bound, name: points.features})
            dataset = dataset.warned(*points.warnings)
    return dataset


def _targets(raw: RawData, layout: Layout) -> Targets | None:
    return raw.own_targets if layout.target is None else raw.targets(layout.target)
