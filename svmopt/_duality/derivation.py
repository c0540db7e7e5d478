"""The stages, in order."""

from dataclasses import replace

from svmopt._algebra import Formulation
from svmopt._duality.decision import decision_of
from svmopt._duality.dual import conjugate_dual, dual
from svmopt._duality.epigraph import epigraph
from svmopt._duality.kernel import kernel_dual, kernel_symbol
from svmopt._duality.kkt import kkt
from svmopt._duality.lagrangian import lagrangian
from svmopt._duality.naming import UnusedLetters
from svmopt._duality.recovery import recovery
from svmopt._duality.saddle import saddle_of
from svmopt._duality.stationarity import stationarity
from svmopt._duality.steps import Assumption, Derivation, Obstacle
from svmopt._duality.wolfe import wolfe_dual


def derive(formulation: Formulation) -> Derivation:
    if formulation.parts:
        return of_parts(formulation, tuple(map(derive, formulation.parts)))
    smooth = epigraph(formulation)
    problem = smooth.problem
    unused = UnusedLetters(problem)
    relaxed = lagrangian(problem, unused)
    gradients = stationarity(relaxed, problem.variables)
    conditions = kkt(relaxed, gradients, smooth.implied)
    saddle = saddle_of(relaxed, problem.variables)
    reduced, divisors = (
        conjugate_dual(relaxed, problem, unused)
        if isinstance(saddle, Obstacle)
        else dual(saddle, relaxed, problem.sign, unused)
    )
    kernel = kernel_symbol(problem, unused)
    return Derivation(
        formulation=formulation,
        epigraph=smooth,
        lagrangian=relaxed,
        stationarity=gradients,
        wolfe_dual=wolfe_dual(problem, relaxed, conditions, saddle),
        dual=reduced,
        kernel_dual=kernel_dual(reduced, kernel, unused),
        kkt=conditions,
        recovery=recovery(formulation, smooth, relaxed, reduced, kernel),
        assumptions=_strongest(smooth.assumptions + divisors),
    )


def of_parts(formulation: Formulation, parts: tuple[Derivation, ...]) -> Derivation:
    """The derivation of a model, from those of its problems."""
    rule = decision_of(formulation, [part.epigraph for part in parts])
    whole = replace(parts[0].recovery, rule=rule, decision=None, expanded_decision=None)
    return replace(parts[0], formulation=formulation, recovery=whole, parts=parts)


def _strongest(assumptions: tuple[Assumption, ...]) -> tuple[Assumption, ...]:
    """One for each quantity: the strict ones come last, and replace the others."""
    return tuple({(a.value, a.where): a for a in assumptions}.values())
