"""Read a study, and refuse a wrong one before anything runs."""

import pickle
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from itertools import product
from pathlib import Path
from typing import Annotated, Any, ClassVar

from msgspec import Meta

from svmopt import _catalog
from svmopt._algebra import Formulation
from svmopt._bench.manifest import text_digest
from svmopt._bench.runner import Versions
from svmopt._bench.study.jobs import FoldJob, Method, Protocol, Samples
from svmopt._bench.study.record import StudyManifest
from svmopt._bench.suite import data as entries
from svmopt._bench.suite.grid import form_beside
from svmopt._bench.suite.problems import digest_of
from svmopt._data import read_like, with_unlabelled
from svmopt._duality import NoDecision
from svmopt._errors import DataError, InputError, TooLargeError, unknown
from svmopt._files.toml import (
    Flag,
    Key,
    Table,
    Text,
    number,
    one_of,
    read_toml,
    require_distinct,
    whole,
)
from svmopt._fitting import Options, Setup, bound_symbols, uses_of
from svmopt._fitting.readings import read_for
from svmopt._model import empty_predictor, names_to_score
from svmopt._model.metrics import CHOICES, MEDIAN, possible_metrics, require_metrics
from svmopt._study.experiment import takes_unlabelled
from svmopt._study.grid import Setting
from svmopt._study.validation import folds_of

_MOST_METHODS = 50
_MOST_ROWS = 200_000
_MOST_FITS = 10_000_000
_KERNEL_SETTINGS = ("gamma", "width", "degree", "coef0")

_Value = Annotated[int | float | Text, Meta(description='a number, or text such as "1:100:3:log"')]


class _MethodTable(Table, kw_only=True):
    examples: ClassVar = {"formulation": '"c-svm"'}
    formulation: Text
    name: Text | None = None
    params: dict[str, tuple[_Value, ...]] = {}  # noqa: RUF012
    kernel: tuple[Text, ...] = ()
    gamma: tuple[_Value, ...] = ()
    width: tuple[_Value, ...] = ()
    degree: tuple[_Value, ...] = ()
    coef0: tuple[_Value, ...] = ()
    kernels: Text | None = None
    class_weight: entries.ClassWeight | None = None
    multiclass: entries.Strategy | None = None
    solver: Text = "auto"


class _StoredTable(entries.StoredTable, kw_only=True):
    test: Text | None = None
    unlabelled: Text | None = None


class _StudyTable(Table, kw_only=True):
    examples: ClassVar = {"data": '["sklearn:iris"]', "methods": '["c-svm", "l2-svm"]'}
    data: Key
    methods: tuple[_MethodTable, ...]
    title: Text | None = None
    scale: Flag = False
    outer: Annotated[int, whole(2)] = 5
    inner: Annotated[int, whole(2)] = 3
    repeats: Annotated[int, whole(1)] = 1
    seed: Annotated[int, whole(0, 2**31)] = 0
    metric: tuple[Annotated[str, one_of("metric", CHOICES)], ...] = ()
    label_noise: tuple[Annotated[float, number(0, 1)], ...] = (0.0,)
    tol: Annotated[float, number(1e-16, 0.5)] = 1e-6
    time_limit: Annotated[float, number(1e-3, 1e6)] | None = None
    threads: Annotated[int, whole(1, 1024)] = 1


@dataclass(frozen=True)
class _Entrant:
    """A method, read and expanded."""

    method: Method
    key: Key
    formulation: Formulation
    settings: list[Setting]


@dataclass(frozen=True)
class StudyPlan:
    """A study, checked. `files` are its inputs, which no output may replace."""

    manifest: StudyManifest
    entrants: list[tuple[Method, Key]]
    samples: dict[str, bytes]
    files: list[object]

    def jobs(self) -> list[FoldJob]:
        """A fold at a time, so that a run that is cut short has treated all methods alike."""
        manifest, protocol = self.manifest, Protocol(**self.manifest.protocol)
        cells = product(manifest.label_noise, manifest.data.items(), range(manifest.repeats))
        return [
            FoldJob(method, name, noise, repeat, fold, protocol)
            for noise, (name, entry), repeat in cells
            for fold in range(entry["folds"])
            for method, _ in self.entrants
        ]

    def manifest_with(self, versions: Versions) -> StudyManifest:
        return replace(self.manifest, versions=dict(next(iter(versions.values()))))


def read_study(file: Path) -> StudyPlan:
    top = _read_table(read_toml(file))
    require_distinct((f"{level:g}", top.key["label_noise"]) for level in top.label_noise)
    tables = entries.read_tables(top.data, _StoredTable)
    entrants = _entrants(top, tables)
    sources = entries.sources_of(tables)
    pickles, described, usual, quantiles = {}, {}, [], set[float]()
    notes = [f"{e.method.name}: {note}" for e in entrants for note in e.formulation.notes]
    files: list[object] = [file, *(entrant.formulation.file for entrant in entrants)]
    for source in sources:
        samples = _samples(source, top, entrants)
        setups = [_checked_setup(entrant, source, samples, top) for entrant in entrants]
        samples = _with_folds(_with_test(samples, source.table, setups), source, setups, top)
        pickles[source.name], described[source.name] = pickle.dumps(samples), _described(samples)
        usual += [_usual_metric(setup) for setup in setups]
        quantiles = quantiles or {
            q for e, s in zip(entrants, setups, strict=True) for q in _quantiles(e, s)
        }
        parts = (*(setup.dataset for setup in setups), samples.test or samples.dataset)
        notes += [f"{source.name}: {warning}" for part in parts for warning in part.warnings]
        files += [*source.files, *(_further(source.table, key) for key in ("test", "unlabelled"))]
    metrics = list(top.metric) or [_shared_metric(usual, top.key)]
    protocol = Protocol(
        top.outer, top.inner, top.seed, metrics, top.tol, top.time_limit, top.threads
    )
    if "pinball" in metrics and len(quantiles) > 1:
        shown = ", ".join(f"{tau:g}" for tau in sorted(quantiles)[:5])
        raise top.key.error(
            f"The pinball loss is taken at each model's own quantile, and these differ: {shown}. "
            "Give all methods the same one, or name another metric."
        )
    manifest = StudyManifest(
        title=top.title or file.stem,
        date=datetime.now(UTC).date().isoformat(),
        protocol=asdict(protocol),
        repeats=top.repeats,
        label_noise=list(top.label_noise),
        methods={entrant.method.name: _described_method(entrant) for entrant in entrants},
        data=described,
        versions={},
        notes=list(dict.fromkeys(notes)),
    )
    return StudyPlan(manifest, [(e.method, e.key) for e in entrants], pickles, files)


def _read_table(written: Key) -> _StudyTable:
    """TOML gives a line at the file's end to the last method, so that mistake is named."""
    methods = written["methods"]
    for method in methods.items() if methods.value else ():
        for name in method.value if isinstance(method.value, dict) else ():
            if name in _StudyTable.__struct_fields__:
                raise method[name].error("This is for the whole study. Move it above [[methods]].")
    return written.read(_StudyTable)


def _entrants(top: _StudyTable, tables: list[entries.DataTable]) -> list[_Entrant]:
    """The methods. A study past a limit is refused here, before any data are made or read."""
    folds = sum(entries.count_of([t]) * (1 if _further(t, "test") else top.outer) for t in tables)
    folds *= top.repeats * len(top.label_noise)
    _require_within(top.key, len(top.methods), _MOST_METHODS, "methods")
    _require_within(top.key, folds * len(top.methods), _MOST_ROWS, "outer folds in all")
    bound = sorted({name for table in tables for name in getattr(table, "bind", None) or ()})
    entrants, fits = [], 0
    for table in top.methods:
        with table.key.blamed():
            entrants.append(entrant := _entrant(table, bound))
        count = len(entrant.settings)
        fits += folds * (1 + top.inner * count * (count > 1))
        _require_within(top.key, fits, _MOST_FITS, "fits or more")
    require_distinct(((e.method.name, e.key) for e in entrants), 'Tell them apart with name = "…".')
    return entrants


def _require_within(key: Key, count: int, limit: int, what: str) -> None:
    if count > limit:
        cause = f"The study has {count:,} {what}, and the limit is {limit:,}. Split it."
        raise key.error(TooLargeError(cause))


def _entrant(table: _MethodTable, bound: list[str]) -> _Entrant:
    def listed(values: Sequence[object]) -> str | None:
        """As on the command line, where an item may be a range."""
        return ",".join(map(str, values)) or None

    Options(solver=table.solver)
    form = form_beside(table.key["formulation"])
    formulation = read_for(form, table.params, bound)
    if formulation.task == "outlier":
        raise DataError("A study scores predictions of targets, and this formulation has none.")
    method = Method(
        name=table.name or _usual_name(form, formulation),
        text=formulation.text,
        bound=bound,
        params={name: listed(values) for name, values in table.params.items()},
        kernel=listed(table.kernel),
        kernel_settings={name: listed(getattr(table, name)) for name in _KERNEL_SETTINGS},
        kernels=table.kernels,
        class_weight=table.class_weight,
        multiclass=table.multiclass,
        solver=table.solver,
    )
    return _Entrant(method, table.key, formulation, method.settings(formulation))


def _usual_name(form: str | Path, formulation: Formulation) -> str:
    if isinstance(form, Path):
        return form.stem
    return form if form in _catalog.names() else formulation.title or "as typed"


def _further(table: entries.DataTable, key: str) -> str | None:
    """The source of an entry's test or unlabelled rows, if it has any."""
    source = getattr(table, key, None)
    return source and entries.source_beside(table.key, source)


def _samples(source: entries.DataSource, top: _StudyTable, entrants: list[_Entrant]) -> Samples:
    table, formulations = source.table, [entrant.formulation for entrant in entrants]
    dataset = source.read(True, tuple(uses_of(*formulations).items()))
    known = [name for formulation in formulations for name in bound_symbols(formulation)]
    for name in (name for name in dataset.bound if name not in known):
        raise table.key["bind"].error(unknown("name to bind", name, known))
    if unlabelled := _further(table, "unlabelled"):
        assert isinstance(table, _StoredTable)
        with table.key["unlabelled"].blamed():
            if not any(map(takes_unlabelled, formulations)):
                raise DataError("No method has a use for unlabelled rows.")
            dataset = with_unlabelled(dataset, unlabelled, **entries.file_options(table))
    scale = top.scale if table.scale is None else table.scale
    return Samples(dataset, scale, table.class_weight, table.multiclass)


def _checked_setup(
    entrant: _Entrant, source: entries.DataSource, samples: Samples, top: _StudyTable
) -> Setup:
    """A table with a hole ranks nothing, so each method must take each data set."""
    experiment = entrant.method.experiment(entrant.formulation, samples, top.tol, top.time_limit)
    try:
        for setting in {setting.kernel.name: setting for setting in entrant.settings}.values():
            setup = experiment.setup(setting.parameters, setting.kernel)
        if isinstance(rule := setup.derivation.recovery.rule, NoDecision):
            raise DataError(f"There is no model to score. {rule.reason}")
        require_metrics(top.metric, setup)
        if any(top.label_noise) and not (setup.classes or "auc" in possible_metrics(setup)):
            raise DataError("label_noise changes classes, and these targets are real values.")
    except InputError as error:
        cause = f"{entrant.method.name} on {source.name}: {error}"
        raise entrant.key.error(type(error)(cause)) from None
    return setup


def _with_test(samples: Samples, table: entries.DataTable, setups: list[Setup]) -> Samples:
    if (source := _further(table, "test")) is None:
        return samples
    assert isinstance(table, _StoredTable)
    assert samples.dataset.layout is not None
    uses = {
        name: use
        for setup in setups
        for name, use in uses_of(setup.formulation).items()
        if name in names_to_score(setup)
    }
    with table.key["test"].blamed():
        test = read_like(source, samples.dataset.layout, uses=uses, **entries.file_options(table))
        if test.targets is None:
            raise DataError("The test data have no targets.")
    return replace(samples, test=entries.of_classes(test, table))


def _with_folds(
    samples: Samples, source: entries.DataSource, setups: list[Setup], top: _StudyTable
) -> Samples:
    """All methods get the same outer folds, stratified if any of them has classes."""
    lead = next((setup for setup in setups if setup.classes), setups[0])
    count = len(lead.rows)
    training = count if samples.test else count - -(-count // top.outer)
    if training < top.inner or (count < top.outer and not samples.test):
        cause = f"{count} rows are too few for {top.outer} outer and {top.inner} inner folds."
        raise source.table.key.error(DataError(cause))
    if samples.test:
        return samples
    repeats = (folds_of(lead, top.outer, top.seed + repeat) for repeat in range(top.repeats))
    return replace(samples, held_out=[[fold.held_out for fold in folds] for folds in repeats])


def _quantiles(entrant: _Entrant, setup: Setup) -> Iterator[float]:
    for setting in entrant.settings:
        tau = empty_predictor(replace(setup, parameters=setting.parameters)).quantile
        yield MEDIAN if tau is None else round(tau, 9)


def _usual_metric(setup: Setup) -> str:
    """The score that suits a method on a data set, as `sweep` would judge it."""
    possible = possible_metrics(setup)
    unsuited = {"pinball"} if empty_predictor(setup).quantile is None else set()
    usual = ("accuracy", "pinball", "mse", "pairs")
    return next(name for name in usual if name in set(possible) - unsuited)


def _shared_metric(usual: list[str], key: Key) -> str:
    firsts = set(usual)
    if len(firsts) > 1:
        raise key.error(
            f"The methods and data sets are of different tasks, whose usual scores are "
            f'{", ".join(sorted(firsts))}. Name one for all, as in metric = "auc", or split them.'
        )
    return firsts.pop()


def _described(samples: Samples) -> dict[str, Any]:
    dataset = samples.dataset
    parts = (digest_of(part) for part in (dataset, dataset.unlabelled, samples.test) if part)
    folds = [rows.tolist() for rows in samples.held_out[0]] if samples.held_out else []
    options = {name: getattr(samples, name) for name in ("scale", "class_weight", "multiclass")}
    return {
        "n": dataset.n_samples,
        "d": dataset.n_features,
        "folds": len(folds) or 1,
        "options": _given(options),
        "digest": text_digest(repr([*parts, folds])),
    }


def _described_method(entrant: _Entrant) -> dict[str, Any]:
    method, searched = entrant.method, dict[str, dict[Any, None]]()
    for setting in entrant.settings:
        for name, value in setting.values.items():
            searched.setdefault(name, {})[value] = None
    options = {name: getattr(method, name) for name in ("kernels", "class_weight", "multiclass")}
    return {
        "formulation": method.text,
        "searched": {name: list(values) for name, values in searched.items()},
        "options": _given(options | {"solver": method.solver != "auto" and method.solver}),
    }


def _given(options: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value}
