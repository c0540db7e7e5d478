"""Score a solution's model on test data, and by the metrics that were asked for."""

from collections.abc import Sequence
from dataclasses import replace

from svmopt._algebra import sets
from svmopt._algebra.decision import pieces
from svmopt._data import Dataset
from svmopt._duality import NoDecision
from svmopt._errors import Code, Diagnosis
from svmopt._fitting import Setup, bound_symbols
from svmopt._model.metrics import further_scores
from svmopt._model.quality import quality, rows_to_score
from svmopt._model.solution import Solution


def names_to_score(setup: Setup) -> set[str]:
    """The names whose bound data a test sample may need, as known before the solve."""
    rule = setup.derivation.recovery.rule
    if isinstance(rule, NoDecision):
        return set()
    symbols = {symbol for piece in pieces(rule.form) for symbol in piece.value.symbols}
    symbols |= {s for symbol in symbols for expr in sets.needs(symbol) for s in expr.symbols}
    named = bound_symbols(setup.formulation).items()
    read = {name for name, symbol in named if symbol in symbols}
    return read.union(rule.ranking.within if rule.ranking else ())


def with_training_scores(solution: Solution, setup: Setup, metrics: Sequence[str]) -> Solution:
    predictor, found = solution._predictor, dict(solution.training or {})
    if predictor is None or not (lacking := [name for name in metrics if name not in found]):
        return solution
    rows = rows_to_score(setup.dataset, setup.rows)
    scores = predictor.scores_of_scaled(rows.features, rows.bound)
    return replace(solution, training=found | further_scores(lacking, predictor, scores, rows))


def with_test_scores(
    solution: Solution, dataset: Dataset | None, metrics: Sequence[str] = ()
) -> Solution:
    if dataset is None:
        return solution
    predictor, warnings = solution._predictor, solution.warnings
    if predictor is None:
        return _unused(solution, str(solution._no_model))
    if missing := [name for name in predictor.needs_for_scoring if name not in dataset.bound]:
        return _unused(
            solution,
            f"The model needs {missing[0]} for each of their rows. Bind it to a column that the "
            "training and the test data both have.",
        )
    if dataset.targets is None and predictor.task == "ranking":
        return _unused(solution, "The pairs that were bound are those of the training rows.")
    scores = predictor.scores_of(dataset)
    found = quality(predictor, scores, dataset)
    found |= further_scores((n for n in metrics if n not in found), predictor, scores, dataset)
    notes = [Diagnosis(Code.DATA, note) for note in dataset.warnings]
    return replace(solution, test=found, warnings=[*warnings, *notes])


def _unused(solution: Solution, reason: str) -> Solution:
    warning = Diagnosis(Code.NO_MODEL, f"The test data were not used. {reason}")
    return replace(solution, warnings=[*solution.warnings, warning])
