"""The back end that solves in fractions."""

from collections.abc import Iterator
from fractions import Fraction
from math import prod

import numpy as np

from svmopt._algebra import FEATURE, SAMPLE
from svmopt._backends.exact.centring import centred
from svmopt._backends.exact.pivoting import minimise, without_exact
from svmopt._backends.exact.program import by_name, constraint_rows, gradient_rows
from svmopt._backends.interface import Instance, Request
from svmopt._duality import Dual, Obstacle
from svmopt._errors import UnsupportedError
from svmopt._evaluate import Binding, Evaluator, Point, in_fractions

MAX_SAMPLES = 100
MAX_FEATURES = 50
MAX_UNKNOWNS = 300

_GUESS_DIGITS = 9


class ExactBackend:
    """Solves the dual, which is a quadratic program even where the primal is none.

    Its points hold Fractions, and solve the problem whose data are `in_fractions`.
    """

    name = "exact"

    def sides(self, instance: Instance) -> tuple[str, ...]:
        return ("dual",)

    def refusal(self, instance: Instance, side: str) -> UnsupportedError | None:
        cause = next(_obstacles(instance), None)
        return UnsupportedError(cause, advice=without_exact()) if cause else None

    def suits(self, instance: Instance, as_fallback: bool) -> bool:
        return False

    def offers(self, request: Request, side: str) -> Iterator[Point]:
        if point := solve_exactly(request.instance, request.start):
            yield point


def solve_exactly(instance: Instance, near: Point | None = None) -> Point | None:
    """The optimum, if there is one. `near` saves work, and picks among optimal multipliers."""
    dual = _dual(instance)
    assert isinstance(dual, Dual)
    problem, rational = dual.problem, in_fractions(instance.binding)
    zeros = [Fraction()] * _unknowns(dual, rational)
    origin = Evaluator(rational, Point(by_name(zeros, problem.variables, rational)))
    rows = [r for c in problem.constraints for r in constraint_rows(c, problem.variables, origin)]
    gradient = gradient_rows(problem.objective * problem.sign, problem.variables, origin)
    is_usable = near and all(np.isfinite(values).all() for values in near.values.values())
    guess = _guess(dual, instance.binding, near) if near and is_usable else zeros
    if (optimum := minimise(gradient, rows, guess)) is None:
        return None
    values = by_name(optimum, (*problem.variables, *(p.multiplier for p in dual.prices)), rational)
    return centred(instance.derivation, rational, _recovered(dual, rational, Point(values)))


def _dual(instance: Instance) -> Dual | Obstacle:
    derivation = instance.derivation
    return derivation.dual if instance.binding.space.is_explicit else derivation.kernel_dual


def _unknowns(dual: Dual, binding: Binding) -> int:
    return sum(prod(binding.shape(variable.axes)) for variable in dual.problem.variables)


def _obstacles(instance: Instance) -> Iterator[str]:
    binding, dual = instance.binding, _dual(instance)
    if binding.kernel.name not in ("linear", "poly"):
        yield f"An exact solution needs the linear or poly kernel, not {binding.kernel.name}."
    if not (isinstance(dual, Dual) and dual.is_quadratic):
        yield (
            "The dual of this problem is no quadratic program, so its solution need not be "
            "rational."
        )
        return
    for count, limit, what in (
        (binding.lengths[SAMPLE], MAX_SAMPLES, "samples"),
        (binding.lengths[FEATURE], MAX_FEATURES, "features"),
        (_unknowns(dual, binding), MAX_UNKNOWNS, "variables in the dual"),
    ):
        if count > limit:
            yield f"An exact solution is for up to {limit} {what}, and here are {count}."


def _guess(dual: Dual, binding: Binding, near: Point) -> list[Fraction]:
    at = Evaluator(binding, near)
    values = {
        **near.values,
        **{d.symbol.name: at.value(d.value, d.indices) for d in dual.introduced},
    }
    arrays = (np.ravel(values[variable.name]) for variable in dual.problem.variables)
    return [_simplest(x, abs(array).max()) for array in arrays for x in array]


def _simplest(number: float, size: float) -> Fraction:
    """A fraction with a small denominator that differs by little, relative to `size`."""
    exact, limit = Fraction(float(number)), 1
    while abs((simple := exact.limit_denominator(limit)) - exact) > size / 10**_GUESS_DIGITS:
        limit *= 10
    return simple


def _recovered(dual: Dual, binding: Binding, solution: Point) -> Point:
    at, values, expanded = Evaluator(binding, solution), {}, set()
    for definition in dual.recovery:
        name, indices = definition.symbol.name, definition.indices
        if not binding.space.is_explicit and FEATURE in definition.symbol.axes:
            values[name] = at.expansion(definition.value, indices)
            expanded.add(name)
        else:
            values[name] = at.value(definition.value, indices)
    return Point(values, frozenset(expanded))
