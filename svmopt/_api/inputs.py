"""The arguments that say which problem is meant, shared by every function that takes data."""

from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypedDict

from svmopt._algebra import Formulation
from svmopt._data import (
    Dataset,
    Kernel,
    Layout,
    Use,
    as_dataset,
    read_data,
    read_like,
    with_unlabelled,
)
from svmopt._errors import DataError, OptionError, option
from svmopt._fitting import Setup, dataset_from_bindings, parsed_kernels, set_up, uses_of
from svmopt._fitting.readings import read_for
from svmopt._model import names_to_score

Form = str | Path

_ABOUT_FILES = ("target", "features", "header", "drop_missing")
_ABOUT_DATA = ("y", "kernel", "scale", "one_hot", "sample_weight", "class_weight", "unlabelled")
_ABOUT_EVERY_FILE = ("header", "drop_missing", "sheet", "index_base")


class Inputs(TypedDict, total=False):
    """The keywords that say which problem is meant. `svmopt.solve` documents them."""

    params: Mapping[str, Any] | None
    kernel: Kernel | str | None
    kernels: str | Sequence[Kernel | str] | None
    scale: bool
    sample_weight: Any
    class_weight: str | Mapping[Any, float] | None
    bind: Mapping[str, Any] | None
    unlabelled: Any
    multiclass: str | None
    target: str | int | None
    features: str | Sequence[str | int] | None
    header: bool | None
    drop_missing: bool
    one_hot: bool
    sheet: str | None
    index_base: int | None


def setup_of(form: Form, X: Any, y: Any, inputs: Inputs) -> Setup:
    return set_up_on(formulation_for(form, inputs), X, y, inputs)


def formulation_for(form: Form, inputs: Inputs) -> Formulation:
    return read_for(form, _names(inputs.get("params")), _names(inputs.get("bind")))


def _names(values: object) -> frozenset[str]:
    return frozenset(map(str, values) if isinstance(values, Mapping) else ())


def set_up_on(formulation: Formulation, X: Any, y: Any, inputs: Inputs) -> Setup:
    """Read the training data, and set the formulation up on them."""
    return set_up(
        formulation,
        dataset_of(X, y, inputs, formulation),
        inputs.get("params"),
        kernel_of(inputs.get("kernel")) if inputs.get("kernel") else None,
        kernels=kernels_of(inputs),
        scale=inputs.get("scale", False),
        class_weight=inputs.get("class_weight"),
        multiclass=inputs.get("multiclass"),
    )


def kernel_of(kernel: Kernel | str | None) -> Kernel:
    return kernel if isinstance(kernel, Kernel) else Kernel(kernel or "linear")


def files_of(inputs: Inputs) -> tuple[Any, ...]:
    """The values that may name a file to read, which no output may overwrite."""
    return (
        inputs.get("sample_weight"),
        inputs.get("unlabelled"),
        *(inputs.get("bind") or {}).values(),
    )


def kernels_of(inputs: Inputs) -> tuple[Kernel, ...] | None:
    kernels = inputs.get("kernels")
    return None if kernels is None else parsed_kernels(kernels)


def dataset_of(X: Any, y: Any, inputs: Inputs, *formulations: Formulation) -> Dataset:
    """Training data for these formulations, from a file, a bundled set or arrays, or none."""
    for name in inputs.keys() - Inputs.__optional_keys__:
        raise TypeError(f"Unknown argument {name!r}. {_advice(name)}")
    if X is None:
        datasets = [dataset_from_bindings(each, inputs.get("bind") or {}) for each in formulations]
        if unused := _given({**inputs, "y": y}, *_ABOUT_FILES, *_ABOUT_EVERY_FILE, *_ABOUT_DATA):
            raise OptionError(f"{option(unused)} is about the data, and there are none.")
        return datasets[0]
    has_targets = any(formulation.task != "outlier" for formulation in formulations)
    dataset = _labelled(X, y, inputs, has_targets, uses_of(*formulations))
    if (unlabelled := inputs.get("unlabelled")) is None:
        return dataset
    return with_unlabelled(dataset, unlabelled, **file_options(inputs))


def file_options(inputs: Inputs) -> dict[str, Any]:
    """The keywords that hold for test and unlabelled files too."""
    return {name: value for name, value in inputs.items() if name in _ABOUT_EVERY_FILE}


def _given(inputs: Mapping[str, Any], *names: str) -> str | None:
    """The first of these keywords that is set."""
    return next((n for n in names if inputs.get(n) is not None and inputs[n] is not False), None)


def _labelled(
    X: Any, y: Any, inputs: Inputs, has_targets: bool, uses: Mapping[str, Use]
) -> Dataset:
    weights, bind = inputs.get("sample_weight"), inputs.get("bind")
    one_hot = inputs.get("one_hot", False)
    if not isinstance(X, str | Path):
        if name := _given(inputs, *_ABOUT_FILES):
            raise OptionError(f"{option(name)} says how to read a file, and X is none.")
        y = y if has_targets else None
        return as_dataset(
            X,
            y,
            sample_weight=weights,
            bind=bind,
            one_hot=one_hot,
            index_base=inputs.get("index_base"),
            uses=uses,
        )
    if y is not None:
        raise OptionError(
            f"A file holds its own targets. Leave out y, and name them with {option('target')}."
        )
    return read_data(
        X,
        target=inputs.get("target"),
        features=inputs.get("features"),
        weights=weights,
        bind=bind,
        one_hot=one_hot,
        has_targets=has_targets,
        uses=uses,
        **file_options(inputs),
    )


def _advice(name: str) -> str:
    """Where an argument belongs that scikit-learn or the command line would take by this name."""
    if name in ("gamma", "degree", "coef0", "width"):
        return f"A kernel's settings go in kernel=svmopt.Kernel(NAME, {name}=VALUE)."
    if nearest := get_close_matches(name, Inputs.__annotations__, n=1):
        return f"Did you mean {nearest[0]}?"
    return f"If it is a parameter of the formulation, write params={{{name!r}: VALUE}}."


def later_data(
    X: Any,
    y: Any,
    layout: Layout | None,
    *,
    has_targets: bool = False,
    bind: Mapping[str, Any] | None = None,
    uses: Mapping[str, Use] | None = None,
    **options: Any,
) -> Dataset:
    """Data to test or predict on, with their columns matched to the training data's.

    `uses` are the names that these rows may have bound data for, and `options` are for a file.
    """
    for name in (name for name in bind or () if name not in (uses or ())):
        needs = f"only {', '.join(uses)}" if uses else "only their features"
        raise OptionError(f"The model has no use for {name} on new samples. It needs {needs}.")
    if not isinstance(X, str | Path):
        return as_dataset(X, y, like=layout, bind=bind, uses=uses)
    assert layout is not None
    return read_like(X, layout, has_targets=has_targets, bind=bind, uses=uses, **options)


def held_out(test: Any, setup: Setup, inputs: Inputs) -> Dataset | None:
    """The test data, which are read before the solve so that a fault in them costs no time."""
    if test is None:
        return None
    if setup.dataset.layout is None:
        raise OptionError(f"{option('test')} needs a model, and a problem without data has none.")
    X, y, bind = (*test, None)[:3] if isinstance(test, tuple) else (test, None, None)
    has_targets, wanted = setup.formulation.task != "outlier", names_to_score(setup)
    dataset = later_data(
        X,
        y,
        setup.dataset.layout,
        has_targets=has_targets,
        bind=bind,
        uses={name: use for name, use in uses_of(setup.formulation).items() if name in wanted},
        **file_options(inputs),
    )
    if has_targets and dataset.targets is None:
        raise DataError("The test data have no targets. For predictions alone, use predict.")
    return dataset
