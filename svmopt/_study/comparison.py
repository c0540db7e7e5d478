"""Several formulations on the same data."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import combinations
from typing import Any

from svmopt._algebra import Formulation
from svmopt._data import Kernel
from svmopt._errors import InputError, OptionError, option, unknown
from svmopt._model.metrics import require_metrics
from svmopt._study.agreement import Agreement, agreement, decision_of
from svmopt._study.experiment import Experiment
from svmopt._study.matching.match import Match, match
from svmopt._study.outcome import Outcome, outcome_of, refusal
from svmopt._study.validation import CrossValidation, folds_of


@dataclass(frozen=True, eq=False)
class NamedExperiment:
    name: str
    experiment: Experiment
    params: Mapping[str, Any]


@dataclass(frozen=True, eq=False)
class DataComparison:
    """A comparison on data. `agreements` is keyed by two formulations' positions, from 0.

    `folds` is 0 without cross-validation.
    """

    data: str
    folds: int
    seed: int
    outcomes: Sequence[Outcome]
    agreements: Mapping[tuple[int, int], Agreement]
    match: Match | None


def parameters_by_formulation(
    params: Mapping[str, Any], formulations: Sequence[Formulation]
) -> list[dict[str, Any]]:
    """Each formulation's parameters. `C` is for all that have one, and `2:C` for the second."""
    shares: list[dict[str, Any]] = [{} for _ in formulations]
    having = {str(n): f.parameters for n, f in enumerate(formulations, start=1)}
    for key in sorted(params, key=lambda key: ":" in str(key)):
        number, colon, name = (part.strip() for part in str(key).rpartition(":"))
        if colon and number not in having:
            raise OptionError(
                f"{key} names no formulation. They are numbered from 1 to {len(having)}, as in "
                f"{option('params', {f'2:{name}': 1})}."
            )
        among = {number: having[number]} if colon else having
        if not (owners := [n for n, names in among.items() if name in names]):
            what = f"parameter of formulation {number}:" if colon else "parameter"
            raise unknown(what, name, (known for names in among.values() for known in names))
        for owner in owners:
            shares[int(owner) - 1][name] = params[key]
    return shares


def compare_on_data(
    experiments: Sequence[NamedExperiment],
    kernel: Kernel,
    cv: int | None,
    seed: int,
    metrics: Sequence[str],
    matched: Sequence[str],
    report: Callable[[str], None],
) -> DataComparison:
    """Solve each formulation. The second is solved at the values found for those `matched`."""
    setups = []
    for place, named in enumerate(experiments):
        defaults = named.experiment.formulation.defaults
        guesses = {name: defaults.get(name, 0.5) for name in matched if place}
        with _named_in_errors(named):
            setups.append(named.experiment.setup({**guesses, **named.params}, kernel))
            require_metrics(metrics, setups[-1])
    # All are scored on the same folds, stratified if any of them has classes.
    folds = folds_of(next((s for s in setups if s.classes), setups[0]), cv, seed)
    found, outcomes, decisions, first = None, [], [], None
    for named, setup in zip(experiments, setups, strict=True):
        experiment, parameters = named.experiment, setup.parameters
        if matched and first is not None:
            found = match(first, experiment, parameters, matched, kernel, report)
            parameters = {**parameters, **found.values}
        try:
            with _named_in_errors(named):
                trial = experiment.solve(parameters, kernel)
        except InputError as error:
            if found is None:
                raise
            outcomes.append(refusal(parameters, kernel, error))
            decisions.append(None)
            continue
        first = first or trial
        outcomes.append(outcome_of(trial, kernel, CrossValidation(experiment, folds, metrics)))
        decisions.append(decision_of(trial, experiment.dataset.features))
        report(f"[{len(outcomes)}/{len(experiments)}] {named.name}: {trial.solution.status}")
    pairs = combinations(range(len(experiments)), 2)
    agreements = {(a, b): agreement(decisions[a], decisions[b]) for a, b in pairs}
    return DataComparison(
        experiments[0].experiment.description, len(folds), seed, outcomes, agreements, found
    )


@contextmanager
def _named_in_errors(named: NamedExperiment) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise type(error)(f"{named.name}: {error.message}", error.place) from None
