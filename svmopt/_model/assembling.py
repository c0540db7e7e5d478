"""Build the predictor from the conclusions of a setup's programs."""

from collections.abc import Sequence
from dataclasses import replace

from svmopt._algebra.decision import negated
from svmopt._duality import Decision, NoDecision
from svmopt._errors import NoModelError
from svmopt._fitting import Setup
from svmopt._model.compiling import formula_of, thresholds_of
from svmopt._model.conclusion import Conclusion
from svmopt._model.predictor import Predictor
from svmopt._model.sharing import with_shared_vectors

_ONLY_FOR_TWO = {"ranking": "ranks two classes", "reject": "may reject a sample"}


def assembled(setup: Setup, conclusions: Sequence[Conclusion]) -> Predictor:
    """Raises `NoModelError`, with the reason, if there is none."""
    rule = setup.derivation.recovery.rule
    if isinstance(rule, NoDecision):
        raise NoModelError(rule.reason)
    for conclusion in conclusions:
        if conclusion.point is None:
            status = conclusion.solution.status
            raise NoModelError(f"There is no model, because the solve ended as {status}.")
    if setup.strategy and rule.use in _ONLY_FOR_TWO:
        raise NoModelError(
            f"The decision function {_ONLY_FOR_TWO[rule.use]}, so it cannot vote among more "
            "classes. Use data with two."
        )
    empty, form = empty_predictor(setup), rule.form
    solved = [conclusion.solved for conclusion in conclusions if conclusion.solved]
    if rule.thresholds:
        thresholds, sign = thresholds_of(rule, solved[0])
        empty, form = replace(empty, thresholds=thresholds), form if sign > 0 else negated(form)
    machines = tuple(conclusion.machine for conclusion in conclusions if conclusion.machine)
    if machines and not setup.parts and form is rule.form:
        return _sharing(replace(empty, machines=machines), setup)
    step = len(setup.parts) or 1
    contests = (solved[start : start + step] for start in range(0, len(solved), step))
    formulas = tuple(formula_of(form, own, setup.parameters) for own in contests)
    return _sharing(replace(empty, formulas=formulas), setup)


def _sharing(predictor: Predictor, setup: Setup) -> Predictor:
    """With each support vector of the model's own kernel held once."""
    if any(part.pool.appended for part in setup.parts):
        return predictor  # Each problem numbers its further points in its own way.
    nodes = (node for formula in predictor.formulas for node in formula.walk())
    own = [n.machine for n in nodes if n.machine and n.kernel == setup.kernel and not n.name]
    features = setup.pool.below(setup.dataset.features)
    shared = with_shared_vectors([*predictor.machines, *own], features)
    return replace(
        predictor,
        machines=tuple(shared.get(machine, machine) for machine in predictor.machines),
        formulas=tuple(formula.replacing(shared) for formula in predictor.formulas),
    )


def empty_predictor(setup: Setup) -> Predictor:
    """All of the predictor that is known before the solve."""
    libsvm, rule = setup.formulation.libsvm, setup.derivation.recovery.rule
    ranking = rule.ranking if isinstance(rule, Decision) else None
    return Predictor(
        rule.use if isinstance(rule, Decision) else setup.formulation.task,
        setup.kernel,
        (),
        setup.classes,
        setup.strategy,
        setup.scaling,
        setup.dataset.layout,
        libsvm.svm_type if libsvm else None,
        quantile=_quantile(rule, setup) if isinstance(rule, Decision) else None,
        descending=bool(ranking and ranking.descending),
        within=ranking.within if ranking else (),
    )


def _quantile(rule: Decision, setup: Setup) -> float | None:
    """τ, from a pinball loss's slopes cτ and c(τ − 1). The count of samples cancels."""
    values = [slope.scalar for slope in rule.pinball]
    if not values or None in values:
        return None
    numbers = [
        float(v.subs({s: setup.parameters.get(s.name, 1) for s in v.free_symbols}))
        for v in values
        if v is not None
    ]
    low, high = sorted(numbers)
    return high / (high - low) if low <= 0 <= high and low < high else None
